"""The spider that loopback.py runs. Its arguments choose the pages and how to read them."""

import time
from collections.abc import AsyncIterator, Iterator
from typing import Any

from scrapy import Request, Spider
from scrapy.http import Response


class PageSpider(Spider):
    name = "pages"
    site: str
    first = 0
    count = 0
    """Fetch this many numbered pages. With none, follow the links from the front page."""
    reader = "selectors"
    """Or `trafilatura`, called in the callback; `sieve`, which leaves the text to the middleware;
    `list`, which makes an item of each paragraph; or `news`, which also reads the URL, headline and date."""

    async def start(self) -> AsyncIterator[Request]:
        for path in range(int(self.first), int(self.first) + int(self.count)) or [""]:
            yield Request(f"{self.site}/{path}")

    def parse(self, response: Response) -> Iterator[Any]:
        item: dict[str, Any] = {"url": response.url, "fetched": time.time()}
        if self.reader == "sieve":
            yield item
        elif self.reader == "news":
            yield {
                "page": int(response.url.rpartition("/")[2]),
                "url": response.css("meta::attr(content)").get(),
                "title": response.css("h1::text").get(),
                "date": response.css("time::text").get(),
                "text": self._text(response),
            }
        elif self.reader == "list":
            for number, line in enumerate(response.css("article p::text").getall()):
                yield {"url": f"{response.url}/{number}", "text": line}
        elif text := self._text(response):
            yield {**item, "text": text}
        if not self.count:
            yield from map(response.follow, response.css("a::attr(href)").getall())

    def _text(self, response: Response) -> str | None:
        if self.reader == "trafilatura":
            import trafilatura

            return trafilatura.extract(response.text)
        return "\n".join(response.css("article p::text").getall())
