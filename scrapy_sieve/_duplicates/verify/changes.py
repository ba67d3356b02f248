"""The exact checks: facts of the old text that the new one states otherwise. No score overrules them."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from ..._text.wordlists import packaged_pattern
from .changed_figures import Swap
from .changed_names import NAME, ROLE, trades_places
from .changed_words import OUTCOME, WORD, WORDING, classify, contradiction, negated
from .comparison import Comparison
from .passage import Span

FIGURE = "a figure"
_CLAUSE_EDGE = re.compile(r"[。,;!?\n()【】](?<![0-9],)")
_SMALL_PRINT_REACH = 8  # units
_SURELY_FURNITURE, _ENOUGH_TO_TELL = 0.15, 6  # the likelihood of story, and the size of words it rests on
_FEW_REWORDINGS, _MANY_REWORDINGS = 2, 6
_NEAR_COPY = 0.85
_SHORTENED = 0.75
_LONGEST_TWIN = 200  # units


class Change(NamedTuple):
    """A fact of the old text, and what the new text has in its place."""

    kind: str
    old: str
    new: str


def changes(pair: Comparison) -> Iterator[tuple[Change, int]]:
    """Each with the number of its sentence in the new text."""
    for kind, (new, old) in _swaps(pair):
        if not (_is_furniture(pair, new, old) or (kind == FIGURE and pair.figures.are_conversions(new, old))):
            yield Change(kind, old.spelling(), new.spelling()), new.sentence()
    # A shorter text may reverse the outcome in a sentence of its own, where no edit shows it.
    if pair.length_ratio < _SHORTENED and (
        outcomes := contradiction(pair.new, pair.old) or negated(pair.new, pair.old)
    ):
        yield Change(OUTCOME, *outcomes), 0


def _swaps(pair: Comparison) -> Iterator[tuple[str, Swap]]:
    yield from ((FIGURE, swap) for swap in pair.figures.swapped(pair.edits, pair.copied))
    yield from _in_twin_sentences(pair)
    yield from _in_edits(pair)
    if pair.length_ratio < _SHORTENED:
        yield from ((FIGURE, swap) for swap in pair.figures.in_other_units())


def _in_edits(pair: Comparison) -> Iterator[tuple[str, Swap]]:
    edits = [
        (Swap(Span(pair.new, start, end), Span(pair.old, old_start, old_end)), enclosed)
        for start, end, old_start, old_end, enclosed in pair.edits
    ]
    spelt, uses = {(new.spelling(), old.spelling()) for (new, old), _ in edits}, None
    # Only in a near copy can an unlisted word count. Elsewhere the furniture is sorted out if a fact changes.
    if is_near_copy := pair.containment >= _NEAR_COPY:
        edits = _in_story(pair, edits)
        uses = _uses(edits)
    is_rare = uses is not None and len(uses) <= _FEW_REWORDINGS
    for swap, enclosed in edits:
        ours, theirs = swap.new.spelling(), swap.old.spelling()
        if ours != theirs and (theirs, ours) in spelt and all(map(Span.has_weight, swap)):
            yield ROLE, swap
        elif kind := classify(*swap, enclosed=enclosed, is_rare=is_rare):
            uses = _uses(_in_story(pair, edits)) if uses is None else uses
            # A word that is the only one changed was changed for its meaning.
            is_repeated = uses[ours, theirs] > 1
            is_lone = len(uses) <= 1 + is_repeated
            if (
                kind == OUTCOME
                # An editor who rewords much also spells foreign names his own way.
                or (kind == NAME and (len(uses) <= _MANY_REWORDINGS or ours.isascii() or is_repeated))
                or (kind == ROLE and is_lone)
                or (kind == WORD and is_lone and is_near_copy)
                or (kind == WORDING and len(uses) == 1)
            ):
                yield kind, swap


def _in_story(pair: Comparison, edits: list[tuple[Swap, bool]]) -> list[tuple[Swap, bool]]:
    """Furniture must not count among the rewordings. Other edits are looked at only if they change a fact."""
    return [(swap, enclosed) for swap, enclosed in edits if not (enclosed and _is_furniture(pair, *swap))]


def _uses(edits: list[tuple[Swap, bool]]) -> Counter[tuple[str, str]]:
    return Counter((new.spelling(), old.spelling()) for (new, old), enclosed in edits if enclosed)


def _in_twin_sentences(pair: Comparison) -> Iterator[tuple[str, Swap]]:
    """Sentences or table rows with the very words of an old one, but other figures or another order.

    Alignment alone misses these, since the changed part often stands elsewhere in the old text.
    """
    unordered, ordered = pair.old.signatures()
    twins, whole = dict(zip(unordered, count())), set(ordered)
    starts, old_starts = pair.new.sentences.data, pair.old.sentences.data
    for number, (words, exact) in enumerate(zip(*pair.new.signatures(), strict=True)):
        if exact not in whole and (twin := twins.get(words)) is not None:
            new = Span(pair.new, starts[number], starts[number + 1])
            old = Span(pair.old, old_starts[twin], old_starts[twin + 1])
            if (words or new.end - new.start > 1) and new.end - new.start <= _LONGEST_TWIN:
                swap = Swap(*new.differing_from(old))
                if trades_places(*swap):
                    yield ROLE, swap
                elif _words(new) == _words(old) and pair.figures.differ(new, old):
                    yield FIGURE, swap


def _words(span: Span) -> list[int]:
    return [unit for n, unit in enumerate(span.units(), span.start) if not span.passage.digits[n]]


def _is_furniture(pair: Comparison, new: Span, old: Span) -> bool:
    number, each = new.sentence(), pair.sentences
    if each.story[number] < _SURELY_FURNITURE and each.size[number] < pair.new.size / 2:
        start, end = pair.new.sentences[number : number + 2]
        if each.size[number] - 2 * np.count_nonzero(pair.new.digits[start:end]) >= _ENOUGH_TO_TELL:
            return True
    return is_small_print(new) or is_small_print(old)


def is_small_print(span: Span) -> bool:
    passage, wide = span.passage, span.widened(_SMALL_PRINT_REACH)
    if wide.start == wide.end:
        return False
    low, high = passage.starts[wide.start], passage.ends[wide.end - 1] + 1
    at = passage.starts[min(span.start, passage.length - 1)]
    text = passage.text + "\n" if high > len(passage.text) else passage.text
    for edge in _CLAUSE_EDGE.finditer(text, low, high):
        if edge.start() >= at:
            high = edge.end()
            break
        low = edge.end()
    return bool(packaged_pattern(__file__, "small-print.txt").search(text, low, high))
