"""Judges a batch against a history, article by article, and stores what is new."""

import time
from collections.abc import Collection, Sequence

import numpy as np

from ..stores.history import History
from ..stores.records import Drop, Entry
from ..verdict import Reason
from .batch import Batch
from .comparer import Comparer
from .finding import Finding, Ruling, same_text
from .index.stages import LEAST_KNOWN_SHARE
from .outcome import Circumstances, Outcome, Terms
from .shelf import Shelf
from .tools import Tools

_NEW = Outcome(Reason.NEW)
_OWN_TEXT = 0.9  # a repost with less overlap is remembered as a variant of its source


def already_kept(history: History, tools: Tools, batch: Batch) -> set[int]:
    """The numbers of the articles that are stored with this very URL and text."""
    shelf = Shelf(history, tools, batch)
    recalled = ((number, shelf.recall(number)) for number in range(len(batch)))
    return {number for number, id_ in recalled if id_ is not None and not shelf.entries[id_].drop}


class Finder:
    """Lasts for one transaction."""

    def __init__(
        self,
        history: History,
        tools: Tools,
        batch: Batch,
        circumstances: Sequence[Circumstances],
        terms: Terms,
    ) -> None:
        self._config, self._batch, self._circumstances, self._terms = (
            tools.config,
            batch,
            circumstances,
            terms,
        )
        self._shelf = shelf = Shelf(history, tools, batch)
        self._in_flight = history.in_flight()
        self._now = int(time.time())
        hopefuls = np.array(
            [c.eligible and self._recall(n) is None for n, c in enumerate(circumstances)], bool
        )
        self._comparer = Comparer(shelf, tools.config, hopefuls, thorough=terms.thorough)

    def judge(self) -> list[Outcome | None]:
        """An outcome for each article that is eligible or seen."""
        siblings = {response: set(ids) for response, ids in self._terms.siblings.items()}
        outcomes = []
        for number, circumstance in enumerate(self._circumstances):
            met = siblings.setdefault(circumstance.response, set()) if circumstance.response else set()
            outcomes.append(outcome := self._judge(number, circumstance, met))
            if outcome and outcome.id is not None:
                met.add(outcome.id)
            entry = self._shelf.entries.get(self._shelf.first_id + number)
            if not (entry and entry.is_indexed):
                self._comparer.withdraw(number)
        self._shelf.save()
        return outcomes

    def _recall(self, number: int) -> int | None:
        """A thorough look wants the findings on an earlier drop, which are not stored."""
        id_ = self._shelf.recall(number)
        is_stale = id_ is not None and self._terms.thorough and id_ < self._shelf.first_id
        return None if id_ is None or (is_stale and self._shelf.entries[id_].drop) else id_

    def _judge(self, number: int, circumstance: Circumstances, siblings: Collection[int]) -> Outcome | None:
        if (id_ := self._recall(number)) is not None:
            return self._judge_again(id_, circumstance, siblings)
        if not circumstance.eligible:
            return None
        if self._config.drop_few_keywords and (outcome := self._few_keywords(number)):
            return outcome

        version, rivals = self._comparer.rivals(number, siblings)
        if not (version or rivals):
            return self._keep(number, _NEW)
        findings: list[Finding] = []
        copies = (finding for rival in rivals for finding in self._comparer.findings(number, rival))
        delivered = awaited = None
        for finding in copies:
            findings.append(finding)
            if finding.scores.stage(self._config):
                if finding.candidate.id in self._in_flight:
                    awaited = awaited or finding
                else:
                    delivered = delivered or finding
            if delivered and not self._terms.thorough:
                break

        if delivered:
            outcome = self._drop(number, delivered, protected=circumstance.protected)
        elif awaited and not (circumstance.overdue or circumstance.protected):
            outcome = Outcome(Reason.WAITING, matched_url=awaited.url)
        elif version:
            is_echo = next(self._comparer.findings(number, version)).scores.stage(self._config) == "stage1"
            outcome = self._keep(
                number, Outcome(Reason.VERSION, self._shelf.entries[version.id].story), is_echo
            )
        else:
            story = self._shelf.entries[awaited.candidate.id].story if awaited else None
            outcome = self._keep(number, Outcome(Reason.NEW, story))
        return outcome._replace(findings=findings) if self._terms.thorough else outcome

    def _judge_again(
        self, id_: int, circumstance: Circumstances, siblings: Collection[int]
    ) -> Outcome | None:
        entry = self._shelf.entries[id_]
        if drop := entry.drop:
            ruling = Ruling(Reason(drop.reason), drop.stage, drop.scores)
            return self._copy_of(drop.source, ruling) if circumstance.eligible else None
        if id_ in self._in_flight:
            return Outcome(Reason.NEW if circumstance.overdue else Reason.WAITING, entry.story)
        return (
            self._copy_of(id_, same_text(self._config))
            if id_ in siblings
            else Outcome(Reason.SEEN, entry.story, id_)
        )

    def _few_keywords(self, number: int) -> Outcome | None:
        prints, least = self._batch.fingerprints, self._config.min_keywords
        if prints.keyword_counts[number] >= least or prints.known_shares[number] < LEAST_KNOWN_SHARE:
            return None
        scores = {"keywords": int(prints.keyword_counts[number]), "keywords_limit": least}
        return Outcome(Reason.FEW_KEYWORDS, stage="stage2", scores=scores)

    def _copy_of(self, source: int, ruling: Ruling) -> Outcome:
        entry = self._shelf.entries[source]
        return Outcome(
            ruling.reason,
            entry.story,
            stage=ruling.stage,
            scores=ruling.scores,
            matched_url=entry.url,
            matched_text=self._shelf.text(source),
        )

    def _drop(self, number: int, finding: Finding, *, protected: bool) -> Outcome:
        source, ruling = finding.candidate.id, finding.ruling(self._config)
        assert ruling
        outcome = self._copy_of(source, ruling)
        if protected:
            return self._keep(number, outcome)
        if self._batch.urls[number]:
            drop = Drop(source, self._shelf.tools.settings, ruling.reason.value, ruling.stage, ruling.scores)
            # Variants of variants would drift ever further from the article that was kept.
            is_direct = finding.evidence.old is self._shelf.passage(source)
            is_variant = is_direct and ruling.reason is Reason.REPOST and finding.evidence.overlap < _OWN_TEXT
            self._shelf.add(number, self._entry(number, outcome.story, drop=drop), is_variant=is_variant)
        return outcome

    def _keep(self, number: int, outcome: Outcome, is_echo: bool = False) -> Outcome:
        entry = self._entry(number, outcome.story, is_echo=is_echo)
        id_ = self._shelf.add(number, entry)
        if self._terms.claiming:
            self._in_flight.add(id_)
        return Outcome(outcome.reason, entry.story, id_, True, *outcome[4:])

    def _entry(
        self, number: int, story: str | None, *, is_echo: bool = False, drop: Drop | None = None
    ) -> Entry:
        digest, url = self._batch.digests[number], self._batch.urls[number]
        return Entry(digest, url, story or digest[16:], self._now, self._terms.run, is_echo, (), drop)
