"""Steers a crawl towards its topic, by the priority of each link."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from typing import Any

from scrapy import Request
from scrapy.http import HtmlResponse, Response
from scrapy.statscollectors import StatsCollector
from w3lib.url import safe_url_string

from ..config import Config
from .items import fields_of, text_of
from .reporting import shown

logger = logging.getLogger(__name__)

Rate = Callable[[list[str]], Awaitable[list[float] | None]]

BORDER = 0.5
HELD_REQUESTS = 1000
# Few, since a paused crawl keeps a queue on disk for each priority.
PRIORITY_STEPS = 10
PAGE_CHARACTERS = 5000
ANCHOR_CHARACTERS = 200
HEADLINE_CHARACTERS = 8
STREAK = "sieve_off_topic_pages"


class Focus:
    def __init__(self, config: Config, stats: StatsCollector, rate: Rate) -> None:
        self._patience = config.max_off_topic_pages
        self._text_field = config.text_field
        self._stats = stats
        self._rate = rate

    async def steer(self, response: Response, outputs: AsyncIterator[Any]) -> AsyncIterator[Any]:
        """Holds the links back until the page's article, which may come after them, is known."""
        texts: list[str] = []
        held: list[Request] = []
        try:
            async for output in outputs:
                if isinstance(output, Request):
                    held.append(output)
                else:
                    if len(texts) < 2 and (text := text_of(fields_of(output).get(self._text_field))):
                        texts.append(text)
                    yield output
                if len(held) >= HELD_REQUESTS:
                    for request in await self._ranked(response, texts, held):
                        yield request
                    held = []
        except Exception:
            for request in held:  # the links that a callback gave before it failed still count
                yield request
            raise
        for request in await self._ranked(response, texts, held) if held else []:
            yield request

    async def _ranked(self, response: Response, texts: list[str], requests: list[Request]) -> list[Request]:
        """The requests worth making, with new priorities. `texts` are those of the response's items."""
        try:
            anchors = _anchors(response)
        except Exception as error:  # as when JSON is served as HTML; it must not cost the page its links
            logger.debug("No anchor texts in %s: %r", shown(response.url), error)
            anchors = {}
        article = _article(texts, anchors)
        labels = [anchors.get(request.url.partition("#")[0], "") for request in requests]
        rated = [text for text in {article, *labels} if text]
        ratings = dict(zip(rated, await self._rate(rated) or [], strict=False))
        # An index page says nothing of the topic: it neither extends nor ends a run of off-topic pages.
        page = ratings.get(article, BORDER)
        streak = response.meta.get(STREAK, 0)
        if page != BORDER and STREAK in response.meta:  # a start page is where any topic begins
            streak = streak + 1 if page < BORDER else 0
        exhausted = self._patience is not None and streak >= self._patience and page < BORDER
        worthwhile = []
        for request, label in zip(requests, labels, strict=True):
            anchor = ratings.get(label, BORDER)
            if exhausted and anchor <= BORDER:
                self._stats.inc_value("sieve/focus/stopped")
                continue
            change = round(PRIORITY_STEPS * (page + anchor - 2 * BORDER))
            if change:
                self._stats.inc_value("sieve/focus/raised" if change > 0 else "sieve/focus/lowered")
            request.priority += change
            request.meta[STREAK] = streak
            worthwhile.append(request)
        return worthwhile


def _anchors(response: Response) -> dict[str, str]:
    """The longest link text for each URL on the page."""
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
    """The page's article. Empty for an index page: one with no text, several, or mostly headlines."""
    if len(texts) != 1:
        return ""
    text = texts[0][:PAGE_CHARACTERS]
    headlines = {label for label in anchors.values() if len(label) >= HEADLINE_CHARACTERS and label in text}
    return "" if sum(map(len, headlines)) > len(text) / 2 else text
