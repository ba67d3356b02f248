"""Removes control characters, and invisible ones that no script or emoji needs."""

import re

_ASCII_CONTROLS = bytes([*range(9), 11, 12, *range(14, 32), 127])
_SUSPECT = (
    "[\0-\x08\v\f\x0e-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    "\ud800-\udfff\ufeff\ufff9-\ufffb\ufffe\uffff\U000e0000-\U000e007f]"
)
_RUN = re.compile(f"{_SUSPECT}{_SUSPECT}*")  # a plain set first lets the search skip ahead
_LINE_BREAK = re.compile("[\v\f\x85]")
_DIRECTION_MARK = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")
_NEEDED = re.compile(
    # Joiners in Arabic and its neighbours, the Indic scripts, Myanmar, Khmer, Mongolian and emoji.
    "(?<=[\u0590-\u0dff\u1000-\u109f\u1780-\u18af\u2190-\u2bff\ufe0f\U0001f000-\U0001faff])[\u200c\u200d]"
    # Word breaks in Thai, Lao, Myanmar and Khmer.
    "|(?<=[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff])\u200b"
    # The tags that make a black flag the flag of Wales.
    "|(?<=\U0001f3f4)[\U000e0030-\U000e007a]{3,7}\U000e007f"
)


def may_hold_controls(text: str) -> bool:
    if text.isascii():
        return len(text.encode().translate(None, _ASCII_CONTROLS)) < len(text)
    return not text.isprintable() and _RUN.search(text) is not None


def without_controls(text: str, cut: list[str]) -> str:
    """The text without its control characters. Each kind that was removed is added to `cut`, once."""
    right_to_left = _RIGHT_TO_LEFT.search(text) is not None
    removed: dict[str, None] = {}

    def needed(run: re.Match[str]) -> str:
        kept = match[0] if (match := _NEEDED.match(text, run.start())) else ""
        rest = run[0][len(kept) :]
        if right_to_left:
            kept += "".join(_DIRECTION_MARK.findall(rest))
            rest = _DIRECTION_MARK.sub("", rest)
        removed.update(dict.fromkeys(rest))
        # Deleting a form feed would join the words around it.
        return kept + "\n" if _LINE_BREAK.search(rest) else kept

    cleaned = _RUN.sub(needed, text)
    # By number, since the characters themselves could upset a log or a JSON writer.
    cut += [name for character in removed if (name := f"U+{ord(character):04X}") not in cut]
    return cleaned
