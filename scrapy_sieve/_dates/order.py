"""Compares publication times, given as the ISO text that `published_time` returns.

A bare day stands for all of its 24 hours. Two values without a zone compare as written. Beside a value
with a zone, one without stands for all that it may mean, from UTC+14 to UTC-12.
"""

from datetime import datetime, timezone
from typing import NamedTuple

from .reading import is_placeholder, zone_named

_HOUR, _DAY = 3600, 86400
_DAY_LENGTH = len("2024-05-14")
_MOST_EAST, _MOST_WEST = 14 * _HOUR, 12 * _HOUR


class _Interval(NamedTuple):
    first: float
    last: float
    has_zone: bool


def is_earlier(a: str | None, b: str | None, zone: str | None = None) -> bool:
    """Return whether `a` is certainly before `b`. If neither is before the other, the order is unknown.

    `zone` is the zone of bare days, which cannot carry one themselves.
    """
    if not (a and b) or any(is_placeholder(datetime.fromisoformat(each)) for each in (a, b)):
        return False  # A store of an earlier release may hold the start of 1970.
    return _least_seconds(_interval(a, zone), _interval(b, zone)) > 0


def hours_between(earlier: str, later: str) -> float:
    """Return the hours by which one of a site's times follows another.

    If either is a bare day, the two are whole days apart, as written. If only one has a zone, they
    are taken to be from one clock.
    """
    if _DAY_LENGTH in (len(earlier), len(later)):
        return (sort_seconds(later[:_DAY_LENGTH]) - sort_seconds(earlier[:_DAY_LENGTH])) / _HOUR
    first, last = datetime.fromisoformat(earlier), datetime.fromisoformat(later)
    if not (first.tzinfo and last.tzinfo):
        first, last = first.replace(tzinfo=None), last.replace(tzinfo=None)
    return (last - first).total_seconds() / _HOUR


def sort_seconds(published: str) -> float:
    """Return Unix seconds to sort by, which never contradict `is_earlier`. A bare day counts as its noon."""
    return timestamp(datetime.fromisoformat(published)) + (_DAY / 2 if len(published) == _DAY_LENGTH else 0)


def timestamp(time: datetime) -> float:
    """Return Unix seconds, taking a time without a zone as UTC."""
    return (time if time.tzinfo else time.replace(tzinfo=timezone.utc)).timestamp()


def _interval(published: str, zone: str | None = None) -> _Interval:
    time, length = datetime.fromisoformat(published), 0.0
    if len(published) == _DAY_LENGTH:
        time, length = time.replace(tzinfo=zone_named(zone) if zone else None), _DAY - 0.001
    first = timestamp(time)
    return _Interval(first, first + length, time.tzinfo is not None)


def _least_seconds(earlier: _Interval, later: _Interval) -> float:
    seconds = later.first - earlier.last
    if earlier.has_zone == later.has_zone:
        return seconds
    return seconds - (_MOST_EAST if earlier.has_zone else _MOST_WEST)
