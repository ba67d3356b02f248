"""Learns the related and unrelated tables from a sample of texts with no labels."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..config import Config
from ..text.arrays import Codes, Flags, Positions, bounds_of, owners
from .sample import Example, Sample
from .subjects import Floats, chances_on_topic
from .tables import Tables, seed_lift
from .terms import TERM, Terms

_FEWEST_ON_TOPIC, _FEWEST_OFF_TOPIC = 3, 5
_SMOOTHING = 0.05  # about half of one use
_SPREAD = 5.0  # log-odds between the usual text on the topic and the usual one off it
_SEED_WEIGHT = 1.5
_COST_OF_A_LOSS = 1.3  # of a text on the topic, against that of keeping one that is off it


@dataclass(frozen=True)
class _Matrix:
    """The sample's terms, for the words that two or more of its texts use: a row a text, a column a word."""

    ids: Codes
    terms: Terms
    values: Floats
    rows: Positions
    columns: Positions
    height: int

    @classmethod
    def of(cls, examples: list[Example]) -> "_Matrix":
        terms = np.frombuffer(b"".join(example.terms for example in examples), TERM)
        rows = owners(bounds_of([len(example.terms) // TERM.itemsize for example in examples]))
        ids, columns, spread = np.unique(terms["id"], return_inverse=True, return_counts=True)
        shared = spread > 1
        used = shared.take(columns).nonzero()[0]
        terms, columns = terms.take(used), (shared.cumsum() - 1).take(columns.take(used))
        return cls(ids[shared], terms, terms["value"].astype(float), rows.take(used), columns, len(examples))

    def by_text(self, values: Floats) -> Floats:
        return np.bincount(self.rows, values, self.height).astype(float)

    def by_word(self, values: Floats | None = None) -> Floats:
        return np.bincount(self.columns, values).astype(float)

    def sparse(self) -> csr_array:
        bounds = self.rows.searchsorted(np.arange(self.height + 1))
        return csr_array((self.values.astype(np.float32), self.columns, bounds), (self.height, len(self.ids)))


def learn_tables(sample: Sample, config: Config) -> Tables | None:
    """None if the sample has too little on the topic, or too little off it, to tell the two apart."""
    examples, weights = sample.weighted()
    matrix, pulls = _Matrix.of(examples), np.array([example.pull for example in examples])
    if not len(matrix.ids):
        return None
    chances = chances_on_topic(matrix.sparse(), pulls, weights)
    if (chances > 0.5).sum() < _FEWEST_ON_TOPIC or (chances < 0.5).sum() < _FEWEST_OFF_TOPIC:
        return None
    on, off = weights * chances, weights * (1 - chances)

    odds, held_out_odds, evidence = _log_odds(matrix, on, off, config.cooccurrence_weight)
    key_share = (matrix.by_word(matrix.terms["key"] / 255) + 1) / (matrix.by_word() + 2)
    scales = 1 - config.role_weight + config.role_weight * key_share
    listed = _strongest(odds * np.sqrt(evidence), config.table_size)
    scaled = matrix.values * (scales * listed).take(matrix.columns)
    scores = matrix.by_text(scaled * held_out_odds)

    def contrast(values: Floats) -> float:
        return float(np.average(values, weights=on) - np.average(values, weights=off))

    if contrast(scores) <= 0:
        return None
    gain = _SPREAD / contrast(scores)
    # A seed with two meanings is as common off the topic as on it, and so earns no weight of its own.
    seeded = np.maximum(pulls, 0)
    seed_weight = _SEED_WEIGHT * max(0, contrast(seeded)) / float(np.average(seeded, weights=on))
    lifts = np.array([seed_lift(pull) for pull in pulls.tolist()])
    border = _border((scores + seed_weight * lifts / gain) / (matrix.by_text(scaled) + 1e-9), on, off)
    if border is None:
        return None
    # With the border taken out of each weight, texts of any length are on the topic when their sum is over 0.
    return Tables(
        matrix.ids[listed], (gain * scales * (odds - border))[listed].astype(np.float32), seed_weight
    )


def _log_odds(matrix: _Matrix, on: Floats, off: Floats, cooccurrence: float) -> tuple[Floats, Floats, Floats]:
    """Each word's log-odds for the topic; each term's, without its own text; and each word's total use."""
    related = matrix.values * on.take(matrix.rows) * (1 + cooccurrence * matrix.terms["with_seed"])
    unrelated = matrix.values * off.take(matrix.rows)
    smaller = min(related.sum(), unrelated.sum())
    related *= smaller / related.sum()
    unrelated *= smaller / unrelated.sum()
    pro, con = matrix.by_word(related) + _SMOOTHING, matrix.by_word(unrelated) + _SMOOTHING
    held_out = np.log((pro.take(matrix.columns) - related) / (con.take(matrix.columns) - unrelated))
    return np.log(pro / con), held_out, pro + con


def _strongest(strengths: Floats, size: int) -> Flags:
    order = strengths.argsort(kind="stable")
    chosen = np.zeros(len(order), bool)
    chosen[order[:size]] = chosen[order[-size:]] = True
    return chosen


def _border(levels: Floats, on: Floats, off: Floats) -> float | None:
    """The level under which dropping does the most good, or None if it does none at any."""
    order = levels.argsort(kind="stable")
    harm = (_COST_OF_A_LOSS * on - off)[order].cumsum()
    last = harm.argmin()
    return float(levels[order[last : last + 2]].mean()) if harm[last] < 0 else None
