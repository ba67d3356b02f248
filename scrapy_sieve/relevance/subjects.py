"""Guesses which examples are on each topic, by grouping them by subject and counting seeds in each group.

Nearly half of the articles on a topic have no seed word, and some on other topics have one. How dense
the seeds are in an article's whole group is a much surer sign. The groups serve every topic alike.
"""

from typing import NamedTuple

import numpy as np

from ..text.arrays import Flags
from .sample import TermGrid
from .vectors import Floats, unit

_AXES = 48
# One grouping each, by its number of groups and of axes. Their results are averaged.
_GROUPINGS = ((6, 32), (9, 48), (12, 40), (14, 32), (16, 48), (20, 40), (24, 32), (32, 48), (48, 48))
_EXAMPLES_A_GROUP = 12
_ROUNDS = 8
_SHARPNESS = 20  # how firmly an example joins the group that it is closest to
_MEANING_WEIGHT = 0.6
_AGAINST = 3  # how many examples with seeds one with unrelated words cancels
_ROWS_AT_ONCE = 256

P = dict(
    floor=0.28,
    zr=3,
    cg=4,
    g0=0.25,
    gl=1.5,
    cz=7,
    z0=0.17,
    ch=1.5,
    sharp=3,
    ka=0.7,
    gt=19,
    rs=0.03,
    rl=3,
    rh=10,
    cost=2.0,
    n0=15,
    sw=1.0,
    a=14,
    b=0.3,
    t0=0.19,
    rt=0.15,
    rm=8,
    lmax=1.0,
    sm=0.05,
)


class Guess(NamedTuple):
    """A column or a value for each topic."""

    odds: Floats
    """For each example, the log-odds that it is on the topic."""
    everywhere: Flags
    """Whether most examples are, so that nothing shows what another topic looks like."""
    rarity: Floats
    """From 0 to 1: how far the seeds are so rare that they mark the topic's articles by themselves."""


def guess_topics(grid: TermGrid, meanings: Floats, weights: Floats, pulls: Floats, likeness: Floats) -> Guess:
    """`pulls` and `likeness`, of each example's meaning to the seeds', have a column a topic."""
    signs = np.where(pulls < 0, np.float32(-_AGAINST), pulls)
    usual = np.average(signs, axis=0, weights=weights)
    density, standing = np.zeros_like(pulls), np.zeros_like(pulls)
    for members in _groupings(grid, meanings):
        shares = (members * weights[:, None]).T
        # An example's worth of the average keeps a tiny group from standing out by chance.
        sizes = shares.sum(axis=1, keepdims=True) + 1
        densities, alike = np.maximum(shares @ signs + usual, 0) / sizes, shares @ likeness / sizes
        merits = densities * np.exp(P["zr"] * (alike - alike.max(axis=0)))
        density += members @ densities / len(_GROUPINGS)
        # Where no group is dense in seeds, the best one is not the topic either.
        standing += members @ (merits / np.maximum(merits.max(axis=0), P["floor"])) / len(_GROUPINGS)

    def lowest_quarter(values: Floats) -> Floats:
        order = values.argsort(axis=0)
        place = (weights[order].cumsum(axis=0) < len(weights) / 4).sum(axis=0)
        topics = np.arange(values.shape[1])
        return values[order[place, topics], topics]

    seeded = (weights @ (pulls > 0) + 1) / (len(weights) + 10)
    rarity = 1 / (1 + (seeded / P["rs"]) ** 4)
    # Broad seeds turn up even in the lowest groups, so more of them is asked for.
    odds = P["cg"] * np.log((standing + 0.01) / (P["g0"] + P["gl"] * lowest_quarter(standing)))
    odds += P["cz"] * (likeness - P["z0"]) * likeness.any(axis=0)
    odds += (P["ch"] + P["rh"] * rarity) * np.sqrt(np.maximum(pulls, 0)) - P["rl"] * rarity
    # The smaller a topic, the more of what resembles it belongs to its neighbours.
    share = (weights @ chances(P["sharp"] * odds) + 1) / (len(weights) + 10)
    odds += P["ka"] * np.minimum(np.log(share / 0.15), 0)
    everywhere = 5.7 * np.log(lowest_quarter(density) + 0.01) + 43.7 * lowest_quarter(likeness) + P["gt"] > 0
    return Guess(P["sharp"] * odds, everywhere, rarity)


def chances(odds: Floats) -> Floats:
    shares: Floats = 0.5 + 0.5 * np.tanh(odds / 2)
    return shares


def _groupings(grid: TermGrid, meanings: Floats) -> list[Floats]:
    """For each grouping, how far each example belongs to each group."""
    count = len(meanings)
    places = _main_axes(grid, max(1, min(_AXES, count // 4, len(grid.ids))))
    # Few examples share too few words to be placed by them alone.
    trust = np.float32(min(1, (count / 200) ** 0.5))
    known = unit(meanings - meanings.mean(axis=0)) * np.float32(_MEANING_WEIGHT)
    groupings = []
    for run, (groups, axes) in enumerate(_GROUPINGS):
        own = unit(places[:, :axes])
        points = unit(np.hstack([unit(own - own.mean(axis=0)) * trust, known]))
        groups = min(groups, max(3 + run * 2 // 3, count // _EXAMPLES_A_GROUP))
        groupings.append(_group(points, points[np.random.RandomState(run).permutation(count)[:groups]]))
    return groupings


def _main_axes(grid: TermGrid, count: int) -> Floats:
    """Each example's place on the axes along which their words differ most: latent semantic analysis."""
    values = unit(grid.values * np.log1p(len(grid.values) / np.maximum(grid.by_word(), 1))[grid.words])

    def to_words(by_example: Floats) -> Floats:
        return np.column_stack([grid.by_word(values * column[:, None]) for column in by_example.T])

    def to_examples(by_word: Floats) -> Floats:
        parts = [slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(values), _ROWS_AT_ONCE)]
        return np.vstack([(values[rows, None] @ by_word[grid.words[rows]])[:, 0] for rows in parts])

    places = to_examples(np.random.default_rng(0).standard_normal((len(grid.ids), count + 8), np.float32))
    for _ in range(2):
        basis = np.linalg.qr(places).Q
        places = to_examples(to_words(basis))
    spreads, turn = np.linalg.eigh(basis.T @ places)
    axes: Floats = (places @ turn / np.sqrt(np.maximum(spreads, 1e-6)))[:, ::-1][:, :count]
    return axes


def _group(points: Floats, centres: Floats) -> Floats:
    """Soft spherical k-means."""
    for _ in range(_ROUNDS):
        members: Floats = np.exp(points @ (centres.T * _SHARPNESS))
        members /= members.sum(axis=1, keepdims=True)
        centres = unit(members.T @ points)
    return members
