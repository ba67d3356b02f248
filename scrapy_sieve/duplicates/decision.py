"""Decides from the evidence whether a new text says anything that the old one does not."""

import json
import math
from pathlib import Path

from .evidence import Evidence
from .wording import Change

MODELS_FILE = Path(__file__).with_name("data") / "models.json"
_MODELS: dict[str, dict[str, float]] = json.loads(MODELS_FILE.read_text("utf-8"))
_FLASH = 80  # in size
_LEAST_OVERLAP = 0.4
_LEAST_COVERAGE = 0.4


def repost_features(pair: Evidence) -> dict[str, float]:
    return {
        "containment": pair.containment,
        "coverage": pair.coverage,
        "new_figures": math.log1p(len(pair.figures.added)),
        "newest_sentence": math.log1p(max((s.novelty for s in pair.sentences), default=0)),
        "growth": math.log(max(1, pair.length_ratio)),
    }


def summary_features(pair: Evidence) -> dict[str, float]:
    return {
        "close_coverage": pair.close_coverage,
        "pair_coverage": pair.pair_coverage,
        "lead_coverage": pair.lead_coverage,
        "new_names": math.log1p(len(pair.new_names)),
        "new_figures": math.log1p(len(pair.figures.added)),
        "same_figures": math.log1p(pair.figures.confirmed),
        "newest_sentence": max((s.novel_share for s in pair.sentences), default=0),
        "length_ratio": math.log(pair.length_ratio),
        "glyphs": float(pair.new.is_mostly_glyphs),
    }


def repost_objection(pair: Evidence) -> str | None:
    if pair.overlap < _LEAST_OVERLAP:
        return "most of its wording is its own"
    return _changed_fact(pair)


def summary_objection(pair: Evidence) -> str | None:
    if pair.coverage < _LEAST_COVERAGE:
        return "most of its words are its own"
    return _changed_fact(pair)


def _changed_fact(pair: Evidence) -> str | None:
    for old, new in pair.figures.swapped:
        return f"a figure changed: {old} → {new}"
    for swap in pair.swaps:
        if swap.kind in (Change.OUTCOME, Change.NAME):
            return f"the {swap.kind.value} changed: {swap.old} → {swap.new}"
    return None


def repost_score(pair: Evidence) -> float:
    if pair.is_verbatim:
        return 1.0
    return 0.0 if repost_objection(pair) else _probability("repost", repost_features(pair))


def summary_score(pair: Evidence) -> float:
    if pair.is_verbatim:
        return 1.0
    return 0.0 if summary_objection(pair) else _probability("summary", summary_features(pair))


def _probability(model: str, features: dict[str, float]) -> float:
    weights = _MODELS[model]
    logit = weights["bias"] + sum(weights[name] * amount for name, amount in features.items())
    return min(0.999, round(1 / (1 + math.exp(min(50, -logit))), 3))
