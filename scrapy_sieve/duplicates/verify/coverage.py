"""How much of a new text's vocabulary an old text has, in whatever order and wording."""

import numpy as np

from ...text.arrays import Flags, Positions, bounds_of, members, run_bounds, steps
from ...text.lexicon import COMMON_WEIGHT
from ...text.tags import TAG_NUMBER
from .lazy import lazy
from .passage import Passage

_WINDOW = 2400  # in size; about the most of an article that a short summary draws on
_KEY_USES = 3


class Coverage:
    """The new text against some units of the old one."""

    def __init__(self, new: Passage, old: Passage, start: int, end: int) -> None:
        self._new, self._old, self._units = new, old, slice(start, end)

    @staticmethod
    def is_one_stretch(old: Passage) -> bool:
        return old.size <= _WINDOW

    @classmethod
    def closest(cls, new: Passage, old: Passage, weights: Positions) -> "Coverage":
        """Against the stretch that fits best, so that a long old text gains nothing by its length."""
        step = max(_WINDOW, 4 * new.size) * old.length // max(1, old.size) // 2
        stretches = (
            cls(new, old, start, start + 2 * step) for start in range(0, max(1, old.length - step), step)
        )
        return max(stretches, key=lambda stretch: int(weights @ stretch.found_words))

    @lazy
    def found_units(self) -> Flags:
        return members(self._new.stems, self._old.stems[self._units])

    @lazy
    def found_words(self) -> Flags:
        """A word of glyphs is found if half its pairs of glyphs are. Figures are compared elsewhere."""
        new = self._new
        firsts = new.word_bounds[:-1]
        found: Flags = self.found_units.take(firsts, mode="clip")
        if len(firsts) < new.length:
            inner = steps(new.word_bounds) - 1
            pairs = bounds_of(members(new.pairs, self._old.pairs[self._units]))
            found &= 2 * (pairs.take(firsts + inner, mode="clip") - pairs.take(firsts, mode="clip")) >= inner
        found |= new.outline.tags == TAG_NUMBER["m"]
        return found

    @lazy
    def key_recall(self) -> float:
        """How much the new text has of the terms that the old one keeps coming back to."""
        new, old = self._new, self._old
        ours, theirs = (
            (new.pairs, old.pairs)
            if new.is_mostly_glyphs
            else (new.stems, old.stems[old.unit_weights > COMMON_WEIGHT])
        )
        theirs = np.sort(theirs)
        bounds = run_bounds(theirs)
        uses = steps(bounds)
        key = uses >= _KEY_USES
        return float(uses[key] @ members(theirs[bounds[:-1][key]], ours) + 1) / float(uses[key].sum() + 2)
