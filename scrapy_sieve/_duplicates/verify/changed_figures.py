"""Which figures of a new text are swapped for the old text's, and which are simply new."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from ..._text.arrays import Flags
from .alignment import Block, Edit
from .figures import (
    DOWN,
    LOSS,
    MONTHS,
    UP,
    Figure,
    Numerals,
    agrees,
    are_apart,
    readings,
    sign_of,
    units_of,
    value,
)
from .passage import SENTENCE_BREAK, Passage, Span, lazy

_JOINER = re.compile(r"[年月日号时点分/:.-]|,? |(?:st|nd|rd|th)(?: of|,)? ")
_DATE_PART = re.compile("年|日(?![元圆])")
_UNSETTLED = re.compile(b"\1(?:\0{0,8}\1)*")
_SYMBOL = re.compile(
    rf"[-–+<>≤≥$€£¥₩₽₹‰({UP}{DOWN}](?:(?<!\()(?=.?[0-9])|(?<=[‰{UP}{DOWN}]|{LOSS})|(?<=[a-d][-+])(?![a-z]))"
)
_GRADE = re.compile(r"[a-d]{1,3}[-+]?(?![a-z0-9])")  # such as the credit rating AA-
_OPPOSITES = ({"-", "+"}, {"<", ">"}, {"by", "to"})
_SIGN_WORD = re.compile(r"(?:[\W负]|零下|minus|negative)+$")
# The main amount, the bracket, and at most some words for "which is about".
_CONVERSION = re.compile(
    r"([0-9])[^0-9(),。\n]{0,24}\("
    r"(?:[^0-9()]{0,10}[约合币元,]|(?:about|around|roughly|or) )?[a-z]{0,2}[$€£¥]?$"
)
_MARGIN = 7  # units, enough to hold the rest of a date
_CONTEXT = 10  # in size, on each side
_SAME_PLACE = 6  # the size of shared context that makes two figures rivals
_SAME_PLACE_IF_KNOWN = 10
_MOST_RIVALS = 8
_LONGEST_GROUP = 6


class Group(NamedTuple):
    """A figure, or several that belong together as the parts of a date do, and the units they cover."""

    figures: list[Figure]
    start: int
    end: int


class Swap(NamedTuple):
    """Some units of the new text, and those of the old text that they take the place of."""

    new: Span
    old: Span


class FigureChanges:
    def __init__(self, new: Passage, old: Passage, blocks: list[Block]) -> None:
        self._new, self._old, self._blocks = new, old, blocks
        self._numerals = {side: Numerals(side, with_glyphs=new.is_mostly_glyphs) for side in (new, old)}

    def is_known(self, unit: int) -> bool:
        """Whether the old text has the figure at a unit of the new one."""
        figure = self._figure_at(self._new, unit)
        return figure is None or self.is_in_old(figure, self._new.text)

    def swapped(self, edits: list[Edit], copied: Flags) -> Iterator[Swap]:
        """Figures that stand where one of another value, sign or unit stood."""
        enclosed = sorted(edit for edit in edits if edit.enclosed)
        for group in self._suspects(edits, copied):
            if rival := self._replaced(group, enclosed) or self._rival(group):
                yield Swap(Span(self._new, group.start, group.end), Span(self._old, rival.start, rival.end))
        yield from self.requalified(edits)

    def requalified(self, edits: list[Edit]) -> Iterator[Swap]:
        """Figures and grades that keep their place and value, but have another sign or unit."""
        for unit, old_unit in dict.fromkeys(self._beside_changes(edits)):
            in_both = 0 <= unit < self._new.length and 0 <= old_unit < self._old.length
            if in_both and (swap := self._regraded(unit, old_unit) or self._requalified(unit, old_unit)):
                yield swap

    def in_other_units(self) -> Iterator[Swap]:
        """Figures that the old text has too, wherever they stand, but only ever in another unit."""
        text, old_text = self._new.text, self._old.text
        for ours in self._numerals[self._new].figures(0, self._new.length):
            is_count = ours.spelling[0].isdigit() and not _DATE_PART.match(text, ours.end)
            if is_count and (units := units_of(ours, text)):
                twins = self._old_figures.get(value(ours.spelling), [])[:_MOST_RIVALS]
                twins = [twin for twin in twins if not _DATE_PART.match(old_text, twin.end)]
                if twins and all(are_apart(units, units_of(twin, old_text)) for twin in twins):
                    yield self._swap(ours, twins[0])

    def differ(self, new: Span, old: Span) -> bool:
        """Whether two spans have as many figures as each other, and one of them says otherwise."""
        ours, theirs = (self._numerals[side].figures(start, end) for side, start, end in (new, old))
        return len(ours) == len(theirs) and not _agree(ours, self._new.text, theirs, self._old.text)

    def are_conversions(self, new: Span, old: Span) -> bool:
        """Each outlet adds an amount in its own readers' currency or unit, in brackets after the real one."""
        units = []
        for passage, start, end in (new, old):
            text = passage.text
            first = next(iter(self._numerals[passage].figures(start, min(passage.length, end + 2))), None)
            if not (first and (before := _CONVERSION.search(text, max(0, first.start - 36), first.start))):
                return False
            main = self._figure_at(passage, passage.unit_at(before.end(1)) - 1)
            units.append(units_of(first, text))
            if not (main and are_apart(units_of(main, text), units[-1])):
                return False
        return are_apart(*units)

    def _beside_changes(self, edits: list[Edit]) -> Iterator[tuple[int, int]]:
        """Matching units of the two texts, where a figure may have gained another sign or unit."""
        for edit in edits:
            yield edit.start - 1, edit.old_start - 1
            yield edit.start, edit.old_start
            yield edit.end, edit.old_end
        ours, theirs = (
            [side.unit_at(found.start()) for found in _SYMBOL.finditer(side.text)]
            for side in (self._new, self._old)
        )
        for start, end, shift in self._blocks if ours or theirs else ():
            marked = ours[bisect_left(ours, start) : bisect_left(ours, end + 1)]
            marked += [
                u - shift
                for u in theirs[bisect_left(theirs, start + shift) : bisect_left(theirs, end + shift + 1)]
            ]
            for unit in dict.fromkeys(marked):
                yield from ((at, at + shift) for at in (unit - 1, unit) if start <= at < end)

    def _regraded(self, unit: int, old_unit: int) -> Swap | None:
        if not (self._new.capitals.data[unit] and self._old.capitals.data[old_unit]):
            return None
        swap = Swap(Span(self._new, unit, unit + 1), Span(self._old, old_unit, old_unit + 1))
        ours, theirs = (_GRADE.match(side.text, side.starts[at]) for side, at, _ in swap)
        return swap if ours and theirs and ours[0] != theirs[0] else None

    def _requalified(self, unit: int, old_unit: int) -> Swap | None:
        text, old_text = self._new.text, self._old.text
        if not (self._is_by_numeral(self._new, unit) and self._is_by_numeral(self._old, old_unit)):
            return None
        if _surroundings(self._new, unit) == _surroundings(self._old, old_unit):
            return None
        ours = self._figure_at(self._new, unit)
        theirs = ours and self._figure_at(self._old, old_unit)
        if not (ours and theirs and value(ours.spelling)):
            return None
        # A bracket may cut a figure off from its scale: ($3.1) million.
        is_cut = ours.spelling.split()[0] == theirs.spelling.split()[0]
        if not is_cut and value(ours.spelling) != value(theirs.spelling):
            return None
        signs = {sign_of(ours, text), sign_of(theirs, old_text)}
        is_definite = ours.spelling[0].isdigit() or value(ours.spelling) > 1
        # "Fell 5%" may become "-5%", so a minus that comes or goes counts only after the same word.
        is_flipped = signs in _OPPOSITES or (
            "-" in signs and len(signs) > 1 and self._follow_alike(ours, theirs)
        )
        is_other = is_flipped or are_apart(units_of(ours, text), units_of(theirs, old_text))
        return self._swap(ours, theirs) if is_definite and is_other else None

    def _swap(self, ours: Figure, theirs: Figure) -> Swap:
        sides = (self._new, ours), (self._old, theirs)
        return Swap(
            *(Span(side, side.unit_at(at.start), side.unit_at(at.end)).widened(1) for side, at in sides)
        )

    def _follow_alike(self, ours: Figure, theirs: Figure) -> bool:
        leads = [
            side.text[max(0, at.start - 24) : at.start]
            for side, at in ((self._new, ours), (self._old, theirs))
        ]
        is_other_dash = all(lead.endswith(tuple("-–—~")) for lead in leads)
        return not is_other_dash and len({_SIGN_WORD.sub("", lead)[-2:] for lead in leads}) == 1

    def _is_by_numeral(self, passage: Passage, unit: int) -> bool:
        return self._numerals[passage].any_in(unit - 2, unit + 1)

    def _figure_at(self, passage: Passage, unit: int) -> Figure | None:
        """The figure that covers a unit, or else ends just before it."""
        at, near = passage.starts[unit], self._figures_around(passage, unit, unit + 1)
        return next((figure for figure in reversed(near) if figure.start <= at <= figure.end + 1), None)

    def _suspects(self, edits: list[Edit], copied: Flags) -> Iterator[Group]:
        """Only a figure that is not copied whole can have another value."""
        unsettled = ~copied
        # A figure beside an edit may have lost its scale, and one inside it may be copied from elsewhere.
        for edit in edits:
            if self._numerals[self._old].any_in(edit.old_start, edit.old_end):
                unsettled[max(0, edit.start - 1) : edit.end + 1] = True
        marks = unsettled.tobytes()
        for stretch in _UNSETTLED.finditer(marks):
            if self._numerals[self._new].any_in(stretch.start() - 1, stretch.end() + 1):
                groups = self._groups(self._new, *stretch.span())
                yield from (group for group in groups if marks.find(1, group.start, group.end) >= 0)

    def _figures_around(self, passage: Passage, start: int, end: int) -> list[Figure]:
        return self._numerals[passage].figures(max(0, start - _MARGIN), min(passage.length, end + _MARGIN))

    def _groups(self, passage: Passage, start: int, end: int) -> list[Group]:
        """The groups in and around some units."""
        runs: list[list[Figure]] = []
        for figure in self._figures_around(passage, start, end):
            joined = runs and _JOINER.fullmatch(passage.text, runs[-1][-1].end, figure.start)
            if joined and len(runs[-1]) < _LONGEST_GROUP:
                runs[-1].append(figure)
            else:
                runs.append([figure])
        return [Group(run, passage.unit_at(run[0].start), passage.unit_at(run[-1].end)) for run in runs]

    def is_in_old(self, figure: Figure, text: str) -> bool:
        if self._old.has_token(figure.spelling):
            return True
        by_value, values = self._old_figures, self._old_values
        if any(amount in by_value for amount in readings(figure, text)):
            return True
        middle = bisect_left(values, value(figure.spelling))
        return any(
            agrees(figure, text, by_value[v][-1], self._old.text)
            for v in values[max(0, middle - 2) : middle + 2]
        )

    @lazy
    def _old_figures(self) -> dict[float, list[Figure]]:
        by_value: dict[float, list[Figure]] = {}
        for figure in self._numerals[self._old].figures(0, self._old.length):
            by_value.setdefault(value(figure.spelling), []).append(figure)
        return by_value

    @lazy
    def _old_values(self) -> list[float]:
        return sorted(self._old_figures)

    def _replaced(self, group: Group, edits: list[Edit]) -> Group | None:
        """The one old figure of a small edit, where this is the one new figure and says otherwise."""
        number = bisect_left(edits, group.start + 1, key=lambda edit: edit.end)
        if number == len(edits) or (edit := edits[number]).start >= group.end:
            return None
        if max(edit.end - edit.start, edit.old_end - edit.old_start) > group.end - group.start + 2:
            return None
        nearby = self._groups(self._old, edit.old_start, edit.old_end)
        inside = [other for other in nearby if edit.old_start < other.end and other.start < edit.old_end]
        if len(inside) != 1 or any(_same(group, self._new.text, other, self._old.text) for other in nearby):
            return None
        return inside[0] if _is_definite(group) and _is_definite(inside[0]) else None

    def _rival(self, group: Group) -> Group | None:
        """The old figure that stands in this one's place and says otherwise."""
        best, best_fit = None, _SAME_PLACE - 0.5
        for other in self._groups_with_same_neighbours(group):
            fit = _shared_context(self._new, group, self._old, other)
            if fit + 1 < best_fit:
                continue
            if _same(group, self._new.text, other, self._old.text):
                best, best_fit = None, fit + 1
            elif fit > best_fit:
                best, best_fit = other, fit
        # A figure that the old text has elsewhere needs a closer fit.
        is_known = best and all(self.is_in_old(figure, self._new.text) for figure in group.figures)
        return None if is_known and best_fit < _SAME_PLACE_IF_KNOWN else best

    def _groups_with_same_neighbours(self, group: Group) -> Iterator[Group]:
        new, old, numerals = self._new, self._old, self._numerals[self._old]
        if group.start >= 2:
            for place in islice(old.places_of_pair(new.pairs.data[group.start - 2]), _MOST_RIVALS):
                if numerals.any_in(place + 1, (start := place + 2) + 1) and start < old.length:
                    yield from (
                        other for other in self._groups(old, start, start + 1) if other.start == start
                    )
        if group.end + 2 <= new.length:
            for end in islice(old.places_of_pair(new.pairs.data[group.end]), _MOST_RIVALS):
                if numerals.any_in(end - 2, end):
                    yield from (other for other in self._groups(old, end - 1, end) if other.end == end)


