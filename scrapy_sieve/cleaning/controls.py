"""Removes control characters, and invisible ones that no script or emoji needs."""

import re

_ASCII_CONTROLS = bytes([*range(9), *range(14, 32), 127])
_SUSPECTS = (
    "\0-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    "\ud800-\udfff\ufeff\ufff9-\ufffb\ufffe\uffff"
)
_RUN = re.compile(f"[{_SUSPECTS}][{_SUSPECTS}]*")  # a plain set first lets the search skip ahead
_JOINERS = "\u200c\u200d"
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]+")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")
# Arabic and its neighbours, the Indic scripts, Myanmar, Khmer and Mongolian; then emoji.
_JOINS = re.compile(
    "[\u0590-\u0dff\u1000-\u109f\u1780-\u18af\u2190-\u2bff\ufe0f\U0001f000-\U0001faff]",
)
# Thai, Lao, Myanmar and Khmer mark word breaks with a zero-width space.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")


def without_controls(text: str, removed: list[str]) -> str:
    """The text without its control characters, which are added to `removed`."""
    if text.isascii():
        if len(text.encode().translate(None, _ASCII_CONTROLS)) == len(text):
            return text
    elif text.isprintable() or not _RUN.search(text):
        return text
    right_to_left = _RIGHT_TO_LEFT.search(text) is not None

    def needed(run: re.Match[str]) -> str:
        before = text[run.start() - 1] if run.start() else ""
        kept = "".join(_DIRECTION_MARKS.findall(run[0])) if right_to_left else ""
        if _JOINS.match(before):
            kept = next((mark for mark in run[0] if mark in _JOINERS), "") + kept
        if "\u200b" in run[0] and _UNSPACED.match(before):
            kept += "\u200b"
        if len(kept) == len(run[0]):
            return run[0]
        removed.extend(mark for mark in run[0] if mark not in kept)
        return kept

    return _RUN.sub(needed, text)
