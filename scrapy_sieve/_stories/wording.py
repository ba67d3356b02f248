"""Stories in words, for the terminal and the report."""

import sys
from collections.abc import Iterator, Sequence

from .._dates import parse_time
from .._escaping import inert
from .._stores.records import Entry
from .listing import Story
from .timeline import originals

_WHOLE = sys.maxsize


def story_lines(story: Story, zone: str | None) -> Iterator[str]:
    """Yield the headline, who carried the story, and its timeline."""
    yield inert(story.headline, _WHOLE) or "(no headline)"
    yield f"  {inert(coverage(story), _WHOLE)}"
    yield from (f"  {line}" for line in timeline_lines(story.pages, zone))


def coverage(story: Story) -> str:
    """Say how many outlets carried the story, which ran it first, and which topics take it."""
    parts = [f"{story.outlets:,} outlet{'s' * (story.outlets != 1)}" if story.outlets else "No known outlet"]
    if story.first:
        when = shown_time(story.first.published)
        parts.append(f"first: {story.first.site}" + (f", {when}" if when else ""))
    elif story.outlets:
        parts.append("who ran it first is unknown")
    if story.topics:
        parts.append(f"topics: {', '.join(story.topics)}")
    return "; ".join(parts)


def timeline_lines(entries: Sequence[Entry], zone: str | None) -> Iterator[str]:
    """Yield two lines for each page, and one for each sentence that it adds."""
    for entry, role in zip(entries, shown_roles(entries, zone), strict=True):
        when = shown_time(entry.published) or "no date"
        yield f"{when:<23} {role:<10} {inert(entry.site)}  {inert(entry.title, _WHOLE)}".rstrip()
        credit = f"  credits {inert(entry.source, 60)}" if entry.source else ""
        yield f"    {inert(entry.url, _WHOLE) or 'no URL'}{credit}"
        yield from (f"    + {inert(sentence, _WHOLE)}" for sentence in entry.added)


def shown_roles(entries: Sequence[Entry], zone: str | None) -> list[str]:
    """Return each page's role in words. A copy that was certainly published first is the original.

    If it is a whole one, the article that it was taken to copy is the repost.
    """
    first = originals(entries, zone)
    reposted = {story for story, place in first.items() if entries[place].role == "repost"}
    roles = [
        "repost" if entry.role == "article" and entry.story in reposted else entry.role.replace("_", "-")
        for entry in entries
    ]
    for place in first.values():
        roles[place] = "original"
    return roles


def shown_time(value: object) -> str | None:
    """Return a time to the minute, in the zone that it came with, or a bare day as it is."""
    if (moment := parse_time(value)) is None:
        return None
    if value == moment.date().isoformat():
        return str(value)
    written = moment.isoformat(" ", "minutes")
    return f"{written[:16]} {written[16:].replace('+00:00', 'UTC')}".rstrip()
