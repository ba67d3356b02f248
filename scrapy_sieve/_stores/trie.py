"""Postings as a few large sorted arrays, so that neither a probe nor a new key costs a B-tree page.

An entry is 64 bits: the key above the article id. New entries join the root. A node that is full
moves its entries into its children, which share its keys out by their leading bits.
"""

import secrets
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from .._text.arrays import Bytes, Codes, Flags, Hashes, Positions, bounds_of, constant
from .base import KEPT_HOLDERS, Value
from .transaction import Transaction

# By depth: the leading key bits that name a node, and the entries it takes. The first nodes are
# small because nearly every commit rewrites them.
LEVELS = (
    (0, 1 << 11),
    (0, 1 << 15),
    (0, 1 << 19),
    (0, 1 << 21),
    *((bits, 1 << 21) for bits in (3, 6, 9, 12)),
    (15, 1 << 62),
)
_ID_BITS, _ID_MASK = constant(32), constant((1 << 32) - 1)
_NOTHING: Hashes = np.zeros(0, np.uint64)
Node = tuple[int, int]  # depth, leading bits
_ROOT = (0, 0)
_HAS_OWN_PAGES = 1 << 16  # bytes; LMDB keeps a small value among others, and moves it with them


class _Sorted(NamedTuple):
    """A node's value: its entries, and then a directory of where each bucket of them starts."""

    entries: Hashes
    spans: Hashes
    """For each bucket, two neighbours in the directory: where it starts and where it ends."""
    first_key: NDArray[np.intp]
    bucket_shift: NDArray[np.intp]

    @classmethod
    def of(cls, value: Value, node: Node) -> "_Sorted":
        size = int.from_bytes(value[-4:], "little")
        count, first_key, shift = _buckets(node, size.bit_length())
        spans: Hashes = np.ndarray(count, np.uint64, value, 8 * size, 4)
        return cls(np.frombuffer(value, np.uint64, size), spans, first_key, shift)


class _Shape(NamedTuple):
    """Which nodes there are. The root is left out, so that most commits need not save this."""

    nodes: dict[Node, tuple[int, int]]
    """The size of each, and a stamp that is new whenever it is written."""
    unswept: set[Node]
    gone_from: int


Views = dict[tuple[str, Node], tuple[int, _Sorted | Transaction]]
"""By table and node: a stamp, and that node's arrays, or else the transaction that wrote it.

py-lmdb touches every page of a value that it returns, which for the index of a million articles takes
milliseconds. But a large value, once committed, stays where it is in the map until it is rewritten, so its
arrays serve every transaction that sees the same stamp. Whoever remaps or closes the file must clear this.
"""


