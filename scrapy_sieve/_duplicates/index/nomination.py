"""Finds which earlier articles, in the store or in the same batch, share index keys with each new one.

A probe is one key of one new article. A holder of a key is an earlier article that is indexed under it.
"""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._stores.base import CONFLICT_WEIGHT, MOST_HOLDERS, Postings, Watch
from ..._text.arrays import Codes, Flags, Positions, bounds_of, constant, owners, ranges, run_bounds
from .fingerprints import Fingerprints, Keys

BOILERPLATE_HOLDERS = 3
_MOST_UNDECIDED_HOLDERS = 64  # with more, an article is left for a later round, which keeps the work linear
# A vote is one shared key: the new article's number, the old one's id in 32 bits, and the key's words in 16.
_NUMBER_SHIFT, _ID_SHIFT, _ID_BITS, _ID_MASK, _WORDS_MASK = (
    constant(value, np.intp) for value in (48, 16, 32, (1 << 32) - 1, 0xFFFF)
)
# Less than the stages ask of a candidate, so that a commit overlooks none.
_WATCHED_CLAUSE_SHARE, _WATCHED_KEYWORD_PAIRS = 0.1, 4
_NONE = np.zeros(0, np.intp)


class Nominees(NamedTuple):
    """One value a pair of articles, sorted by the new one's number in the batch."""

    numbers: Positions
    ids: Positions
    clause_words: Positions
    """Words in the clauses that the two share."""
    keyword_pairs: Positions


class ByArticle:
    """Values that belong to articles of the batch. They are given beside their articles' sorted numbers."""

    def __init__(self, numbers: Positions, values: NDArray[np.integer]) -> None:
        self._numbers, self._values = numbers.data, values

    def of(self, number: int) -> NDArray[np.integer]:
        return self._values[bisect_left(self._numbers, number) : bisect_right(self._numbers, number)]


class Nomination(NamedTuple):
    nominees: Nominees
    """They include earlier articles of the batch that are still undecided."""
    boilerplate: ByArticle
    """The sorted keys of the clauses that several indexed articles hold."""
    may_crowd: ByArticle
    """The numbers of undecided articles that, if they are kept, may make a key boilerplate or too common."""
    postponed: set[int]
    """The articles that got no nominees, because too many undecided ones share their keys."""


