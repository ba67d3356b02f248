"""Learns a topic's related and unrelated tables from a sample, and how much they count beside its seeds.

The articles that are dense in seeds are the topic's core. The fine groups in which seeds are densest are its
near field, and the coarse ones its wide field. Each gives word weights against the rest of the sample. A
narrow subject is little more than its core, while a broad section is a whole field. A small fitted network
tells how far, from the seeds and the sample.
"""

import json
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._text.analysis import Analyser
from .._text.arrays import Codes
from ..config import Config
from ..config._topics import WordTables
from .contrasts import TermMatrix
from .groups import Groups
from .profiles import Seeds
from .sample import Example
from .terms import term_ids
from .vectors import DIMENSIONS, Floats, WordRows, unit

NETWORK = Path(__file__).with_name("data") / "weights.json"
LEAST_WEIGHTS = np.array([1.0, 0.0, 0.0, 0.0, 1.0, 1.0])
"""Of the rows of `Survey.weights`, and then of the seed score and the likeness."""
# A field's log-odds, by the root of coarse and of fine standing, core score, likeness, seed score and 1.
_FIELDS = {"near": (0, 4.8, 3.2, 4, 2.4, -6.1), "wide": (8, 0, 0, 8, 2.4, -5.3)}
_PERCENTILES = np.array([10, 30, 60, 98])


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


class Survey(NamedTuple):
    """What a sample shows of one topic."""

    weights: Floats
    """A row of word weights from the core, from each field, and from what the groups mean."""
    offsets: Floats
    measures: dict[str, float]


