"""Words whose mention the user cannot afford to miss."""

from collections.abc import Sequence

from .analysis import Words
from .phrases import PhraseFinder


class MustKeepWords:
    def __init__(self, words: Sequence[str]) -> None:
        self._finder = PhraseFinder(words, inside_chinese_words=True)

    def holders(self, words: Words) -> set[int]:
        """The numbers of the texts that mention any."""
        return set(self._finder.find(words).texts.tolist())

    def first_adds_any(self, pair: Words) -> bool:
        """Whether the first of two texts mentions one that the second does not."""
        hits = self._finder.find(pair)
        return not set(hits.phrases[hits.texts == 0].tolist()) <= set(hits.phrases[hits.texts == 1].tolist())
