"""The two simhash stages, which pick and rank the nominees worth reading.

Stage 1 compares two full-text simhashes and looks for reposts and excerpts. Stage 2 compares the new
text's keyword simhash with the stored full-text one and looks for summaries.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._text.arrays import Flags, Positions, Shares
from ...config import Config
from .fingerprints import LONGEST_SUMMARY, PRINT, Fingerprints
from .nomination import Nominees
from .simhash import distances

LEAST_KNOWN_SHARE = 0.7  # below it the text is in a language whose keywords we cannot weigh
_LEAST_CLAUSE_SHARE = 0.15
_LEAST_KEYWORD_PAIRS = 10
_MOSTLY_COPIED = 0.45
_MOST_MISSING_FOR_REPOST = 0.2  # of the top words, by weight
_MOST_MISSING_WORDS = 65
_NOTABLE_FIGURE_SHARE = 0.3
_FIGURES_IN_A_FOOTER = 5
_REWORDED_DISTANCE = 72
_EXCERPT_STRETCH = 0.15
# Rounded from a logistic model that tells a summary's source from the other nominees.
_PER_MISSING, _PER_NEW_FIGURE, _PER_BIT = -2.4, -0.25, -1 / 350
_PER_ROOT_OF_PAIRS, _PER_LOG_LENGTH = 1 / 16, 0.3
_LEAST_CLOSENESS = -1.7
_LONG_TEXT = 1000  # words


class Candidate(NamedTuple):
    id: int
    stage1_distance: int
    stage2_distance: int
    for_stage1: bool
    for_stage2: bool
    likeness: float = 0.0


@dataclass
class _Pairs:
    """One value a pair. Each step narrows `for_stage1` and `for_stage2`, the cheapest step first."""

    numbers: Positions
    ids: Positions
    keyword_pairs: Positions
    copied: Shares
    """The share of the new text that is in shared clauses."""
    for_stage1: Flags
    for_stage2: Flags
    rows: Positions = field(init=False)
    length_ratios: Shares = field(init=False)
    first: Positions = field(init=False)
    second: Positions = field(init=False)

    def narrow(self) -> None:
        remaining = (self.for_stage1 | self.for_stage2).nonzero()[0]
        for name, column in vars(self).items():
            setattr(self, name, column.take(remaining))


def candidates(
    nominees: Nominees, batch: Fingerprints, prints_of: Callable[[list[int]], list[bytes]], config: Config
) -> dict[int, list[Candidate]]:
    """For each article of the batch that has any, the pairs that pass a stage, most alike first."""
    found: dict[int, list[Candidate]] = {}
    if not len(nominees.ids) or not len((pairs := _by_shared_keys(nominees, batch, config)).ids):
        return found
    ids = pairs.ids.tolist()
    rows = {id_: row for row, id_ in enumerate(dict.fromkeys(ids))}
    pairs.rows = np.array([rows[id_] for id_ in ids])
    prints = np.frombuffer(b"".join(prints_of(list(rows))), PRINT)
    _narrow_by_simhash(pairs, batch, prints, config)
    if not len(pairs.ids):
        return found
    # A long article has many of a short one's words by chance.
    likeness = _gate_by_sketch(pairs, batch, prints) + _PER_LOG_LENGTH * np.log(
        np.minimum(1, pairs.length_ratios)
    )
    order = np.lexsort((pairs.ids, -likeness))
    order = order[(pairs.for_stage1 | pairs.for_stage2)[order]]
    columns = (
        pairs.numbers,
        pairs.ids,
        pairs.first,
        pairs.second,
        pairs.for_stage1,
        pairs.for_stage2,
        likeness,
    )
    for number, *values in zip(*(column[order].tolist() for column in columns), strict=True):
        found.setdefault(number, []).append(Candidate(*values))
    return found


def _by_shared_keys(nominees: Nominees, batch: Fingerprints, config: Config) -> _Pairs:
    numbers = nominees.numbers
    copied = np.minimum(1, nominees.clause_words / np.maximum(1, batch.lengths).take(numbers))
    # A flash has too few keywords to share many pairs of them.
    enough_pairs = np.minimum(np.maximum(1, batch.keyword_counts), _LEAST_KEYWORD_PAIRS).take(numbers)
    near = (copied >= _LEAST_CLAUSE_SHARE) | (nominees.keyword_pairs >= enough_pairs)
    has_keywords = (batch.keyword_counts >= config.min_keywords) & (batch.known_shares >= LEAST_KNOWN_SHARE)
    brief = (has_keywords & config.summaries_enabled).take(numbers) & (near | batch.is_short.take(numbers))
    pairs = _Pairs(numbers, nominees.ids, nominees.keyword_pairs, copied, near, brief)
    pairs.narrow()
    return pairs


def _narrow_by_simhash(pairs: _Pairs, batch: Fingerprints, prints: NDArray[np.void], config: Config) -> None:
    stored = prints["simhash"].take(pairs.rows, axis=0)
    ratios = batch.lengths.take(pairs.numbers) / np.maximum(1, prints["length"]).take(pairs.rows)
    pairs.length_ratios = ratios
    pairs.first = stage1_distances(
        distances(batch.prints["simhash"].take(pairs.numbers, axis=0), stored), ratios
    )
    pairs.second = distances(batch.keyword_simhashes.take(pairs.numbers, axis=0), stored)
    pairs.for_stage1 &= pairs.first <= config.stage1_distance
    pairs.for_stage2 &= (pairs.second <= config.stage2_distance) & (ratios <= LONGEST_SUMMARY)
    pairs.narrow()


def _gate_by_sketch(pairs: _Pairs, batch: Fingerprints, prints: NDArray[np.void]) -> Shares:
    """Returns how close each pair is, whatever its lengths."""
    _, missing = batch.word_probes.missing(pairs.numbers, prints["words"], pairs.rows)
    new_figures, new_share = batch.figure_probes.missing(pairs.numbers, prints["figures"], pairs.rows)
    new_figures *= new_share > _NOTABLE_FIGURE_SHARE
    # Synonyms hide words and clauses, but leave the length and the simhash much as they were.
    may_be_reworded = (pairs.first <= _REWORDED_DISTANCE) & (np.abs(pairs.length_ratios - 1) < 0.25)
    allowed = np.maximum(pairs.copied / 2, may_be_reworded * _MOST_MISSING_FOR_REPOST)
    pairs.for_stage1 &= missing <= _MOST_MISSING_FOR_REPOST + allowed
    pairs.for_stage1 &= new_figures <= np.where(pairs.copied < _MOSTLY_COPIED, 2, _FIGURES_IN_A_FOOTER)
    closeness: Shares = (
        2 * pairs.copied
        + _PER_MISSING * missing
        + _PER_NEW_FIGURE * new_figures
        + _PER_BIT * (pairs.first + pairs.second)
        + _PER_ROOT_OF_PAIRS * np.sqrt(pairs.keyword_pairs)
    )
    # A summary has few words of its own. A text that copies clauses may still be a follow-up.
    is_brief = missing * batch.lengths.take(pairs.numbers) <= _MOST_MISSING_WORDS
    pairs.for_stage2 &= (closeness > _LEAST_CLOSENESS) & (new_figures < 2) & (is_brief | (pairs.copied > 0))
    is_promising = (pairs.copied >= _MOSTLY_COPIED) | (_promise(pairs, batch, missing) > 0)
    pairs.for_stage1 &= is_promising
    pairs.for_stage2 &= is_promising
    return closeness


def _promise(pairs: _Pairs, batch: Fingerprints, missing: Shares) -> Shares:
    """Rate how likely the verifier is to find a copy or a follow-up. Below 0, it almost never does.

    The weights are rounded from a logistic model of its findings. The gate spares it a third of its reading.
    """
    lengths = np.minimum(batch.lengths.take(pairs.numbers), _LONG_TEXT)
    shared = (
        4 * np.sqrt(pairs.copied) + 0.23 * np.sqrt(pairs.keyword_pairs) - 6.3 * missing - pairs.first / 50
    )
    rating: Shares = 14 + shared - 1.77 * np.log(lengths) + 1.14 * np.log(np.minimum(1, pairs.length_ratios))
    return rating


def stage1_distances(bits: Positions, length_ratios: Shares) -> Positions:
    """Even a true excerpt lies far from its source, so the distance is discounted for shortness."""
    scaled: Positions = np.rint(bits * np.minimum(1, length_ratios) ** _EXCERPT_STRETCH).astype(np.intp)
    return scaled
