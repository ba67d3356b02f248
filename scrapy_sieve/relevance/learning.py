"""Learns the related and unrelated tables from a sample of texts with no labels."""

import numpy as np
from scipy.sparse import csr_array

from ..config import Config
from ..text.arrays import bounds_of, owners
from .sample import Sample
from .subjects import Floats, chances_on_topic, P
from .tables import Tables
from .terms import TERM


def learn_tables(sample: Sample, config: Config) -> Tables | None:
    """None if the sample has too little on the topic, or too little off it, to tell them apart."""
    examples, weights = sample.weighted()
    pulls = np.array([example.pull for example in examples])
    terms = np.frombuffer(b"".join(example.terms for example in examples), TERM)
    rows = owners(bounds_of([len(example.terms) // TERM.itemsize for example in examples]))
    ids, columns, spread = np.unique(terms["id"], return_inverse=True, return_counts=True)
    shared = spread >= P['df']
    used = shared[columns]
    ids, terms, rows, columns = ids[shared], terms[used], rows[used], (shared.cumsum() - 1)[columns[used]]
    if not len(ids):
        return None
    values = terms["value"].astype(np.float32)
    unit = values / np.sqrt(np.bincount(rows, values * values))[rows].astype(np.float32)
    texts = csr_array((unit, columns, rows.searchsorted(np.arange(len(pulls) + 1))), (len(pulls), len(ids)))

    chances = chances_on_topic(texts, pulls, weights)
    on, off = weights * chances, weights * (1 - chances)
    if (chances < 0.5).sum() < 5 or (chances > .5).sum() < 3:
        return None

    related = values * (on[rows] + config.cooccurrence_weight * weights[rows] * terms["with_seed"] * chances[rows])
    unrelated = values * off[rows]
    R, U = np.bincount(columns, related), np.bincount(columns, unrelated)
    smaller = min(R.sum(), U.sum())
    r, u = smaller / R.sum(), smaller / U.sum()
    def odds(R, U):
        return np.log((R * r + P['sm']) / (U * u + P['sm']))
    share = (np.bincount(columns, terms["key"] / 255) + 1) / (spread[shared] + 2)
    scale = 1 - config.role_weight + config.role_weight * share
    weight = odds(R, U)
    strength = np.abs(weight) * np.sqrt(R * r + U * u)
    if len(ids) > 2*P['size']:
        keep = np.zeros(len(ids), bool)
        for side in (weight > 0, weight < 0):
            keep[np.argsort(-strength * side)[:P['size']]] = True
        scale *= keep
    scaled = values * scale[columns]
    scores = np.bincount(rows, scaled * odds(R[columns] - related, U[columns] - unrelated), len(pulls))
    masses = np.bincount(rows, scaled, len(pulls)) + 1e-9
    gap = np.average(scores, weights=on) - np.average(scores, weights=off)
    if gap <= 0:
        return None
    gain = P['gain'] / gap
    dense = np.maximum(pulls, 0)
    seed_weight = P['bonus'] * max(0, 1 - np.average(dense, weights=off) / np.average(dense, weights=on))
    levels = (scores + seed_weight * dense / gain) / masses
    order = levels.argsort()
    losses = (P['cost'] * on - off)[order].cumsum()
    border = levels[order][losses.argmin()]
    if losses.min() >= 0:
        return None
    middle = (np.average(levels, weights=on) + np.average(levels, weights=off)) / 2
    border = border + P['mid'] * min(0, middle - border)
    final = gain * scale * (weight - border)
    return Tables(ids[scale > 0], final[scale > 0].astype(np.float32), float(seed_weight))
