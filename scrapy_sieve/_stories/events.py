"""Groups different outlets' reports of one event.

Each article becomes a TF-IDF vector of its headline and opening. Two groups are joined while the mean cosine
of their articles, discounted for the time between them, reaches a threshold (average-linkage clustering).
"""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .._text.analysis import Analyser
from .._text.arrays import Positions, Shares, mix, owners, ranges, run_bounds
from .._text.lexicon import WEIGHT_PER_IDF

_THRESHOLD = 0.17
_LEAST_FOR_FOLLOW_UP = 0.1  # with less, two articles share a site's furniture or a paragraph of background
_HALVING_HOURS = 48  # between two articles, at which their similarity counts half
# An outlet seldom reports one event twice, but often reports the next day's in the same words.
_SAME_SITE, _SAME_SITE_HOURS = 0.7, 16
_SAME_WORDING, _MANY_FIGURES, _FEW_SHARED = 0.3, 5, 0.25
_FIGURE = re.compile(r"\d[\d,.]*\d")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_DAY = re.compile(rf"(\d\d?) ?月 ?(\d\d?) ?[日号號]|\b({'|'.join(_MONTHS)})[a-z]*\.? (\d\d?)\b")
_LEAD_BYTES, _MOST_DAYS = 600, 3  # in which an undated report names the days that it is about
_OPENING_BYTES = 1800  # of UTF-8: about 300 words in Chinese or English
_HEADLINE_WEIGHT = 3
_TERMS = 40  # kept of each article
_PRIOR_ARTICLES = 500  # that the lexicon's IDF counts for, beside the articles at hand
_NEIGHBOURS = 100  # earlier articles that each term of an article is matched with, which keeps time linear
_LEAST_SIMILARITY = 0.05  # less counts as none
_BLOCK = 500  # articles at a time
_PRECISION = 1 << 16  # of a product of two weights


class Report(NamedTuple):
    """One kept article."""

    title: str
    text: str
    site: str
    seconds: float
    is_dated: bool = True
    """Whether `seconds` is its own publication time, and no estimate."""
    stands_alone: bool = False
    """Whether it is grouped with no other report, however like one it reads."""


class _Vectors(NamedTuple):
    """The cells of a sparse matrix, in order of article."""

    articles: Positions
    terms: Positions
    weights: Shares