class Nominator:
    """Looks up the keys of a batch once. Article n of the batch has the provisional id `first_id + n`."""

    def __init__(self, keys: Keys, postings: Postings, first_id: int) -> None:
        self._first_id = first_id
        groups = run_bounds(keys.keys)
        places, ids = postings.look_up(keys.keys[groups[:-1]])
        in_snapshot = ids < first_id  # Redis may show later ones, which are left to the commit
        places = places[in_snapshot]
        self._stored = np.sort(places << _ID_BITS | ids[in_snapshot], kind="stable") & _ID_MASK
        counts = np.bincount(places, minlength=len(groups) - 1)
        starts, group = bounds_of(counts), owners(groups)

        # Most keys have no holder at all, and are left out from here on.
        is_shared = (groups[1:] - groups[:-1] > 1)[group]
        in_batch = keys.stored & is_shared
        before = bounds_of(in_batch)
        probes = (is_shared | (counts > 0)[group]).nonzero()[0]
        probes = probes[keys.texts[probes].astype(np.uint16).argsort(kind="stable")]
        group = group[probes]
        self._numbers, self._keys, self._words = keys.texts[probes], keys.keys[probes], keys.words[probes]
        self._stored_starts, self._stored_counts = starts[group], counts[group]
        self._batch_holders = keys.texts[in_batch]
        self._batch_starts, self._batch_ends = before[groups[group]], before[probes]

    def nominate(self, undecided: Flags, indexed: Flags) -> Nomination:
        """Find the nominees of the undecided articles, given which of the decided ones were indexed."""
        probes = undecided[self._numbers].nonzero()[0]
        totals, open_counts = self._stored_counts[probes], None
        if len(self._batch_holders):
            totals = totals + self._count(probes, indexed)
            open_counts = self._count(probes, undecided)
        is_clause = self._words[probes] > 0
        common = probes[is_clause & (totals >= BOILERPLATE_HOLDERS)]
        boilerplate = ByArticle(self._numbers[common], self._keys[common])

        is_rare, postponed = totals <= MOST_HOLDERS, set()
        batch_votes = may_crowd = _NONE, _NONE
        if open_counts is not None:
            if len(late := self._numbers[probes[is_rare & (open_counts > _MOST_UNDECIDED_HOLDERS)]]):
                postponed = set(late.tolist())
                is_rare &= ~np.isin(self._numbers[probes], late)
            most = totals + open_counts
            is_near_limit = (most > MOST_HOLDERS) | is_clause & (totals < BOILERPLATE_HOLDERS) & (
                most >= BOILERPLATE_HOLDERS
            )
            may_crowd = self._holders(probes[is_rare & is_near_limit], undecided)
            batch_votes = self._holders(probes[is_rare], undecided | indexed)

        probes = probes[is_rare]
        counts = self._stored_counts[probes]
        voters = np.concatenate((probes.repeat(counts), batch_votes[0]))
        stored = self._stored[ranges(self._stored_starts[probes], counts)]
        nominees = self._tally(voters, np.concatenate((stored, self._first_id + batch_votes[1])))
        return Nomination(
            nominees, boilerplate, ByArticle(self._numbers[may_crowd[0]], may_crowd[1]), postponed
        )

    def _count(self, probes: Positions, chosen: Flags) -> Positions:
        """Count, for each probe, the chosen articles of the batch that hold its key and come earlier."""
        before = bounds_of(chosen[self._batch_holders])
        counts: Positions = before[self._batch_ends[probes]] - before[self._batch_starts[probes]]
        return counts

    def _holders(self, probes: Positions, chosen: Flags) -> tuple[Positions, Positions]:
        """List the articles that `_count` counts, each beside its probe."""
        is_chosen = chosen[self._batch_holders]
        before = bounds_of(is_chosen)
        starts = before[self._batch_starts[probes]]
        counts = before[self._batch_ends[probes]] - starts
        return probes.repeat(counts), self._batch_holders[is_chosen][ranges(starts, counts)]

    def _tally(self, probes: Positions, ids: Positions) -> Nominees:
        """Add up the shared keys of each pair of articles."""
        if not len(ids):
            return Nominees(_NONE, _NONE, _NONE, _NONE)
        votes = self._numbers[probes] << _NUMBER_SHIFT | ids << _ID_SHIFT | self._words[probes]
        votes.sort()
        pairs, words = votes >> _ID_SHIFT, votes & _WORDS_MASK
        firsts = run_bounds(pairs)[:-1]
        pairs = pairs[firsts]
        return Nominees(
            pairs >> _ID_BITS,
            pairs & _ID_MASK,
            np.add.reduceat(words, firsts),
            np.add.reduceat((words == 0).astype(np.intp), firsts),
        )


def watch(fingerprints: Fingerprints, chosen: Flags, first_id: int) -> Watch:
    """Return the keys by which a commit finds that a candidate for a chosen article was stored meanwhile."""
    texts, keys, words, _ = fingerprints.keys
    is_chosen = chosen[texts]
    numbers, keys, words = texts[is_chosen], keys[is_chosen], words[is_chosen]
    shares = words / (_WATCHED_CLAUSE_SHARE * fingerprints.lengths[numbers])
    shares[words == 0] = 1 / _WATCHED_KEYWORD_PAIRS
    shares[fingerprints.is_short[numbers]] = 1  # a summary may share a single key with its source
    return Watch(keys, first_id + numbers, np.ceil(shares.clip(max=1) * CONFLICT_WEIGHT).astype(np.intp))


def stored_keys(keys: Keys, chosen: Flags, first_id: int) -> tuple[Codes, Positions]:
    """Return the keys under which the chosen articles are indexed, and the id for each."""
    wanted = keys.stored & chosen[keys.texts]
    return keys.keys[wanted], first_id + keys.texts[wanted]
