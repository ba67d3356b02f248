"""The sieve's verdict on one article, the pair behind it, and the settings that would change it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..article import Article
from ..config import Config
from ..duplicates.finding import Finding
from ..duplicates.index.simhash import distances
from ..duplicates.index.stages import stage1_distances
from ..duplicates.verify import Document, Evidence, Verifier
from ..preparing import Preparer
from ..sieve import Sieve
from ..verdict import Verdict
from .looking import with_history, without_history
from .remedies import proposals


class Pair(NamedTuple):
    """The article beside an earlier one."""

    url: str | None
    stage1_distance: int
    stage2_distance: int
    evidence: Evidence
    for_stage1: bool = False
    """Whether the index and the quick checks hand the pair to that stage."""
    for_stage2: bool = False


class Explanation(NamedTuple):
    verdict: Verdict
    earlier: Verdict | None
    """On the earlier text, if one was given."""
    pair: Pair | None
    remedies: list[tuple[dict[str, Any], Verdict]]
    """Changes of settings, each with the verdict that a sieve gave under it."""


def explain(config: Config, article: Article, earlier: Article | None = None) -> Explanation:
    """Judge the article after `earlier` alone or, without it, against the configured store."""
    config = without_history(config) if earlier else with_history(config)
    articles = [earlier, article] if earlier else [article]
    *before, verdict = _judged(config, articles)
    with Sieve(replace(config, duplicates_enabled=True, summaries_enabled=True)) as sieve:
        *_, (_, findings) = sieve.inspect(articles)

    if closest := _closest(findings, verdict, config):
        scores, candidate = closest.scores, closest.candidate
        pair: Pair | None = Pair(
            closest.url,
            scores.stage1_distance,
            scores.stage2_distance,
            closest.evidence,
            candidate.for_stage1,
            candidate.for_stage2,
        )
    elif verdict.matched_text:
        pair = _compared(config, article, Article(verdict.matched_text, verdict.matched_url))
        pair = pair and pair._replace(
            for_stage1=verdict.stage == "stage1", for_stage2=verdict.stage == "stage2"
        )
    else:
        pair = _compared(config, article, earlier) if earlier else None

    remedies = []
    for changes in proposals(config, article, verdict, findings):
        changed = _judged(replace(config, **changes), articles)[-1]
        if changed.keep != verdict.keep or (changed.reason != verdict.reason and not verdict.matched_url):
            remedies.append((changes, changed))
    return Explanation(verdict, before[0] if before else None, pair, remedies)


def _judged(config: Config, articles: Sequence[Article]) -> list[Verdict]:
    with Sieve(config) as sieve:
        return list(sieve.check_many(articles))


def _closest(findings: Sequence[Finding], verdict: Verdict, config: Config) -> Finding | None:
    if verdict.matched_text:
        return next((f for f in findings if f.url == verdict.matched_url and f.ruling(config)), None)
    return max(
        findings, key=lambda f: (max(f.scores.repost, f.scores.summary), f.evidence.overlap), default=None
    )


def _compared(config: Config, article: Article, earlier: Article) -> Pair | None:
    """Measures a pair that the index did not nominate."""
    prepare = Preparer(replace(config, duplicates_enabled=True))
    batch = prepare([article, earlier]).batch
    assert batch
    analyser, texts, prints = prepare.analyser, batch.texts, batch.fingerprints
    if not prints.prints["length"].all():
        return None
    verifier = Verifier(config, analyser)
    evidence = verifier.compare(*verifier.read([Document(text) for text in texts]))
    simhashes, lengths = np.ascontiguousarray(prints.prints["simhash"]), prints.prints["length"]
    first = stage1_distances(distances(simhashes[:1], simhashes[1:]), lengths[:1] / lengths[1:].clip(1))
    second = distances(prints.keyword_simhashes[:1], simhashes[1:])
    return Pair(earlier.url, int(first[0]), int(second[0]), evidence)
