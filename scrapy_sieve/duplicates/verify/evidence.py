"""What a new text shares with an old one and what it adds. Nothing here decides."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...text.arrays import Codes, Flags, Positions
from ...text.lexicon import RARE_WEIGHT
from .additions import Additions, headline_end, opens_with_own_paragraph
from .alignment import Block, Edit, align, edits
from .coverage import Coverage
from .figure_changes import FigureChanges
from .figures import has_numeral
from .furniture import boilerplate, furniture, is_in_credit
from .lazy import lazy
from .passage import SENTENCE_BREAK, Passage, Span
from .patterns import ScriptPatterns
from .wording import NAME_TAGS, classify
from .wording import Change as Kind

_REPORTING, _CORRECTION = ScriptPatterns("reporting.txt"), ScriptPatterns("corrections.txt")
_LEAST_OWN_SHARE = 1 / 8
FEW_REWORDINGS = 2
_LONGEST_TRADE = 4  # units


class Swap(NamedTuple):
    kind: Kind
    old: str
    new: str


class Change(NamedTuple):
    """A fact of the old text, and what the new text has in its place."""

    kind: str
    old: str
    new: str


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

    # The wording that is copied

    @lazy
    def blocks(self) -> list[Block]:
        return align(self.new, self.old)

    @lazy
    def edits(self) -> list[Edit]:
        return list(edits(self.blocks, self.new, self.old))

    @lazy
    def copied(self) -> Flags:
        """By unit of the new text."""
        copied = np.zeros(self.new.length, bool)
        for block in self.blocks:
            copied[block.start : block.end] = True
        return copied

    @lazy
    def overlap(self) -> float:
        """The share of the new text that is copied."""
        return sum(block.end - block.start for block in self.blocks) / max(1, self.new.length)

    @property
    def is_verbatim(self) -> bool:
        """Whether the new text is one unbroken piece of the old, with no word cut off its ends."""
        return self.overlap == 1 and len(self.blocks) == 1 and not self.edits

    @property
    def has_old_opening(self) -> bool:
        return any(block.start + block.shift == 0 for block in self.blocks)

    @lazy
    def containment(self) -> float:
        """Like overlap, but by weight, without furniture and boilerplate, and with traded words."""
        held = self.copied.copy()
        for edit in self.edits:
            if edit.enclosed and edit.end - edit.start <= min(
                _LONGEST_TRADE, 2 * (edit.old_end - edit.old_start)
            ):
                held[edit.start : edit.end] = True
        return _share(self.weights, self.new.words_in(held))

    # The words that count

    @lazy
    def furniture(self) -> Flags:
        """By unit."""
        return furniture(self.new, self.blocks, self.copied)

    @lazy
    def weights(self) -> Positions:
        """By word. Boilerplate is neither news nor evidence of copying, unless there is little else."""
        weights: Positions = self.new.outline.weights.astype(np.intp)
        weights[self.new.words_in(self.furniture & ~self.copied)] = 0
        if len(recurring := self._recurring_clauses()):
            own: Positions = weights * ~boilerplate(self.new, recurring, self.copied)
            if own.sum() > _LEAST_OWN_SHARE * weights.sum() or (
                own[0] and opens_with_own_paragraph(self.new, self.copied)
            ):
                return own
        return weights

    # The words that are shared, in any order

    @lazy
    def anywhere(self) -> Coverage:
        return Coverage(self.new, self.old, 0, self.old.length)

    @lazy
    def nearby(self) -> Coverage:
        return (
            self.anywhere
            if Coverage.is_one_stretch(self.old)
            else Coverage.closest(self.new, self.old, self.weights)
        )

    @property
    def rough_coverage(self) -> float:
        """Coverage before furniture and boilerplate are known, which needs no alignment."""
        return _share(self.new.outline.weights.astype(np.intp), self.anywhere.found_words)

    @lazy
    def coverage(self) -> float:
        """The share of the new text's words, by weight, that the old text has."""
        return _share(self.weights, self.anywhere.found_words)

    @lazy
    def close_coverage(self) -> float:
        """The share that one stretch of the old text has."""
        return _share(self.weights, self.nearby.found_words)

    @lazy
    def unit_coverage(self) -> float:
        """The same by single glyphs, which a Chinese paraphrase keeps where it changes the words."""
        return _share(self.new.unit_weights.astype(np.intp), self.nearby.found_units)

    # What is new

    @lazy
    def novel_weights(self) -> Positions:
        weights: Positions = self.weights * ~self.anywhere.found_words
        return weights

    @property
    def novelty(self) -> float:
        """The weight of the words that the old text lacks, counted in rare words."""
        return int(self.novel_weights.sum()) / RARE_WEIGHT

    @property
    def headline_novelty(self) -> float:
        """What a headline adds, where it takes the place of the old text's."""
        if self.old.spelling(0, headline_end(self.old)) in self.new.text:
            return 0.0
        words = self.new.word_bounds.searchsorted(headline_end(self.new))
        return int(self.novel_weights[:words].sum()) / RARE_WEIGHT

    @property
    def new_words(self) -> list[str]:
        return self.new.distinct_words(self.novel_weights > 0)

    @lazy
    def new_names(self) -> list[str]:
        new = self.new
        capital = new.words_in(new.capitals & (new.breaks[:-1] < SENTENCE_BREAK))
        return new.distinct_words((capital | NAME_TAGS.take(new.outline.tags)) & (self.novel_weights > 0))

    @lazy
    def additions(self) -> Additions:
        return Additions(self.new, self.copied, lambda: self.novel_weights)

    @property
    def has_own_reporting(self) -> bool:
        """A byline, a source or a "today" that the old text lacks."""
        marks = _REPORTING.of(self.new).findall(self.new.text)
        return bool(self.furniture.any()) or any(mark not in self.old.text for mark in marks[:5])

    @property
    def is_correction(self) -> bool:
        """Whether it says that it corrects something, and the old text does not."""
        notes = _CORRECTION.of(self.new)
        return bool(notes.search(self.new.text)) and not notes.search(self.old.text)

    @property
    def added(self) -> list[str]:
        """The new text's own sentences."""
        return [self.new.spelling(sentence.start, sentence.end) for sentence in self.additions.sentences]

    # What is changed

    @property
    def changes(self) -> list[Change]:
        figures = (Change("a figure", *swap) for swap in self.figures.swapped())
        return [*figures, *(Change(kind.value, old, new) for kind, old, new in self.swaps)]

    @lazy
    def figures(self) -> FigureChanges:
        unsettled = ~self.copied
        # A figure beside an edit may have lost its scale, and one inside it may be copied from elsewhere.
        for edit in self.edits:
            if has_numeral(
                self.old.spelling(edit.old_start, edit.old_end), with_glyphs=self.new.is_mostly_glyphs
            ):
                unsettled[max(0, edit.start - 1) : edit.end + 1] = True
        return FigureChanges(
            self.new,
            self.old,
            unsettled & ~self.furniture,
            sorted(edit for edit in self.edits if edit.enclosed),
        )

    @lazy
    def own_edits(self) -> list[Edit]:
        """The edits outside furniture."""
        marked, last = self.furniture.data, self.new.length - 1
        return [edit for edit in self.edits if not marked[min(edit.start, last)]]

    @lazy
    def swaps(self) -> list[Swap]:
        """Words that stand where others stood."""
        swaps = []
        for edit in self.own_edits:
            new, old = Span(self.new, edit.start, edit.end), Span(self.old, edit.old_start, edit.old_end)
            kind = classify(new, old, enclosed=edit.enclosed, is_rare=self.rewordings <= FEW_REWORDINGS)
            if kind is Kind.OUTCOME or (kind and not (is_in_credit(old) or is_in_credit(new))):
                swaps.append(Swap(kind, old.spelling(), new.spelling()))
        return swaps

    @lazy
    def rewordings(self) -> int:
        """How many different small edits stand inside copied text."""
        return len({self.new.spelling(edit.start, edit.end) for edit in self.own_edits if edit.enclosed})


def _share(weights: Positions, chosen: Flags) -> float:
    return int(weights @ chosen) / max(1, int(weights.sum()))
