"""Finds a changed fact in a lead that is in other words, where no edit can show it."""

import re
from collections.abc import Iterator

from ..._text.wordlists import packaged_pattern
from .alignment import Parts, Passage, Span
from .figures import FigureIndex, figures
from .vocabulary import lacking, opposed_outcomes

LEAD, _LONGEST_SUMMARY = 30, 150  # words
LONGEST_HEADLINE, _NEGATION_REACH = 300, 24  # characters
_RECURS_BY_CHANCE = 10
_BEFORE_FIGURE = re.compile(r"(?:[^\W\da-z]{4}|\b[a-z]{3,} [a-z]+ [$£€]?)$")
_DENIED = re.compile(r" ?([a-z]{4,} [a-z]+|[^\W\da-z]{2})")


def lead_text(article: Parts) -> str:
    """Return the headline and the first words of the body."""
    headline, body = article
    return headline.text[:LONGEST_HEADLINE] + lead_span(body).text


def lead_span(body: Passage) -> Span:
    """Return the first words of a body."""
    return Span(body, body.first, body.first).widened(LEAD)


def lead_news(new: Parts, old: Parts) -> Iterator[str]:
    """Yield what a text in its own words denies, reverses or counts otherwise."""
    lead, old_lead, old_text = (
        lead_text(new),
        lead_text(old),
        old.headline.text + old.body.text,
    )
    negations = packaged_pattern(__file__, "negations.txt")
    for found in negations.finditer(lead):
        if (denied := _DENIED.match(lead, found.end())) and denied[1] in old_lead:
            reach = _NEGATION_REACH if denied[1].isascii() else _NEGATION_REACH // 3
            places = (each.start() for each in re.finditer(re.escape(denied[1]), old_text))
            if not any(negations.search(old_text, max(0, at - reach), at + 1) for at in places):
                yield f"a negation changed: {denied[1]} → {found[0]}{denied[0]}"

    if new.body.length < min(_LONGEST_SUMMARY, old.body.length):
        for word, old_word in opposed_outcomes(lead_span(new.body).words(), lead_span(old.body).words()):
            if lacking([word], old) and lacking([old_word], new):
                yield f"an outcome changed: {old_word} → {word}"
        yield from _other_amounts(new.body.text, old_text)


def _other_amounts(text: str, old_text: str) -> Iterator[str]:
    """Yield each amount that the old text has only in another unit, or otherwise after the same words."""
    amounts = [each for each in figures(text) if each.is_amount() and each.value > _RECURS_BY_CHANCE]
    known = FigureIndex(old_text if amounts else "")
    for figure in amounts:
        if twins := known.agreeing(figure):
            if all(
                twin.value == figure.value and twin.is_amount() and figure.has_other_unit(twin)
                for twin in twins
            ):
                yield f"a figure changed: {figure.spelling} is in another unit"
        elif (lead := _BEFORE_FIGURE.search(figure.before(30))) and old_text.count(lead[0]) == 1:
            at = old_text.index(lead[0]) + len(lead[0])
            for old in figures(old_text, at, at + 30)[:1]:
                if old.start == at and old.units() & figure.units() and old.spelling not in text:
                    yield f"a figure changed: {old.spelling} → {figure.spelling}"
