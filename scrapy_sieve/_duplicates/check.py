"""Judges a batch against a history, article by article, and records each decision there."""

import time
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from .._addresses import host_of
from .._stores.history import History
from .._stores.records import COPIES, STORY_KEY, Entry, key_of, storable
from .._stores.session import Claims
from ..config import Config
from ..verdict import Reason
from .ahead import Helpers
from .detector import Batch, Detector
from .index.stages import LEAST_KNOWN_SHARE, Candidate
from .match import SCORE_NAMES, Match, first_followed
from .matcher import Matcher
from .pages import Kin, KnownPages, restored_at

_OWN_TEXT = 0.9  # a repost with less overlap is remembered as a variant of its original
_MOST_VARIANTS = 3
_MOST_ALIASES = 8
_MOST_INDEXED_VERSIONS = 8  # many more would make their shared keys too common to nominate any


class Terms(NamedTuple):
    """How a batch is to be judged."""

    responses: Sequence[str | None]
    siblings: Mapping[str, Collection[int]]
    """The ids already met in each response."""
    overdue: Collection[int] = ()
    """The positions of the articles that have waited long enough."""
    once: bool = False
    """Whether a run delivers each page just once, and knows an article without a URL by its content."""
    thorough: bool = False
    """Whether to score, and report, the pairs that the thresholds pass over."""
    helpers: Helpers | None = None


class Decision(NamedTuple):
    entry: Entry
    """With the reason, and its grounds."""
    id: int | None = None
    """Of the kept entry that holds this text."""
    is_claimed: bool = False
    original: Entry | None = None
    """The article that it copies or follows."""
    matched_text: str | None = None
    matches: Sequence[Match] = ()


