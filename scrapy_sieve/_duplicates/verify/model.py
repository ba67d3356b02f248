"""The learnt part: a few small networks that weigh each added sentence, and then the pair.

`python -m training` writes their file, which holds numbers and no text. Inputs and weights are multiples
of small powers of two, so every sum is exact and a score is the same in any batch, in any order of adding.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._text.arrays import Positions, Shares, steps
from .measures import Columns, Terms

MODEL_FILE = Path(__file__).with_name("data") / "model.npz"
WEIGHT_STEP, VALUE_STEP = 2.0**-12, 2.0**-10
_MOST_NOVELTY, _LEAST_OVERLAP = 0.46, 0.3


class Logits(NamedTuple):
    copy: Shares
    """By pair."""
    news: Shares
    """By sentence: that a reader would miss it."""
    furniture: Shares


class Model:
    """The layers have a first axis for the networks, whose answers are averaged. Their last row is a bias."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.arrays = dict(arrays)
        self._words = self.arrays["words"]
        self._layers = {
            name: (layer[:, :-1] * WEIGHT_STEP, layer[:, -1:] * WEIGHT_STEP)
            for name, layer in self.arrays.items()
            if name.endswith(("_hidden", "_output"))
        }

    def weigh(self, pairs: Shares, sentences: Shares, bounds: Positions, terms: Terms) -> Logits:
        """From the parts of Measures, with their columns stacked."""
        signs = self._network("sentence", np.concatenate((sentences, self._wording(terms)), 1))
        evidence = np.maximum(signs, 0)
        strongest, total = _by_part(np.maximum, evidence, bounds), damped(_by_part(np.add, evidence, bounds))
        copy = self._network("pair", np.concatenate((pairs[None].repeat(len(signs), 0), strongest, total), 2))
        news, furniture = np.add.reduce(signs[:, :, :2]).T / len(signs)
        return Logits(np.add.reduce(copy)[:, 0] / len(copy), news, furniture)

    def threshold(self, pair: Mapping[str, float], *, is_reworded: bool) -> float:
        """Return the logit that scores 0.5 for a pair with these measures."""
        row = (1 if pair["has_headline"] else 2) if is_reworded else 0
        return float(self.arrays["thresholds"][row, int(pair["glyphs_share"] > 0.5)])

    def _wording(self, terms: Terms) -> Shares:
        sums = _by_part(np.add, self._words.take(terms.rows, 0).astype(np.int32)[None], terms.bounds)[0]
        return _rounded(sums * self.arrays["word_scale"] / np.sqrt(1 + steps(terms.bounds))[:, None])

    def _network(self, name: str, inputs: Shares) -> Shares:
        weights, biases = self._layers[f"{name}_hidden"]
        hidden = _rounded(np.maximum(inputs @ weights + biases, 0))
        weights, biases = self._layers[f"{name}_output"]
        return _rounded(hidden @ weights + biases)


@cache
def shipped_model() -> Model:
    with np.load(MODEL_FILE) as arrays:
        return Model(arrays)


def is_hopeless(pair: Mapping[str, float]) -> bool:
    """Whether so much is new that no copy has been seen there. The model is not fitted on such pairs."""
    return not pair["words"] or (pair["novelty_share"] > _MOST_NOVELTY and pair["overlap"] < _LEAST_OVERLAP)


def stacked(columns: Columns) -> Shares:
    """Return measures as the networks take them: a row for each pair or sentence."""
    return damped(np.array([*columns.values()], float)).T


def damped(values: Shares) -> Shares:
    return _rounded(np.copysign(np.log1p(np.abs(values)), values))


def _rounded(values: Shares) -> Shares:
    rounded: Shares = np.rint(values / VALUE_STEP) * VALUE_STEP
    return rounded


def _by_part(operation: np.ufunc, values: NDArray[Any], bounds: Positions) -> NDArray[Any]:
    """Reduce the parts of the middle axis. An empty part gives zeros."""
    filled = steps(bounds).nonzero()[0]
    reduced = np.zeros((len(values), len(bounds) - 1, values.shape[2]), values.dtype)
    reduced[:, filled] = operation.reduceat(values, bounds[filled], 1, values.dtype)
    return reduced
