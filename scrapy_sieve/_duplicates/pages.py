"""Recognises pages that were met before: unchanged, in a new version, or under another address.

Equal normalised URLs are one page. Similar ones are one page only if their texts agree, and neither the
headline nor the publication day differs. When in doubt, they are two.
"""

import re
from collections.abc import Collection, Sequence
from itertools import islice
from typing import NamedTuple

from .._addresses import host_of, name_two_articles
from .._dates import hours_between
from .._stores.history import RESTORED, History
from .._stores.migration import HAS_FORMAT_1, format_1_keys
from .._stores.records import RESTORE_KEY, Entry, family_key, text_keys
from .._text.analysis import Analyser
from .._text.bylines import pattern, without_further_reading
from .._text.wordlists import packaged_pattern
from .batch import PreparedArticle, document
from .index.stages import Candidate
from .matcher import Matcher
from .topics import Topics
from .verify import Document

_FIGURE = re.compile(r"[0-9０-９][0-9０-９.,]*(?: ?[万萬亿億千kKmMwW](?![a-zA-Z]))?\+?")
_OTHER_DIGITS = str.maketrans("0123456789０１２３４５６７８９", "5678912345" * 2)
_CLAUSE_END = re.compile(r"[\n。！？；，]|[.!?;,](?:\s|$)")
_LINKED_HEADLINE = re.compile(r"[^。]{4,160}(?<![.\"”])")  # unlike a sentence, it has no full stop
_QUERY = re.compile(r"[?#].*", re.DOTALL)
_DAY = len("2024-05-04")
_MOST_COMPARED = 3  # earlier versions per article
_KEPT_PER_LOST, _GAINED_PER_LOST = 9, 2
_LEAST_STRICTNESS = 0.5  # a page that is wrongly taken as seen leaves no line in the rejects file
_LEAST_SHARED_HEADLINE = 1 / 3  # by the weight of its words
_HOURS_BETWEEN_NOTICES = 20


class Versions(NamedTuple):
    """What the history holds of an article's own page, under other texts."""

    previous: int | None = None
    """The entry of which the article is a later version."""
    is_unchanged: bool = False
    """Whether it differs from that one in nothing that matters."""
    candidates: Sequence[Candidate] = ()
    """Those of its candidates that are versions of the page."""


