"""Guesses which texts are on the topic, by grouping them by subject and counting seeds in each group.

Nearly half of the articles on a topic have no seed word, and some on other topics have one. How
dense the seeds are in a text's whole group is a much surer sign.
"""

from typing import NamedTuple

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


class _Company(NamedTuple):
    """For each text, what its groups are like."""

    density: Floats
    """Of seeds."""
    standing: Floats
    """That density as a share of the best group's."""
    kinship: Floats
    """How like the group's words are to those of the texts that are densest in seeds."""


def chances_on_topic(texts: csr_array, pulls: Floats, weights: Floats) -> Floats:
    """How likely each text is to be on the topic. `texts` has a row of unit length for each."""
    counts = [min(count, max(4 + n, len(pulls) // _TEXTS_A_GROUP)) for n, count in enumerate(_GROUP_COUNTS)]
    runs = [_company(_group(texts, pulls, weights, count), texts, pulls, weights) for count in counts]
    company = _Company(*np.mean(runs, axis=0))
    odds = (company.standing / _least_standing(company, weights)) ** 4
    chances: Floats = odds / (1 + odds)
    return chances


def _company(members: Floats, texts: csr_array, pulls: Floats, weights: Floats) -> _Company:
    signs = np.where(pulls < 0, -_AGAINST, pulls)
    # A text's worth of the average keeps a tiny group from standing out by chance.
    totals = (weights * signs) @ members + np.average(signs, weights=weights)
    densities = np.maximum(totals / (weights @ members + 1), 1e-9)
    centres, lengths = _centres(texts, members * weights[:, None].astype(np.float32))
    core = texts.T @ (weights * np.maximum(pulls, 0) ** 2).astype(np.float32)
    density = members @ densities
    return _Company(density, density / densities.max(), members @ (core @ centres / lengths) + 1e-9)


def _least_standing(company: _Company, weights: Floats) -> Floats:
    """The standing that each text needs. The figures were tuned on corpora from 1.5% to 100% on topic."""

    def quantile(values: Floats, share: float) -> float:
        return float(np.quantile(values, share, weights=weights, method="inverted_cdf"))

    seededness = np.sqrt(company.density * company.standing)
    middle = quantile(seededness, 0.5)
    # A common topic spreads over several groups, and the seeds suit some of them less than others.
    # Broad seeds turn up even in the lowest groups, so more of them is asked for.
    least = np.interp(middle, [0.01, 0.06], [0.27, 0.06]) + 2 * quantile(company.standing, 0.2)
    # Where most texts are off the topic, they show how little a group can have in common with it.
    kinship = np.clip(company.kinship / (2.8 * quantile(company.kinship, 0.1)), 0.01, 1.5)
    least = np.minimum(0.7, least / kinship ** np.interp(middle, [0.05, 0.1], [2, 0]))
    # If even the lower third is well seeded, the corpus is on the topic and only a barren group is not.
    # A small sample gets the benefit of the doubt.
    lower_third = quantile(seededness, 1 / 3)
    on_topic = np.interp(lower_third * (1 + 40 / len(weights)), [0.06, 0.09], [0, 1])
    blended: Floats = (1 - on_topic) * least + on_topic * lower_third / 5
    return blended


def _centres(texts: csr_array, shares: Floats) -> tuple[Floats, Floats]:
    """A column for each group with the sum of its texts, and the length of each column."""
    centres = texts.T @ shares
    return centres, np.sqrt(np.einsum("wg,wg->g", centres, centres)) + np.float32(1e-6)


def _group(texts: csr_array, pulls: Floats, weights: Floats, count: int) -> Floats:
    """Soft spherical k-means: how far each text belongs to each group."""
    # The first group starts from the seeds, the second with the unrelated words, the others at random.
    starts = np.random.RandomState(count).randint(1, count, len(pulls))
    members = (np.eye(count)[starts] * (1 - np.abs(pulls))[:, None]).astype(np.float32)
    members[:, 0] = np.maximum(pulls, 0)
    members[:, 1] += np.maximum(-pulls, 0)
    for _ in range(_ROUNDS):
        shares = members * weights[:, None].astype(np.float32)
        centres, lengths = _centres(texts, shares)
        # A text's own part in a centre is left out, or it would never leave the group it started in.
        closeness = (texts @ centres - shares) * (_SHARPNESS / lengths)
        closeness[:, 0] += _ANCHOR * (pulls - 0.2)
        members = np.exp(np.maximum(closeness - closeness.max(axis=1, keepdims=True), -30))
        members /= members.sum(axis=1, keepdims=True)
    return members
