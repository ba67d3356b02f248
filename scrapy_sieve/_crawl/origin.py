"""Ties each item to the response that it came from.

An item's pipelines run in a task that its response's task starts, so a context variable links the two,
even if another component replaces the item. The variable holds an `Origin`, and keeps no response alive.
"""

import html
import re
import time
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import count
from typing import Any
from urllib.parse import urljoin

from scrapy.extensions.httpcache import rfc1123_to_epoch
from scrapy.http import HtmlResponse, Response

from ..article import Article
from ..extraction import Extracted
from .items import text_of

_numbers = count()
# Parsing the page would cost more than everything else that we do with an item.
_HEAD_END = re.compile(rb"</head\s*>|<body[\s>]", re.I)
_CANONICAL_LINK = re.compile(rb"""<link\s[^<>]*?\brel\s*=\s*["']?canonical\b[^<>]*>""", re.I)
_HREF = re.compile(rb"""\shref\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.I)
_CANONICAL_HEADER = re.compile(rb"""<([^<>]+)>\s*;\s*rel\s*=\s*"?canonical\b""", re.I)


@dataclass(slots=True)
class Origin:
    """What is known of one response, for the items that come from it."""

    addresses: list[str]
    """The URLs that redirected to the response, then its own."""
    crawled: float
    """When it was downloaded, in Unix seconds."""
    token: str = field(default_factory=lambda: str(next(_numbers)))
    canonical: str | None = None
    page: Extracted | None = None
    items_yielded: int = 0
    items_received: int = 0
    """How many of those have reached the pipeline."""
    article_url: str | None = None
    """The URL of its first article."""
    is_index: bool = False
    """Whether SIEVE_SKIP_KNOWN must never skip it."""

    def expect_item(self, response: Response) -> None:
        """Note that the callback has yielded an item."""
        if not self.items_yielded:
            self.canonical = _canonical_link(response)
        self.items_yielded += 1

    def complete(self, article: Article) -> Article:
        """Add what the response says of the article. One with another URL, as in a list, gets no metadata."""
        url = article.url or self.addresses[-1]
        if url not in self.addresses:
            return article._replace(response=self.token, crawled=self.crawled)
        canonical = self.canonical or next((address for address in self.addresses if address != url), None)
        article = article._replace(url=url, response=self.token, crawled=self.crawled, canonical=canonical)
        if not (page := self.page):
            return article
        if page.problem:  # a headline alone would pass for a picture story
            return article if text_of(article.text).strip() else article._replace(title=None)
        return article._replace(
            title=article.title or page.title,
            date=(page.time or page.date) if article.date in (None, page.date) else article.date,
            source=article.source or page.source,
            author=article.author or page.author,
        )


current_origin: ContextVar[Origin | None] = ContextVar("sieve_origin", default=None)


class OriginMiddleware:
    """The part of the spider middleware that sets `current_origin` for each response."""

    def process_spider_input(self, response: Response) -> None:
        meta = response.request.meta if response.request else {}
        crawled = _cache_time(response, meta) if "cached" in response.flags else None
        current_origin.set(Origin([*meta.get("redirect_urls", ()), response.url], crawled or time.time()))


def take_origin() -> Origin | None:
    """Return the origin of the item that has just reached the pipeline. Call it once for each item."""
    origin = current_origin.get()
    # A download also inherits the variable, from the response that led to it. If the download fails,
    # its errback's items must not be taken for that response's.
    if origin is None or origin.items_received == origin.items_yielded:
        return None
    origin.items_received += 1
    return origin


def _cache_time(response: Response, meta: dict[str, Any]) -> float | None:
    """Return when a response from the HTTP cache was downloaded. Not every storage sets the timestamp."""
    return meta.get("cache_timestamp") or rfc1123_to_epoch(response.headers.get("Date"))


def _canonical_link(response: Response) -> str | None:
    """Return the canonical link in the page's head or in its Link header."""
    link = None
    if isinstance(response, HtmlResponse):
        end = _HEAD_END.search(response.body)
        tag = _CANONICAL_LINK.search(response.body, 0, end.start() if end else len(response.body))
        if tag and (href := _HREF.search(tag[0])):
            link = html.unescape(href[href.lastindex or 0].decode(response.encoding, "replace"))
    if not link and (header := _CANONICAL_HEADER.search(b",".join(response.headers.getlist("Link")))):
        link = header[1].decode("utf-8", "replace")
    with suppress(ValueError):
        return urljoin(response.url, link.strip()) if link else None
    return None
