"""Measures what a new text shares with an old one and what it adds. Nothing here decides."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..text.arrays import Codes, Flags, Hashes, Positions, bounds_of, run_bounds
from ..text.characters import DIGIT
from ..text.tags import TAG_NUMBER
from ..text.wordlists import packaged_pattern
from .alignment import Block, align, edits
from .figure_changes import FigureChanges, figure_changes
from .passage import CLAUSE_BREAK, SENTENCE_BREAK, Passage
from .wording import NAME_TAGS, Change, classify

_CREDIT = packaged_pattern(__file__, "credits.txt")
_NOTICE = packaged_pattern(__file__, "notices.txt")
_DEVELOPMENT = packaged_pattern(__file__, "developments.txt")
_LONGEST_EDIT = 10  # units
_LONGEST_CREDIT = 45  # in size
_LEAD = 160  # in size
_WINDOW = 2400  # in size; about the most of an article that a short summary draws on
_SHORTEST_SENTENCE = 12  # in size


class Swap(NamedTuple):
    kind: Change
    old: str
    new: str
    unit: int


class Sentence(NamedTuple):
    start: int
    end: int
    novelty: float
    """The weight of its words that the old text lacks, in units of one rare word."""
    novel_share: float


class Evidence:
    """Each measure is taken when first asked for, since most pairs are settled by a few."""

    def __init__(
        self,
        new: Passage,
        old: Passage,
        recurring_clauses: Callable[[], Codes],
        *,
        adds_must_keep_word: bool = False,
    ) -> None:
        self.new, self.old, self.adds_must_keep_word = new, old, adds_must_keep_word
        self._recurring_clauses = recurring_clauses
        self.length_ratio = new.size / max(1, old.size)

    @cached_property
    def blocks(self) -> list[Block]:
        return align(self.new, self.old)

    @cached_property
    def shared(self) -> Flags:
        """By unit of the new text: whether it lies in a run that the old text has too."""
        shared = np.zeros(self.new.length, bool)
        for block in self.blocks:
            shared[block.start : block.end] = True
        return shared

    @cached_property
    def overlap(self) -> float:
        """The share of the new text that is copied."""
        return sum(block.end - block.start for block in self.blocks) / max(1, self.new.length)

    @property
    def is_verbatim(self) -> bool:
        """Whether the new text is one unbroken piece of the old, cut at clause borders."""
        if self.overlap < 1 or len(self.blocks) > 1:
            return False
        return not any(edits(self.blocks, self.new, self.old, _LONGEST_EDIT))

    @cached_property
    def furniture(self) -> Flags:
        """By unit: bylines, captions, adverts and disclaimers around what is not copied."""
        new, marked = self.new, np.zeros(self.new.length, bool)
        for start, end in self._unshared_stretches():
            first, last = int(new.starts[start]), int(new.ends[end - 1])
            for pattern, strength in ((_CREDIT, CLAUSE_BREAK), (_NOTICE, SENTENCE_BREAK)):
                for match in pattern.finditer(new.text, max(0, first - 1), last + 2):
                    opening, close = new.units_at(match.span()).tolist()
                    if opening < new.length and not marked[opening]:
                        low, high = new.clause_start(opening, strength), new.clause_end(close, strength)
                        if strength == CLAUSE_BREAK:
                            low, high = (
                                max(low, opening - _LONGEST_CREDIT),
                                min(high, close + _LONGEST_CREDIT),
                            )
                        marked[low:high] = True
        return marked

    @cached_property
    def boilerplate(self) -> Flags:
        """By word: whether its clause recurs across the store."""
        return _members(self.new.outline.clause_keys, self._recurring_clauses())

    @cached_property
    def weights(self) -> Positions:
        """By word: its IDF, or nothing if it is furniture that the old text lacks."""
        weights: Positions = self.new.outline.weights.astype(np.intp)
        weights[self.new.words_in(self.furniture & ~self.shared)] = 0
        return weights

    @cached_property
    def found(self) -> Flags:
        """By word: whether the old text has it anywhere."""
        return self._found_in(0, self.old.length) | (self.new.outline.tags == TAG_NUMBER["m"])

    @cached_property
    def own_weights(self) -> Positions:
        """Boilerplate is neither news nor evidence of copying, unless there is little else."""
        own: Positions = self.weights * ~self.boilerplate
        return own if 8 * own.sum() > self.weights.sum() else self.weights

    @cached_property
    def containment(self) -> float:
        """The share of the new text's own words that lie in copied runs."""
        return _share(self.own_weights, self.new.words_in(self.shared))

    @cached_property
    def coverage(self) -> float:
        """The share of the new text's own words, by weight, that the old text has anywhere."""
        return _share(self.own_weights, self.found)

    @cached_property
    def close_coverage(self) -> float:
        """Coverage by the best stretch of the old text, so that a long one gains nothing by its length."""
        if self.old.size <= _WINDOW:
            return self.coverage
        step = max(_WINDOW, 4 * self.new.size) * self.old.length // self.old.size // 2
        figures = self.new.outline.tags == TAG_NUMBER["m"]
        starts = range(0, max(1, self.old.length - step), step)
        return max(_share(self.own_weights, self._found_in(at, at + 2 * step) | figures) for at in starts)

    @cached_property
    def lead_coverage(self) -> float:
        """The share of the old text's opening that the new text takes up."""
        old = self.old
        end = min(old.length - 1, int(old.sizes.searchsorted(old.sizes[0] + _LEAD)))
        weights = np.where(old.glyphs[:end], 1, old.unit_weights[:end])
        found = np.where(
            old.glyphs[:end],
            _members(old.pairs[:end], self.new.pairs),
            _members(old.stems[:end], self.new.stems),
        )
        return _share(weights, found)

    @cached_property
    def pair_coverage(self) -> float:
        """The share of neighbouring units that are neighbours in the old text too."""
        return float(_members(self.new.pairs, self.old.pairs).mean()) if self.new.length > 1 else 0.0

    @cached_property
    def names(self) -> Flags:
        """By word: whether it looks like the name of a person, place or body."""
        new = self.new
        capital = new.words_in(new.capitals & (new.breaks[:-1] != SENTENCE_BREAK))
        names: Flags = (capital | NAME_TAGS.take(new.outline.tags)) & (self.weights > 0)
        return names

    @cached_property
    def new_names(self) -> list[str]:
        return list(dict.fromkeys(self._spellings(self.names & ~self.found)))

    @cached_property
    def new_words(self) -> list[str]:
        return list(dict.fromkeys(self._spellings(~self.found & (self.weights > 0))))

    @cached_property
    def figures(self) -> FigureChanges:
        unsettled = ~self.shared
        # A figure at the edge of a shared run may have lost a digit group, or come from elsewhere.
        for block in self.blocks:
            unsettled[block.start : block.start + 2 * (block.start > 0)] = True
            unsettled[block.end - 2 * (block.end < self.new.length) : block.end] = True
        return figure_changes(self.new, self.old, unsettled & ~self.furniture)

    @cached_property
    def swaps(self) -> list[Swap]:
        """Words that stand where others stood."""
        new, old, swaps = self.new, self.old, []
        for edit in edits(self.blocks, new, old, _LONGEST_EDIT):
            if not self.furniture[min(edit.start, new.length - 1)] and (kind := classify(edit, new, old)):
                before, after = old.spelling(edit.old_start, edit.old_end), new.spelling(edit.start, edit.end)
                swaps.append(Swap(kind, before, after, edit.start))
        return swaps

    @cached_property
    def sentences(self) -> list[Sentence]:
        """The sentences that are long enough to say something, with what each one adds."""
        new = self.new
        bounds = (new.breaks == SENTENCE_BREAK).nonzero()[0]
        words = new.word_bounds.searchsorted(bounds)
        totals = np.diff(bounds_of(self.weights)[words]).tolist()
        novel = np.diff(bounds_of(self.own_weights * ~self.found)[words]).tolist()
        sizes, edges = np.diff(new.sizes[bounds]).tolist(), bounds.tolist()
        return [
            Sentence(edges[n], edges[n + 1], novel[n] / 176, novel[n] / totals[n])
            for n, size in enumerate(sizes)
            if size >= _SHORTEST_SENTENCE and totals[n]
        ]

    @cached_property
    def reports_development(self) -> bool:
        """Whether an added sentence announces itself as an update."""
        starts = (int(self.new.starts[s.start]) for s in self.sentences if s.novel_share > 0.3)
        return any(_DEVELOPMENT.match(self.new.text, start) for start in starts)

    def _unshared_stretches(self) -> Iterator[tuple[int, int]]:
        """The clauses that are not wholly copied, joined where they touch."""
        new, start, end = self.new, 0, 0
        ends = [0, *(block.end for block in self.blocks)]
        for gap_start, gap_end in zip(
            ends, [*(block.start for block in self.blocks), new.length], strict=True
        ):
            if gap_start < gap_end and gap_end > end:
                if (low := new.clause_start(gap_start)) > end:
                    if start < end:
                        yield start, end
                    start = low
                end = new.clause_end(gap_end)
        if start < end:
            yield start, end

    def _found_in(self, start: int, end: int) -> Flags:
        """A word of several glyphs is found if half of its pairs of glyphs are."""
        new, old = self.new, self.old
        firsts, inner = new.word_bounds[:-1], np.diff(new.word_bounds) - 1
        pairs = bounds_of(_members(new.pairs, old.pairs[start:end]))
        pairs_found = pairs.take(firsts + inner, mode="clip") - pairs.take(firsts, mode="clip")
        alone = _members(new.stems.take(firsts, mode="clip"), old.stems[start:end])
        found: Flags = np.where(inner > 0, 2 * pairs_found >= inner, alone)
        return found

    def _spellings(self, words: Flags) -> Iterator[str]:
        bounds = self.new.word_bounds
        return (self.new.spelling(bounds[word], bounds[word + 1]) for word in words.nonzero()[0])


def _members(values: Hashes | Codes, pool: Hashes | Codes) -> Flags:
    """np.isin, without its fixed costs."""
    if not len(pool):
        return np.zeros(len(values), bool)
    pool = np.sort(pool)
    found: Flags = pool.take(pool.searchsorted(values), mode="clip") == values
    return found


def _share(weights: Positions, chosen: Flags) -> float:
    return float(weights @ chosen) / max(1, int(weights.sum()))