class DuplicateCheck:
    """Lasts for one transaction. The entries come with what screening made of them."""

    def __init__(
        self,
        detector: Detector,
        batch: Batch,
        entries: Sequence[Entry],
        terms: Terms,
        history: History,
        claims: Claims,
    ) -> None:
        self._detector, self._config, self._batch, self._terms = detector, detector.config, batch, terms
        self._history, self._claims, self._now = history, claims, int(time.time())
        self._pages = KnownPages(detector, history, entries, batch.texts)
        self._restores = [restored_at(history, entry) for entry in entries]
        self._entries = entries
        self._added: list[int] = []
        expected = np.array([self._may_be_indexed(number) for number in range(len(entries))], bool)
        self._matcher = Matcher(
            detector, history, batch, entries, expected, terms.helpers, thorough=terms.thorough
        )
        self._ids = range(history.next_id, history.next_id + len(entries))

    def decide(self) -> list[Decision]:
        siblings = {
            each: set(self._terms.siblings.get(each, ())) for each in set(self._terms.responses) if each
        }
        decisions = []
        for number, response in enumerate(self._terms.responses):
            met = siblings[response] if response else set()
            decisions.append(decision := self._decide(number, met))
            if decision.id is not None:
                met.add(decision.id)
            if not (decision.id == self._ids[number] and decision.entry.indexed):
                self._matcher.withdraw(self._ids[number])
        if self._added:
            indexed = [id_ for id_, entry in self._history.entries(self._added).items() if entry.indexed]
            self._detector.extend_index(self._history, self._ids, indexed, self._batch.fingerprints)
            self._history.next_id = self._ids.stop
        return decisions

    def _decide(self, number: int, siblings: Collection[int]) -> Decision:
        entry = self._entries[number]
        if not entry.digest:
            return Decision(entry)
        recorded = self._recorded(number)
        delivered = self._delivered(number, recorded) if recorded else None
        if entry.keep and self._config.drop_few_keywords and delivered is None:
            entry = self._by_keywords(number, entry)
        if not entry.keep:
            if self._restores[number] is not None:
                entry = as_restored(entry)
            elif delivered is None or not _was_on_topic(recorded[delivered], entry):
                return Decision(self._record_drop(number, entry))
        if delivered is not None:
            return self._meet_again(number, entry, delivered, siblings)
        if recorded and (dropped := self._standing_drop(number, recorded)) is not None:
            return self._drop_again(entry, dropped, recorded[dropped])

        kin = self._pages.kin(number, self._matcher, siblings)
        if kin.previous is not None and kin.is_unchanged:
            return self._meet_again(number, entry, kin.previous, siblings)
        if kin.previous is None and not kin.rivals:
            return self._keep(number, entry)
        matches: list[Match] = []
        for match in self._matcher.matches(number, kin.rivals):
            matches.append(match)
            if match.stage(self._config) and not (self._terms.thorough or self._is_awaited(match.id)):
                break
        decision = self._decide_by(number, entry, matches, kin)
        return decision._replace(matches=matches) if self._terms.thorough else decision

    def _decide_by(self, number: int, entry: Entry, matches: Sequence[Match], kin: Kin) -> Decision:
        copied = [match for match in matches if match.stage(self._config)]
        if settled := next((match for match in copied if not self._is_awaited(match.id)), None):
            return self._copy(number, entry, settled)
        if copied and not (number in self._terms.overdue or self._is_exempt(number)):
            return Decision(entry._replace(reason=Reason.WAITING, matched_url=copied[0].url))
        if kin.previous is not None:
            return self._version(number, entry, kin.previous, kin.versions)
        if copied:
            return self._keep(number, self._join(entry, copied[0].id))
        followed = first_followed(matches)
        return self._follow_up(number, entry, followed) if followed else self._keep(number, entry)

    # Pages that were met before

    def _recorded(self, number: int) -> dict[int, Entry]:
        return self._pages.with_text(number) if self._entries[number].page or self._terms.once else {}

    def _may_be_indexed(self, number: int) -> bool:
        entry = self._entries[number]
        if self._restores[number] is not None:
            return True
        if not (entry.digest and (entry.keep or entry.reason is Reason.OFF_TOPIC)):
            return False
        if not (recorded := self._recorded(number)):
            return entry.keep
        if kept := [(id_, old) for id_, old in recorded.items() if old.keep]:
            return not any(old.title == entry.title and self._is_firm(id_) for id_, old in kept)
        return entry.keep and self._standing_drop(number, recorded) is None

    def _delivered(self, number: int, recorded: Mapping[int, Entry]) -> int | None:
        """The kept entry of this very article. One that a verdict may rest on comes first."""
        title = self._entries[number].title
        kept = [id_ for id_, old in recorded.items() if old.keep]
        kept.sort(key=lambda id_: (recorded[id_].title == title, self._is_firm(id_), id_))
        return kept[-1] if kept and self._pages.is_same_headline(number, recorded[kept[-1]]) else None

    def _meet_again(self, number: int, entry: Entry, id_: int, siblings: Collection[int]) -> Decision:
        old, claims = self._entry(id_), self._claims
        if not entry.keep:
            scores = _without_limits(entry.scores)
            entry = entry._replace(keep=True, reason=Reason.NEW, stage=None, scores=scores, topics=old.topics)
        if claims.is_in_flight(id_) and number not in self._terms.overdue:
            return Decision(entry._replace(reason=Reason.WAITING, story=old.story))
        if (self._restores[number] or 0) > id_:
            return self._keep(number, self._join(as_restored(entry), id_))
        if not self._is_firm(id_):
            # That entry may yet lapse, so this run delivers the article under one of its own.
            return self._keep(number, self._join(entry, id_))
        is_repeated = old.last_run == claims.name
        if id_ in siblings or (is_repeated and not entry.page):
            scores = {"repost": 1.0, "overlap": 1.0, "repost_limit": self._config.repost_strictness}
            return self._as_copy(entry, id_, Reason.REPOST, "stage1", scores)
        is_repeated &= self._terms.once or entry.url != (old.last_url or old.url)
        self._renew(id_, old, entry, is_delivered=not is_repeated)
        seen = entry._replace(
            reason=Reason.SEEN,
            keep=not (is_repeated or self._config.drop_seen),
            story=old.story,
            follows=old.follows,
            added=old.added,
        )
        followed = self._history.entry(old.matched_id) if old.follows and old.matched_id is not None else None
        return Decision(seen, id_, original=followed)

    def _renew(self, id_: int, old: Entry, new: Entry, *, is_delivered: bool) -> None:
        """Note that the page was met, and what was not known of it."""
        renewed = old._replace(
            met=self._now,
            aliases=_with_alias(old, new),
            title=old.title or new.title,
            published=old.published or new.published,
            source=old.source or new.source,
            author=old.author or new.author,
        )
        if new.topic_rules:
            renewed = renewed._replace(topics=new.topics, topic_rules=new.topic_rules)
        if is_delivered:
            renewed = renewed._replace(
                last_run=self._claims.name, last_url=new.url if new.url != old.url else None
            )
        self._history.update(id_, renewed)
        if not old.indexed:
            self._keep_alive(old.matched_id)
        if (renewed.title, renewed.published) != (old.title, old.published):
            self._matcher.reread(id_)

    def _standing_drop(self, number: int, recorded: Mapping[int, Entry]) -> int | None:
        """An earlier drop of this article that would be decided the same today."""
        new = self._entries[number]
        if self._restores[number] is not None:
            return None
        for id_, old in recorded.items():
            is_same = (old.rules, old.title, old.published) == (
                self._detector.rules,
                new.title,
                new.published,
            )
            # A thorough look wants the matches, which are not stored.
            if (
                is_same
                and old.matched_id is not None
                and not (self._terms.thorough and id_ not in self._added)
            ):
                original = self._history.entry(old.matched_id)
                if (
                    original
                    and original.story == old.story
                    and not self._claims.is_awaited(old.matched_id, original)
                ):
                    return id_
        return None

    def _drop_again(self, entry: Entry, id_: int, old: Entry) -> Decision:
        assert old.matched_id is not None
        self._keep_alive(old.matched_id)
        self._history.update(id_, old._replace(met=self._now, aliases=_with_alias(old, entry)))
        scores = {name: score for name, score in old.scores.items() if name.startswith(SCORE_NAMES)}
        return self._as_copy(entry, old.matched_id, old.reason, old.stage, scores)

    def _keep_alive(self, id_: int | None) -> None:
        """An entry that is not indexed stands on the one that it repeats, which must not expire before it."""
        if id_ is not None and (original := self._history.entry(id_)):
            self._history.update(id_, original._replace(met=self._now))

    # New texts

    def _by_keywords(self, number: int, entry: Entry) -> Entry:
        prints, least = self._batch.fingerprints, self._config.min_keywords
        if prints.keyword_counts[number] >= least or prints.known_shares[number] < LEAST_KNOWN_SHARE:
            return entry
        scores = {"keywords": int(prints.keyword_counts[number]), "keywords_limit": least, **entry.scores}
        return entry._replace(keep=False, reason=Reason.FEW_KEYWORDS, stage="stage2", scores=scores)

    def _copy(self, number: int, entry: Entry, match: Match) -> Decision:
        config, history = self._config, self._history
        reason, pair = match.reason(config), match.evidence
        assert reason and pair
        decision = self._as_copy(entry, match.id, reason, match.stage(config), match.scores(config))
        if self._is_exempt(number) or (config.keep_earlier and self._is_earliest(entry, match.id)):
            copy = self._join(decision.entry._replace(keep=True), match.id)
            kept = self._keep(number, copy if self._restores[number] is None else as_restored(copy))
            return kept._replace(original=decision.original, matched_text=decision.matched_text)
        if entry.page or self._terms.once:
            # Variants of variants would drift ever further from the article that was kept.
            is_direct = pair.old is self._matcher.passages([match.id])[0]
            is_variant = is_direct and reason is Reason.REPOST and pair.overlap < _OWN_TEXT
            history.link(match.id)
            self._record_drop(number, decision.entry, is_variant=is_variant)
        return decision

    def _as_copy(
        self, entry: Entry, id_: int, reason: Reason, stage: str | None, scores: Mapping[str, float]
    ) -> Decision:
        original = self._entry(id_)
        entry = entry._replace(
            keep=False,
            reason=reason,
            stage=stage,
            scores={**scores, **entry.scores},
            story=original.story,
            linked=True,
            matched_url=original.url,
            matched_id=id_,
        )
        return Decision(entry, original=original, matched_text=self._matcher.text(id_))

    def _is_earliest(self, entry: Entry, id_: int) -> bool:
        """Whether it was published before its original, and before any such copy that was delivered."""
        original = self._entry(id_)
        if not entry.precedes(original):
            return False
        members = self._history.find([f"{STORY_KEY}{original.story}"]).values()
        return all(
            entry.precedes(each) for each in members if each.keep and each.reason in COPIES and each.published
        )

    def _version(self, number: int, entry: Entry, previous: int, versions: Sequence[Candidate]) -> Decision:
        entry = self._join(entry._replace(reason=Reason.VERSION), previous)
        # A version with nothing new would only crowd the keys of the one that it repeats.
        if versions and self._matcher.match(number, versions[0]).stage(self._config) == "stage1":
            return self._keep(number, entry._replace(matched_id=versions[0].id), indexed=False)
        if len(versions) >= _MOST_INDEXED_VERSIONS:
            # The versions before and after it hold its wording between them.
            middle = sorted(version.id for version in versions)[len(versions) // 2]
            self._history.update(middle, self._entry(middle)._replace(indexed=False))
            self._matcher.withdraw(middle)
        return self._keep(number, entry)

    def _follow_up(self, number: int, entry: Entry, match: Match) -> Decision:
        assert match.evidence
        original = self._entry(match.id)
        self._history.link(match.id)
        entry = entry._replace(
            follows=original.url,
            followed_story=original.story,
            matched_id=match.id,
            added=tuple(map(storable, match.evidence.added)),
        )
        return self._keep(number, entry)._replace(original=original)

    # Recording

    def _join(self, entry: Entry, id_: int) -> Entry:
        """The entry as a member of another's story."""
        self._history.link(id_)
        return entry._replace(story=self._entry(id_).story, linked=True)

    def _keep(self, number: int, entry: Entry, *, indexed: bool = True) -> Decision:
        story = entry.story or key_of(f"{entry.page}{entry.digest}{entry.title or ''}")
        id_, claims = self._ids[number], self._claims
        entry = entry._replace(
            time=self._now, met=self._now, story=story, indexed=indexed, last_run=claims.name, run=claims.run
        )
        self._add(id_, entry)
        self._history.add_text(id_, self._batch.texts[number], self._batch.packed_texts[number])
        return Decision(entry, id_, claims.is_claiming)

    def _record_drop(self, number: int, entry: Entry, *, is_variant: bool = False) -> Entry:
        """A drop that only confirms an earlier one takes its place, and keeps its time."""
        if not (entry.page or entry.story):
            return entry
        history, id_ = self._history, self._ids[number]
        entry = entry._replace(
            time=self._now, met=self._now, run=self._claims.run, rules=self._detector.rules
        )
        for old_id, old in self._recorded(number).items():
            if not old.keep and (old.page, old.reason, old.matched_url) == (
                entry.page,
                entry.reason,
                entry.matched_url,
            ):
                history.update(id_ := old_id, entry._replace(time=old.time, run=old.run))
                break
        else:
            self._add(id_, entry)
        if is_variant and entry.matched_id is not None:
            original = self._entry(entry.matched_id)
            variants = [*(other for other in original.variants if other != id_), id_][-_MOST_VARIANTS:]
            history.update(entry.matched_id, original._replace(variants=variants))
            history.add_text(id_, self._batch.texts[number], self._batch.packed_texts[number])
        return entry

    def _add(self, id_: int, entry: Entry) -> None:
        self._history.add(id_, entry)
        self._claims.add(id_, kept=entry.keep)
        self._added.append(id_)

    def _entry(self, id_: int) -> Entry:
        entry = self._history.entry(id_)
        assert entry
        return entry

    def _is_awaited(self, id_: int) -> bool:
        return self._claims.is_awaited(id_, self._entry(id_))

    def _is_firm(self, id_: int) -> bool:
        return not (self._claims.is_in_flight(id_) or self._claims.may_lapse(id_, self._entry(id_)))

    def _is_exempt(self, number: int) -> bool:
        return self._restores[number] is not None or is_protected(self._entries[number].url, self._config)


def is_protected(url: str | None, config: Config) -> bool:
    """Whether copies at this URL are marked instead of dropped."""
    domains = config.protected_domains
    return bool(domains) and f".{host_of(url)}".endswith(_host_endings(domains))


@cache
def _host_endings(domains: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(
        "." + host_of(domain if "//" in domain else f"//{domain}").lstrip("*.") for domain in domains
    )


def as_restored(entry: Entry) -> Entry:
    return entry._replace(keep=True, reason=Reason.RESTORED, stage=None, scores=_without_limits(entry.scores))


def _with_alias(old: Entry, new: Entry) -> Sequence[str]:
    if not new.page or new.page == old.page or new.page in old.aliases:
        return old.aliases
    aliases = [*old.aliases, new.page]
    del aliases[1:-_MOST_ALIASES]  # the first may be what the page was stored under
    return aliases


def _without_limits(scores: Mapping[str, float]) -> dict[str, float]:
    return {name: score for name, score in scores.items() if not name.endswith("_limit")}


def _was_on_topic(old: Entry, new: Entry) -> bool:
    """A topic goes on learning, yet a second run must deliver what the first did."""
    return new.reason is Reason.OFF_TOPIC and old.topic_rules == new.topic_rules
