"""Guesses which texts are on the topic, by grouping them by subject and counting seeds in each group.

Half of the articles on a topic have no seed word, and some on other topics have one. The share of
a whole group that has them is a much surer sign than any one text's.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.floating]

P = dict(runs=3,rounds=6,beta=150,anchor=6,cut=.2,steep=3,kmin=8,kmax=24,kk=1.2,lo=.2,hi=.36,low=.025,per=12,prior=1,df=2,
  sm=.05,bonus=1.5,cost=1.3,gain=5,mid=0,size=3000)


def chances_on_topic(texts: csr_array, pulls: Floats, weights: Floats) -> Floats:
    """For each row of word values, how likely it is to be on the topic."""
    dense = np.maximum(pulls, 0)
    count = int(np.clip(P['kk'] / np.average(dense, weights=weights), P['kmin'], P['kmax']))
    count = min(count, max(3, len(pulls) // P['per']))
    members = _group(texts, pulls, weights, count)

    def group_means(values: Floats) -> Floats:
        totals = np.einsum("trg,t->rg", members, weights * values) + P['prior']*np.average(values, weights=weights)
        return totals / (np.einsum("trg,t->rg", members, weights) + P['prior'])

    def by_text(values: Floats) -> Floats:
        return np.einsum("trg,rg->t", members, values) / P['runs']

    density = np.maximum(group_means(dense - 3 * (pulls < 0)), 0)
    relative = by_text(density / (density.max(axis=1, keepdims=True) + 1e-9))
    usual = np.quantile(by_text(group_means((pulls > 0) * 1.0)), 0.5, weights=weights, method="inverted_cdf")
    cut = np.exp(np.interp(usual, [P['lo'], P['hi']], np.log([P['cut'], P['low']])))
    odds = (relative / cut) ** P['steep']
    return odds / (1 + odds)


def _group(texts: csr_array, pulls: Floats, weights: Floats, count: int) -> Floats:
    """Soft spherical k-means, several runs at once: membership by text, run and group."""
    shape = (len(pulls), P['runs'], count)
    starts = np.random.RandomState(0).randint(1, count, shape[:2])
    members = np.eye(count, dtype=np.float32)[starts] * (1 - np.abs(pulls))[:, None, None].astype(np.float32)
    members[:, :, 0] = np.maximum(pulls, 0)[:, None]
    members[:, :, 1] += np.maximum(-pulls, 0)[:, None]
    own = (texts * texts).sum(axis=1)[:, None]
    for _ in range(P['rounds']):
        shares = members.reshape(len(pulls), -1) * weights[:, None].astype(np.float32)
        centres = texts.T @ shares
        lengths = np.sqrt(np.einsum("wg,wg->g", centres, centres)) + np.float32(1e-6)
        # A text's own part in a centre is left out, or it would never leave the group it started in.
        closeness = ((texts @ centres - own * shares) * (P['beta'] / lengths)).reshape(shape)
        closeness[:, :, 0] += P['anchor'] * (pulls[:, None] - 0.2)
        members = np.exp(np.maximum(closeness - closeness.max(axis=2, keepdims=True), -30))
        members /= members.sum(axis=2, keepdims=True)
    return members
