"""SIEVE_FOCUS: raises the priority of links that look on topic, and lowers that of the others."""

import logging
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial
from typing import Any

from scrapy import Request
from scrapy.http import HtmlResponse, Response
from scrapy.statscollectors import StatsCollector
from w3lib.url import safe_url_string

from .._reporting import quoted_url
from ..config import Config
from .batcher import Batcher
from .items import fields_of, text_of
from .links import filter_requests

logger = logging.getLogger(__name__)

NEUTRAL = 0.5  # the rating of a text that is neither on nor off topic
# Few, since a paused crawl keeps a queue on disk for each priority.
PRIORITY_STEPS = 10
PAGE_CHARACTERS = 5000
ANCHOR_CHARACTERS = 200
HEADLINE_CHARACTERS = 8
STREAK = "sieve_off_topic_pages"  # in a request's meta: how many such pages in a row led to it


class Focus:
    def __init__(self, config: Config, stats: StatsCollector) -> None:
        self._most_off_topic = config.max_off_topic_pages
        self._text_field = config.text_field
        self._stats = stats

    def rank_links(
        self, response: Response, outputs: AsyncIterator[Any], batcher: Batcher
    ) -> AsyncIterator[Any]:
        """Yield a callback's items, then its requests with new priorities, which depend on those items."""
        texts: list[str] = []

        async def noting_texts() -> AsyncIterator[Any]:
            async for output in outputs:
                if len(texts) < 2 and (text := text_of(fields_of(output).get(self._text_field))):
                    texts.append(text)
                yield output

        return filter_requests(noting_texts(), partial(self._ranked, batcher, response, texts))

    async def _ranked(
        self, batcher: Batcher, response: Response, texts: list[str], requests: list[Request]
    ) -> list[Request]:
        """Return the requests worth making, with new priorities. `texts` come from the response's items."""
        try:
            anchors = _anchors(response)
        except Exception as error:  # as when JSON is served as HTML; it must not cost the page its links
            logger.debug("No anchor texts in %s: %r", quoted_url(response.url), error)
            anchors = {}
        article = _article(texts, anchors)
        labels = [anchors.get(request.url.partition("#")[0], "") for request in requests]
        rated = [text for text in {article, *labels} if text]
        ratings = dict(zip(rated, await batcher.rate(rated), strict=False))
        # An index page says nothing of the topic: it neither extends nor ends a run of off-topic pages.
        page = ratings.get(article, NEUTRAL)
        streak = response.meta.get(STREAK, 0)
        if page != NEUTRAL and STREAK in response.meta:  # a start page does not count
            streak = streak + 1 if page < NEUTRAL else 0
        is_dead_end = self._most_off_topic is not None and streak >= self._most_off_topic and page < NEUTRAL
        worthwhile = []
        for request, label in zip(requests, labels, strict=True):
            anchor = ratings.get(label, NEUTRAL)
            if is_dead_end and anchor <= NEUTRAL:
                self._stats.inc_value("sieve/focus/stopped")
                continue
            change = round(PRIORITY_STEPS * (page + anchor - 2 * NEUTRAL))
            if change:
                self._stats.inc_value("sieve/focus/raised" if change > 0 else "sieve/focus/lowered")
            request.priority += change
            request.meta[STREAK] = streak
            worthwhile.append(request)
        return worthwhile


def _anchors(response: Response) -> dict[str, str]:
    """Return the longest link text for each URL on the page."""
    anchors: dict[str, str] = {}
    if isinstance(response, HtmlResponse):
        for link in response.selector.root.iter("a"):
            label = " ".join("".join(link.itertext()).split())[:ANCHOR_CHARACTERS] or link.get("title", "")
            with suppress(ValueError):
                url = safe_url_string(response.urljoin(link.get("href", "").strip()), response.encoding)
                url = url.partition("#")[0]
                anchors[url] = max(anchors.get(url, ""), label, key=len)
    return anchors


def _article(texts: list[str], anchors: dict[str, str]) -> str:
    """Return the page's article, or "" for an index page: one with no text, several, or mostly headlines."""
    if len(texts) != 1:
        return ""
    text = texts[0][:PAGE_CHARACTERS]
    headlines = {label for label in anchors.values() if len(label) >= HEADLINE_CHARACTERS and label in text}
    return "" if sum(map(len, headlines)) > len(text) / 2 else text
