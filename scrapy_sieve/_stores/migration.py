"""Brings a namespace of format 1 up to date, a chunk a transaction, so that it can stop and go on."""

import logging
import re
import time
from collections.abc import Mapping

from .. import _workers as workers
from ..verdict import Reason
from .base import Store
from .history import CHUNK, History, in_history
from .records import Entry, format_1_digest

logger = logging.getLogger("scrapy_sieve")

_LOG_SECONDS = 5
_FILE_AND_LINE = re.compile(r"(?!\w+://).+:\d+", re.DOTALL)


class Progress:
    """Tells the log, and a crawl that waits, that a long job goes on."""

    def __init__(self) -> None:
        self._log_at: dict[str, float] = {}

    def step(self, job: str, left: int) -> None:
        workers.still_working()
        if left > CHUNK and time.monotonic() >= self._log_at.get(job, 0):
            logger.warning("%s: about %d stored articles to go", job, left)
            self._log_at[job] = time.monotonic() + _LOG_SECONDS


def migrate(store: Store, namespace: str) -> None:
    if in_history(store, namespace, lambda history: history.unmigrated, write=False) is not None:
        progress = Progress()
        while left := in_history(store, namespace, _migrate_chunk, write=True):
            progress.step(f"Moving the history {namespace!r} to format 2", left)


def _migrate_chunk(history: History) -> int:
    """Returns how many ids are left."""
    if history.unmigrated is None:
        return 0
    if ids := next(history.chunks(history.unmigrated), None):
        entries = history.entries(ids)
        texts = history.texts([id_ for id_, entry in entries.items() if _is_row(entry)])
        add_format_1(history, entries, texts)
        history.unmigrated = ids.stop
        if ids.stop < history.next_id:
            return history.next_id - ids.stop
    for index in list(history.indexes):
        history.drop_index(index)
    history.unmigrated = None
    return 0


def add_format_1(history: History, entries: Mapping[int, Entry], texts: Mapping[int, str]) -> None:
    """Store converted entries, with what format 1 left unsaid of their stories."""
    history.has_format_1 = True
    history.read_keys(key for entry in entries.values() for key in entry.all_keys())
    history.entries([entry.matched_id for entry in entries.values() if entry.matched_id is not None])
    for id_, entry in entries.items():
        if id_ in texts and _is_row(entry):
            entry = entry._replace(aliases=[*entry.aliases, format_1_digest(None, texts[id_])])
        if entry.matched_id is not None and (original := history.entry(entry.matched_id)):
            history.link(entry.matched_id)
            entry = entry._replace(matched_url=original.url)
        elif entry.keep and entry.linked and entry.page:
            for earlier_id, earlier in history.find([entry.page]).items():
                if earlier.is_article and earlier.story == entry.story:
                    history.link(earlier_id)
                    entry = entry._replace(reason=Reason.VERSION)
        history.add(id_, entry)


def _is_row(entry: Entry) -> bool:
    """`filter` gave a row without a URL its file and line as one. Such a row is known by its text."""
    return bool(entry.url and _FILE_AND_LINE.fullmatch(entry.url))
