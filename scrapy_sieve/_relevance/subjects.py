"""Guesses which examples are on each topic, by grouping them by subject and counting seeds in each group.

Nearly half of the articles on a topic have no seed word, and some on other topics have one. How dense
the seeds are in an article's whole group is a much surer sign. The groups serve every topic alike.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from .._text.arrays import Flags, Positions, bounds_of
from .profiles import Seeds
from .sample import TermGrid
from .terms import order_by
from .vectors import Floats, unit

_AXES = 48
# One grouping for each number of groups, on so many axes. Their results are averaged.
_GROUPINGS = {6: 24, 8: 32, 10: 40, 12: 48, 14: 24, 16: 32, 20: 40, 24: 48, 32: 40, 48: 48}
_EXAMPLES_A_GROUP = 12
_ROUNDS = 16
_SHARPNESS = 20  # how firmly an example joins the group that it is closest to
_MEANING_WEIGHT = 0.6
_VECTORS_AT_ONCE = 2048  # so that they stay in the processor's cache

# The figures below were tuned on corpora from 2% to 100% on topic.
_AGAINST = 3  # how many examples with seeds one with unrelated words cancels
_LIKENESS_IN_MERIT = 4.5
_TOPIC_DENSITY = 0.28  # of seeds in the best group of a usual topic
_LEAST_STANDING, _STANDING_BY_BREADTH = 0.22, 1.5
_BY_STANDING, _BY_LIKENESS, _BY_PULL, _BY_SHARE = 12, 9, 4.5, 4.5  # log-odds
_USUAL_LIKENESS, _USUAL_SHARE = 0.17, 0.15
_RARE_SHARE, _RARE_NAME_SHARE = 0.02, 0.3  # of examples with a seed
_RARE_PENALTY, _RARE_BY_PULL = 9, 30
_BY_KINSHIP, _USUAL_KINSHIP = 20, 0.75  # log-odds, and a share of the closest group's
_USUAL_PULL = 0.35  # of an example with a seed
_FIELD_BREADTH, _FIELD_BY_KINSHIP = 0.24, 400
_FIELD_KINSHIP, _COMMON_KINSHIP, _BY_COMMON_KINSHIP = 0.19, 0.1, 2
_WIDE_SHARE, _WIDE_DENSITY, _WIDE_BY_LIKENESS = 0.15, 0.036, 7.7
_WIDE_GUESS, _WIDE_BY_GUESS = 0.37, 3  # the share guessed to be on the topic


class Guess(NamedTuple):
    """A column or a value for each topic."""

    odds: Floats
    """For each example, the log-odds that it is on the topic."""
    everywhere: Flags
    """Whether most examples are, so that nothing shows what another topic looks like."""
    rarity: Floats
    """From 0 to 1: how far the seeds are so rare that they mark the topic's articles by themselves."""


