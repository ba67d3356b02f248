"""The thresholds that can be tuned, and what each of their values would drop from a sample."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from .._duplicates.index.simhash import BITS
from .._duplicates.match import Match
from ..article import Article
from ..config import Config
from ..config._relevance import UNNAMED
from ..sieve import Sieve
from ..verdict import Reason, Verdict
from .history import without_history
from .rejections import TOPIC_SCORE, topic_scores

LOOSEST = Config(stage1_distance=BITS, stage2_distance=BITS, repost_strictness=0, summary_strictness=0)
_TUNABLE = (Reason.REPOST, Reason.EXCERPT, Reason.SUMMARY, Reason.OFF_TOPIC)
_SCORES = (*(step / 10 for step in range(1, 10)), 0.95, 1.0)
_FINE_SCORES = (*(step / 20 for step in range(1, 20)), 0.98, 0.99, 1.0)
_FINE_DISTANCES = (*range(0, 160, 2), BITS)


def changed(config: Config, changes: Mapping[str, Any]) -> Config:
    """Return the config with changes, each named by its field or, for a topic, by `relevance:NAME`."""
    fields: dict[str, Any] = {}
    for name, value in changes.items():
        if name.startswith(TOPIC_SCORE):
            config = replace(config, **config.threshold_change(name.removeprefix(TOPIC_SCORE), value))
        else:
            fields[name] = value
    return replace(config, **fields) if fields else config


def value_of(config: Config, name: str) -> Any:
    if name.startswith(TOPIC_SCORE):
        return config.all_topics[name.removeprefix(TOPIC_SCORE)].limit
    return getattr(config, name)


class Threshold(NamedTuple):
    name: str
    """As `changed` takes it."""
    default: float
    shown: Sequence[float]
    """The values that the sweep lists."""
    tried: Sequence[float]
    """The values that marks choose among."""

    @property
    def topic(self) -> str | None:
        """The name of the topic whose threshold this is, which is empty for the unnamed one."""
        return self.name.removeprefix(TOPIC_SCORE) if self.name.startswith(TOPIC_SCORE) else None


REPOST = Threshold("repost_strictness", Config.repost_strictness, _SCORES, _FINE_SCORES)
SUMMARY = Threshold("summary_strictness", Config.summary_strictness, _SCORES, _FINE_SCORES)
DISTANCES = (
    Threshold("stage1_distance", Config.stage1_distance, (20, 40, 60, 80, 100, 120, BITS), _FINE_DISTANCES),
    Threshold("stage2_distance", Config.stage2_distance, (80, 90, 100, 110, 120, 130, BITS), _FINE_DISTANCES),
)


def thresholds(config: Config) -> list[Threshold]:
    """Return the thresholds that have any effect under the config, the distances last."""
    stages = config.duplicates_enabled * (1 + config.summaries_enabled)
    topics = [
        Threshold(
            TOPIC_SCORE + name, replace(topic, threshold=None).limit, _SCORES[:-2], (0.0, *_FINE_SCORES)
        )
        for name, topic in config.all_topics.items()
    ]
    return [*(REPOST, SUMMARY)[:stages], *topics, *DISTANCES[:stages]]


@dataclass(frozen=True, slots=True)
class Limits:
    """A value for each threshold. Trying one on a whole config would read every topic file again."""

    stages: Config
    """Holds the thresholds of the duplicate check, and no other setting."""
    topics: Mapping[str, float]

    @classmethod
    def of(cls, config: Config) -> "Limits":
        stages = {each.name: getattr(config, each.name) for each in (REPOST, SUMMARY, *DISTANCES)}
        return cls(Config(**stages), {name: topic.limit for name, topic in config.all_topics.items()})

    def __getitem__(self, threshold: Threshold) -> float:
        if threshold.topic is None:
            value: float = getattr(self.stages, threshold.name)
            return value
        return self.topics[threshold.topic]

    def moved(self, threshold: Threshold, value: float) -> "Limits":
        if threshold.topic is None:
            return Limits(changed(self.stages, {threshold.name: value}), self.topics)
        return Limits(self.stages, {**self.topics, threshold.topic: value})

    def applied_to(self, config: Config) -> Config:
        every = thresholds(config)
        # A topic with no threshold of its own moves with the unnamed one; the second round undoes that.
        for _ in range(2):
            now = Limits.of(config)
            config = changed(config, {each.name: self[each] for each in every if self[each] != now[each]})
        return config


@dataclass(frozen=True, slots=True)
class Case:
    """An article, reduced to what decides its verdict under any thresholds."""

    matches: tuple[Match, ...] = ()
    relevance: Mapping[str, float] | None = None
    """Its score for each topic that could take it. None if no threshold can make it off topic."""
    always_dropped: bool = False

    def is_dropped(self, limits: Limits) -> bool:
        return self.always_dropped or self.is_off_topic(limits) or self.copied(limits) is not None

    def is_off_topic(self, limits: Limits) -> bool:
        return self.relevance is not None and all(x < limits.topics[n] for n, x in self.relevance.items())

    def copied(self, limits: Limits) -> Match | None:
        return next((match for match in self.matches if match.stage(limits.stages)), None)

    def bears_on(self, threshold: Threshold) -> bool:
        return bool(self.matches) if threshold.topic is None else threshold.topic in (self.relevance or ())


class Trial(NamedTuple):
    """One article of a sample: its verdict now, and its case for other thresholds."""

    verdict: Verdict
    """If it is kept and a looser threshold would drop it as a copy, with the details of that match."""
    case: Case


class SweepStep(NamedTuple):
    value: float
    dropped: int
    flips: list[int]
    """The articles that flip at this value and at none nearer to the present one."""


def relevance_of(scores: Mapping[str, float], config: Config) -> dict[str, float] | None:
    """Return an article's relevance to each topic, from the scores of its verdict."""
    if "relevance_limit" not in scores:
        return None
    by_topic = topic_scores(scores) or {UNNAMED: (scores.get("relevance", 0), scores["relevance_limit"])}
    if any(limit is None for _, limit in by_topic.values()):
        return None
    return {name: score for name, (score, _) in by_topic.items() if name in config.all_topics}


