"""A new text beside an earlier one: its scores, and what the thresholds make of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np

from .._stores.base import Postings
from .._stores.records import Entry
from .._text.arrays import Codes, Positions
from ..config import Config
from ..verdict import Reason
from .detector import Batch, Detector
from .index.nomination import Nominator
from .index.simhash import BITS, distances
from .index.stages import Candidate, candidates, stage1_distances
from .verify import Document, Evidence, repost_score, summary_score

SCORE_NAMES = ("repost", "summary", "overlap", "stage1_distance", "stage2_distance")
_LONGEST_EXCERPT = 0.6  # as a share of its source's length


@dataclass(frozen=True, slots=True)
class Match:
    """A new text beside an earlier one, with all that the four thresholds are compared with.

    A score is zero if its stage cannot drop the pair.
    """

    stage1_distance: int
    stage2_distance: int
    repost: float
    summary: float
    length_ratio: float = 1.0
    url: str | None = None
    """Of the earlier article, whose entry is `id`."""
    for_stage1: bool = True
    """Whether the index hands the pair to that stage."""
    for_stage2: bool = True
    id: int = -1
    evidence: Evidence | None = field(default=None, repr=False, compare=False)

    @classmethod
    def of(cls, candidate: Candidate, url: str | None, pair: Evidence, config: Config | None) -> "Match":
        """With a config, only the scores that would drop the new text under it are measured in full."""
        repost = summary = 0.0
        if candidate.for_stage1:
            repost = repost_score(pair, config.repost_strictness if config else 0)
        if candidate.for_stage2 and not (config and repost):
            summary = summary_score(pair, config.summary_strictness if config else 0)
        measures = candidate.stage1_distance, candidate.stage2_distance, repost, summary, pair.length_ratio
        return cls(*measures, url, candidate.for_stage1, candidate.for_stage2, candidate.id, pair)

    def stage(self, config: Config) -> str | None:
        """The stage that finds the new text a copy."""
        if self.stage1_distance <= config.stage1_distance and 0 < self.repost >= config.repost_strictness:
            return "stage1"
        if self.stage2_distance <= config.stage2_distance and 0 < self.summary >= config.summary_strictness:
            return "stage2"
        return None

    def reason(self, config: Config) -> Reason | None:
        if (stage := self.stage(config)) != "stage1":
            return Reason.SUMMARY if stage else None
        return Reason.EXCERPT if self.length_ratio < _LONGEST_EXCERPT else Reason.REPOST

    def scores(self, config: Config) -> dict[str, float]:
        """As a verdict shows them, with the limits of the stage that decides."""
        shown: dict[str, float] = {
            "stage1_distance": self.stage1_distance,
            "stage2_distance": self.stage2_distance,
        }
        if self.evidence:
            shown["overlap"] = round(self.evidence.overlap, 3)
        if self.stage(config) == "stage2":
            limits = {
                "stage2_distance_limit": config.stage2_distance,
                "summary_limit": config.summary_strictness,
            }
            return {"summary": self.summary, **shown, **limits}
        limits = {"stage1_distance_limit": config.stage1_distance, "repost_limit": config.repost_strictness}
        return {"repost": self.repost, **shown, **limits}


def first_followed(matches: Sequence[Match]) -> Match | None:
    return next((match for match in matches if match.evidence and match.evidence.is_follow_up), None)


def document(text: str, entry: Entry) -> Document:
    return Document(text, entry.title or "", entry.published_seconds, entry.site)


def compare(detector: Detector, batch: Batch, entries: Sequence[Entry]) -> Match | None:
    """The match of a batch's second text with its first, whether or not the index would find it."""
    prints = batch.fingerprints
    simhashes, lengths = np.ascontiguousarray(prints.prints["simhash"]), prints.prints["length"]
    if not lengths.all():
        return None
    first = stage1_distances(distances(simhashes[1:], simhashes[:1]), lengths[1:] / lengths[:1])
    second = distances(prints.keyword_simhashes[1:], simhashes[:1])
    old, new = detector.verifier.read(list(map(document, batch.texts, entries)))
    pair = detector.verifier.compare(new, old)
    match = Match.of(Candidate(-1, int(first[0]), int(second[0]), True, True), entries[0].url, pair, None)

    both = np.ones(2, bool)
    nominees = Nominator(prints.keys, batch.key_groups, cast(Postings, _EmptyIndex()), 0, both).nominees(
        range(2), both
    )
    gates = replace(detector.config, stage1_distance=BITS, stage2_distance=BITS)
    found = candidates(nominees, prints, lambda ids: [prints.packed_prints[id_] for id_ in ids], gates).get(
        1, []
    )
    return replace(
        match,
        for_stage1=any(each.for_stage1 for each in found),
        for_stage2=any(each.for_stage2 for each in found),
    )


class _EmptyIndex:
    def look_up(self, keys: Codes) -> tuple[Positions, Positions]:
        return np.zeros(0, np.intp), np.zeros(0, np.intp)
