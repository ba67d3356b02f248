"""Array types, and the idioms and hashes that every step shares.

For one article a numpy call costs more than its work, so the steps keep to few calls, and to those that
numpy does not wrap in Python. These idioms stand in for the wrapped ones.
"""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Flags = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Codes = NDArray[np.uint32]
Hashes = NDArray[np.uint64]
Positions = NDArray[np.intp]
Shares = NDArray[np.float64]


def constant(value: int, dtype: DTypeLike = np.uint64) -> NDArray[Any]:
    """A number as an array of no dimensions, which numpy need not convert anew in each operation."""
    return np.array(value, dtype)


def bounds_of(lengths: Any) -> Positions:
    """Where each of some parts starts when they are laid end to end, and then where the last ends."""
    padded = np.zeros(len(lengths) + 1, np.intp)
    padded[1:] = lengths
    return np.add.accumulate(padded)


def steps(values: NDArray[Any]) -> NDArray[Any]:
    """From bounds, the lengths of their parts."""
    differences: NDArray[Any] = values[1:] - values[:-1]
    return differences


def owners(bounds: Positions) -> Positions:
    """For each element, the number of the part that it lies in."""
    return np.arange(len(bounds) - 1).repeat(steps(bounds))


def ranges(starts: Positions, lengths: Positions) -> Positions:
    """Every position of every range, in order."""
    offsets = (starts + lengths - np.add.accumulate(lengths, dtype=np.intp)).repeat(lengths)
    positions: Positions = np.arange(len(offsets)) + offsets
    return positions


def run_bounds(values: NDArray[Any]) -> Positions:
    """The bounds of the runs of equal values."""
    changes = np.empty(len(values) + 1, bool)
    changes[0] = changes[-1] = True
    changes[1:-1] = values[1:] != values[:-1]
    return changes.nonzero()[0]


_TOP_BITS = [constant(64 - bits) for bits in range(27)]


def members(hashes: Hashes, pool: Hashes) -> Flags:
    """Like np.isin and ten times faster, at the price of a false yes for under one hash in a hundred."""
    bits = min(26, len(pool).bit_length() + 7)
    table = np.zeros(1 << bits, bool)
    table[(pool >> _TOP_BITS[bits]).view(np.intp)] = True
    found: Flags = table.take((hashes >> _TOP_BITS[bits]).view(np.intp))
    return found


_MIX_SHIFT, _MIX_FACTOR = constant(29), constant(0xBF58476D1CE4E5B9)
_BASE = 0x9E3779B97F4A7C15
_powers: tuple[Hashes, Hashes] = (np.ones(0, np.uint64), np.ones(0, np.uint64))


def mix(values: Hashes) -> Hashes:
    """Spread every input bit over the high bits, which are the ones that keys are cut from."""
    mixed: Hashes = (values >> _MIX_SHIFT ^ values) * _MIX_FACTOR
    return mixed


class SpanHasher:
    """Polynomial hashes from prefix sums: the same span gives the same hash wherever it stands."""

    def __init__(self, codes: Codes) -> None:
        forward, self._backward = _powers_up_to(len(codes) + 1)
        terms = np.empty(len(codes) + 1, np.uint64)
        terms[0], terms[1:] = 0, codes
        terms *= forward[: len(terms)]
        self._sums = np.add.accumulate(terms, out=terms)

    def __call__(self, starts: Positions, ends: Positions) -> Hashes:
        return mix((self._sums[ends] - self._sums[starts]) * self._backward[starts])


def _powers_up_to(length: int) -> tuple[Hashes, Hashes]:
    """The powers of the base from the zeroth on, and their inverses."""
    global _powers
    powers = _powers
    if len(powers[0]) < length:
        size, inverse = length * 5 // 4, pow(_BASE, -1, 1 << 64)
        forward = np.full(size, _BASE, np.uint64).cumprod() * np.uint64(inverse)
        backward = np.full(size, inverse, np.uint64).cumprod() * np.uint64(_BASE)
        powers = _powers = (forward, backward)
    return powers