def guess_topics(
    grid: TermGrid, meanings: Floats, weights: Floats, pulls: Floats, seeds: list[Seeds], passes: int
) -> Guess:
    """`pulls` has a column a topic. More `passes` leave less to the chance of where the groups start."""
    directions = np.column_stack([each.direction for each in seeds])
    likeness = meanings @ directions
    density, standing, kinship = _company(
        _groupings(grid, meanings, passes), meanings, weights, pulls, directions
    )

    def share(flags: Floats | Flags) -> Floats:
        # Until there are examples, a topic is taken for a tenth of the crawl.
        shares: Floats = (weights @ flags + 1) / (len(weights) + 10)
        return shares

    def lowest_quarter(values: Floats) -> Floats:
        order, topics = values.argsort(axis=0), np.arange(values.shape[1])
        places = (weights[order].cumsum(axis=0) < len(weights) / 4).sum(axis=0)
        quartiles: Floats = values[order[places, topics], topics]
        return quartiles

    seeded = share(pulls > 0)
    rare_shares = np.array(
        [_RARE_NAME_SHARE if each.is_one_name else _RARE_SHARE for each in seeds], np.float32
    )
    rarity = 1 / (1 + (seeded / rare_shares) ** 4)
    # Broad seeds turn up even in the lowest groups, so more of them is asked for.
    least = _LEAST_STANDING + _STANDING_BY_BREADTH * lowest_quarter(standing)
    odds = _BY_STANDING * np.log((standing + 0.01) / least) - _RARE_PENALTY * rarity
    odds += _BY_LIKENESS * (likeness - _USUAL_LIKENESS) * likeness.any(axis=0)
    odds += _BY_KINSHIP * (kinship - _USUAL_KINSHIP * kinship.max(axis=0))
    odds += (_BY_PULL + _RARE_BY_PULL * rarity) * np.sqrt(np.maximum(pulls, 0))
    # The smaller a topic, the more of what resembles it belongs to its neighbours.
    odds += _BY_SHARE * np.minimum(np.log(share(chances(odds)) / _USUAL_SHARE), 0)
    # An article repeats the words that name its subject, but uses those of its field once or not at all.
    # So seeds that are spread wide and thin stand for more than the groups in which they are densest.
    thinness = _USUAL_PULL * (weights @ (pulls > 0) + 2) / (weights @ np.maximum(pulls, 0) + 2 * _USUAL_PULL)
    is_field = (1 - rarity) / (1 + (_FIELD_BREADTH / (seeded * thinness**1.5)) ** 5)
    # Kinship that the whole crawl has, as a financial wire does with "pension", marks out nothing.
    akin = _FIELD_KINSHIP + _BY_COMMON_KINSHIP * np.maximum(lowest_quarter(kinship) - _COMMON_KINSHIP, 0)
    odds += _FIELD_BY_KINSHIP * is_field * np.maximum(kinship - akin, 0)

    # A crawl is on the topic throughout if even its lowest quarter has seeds, or means much what they do.
    lead = share(chances(odds)) - _WIDE_GUESS
    lead = np.where(directions.any(axis=0), lead, np.maximum(lead, 0))  # seeds of unknown meaning find less
    reach = (lowest_quarter(density) + 0.01) * thinness**1.4
    reach *= np.exp(_WIDE_BY_LIKENESS * lowest_quarter(likeness) + _WIDE_BY_GUESS * lead)
    return Guess(odds, (reach > _WIDE_DENSITY) & (seeded > _WIDE_SHARE), rarity)


def _company(
    groupings: list[Floats], meanings: Floats, weights: Floats, pulls: Floats, directions: Floats
) -> tuple[Floats, Floats, Floats]:
    """Of each example's groups, for each topic: the density of seeds, their standing and their kinship.

    Standing is against the best group. Kinship, how like the seeds a group is in meaning, is against none.
    """
    signs = np.where(pulls < 0, np.float32(-_AGAINST), pulls)
    usual = np.average(signs, axis=0, weights=weights)
    density, standing, kinship = (np.zeros_like(pulls) for _ in range(3))
    for members in groupings:
        shares = (members * weights[:, None]).T
        # An example's worth of the average keeps a tiny group from standing out by chance.
        sizes = shares.sum(axis=1, keepdims=True) + 1
        densities, centres = np.maximum(shares @ signs + usual, 0) / sizes, shares @ meanings / sizes
        alike = centres @ directions
        merits = densities * np.exp(_LIKENESS_IN_MERIT * (alike - alike.max(axis=0)))
        density += members @ (densities / len(groupings))
        # Where no group is dense in seeds, the best one is not the topic either.
        standing += members @ (merits / np.maximum(merits.max(axis=0), _TOPIC_DENSITY) / len(groupings))
        kinship += members @ (unit(centres) @ directions / len(groupings))
    return density, standing, kinship


def chances(odds: Floats) -> Floats:
    shares: Floats = 0.5 + 0.5 * np.tanh(odds / 2)
    return shares


