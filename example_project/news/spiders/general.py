"""A spider for any news site, with no selectors for the article.

scrapy crawl general -a url=START_PAGE_OR_SITEMAP_OR_FEED -O articles.jsonl
"""

from collections.abc import AsyncIterator, Iterator
from gzip import GzipFile
from io import BytesIO
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request, Selector, Spider
from scrapy.http import HtmlResponse, Response, TextResponse, XmlResponse
from scrapy.linkextractors import LinkExtractor

LARGEST_SITEMAP = 50 * 2**20
SITEMAPS = "/sitemapindex/sitemap/loc/text()"
ARTICLES = "/urlset/url/loc/text() | //item/link/text() | //entry/link[not(@rel) or @rel='alternate']/@href"


class GeneralSpider(Spider):
    name = "general"
    url = "http://wire.example/feed.xml"
    custom_settings = {
        "SIEVE_EXTRACT": True,
        "DEPTH_LIMIT": 3,
        "AUTOTHROTTLE_ENABLED": True,
        "AUTOTHROTTLE_START_DELAY": 0.1,
    }

    async def start(self) -> AsyncIterator[Request]:
        yield Request(self.url)

    def parse(self, response: Response) -> Iterator[Any]:
        if isinstance(response, HtmlResponse):
            yield from self.parse_article(response)
            site = urlsplit(response.url).netloc
            for link in LinkExtractor(allow_domains=site).extract_links(response):
                yield Request(link.url)
        else:
            yield from self.parse_listing(response)

    def parse_listing(self, response: Response) -> Iterator[Request]:
        """A sitemap, a sitemap index, or an RSS or Atom feed."""
        if response.body.startswith(b"\x1f\x8b"):  # sitemap.xml.gz
            body = GzipFile(fileobj=BytesIO(response.body)).read(LARGEST_SITEMAP)
            response = XmlResponse(response.url, body=body)
        if not isinstance(response, TextResponse):
            return
        listing = Selector(text=response.text, type="xml")
        listing.remove_namespaces()
        for path, callback in ((SITEMAPS, self.parse_listing), (ARTICLES, self.parse_article)):
            for link in listing.xpath(path).getall():
                url = response.urljoin(link.strip())
                if url.startswith(("http://", "https://")):  # a feed must not make us read file:// URLs
                    yield Request(url, callback)

    def parse_article(self, response: Response) -> Iterator[dict[str, str]]:
        # The sieve fills in the title, date and text. With no article the text stays empty and is dropped.
        yield {"url": response.url, "text": ""}
