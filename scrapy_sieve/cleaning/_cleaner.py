"""Cuts furniture and control characters from a text, and measures what is left."""

import re
from typing import NamedTuple

from .._text.bylines import author_in, pattern, source_in
from ..config import Config
from ._furniture import Furniture, date_and_place
from ._markup import View, may_hold_markup, remove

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


class Cleaned(NamedTuple):
    text: str | list[str]
    """The cleaned text in the shape it came in, markup included."""
    plain: str
    """For matching: no markup, and a newline between paragraphs. A brief notice whose only date or place
    was cut has that as a last line."""
    cut: tuple[str, ...]
    """What was removed."""
    length: int
    too_short: bool

    @property
    def source(self) -> str | None:
        """The outlet that a cut dateline or credit names."""
        return source_in(self.cut)

    @property
    def author(self) -> str | None:
        return author_in(self.cut)


class Cleaner:
    """Cleans texts under one configuration. Cleaning a cleaned text changes nothing."""

    def __init__(self, config: Config) -> None:
        self._furniture = None if config.punctuation == "off" else Furniture(config)
        self._remove_controls = config.remove_controls
        self._min_length = config.min_length

    def clean(self, text: str | list[str]) -> Cleaned:
        cut: list[str] = []
        pieces, plain = self._cut_all([text] if isinstance(text, str) else text, cut)
        plain = plain.strip()
        length = len(plain)
        if cut and (saved := date_and_place(plain, cut)):
            plain = f"{plain}\n{saved}"
        cleaned = "".join(pieces) if isinstance(text, str) else pieces
        too_short = length < self._min_length and not (
            self._min_length <= Config.min_length and pattern("flashes").fullmatch(plain[:length])
        )
        return Cleaned(cleaned, plain, tuple(cut), length, too_short)

    def _cut_all(self, pieces: list[str], cut: list[str]) -> tuple[list[str], str]:
        """Cut until nothing more goes, adding each cut to `cut`. Return the pieces and their plain text."""
        while True:
            controls = self._remove_controls and any(map(_may_hold_controls, pieces))
            if controls:
                pieces = [_without_controls(piece, cut) for piece in pieces]
            view = View(pieces) if len(pieces) != 1 or may_hold_markup(pieces[0]) else None
            plain = view.text if view else pieces[0]
            if not (self._furniture and (spans := self._furniture.spans(plain))):
                break
            length = len(plain)
            cut += [" ".join(plain[start:end].split()) for start, end in spans]
            pieces = view.without(spans) if view else [plain := remove(plain, spans)]
            if not (view or controls or self._furniture.may_uncover_more(spans, length, plain)):
                break
        if view and self._remove_controls and _may_hold_controls(plain):  # written as entities
            plain = _without_controls(plain, [])
        return pieces, plain


def _may_hold_controls(text: str) -> bool:
    if text.isascii():
        return len(text.encode().translate(None, _ASCII_CONTROLS)) < len(text)
    return not text.replace("\n", "").isprintable() and _RUN.search(text) is not None


def _without_controls(text: str, cut: list[str]) -> str:
    """Remove control characters, and add each kind that was removed to `cut`, once."""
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
