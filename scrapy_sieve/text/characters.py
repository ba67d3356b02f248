"""Moved to folding.py."""

from .folding import DIGIT, GLYPH, LETTER, PAUSE, SPACE, STOP, SYMBOL

__all__ = ["DIGIT", "GLYPH", "LETTER", "PAUSE", "SPACE", "STOP", "SYMBOL"]
