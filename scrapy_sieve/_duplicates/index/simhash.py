"""256-bit simhashes of many texts at once."""

import numpy as np

from ..._text.arrays import Bytes, Hashes, Positions, constant

BITS = 256
_HADAMARD = np.array(
    [[(-1) ** (row & column).bit_count() for column in range(16)] for row in range(16)], float
)
_SIGNS = np.array([-1.0, 1.0]).repeat(BITS)
_ROW_MASK, _SIGN_MASK, _ROW_BITS = (constant(value, np.intp) for value in (BITS - 1, 2 * BITS - 1, 8))
_ZERO = constant(0, float)


def simhashes(texts: Positions, words: Hashes, weights: Positions, count: int) -> Bytes:
    """One row of 32 bytes a text, from the text number, hash and weight of each distinct word.

    A word's hash picks a sign and a row of the 256 x 256 Hadamard matrix as its bit pattern. Summing
    the patterns is then a transform of 256 sums, which costs far less than 256 additions a word.
    """
    hashes = words.view(np.intp)
    signed = weights.astype(float) * _SIGNS[hashes & _SIGN_MASK]
    sums = np.bincount(texts << _ROW_BITS | hashes & _ROW_MASK, signed, count * BITS)
    # One large product would wake the BLAS threads, which then spin on the cores that workers need.
    transformed = _HADAMARD @ sums.reshape(count, 16, 16) @ _HADAMARD
    return np.packbits(transformed > _ZERO).reshape(count, BITS // 8)


def distances(first: Bytes, second: Bytes) -> Positions:
    """Bits that differ, row by row."""
    counts: Positions = np.add.reduce(np.bitwise_count((first ^ second).view(np.uint64)), 1, np.intp)
    return counts
