"""Fits the verifier's logistic models and writes them into the package."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from scrapy_sieve import Article, Config, Sieve
from scrapy_sieve.duplicates.finding import Finding
from scrapy_sieve.duplicates.verify import decision
from scrapy_sieve.duplicates.verify.evidence import Evidence

from .common import NEWS, is_held_out, print_table, rows, run

STREAMS = ("zh-crawl", "en-crawl", "zh-summaries-first", "en-summaries-first", "zh-topics")
FOLDS = 5
SIGNS_OF_COPYING = ("containment", "coverage", "key_recall")


class Model(NamedTuple):
    copies: tuple[str, ...]
    judges: Callable[[Finding], bool]
    features: Callable[[Evidence], decision.Features]
    objection: Callable[[Evidence], str | None]
    caution: float
    """Taken off the bias, so that a score of 0.5 lies where losing news costs more than passing a copy."""
    scales: dict[str, float]
    """A feature scaled down gets a smaller weight than the labels alone would give it."""


def summary_model(name: str, caution: float) -> Model:
    return Model(
        ("summary", "rewritten-summary"),
        lambda finding: finding.candidate.for_stage2 and decision.summary_model(finding.evidence) == name,
        decision.summary_features,
        decision.summary_objection,
        caution,
        # The labelled summaries are all short and carry no byline, though real ones differ.
        {"own_reporting": 0.12, "length_ratio": 0.05, "novelty": 0.2},
    )


MODELS = {
    "repost": Model(
        ("repost", "edited-repost", "excerpt"),
        lambda finding: finding.candidate.for_stage1,
        decision.repost_features,
        decision.repost_objection,
        0.4,
        {"new_figures": 0.2},
    ),
    "chinese_summary": summary_model("chinese_summary", -0.2),
    "english_summary": summary_model("english_summary", 0.15),
}
# Kinds taken for news, and how far they are trusted: many a first sentence does retell an earlier story.
DOUBTFUL = {"lead": 0.25, "same-subject": 0.5}


class Example(NamedTuple):
    kind: str
    pairs: list[dict[str, float]]


def main(data: Path) -> None:
    """Fit on two thirds of the rows; `benchmarks.accuracy` scores the rest."""
    examples: dict[str, list[Example]] = {name: [] for name in MODELS}
    for stream in STREAMS:
        labelled = list(topic_rows(data, stream) if "topics" in stream else training_rows(data, stream))
        with Sieve(Config()) as sieve:
            inspected = sieve.inspect(Article(row["text"], row["url"]) for row in labelled)
            for row, (_, findings) in zip(labelled, inspected, strict=True):
                for name, model in MODELS.items():
                    if row["kind"] in (*NEWS, *DOUBTFUL, *model.copies):
                        pairs = (f.evidence for f in findings if model.judges(f))
                        if row["kind"] == "same-subject":  # those that share much wording are real copies
                            pairs = (pair for pair in pairs if pair.overlap < 0.35)
                        features = [dict(model.features(pair)) for pair in pairs if not model.objection(pair)]
                        examples[name].append(Example(f"{stream[:2]} {row['kind']}", features))
    fitted = {name: fit(examples[name], model) for name, model in MODELS.items()}
    decision.MODELS_FILE.write_text(json.dumps(fitted, indent=2) + "\n")
    for name, model in MODELS.items():
        print_table([f"{name} model, {FOLDS}-fold", "dropped", "of"], cross_validated(examples[name], model))


def training_rows(data: Path, stream: str) -> Iterator[dict[str, Any]]:
    """English briefs are all longer than the summaries, so some originals are cut shorter still."""
    for number, row in enumerate(rows(data, stream)):
        if is_held_out(number):
            row["kind"] = None
        if stream == "en-crawl" and row["kind"] == "original" and number % 4 == 0:
            lead = re.match(r".{150,280}?[a-z]{3}\.(?= [A-Z])", row["text"])
            if lead:
                yield {"text": lead[0], "url": row["url"] + "/lead", "kind": "lead"}
                row["kind"] = None
        yield row


def topic_rows(data: Path, stream: str) -> Iterator[dict[str, Any]]:
    """Long articles, then others on their subjects, whole or cut. Unlabelled, but few are summaries."""
    articles = sorted(
        (row for n, row in enumerate(rows(data, stream)) if not is_held_out(n)),
        key=lambda row: -len(row["text"]),
    )
    for number, row in enumerate(articles):
        is_cut = number % 2 and len(row["text"]) < 2000
        yield row | {"text": row["text"][: 150 if is_cut else None], "kind": "same-subject"}


def fit(examples: Iterable[Example], model: Model) -> dict[str, float]:
    """Of a copy's pairs only the closest is a copy; none of a new article's pairs is."""
    table, labels, trust = [], [], []
    for kind, pairs in examples:
        is_copy = kind.split()[1] in model.copies
        chosen = sorted(pairs, key=lambda features: next(iter(features.values())))[-1:] if is_copy else pairs
        table += chosen
        labels += [is_copy] * len(chosen)
        trust += [DOUBTFUL.get(kind.split()[1], 1)] * len(chosen)
    scales = {name: model.scales.get(name, 1) for name in table[0]}
    while True:
        scaled = np.array([[*features.values()] for features in table]) * [*scales.values()]
        regression = LogisticRegression(C=50, max_iter=5000).fit(scaled, labels, trust)
        weights = dict(zip(scales, (regression.coef_[0] * [*scales.values()]).round(2).tolist(), strict=True))
        # A sign of news that speaks for copying is an accident of the data.
        accidents = [name for name, weight in weights.items() if weight > 0 and name not in SIGNS_OF_COPYING]
        if not accidents:
            break
        scales |= dict.fromkeys(accidents, 0)
    return {"bias": round(float(regression.intercept_[0]) - model.caution, 2), **weights}


def cross_validated(examples: list[Example], model: Model) -> list[tuple[str, int, int]]:
    dropped: Counter[str] = Counter()
    for fold in range(FOLDS):
        weights = fit((example for n, example in enumerate(examples) if n % FOLDS != fold), model)
        for kind, pairs in examples[fold::FOLDS]:
            dropped[kind] += any(
                weights["bias"] + sum(weights[k] * x for k, x in p.items()) >= 0 for p in pairs
            )
    return [
        (kind, dropped[kind], total)
        for kind, total in sorted(Counter(e.kind for e in examples).items())
        if dropped[kind]
    ]


if __name__ == "__main__":
    run(main)
