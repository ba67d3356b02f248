"""Finds the datelines and bylines before an article, and the credits and prompts after it."""

import re
from functools import lru_cache

from ..config import Config
from ..config.cleaning import DATELINE_SEPARATORS
from . import punctuation
from .anchors import is_brief
from .patterns import pattern
from .view import Span

_WINDOW = 300  # no single piece of furniture is longer
_SHORTEST_BODY = 10
_TITLE_LINE = re.compile(r"[^\n。.]{1,100}\n\s*")
_VARIANTS = str.maketrans("電訊｜丨", "电讯||")
_FIELD = re.compile(r"\w[\w ]{1,11}[:：][^，。]{1,40}")
_CREDIT_START = re.compile(r"(?<=[)）\]】”])\s*(?=\S)|(?=[(（\[【])")


class Furniture:
    """Peels pieces off both ends of a text. Each step reads a bounded stretch, never the middle."""

    def __init__(self, config: Config) -> None:
        self._strict = config.punctuation == "strict"
        self._separators = config.dateline_separators
        literal = [mark for mark in self._separators if self._strict or mark not in DATELINE_SEPARATORS]
        self._prefix = punctuation.prefix_pattern(literal) if literal else None
        # A news flash is not cut until it fails the length rule.
        self._floor = 0 if self._strict else max(1, min(config.min_length, _SHORTEST_BODY))

    def spans(self, text: str) -> list[Span]:
        """What to cut, in order, with the space between it and the article."""
        if self._strict and (bare := punctuation.bare_paragraphs(text)):
            return bare
        end = len(text.rstrip())
        spans = self._head(text, 0, end)
        start = spans[-1][1] if spans else 0
        if "\n" in text[start : start + 101] and (title := _TITLE_LINE.match(text, start, end)):
            spans += self._head(text, title.end(), end, under_title=True)
        return spans + self._tail(text, spans[-1][1] if spans else _after_space(text, 0), end)

    def _head(self, text: str, start: int, end: int, under_title: bool = False) -> list[Span]:
        spans = []
        first = _after_space(text, start)
        while opening := self._opening(text, first, end, under_title):
            first = _after_space(text, opening.end())
            if end - first < self._floor:
                break
            spans.append((start, first))
            start = first
        return spans

    def _opening(self, text: str, start: int, end: int, under_title: bool) -> re.Match[str] | None:
        headline = pattern("headline").match(text, start, end)
        if headline and not is_brief(text[headline.end() : min(end, headline.end() + 3 * _WINDOW)]):
            return headline
        dateline = pattern("datelines").match(text, start, end)
        if dateline and self._accepts(dateline[0], under_title):
            return dateline
        if byline := pattern("bylines").match(text, start, end):
            below = text[byline.end() : min(end, byline.end() + _WINDOW)].lstrip().partition("\n")[0]
            if not _is_form(below, byline[0]):
                return byline
        if under_title:
            return None
        prefix = self._prefix.match(text, start, end) if self._prefix else None
        return prefix or (punctuation.BARE_LINE.match(text, start, end) if self._strict else None)

    def _accepts(self, dateline: str, under_title: bool) -> bool:
        # Under a title, "NAME — " is as likely to open an entry of a list.
        if under_title and dateline[0].isascii() and dateline.isupper() and "(" not in dateline:
            return False
        plain = dateline.translate(_VARIANTS)
        return any(map(plain.__contains__, self._separators))

    def _tail(self, text: str, start: int, end: int) -> list[Span]:
        spans = []
        cut_end = len(text)
        while end > start and (size := self._ending(text, start, end)):
            end -= size
            while end > start and text[end - 1].isspace():
                end -= 1
            if end - start < self._floor:
                break
            spans.append((end, cut_end))
            cut_end = end
        return spans[::-1]

    def _ending(self, text: str, start: int, end: int) -> int:
        """The length of the last piece of furniture, or 0."""
        window = text[max(start, end - _WINDOW) : end]
        if "声明" in window and (disclaimer := pattern("disclaimer").search(window)):
            return len(disclaimer[0])
        sentence = punctuation.last_sentence(window)
        size = _furniture_in(sentence)
        if "\n" in window:
            above, _, line = window.rpartition("\n")
            if size == len(line.lstrip()) and _is_form(above.rstrip().rpartition("\n")[2], line):
                size = 0
            # The full stops in "© 2019 Acme Inc. Used by permission." do not end the credit.
            if len(line) < 120 and line.startswith(("©", "Copyright 2")):
                size = len(line)
        return size or (punctuation.unpunctuated_end(text, start, end) if self._strict else 0)


@lru_cache(maxsize=1024)  # the pages of a site end alike
def _furniture_in(sentence: str) -> int:
    if pattern("notices").match(sentence):
        return len(sentence)
    if sentence.endswith(punctuation.FULL_STOPS):
        return 0
    if prompt := pattern("prompts").search(sentence):
        return len(prompt[0])
    starts = [0, *(place.end() for place in _CREDIT_START.finditer(sentence))]
    for start in starts[-6:] if len(sentence) < _WINDOW else ():
        # Brackets in mid-sentence, as in 冠军是（张三）, belong to the sentence.
        follows_credit = start == 0 or sentence[start - 1] in ")）]】” " or "记者" in sentence[start:]
        if follows_credit and pattern("credits").fullmatch(sentence, start):
            return len(sentence) - start
    return 0


def _is_form(other: str, line: str) -> bool:
    """Beside "Title: Dune", the line "Author: Frank Herbert" is a field of a notice and no credit."""
    other = other.strip()
    if not _FIELD.fullmatch(other) or not pattern("fields").match(line.lstrip()):
        return False
    return not _furniture_in(other) and not pattern("dates").search(other)


def _after_space(text: str, start: int) -> int:
    while text[start : start + 1].isspace():
        start += 1
    return start
