"""The vocabulary of datelines, bylines, credits and notices, and the outlets and authors that they name."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from .wordlists import packaged_pattern

_LONGEST_LINE = 300
_LONGEST_LIST = 1500
# The stops in "U.S. talks" and "Mr. Lee" end no sentence, nor do those of "1." and "Ga." in a list.
_SHORT_NAME = "|".join(rf"(?<=[A-Z][a-z]{{{length}}}\.)" for length in range(1, 5))
_THROUGH_LAST_SENTENCE = re.compile(
    r"(?s).*(?:。|[!?！？]”(?=\n|$)|\.(?<![A-Z.]\.)(?<!Mr\.|Ms\.|Dr\.|St\.|vs\.|\n\d\.)(?![\w/])"
    rf"(?!(?:{_SHORT_NAME}) [^\n]{{0,80}}\w(?:\n|$)))"
)
# After a heading with its headline on the same line, any later sentence is the article's. An English
# heading of that kind has just the one headline.
_GOES_ON = re.compile(
    r"""(?<!\n)[^\w\n]*\w.*\n(?s:.*)[.!?！？…][”’"」』]?(?!\S)|(?<=[a-zA-Z]:) *\w.*\n\s*\w"""
)


@cache
def pattern(name: str) -> re.Pattern[str]:
    """Return one of the pattern files that cleaning and extraction share."""
    return packaged_pattern(__file__, f"{name}.txt")


def without_further_reading(text: str) -> str:
    """Return a plain text without the list of other articles that ends it, if it has one.

    A heading that a whole sentence follows is left alone, since the article may go on below it.
    """
    start = max(0, len(text) - _LONGEST_LIST)
    sentences = _THROUGH_LAST_SENTENCE.match(text, start)
    headings = pattern("further-reading").finditer(text, sentences.end() if sentences else start)
    heading = next((each for each in headings if not _GOES_ON.match(text, each.end())), None)
    return (heading and text[: heading.start()].rstrip()) or text


def source_in(lines: Iterable[str]) -> str | None:
    """Return the outlet that these datelines or credits name."""
    return _named("sources", lines)


def author_in(lines: Iterable[str]) -> str | None:
    """Return the author that these bylines or credits name."""
    return _named("authors", lines)


def _named(kind: str, lines: Iterable[str]) -> str | None:
    """Return the name found by the earliest pattern of the file; among equals, that of the earliest line."""
    best = None
    for line in lines:
        if (found := _name_in(kind, line[:_LONGEST_LINE])) and (best is None or found[0] < best[0]):
            best = found
    return best[1] if best else None


@lru_cache(maxsize=2048)  # the pages of a site are credited alike
def _name_in(kind: str, line: str) -> tuple[int, str] | None:
    found = pattern(kind).match(line)
    if not (found and found.lastindex):
        return None
    return found.lastindex, found[found.lastindex].strip(" .,-－").replace(" ,", ",")
