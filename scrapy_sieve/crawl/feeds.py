"""Whether scraped items have really reached the feeds. Scrapy reports an item before it is written."""

import asyncio
import logging
import os
from contextlib import suppress
from typing import Any

from pydispatch.errors import DispatcherKeyError
from pydispatch.robustapply import robustApply
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exporters import CsvItemExporter, JsonLinesItemExporter
from scrapy.extensions.feedexport import FeedExporter, FeedSlot, FileFeedStorage, StdoutFeedStorage
from scrapy.utils.defer import ensure_awaitable

logger = logging.getLogger(__name__)

_FAILURE_STATS = ("feedexport/failed_count/", "feedexport/conflicts/")


class Feeds:
    """The feeds of one crawl, of which there may be none."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._exporter = crawler.get_extension(FeedExporter)
        self._open_slots: set[FeedSlot] = set()
        self._finished = False
        self._failed = bool(crawler.settings["FEEDS"]) and not self._exporter
        self._exports = False
        self.closed_signal = signals.feed_exporter_closed if self._exporter else signals.spider_closed
        if self._exporter:
            crawler.signals.connect(self._slot_closed, signals.feed_slot_closed)
            # Scrapy tells no one when a feed fails on an item, so we hand the items over ourselves.
            with suppress(DispatcherKeyError):
                crawler.signals.disconnect(self._exporter.item_scraped, signals.item_scraped)
                self._exports = True

    async def export(self, **item_scraped: Any) -> None:
        """Give a scraped item to the feeds, and raise if one of them fails on it."""
        if self._exporter and self._exports:
            self._open_slots.update(self._exporter.slots)
            await ensure_awaitable(robustApply(self._exporter.item_scraped, **item_scraped))

    def finish(self) -> None:
        """Note that Scrapy has stored the feeds, or tried to."""
        self._finished = True
        if not self._sound():
            logger.warning(
                "A feed was not written in full, so the sieve forgets the articles that it may lack"
            )

    async def flush(self) -> bool:
        """Write out what can be. True if all items exported so far would now survive a crash."""
        if not self._sound():
            return False
        if self._finished or not self._exporter:
            return True
        if not all(map(_is_whole_after_each_item, self._exporter.slots)):
            return False
        try:
            for slot in self._exporter.slots:
                await _write_out(slot)
        except (OSError, ValueError):  # a full disk, or a feed that Scrapy is closing just now
            return False
        return True

    def _sound(self) -> bool:
        assert self._crawler.stats
        if self._failed or any(name.startswith(_FAILURE_STATS) for name in self._crawler.stats.get_stats()):
            return False
        if self._exporter and len(self._exporter.slots) < len(self._exporter.feeds):
            return False
        return not (self._finished and any(slot.itemcount for slot in self._open_slots))

    def _slot_closed(self, slot: FeedSlot) -> None:
        self._open_slots.discard(slot)


def _is_whole_after_each_item(slot: FeedSlot) -> bool:
    """A JSON array, a compressed file or an upload is of no use until it is closed."""
    return (
        type(slot.storage) in (FileFeedStorage, StdoutFeedStorage)
        and slot.exporters[slot.format] in (JsonLinesItemExporter, CsvItemExporter)
        and not slot.feed_options.get("postprocessing")
        and not slot.feed_options.get("batch_item_count")
    )


async def _write_out(slot: FeedSlot) -> None:
    if slot.file:
        slot.file.flush()
        if isinstance(slot.storage, FileFeedStorage):
            await asyncio.to_thread(_sync, os.dup(slot.file.fileno()))


def _sync(descriptor: int) -> None:
    with open(descriptor, "wb") as file:
        if os.path.isfile(descriptor):  # a pipe or a device cannot be synced
            os.fsync(file)
