"""One namespace's entries, claims and indexes, as seen in one transaction. Written once for every store.

Long jobs go a chunk at a time, since a transaction holds up every other writer.
"""

import sys
import time
from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import orjson
import zstandard

from ..errors import StoreError
from ..verdict import Reason
from .base import FORMAT, Postings, Result, Store, Transaction, Value
from .records import STORY_KEY, Entry, pack_entry, unpack_entry, unpack_text
from .runs import Run

DEFAULT_NAMESPACE = "default"
CHUNK = 1024
_AGED_TOGETHER = 1024  # ids
_NEVER = 1 << 62
_MOST_LISTED = 64  # entries under any key but a story's
_IDLE_INDEX_SECONDS = 3600
_MOST_TOPICS = 32  # each change of seed words leaves a learnt topic behind
_HEADER = (
    *("first_id", "next_id", "runs", "indexes", "topics"),
    *("oldest", "has_restores", "has_format_1", "unmigrated"),
)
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
            history.save()
        return result

    return store.write(opened) if write else store.read(opened)


class History:
    """Entries get rising ids. An index, named for the analysis that made it, covers those below its end.

    It remembers what it reads and writes once, at the end, for round trips cost more than their contents.
    """

    def __init__(self, transaction: Transaction, namespace: str) -> None:
        self._transaction, self._namespace = transaction, namespace
        (saved,) = transaction.get("headers", [namespace.encode()])
        self._saved = saved and bytes(saved)
        header: dict[str, Any] = orjson.loads(saved) if saved else {"format": FORMAT}
        self.first_id: int = header.get("first_id", 0)
        self.next_id: int = header.get("next_id", 0)
        self.runs = {name: Run(**run) for name, run in header.get("runs", {}).items()}
        self.indexes: dict[str, dict[str, int]] = header.get("indexes", {})
        self.topics: list[str] = header.get("topics", [])
        self.oldest: int = header.get("oldest", 0)
        """No entry was last met before this."""
        self.has_restores: bool = header.get("has_restores", False)
        self.has_format_1: bool = header.get("has_format_1", "format" not in header)
        self.unmigrated: int | None = header.get("unmigrated", None if "format" in header else self.first_id)
        """The id from which entries still have format 1, and so no keys."""
        self._entries: dict[int, Entry | None] = {}
        self._texts: dict[int, str] = {}
        self._lists: dict[str, bytes] = {}
        self._postings: dict[str, tuple[range, Postings]] = {}
        self._changed_ids: set[int] = set()
        self._changed_keys: set[str] = set()
        self._new_texts: dict[int, bytes] = {}
        self._unindexed: set[int] = set()

    # Entries and texts

    def entry(self, id_: int) -> Entry | None:
        if id_ not in self._entries:
            self.entries([id_])
        return self._entries[id_]

    def entries(self, ids: Collection[int]) -> dict[int, Entry]:
        if unread := [id_ for id_ in ids if id_ not in self._entries]:
            found = self._get("entries", [id_ for id_ in unread if id_ < self.next_id], unpack_entry)
            self._entries |= dict.fromkeys(unread) | found
        return {id_: entry for id_ in ids if (entry := self._entries[id_])}

    def texts(self, ids: Collection[int]) -> dict[int, str]:
        if unread := [id_ for id_ in ids if id_ not in self._texts]:
            self._texts |= self._get("texts", unread, unpack_text)
        return {id_: self._texts[id_] for id_ in ids if id_ in self._texts}

    def add(self, id_: int, entry: Entry) -> None:
        """Store an entry that no key leads to yet. Raising `next_id` is left to the caller."""
        self._write(id_, entry, (), entry.all_keys())

    def update(self, id_: int, entry: Entry) -> None:
        old = self.entry(id_)
        assert old
        before, after = old.all_keys(), entry.all_keys()
        self._write(id_, entry, set(before).difference(after), set(after).difference(before))
        if old.indexed and not entry.indexed:
            self._unindexed.add(id_)

    def link(self, id_: int) -> None:
        """List an entry under its story, which has gained another member."""
        if (entry := self.entry(id_)) and not entry.linked:
            self.update(id_, entry._replace(linked=True))

    def add_text(self, id_: int, text: str, packed: bytes) -> None:
        self._texts[id_], self._new_texts[id_] = text, packed

    def remove(self, ids: Collection[int]) -> None:
        entries = self.entries(ids)
        self.read_keys(key for entry in entries.values() for key in entry.all_keys())
        for id_, entry in entries.items():
            self._write(id_, None, entry.all_keys(), ())
            if entry.indexed:
                self._unindexed.add(id_)

    def chunks(self, start: int = 0) -> Iterator[range]:
        for first in range(max(start, self.first_id), self.next_id, CHUNK):
            yield range(first, min(first + CHUNK, self.next_id))

    # Keys, which lead from a page, a text or a story to its entries

    def read_keys(self, keys: Iterable[str]) -> bool:
        """Read in one go the keys that will be wanted. False if none of those that were read has an entry."""
        if not (unread := list({key for key in keys if key not in self._lists})):
            return False
        values = self._transaction.get(self._table("keys"), [key.encode() for key in unread])
        self._lists.update(zip(unread, [bytes(value) if value else b"" for value in values], strict=True))
        return any(values)

    def listed(self, key: str) -> Sequence[int]:
        """The ids under a key."""
        if key not in self._lists:
            self.read_keys([key])
        return memoryview(packed).cast("I") if (packed := self._lists[key]) else ()

    def find(self, keys: Collection[str]) -> dict[int, Entry]:
        """The entries under any of the keys, oldest first."""
        if not (ids := [id_ for key in keys for id_ in self.listed(key)]):
            return {}
        # If Redis has lost the header, ids are given out again, and a key may lead to a stranger.
        entries = self.entries(sorted(ids)).items()
        return {id_: entry for id_, entry in entries if any(key in keys for key in entry.all_keys())}

    # Indexes

    def prints(self, index: str, ids: Sequence[int]) -> dict[int, bytes]:
        return self._get(f"prints/{index}", ids, bytes)

    def postings(self, index: str) -> Postings:
        ids = range(self.first_id, self.end(index))
        opened = self._postings.get(index)
        if not opened or (opened[0].start, opened[0].stop) != (ids.start, ids.stop):
            opened = ids, self._transaction.postings(self._table(f"postings/{index}"), ids)
            self._postings[index] = opened
        return opened[1]

    def end(self, index: str) -> int:
        return max(self.first_id, self.indexes[index]["end"] if index in self.indexes else 0)

    def extend(self, index: str, prints: Mapping[int, bytes], end: int) -> None:
        """Record that the index now covers the entries below `end`."""
        self._put(f"prints/{index}", prints)
        self.indexes[index] = {"end": end, "used": int(time.time())}

    def drop_index(self, index: str) -> None:
        self.postings(index).drop()
        self._transaction.drop(self._table(f"prints/{index}"))
        del self.indexes[index], self._postings[index]

    def drop_idle_indexes(self) -> None:
        """Indexes left by an earlier dictionary. One that another spider is using stays."""
        latest = max((state["used"] for state in self.indexes.values()), default=0)
        for index, state in list(self.indexes.items()):
            if state["used"] < latest - _IDLE_INDEX_SECONDS:
                self.drop_index(index)

    # Expiry

    def expire(self, before: float) -> tuple[int, bool]:
        """Remove some of the entries last met before a time. Returns how many, and whether more may be left.

        Imports and pages that are met again put ages out of order, so each block of ids has its own age.
        """
        if self.oldest >= before:
            return 0, False
        (saved,) = self._transaction.get(self._table("ages"), [b"blocks"])
        surveyed, listed = orjson.loads(saved) if saved else (self.first_id, [])
        blocks: dict[int, tuple[int, int]] = {id_ // _AGED_TOGETHER: (id_, age) for id_, age in listed}
        due = [block for block, (_, age) in blocks.items() if age < before]
        block = due[0] if due else surveyed // _AGED_TOGETHER
        ids = range(block * _AGED_TOGETHER, min((block + 1) * _AGED_TOGETHER, self.next_id))
        ages = {id_: _age(entry) for id_, entry in self.entries(ids).items()}
        staying = {id_: age for id_, age in ages.items() if age >= before}
        blocks.pop(block, None)
        if staying:
            blocks[block] = min(staying), min(staying.values())
        surveyed = max(surveyed, ids.stop)
        self.remove(ages.keys() - staying)
        self.first_id = min((id_ for id_, _ in blocks.values()), default=surveyed)
        if self.first_id == self.next_id:
            self._transaction.delete(self._table("ages"), [b"blocks"])
        else:
            packed = orjson.dumps([surveyed, sorted(blocks.values())])
            self._transaction.put(self._table("ages"), {b"blocks": packed})
        more = len(due) > 1 or surveyed < self.next_id
        if not more:
            self.oldest = min((age for _, age in blocks.values()), default=_NEVER)
        return len(ages) - len(staying), more

    # Runs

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

    def lapse_dead_runs(self, own: str | None = None) -> bool:
        """True if more is left."""
        return any(self.lapse(name) for name, run in list(self.runs.items()) if name != own and run.is_dead())

    # Learnt topics

    def topic(self, key: str) -> bytes | None:
        (state,) = self._transaction.get(self._table("topics"), [key.encode()])
        return None if state is None else bytes(state)

    def save_topic(self, key: str, state: bytes) -> None:
        self._transaction.put(self._table("topics"), {key.encode(): state})
        latest = [*(other for other in self.topics if other != key), key]
        self._transaction.delete(self._table("topics"), [old.encode() for old in latest[:-_MOST_TOPICS]])
        self.topics = latest[-_MOST_TOPICS:]

    # Writing

    def save(self) -> None:
        if self._changed_ids:
            self._save_entries()
        header = orjson.dumps({"format": FORMAT} | {name: getattr(self, name) for name in _HEADER})
        if self._saved is None:
            listed = orjson.dumps(sorted({*_namespaces(self._transaction), self._namespace}))
            self._transaction.put("store", {b"namespaces": listed})
        if header != self._saved:
            self._transaction.put("headers", {self._namespace.encode(): header})

    def _write(self, id_: int, entry: Entry | None, old_keys: Iterable[str], new_keys: Iterable[str]) -> None:
        self._entries[id_] = entry
        self._changed_ids.add(id_)
        if entry and entry.met < self.oldest:
            self.oldest = entry.met
        for key in old_keys:
            if id_ in self.listed(key):
                (ids := array("I", self._lists[key])).remove(id_)
                self._lists[key] = ids.tobytes()
                self._changed_keys.add(key)
        for key in new_keys:
            is_full = len(self.listed(key)) >= _MOST_LISTED and not key.startswith(STORY_KEY)
            self._lists[key] = self._lists[key][4 * is_full :] + id_.to_bytes(4, sys.byteorder)
            self._changed_keys.add(key)

    def _save_entries(self) -> None:
        entries = {id_: entry for id_ in self._changed_ids if (entry := self._entries[id_])}
        self._put("entries", {id_: pack_entry(entry) for id_, entry in entries.items()})
        self._put("texts", self._new_texts)
        lists = {key.encode(): self._lists[key] for key in self._changed_keys}
        if filled := {key: ids for key, ids in lists.items() if ids}:
            self._transaction.put(self._table("keys"), filled)
        gone: dict[str, list[bytes]] = {}
        if len(filled) < len(lists):
            gone["keys"] = list(lists.keys() - filled)
        if len(entries) < len(self._changed_ids):
            gone["entries"] = gone["texts"] = [_key(id_) for id_ in self._changed_ids.difference(entries)]
        for index in self.indexes if self._unindexed else ():
            gone[f"prints/{index}"] = [_key(id_) for id_ in self._unindexed]
            self.postings(index).remove(sorted(self._unindexed))
        for table, keys in gone.items():
            self._transaction.delete(self._table(table), keys)

    def _table(self, name: str) -> str:
        return f"{name}:{self._namespace}"

    def _get(self, table: str, ids: Sequence[int], unpack: Callable[[Value], _Item]) -> dict[int, _Item]:
        values = self._transaction.get(self._table(table), [_key(id_) for id_ in ids]) if ids else []
        return {id_: unpack(value) for id_, value in zip(ids, values, strict=True) if value is not None}

    def _put(self, table: str, values: Mapping[int, bytes]) -> None:
        if values:
            self._transaction.put(self._table(table), {_key(id_): value for id_, value in values.items()})


def _age(entry: Entry) -> int:
    """A restore holds for every later crawl."""
    return _NEVER if entry.reason is Reason.RESTORED and not entry.is_article else entry.met


def _key(id_: int) -> bytes:
    return id_.to_bytes(4, "big")


def _namespaces(transaction: Transaction) -> list[str]:
    (saved,) = transaction.get("store", [b"namespaces"])
    return list(orjson.loads(saved)) if saved else []
