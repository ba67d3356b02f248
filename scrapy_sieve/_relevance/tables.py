"""Learns a topic's related and unrelated tables from a sample, and how much they count beside its seeds.

The articles that are dense in seeds are the topic's core, and those that resemble the core are its field.
Each gives word weights against the rest of the sample. A narrow subject is little more than its core, while
a broad section is the whole field. A small fitted network tells how far, from the seeds and the sample.
"""

import json
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._text.analysis import Analyser
from .._text.arrays import Codes, Flags, Positions
from ..config import Config
from ..config._topics import WordTables
from .profiles import Seeds
from .sample import Example
from .terms import MOST_TERMS, TERM, term_ids
from .vectors import DIMENSIONS, Floats

NETWORK = Path(__file__).with_name("data") / "weights.json"
LEAST_WEIGHTS = np.array([1.0, 0.0, 1.0, 1.0])
"""Of the core's words, the field's words, the seed score and the likeness."""
_SMOOTHING = 0.05  # about half of one use
_LEAST_MEMBERSHIP = 0.02
_FIELD_BORDER, _FIELD_SHARPNESS, _FIELD_BY_SEEDS = 0.9, 8, 0.3


class Tables(NamedTuple):
    """One topic in one language. Weights are positive in the related table, negative in the unrelated."""

    ids: Codes = np.zeros(0, np.uint32)
    weights: Floats = np.zeros(0, np.float32)
    seed_weight: float = 0.0
    likeness_weight: float = 0.0
    bias: float = 0.0

    @classmethod
    def of(cls, listed: WordTables, analyser: Analyser) -> "Tables":
        by_word = listed.related | listed.unrelated
        ids, first = np.unique(term_ids(list(by_word), analyser), return_index=True)
        weights = np.array(list(by_word.values()), np.float32)[first]
        return cls(ids, weights, listed.seed_weight, listed.likeness_weight, listed.bias)

    def spelt(self, spellings: dict[int, str]) -> WordTables:
        """Return the tables for a topic file, strongest words first."""
        order = (-np.abs(self.weights)).argsort(kind="stable")
        pairs = zip(self.ids[order].tolist(), self.weights[order].tolist(), strict=True)
        weights = {spellings[id_]: round(weight, 3) for id_, weight in pairs}
        return WordTables(
            round(self.seed_weight, 3),
            round(self.likeness_weight, 3),
            round(self.bias, 3),
            {word: weight for word, weight in weights.items() if weight > 0},
            {word: weight for word, weight in weights.items() if weight < 0},
        )


class Contrast(NamedTuple):
    """Word weights under which the usual article of a group scores about 1, and the usual other one 0."""

    weights: Floats
    offset: float
    scores: Floats
    """Of each example, as if it were not in the sample."""
    separation: float
    """Between those two articles, before scaling."""
    overlap: float
    """The mean cosine between the group's articles and the others."""


class Survey(NamedTuple):
    """What a sample shows of one topic."""

    core: Contrast
    field: Contrast
    measures: dict[str, float]


