"""The item pipeline: judges each article, and follows it until it is delivered."""

import logging
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.utils.asyncio import is_asyncio_available

from ._crawl.batcher import Batcher, BatchingPipeline
from ._crawl.internals import Feeds, item_pipelines
from ._crawl.items import article_of, fields_of, with_fields
from ._crawl.origin import Origin, OriginMiddleware, current_origin, take_origin
from ._crawl.project import crawl_config
from ._crawl.reporting import Reporter
from ._stores import redact
from .article import Article
from .errors import SettingError, SieveError
from .signals import article_judged
from .verdict import Verdict

logger = logging.getLogger(__name__)


@dataclass
class _Delivery:
    claim: int | None
    origin: Origin | None


class SievePipeline(BatchingPipeline):
    """Cleans articles, and drops those that are off topic or copies."""

    def __init__(self, crawler: Crawler) -> None:
        assert crawler.stats
        self.crawler = crawler
        self.config = crawl_config(crawler)
        self.batcher = Batcher(crawler, self.config)
        self._stats = crawler.stats
        self._opened = self._saw_text = False
        # A later pipeline may replace the item, but Scrapy signals its fate within the same context.
        self._delivery: ContextVar[_Delivery | None] = ContextVar("sieve_delivery", default=None)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "SievePipeline":
        return cls(crawler)

    async def open_spider(self) -> None:
        self._check_setup()
        self._reporter = Reporter(self.crawler, self.config)
        self._reporter.log(
            logging.INFO, "Opening history %r in %s", self.config.namespace, redact(self.config.store or "")
        )
        try:
            await self.batcher.open(self._flush)
        except SieveError as error:  # Scrapy shows it only at the end of two tracebacks
            self._reporter.log(logging.ERROR, "The sieve cannot start: %s", error)
            raise
        self._feeds = Feeds(self.crawler)
        try:
            self._reporter.open()
        except SettingError:
            await self.batcher.close()
            raise
        self._is_last = item_pipelines(self.crawler)[-1] is self
        connect = self.crawler.signals.connect
        connect(self._item_scraped, signals.item_scraped)
        connect(self._item_dropped, signals.item_dropped)
        connect(self._item_lost, signals.item_error)
        connect(self._close, self._feeds.closed_signal)
        self._opened = True

    async def process_item(self, item: Any) -> Any:
        self._delivery.set(None)
        # `scrapy parse` takes its items past the middleware, which so cannot count them.
        origin = take_origin() or (current_origin.get() if self.config.dry_run else None)
        article = article_of(item, self.config)
        if article is None:
            self._stats.inc_value("sieve/no_text_field")
            return item
        self._saw_text = True
        verdict = await self._judge(article, origin)
        self._reporter.count(verdict)
        await self.crawler.signals.send_catch_log_async(
            article_judged, verdict=verdict, item=item, spider=self.crawler.spider
        )
        if verdict.keep or self.config.mark_only:
            return self._annotated(item, verdict)
        # At any other level Scrapy would log the drop again, with the whole article.
        raise DropItem(self._reporter.drop(verdict, item), log_level="NOTSET")

    async def close_spider(self) -> None:
        # `scrapy parse` does not wait for its items, nor Scrapy 2.14 for those that `start` gave.
        if self._opened:
            await self.batcher.drain()

    def _check_setup(self) -> None:
        if not is_asyncio_available():
            raise SettingError("scrapy-sieve needs asyncio: remove TWISTED_REACTOR from the settings")
        wanted = "SIEVE_EXTRACT" if self.config.extract else "SIEVE_FOCUS" if self.config.focus else None
        if wanted and not self.crawler.get_spider_middleware(OriginMiddleware):
            raise SettingError(f"{wanted} needs scrapy_sieve.SieveMiddleware in SPIDER_MIDDLEWARES")

    async def _judge(self, article: Article, origin: Origin | None) -> Verdict:
        judge = (origin and origin.judge) or self.batcher.ask
        verdict = await judge(origin.complete(article) if origin else article)
        self._delivery.set(_Delivery(verdict.claim, current_origin.get()))
        if self.config.dry_run:  # `scrapy parse` never signals an item's fate
            self._settle(delivered=True)
        return replace(verdict, title=article.title) if article.title and not verdict.title else verdict

    def _annotated(self, item: Any, verdict: Verdict) -> Any:
        values = verdict.item_changes(fields_of(item), self.config)
        try:
            return with_fields(item, values) if values else item
        except Exception as error:
            self._stats.inc_value("sieve/unwritable_items")
            self._reporter.log(
                logging.ERROR, "Cannot set %s on a %s: %r", list(values), type(item).__name__, error
            )
            return item

    async def _item_scraped(self, **details: Any) -> None:
        delivered = False
        try:
            delivered = await self._feeds.export(**details) or not self._is_last
        finally:
            self._settle(delivered)

    def _item_dropped(self, exception: BaseException) -> None:
        # The traceback keeps the response in a reference cycle, and Scrapy stalls on live responses.
        exception.__traceback__ = None
        self._item_lost()

    def _item_lost(self) -> None:
        delivery = self._delivery.get()
        # An item that never reached us may have inherited the context of one that led to its download.
        if delivery and delivery.origin is current_origin.get():
            self._settle(delivered=False)

    def _settle(self, delivered: bool) -> None:
        delivery = self._delivery.get()
        if delivery and delivery.claim is not None:
            self.batcher.settle(delivery.claim, delivered)
            delivery.claim = None
            if not delivered:
                self._stats.inc_value("sieve/released")

    async def _flush(self) -> bool:
        try:
            self._reporter.flush()
            return await self._feeds.flush()
        except Exception:  # items wait on the task that calls this, so it must go on
            logger.exception("Flushing failed")
            return False

    async def _close(self) -> None:
        """Runs after the feeds are stored, which is later than `close_spider`."""
        self._feeds.finish()
        await self.batcher.close()
        await self._reporter.close()
        if not self._saw_text and self._stats.get_value("sieve/no_text_field"):
            self._reporter.log(
                logging.WARNING,
                "No item had the field %r, so none was checked. Set SIEVE_TEXT_FIELD to the field "
                "that holds the article, or SIEVE_EXTRACT to take it from the page.",
                self.config.text_field,
            )
