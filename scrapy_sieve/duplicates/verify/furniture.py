"""Finds the bylines, captions, counters, adverts and disclaimers around a text's own words."""

import re
from collections.abc import Iterator

import numpy as np

from ...text.arrays import Codes, Flags, bounds_of, steps
from .alignment import Block
from .passage import CLAUSE_BREAK, PARAGRAPH_BREAK, SENTENCE_BREAK, Passage, Span
from .patterns import ScriptPatterns

_CREDIT, _DATELINE, _NOTICE = map(ScriptPatterns, ("credits.txt", "datelines.txt", "notices.txt"))
_OUTLET = re.compile("新闻(?!发)|记者|[日晚时]报|通讯社")
_BRACKET = re.compile(r"[()【】\[\]]")
_CREDIT_REACH = 12  # in size
_LOOKAHEAD = 20  # characters
_LONGEST_NOTICE = 130  # units


def furniture(passage: Passage, blocks: list[Block], copied: Flags) -> Flags:
    """By unit. Copied clauses are not searched, since nothing in them can be taken for news."""
    marked = np.zeros(passage.length, bool)
    reach = _CREDIT_REACH if passage.is_mostly_glyphs else _CREDIT_REACH // 2
    for start, end in _uncopied_clauses(passage, blocks):
        for cue in _cues(_CREDIT, passage, start, end):
            # A cue that the old text has too is often a word of the story, so little goes with it.
            is_label = ":" in cue.spelling()
            low, high = _in_brackets(
                cue, *_around(cue, CLAUSE_BREAK, reach // 3 if copied[cue.start] and not is_label else reach)
            )
            marked[low:high] = True
        for cue in _cues(_DATELINE, passage, start, end):
            marked[_around(cue, CLAUSE_BREAK, reach)[0] : cue.end] = True
        for cue in _cues(_NOTICE, passage, start, end):
            low, high = _around(cue, PARAGRAPH_BREAK, _LONGEST_NOTICE)
            # A paragraph that is partly the story is not a notice for holding one.
            if high - low >= min(_LONGEST_NOTICE, passage.length) or 4 * copied[low:high].sum() > high - low:
                low, high = _around(cue, SENTENCE_BREAK, _LONGEST_NOTICE // 2)
            marked[low:high] = True
    return marked


def boilerplate(passage: Passage, recurring_clauses: Codes, copied: Flags) -> Flags:
    """By word: clauses that recur across the store, and the copied short ones in a sentence full of them."""
    recurs = _among(passage.outline.clause_keys, recurring_clauses)
    sentences = passage.word_bounds.searchsorted((passage.breaks >= SENTENCE_BREAK).nonzero()[0])
    lengths = steps(sentences)
    mostly = 2 * steps(bounds_of(recurs)[sentences]) >= lengths
    found: Flags = recurs | (mostly.repeat(lengths) & passage.words_in(copied))
    return found


def _among(keys: Codes, sorted_keys: Codes) -> Flags:
    found: Flags = sorted_keys.take(sorted_keys.searchsorted(keys), mode="clip") == keys
    return found


def _cues(patterns: ScriptPatterns, passage: Passage, start: int, end: int) -> Iterator[Span]:
    first, last = passage.starts.data[start], passage.ends.data[end - 1]
    for match in patterns.of(passage).finditer(passage.text, max(0, first - 2), last + _LOOKAHEAD):
        if (opening := passage.unit_at(match.start())) >= end:
            return
        is_label = ":" in passage.text[match.end() - 1 : match.end() + 1]  # it takes what follows with it
        yield Span(passage, opening, min(passage.length, passage.unit_at(match.end()) + is_label))


def _in_brackets(cue: Span, low: int, high: int) -> tuple[int, int]:
    """Narrowed so as to cross no bracket."""
    passage = cue.passage
    starts, ends = passage.starts.data, passage.ends.data
    for bracket in _BRACKET.finditer(passage.text, starts[low], ends[max(low, high - 1)]):
        unit = passage.unit_at(bracket.start())
        if unit <= cue.start:
            low = unit
        elif unit >= cue.end:
            return low, unit
    return low, high


def _around(cue: Span, strength: int, reach: int) -> tuple[int, int]:
    passage = cue.passage
    low, high = passage.clause_start(cue.start, strength), passage.clause_end(cue.end, strength)
    return max(low, cue.start - reach), min(high, cue.end + reach)


def is_in_credit(span: Span) -> bool:
    """Whether the span is, or stands beside, a byline or the name of an outlet."""
    around = span.widened(2).spelling()
    return bool(_CREDIT.of(span.passage).search(around) or _OUTLET.search(around))


def _uncopied_clauses(passage: Passage, copied: list[Block]) -> Iterator[tuple[int, int]]:
    """Joined where they touch."""
    start = end = 0
    gap_starts, gap_ends = (
        [0, *(block.end for block in copied)],
        [*(block.start for block in copied), passage.length],
    )
    for gap_start, gap_end in zip(gap_starts, gap_ends, strict=True):
        if gap_start < gap_end > end:
            if (low := passage.clause_start(gap_start)) > end:
                if start < end:
                    yield start, end
                start = low
            end = passage.clause_end(gap_end)
    if start < end:
        yield start, end