def _groupings(grid: TermGrid, meanings: Floats, passes: int) -> list[Floats]:
    """For each grouping, how far each example belongs to each group."""
    count = len(meanings)
    places = _main_axes(grid, max(1, min(_AXES, count // 4, len(grid.ids))))
    # Few examples share too few words to be placed by them alone.
    trust = np.float32(min(1, (count / 200) ** 0.5))
    known = unit(meanings - meanings.mean(axis=0)) * np.float32(_MEANING_WEIGHT)
    chance, starts = np.random.RandomState(0), defaultdict[int, list[Positions]](list)
    for run, (groups, axes) in enumerate(_GROUPINGS.items()):
        groups = min(groups, max(3 + run * 2 // 3, count // _EXAMPLES_A_GROUP))
        starts[axes] += [chance.permutation(count)[:groups] for _ in range(passes)]
    groupings = []
    for axes, firsts in starts.items():
        own = unit(places[:, :axes])
        groupings += _group(unit(np.hstack([unit(own - own.mean(axis=0)) * trust, known])), firsts)
    return groupings


def _main_axes(grid: TermGrid, count: int) -> Floats:
    """Each example's place on the axes along which their words differ most: latent semantic analysis."""
    values = unit(grid.values**0.7 * np.log1p(len(grid.values) / np.maximum(grid.by_word(), 1))[grid.words])

    by_word = _by_word(grid.words, values)

    def to_words(by_example: Floats) -> Floats:
        sums = np.zeros((len(grid.ids), by_example.shape[1]), np.float32)
        for words, examples, shares in by_word:
            sums[words] = _weighted_sums(by_example, examples, shares)
        return sums

    def to_examples(of_words: Floats) -> Floats:
        return _weighted_sums(of_words, grid.words, values)

    places = to_examples(np.random.default_rng(0).standard_normal((len(grid.ids), count + 8), np.float32))
    for _ in range(3):
        basis = np.linalg.qr(places).Q
        places = to_examples(to_words(basis))
    spreads, turn = np.linalg.eigh(basis.T @ places)
    axes: Floats = (places @ turn / np.sqrt(np.maximum(spreads, 1e-6)))[:, ::-1][:, :count]
    return axes


def _by_word(words: Positions, values: Floats) -> list[tuple[Positions, Positions, Floats]]:
    """A grid turned round: blocks of words of like spread, with a row of examples and of values for each."""
    terms = words.ravel().nonzero()[0]
    terms = terms[order_by(words.take(terms))]
    examples, values = terms // words.shape[1], values.take(terms)
    spreads = np.bincount(words.take(terms))
    firsts, widths = bounds_of(spreads), np.ceil(2 * np.log2(spreads + 1))
    blocks = []
    for width in np.unique(widths[spreads > 0]):
        block = (widths == width).nonzero()[0]
        columns = np.arange(spreads[block].max())
        cells, filled = firsts[block, None] + columns, columns < spreads[block, None]
        blocks.append((block, examples.take(cells, mode="clip"), values.take(cells, mode="clip") * filled))
    return blocks


def _weighted_sums(vectors: Floats, rows: Positions, weights: Floats) -> Floats:
    """For each row of numbers of vectors, their sum under its row of weights."""
    step = max(1, _VECTORS_AT_ONCE // rows.shape[1])
    parts = [slice(start, start + step) for start in range(0, len(rows), step)]
    return np.concatenate([weights[part, None] @ vectors.take(rows[part], axis=0) for part in parts])[:, 0]


def _group(points: Floats, starts: list[Positions]) -> list[Floats]:
    """Soft spherical k-means from each set of starting points. One product serves them all."""
    centres, across = points[np.concatenate(starts)], np.ascontiguousarray(points.T) * _SHARPNESS
    members = np.empty((len(centres), len(points)), np.float32)
    groupings = np.split(members, bounds_of(list(map(len, starts)))[1:-1])
    for _ in range(_ROUNDS):
        np.exp(np.matmul(centres, across, out=members), out=members)
        for grouping in groupings:
            grouping /= grouping.sum(axis=0)
        centres = unit(members @ points)
    return [grouping.T for grouping in groupings]
