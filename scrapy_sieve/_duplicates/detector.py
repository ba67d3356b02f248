"""What the duplicate check makes once from a configuration, and its work that needs no verdict."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields

import numpy as np

from .._stores.history import History
from .._stores.records import pack_text
from .._text.analysis import Analyser, Words
from .._text.cache import digest
from ..config import Config
from ..config._settings import DuplicateSettings
from . import verify
from .index.fingerprints import Clauses, Fingerprinter, Fingerprints
from .index.nomination import KeyGroups

_MOST_CHARACTERS = 1 << 20  # indexed in one step of a rebuild


@dataclass(frozen=True, slots=True)
class Batch:
    """Texts with all that can be worked out of them in any process."""

    texts: Sequence[str]
    packed_texts: list[bytes]
    fingerprints: Fingerprints
    key_groups: KeyGroups
    outline: verify.Outline
    word_bounds: list[int]

    def outline_of(self, number: int) -> verify.Outline:
        return self.outline.part(*self.word_bounds[number : number + 2])


class Detector:
    def __init__(self, config: Config, analyser: Analyser) -> None:
        self.config, self._analyser = config, analyser
        self._fingerprinter = Fingerprinter(config, analyser)
        self.verifier = verify.Verifier(config, analyser)
        self.index = self._fingerprinter.signature
        settings = [getattr(config, declared.name) for declared in fields(DuplicateSettings)]
        self.rules = digest(
            settings, config.must_keep_words, config.watched_names, self.index, verify.VERSION
        )
        """A drop stands in later runs for as long as this is the same."""

    def batch(self, texts: Sequence[str], words: Words) -> Batch:
        clauses = Clauses.of(words)
        prints = self._fingerprinter(words, clauses)
        return Batch(
            texts,
            [pack_text(text) for text in texts],
            prints,
            KeyGroups.of(prints.keys),
            verify.Outline.of(words, clauses),
            words.bounds.tolist(),
        )

    def extend_index(
        self, history: History, ids: range, chosen: Collection[int], prints: Fingerprints
    ) -> None:
        """Extend the index over `ids`, whose nth has the nth fingerprint, with the chosen ones."""
        if chosen:
            keys = prints.keys
            stored = keys.stored
            if len(chosen) < len(ids):
                is_chosen = np.zeros(len(ids), bool)
                is_chosen[[id_ - ids.start for id_ in chosen]] = True
                stored = stored & is_chosen.take(keys.texts)
            if len(added := keys.keys[stored]):
                history.postings(self.index).add(added, ids.start + keys.texts[stored])
        history.extend(self.index, {id_: prints.packed_prints[id_ - ids.start] for id_ in chosen}, ids.stop)

    def catch_up(self, history: History) -> int:
        """Index some of the stored articles that the index lacks, and return how many it still lacks.

        They were imported, or judged under another dictionary or release. Each step is a transaction of
        its own, so an interrupted rebuild goes on where it stopped.
        """
        if (start := history.end(self.index)) == history.next_id:
            history.extend(self.index, {}, start)  # which marks it as in use
            return 0
        ids = next(history.chunks(start))
        stored = history.texts([id_ for id_, entry in history.entries(ids).items() if entry.indexed])
        texts = [stored.get(id_, "") for id_ in ids]
        ids = ids[: 1 + np.cumsum([len(text) for text in texts]).searchsorted(_MOST_CHARACTERS)]
        prints = self._fingerprinter(self._analyser.words(texts[: len(ids)]))
        self.extend_index(history, ids, [id_ for id_ in stored if id_ in ids], prints)
        return history.next_id - ids.stop
