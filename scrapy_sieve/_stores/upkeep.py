"""Counting, checking, forgetting and pruning. Long jobs take many short transactions, so crawls can go on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from ..errors import StoreError
from .base import Result, Store
from .history import History, in_history
from .records import COPIES, Entry, page_keys, storable


@dataclass
class Census:
    articles: int = 0
    copies: int = 0
    in_flight: int = 0
    oldest: int | None = None
    newest: int | None = None


def walk(store: Store, namespace: str, read: Callable[[History, range], Result]) -> Iterator[Result]:
    """The result of `read` for each chunk of ids."""
    for ids in in_history(store, namespace, lambda history: list(history.chunks()), write=False):
        yield in_history(store, namespace, partial(_read_chunk, read, ids), write=False)


def _read_chunk(read: Callable[[History, range], Result], ids: range, history: History) -> Result:
    return read(history, ids)


def all_entries(store: Store, namespace: str) -> Iterator[tuple[int, Entry]]:
    for entries in walk(store, namespace, History.entries):
        yield from entries.items()


def census(store: Store, namespace: str) -> Census:
    counted = Census(in_flight=len(in_history(store, namespace, History.in_flight, write=False)))
    for _, entry in all_entries(store, namespace):
        counted.articles += entry.is_article
        counted.copies += not entry.keep and entry.reason in COPIES
        counted.oldest = min(entry.time, counted.oldest or entry.time)
        counted.newest = max(entry.time, counted.newest or entry.time)
    return counted


def problems(store: Store, namespace: str) -> list[str]:
    """Articles whose text or fingerprint is missing or unreadable."""
    try:
        return [problem for found in walk(store, namespace, _chunk_problems) for problem in found]
    except StoreError as error:
        return [str(error)]


def _chunk_problems(history: History, ids: range) -> list[str]:
    kept = [id_ for id_, entry in history.entries(ids).items() if entry.indexed]
    texts = history.texts(ids)
    found = [f"article {id_} has no text" for id_ in kept if id_ not in texts]
    for index in history.indexes:
        prints = history.prints(index, kept)
        found += [
            f"article {id_} has no fingerprint"
            for id_ in kept
            if id_ < history.end(index) and id_ not in prints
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
        in_history(store, namespace, lambda history: history.remove(ids), write=True)
    return count


def prune(store: Store, namespace: str, before: float | None) -> int:
    """Remove the entries last met before a time, and free what dead runs and removed articles left."""

    def tidy(history: History) -> bool:
        history.drop_idle_indexes()
        return history.lapse_dead_runs()

    def sweep(history: History) -> bool:
        return any(history.postings(index).sweep() for index in history.indexes)

    while in_history(store, namespace, tidy, write=True):
        pass
    removed, more = 0, before is not None
    while more:
        count, more = in_history(store, namespace, lambda history: history.expire(before or 0), write=True)
        removed += count
    while in_history(store, namespace, sweep, write=True):
        pass
    return removed
