"""What the rules decide about one article, and how that is written to the history."""

import time
from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from .._dates import is_earlier
from .._screening import Screening
from .._stores.claims import Claims
from .._stores.history import RESTORED, History
from .._stores.records import Entry
from ..verdict import Reason
from .batch import Batch, PreparedArticle
from .match import Match
from .topics import Topics

_MOST_ALIASES = 8
_FRESH_SECONDS = 60  # an original that was met this lately is not rewritten for each of its copies


class Decision(Struct, frozen=True):
    """Whether an article is kept, and why. Its ids are those of entries in the history."""

    keep: bool
    reason: Reason
    stage: str | None = None
    scores: Mapping[str, float] = {}
    """Those of the duplicate check."""
    story: str | None = None
    topics: Mapping[str, float] | None = None
    """The named topics that get the article, if they are not those that screening chose."""
    original_id: int | None = None
    original: Entry | None = None
    """The article that it copies, follows or repeats."""
    matched_text: str | None = None
    """The original's text, if the article is taken for a copy of it."""
    follows: str | None = None
    added: tuple[str, ...] = ()
    known_id: int | None = None
    """The entry that already says all this, and is only renewed."""
    indexed: bool = False
    """Whether later articles are compared with it."""
    matches: Sequence[Match] = ()

    @property
    def matched_url(self) -> str | None:
        return self.original.url if self.original and self.matched_text is not None else None

    def all_scores(self, screening: Screening) -> dict[str, float]:
        """Return these scores with screening's. One kept in spite of screening was held to no limit."""
        if screening.reason and self.reason is not screening.reason:
            return {**self.scores, **{k: v for k, v in screening.scores.items() if not k.endswith("_limit")}}
        return {**self.scores, **screening.scores}

    def all_topics(self, screening: Screening) -> dict[str, float]:
        return dict(screening.topics if self.topics is None else self.topics)


