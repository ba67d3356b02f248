"""Cuts furniture and control characters from a text, and counts its sensitive words."""

from .cleaner import Cleaned, Cleaner
from .furniture import is_brief
from .markup import View

__all__ = ["Cleaned", "Cleaner", "View", "is_brief"]
