"""Finds what a list or a table has gained. An item is too short for the model to tell from furniture."""

import re
from collections.abc import Iterator
from itertools import groupby

from ..._text.bylines import pattern
from ..._text.wordlists import packaged_pattern
from .alignment import Span

_LONGEST_ROW = 120  # bytes
_FEWEST_ROWS = 2
_ENDINGS = tuple('.。!！?？…:："”」')
_LEAD_IN = re.compile(r"[:：]$|如下|[以下][下列]|\b(?:following|as follows)\b")
_CONJUNCTION = re.compile(r"^(?:以?及|[和与或]|and |or )|(?:以?及|[和与或]| and| or)$")
_REST_OF_LIST = re.compile(r"(?:, [a-z]+(?: [a-z]+)?){0,6},? (?:and|or) ")
_CELL_BORDER = re.compile(r"\S(?: ?[|｜\t：]|  )\s*\S|[^\0-\x7f] [^\0-\x7f]")


def added_row(new: str, old: str) -> str | None:
    """Return a row that one of the old text's lists has gained, or has in another's place."""
    old_lists = dict(_lists(old))
    for heading, rows in _lists(new) if old_lists else ():
        if len(rows) >= len(known := old_lists.get(heading, rows)):
            is_small_print = packaged_pattern(__file__, "small-print.txt").search
            for row in sorted(set(rows).difference(known)):
                if not is_small_print(row.lower().replace("：", ":") + "\n"):
                    return row
    return None


def list_item(span: Span) -> str | None:
    """Return its text without a conjunction, if that or the commas of a list join it to its neighbours."""
    text, item = span.passage.text, _CONJUNCTION.sub("", span.text)
    is_listed = "、" in (text[span.low - 1], text[span.high]) or (
        text.endswith(", ", 0, span.low) and _REST_OF_LIST.match(text, span.high)
    )
    return item if (is_listed or item != span.text) and span.content_words() else None


def _lists(text: str) -> Iterator[tuple[str, list[str]]]:
    """Yield the rows of each list after the line that announces it, and of each table after its first."""
    lead_in = ""
    for is_row, group in groupby(filter(None, map(str.strip, text.split("\n"))), _may_be_row):
        lines = list(group)
        if not is_row:
            lead_in = lines[-1]
        elif len(lines) >= _FEWEST_ROWS and not pattern("further-reading").search(f"{lead_in}\n{lines[0]}\n"):
            if _LEAD_IN.search(lead_in):
                yield lead_in, lines
            elif len(rows := list(filter(_CELL_BORDER.search, lines))) > _FEWEST_ROWS:
                yield rows[0], rows


def _may_be_row(line: str) -> bool:
    return not line.endswith(_ENDINGS) and len(line.encode(errors="replace")) <= _LONGEST_ROW
