"""One namespace's articles, claims and indexes, as seen in one transaction. Written once for every store.

Long jobs go a chunk at a time, since a transaction holds up every other writer.
"""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

import orjson
import zstandard

from ..errors import StoreError
from .base import Postings, Result, Store, Transaction, Value
from .records import Entry, pack_entry, unpack_entry, unpack_text
from .runs import Run

CHUNK = 1024
_IDLE_INDEX_SECONDS = 3600
_MOST_TOPICS = 32  # each change of seed words leaves a learnt topic behind
_Item = TypeVar("_Item")


def namespaces(store: Store) -> list[str]:
    return store.read(_namespaces)


def in_history(store: Store, namespace: str, work: Callable[["History"], Result], *, write: bool) -> Result:
    def opened(transaction: Transaction) -> Result:
        try:
            history = History(transaction, namespace)
            result = work(history)
        except (orjson.JSONDecodeError, zstandard.ZstdError) as error:
            raise StoreError(f"the store at {store.name} is corrupt: {error}") from error
        if write:
            history.save_header()
        return result

    return store.write(opened) if write else store.read(opened)


class History:
    """Articles get rising ids. An index, named for the analysis that made it, covers those below its end."""

    def __init__(self, transaction: Transaction, namespace: str) -> None:
        self._transaction, self._namespace = transaction, namespace
        (saved,) = transaction.get("headers", [namespace.encode()])
        self._saved = saved and bytes(saved)
        header = orjson.loads(saved) if saved else {}
        self.first_id: int = header.get("first_id", 0)
        self.next_id: int = header.get("next_id", 0)
        self.runs = {name: Run(**run) for name, run in header.get("runs", {}).items()}
        self.indexes: dict[str, dict[str, int]] = header.get("indexes", {})
        self.topics: list[str] = header.get("topics", [])

    def save_header(self) -> None:
        names = ("first_id", "next_id", "runs", "indexes", "topics")
        header = orjson.dumps({name: getattr(self, name) for name in names})
        if self._saved is None:
            listed = orjson.dumps(sorted({*_namespaces(self._transaction), self._namespace}))
            self._transaction.put("store", {b"namespaces": listed})
        if header != self._saved:
            self._transaction.put("headers", {self._namespace.encode(): header})

    def entries(self, ids: Iterable[int]) -> dict[int, Entry]:
        return self._get("entries", ids, unpack_entry)

    def texts(self, ids: Iterable[int]) -> dict[int, str]:
        return self._get("texts", ids, unpack_text)

    def prints(self, index: str, ids: Iterable[int]) -> dict[int, bytes]:
        return self._get(f"prints/{index}", ids, bytes)

    def postings(self, index: str) -> Postings:
        return self._transaction.postings(
            self._table(f"postings/{index}"), range(self.first_id, self.end(index))
        )

    def chunks(self, start: int = 0) -> Iterator[range]:
        for first in range(max(start, self.first_id), self.next_id, CHUNK):
            yield range(first, min(first + CHUNK, self.next_id))

    def add(self, entries: Mapping[int, Entry], packed_texts: Mapping[int, bytes], next_id: int) -> None:
        self._put("entries", {id_: pack_entry(entry) for id_, entry in entries.items()})
        self._put("texts", packed_texts)
        self.next_id = next_id

    def remove(self, ids: Collection[int]) -> None:
        if not ids:
            return
        keys = [_key(id_) for id_ in ids]
        for table in ("entries", "texts", *(f"prints/{index}" for index in self.indexes)):
            self._transaction.delete(self._table(table), keys)
        for index in self.indexes:
            self.postings(index).remove(list(ids))

    def end(self, index: str) -> int:
        return max(self.first_id, self.indexes.get(index, {}).get("end", 0))

    def extend(self, index: str, prints: Mapping[int, bytes], end: int) -> None:
        """Record that the index now covers the articles below `end`."""
        self._put(f"prints/{index}", prints)
        self.indexes[index] = {"end": end, "used": int(time.time())}

    def drop_idle_indexes(self) -> None:
        """Indexes left by an earlier dictionary. One that another spider is using stays."""
        latest = max((state["used"] for state in self.indexes.values()), default=0)
        for index in [
            name for name, state in self.indexes.items() if state["used"] < latest - _IDLE_INDEX_SECONDS
        ]:
            self.postings(index).drop()
            self._transaction.drop(self._table(f"prints/{index}"))
            del self.indexes[index]

    def expire(self, before: float) -> tuple[int, bool]:
        """Remove some of the entries stored before a time. Returns how many, and whether more may be left."""
        ids = next(self.chunks(), None)
        if not ids or any(entry.time >= before for entry in self.entries(ids[:1]).values()):
            return 0, False
        entries = self.entries(ids)
        self.first_id = next((id_ for id_, entry in entries.items() if entry.time >= before), ids.stop)
        expired = [id_ for id_ in entries if id_ < self.first_id]
        self.remove(expired)
        return len(expired), self.first_id == ids.stop

    def in_flight(self) -> set[int]:
        return {id_ for run in self.runs.values() for id_ in run.in_flight}

    def may_lapse(self, id_: int, entry: Entry) -> bool:
        run = self.runs.get(entry.run or "")
        return bool(run and (id_ >= run.since or id_ in run.earlier))

    def lapse(self, name: str) -> bool:
        """Forget a chunk of what a run did not deliver for good. Once False, the run is gone."""
        if not (run := self.runs.get(name)):
            return False
        ids = next(self.chunks(run.since), range(self.next_id, self.next_id))
        self.remove(run.earlier + [id_ for id_, entry in self.entries(ids).items() if entry.run == name])
        run.since, run.earlier = ids.stop, []
        if ids.stop == self.next_id:
            del self.runs[name]
        return name in self.runs

    def lapse_dead_runs(self) -> bool:
        """True if more is left."""
        return any(self.lapse(name) for name, run in list(self.runs.items()) if run.is_dead())

    def topic(self, key: str) -> bytes | None:
        (state,) = self._transaction.get(self._table("topics"), [key.encode()])
        return None if state is None else bytes(state)

    def save_topic(self, key: str, state: bytes) -> None:
        self._transaction.put(self._table("topics"), {key.encode(): state})
        latest = [*(other for other in self.topics if other != key), key]
        self._transaction.delete(self._table("topics"), [old.encode() for old in latest[:-_MOST_TOPICS]])
        self.topics = latest[-_MOST_TOPICS:]

    def _table(self, name: str) -> str:
        return f"{name}:{self._namespace}"

    def _get(self, table: str, ids: Iterable[int], unpack: Callable[[Value], _Item]) -> dict[int, _Item]:
        wanted: Sequence[int] = list(ids)
        values = self._transaction.get(self._table(table), [_key(id_) for id_ in wanted])
        return {id_: unpack(value) for id_, value in zip(wanted, values, strict=True) if value is not None}

    def _put(self, table: str, values: Mapping[int, bytes]) -> None:
        self._transaction.put(self._table(table), {_key(id_): value for id_, value in values.items()})


def _key(id_: int) -> bytes:
    return id_.to_bytes(4, "big")


def _namespaces(transaction: Transaction) -> list[str]:
    (saved,) = transaction.get("store", [b"namespaces"])
    return list(orjson.loads(saved)) if saved else []
