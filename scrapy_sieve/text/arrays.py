"""Array types, and the idioms and hashes that every step shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Codes = NDArray[np.uint32]
Hashes = NDArray[np.uint64]
Positions = NDArray[np.intp]
Shares = NDArray[np.float64]


def bounds_of(lengths: Any) -> Positions:
    """Where each of some parts starts when they are laid end to end, and then where the last ends."""
    bounds = np.zeros(len(lengths) + 1, np.intp)
    bounds[1:] = lengths
    return bounds.cumsum(out=bounds)


def steps(values: NDArray[Any]) -> NDArray[Any]:
    """np.diff, without its fixed costs: from bounds, the lengths of their parts."""
    differences: NDArray[Any] = values[1:] - values[:-1]
    return differences


def owners(bounds: Positions) -> Positions:
    """For each element, the number of the part that it lies in."""
    return np.arange(len(bounds) - 1).repeat(steps(bounds))


def ranges(starts: Positions, lengths: Positions) -> Positions:
    """Every position of every range, in order."""
    bounds = bounds_of(lengths)
    positions: Positions = np.arange(bounds[-1]) + (starts - bounds[:-1]).repeat(lengths)
    return positions


def run_bounds(values: NDArray[Any]) -> Positions:
    """The bounds of the runs of equal values."""
    changes = np.ones(len(values) + 1, bool)
    changes[1:-1] = values[1:] != values[:-1]
    return changes.nonzero()[0]


def members(hashes: NDArray[Any], pool: NDArray[Any]) -> Flags:
    """Like np.isin and ten times faster, at the price of a false yes for under one hash in a hundred."""
    bits = min(26, len(pool).bit_length() + 7)
    shift = 8 * pool.itemsize - bits
    table = np.zeros(1 << bits, bool)
    table[(pool >> shift).astype(np.intp)] = True
    found: Flags = table.take((hashes >> shift).astype(np.intp))
    return found


_BASE = 0x9E3779B97F4A7C15
_powers: tuple[Hashes, Hashes] = (np.ones(0, np.uint64), np.ones(0, np.uint64))


def mix(values: Hashes) -> Hashes:
    """Spread every input bit over the high bits, which are the ones that keys are cut from."""
    mixed = values >> np.uint64(29)
    mixed ^= values
    mixed *= np.uint64(0xBF58476D1CE4E5B9)
    return mixed


class SpanHasher:
    """Polynomial hashes from prefix sums: the same span gives the same hash wherever it stands."""

    def __init__(self, codes: Codes) -> None:
        forward, self._backward = _powers_up_to(len(codes))
        self._sums = np.zeros(len(codes) + 1, np.uint64)
        np.multiply(codes, forward[: len(codes)], out=self._sums[1:])
        self._sums.cumsum(out=self._sums)

    def __call__(self, starts: Positions, ends: Positions) -> Hashes:
        hashes = self._sums.take(ends)
        hashes -= self._sums.take(starts)
        hashes *= self._backward.take(starts)
        return mix(hashes)


def _powers_up_to(length: int) -> tuple[Hashes, Hashes]:
    global _powers
    powers = _powers
    if len(powers[0]) < length:
        size = length * 5 // 4
        forward = np.full(size, _BASE, np.uint64).cumprod()
        backward = np.full(size, pow(_BASE, -1, 1 << 64), np.uint64).cumprod() * np.uint64(_BASE)
        powers = _powers = (forward, backward)
    return powers
