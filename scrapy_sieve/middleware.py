"""The spider middleware: ties items to their response, extracts articles, and skips and ranks links."""

from collections.abc import AsyncIterator, Iterable
from functools import cached_property
from typing import Any

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from ._crawl.extractor import Extractor
from ._crawl.focus import Focus
from ._crawl.origin import OriginMiddleware, current_origin
from ._crawl.project import crawl_config
from ._crawl.skipping import MAY_SKIP
from .errors import SettingError
from .pipeline import SievePipeline


class SieveMiddleware(OriginMiddleware):
    """Tells the pipeline each item's response, and runs SIEVE_EXTRACT, SIEVE_SKIP_KNOWN and SIEVE_FOCUS."""

    def __init__(self, crawler: Crawler) -> None:
        assert crawler.stats
        self.crawler = crawler
        self.config = config = crawl_config(crawler)
        if config.focus and not config.relevance_enabled:
            raise SettingError("SIEVE_FOCUS needs a topic: set SIEVE_SEED_WORDS, SIEVE_TOPIC or SIEVE_TOPICS")
        if config.max_off_topic_pages and not config.focus:
            raise SettingError("SIEVE_MAX_OFF_TOPIC_PAGES needs SIEVE_FOCUS = True")
        self._extractor = Extractor(config, crawler.stats)
        self._focus = Focus(config, crawler.stats) if config.focus else None
        crawler.signals.connect(self._extractor.close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "SieveMiddleware":
        return cls(crawler)

    def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        if self._pipeline:
            return self._pipeline.batcher.throttle(start)
        if self._focus or self.config.skip_known:
            setting = "SIEVE_FOCUS" if self._focus else "SIEVE_SKIP_KNOWN"
            raise SettingError(f"{setting} needs scrapy_sieve.SievePipeline in ITEM_PIPELINES")
        return start

    def process_start_requests(self, start: Iterable[Any], spider: Spider) -> Iterable[Any]:
        """Change nothing. Scrapy 2.14 needs this method if another middleware has only this older form."""
        return start

    async def process_spider_output(
        self, response: Response | None, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        if response is None:  # the output of an errback
            current_origin.set(None)
        elif self._extractor.is_on(response):
            result = self._extractor.fill(response, result)
        pipeline, origin = self._pipeline, current_origin.get()
        if not (pipeline and origin and response):
            async for output in result:
                yield output
            return
        if self.config.skip_known:
            result = pipeline.skipper.skip_known(result)
        if self._focus:
            result = self._focus.rank_links(response, result, pipeline.batcher)
        try:
            async for output in result:
                if isinstance(output, Request):
                    pipeline.skipper.note_link(origin, output)
                elif output is not None:
                    origin.expect_item(response)
                yield output
        except Exception:  # the callback may have had more to yield
            pipeline.skipper.always_fetch(origin)
            raise

    @cached_property
    def _pipeline(self) -> SievePipeline | None:
        return self.crawler.get_item_pipeline(SievePipeline)


class SieveRedirectMiddleware:
    """A downloader middleware for SIEVE_SKIP_KNOWN: stops at a redirect that leads to a known page.

    The address that redirects is always requested, since `/latest` leads to another article each day.
    """

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "SieveRedirectMiddleware":
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if not (request.meta.get("redirect_urls") and request.meta.get(MAY_SKIP)):
            return
        pipeline = self.crawler.get_item_pipeline(SievePipeline)
        if pipeline and not await pipeline.skipper.unknown([request]):
            request.errback = None  # a skipped page is no failure
            raise IgnoreRequest
