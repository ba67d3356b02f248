"""Cuts furniture and control characters from a text, and counts its sensitive words."""

from ._cleaner import Cleaned, Cleaner
from ._furniture import is_brief
from ._markup import View

__all__ = ["Cleaned", "Cleaner", "View", "is_brief"]
