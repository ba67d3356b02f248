"""Reads publication times and puts them in order."""

from .order import hours_between, is_earlier, sort_seconds, timestamp
from .reading import find_time, parse_time, published_time, zone_named

__all__ = [
    "find_time",
    "hours_between",
    "is_earlier",
    "parse_time",
    "published_time",
    "sort_seconds",
    "timestamp",
    "zone_named",
]
