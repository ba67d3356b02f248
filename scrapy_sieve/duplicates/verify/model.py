"""The learnt part: weights that tell what a sentence is, and trees that weigh a pair's measures.

`python -m benchmarks.fit` writes the file. It holds numbers under hashes, and no text.
"""

import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...text.arrays import Positions, mix, steps
from ...text.folding import DIGIT
from .passage import Passage

MODEL_FILE = Path(__file__).with_name("data") / "model.npz"
SLOT_BITS = 17
STORY, TURN, FRESH = range(3)
"""The rows of the weights: story against furniture, a turn of events against rewording and background,
and words that bring news against words that only paraphrase."""
_FIRST_GLYPH = 0x3040


def slots(passage: Passage) -> Positions:
    """Four slots for each unit: its own, its pair's, the following mark's, and its own by the sentence's end.

    The same words are news before a full stop, and a headline or a link without one.
    """
    keys = np.empty((4, passage.length), np.uint64)
    # Only the shape of a figure says what kind of sentence it stands in.
    keys[0] = np.where(
        passage.kinds == DIGIT, (passage.ends - passage.starts).astype(np.uint64), passage.stems
    )
    followers = passage.followers()
    keys[2] = followers * (followers < _FIRST_GLYPH) + 64
    keys[1] = mix(keys[0])
    keys[1, :-1] += keys[0, 1:] * (passage.breaks[1:-1] == 0)
    sentences = passage.sentences
    keys[3] = keys[0] + passage.full_stops.take(sentences[1:]).repeat(steps(sentences)) + np.uint64(1 << 40)
    return (mix(keys) >> np.uint64(64 - SLOT_BITS)).view(np.intp)


class Trees:
    """Complete trees of one depth, a row each, so that all are walked at once."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]], name: str) -> None:
        self._measures = arrays[f"{name}_measures"].astype(np.intp).ravel()
        self._limits, leaves = arrays[f"{name}_limits"].ravel(), arrays[f"{name}_leaves"]
        self._leaves, self._depth = leaves.ravel(), leaves.shape[1].bit_length() - 1
        self._roots = np.arange(len(leaves)) * leaves.shape[1]
        self._offsets = arrays[f"{name}_offsets"].tolist()

    def score(self, measures: NDArray[np.float32], *, is_chinese: bool) -> float:
        """From 0 to 1. Each language's offset puts its default operating point at 0.5."""
        above = measures.take(self._measures) > self._limits
        nodes = np.ones(len(self._roots), np.intp)  # node n has the children 2n and 2n + 1
        for _ in range(self._depth):
            nodes += nodes + above.take(self._roots + nodes)
        logit = float(self._leaves.take(self._roots + nodes - (1 << self._depth)).sum(dtype=float))
        return 1 / (1 + math.exp(-logit - self._offsets[is_chinese]))


class Model:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.weights: NDArray[np.int8] = arrays["weights"]
        self.scales, self.biases, self.full_stops = arrays["terms"].astype(float)
        self._arrays = arrays

    @cache  # noqa: B019
    def trees(self, name: str) -> Trees:
        return Trees(self._arrays, name)


@cache
def shipped_model() -> Model:
    with np.load(MODEL_FILE) as arrays:
        return Model(dict(arrays))
