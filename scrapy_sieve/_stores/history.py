"""One namespace's entries, texts and indexes: what a snapshot shows, with the changes not yet committed.

It is written once for every store. Long jobs go a chunk at a time, so that each commit stays short.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import msgspec
import orjson
import zstandard

from .._text.arrays import Codes, Positions
from ..errors import StoreError
from . import StoreBusyError
from .base import (
    FIRST_ID,
    NEXT_ID,
    Change,
    Commit,
    IndexUpdate,
    Key,
    Postings,
    Receipt,
    Snapshot,
    Store,
    Watch,
    id_list,
    listed_ids,
)
from .records import STORY_KEY, Entry, pack_entry, unpack_entry, unpack_text

Result = TypeVar("Result")

DEFAULT_NAMESPACE = "default"
CHUNK = 1024
INDEX_END, INDEX_USED = "end ", "used "
"""With an index's name, keys of the header: the id up to which it reaches, and when it was last used."""
RESTORED = "restored"
"""A key of the header, whose value changes with each restore."""
_MOST_LISTED = 64  # entries under any key but a story's
_MOST_TOPICS = 32  # each change of seed words leaves a learnt topic behind
_MOST_REVISIONS = 200
_USE_NOTED_SECONDS = 60


def namespaces(store: Store) -> list[str]:
    with store.snapshot() as snapshot:
        return list(orjson.loads(snapshot.get("store", ["namespaces"])[0] or b"[]"))


@contextmanager
def open_history(store: Store, namespace: str) -> Iterator["History"]:
    """Open a history on a snapshot. Commit its changes, if any are wanted, after the block."""
    with store.snapshot() as snapshot:
        try:
            yield History(store, snapshot, namespace)
        except (msgspec.DecodeError, orjson.JSONDecodeError, zstandard.ZstdError) as error:
            raise StoreError(f"the store at {store.name} is corrupt: {error}") from error


def revise(store: Store, namespace: str, work: Callable[["History"], Result]) -> Result:
    """Run `work` on a history and commit it, starting again if another writer changed what it read."""
    for _ in range(_MOST_REVISIONS):
        with open_history(store, namespace) as history:
            result = work(history)
        if not history.commit().rejected:
            return result
    raise StoreBusyError(f"other writers keep changing the same entries in the store at {store.name}")


