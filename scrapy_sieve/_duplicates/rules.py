"""The rules that decide on one article, in the order in which they apply.

They write nothing, but the records that they read become conditions of the article's commit.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from .._addresses import host_of
from .._dates import is_earlier
from .._screening import Screening
from .._stores.claims import Claims
from .._stores.history import History
from .._stores.records import COPIES, STORY_KEY, Entry, storable, story_id
from ..config import Config
from ..verdict import Reason
from .batch import Batch, PreparedArticle
from .decision import Decision
from .index.stages import LEAST_KNOWN_SHARE
from .match import SCORE_NAMES, Match
from .matcher import Matcher
from .pages import Pages, Versions, has_same_publisher, is_repeated_notice, without_counters
from .topics import Topics

_MOST_MEMBERS_READ = 100  # of a notice's story, which a site's placeholder text can make very long


class Options(NamedTuple):
    """How the caller wants a batch judged."""

    overdue: Collection[int] = ()
    """The numbers of the articles that have waited long enough for another's delivery."""
    once: bool = False
    """Whether a run delivers each page just once, and knows an article without a URL by its content."""
    inspect: bool = False
    """Whether to report the closest earlier articles, even those that the thresholds pass over."""


class ArticleCase(NamedTuple):
    """One article, with what is known of it before any rule applies."""

    number: int
    article: PreparedArticle
    screening: Screening
    earlier: Mapping[int, Entry]
    """The entries that its text already has at its page."""
    restore: tuple[int, Entry] | None
    siblings: Collection[int]
    """The entries of the articles before it in the same response."""


