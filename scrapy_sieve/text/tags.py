"""Moved to lexicon.py."""

from .lexicon import TAG_NUMBER, TAGS, tag_mask, tag_number

__all__ = ["TAGS", "TAG_NUMBER", "tag_mask", "tag_number"]
