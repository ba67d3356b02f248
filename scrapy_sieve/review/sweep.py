"""The thresholds that can be tuned, and what each of their values would drop."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ..config import Config
from ..verdict import Reason, Verdict
from .cases import Case, Judged, relevance_limit

_SCORES = (*(step / 10 for step in range(1, 10)), 0.95, 1.0)
_FINE_SCORES = (*(step / 20 for step in range(1, 20)), 0.98, 0.99, 1.0)
_FINE_DISTANCES = (*range(0, 160, 2), 256)


class Knob(NamedTuple):
    name: str
    shown: Sequence[float]
    """The values that the sweep lists."""
    tried: Sequence[float]
    """The values that marks choose among."""

    def of(self, config: Config) -> float:
        value: float = relevance_limit(config) if self is RELEVANCE else getattr(config, self.name)
        return value

    def turned(self, config: Config, value: float) -> Config:
        change: dict[str, Any] = {self.name: value}
        return replace(config, **change)


REPOST = Knob("repost_strictness", _SCORES, _FINE_SCORES)
SUMMARY = Knob("summary_strictness", _SCORES, _FINE_SCORES)
STAGE1 = Knob("stage1_distance", (20, 40, 60, 80, 100, 120, 256), _FINE_DISTANCES)
STAGE2 = Knob("stage2_distance", (80, 90, 100, 110, 120, 125, 130, 256), _FINE_DISTANCES)
RELEVANCE = Knob("relevance_threshold", _SCORES[:-2], (0.0, *_FINE_SCORES))


class Step(NamedTuple):
    value: float
    dropped: int
    flips: list[int]
    """The articles that flip at this value and at none nearer to the present one."""


def knobs(config: Config) -> list[Knob]:
    """Those that have any effect under the config."""
    summaries = config.duplicates_enabled and config.summaries_enabled
    used = (config.duplicates_enabled, summaries) * 2 + (bool(config.seed_words or config.topic),)
    return [knob for knob, on in zip((REPOST, SUMMARY, STAGE1, STAGE2, RELEVANCE), used, strict=True) if on]


def sweep(cases: Sequence[Case], config: Config, knob: Knob) -> list[Step]:
    """One knob's values, with the others left as they are."""
    now = knob.of(config)
    values = sorted({*knob.shown, now})
    movable = [(n, case) for n, case in enumerate(cases) if case.matches or case.relevance is not None]
    fixed = sum(case.always_dropped for case in cases) - sum(case.always_dropped for _, case in movable)
    dropped = []
    for value in values:
        turned = knob.turned(config, value)
        dropped.append({number for number, case in movable if case.is_dropped(turned)})
    return [
        Step(value, fixed + len(dropped[n]), sorted(dropped[n] ^ dropped[n + (value < now) - (value > now)]))
        for n, value in enumerate(values)
    ]


def flipping(judged: Sequence[Judged], config: Config) -> Iterator[tuple[int, Verdict]]:
    """For each article that thresholds decide, a verdict that shows the pair or the score in question."""
    stories = {verdict.url: verdict.story for verdict, _ in judged}
    for number, (verdict, case) in enumerate(judged):
        if not verdict.keep:
            if not case.always_dropped:
                yield number, verdict
        elif match := case.closest():
            scores = match.scores
            shown: dict[str, float] = {
                "stage1_distance": scores.stage1_distance,
                "stage2_distance": scores.stage2_distance,
            }
            if scores.repost >= scores.summary:
                reason = match.repost_reason
                shown |= {"repost": scores.repost, "repost_limit": config.repost_strictness}
                shown["stage1_distance_limit"] = config.stage1_distance
            else:
                reason = Reason.SUMMARY
                shown |= {"summary": scores.summary, "summary_limit": config.summary_strictness}
                shown["stage2_distance_limit"] = config.stage2_distance
            source: dict[str, Any] = {"matched_url": match.url, "matched_text": match.text}
            yield (
                number,
                replace(verdict, reason=reason, scores=shown, story=stories.get(match.url), **source),
            )
        elif case.relevance is not None:
            yield number, replace(verdict, reason=Reason.OFF_TOPIC)
