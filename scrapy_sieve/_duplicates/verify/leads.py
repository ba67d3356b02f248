"""Finds a changed fact in a headline or a lead that is in other words, where no edit can show it."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise

from ..._text.wordlists import packaged_lines, packaged_pattern
from .alignment import Alignment, Parts, Passage, Span
from .figures import FigureIndex, figures
from .vocabulary import lacking, names, opposed_outcomes

_LEAD, _LONGEST_FLASH, _LONGEST_SUMMARY = 30, 50, 150  # words
_LONGEST_HEADLINE, _NEGATION_REACH, _COUNTER_REACH = 300, 24, 12  # characters
_RECURS_BY_CHANCE = 10
_DIVIDER = re.compile(r"[_|\[\]【】]| [-–—]|[-–—] |(?<=[^ -~])[-–](?![0-9])")
_CLAIMS = packaged_lines(__file__, "claims.txt")
_DONE = re.compile(
    r"(?:已经|已(?!经)|正式)(?![对向在于与和将])(\w\w)|([^\W\da-z]{2})了|\b([a-z]{3,}?)(?:e?d|e?s)\b"
)
_EXPECTED = re.compile(
    r"(?:将|拟|预计|有望|计划|可能|考虑)([^,。;\n]{2,14})"
    r"|\b(?:(?:expected|likely|set|due|poised|plans?|planning|preparing|about) to|will|may|might|could)"
    r" (?:soon |be )?([a-z]+)"
)
_FUTURE = re.compile(r"(?:will|would|is (?:due|set|expected) to) [a-z]|将")
_PAST = re.compile(r"(?:ha(?:s|ve) )?(?:[a-z]{3,}ed|began|won|lost|met|held|left|took|rose|fell)\b|已|正式")
_HEDGE = re.compile(r"可能|是否|如果|有望|或将|考虑|\b(?:may|might|could|whether|if|likely)\b")
_HEDGE_BEFORE = re.compile(rf"(?:{_HEDGE.pattern})(?:[^\W\da-z]{{0,2}}|(?: [a-z]+){{0,2}} )$")
_BEFORE_FIGURE = re.compile(r"(?:[^\W\da-z]{4}|\b[a-z]{3,} [a-z]+ [$£€]?)$")
_DENIED = re.compile(r" ?([a-z]{4,} [a-z]+|[^\W\da-z]{2})")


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
    edges = [found.end() for found in _DIVIDER.finditer(headline.text, 0, _LONGEST_HEADLINE)]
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
        is_told = is_copied or made.re.search(_lead_span(new.body).text)
        if is_told and not any(made.re.search(side.text) for side in old):
            return f"its headline makes a new claim: {made[0]}"
    return None


def headline_name(new: Parts, old: Parts) -> str | None:
    """Return a name in the headline that neither the old article nor the copied body below it has."""
    own = own_part(new.headline)
    if own.text in old.headline.text or own.text in old.body.text:
        return None
    name = _other_subject(own, new, old)
    return name and f"its headline has a new name: {name}"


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
    if not (own_names := names(own)[:_LEAD]):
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
        return None if is_plain and names(_lead_span(new.body)) else came[0]
    # Headlines coin words that the tagger takes for names, but a person's is new in each part.
    unlisted = compress(own.words(), ~own.passage.batch.words.known[own.start : own.end])
    people = (name for name in unlisted if name in came and len(name) == 3 and not name.isascii())
    return next((name for name in people if name[:2] not in known and name[1:] not in known), None)


def _plain_opening(span: Span) -> list[str]:
    """Return its first word, if that is in the English dictionary."""
    return span.words()[:1] if span.text.isascii() and span.passage.batch.words.known[span.start] else []


def fulfilled(new: Parts, old: Parts) -> Iterator[str]:
    """Yield what a lead reports as done, where the old article only expects it."""
    lead = _lead(new)
    # A flash may settle any question that the preview raised, and not just the one in its lead.
    preview = old.headline.text + old.body.text if new.body.length <= _LONGEST_FLASH else _lead(old)
    expected = {glyphs or word for glyphs, word in _EXPECTED.findall(preview)}
    still_expected = " ".join(found[0] for found in _EXPECTED.finditer(lead))
    for found in _DONE.finditer(lead) if expected else ():
        verb = found[found.lastindex or 0]
        forms = {verb, verb + "e", verb[:-1]}
        was_expected = forms & expected if verb.isascii() else any(verb in each for each in expected)
        if was_expected and verb not in still_expected and lacking([found[0]], old):
            yield f"an outcome changed: what was expected has happened: {found[0]}"


def lead_news(new: Parts, old: Parts) -> Iterator[str]:
    """Yield what a text in its own words denies, reverses or counts otherwise."""
    lead, old_lead, old_text = _lead(new), _lead(old), old.headline.text + old.body.text
    negations = packaged_pattern(__file__, "negations.txt")
    for found in negations.finditer(lead):
        if (denied := _DENIED.match(lead, found.end())) and denied[1] in old_lead:
            reach = _NEGATION_REACH if denied[1].isascii() else _NEGATION_REACH // 3
            places = (each.start() for each in re.finditer(re.escape(denied[1]), old_text))
            if not any(negations.search(old_text, max(0, at - reach), at + 1) for at in places):
                yield f"a negation changed: {denied[1]} → {found[0]}{denied[0]}"

    if new.body.length < min(_LONGEST_SUMMARY, old.body.length):
        for word, old_word in opposed_outcomes(_lead_span(new.body).words(), _lead_span(old.body).words()):
            if lacking([word], old) and lacking([old_word], new):
                yield f"an outcome changed: {old_word} → {word}"
        yield from _other_amounts(new.body.text, old_text)


def has_come_about(new: Span, old: Span) -> bool:
    """Return whether a past tense stands where the old text has a future, as "approved" for "will vote"."""
    return bool(_FUTURE.match(old.text) and _PAST.match(new.text))


def marked_update(bodies: Alignment) -> str | None:
    """Return a sentence in new words that is marked as the latest news."""
    new = bodies.new
    for found in packaged_pattern(__file__, "updates.txt").finditer(new.text):
        start = new.span(found.end(), found.end()).start
        line = Span(new, start, new.sentence(start, start + 1, _LEAD)[1]) if start < new.last else None
        if line and bodies.copied[new].count(0, start - new.first, line.end - new.first) > line.length / 3:
            return line.text
    return None


def dropped_hedge(bodies: Alignment) -> str | None:
    """Return the "may" or "whether" that leads copied words in the old text, if the new one has none."""
    for _, start in () if _HEDGE.search(bodies.new.text) else sorted(bodies.run_starts):
        at = Span(bodies.old, start, start + 1).low
        if found := _HEDGE_BEFORE.search(bodies.old.text, max(0, at - 30), at):
            return f"an outcome changed: it states what was in doubt: {found[0].strip()}"
    return None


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


def _lead(article: Parts) -> str:
    headline, body = article
    return headline.text[:_LONGEST_HEADLINE] + _lead_span(body).text


def _lead_span(body: Passage) -> Span:
    return Span(body, body.first, body.first).widened(_LEAD)
