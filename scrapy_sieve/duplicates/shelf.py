"""The earlier articles that a batch is compared with, whether stored or just before in the batch."""

from collections.abc import Iterable

import numpy as np

from ..stores.history import History
from ..stores.records import Entry
from ..text.analysis import Analyser
from .batch import Batch, entry_keys
from .fingerprints import PRINT
from .passage import Passage, passages

_NO_PRINT = bytes(PRINT.itemsize)


class Shelf:
    """Fetches in bulk and remembers, for round trips and numpy calls cost more than their contents."""

    def __init__(self, history: History, index: str, batch: Batch, analyser: Analyser) -> None:
        self._history, self._index, self._batch, self._analyser = history, index, batch, analyser
        self.first_id = history.next_id
        self.entries: dict[int, Entry] = {}
        self._texts: dict[int, str] = {}
        self._passages: dict[int, Passage] = {}

    def entries_like_batch(self) -> dict[str, list[int]]:
        """By digest, the ids of the stored entries with the URL and text of an article in the batch."""
        _, ids = self._history.postings(self._index).look_up(np.unique(entry_keys(self._batch.digests)))
        found: dict[str, list[int]] = {}
        self.fetch_entries(sorted(set(ids.tolist())))
        for id_, entry in self.entries.items():
            found.setdefault(entry.digest, []).append(id_)
        sources = [entry.drop.source for entry in self.entries.values() if entry.drop]
        self.fetch_entries(sources)
        self.fetch_texts(sources)
        return found

    def prints(self, ids: list[int]) -> list[bytes]:
        stored = self._history.prints(self._index, [id_ for id_ in ids if id_ < self.first_id])
        own = self._batch.fingerprints.prints
        return [
            stored.get(id_, _NO_PRINT) if id_ < self.first_id else own[id_ - self.first_id].tobytes()
            for id_ in ids
        ]

    def fetch_entries(self, ids: Iterable[int]) -> None:
        self.entries |= self._history.entries(
            id_ for id_ in ids if id_ < self.first_id and id_ not in self.entries
        )

    def fetch_texts(self, ids: Iterable[int]) -> None:
        self._texts |= self._history.texts(
            id_ for id_ in ids if id_ < self.first_id and id_ not in self._texts
        )

    def text(self, id_: int) -> str:
        if id_ >= self.first_id:
            return self._batch.texts[id_ - self.first_id]
        if id_ not in self._texts:
            self.fetch_texts([id_])
        return self._texts.get(id_, "")

    def fetch_passages(self, ids: Iterable[int]) -> None:
        wanted = [id_ for id_ in dict.fromkeys(ids) if id_ not in self._passages]
        if not wanted:
            return
        self.fetch_texts(wanted)
        for id_, passage in zip(
            wanted, passages(self._analyser, [self.text(id_) for id_ in wanted]), strict=True
        ):
            if id_ >= self.first_id:
                passage.outline = self._batch.outline_of(id_ - self.first_id)
            self._passages[id_] = passage

    def passage(self, id_: int) -> Passage:
        self.fetch_passages([id_])
        return self._passages[id_]
