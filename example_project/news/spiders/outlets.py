"""Two spiders with selectors. They share a namespace, so a story is delivered by one of them only."""

from collections.abc import Iterator
from typing import Any

from scrapy import Request, Spider
from scrapy.http import Response


class OutletSpider(Spider):
    custom_settings = {"SIEVE_NAMESPACE": "news"}

    def parse(self, response: Response) -> Iterator[Request]:
        for link in response.css(".latest a::attr(href)").getall():
            yield response.follow(link, self.parse_article)

    def parse_article(self, response: Response) -> Iterator[dict[str, Any]]:
        yield {
            "url": response.url,
            "title": response.css("h1::text").get(),
            "date": response.css("meta[property='article:published_time']::attr(content)").get(),
            "text": response.css("article p::text").getall(),
        }


class WireSpider(OutletSpider):
    name = "wire"
    start_urls = ["http://wire.example/"]


class HeraldSpider(OutletSpider):
    name = "herald"
    start_urls = ["http://herald.example/"]
