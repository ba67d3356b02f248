"""Saves for matching the date or place that only the furniture of a brief notice gives."""

import re
from collections.abc import Sequence

from .patterns import pattern

_BRIEF_BYTES = 600  # about 200 Chinese characters or 100 English words
_SOURCE = re.compile(r"(?:来 ?源|來源|转自|供稿|Source) ?[:：|｜丨/] ?([^\s)）\]】]{2,20}(?: [A-Z]\w+){0,4})")
_SIGNATURE = re.compile(r"^[(（](?!完|记者)(\w{2,10})[)）]$")
_ORIGIN = re.compile(r"[^\d(（]*")


def is_brief(body: str, most_bytes: int = _BRIEF_BYTES) -> bool:
    return len(body) <= most_bytes and len(body.encode(errors="replace")) <= most_bytes


def anchors(body: str, cut: Sequence[str]) -> str:
    """Without these, today's heat warning for one city would be a copy of yesterday's for another."""
    if not is_brief(body):
        return ""
    dates, origins = [], []
    for piece in cut:
        if pattern("datelines").match(f"{piece} A"):
            date = pattern("dates").search(piece)
            dates += [date[0]] if date else []
            origins += _ORIGIN.findall(piece[: date.start()] if date else piece)[:1]
        else:
            origins += _SOURCE.findall(piece) or _SIGNATURE.findall(piece)
    if dates and pattern("dates").search(body):
        dates = []
    if origins and not pattern("pointers").search(body):
        origins = []
    return " ".join(filter(None, (anchor.strip(" ,-—–") for anchor in origins + dates)))
