"""Tells a headline that brings news from one that is only reworded."""

import re

import numpy as np

from ..._text.lexicon import COMMON_WEIGHT, RARE_WEIGHT
from ..._text.wordlists import packaged_lines
from .changed_names import NAME_TAGS, ROLE, TELLING_WEIGHT, trades_places
from .changed_words import WORD, WORDING, classify
from .changes import FIGURE
from .comparison import Comparison
from .figures import figures, value
from .passage import Document, Passage, Span, passages

# The site's name after the headline, or a section's in brackets before it.
_SITE = re.compile(r"(?:_|\|| [-–—]|[-–—] |(?<=[^ -~])[-–])(?![0-9])[^_|]{2,30}$")
_SECTION = re.compile(r"[\[【][^\]】]{1,12}[\]】]")
_SHORTEST = 6  # characters
_TITLE_CASE = 0.6  # the share of capitalised words at which capitals mark no name
_CLAIMS = [re.compile(line) for line in packaged_lines(__file__, "claims.txt")]
_NOTICE = 120  # in size
_SAME_BODY = 0.9
_LEAST_EDITS = 2
_LONGEST_SUBJECT = 10  # units before a colon


def headline_news(pair: Comparison) -> str | None:
    """What the new headline says that the old article does not."""
    new, old = pair.new.headline, pair.old.headline or _first_line(pair)
    if new is None or (old and old.text == new.text) or new.text in pair.old.text:
        return None
    own, known = _own_part(new), [side for side in (pair.old, old) if side]
    if old and (change := _changed_fact(pair, own, _own_part(old))):
        return f"its headline changed {change}"
    if all(_is_mentioned(word.spelling(), known) for _, word in own.words()):
        return None
    for figure in figures(new.text, *own.characters(), with_glyphs=new.is_mostly_glyphs):
        is_exact = figure.spelling[0].isdigit() and value(figure.spelling) > 2
        if is_exact and not (
            pair.figures.is_in_old(figure, new.text) or (old and figure.spelling in old.text)
        ):
            return f"its headline has a new figure: {figure.spelling}"
    # Where only the old headline named the subject, a word that only the new one has may name another.
    bodies = [pair.old, pair.new]
    lost = (
        _names(_own_part(old), [*bodies, new], is_subject=True) if old and pair.overlap > _SAME_BODY else []
    )
    # Whoever edits a Chinese text writes a headline too, in words that the tagger often takes for names.
    is_edited = new.is_mostly_glyphs and sum(edit.enclosed for edit in pair.edits) >= _LEAST_EDITS
    if (lost or not is_edited) and (names := _names(own, [*known, pair.new], is_subject=bool(lost))):
        return f"its headline has a new name: {names[0]}"
    return (claim := new_claim(own.spelling(), known)) and f"its headline makes a new claim: {claim}"


def new_claim(text: str, known: list[Passage]) -> str | None:
    """The word for a turn of events, if none of the known texts has a word for that turn."""
    for claim in _CLAIMS:
        if (made := claim.search(text)) and not any(claim.search(side.text) for side in known):
            return made[0]
    return None


def _first_line(pair: Comparison) -> Passage | None:
    """An article without a title may carry it above the very text that the new one has."""
    line, _, rest = pair.old.document.text.partition("\n")
    if not pair.new.document.title or rest != pair.new.document.text:
        return None
    (headline,) = passages(pair.old.analyser, [Document(line)])
    return headline if headline.length else None


def _own_part(headline: Passage) -> Span:
    text, section = headline.text, _SECTION.match(headline.text)
    while (site := _SITE.search(text)) and site.start() >= _SHORTEST:
        text = text[: site.start()]
    start, end = headline.unit_at(section.end() if section else 0), headline.unit_at(len(text))
    return Span(headline, start, end) if start < end else Span(headline, 0, headline.length)


def _is_mentioned(word: str, sides: list[Passage]) -> bool:
    return any(side.mentions(word) for side in sides)


def _names(headline: Span, others: list[Passage], *, is_subject: bool) -> list[str]:
    """The names that none of the other texts has. `is_subject` lets any telling first word be one."""
    passage, text = headline.passage, "\n".join(other.text for other in others)
    weights, capitals = passage.outline.weights, passage.capitals
    is_title_case = np.count_nonzero(capitals) >= _TITLE_CASE * passage.length
    subject_end = passage.clause_end(headline.start + 1)
    has_label = (
        passage.text.startswith(":", passage.ends[subject_end - 1]) and subject_end <= _LONGEST_SUBJECT
    )
    names = []
    for number, word in headline.words():
        spelling, weight = word.spelling(), weights[number]
        opens = is_subject and (word.start == headline.start or (has_label and word.end <= subject_end))
        if not passage.glyphs[word.start]:
            is_marked = weight >= (TELLING_WEIGHT if is_subject else RARE_WEIGHT) or not (
                is_title_case or passage.breaks[word.start]
            )
            is_name = capitals[word.start] and weight > COMMON_WEIGHT and (is_marked or opens)
            is_new = not (_is_mentioned(spelling, others) or (len(spelling) > 4 and spelling[:5] in text))
        else:
            # Headlines coin words from the glyphs of their story, and the tagger takes those for names.
            is_name = len(spelling) > 1 and (NAME_TAGS[passage.outline.tags[number]] or (opens and has_label))
            is_coined = weight >= RARE_WEIGHT and not opens
            absent = [glyph not in text for glyph in spelling]
            is_new = spelling not in text and (all(absent) if is_coined else opens or any(absent))
            is_new &= opens or not any(spelling[at : at + 2] in text for at in range(len(spelling) - 1))
        if is_name and is_new:
            names.append(spelling)
    return names


def _changed_fact(pair: Comparison, new: Span, old: Span) -> str | None:
    """One fact swapped in a headline that is otherwise the same."""
    headlines = Comparison(new.passage, old.passage, pair.model)
    new, old = new.differing_from(old)
    kind = classify(new, old, enclosed=True, is_rare=True) if max(new.size(), old.size()) <= 6 else None
    # Without capitals, any word over a short notice may be part of the name that the notice is about.
    is_notice = new.passage.is_mostly_glyphs and pair.new.size < _NOTICE
    if kind == WORDING or (kind == WORD and new.start and not is_notice):
        kind = None
    if trades_places(new, old):
        kind = ROLE
    elif not kind and (swap := next(headlines.figures.swapped(headlines.edits, headlines.copied), None)):
        kind, (new, old) = FIGURE, swap
    return kind and f"{kind}: {old.spelling() or '(nothing)'} → {new.spelling() or '(nothing)'}"
