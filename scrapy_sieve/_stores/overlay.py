"""Writes held in memory over a store that stays as it is."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from .._text.arrays import Codes, Positions
from ..errors import StoreError
from .base import Postings, Result, Store, Transaction, Value
from .trie import TriePostings

Reader = Callable[[str, Sequence[bytes]], list[Value | None]]


class Overlay(Transaction):
    """Tables in which a write hides what `read_below` holds. None marks a deleted key."""

    def __init__(self, read_below: Reader) -> None:
        self.read_below = read_below
        self.written: defaultdict[str, dict[bytes, Value | None]] = defaultdict(dict)
        self.dropped: set[str] = set()

    def get(self, table: str, keys: Sequence[bytes]) -> list[Value | None]:
        written = self.written[table]
        wanted = [] if table in self.dropped else [key for key in keys if key not in written]
        below = dict(zip(wanted, self.read_below(table, wanted), strict=True)) if wanted else {}
        return [written.get(key, below.get(key)) for key in keys]

    def put(self, table: str, items: Mapping[bytes, Value]) -> None:
        self.written[table].update(items)

    def delete(self, table: str, keys: Iterable[bytes]) -> None:
        self.written[table].update(dict.fromkeys(keys))

    def drop(self, table: str) -> None:
        self.written.pop(table, None)
        self.dropped.add(table)


class DryRunStore(Store):
    def __init__(self, below: Store) -> None:
        self.name = below.name
        self._below = below
        self._changes = _DryRun(lambda table, keys: [])

    def read(self, work: Callable[[Transaction], Result]) -> Result:
        return self._below.read(lambda below: work(self._changes.over(below)))

    write = read

    def close(self) -> None:
        self._below.close()

    def problems(self) -> list[str]:
        return self._below.problems()

    def size(self) -> int | None:
        return self._below.size()

    def compact(self) -> None:
        raise StoreError("a dry run cannot compact a store")


class _DryRun(Overlay):
    def __init__(self, read_below: Reader) -> None:
        super().__init__(read_below)
        self._horizons: dict[str, int] = {}

    def over(self, below: Transaction) -> "_DryRun":
        self._below, self.read_below = below, below.get
        return self

    def postings(self, table: str, ids: range) -> Postings:
        # A crawl may go on writing below, under the very ids that this run gives out.
        horizon = self._horizons.setdefault(table, ids.stop)
        return _DryRunPostings(
            self._below.postings(table, ids), TriePostings(self, f"dry/{table}", ids), horizon
        )


class _DryRunPostings:
    def __init__(self, below: Postings, own: TriePostings, horizon: int) -> None:
        self._below, self._own, self._horizon = below, own, horizon
        self.add, self.remove, self.sweep, self.drop = own.add, own.remove, own.sweep, own.drop

    def look_up(self, keys: Codes) -> tuple[Positions, Positions]:
        places, ids = self._below.look_up(keys)
        visible = (ids < self._horizon) & self._own.live(ids)
        own_places, own_ids = self._own.look_up(keys)
        return np.concatenate((places[visible], own_places)), np.concatenate((ids[visible], own_ids))
