"""A store that keeps its writes in memory, over a real one that stays as it is."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np

from .._text.arrays import Codes, Positions
from ..errors import StoreError
from .base import Commit, Key, Postings, Receipt, Snapshot, Store, Value
from .transaction import Transaction, WritablePostings, carry_out
from .trie import TriePostings


class DryRunStore(Store):
    is_dry_run = True

    def __init__(self, below: Store) -> None:
        self.name = below.name
        self._below = below
        self._overlay = _Overlay()

    @contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        with self._below.snapshot() as self._overlay.below:
            yield self._overlay

    def commit(self, commit: Commit) -> Receipt:
        with self.snapshot():
            receipt = carry_out(commit, self._overlay, check=False)
        if commit.index:
            self._overlay.index_ends.setdefault(commit.index.table, commit.index.covers.start + receipt.shift)
        return receipt

    def close(self) -> None:
        self._below.close()

    def problems(self) -> list[str]:
        return self._below.problems()

    def size(self) -> int | None:
        return self._below.size()

    def compact(self) -> None:
        raise StoreError("a dry run cannot compact a store")


class _Overlay(Transaction):
    """Tables in which a write hides what the snapshot below holds. None marks a deleted key."""

    below: Snapshot

    def __init__(self) -> None:
        self._written: defaultdict[str, dict[Key, Value | None]] = defaultdict(dict)
        self._dropped: set[str] = set()
        self.index_ends: dict[str, int] = {}
        """Where each index below is cut off. A crawl may add to it under the very ids that we give out."""

    def get(self, table: str, keys: Sequence[Key]) -> list[Value | None]:
        written = self._written[table]
        wanted = [] if table in self._dropped else [key for key in keys if key not in written]
        below = dict(zip(wanted, self.below.get(table, wanted), strict=True))
        return [written.get(key, below.get(key)) for key in keys]

    def items(self, table: str) -> dict[str, bytes]:
        values = self.below.items(table) | self._written[table]
        return {str(key): bytes(value) for key, value in values.items() if value is not None}

    def put(self, table: str, items: Mapping[Key, Value | None]) -> None:
        self._written[table].update(items)

    def drop(self, table: str) -> None:
        self._written.pop(table, None)
        self._dropped.add(table)

    def postings(self, table: str, first_id: int) -> WritablePostings:
        self._dropped.add(own := f"dry/{table}")  # so that it is never looked for below
        end = 0 if table in self._dropped else self.index_ends.get(table, 1 << 32)
        return _OverlaidPostings(self.below.postings(table, first_id), TriePostings(self, own, first_id), end)


class _OverlaidPostings:
    def __init__(self, below: Postings, own: TriePostings, end: int) -> None:
        self._below, self._own, self._end = below, own, end
        self.add, self.remove = own.add, own.remove

    def look_up(self, keys: Codes) -> tuple[Positions, Positions]:
        own_places, own_ids = self._own.look_up(keys)
        if not self._end:
            return own_places, own_ids
        places, ids = self._below.look_up(keys)
        visible = (ids < self._end) & self._own.live(ids)
        return np.concatenate((places[visible], own_places)), np.concatenate((ids[visible], own_ids))