class Pages:
    """Answers questions about the pages of one batch. An article is given by its number there."""

    def __init__(
        self,
        articles: Sequence[PreparedArticle],
        history: History,
        matcher: Matcher,
        analyser: Analyser,
        strictness: float,
    ) -> None:
        self._articles, self._history, self._matcher, self._analyser = articles, history, matcher, analyser
        self._strictness = max(_LEAST_STRICTNESS, strictness)
        self._text_keys = [text_keys(article.families, article.digest) for article in articles]
        if HAS_FORMAT_1 in history.header:
            for keys, article in zip(self._text_keys, articles, strict=True):
                keys += format_1_keys(article.url, article.title, article.text)

    def read_ahead(self, numbers: Sequence[int]) -> None:
        """Read in a few requests what the history has on these pages."""
        history, articles = self._history, [self._articles[number] for number in numbers]
        by_text = [key for number in numbers for key in self._text_keys[number]]
        by_address = [key for article in articles for key in _address_keys(article)]
        restores = [key for article in articles for key in _restore_keys(history, article)]
        if history.read_keys(by_text + by_address + restores):
            same = [id_ for key in by_text for id_ in history.peek(key)]
            latest = [id_ for key in by_address for id_ in history.peek(key)[-1:]]
            found = history.entries(same + latest)
            originals = [entry.matched_id for entry in found.values() if entry.matched_id is not None]
            history.texts([*history.entries(originals), *set(latest).difference(same)])

    def has_same_text(self, number: int) -> bool:
        return any(map(self._history.peek, self._text_keys[number]))

    def with_same_text(self, number: int) -> dict[int, Entry]:
        """Return the entries of an article's text at its page, under any headline and date."""
        article, entries = self._articles[number], self._history.find(self._text_keys[number])
        return entries and {
            id_: old
            for id_, old in entries.items()
            if _is_same_page(article, old) or _may_be_same_page(article, old) or not old.digest
        }

    def is_same_article(self, number: int, old: Entry) -> bool:
        """Tell whether the same text at the same page says nothing new by its headline or its date."""
        new = self._articles[number]
        if is_repeated_notice(new, old):
            return False
        if _headlines_agree(new, old):
            return True
        return self._is_reworded(new, old) and self._is_copy(document(new.text, new), document(new.text, old))

    def is_copy_of(self, number: int, id_: int) -> bool:
        """Tell whether an article adds nothing to a kept one, which need not be among its candidates."""
        new, old = self._articles[number], self._history.entries([id_])[id_]
        found = self._matcher.comparisons.of_documents(
            document(new.text, new), document(self._history.text(id_), old)
        )
        return bool(max(found.repost, found.summary) >= self._strictness)

    def versions(self, number: int, siblings: Collection[int]) -> Versions:
        """Find the earlier texts of an article's page. Articles of one response are never versions."""
        new, found = self._articles[number], self._matcher.candidates(number)
        if not new.page:
            return Versions()
        # The page's last version is no candidate if it is not indexed, or if the page has grown much.
        lists = [self._history.require_list(new.page), *map(self._history.peek, _address_keys(new)[1:])]
        if not (ids := [listed[-1] for listed in lists if listed] + [each.id for each in found]):
            return Versions()
        related = {
            id_: old
            for id_, old in self._history.entries(ids).items()
            if old.is_article
            and id_ not in siblings
            and (_is_same_page(new, old) or _may_be_same_page(new, old))
            and self._history.require_entry(id_)
        }
        own = [each.id for each in found if each.id in related and _is_same_page(new, related[each.id])]
        for id_, old in islice(related.items(), _MOST_COMPARED):
            if self._is_unchanged(number, id_, old):
                return Versions(id_, is_unchanged=True)
            kept, lost, gained = _difference(self._history.text(id_), new.text)
            is_version = kept > lost if _is_same_page(new, old) else _has_grown(kept, lost, gained)
            if is_version:
                own.append(id_)
        stories = {related[id_].story for id_ in own}
        candidates = [each for each in found if each.id in related and related[each.id].story in stories]
        return Versions(own[0] if own else None, False, candidates)

    def _is_unchanged(self, number: int, id_: int, old: Entry) -> bool:
        """Tell whether the text differs only as a page does by itself, and the verifier finds no news."""
        new = self._articles[number]
        text, old_text = _own_text(new.text), _own_text(self._history.text(id_))
        if text == old_text:
            return self.is_same_article(number, old)
        if _FIGURE.sub("0", text) == _FIGURE.sub("0", old_text):
            text = _with_moved_figures_changed(old_text, text)
        elif old.digest and not _is_other_edition(new, text, old, old_text):
            return False
        # Both get one headline, since `is_same_article` has the say on that.
        return self._is_copy(document(text, old), document(old_text, old)) and self.is_same_article(
            number, old
        )

    def _is_reworded(self, new: PreparedArticle, old: Entry) -> bool:
        """Tell whether a changed headline shares enough words with the old one to be the same story's."""
        words = self._analyser.words([new.title or "", old.title or ""])
        stems, weights, end = words.stems.tolist(), words.weights.tolist(), int(words.bounds[1])
        old_stems = set(stems[end:])
        shared = sum(weight for stem, weight in zip(stems[:end], weights, strict=False) if stem in old_stems)
        return bool(shared >= _LEAST_SHARED_HEADLINE * sum(weights[:end]))

    def _is_copy(self, new: Document, old: Document) -> bool:
        return bool(self._matcher.comparisons.of_documents(new, old).repost >= self._strictness)


def latest_restore(history: History, article: PreparedArticle, topics: Topics) -> tuple[int, Entry] | None:
    """Return the id and entry of the page's latest restore for these topics, if there is one."""
    if not (keys := _restore_keys(history, article)):
        return None
    restores = [
        (id_, restore)
        for id_, restore in history.find(keys).items()
        if (_is_same_page(article, restore) or _details_agree(article, restore))
        and topics.is_for_this_spider(restore)
    ]
    return restores[-1] if restores else None


