"""What a history already knows of the pages of a batch: their texts, their versions and their restores."""

import re
from collections.abc import Collection, Sequence
from itertools import islice
from typing import NamedTuple

from .._stores.history import History
from .._stores.records import RESTORE_KEY, Entry, format_1_digest
from .detector import Detector
from .index.stages import Candidate
from .match import document
from .matcher import Matcher, clauses_of
from .verify import Document, Evidence, repost_score

_FIGURE = re.compile(r"[0-9０-９][0-9０-９.,]*(?: ?[万萬亿億千kKmMwW](?![a-zA-Z]))?\+?")
_SAVED_DATELINE = re.compile(r"\n.{1,40}$")  # the line that cleaning may add to a brief notice
_OTHER_DIGITS = str.maketrans("0123456789０１２３４５６７８９", "5678912345" * 2)
_QUERY = re.compile(r"[?#].*", re.DOTALL)
_MOST_COMPARED = 3  # earlier versions an article
_KEPT_PER_LOST, _GAINED_PER_LOST = 9, 2
_LEAST_STRICTNESS = 0.5  # a page that is wrongly taken as seen leaves no line in the rejects file


class Kin(NamedTuple):
    """An article's candidates, sorted by whose they are."""

    rivals: Sequence[Candidate]
    versions: Sequence[Candidate] = ()
    previous: int | None = None
    """The entry of which it is a later version."""
    is_unchanged: bool = False
    """Whether it differs from that one in nothing that matters."""


class KnownPages:
    """An address that surely names a page settles it. Where it only may, the text decides."""

    def __init__(
        self, detector: Detector, history: History, entries: Sequence[Entry], texts: Sequence[str]
    ) -> None:
        self._verifier, self._history = detector.verifier, history
        self._strictness = max(_LEAST_STRICTNESS, detector.config.repost_strictness)
        self._entries, self._texts = entries, texts
        self._keys = [entry.text_keys() for entry in entries]
        if history.has_format_1:
            for keys, entry, text in zip(self._keys, entries, texts, strict=True):
                # Format 1 stored a short text under its title.
                keys += {format_1_digest(entry.url, each) for each in (text, _titled(entry, text))}
        keys = [key for listed in self._keys for key in listed]
        pages = [entry for entry in entries if entry.page]
        wanted = keys + [key for entry in pages for key in (entry.page, *entry.family_keys())]
        if history.has_restores:
            wanted += [key for entry in pages for key in _restore_keys(entry)]
        if not history.read_keys(wanted):
            return
        ids = [id_ for key in keys for id_ in history.listed(key)]
        latest = [id_ for entry in pages for id_ in self._latest(entry)]
        found = history.entries(ids + latest)
        originals = [entry.matched_id for entry in found.values() if entry.matched_id is not None]
        history.texts([*history.entries(originals), *set(latest).difference(ids)])

    def with_text(self, number: int) -> dict[int, Entry]:
        """The entries of this text at this page, under any headline."""
        return self._history.find(self._keys[number])

    def is_same_headline(self, number: int, old: Entry) -> bool:
        """Whether this text under that entry's headline would say the same."""
        new, text = self._entries[number], self._texts[number]
        if _agree(new.title, old.title):
            return True
        return _shares_address(new, old) and self._is_copy(
            self._compare(document(text, new), document(text, old))
        )

    def kin(self, number: int, matcher: Matcher, siblings: Collection[int]) -> Kin:
        """The articles of one response, its `siblings`, are no versions of each other."""
        new, found = self._entries[number], matcher.candidates(number)
        if not (new.page and (ids := self._latest(new) + [candidate.id for candidate in found])):
            return Kin(found)
        related = {
            id_: old
            for id_, old in self._history.entries(ids).items()
            if old.is_article
            and id_ not in siblings
            and any(family in new.families for family in old.families)
        }
        if not related:
            return Kin(found)
        own = [each.id for each in found if each.id in related and related[each.id].page == new.page]
        for id_, old in islice(related.items(), _MOST_COMPARED):
            if self._is_unchanged(number, matcher, id_, old):
                return Kin((), (), id_, is_unchanged=True)
            kept, lost, gained = _difference(matcher.text(id_), self._texts[number])
            if old.page == new.page:
                own += [id_] * (kept > lost)
            # A longer text with another headline and no news is the site's own repost.
            elif _has_grown(kept, lost, gained) and (
                _agree(new.title, old.title) or not self._is_copy(matcher.evidence(number, id_))
            ):
                own.append(id_)
        stories = {related[id_].story for id_ in own}
        versions = [each for each in found if each.id in related and related[each.id].story in stories]
        return Kin([each for each in found if each not in versions], versions, own[0] if own else None)

    def _latest(self, entry: Entry) -> list[int]:
        """The page's last version is no candidate if it is not indexed, or if the page has grown much."""
        return [ids[-1] for key in (entry.page, *entry.family_keys()) if (ids := self._history.listed(key))]

    def _is_unchanged(self, number: int, matcher: Matcher, id_: int, old: Entry) -> bool:
        """Whether the text differs only in a way that pages do by themselves, and the verifier agrees."""
        new, text, old_text = self._entries[number], self._texts[number], matcher.text(id_)
        if not (_shares_address(new, old) or _agree(new.title, old.title)):
            return False
        # An entry of format 1 has no digest. Its text may have its title, or what cleaning now cuts.
        if not old.digest and old_text == _titled(new, text):
            return True
        if text != old_text and _FIGURE.sub("0", text) == _FIGURE.sub("0", old_text):
            return self._is_copy(
                self._compare(document(_exaggerated(old_text, text), new), document(old_text, old))
            )
        return (
            text == old_text
            or (not old.digest and _SAVED_DATELINE.sub("", text) in old_text)
            or _is_other_edition(new, text, old, old_text)
        ) and self._is_copy(matcher.evidence(number, id_))

    def _compare(self, new: Document, old: Document) -> Evidence:
        first, second = self._verifier.read([new, old])
        return self._verifier.compare(first, second)

    def _is_copy(self, pair: Evidence) -> bool:
        return repost_score(pair) >= self._strictness


