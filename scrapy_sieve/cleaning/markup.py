"""Tells HTML from the angle brackets of news text, and finds the visible parts of it."""

import html
import re
from collections.abc import Iterator

from ..text.wordlists import packaged_lines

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


def may_hold_markup(text: str) -> bool:
    if ("<" in text and ">" in text) or ("&" in text and ";" in text):
        return any(token["name"] is None or _is_tag(token, set()) for token in _TOKEN.finditer(text))
    return False


def markup_spans(text: str) -> Iterator[tuple[int, int, str]]:
    """Each tag, script, comment and entity: its start, its end, and what a reader sees in its place."""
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
    """`<b>` and `<BR/>` are tags. `<B>` is a ticker unless `</B>` follows, and `a <b and c> d` is prose."""
    name, attributes = token["name"], token["attributes"].strip()
    if token["closing"] or name.lower() in closed or _ASSIGNMENT.search(token["attributes"]):
        return True
    known = name.lower() in _BLOCKS or name.lower() in _INLINES
    return known and (attributes == "/" or (not attributes and (name.islower() or bool(closed))))
