"""Shows how a text differs from an earlier one, from the verifier's own alignment and edits."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .._duplicates.verify import Comparison
from .._duplicates.verify.alignment import Alignment, Passage, Span
from .._duplicates.verify.edits import Edit
from .._duplicates.verify.figures import FigureIndex, figures
from .._duplicates.verify.kinds import SAME

Mark = tuple[int, int, str]
"""Where some characters of a text start and end, and the HTML element that shows them."""

_COPIED, _NEW, _REWORDED, _LEFT_OUT, _TAKEN = range(5)
_ELEMENTS = {_NEW: "ins", _REWORDED: "i", _LEFT_OUT: "del", _TAKEN: "u"}
_RUN = re.compile(rb"([^\0])\1*")  # of one kind, other than _COPIED
_NEW_SHARE = 0.3  # of its words, by weight, make a sentence an added one
_SHORTENED = 0.6  # of the earlier text's length
_LONGEST_SENTENCE = 400  # words


class ShownDifferences(NamedTuple):
    sentences: list[str]
    """The sentences that are largely new."""
    changes: list[tuple[str, str]]
    """Old and new words in the other sentences, changed facts first."""
    words: list[str]
    """The new words that neither of those lists has."""
    marks: list[list[Mark]]
    """For the new body, the old body, the new headline and the old headline."""


def shown_differences(comparison: Comparison) -> ShownDifferences:
    """Return what to list and to mark. A synonym, or a figure that is rounded or respelt, is not new."""
    new, old, _ = comparison.pair
    if (new.title, new.text) == (old.title, old.text):
        return ShownDifferences([], [], [], [[], [], [], []])
    found = comparison.differences
    edits = [edit for edit in found.edits if edit.changes_a_fact or not comparison.is_reworded]
    is_shortened = comparison.is_reworded or comparison.length_ratio < _SHORTENED
    ours, theirs = _kinds(found.bodies, edits, is_reworded=comparison.is_reworded, is_shortened=is_shortened)
    titles = bytearray(), bytearray()
    if found.new.headline.length and found.old.headline.length:
        titles = _kinds(found.headlines, edits, is_reworded=False, is_shortened=False)
    sides = found.new.body, found.old.body, found.new.headline, found.old.headline
    marks = [
        [(*span.written(), _ELEMENTS[kind]) for kind, span in _runs(side, kinds)]
        for side, kinds in zip(sides, (ours, theirs, *titles), strict=True)
    ]

    body, listed = found.new.body, bytearray(len(ours))
    sentences = list(_new_sentences(body, ours))
    for sentence in sentences:
        _paint(listed, sentence, True)
    changes = []
    for edit in sorted(edits, key=lambda edit: not edit.changes_a_fact):
        place = slice(edit.new.start - body.first, edit.new.end - body.first)
        is_swap = edit.new.length and edit.old.length and not (edit.in_headline or any(listed[place]))
        if edit.changes_a_fact or (is_swap and edit.kind != SAME):
            changes.append((edit.old.quote(), edit.new.quote()))
            if not edit.in_headline:
                _paint(listed, edit.new, True)
    for _, span in _runs(body, listed):
        _paint(ours, span, _COPIED)
    words = [word for kind, span in _runs(body, ours) if kind == _NEW and len(word := span.quote()) > 1]
    return ShownDifferences(
        [each.quote(whole=True) for each in sentences],
        list(dict.fromkeys(changes)),
        list(dict.fromkeys(words)),
        marks,
    )


def _kinds(
    alignment: Alignment, edits: list[Edit], *, is_reworded: bool, is_shortened: bool
) -> tuple[bytearray, bytearray]:
    """Return the kind of each word of the new passage, and of the old."""
    new, old = alignment.new, alignment.old
    ours = alignment.copied[new].translate(bytes.maketrans(b"\1\0", bytes([_COPIED, _NEW])))
    # A short text leaves out most of its source, so there the colour goes to what it took.
    shared, lacking = (_TAKEN, _COPIED) if is_shortened else (_COPIED, _LEFT_OUT)
    theirs = alignment.copied[old].translate(bytes.maketrans(b"\1\0", bytes([shared, lacking])))

    uncopied = alignment.uncopied(new)
    own_figures = [figure for span in uncopied for figure in figures(new.text, *span.characters())]
    known = FigureIndex(old.text if own_figures else "")
    for figure in filter(known.agreeing, own_figures):
        _paint(ours, new.span(figure.start, figure.end), _REWORDED)
    for span in uncopied if is_reworded else ():
        for number, word in enumerate(span.words(), span.start - new.first):
            if not new.batch.weights[new.first + number] or old.mentions(word):
                ours[number] = _REWORDED
    for edit in edits:
        if edit.new.passage is new:
            _paint(ours, edit.new, _REWORDED if edit.kind == SAME else _NEW)
            _paint(theirs, edit.old, _REWORDED if edit.kind == SAME else _LEFT_OUT)
    return ours, theirs


def _new_sentences(body: Passage, kinds: bytearray) -> Iterator[Span]:
    end = 0
    while (at := kinds.find(_NEW, end)) >= 0:
        sentence = Span(body, body.first + at, body.first + at + 1).sentence(_LONGEST_SENTENCE)
        start, end = sentence.start - body.first, sentence.end - body.first
        weights = body.batch.weights[sentence.start : sentence.end]
        new = sum(weight for weight, kind in zip(weights, kinds[start:end], strict=True) if kind == _NEW)
        if new > _NEW_SHARE * sum(weights):
            yield sentence


def _paint(kinds: bytearray, span: Span, kind: int) -> None:
    kinds[span.start - span.passage.first : span.end - span.passage.first] = bytes([kind]) * span.length


def _runs(passage: Passage, kinds: bytearray) -> Iterator[tuple[int, Span]]:
    """Yield each stretch of words of one kind, but for the copied ones."""
    for run in _RUN.finditer(kinds):
        yield kinds[run.start()], Span(passage, passage.first + run.start(), passage.first + run.end())
