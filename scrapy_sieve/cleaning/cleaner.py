"""Applies the punctuation, control and length rules to one text."""

from typing import NamedTuple

from ..config import Config
from .controls import without_controls
from .furniture import Furniture
from .markup import may_hold_markup
from .view import View, remove


class Cleaned(NamedTuple):
    text: str | list[str]
    """The cleaned text in the shape it came in, markup included."""
    plain: str
    """For matching: no markup, and a newline between paragraphs."""
    cut: tuple[str, ...]
    length: int
    too_short: bool


class Cleaner:
    """Cleans texts under one configuration. Cleaning twice gives what cleaning once does."""

    def __init__(self, config: Config) -> None:
        self._furniture = Furniture(config)
        self._remove_controls = config.remove_controls
        self._min_length = config.min_length

    def clean(self, text: str | list[str]) -> Cleaned:
        controls: list[str] = []
        pieces = [text] if isinstance(text, str) else text
        if self._remove_controls:
            pieces = [without_controls(piece, controls) for piece in pieces]
        view = View(pieces) if len(pieces) != 1 or may_hold_markup(pieces[0]) else None
        plain = view.text if view else pieces[0]
        length = len(plain.strip())
        cleaned = pieces[0] if isinstance(text, str) else pieces
        return Cleaned(cleaned, plain, tuple(controls), length, length < self._min_length)