class Recorder:
    """Writes the decisions on one batch to the history, as changes that wait for its commit."""

    def __init__(
        self,
        batch: Batch,
        history: History,
        claims: Claims,
        topics: Topics,
        index: str,
        rules: str,
        topic_rules: str,
    ) -> None:
        self._batch, self._history, self._claims = batch, history, claims
        self._index, self._rules_hash, self._topic_rules = index, rules, topic_rules
        self._topics, self._now = topics, int(time.time())

    def record(
        self, number: int, decision: Decision, screening: Screening, earlier: Mapping[int, Entry]
    ) -> None:
        """Write one decision. `earlier` has the entries that the article's text already has at its page."""
        article, history = self._batch.articles[number], self._history
        if decision.reason is Reason.WAITING or not article.digest:
            return
        if decision.known_id is not None:
            self._renew(decision.known_id, article, decision, screening)
        if not decision.indexed and (decision.keep or earlier):
            self._postpone_expiry(decision.original_id)
        if decision.keep and decision.known_id is None:
            self._add_article(number, decision, screening)
            self._retire_drops(article, earlier)
        elif not decision.keep and (decision.known_id is None or decision.matched_text is not None):
            self._add_drop(history.next_id + number, article, decision, screening, earlier)

    def _add_article(self, number: int, decision: Decision, screening: Screening) -> None:
        article, history = self._batch.articles[number], self._history
        id_ = history.next_id + number
        history.put(id_, self._entry(article, decision, screening))
        history.put_text(id_, article.text, article.packed_text)
        if decision.indexed:
            history.put_print(self._index, id_, self._batch.fingerprints.packed_prints[number])
        if decision.reason is Reason.RESTORED:
            history.set(RESTORED, id_ + 1)  # so that standing drops are judged against it
        self._claims.claim(id_)

    def _add_drop(
        self,
        id_: int,
        article: PreparedArticle,
        drop: Decision,
        screening: Screening,
        earlier: Mapping[int, Entry],
    ) -> None:
        """Store a drop. One that only confirms an earlier drop takes its place, and keeps its time."""
        entry = self._entry(article, drop, screening)
        if not (entry.page or entry.story):
            return
        for old_id, old in earlier.items():
            is_same = (old.page, old.reason, old.matched_url) == (entry.page, entry.reason, entry.matched_url)
            # A stored entry cannot point at one that has only a provisional id.
            if is_same and not old.keep and (entry.matched_id or 0) < max(old_id, self._history.next_id):
                self._history.update(old_id, replace(entry, time=old.time, run=old.run))
                return
        self._history.put(id_, entry)
        # An excerpt that came first is the original, and its story must show what the longer article adds.
        source_time = drop.original.published if drop.original else None
        if drop.reason is Reason.EXCERPT and is_earlier(article.published, source_time, None):
            self._history.put_text(id_, article.text, article.packed_text)
        if entry.story:
            self._retire_drops(article, earlier)

    def _retire_drops(self, article: PreparedArticle, earlier: Mapping[int, Entry]) -> None:
        """Take the page's earlier drops out of their stories, now that it has been judged otherwise."""
        for id_, old in earlier.items():
            if old.story and not old.keep and old.page == article.page != "":
                self._history.update(id_, replace(old, story=None))

    def _renew(self, id_: int, article: PreparedArticle, decision: Decision, screening: Screening) -> None:
        """Note that a delivered page was met again, with whatever was not known of it."""
        old = self._history.require_entry(id_)
        assert old
        aliases = list(old.aliases)
        if article.page and article.page not in (old.page, *aliases):
            aliases.append(article.page)
            del aliases[1:-_MOST_ALIASES]  # the first may be what the page was stored under
        last_url = article.url if article.url != old.url else None
        renewed = replace(
            old,
            met=self._now,
            aliases=tuple(aliases),
            title=old.title or article.title,
            published=old.published or article.published,
            source=old.source or article.source,
            author=old.author or article.author,
            topics={**old.topics, **screening.topics},
            topic_rules=self._topic_rules or old.topic_rules,
            last_run=self._claims.run_name if decision.keep else old.last_run,
            last_url=last_url if decision.keep else old.last_url,
        )
        self._history.update(id_, renewed)
        if not old.indexed:
            self._postpone_expiry(old.matched_id)

    def _postpone_expiry(self, id_: int | None) -> None:
        """Refresh an original, so that it does not expire before an entry that relies on it."""
        original = None if id_ is None else self._history.require_entry(id_)
        if id_ is not None and original and original.met < self._now - _FRESH_SECONDS:
            self._history.update(id_, replace(original, met=self._now))

    def _entry(self, article: PreparedArticle, decision: Decision, screening: Screening) -> Entry:
        keep, topics = decision.keep, decision.all_topics(screening)
        is_follow_up = (
            decision.original is not None and decision.indexed and decision.original.story != decision.story
        )
        return Entry(
            time=self._now,
            met=self._now,
            reason=decision.reason,
            keep=keep,
            url=article.url,
            page=article.page,
            families=article.families,
            digest=article.digest,
            # A page that is dropped as another address of a known one is no further member of the story.
            story=None if decision.reason is Reason.SEEN and not keep else decision.story,
            indexed=decision.indexed,
            last_run=self._claims.run_name if keep else None,
            run=self._claims.owner,
            title=article.title,
            published=article.published,
            source=article.source,
            author=article.author,
            stage=decision.stage,
            scores=decision.all_scores(screening),
            words=dict(screening.words),
            topics={**screening.topics, **topics},
            delivered_for=self._topics.stored_ids((*screening.taken_by, *topics)) if keep else (),
            topic_rules=self._topic_rules,
            matched_url=decision.matched_url,
            matched_id=decision.original_id,
            rules="" if keep else self._rules_hash,
            aliases=article.aliases,
            follows=decision.follows,
            followed_story=decision.original.story if decision.original and is_follow_up else None,
            added=decision.added,
        )
