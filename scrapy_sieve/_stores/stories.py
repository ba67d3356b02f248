"""Looks up what a store knows of a page and of its story, and restores pages. None of it reads the index."""

import time
from collections.abc import Callable, Iterable

from ..verdict import Reason
from .base import Result, Store
from .history import History, in_history
from .migration import migrate
from .records import RESTORE_KEY, STORY_KEY, Entry, page_keys, storable

_MOST_FOLLOW_UPS = 500  # each daily report may follow the one before it, for years


def page_record(store: Store, namespace: str, url: str) -> list[Entry]:
    """What was decided about a page, oldest first."""
    return _look(store, namespace, lambda history: list(_page(history, url).values()))


def stored_text(store: Store, namespace: str, url: str) -> str | None:
    """The text of a page's latest kept version."""

    def latest(history: History) -> str | None:
        texts = history.texts([id_ for id_, entry in _page(history, url).items() if entry.is_article])
        return texts[max(texts)] if texts else None

    return _look(store, namespace, latest)


def story_members(store: Store, namespace: str, url_or_id: str) -> dict[int, Entry]:
    """Return, by id, the entries of an article, its copies, its follow-ups and what it follows."""
    return _look(store, namespace, lambda history: _members(history, url_or_id))


def judged_since(store: Store, namespace: str, seconds: float | None) -> dict[int, Entry]:
    """Return, by id, the entries judged at or after a Unix time, and the other members of their stories."""

    def find(history: History) -> dict[int, Entry]:
        entries = history.entries(range(history.first_id, history.next_id))
        recent = {
            id_: entry for id_, entry in entries.items() if entry.story and entry.time >= (seconds or 0)
        }
        names = {name for entry in recent.values() for name in (entry.story, entry.followed_story)}
        return {id_: entry for id_, entry in entries.items() if entry.story and entry.story in names}

    return _look(store, namespace, find)


def stored_texts(store: Store, namespace: str, ids: Iterable[int]) -> dict[int, str]:
    """Return the texts of those entries that were kept."""
    return _look(store, namespace, lambda history: history.texts(list(ids)))


def story(store: Store, namespace: str, url_or_id: str) -> list[Entry]:
    """An article with its copies, its follow-ups and what it follows, earliest first.

    A page whose publication time is unknown stands at the time when it was first judged.
    """
    members = _look(store, namespace, lambda history: _members(history, url_or_id))
    # The latest decision on a page stands for it, but each kept version is listed.
    shown: dict[object, Entry] = {}
    kept = {entry.page for entry in members.values() if entry.keep}
    for id_, entry in sorted(members.items()):
        if entry.keep or entry.page not in kept or not entry.page:
            shown[entry.page, entry.title, (entry.digest or id_) if entry.keep else None] = entry
    return sorted(shown.values(), key=lambda entry: entry.published_seconds or entry.time)


def restore(store: Store, namespace: str, urls: Iterable[str]) -> None:
    """Have every later run keep these pages, whatever it finds against them."""
    urls = list(dict.fromkeys(filter(None, urls)))

    def mark(history: History) -> None:
        now = int(time.time())
        for url in urls:
            page, _ = page_keys(storable(url))
            # By its text, the page is known even if a redirect gives it another address next time.
            known = [key for entry in _page(history, url).values() for key in entry.text_keys()]
            keys = [RESTORE_KEY + key for key in dict.fromkeys([page, *known])]
            history.add(
                history.next_id, Entry(now, now, Reason.RESTORED, True, storable(url), page, aliases=keys)
            )
            history.next_id += 1
            history.has_restores = True

    migrate(store, namespace)
    in_history(store, namespace, mark, write=True)


def _look(store: Store, namespace: str, work: Callable[[History], Result]) -> Result:
    migrate(store, namespace)
    return in_history(store, namespace, work, write=False)


def _page(history: History, url: str) -> dict[int, Entry]:
    """The entries made at this address or, failing those, the ones that have it as another address."""
    page, _ = page_keys(storable(url))
    entries = history.find([page]) if page else {}
    if any(entry.page == page and entry.families for entry in entries.values()):
        return {id_: entry for id_, entry in entries.items() if entry.page == page}
    return entries


def _members(history: History, url_or_id: str) -> dict[int, Entry]:
    members = {id_: entry for id_, entry in _page(history, url_or_id).items() if entry.story}
    stories = [entry.story for entry in members.values()] or [storable(url_or_id)]
    stories += [entry.followed_story for entry in members.values()]
    told: set[str | None] = {None}
    for name in stories:  # which grows, nearest first
        if name not in told and len(told) <= _MOST_FOLLOW_UPS:
            told.add(name)
            found = history.find([f"{STORY_KEY}{name}"])
            members |= found
            stories += {other for entry in found.values() for other in (entry.story, entry.followed_story)}
    return members
