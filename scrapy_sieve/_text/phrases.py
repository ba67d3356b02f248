"""Finds listed words and phrases in analysed texts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .analysis import Words, unit_borders
from .arrays import Flags, Hashes, Positions, SpanHasher, constant, ranges
from .folding import LETTER, SPACE, Folded, fold_all

_MOST_BITS = 24
_INITIALS = 1 << 16  # rarer characters share a place with these
_FEW_SPANS = 2000  # so few cost less to hash all at once than length by length
_NOWHERE = np.zeros(0, np.intp)
_BEGINS_ONE, _IS_ONE = constant(1, np.uint8), constant(2, np.uint8)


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
        self.folded = folded = fold_all([" ".join(phrase.split()) for phrase in phrases])
        starts, lengths = folded.bounds[:-1], np.diff(folded.bounds) - 1
        hash_spans = SpanHasher(folded.codes)
        hashes = hash_spans(starts, starts + lengths)
        self._numbers = hashes.argsort(kind="stable")
        self._hashes = hashes[self._numbers]
        self._lengths = np.unique(lengths[lengths > 0])
        # Tables of first characters, and of the phrases and their beginnings, rule out nearly every place.
        self._initials = np.zeros(_INITIALS, bool)
        self._initials[folded.codes[starts[lengths > 0]].astype(np.uint16)] = True
        bits = min(_MOST_BITS, max(16, (32 * len(phrases)).bit_length()))
        self._shift = constant(64 - bits)
        self._table = np.zeros(1 << bits, np.uint8)
        for length in self._lengths.tolist():
            longer = starts[lengths > length]
            self._table[self._slots(hash_spans(longer, longer + length))] = _BEGINS_ONE
        self._table[self._slots(hashes)] |= _IS_ONE
        self._inside_chinese_words = inside_chinese_words

    def find(self, words: Words) -> Hits:
        """The hits, in the order of their starts."""
        phrases, starts, ends = self._occurrences(words.folded)
        if not len(phrases):
            return Hits(phrases, phrases, starts, ends)
        whole = (self._on_border(words, starts) & self._on_border(words, ends)).nonzero()[0]
        whole = whole[starts[whole].argsort(kind="stable")]
        texts = words.folded.bounds.searchsorted(starts[whole], "right") - 1
        return Hits(texts, phrases[whole], starts[whole], ends[whole])

    def _occurrences(self, folded: Folded) -> tuple[Positions, Positions, Positions]:
        starts = (unit_borders(folded) & (folded.kinds != SPACE)).nonzero()[0]
        starts = starts[self._initials.take(folded.codes[starts].astype(np.uint16)).nonzero()[0]]
        found, lengths, last = [(_NOWHERE, _NOWHERE, _NOWHERE)], self._lengths, len(folded.codes)
        while len(starts) and len(lengths):
            count = len(lengths) if len(starts) * len(lengths) <= _FEW_SPANS else 1
            ends, lengths = (starts + lengths[:count, None]).ravel(), lengths[count:]
            starts = np.concatenate([starts] * count) if count > 1 else starts
            # A span cut short ends in the batch's last newline, which no phrase has.
            hashes = folded.hash_spans(starts, np.minimum(ends, last))
            entries = self._table.take(self._slots(hashes))
            if len(whole := (entries >= _IS_ONE).nonzero()[0]):
                firsts = self._hashes.searchsorted(hashes[whole])
                counts = self._hashes.searchsorted(hashes[whole], "right") - firsts
                whole = whole.repeat(counts)
                found.append((self._numbers[ranges(firsts, counts)], starts[whole], ends[whole]))
            starts = starts.take((entries & _BEGINS_ONE).view(bool).nonzero()[0])
        phrases, starts, ends = map(np.concatenate, zip(*found, strict=True)) if len(found) > 2 else found[-1]
        return phrases, starts, ends

    def _slots(self, hashes: Hashes) -> Positions:
        slots: Positions = (hashes >> self._shift).view(np.intp)
        return slots

    def _on_border(self, words: Words, places: Positions) -> Flags:
        # Place 0 looks back at the newline that closes the batch.
        before, after = words.folded.kinds[places - 1], words.folded.kinds[places]
        border: Flags = (after < LETTER) | (after != before)
        if not self._inside_chinese_words:
            border &= words.starts.searchsorted(places) == words.ends.searchsorted(places, "right")
        return border


class MustKeepWords:
    def __init__(self, words: Sequence[str]) -> None:
        self._finder = PhraseFinder(words, inside_chinese_words=True)

    def holders(self, words: Words) -> set[int]:
        """The numbers of the texts that mention any."""
        return set(self._finder.find(words).texts.tolist())

    def first_adds_any(self, pair: Words) -> bool:
        """Whether the first of two texts mentions one that the second does not."""
        hits = self._finder.find(pair)
        return not set(hits.phrases[hits.texts == 0].tolist()) <= set(hits.phrases[hits.texts == 1].tolist())
