"""The data of the report's Stories tab."""

import time
from collections.abc import Sequence
from datetime import datetime, timedelta, timezone
from typing import Any

from .._addresses import page_address
from .._dates import published_time, sort_seconds
from .._stores.records import COPIES, Entry
from .._stories import Page, Story, StoryReader, list_stories
from .._stories.pages import distinct
from .._stories.wording import coverage, shown_roles, shown_time
from .._text.analysis import Analyser
from ..config import Config
from ..verdict import Reason
from .history import Archive
from .rejections import Rejection

_DAY = 86_400
_NO_STORE = (
    "This report was made without a store, so it has only the stories that had a copy dropped. "
    "Follow-ups and all other kept articles are missing. "
    "Run the report with --store, or in your Scrapy project."
)


def story_list(
    rejections: Sequence[Rejection], config: Config, archive: Archive | None, since: str | None
) -> dict[str, Any]:
    """Return the store's stories, or else those that the drops show, and a note on what is left out."""
    if archive is None:
        stories, note = _from_drops(rejections, config), _NO_STORE
    else:
        start: str | timedelta | None = since
        if not since and rejections and (oldest := min(each.seconds for each in rejections)):
            start = timedelta(seconds=time.time() - oldest + _DAY)
            since = shown_time(datetime.fromtimestamp(oldest - _DAY, timezone.utc))
        stories = StoryReader(archive.store, archive.namespaces, config).stories(start)
        note = f"Stories since {since}. The option --since sets the period." if since else ""
    return {"note": note, "stories": [_shown(story, config.timezone) for story in stories]}


def _from_drops(rejections: Sequence[Rejection], config: Config) -> list[Story]:
    pages, texts = [], {}
    for number, drop in enumerate(rejections):
        if drop.story and not drop.keep and drop.reason in COPIES:
            texts[number, True], texts[number, False] = drop.matched_text or "", drop.text
            for reason, digest, url, title, date, source in (
                (
                    "new",
                    drop.story,
                    drop.matched_url,
                    drop.matched_title,
                    drop.matched_published,
                    drop.matched_source,
                ),
                (drop.reason, drop.id, drop.url, drop.title, drop.published, drop.source),
            ):
                entry = Entry(
                    time=int(drop.seconds),
                    reason=Reason(reason),
                    keep=reason == "new",
                    url=url,
                    page=page_address(url or ""),
                    digest=digest,
                    story=drop.story,
                    title=title,
                    published=published_time(date, None, None),
                    source=source,
                    topics=dict.fromkeys(drop.topics, 1),
                )
                pages.append(Page("", number, entry))
    return list_stories(
        distinct(pages), lambda some: [texts[p.id, p.entry.keep] for p in some], config, Analyser(config)
    )


def _shown(story: Story, zone: str | None) -> dict[str, Any]:
    pages = [
        {
            "role": role,
            "keep": entry.keep,
            "story": entry.story,
            "url": entry.url,
            "site": entry.site,
            "title": entry.title,
            "published": shown_time(entry.published),
            "credit": entry.source,
            "added": entry.added,
        }
        for entry, role in zip(story.pages, shown_roles(story.pages, zone), strict=True)
    ]
    return {
        "headline": story.headline,
        "coverage": coverage(story),
        "sites": story.sites,
        "topics": story.topics,
        "time": max(sort_seconds(e.published) if e.published else e.time for e in story.pages),
        "pages": pages,
    }
