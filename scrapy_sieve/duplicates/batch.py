"""A batch of articles with all the work done that needs no store."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..stores.records import entry_digest, pack_text
from ..text.analysis import Words
from ..text.arrays import Codes
from .index.fingerprints import Clauses, Fingerprinter, Fingerprints
from .index.nomination import KeyGroups
from .verify.passage import Outline


@dataclass(frozen=True, slots=True)
class Batch:
    texts: Sequence[str]
    urls: Sequence[str | None]
    digests: list[str]
    packed_texts: list[bytes]
    fingerprints: Fingerprints
    key_groups: KeyGroups
    outline: Outline
    word_bounds: list[int]

    @classmethod
    def of(
        cls, texts: Sequence[str], urls: Sequence[str | None], words: Words, fingerprinter: Fingerprinter
    ) -> "Batch":
        packed = [pack_text(text) for text in texts]
        clauses = Clauses.of(words)
        prints = fingerprinter(words, clauses)
        digests = [entry_digest(url, text) for url, text in zip(urls, texts, strict=True)]
        return cls(
            texts,
            urls,
            digests,
            packed,
            prints,
            KeyGroups.of(prints.keys),
            Outline.of(words, clauses),
            words.bounds.tolist(),
        )

    def __len__(self) -> int:
        return len(self.texts)

    def outline_of(self, number: int) -> Outline:
        return self.outline.part(*self.word_bounds[number : number + 2])


def entry_keys(digests: Sequence[str]) -> Codes:
    """The index key under which each entry is found again."""
    return np.array([int(digest[:8], 16) for digest in digests], np.uint32)
