"""Looks up what a store knows of a page and of its story, and restores pages. None of it reads the index."""

import time
from collections.abc import Iterable
from contextlib import AbstractContextManager

from msgspec.structs import replace

from ..verdict import Reason
from .base import Store
from .history import CHUNK, RESTORED, History, open_history, revise
from .migration import migrate
from .records import COPIES, RESTORE_KEY, STORY_KEY, Entry, page_keys, storable, story_id, text_keys

_MOST_FOLLOW_UPS = 500  # each daily report may follow the one before it, for years
_MOST_OLD_PAGES = 100  # of a story; a paywall's text or a standing page gains more every day
_CLOCK_SKEW_SECONDS = 300


def page_record(store: Store, namespace: str, url: str) -> list[Entry]:
    """Return what was decided about a page, oldest first."""
    with _open(store, namespace) as history:
        return list(_page(history, url).values())


def stored_text(store: Store, namespace: str, url: str) -> str | None:
    """Return the text of a page's latest kept version."""
    with _open(store, namespace) as history:
        texts = history.texts([id_ for id_, entry in _page(history, url).items() if entry.is_article])
    return texts[max(texts)] if texts else None


def stored_texts(store: Store, namespace: str, ids: Iterable[int]) -> dict[int, str]:
    """Return the texts of those entries that have one."""
    with _open(store, namespace) as history:
        return history.texts(list(ids))


def story_members(store: Store, namespace: str, url_or_id: str) -> dict[int, Entry]:
    """Return, by id, the entries of an article, its copies, its follow-ups and what it follows."""
    with _open(store, namespace) as history:
        page = _page(history, url_or_id)
        page |= _awaiting_check(history, page.values())
        # A page that was taken for another address of a known one has that one's story.
        page |= history.entries(
            [e.matched_id for e in page.values() if _is_guess(e) and e.matched_id is not None]
        )
        members = {id_: entry for id_, entry in page.items() if entry.story}
        names = [entry.story for entry in members.values()] or [storable(url_or_id)]
        names += [entry.followed_story for entry in members.values()]
        visited: set[str | None] = {None}
        for name in names:  # which grows, nearest first
            if name not in visited and len(visited) <= _MOST_FOLLOW_UPS:
                visited.add(name)
                found = history.find([f"{STORY_KEY}{name}"])
                members |= found
                names += {other for entry in found.values() for other in (entry.story, entry.followed_story)}
    return members


def judged_since(store: Store, namespace: str, seconds: float | None) -> dict[int, Entry]:
    """Return, by id, the entries judged since a Unix time, their originals, and how their stories began."""
    since, recent = seconds or 0, dict[int, Entry]()
    with _open(store, namespace) as history:
        for stop in range(history.next_id, history.first_id, -CHUNK):
            entries = history.entries(range(max(stop - CHUNK, history.first_id), stop))
            recent |= {id_: entry for id_, entry in entries.items() if entry.time >= since}
            if (
                entries
                and max(max(e.time, e.latest_time) for e in entries.values()) < since - _CLOCK_SKEW_SECONDS
            ):
                break
        recent |= _awaiting_check(history, recent.values())
        names = {name for entry in recent.values() for name in (entry.story, entry.followed_story) if name}
        keys = [STORY_KEY + name for name in names]
        history.read_keys(keys)
        old = [id_ for key in keys for id_ in history.peek(key)[:_MOST_OLD_PAGES]]
        old += [entry.matched_id for entry in recent.values() if entry.matched_id is not None]
        members = history.entries(old) | recent
    return {id_: entry for id_, entry in sorted(members.items()) if entry.story in names}


def restore(store: Store, namespace: str, urls: Iterable[str], topic: str | None = None) -> None:
    """Have every later run keep these pages, whatever it finds against them, and deliver them for `topic`."""
    urls = list(dict.fromkeys(map(storable, filter(None, urls))))

    def restore_all(history: History) -> None:
        for url in urls:
            _restore(history, url, topic)

    migrate(store, namespace)
    revise(store, namespace, restore_all)


def _restore(history: History, url: str, topic: str | None) -> None:
    """Add the entry that records a restore, and take the page out of the stories that it was put in."""
    page, now, id_ = page_keys(url)[0], int(time.time()), history.unused_id()
    earlier = {id_: entry for id_, entry in history.find([page]).items() if entry.page == page}
    for old_id, old in earlier.items():
        if old.story and old.reason in COPIES:
            history.update(old_id, replace(old, story=None))
    # By its text, the page is known even if a redirect gives it another address next time.
    latest = next((entry for entry in reversed(earlier.values()) if entry.digest), Entry())
    keys = [page, *([] if _is_guess(latest) else text_keys(latest.families, latest.digest))]
    restored = Entry(
        now, now, Reason.RESTORED, True, url, page, title=latest.title, published=latest.published
    )
    aliases = tuple(RESTORE_KEY + key for key in keys)
    history.put(id_, replace(restored, aliases=aliases, delivered_for=(topic,) if topic else ()))
    history.set(RESTORED, id_ + 1)


def _awaiting_check(history: History, entries: Iterable[Entry]) -> dict[int, Entry]:
    """Return, for each restore among the entries whose page has not been kept since, its drop as an article.

    The article has the story id that the next check of the same text will give it.
    """
    articles = {}
    for restored in (each for each in entries if each.reason is Reason.RESTORED and not each.story):
        judged = [(id_, each) for id_, each in _page(history, restored.url or "").items() if each.digest]
        for id_, drop in judged[-1:]:
            if not (drop.keep or _is_guess(drop)) and drop.time <= restored.time:
                articles[id_] = replace(
                    drop,
                    time=restored.time,
                    reason=Reason.RESTORED,
                    keep=True,
                    stage=None,
                    story=story_id(drop.page, drop.digest, drop.title),
                    matched_url=None,
                    matched_id=None,
                    topics=dict.fromkeys(restored.delivered_for, 0.0) | drop.topics,
                )
    return articles


def _open(store: Store, namespace: str) -> AbstractContextManager[History]:
    migrate(store, namespace)
    return open_history(store, namespace)


def _page(history: History, url: str) -> dict[int, Entry]:
    """Return the entries made at this address or, failing those, the ones that have it as another address."""
    page, _ = page_keys(storable(url))
    entries = history.find([page]) if page else {}
    if any(entry.page == page and entry.families for entry in entries.values()):
        return {id_: entry for id_, entry in entries.items() if entry.page == page}
    return entries


def _is_guess(entry: Entry) -> bool:
    """Tell whether a page was dropped on the guess that it is another address of a known one."""
    return entry.reason is Reason.SEEN and not entry.keep
