"""Fits the trees and the net that weigh a pair's measures."""

import warnings
from collections.abc import Sequence

import lightgbm
import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from scrapy_sieve._duplicates.verify import Evidence
from scrapy_sieve._duplicates.verify.measures import UNKNOWN
from scrapy_sieve._duplicates.verify.model import TREE_DEPTH, damped

from .pairs import Pair
from .streams import FOLDS

COUNT = 200
_NETS = 6
_SIGNS_OF_COPYING = {"overlap", "containment", "unit_coverage", "recall", "opening_recall", "lead_recall"}
_SIGNS_OF_COPYING |= {"known_figures"}
_EITHER = {"glyphs", "size", "weight", "old_size", "length_ratio", "old_overlap", "run_length"}
_EITHER |= {"lead_uncopied", "title_novelty", "same_site"}
# Pairs that were made up, or labelled by overlap alone, count for less than those that were read.
_WEIGHTS = {
    **dict.fromkeys(("lead", "spun", "trimmed"), 0.27),
    **dict.fromkeys(("excerpt", "template", "same layout", "copy with a turn", "cut digest"), 0.3),
    **dict.fromkeys(("digest", "first digest", "repost"), 0.7),
    **dict.fromkeys(("rewritten-summary", "summary"), 1.5),
    "spliced turn": 0.15,
    "added turn": 0.35,
    "added furniture": 0.45,
}
_PARAMETERS = {
    "objective": "binary",
    "learning_rate": 0.07,
    "max_depth": TREE_DEPTH,
    "num_leaves": 1 << TREE_DEPTH,
    "min_sum_hessian_in_leaf": 1,
    "feature_fraction": 0.2,
    "bagging_fraction": 0.7,
    "bagging_freq": 1,
    "lambda_l2": 5,
    "max_bin": 63,
    "use_missing": False,
    "deterministic": True,
    "num_threads": 1,
    "verbose": -1,
}


def _weight(pair: Pair, evidence: Evidence) -> float:
    weight = _WEIGHTS.get(pair.kind, 1.0)
    if pair.was_read:
        # The model need not find the news that an exact check keeps, and the smaller streams count for more.
        weight *= (0.5 if not pair.is_copy and evidence.objection else 1) * (
            1 if pair.stream.endswith("crawl") else 3
        )
    return weight


def fit(pairs: Sequence[tuple[Pair, Evidence]]) -> list[dict[str, np.ndarray]]:
    """A scorer's arrays without each fold, and then with all."""
    names = list(pairs[0][1].measures)
    values = np.array([list(evidence.measures.values()) for _, evidence in pairs], np.float32)
    # Each pair is also shown without its title and time, and on any site, as many crawls give it.
    bare = values.copy()
    for name, value in {**UNKNOWN, "same_site": np.random.default_rng(0).random(len(pairs)) < 0.5}.items():
        bare[:, names.index(name)] = value
    values = np.vstack((values, bare))
    labels, folds = np.tile(np.array([(pair.is_copy, pair.fold) for pair, _ in pairs]).T, 2)
    weights = np.tile([_weight(*pair) / 2 for pair in pairs], 2)
    # Any other measure is of something added, and more of it must never raise the trees' score.
    directions = [1 if name in _SIGNS_OF_COPYING else 0 if name in _EITHER else -1 for name in names]
    fitted = []
    for fold in range(FOLDS + 1):
        shown = values[folds != fold], labels[folds != fold], weights[folds != fold]
        data = lightgbm.Dataset(*shown[:2], weight=shown[2])
        booster = lightgbm.train({**_PARAMETERS, "monotone_constraints": directions}, data, COUNT)
        fitted.append(_as_arrays(booster) | _net(*shown))
    return fitted


def _net(values: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> dict[str, np.ndarray]:
    """The mean of a few nets, as one that takes the measures unscaled. Biases are the last rows."""
    warnings.simplefilter("ignore", ConvergenceWarning)  # stopping early keeps the nets smooth
    scaler = StandardScaler().fit(damped(values))
    nets = [
        MLPClassifier((24,), alpha=0.1, max_iter=20, learning_rate_init=0.003, random_state=seed).fit(
            scaler.transform(damped(values)), labels, sample_weight=weights
        )
        for seed in range(_NETS)
    ]
    inputs = np.hstack([net.coefs_[0] for net in nets]) / scaler.scale_[:, None]
    biases = np.hstack([net.intercepts_[0] for net in nets]) - scaler.mean_ @ inputs
    outputs = np.hstack([*(net.coefs_[1][:, 0] for net in nets), sum(net.intercepts_[1] for net in nets)])
    return {"inputs": np.vstack((inputs, biases)).astype("f4"), "outputs": (outputs / _NETS).astype("f4")}


def _as_arrays(booster: lightgbm.Booster) -> dict[str, np.ndarray]:
    shape = booster.num_trees(), 1 << TREE_DEPTH
    measures, limits, leaves = (
        np.zeros(shape, np.uint8),
        np.zeros(shape, np.float32),
        np.zeros(shape, np.float32),
    )

    def place(tree: int, number: int, node: dict) -> None:
        """A leaf above the last level is copied down to it."""
        if number >= 1 << TREE_DEPTH:
            leaves[tree, number - (1 << TREE_DEPTH)] = node["leaf_value"]
            return
        measures[tree, number], limits[tree, number] = node.get("split_feature", 0), node.get("threshold", 0)
        place(tree, 2 * number, node.get("left_child", node))
        place(tree, 2 * number + 1, node.get("right_child", node))

    for tree, dumped in enumerate(booster.dump_model()["tree_info"]):
        place(tree, 1, dumped["tree_structure"])
    return {"measures": measures, "limits": limits, "leaves": leaves}
