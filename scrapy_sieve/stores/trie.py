"""Postings as a few large sorted arrays, so that neither a probe nor a new key costs a B-tree page.

An entry is 64 bits: the key above the article id. New entries join the root. A node that is full
pours its entries into its children, which share its keys out by their leading bits.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import orjson

from ..text.arrays import Bytes, Codes, Flags, Hashes, Positions, bounds_of, ranges
from .base import KEPT_HOLDERS, Transaction, Value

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
_ID_BITS = np.uint64(32)
_NOTHING: Hashes = np.zeros(0, np.uint64)
Node = tuple[int, int]  # depth, leading bits


class TriePostings:
    def __init__(self, transaction: Transaction, table: str, ids: range) -> None:
        self._transaction, self._table, self._first_id = transaction, table, ids.start
        (saved,) = transaction.get(table, [b"nodes"])
        outline: dict[str, Any] = (
            orjson.loads(saved) if saved else {"nodes": [], "unswept": [], "gone_from": 0}
        )
        self._sizes: dict[Node, int] = {(depth, prefix): size for depth, prefix, size in outline["nodes"]}
        self._unswept: set[Node] = {(depth, prefix) for depth, prefix in outline["unswept"]}
        self._gone_from: int = outline["gone_from"]

    def look_up(self, keys: Codes) -> tuple[Positions, Positions]:
        wide = keys.astype(np.intp)
        places, found = [np.zeros(0, np.intp)], [_NOTHING]
        for node, size in self._sizes.items():
            shift = 32 - LEVELS[node[0]][0]
            low, high = wide.searchsorted((node[1] << shift, node[1] + 1 << shift))
            if low == high:
                continue
            entries, directory = _parts(self._value(node), size)
            buckets = _buckets(wide[low:high], node, size)
            starts = directory.take(buckets).astype(np.intp)
            lengths = directory.take(buckets + 1) - starts
            near = entries.take(ranges(starts, lengths))
            askers = np.arange(low, high).repeat(lengths)
            same = (_keys(near) == wide.take(askers)).nonzero()[0]
            places.append(askers.take(same))
            found.append(near.take(same))
        ids = _ids(np.concatenate(found))
        live = self.live(ids)
        return np.concatenate(places)[live], ids[live]

    def add(self, keys: Codes, ids: Positions) -> None:
        entries = np.sort(keys.astype(np.uint64) << _ID_BITS | ids.astype(np.uint64))
        self._pour((0, 0), entries)
        # One node a commit: siblings fill up together, and would not fit in memory together.
        overfull = [node for node, size in self._sizes.items() if size > LEVELS[node[0]][1]]
        if overfull:
            self._pour(max(overfull, key=self._sizes.__getitem__), _NOTHING)
        self._save_outline()

    def remove(self, ids: Sequence[int]) -> None:
        """Entries stay until their node is next written; till then a bit an article hides them."""
        gone = np.unpackbits(self._gone())[(self._first_id - self._gone_from) // 8 * 8 :]
        self._gone_from = self._first_id // 8 * 8
        places = np.array([id_ - self._gone_from for id_ in ids if id_ >= self._first_id], np.intp)
        if len(places):
            gone = np.pad(gone, (0, max(0, places.max() + 1 - len(gone))))
            gone[places] = 1
        self._transaction.put(self._table, {b"gone": np.packbits(gone).tobytes()})
        self._unswept = set(self._sizes)
        self._save_outline()

    def sweep(self) -> bool:
        if self._unswept:
            node = min(self._unswept)
            self._write(node, self._merged(node, _NOTHING))
            self._save_outline()
        return bool(self._unswept)

    def drop(self) -> None:
        self._transaction.drop(self._table)

    def _pour(self, node: Node, incoming: Hashes, *, overfill: bool = False) -> None:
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
            self._pour((depth + 1, child), share, overfill=len(children) > 1)

    def _merged(self, node: Node, incoming: Hashes) -> Hashes:
        if node not in self._sizes:
            return incoming
        held, _ = _parts(self._value(node), self._sizes[node])
        if node in self._unswept:
            held = held[self.live(_ids(held))]
        entries = np.concatenate((held, incoming))
        entries.sort(kind="stable")  # merges two sorted runs in linear time
        crowded = (entries[:-KEPT_HOLDERS] ^ entries[KEPT_HOLDERS:] < np.uint64(1 << 32)).nonzero()[0]
        return np.delete(entries, crowded) if len(crowded) else entries

    def _write(self, node: Node, entries: Hashes) -> None:
        self._unswept.discard(node)
        if not len(entries):
            if self._sizes.pop(node, None):
                self._transaction.delete(self._table, [_name(node)])
            return
        size = self._sizes[node] = len(entries)
        counts = np.bincount(_buckets(_keys(entries), node, size), minlength=1 << _directory_bits(size))
        value = b"".join((entries.data, bounds_of(counts).astype(np.uint32).data))
        self._transaction.put(self._table, {_name(node): value})

    def _value(self, node: Node) -> Value:
        return self._transaction.get(self._table, [_name(node)])[0] or b""

    def _gone(self) -> Bytes:
        return np.frombuffer(self._transaction.get(self._table, [b"gone"])[0] or b"", np.uint8)

    def live(self, ids: Positions) -> Flags:
        live = ids >= self._first_id
        if len(gone := self._gone()):
            places = ids - self._gone_from
            bits = gone.take(places >> 3, mode="clip") << (places & 7) & 0x80
            live &= (bits == 0) | (places >= 8 * len(gone))
        return live

    def _save_outline(self) -> None:
        outline = {
            "nodes": [[*node, size] for node, size in self._sizes.items()],
            "unswept": sorted(self._unswept),
            "gone_from": self._gone_from,
        }
        self._transaction.put(self._table, {b"nodes": orjson.dumps(outline)})


def _name(node: Node) -> bytes:
    return b"%d/%d" % node


def _parts(value: Value, size: int) -> tuple[Hashes, Codes]:
    """A node's entries, and the directory that tells where each bucket of them starts."""
    return np.frombuffer(value, np.uint64, size), np.frombuffer(value, np.uint32, offset=8 * size)


def _directory_bits(size: int) -> int:
    return max(0, size.bit_length() - 2)  # two to four entries a bucket


def _buckets(keys: Positions, node: Node, size: int) -> Positions:
    free_bits = 32 - LEVELS[node[0]][0]
    return (keys & (1 << free_bits) - 1) >> max(0, free_bits - _directory_bits(size))


def _keys(entries: Hashes) -> Positions:
    return (entries >> _ID_BITS).view(np.intp)


def _ids(entries: Hashes) -> Positions:
    return (entries & np.uint64(0xFFFFFFFF)).view(np.intp)
