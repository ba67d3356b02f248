"""Array types, and the few array idioms that every step shares."""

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
