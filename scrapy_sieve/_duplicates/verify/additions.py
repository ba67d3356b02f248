"""The exact checks for what a text adds: a turn of events, a row, another subject, or any word of a flash."""

import re

import numpy as np

from ..index.fingerprints import LONGEST_SUMMARY
from .changes import is_small_print
from .comparison import Comparison
from .headlines import new_claim
from .passage import SENTENCE_BREAK, Passage, Span
from .rewording import is_misspelling

_SIGN, _FIGURE = re.compile("[-+↑↓→▲▼]"), re.compile("[0-9][0-9.,]*")
_WORDS, _CELL = re.compile(r"[^\W0-9]+(?: [^\W0-9]+)*"), re.compile("[0|:]")
_SHORTEST_CLAUSE = 4  # units
_FEW_WORDS, _SHORT_FLASH, _FLASH, _NOTICE = 30, 44, 80, 120  # in size
_FLASH_WEIGHT = 5  # in rare words, however much boilerplate comes with them
_FLASH_NOVELTY, _ONE_RUN = 0.06, 0.7
_LONGEST_RESPELLING = 6  # in size
_RARE_NAME = 100  # in weight


def inserted_claim(pair: Comparison) -> str | None:
    """A denial, an arrest or the like in an inserted part of the story, of which the old text has nothing."""
    new, bounds = pair.new, pair.new.sentences.data
    counts = pair.has_insertion & new.stopped_sentences
    for number in (counts & (pair.sentences.own_story > 0.5)).nonzero()[0].tolist():
        text = new.spelling(bounds[number], bounds[number + 1])
        if claim := new_claim(text, [pair.old]):
            return claim
    return None


def inserted_row(pair: Comparison) -> str | None:
    """A new line of cells like those of the two lines above it, which were there before."""
    new, bounds, uncopied = pair.new, pair.new.sentences.data, pair.sentences.uncopied
    for first in ((uncopied >= 0.5) & ~new.stopped_sentences)[2:].nonzero()[0].tolist():
        *_, row = rows = [Span(new, bounds[n], bounds[n + 1]) for n in range(first, first + 3)]
        shape, *others = {_WORDS.sub("a", _FIGURE.sub("0", _SIGN.sub("", each.spelling()))) for each in rows}
        is_table = not others and _CELL.search(shape) and max(uncopied[first : first + 2]) < 0.5
        if is_table and not is_small_print(row):
            return row.spelling()
    return None


def inserted_clause(pair: Comparison) -> str | None:
    """Several new words put into a sentence. In Chinese that is as often a caption that was glued on."""
    new, each = pair.new, pair.sentences
    for start, end, old_start, old_end, _ in () if new.is_mostly_glyphs else pair.edits:
        is_long_insertion = old_start == old_end and end - start >= _SHORTEST_CLAUSE
        if is_long_insertion and new.clause_end(start, SENTENCE_BREAK) >= end:
            clause = Span(new, start, end)
            is_story = each.story[clause.sentence()] > 0.5 and "/" not in clause.spelling()
            if is_story and np.count_nonzero(pair.novel_units[start:end]) > 1:
                return clause.spelling()
    return None


def new_subject(pair: Comparison) -> str | None:
    """A rare name that opens the new text where another opened the old. Chinese tags are too rough for it."""

    def own_names(side: Passage, other: Passage) -> list[str]:
        lead = slice(0, side.sentences[1])
        is_name = side.capitals[lead] & (side.unit_weights[lead] >= _RARE_NAME) & (side.breaks[lead] == 0)
        names = (side.spelling(unit, unit + 1) for unit in is_name.nonzero()[0].tolist())
        return [name for name in names if len(name) > 4 and name[:4] not in other.text]

    came = own_names(pair.new, pair.old)
    return came[0] if came and own_names(pair.old, pair.new) else None


def flash_news(pair: Comparison) -> str | None:
    """In a sentence or two, every word counts."""
    is_short, size = pair.length_ratio <= LONGEST_SUMMARY, pair.story_size
    # A preview has all the words of the flash that follows it: "may appeal", then "appealed".
    is_one_sentence = size < _FLASH and np.count_nonzero(pair.sentences.story > 0.5) < 2
    if is_short and (is_one_sentence or size < _FEW_WORDS):
        longest_run = max((end - start for start, end, _ in pair.blocks), default=0)
        if longest_run < _ONE_RUN * min(pair.new.length, size):
            return "it is a flash that is no plain excerpt"
    longest = _SHORT_FLASH if pair.is_reworded else _FLASH if is_short else _NOTICE
    if size >= longest and pair.story_weight >= _FLASH_WEIGHT:
        return None
    each = pair.sentences
    in_story = ((each.story > 0.5) | (each.uncopied < 0.5)).repeat(pair.new.sentence_lengths)
    # What an exact check has let pass, such as a respelt unit or a slip, is no word of its own.
    for start, end, old_start, old_end, _ in pair.edits:
        if _is_respelling(Span(pair.new, start, end), Span(pair.old, old_start, old_end)):
            in_story[max(0, start - pair.new.is_mostly_glyphs) : end] = False
    weights = pair.weights * pair.new.words_in(in_story)
    return (
        "it is a flash with words of its own"
        if weights @ pair.novel > _FLASH_NOVELTY * weights.sum()
        else None
    )


def _is_respelling(new: Span, old: Span) -> bool:
    if not (0 < new.size() <= _LONGEST_RESPELLING and old.end - old.start <= _LONGEST_RESPELLING):
        return False
    is_figure = any(old.passage.digits.data[max(0, old.start - 2) : old.end])
    return is_figure or (old.start < old.end and is_misspelling(new, old))
