"""Tells a thread in order of publication.

The store links a follow-up to an article that was crawled before it, which may have been published after it.
Such pages are compared again, the later one with the earlier. A copy too may have come first.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace as replace_fields

from .._dates import is_earlier, sort_seconds
from .._duplicates.batch import document
from .._duplicates.verify import Pair, Verifier
from .._stores.records import COPIES, Entry
from .._text.analysis import Analyser
from ..config import Config
from .pages import Page, ReadTexts, unlinked

_NEAREST_PAGES = 2  # that a page is compared with, beside those that the store links it to
_BATCH = 200  # pages compared at a time
_DAY = 86_400
_PARTS = ("excerpt", "summary")  # the roles of pages that lack much of their article


class DatedPage(NamedTuple):
    seconds: float
    """Its place in the order."""
    page: Page


class _Doubt(NamedTuple):
    """A page whose role must be found again."""

    timeline: list[DatedPage]
    place: int
    sources: list[Page]
    """The earlier kept pages that it may stem from."""


def timelines(
    threads: Iterable[Sequence[Page]], read_texts: ReadTexts, config: Config, analyser: Analyser
) -> list[list[DatedPage]]:
    """Sort each thread, which is in crawl order, so that a follow-up stands after what it follows."""
    found, doubts = [], []
    for thread in threads:
        timeline, sources = _sorted(thread, config.timezone)
        found.append(timeline)
        doubts += [_Doubt(timeline, place, pages) for place, pages in sources.items()]
    for first in range(0, len(doubts), _BATCH):
        _relink(doubts[first : first + _BATCH], read_texts, config, analyser)
    for timeline in found:
        _follow_early_excerpts(timeline, read_texts, config, analyser)
    return found


def precedes(entry: Entry, other: Entry, zone: str | None) -> bool:
    """Tell whether one page was certainly published before another.

    Sites and feeds give midnight, their own or UTC's, for an unknown time, so that stands for its whole day.
    """
    if not (entry.published and is_earlier(entry.published, other.published, zone)):
        return False
    moment = datetime.fromisoformat(entry.published)
    if "T00:00:00" in entry.published or (moment.tzinfo and not moment.timestamp() % _DAY):
        return is_earlier((moment + timedelta(seconds=_DAY - 1)).isoformat(), other.published, zone)
    return True


def originals(entries: Sequence[Entry], zone: str | None) -> dict[str | None, int]:
    """Return, by story id, the place of a copy that was certainly published before what it copies."""
    whole = defaultdict(list)
    for entry in entries:
        if entry.role not in _PARTS:
            whole[entry.story].append(entry)
    copied = {entry.story for entry in entries if entry.reason not in COPIES}
    found: dict[str | None, int] = {}
    for place, entry in enumerate(entries):
        if entry.reason in COPIES and entry.story in copied and entry.story not in found:
            rivals = (
                each for each in whole[entry.story] if each.reason not in COPIES or each.site != entry.site
            )
            if all(precedes(entry, each, zone) for each in rivals):
                found[entry.story] = place
    return found


def _follow_early_excerpts(
    timeline: list[DatedPage], read_texts: ReadTexts, config: Config, analyser: Analyser
) -> None:
    """Make each article a follow-up of an excerpt that was published before it."""
    first = originals([each.page.entry for each in timeline], config.timezone)
    for place, (seconds, page) in enumerate(timeline):
        if page.entry.role == "article" and page.entry.story in first:
            source = timeline[first[page.entry.story]].page
            if source.entry.role == "excerpt":
                new, old = map(document, read_texts([page, source]), (page.entry, source.entry))
                if not old.text:  # earlier releases stored none
                    continue
                added = Verifier(config, analyser).compare([Pair(new, old)])[0].added
                timeline[place] = DatedPage(
                    seconds, page._replace(entry=_following(page.entry, source.entry, added))
                )


def _following(entry: Entry, source: Entry, added: Sequence[str]) -> Entry:
    return replace_fields(entry, follows=source.url, followed_story=source.story, added=tuple(added))


def _sorted(thread: Sequence[Page], zone: str | None) -> tuple[list[DatedPage], dict[int, list[Page]]]:
    """Return the timeline and, by their places in it, the possible sources of the pages in doubt."""
    pages = list(thread)
    forward, backward = {}, {}
    for number, earlier in _followed(thread, zone):
        entry, followed = pages[number].entry, pages[earlier].entry
        if is_earlier(entry.published, followed.published, zone):
            backward[number] = earlier
        else:
            forward[number] = earlier
            pages[number] = pages[number]._replace(entry=replace_fields(entry, follows=followed.url))

    seconds = [sort_seconds(e.published) if e.published else e.time for _, _, e in pages]
    steps = [0] * len(pages)  # orders a follow-up after a page that has the same time
    for number, earlier in reversed(forward.items()):
        if not pages[earlier].entry.published:
            seconds[earlier] = min(seconds[earlier], seconds[number])
    for number, earlier in forward.items():
        if seconds[number] <= seconds[earlier]:
            seconds[number], steps[number] = seconds[earlier], steps[earlier] + 1
    order = sorted(range(len(pages)), key=lambda number: (seconds[number], steps[number]))
    timeline = [DatedPage(seconds[number], pages[number]) for number in order]
    return timeline, _possible_sources(pages, order, forward, backward) if backward else {}


def _followed(pages: Sequence[Page], zone: str | None) -> Iterator[tuple[int, int]]:
    """Yield the position of each follow-up, and of the page that it follows.

    If that page was published too late, a whole copy or another version of it that came in time stands in.
    """
    whole: dict[str | None, list[int]] = defaultdict(list)
    for number, (_, _, entry) in enumerate(pages):
        if entry.role not in _PARTS:
            whole[entry.story].append(number)
    for number, (_, _, entry) in enumerate(pages):
        if not entry.followed_story:
            continue
        others = {other: pages[other].entry for other in whole[entry.followed_story]}
        if kept := [other for other in others if others[other].keep]:
            earlier = next((other for other in kept if others[other].url == entry.follows), kept[0])
            if is_earlier(entry.published, others[earlier].published, zone):
                in_time = (n for n in others if is_earlier(others[n].published, entry.published, zone))
                earlier = next(in_time, earlier)
            yield number, earlier


def _possible_sources(
    pages: Sequence[Page], order: Sequence[int], forward: dict[int, int], backward: dict[int, int]
) -> dict[int, list[Page]]:
    """Return the earlier pages to compare with the thread's article and both ends of each backward link."""
    followers = defaultdict(list)
    for number, later in backward.items():
        followers[later].append(number)
    sources = {}
    kept: dict[int, None] = {}
    for place, number in enumerate(order):
        if number in backward or number in followers or pages[number].entry.role == "article":
            linked = [other for other in (forward.get(number, -1), *followers[number]) if other in kept]
            nearest = islice(reversed(kept), _NEAREST_PAGES)
            sources[place] = [pages[other] for other in dict.fromkeys([*linked, *nearest])]
        if pages[number].entry.keep:
            kept[number] = None
    return sources


def _relink(doubts: Sequence[_Doubt], read_texts: ReadTexts, config: Config, analyser: Analyser) -> None:
    """Make each page a copy or a follow-up of its closest source or, if it has none, an article."""
    pairs = [(timeline[place].page, source) for timeline, place, sources in doubts for source in sources]
    sides = [page for pair in pairs for page in pair]
    documents = [document(text, page.entry) for text, page in zip(read_texts(sides), sides, strict=True)]
    comparisons = iter(Verifier(config, analyser).compare([*map(Pair, documents[::2], documents[1::2])]))
    for timeline, place, sources in doubts:
        seconds, page = timeline[place]
        entry = unlinked(page.entry)
        compared = sorted(zip(sources, comparisons, strict=False), key=lambda each: -each[1].overlap)
        copied = [s.entry for s, each in compared if 0 < each.repost >= config.repost_strictness]
        if copied:
            entry = replace_fields(entry, matched_url=copied[0].url)
        elif followed := next(((s.entry, each) for s, each in compared if each.is_follow_up), None):
            source, comparison = followed
            entry = _following(entry, source, comparison.added)
        timeline[place] = DatedPage(seconds, page._replace(entry=entry))
