"""Finds which earlier articles, in the store or in the same batch, share index keys with each new one."""

from typing import NamedTuple

import numpy as np

from ...stores.base import MOST_HOLDERS, Postings
from ...text.arrays import Codes, Flags, Positions, bounds_of, owners, ranges, run_bounds, steps
from .fingerprints import Keys


class Nominees(NamedTuple):
    """One value a pair of articles, sorted by the new one's number in the batch."""

    numbers: Positions
    ids: Positions
    clause_words: Positions
    """Words in the clauses that the two share."""
    keyword_pairs: Positions


class KeyGroups(NamedTuple):
    """A batch's keys grouped by value, which needs no store. The last three have one value a key."""

    distinct: Codes
    holders: Positions
    """The numbers of the texts that would be indexed under each distinct key, laid end to end."""
    group_of: Positions
    first_holder: Positions
    earlier_holders: Positions

    @classmethod
    def of(cls, keys: Keys) -> "KeyGroups":
        packed = np.sort(keys.keys.astype(np.intp) << 31 | np.arange(len(keys.keys)))
        order, groups = packed & (1 << 31) - 1, run_bounds(packed >> 31)
        indexed = keys.stored.take(order)
        before = bounds_of(indexed)
        group_of, own_place = np.empty_like(order), np.empty_like(order)
        group_of[order], own_place[order] = owners(groups), before[:-1]
        first_holder = before.take(groups.take(group_of))
        distinct = keys.keys.take(order.take(groups[:-1]))
        return cls(
            distinct, keys.texts.take(order[indexed]), group_of, first_holder, own_place - first_holder
        )


class Nominator:
    """Article n of the batch has id `first_id + n`. `stored` tells which are, or may yet be, indexed."""

    def __init__(
        self, keys: Keys, groups: KeyGroups, postings: Postings, first_id: int, asking: Flags
    ) -> None:
        self._keys, self._first_id = keys, first_id
        self._bounds = keys.texts.searchsorted(np.arange(len(asking) + 1))
        places, ids = postings.look_up(groups.distinct)
        self._old_holders = np.sort(places << 32 | ids) & (1 << 32) - 1
        old_counts = np.bincount(places, minlength=len(groups.distinct))
        self._old_starts = bounds_of(old_counts).take(groups.group_of)
        asked = asking.repeat(steps(self._bounds))
        self._old_counts = old_counts.take(groups.group_of) * asked
        self._new_holders, self._new_starts = groups.holders, groups.first_holder
        self._new_counts = groups.earlier_holders * (asked & (self._old_counts <= MOST_HOLDERS))
        self._is_tipped = (self._new_counts > 0) & (self._old_counts + self._new_counts > MOST_HOLDERS)
        self._most_clause_holders = (self._old_counts + self._new_counts) * (keys.words > 0)

    def undecided(self) -> set[int]:
        """Articles with a key that is too common only if the articles before it in the batch are stored."""
        return set(self._keys.texts[self._is_tipped].tolist())

    def is_freed(self, number: int, stored: Flags) -> bool:
        """Whether such a key of this article has turned out not to be too common."""
        probes = slice(self._bounds[number], self._bounds[number + 1])
        return bool((self._holders(probes, stored)[2][self._is_tipped[probes]] <= MOST_HOLDERS).any())

    def nominees(self, numbers: range, stored: Flags) -> Nominees:
        probes = slice(self._bounds[numbers.start], self._bounds[numbers.stop])
        new_askers, new_holders, totals = self._holders(probes, stored)
        telling = totals <= MOST_HOLDERS
        old_counts = self._old_counts[probes] * telling
        heard = telling.take(new_askers)
        askers = np.concatenate((np.arange(len(totals)).repeat(old_counts), new_askers[heard]))
        ids = np.concatenate(
            (
                self._old_holders.take(ranges(self._old_starts[probes], old_counts)),
                self._first_id + new_holders[heard],
            )
        )
        labels = self._keys.texts[probes] << 48 | self._keys.words[probes]
        votes = np.sort(labels.take(askers) | ids << 16)
        bounds = run_bounds(votes >> 16)
        words, pairs = votes & 65535, votes.take(bounds[:-1])
        return Nominees(
            pairs >> 48,
            pairs >> 16 & (1 << 32) - 1,
            steps(bounds_of(words).take(bounds)),
            steps(bounds_of(words == 0).take(bounds)),
        )

    def recurring_clauses(self, number: int, stored: Flags, least: int) -> Codes:
        """The keys of an article's clauses that at least so many earlier articles hold, sorted."""
        probes = slice(self._bounds[number], self._bounds[number + 1])
        keys = self._keys.keys[probes]
        if self._most_clause_holders[probes].max(initial=0) < least:
            return keys[:0]
        return keys[(self._holders(probes, stored)[2] >= least) & (self._keys.words[probes] > 0)]

    def _holders(self, probes: slice, stored: Flags) -> tuple[Positions, Positions, Positions]:
        """Each probe beside each of its holders in the batch, and how many holders each probe has in all."""
        counts = self._new_counts[probes]
        holders = self._new_holders.take(ranges(self._new_starts[probes], counts))
        kept = stored.take(holders)
        askers = np.arange(len(counts)).repeat(counts)[kept]
        return askers, holders[kept], self._old_counts[probes] + np.bincount(askers, minlength=len(counts))
