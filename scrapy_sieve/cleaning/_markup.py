"""Turns HTML or a list of paragraphs into plain text, and applies cuts in that text to the source."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .._text.wordlists import packaged_lines, packaged_pattern

Span = tuple[int, int]

_BLOCKS, _INLINES = (set(line.split()) for line in packaged_lines(__file__, "tags.txt"))
_NAME = r"[a-zA-Z][a-zA-Z0-9]{0,20}(?:[:-][a-zA-Z0-9]{1,20}){0,4}"
_ATTRIBUTES = r"""\s(?:[^<>"']|"[^"<]*"|'[^'<]*')*|\s[^<>]*"""
_TOKEN = re.compile(
    rf"<(?P<closing>/?)(?P<name>{_NAME})(?P<attributes>{_ATTRIBUTES}|/|)>"
    r"|<(?P<comment>!--)|<(?:!doctype|!DOCTYPE|\?xml)[^<>]*>"
    r"|&(?P<entity>(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,30});)"
)
_ASSIGNMENT = re.compile(r"""\s[\w:-]+=["'\w/#]""")
_CLOSERS = {name: re.compile(rf"</{name}\s*>", re.IGNORECASE) for name in ("script", "style", "template")}
_CLOSERS["!--"] = re.compile("-->")
_CLOSING_TAG = re.compile(rf"</({_NAME})>")


class _Run(NamedTuple):
    """Visible text from `start` to `end` of one piece."""

    shown_at: int
    shown: str
    piece: int
    start: int
    end: int


class View:
    """`text` is the pieces without markup, with a newline between paragraphs."""

    def __init__(self, pieces: Sequence[str]) -> None:
        self._pieces = pieces
        self._runs: list[_Run] = []
        parts: list[str] = []
        length, recent, inline = 0, "", False
        for number, piece in enumerate(pieces):
            runs = _runs_of(piece)
            # After a link or a bold word in mid-sentence, the sentence goes on.
            goes_on = inline and recent[-1].isalnum()
            if not (visible := "".join(run[0] for run in runs)):
                continue
            inline = bool(recent) and _continues(recent, visible)
            if not (inline or goes_on or visible.startswith("\n")):
                runs.insert(0, ("\n", 0, 0, False))
            for shown, start, end, removable in runs:
                if removable:
                    self._runs.append(_Run(length, shown, number, start, end))
                elif not recent or recent.endswith("\n"):
                    continue
                parts.append(shown)
                length += len(shown)
                recent = (recent + shown)[-80:]
        self.text = "".join(parts)

    def without(self, spans: Sequence[Span]) -> list[str]:
        """Return the pieces less these ordered spans of `text`. Tags stay; a piece that is emptied goes."""
        ends = [run.shown_at + len(run.shown) for run in self._runs]
        cuts: dict[int, list[Span]] = {}
        for start, end in spans:
            for number in range(bisect_right(ends, start), len(ends)):
                run = self._runs[number]
                if run.shown_at >= end:
                    break
                cut = (run.start, run.end)
                if len(run.shown) == run.end - run.start:  # an entity goes whole
                    shift = run.start - run.shown_at
                    cut = (max(run.start, start + shift), min(run.end, end + shift))
                cuts.setdefault(run.piece, []).append(cut)
        kept = (remove(piece, cuts.get(number, ())) for number, piece in enumerate(self._pieces))
        return [piece for number, piece in enumerate(kept) if piece or number not in cuts]


def remove(text: str, spans: Sequence[Span]) -> str:
    parts, position = [], 0
    for start, end in spans:
        parts.append(text[position:start])
        position = end
    return "".join(parts) + text[position:]


def _runs_of(piece: str) -> list[tuple[str, int, int, bool]]:
    """Return each visible run, its start and end, and whether it is text and not a tag's line break."""
    runs, position = [], 0
    for start, end, shown in _markup_spans(piece) if "<" in piece or "&" in piece else ():
        runs += [(piece[position:start], position, start, True), (shown, start, end, piece[start] == "&")]
        position = end
    runs.append((piece[position:], position, len(piece), True))
    return [run for run in runs if run[0]]


def _continues(before: str, after: str) -> bool:
    """Return whether two pieces are one paragraph, which `getall()` splits at each link or bold word."""
    return packaged_pattern(__file__, "mid-sentence.txt").match(f"{after[:3]}\0{before[::-1]}") is not None


def may_hold_markup(text: str) -> bool:
    # `find` skips plain text many times faster than a regular expression does.
    for opener in "<&":
        place = text.find(opener)
        while place >= 0:
            if (token := _TOKEN.match(text, place)) and (token["name"] is None or _is_tag(token, set())):
                return True
            place = text.find(opener, place + 1)
    return False


def _markup_spans(text: str) -> Iterator[tuple[int, int, str]]:
    """Yield each tag, script, comment and entity: its start, its end, and what a reader sees in its place."""
    closed = {name.lower() for name in _CLOSING_TAG.findall(text)}
    closers = _CLOSERS.copy()
    position = 0
    while token := _TOKEN.search(text, position):
        position = token.end()
        name = (token["name"] or token["comment"] or "").lower()
        if token["entity"]:
            yield token.start(), position, html.unescape(token[0])
        elif not token["name"] or _is_tag(token, closed):
            if name in closers and not token["closing"]:
                if closer := closers[name].search(text, position):
                    position = closer.end()
                else:
                    del closers[name]  # searching again for each opener would take quadratic time
            yield token.start(), position, "\n" if name in _BLOCKS else " " if name in ("td", "th") else ""


def _is_tag(token: re.Match[str], closed: set[str]) -> bool:
    """Tell a tag from text: `<B>` is a ticker unless `</B>` follows, and `a <b and c> d` is prose."""
    name, attributes = token["name"], token["attributes"].strip()
    if token["closing"] or name.lower() in closed or _ASSIGNMENT.search(token["attributes"]):
        return True
    known = name.lower() in _BLOCKS or name.lower() in _INLINES
    return known and (attributes == "/" or (not attributes and (name.islower() or bool(closed))))