class TriePostings:
    def __init__(
        self, transaction: Transaction, table: str, first_id: int, views: Views | None = None
    ) -> None:
        self._transaction, self._table, self._first_id = transaction, table, first_id
        self._views: Views = {} if views is None else views
        (saved,) = transaction.get(table, ["nodes"])
        self._saved = _parse(bytes(saved or b"{}"))
        self._nodes, self._unswept = self._saved.nodes.copy(), self._saved.unswept.copy()
        self._gone_from = self._saved.gone_from

    def look_up(self, keys: Codes) -> tuple[Positions, Positions]:
        """Search all nodes together, since each numpy call costs more than a few probes."""
        wide, places = keys.astype(np.intp), np.arange(len(keys))
        if not (visits := self._visits(wide)):
            return places[:0], places[:0]
        spans = np.concatenate(
            [node.spans[wide[own] - node.first_key >> node.bucket_shift] for node, own in visits]
        )
        spans = spans.view(np.uint32).astype(np.intp)
        ends = spans[1::2]
        lengths = ends - spans[::2]
        totals = np.add.accumulate(lengths)
        askers = np.concatenate([places[own] for _, own in visits]).repeat(lengths)
        positions = np.arange(len(askers)) + (ends - totals).repeat(lengths)
        cuts = [
            0,
            *(totals.data[count - 1] for count in accumulate(own.stop - own.start for _, own in visits)),
        ]
        near = np.concatenate(
            [node.entries[positions[cuts[n] : cuts[n + 1]]] for n, (node, _) in enumerate(visits)]
        )
        same = (_keys(near) == wide[askers]).nonzero()[0]
        askers, ids = askers[same], _ids(near[same])
        # Only a node that is not yet swept can hold removed articles.
        if self._unswept:
            live = self.live(ids)
            return askers[live], ids[live]
        return askers, ids

    def add(self, keys: Codes, ids: Positions) -> None:
        entries = ids.astype(np.uint64)
        entries.view(np.uint32)[1::2] = keys
        entries.sort()
        self._merge_into(_ROOT, entries)
        # One node a commit: siblings fill up together, and would not fit in memory together.
        if overfull := [(size, node) for node, (size, _) in self._nodes.items() if size > LEVELS[node[0]][1]]:
            self._merge_into(max(overfull)[1], _NOTHING)
        self._save_shape()

    def remove(self, ids: Sequence[int]) -> None:
        """Hide articles, by a bit for each. Their entries go when their node is next written."""
        gone = np.unpackbits(self._gone())[(self._first_id - self._gone_from) // 8 * 8 :]
        self._gone_from = self._first_id // 8 * 8
        places = np.array([id_ - self._gone_from for id_ in ids if id_ >= self._first_id], np.intp)
        if len(places):
            gone = np.pad(gone, (0, max(0, places.max() + 1 - len(gone))))
            gone[places] = 1
        self._transaction.put(self._table, {"gone": np.packbits(gone).tobytes()})
        self._unswept = {_ROOT, *self._nodes}
        self._save_shape()

    def sweep(self) -> bool:
        """Rewrite one node without its removed articles, and return whether more nodes are left."""
        if self._unswept:
            node = min(self._unswept)
            self._write(node, self._merged(node, _NOTHING))
            self._save_shape()
        return bool(self._unswept)

    def _merge_into(self, node: Node, incoming: Hashes, *, overfill: bool = False) -> None:
        """Add sorted entries to a node. If that fills it, move all its entries into its children."""
        depth, prefix = node
        entries = self._merged(node, incoming)
        if overfill or len(entries) <= LEVELS[depth][1]:
            self._write(node, entries)
            return
        self._write(node, _NOTHING)
        bits, child_bits = LEVELS[depth][0], LEVELS[depth + 1][0]
        children = range(prefix << child_bits - bits, prefix + 1 << child_bits - bits)
        cuts = entries.searchsorted(np.array([child << 64 - child_bits for child in children[1:]], np.uint64))
        for child, share in zip(children, np.split(entries, cuts), strict=True):
            self._merge_into((depth + 1, child), share, overfill=len(children) > 1)

    def _visits(self, keys: Positions) -> list[tuple[_Sorted, slice]]:
        """Return each node that may hold any of the keys, with the range of those keys."""
        visits, cuts = [], {0: [0, len(keys)]}
        for node in (_ROOT, *self._nodes):
            bits, prefix = LEVELS[node[0]][0], node[1]
            if bits not in cuts:
                cuts[bits] = keys.searchsorted(np.arange((1 << bits) + 1) << 32 - bits).tolist()
            low, high = cuts[bits][prefix : prefix + 2]
            if low < high and (arrays := self._read(node)):
                visits.append((arrays, slice(low, high)))
        return visits

    def _read(self, node: Node) -> _Sorted | None:
        if node != _ROOT and node not in self._nodes:
            return None
        stamp = self._nodes[node][1] if node != _ROOT else None
        viewed_stamp, view = self._views.get((self._table, node), (0, None))
        if stamp == viewed_stamp and isinstance(view, _Sorted):
            return view
        (value,) = self._transaction.get(self._table, [_name(node)])
        if not value:
            return None
        arrays = _Sorted.of(value, node)
        # What this transaction wrote is not in the map until it commits.
        if stamp and view is not self._transaction and len(value) >= _HAS_OWN_PAGES:
            self._views[self._table, node] = stamp, arrays
        return arrays

    def _merged(self, node: Node, incoming: Hashes) -> Hashes:
        if not (arrays := self._read(node)):
            return incoming
        held = arrays.entries
        if node in self._unswept:
            held = held[self.live(_ids(held))]
        entries = np.concatenate((held, incoming))
        entries.sort(kind="stable")  # merges two sorted runs in linear time
        crowded = (entries[:-KEPT_HOLDERS] ^ entries[KEPT_HOLDERS:] <= _ID_MASK).nonzero()[0]
        return np.delete(entries, crowded) if len(crowded) else entries

    def _write(self, node: Node, entries: Hashes) -> None:
        self._unswept.discard(node)
        self._nodes.pop(node, None)
        if not (size := len(entries)):
            self._transaction.put(self._table, {_name(node): None})
            return
        if node != _ROOT:
            stamp = 1 + secrets.randbits(62)
            self._nodes[node], self._views[self._table, node] = (size, stamp), (stamp, self._transaction)
        count, first_key, shift = _buckets(node, size.bit_length())
        directory = bounds_of(np.bincount(_keys(entries) - first_key >> shift, minlength=count))
        value = b"".join((entries.data, directory.astype(np.uint32).data))
        self._transaction.put(self._table, {_name(node): value})

    def _gone(self) -> Bytes:
        return np.frombuffer(self._transaction.get(self._table, ["gone"])[0] or b"", np.uint8)

    def live(self, ids: Positions) -> Flags:
        live = ids >= self._first_id
        if len(gone := self._gone()):
            places = ids - self._gone_from
            bits = gone.take(places >> 3, mode="clip") << (places & 7) & 0x80
            live &= (bits == 0) | (places >= 8 * len(gone))
        return live

    def _save_shape(self) -> None:
        shape = _Shape(self._nodes, self._unswept, self._gone_from)
        if shape != self._saved:
            self._saved = _Shape(self._nodes.copy(), self._unswept.copy(), self._gone_from)
            saved = {
                "nodes": [[*node, *facts] for node, facts in self._nodes.items()],
                "unswept": sorted(self._unswept),
                "gone_from": self._gone_from,
            }
            self._transaction.put(self._table, {"nodes": orjson.dumps(saved)})


@lru_cache(maxsize=16)
def _parse(saved: bytes) -> _Shape:
    shape: dict[str, Any] = orjson.loads(saved)
    return _Shape(
        {(depth, prefix): (size, stamp) for depth, prefix, size, stamp in shape.get("nodes", ())},
        {(depth, prefix) for depth, prefix in shape.get("unswept", ())},
        shape.get("gone_from", 0),
    )


def _name(node: Node) -> str:
    return f"{node[0]}/{node[1]}"


@lru_cache(maxsize=1024)
def _buckets(node: Node, size_bits: int) -> tuple[int, NDArray[np.intp], NDArray[np.intp]]:
    """How many buckets a node has, its first key, and the shift from a later key's offset to its bucket."""
    free_bits, bits = 32 - LEVELS[node[0]][0], max(0, size_bits - 2)  # two to four entries a bucket
    return 1 << bits, constant(node[1] << free_bits, np.intp), constant(max(0, free_bits - bits), np.intp)


def _keys(entries: Hashes) -> Positions:
    keys: Positions = (entries >> _ID_BITS).view(np.intp)
    return keys


def _ids(entries: Hashes) -> Positions:
    ids: Positions = (entries & _ID_MASK).view(np.intp)
    return ids
