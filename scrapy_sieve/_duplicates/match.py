"""A new text beside an earlier one: its scores, and what the thresholds make of them."""

from dataclasses import dataclass, field

from ..config import Config
from ..verdict import Reason
from .index.stages import Candidate
from .verify import Comparison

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
    comparison: Comparison | None = field(default=None, repr=False, compare=False)

    @classmethod
    def of(cls, candidate: Candidate, url: str | None, comparison: Comparison) -> "Match":
        return cls(
            candidate.stage1_distance,
            candidate.stage2_distance,
            comparison.repost if candidate.for_stage1 else 0.0,
            comparison.summary if candidate.for_stage2 else 0.0,
            comparison.length_ratio,
            url,
            candidate.for_stage1,
            candidate.for_stage2,
            candidate.id,
            comparison,
        )

    def stage(self, config: Config) -> str | None:
        """Return the stage that finds the new text a copy, if any does."""
        if self.stage1_distance <= config.stage1_distance and 0 < self.repost >= config.repost_strictness:
            return "stage1"
        if self.stage2_distance <= config.stage2_distance and 0 < self.summary >= config.summary_strictness:
            return "stage2"
        return None

    def reason(self, config: Config) -> Reason | None:
        """Return the kind of copy that the new text is, if it is one."""
        if (stage := self.stage(config)) != "stage1":
            return Reason.SUMMARY if stage else None
        return Reason.EXCERPT if self.length_ratio < _LONGEST_EXCERPT else Reason.REPOST

    def scores(self, config: Config) -> dict[str, float]:
        """Return the scores as a verdict shows them, with the limits of the stage that decides."""
        shown: dict[str, float] = {
            "stage1_distance": self.stage1_distance,
            "stage2_distance": self.stage2_distance,
        }
        if self.comparison:
            shown["overlap"] = round(self.comparison.overlap, 3)
        if self.stage(config) == "stage2":
            limits = {
                "stage2_distance_limit": config.stage2_distance,
                "summary_limit": config.summary_strictness,
            }
            return {"summary": self.summary, **shown, **limits}
        limits = {"stage1_distance_limit": config.stage1_distance, "repost_limit": config.repost_strictness}
        return {"repost": self.repost, **shown, **limits}
