"""Cuts folded texts into weighted, tagged words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..config import Config
from .arrays import Bytes, Flags, Hashes, Positions, SpanHasher
from .cache import digest
from .dictionaries import Dictionaries
from .folding import DIGIT, GLYPH, LETTER, Folded, ends_clause, fold_all
from .lexicon import RARE_WEIGHT, TAG_NUMBER, WEIGHT_PER_IDF, Lexicon
from .segmenters import Segmenter, load_segmenter

_FIGURE_WEIGHT = 3 * WEIGHT_PER_IDF
_GLYPH_WEIGHT = 2 * WEIGHT_PER_IDF


@dataclass(frozen=True, slots=True)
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
        return np.concatenate(([0], self.starts.searchsorted(marks)))


class Analyser:
    """Turns texts into Words under one configuration. The same text gives the same words in any batch."""

    def __init__(self, config: Config) -> None:
        self._dictionaries = Dictionaries.read(config)
        self._segmenter_name = config.segmenter
        self._lexicon = Lexicon(self._dictionaries)
        self.signature = digest(config.segmenter, self._lexicon.signature)

    def words(self, texts: Sequence[str]) -> Words:
        folded = fold_all(texts)
        glyphs = folded.kinds == GLYPH
        borders = unit_borders(folded)
        if glyphs.any():
            # Beside a glyph the segmenter decides, so that T恤 can be one word.
            theirs = glyphs.copy()
            theirs[1:] |= glyphs[:-1]
            spoken = folded.kinds >= GLYPH
            theirs[1:] &= spoken[1:] & spoken[:-1]
            theirs[0] = False
            borders &= ~theirs
            borders |= self._segment(folded, glyphs) & theirs
        return self._describe(folded, borders)

    def units(self, texts: Sequence[str]) -> Words:
        """Like `words`, but each glyph stands alone, so that an edit cannot move the borders around it."""
        folded = fold_all(texts)
        return self._describe(folded, unit_borders(folded))

    @cached_property
    def _segmenter(self) -> Segmenter:
        return load_segmenter(self._segmenter_name, self._dictionaries)

    def _segment(self, folded: Folded, glyphs: Flags) -> Flags:
        """The segmenter's borders. They come back as NULs, which folded text never has of its own."""
        has_glyphs = np.logical_or.reduceat(glyphs, folded.bounds[:-1]).tolist()
        texts = (folded.text[start:end] for start, end in pairwise(folded.bounds.tolist()))
        cut = (
            "\0".join(self._segmenter(text)) if wanted else text
            for text, wanted in zip(texts, has_glyphs, strict=True)
        )
        marks = (np.frombuffer("".join(cut).encode("utf-32-le"), np.uint32) == 0).nonzero()[0]
        borders = np.zeros(len(glyphs), bool)
        borders[marks - np.arange(len(marks))] = True
        return borders

    def _describe(self, folded: Folded, borders: Flags) -> Words:
        cuts = borders.nonzero()[0]
        chosen = (folded.kinds.take(cuts) >= GLYPH).nonzero()[0]
        # Each text ends in a newline, so a border follows every word.
        starts, ends = cuts.take(chosen), cuts.take(chosen + 1)
        hash_spans = SpanHasher(folded.codes)
        spellings = hash_spans(starts, ends)
        known, weights, tags, endings = self._lexicon.look_up(spellings)

        stems = spellings.copy()
        inflected = (endings > 0).nonzero()[0]
        stems[inflected] = hash_spans(starts[inflected], ends[inflected] - endings[inflected])

        unknown = (~known).nonzero()[0]
        firsts = starts.take(unknown)
        kinds, single = folded.kinds.take(firsts), ends.take(unknown) - firsts == 1
        weights[unknown] = np.where(
            kinds == DIGIT, _FIGURE_WEIGHT, np.where(single, _GLYPH_WEIGHT, RARE_WEIGHT)
        )
        tags[unknown] = np.where(
            kinds == DIGIT,
            TAG_NUMBER["m"],
            np.where(single, TAG_NUMBER["x"], np.where(kinds == LETTER, TAG_NUMBER["eng"], TAG_NUMBER["nz"])),
        )
        return Words(
            folded, starts.searchsorted(folded.bounds), starts, ends, spellings, stems, weights, tags, known
        )


def unit_borders(folded: Folded) -> Flags:
    """Where a unit starts: at any character but the inside of a run of letters or of digits."""
    borders = folded.kinds < LETTER
    borders[1:] |= folded.kinds[1:] != folded.kinds[:-1]
    borders[:1] = True
    return borders
