"""Takes the article out of a web page."""

from ._page import MAX_PAGE_LENGTH, MAX_TAGS, Extracted, extract

__all__ = ["MAX_PAGE_LENGTH", "MAX_TAGS", "Extracted", "extract"]
