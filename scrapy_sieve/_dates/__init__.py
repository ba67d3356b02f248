"""Reads publication times and puts them in order."""

from .order import is_earlier, least_hours_between, sort_seconds, timestamp
from .reading import find_time, parse_time, published_time, zone_named

__all__ = [
    "find_time",
    "is_earlier",
    "least_hours_between",
    "parse_time",
    "published_time",
    "sort_seconds",
    "timestamp",
    "zone_named",
]
