"""Finds which earlier articles, in the store or in the same batch, share index keys with each new one."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..._stores.base import MOST_HOLDERS, Postings
from ..._text.arrays import Codes, Flags, Positions, bounds_of, constant, owners, ranges, run_bounds
from .fingerprints import Keys

_MOST_HOLDERS = constant(MOST_HOLDERS, np.intp)
# A vote is one shared key: the new article's number, the old one's id in 32 bits, and the key's words in 16.
_NUMBER_SHIFT, _ID_SHIFT, _ID_BITS, _ID_MASK, _WORDS_MASK = (
    constant(value, np.intp) for value in (48, 16, 32, (1 << 32) - 1, 0xFFFF)
)
_NONE = np.zeros(0, np.intp)


class Nominees(NamedTuple):
    """One value a pair of articles, sorted by the new one's number in the batch."""

    numbers: Positions
    ids: Positions
    clause_words: Positions
    """Words in the clauses that the two share."""
    keyword_pairs: Positions


class SharedKeys(NamedTuple):
    """Which texts of a batch have keys in common. All but `holders` have one value a key."""

    holders: Positions
    """The numbers of the texts that would be indexed under each distinct key, laid end to end."""
    group_of: Positions
    first_holder: Positions
    earlier_holders: Positions


class KeyGroups(NamedTuple):
    """A batch's keys grouped by value, which needs no store."""

    distinct: Codes
    shared: SharedKeys | None

    @classmethod
    def of(cls, keys: Keys) -> "KeyGroups":
        if not np.count_nonzero(keys.keys[1:] == keys.keys[:-1]):
            return cls(keys.keys, None)
        groups, before = run_bounds(keys.keys), bounds_of(keys.stored)
        group_of = owners(groups)
        first_holder = before[groups][group_of]
        shared = SharedKeys(keys.texts[keys.stored], group_of, first_holder, before[:-1] - first_holder)
        return cls(keys.keys[groups[:-1]], shared)


class Nominator:
    """Article n of the batch has id `first_id + n`. `stored` tells which are, or may yet be, indexed.

    A probe is a place in `keys`. An old holder is an article in the store, and a new one is in the batch.
    """

    def __init__(
        self, keys: Keys, groups: KeyGroups, postings: Postings, first_id: int, asking: Flags
    ) -> None:
        self._keys, self._shared, self._first_id, self._count = keys, groups.shared, first_id, len(asking)
        places, ids = postings.look_up(groups.distinct)
        holders = places << _ID_BITS | ids
        holders.sort(kind="stable")  # they come in a few sorted runs
        counts = np.bincount(places, minlength=len(groups.distinct))
        starts, asked = np.add.accumulate(counts) - counts, asking[keys.texts]
        if shared := self._shared:
            starts, counts = starts[shared.group_of], counts[shared.group_of]
            self._new_counts = shared.earlier_holders * (asked & (counts <= _MOST_HOLDERS))
            self._is_tipped = (self._new_counts > 0) & (counts + self._new_counts > _MOST_HOLDERS)
        counts[~asked] = 0
        self._old_holders, self._old_starts, self._old_counts = holders & _ID_MASK, starts, counts

    def undecided(self) -> set[int]:
        """Articles with a key that is too common only if the articles before it in the batch are stored."""
        return set(self._keys.texts[self._is_tipped].tolist()) if self._shared else set()

    def is_freed(self, number: int, stored: Flags) -> bool:
        """Whether such a key of this article has turned out not to be too common."""
        probes = self._probes_of(range(number, number + 1))
        totals = self._holders(probes[self._is_tipped[probes]], stored)[2]
        return bool(np.count_nonzero(totals <= _MOST_HOLDERS))

    def nominees(self, numbers: range, stored: Flags) -> Nominees:
        probes, ids = self._votes(self._probes_of(numbers), stored)
        if not len(ids):
            return Nominees(_NONE, _NONE, _NONE, _NONE)
        votes = self._keys.texts[probes] << _NUMBER_SHIFT | ids << _ID_SHIFT | self._keys.words[probes]
        votes.sort()
        pairs, words = votes >> _ID_SHIFT, votes & _WORDS_MASK
        firsts = run_bounds(pairs)[:-1]
        pairs = pairs[firsts]
        return Nominees(
            pairs >> _ID_BITS,
            pairs & _ID_MASK,
            np.add.reduceat(words, firsts),
            np.add.reduceat((~words.astype(bool)).astype(np.intp), firsts),
        )

    def recurring_clauses(self, number: int, stored: Flags, least: int) -> Codes:
        """The keys of an article's clauses that at least so many earlier articles hold, sorted."""
        probes = self._probes_of(range(number, number + 1))
        clauses = probes[self._keys.words[probes].nonzero()[0]]
        return self._keys.keys[clauses[self._holders(clauses, stored)[2] >= least]]

    def _probes_of(self, numbers: range) -> Positions:
        if len(numbers) == self._count:
            return np.arange(len(self._keys.keys))
        order, bounds = self._by_text
        return order[bounds[numbers.start] : bounds[numbers.stop]]

    @cached_property
    def _by_text(self) -> tuple[Positions, list[int]]:
        texts = self._keys.texts
        bounds = bounds_of(np.bincount(texts, minlength=self._count))
        return texts.astype(np.uint16).argsort(kind="stable"), bounds.tolist()

    def _votes(self, probes: Positions, stored: Flags) -> tuple[Positions, Positions]:
        """Each probe beside the id of each of its holders, unless it has too many."""
        askers, new_holders, totals = self._holders(probes, stored)
        telling = totals <= _MOST_HOLDERS
        told = probes[telling]
        counts = self._old_counts[told]
        voters, ids = told.repeat(counts), self._old_holders[ranges(self._old_starts[told], counts)]
        if len(askers):
            heard = telling[askers]
            voters = np.concatenate((voters, probes[askers[heard]]))
            ids = np.concatenate((ids, self._first_id + new_holders[heard]))
        return voters, ids

    def _holders(self, probes: Positions, stored: Flags) -> tuple[Positions, Positions, Positions]:
        """Places in `probes` beside their new holders, and how many holders each probe has in all."""
        totals = self._old_counts[probes]
        if not (self._shared and np.count_nonzero(counts := self._new_counts[probes])):
            return _NONE, _NONE, totals
        holders = self._shared.holders[ranges(self._shared.first_holder[probes], counts)]
        kept = stored[holders]
        askers = np.arange(len(counts)).repeat(counts)[kept]
        return askers, holders[kept], totals + np.bincount(askers, minlength=len(counts))
