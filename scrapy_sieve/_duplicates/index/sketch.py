"""A bit for each word and exact figure of a stored text, which rules most pairs out unread."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np

from ..._text.arrays import Bytes, Hashes, Positions, Shares, constant, ranges, run_bounds, steps
from ..._text.folding import DIGIT, Folded

WORD_BYTES, FIGURE_BYTES = 128, 32
_PROBED_WORDS, _PROBED_FIGURES = 32, 12
_EXACT_DIGITS = 3  # significant ones; a figure with fewer may be another one rounded
_DIGIT = constant(DIGIT, np.uint8)
# A word's bit is named by the part of its hash that the simhash leaves unused.
_WORD_SHIFT, _WORD_MASK = constant(10, np.intp), constant(8 * WORD_BYTES - 1, np.intp)
_BIT_IN_BYTE = np.tile(0x80 >> np.arange(8), WORD_BYTES).astype(np.uint8)


class Probes(NamedTuple):
    """A row a text: the bits to look for, and their weights, which are zero where a text has too few."""

    bits: Positions
    weights: Positions

    def missing(self, numbers: Positions, sketches: Bytes, rows: Positions) -> tuple[Positions, Shares]:
        """For pairs of a text and a sketch: the weight that the sketch lacks, and its share of the whole."""
        bits, weights = self.bits.take(numbers, axis=0), self.weights.take(numbers, axis=0)
        lacks = (~sketches[rows[:, None], bits >> 3] & _BIT_IN_BYTE[bits]).astype(bool)
        lacking = np.add.reduce(weights * lacks, 1)
        return lacking, lacking / np.maximum(1, np.add.reduce(weights, 1))


def word_sketches(texts: Positions, hashes: Hashes, count: int) -> bytes:
    """The texts' sketches, end to end."""
    marks = np.zeros(count * 8 * WORD_BYTES, bool)
    marks[texts << _WORD_SHIFT | _word_bits(hashes)] = True
    return np.packbits(marks).tobytes()


def word_probes(texts: Positions, hashes: Hashes, weights: Positions, count: int) -> Probes:
    """From each text's words, the weightiest first."""
    bounds = texts.searchsorted(np.arange(count + 1))
    lengths = np.minimum(steps(bounds), _PROBED_WORDS)
    chosen, cells = ranges(bounds[:-1], lengths), ranges(np.arange(count) * _PROBED_WORDS, lengths)
    table = np.zeros((2, count * _PROBED_WORDS), np.intp)
    table[0][cells], table[1][cells] = _word_bits(hashes[chosen]), weights[chosen]
    return Probes(table[0].reshape(count, -1), table[1].reshape(count, -1))


def _word_bits(hashes: Hashes) -> Positions:
    bits: Positions = hashes.view(np.intp) >> _WORD_SHIFT & _WORD_MASK
    return bits


def exact_figures(folded: Folded) -> list[set[int]]:
    """Each text's figures, hashed. Only significant digits count, so 1,240, 12400万 and 1.24亿 are one."""
    text, bounds, digits = folded.text, folded.bounds.tolist(), folded.kinds == _DIGIT
    # Runs of digits and of other characters take turns, and the last is of others.
    edges = run_bounds(digits).tolist()[not text[:1].isdecimal() :]
    figures: list[set[int]] = [set() for _ in bounds[1:]]
    for start, end in zip(edges[::2], edges[1::2], strict=False):
        if end - start >= _EXACT_DIGITS:
            significant = text[start:end].encode().translate(None, b",.").strip(b"0")
            if len(significant) >= _EXACT_DIGITS:
                figures[bisect_right(bounds, start) - 1].add(crc32(significant))
    return figures


def figure_sketch(figures: set[int]) -> bytes:
    sketch = bytearray(FIGURE_BYTES)
    for figure in figures:
        sketch[figure >> 3 & FIGURE_BYTES - 1] |= 0x80 >> (figure & 7)
    return bytes(sketch)


def figure_probes(figures: Sequence[set[int]]) -> Probes:
    padding = [-1] * _PROBED_FIGURES
    chosen = np.array([(sorted(own) + padding)[:_PROBED_FIGURES] for own in figures], np.intp)
    return Probes(chosen & 8 * FIGURE_BYTES - 1, (chosen >= 0).astype(np.intp))
