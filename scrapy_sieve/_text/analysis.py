"""Cuts folded texts into weighted, tagged words."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..config import Config
from . import VERSION
from .arrays import Bytes, Flags, Hashes, Positions, constant
from .cache import digest, library_version
from .dictionaries import Dictionaries
from .folding import GLYPH, LETTER, Folded, code_points, ends_clause, fold_all
from .lexicon import Lexicon

_BLOCK_CHARACTERS = 130_000
_REMEMBERED_TEXTS, _LONGEST_REMEMBERED = 3000, 5000
_GLYPH, _LETTER = constant(GLYPH, np.uint8), constant(LETTER, np.uint8)


@dataclass(slots=True)
class Words:
    """The words of a batch of texts, one value a word. Text n has words bounds[n] to bounds[n + 1]."""

    folded: Folded
    bounds: Positions
    starts: Positions
    ends: Positions
    """A word is spelt `folded.text[start:end]`. Spaces and punctuation are not words."""
    spellings: Hashes
    stems: Hashes
    """Hashes of the word, and of the word without its English ending."""
    weights: Bytes
    """IDF times WEIGHT_PER_IDF; zero for a stop word."""
    tags: Bytes
    known: Flags

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def clause_bounds(self) -> Positions:
        """Clause n has words result[n] to result[n + 1]. Some clauses are empty."""
        marks = ends_clause(self.folded.kinds).nonzero()[0]
        bounds = np.zeros(len(marks) + 1, np.intp)
        bounds[1:] = self.starts.searchsorted(marks)
        return bounds


class Analyser:
    """Turns texts into Words under one configuration. The same text gives the same words in any batch."""

    def __init__(self, config: Config) -> None:
        self._dictionaries = Dictionaries(config)
        self._lexicon = Lexicon(self._dictionaries)
        segmenter = config.segmenter, library_version(config.segmenter), self._dictionaries.entries
        self.signature = digest(VERSION, self._lexicon.signature, segmenter)
        """Two analysers with one signature give the same words."""

    def words(self, texts: Sequence[str]) -> Words:
        return joined([self._words(block) for block in _blocks(texts)])

    def units(self, texts: Sequence[str]) -> Words:
        """Like `words`, but each glyph stands alone, so that an edit cannot move the borders around it."""
        blocks = map(fold_all, _blocks(texts))
        return joined([self._describe(folded, unit_borders(folded)) for folded in blocks])

    def _words(self, texts: Sequence[str]) -> Words:
        folded = fold_all(texts)
        borders, glyphs = unit_borders(folded), folded.kinds == _GLYPH
        if 1 in (marks := glyphs.tobytes()):
            # Beside a glyph the segmenter decides, so that T恤 can be one word.
            spoken = folded.kinds >= _GLYPH
            theirs = (glyphs[1:] | glyphs[:-1]) & spoken[1:] & spoken[:-1]
            borders[1:] = (borders[1:] > theirs) | (self._segment(folded, marks)[1:] & theirs)
        return self._describe(folded, borders)

    @cached_property
    def _mark_borders(self) -> Callable[[str], str]:
        """A function that puts a NUL, which folded text never has, between the segmenter's words."""
        cut = self._dictionaries.segmenter()

        def mark(text: str) -> str:
            return "\0".join(cut(text))

        # The verifier analyses an article again, with one that most often came not long before.
        remembered = lru_cache(_REMEMBERED_TEXTS)(mark)
        return lambda text: remembered(text) if len(text) <= _LONGEST_REMEMBERED else mark(text)

    def _segment(self, folded: Folded, glyphs: bytes) -> Flags:
        """Return the places where the segmenter starts a word."""
        text, mark = folded.text, self._mark_borders
        marked = [
            mark(text[start:end]) if glyphs.find(1, start, end) >= 0 else text[start:end]
            for start, end in pairwise(folded.bounds.tolist())
        ]
        marks = (~code_points("".join(marked)).astype(bool)).nonzero()[0]
        borders = np.zeros(len(glyphs), bool)
        borders[marks - np.arange(len(marks))] = True
        return borders

    def _describe(self, folded: Folded, borders: Flags) -> Words:
        spoken = folded.kinds >= _GLYPH
        starts = (borders & spoken).nonzero()[0]
        # Each text ends in a newline, so a border follows every word.
        closing = borders.copy()
        closing[:1] = False
        closing[1:] &= spoken[:-1]
        ends = closing.nonzero()[0]
        stems = spellings = folded.hash_spans(starts, ends)
        known, weights, tags, endings = self._lexicon.look_up(spellings, folded.kinds[starts], ends - starts)
        if np.count_nonzero(endings):
            stems = folded.hash_spans(starts, ends - endings.astype(np.intp))
        bounds = starts.searchsorted(folded.bounds)
        return Words(folded, bounds, starts, ends, spellings, stems, weights, tags, known)


def unit_borders(folded: Folded) -> Flags:
    """Where a unit starts: at any character but the inside of a run of letters or of digits."""
    kinds = folded.kinds
    borders = kinds < _LETTER
    borders[1:] |= kinds[1:] != kinds[:-1]
    borders[:1] = True
    return borders


def _blocks(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    """Runs of texts whose working arrays fit in a processor's cache."""
    first = size = 0
    for number, text in enumerate(texts):
        if size >= _BLOCK_CHARACTERS:
            yield texts[first:number]
            first, size = number, 0
        size += len(text)
    yield texts[first:]


def joined(blocks: Sequence[Words]) -> Words:
    """The words of several batches, as if their texts had been analysed in one."""
    if len(blocks) == 1:
        return blocks[0]
    folds = [block.folded for block in blocks]
    characters = [0, *accumulate(len(fold.text) for fold in folds)]
    words = [0, *accumulate(len(block.starts) for block in blocks)]

    def column(parts: Sequence[object], name: str) -> NDArray[Any]:
        return np.concatenate([getattr(part, name) for part in parts])

    folded = Folded(
        "".join([fold.text for fold in folds]),
        **{name: column(folds, name) for name in ("codes", "kinds", "capitals")},
        bounds=np.append(_shifted([fold.bounds[:-1] for fold in folds], characters), characters[-1]),
    )
    return Words(
        folded,
        np.append(_shifted([block.bounds[:-1] for block in blocks], words), words[-1]),
        _shifted([block.starts for block in blocks], characters),
        _shifted([block.ends for block in blocks], characters),
        **{name: column(blocks, name) for name in ("spellings", "stems", "weights", "tags", "known")},
    )


def _shifted(parts: list[Positions], offsets: list[int]) -> Positions:
    return np.concatenate([part + offset for part, offset in zip(parts, offsets, strict=False)])
