"""Guesses which texts are on the topic, by grouping them by subject and counting seeds in each group.

Nearly half of the articles on a topic have no seed word, and some on other topics have one. How
dense the seeds are in a text's whole group is a much surer sign.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.floating]

_GROUP_COUNTS = (8, 12, 16)  # one grouping each; their results are averaged
_TEXTS_A_GROUP = 12
_ROUNDS = 7
_SHARPNESS = 170  # how firmly a text joins the group that it is closest to
_ANCHOR = 4  # how firmly seeds hold a text in the first group
_AGAINST = 3  # how many texts with seeds one text with unrelated words cancels


def chances_on_topic(texts: csr_array, pulls: Floats, weights: Floats) -> Floats:
    """How likely each text is to be on the topic. `texts` has a row of unit length for each."""
    signs = np.where(pulls < 0, -_AGAINST, pulls)
    density, standing = np.zeros(len(pulls)), np.zeros(len(pulls))
    for run, count in enumerate(_GROUP_COUNTS):
        members = _group(texts, pulls, weights, min(count, max(4 + run, len(pulls) // _TEXTS_A_GROUP)))
        # A text's worth of the average keeps a tiny group from standing out by chance.
        totals = (weights * signs) @ members + np.average(signs, weights=weights)
        densities = np.maximum(totals / (weights @ members + 1), 1e-9)
        density += members @ densities / len(_GROUP_COUNTS)
        standing += members @ densities / densities.max() / len(_GROUP_COUNTS)
    counted = np.where(pulls < 0, 0, weights)
    odds = (standing / _least_standing(standing, np.sqrt(density * standing), counted)) ** 4
    chances: Floats = odds / (1 + odds)
    return chances


def _least_standing(standing: Floats, seededness: Floats, weights: Floats) -> float:
    """The share of the best group's seed density that a group on the topic needs.

    The figures were tuned on corpora that were from 1.5% to 100% on topic.
    """

    def quantile(values: Floats, share: float) -> float:
        return float(np.quantile(values, share, weights=weights, method="inverted_cdf"))

    # A common topic spreads over several groups, and the seeds suit some of them less than others.
    least = float(np.interp(quantile(seededness, 0.5), [0.01, 0.06], [0.27, 0.06]))
    # Broad seeds turn up everywhere, so more of them is asked for.
    least += 2 * quantile(standing, 0.2)
    # If even the lower third is well seeded, the corpus is on topic, and only a barren group is not.
    lower_third = quantile(seededness, 1 / 3)
    return float(np.interp(lower_third, [0.06, 0.09], [least, lower_third / 4]))


def _group(texts: csr_array, pulls: Floats, weights: Floats, count: int) -> Floats:
    """Soft spherical k-means: how far each text belongs to each group."""
    # The first group starts from the seeds, the second with the unrelated words, the others at random.
    starts = np.random.RandomState(count).randint(1, count, len(pulls))
    members = (np.eye(count)[starts] * (1 - np.abs(pulls))[:, None]).astype(np.float32)
    members[:, 0] = np.maximum(pulls, 0)
    members[:, 1] += np.maximum(-pulls, 0)
    for _ in range(_ROUNDS):
        shares = members * weights[:, None].astype(np.float32)
        centres = texts.T @ shares
        lengths = np.sqrt(np.einsum("wg,wg->g", centres, centres)) + np.float32(1e-6)
        # A text's own part in a centre is left out, or it would never leave the group it started in.
        closeness = (texts @ centres - shares) * (_SHARPNESS / lengths)
        closeness[:, 0] += _ANCHOR * (pulls - 0.2)
        members = np.exp(np.maximum(closeness - closeness.max(axis=1, keepdims=True), -30))
        members /= members.sum(axis=1, keepdims=True)
    return members
