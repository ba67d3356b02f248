"""Which response an item came from, and what that response says about the item's article.

Scrapy runs an item's pipelines in a task begun by the one that handles its response, so a context
variable ties the two together even if another component replaces the item. It keeps no response alive.
"""

import html
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import count
from typing import Any
from urllib.parse import urljoin

from scrapy import Request
from scrapy.http import HtmlResponse, Response

from ..article import Article
from ..extraction import Extracted
from ..verdict import Verdict
from .items import text_of

_numbers = count()
# Parsing the page would cost more than all the rest of an article's way.
_HEAD_END = re.compile(rb"</head\s*>|<body[\s>]", re.I)
_CANONICAL_LINK = re.compile(rb"""<link\s[^<>]*?\brel\s*=\s*["']?canonical\b[^<>]*>""", re.I)
_HREF = re.compile(rb"""\shref\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.I)
_CANONICAL_HEADER = re.compile(rb"""<([^<>]+)>\s*;\s*rel\s*=\s*"?canonical\b""", re.I)


@dataclass
class Origin:
    addresses: list[str]
    """Those that were requested on the way to the response, whose own comes last."""
    token: str = field(default_factory=lambda: str(next(_numbers)))
    canonical: str | None = None
    page: Extracted | None = None
    items_due: int = 0
    """Items of the response that have yet to reach the sieve."""
    judge: Callable[[Article], Awaitable[Verdict]] | None = None
    """Where its articles were asked about in advance, what has the answers."""

    def complete(self, article: Article) -> Article:
        """An item with a URL of its own, such as an entry of a list, learns nothing from the page."""
        url = article.url or self.addresses[-1]
        article = article._replace(url=url, response=self.token)
        if url not in self.addresses:
            return article
        other = next((address for address in self.addresses if address != url), None)
        article = article._replace(canonical=self.canonical or other)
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
    """What the pipeline knows of the middleware: it ties each item to its response."""

    def process_spider_input(self, response: Response) -> None:
        redirected = response.request.meta.get("redirect_urls", ()) if response.request else ()
        current_origin.set(Origin([*redirected, response.url]))


async def counted(response: Response, outputs: AsyncIterator[Any], origin: Origin) -> AsyncIterator[Any]:
    is_first = True
    async for output in outputs:
        if output is not None and not isinstance(output, Request):
            origin.items_due += 1
            if is_first:
                origin.canonical, is_first = _canonical_link(response), False
        yield output


def take_origin() -> Origin | None:
    """The origin of the item now in the pipeline."""
    origin = current_origin.get()
    # A download also inherits the variable, from the response that led to it. If it fails, its
    # errback's items must not pass for that response's.
    if origin is None or not origin.items_due:
        return None
    origin.items_due -= 1
    return origin


def _canonical_link(response: Response) -> str | None:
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
