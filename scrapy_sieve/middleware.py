"""The spider middleware: ties items to their response, extracts articles and focuses the crawl."""

from collections.abc import AsyncIterator, Iterable
from functools import cached_property
from typing import Any

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from ._crawl.batcher import Batcher, BatchingPipeline
from ._crawl.extractor import Extractor
from ._crawl.focus import Focus
from ._crawl.internals import item_pipelines
from ._crawl.lookahead import FEW_ITEMS, Lookahead
from ._crawl.origin import OriginMiddleware, counted, current_origin
from ._crawl.project import crawl_config
from .errors import SettingError


class SieveMiddleware(OriginMiddleware):
    """Gives the pipeline each item's response. On request it fills in the article and ranks links."""

    def __init__(self, crawler: Crawler) -> None:
        assert crawler.stats
        self.crawler = crawler
        self.config = config = crawl_config(crawler)
        if config.focus and not config.relevance_enabled:
            raise SettingError("SIEVE_FOCUS needs a topic: set SIEVE_SEED_WORDS, SIEVE_TOPIC or SIEVE_TOPICS")
        if config.max_off_topic_pages and not config.focus:
            raise SettingError("SIEVE_MAX_OFF_TOPIC_PAGES needs SIEVE_FOCUS = True")
        self._extractor = Extractor(config, crawler.stats)
        self._focus = Focus(config, crawler.stats, self._rate) if config.focus else None
        crawler.signals.connect(self._extractor.close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "SieveMiddleware":
        return cls(crawler)

    def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        batcher = self._batcher()
        if self._focus and not batcher:
            raise SettingError("SIEVE_FOCUS needs scrapy_sieve.SievePipeline in ITEM_PIPELINES")
        return _paced(start, batcher) if batcher else start

    def process_start_requests(self, start: Iterable[Any], spider: Spider) -> Iterable[Any]:
        """Without this, Scrapy 2.14 refuses to run us beside a middleware that has only this form."""
        return start

    async def process_spider_output(
        self, response: Response | None, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        if response is None:  # the output of an errback
            current_origin.set(None)
        else:
            if self._extractor.is_on(response):
                result = self._extractor.fill(response, result)
            if self._focus:
                result = self._focus.steer(response, result)
            if origin := current_origin.get():
                result = counted(response, result, origin)
                if self._starved_batcher:
                    result = Lookahead(self._starved_batcher, self.config).read(result, origin)
        async for output in result:
            yield output

    @cached_property
    def _starved_batcher(self) -> Batcher | None:
        """Looking ahead is of no use if an earlier pipeline may change or drop the items."""
        is_starved = self.crawler.settings.getint("CONCURRENT_ITEMS") < FEW_ITEMS
        first = next(iter(item_pipelines(self.crawler)), None)
        return first.batcher if is_starved and isinstance(first, BatchingPipeline) else None

    def _batcher(self) -> Batcher | None:
        pipeline = self.crawler.get_item_pipeline(BatchingPipeline)
        return pipeline.batcher if pipeline else None

    async def _rate(self, texts: list[str]) -> list[float] | None:
        batcher = self._batcher()
        return await batcher.rate(texts) if batcher and texts else None


async def _paced(start: AsyncIterator[Any], batcher: Batcher) -> AsyncIterator[Any]:
    """Scrapy limits the items in flight from responses, but takes those of `start` as fast as they come."""
    any_item = False
    async for output in start:
        if not isinstance(output, Request):
            any_item = True
            await batcher.room()
        yield output
    if any_item:  # or Scrapy would notice only seconds later that the crawl is over
        await batcher.drain()
