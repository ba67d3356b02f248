"""Where sentences and punctuation marks stand, and the three cuts of the strict mode."""

import re
from collections.abc import Sequence

from .view import Span

FULL_STOPS = tuple("。！？.!?")
_CLOSERS = "”’\"'」』"
# The marks in 3.5, 1,200, 9:30 and example.com are no punctuation.
_MARK = r"(?:[。！？，；：、…．｡।؟،]|[!?;]|[.,:](?![0-9A-Za-z/]))"
BARE_LINE = re.compile(rf"(?:(?!{_MARK}).)+\n")
_ANY_MARK = re.compile(_MARK)
_THROUGH_LAST_MARK = re.compile(rf".*{_MARK}[{_CLOSERS})）\]】》]*", re.DOTALL)
_PARAGRAPH = re.compile(r"\S[^\n]*\s*")
# Read backwards: closing marks, then up to a line break, a Chinese full stop, or an English one and a space.
_SENTENCE_BACKWARDS = re.compile(
    rf"[{_CLOSERS})）】]?[。！？]*[^。！？\n ]*(?: (?![{_CLOSERS}]?[.!?](?![A-Z]\b))[^。！？\n ]*)*"
)
_STEP = 200


def last_sentence(text: str) -> str:
    """The last sentence, or what follows the last full stop."""
    backwards = _SENTENCE_BACKWARDS.match(text[::-1])
    sentence = text[len(text) - backwards.end() :] if backwards else text
    return sentence.lstrip(_CLOSERS).lstrip()


def prefix_pattern(separators: Sequence[str]) -> re.Pattern[str]:
    """Matches through the first separator, if that stands before the first mark of the first paragraph."""
    choices = "|".join(map(_standing_alone, sorted(separators, key=len, reverse=True)))
    return re.compile(rf"(?:(?!{_MARK}).){{0,80}}?(?:{choices})")


def _standing_alone(separator: str) -> str:
    """Not the 电 of 电网, nor the hyphen of COVID-19, nor the dash of 3–1."""
    if separator[-1:].isalnum():
        return rf"{re.escape(separator)}(?!\w)[:：,，]?"
    if separator in ("-", "–"):
        return rf"(?:(?<!\w){separator}+(?!\w)|{separator}{{2,}})"
    return f"(?:{re.escape(separator)})+"


def bare_paragraphs(text: str) -> list[Span]:
    """The paragraphs that have no mark."""
    spans = [found.span() for found in _PARAGRAPH.finditer(text) if not _ANY_MARK.search(found[0])]
    if spans and spans[-1][1] == len(text):
        # Paragraphs at the very end take the line break before them along.
        start = spans.pop()[0]
        while spans and spans[-1][1] == start:
            start = spans.pop()[0]
        spans.append((len(text[:start].rstrip()), len(text)))
    return spans


def unpunctuated_end(text: str, start: int, end: int) -> int:
    """How many characters follow the last mark and the quotes or brackets that close on it."""
    for step_start in range(end - _STEP, start - _STEP, -_STEP):
        if marked := _THROUGH_LAST_MARK.match(text, max(start, step_start), min(end, step_start + 2 * _STEP)):
            return end - marked.end()
    return end - start
