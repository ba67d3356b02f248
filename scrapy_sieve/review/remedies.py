"""The smallest changes of settings that might turn a verdict. The caller tries each on a real sieve."""

import math
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

from ..article import Article
from ..config import Config
from ..duplicates.finding import Finding, Scores
from ..verdict import Reason, Verdict
from .drops import site_of

Changes = dict[str, Any]


def proposals(
    config: Config, article: Article, verdict: Verdict, findings: Sequence[Finding]
) -> list[Changes]:
    scores = [finding.scores for finding in findings]
    if verdict.keep:
        proposed = _to_drop(config, verdict, scores)
    elif verdict.matched_text:
        proposed = _to_keep_copy(config, article, scores)
    else:
        proposed = _to_keep(config, verdict)
    trimmed = [{n: v for n, v in changes.items() if v != getattr(config, n)} for changes in proposed]
    return [changes for place, changes in enumerate(trimmed) if changes and changes not in trimmed[:place]]


def _to_keep(config: Config, verdict: Verdict) -> Iterator[Changes]:
    if verdict.reason is Reason.TOO_SHORT:
        yield {"min_length": int(verdict.scores["length"])}
    elif verdict.reason is Reason.OFF_TOPIC:
        yield {"relevance_threshold": _at_most(verdict.scores["relevance"])}
    elif verdict.reason is Reason.SENSITIVE:
        yield {
            "sensitive_max_share": max(config.sensitive_max_share, _above(verdict.scores["sensitive_share"]))
        }
        yield {"sensitive_allowed": (*config.sensitive_allowed, *verdict.words)}
    elif verdict.reason is Reason.FEW_KEYWORDS:
        yield {"drop_few_keywords": False}
    elif verdict.reason is Reason.SEEN:
        yield {"drop_seen": False}


def _to_keep_copy(config: Config, article: Article, scores: Sequence[Scores]) -> Iterator[Changes]:
    """An excerpt that stage 1 lets through may still be a summary, so both stages must give way."""
    reposts = [s for s in scores if s._replace(summary=0).stage(config)]
    summaries = [s for s in scores if s._replace(repost=0).stage(config) and config.summaries_enabled]
    first: list[Changes] = []
    second: list[Changes] = []
    if reposts:
        first.append({"repost_strictness": min(1.0, _above(max(s.repost for s in reposts)))})
        first.append({"stage1_distance": max(0, min(s.stage1_distance for s in reposts) - 1)})
    if summaries:
        second.append({"summary_strictness": min(1.0, _above(max(s.summary for s in summaries)))})
        second.append({"stage2_distance": max(0, min(s.stage2_distance for s in summaries) - 1)})
        second.append({"summaries_enabled": False})
    for one, other in zip_longest(first, second):
        yield (one or (first[-1] if first else {})) | (other or {})
    if site := site_of(article.url):
        yield {"protected_domains": (*config.protected_domains, site)}


def _to_drop(config: Config, verdict: Verdict, scores: Sequence[Scores]) -> Iterator[Changes]:
    if verdict.reason is Reason.SEEN:
        yield {"drop_seen": True}
    elif verdict.matched_text:
        yield {"protected_domains": ()}
    for each in scores:
        if each.repost:
            yield {
                "duplicates_enabled": True,
                "stage1_distance": max(config.stage1_distance, each.stage1_distance),
                "repost_strictness": min(config.repost_strictness, _at_most(each.repost)),
            }
        if each.summary:
            yield {
                "duplicates_enabled": True,
                "summaries_enabled": True,
                "stage2_distance": max(config.stage2_distance, each.stage2_distance),
                "summary_strictness": min(config.summary_strictness, _at_most(each.summary)),
            }
    if "relevance_limit" in verdict.scores:
        yield {"relevance_threshold": min(1.0, _above(verdict.scores["relevance"]))}


def _at_most(score: float) -> float:
    return math.floor(round(score * 100, 6)) / 100


def _above(score: float) -> float:
    return round(_at_most(score) + 0.01, 2)