def judge_sample(config: Config, articles: Sequence[Article]) -> list[Trial]:
    """Judge each article. The config must come from `with_history` or `without_history`."""
    trials = list(_trials(config, articles))
    if config.store and any(each.verdict.seen for each in trials):
        # The store does not judge anew what it has delivered, so those are judged against the sample.
        alone = _trials(without_history(config), articles)
        trials = [own if each.verdict.seen else each for each, own in zip(trials, alone, strict=True)]
    return trials


def _trials(config: Config, articles: Sequence[Article]) -> Iterator[Trial]:
    with Sieve(config) as sieve:
        for verdict, matches in sieve.inspect(articles):
            is_spared = verdict.keep and (verdict.stage is not None or verdict.reason is Reason.RESTORED)
            is_spared |= sieve.is_protected(verdict.url)
            matches = [] if is_spared else [match for match in matches if match.stage(LOOSEST)]
            if verdict.keep and matches:
                verdict = _as_copy(verdict, max(matches, key=lambda m: max(m.repost, m.summary)), config)
            case = Case(
                tuple(replace(match, comparison=None) for match in matches),
                relevance_of(verdict.scores, config),
                not verdict.keep and verdict.reason not in _TUNABLE,
            )
            yield Trial(replace(verdict, text=None), case)


def _as_copy(verdict: Verdict, match: Match, config: Config) -> Verdict:
    assert match.comparison
    stronger = replace(match, summary=0) if match.repost >= match.summary else replace(match, repost=0)
    scores = stronger.scores(LOOSEST)
    for each in (REPOST, SUMMARY, *DISTANCES):
        if (limit := f"{each.name.removesuffix('_strictness')}_limit") in scores:
            scores[limit] = getattr(config, each.name)
    earlier = match.comparison.pair.old
    return replace(
        verdict,
        reason=stronger.reason(LOOSEST) or Reason.REPOST,
        scores=verdict.scores | scores,
        matched_url=match.url,
        matched_text=earlier.text,
        matched_title=earlier.title or None,
        matched_published=verdict.matched_published if match.url == verdict.follows else None,
        matched_source=verdict.matched_source if match.url == verdict.follows else None,
    )


def sweep(cases: Sequence[Case], limits: Limits, threshold: Threshold) -> list[SweepStep]:
    """Return what each value of one threshold drops, with the others left as they are."""
    now = limits[threshold]
    values = sorted({*threshold.shown, now})
    movable = {number: case for number, case in enumerate(cases) if case.bears_on(threshold)}
    fixed = sum(case.is_dropped(limits) for number, case in enumerate(cases) if number not in movable)
    dropped = []
    for value in values:
        other = limits.moved(threshold, value)
        dropped.append({number for number, case in movable.items() if case.is_dropped(other)})
    return [
        SweepStep(x, fixed + len(dropped[n]), sorted(dropped[n] ^ dropped[n + (x < now) - (x > now)]))
        for n, x in enumerate(values)
    ]


def flipping(trials: Sequence[Trial]) -> Iterator[tuple[int, Verdict]]:
    """Yield, for each article that thresholds decide, a verdict with the pair or the score in question."""
    for number, (verdict, case) in enumerate(trials):
        if verdict.keep and case.relevance and not case.matches:
            yield number, replace(verdict, reason=Reason.OFF_TOPIC)
        elif case.matches if verdict.keep else not (case.always_dropped or case.relevance == {}):
            yield number, verdict
