"""Turns articles into passages, and pairs of passages into evidence."""

from collections.abc import Callable, Sequence

import numpy as np

from ...config import Config
from ...text.analysis import Analyser
from ...text.arrays import Codes
from ...text.must_keep import MustKeepWords
from .evidence import Evidence
from .passage import Document, Outline, Passage, passages


def _no_clauses() -> Codes:
    return np.zeros(0, np.uint32)


class Verifier:
    def __init__(self, config: Config, analyser: Analyser) -> None:
        self._analyser = analyser
        self._must_keep = MustKeepWords(config.must_keep_words) if config.must_keep_words else None

    def read(self, documents: Sequence[Document], outlines: Sequence[Outline | None] = ()) -> list[Passage]:
        """An outline, where the text's words are already known, saves cutting it again."""
        read = passages(self._analyser, [document.text for document in documents])
        for passage, document in zip(read, documents, strict=True):
            passage.document = document
        for passage, outline in zip(read, outlines, strict=False):
            if outline:
                passage.outline = outline
        return read

    def compare(
        self, new: Passage, old: Passage, recurring_clauses: Callable[[], Codes] = _no_clauses
    ) -> Evidence:
        """`recurring_clauses` gives the sorted keys of the new text's clauses that many articles hold."""
        texts = [f"{each.document.title}\n{each.document.text}" for each in (new, old)]
        added = bool(self._must_keep and self._must_keep.first_adds_any(self._analyser.units(texts)))
        return Evidence(new, old, recurring_clauses, adds_must_keep_word=added)