def is_repeated_notice(new: PreparedArticle, old: Entry) -> bool:
    """Tell whether a site has issued a short text twice, so far apart that each is about its own day."""
    if not (new.published and old.published and new.is_dated_notice and has_same_publisher(new, old)):
        return False
    # A list of notices is often crawled newest first.
    return abs(hours_between(old.published, new.published)) >= _HOURS_BETWEEN_NOTICES


def has_same_publisher(new: PreparedArticle, old: Entry) -> bool:
    """Tell whether both are from one site, or may be: on some platforms only the author tells them apart."""
    return new.site == old.site or (new.author == old.author and host_of(new.url) == host_of(old.url))


def _address_keys(article: PreparedArticle) -> list[str]:
    """Return the key of an article's page, then those of the pages that it may be."""
    if not article.page:
        return []
    others = [family for family in article.families if family != article.page]
    return [article.page, *others, *map(family_key, article.families)]


def _restore_keys(history: History, article: PreparedArticle) -> list[str]:
    if not (article.page and RESTORED in history.header):
        return []
    return [RESTORE_KEY + key for key in (article.page, *text_keys(article.families, article.digest))]


def _is_same_page(new: PreparedArticle, old: Entry) -> bool:
    return new.page == old.page != ""


def _may_be_same_page(new: PreparedArticle, old: Entry) -> bool:
    return not set(new.families).isdisjoint(old.families) and _details_agree(new, old)


def _details_agree(new: PreparedArticle, old: Entry) -> bool:
    """Tell whether the headline, the publication day and the query allow the two to be one page."""
    if new.published and old.published and new.published[:_DAY] != old.published[:_DAY]:
        return False
    return _headlines_agree(new, old) and not (new.url and old.url and name_two_articles(new.url, old.url))


def _headlines_agree(new: PreparedArticle, old: Entry) -> bool:
    """Tell whether one headline is missing, or the two are the same but for a count of comments or views."""
    if new.title == old.title or not (new.title and old.title):
        return True
    return without_counters(new.title) == without_counters(old.title)


def without_counters(title: str | None) -> str:
    """Return a headline without the count of comments or views that its page adds."""
    return " ".join(packaged_pattern(__file__, "counters.txt").sub("", title).split()) if title else ""


def _own_text(text: str) -> str:
    """Return a page's text without its further reading, at its end or in a line such as "Read more: …"."""
    lines, heading = without_further_reading(text).split("\n"), pattern("further-reading").match
    links = {
        line
        for line in lines[1:]
        if (found := heading(line)) and _LINKED_HEADLINE.fullmatch(line, found.end())
    }
    return "\n".join(line for line in lines if line not in links)


def _is_other_edition(new: PreparedArticle, text: str, old: Entry, old_text: str) -> bool:
    """Tell whether it may be the mobile, AMP or print edition of the page, which has other furniture."""
    if new.url == old.url or not (new.url and old.url):
        return False
    is_linked = not {new.page, *new.aliases}.isdisjoint([old.page, *old.aliases])
    if not (is_linked or (new.title and old.title)):
        return False
    return _QUERY.sub("", new.url) != _QUERY.sub("", old.url) or not _has_grown(*_difference(old_text, text))


def _with_moved_figures_changed(old: str, new: str) -> str:
    """Return the old text with a far-off value for each figure that the new text changes.

    The verifier would let 139 pass for 140, as rounded. It lets any value pass only where a counter stands.
    """
    moved = iter(_FIGURE.findall(new))
    return _FIGURE.sub(lambda was: was[0] if was[0] == next(moved) else was[0].translate(_OTHER_DIGITS), old)


def _difference(old: str, new: str) -> tuple[int, int, int]:
    """Count the characters in the clauses that a page has kept, lost and gained."""
    if old in new:
        return len(old), 0, len(new) - len(old)
    before, after = (set(map(str.strip, _CLAUSE_END.split(text))) for text in (old, new))
    return sum(map(len, before & after)), sum(map(len, before - after)), sum(map(len, after - before))


def _has_grown(kept: int, lost: int, gained: int) -> bool:
    """Tell a live blog, which loses little but its time of update, from a template, which swaps text."""
    return kept > _KEPT_PER_LOST * lost and gained > _GAINED_PER_LOST * lost
