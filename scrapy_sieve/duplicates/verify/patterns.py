"""Packaged lists of patterns, searched only in the script that a text is written in."""

import re
from functools import cached_property

from ...text.wordlists import packaged_lines
from .passage import Passage

_HAN = re.compile("[\u3400-\u9fff]")


class ScriptPatterns:
    """Start each line with a literal or a word border: `re` then skips ahead many times faster."""

    def __init__(self, name: str) -> None:
        self._name = name

    def of(self, passage: Passage) -> re.Pattern[str]:
        return self._chinese if passage.is_mostly_glyphs else self._english

    @cached_property
    def _chinese(self) -> re.Pattern[str]:
        return re.compile(
            "|".join(line for line in packaged_lines(__file__, self._name) if line[:2] != r"\b")
        )

    @cached_property
    def _english(self) -> re.Pattern[str]:
        lines = [line for line in packaged_lines(__file__, self._name) if not _HAN.search(line)]
        words = "|".join(line.removeprefix(r"\b") for line in lines if line.startswith(r"\b"))
        return re.compile(
            "|".join([rf"\b(?:{words})", *(line for line in lines if not line.startswith(r"\b"))])
        )
