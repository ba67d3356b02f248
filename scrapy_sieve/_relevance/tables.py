"""The related and unrelated tables: how they are learnt from a guess at the topic, and how they score."""

from typing import NamedTuple

import numpy as np

from .._text.analysis import Analyser
from .._text.arrays import Codes, Flags, Positions
from ..config import Config
from ..config._topics import WordTables
from .sample import TermGrid
from .subjects import chances
from .terms import term_ids
from .vectors import Floats

_FEWEST_EXAMPLES = 2  # on the topic, and off it
_SPREAD = 5.0  # log-odds between the usual article on the topic and the usual one off it
_HALF_TRUST = 10  # examples on the topic, at which the tables count as much as the meaning of the seeds
_SMOOTHING = 0.05  # about half of one use
_COST_OF_A_LOSS = 1.7  # of an article on the topic, against that of keeping one that is off it
_NEIGHBOURS, _NEIGHBOUR_WEIGHT = 4, 0.7  # in times the topic's examples, and in times the whole sample
_NEAR_EXAMPLES, _FAR_EXAMPLES = 100, 200


class Tables(NamedTuple):
    """One topic's word ids and weights: positive in the related table, negative in the unrelated one."""

    ids: Codes = np.zeros(0, np.uint32)
    weights: Floats = np.zeros(0, np.float32)
    seed_weight: float = 0.0
    likeness_weight: float = 1.0
    rarity: float = 0.0

    @classmethod
    def of(cls, listed: WordTables, analyser: Analyser) -> "Tables":
        by_word = listed.related | listed.unrelated
        ids, first = np.unique(term_ids(list(by_word), analyser), return_index=True)
        weights = np.array(list(by_word.values()), np.float32)[first]
        return cls(ids, weights, listed.seed_weight, listed.likeness_weight, listed.rarity)

    def spelt(self, spellings: dict[int, str]) -> WordTables:
        """The tables for a topic file, strongest words first."""
        order = (-np.abs(self.weights)).argsort(kind="stable")
        pairs = zip(self.ids[order].tolist(), self.weights[order].tolist(), strict=True)
        weights = {spellings[id_]: round(weight, 3) for id_, weight in pairs}
        return WordTables(
            round(self.seed_weight, 3),
            {word: weight for word, weight in weights.items() if weight > 0},
            {word: weight for word, weight in weights.items() if weight < 0},
            round(self.likeness_weight, 3),
            round(self.rarity, 3),
        )


def seed_lift(pull: Floats | float) -> Floats | float:
    """What seeds add to a score, by unit of seed weight. Enough of them outweigh any table."""
    return pull * (pull > 0) / (1 - pull + 1e-6) ** 0.5


class TableMaker:
    """Makes any number of topics' tables from one sample."""

    def __init__(self, grid: TermGrid, weights: Floats, config: Config) -> None:
        self._grid, self._weights, self._config = grid, weights, config
        self._totals = grid.by_word(grid.values * weights[:, None])
        key_shares = (grid.by_word(grid.key_shares) + 1) / (grid.by_word() + 2)
        self._scales = 1 - config.role_weight + config.role_weight * key_shares

    def tables(self, guess: Floats, pulls: Floats, rarity: float) -> Tables:
        """`guess` has the log-odds that each example is on the topic. With too few, no word is listed."""
        unlearnt = Tables(rarity=rarity)
        found = int(np.count_nonzero(guess > 0))
        if (fewer := min(found, len(guess) - found)) < _FEWEST_EXAMPLES:
            return unlearnt
        rows, weights = self._telling_rows(guess, found)
        on = weights * chances(guess[rows])
        off, pulls, words = weights - on, pulls[rows], self._grid.words[rows]
        if not self._grid.values[rows][on > off].any() or not self._grid.values[rows][on < off].any():
            return unlearnt
        odds, held_out_odds, evidence = self._log_odds(rows, on / weights)
        listed = _strongest(odds * np.sqrt(evidence), self._config.table_size)
        scaled = self._grid.values[rows] * (self._scales * listed)[words]
        scores = np.vecdot(scaled, held_out_odds)

        def contrast(values: Floats) -> float:
            return float(values @ on / on.sum() - values @ off / off.sum())

        if contrast(scores) <= 0:
            return unlearnt
        gain = _SPREAD / contrast(scores)
        # A seed with two meanings is as common off the topic as on it, and so earns no weight of its own.
        seeded = np.maximum(pulls, 0)
        seed_weight = max(0, contrast(seeded)) / float(seeded @ on / on.sum() + 1e-9)
        border = _border(
            (scores + seed_weight * seed_lift(pulls) / gain) / (scaled.sum(axis=1) + 1e-9), on, off
        )
        trust = fewer / (fewer + _HALF_TRUST)
        # With the border taken out of each weight, an article of any length is on the topic over 0.
        final = (trust * gain * self._scales * (odds - border))[listed]
        return Tables(self._grid.ids[listed], final, trust * seed_weight, 1 - trust, rarity)

    def _telling_rows(self, guess: Floats, found: int) -> tuple[Positions, Floats]:
        """The examples on and near the topic, and a few that stand for the rest, with their weights."""
        order, near = (-guess).argsort(kind="stable"), _NEIGHBOURS * found + _NEAR_EXAMPLES
        step = max(1, (len(guess) - near) // _FAR_EXAMPLES)
        rows = np.concatenate([order[:near], order[near::step]])
        weights = self._weights[rows]
        weights[near:] *= step
        return rows, weights

    def _log_odds(self, rows: Positions, chance: Floats) -> tuple[Floats, Floats, Floats]:
        """Each word's log-odds for the topic; each term's, without its own example; and each word's use."""
        grid, words = self._grid, self._grid.words[rows]
        whole = grid.values[rows] * self._weights[rows, None]
        related = whole * chance[:, None]
        unrelated, con = whole - related, np.maximum(self._totals - grid.by_word(related, rows), 0)
        # The topic's nearest neighbours count extra against it, since they are what it is mistaken for.
        near = round(_NEIGHBOURS * float(chance.sum())) + 1
        extra = unrelated[:near] * (_NEIGHBOUR_WEIGHT * len(self._weights) / near)
        con += grid.by_word(extra, rows[:near])
        unrelated[:near] += extra
        related *= 1 + self._config.cooccurrence_weight * grid.with_seed[rows]
        pro = grid.by_word(related, rows)
        # Both sides count as the smaller one does, so that a rare word's odds are even.
        pro_scale, con_scale = (min(pro.sum(), con.sum()) / side.sum() for side in (pro, con))
        pro, con = pro * pro_scale + _SMOOTHING, con * con_scale + _SMOOTHING
        held_out = np.log((pro[words] - related * pro_scale) / (con[words] - unrelated * con_scale))
        return np.log(pro / con), held_out, pro + con


def _strongest(strengths: Floats, size: int) -> Flags:
    chosen = np.ones(len(strengths), bool)
    if len(strengths) > 2 * size:
        chosen[strengths.argpartition([size, -size])[size:-size]] = False
    chosen[0] = False
    return chosen


def _border(levels: Floats, on: Floats, off: Floats) -> float:
    """The level under which dropping does the most good."""
    order = levels.argsort(kind="stable")
    last = (_COST_OF_A_LOSS * on - off)[order].cumsum().argmin()
    return float(levels[order[last : last + 2]].mean())
