"""Finds where a story has moved on: the expected has happened, a doubt is gone, or an update is marked."""

import re
from collections.abc import Iterator

from ..._text.wordlists import packaged_pattern
from .alignment import Alignment, Parts, Span
from .leads import LEAD, lead_text
from .vocabulary import lacking

_LONGEST_FLASH = 50  # words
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


def fulfilled(new: Parts, old: Parts) -> Iterator[str]:
    """Yield what a lead reports as done, where the old article only expects it."""
    lead = lead_text(new)
    # A flash may settle any question that the preview raised, and not just the one in its lead.
    preview = old.headline.text + old.body.text if new.body.length <= _LONGEST_FLASH else lead_text(old)
    expected = {glyphs or word for glyphs, word in _EXPECTED.findall(preview)}
    still_expected = " ".join(found[0] for found in _EXPECTED.finditer(lead))
    for found in _DONE.finditer(lead) if expected else ():
        verb = found[found.lastindex or 0]
        forms = {verb, verb + "e", verb[:-1]}
        was_expected = forms & expected if verb.isascii() else any(verb in each for each in expected)
        if was_expected and verb not in still_expected and lacking([found[0]], old):
            yield found[0]


def has_come_about(new: Span, old: Span) -> bool:
    """Return whether a past tense stands where the old text has a future, as "approved" for "will vote"."""
    return bool(_FUTURE.match(old.text) and _PAST.match(new.text))


def marked_update(bodies: Alignment) -> str | None:
    """Return a sentence in new words that is marked as the latest news."""
    new = bodies.new
    for found in packaged_pattern(__file__, "updates.txt").finditer(new.text):
        start = new.span(found.end(), found.end()).start
        line = Span(new, start, new.sentence(start, start + 1, LEAD)[1]) if start < new.last else None
        if line and bodies.copied[new].count(0, start - new.first, line.end - new.first) > line.length / 3:
            return line.text
    return None


def dropped_hedge(bodies: Alignment) -> str | None:
    """Return the "may" or "whether" that leads copied words in the old text, if the new one has none."""
    for _, start in () if _HEDGE.search(bodies.new.text) else sorted(bodies.run_starts):
        at = Span(bodies.old, start, start + 1).low
        if found := _HEDGE_BEFORE.search(bodies.old.text, max(0, at - 30), at):
            return found[0].strip()
    return None
