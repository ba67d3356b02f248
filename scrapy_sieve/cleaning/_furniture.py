"""Finds the datelines and bylines before an article, and the credits and prompts after it."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from .._text.bylines import pattern
from ..config import Config
from ..config._settings import DATELINE_SEPARATORS
from ._markup import Span

_WINDOW = 300  # no single piece of furniture is longer
_SHORTEST_BODY = 10
_TITLE_LINE = re.compile(r"[^\n。.]{1,100}\n\s*")
_VARIANTS = str.maketrans("電訊｜丨", "电讯||")
_FIELD = re.compile(r"\w[\w ]{1,11}[:：][^，。]{1,40}")
_CREDIT_START = re.compile(r"(?<=[)）\]】”])\s*(?=\S)|(?=[(（\[【])")

_FULL_STOPS = tuple("。！？.!?")
_CLOSERS = "”’\"'」』"
# The marks in 3.5, 1,200, 9:30 and example.com are no punctuation.
_MARK = r"(?:[。！？，；：、…．｡।؟،]|[!?;]|[.,:](?![0-9A-Za-z/]))"
_BARE_LINE = re.compile(rf"(?:(?!{_MARK}).)+\n")
_ANY_MARK = re.compile(_MARK)
_THROUGH_LAST_MARK = re.compile(rf".*{_MARK}[{_CLOSERS})）\]】》]*", re.DOTALL)
_PARAGRAPH = re.compile(r"\S[^\n]*\s*")
# Read backwards: closing marks, then up to a line break, a Chinese full stop, or an English one and a space.
_SENTENCE_BACKWARDS = re.compile(
    rf"[{_CLOSERS})）】]?[。！？]*[^。！？\n ]*(?: (?![{_CLOSERS}]?[.!?](?![A-Z]\b))[^。！？\n ]*)*"
)
_STEP = 200

_BRIEF_BYTES = 600  # about 200 Chinese characters or 100 English words
_FLASH_BYTES = 200
_SOURCE = re.compile(r"(?:来 ?源|來源|转自|供稿|Source) ?[:：|｜丨/] ?([^\s)）\]】]{2,20}(?: [A-Z]\w+){0,4})")
_SIGNATURE = re.compile(r"^[(（](?!完|记者)(\w{2,10})[)）]$")
_ORIGIN = re.compile(r"[^\d(（]*")


class Furniture:
    """Finds what to cut from both ends of a text. The middle is never read, so length costs nothing."""

    def __init__(self, config: Config) -> None:
        self._strict = config.punctuation == "strict"
        self._separators = config.dateline_separators
        self._headline = pattern("headline")
        self._datelines, self._bylines = pattern("datelines"), pattern("bylines")
        literal = [mark for mark in self._separators if self._strict or mark not in DATELINE_SEPARATORS]
        self._prefix = _prefix_pattern(literal) if literal else None
        # A news flash is not cut until it fails the length rule.
        self._floor = 0 if self._strict else max(1, min(config.min_length, _SHORTEST_BODY))

    def spans(self, text: str) -> list[Span]:
        """Return the spans to cut, in order, each with the space between it and the article."""
        if self._strict and (bare := _bare_paragraphs(text)):
            return bare
        end = len(text.rstrip())
        spans = self._head(text, 0, end)
        start = spans[-1][1] if spans else 0
        if "\n" in text[start : start + 101] and (title := _TITLE_LINE.match(text, start, end)):
            spans += self._head(text, title.end(), end, under_title=True)
        return spans + self._tail(text, spans[-1][1] if spans else _after_space(text, 0), end)

    def may_uncover_more(self, spans: Sequence[Span], length: int, rest: str) -> bool:
        """Return whether cutting these spans from a text of that length can leave more to cut in the rest."""
        if self._strict or "\n" not in rest:
            return self._strict
        # Where the ends lie far apart, only a cut under the title gives any line a new neighbour.
        kept = [after[0] - before[1] for before, after in pairwise([(0, 0), *spans, (length, length)])]
        return len(rest) < 3 * _WINDOW or max(kept) < len(rest)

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
        headline = self._headline.match(text, start, end)
        if headline and not is_brief(text[headline.end() : min(end, headline.end() + 3 * _WINDOW)]):
            return headline
        dateline = self._datelines.match(text, start, end)
        if dateline and self._accepts(dateline[0], under_title):
            return dateline
        if byline := self._bylines.match(text, start, end):
            below = text[byline.end() : min(end, byline.end() + _WINDOW)].lstrip().partition("\n")[0]
            if not _is_form(below, byline[0]):
                return byline
        if under_title:
            return None
        prefix = self._prefix.match(text, start, end) if self._prefix else None
        return prefix or (_BARE_LINE.match(text, start, end) if self._strict else None)

    def _accepts(self, dateline: str, under_title: bool) -> bool:
        # Under a title, "NAME — " is as likely to open an entry of a list.
        if under_title and dateline[0].isascii() and dateline.isupper() and "(" not in dateline:
            return False
        # A closing bracket or a colon does the work of a wire's dash.
        plain = dateline.translate(_VARIANTS) + "-" * (dateline[0].isascii() and dateline[-1] in "):")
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
        """Return the length of the last piece of furniture, or 0."""
        window = text[max(start, end - _WINDOW) : end]
        if "声明" in window and (disclaimer := pattern("disclaimer").search(window)):
            return len(disclaimer[0])
        if added := pattern("feed-endings").search(window):
            return len(added[0])
        sentence = _last_sentence(window)
        size = _furniture_in(sentence)
        if "\n" in window:
            above, _, line = window.rpartition("\n")
            if size == len(line.lstrip()) and _is_form(above.rstrip().rpartition("\n")[2], line):
                size = 0
            # The full stops in "© 2019 Acme Inc. Used by permission." do not end the credit.
            if len(line) < 120 and line.startswith(("©", "Copyright 2")):
                size = len(line)
        return size or (_unpunctuated_end(text, start, end) if self._strict else 0)


@lru_cache(maxsize=1024)  # the pages of a site end alike
def _furniture_in(sentence: str) -> int:
    """Return the length of the credit, prompt or notice that ends a sentence, or 0."""
    if pattern("notices").match(sentence):
        return len(sentence)
    if sentence.endswith(_FULL_STOPS):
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
    """Return whether `line` is a field of a notice, as "Author: Ann Lee" is next to "Title: Tides"."""
    other = other.strip()
    if not _FIELD.fullmatch(other) or not pattern("fields").match(line.lstrip()):
        return False
    return not _furniture_in(other) and not pattern("dates").search(other)


def _after_space(text: str, start: int) -> int:
    while text[start : start + 1].isspace():
        start += 1
    return start


def _last_sentence(text: str) -> str:
    """Return the last sentence, or what follows the last full stop."""
    backwards = _SENTENCE_BACKWARDS.match(text[::-1])
    sentence = text[len(text) - backwards.end() :] if backwards else text
    return sentence.lstrip(_CLOSERS).lstrip()


def _prefix_pattern(separators: Sequence[str]) -> re.Pattern[str]:
    """Matches through the first separator, if that stands before the first mark of the first paragraph."""
    choices = "|".join(map(_standing_alone, sorted(separators, key=len, reverse=True)))
    return re.compile(rf"(?:(?!{_MARK}).){{0,80}}?(?:{choices})")


def _standing_alone(separator: str) -> str:
    """Return a pattern for the separator on its own: not the 电 of 电网, nor the hyphen of COVID-19."""
    if separator[-1:].isalnum():
        return rf"{re.escape(separator)}(?!\w)[:：,，]?"
    if separator in ("-", "–"):
        return rf"(?:(?<!\w){separator}+(?!\w)|{separator}{{2,}})"
    return f"(?:{re.escape(separator)})+"


def _bare_paragraphs(text: str) -> list[Span]:
    """Return the paragraphs that have no mark."""
    spans = [found.span() for found in _PARAGRAPH.finditer(text) if not _ANY_MARK.search(found[0])]
    if spans and spans[-1][1] == len(text):
        # Paragraphs at the very end take the line break before them along.
        start = spans.pop()[0]
        while spans and spans[-1][1] == start:
            start = spans.pop()[0]
        spans.append((len(text[:start].rstrip()), len(text)))
    return spans


def _unpunctuated_end(text: str, start: int, end: int) -> int:
    """Count the characters that follow the last mark and the quotes or brackets that close on it."""
    for step_start in range(end - _STEP, start - _STEP, -_STEP):
        if marked := _THROUGH_LAST_MARK.match(text, max(start, step_start), min(end, step_start + 2 * _STEP)):
            return end - marked.end()
    return end - start


def is_brief(body: str, most_bytes: int = _BRIEF_BYTES) -> bool:
    return len(body) <= most_bytes and len(body.encode(errors="replace")) <= most_bytes


def date_and_place(body: str, cut: Sequence[str]) -> str:
    """Return the date or place that only the furniture of a brief notice gives.

    Without these, today's heat warning for one city would be a copy of yesterday's for another.
    """
    if not is_brief(body):
        return ""
    dates, origins, places = [], [], list[str]()
    for piece in cut:
        if pattern("datelines").match(f"{piece} A"):
            date = pattern("dates").search(piece)
            dates += [date[0]] if date else []
            origins += (origin := _ORIGIN.findall(piece[: date.start()] if date else piece)[:1])
            places += (pattern("agency").sub("", each) for each in origin)
        else:
            origins += _SOURCE.findall(piece) or _SIGNATURE.findall(piece)
    if dates and pattern("dates").search(body):
        dates = []
    # A reposter changes the agency and the source, but seldom the place.
    if origins and not pattern("pointers").search(body):
        origins = places if is_brief(body, _FLASH_BYTES) else []
    return " ".join(filter(None, (each.strip(" ,-—–") for each in origins + dates)))
