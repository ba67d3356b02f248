"""Weighs each word of a sample by how well it tells a group of the articles from the rest."""

from typing import NamedTuple

import numpy as np

from .._text.arrays import Codes, Flags, Positions, run_bounds, steps
from ..config import Config
from .sample import Example
from .terms import MOST_TERMS, TERM, Terms, order_by
from .vectors import Floats, WordRows

_SMOOTHING = 0.05  # about half of one use
_LEAST_MEMBERSHIP = 0.02
_EXAMPLES_FOR_SCALE = 100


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


class TermMatrix:
    """The terms of a sample, with a row for each example."""

    def __init__(self, examples: list[Example], config: Config) -> None:
        self._config = config
        rows = b"".join(each.terms.ljust(MOST_TERMS * TERM.itemsize, b"\0") for each in examples)
        terms = np.frombuffer(rows, TERM).reshape(-1, MOST_TERMS)
        self.ids, self._words = _numbered(terms)
        self._values = terms["value"].astype(np.float32) * (self._words > 0)
        self._boosts = 1 + np.float32(config.cooccurrence_weight) * terms["with_seed"]
        self.totals = self._by_word(self._values)
        self._roots = np.sqrt(self.totals)
        self._squares = np.vecdot(self._values, self._values)
        shared_part = max(float(self.totals @ self.totals - self._squares.sum()), 0)
        self.coherence = shared_part / (len(examples) ** 2 + 10)
        """The mean cosine of two examples."""
        key_uses, uses = self._by_word(terms["key"] / np.float32(255)), self._by_word(np.sign(self._values))
        self._scales = 1 - config.role_weight + config.role_weight * ((key_uses + 1) / (uses + 2))

    def scaled(self, vectors: WordRows) -> Floats:
        """Return each word's vector, scaled so that an article's words add up to about its meaning."""
        known, rows = vectors.find(self.ids)
        rows = rows * known[:, None]
        sums = self._values[:_EXAMPLES_FOR_SCALE, None] @ rows[self._words[:_EXAMPLES_FOR_SCALE]]
        return rows / np.float32(np.linalg.norm(sums, axis=2).sum() / max(len(sums), 1) + 1e-6)

    def contrast(self, members: Floats) -> Contrast:
        """Weigh each word by its log-odds between a group and the rest. `members` are from 0 to 1."""
        rows = (members > _LEAST_MEMBERSHIP).nonzero()[0]
        words, values, others = self._words[rows], self._values[rows], 1 - members
        inside = values * members[rows, None]
        boosted, unrelated = (
            inside * self._boosts[rows],
            np.maximum(self.totals - self._by_word(inside, words), 0),
        )
        related = self._by_word(boosted, words)
        # Both sides count as the smaller one does, so that a rare word's odds are even.
        sums = float(related.sum()) + 1e-6, float(unrelated.sum()) + 1e-6
        pro_scale, con_scale = (min(sums) / total for total in sums)
        pro, con = related * pro_scale + _SMOOTHING, unrelated * con_scale + _SMOOTHING
        odds = np.log(pro / con)
        scales = self._scales * self.strongest(odds * self._scales)
        weights = odds * scales
        scores = np.vecdot(self._values, weights.take(self._words, mode="wrap"))
        without = (pro.take(words) - boosted * pro_scale) / (con.take(words) - (values - inside) * con_scale)
        scores[rows] = np.vecdot(values, np.log(without) * scales.take(words))

        size, rest = float(members.sum()) + 1e-6, float(others.sum()) + 1e-6
        level = float(scores @ others) / rest
        separation = max(float(scores @ members) / size - level, 0)
        gain = 1 / (separation + 0.5)
        trust = gain * size / (size + 3)  # a few articles say little
        overlap = float(related @ unrelated) / ((size + 0.3) * (rest + 0.3))
        return Contrast(trust * weights, -trust * level, gain * (scores - level), separation, overlap)

    def strongest(self, weights: Floats) -> Flags:
        """Choose the words of each sign that do the most, as many as a table takes."""
        strengths, size = weights * self._roots, self._config.table_size
        if len(weights) <= size:
            return np.not_equal(strengths, 0)
        low, high = (np.partition(strengths, place)[place] for place in (size, -size - 1))
        chosen: Flags = (strengths < min(low, 0)) | (strengths > max(high, 0))
        return chosen

    def coherence_of(self, members: Floats) -> float:
        """Return the mean cosine of two articles of a group."""
        rows = members.nonzero()[0]
        centre = self._by_word(self._values[rows] * members[rows, None], self._words[rows])
        pairs = members.sum() ** 2 - members @ members + 1
        return max(float((centre @ centre - members**2 @ self._squares) / pairs), 0)

    def _by_word(self, values: Floats, words: Positions | None = None) -> Floats:
        """Sum one value for each term by word: over these words, or else over the whole sample."""
        sums = np.zeros(len(self.ids), np.float32)
        np.add.at(sums, (self._words if words is None else words).ravel(), values.ravel())
        return sums


def _numbered(terms: Terms) -> tuple[Codes, Positions]:
    """Return the sorted ids of the words, and each term's place among them."""
    ids, words = terms["id"].ravel(), np.empty(terms.size, np.intp)
    order = order_by(ids)
    runs = run_bounds(ids[order])
    distinct = ids[order[runs[:-1]]]
    # Word 0 fills the rows, and stands for the words that only one example has.
    shared = (steps(runs) > 1) & (distinct > 0)
    words[order] = (shared.cumsum() * shared).repeat(steps(runs))
    return np.insert(distinct[shared], 0, 0), words.reshape(terms.shape)
