"""The two simhash stages, which pick and rank the nominees worth reading.

Stage 1 compares two full-text simhashes and looks for reposts and excerpts. Stage 2 compares the new
text's keyword simhash with the stored full-text one and looks for summaries.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..config import Config
from ..text.arrays import Positions, Shares
from .fingerprints import PRINT, Fingerprints
from .nomination import Nominees
from .simhash import distances

LONGEST_SUMMARY = 0.75  # as a share of its source's length
LEAST_KNOWN_SHARE = 0.7  # below it the text is in a language whose keywords we cannot weigh
_LEAST_CLAUSE_SHARE = 0.15
_LEAST_KEYWORD_PAIRS = 10
_MOSTLY_COPIED = 0.45  # in clauses; the new figures of such a text may all be in a footer
_MOST_MISSING_FOR_REPOST, _MOST_MISSING_FOR_SUMMARY = 0.2, 0.42  # of the top words, by weight
_SPUN_DISTANCE = 72
_EXCERPT_STRETCH = 0.15


class Candidate(NamedTuple):
    id: int
    stage1_distance: int
    stage2_distance: int
    for_stage1: bool
    for_stage2: bool


def candidates(
    nominees: Nominees, batch: Fingerprints, prints_of: Callable[[list[int]], list[bytes]], config: Config
) -> dict[int, list[Candidate]]:
    """For each article of the batch that has any, the pairs that pass a stage, most alike first."""
    if not len(nominees.ids):
        return {}
    copied = np.minimum(1, nominees.clause_words / batch.prints["length"].take(nominees.numbers).clip(1))
    # A flash has too few keywords to share many pairs of them.
    enough_pairs = np.clip(batch.keyword_counts, 1, _LEAST_KEYWORD_PAIRS).take(nominees.numbers)
    near = (copied >= _LEAST_CLAUSE_SHARE) | (nominees.keyword_pairs >= enough_pairs)
    has_keywords = (batch.keyword_counts >= config.min_keywords) & (batch.known_shares >= LEAST_KNOWN_SHARE)
    brief = (has_keywords & config.summaries_enabled).take(nominees.numbers) & (
        near | batch.is_short.take(nominees.numbers)
    )
    chosen = (near | brief).nonzero()[0]
    if not len(chosen):
        return {}
    numbers, ids, keyword_pairs, copied, near, brief = (
        column.take(chosen)
        for column in (nominees.numbers, nominees.ids, nominees.keyword_pairs, copied, near, brief)
    )
    distinct, rows = np.unique(ids, return_inverse=True)
    prints = np.frombuffer(b"".join(prints_of(distinct.tolist())), PRINT)

    ratios = batch.prints["length"].take(numbers) / prints["length"].take(rows).clip(1)
    simhashes = prints["simhash"].take(rows, axis=0)
    first = stage1_distances(distances(batch.prints["simhash"].take(numbers, axis=0), simhashes), ratios)
    second = distances(batch.keyword_simhashes.take(numbers, axis=0), simhashes)
    near &= first <= config.stage1_distance
    brief &= (second <= config.stage2_distance) & (ratios <= LONGEST_SUMMARY)

    passed = (near | brief).nonzero()[0]
    numbers, ids, rows, keyword_pairs, copied, near, brief, first, second, ratios = (
        column.take(passed)
        for column in (numbers, ids, rows, keyword_pairs, copied, near, brief, first, second, ratios)
    )
    _, missing = batch.word_probes.missing(numbers, prints["words"], rows)
    new_figures, new_share = batch.figure_probes.missing(numbers, prints["figures"], rows)
    new_figures *= new_share > 0.3
    # Synonyms hide words and clauses, but leave the length and the simhash much as they were.
    is_spun = (
        (first <= _SPUN_DISTANCE) & (np.abs(ratios - 1) < 0.25) & (missing <= 2 * _MOST_MISSING_FOR_REPOST)
    )
    near &= (is_spun | (missing - copied / 2 <= _MOST_MISSING_FOR_REPOST)) & (
        new_figures < np.where(copied < _MOSTLY_COPIED, 3, 6)
    )
    brief &= (missing + 0.15 * new_figures <= _MOST_MISSING_FOR_SUMMARY) & (new_figures < 2)

    likeness = 2 * copied - missing - np.minimum(first, second) / 64 + np.sqrt(keyword_pairs) / 16
    order = np.lexsort((ids, -likeness))
    order = order[(near | brief)[order]]
    found = defaultdict(list)
    for number, *fields in zip(
        *(c[order].tolist() for c in (numbers, ids, first, second, near, brief)), strict=True
    ):
        found[number].append(Candidate(*fields))
    return found


def stage1_distances(bits: Positions, length_ratios: Shares) -> Positions:
    """Even a true excerpt lies far from its source, so the distance is discounted for shortness."""
    scaled: Positions = np.rint(bits * np.minimum(1, length_ratios) ** _EXCERPT_STRETCH).astype(np.intp)
    return scaled
