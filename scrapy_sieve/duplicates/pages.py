"""What a history already knows of the pages of a batch: their texts, their versions and their restores."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ..stores.history import History
from ..stores.records import RESTORE_KEY, Entry, format_1_digest
from .detector import Detector
from .index.stages import Candidate
from .match import Matcher, document
from .verify import Document, Evidence, repost_score

_FIGURE = re.compile(r"\d[\d.,]*(?: ?[万萬亿億千kKmMwW](?![a-zA-Z]))?\+?")
_MOST_COMPARED = 3  # earlier versions an article
_WHOLLY = 0.95
_COPY = 0.5  # whatever the strictness, which is about other pages


class Kin(NamedTuple):
    """An article's candidates, sorted by whose they are."""

    unchanged: int | None
    """An entry of its own page from which it differs in nothing that matters."""
    versions: list[Candidate]
    rivals: list[Candidate]


class KnownPages:
    """An address that surely names a page settles it. Where it only may, the text decides."""

    def __init__(
        self, detector: Detector, history: History, entries: Sequence[Entry], texts: Sequence[str]
    ) -> None:
        self._verifier, self._history = detector.verifier, history
        self._entries, self._texts = entries, texts
        self._keys = [entry.text_keys() for entry in entries]
        if history.has_format_1:
            for keys, entry, text in zip(self._keys, entries, texts, strict=True):
                # Format 1 stored a short text under its title.
                keys += {format_1_digest(entry.url, each) for each in (text, _titled(entry, text))}
        keys = [key for listed in self._keys for key in listed]
        pages = [entry.page for entry in entries if entry.page]
        restores = [key for entry in entries for key in _restore_keys(entry)] if history.has_restores else []
        history.read_keys(keys + pages + restores)
        ids = [id_ for key in keys for id_ in history.listed(key)]
        ids += [listed[-1] for page in pages if (listed := history.listed(page))]
        if ids:
            originals = [entry.matched_id for entry in history.entries(ids).values() if not entry.keep]
            history.texts(history.entries([id_ for id_ in originals if id_ is not None]))

    def with_text(self, number: int) -> dict[int, Entry]:
        """The entries of this text at this page, under any headline."""
        return self._history.find(self._keys[number])

    def is_same_headline(self, number: int, old: Entry) -> bool:
        """Whether this text under that entry's headline would say the same."""
        new, text = self._entries[number], self._texts[number]
        if new.title == old.title or not (new.title and old.title):
            return True
        if not new.page:
            return False
        return _is_copy(self._compare(document(text, new), document(text, old)))

    def kin(self, number: int, matcher: Matcher, siblings: Collection[int]) -> Kin:
        """The articles of one response, its `siblings`, are no versions of each other."""
        new, history = self._entries[number], self._history
        kin = Kin(None, [], matcher.candidates(number))
        if not new.page or not (kin.rivals or history.listed(new.page)):
            return kin
        own, related = [], []
        for candidate in kin.rivals:
            if (old := history.entry(candidate.id)) and candidate.id not in siblings:
                if old.page == new.page:
                    own.append(candidate)
                elif any(family in new.families for family in old.families):
                    related.append(candidate)
        # The latest version need not be indexed.
        latest = [id_ for id_ in history.listed(new.page)[-1:] if id_ not in siblings]
        for id_ in dict.fromkeys(latest + [each.id for each in (own + related)[:_MOST_COMPARED]]):
            if self._is_unchanged(number, matcher, id_):
                return Kin(id_, [], [])
        if grown := next(
            (each for each in related[:_MOST_COMPARED] if self._has_grown(number, matcher, each)), None
        ):
            story = self._story(grown)
            own += [each for each in related if self._story(each) == story]
        return Kin(None, own, [each for each in kin.rivals if each not in own] if own else kin.rivals)

    def _story(self, candidate: Candidate) -> str | None:
        entry = self._history.entry(candidate.id)
        return entry.story if entry else None

    def _compare(self, new: Document, old: Document) -> Evidence:
        first, second = self._verifier.read([new, old])
        return self._verifier.compare(first, second)

    def _is_unchanged(self, number: int, matcher: Matcher, id_: int) -> bool:
        """Whether at most some figures moved, and the verifier takes none of them for a fact."""
        new, old, text = self._entries[number], self._history.entry(id_), self._texts[number]
        if not (old and old.is_article and (old.page == new.page or set(old.families) & set(new.families))):
            return False
        old_text = matcher.text(id_)
        # An entry of format 1 has no digest. Its text may have its title, or what cleaning now cuts.
        if not old.digest and old_text == _titled(new, text):
            return True
        is_alike = (not old.digest and text in old_text) or _FIGURE.sub("0", old_text) == _FIGURE.sub("0", text)
        return is_alike and _is_copy(matcher.evidence(number, id_))

    def _has_grown(self, number: int, matcher: Matcher, candidate: Candidate) -> bool:
        """Whether this text holds all of that one, and more, as a live blog does."""
        new, old = self._texts[number], matcher.text(candidate.id)
        if len(new) <= len(old):
            return False
        pair = self._compare(Document(old), Document(new))
        return pair.overlap >= _WHOLLY and not pair.changes and _is_copy(pair)


def restored_at(history: History, entry: Entry) -> int | None:
    """The id of the page's latest restore."""
    if not history.has_restores:
        return None
    return max((id_ for key in _restore_keys(entry) for id_ in history.listed(key)), default=None)


def _restore_keys(entry: Entry) -> list[str]:
    return [RESTORE_KEY + key for key in (entry.page, *entry.text_keys())] if entry.page else []


def _titled(entry: Entry, text: str) -> str:
    return f"{entry.title}\n{text}" if entry.title else text


def _is_copy(pair: Evidence) -> bool:
    return repost_score(pair) >= _COPY
