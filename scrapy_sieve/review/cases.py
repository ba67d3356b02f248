"""One pass over a sample, which records all that the thresholds are compared with."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..article import Article
from ..config import Config
from ..duplicates.finding import Finding, Scores
from ..duplicates.index.simhash import BITS
from ..preparing import Preparer, batches
from ..sieve import Sieve
from ..verdict import Reason, Verdict
from .looking import without_history

BORDER = 0.5  # the relevance threshold when none is set
_OPEN = Config(stage1_distance=BITS, stage2_distance=BITS, repost_strictness=0, summary_strictness=0)
_COPIES = (Reason.REPOST, Reason.EXCERPT, Reason.SUMMARY)


class Match(NamedTuple):
    """An earlier article of which some thresholds would call this one a copy."""

    url: str | None
    text: str
    scores: Scores
    repost_reason: Reason


@dataclass(frozen=True, slots=True)
class Case:
    """An article, reduced to what decides its fate under any thresholds."""

    matches: tuple[Match, ...] = ()
    relevance: float | None = None
    """None unless the relevance threshold can drop it."""
    always_dropped: bool = False

    def is_dropped(self, config: Config) -> bool:
        return self.always_dropped or self.is_off_topic(config) or self.copied(config) is not None

    def is_off_topic(self, config: Config) -> bool:
        return self.relevance is not None and self.relevance < relevance_limit(config)

    def copied(self, config: Config) -> Match | None:
        return next((match for match in self.matches if match.scores.stage(config)), None)

    def closest(self) -> Match | None:
        return max(self.matches, key=lambda m: max(m.scores.repost, m.scores.summary), default=None)


class Judged(NamedTuple):
    verdict: Verdict
    case: Case


def relevance_limit(config: Config) -> float:
    return BORDER if config.relevance_threshold is None else config.relevance_threshold


def judge_sample(config: Config, articles: Sequence[Article]) -> list[Judged]:
    """The config must be one from `looking`."""
    judged = list(_judged(config, articles))
    if config.store and any(each.verdict.seen for each in judged):
        # The store does not judge anew what it has delivered, so those are judged against the sample.
        alone = _judged(without_history(config), articles)
        judged = [own if each.verdict.seen else each for each, own in zip(judged, alone, strict=True)]
    return judged


def _judged(config: Config, articles: Sequence[Article]) -> Iterator[Judged]:
    must_keep = _must_keep(config, articles)
    with Sieve(config) as sieve:
        for number, (verdict, findings) in enumerate(sieve.inspect(articles)):
            scored = [] if sieve.is_protected(verdict.url) else [f for f in findings if f.scores.stage(_OPEN)]
            has_limit = "relevance_limit" in verdict.scores and number not in must_keep
            case = Case(
                tuple(map(_match, scored)),
                verdict.scores["relevance"] if has_limit else None,
                not verdict.keep and verdict.reason not in (*_COPIES, Reason.OFF_TOPIC),
            )
            yield Judged(replace(verdict, text=None), case)


def _match(finding: Finding) -> Match:
    ruling = finding.ruling(_OPEN)
    return Match(
        finding.url,
        finding.evidence.old.document.text,
        finding.scores,
        ruling.reason if ruling else Reason.REPOST,
    )


def _must_keep(config: Config, articles: Sequence[Article]) -> set[int]:
    """The articles that no relevance threshold drops."""
    if not (config.must_keep_words and (config.seed_words or config.topic)):
        return set()
    prepare = Preparer(replace(config, duplicates_enabled=False, seed_words=(), topic=None))
    numbers, start = set(), 0
    for batch in batches(articles):
        numbers |= {start + number for number in prepare(batch).must_keep}
        start += len(batch)
    return numbers
