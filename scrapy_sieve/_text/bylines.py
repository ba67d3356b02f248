"""The vocabulary of datelines, bylines, credits and notices, and the outlets and authors that they name."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from .wordlists import packaged_pattern

_LONGEST_LINE = 300


@cache
def pattern(name: str) -> re.Pattern[str]:
    """One of the pattern files that cleaning and extraction share."""
    return packaged_pattern(__file__, f"{name}.txt")


def source_in(lines: Iterable[str]) -> str | None:
    return _named("sources", lines)


def author_in(lines: Iterable[str]) -> str | None:
    return _named("authors", lines)


def _named(kind: str, lines: Iterable[str]) -> str | None:
    """The name in the form that stands first in the pattern file, and then in the first line."""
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
