"""Tells which pages a crawl need not download again, and marks those that it always must."""

import time
from collections.abc import Collection, Sequence

import numpy as np
from msgspec.structs import replace

from ..verdict import Reason
from .claims import Run, is_durable, stored_runs
from .history import History
from .records import ALWAYS_FETCH_KEY, COPIES, Entry, page_keys, storable

_FRESH_SECONDS = 3600
_LEAST_BYTES = 60


def known(history: History, urls: Sequence[str], topic_rules: str) -> list[bool]:
    """Tell for each URL whether its page can be skipped. Skipping a page postpones its expiry."""
    pages = [page_keys(storable(url))[0] for url in urls]
    history.read_keys([*pages, *(ALWAYS_FETCH_KEY + page for page in pages)])
    at_pages = history.entries([id_ for page in pages for id_ in history.peek(page)])
    originals = history.entries(
        [each.matched_id for each in at_pages.values() if each.matched_id is not None]
    )
    history.texts([*at_pages, *originals])
    runs, now = stored_runs(history), int(time.time())
    grounds = [_grounds_to_skip(history, page, runs, topic_rules) for page in pages]
    for id_, entry in history.entries([id_ for ids in grounds for id_ in ids]).items():
        if entry.met < now - _FRESH_SECONDS:
            history.update(id_, replace(entry, met=now))
    return list(map(bool, grounds))


def mark(history: History, urls: Collection[str], index: str) -> None:
    """Record that these pages are never skipped. A mark is an entry, so it expires once it is not renewed."""
    keys, now = {ALWAYS_FETCH_KEY + page_keys(storable(url))[0] for url in urls}, int(time.time())
    history.read_keys(keys)
    history.entries([id_ for key in keys for id_ in history.peek(key)])
    for key in keys:
        # The time is set ahead, so that the mark outlasts the entries made after it.
        fresh = Entry(now, now + _FRESH_SECONDS, aliases=(key,))
        if marks := history.find([key]):
            history.update(max(marks), replace(fresh, time=marks[max(marks)].time))
        else:
            history.put(history.unused_id(), fresh)
    history.extend_index(index, np.zeros(0, np.uint32), np.zeros(0, np.intp))


def _grounds_to_skip(history: History, page: str, runs: dict[str, Run], topic_rules: str) -> list[int]:
    """Return the ids of the entries that show a page to be dealt with for good, or none if it is not.

    It must hold one story, last judged under these topics: a page that has held several is a list.
    """
    entries = {id_: each for id_, each in history.entries(history.peek(page)).items() if each.page == page}
    if not (page and entries) or history.peek(ALWAYS_FETCH_KEY + page):
        return []
    id_, latest = max(entries.items())
    stories = {each.story for each in entries.values() if each.story}
    if stories != {latest.story} or latest.topic_rules != topic_rules:
        return []
    ids = [id_]
    if not latest.keep:
        if latest.reason not in COPIES or latest.matched_id is None:
            return []
        ids.append(latest.matched_id)
    elif latest.reason is Reason.VERSION and latest.matched_id is None:
        return []  # a page that has changed its news once, such as a live blog, may do so again
    # So little text may be a placeholder, or the work of a broken selector.
    if len(history.text(ids[-1]).removeprefix(latest.title or "").encode(errors="replace")) < _LEAST_BYTES:
        return []
    found = history.entries(ids)
    return ids if all(each in found and is_durable(each, found[each], runs) for each in ids) else []