class TableMaker:
    """Makes any number of topics' tables from one sample."""

    def __init__(self, examples: list[Example], vectors: WordRows, config: Config) -> None:
        self._examples = sorted(examples)
        self._matrix = TermMatrix(self._examples, config)
        self.ids, self._vectors = self._matrix.ids, self._matrix.scaled(vectors)
        self._meanings = np.array([e.meaning for e in self._examples], np.float32).reshape(-1, DIMENSIONS)
        self._groups, self._has_meaning = Groups(self._meanings), self._meanings.any(axis=1)
        self._seed_scores = defaultdict[int, Floats](lambda: np.zeros(len(examples), np.float32))
        for row, example in enumerate(self._examples):
            for topic, score in example.seed_scores.items():
                self._seed_scores[topic][row] = score

    def tables(self, topic: int, seeds: Seeds) -> Tables:
        """Learn the tables of the topic with this number."""
        survey = self.survey(topic, seeds)
        *by_row, seed_weight, likeness_weight, bias = _weigh(survey.measures)
        weights = np.array(by_row, np.float32) @ survey.weights
        bias += float(by_row @ survey.offsets)
        listed = self._matrix.strongest(weights)
        # What the words that are left out gave the usual article.
        bias += float(weights * ~listed @ self._matrix.totals) / max(len(self._examples), 1)
        return Tables(self.ids[listed], weights[listed], seed_weight, likeness_weight, bias)

    def survey(self, topic: int, stated: Seeds) -> Survey:
        """Find the core and the fields, and measure them. Each measure starts from a prior."""
        signed, direction = self._seed_scores[topic], stated.direction
        seeds, likeness, count = np.maximum(signed, 0), self._meanings @ direction, len(signed)
        core = self._matrix.contrast(seeds)
        coarse, fine, density, kinship = self._groups.company(seeds, likeness)
        # An article of unknown meaning is in no group, so it stands by its words.
        standings = np.where(self._has_meaning, np.sqrt([coarse, fine]), core.scores.clip(0, 1))
        standing = (standings**2).mean(axis=0)
        signs = np.vstack([standings, core.scores, likeness, seeds, np.ones_like(seeds)])
        mass, known = seeds.sum(), direction.any()
        measures = {
            "size": count / (count + 30),
            "log_size": np.log(count + 8),
            "coherence": np.log(self._matrix.coherence + 0.003),
            "core_size": mass / (mass + 3),
            "core_share": np.log((mass + 0.2) / (count + 10)),
            "seeded_share": np.log((np.count_nonzero(seeds) + 0.5) / (count + 10)),
            "seed_density": (seeds @ seeds + 1) / (mass + 2),
            "core_separation": np.log1p(core.separation),
            "core_overlap": np.log(core.overlap + 0.003),
            "core_coherence": np.log(self._matrix.coherence_of(seeds) + 0.01),
            "core_spread": np.sqrt((core.scores @ core.scores + 0.5) / (count + 5)),
            "mean_likeness": likeness.sum() / (count + 5),
            "alike_share": np.log((np.count_nonzero(likeness > 0.25) + 0.5) / (count + 10)) * known,
            "meaning_known": known,
            "standing_share": np.log((standing.sum() + 0.5) / (count + 5)),
            "fine_share": np.log((fine.sum() + 0.5) / (coarse.sum() + 0.5)),
            "seeds_in_groups": (density @ seeds + 0.2) / (seeds @ seeds + 0.5),
            **_percentiles("density", np.log(density + 0.01), -2.8),
            **_percentiles("kinship", kinship, 0.05),
            **_percentiles("standing", np.log(standing + 0.01), -2.2),
            **stated.measures,
        }
        contrasts, core_meaning = [core], unit(seeds**2 @ self._groups.centred)
        for name, odds in _FIELDS.items():
            # Faint members would cost the most time and tell the least.
            members = np.maximum(1.2 * chances(np.array(odds, np.float32) @ signs) - 0.2, 0) * (signed >= 0)
            contrasts.append(field := self._matrix.contrast(members))
            size, others, reached = members.sum(), 1 - members, chances(8 * field.scores - 4)
            own_meaning = unit(members @ self._groups.centred)
            measures |= {
                f"{name}_share": np.log((size + 0.5) / (count + 10)),
                f"{name}_separation": np.log1p(field.separation),
                f"{name}_overlap": np.log(field.overlap + 0.003),
                f"{name}_reach": (reached @ seeds + 0.5) / (mass + 1),
                f"{name}_likeness": (reached @ likeness + 0.3 * known) / (reached.sum() + 1),
                f"{name}_seeded": (members @ (seeds > 0) + 1) / (size + 2),
                f"{name}_rest_seeded": np.log((others @ (seeds > 0) + 0.3) / (count - size + 5)),
                f"{name}_rest_likeness": others @ likeness / (count - size + 3),
                f"{name}_from_core": np.log(1.02 - own_meaning @ core_meaning),
                f"{name}_like_seeds": own_meaning @ direction,
                f"{name}_core_score": (members @ core.scores + 1) / (size + 2),
                f"{name}_score_of_core": (seeds**2 @ field.scores + 1) / (seeds @ seeds + 1),
            }
        by_meaning = self._vectors @ self._groups.direction(standing)
        mean_by_meaning = by_meaning @ self._matrix.totals / max(count, 1)
        return Survey(
            np.array([*(each.weights for each in contrasts), by_meaning], np.float32),
            np.array([*(each.offset for each in contrasts), -mean_by_meaning]),
            {name: float(value) for name, value in measures.items()},
        )


def _percentiles(name: str, values: Floats, prior: float) -> dict[str, float]:
    chosen = np.sort(np.append(values, prior))[(_PERCENTILES * len(values) + 50) // 100]
    return {f"{name}_{percent}": value for percent, value in zip(_PERCENTILES.tolist(), chosen, strict=True)}


def chances(odds: Floats) -> Floats:
    shares: Floats = 0.5 + 0.5 * np.tanh(odds / 2)
    return shares


def _weigh(measures: dict[str, float]) -> list[float]:
    """Return the weights that `LEAST_WEIGHTS` lists, and then the bias."""
    network = _network()
    hidden = np.tanh(np.dot([*measures.values()], [network[name] for name in measures]) + network["constant"])
    *weights, bias = np.append(hidden, 1) @ network["outputs"]
    return [*(LEAST_WEIGHTS + np.logaddexp(0, weights)).tolist(), float(bias)]


@cache
def _network() -> dict[str, Floats]:
    """Read what `benchmarks.relevance_fit` wrote."""
    return {name: np.array(values) for name, values in json.loads(NETWORK.read_bytes()).items()}
