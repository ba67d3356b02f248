"""The sieve's verdict on one article, the match behind it, and the settings that would change it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any, NamedTuple

from .._addresses import host_of
from .._duplicates.match import Match
from ..article import Article
from ..config import Config
from ..sieve import Sieve
from ..verdict import Reason, Verdict
from .history import with_history, without_history
from .rejections import TOPIC_SCORE, matched_article
from .thresholds import changed, relevance_of, value_of

Changes = dict[str, Any]
_MOST_TOPICS = 3  # whose thresholds are offered


class Explanation(NamedTuple):
    verdict: Verdict
    earlier: Verdict | None
    """On the earlier text, if one was given."""
    match: Match | None
    remedies: list[tuple[Changes, Verdict]]
    """Changes of settings, each with the verdict that a sieve gave under it."""


def explain(config: Config, article: Article, earlier: Article | None = None) -> Explanation:
    """Judge the article after `earlier` alone or, without it, against the configured store."""
    config = without_history(config) if earlier else with_history(config)
    articles = [earlier, article] if earlier else [article]
    *before, verdict = _verdicts(config, articles)
    with Sieve(replace(config, duplicates_enabled=True, summaries_enabled=True)) as sieve:
        *_, (_, matches) = sieve.inspect(articles)
        match = _deciding(matches, verdict, config)
        other = earlier or matched_article(verdict.to_dict() | {"matched_text": verdict.matched_text})
        if match is None and other:
            match = sieve.compare(article, other)

    remedies = []
    for changes in _proposals(config, verdict, matches):
        other_verdict = _verdicts(changed(config, changes), articles)[-1]
        if other_verdict.keep != verdict.keep or (
            other_verdict.reason != verdict.reason and not verdict.matched_url
        ):
            remedies.append((changes, other_verdict))
    return Explanation(verdict, before[0] if before else None, match, remedies)


def _verdicts(config: Config, articles: Sequence[Article]) -> list[Verdict]:
    with Sieve(config) as sieve:
        return list(sieve.check_many(articles))


def _deciding(matches: Sequence[Match], verdict: Verdict, config: Config) -> Match | None:
    if verdict.matched_text and verdict.stage:
        return next((m for m in matches if m.url == verdict.matched_url and m.stage(config)), None)
    followed = [match for match in matches if verdict.follows and match.url == verdict.follows]
    return max(
        followed or matches,
        key=lambda match: (max(match.repost, match.summary), match.comparison and match.comparison.overlap),
        default=None,
    )


def _proposals(config: Config, verdict: Verdict, matches: Sequence[Match]) -> list[Changes]:
    """Return the smallest changes of settings that might turn the verdict."""
    if verdict.keep:
        proposed = _to_drop(config, verdict, matches)
    elif verdict.matched_text and not verdict.seen:
        proposed = _to_keep_copy(config, verdict, matches)
    else:
        proposed = _to_keep(config, verdict)
    trimmed = [{n: v for n, v in changes.items() if v != value_of(config, n)} for changes in proposed]
    return [changes for place, changes in enumerate(trimmed) if changes and changes not in trimmed[:place]]


def _to_keep(config: Config, verdict: Verdict) -> Iterator[Changes]:
    if verdict.reason is Reason.TOO_SHORT:
        yield {"min_length": int(verdict.scores["length"])}
    elif verdict.reason is Reason.OFF_TOPIC:
        relevance = relevance_of(verdict.scores, config) or {}
        for name in sorted(relevance, key=lambda n: config.all_topics[n].limit - relevance[n])[:_MOST_TOPICS]:
            yield {TOPIC_SCORE + name: _at_most(relevance[name])}
    elif verdict.reason is Reason.SENSITIVE:
        yield {
            "sensitive_max_share": max(config.sensitive_max_share, _above(verdict.scores["sensitive_share"]))
        }
        yield {"sensitive_allowed": (*config.sensitive_allowed, *verdict.words)}
    elif verdict.reason is Reason.FEW_KEYWORDS:
        yield {"drop_few_keywords": False}
    elif verdict.reason is Reason.SEEN:
        yield {"drop_seen": False}


def _to_keep_copy(config: Config, verdict: Verdict, matches: Sequence[Match]) -> Iterator[Changes]:
    """Yield changes that might keep a copy. An excerpt may also be a summary, so both stages give way."""
    reposts = [m for m in matches if replace(m, summary=0).stage(config)]
    summaries = [m for m in matches if replace(m, repost=0).stage(config) and config.summaries_enabled]
    first: list[Changes] = []
    second: list[Changes] = []
    if reposts:
        first.append({"repost_strictness": min(1.0, _above(max(m.repost for m in reposts)))})
        first.append({"stage1_distance": max(0, min(m.stage1_distance for m in reposts) - 1)})
    if summaries:
        second.append({"summary_strictness": min(1.0, _above(max(m.summary for m in summaries)))})
        second.append({"stage2_distance": max(0, min(m.stage2_distance for m in summaries) - 1)})
        second.append({"summaries_enabled": False})
    for one, other in zip_longest(first, second):
        yield (one or (first[-1] if first else {})) | (other or {})
    if host := host_of(verdict.url).removeprefix("www."):
        yield {"protected_domains": (*config.protected_domains, host)}
    if verdict.published and verdict.matched_published:
        yield {"keep_earlier": True}


def _to_drop(config: Config, verdict: Verdict, matches: Sequence[Match]) -> Iterator[Changes]:
    if verdict.reason is Reason.SEEN:
        yield {"drop_seen": True}
    elif verdict.stage:
        yield {"protected_domains": (), "keep_earlier": False}
    for match in matches:
        if match.repost:
            yield {
                "duplicates_enabled": True,
                "stage1_distance": max(config.stage1_distance, match.stage1_distance),
                "repost_strictness": min(config.repost_strictness, _at_most(match.repost)),
            }
        if match.summary:
            yield {
                "duplicates_enabled": True,
                "summaries_enabled": True,
                "stage2_distance": max(config.stage2_distance, match.stage2_distance),
                "summary_strictness": min(config.summary_strictness, _at_most(match.summary)),
            }
    # Every topic that takes the article must let go of it.
    yield {
        TOPIC_SCORE + name: min(1.0, _above(score))
        for name, score in (relevance_of(verdict.scores, config) or {}).items()
        if score >= config.all_topics[name].limit
    }


def _at_most(score: float) -> float:
    return math.floor(round(score * 100, 6)) / 100


def _above(score: float) -> float:
    return round(_at_most(score) + 0.01, 2)
