"""Reads one story, or all those of a period, from a store."""

import re
import time
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from functools import cached_property

from .._dates import parse_time, sort_seconds, zone_named
from .._escaping import inert
from .._stores.base import Store
from .._stores.records import Entry
from .._stores.stories import judged_since, stored_texts, story_members
from .._text.analysis import Analyser
from ..config import Config
from ..errors import InputError
from .listing import Story, list_stories
from .pages import Page, distinct, threads
from .timeline import timelines

Since = str | timedelta | date | float | None

_DAY = 86_400
_SPAN = re.compile(r"(?i)(\d{1,6}(?:\.\d+)?) ?(m|min|minutes?|h|hours?|d|days?|w|weeks?)")
_UNIT_SECONDS = {"m": 60, "h": 3600, "d": _DAY, "w": 7 * _DAY}
_LOOK_BACK = _DAY  # before the period, for the outlets that had a story first
_ARCHIVE_AGE = 7 * _DAY  # a page that was this old when it was crawled comes from an archive


class StoryReader:
    """Reads the stories of some namespaces, as if those were one."""

    def __init__(self, store: Store, namespaces: Sequence[str], config: Config) -> None:
        self._store, self._namespaces, self._config = store, namespaces, config

    def story(self, url_or_id: str) -> list[Entry]:
        """Return an article with its copies, its follow-ups and what it follows, in order of publication."""
        pages = distinct(
            Page(name, id_, entry)
            for name in self._namespaces
            for id_, entry in story_members(self._store, name, url_or_id).items()
        )
        (timeline,) = timelines([pages], self._texts, self._config, self._analyser)
        return [each.page.entry for each in timeline]

    def stories(self, since: Since = None, topic: str | None = None) -> list[Story]:
        """Return the stories that gained a page in the period, and that the topic takes."""
        start, is_span = _start(since, self._config.timezone)

        def is_within(entry: Entry, seconds: float) -> bool:
            if entry.time < seconds:
                return False
            published = sort_seconds(entry.published) if entry.published and not is_span else entry.time
            return published >= min(seconds, entry.time - _ARCHIVE_AGE)

        every = [
            Page(name, id_, entry)
            for name in self._namespaces
            for id_, entry in judged_since(self._store, name, max(0, start - _LOOK_BACK) or None).items()
        ]
        pages = [
            page
            for thread in threads(distinct(every))
            if any(topic is None or topic in page.entry.topics for page in thread)
            and any(is_within(entry, start - _LOOK_BACK) for _, _, entry in thread)
            for page in thread
        ]
        stories = list_stories(pages, self._texts, self._config, self._analyser)
        return [story for story in stories if any(is_within(entry, start) for entry in story.pages)]

    @cached_property
    def _analyser(self) -> Analyser:
        return Analyser(self._config)

    def _texts(self, pages: Sequence[Page]) -> list[str]:
        ids = defaultdict(list)
        for page in pages:
            ids[page.namespace].append(page.id)
        texts = {name: stored_texts(self._store, name, each) for name, each in ids.items()}
        return [texts[page.namespace].get(page.id, "") for page in pages]


def _start(since: Since, zone: str | None) -> tuple[float, bool]:
    """Return the Unix time at which the period starts, and whether it was given as a span."""
    if since is None:
        return 0, True
    if isinstance(since, timedelta):
        return time.time() - since.total_seconds(), True
    if isinstance(since, str) and (span := _SPAN.fullmatch(since.strip())):
        return time.time() - float(span[1]) * _UNIT_SECONDS[span[2][0].lower()], True
    moment: datetime | None = parse_time(since)
    if moment is None:
        raise InputError(
            f"since must be a span such as 24h or 7d, or a date or time such as 2024-05-14, "
            f"got '{inert(str(since))}'"
        )
    # Without a zone, `timestamp` takes the machine's.
    return moment.replace(tzinfo=moment.tzinfo or (zone_named(zone) if zone else None)).timestamp(), False