def _surroundings(passage: Passage, unit: int) -> str:
    """All the text that can bear on the sign and the unit of a figure here."""
    first, last = max(0, unit - _MARGIN), unit + _MARGIN
    end = passage.starts[last] if last < passage.length else None
    return passage.text[passage.ends[first - 1] if first else 0 : end]


def _is_definite(group: Group) -> bool:
    """Some numbers in words are often no figures at all: 一些, "one of", "may"."""
    spellings = (figure.spelling for figure in group.figures)
    return any(each[0].isdigit() or (value(each) > 1 and each != "may") for each in spellings)


def _same(group: Group, text: str, other: Group, old_text: str) -> bool:
    if _shape(group, text) == _shape(other, old_text):
        return _agree(group.figures, text, other.figures, old_text)
    # Another style of date: the shorter must be part of the longer.
    matches = [[agrees(a, text, b, old_text) for b in other.figures] for a in group.figures]
    return all(map(any, matches)) or all(map(any, zip(*matches, strict=True)))


def _agree(ours: list[Figure], text: str, theirs: list[Figure], old_text: str) -> bool:
    """One by one. A month's name may stand before or after its day, so months are put first."""
    ours, theirs = (sorted(each, key=lambda figure: figure.spelling not in MONTHS) for each in (ours, theirs))
    return all(agrees(a, text, b, old_text) for a, b in zip(ours, theirs, strict=True))


def _shape(group: Group, text: str) -> list[str]:
    return [text[first.end : second.start] for first, second in pairwise(group.figures)]


def _shared_context(new: Passage, group: Group, old: Passage, other: Group) -> float:
    """The size of the units that two figures share around them. One side alone counts for less."""
    stems, old_stems, glyphs = new.stems.data, old.stems.data, new.glyphs.data
    sides, breaks, old_breaks = [], new.breaks.data, old.breaks.data
    for at, old_at, step in ((group.start - 1, other.start - 1, -1), (group.end, other.end, 1)):
        size = 0
        while size < _CONTEXT:
            ends = breaks[at + (step < 0)] >= SENTENCE_BREAK
            old_ends = old_breaks[old_at + (step < 0)] >= SENTENCE_BREAK
            if ends or old_ends or stems[at] != old_stems[old_at]:
                size += ends and old_ends
                break
            size += 1 if glyphs[at] else 2
            at, old_at = at + step, old_at + step
        sides.append(size)
    return sum(sides) if all(sides) else 0.6 * sum(sides)