class Reports:
    """Tells which reports are about one event. A report is given by its place in the sequence."""

    def __init__(self, reports: Sequence[Report], analyser: Analyser) -> None:
        self._order = np.argsort([report.seconds for report in reports], kind="stable")
        self._places = self._order.argsort()
        self._reports = [reports[number] for number in self._order]
        self._names, self._sites = np.unique([each.site for each in self._reports], return_inverse=True)
        self._vectors = _vectors(self._reports, self._sites, analyser)
        self._bounds = self._vectors.articles.searchsorted(np.arange(len(reports) + 1))
        self._figures = cache(lambda place: set(_FIGURE.findall(_opening(self._reports[place].text))))

    def may_follow(self, one: int, other: int) -> bool:
        """Tell whether two reports are alike enough for one to be a follow-up of the other."""
        places, (_, terms, weights) = self._places[[one, other]].tolist(), self._vectors
        ours, theirs = (slice(*self._bounds[place : place + 2]) for place in places)
        cosine = weights[ours] @ (terms[ours, None] == terms[theirs]) @ weights[theirs]
        return bool(cosine >= _LEAST_FOR_FOLLOW_UP) and not self._fill_one_template(*places)

    def events(self, threads: Sequence[int]) -> list[list[int]]:
        """Return the reports of each event, the most typical first.

        Reports that have the same number in `threads` stay together.
        """
        count, sites = len(self._reports), self._sites
        hours = np.array([report.seconds for report in self._reports]) / 3600
        is_alone = np.array([report.stands_alone for report in self._reports], bool)
        later, earlier, similarity = _cosines(self._vectors, count)
        alike = (similarity >= _SAME_WORDING).nonzero()[0]
        are_other = map(self._fill_one_template, later[alike].tolist(), earlier[alike].tolist())
        similarity[alike[np.fromiter(are_other, bool)]] = 0
        similarity[is_alone[later] | is_alone[earlier]] = 0
        is_same_site = (sites[later] == sites[earlier]) & (self._names != "")[sites[later]]
        gaps = (hours[later] - hours[earlier]) / np.where(is_same_site, _SAME_SITE_HOURS, _HALVING_HOURS)
        days = np.array([_named_days(report) for report in self._reports]).reshape(count, _MOST_DAYS)
        names_day = ~np.isnan(days[:, 0])
        named = (names_day[later] & names_day[earlier]).nonzero()[0]
        apart = abs((days[later[named], :, None] - days[earlier[named], None] + 183) % 366 - 183)
        gaps[named] = np.maximum(gaps[named], np.nanmin(apart, (1, 2)) * 24 / _HALVING_HOURS)
        similarity *= np.where(is_same_site, _SAME_SITE, 1) / (1 + gaps**2)
        groups = _clusters(
            np.unique(threads, return_inverse=True)[1][self._order], later, earlier, similarity
        )

        within = similarity * (groups[later] == groups[earlier])
        centrality = np.bincount(later, within, count) + np.bincount(earlier, within, count)
        order = np.lexsort((-centrality, groups))
        numbers = self._order[order].tolist()
        return [numbers[start:end] for start, end in pairwise(run_bounds(groups[order]).tolist())]

    def _fill_one_template(self, place: int, other: int) -> bool:
        """Tell whether two like texts are different reports from one template, as of prices.

        They are if they have about the same length and many figures, few of which agree.
        """
        length, other_length = len(self._reports[place].text), len(self._reports[other].text)
        if not length / 2 < other_length < length * 2:
            return False
        ours, theirs = self._figures(place), self._figures(other)
        count = min(len(ours), len(theirs))
        return count >= _MANY_FIGURES and len(ours & theirs) < _FEW_SHARED * count


def _vectors(reports: Sequence[Report], sites: Positions, analyser: Analyser) -> _Vectors:
    """Weigh the words of each report, keep the heaviest, and scale them to unit length."""
    blocks = [_counts(reports[n : n + _BLOCK], n, analyser) for n in range(0, len(reports) or 1, _BLOCK)]
    articles, stems, counts, known_idf = map(np.concatenate, zip(*blocks, strict=True))
    _, terms, holders = np.unique(stems, return_inverse=True, return_counts=True)
    shares = (holders[terms] + _PRIOR_ARTICLES * np.exp(-known_idf)) / (len(reports) + _PRIOR_ARTICLES)
    # A word that most pages of a site hold is the site's name or its furniture.
    own = sites[articles]
    _, pairs, on_site = np.unique(own * len(holders) + terms, return_inverse=True, return_counts=True)
    site_shares = (on_site[pairs] - 1) / (np.bincount(sites) + 2)[own]
    weights = np.log1p(counts) * -np.log(shares) * (1 - site_shares) ** 2

    order = np.argsort(articles * 1000.0 - weights, kind="stable")
    ranks = np.arange(len(order)) - articles.searchsorted(np.arange(len(reports)))[articles]
    heaviest = order[ranks < _TERMS]
    articles, terms, weights = articles[heaviest], terms[heaviest], weights[heaviest]
    return _Vectors(articles, terms, weights / (np.sqrt(np.bincount(articles, weights**2)) + 1e-9)[articles])


def _counts(
    reports: Sequence[Report], first: int, analyser: Analyser
) -> tuple[Positions, Positions, Shares, Shares]:
    """Return the report, stem, count and lexicon's IDF of each distinct word of each report."""
    words = analyser.words([part for report in reports for part in (report.title, _opening(report.text))])
    useful = words.weights > 0
    parts = owners(words.bounds)[useful]
    keys = parts >> 1 << 48 | (words.stems[useful] >> 16).astype(np.intp)
    order = keys.argsort()
    starts = run_bounds(keys[order])[:-1]
    counts = np.add.reduceat(np.where(parts & 1, 1.0, _HEADLINE_WEIGHT)[order], starts)
    keys, idf = keys[order[starts]], np.minimum.reduceat(words.weights[useful][order], starts)
    return first + (keys >> 48), keys & (1 << 48) - 1, counts, idf / WEIGHT_PER_IDF


