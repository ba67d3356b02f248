"""Moved to phrases.py."""

from .phrases import MustKeepWords

__all__ = ["MustKeepWords"]
