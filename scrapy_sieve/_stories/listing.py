"""Turns pages into a list of stories, the most carried first."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .._dates import is_earlier, sort_seconds
from .._stores.records import Entry
from .._text.analysis import Analyser
from ..config import Config
from ..verdict import Reason
from .events import Report, are_other_template_reports, group_reports
from .pages import Page, ReadTexts, threads, unlinked
from .timeline import DatedPage, timelines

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
    pages = _without_false_follow_ups(pages, read_texts)
    every = [
        part for each in timelines(threads(pages), read_texts, config, analyser) for part in _weeks(each)
    ]
    stories = []
    for members, opening in _events(every, read_texts, analyser):
        merged = sorted((each for number in members for each in every[number]), key=lambda each: each.seconds)
        entries = [each.page.entry for each in merged]
        typical = sorted((each.page.entry for each in every[members[0]]), key=lambda entry: not entry.keep)
        headline = next((entry.title for entry in typical if entry.title), opening)
        stories.append((merged[-1].seconds, Story(headline, entries, first_page(entries, config.timezone))))
    stories.sort(key=lambda each: (each[1].outlets, len(each[1].pages), each[0]), reverse=True)
    return [story for _, story in stories]


def first_page(entries: Sequence[Entry], zone: str | None) -> Entry | None:
    """Return the entry that was certainly published before all those of other sites, if there is one."""
    sites = [entry.site for entry in entries]
    earliest = dict(zip(reversed(sites), reversed(entries), strict=True))
    for site, entry in earliest.items():
        others = (other for other, its in zip(entries, sites, strict=True) if its != site)
        if site and all(is_earlier(entry.published, other.published, zone) for other in others):
            return entry
    return None


def _without_false_follow_ups(pages: Sequence[Page], read_texts: ReadTexts) -> list[Page]:
    """Make an article of each follow-up that adds no sentence, or fills the same template with other figures.

    It would otherwise be hidden under the headline of another event.
    """
    articles = {page.entry.story: page for page in reversed(pages) if page.entry.keep}
    numbers = [n for n, (_, _, e) in enumerate(pages) if e.followed_story and e.followed_story in articles]
    sides = [side for n in numbers for side in (pages[n], articles[pages[n].entry.followed_story])]
    are_other = are_other_template_reports(read_texts(sides), ((n, n + 1) for n in range(0, len(sides), 2)))
    checked = list(pages)
    for number, is_other in zip(numbers, are_other, strict=True):
        if is_other or not pages[number].entry.added:
            checked[number] = pages[number]._replace(entry=unlinked(pages[number].entry))
    return checked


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
    every: Sequence[Sequence[DatedPage]], read_texts: ReadTexts, analyser: Analyser
) -> list[tuple[list[int], str]]:
    """Return the threads of each event, the most typical first, and how that one's text opens."""
    articles: dict[str | None, tuple[int, Page]] = {}
    for number, thread in enumerate(every):
        for _, page in thread:
            if page.entry.keep:
                articles.setdefault(page.entry.story, (number, page))
    numbers, pages = [number for number, _ in articles.values()], [page for _, page in articles.values()]
    texts = read_texts(pages)
    openings = {n: _opening(text) for n, text in zip(reversed(numbers), reversed(texts), strict=True)}
    places = {number: place for place, number in enumerate(numbers)}
    reports = [
        # Whoever restored a page said that it is news of its own, however like another it reads.
        Report("", "", entry.site, seconds, places[number])
        if entry.reason is Reason.RESTORED
        else Report(entry.title or "", text, entry.site, seconds, places[number])
        for number, (_, _, entry), text, seconds in zip(numbers, pages, texts, _times(pages), strict=True)
    ]
    groups, centrality = group_reports(reports, analyser) if reports else ([], [])
    events: dict[int, dict[int, None]] = defaultdict(dict)
    for place in sorted(range(len(reports)), key=lambda place: (-centrality[place], reports[place].seconds)):
        events[groups[place]][numbers[place]] = None
    found = [*map(list, events.values()), *([n] for n in range(len(every)) if n not in places)]
    return [(members, openings.get(members[0], "")) for members in found]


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
