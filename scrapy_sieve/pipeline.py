"""The item pipeline: judges each article, and follows it until it is delivered."""

import logging
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.utils.asyncio import is_asyncio_available

from .article import Article
from .crawl import reporting, worker
from .crawl.batcher import Batcher, Claim
from .crawl.feeds import Feeds
from .crawl.items import fields_of, plain, with_fields
from .crawl.origin import Origin, current_origin, take_origin
from .crawl.project import crawl_config, rejects_path
from .crawl.rejects_file import RejectsFile
from .crawl.remote import RemoteSieve
from .errors import SettingError
from .rejects import reject_line
from .signals import article_judged
from .stores import redact
from .verdict import Verdict

logger = logging.getLogger(__name__)


@dataclass
class _Delivery:
    claim: Claim | None
    origin: Origin | None


class SievePipeline:
    """Cleans articles, and drops those that are off topic or copies."""

    def __init__(self, crawler: Crawler) -> None:
        assert crawler.stats
        self.crawler = crawler
        self.config = crawl_config(crawler)
        self._stats = crawler.stats
        self._sieve = RemoteSieve(self.config, self._stats)
        self._rejects: RejectsFile | None = None
        self._opened = self._saw_text = False
        # A later pipeline may replace the item, but Scrapy signals its fate within the same context.
        self._delivery: ContextVar[_Delivery | None] = ContextVar("sieve_delivery", default=None)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "SievePipeline":
        return cls(crawler)

    async def open_spider(self) -> None:
        self._check_setup()
        self._log(
            logging.INFO, "Opening history %r in %s", self.config.namespace, redact(self.config.store or "")
        )
        await self._sieve.open()
        try:
            self._open_rejects()
        except SettingError:
            await self._sieve.close()
            raise
        self._feeds = Feeds(self.crawler)
        self._batcher = Batcher(self._sieve, self.config, self._stats, self._flush)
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
        article = self._article(item, origin)
        if article is None:
            self._stats.inc_value("sieve/no_text_field")
            return item
        self._saw_text = True
        verdict, claim = await self._batcher.judge(article)
        self._delivery.set(_Delivery(claim, current_origin.get()))
        if self.config.dry_run:  # `scrapy parse` never signals an item's fate
            self._settle(delivered=True)
        reporting.count(self._stats, verdict, self.config.mark_only)
        await self.crawler.signals.send_catch_log_async(
            article_judged, verdict=verdict, item=item, spider=self.crawler.spider
        )
        if verdict.keep or self.config.mark_only:
            return self._annotated(item, article, verdict)
        raise self._dropped(item, verdict)

    async def close_spider(self) -> None:
        # `scrapy parse` does not wait for its items, nor Scrapy 2.14 for those that `start` gave.
        if self._opened:
            await self.drain()

    async def rate(self, texts: list[str]) -> list[float] | None:
        """The relevance of each text, from 0 to 1, without learning from it. None on a failure."""
        return await self._sieve.call(worker.rate, texts)

    async def room(self) -> None:
        """Return once the queue of articles has room for another."""
        await self._batcher.room()

    async def drain(self) -> None:
        """Return once no article awaits a verdict."""
        await self._batcher.drain()

    def _check_setup(self) -> None:
        from .middleware import SieveMiddleware

        if not is_asyncio_available():
            raise SettingError("scrapy-sieve needs asyncio: remove TWISTED_REACTOR from the settings")
        wanted = "SIEVE_EXTRACT" if self.config.extract else "SIEVE_FOCUS" if self.config.focus else None
        if wanted and not self.crawler.get_spider_middleware(SieveMiddleware):
            raise SettingError(f"{wanted} needs scrapy_sieve.SieveMiddleware in SPIDER_MIDDLEWARES")

    def _open_rejects(self) -> None:
        assert self.crawler.spider
        if path := rejects_path(self.config, self.crawler.spider.name):
            self._rejects = RejectsFile(path, self.config.rejects_max_mb, self._stats)
            self._rejects.create()
            self._log(logging.INFO, "Dropped items go to %s", path)

    def _article(self, item: Any, origin: Origin | None) -> Article | None:
        fields = fields_of(item)
        if self.config.text_field not in fields:
            return None
        return Article.of(
            plain(fields[self.config.text_field]),
            fields.get(self.config.url_field) or (origin and origin.url),
            fields.get(self.config.title_field),
            origin.token if origin else None,
            fields.get(self.config.time_field or "") or fields.get(self.config.date_field),
            fields.get(self.config.source_field or ""),
            fields.get(self.config.author_field or ""),
        )

    def _annotated(self, item: Any, article: Article, verdict: Verdict) -> Any:
        values = verdict.item_changes(article.text, self.config)
        try:
            return with_fields(item, values) if values else item
        except Exception as error:
            self._stats.inc_value("sieve/unwritable_items")
            self._log(logging.ERROR, "Cannot set %s on a %s: %r", list(values), type(item).__name__, error)
            return item

    def _dropped(self, item: Any, verdict: Verdict) -> DropItem:
        if self._rejects:
            self._rejects.add(reject_line(verdict, ItemAdapter(item).asdict(), self.config.text_field))
        line = reporting.describe(verdict)
        self._log(logging.INFO, "Dropped %s", line)
        # At any other level Scrapy would log the drop again, with the whole article.
        return DropItem(line, log_level="NOTSET")

    async def _item_scraped(self, **details: Any) -> None:
        delivered = False
        try:
            await self._feeds.export(**details)
            delivered = True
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
        if delivery and delivery.claim:
            self._batcher.settle(delivery.claim, delivered)
            delivery.claim = None
            if not delivered:
                self._stats.inc_value("sieve/released")

    async def _flush(self) -> bool:
        try:
            if self._rejects:
                await self._rejects.flush()
            return await self._feeds.flush()
        except Exception:  # items wait on the task that calls this, so it must go on
            logger.exception("Flushing failed")
            return False

    async def _close(self) -> None:
        """Runs after the feeds are stored, which is later than `close_spider`."""
        self._feeds.finish()
        await self._batcher.close()
        await self._sieve.close()
        if not self._saw_text and self._stats.get_value("sieve/no_text_field"):
            self._log(
                logging.WARNING,
                "No item had the field %r, so none was checked. Set SIEVE_TEXT_FIELD to the field "
                "that holds the article, or SIEVE_EXTRACT to take it from the page.",
                self.config.text_field,
            )

    def _log(self, level: int, message: str, *arguments: object) -> None:
        logger.log(level, message, *arguments, extra={"spider": self.crawler.spider})