class TableMaker:
    """Makes any number of topics' tables from one sample."""

    def __init__(self, examples: list[Example], config: Config) -> None:
        self._examples, self._config = sorted(examples), config
        rows = b"".join(each.terms.ljust(MOST_TERMS * TERM.itemsize, b"\0") for each in self._examples)
        terms = np.frombuffer(rows, TERM).reshape(-1, MOST_TERMS)
        ids, words, spread = np.unique(terms["id"].ravel(), return_inverse=True, return_counts=True)
        # Word 0 fills the rows, and stands for the words that only one example has.
        shared = (spread > 1) & (ids > 0)
        self.ids = np.insert(ids[shared], 0, 0)
        self._words = (shared.cumsum() * shared)[words].reshape(terms.shape)
        self._values = terms["value"].astype(np.float32) * (self._words > 0)
        self._boosts = 1 + np.float32(config.cooccurrence_weight) * terms["with_seed"]
        self._meanings = np.array([each.meaning for each in self._examples]).reshape(-1, DIMENSIONS)
        self._seed_scores = defaultdict[int, Floats](lambda: np.zeros(len(examples), np.float32))
        for row, example in enumerate(self._examples):
            for topic, score in example.seed_scores.items():
                self._seed_scores[topic][row] = score
        self._totals = self._by_word(self._values)
        self._squares = np.vecdot(self._values, self._values)
        shared_part = max(float(self._totals @ self._totals - self._squares.sum()), 0)
        self._coherence = shared_part / (len(examples) ** 2 + 10)  # the mean cosine of two examples
        key_shares = (self._by_word(terms["key"] / 255) + 1) / (self._by_word(self._values > 0) + 2)
        self._scales = 1 - config.role_weight + config.role_weight * key_shares

    def tables(self, topic: int, seeds: Seeds) -> Tables:
        """Learn the tables of the topic with this number."""
        core, field, measures = self.survey(topic, seeds)
        by_core, by_field, seed_weight, likeness_weight, bias = _weigh(measures)
        weights = by_core * core.weights + by_field * field.weights
        bias += by_core * core.offset + by_field * field.offset
        listed = self._strongest(weights)
        # What the words that are left out gave the usual article.
        bias += float(weights[~listed] @ self._totals[~listed]) / max(len(self._examples), 1)
        return Tables(self.ids[listed], weights[listed], seed_weight, likeness_weight, bias)

    def survey(self, topic: int, stated: Seeds) -> Survey:
        """Find the core and the field, and measure them. Each measure starts from a prior."""
        signed, direction = self._seed_scores[topic], stated.direction
        seeds, likeness, count = np.maximum(signed, 0), self._meanings @ direction, len(signed)
        core = self._contrast(seeds)
        nearness = core.scores + likeness + _FIELD_BY_SEEDS * seeds - _FIELD_BORDER
        members = chances(_FIELD_SHARPNESS * nearness) * (signed >= 0)
        field = self._contrast(members)
        reached, mass, known = chances(8 * field.scores - 4), seeds.sum(), direction.any()
        measures = {
            "size": count / (count + 30),
            "coherence": np.log(self._coherence + 0.003),
            "core_size": mass / (mass + 3),
            "core_share": np.log((mass + 0.2) / (count + 10)),
            "seeded_share": np.log((np.count_nonzero(seeds) + 0.5) / (count + 10)),
            "seed_density": (seeds @ seeds + 1) / (mass + 2),
            "core_separation": np.log1p(core.separation),
            "core_overlap": np.log(core.overlap + 0.003),
            "core_coherence": np.log(self._coherence_of(seeds) + 0.01),
            "core_spread": np.sqrt((core.scores @ core.scores + 0.5) / (count + 5)),
            "field_share": np.log((members.sum() + 0.5) / (count + 10)),
            "field_separation": np.log1p(field.separation),
            "field_overlap": np.log(field.overlap + 0.003),
            "core_in_field": (reached @ seeds + 0.5) / (mass + 1),
            "field_likeness": (reached @ likeness + 0.3 * known) / (reached.sum() + 1),
            "mean_likeness": likeness.sum() / (count + 5),
            "alike_share": np.log((np.count_nonzero(likeness > 0.25) + 0.5) / (count + 10)) * known,
            "meaning_known": known,
            **stated.measures,
        }
        return Survey(core, field, {name: float(value) for name, value in measures.items()})

    def _contrast(self, members: Floats) -> Contrast:
        """Weigh each word by its log-odds between a group and the rest. `members` are from 0 to 1."""
        rows = (members > _LEAST_MEMBERSHIP).nonzero()[0]
        words, values, others = self._words[rows], self._values[rows], 1 - members
        inside = values * members[rows, None]
        boosted, unrelated = (
            inside * self._boosts[rows],
            np.maximum(self._totals - self._by_word(inside, rows), 0),
        )
        related = self._by_word(boosted, rows)
        # Both sides count as the smaller one does, so that a rare word's odds are even.
        sums = float(related.sum()) + 1e-6, float(unrelated.sum()) + 1e-6
        pro_scale, con_scale = (min(sums) / total for total in sums)
        pro, con = related * pro_scale + _SMOOTHING, unrelated * con_scale + _SMOOTHING
        odds = np.log(pro / con)
        scales = self._scales * self._strongest(odds * self._scales)
        weights = odds * scales
        scores = np.vecdot(self._values, weights.take(self._words))
        without = (pro.take(words) - boosted * pro_scale) / (con.take(words) - (values - inside) * con_scale)
        scores[rows] = np.vecdot(values, np.log(without) * scales.take(words))

        size, rest = float(members.sum()) + 1e-6, float(others.sum()) + 1e-6
        level = float(scores @ others) / rest
        separation = max(float(scores @ members) / size - level, 0)
        gain = 1 / (separation + 0.5)
        trust = gain * size / (size + 3)  # a few articles say little
        overlap = float(related @ unrelated) / ((size + 0.3) * (rest + 0.3))
        return Contrast(trust * weights, -trust * level, gain * (scores - level), separation, overlap)

    def _strongest(self, weights: Floats) -> Flags:
        """Choose the words of each sign that do the most, as many as a table takes."""
        strengths, size = weights * np.sqrt(self._totals), self._config.table_size
        if len(weights) <= size:
            return np.not_equal(strengths, 0)
        low, high = np.partition(strengths, [size, -size - 1])[[size, -size - 1]]
        chosen: Flags = (strengths < min(low, 0)) | (strengths > max(high, 0))
        return chosen

    def _coherence_of(self, members: Floats) -> float:
        """Return the mean cosine of two articles of a group."""
        rows = members.nonzero()[0]
        centre = self._by_word(self._values[rows] * members[rows, None], rows)
        pairs = members.sum() ** 2 - members @ members + 1
        return max(float((centre @ centre - members**2 @ self._squares) / pairs), 0)

    def _by_word(self, values: Floats, rows: Positions | slice = slice(None)) -> Floats:
        """Sum one value for each term of these rows, by word."""
        return np.bincount(self._words[rows].ravel(), values.ravel(), len(self.ids)).astype(np.float32)


def chances(odds: Floats) -> Floats:
    shares: Floats = 0.5 + 0.5 * np.tanh(odds / 2)
    return shares


def _weigh(measures: dict[str, float]) -> list[float]:
    """Return the weights that `LEAST_WEIGHTS` lists, and then the bias."""
    network = _network()
    hidden = np.tanh(sum(network[name] * value for name, value in {**measures, "constant": 1}.items()))
    *weights, bias = np.append(hidden, 1) @ network["outputs"]
    return [*(LEAST_WEIGHTS + np.logaddexp(0, weights)).tolist(), float(bias)]


@cache
def _network() -> dict[str, Floats]:
    """Read what `benchmarks.relevance_fit` wrote."""
    return {name: np.array(values) for name, values in json.loads(NETWORK.read_bytes()).items()}
