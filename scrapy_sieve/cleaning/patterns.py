"""Compiles the pattern files in `data`, in which `<<name>>` stands for a line of terms.txt."""

import re
from functools import cache

from ..text.wordlists import packaged_lines


@cache
def pattern(name: str) -> re.Pattern[str]:
    """A file's regular expressions as one. They are tried in the file's order."""
    return re.compile(_expanded("|".join(packaged_lines(__file__, f"{name}.txt"))))


def _expanded(source: str) -> str:
    return re.sub(r"<<(\w+)>>", lambda term: f"(?:{_expanded(_terms()[term[1]])})", source)


@cache
def _terms() -> dict[str, str]:
    return dict(line.split(" = ", 1) for line in packaged_lines(__file__, "terms.txt"))
