"""Carries out a commit in a local write transaction. For Redis, data/commit.lua does so on the server."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np

from .._text.arrays import Codes, Positions
from .base import (
    CONFLICT_WEIGHT,
    FIRST_ID,
    MOST_HOLDERS,
    NEXT_ID,
    Change,
    Commit,
    Key,
    Postings,
    Receipt,
    Snapshot,
    Value,
    Watch,
    id_list,
    listed_ids,
)


class WritablePostings(Postings, Protocol):
    def add(self, keys: Codes, ids: Positions) -> None: ...

    def remove(self, ids: Sequence[int]) -> None: ...


class Transaction(Snapshot):
    """A snapshot that can be written to. A value that was read lasts until the next write."""

    @abstractmethod
    def put(self, table: str, items: Mapping[Key, Value | None]) -> None:
        """Write the values. None deletes a key."""

    @abstractmethod
    def drop(self, table: str) -> None: ...

    @abstractmethod
    def postings(self, table: str, first_id: int) -> WritablePostings: ...


def carry_out(commit: Commit, transaction: Transaction, *, check: bool) -> Receipt:
    """Write the changes of a commit. With `check`, those whose conditions fail are left out."""
    index = commit.index
    counters = transaction.get(commit.header, [NEXT_ID, FIRST_ID, index.end_key if index else NEXT_ID])
    next_id, first_id, index_end = (int(bytes(value or b"0")) for value in counters)
    shift = next_id - commit.first_new_id if commit.new_ids else 0
    extends_index = index and index_end == index.covers.start + shift

    rejected: set[int] = set()
    if check:
        overtaken: set[int] = set()
        if index and index.watch and next_id != commit.first_new_id:
            # An index that lacks the newest articles cannot vouch for anything.
            overtaken = set((watch := index.watch()).ids.tolist())
            if index_end == next_id:
                postings = transaction.postings(index.table, first_id)
                overtaken = _overtaken(watch, postings, commit.first_new_id)
        for position, change in enumerate(commit.changes):
            if change.id in overtaken or change.after & rejected or not _holds(change, transaction):
                rejected.add(position)
        if 0 in rejected or next_id < commit.first_new_id:
            return Receipt(0, set(range(len(commit.changes))))

    accepted = [change for position, change in enumerate(commit.changes) if position not in rejected]
    writes = _writes(accepted, transaction, commit.first_new_id, shift)
    if commit.new_ids:
        writes[commit.header][NEXT_ID] = b"%d" % (next_id + commit.new_ids)
    if index and extends_index:
        writes[commit.header][index.end_key] = b"%d" % (index.covers.stop + shift)
    for change in accepted:
        for table in change.dropped_tables:
            transaction.drop(table)
    for table, items in writes.items():
        transaction.put(table, items)

    first_id = int(writes[commit.header].get(FIRST_ID) or first_id)
    if index and extends_index and len(index.keys):
        keys, ids = index.keys, index.ids
        if rejected:
            wanted = ~np.isin(ids, [commit.changes[position].id for position in rejected])
            keys, ids = keys[wanted], ids[wanted]
        transaction.postings(index.table, first_id).add(keys, ids + shift)
    unindexed = defaultdict(list)
    for change in accepted:
        for table, id_ in change.unindexed:
            unindexed[table].append(id_)
    for table, removed in unindexed.items():
        transaction.postings(table, first_id).remove(removed)
    return Receipt(shift, rejected)


def _overtaken(watch: Watch, postings: Postings, since_id: int) -> set[int]:
    """Return the ids of the changes that share enough watched keys with one article from `since_id` on."""
    places, holders = postings.look_up(watch.keys)
    is_rare = np.bincount(places, minlength=len(watch.keys)) <= MOST_HOLDERS
    counted = (holders >= since_id) & is_rare[places]
    places, holders = places[counted], holders[counted]
    pairs, pair_of_key = np.unique((watch.ids[places] - since_id) << 32 | holders, return_inverse=True)
    weights = np.bincount(pair_of_key, watch.weights[places], len(pairs))
    return set((since_id + (pairs[weights >= CONFLICT_WEIGHT] >> 32)).tolist())


def _holds(change: Change, snapshot: Snapshot) -> bool:
    return all(snapshot.get(table, [key])[0] is not None for table, key in change.required) and all(
        (snapshot.get(table, [key])[0] or b"") == value for table, key, value in change.expected
    )


def _writes(
    changes: Sequence[Change], snapshot: Snapshot, first_new_id: int, shift: int
) -> defaultdict[str, dict[Key, bytes | None]]:
    """Return, by table, the values that the changes leave behind, with their final ids."""
    lists: defaultdict[str, list[str]] = defaultdict(list)
    for change in changes:
        for table, name, *_ in change.unlisted + change.listed:
            lists[table].append(name)
    writes: defaultdict[str, dict[Key, bytes | None]] = defaultdict(dict)
    for table, keys in lists.items():
        writes[table].update(
            zip(keys, [bytes(old) if old else None for old in snapshot.get(table, keys)], strict=True)
        )

    def final(id_: int) -> int:
        return id_ + shift if id_ >= first_new_id else id_

    for change in changes:
        for table, key, value in change.puts:
            writes[table][final(key) if shift and isinstance(key, int) else key] = value
        for table, key, id_ in change.unlisted:
            ids = listed_ids(writes[table][key] or b"")
            writes[table][key] = id_list([each for each in ids if each != final(id_)]) or None
        for table, key, id_, most in change.listed:
            writes[table][key] = ((writes[table][key] or b"") + final(id_).to_bytes(4, "little"))[-4 * most :]
    return writes
