"""Judges a batch against a history, article by article, and stores what is new."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..config import Config
from ..config.duplicates import DuplicateSettings
from ..stores.history import History
from ..stores.records import Drop, Entry
from ..text.analysis import Analyser
from ..text.arrays import Codes
from ..text.cache import digest
from ..text.must_keep import MustKeepWords
from ..verdict import Reason
from .batch import Batch
from .evidence import Evidence
from .finding import Finding, Ruling
from .fingerprints import Fingerprinter
from .indexing import index_entries
from .nomination import Nominator
from .passage import Passage
from .shelf import Shelf
from .simhash import BITS
from .stages import LEAST_KNOWN_SHARE, Candidate, candidates

MOST_VERIFIED = 2  # candidates an article
_BOILERPLATE_HOLDERS = 3
_MOST_VARIANTS = 3
_LEAST_KINSHIP = 0.4  # in overlap, as is the next
_SAME_VARIANT = 0.8
_OWN_TEXT = 0.9  # a repost with less overlap is remembered as a variant
_SAME_TEXT = Ruling(Reason.REPOST, "stage1", {"repost": 1.0, "stage1_distance": 0, "overlap": 1.0})


class Circumstances(NamedTuple):
    """What the caller knows of one article."""

    eligible: bool
    """False if an earlier step dropped it, so that it can only be found seen."""
    protected: bool = False
    overdue: bool = False
    response: str | None = None


class Outcome(NamedTuple):
    reason: Reason
    story: str | None = None
    id: int | None = None
    """Of the article's own entry, if it is in the store."""
    is_new_entry: bool = False
    stage: str | None = None
    scores: Mapping[str, float] = {}
    matched_url: str | None = None
    matched_text: str | None = None
    findings: Sequence[Finding] = ()


class DuplicateFinder:
    def __init__(self, config: Config, analyser: Analyser, fingerprinter: Fingerprinter) -> None:
        self.config, self.analyser, self.index = config, analyser, fingerprinter.signature
        self._must_keep = MustKeepWords(config.must_keep_words) if config.must_keep_words else None
        own_settings = [getattr(config, declared.name) for declared in fields(DuplicateSettings)]
        self.settings = digest(own_settings, config.must_keep_words, self.index)

    def seen(self, history: History, batch: Batch) -> set[int]:
        """The numbers of the articles that are stored already."""
        shelf = Shelf(history, self.index, batch, self.analyser)
        known = shelf.entries_like_batch()
        return {
            number
            for number, entry_digest in enumerate(batch.digests)
            if batch.urls[number] and any(not shelf.entries[id_].drop for id_ in known.get(entry_digest, ()))
        }

    def judge(
        self,
        history: History,
        batch: Batch,
        circumstances: Sequence[Circumstances],
        siblings: Mapping[str, Collection[int]],
        *,
        run: str | None = None,
        in_flight: bool = False,
        thorough: bool = False,
    ) -> list[Outcome | None]:
        """An outcome for each article that is eligible or seen.

        `siblings` has the ids already met in each response. Stored articles belong to `run`, and with
        `in_flight` their copies must wait. `thorough` also scores the pairs that the thresholds exclude.
        """
        round_ = _Round(self, history, batch, siblings, run, in_flight, thorough)
        outcomes = round_.judge(circumstances)
        round_.store()
        return outcomes

    def adds_must_keep_word(self, new: str, old: str) -> bool:
        return bool(self._must_keep and self._must_keep.first_adds_any(self.analyser.units([new, old])))