class History:
    """Entries have rising ids. An index, named for the analysis that made it, covers those below its end.

    Writes go into the current change, and later reads see them. What `require_entry`, `require_list` and
    `find` return becomes a condition of that change, so the commit rejects it if another writer has made that
    untrue. The other reads set no condition.
    """

    def __init__(self, store: Store, snapshot: Snapshot, namespace: str) -> None:
        self._store, self._snapshot, self.namespace = store, snapshot, namespace
        self._header_table, self._entry_table = self.table("header"), self.table("entries")
        self._text_table, self._key_table = self.table("texts"), self.table("keys")
        self._stored_header = snapshot.items(self._header_table)
        self.header = dict(self._stored_header)
        """The namespace's counters, indexes and runs. Change it through `set`."""
        self.first_id, self.next_id = self.number(FIRST_ID), self.number(NEXT_ID)
        self.change = Change()
        self._commit = Commit(self._header_table, snapshot.version, self.next_id, [self.change])
        self._entries: dict[int, Entry | None] = {}
        self._stored_entries: dict[int, bytes] = {}
        self._texts: dict[int, str] = {}
        self._stored_lists: dict[str, bytes] = {}
        self._appended: defaultdict[str, list[int]] = defaultdict(list)
        self._last_change: dict[int, int] = {}  # by id, the position of the change that last wrote an entry
        self._position = 0
        if not self.header:
            self._register_namespace()

    # Changes

    def start_change(self, id_: int) -> None:
        """Begin the change that records the decision on one article. It is left out unless it is finished."""
        self.change, self._position = Change(id_), len(self._commit.changes)

    def finish_change(self) -> int:
        """Add the current change to the commit, and return its position there."""
        self._commit.changes.append(self.change)
        return self._position

    def commit(self) -> Receipt:
        """Commit the changes. If they only read, and no article's verdict rests on them, nothing is sent."""
        first, *others = self._commit.changes
        if not (others or first.puts or self._commit.index):
            return Receipt(0, set())
        return self._store.commit(self._commit)

    # The header, and tables of plain values

    def table(self, name: str) -> str:
        return f"{name}:{self.namespace}"

    def number(self, key: str) -> int:
        return int(self.header.get(key, 0))

    def named(self, prefix: str) -> dict[str, bytes]:
        """Return the values in the header whose keys have a prefix, by the rest of their keys."""
        return {key[len(prefix) :]: value for key, value in self.header.items() if key.startswith(prefix)}

    def set(self, key: str, value: bytes | int | None) -> None:
        """Write a value in the header. None or an empty value deletes it."""
        packed = b"%d" % value if isinstance(value, int) else value or None
        self.change.puts.append((self._header_table, key, packed))
        self.header.pop(key, None)
        if packed:
            self.header[key] = packed

    def expect(self, key: str) -> None:
        """Make it a condition that nobody changes a value in the header."""
        self.change.expected.append((self._header_table, key, self._stored_header.get(key, b"")))

    def append_to_header(self, key: str, id_: int) -> None:
        self.change.listed.append((self._header_table, key, id_, 0))

    def values(self, table: str, keys: Sequence[Key]) -> list[bytes]:
        """Read from any table of the snapshot. An absent key has an empty value."""
        return [bytes(value) if value else b"" for value in self._snapshot.get(table, keys)]

    def value_to_revise(self, table: str, key: str) -> bytes:
        """Read a value, and make it a condition that nobody changes it."""
        (value,) = self.values(table, [key])
        self.change.expected.append((table, key, value))
        return value

    def _register_namespace(self) -> None:
        names = {*orjson.loads(self.value_to_revise("store", "namespaces") or b"[]"), self.namespace}
        self.change.puts.append(("store", "namespaces", orjson.dumps(sorted(names))))
        self.expect(FIRST_ID)
        self.set(FIRST_ID, 0)

    # Entries and texts

    def require_entry(self, id_: int) -> Entry | None:
        """Return an entry, and make it a condition that it is still there at the commit."""
        if id_ not in self._entries:
            self.entries([id_])
        if self._last_change.get(id_, self._position) != self._position:
            self.change.after.add(self._last_change[id_])
        if (entry := self._entries[id_]) and id_ < self.next_id:
            self.change.required.append((self._entry_table, id_))
        return entry

    def entries(self, ids: Collection[int]) -> dict[int, Entry]:
        if unread := [id_ for id_ in ids if id_ not in self._entries]:
            self._entries |= dict.fromkeys(unread)
            stored = [id_ for id_ in unread if id_ < self.next_id]
            for id_, value in zip(stored, self.values(self._entry_table, stored), strict=True):
                if value:
                    self._entries[id_], self._stored_entries[id_] = unpack_entry(value, id_), value
        return {id_: entry for id_ in ids if (entry := self._entries[id_])}

    def texts(self, ids: Collection[int]) -> dict[int, str]:
        if unread := [id_ for id_ in ids if id_ not in self._texts and id_ < self.next_id]:
            values = zip(unread, self._snapshot.get(self._text_table, unread), strict=True)
            self._texts |= {id_: unpack_text(value) for id_, value in values if value}
        return {id_: self._texts[id_] for id_ in ids if id_ in self._texts}

    def text(self, id_: int) -> str:
        """Return an article's text, which is empty if it has just been removed."""
        return self._texts[id_] if id_ in self._texts else self.texts([id_]).get(id_, "")

    def unused_id(self) -> int:
        return self.next_id + self._commit.new_ids

    def put(self, id_: int, entry: Entry, listed_under: Collection[str] = ()) -> None:
        """Write an entry, and move it from the keys that it is listed under to its own."""
        change, keys = self.change, entry.lookup_keys()
        change.puts.append((self._entry_table, id_, pack_entry(entry, id_, self.next_id)))
        self._entries[id_], self._last_change[id_] = entry, self._position
        for key in keys:
            if key not in listed_under:
                most = 0 if key.startswith(STORY_KEY) else _MOST_LISTED
                change.listed.append((self._key_table, key, id_, most))
                self._appended[key].append(id_)
        for key in listed_under:
            if key not in keys:
                change.unlisted.append((self._key_table, key, id_))
        if id_ >= self.next_id + self._commit.new_ids:
            self._commit.new_ids = id_ + 1 - self.next_id

    def update(self, id_: int, entry: Entry) -> None:
        """Rewrite an entry, if it has changed. Of two writers who do so at once, the later one wins."""
        old = self.require_entry(id_)
        if old and old != entry:
            self.put(id_, entry, old.lookup_keys())

    def put_text(self, id_: int, text: str, packed: bytes) -> None:
        self._texts[id_] = text
        self.change.puts.append((self._text_table, id_, packed))

    def remove(self, ids: Collection[int]) -> None:
        """Remove stored entries with all that belongs to them, unless another writer changes one first."""
        change = self.change
        for id_, entry in self.entries(ids).items():
            change.expected.append((self._entry_table, id_, self._stored_entries[id_]))
            change.puts += (self._entry_table, id_, None), (self._text_table, id_, None)
            change.unlisted += [(self._key_table, key, id_) for key in entry.lookup_keys()]
            self._entries[id_] = None
            if entry.indexed:
                self.unindex(id_)

    def chunks(self, start: int = 0) -> Iterator[range]:
        for first in range(max(start, self.first_id), self.next_id, CHUNK):
            yield range(first, min(first + CHUNK, self.next_id))

    # Keys, which lead from a page, a text or a story to its entries

    def read_keys(self, keys: Iterable[str]) -> bool:
        """Read keys ahead in one request, and return whether any that was unread lists an entry."""
        unread = list({key for key in keys if key not in self._stored_lists})
        values = self.values(self._key_table, unread)
        # Redis may show what was stored since the header was read. Leaving it out makes the commit object.
        self._stored_lists |= {
            key: value and id_list([id_ for id_ in listed_ids(value) if id_ < self.next_id])
            for key, value in zip(unread, values, strict=True)
        }
        return any(values)

    def peek(self, key: str) -> list[int]:
        """Return the ids under a key, oldest first."""
        if key not in self._stored_lists:
            self.read_keys([key])
        ids = listed_ids(stored) if (stored := self._stored_lists[key]) else []
        return ids + sorted(self._appended[key]) if key in self._appended else ids

    def require_list(self, key: str) -> list[int]:
        """Return the ids under a key, oldest first, and make it a condition that it gains or loses none."""
        ids = self.peek(key)
        self.change.expected.append((self._key_table, key, self._stored_lists[key]))
        return ids

    def find(self, keys: Collection[str]) -> dict[int, Entry]:
        """Return the entries under any of the keys, oldest first."""
        if not (ids := [id_ for key in keys for id_ in self.require_list(key)]):
            return {}
        found = {id_: entry for id_ in self.entries(sorted(ids)) if (entry := self.require_entry(id_))}
        return {id_: entry for id_, entry in found.items() if any(key in keys for key in entry.lookup_keys())}

    # Indexes

    def index_end(self, index: str) -> int:
        return self.number(INDEX_END + index)

    def postings(self, index: str) -> Postings:
        return self._snapshot.postings(self.table(f"postings/{index}"), self.first_id)

    def prints(self, index: str, ids: Sequence[int]) -> list[bytes]:
        """Return the stored fingerprint of each id, or an empty value."""
        return self.values(self.table(f"prints/{index}"), ids)

    def put_print(self, index: str, id_: int, packed: bytes) -> None:
        self.change.puts.append((self.table(f"prints/{index}"), id_, packed))

    def extend_index(
        self,
        index: str,
        keys: Codes,
        ids: Positions,
        stop: int | None = None,
        watch: Callable[[], Watch] | None = None,
    ) -> None:
        """Add keys to an index. It then reaches the stored id `stop`, or without one covers the new ids."""
        covers = range(self.next_id, self.unused_id()) if stop is None else range(self.index_end(index), stop)
        table = self.table(f"postings/{index}")
        self._commit.index = IndexUpdate(table, INDEX_END + index, covers, keys, ids, watch)

    def mark_index_used(self, index: str) -> None:
        if self.number(INDEX_USED + index) < time.time() - _USE_NOTED_SECONDS:
            self.set(INDEX_USED + index, int(time.time()))

    def unindex(self, id_: int) -> None:
        for index in self.named(INDEX_END):
            self.change.puts.append((self.table(f"prints/{index}"), id_, None))
            self.change.unindexed.append((self.table(f"postings/{index}"), id_))

    def drop_index(self, index: str) -> None:
        self.change.dropped_tables += self.table(f"postings/{index}"), self.table(f"prints/{index}")
        self.expect(INDEX_END + index)
        self.set(INDEX_END + index, None)
        self.set(INDEX_USED + index, None)

    # Learnt topics

    def topic_keys(self) -> list[str]:
        return list(orjson.loads(self.header.get("topics", b"[]")))

    def topic(self, key: str) -> bytes | None:
        return self.values(self.table("topics"), [key])[0] or None

    def save_topic(self, key: str, state: bytes) -> None:
        keys, table = [*(other for other in self.topic_keys() if other != key), key], self.table("topics")
        self.change.puts += [(table, key, state), *((table, old, None) for old in keys[:-_MOST_TOPICS])]
        self.expect("topics")
        self.set("topics", orjson.dumps(keys[-_MOST_TOPICS:]))
