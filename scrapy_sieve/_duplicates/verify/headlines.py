"""Finds a new claim, name or figure in a headline that is in other words, where no edit can show it."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise

from ..._text.wordlists import packaged_lines, packaged_pattern
from .alignment import Parts, Passage, Span
from .figures import FigureIndex, figures
from .leads import LEAD, LONGEST_HEADLINE, lead_span
from .vocabulary import lacking, names

_COUNTER_REACH = 12  # characters
_DIVIDER = re.compile(r"[_|\[\]【】]| [-–—]|[-–—] |(?<=[^ -~])[-–](?![0-9])")
_CLAIMS = packaged_lines(__file__, "claims.txt")


def own_part(headline: Passage) -> Span:
    """Return a headline without the name of its site or section, which is shorter than the rest."""
    return headline.span(*max(_parts(headline), key=lambda part: part[1] - part[0]))


def is_in_outlet_name(span: Span) -> bool:
    """Return whether the part of a headline that holds some words reads like a site's name."""
    outlet, headline = packaged_pattern(__file__, "outlets.txt"), span.passage
    return any(
        outlet.search(headline.text, low, high) for low, high in _parts(headline) if low <= span.low < high
    )


def _parts(headline: Passage) -> Iterator[tuple[int, int]]:
    """Return the bounds of a headline's parts between its dividers, in characters."""
    edges = [found.end() for found in _DIVIDER.finditer(headline.text, 0, LONGEST_HEADLINE)]
    return pairwise([0, *edges, len(headline.text)])


def reported_turns(text: str) -> Iterator[re.Match[str]]:
    """Return the first mention of each turn that a folded text tells of, such as a denial or an arrest."""
    return filter(None, (re.search(claim, text) for claim in _CLAIMS))


def headline_claim(new: Parts, old: Parts, *, is_copied: bool) -> str | None:
    """Return a turn that the headline tells of, and the old article does not.

    A summary's headline may put the old news more strongly, so there its lead must tell of the turn too.
    """
    if new.headline.text in old.headline.text:
        return None
    # A claim counts beside a divider too, as in "[Retracted] …".
    for made in reported_turns(new.headline.text):
        is_told = is_copied or made.re.search(lead_span(new.body).text)
        if is_told and not any(made.re.search(side.text) for side in old):
            return made[0]
    return None


def headline_name(new: Parts, old: Parts) -> str | None:
    """Return a name in the headline that neither the old article nor the copied body below it has."""
    own = own_part(new.headline)
    if own.text in old.headline.text or own.text in old.body.text:
        return None
    return _other_subject(own, new, old)


def headline_figure(new: Parts, old: Parts, *, is_copied: bool) -> str | None:
    """Return a quantity of the new headline that the old article has nowhere, however the rest is worded.

    A summary often works out a figure of its own, so there it counts only in the place of the old headline's.
    """
    if own_part(new.headline).text in old.headline.text or not (came := _lacking_quantity(new.headline, old)):
        return None
    return came if is_copied or _lacking_quantity(old.headline, [new.headline]) else None


def _lacking_quantity(headline: Passage, others: Sequence[Passage]) -> str | None:
    """Return a quantity of a headline that some passages lack. A count of views or comments is none."""
    own, is_counter = own_part(headline), packaged_pattern(__file__, "small-print.txt").search
    told = [
        each
        for each in figures(headline.text, own.low, own.high)
        if each.is_quantity()
        and not is_counter(headline.text, max(0, each.start - _COUNTER_REACH), each.end + _COUNTER_REACH)
    ]
    known = FigureIndex("".join(each.text for each in others) if told else "")
    return next((each.spelling for each in told if not known.agreeing(each)), None)


def _other_subject(own: Span, new: Parts, old: Parts) -> str | None:
    """Return a name that shows the headline to be about someone other than the old article's subject."""
    if not (own_names := names(own)[:LEAD]):
        return None
    old_own, known = own_part(old.headline), "".join(side.text for side in (*old, new.body))
    # Two firms of one group share a name and differ in the word after it, as do 岚峰制药 and 岚峰置业.
    if not (name := own_names[0]).isascii() and name not in new.body.text:
        subject, old_subject = own.text[: len(name) + 2], old_own.text[: len(name) + 2]
        if subject[:-2] == old_subject[:-2] == name and subject not in known and old_subject not in own.text:
            return subject
    if not (came := [name for name in own_names if name[:5] not in known]):
        return None
    if went := lacking(names(old_own), (*new, old.body)):
        # Any headline opens with a capital, and a body that names somebody is seldom a blank form.
        is_plain = came == _plain_opening(own) and went == _plain_opening(old_own)
        return None if is_plain and names(lead_span(new.body)) else came[0]
    # Headlines coin words that the tagger takes for names, but a person's is new in each part.
    unlisted = compress(own.words(), ~own.passage.batch.words.known[own.start : own.end])
    people = (name for name in unlisted if name in came and len(name) == 3 and not name.isascii())
    return next((name for name in people if name[:2] not in known and name[1:] not in known), None)


def _plain_opening(span: Span) -> list[str]:
    """Return its first word, if that is in the English dictionary."""
    return span.words()[:1] if span.text.isascii() and span.passage.batch.words.known[span.start] else []
