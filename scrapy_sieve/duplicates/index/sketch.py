"""A bit for each word and exact figure of a stored text, which rules most pairs out unread."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...text.analysis import Words
from ...text.arrays import Bytes, Hashes, Positions, Shares, SpanHasher, ranges, run_bounds, steps
from ...text.folding import DIGIT

WORD_BYTES, FIGURE_BYTES = 128, 32
_PROBED_WORDS, _PROBED_FIGURES = 32, 12
_EXACT_DIGITS = 3  # significant ones; a figure with fewer may be another one rounded


class Probes(NamedTuple):
    """A row a text: the bits to look for, and their weights, which are zero where a text has too few."""

    bits: NDArray[np.int16]
    weights: NDArray[np.int16]

    def missing(self, numbers: Positions, sketches: Bytes, rows: Positions) -> tuple[Positions, Shares]:
        """For pairs of a text and a sketch: the weight that the sketch lacks, and its share of the whole."""
        bits, weights = self.bits.take(numbers, axis=0), self.weights.take(numbers, axis=0)
        held = sketches.ravel().take(rows[:, None] * sketches.shape[1] + (bits >> 3)) << (bits & 7) & 0x80
        lacking = (weights * (held == 0)).sum(axis=1)
        return lacking, lacking / weights.sum(axis=1).clip(1)


def sketch_words(texts: Positions, hashes: Hashes, weights: Positions, count: int) -> tuple[Bytes, Probes]:
    """From each text's words, the weightiest first."""
    return _sketch(texts, hashes >> np.uint64(10), weights, count, WORD_BYTES, _PROBED_WORDS)


def sketch_figures(words: Words) -> tuple[Bytes, Probes]:
    """Only significant digits count, so that 1,240, 12400万 and 1.24亿 set the same bit."""
    folded = words.folded
    places = (folded.kinds == DIGIT).nonzero()[0]
    figures = places - np.arange(len(places))  # the same throughout a run of digits
    codes = folded.codes.take(places)
    is_digit = codes >= ord("0")
    places, figures, codes = places[is_digit], figures[is_digit], codes[is_digit]
    significant = (codes > ord("0")).nonzero()[0]
    bounds = run_bounds(figures.take(significant))
    starts, ends = significant.take(bounds[:-1]), significant.take(bounds[1:] - 1) + 1
    hashes = SpanHasher(codes)(starts, ends) >> np.uint64(40)
    texts = folded.bounds.searchsorted(places.take(starts), "right") - 1
    exact = np.unique(
        texts[ends - starts >= _EXACT_DIGITS] << 24 | hashes[ends - starts >= _EXACT_DIGITS].view(np.intp)
    )
    return _sketch(
        exact >> 24, exact.view(np.uint64), np.ones_like(exact), len(words), FIGURE_BYTES, _PROBED_FIGURES
    )


def _sketch(
    texts: Positions, hashes: Hashes, weights: Positions, count: int, size: int, probed: int
) -> tuple[Bytes, Probes]:
    bits = hashes.view(np.intp) & 8 * size - 1
    marks = np.zeros(count * 8 * size, bool)
    marks[texts * (8 * size) + bits] = True
    bounds = texts.searchsorted(np.arange(count + 1))
    lengths = np.minimum(steps(bounds), probed)
    chosen, filled = ranges(bounds[:-1], lengths), np.arange(probed) < lengths[:, None]
    probes = Probes(np.zeros((count, probed), np.int16), np.zeros((count, probed), np.int16))
    probes.bits[filled], probes.weights[filled] = bits.take(chosen), weights.take(chosen)
    return np.packbits(marks).reshape(count, size), probes
