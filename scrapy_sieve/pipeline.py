"""The item pipeline: judges each article, then tells the sieve whether it was delivered."""

import logging
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.utils.asyncio import is_asyncio_available

from ._crawl.batcher import Batcher
from ._crawl.internals import Feeds, item_pipelines
from ._crawl.items import article_of, fields_of, with_fields
from ._crawl.origin import Origin, OriginMiddleware, current_origin, take_origin
from ._crawl.project import crawl_config
from ._crawl.reporting import Reporter
from ._crawl.skipping import PageSkipper
from ._stores import redact
from .article import Article
from .errors import SettingError, SieveError
from .signals import article_judged
from .verdict import Verdict

logger = logging.getLogger(__name__)


@dataclass(slots=True)
class _PendingItem:
    """An item that has passed the sieve, and is on its way through later pipelines and the feeds."""

    claim: int | None
    origin: Origin | None


class SievePipeline:
    """Cleans articles, and drops those that are off topic or copies."""

    def __init__(self, crawler: Crawler) -> None:
        assert crawler.stats
        self.crawler = crawler
        self.config = crawl_config(crawler)
        self.batcher = Batcher(crawler, self.config)
        self.skipper = PageSkipper(crawler, self.batcher)
        self._stats = crawler.stats
        self._is_open = False
        # A later pipeline may replace the item, but Scrapy sends the item's signals in the same context.
        self._pending: ContextVar[_PendingItem | None] = ContextVar("sieve_pending", default=None)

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
        self._feeds = Feeds(self.crawler, self.config.verdict_field or "sieve")
        try:
            self._reporter.open()
        except SettingError:
            await self.batcher.close()
            raise
        self._is_last = item_pipelines(self.crawler)[-1] is self
        connect = self.crawler.signals.connect
        connect(self._item_scraped, signals.item_scraped)
        connect(self._item_dropped, signals.item_dropped)
        connect(self._item_failed, signals.item_error)
        connect(self._close, self._feeds.closed_signal)
        self._is_open = True

    async def process_item(self, item: Any) -> Any:
        self._pending.set(None)
        # `scrapy parse` keeps its items from the middleware, so `take_origin` does not expect them.
        origin = take_origin() or (current_origin.get() if self.config.dry_run else None)
        article = article_of(item, self.config)
        if article is None:
            self._stats.inc_value("sieve/no_text_field")
            return item
        verdict = await self._judge(article, origin)
        await self.crawler.signals.send_catch_log_async(
            article_judged, verdict=verdict, item=item, spider=self.crawler.spider
        )
        if verdict.keep or self.config.mark_only:
            return self._updated(item, verdict)
        # At any other level Scrapy would log the drop again, with the whole article.
        raise DropItem(self._reporter.drop(verdict, item), log_level="NOTSET")

    async def close_spider(self) -> None:
        # `scrapy parse` does not wait for its items, nor Scrapy 2.14 for those that `start` yields.
        if self._is_open:
            await self.batcher.drain()

    def _check_setup(self) -> None:
        if not is_asyncio_available():
            raise SettingError("scrapy-sieve needs asyncio: remove TWISTED_REACTOR from the settings")
        for name in ("extract", "focus", "skip_known"):
            if getattr(self.config, name) and not self.crawler.get_spider_middleware(OriginMiddleware):
                raise SettingError(
                    f"SIEVE_{name.upper()} needs scrapy_sieve.SieveMiddleware in SPIDER_MIDDLEWARES"
                )

    async def _judge(self, article: Article, origin: Origin | None) -> Verdict:
        """Get and count the article's verdict, and remember its claim for when the item's signals come."""
        title = article.title
        if origin:
            article = origin.complete(article)
            self.skipper.note_article(origin, article)
        verdict = await self.batcher.judge(article)
        self._pending.set(_PendingItem(verdict.claim, current_origin.get()))
        if self.config.dry_run:  # `scrapy parse` sends no item signals
            self._settle(delivered=True)
        self._reporter.count(article, verdict)
        return replace(verdict, title=title) if title and not verdict.title else verdict

    def _updated(self, item: Any, verdict: Verdict) -> Any:
        """Return the item with its cleaned text, and any other fields that the settings ask for."""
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
            # If every feed refuses the item, a pipeline after ours may still have stored it.
            delivered = await self._feeds.export(**details) or not self._is_last
        finally:
            self._settle(delivered)

    def _item_dropped(self, exception: BaseException) -> None:
        # The traceback keeps the response in a reference cycle, and Scrapy stalls on live responses.
        exception.__traceback__ = None
        self._item_failed()

    def _item_failed(self) -> None:
        pending = self._pending.get()
        # An item that never reached us may have inherited the context of one that led to its download.
        if pending and pending.origin is current_origin.get():
            self._settle(delivered=False)

    def _settle(self, delivered: bool) -> None:
        """Confirm or release the claim of the current item, if it has one."""
        pending = self._pending.get()
        if pending and pending.claim is not None:
            self.batcher.settle(pending.claim, delivered)
            pending.claim = None
            if not delivered:
                self._stats.inc_value("sieve/released")

    async def _flush(self) -> bool:
        """Write out the rejects and the feeds. Return whether all delivered items would survive a crash."""
        try:
            self._reporter.flush()
            return await self._feeds.flush()
        except Exception:  # the batcher's task calls this, and items depend on that task
            logger.exception("Flushing failed")
            return False

    async def _close(self) -> None:
        """Close the sieve and the rejects file. This runs once the feeds are stored, after `close_spider`."""
        self._feeds.finish()
        await self.batcher.close()
        await self._reporter.close()
