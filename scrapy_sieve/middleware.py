"""The spider middleware: ties items to their response, extracts articles and focuses the crawl."""

from collections.abc import AsyncIterator, Iterable
from typing import Any

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from .crawl.extractor import Extractor
from .crawl.focus import Focus
from .crawl.origin import Origin, current_origin
from .crawl.project import crawl_config
from .errors import SettingError
from .pipeline import SievePipeline


class SieveMiddleware:
    """Gives the pipeline each item's response. On request it fills in the article and ranks links."""

    def __init__(self, crawler: Crawler) -> None:
        assert crawler.stats
        self.crawler = crawler
        self.config = config = crawl_config(crawler)
        if config.focus and not (config.seed_words or config.topic):
            raise SettingError("SIEVE_FOCUS needs a topic: set SIEVE_SEED_WORDS or SIEVE_TOPIC")
        if config.max_off_topic_pages and not config.focus:
            raise SettingError("SIEVE_MAX_OFF_TOPIC_PAGES needs SIEVE_FOCUS = True")
        self._extractor = Extractor(config, crawler.stats)
        self._focus = Focus(config, crawler.stats, self._rate) if config.focus else None
        crawler.signals.connect(self._extractor.close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "SieveMiddleware":
        return cls(crawler)

    def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        pipeline = self.crawler.get_item_pipeline(SievePipeline)
        if self._focus and not pipeline:
            raise SettingError("SIEVE_FOCUS needs scrapy_sieve.SievePipeline in ITEM_PIPELINES")
        return _paced(start, pipeline) if pipeline else start

    def process_start_requests(self, start: Iterable[Any], spider: Spider) -> Iterable[Any]:
        """Without this, Scrapy 2.14 refuses to run us beside a middleware that has only this form."""
        return start

    def process_spider_input(self, response: Response) -> None:
        current_origin.set(Origin(response.url))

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
        origin = current_origin.get()
        async for output in result:
            if origin and output is not None and not isinstance(output, Request):
                origin.items_due += 1
            yield output

    async def _rate(self, texts: list[str]) -> list[float] | None:
        pipeline = self.crawler.get_item_pipeline(SievePipeline)
        return await pipeline.rate(texts) if pipeline and texts else None


async def _paced(start: AsyncIterator[Any], pipeline: SievePipeline) -> AsyncIterator[Any]:
    """Scrapy limits the items in flight from responses, but takes those of `start` as fast as they come."""
    any_item = False
    async for output in start:
        if not isinstance(output, Request):
            any_item = True
            await pipeline.room()
        yield output
    if any_item:  # or Scrapy would notice only seconds later that the crawl is over
        await pipeline.drain()
