"""Fits the model on all but the set-aside rows, writes it into the package, and cross-validates it."""

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from scrapy_sieve._duplicates.verify.decision import scorer_for
from scrapy_sieve._duplicates.verify.model import MODEL_FILE, Model

from ..common import print_table, run
from . import scorers, sentences
from .pairs import all_pairs, weighed
from .streams import STREAMS, Stream

# The logits that score 0.5, for other languages and for Chinese. Cross-validation and the traps chose them.
OPERATING_POINTS = {"repost": (0.85, 1.3), "summary": (0.45, 0.4)}
_SHOWN = ("near-news", "original", "added turn", "near-copy", "rewritten-summary", "added furniture")


def fit(streams, pairs):
    """The model's arrays without each fold, and then with all."""
    by_fold = sentences.fit(sentences.samples(streams, pairs))
    # The scorers must see sentence scores as unsure as they will be on new text.
    _use(by_fold, pairs)
    for name, points in OPERATING_POINTS.items():
        fitted = scorers.fit([pair for pair in pairs if scorer_for(pair[1]) == name])
        for arrays, parts in zip(by_fold, fitted, strict=True):
            arrays |= {
                f"{name}_{part}": array for part, array in {**parts, "offsets": -np.array(points)}.items()
            }
    _use(by_fold, pairs)
    return by_fold


def _use(by_fold, pairs) -> None:
    """Give each pair the model that has not seen it."""
    models = [Model(arrays) for arrays in by_fold]
    for pair, evidence in pairs:
        evidence.model = models[pair.fold]


def report(streams, pairs) -> None:
    dropped, made = defaultdict(set), Counter((pair.stream, pair.kind) for pair, _ in pairs)
    for number, (pair, evidence) in enumerate(pairs):
        if pair.kind in _SHOWN and evidence.likelihood >= 0.5 and not evidence.objection:
            dropped[pair.stream, pair.kind].add(pair.url or number)
    lines = []
    for stream in streams:
        sizes = Counter(row.kind for row in stream.fitted)
        totals = [(len(dropped[stream.name, k]), sizes[k] or made[stream.name, k]) for k in _SHOWN]
        lines.append([stream.name, *(f"{count} of {total:,}" if total else "" for count, total in totals)])
    print_table(["Dropped, cross-validated", *_SHOWN], lines)


def main(data: Path) -> None:
    """Fit the verifier's model. Raise its VERSION afterwards."""
    streams = [Stream(data, name) for name in STREAMS]
    pairs = list(weighed([pair for stream in streams for pair in all_pairs(data, stream)]))
    np.savez_compressed(MODEL_FILE, **fit(streams, pairs)[-1])
    report(streams, pairs)


if __name__ == "__main__":
    run(main)