class Rules:
    """Start at `without_index` and `by_matches`. A rule returns None to leave the article to the next."""

    def __init__(
        self,
        config: Config,
        options: Options,
        batch: Batch,
        history: History,
        claims: Claims,
        pages: Pages,
        matcher: Matcher,
        topics: Topics,
        signatures: tuple[str, str],
    ) -> None:
        """`signatures` are the hashes of the present rules for duplicates and for topics."""
        self._config, self._options, self._batch = config, options, batch
        self._history, self._claims, self._pages, self._matcher = history, claims, pages, matcher
        self._topics, (self._rules_hash, self._topic_rules) = topics, signatures

    def without_index(self, case: ArticleCase) -> Decision | None:
        """Decide from screening and from the page's own record, if they are enough."""
        if not (case.earlier or case.restore):
            return self.by_screening(case, None)
        delivered = self._delivered(case)
        return (
            self._restored(case, delivered)
            or self.by_screening(case, delivered)
            or (self._seen(case, delivered) if delivered is not None else None)
            or self._reissued_page(case)
            or self._standing_drop(case)
        )

    def by_matches(self, case: ArticleCase) -> Decision:
        """Decide by comparing the article with earlier versions of its page, and with other articles."""
        versions = self._pages.versions(case.number, case.siblings)
        if versions.previous is not None and versions.is_unchanged:
            return self._seen(case, versions.previous)
        rivals = [each for each in self._matcher.candidates(case.number) if each not in versions.candidates]
        matches: list[Match] = []
        for match in self._matcher.matches(case.number, rivals):
            matches.append(match)
            if match.stage(self._config) and not (self._options.inspect or self._must_wait_for(match.id)):
                break
        decision = (
            self._copy_of_any(case, matches)
            or self._version(case, versions)
            or self._follow_up(case, matches)
            or self.new(case)
        )
        return replace(decision, matches=matches) if self._options.inspect else decision

    def new(self, case: ArticleCase, story: str | None = None, reason: Reason = Reason.NEW) -> Decision:
        """Keep and index an article, in the given story or in one of its own."""
        topics = self._topics.of_restored(case.screening, case.restore[1]) if case.restore else None
        story = story or story_id(case.article.page, case.article.digest, case.article.title)
        return Decision(True, reason, story=story, topics=topics, indexed=True)

    # Screening and restores

    def _restored(self, case: ArticleCase, delivered: int | None) -> Decision | None:
        """Keep a page that has been restored and not delivered since. It is no longer anything's copy."""
        if not case.restore:
            return None
        restore_id, restore = case.restore
        at_page = self._history.find([case.article.page, restore.page])
        if any(id_ > restore_id and entry.is_article for id_, entry in {**at_page, **case.earlier}.items()):
            return None
        old = None if delivered is None else case.earlier[delivered]
        story = old.story if old and old.reason not in COPIES else None
        return self.new(case, story, Reason.RESTORED)

    def by_screening(self, case: ArticleCase, delivered: int | None) -> Decision | None:
        """Drop an article that failed screening or has too few keywords. Pass one that cannot be checked."""
        screening = case.screening
        if not case.article.digest:
            return Decision(True, screening.reason or Reason.NOT_TEXT)
        if case.restore:
            return None
        if screening.reason:
            # A topic goes on learning, yet a second run must deliver what the first did.
            was_on_topic = delivered is not None and case.earlier[delivered].topic_rules == self._topic_rules
            is_excused = screening.reason is Reason.OFF_TOPIC and was_on_topic
            return None if is_excused else Decision(False, screening.reason, screening.stage)
        if self._config.drop_few_keywords and delivered is None:
            prints, least = self._batch.fingerprints, self._config.min_keywords
            count = int(prints.keyword_counts[case.number])
            if count < least and prints.known_shares[case.number] >= LEAST_KNOWN_SHARE:
                return Decision(
                    False, Reason.FEW_KEYWORDS, "stage2", {"keywords": count, "keywords_limit": least}
                )
        return None

    # Pages that were met before

    def _delivered(self, case: ArticleCase) -> int | None:
        """Return the id under which this very article was kept, preferring its own address and headline."""
        article = case.article

        def preference(id_: int) -> tuple[bool, bool, bool, int]:
            old = case.earlier[id_]
            return (
                old.page == article.page,
                old.title == article.title,
                self._claims.counts_as_delivered(id_, old),
                id_,
            )

        kept = [id_ for id_, old in case.earlier.items() if old.is_article]
        kept.sort(key=preference, reverse=True)
        return next(
            (id_ for id_ in kept[:2] if self._pages.is_same_article(case.number, case.earlier[id_])), None
        )

    def _seen(self, case: ArticleCase, id_: int) -> Decision:
        """Decide on a page that was kept before and has nothing new."""
        article, old, drop_seen = case.article, self._entry(id_), self._config.drop_seen
        if self._claims.is_open(id_) and case.number not in self._options.overdue:
            return Decision(True, Reason.WAITING, story=old.story)
        if not self._claims.counts_as_delivered(id_, old):
            return self.new(case, old.story)  # that entry may yet be removed, so this run needs its own
        if owed := self._topics_still_owed(case, id_):
            topics = _only(case.screening.topics, owed) if drop_seen else None
            reason = Reason.NEW if drop_seen else Reason.SEEN
            return Decision(True, reason, story=old.story, topics=topics, original_id=self._root(id_))
        is_repeated = old.last_run == self._claims.run_name
        if id_ in case.siblings or (is_repeated and not article.page):
            scores = {"repost": 1.0, "overlap": 1.0, "repost_limit": self._config.repost_strictness}
            return self._dropped_as(id_, Reason.REPOST, "stage1", scores)
        is_repeated &= self._options.once or article.url != (old.last_url or old.url)
        keep = not (is_repeated or drop_seen)
        if not keep and article.page and article.page != old.page:
            # That the two addresses are one page is a guess, so the drop shows its grounds.
            return replace(self._dropped_as(id_, Reason.SEEN, None, {}), known_id=id_)
        return Decision(
            keep,
            Reason.SEEN,
            story=old.story,
            topics=_only(old.topics, self._config.all_topics) if case.screening.reason else None,
            original=self._history.require_entry(old.matched_id)
            if old.follows and old.matched_id is not None
            else None,
            follows=old.follows,
            added=old.added,
            known_id=id_,
        )

    def _reissued_page(self, case: ArticleCase) -> Decision | None:
        """Keep as a version a delivered text that its page now gives under another headline or date."""
        for old in reversed(list(case.earlier.values())):
            if old.is_article and old.page == case.article.page != "" and not case.siblings:
                return self.new(case, old.story, Reason.VERSION)
        return None

    def _standing_drop(self, case: ArticleCase) -> Decision | None:
        """Repeat an earlier finding that the article is a copy, if the rules and the original stand."""
        current = self._rules_hash, without_counters(case.article.title), case.article.published
        for id_, old in case.earlier.items():
            is_same = (old.rules, without_counters(old.title), old.published) == current
            # Inspecting needs the matches, which are not stored.
            if is_same and old.story and not (self._options.inspect and id_ < self._history.next_id):
                original = None if old.matched_id is None else self._history.require_entry(old.matched_id)
                if old.matched_id is not None and original and original.story == old.story:
                    scores = {
                        name: score for name, score in old.scores.items() if name.startswith(SCORE_NAMES)
                    }
                    return self._copy(case, self._dropped_as(old.matched_id, old.reason, old.stage, scores))
        return None

    # Texts that are new at their page

    def _copy_of_any(self, case: ArticleCase, matches: Sequence[Match]) -> Decision | None:
        """Decide on an article that copies one of its matches, preferring one that has been delivered."""
        config = self._config
        if not (copied := [match for match in matches if match.stage(config)]):
            return None
        if self._repeats_a_notice(case, copied[0].id):
            return self.new(case)
        if case.restore:
            return self.new(case, reason=Reason.RESTORED)
        match = next((each for each in copied if not self._must_wait_for(each.id)), copied[0])
        reason = match.reason(config)
        assert reason
        return self._copy(case, self._dropped_as(match.id, reason, match.stage(config), match.scores(config)))

    def _copy(self, case: ArticleCase, drop: Decision) -> Decision:
        """Return the drop of a copy, unless the copy must wait or is wanted all the same."""
        assert drop.original_id is not None
        if self._must_wait_for(drop.original_id):
            if case.number in self._options.overdue:
                return self.new(case, drop.story)
            return Decision(True, Reason.WAITING, original=drop.original, matched_text=drop.matched_text)
        if is_protected(case.article.url, self._config) or self._is_earliest(case.article, drop.original_id):
            return replace(drop, keep=True)
        if not (topics := self._topics_still_owed(case, drop.original_id)):
            return drop
        if case.number not in self._options.overdue and self._has_copy_in_flight(topics, drop.original_id):
            return Decision(True, Reason.WAITING, original=drop.original, matched_text=drop.matched_text)
        return replace(drop, keep=True, topics=_only(case.screening.topics, topics))

    def _version(self, case: ArticleCase, versions: Versions) -> Decision | None:
        """Keep a changed page in its story. One with no news would only crowd the index, and stays out."""
        if versions.previous is None:
            return None
        version = self.new(case, self._entry(versions.previous).story, Reason.VERSION)
        for closest in versions.candidates[:1]:
            is_repeated = self._matcher.match(case.number, closest).stage(self._config) == "stage1"
            if is_repeated and self._claims.counts_as_delivered(closest.id, self._entry(closest.id)):
                return replace(version, indexed=False, original_id=closest.id)
        return version

    def _follow_up(self, case: ArticleCase, matches: Sequence[Match]) -> Decision | None:
        for match in matches:
            if match.comparison and match.comparison.is_follow_up:
                original, added = self._entry(match.id), tuple(map(storable, match.comparison.added))
                follow_up = self.new(case)
                return replace(
                    follow_up, original_id=match.id, original=original, follows=original.url, added=added
                )
        return None

    # Questions about an original

    def _topics_still_owed(self, case: ArticleCase, id_: int) -> list[str]:
        """Return the topics that take the article, but have had neither its original nor a copy as full."""
        if not (topics := self._topics.lacking(self._topics.takers(case.screening), self._entry(id_))):
            return []
        for other_id, other in self._kept_copies(id_).items():
            lacking = self._topics.lacking(topics, other)
            if lacking != topics and not self._must_wait_for(other_id):
                is_as_full = other.digest == self._entry(id_).digest or self._pages.is_copy_of(
                    case.number, other_id
                )
                topics = lacking if is_as_full else topics
        return topics

    def _has_copy_in_flight(self, topics: list[str], id_: int) -> bool:
        """Tell whether another copy of an original is being delivered for one of these topics."""
        return any(
            self._must_wait_for(other_id) and self._topics.lacking(topics, other) != topics
            for other_id, other in self._kept_copies(id_).items()
        )

    def _is_earliest(self, article: PreparedArticle, id_: int) -> bool:
        """Tell whether SIEVE_KEEP_EARLIER wants a copy: it precedes its original and each kept copy."""
        zone = self._config.timezone
        if not (
            self._config.keep_earlier and is_earlier(article.published, self._entry(id_).published, zone)
        ):
            return False
        copies = [each for each in self._story(id_).values() if each.keep and each.reason in COPIES]
        return all(is_earlier(article.published, each.published, zone) for each in copies if each.published)

    def _repeats_a_notice(self, case: ArticleCase, id_: int) -> bool:
        """Tell whether the article's site first gave this story on another day."""
        article = case.article
        if not article.is_dated_notice:
            return False
        earliest = self._history.peek(f"{STORY_KEY}{self._entry(id_).story}")[:_MOST_MEMBERS_READ]
        members = self._history.entries([id_, *earliest]).values()
        first = next((each for each in members if each.published and has_same_publisher(article, each)), None)
        return first is not None and is_repeated_notice(article, first)

    def _kept_copies(self, id_: int) -> dict[int, Entry]:
        """Return the delivered articles that are this one or repeat it. Other versions of its page do not."""
        root, digest = self._root(id_), self._entry(id_).digest
        return {
            other_id: other
            for other_id, other in self._story(id_).items()
            if other.keep and (root in (other_id, other.matched_id) or other.digest == digest != "")
        }

    def _story(self, id_: int) -> dict[int, Entry]:
        """Return the members of an article's story, without its follow-ups."""
        story = self._entry(id_).story
        members = self._history.find([f"{STORY_KEY}{story}"])
        return {other_id: other for other_id, other in members.items() if other.story == story}

    def _root(self, id_: int) -> int:
        """Return the id of the indexed article that an entry repeats, or else the entry's own."""
        entry = self._entry(id_)
        return id_ if entry.indexed or entry.matched_id is None else entry.matched_id

    def _dropped_as(
        self, id_: int, reason: Reason, stage: str | None, scores: Mapping[str, float]
    ) -> Decision:
        original, text = self._entry(id_), self._history.text(id_)
        return Decision(False, reason, stage, scores, original.story, None, id_, original, text)

    def _must_wait_for(self, id_: int) -> bool:
        return self._claims.must_wait_for(id_, self._entry(id_))

    def _entry(self, id_: int) -> Entry:
        entry = self._history.require_entry(id_)
        assert entry
        return entry


def is_protected(url: str | None, config: Config) -> bool:
    """Tell whether copies at this URL are marked instead of dropped."""
    domains = config.protected_domains
    return bool(domains) and f".{host_of(url)}".endswith(_host_endings(domains))


@cache
def _host_endings(domains: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(
        "." + host_of(domain if "//" in domain else f"//{domain}").lstrip("*.") for domain in domains
    )


def _only(topics: Mapping[str, float], names: Collection[str]) -> dict[str, float]:
    return {name: score for name, score in topics.items() if name in names}
