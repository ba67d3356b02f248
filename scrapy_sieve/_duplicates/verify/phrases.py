"""Finds a phrase that was put into one sentence of a text whose other sentences stand as they were.

Reposters add and cut whole lines. Someone who changes a single sentence has something to tell.
"""

import re
from collections.abc import Iterable
from itertools import islice

from ..._text.lexicon import RARE_WEIGHT
from ..._text.wordlists import packaged_pattern
from .alignment import SENTENCE, Parts, Span
from .kinds import FACTS, FURNITURE, OTHER_WORD, SAME, Edit
from .vocabulary import lacking, likeness

_LONGEST_SENTENCE = 60  # words on either side of an edit
_TELLING_WEIGHT = 0.6 * RARE_WEIGHT
_LIKENESS_OF_A_SLIP = 0.5
_FULL_STOP = re.compile(r"[^\w\n]{0,3}?[.。]")
_LINE_END = re.compile(r"\W{0,3}\n")
_BRACKET = re.compile(r"[(\[【<]")


def lone_phrase(edits: Iterable[Edit], new: Parts, old: Parts) -> Edit | None:
    """Return the only edit of a body that lies inside a sentence, if it brings words of some weight."""
    inner = list(islice(filter(_changes_a_sentence, edits), 2))
    if len(inner) != 1 or (edit := inner[0]).kind in FACTS:
        return None
    # A one-line announcement above a long footer may lack its full stop.
    if edit.old.length and _is_in_first_line(edit.new) and _is_in_first_line(edit.old):
        is_in_story = _is_in_prose(edit.old) or _is_in_prose(edit.new)
    else:
        # Where no headline is given, it often runs on into the first sentence.
        may_be_headline = (
            not new.headline.length and edit.new.sentence(_LONGEST_SENTENCE).start == new.body.first
        )
        is_in_story = not may_be_headline and _is_in_prose(edit.old) and _is_in_prose(edit.new)
    return edit if is_in_story and _is_telling(edit, old) else None


def _changes_a_sentence(edit: Edit) -> bool:
    """Return whether an edit is neither harmless nor the start of a sentence, where credits are glued on."""
    return edit.kind not in (SAME, FURNITURE) and not any(
        SENTENCE in span.passage.batch.breaks[span.start : span.end] for span in (edit.new, edit.old)
    )


def _is_in_first_line(span: Span) -> bool:
    """Return whether its sentence is the whole first line of a text."""
    sentence = span.sentence(_LONGEST_SENTENCE)
    return sentence.start == span.passage.first and bool(_LINE_END.match(span.passage.text, sentence.high))


def _is_in_prose(span: Span) -> bool:
    """Return whether its sentence ends in a full stop, and holds no credit or time stamp."""
    sentence, text = span.sentence(_LONGEST_SENTENCE), span.passage.text
    small_print = packaged_pattern(__file__, "small-print.txt").search(text, sentence.low, sentence.high)
    return bool(_FULL_STOP.match(text, sentence.high)) and not small_print


def _is_telling(edit: Edit, old: Parts) -> bool:
    """Return whether an edit has words that the old article lacks, and is no gloss or mended slip."""
    span, words = edit.new, edit.new.words()
    if _BRACKET.search(span.passage.text, span.low - 2, span.high):
        return False
    came, weights = set(lacking(words, old)), span.passage.batch.weights[span.start : span.end]
    weight = sum(min(each, RARE_WEIGHT) for word, each in zip(words, weights, strict=True) if word in came)
    is_weighty = weight >= _TELLING_WEIGHT or (weight > 0 and edit.kind == OTHER_WORD)
    return is_weighty and likeness(span.text, edit.old.text) < _LIKENESS_OF_A_SLIP
