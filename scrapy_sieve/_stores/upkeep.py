"""Counting, checking, forgetting and expiry. Long jobs make many short commits, so crawls can go on."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

import orjson

from ..errors import StoreError
from ..verdict import Reason
from .base import FIRST_ID, Store
from .claims import open_claims, undo_a_dead_run
from .history import INDEX_END, INDEX_USED, History, open_history, revise
from .records import COPIES, Entry, page_keys, storable

SECONDS_A_DAY = 86_400
OLDEST = "oldest"
"""A key of the header: no entry was last met before that time."""
_BLOCK = 1024  # ids that share one recorded age
_NEVER = 1 << 62
_IDLE_INDEX_SECONDS = 3600


@dataclass
class Census:
    articles: int = 0
    copies: int = 0
    in_flight: int = 0
    oldest: int | None = None
    newest: int | None = None


def id_chunks(store: Store, namespace: str) -> list[range]:
    with open_history(store, namespace) as history:
        return list(history.chunks())


def all_entries(store: Store, namespace: str) -> Iterator[tuple[int, Entry]]:
    for ids in id_chunks(store, namespace):
        with open_history(store, namespace) as history:
            entries = history.entries(ids)
        yield from entries.items()


def census(store: Store, namespace: str) -> Census:
    with open_history(store, namespace) as history:
        counted = Census(in_flight=len(open_claims(history)))
    for _, entry in all_entries(store, namespace):
        counted.articles += entry.is_article
        counted.copies += not entry.keep and entry.reason in COPIES
        counted.oldest = min(entry.time, counted.oldest or entry.time)
        counted.newest = max(entry.time, counted.newest or entry.time)
    return counted


def problems(store: Store, namespace: str) -> list[str]:
    """Describe the articles whose text or fingerprint is missing or unreadable."""
    found = []
    try:
        for ids in id_chunks(store, namespace):
            with open_history(store, namespace) as history:
                found += _chunk_problems(history, ids)
    except StoreError as error:
        return [str(error)]
    return found


def _chunk_problems(history: History, ids: range) -> list[str]:
    indexed = [id_ for id_, entry in history.entries(ids).items() if entry.indexed]
    texts = history.texts(ids)
    found = [f"article {id_} has no text" for id_ in indexed if id_ not in texts]
    for index in history.named(INDEX_END):
        found += [
            f"article {id_} has no fingerprint"
            for id_, packed in zip(indexed, history.prints(index, indexed), strict=True)
            if id_ < history.index_end(index) and not packed
        ]
    return found


def forget(store: Store, namespace: str, urls: set[str]) -> int:
    """Remove the whole record of the pages, and the entries of the copies that were dropped for them."""
    pages = {page_keys(storable(url))[0] for url in urls if url}
    ids: set[int] = set()
    count = 0
    for id_, entry in all_entries(store, namespace):
        is_named = entry.page in pages or not pages.isdisjoint(entry.aliases)
        if is_named or (not entry.keep and entry.matched_id in ids):
            ids.add(id_)
            count += is_named
    if ids:
        revise(store, namespace, lambda history: history.remove(ids))
    return count


def prune(store: Store, namespace: str, before: float | None) -> int:
    """Remove the entries last met before a time, and free what dead runs and removed articles left."""
    revise(store, namespace, drop_idle_indexes)
    while revise(store, namespace, undo_a_dead_run):
        pass
    removed = 0
    while before and (count := revise(store, namespace, lambda h: expire_some(h, before))) is not None:
        removed += count
    with open_history(store, namespace) as history:
        tables = [history.table(f"postings/{index}") for index in history.named(INDEX_END)]
    while any(store.sweep(table, history.first_id) for table in tables):
        pass
    return removed


def drop_idle_indexes(history: History) -> None:
    """Drop the indexes that an earlier dictionary left behind. One that another spider is using stays."""
    used = {index: int(seconds) for index, seconds in history.named(INDEX_USED).items()}
    for index, seconds in used.items():
        if seconds < max(used.values()) - _IDLE_INDEX_SECONDS:
            history.drop_index(index)


def expire_some(history: History, before: float) -> int | None:
    """Remove from one block of ids the entries last met before a time. Return how many, or None if done.

    Imports and pages that are met again put ages out of order, so each block's oldest age is recorded.
    """
    if history.number(OLDEST) >= before:
        return None
    saved = history.value_to_revise(history.table("ages"), "blocks")
    surveyed, listed = orjson.loads(saved) if saved else (history.first_id, [])
    if surveyed > history.next_id:
        return None  # another writer, who sees later articles than we do, is at it
    blocks: dict[int, tuple[int, int]] = {id_ // _BLOCK: (id_, age) for id_, age in listed}
    due = [block for block, (_, age) in blocks.items() if age < before]
    block = due[0] if due else surveyed // _BLOCK
    ids = range(block * _BLOCK, min((block + 1) * _BLOCK, history.next_id))
    ages = {id_: _age(entry) for id_, entry in history.entries(ids).items()}
    staying = {id_: age for id_, age in ages.items() if age >= before}
    history.remove(ages.keys() - staying)

    blocks.pop(block, None)
    if staying:
        blocks[block] = min(staying), min(staying.values())
    surveyed = max(surveyed, ids.stop)
    first_id = min((id_ for id_, _ in blocks.values()), default=surveyed)
    packed = orjson.dumps([surveyed, sorted(blocks.values())]) if first_id < history.next_id else None
    history.change.puts.append((history.table("ages"), "blocks", packed))
    history.set(FIRST_ID, first_id)
    if len(due) <= 1 and surveyed == history.next_id:
        history.set(OLDEST, min([int(time.time()) + 1, *(age for _, age in blocks.values())]))
    return len(ages) - len(staying)


def _age(entry: Entry) -> int:
    """Return when an entry was last met. A restore never expires, since it holds for every later crawl."""
    return _NEVER if entry.reason is Reason.RESTORED and not entry.is_article else entry.met
