"""Guesses which texts are on the topic, by grouping them by subject and counting seeds in each group.

Nearly half of the articles on a topic have no seed word, and some on other topics have one. How
dense the seeds are in a text's whole group is a much surer sign.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..text.arrays import owners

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
    plain_kinship: Floats
    """The same, where words that the whole corpus shares count in full."""


def chances_on_topic(texts: csr_array, pulls: Floats, weights: Floats) -> Floats:
    """How likely each text is to be on the topic. `texts` has a row of word values for each."""
    distinct = _distinctive(texts)
    signs = np.where(pulls < 0, -_AGAINST, pulls)
    core = (weights * np.maximum(pulls, 0) ** 2).astype(np.float32)
    runs = []
    for run, count in enumerate(_GROUP_COUNTS):
        members = _group(distinct, pulls, weights, min(count, max(4 + run, len(pulls) // _TEXTS_A_GROUP)))
        shares = members * weights[:, None].astype(np.float32)
        # A text's worth of the average keeps a tiny group from standing out by chance.
        densities = (signs @ shares + np.average(signs, weights=weights)) / (shares.sum(axis=0) + 1)
        densities = np.maximum(densities, 1e-9)
        kinships = [_cosines(matrix, shares, core) for matrix in (distinct, texts)]
        runs.append(np.array([densities, densities / densities.max(), *kinships]) @ members.T)
    company = _Company(*np.mean(runs, axis=0))
    odds = (company.standing / _least_standing(company, pulls, weights)) ** 4
    chances: Floats = odds / (1 + odds)
    return chances


def _least_standing(company: _Company, pulls: Floats, weights: Floats) -> Floats:
    """The standing that each text needs. The figures were tuned on corpora from 1.5% to 100% on topic."""

    def quantile(values: Floats, share: float) -> float:
        return float(np.quantile(values, share, weights=weights, method="inverted_cdf"))

    seededness = np.sqrt(company.density * company.standing)
    middle = quantile(seededness, 0.5)
    # A common topic spreads over several groups, and the seeds suit some of them less than others.
    # Broad seeds turn up even in the lowest groups, so more of them is asked for.
    least = np.interp(middle, [0.01, 0.06], [0.25, 0.12]) + 2 * quantile(company.standing, 0.2)
    # Where most texts are off the topic, they show how little a group can have in common with it.
    kinship = np.clip(company.kinship / (3 * quantile(company.kinship, 0.1)), 0.01, 1.5)
    least = np.minimum(0.7, least / kinship ** np.interp(middle, [0.05, 0.1], [2, 0]))
    # The corpus is on the topic if even its lower third is well seeded, or if seeds are fairly common and
    # that third is akin to them. Then only the user's unrelated words can put a group off it.
    lower_third = quantile(seededness, 1 / 3)
    unity = quantile(company.plain_kinship, 1 / 3) * np.average(pulls > 0, weights=weights) ** 0.5
    doubt = 1 + 40 / len(weights)  # a small sample gets the benefit of it
    on_topic = max(
        np.interp(lower_third * doubt, [0.06, 0.09], [0, 1]), np.interp(unity * doubt, [0.13, 0.17], [0, 1])
    )
    blended: Floats = (1 - on_topic) * least + 1e-4
    return blended


def _distinctive(texts: csr_array) -> csr_array:
    """Rows of unit length, in which a word that most of the texts use says little."""
    rarity = np.log1p(texts.shape[0] / np.bincount(texts.indices)).astype(np.float32)
    values = texts.data * rarity.take(texts.indices)
    rows = owners(texts.indptr)
    values /= np.sqrt(np.bincount(rows, values * values)).take(rows)
    return csr_array((values, texts.indices, texts.indptr), texts.shape)


def _cosines(texts: csr_array, shares: Floats, core: Floats) -> Floats:
    """How like each group's centre is to that of the core texts."""
    centres, lengths = _centres(texts, np.column_stack([core, shares]))
    cosines: Floats = centres[:, 0] @ centres[:, 1:] / (lengths[0] * lengths[1:]) + 1e-9
    return cosines


def _centres(texts: csr_array, shares: Floats) -> tuple[Floats, Floats]:
    """A column for each group with the sum of its texts, and the length of each column."""
    centres: Floats = texts.T @ shares
    return centres, np.sqrt(np.einsum("wg,wg->g", centres, centres)) + np.float32(1e-6)


def _group(texts: csr_array, pulls: Floats, weights: Floats, count: int) -> Floats:
    """Soft spherical k-means: how far each text belongs to each group."""
    # The first group starts from the seeds, the second with the unrelated words, the others at random.
    starts = np.random.RandomState(count).randint(1, count, len(pulls))
    members: Floats = (np.eye(count)[starts] * (1 - np.abs(pulls))[:, None]).astype(np.float32)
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