def restored_at(history: History, entry: Entry) -> int | None:
    """The id of the page's latest restore."""
    if not history.has_restores:
        return None
    return max((id_ for key in _restore_keys(entry) for id_ in history.listed(key)), default=None)


def _restore_keys(entry: Entry) -> list[str]:
    return [RESTORE_KEY + key for key in (entry.page, *entry.text_keys())] if entry.page else []


def _is_other_edition(new: Entry, text: str, old: Entry, old_text: str) -> bool:
    """A mobile or AMP page has other furniture, and so may one behind a redirect."""
    if new.url == old.url or not (new.url and old.url):
        return False
    if not (_shares_address(new, old) or (new.title and new.title == old.title)):
        return False
    return _QUERY.sub("", new.url) != _QUERY.sub("", old.url) or not _has_grown(*_difference(old_text, text))


def _exaggerated(old: str, new: str) -> str:
    """The old text, with each figure that has moved far off.

    The verifier lets 139 pass for 140 as rounded. It lets any value pass only where a counter stands.
    """
    moved = iter(_FIGURE.findall(new))
    return _FIGURE.sub(lambda was: was[0] if was[0] == next(moved) else was[0].translate(_OTHER_DIGITS), old)


def _difference(old: str, new: str) -> tuple[int, int, int]:
    """The characters in the clauses that a page has kept, lost and gained."""
    if old in new:
        return len(old), 0, len(new) - len(old)
    before, after = clauses_of(old), clauses_of(new)
    return sum(map(len, before & after)), sum(map(len, before - after)), sum(map(len, after - before))


def _has_grown(kept: int, lost: int, gained: int) -> bool:
    """A live blog loses little but its line of the last update. A template gains no more than it loses."""
    return kept > _KEPT_PER_LOST * lost and gained > _GAINED_PER_LOST * lost


def _shares_address(new: Entry, old: Entry) -> bool:
    return bool(new.page) and not {new.page, *new.aliases}.isdisjoint([old.page, *old.aliases])


def _agree(title: str | None, other: str | None) -> bool:
    return title == other or not (title and other)


def _titled(entry: Entry, text: str) -> str:
    return f"{entry.title}\n{text}" if entry.title else text
