"""256-bit simhashes of many texts at once."""

import numpy as np

from ...text.arrays import Bytes, Hashes, Positions

BITS = 256
_HADAMARD = np.array(
    [[(-1) ** (row & column).bit_count() for column in range(16)] for row in range(16)], float
)


def simhashes(texts: Positions, words: Hashes, weights: Positions, count: int) -> Bytes:
    """One row of 32 bytes a text, from the text number, hash and weight of each distinct word.

    A word's hash picks a sign and a row of the 256 x 256 Hadamard matrix as its bit pattern. Summing
    the patterns is then a transform of 256 sums, which costs far less than 256 additions a word.
    """
    rows = (words & np.uint64(BITS - 1)).view(np.intp)
    signs = (words >> np.uint64(7) & np.uint64(2)).view(np.intp) - 1
    sums = np.bincount(texts * BITS + rows, weights * signs, count * BITS).reshape(count, 16, 16)
    return np.packbits((_HADAMARD @ sums @ _HADAMARD).reshape(count, BITS) > 0, axis=1)


def distances(first: Bytes, second: Bytes) -> Positions:
    """Bits that differ, row by row."""
    counts: Positions = np.bitwise_count((first ^ second).view(np.uint64)).sum(axis=1, dtype=np.intp)
    return counts
