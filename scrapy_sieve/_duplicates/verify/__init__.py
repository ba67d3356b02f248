"""The verifier: reads a nominated pair, and says whether the new text adds anything."""

from collections.abc import Callable, Sequence
from functools import partial

from ..._text.analysis import Analyser
from ..._text.arrays import Codes
from ..._text.phrases import MustKeepWords
from ...config import Config
from .changes import Change
from .decision import (
    VERSION,
    Evidence,
    repost_objection,
    repost_score,
    summary_objection,
    summary_score,
)
from .model import shipped_model
from .passage import Document, Outline, Passage, passages

__all__ = [
    "VERSION",
    "Change",
    "Document",
    "Evidence",
    "Outline",
    "Passage",
    "Verifier",
    "repost_objection",
    "repost_score",
    "summary_objection",
    "summary_score",
]


class Verifier:
    """Turns articles into passages, and pairs of passages into evidence."""

    def __init__(self, config: Config, analyser: Analyser) -> None:
        self._analyser = analyser
        words = (*config.must_keep_words, *config.watched_names)
        self._must_keep = MustKeepWords(words) if words else None

    def read(self, documents: Sequence[Document], outlines: Sequence[Outline | None] = ()) -> list[Passage]:
        """An outline, where the text's words are already known, saves cutting it again."""
        read = passages(self._analyser, documents)
        for passage, outline in zip(read, outlines, strict=False):
            if outline:
                passage.outline = outline
        return read

    def compare(
        self, new: Passage, old: Passage, recurring_clauses: Callable[[], Codes] | None = None
    ) -> Evidence:
        """`recurring_clauses` gives the sorted keys of the new text's clauses that many articles hold."""
        return Evidence(new, old, shipped_model(), recurring_clauses, partial(self._adds_word, new, old))

    def _adds_word(self, new: Passage, old: Passage) -> bool:
        if not self._must_keep:
            return False
        texts = [f"{side.document.title}\n{side.document.text}" for side in (new, old)]
        return self._must_keep.first_adds_any(self._analyser.units(texts))
