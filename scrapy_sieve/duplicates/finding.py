"""A pair of articles with its scores, and what the thresholds make of them."""

from dataclasses import dataclass
from typing import NamedTuple

from ..config import Config
from ..verdict import Reason
from .index.stages import Candidate
from .verify.decision import repost_score, summary_score
from .verify.evidence import Evidence

_LONGEST_EXCERPT = 0.6  # as a share of its source's length


class Ruling(NamedTuple):
    reason: Reason
    stage: str
    scores: dict[str, float]


class Scores(NamedTuple):
    """All that the four thresholds are compared with. A score is zero if its stage cannot drop the pair."""

    stage1_distance: int
    stage2_distance: int
    repost: float
    summary: float

    def stage(self, config: Config) -> str | None:
        """The stage that finds the pair a copy."""
        if self.stage1_distance <= config.stage1_distance and 0 < self.repost >= config.repost_strictness:
            return "stage1"
        if self.stage2_distance <= config.stage2_distance and 0 < self.summary >= config.summary_strictness:
            return "stage2"
        return None


@dataclass(frozen=True, slots=True)
class Finding:
    url: str | None
    """Of the earlier article."""
    candidate: Candidate
    scores: Scores
    evidence: Evidence

    @classmethod
    def of(cls, candidate: Candidate, url: str | None, pair: Evidence, config: Config | None) -> "Finding":
        """With a config, only the scores that would drop the new text under it are measured in full."""
        repost = summary = 0.0
        if candidate.for_stage1:
            repost = repost_score(pair, config.repost_strictness if config else 0)
        if candidate.for_stage2 and not (config and repost):
            summary = summary_score(pair, config.summary_strictness if config else 0)
        return cls(
            url,
            candidate,
            Scores(candidate.stage1_distance, candidate.stage2_distance, repost, summary),
            pair,
        )

    def ruling(self, config: Config) -> Ruling | None:
        scores, stage = self.scores, self.scores.stage(config)
        if stage is None:
            return None
        shown = {
            "stage1_distance": scores.stage1_distance,
            "stage2_distance": scores.stage2_distance,
            "overlap": round(self.evidence.overlap, 3),
        }
        if stage == "stage2":
            limits = {
                "stage2_distance_limit": config.stage2_distance,
                "summary_limit": config.summary_strictness,
            }
            return Ruling(Reason.SUMMARY, stage, {"summary": scores.summary, **shown, **limits})
        reason = Reason.EXCERPT if self.evidence.length_ratio < _LONGEST_EXCERPT else Reason.REPOST
        limits = {"stage1_distance_limit": config.stage1_distance, "repost_limit": config.repost_strictness}
        return Ruling(reason, stage, {"repost": scores.repost, **shown, **limits})


def same_text(config: Config) -> Ruling:
    return Ruling(
        Reason.REPOST, "stage1", {"repost": 1.0, "overlap": 1.0, "repost_limit": config.repost_strictness}
    )
