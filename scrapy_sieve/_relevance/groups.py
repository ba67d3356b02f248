"""Groups a sample by meaning. How dense seeds are in an article's groups tells more than its own seeds do."""

import numpy as np

from .vectors import DIMENSIONS, Floats, unit

_COUNTS = (6, 10, 16, 24, 36, 54)  # of groups, in one grouping each
_AXES, _ROUNDS, _SHARPNESS, _FITTED_EXAMPLES = 32, 10, 20, 1200
_RIDGE, _MERIT_BY_LIKENESS = 0.04, 6


class Groups:
    """Soft spherical k-means, from coarse to fine. The groups serve every topic alike."""

    def __init__(self, meanings: Floats) -> None:
        size = len(meanings)
        self.centred = meanings - meanings.sum(axis=0) / max(size, 1)
        spreads, axes = np.linalg.eigh(self.centred.T @ self.centred / (size + 1))
        self._whitening = axes / (spreads + _RIDGE) @ axes.T
        counts = [min(count, max(2 + n, size // (14 - n))) for n, count in enumerate(_COUNTS)]
        self._firsts, self._grouping = np.cumsum([0, *counts[:-1]]), np.arange(len(counts)).repeat(counts)
        points = unit(self.centred @ axes[:, DIMENSIONS - _AXES :])
        fitted = points[:_FITTED_EXAMPLES]
        centres = np.resize(fitted, (sum(counts), _AXES))
        for _ in range(_ROUNDS - 1):
            centres = unit(self._join(centres, fitted) @ fitted)
        self._members = self._join(centres, points)
        self._sizes = self._members.sum(axis=1) + 1

    def company(self, seeds: Floats, likeness: Floats) -> Floats:
        """Return four rows, with a value for each example.

        They are the standing of its coarse groups and of its fine ones, where the group that best fits the
        seeds has 1, and then its groups' mean seed score and mean likeness.
        """
        densities = (self._members @ seeds + seeds.sum() / (len(seeds) + 1)) / self._sizes
        kinships = self._members @ likeness / self._sizes
        merits = (densities + 0.003) * np.exp(_MERIT_BY_LIKENESS * kinships)
        standings = 2 * merits / np.maximum.reduceat(merits, self._firsts)[self._grouping]
        is_fine = self._grouping >= len(_COUNTS) // 2
        by_group = np.array([standings * ~is_fine, standings * is_fine, densities, kinships], np.float32)
        return by_group / len(_COUNTS) @ self._members

    def direction(self, values: Floats) -> Floats:
        """Return the direction of meaning in which the examples' values rise, by ridge regression."""
        return unit(self._whitening @ (values @ self.centred))

    def _join(self, centres: Floats, points: Floats) -> Floats:
        """Return how far each point belongs to each group. That adds up to 1 in each grouping."""
        members: Floats = np.exp(_SHARPNESS * centres @ points.T)
        for grouping in np.split(members, self._firsts[1:]):
            grouping /= grouping.sum(axis=0)
        return members