class _Round:
    """The state of one transaction. Every verdict is the one that a batch of one article would get."""

    def __init__(
        self,
        finder: DuplicateFinder,
        history: History,
        batch: Batch,
        siblings: Mapping[str, Collection[int]],
        run: str | None,
        in_flight: bool,
        thorough: bool,
    ) -> None:
        self._finder, self._config, self._history, self._batch = finder, finder.config, history, batch
        self._run, self._claiming, self._thorough = run, in_flight, thorough
        self._gates = (
            replace(finder.config, stage1_distance=BITS, stage2_distance=BITS) if thorough else finder.config
        )
        self._shortcuts = None if thorough else finder.config
        self._siblings = {response: set(ids) for response, ids in siblings.items()}
        self._in_flight = history.in_flight()
        self._shelf = Shelf(history, finder.index, batch, finder.analyser)
        self._known = self._shelf.entries_like_batch()
        self._added: dict[int, Entry] = {}
        self._changed: dict[int, Entry] = {}
        self._variants: set[int] = set()
        self._outdated: list[int] = []
        self._now = int(time.time())

    def judge(self, circumstances: Sequence[Circumstances]) -> list[Outcome | None]:
        batch, shelf = self._batch, self._shelf
        self._stored = np.array(
            [c.eligible and not self._recall(n) for n, c in enumerate(circumstances)], bool
        )
        assumed = self._stored.copy()
        keys = batch.fingerprints.keys
        keys = keys._make(column[assumed.take(keys.texts)] for column in keys)
        self._nominator = Nominator(
            keys, self._history.postings(self._finder.index), shelf.first_id, len(batch)
        )
        found = self._candidates(range(len(batch)))
        likely = [c.id for listed in found.values() for c in listed[:MOST_VERIFIED]]
        shelf.fetch_entries(likely)
        shelf.fetch_passages([*(shelf.first_id + number for number in found), *likely])

        undecided, as_assumed, outcomes = self._nominator.undecided(), True, []
        for number, circumstance in enumerate(circumstances):
            if number in undecided and not as_assumed:
                found[number] = self._candidates(range(number, number + 1)).get(number, [])
            outcome = self._judge(number, circumstance, found.get(number, ()))
            if assumed[number] and not (outcome and outcome.is_new_entry):
                self._stored[number] = as_assumed = False
            if circumstance.response and outcome and outcome.id is not None:
                self._siblings.setdefault(circumstance.response, set()).add(outcome.id)
            outcomes.append(outcome)
        return outcomes

    def store(self) -> None:
        history, first_id = self._history, self._shelf.first_id
        history.remove(self._outdated)
        if self._added:
            ids = range(first_id, first_id + len(self._batch))
            packed = self._batch.packed_texts
            texts = {
                id_: packed[id_ - first_id]
                for id_, entry in self._added.items()
                if not entry.drop or id_ in self._variants
            }
            history.add(self._added | self._changed, texts, ids.stop)
            index_entries(history, self._finder.index, ids, self._added, self._batch.fingerprints)

    def _candidates(self, numbers: range) -> dict[int, list[Candidate]]:
        nominees = self._nominator.nominees(numbers, self._stored)
        return candidates(nominees, self._batch.fingerprints, self._shelf.prints, self._gates)

    def _recall(self, number: int) -> tuple[int, Entry] | None:
        """The entry that settles this URL and text: a kept one, or a drop that still stands."""
        if not self._batch.urls[number]:
            return None
        entries, standing = self._shelf.entries, None
        for id_ in self._known.get(self._batch.digests[number], ()):
            entry = entries[id_]
            if not entry.drop:
                return id_, entry
            if (
                entry.drop.settings == self._finder.settings
                and entry.drop.source in entries
                and not self._thorough
            ):
                standing = id_, entry
        return standing

    def _judge(self, number: int, circumstance: Circumstances, listed: Sequence[Candidate]) -> Outcome | None:
        siblings = self._siblings.get(circumstance.response or "", ())
        if recalled := self._recall(number):
            return self._judge_again(*recalled, circumstance, siblings)
        if not circumstance.eligible:
            return None
        if self._has_too_few_keywords(number):
            counts = {"keywords": int(self._batch.fingerprints.keyword_counts[number])}
            return Outcome(
                Reason.FEW_KEYWORDS,
                stage="stage2",
                scores=counts | {"keywords_limit": self._config.min_keywords},
            )

        own_story, rivals = self._rivals(number, listed, siblings)
        findings, copy, awaited = [], None, None
        for id_, finding in self._findings(number, rivals):
            findings.append(finding)
            if not copy and (ruling := finding.ruling(self._config)):
                if id_ in self._in_flight:
                    awaited = id_
                else:
                    copy = id_, ruling, finding.evidence.old is not self._shelf.passage(id_)
                    if not self._thorough:
                        break
        if copy:
            outcome = self._drop(number, *copy, protected=circumstance.protected)
        elif awaited is not None and not (circumstance.overdue or circumstance.protected):
            outcome = Outcome(Reason.WAITING, matched_url=self._shelf.entries[awaited].url)
        else:
            story = own_story if awaited is None else self._shelf.entries[awaited].story
            outcome = self._keep(number, Outcome(Reason.VERSION if own_story else Reason.NEW, story))
        return outcome._replace(findings=findings) if self._thorough else outcome

    def _judge_again(
        self, id_: int, entry: Entry, circumstance: Circumstances, siblings: Collection[int]
    ) -> Outcome | None:
        if drop := entry.drop:
            ruling = Ruling(Reason(drop.reason), drop.stage, drop.scores)
            return self._copy_of(drop.source, ruling) if circumstance.eligible else None
        if id_ in self._in_flight:
            reason = Reason.NEW if circumstance.overdue else Reason.WAITING
            return Outcome(reason, entry.story, matched_url=entry.url)
        return self._copy_of(id_, _SAME_TEXT) if id_ in siblings else Outcome(Reason.SEEN, entry.story, id_)

    def _has_too_few_keywords(self, number: int) -> bool:
        prints = self._batch.fingerprints
        return bool(
            self._config.drop_few_keywords
            and prints.keyword_counts[number] < self._config.min_keywords
            and prints.known_shares[number] >= LEAST_KNOWN_SHARE
        )

    def _rivals(
        self, number: int, listed: Sequence[Candidate], siblings: Collection[int]
    ) -> tuple[str | None, list[Candidate]]:
        """The story of the page's own earlier version, if any, and the best candidates that are other pages."""
        shelf, url, own_story = self._shelf, self._batch.urls[number], None
        rivals: list[Candidate] = []
        for candidate in listed:
            if len(rivals) == MOST_VERIFIED:
                break
            if candidate.id not in shelf.entries:
                shelf.fetch_entries([candidate.id])
            entry = shelf.entries.get(candidate.id)
            if entry is None or entry.drop:
                continue
            if url and entry.url == url and candidate.id not in siblings:
                own_story = own_story or entry.story
            else:
                rivals.append(candidate)
        return own_story, rivals

    def _findings(self, number: int, rivals: list[Candidate]) -> Iterator[tuple[int, Finding]]:
        shelf = self._shelf
        recurring = partial(self._nominator.recurring_clauses, number, self._stored, _BOILERPLATE_HOLDERS)
        for candidate in rivals:
            new, old = shelf.passage(shelf.first_id + number), shelf.passage(candidate.id)
            added = self._finder.adds_must_keep_word(new.source, old.source)
            pair = Evidence(new, old, recurring, adds_must_keep_word=added)
            finding = Finding.of(candidate, shelf.entries[candidate.id].url, pair, self._shortcuts)
            yield candidate.id, finding
            if (
                candidate.for_stage1
                and pair.overlap > _LEAST_KINSHIP
                and not finding.ruling(self._config)
                and not added
            ):
                yield from (
                    (candidate.id, found) for found in self._variant_findings(candidate, new, recurring)
                )

    def _variant_findings(
        self, candidate: Candidate, new: Passage, recurring: Callable[[], Codes]
    ) -> Iterator[Finding]:
        """A repost of an edited repost may be far from the article that was kept, yet is no more news."""
        shelf, source = self._shelf, self._shelf.entries[candidate.id]
        shelf.fetch_entries(source.variants)
        for id_ in source.variants:
            entry = shelf.entries.get(id_)
            if entry and entry.drop and entry.drop.settings == self._finder.settings:
                pair = Evidence(new, shelf.passage(id_), recurring)
                if pair.overlap >= _SAME_VARIANT and pair.length_ratio >= _SAME_VARIANT:
                    yield Finding.of(candidate._replace(for_stage2=False), source.url, pair, self._shortcuts)

    def _copy_of(self, source: int, ruling: Ruling) -> Outcome:
        entry = self._shelf.entries[source]
        return Outcome(
            ruling.reason,
            entry.story,
            None,
            False,
            ruling.stage,
            ruling.scores,
            entry.url,
            self._shelf.text(source),
        )

    def _drop(
        self, number: int, source: int, ruling: Ruling, via_variant: bool, *, protected: bool
    ) -> Outcome:
        outcome = self._copy_of(source, ruling)
        if protected:
            return self._keep(number, outcome)
        if self._batch.urls[number]:
            drop = Drop(source, self._finder.settings, ruling.reason.value, ruling.stage, ruling.scores)
            kept = self._shelf.entries[source]
            id_ = self._add(number, kept.story, drop)
            if ruling.reason is Reason.REPOST and ruling.scores["overlap"] < _OWN_TEXT and not via_variant:
                self._variants.add(id_)
                variants = [*kept.variants, id_][-_MOST_VARIANTS:]
                self._changed[source] = self._shelf.entries[source] = kept._replace(variants=variants)
        return outcome

    def _keep(self, number: int, outcome: Outcome) -> Outcome:
        story = outcome.story or self._batch.digests[number][16:]
        id_ = self._add(number, story, None)
        if self._claiming:
            self._in_flight.add(id_)
        return outcome._replace(story=story, id=id_, is_new_entry=True)

    def _add(self, number: int, story: str, drop: Drop | None) -> int:
        id_, entry_digest = self._shelf.first_id + number, self._batch.digests[number]
        entry = Entry(entry_digest, self._batch.urls[number], story, self._now, self._run, (), drop)
        self._added[id_] = self._shelf.entries[id_] = entry
        if entry.url:
            self._outdated += self._known.get(entry_digest, ())
            self._known[entry_digest] = [id_]
        return id_
