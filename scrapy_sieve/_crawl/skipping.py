"""SIEVE_SKIP_KNOWN: skips requests for known article pages, and tells index pages from those.

A page is safe to skip if its one article was all that it gave the crawl. Any other page that yields an
article is marked in the store as an index page. That is done with the setting off too, so that it can
be switched on at any time.
"""

import logging
import re
from collections.abc import AsyncIterator
from typing import Any
from urllib.parse import unquote

from scrapy import Request, Spider
from scrapy.crawler import Crawler

from .._addresses import host_of
from .._reporting import quoted_url
from ..article import Article
from .batcher import Batcher
from .links import filter_requests
from .origin import Origin

logger = logging.getLogger(__name__)

MAY_SKIP = "sieve_skip_known"  # the key in a request's meta
REMEMBERED_LINKS = 200_000  # forgetting a link only costs a look-up, or marks one more page
_NUMBER_OR_SLUG = re.compile(r"\d|(?:[-_][^\W_]+){3}")


class PageSkipper:
    def __init__(self, crawler: Crawler, batcher: Batcher) -> None:
        assert crawler.stats
        self._crawler, self._stats, self._batcher = crawler, crawler.stats, batcher
        self._followed: set[int] = set()
        self._skipped: set[int] = set()

    def skip_known(self, outputs: AsyncIterator[Any]) -> AsyncIterator[Any]:
        """Yield a callback's output without its requests for known pages."""
        return filter_requests(outputs, self.unknown)

    async def unknown(self, requests: list[Request]) -> list[Request]:
        """Return the requests that must still be made. If the store fails, that is all of them."""
        # With a POST or a body, one URL may stand for many pages.
        keys = {
            request: _key(request.url)
            for request in requests
            if request.method == "GET" and not request.body and request.meta.setdefault(MAY_SKIP, True)
        }
        skipped = self._skipped.intersection(keys.values())
        urls = {key: each.url for each, key in keys.items() if not (key in skipped or key in self._followed)}
        for key, is_known in zip(urls, await self._batcher.known(list(urls.values())), strict=False):
            if is_known:
                skipped.add(key)
                if _add(self._skipped, key):
                    self._stats.inc_value("sieve/skipped")
                    logger.debug("Skipped known page %s", quoted_url(urls[key]))
        return [request for request in requests if keys.get(request) not in skipped]

    def note_article(self, origin: Origin, article: Article) -> None:
        """Mark an article's page if the response has several articles, or is otherwise an index page."""
        assert article.url
        if origin.article_url is None:
            origin.article_url = article.url
        else:
            self.always_fetch(origin)
        # An address that redirects may lead elsewhere tomorrow.
        if origin.is_index or (article.url in origin.addresses and article.url != origin.addresses[-1]):
            self._batcher.always_fetch(article.url)

    def note_link(self, origin: Origin, request: Request) -> None:
        """Mark a response as an index page if this link is new to the crawl, or suggests a section page."""
        assert self._crawler.spider
        page = origin.addresses[-1]
        _add(self._followed, _key(page))
        is_new = _add(self._followed, _key(request.url)) or request.method != "GET"
        if origin.is_index or not (is_new or _may_be_section_of(page, request.url)):
            return
        if _is_followed(request, self._crawler.spider):
            self.always_fetch(origin)

    def always_fetch(self, origin: Origin) -> None:
        """Mark a response as an index page. Its articles' URLs, past and to come, are never skipped."""
        if origin.article_url and not origin.is_index:
            self._batcher.always_fetch(origin.article_url)
        origin.is_index = True


def _may_be_section_of(page: str, link: str) -> bool:
    """Tell whether a link lies under a page's address, or has a number or a slug while the page has none."""
    return link.startswith(page.rstrip("/") + "/") or (
        not _has_number_or_slug(page) and _has_number_or_slug(link)
    )


def _has_number_or_slug(url: str) -> bool:
    after_host = "".join(url.split("/", 3)[3:])
    return bool(_NUMBER_OR_SLUG.search(unquote(after_host)))


def _is_followed(request: Request, spider: Spider) -> bool:
    """Tell whether Scrapy's offsite filter lets a request through."""
    domains = getattr(spider, "allowed_domains", None)
    if not domains or request.dont_filter or request.meta.get("allow_offsite"):
        return True
    host = host_of(request.url)
    return any(host == domain or host.endswith(f".{domain}") for domain in domains)


def _key(url: str) -> int:
    """Hash a URL without a fragment such as `#comments`, but with one that may name a page, as `#/a/1`."""
    page, _, fragment = url.partition("#")
    return hash(page if fragment.isalpha() else url)


def _add(keys: set[int], key: int) -> bool:
    """Add a key to a set of bounded size, and return whether it is new."""
    if key in keys:
        return False
    if len(keys) >= REMEMBERED_LINKS:
        keys.clear()
    keys.add(key)
    return True
