"""Which figures of a new text are swapped for the old text's, and which are simply new."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from ...text.arrays import Flags
from .alignment import Edit
from .figures import Figure, agrees, figures, has_numeral, readings, value
from .lazy import lazy
from .passage import Passage, Span

_JOINER = re.compile(r"[年月日号时点分/:.-]|,? |(?:st|nd|rd|th)(?: of|,)? ")
_UNSETTLED = re.compile(b"\1(?:\0{0,8}\1)*")
_MARGIN = 7  # units, enough to hold the rest of a date
_CONTEXT = 6  # in size, on each side
_SAME_PLACE = 4  # the size of shared context that makes two figures rivals
_MOST_RIVALS = 8
_LONGEST_GROUP = 6


class Group(NamedTuple):
    """A figure, or several that belong together as the parts of a date do, and the units they cover."""

    figures: list[Figure]
    start: int
    end: int


class FigureChanges:
    """Only the figures that touch an unsettled unit can have changed."""

    def __init__(self, new: Passage, old: Passage, unsettled: Flags, edits: list[Edit]) -> None:
        self._edits, self._edit_ends = edits, [edit.end for edit in edits]
        self._new, self._old, self._with_glyphs = new, old, new.is_mostly_glyphs
        marks = unsettled.tobytes()
        suspects = {
            group.start: group
            for stretch in _UNSETTLED.finditer(marks)
            if has_numeral(Span(new, *stretch.span()).widened(1).spelling(), with_glyphs=self._with_glyphs)
            for group in self._groups(new, *stretch.span())
            if marks.find(1, group.start, group.end) >= 0
        }
        self._suspects = [(group, all(map(self._is_in_old, group.figures))) for group in suspects.values()]
        self.added = [
            new.spelling(group.start, group.end)
            for group, is_known in self._suspects
            if not is_known and _is_definite(group)
        ]

    def swapped(self) -> Iterator[tuple[str, str]]:
        """Each old figure with the new one that took its place."""
        for group, is_known in self._suspects:
            if rival := self._replaced(group) or self._rival(group, is_known):
                yield self._old.spelling(rival.start, rival.end), self._new.spelling(group.start, group.end)

    def _groups(self, passage: Passage, start: int, end: int) -> list[Group]:
        """The groups in and around some units."""
        first = passage.starts.data[max(0, start - _MARGIN)]
        last = passage.ends.data[min(passage.length, end + _MARGIN) - 1]
        runs: list[list[Figure]] = []
        for figure in figures(passage.text, first, last, with_glyphs=self._with_glyphs):
            joined = runs and _JOINER.fullmatch(passage.text, runs[-1][-1].end, figure.start)
            if joined and len(runs[-1]) < _LONGEST_GROUP:
                runs[-1].append(figure)
            else:
                runs.append([figure])
        return [Group(run, passage.unit_at(run[0].start), passage.unit_at(run[-1].end)) for run in runs]

    def _is_in_old(self, figure: Figure) -> bool:
        if self._old.has_token(figure.spelling):
            return True
        text, by_value, values = self._new.text, self._old_figures, self._old_values
        if any(amount in by_value for amount in readings(figure, text)):
            return True
        middle = bisect_left(values, value(figure.spelling))
        return any(
            agrees(figure, text, by_value[v], self._old.text) for v in values[max(0, middle - 2) : middle + 2]
        )

    @lazy
    def _old_figures(self) -> dict[float, Figure]:
        text = self._old.text
        return {value(f.spelling): f for f in figures(text, 0, len(text), with_glyphs=self._with_glyphs)}

    @lazy
    def _old_values(self) -> list[float]:
        return sorted(self._old_figures)

    def _replaced(self, group: Group) -> Group | None:
        """The one old figure of a small edit, where this is the one new figure and says otherwise."""
        number = bisect_left(self._edit_ends, group.start + 1)
        if number == len(self._edits) or (edit := self._edits[number]).start >= group.end:
            return None
        if max(edit.end - edit.start, edit.old_end - edit.old_start) > group.end - group.start + 2:
            return None
        nearby = self._groups(self._old, edit.old_start, edit.old_end)
        inside = [other for other in nearby if edit.old_start < other.end and other.start < edit.old_end]
        if len(inside) != 1 or any(_same(group, self._new.text, other, self._old.text) for other in nearby):
            return None
        return inside[0] if _is_definite(group) and _is_definite(inside[0]) else None

    def _rival(self, group: Group, is_known: bool) -> Group | None:
        """The old figure that stands in this one's place and says otherwise."""
        best, best_fit = None, (2 * _SAME_PLACE if is_known else _SAME_PLACE) - 0.5
        for other in self._groups_with_same_neighbours(group):
            fit = _shared_context(self._new, group, self._old, other)
            if fit + 1 < best_fit:
                continue
            if _same(group, self._new.text, other, self._old.text):
                best, best_fit = None, fit + 1
            elif fit > best_fit:
                best, best_fit = other, fit
        return best

    def _groups_with_same_neighbours(self, group: Group) -> Iterator[Group]:
        new, old = self._new, self._old
        if group.start >= 2:
            for place in islice(old.places_of_pair(new.pairs.data[group.start - 2]), _MOST_RIVALS):
                if (start := place + 2) < old.length:
                    yield from (
                        other for other in self._groups(old, start, start + 1) if other.start == start
                    )
        if group.end + 2 <= new.length:
            for end in islice(old.places_of_pair(new.pairs.data[group.end]), _MOST_RIVALS):
                yield from (other for other in self._groups(old, end - 1, end) if other.end == end)


def _is_definite(group: Group) -> bool:
    """Small numbers in words are often no figures at all: 一些, "one of", "may"."""
    return any(figure.spelling[0].isdigit() or value(figure.spelling) > 12 for figure in group.figures)


def _same(group: Group, text: str, other: Group, old_text: str) -> bool:
    if _shape(group, text) == _shape(other, old_text):
        return all(agrees(a, text, b, old_text) for a, b in zip(group.figures, other.figures, strict=True))
    # Another style of date: the shorter must be part of the longer.
    matches = [[agrees(a, text, b, old_text) for b in other.figures] for a in group.figures]
    return all(map(any, matches)) or all(map(any, zip(*matches, strict=True)))


def _shape(group: Group, text: str) -> list[str]:
    return [text[first.end : second.start] for first, second in pairwise(group.figures)]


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