def _named_days(report: Report) -> list[float]:
    """Return roughly which days of the year an undated report's lead names, padded with NaN."""
    found = [] if report.is_dated else _DAY.findall(_opening(report.text, _LEAD_BYTES))
    days = [30.5 * int(month or _MONTHS.index(name) + 1) + int(a or b) for month, a, name, b in found]
    return (days + [np.nan] * _MOST_DAYS)[:_MOST_DAYS]


def _opening(text: str, size: int = _OPENING_BYTES) -> str:
    return text[:size].encode(errors="ignore")[:size].decode(errors="ignore")


def _cosines(vectors: _Vectors, count: int) -> tuple[Positions, Positions, Shares]:
    """Return the similar pairs of articles, as the later one, the earlier one and their cosine."""
    articles, terms, weights = vectors
    by_term = terms.argsort(kind="stable")
    places = by_term.argsort()
    lengths = np.minimum(places - terms[by_term].searchsorted(terms), _NEIGHBOURS)
    holders, held = articles[by_term], weights[by_term] * (_PRECISION - 1)
    found = [(np.zeros(0, np.intp), np.zeros(0))]
    for first in range(0, count, _BLOCK):
        own = slice(*articles.searchsorted([first, first + _BLOCK]))
        others = ranges(places[own] - lengths[own], lengths[own])
        pairs = (articles[own] * count).repeat(lengths[own]) + holders[others]
        # With the product in its low bits, one plain sort brings each pair's products together.
        packed = pairs * _PRECISION + (weights[own].repeat(lengths[own]) * held[others]).astype(np.intp)
        packed.sort()
        pairs = packed // _PRECISION
        starts = run_bounds(pairs)[:-1]
        sums = np.add.reduceat(packed & _PRECISION - 1, starts) / _PRECISION
        found.append((pairs[starts[sums >= _LEAST_SIMILARITY]], sums[sums >= _LEAST_SIMILARITY]))
    pairs, cosines = map(np.concatenate, zip(*found, strict=True))
    return pairs // count, pairs % count, cosines


def _clusters(threads: Positions, one: Positions, other: Positions, similarity: Shares) -> Positions:
    """Join threads in rounds. In each round, any two groups that are each other's most similar become one."""
    count = len(threads)
    groups = np.arange(count)
    # A thread counts once, by its closest report, or its later follow-ups would keep other reports away.
    one, other, similarity = _combined(threads[one], threads[other], similarity, count, np.maximum)
    while True:
        sizes = np.bincount(groups, minlength=count)
        means = similarity / (sizes[one] * sizes[other])
        close = (means >= _THRESHOLD).nonzero()[0]
        if not len(close):
            return groups[threads]
        # Near ties are broken by a hash, or a run of like articles would take a round for each.
        close = close[
            np.argsort(
                mix((one * count + other)[close].astype(np.uint64)) / 2.0**64 - (means[close] * 50).round()
            )
        ]
        ranks, best = np.arange(len(close)), np.full(count, len(close))
        for side in (one, other):
            np.minimum.at(best, side[close], ranks)
        joined = close[(best[one[close]] == ranks) & (best[other[close]] == ranks)]
        moves = np.arange(count)
        moves[one[joined]] = other[joined]
        # A group with no close neighbour can never gain one, since joining only averages.
        is_open = (best[one] < len(close)) & (best[other] < len(close))
        groups, one, other = moves[groups], moves[one[is_open]], moves[other[is_open]]
        one, other, similarity = _combined(one, other, similarity[is_open], count, np.add)


def _combined(
    one: Positions, other: Positions, similarity: Shares, count: int, combine: np.ufunc
) -> tuple[Positions, Positions, Shares]:
    """Return each pair of different groups once, with its similarities combined."""
    apart = one != other
    keys = np.maximum(one, other)[apart] * count + np.minimum(one, other)[apart]
    order = keys.argsort()
    starts = run_bounds(keys[order])[:-1]
    keys = keys[order[starts]]
    return keys // count, keys % count, combine.reduceat(similarity[apart][order], starts)
