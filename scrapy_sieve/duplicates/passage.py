"""One text in the form in which it is compared: a row of units, which are glyphs, words and figures."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..text.analysis import Analyser, Words
from ..text.arrays import Bytes, Codes, Flags, Hashes, Positions, bounds_of, owners
from ..text.characters import GLYPH, PAUSE, STOP
from ..text.hashing import mix
from .fingerprints import clause_hashes

NO_BREAK, CLAUSE_BREAK, SENTENCE_BREAK = range(3)
_LOW_BITS = np.uint64(22)
PLACE_MASK = (1 << 22) - 1  # the low bits of an n-gram's hash are left free for its position


class Outline(NamedTuple):
    """The words of a text, or of a batch: the little of an analysis that is worth sending between processes."""

    starts: "np.ndarray[tuple[int, ...], np.dtype[np.int32]]"
    """Counted in characters from the start of the word's own folded text."""
    weights: Bytes
    tags: Bytes
    clause_keys: Codes

    @classmethod
    def of(cls, words: Words) -> "Outline":
        bounds, keys = clause_hashes(words)
        starts = words.starts - words.folded.bounds[:-1].repeat(np.diff(words.bounds))
        return cls(starts.astype(np.int32), words.weights, words.tags, keys.repeat(np.diff(bounds)))

    def part(self, start: int, end: int) -> "Outline":
        return Outline(
            self.starts[start:end], self.weights[start:end], self.tags[start:end], self.clause_keys[start:end]
        )


class _Batch:
    """Per-unit arrays of several texts, made together because numpy calls cost more than their work."""

    def __init__(self, units: Words) -> None:
        self.units, folded = units, units.folded
        offsets = folded.bounds.take(owners(units.bounds))
        self.starts, self.ends = units.starts - offsets, units.ends - offsets
        self.glyphs = folded.kinds.take(units.starts) == GLYPH
        self.capitals = folded.capitals.take(units.starts)
        self.breaks = np.zeros(len(units.starts) + 1, np.uint8)
        for kind, strength in ((PAUSE, CLAUSE_BREAK), (STOP, SENTENCE_BREAK)):
            self.breaks[units.starts.searchsorted((folded.kinds == kind).nonzero()[0])] = strength
        self.breaks[0] = SENTENCE_BREAK
        # About as much is said in two glyphs as in one word.
        self.sizes = bounds_of(2 - self.glyphs.view(np.uint8))
        self.pairs = mix(mix(units.stems[:-1]) + units.stems[1:])
        self.triples = mix(mix(mix(units.spellings[:-2]) + units.spellings[1:-1]) + units.spellings[2:])
        self.quads = mix(self.triples[:-1] + units.spellings[3:])


class Passage:
    def __init__(self, batch: _Batch, number: int, analyser: Analyser, source: str) -> None:
        start, end = batch.units.bounds[number : number + 2].tolist()
        own = slice(start, end)
        self._batch, self._start, self._analyser, self.source = batch, start, analyser, source
        self.text = batch.units.folded[number]
        self.length: int = end - start
        self.spellings, self.stems = batch.units.spellings[own], batch.units.stems[own]
        self.starts, self.ends = batch.starts[own], batch.ends[own]
        self.glyphs, self.capitals = batch.glyphs[own], batch.capitals[own]
        self.unit_weights = batch.units.weights[own]
        self.pairs = batch.pairs[start : max(start, end - 1)]
        self.breaks = batch.breaks[start : end + 1]
        """The strongest break before each unit, and then after the last."""
        self.sizes = batch.sizes[start : end + 1]
        """A running total: units a to b have size `sizes[b] - sizes[a]`."""
        self.size = int(self.sizes[-1] - self.sizes[0])

    @property
    def is_mostly_glyphs(self) -> bool:
        return 2 * self.size < 3 * self.length

    def grams(self, length: int) -> Hashes:
        """Hashes of each three or four units in a row, with the bits of PLACE_MASK clear."""
        hashes = self._batch.triples if length == 3 else self._batch.quads
        return hashes[self._start : self._start + max(0, self.length - length + 1)] >> _LOW_BITS << _LOW_BITS

    def spelling(self, start: int, end: int) -> str:
        """The folded text of some units."""
        return self.text[self.starts[start] : self.ends[end - 1]] if start < end else ""

    def units_at(self, characters: Sequence[int] | Positions) -> Positions:
        """The first unit at or after each character."""
        return self.starts.searchsorted(characters)

    def clause_start(self, unit: int, strength: int = CLAUSE_BREAK) -> int:
        return self._break_marks[strength].rfind(1, 0, unit + 1)

    def clause_end(self, unit: int, strength: int = CLAUSE_BREAK) -> int:
        """The first break at or after a position between units."""
        return self._break_marks[strength].find(1, unit)

    @cached_property
    def _break_marks(self) -> dict[int, bytes]:
        return {strength: (self.breaks >= strength).tobytes() for strength in (CLAUSE_BREAK, SENTENCE_BREAK)}

    @cached_property
    def outline(self) -> Outline:
        """Set beforehand for a new article, whose words are already known."""
        return Outline.of(self._analyser.words([self.source]))

    @cached_property
    def word_bounds(self) -> Positions:
        """Word n is made of units result[n] to result[n + 1]."""
        bounds = np.full(len(self.outline.starts) + 1, self.length)
        bounds[:-1] = self.starts.searchsorted(self.outline.starts)
        return bounds

    def words_touching(self, start: int, end: int) -> range:
        first, last = self.word_bounds.searchsorted((start + 1, end)).tolist()
        return range(first - 1, last)

    def words_in(self, units: Flags) -> Flags:
        return units.take(self.word_bounds[:-1], mode="clip")


def passages(analyser: Analyser, texts: Sequence[str]) -> list[Passage]:
    batch = _Batch(analyser.units(texts))
    return [Passage(batch, number, analyser, text) for number, text in enumerate(texts)]
