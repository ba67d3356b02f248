"""The related and unrelated tables of one language, in the form that scores texts."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..text.analysis import Analyser
from ..text.arrays import Codes
from .terms import Terms, term_ids
from .topic import WordTables


def seed_lift(pull: float) -> float:
    """What seeds add to a text's score, by unit of seed weight. Enough of them outweigh any table."""
    return pull / math.sqrt(1 - pull + 1e-9) if pull > 0 else 0.0


class Tables(NamedTuple):
    """Sorted word ids and their weights: positive in the related table, negative in the unrelated one."""

    ids: Codes
    weights: NDArray[np.float32]
    seed_weight: float

    @classmethod
    def of(cls, listed: WordTables, analyser: Analyser) -> "Tables":
        weights = listed.related | listed.unrelated
        ids, first = np.unique(term_ids(list(weights), analyser), return_index=True)
        return cls(ids, np.array(list(weights.values()), np.float32)[first], listed.seed_weight)

    def spelt(self, spellings: dict[int, str]) -> WordTables:
        """The tables for a topic file, strongest words first."""
        order = (-np.abs(self.weights)).argsort(kind="stable")
        pairs = zip(self.ids[order].tolist(), self.weights[order].tolist(), strict=True)
        weights = {spellings[id_]: round(weight, 3) for id_, weight in pairs}
        return WordTables(
            round(self.seed_weight, 3),
            {word: weight for word, weight in weights.items() if weight > 0},
            {word: weight for word, weight in weights.items() if weight < 0},
        )

    def moves(self, terms: Terms) -> NDArray[np.float32]:
        """How far each term moves its text towards the topic."""
        ids = terms["id"]
        places = self.ids.searchsorted(ids)
        moves: NDArray[np.float32] = self.weights.take(places, mode="clip") * terms["value"]
        moves *= self.ids.take(places, mode="clip") == ids
        return moves
