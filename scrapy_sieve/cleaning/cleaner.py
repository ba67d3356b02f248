"""Applies the punctuation, control and length rules to one text."""

from typing import NamedTuple

from ..config import Config
from .anchors import anchors
from .controls import may_hold_controls, without_controls
from .furniture import Furniture
from .markup import may_hold_markup
from .view import View, remove


class Cleaned(NamedTuple):
    text: str | list[str]
    """The cleaned text in the shape it came in, markup included."""
    plain: str
    """For matching: no markup, and a newline between paragraphs. A brief notice whose only date or place
    was cut has that as a last line."""
    cut: tuple[str, ...]
    length: int
    too_short: bool
    source: str | None = None
    """The outlet that a cut dateline or credit names."""
    author: str | None = None


class Cleaner:
    """Cleans texts under one configuration. Cleaning a cleaned text changes nothing."""

    def __init__(self, config: Config) -> None:
        self._furniture = None if config.punctuation == "off" else Furniture(config)
        self._strict = config.punctuation == "strict"
        self._remove_controls = config.remove_controls
        self._min_length = config.min_length

    def clean(self, text: str | list[str]) -> Cleaned:
        cut: list[str] = []
        pieces, plain = self._peel([text] if isinstance(text, str) else text, cut)
        plain = plain.strip()
        length = len(plain)
        if cut and (saved := anchors(plain, cut)):
            plain = f"{plain}\n{saved}"
        cleaned = "".join(pieces) if isinstance(text, str) else pieces
        return Cleaned(cleaned, plain, tuple(cut), length, length < self._min_length)

    def _peel(self, pieces: list[str], cut: list[str]) -> tuple[list[str], str]:
        """The cleaned pieces and their plain text. What goes is added to `cut`."""
        while True:
            controls = self._remove_controls and any(map(may_hold_controls, pieces))
            if controls:
                pieces = [without_controls(piece, cut) for piece in pieces]
            view = View(pieces) if len(pieces) != 1 or may_hold_markup(pieces[0]) else None
            plain = view.text if view else pieces[0]
            spans = self._furniture.spans(plain) if self._furniture else []
            if not spans:
                break
            cut += [" ".join(plain[start:end].split()) for start, end in spans]
            pieces = view.without(spans) if view else [plain := remove(plain, spans)]
            # Only in these cases can one round of cuts uncover more to cut.
            if not (view or controls or self._strict or "\n" in plain):
                break
        if view and self._remove_controls and may_hold_controls(plain):  # written as entities
            plain = without_controls(plain, [])
        return pieces, plain
