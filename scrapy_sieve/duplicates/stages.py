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
_LEAST_SKETCH_SHARE = {"stage1": 0.6, "stage2": 0.5}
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
    lengths = batch.prints["length"].take(nominees.numbers)
    near = (nominees.clause_words >= _LEAST_CLAUSE_SHARE * lengths) | (
        nominees.keyword_pairs >= _LEAST_KEYWORD_PAIRS
    )
    may_summarise = (batch.keyword_counts >= config.min_keywords) & (batch.known_shares >= LEAST_KNOWN_SHARE)
    brief = (may_summarise & config.summaries_enabled).take(nominees.numbers) & (
        near | batch.is_short.take(nominees.numbers)
    )
    chosen = (near | brief).nonzero()[0]
    if not len(chosen):
        return {}
    numbers, ids, lengths = nominees.numbers[chosen], nominees.ids[chosen], lengths[chosen]
    distinct, rows = np.unique(ids, return_inverse=True)
    prints = np.frombuffer(b"".join(prints_of(distinct.tolist())), PRINT)

    ratios = lengths / prints["length"].take(rows).clip(1)
    near, brief = near[chosen], brief[chosen] & (ratios <= LONGEST_SUMMARY)
    simhashes = np.ascontiguousarray(prints["simhash"]).take(rows, axis=0)
    first = stage1_distances(distances(batch.prints["simhash"].take(numbers, axis=0), simhashes), ratios)
    second = distances(batch.keyword_simhashes.take(numbers, axis=0), simhashes)
    near &= first <= config.stage1_distance
    brief &= second <= config.stage2_distance

    passed = (near | brief).nonzero()[0]
    probes, sketches = batch.sketch_probes.take(numbers[passed], axis=0), prints["sketch"]
    hits = (sketches[rows[passed, None], probes >> 3] << (probes & 7) & 0x80 > 0) & (probes >= 0)
    asked = (probes >= 0).sum(axis=1)
    shares = np.where(asked > 0, hits.sum(axis=1) / asked.clip(1), 1)
    copied = np.minimum(1, nominees.clause_words[chosen][passed] / lengths[passed].clip(1))
    near = near[passed] & ((shares >= _LEAST_SKETCH_SHARE["stage1"]) | (copied >= 0.4))
    brief = brief[passed] & (shares >= _LEAST_SKETCH_SHARE["stage2"])
    likeness = (
        shares
        + 2 * copied
        - np.minimum(first, second)[passed] / 64
        + np.sqrt(nominees.keyword_pairs[chosen][passed]) / 16
    )

    order = np.lexsort((ids[passed], -likeness))
    order = order[(near | brief)[order]]
    columns = (numbers[passed], ids[passed], first[passed], second[passed], near, brief)
    found = defaultdict(list)
    for number, id_, bits, keyword_bits, is_near, is_brief in zip(
        *(c[order].tolist() for c in columns), strict=True
    ):
        found[number].append(Candidate(id_, bits, keyword_bits, is_near, is_brief))
    return found


def stage1_distances(bits: Positions, length_ratios: Shares) -> Positions:
    """Even a true excerpt lies far from its source, so the distance is discounted for shortness."""
    scaled: Positions = np.rint(bits * np.minimum(1, length_ratios) ** _EXCERPT_STRETCH).astype(np.intp)
    return scaled
