"""Fits the model on all but the set-aside rows, writes it into the package, and cross-validates it."""

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from scrapy_sieve.duplicates.verify.decision import objection, trees_for
from scrapy_sieve.duplicates.verify.model import MODEL_FILE, Model

from ..common import print_table, run
from . import sentences, trees
from .pairs import all_pairs, weighed
from .streams import STREAMS, Stream

# The logits that score 0.5, for other languages and for Chinese. Cross-validation chose them.
OPERATING_POINTS = {"repost": (1.0, 1.15), "summary": (0.4, 0.2)}
_SHOWN = ("near-news", "original", "added turn", "near-copy", "rewritten-summary", "added furniture")


def fit(streams, pairs):
    """The model's arrays without each fold and then with all, and each pair's cross-validated margin."""
    by_fold = sentences.fit(sentences.samples(streams, pairs))
    # The trees must see sentence scores as unsure as they will be on new text.
    models = [Model(arrays) for arrays in by_fold]
    for pair, evidence in pairs:
        evidence.model = models[pair.fold]
    margins = np.zeros(len(pairs))
    for name, points in OPERATING_POINTS.items():
        own = [number for number, (_, evidence) in enumerate(pairs) if trees_for(evidence) == name]
        fitted, logits = trees.fit([pairs[number] for number in own])
        for arrays, parts in zip(by_fold, fitted, strict=True):
            arrays |= {f"{name}_{part}": array for part, array in parts.items()}
            arrays[f"{name}_offsets"] = -np.array(points)
        margins[own] = logits - [points[pairs[number][1].new.is_mostly_glyphs] for number in own]
    return by_fold, margins


def report(streams, pairs, margins) -> None:
    dropped, made = defaultdict(set), Counter((pair.stream, pair.kind) for pair, _ in pairs)
    for number, ((pair, evidence), margin) in enumerate(zip(pairs, margins, strict=True)):
        if margin >= 0 and not objection(evidence):
            dropped[pair.stream, pair.kind].add(pair.url or number)
    lines = []
    for stream in streams:
        sizes = Counter(row.kind for row in stream.fitted)
        totals = [(kind, sizes[kind] or made[stream.name, kind]) for kind in _SHOWN]
        lines.append(
            [stream.name, *(f"{len(dropped[stream.name, k]) / n:.2%} of {n}" if n else "" for k, n in totals)]
        )
    print_table(["Dropped, cross-validated", *_SHOWN], lines)


def main(data: Path) -> None:
    """Fit the verifier's model. Raise its VERSION afterwards."""
    streams = [Stream(data, name) for name in STREAMS]
    pairs = list(weighed([pair for stream in streams for pair in all_pairs(data, stream)]))
    by_fold, margins = fit(streams, pairs)
    np.savez_compressed(MODEL_FILE, **by_fold[-1])
    report(streams, pairs, margins)


if __name__ == "__main__":
    run(main)
