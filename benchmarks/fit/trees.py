"""Fits the trees that weigh a pair's measures, and scores every pair by trees that have not seen it."""

from collections.abc import Sequence

import lightgbm
import numpy as np

from scrapy_sieve.duplicates.verify import Evidence
from scrapy_sieve.duplicates.verify.decision import objection
from scrapy_sieve.duplicates.verify.measures import UNKNOWN

from .pairs import Pair
from .streams import FOLDS

DEPTH, COUNT = 4, 250
_SIGNS_OF_COPYING = {"overlap", "containment", "unit_coverage", "recall", "opening_recall", "lead_recall"}
_EITHER = {"glyphs", "size", "weight", "old_size", "length_ratio", "old_overlap", "run_length"}
_EITHER |= {"lead_uncopied", "title_novelty", "same_site"}
# Pairs that were made up, or labelled by overlap alone, count for less than those that were read.
_WEIGHTS = {
    **dict.fromkeys(("spliced turn", "trimmed"), 0.15),
    **dict.fromkeys(("lead", "added turn", "spun"), 0.25),
    **dict.fromkeys(("excerpt", "template", "same layout", "copy with a turn", "cut digest"), 0.3),
    **dict.fromkeys(("digest", "first digest", "repost"), 0.7),
    **dict.fromkeys(("rewritten-summary", "summary"), 1.5),
    "added furniture": 0.45,
}
_PARAMETERS = {
    "objective": "binary",
    "learning_rate": 0.06,
    "max_depth": DEPTH,
    "num_leaves": 1 << DEPTH,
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
    if pair.kind.startswith("near"):
        # The trees need not find the news that an exact check keeps, and the smaller streams count for more.
        weight *= (0.5 if not pair.is_copy and objection(evidence) else 1) * (
            1 if pair.stream == "zh-crawl" else 3
        )
    return weight


def fit(pairs: Sequence[tuple[Pair, Evidence]]) -> tuple[list[dict[str, np.ndarray]], np.ndarray]:
    """The trees without each fold and then with all, and each pair's cross-validated logit."""
    names = list(pairs[0][1].measures)
    values = np.array([list(evidence.measures.values()) for _, evidence in pairs], np.float32)
    labels, folds = np.array([(pair.is_copy, pair.fold) for pair, _ in pairs]).T
    weights = np.array([_weight(*pair) / 2 for pair in pairs])
    # Each pair is also shown without its title and time, and on any site, as many crawls give it.
    bare = values.copy()
    for name, value in {**UNKNOWN, "same_site": np.random.default_rng(0).random(len(pairs)) < 0.5}.items():
        bare[:, names.index(name)] = value
    # Any other measure is of something added, and more of it must never raise the score.
    directions = [1 if name in _SIGNS_OF_COPYING else 0 if name in _EITHER else -1 for name in names]

    def trained(used: np.ndarray) -> lightgbm.Booster:
        shown = np.vstack((values[used], bare[used]))
        data = lightgbm.Dataset(shown, np.tile(labels[used], 2), weight=np.tile(weights[used], 2))
        return lightgbm.train({**_PARAMETERS, "monotone_constraints": directions}, data, COUNT)

    logits, by_fold = np.zeros(len(pairs)), []
    for fold in range(FOLDS):
        booster = trained(folds != fold)
        logits[folds == fold] = booster.predict(values[folds == fold], raw_score=True)
        by_fold.append(_as_arrays(booster))
    return [*by_fold, _as_arrays(trained(folds >= 0))], logits


def _as_arrays(booster: lightgbm.Booster) -> dict[str, np.ndarray]:
    shape = booster.num_trees(), 1 << DEPTH
    measures, limits, leaves = (
        np.zeros(shape, np.uint8),
        np.zeros(shape, np.float32),
        np.zeros(shape, np.float32),
    )

    def place(tree: int, number: int, node: dict) -> None:
        """A leaf above the last level is copied down to it."""
        if number >= 1 << DEPTH:
            leaves[tree, number - (1 << DEPTH)] = node["leaf_value"]
            return
        measures[tree, number], limits[tree, number] = node.get("split_feature", 0), node.get("threshold", 0)
        place(tree, 2 * number, node.get("left_child", node))
        place(tree, 2 * number + 1, node.get("right_child", node))

    for tree, dumped in enumerate(booster.dump_model()["tree_info"]):
        place(tree, 1, dumped["tree_structure"])
    return {"measures": measures, "limits": limits, "leaves": leaves}
