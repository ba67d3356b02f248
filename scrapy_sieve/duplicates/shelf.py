"""The earlier articles that a batch is compared with, whether stored or just before in the batch."""

from collections.abc import Iterable

import numpy as np

from ..stores.base import Postings
from ..stores.history import History
from ..stores.records import Entry
from .batch import Batch, entry_keys
from .index.fingerprints import PRINT
from .indexing import index_entries
from .tools import Tools
from .verify.passage import Passage, passages

_NO_PRINT = bytes(PRINT.itemsize)
_MOST_VARIANTS = 3


class Shelf:
    """Reads in bulk and writes once, for round trips and numpy calls cost more than their contents.

    Article n of the batch has id `first_id + n`.
    """

    def __init__(self, history: History, tools: Tools, batch: Batch) -> None:
        self._history, self.tools, self.batch = history, tools, batch
        self.first_id = history.next_id
        self.entries: dict[int, Entry] = {}
        self._texts: dict[int, str] = {}
        self._passages: dict[int, Passage] = {}
        self._added: dict[int, Entry] = {}
        self._changed: dict[int, Entry] = {}
        self._new_texts: dict[int, bytes] = {}
        self._outdated: list[int] = []

        _, ids = self.postings().look_up(np.unique(entry_keys(batch.digests)))
        self.fetch_entries(sorted(set(ids.tolist())))
        self._by_digest: dict[str, list[int]] = {}
        for id_, entry in self.entries.items():
            self._by_digest.setdefault(entry.digest, []).append(id_)
        sources = [entry.drop.source for entry in self.entries.values() if entry.drop]
        self.fetch_entries(sources)
        self._fetch_texts(sources)

    def postings(self) -> Postings:
        return self._history.postings(self.tools.index)

    def recall(self, number: int) -> int | None:
        """The entry that settles this URL and text: a kept one, or else a drop that still stands."""
        ids = self._by_digest.get(self.batch.digests[number]) if self.batch.urls[number] else None
        if not ids:
            return None
        kept = (id_ for id_ in ids if not self.entries[id_].drop)
        return next(kept, next(filter(self.has_standing_drop, ids), None))

    def has_standing_drop(self, id_: int) -> bool:
        drop = (entry := self.entry(id_)) and entry.drop
        return bool(drop and drop.settings == self.tools.settings and drop.source in self.entries)

    def entry(self, id_: int) -> Entry | None:
        if id_ not in self.entries:
            self.fetch_entries([id_])
        return self.entries.get(id_)

    def prints(self, ids: list[int]) -> list[bytes]:
        first_id, own = self.first_id, self.batch.fingerprints.packed_prints
        stored = self._history.prints(self.tools.index, [id_ for id_ in ids if id_ < first_id])
        return [stored.get(id_, _NO_PRINT) if id_ < first_id else own[id_ - first_id] for id_ in ids]

    def text(self, id_: int) -> str:
        if id_ >= self.first_id:
            return self.batch.texts[id_ - self.first_id]
        if id_ not in self._texts:
            self._fetch_texts([id_])
        return self._texts.get(id_, "")

    def passage(self, id_: int) -> Passage:
        if id_ not in self._passages:
            self.fetch_passages([id_])
        return self._passages[id_]

    def fetch_entries(self, ids: Iterable[int]) -> None:
        self.entries |= self._history.entries(
            id_ for id_ in ids if id_ < self.first_id and id_ not in self.entries
        )

    def fetch_passages(self, ids: Iterable[int]) -> None:
        if wanted := [id_ for id_ in dict.fromkeys(ids) if id_ not in self._passages]:
            self._fetch_texts(wanted)
            self._passages.update(
                zip(wanted, passages(self.tools.analyser, [*map(self.text, wanted)]), strict=True)
            )
            for id_ in wanted:
                if id_ >= self.first_id:
                    self._passages[id_].outline = self.batch.outline_of(id_ - self.first_id)

    def add(self, number: int, entry: Entry, *, is_variant: bool = False) -> int:
        id_ = self.first_id + number
        self._added[id_] = self.entries[id_] = entry
        if entry.is_indexed or is_variant:
            self._new_texts[id_] = self.batch.packed_texts[number]
        if entry.drop and is_variant:
            source = self.entries[entry.drop.source]
            source = source._replace(variants=[*source.variants, id_][-_MOST_VARIANTS:])
            self._changed[entry.drop.source] = self.entries[entry.drop.source] = source
        if entry.url:
            self._outdated += self._by_digest.get(entry.digest, ())
            self._by_digest[entry.digest] = [id_]
        return id_

    def save(self) -> None:
        self._history.remove(self._outdated)
        if self._added:
            ids = range(self.first_id, self.first_id + len(self.batch))
            self._history.add(self._added | self._changed, self._new_texts, ids.stop)
            index_entries(self._history, self.tools.index, ids, self._added, self.batch.fingerprints)

    def _fetch_texts(self, ids: Iterable[int]) -> None:
        self._texts |= self._history.texts(
            id_ for id_ in ids if id_ < self.first_id and id_ not in self._texts
        )
