"""The verifier: reads nominated pairs, and says whether each new article adds anything."""

from collections.abc import Iterator, Sequence

from ..._text.analysis import Analyser
from ..._text.phrases import MustKeepWords
from ...config import Config
from .comparison import Comparison, Context, PairBatch
from .measures import MOST_PAIRS
from .model import Model, shipped_model
from .pairs import Document, Pair

__all__ = ["VERSION", "Comparison", "Document", "Pair", "Verifier"]

VERSION = 3
"""Raise it when a pair's score changes, so that stores judge their drops anew."""

_MOST_CHARACTERS = 250_000  # measured at a time, so that the arrays fit in a processor's cache
_LEAST_SCORE = 0.1


class Verifier:
    def __init__(self, config: Config, analyser: Analyser, model: Model | None = None) -> None:
        words = (*config.must_keep_words, *config.watched_names)
        least_score = min(_LEAST_SCORE, config.repost_strictness, config.summary_strictness)
        must_keep = MustKeepWords(words) if words else None
        self._context = Context(analyser, model or shipped_model(), must_keep, least_score)

    def compare(self, pairs: Sequence[Pair]) -> list[Comparison]:
        """Compare each pair. The result is the same in any batch, and costs less in a large one."""
        batches = self._batches([pair for pair in pairs if not pair.is_identical])
        others = (Comparison(batch, number) for batch in batches for number in range(len(batch.pairs)))
        return [
            Comparison(PairBatch(self._context, [pair]), 0) if pair.is_identical else next(others)
            for pair in pairs
        ]

    def _batches(self, pairs: Sequence[Pair]) -> Iterator[PairBatch]:
        first = size = 0
        for end, (new, old, _) in enumerate(pairs, 1):
            size += len(new.text) + len(old.text)
            if end == len(pairs) or end - first == MOST_PAIRS or size >= _MOST_CHARACTERS:
                yield PairBatch(self._context, pairs[first:end])
                first, size = end, 0
