"""Cuts furniture and control characters from a text, and measures what is left."""

from .cleaner import Cleaned, Cleaner

__all__ = ["Cleaned", "Cleaner"]
