"""The pages of a list of stories, and which of them the store has already linked."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from .._stores.records import Entry


class Page(NamedTuple):
    """An entry, and where it is stored."""

    namespace: str
    id: int
    entry: Entry


ReadTexts = Callable[[Sequence[Page]], list[str]]
"""Gives the text of each page, or an empty one where it is not stored."""


def unlinked(entry: Entry) -> Entry:
    """Return an entry as one that follows no other article."""
    return replace(entry, follows=None, followed_story=None, added=())


def distinct(pages: Iterable[Page]) -> list[Page]:
    """Return each page once, in crawl order: its kept versions or, if it has none, its latest drop."""
    ordered = sorted(pages, key=lambda page: (page.entry.time, page.namespace, page.id))
    kept = [page.entry for page in ordered if page.entry.keep and page.entry.page]
    kept_texts = {(entry.page, entry.digest) for entry in kept}
    kept_stories = {(entry.page, entry.story) for entry in kept}
    latest: dict[object, Page] = {}
    renamed: dict[str | None, str | None] = {}
    for page in ordered:
        entry = page.entry
        if entry.keep:
            key = entry.page, entry.title, entry.digest or page.id
            if twin := latest.get(key):
                # Two namespaces can hold one article, under other topics and even another story id.
                renamed[entry.story] = twin.entry.story
                page = twin if twin.entry.follows else page
                topics = twin.entry.topics | entry.topics
                page = page._replace(entry=replace(page.entry, story=twin.entry.story, topics=topics))
            latest[key] = page
        elif (entry.page, entry.digest) not in kept_texts and (entry.page, entry.story) not in kept_stories:
            latest[entry.page or entry.digest or page.id, entry.title, entry.story, None] = page
    return [_renamed(page, renamed) for page in latest.values()]


def _renamed(page: Page, names: Mapping[str | None, str | None]) -> Page:
    story, followed = page.entry.story, page.entry.followed_story
    if story not in names and followed not in names:
        return page
    ids = {"story": names.get(story, story), "followed_story": names.get(followed, followed)}
    return page._replace(entry=replace(page.entry, **ids))


def threads(pages: Sequence[Page]) -> list[list[Page]]:
    """Split the pages into threads. A thread is an article with its copies, its follow-ups and theirs."""
    parents: dict[str | None, str | None] = {}

    def root(story: str | None) -> str | None:
        while (parent := parents.get(story, story)) != story:
            parents[story] = parents.get(parent, parent)
            story = parents[story]
        return story

    for page in pages:
        if page.entry.followed_story:
            parents[root(page.entry.story)] = root(page.entry.followed_story)
    found = defaultdict(list)
    for page in pages:
        found[root(page.entry.story)].append(page)
    return list(found.values())
