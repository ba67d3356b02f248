"""Everything that relies on undocumented parts of Scrapy. test_internals.py checks each of them."""

import asyncio
import logging
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydispatch.errors import DispatcherKeyError
from pydispatch.robustapply import robustApply
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exporters import CsvItemExporter, JsonLinesItemExporter
from scrapy.extensions.feedexport import FeedExporter, FeedSlot, FileFeedStorage, StdoutFeedStorage
from scrapy.settings import SETTINGS_PRIORITIES
from scrapy.utils.defer import ensure_awaitable

from .xml_feeds import well_formed

logger = logging.getLogger(__name__)

_FAILURE_STATS = ("feedexport/failed_count/", "feedexport/conflicts/")


def is_inspecting(crawler: Crawler) -> bool:
    """Tell whether the crawl is run by `scrapy check`, `fetch`, `parse`, `shell` or `savefixture`.

    Scrapy does not record its command. The first three replace the spider's `start`, and the shell and
    scrapy-poet's `savefixture` change settings.
    """
    is_shell = all(
        crawler.settings.getpriority(name) == SETTINGS_PRIORITIES["command"]
        for name in ("DUPEFILTER_CLASS", "LOGSTATS_INTERVAL")
    )
    replaces_start = str(crawler.spidercls.start.__module__).startswith("scrapy.commands.")
    return replaces_start or is_shell or crawler.settings.getbool("_SCRAPY_POET_SAVEFIXTURE")


def is_stopping(crawler: Crawler) -> bool:
    """Tell whether the crawl was asked to stop. No signal says so until the pipelines are empty."""
    slot = crawler.engine._slot if crawler.engine else None
    return not crawler.crawling or (slot is not None and slot.closing is not None)


def item_pipelines(crawler: Crawler) -> list[object]:
    """Return the pipelines that process items, in order."""
    assert crawler.engine
    return [each for each in crawler.engine.scraper.itemproc.middlewares if hasattr(each, "process_item")]


class Feeds:
    """Tracks whether items have really reached the feeds. Scrapy calls an item scraped before that."""

    def __init__(self, crawler: Crawler, verdict_field: str) -> None:
        self._crawler = crawler
        self._exporter = crawler.get_extension(FeedExporter)
        self._open_slots: set[FeedSlot] = set()
        self._exporting = asyncio.Lock()
        self._finished = False
        self._failed = bool(crawler.settings["FEEDS"]) and not self._exporter
        self._passes_items = False
        self.closed_signal = signals.feed_exporter_closed if self._exporter else signals.spider_closed
        if self._exporter:
            exporters = self._exporter.exporters
            exporters.update({name: well_formed(kind, verdict_field) for name, kind in exporters.items()})
            crawler.signals.connect(self._slot_closed, signals.feed_slot_closed)
            # Scrapy tells no one when a feed fails on an item, so we hand the items over ourselves.
            with suppress(DispatcherKeyError):
                crawler.signals.disconnect(self._exporter.item_scraped, signals.item_scraped)
                self._passes_items = True

    async def export(self, **item_scraped: Any) -> bool:
        """Give a scraped item to the feeds. False if they all refuse it; raises if one fails on it."""
        if not (self._exporter and self._passes_items):
            return True
        # A filter may keep count, so it is not asked a second time.
        async with self._exporting:
            counts = {slot: slot.itemcount for slot in self._exporter.slots}
            self._open_slots.update(counts)
            await ensure_awaitable(robustApply(self._exporter.item_scraped, **item_scraped))
            return any(slot.itemcount > count for slot, count in counts.items())

    def finish(self) -> None:
        """Note that Scrapy has stored the feeds, or tried to."""
        self._finished = True
        if not self._is_intact():
            logger.warning(
                "A feed was not written in full, so the sieve forgets the articles that it may lack"
            )

    async def flush(self) -> bool:
        """Flush and sync the feeds. Return whether all items exported so far would now survive a crash."""
        if not self._is_intact():
            return False
        if self._finished or not self._exporter:
            return True
        if not all(map(_is_whole_after_each_item, self._exporter.slots)):
            return False
        try:
            for slot in self._exporter.slots:
                if slot.file:
                    slot.file.flush()
                await _sync_file(slot)
        except (OSError, ValueError):  # a full disk, or a feed that Scrapy is closing just now
            return False
        return True

    def _is_intact(self) -> bool:
        """Tell whether every feed was opened, and none has failed so far."""
        assert self._crawler.stats
        if self._failed or any(name.startswith(_FAILURE_STATS) for name in self._crawler.stats.get_stats()):
            return False
        if self._exporter and len(self._exporter.slots) < len(self._exporter.feeds):
            return False
        return not (self._finished and any(slot.itemcount for slot in self._open_slots))

    async def _slot_closed(self, slot: FeedSlot) -> None:
        """Sync a feed that Scrapy has closed, which Scrapy does not do."""
        try:
            if isinstance(slot.storage, StdoutFeedStorage):
                sys.stdout.flush()
            await _sync_file(slot)
        except OSError as error:
            logger.error("Cannot sync the feed %s: %s", slot.uri, error)
        else:
            self._open_slots.discard(slot)


def _is_whole_after_each_item(slot: FeedSlot) -> bool:
    """Tell whether the feed can be read before it is closed, unlike a JSON array, an archive or an upload."""
    return (
        type(slot.storage) in (FileFeedStorage, StdoutFeedStorage)
        and slot.exporters[slot.format] in (JsonLinesItemExporter, CsvItemExporter)
        and not slot.feed_options.get("postprocessing")
        and not slot.feed_options.get("batch_item_count")
    )


async def _sync_file(slot: FeedSlot) -> None:
    if slot.file and isinstance(slot.storage, FileFeedStorage):
        await asyncio.to_thread(_sync, Path(slot.storage.path))


def _sync(path: Path) -> None:
    """Sync a regular file and its folder. A new file survives a power cut only if both are synced."""
    if path.is_file():
        with open(path, "ab") as file:
            os.fsync(file)
        with suppress(OSError):  # Windows and some network disks sync no folders
            folder = os.open(path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
