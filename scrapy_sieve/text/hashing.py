"""Hashes any number of spans of a text at once."""

import numpy as np

from .arrays import Codes, Hashes, Positions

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
