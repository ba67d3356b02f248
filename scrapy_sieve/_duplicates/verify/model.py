"""The learnt part: weights that tell what a sentence is, and scorers that weigh a pair's measures.

`python -m benchmarks.fit` writes the file. It holds numbers under hashes, and no text.
"""

import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._text.arrays import Positions, constant, mix
from .passage import Passage

MODEL_FILE = Path(__file__).with_name("data") / "model.npz"
SLOT_BITS, TREE_DEPTH = 17, 4
STORY, TURN, NEWS, FRESH = ROWS = range(4)
"""The rows of the weights: story against furniture, a turn of events against rewording and background,
a sentence that a reader would miss against any other that is added, and words that bring news against
words that only paraphrase."""
_FIRST_GLYPH = 0x3040
_BY_STOP, _SLOT_SHIFT = constant(1 << 40), constant(64 - SLOT_BITS)


def slots(passage: Passage) -> Positions:
    """Four slots for each unit: its own, its pair's, the following mark's, and its own by the sentence's end.

    The same words are news before a full stop, and a headline or a link without one.
    """
    keys = np.empty((4, passage.length), np.uint64)
    # Only the shape of a figure says what kind of sentence it stands in.
    keys[0] = np.where(passage.digits, passage.lengths().view(np.uint64), passage.stems)
    followers = passage.followers()
    keys[2] = followers * (followers < _FIRST_GLYPH) + 64
    keys[1] = mix(keys[0])
    keys[1, :-1] += keys[0, 1:] * (passage.breaks[1:-1] == 0)
    keys[3] = keys[0] + (passage.stopped_sentences + _BY_STOP).repeat(passage.sentence_lengths)
    places: Positions = (mix(keys) >> _SLOT_SHIFT).view(np.intp)
    return places


class Scorer:
    """The mean of boosted trees and a small net. The trees find sharp borders, and the net is steadier
    on unusual pairs. Each tree is complete and has 16 leaves, so its tests make a number that names one.
    """

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._measures, self._limits = arrays["measures"].astype(np.intp).ravel(), arrays["limits"].ravel()
        self._leaves = arrays["leaves"].astype(float).ravel()
        self._roots = np.arange(0, len(self._leaves), 1 << TREE_DEPTH)
        inputs, outputs = arrays["inputs"].astype(float), arrays["outputs"].astype(float)
        self._inputs, self._biases = inputs[:-1], inputs[-1]
        self._outputs, self._bias = outputs[:-1], outputs[-1]
        self._offsets = arrays["offsets"].tolist()

    def logit(self, measures: NDArray[np.float32]) -> float:
        tests = np.packbits(measures.take(self._measures) > self._limits, bitorder="little").view("<u2")
        by_trees = np.add.reduce(self._leaves.take(self._roots + _leaf_numbers().take(tests)))
        hidden = damped(measures).dot(self._inputs) + self._biases
        return float(by_trees + np.maximum(0.0, hidden).dot(self._outputs) + self._bias) / 2

    def score(self, measures: NDArray[np.float32], *, is_chinese: bool) -> float:
        """From 0 to 1. Each language's offset puts its default operating point at 0.5."""
        return 0.5 + math.tanh((self.logit(measures) + self._offsets[is_chinese]) / 2) / 2


@cache
def _leaf_numbers() -> NDArray[np.uint8]:
    """Where each outcome of a tree's tests leads. Bit n is node n's, and its children are 2n and 2n + 1."""
    tests, nodes = np.arange(1 << (1 << TREE_DEPTH)), np.ones(1, np.intp)
    for _ in range(TREE_DEPTH):
        nodes = 2 * nodes + (tests >> nodes & 1)
    return (nodes - (1 << TREE_DEPTH)).astype(np.uint8)


def damped(measures: NDArray[np.float32]) -> NDArray[np.float64]:
    values: NDArray[np.float64] = np.copysign(np.log1p(np.abs(measures), dtype=float), measures)
    return values


class Model:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._weights: NDArray[np.int8] = arrays["weights"].T.copy()  # a slot's weights lie together
        self.terms: NDArray[np.float64] = arrays["terms"].astype(float)
        """For each row of the weights: their scale, a bias, and the weight of a full stop."""
        self.scorers = {
            name: Scorer({key.removeprefix(f"{name}_"): array for key, array in arrays.items()})
            for name in ("repost", "summary")
            if f"{name}_offsets" in arrays
        }

    def weigh(self, passage: Passage) -> NDArray[np.int16]:
        """Each row's weight for each unit."""
        sums: NDArray[np.int16] = np.add.reduce(self._weights.take(slots(passage), axis=0), 0, np.int16)
        return sums.T


@cache
def shipped_model() -> Model:
    with np.load(MODEL_FILE) as arrays:
        return Model(dict(arrays))
