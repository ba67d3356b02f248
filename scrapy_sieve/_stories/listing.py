"""Turns pages into a list of stories, the most carried first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .._dates import sort_seconds
from .._stores.records import Entry
from .._text.analysis import Analyser
from ..config import Config
from ..verdict import Reason
from .events import Report, Reports
from .pages import Page, ReadTexts, threads, unlinked
from .timeline import DatedPage, precedes, timelines

_HEADLINE_LENGTH = 100  # characters of the text that stand in for a missing headline
_LONGEST_THREAD = 7 * 86_400  # seconds; each daily report may follow the one before it, for years
_NEARBY_PAGES = 9  # from which the time of an undated page is estimated


@dataclass(frozen=True, slots=True)
class Story:
    """One event: the outlets' own reports of it, with their copies and follow-ups."""

    headline: str
    """That of the most typical report."""
    pages: list[Entry]
    """In order of publication."""
    first: Entry | None
    """The page that was certainly published before those of every other outlet. None if that is unknown."""

    @property
    def sites(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (page.site for page in self.pages))))

    @property
    def outlets(self) -> int:
        return len(self.sites)

    @property
    def topics(self) -> list[str]:
        return sorted({topic for page in self.pages for topic in page.topics})

    @property
    def added(self) -> list[str]:
        """The sentences that the follow-ups add, each once."""
        return list(dict.fromkeys(sentence for page in self.pages for sentence in page.added))

    def to_dict(self) -> dict[str, Any]:
        """Return the story as plain data."""
        first = self.first and {name: getattr(self.first, name) for name in ("site", "url", "published")}
        return {
            "headline": self.headline,
            "outlets": self.outlets,
            "sites": self.sites,
            "first": first,
            "topics": self.topics,
            "added": self.added,
            "pages": [page.to_dict() for page in self.pages],
        }


def list_stories(
    pages: Sequence[Page], read_texts: ReadTexts, config: Config, analyser: Analyser
) -> list[Story]:
    """Group distinct pages, which are in crawl order, into stories. The most carried come first."""
    first_kept = {page.entry.story: page for page in reversed(pages) if page.entry.keep}
    articles = [page for page in pages if first_kept.get(page.entry.story) is page]
    numbers = {page.entry.story: number for number, page in enumerate(articles)}
    reports = [
        # Whoever restored a page said that it is news of its own.
        Report(e.title or "", text, e.site, seconds, bool(e.published), e.reason is Reason.RESTORED)
        for (_, _, e), text, seconds in zip(articles, read_texts(articles), _times(articles), strict=True)
    ]
    compared = Reports(reports, analyser)
    pages = [_unless_false_follow_up(page, numbers, compared) for page in pages]
    every = [
        part for each in timelines(threads(pages), read_texts, config, analyser) for part in _weeks(each)
    ]
    stories = []
    for members, typical in _events(every, numbers, compared):
        merged = sorted((each for number in members for each in every[number]), key=lambda each: each.seconds)
        entries = [each.page.entry for each in merged]
        titles = [entry.title for entry in entries if entry.title]
        report = Report("", "", "", 0) if typical is None else reports[typical]
        headline = report.title or next(iter(titles), None) or _opening(report.text)
        stories.append((merged[-1].seconds, Story(headline, entries, first_page(entries, config.timezone))))
    stories.sort(key=lambda each: (each[1].outlets, len(each[1].pages), each[0]), reverse=True)
    return [story for _, story in stories]


def first_page(entries: Sequence[Entry], zone: str | None) -> Entry | None:
    """Return the entry that was certainly published before all those of other sites, if there is one."""
    sites = [entry.site for entry in entries]
    earliest = dict(zip(reversed(sites), reversed(entries), strict=True))
    for site, entry in earliest.items():
        others = (other for other, its in zip(entries, sites, strict=True) if its != site)
        if site and all(precedes(entry, other, zone) for other in others):
            return entry
    return None


def _unless_false_follow_up(page: Page, numbers: Mapping[str | None, int], reports: Reports) -> Page:
    """Make an article of a follow-up that adds no sentence, or that is about something else.

    It would otherwise be hidden under the headline of another event, and draw its own event in after it.
    """
    entry = page.entry
    if entry.followed_story not in numbers:
        return page
    holds = entry.added and reports.may_follow(numbers[entry.story], numbers[entry.followed_story])
    return page if holds else page._replace(entry=unlinked(entry))


def _weeks(timeline: Sequence[DatedPage]) -> list[list[DatedPage]]:
    """Cut a thread into parts of at most a week. An article's copies stay with it, however late they come."""
    parts: list[list[DatedPage]] = [[]]
    part_of: dict[str | None, list[DatedPage]] = {}
    start = None
    for each in timeline:
        entry = each.page.entry
        if entry.published and entry.story not in part_of:
            if start is not None and each.seconds - start > _LONGEST_THREAD:
                parts.append([])
                start = None
            start = start or each.seconds
        part_of.setdefault(entry.story, parts[-1]).append(each)
    return parts


def _events(
    every: Sequence[Sequence[DatedPage]], numbers: Mapping[str | None, int], reports: Reports
) -> list[tuple[list[int], int | None]]:
    """Return the threads of each event, and its most typical report. `numbers` has each story id's report."""
    thread_of = {page.entry.story: number for number, thread in enumerate(every) for _, page in thread}
    own = [thread_of[story] for story in numbers]
    # The article that some copies were dropped for may have been forgotten since.
    without_report = sorted(set(range(len(every))).difference(own))
    found = [([*dict.fromkeys(own[number] for number in each)], each[0]) for each in reports.events(own)]
    return [*found, *(([number], None) for number in without_report)]


def _times(pages: Sequence[Page]) -> list[float]:
    """Return when each page was published. An undated one is taken to be as old as those crawled with it."""
    crawled = np.array([page.entry.time for page in pages], float)
    times = np.array([sort_seconds(e.published) if e.published else np.nan for _, _, e in pages])
    order = np.lexsort((np.array([page.id for page in pages]), crawled))
    ages = (crawled - times)[order]
    dated = np.flatnonzero(~np.isnan(ages))
    estimates = crawled.copy()
    if len(dated):
        nearby = sliding_window_view(np.pad(ages[dated], _NEARBY_PAGES // 2, "edge"), _NEARBY_PAGES)
        estimates[order] -= np.interp(np.arange(len(pages)), dated, np.median(nearby, axis=1))
    found: list[float] = np.where(np.isnan(times), estimates, times).tolist()
    return found


def _opening(text: str) -> str:
    return " ".join(text[:_HEADLINE_LENGTH].split()) + "…" * (len(text) > _HEADLINE_LENGTH)
