"""Which figures of a new text are swapped for the old text's, and which are simply new."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..text.arrays import Flags
from .figures import Figure, agrees, figures, readings, value
from .passage import Passage

_JOINER = re.compile(r"[年月日号时点分/:.-]|,? |(?:st|nd|rd|th)(?: of|,)? ")
_CONTEXT = 6  # units looked at on each side
_SAME_PLACE = 4  # the size of shared context that makes two figures rivals
_MOST_RIVALS = 12
_LONGEST_GROUP = 6


class Group(NamedTuple):
    """A figure, or several that belong together as the parts of a date do, and the units they cover."""

    figures: list[Figure]
    start: int
    end: int


class FigureChanges(NamedTuple):
    swapped: list[tuple[str, str]]
    added: list[Group]
    confirmed: int


def figure_changes(new: Passage, old: Passage, unsettled: Flags) -> FigureChanges:
    """Only the figures that touch an unsettled unit can have changed."""
    marks = unsettled.tobytes()
    found = _groups(new, new.is_mostly_glyphs)
    suspects = [group for group in found if marks.find(1, group.start, group.end) >= 0]
    swapped, added = [], []
    if suspects:
        known = _OldFigures(old, _groups(old, new.is_mostly_glyphs))
        for group in suspects:
            is_known = all(known.holds(figure, new.text) for figure in group.figures)
            if rival := known.rival(group, new, is_known):
                swapped.append((old.spelling(rival.start, rival.end), new.spelling(group.start, group.end)))
            elif not is_known and _is_definite(group):
                added.append(group)
    return FigureChanges(swapped, added, sum(map(_is_definite, found)) - len(swapped) - len(added))


def _is_definite(group: Group) -> bool:
    """Small numbers in words are often no figures at all: 一些, "one of", "may"."""
    return any(figure.spelling[0].isdigit() or value(figure.spelling) > 12 for figure in group.figures)


def _groups(passage: Passage, with_glyphs: bool) -> list[Group]:
    runs: list[list[Figure]] = []
    end = -9
    for figure in figures(passage.text, with_glyphs=with_glyphs):
        joined = figure.start - end < 7 and _JOINER.fullmatch(passage.text, end, figure.start)
        if joined and len(runs[-1]) < _LONGEST_GROUP:
            runs[-1].append(figure)
        else:
            runs.append([figure])
        end = figure.end
    units = passage.units_at([edge for run in runs for edge in (run[0].start, run[-1].end)]).tolist()
    return [group for group in map(Group, runs, units[::2], units[1::2]) if group.start < group.end]


class _OldFigures:
    def __init__(self, passage: Passage, groups: list[Group]) -> None:
        self._passage = passage
        self._by_value = {value(figure.spelling): figure for group in groups for figure in group.figures}
        self._values = sorted(self._by_value)
        self._by_neighbours: defaultdict[bytes, list[Group]] = defaultdict(list)
        for group in groups:
            for key in _neighbours(passage, group):
                self._by_neighbours[key].append(group)

    def holds(self, figure: Figure, text: str) -> bool:
        for amount in readings(figure, text):
            if amount in self._by_value:
                return True
        middle = bisect_left(self._values, value(figure.spelling))
        closest = (self._by_value[amount] for amount in self._values[max(0, middle - 2) : middle + 2])
        return any(agrees(figure, text, other, self._passage.text) for other in closest)

    def rival(self, group: Group, new: Passage, is_known: bool) -> Group | None:
        """The old figure that stands in this one's place and says otherwise."""
        best, best_fit = None, (2 * _SAME_PLACE if is_known else _SAME_PLACE) - 0.5
        for key in _neighbours(new, group):
            for other in self._by_neighbours.get(key, ())[:_MOST_RIVALS]:
                fit = _shared_context(new, group, self._passage, other)
                if self._same(group, new.text, other):
                    if fit + 1 >= best_fit:
                        best, best_fit = None, fit + 1
                elif fit > best_fit:
                    best, best_fit = other, fit
        return best

    def _same(self, group: Group, text: str, other: Group) -> bool:
        old_text = self._passage.text
        if _shape(group, text) == _shape(other, old_text):
            return all(
                agrees(a, text, b, old_text) for a, b in zip(group.figures, other.figures, strict=True)
            )
        # Another style of date: the shorter must be part of the longer.
        matches = [[agrees(a, text, b, old_text) for b in other.figures] for a in group.figures]
        return all(map(any, matches)) or all(map(any, zip(*matches, strict=True)))


def _shape(group: Group, text: str) -> list[str]:
    return [
        text[first.end : second.start]
        for first, second in zip(group.figures, group.figures[1:], strict=False)
    ]


def _neighbours(passage: Passage, group: Group) -> Iterator[bytes]:
    before = passage.stems.data[max(0, group.start - 2) : group.start].tobytes()
    after = passage.stems.data[group.end : group.end + 2].tobytes()
    return iter((b"<" + before, b">" + after))


def _shared_context(new: Passage, group: Group, old: Passage, other: Group) -> float:
    """The size of the units that two figures share around them. One side alone counts for less."""
    stems, old_stems, glyphs = new.stems.data, old.stems.data, new.glyphs.data
    sides = []
    for at, old_at, step in ((group.start - 1, other.start - 1, -1), (group.end, other.end, 1)):
        size = 0
        while size < _CONTEXT:
            inside, old_inside = 0 <= at < new.length, 0 <= old_at < old.length
            if not (inside and old_inside and stems[at] == old_stems[old_at]):
                size += not inside and not old_inside
                break
            size += 1 if glyphs[at] else 2
            at, old_at = at + step, old_at + step
        sides.append(size)
    return sum(sides) if all(sides) else 0.6 * sum(sides)
