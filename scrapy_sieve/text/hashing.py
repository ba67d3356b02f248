"""Moved to arrays.py."""

from .arrays import SpanHasher, mix

__all__ = ["SpanHasher", "mix"]
