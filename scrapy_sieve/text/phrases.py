"""Finds listed words and phrases in analysed texts."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from ahocorasick_rs import AhoCorasick, Implementation

from .analysis import Words
from .arrays import Flags, Positions
from .characters import LETTER
from .folding import fold_all

_SMALL_LIST = 1000  # up to here a full transition table is quick to build, and quicker to search


class Hits(NamedTuple):
    """One value a hit: the text's number, the phrase's number, and the span in the folded batch."""

    texts: Positions
    phrases: Positions
    starts: Positions
    ends: Positions

    def outside(self, others: "Hits") -> "Hits":
        """The hits that lie inside none of the others."""
        order = others.starts.argsort()
        reach = np.concatenate(([0], np.maximum.accumulate(others.ends[order])))
        return self._select(self.ends > reach[others.starts[order].searchsorted(self.starts, "right")])

    def longest(self, groups: Positions) -> "Hits":
        """The hits that lie inside no other hit of their group. Of equal ones, the first listed stays."""
        order = np.lexsort((self.phrases, -self.ends, self.starts, groups))
        ends = (self.ends + groups * (self.ends.max(initial=0) + 1))[order]
        reach = np.concatenate(([0], np.maximum.accumulate(ends)))[:-1]
        return self._select(order[ends > reach])

    def _select(self, chosen: Flags | Positions) -> "Hits":
        return Hits(*(values[chosen] for values in self))


class PhraseFinder:
    """Matches folded phrases that start and end on word borders.

    With `inside_chinese_words`, 苹果 is also found in 苹果公司; "art" is never found in "party".
    """

    def __init__(self, phrases: Sequence[str], *, inside_chinese_words: bool = False) -> None:
        folded = fold_all(phrases).text.split("\n")[:-1]
        if len(folded) != len(phrases):  # a phrase holds a line break
            folded = fold_all([" ".join(phrase.split()) for phrase in phrases]).texts()
        self._numbers = np.array([number for number, phrase in enumerate(folded) if phrase], np.intp)
        kind = Implementation.DFA if len(folded) <= _SMALL_LIST else Implementation.ContiguousNFA
        self._automaton = AhoCorasick(filter(None, folded), store_patterns=False, implementation=kind)
        self._inside_chinese_words = inside_chinese_words

    def find(self, words: Words) -> Hits:
        found = self._automaton.find_matches_as_indexes(words.folded.text, overlapping=True)
        patterns, starts, ends = np.fromiter(chain.from_iterable(found), np.intp).reshape(-1, 3).T
        whole = self._on_border(words, starts) & self._on_border(words, ends)
        texts = words.folded.bounds.searchsorted(starts[whole], "right") - 1
        return Hits(texts, self._numbers[patterns[whole]], starts[whole], ends[whole])

    def _on_border(self, words: Words, places: Positions) -> Flags:
        # Place 0 looks back at the newline that closes the batch.
        before, after = words.folded.kinds[places - 1], words.folded.kinds[places]
        border: Flags = (after < LETTER) | (after != before)
        if not self._inside_chinese_words:
            border &= words.starts.searchsorted(places) == words.ends.searchsorted(places, "right")
        return border
