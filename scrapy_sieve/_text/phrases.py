"""Finds listed words and phrases in analysed texts."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .analysis import Words, unit_borders
from .arrays import Codes, Flags, Hashes, Positions, SpanHasher, constant, ranges
from .folding import GLYPH, LETTER, SPACE, Folded, fold_all

_MOST_BITS = 24
_INITIALS = 1 << 16  # rarer characters share a place with these
_FEW_SPANS = 2000  # so few cost less to hash all at once than length by length
_NOWHERE = np.zeros(0, np.intp)
_BEGINS_ONE, _IS_ONE = constant(1, np.uint8), constant(2, np.uint8)
_GAPS = " -.,'"
_SHIFTS = np.array([40, 30, 20, 10, 0])  # to hash up to five letters into one number
_PLAIN = dict(zip("øłđıħ", "oldih", strict=True)) | dict.fromkeys("\u2010\u2012\u2013\u2014·•‧・", "-")
_PLAIN |= {"\u02bc": "'"}
_SUFFIX = re.compile(r"(?:inc|ltd|llc|corp|plc|jr)\b")  # which a comma may precede
_MARK = "(?:tm|®)?"  # as ™ and ® are folded
_SIGNS = dict.fromkeys("™®℠©", "")
_RESPELLINGS = [
    str.maketrans(_SIGNS | {"&": " & "}),
    str.maketrans(_SIGNS | {"&": " and "}),
    str.maketrans(_SIGNS | {"&": " & ", "ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "æ": "ae", "œ": "oe"}),
]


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


class SpellingFinder:
    """Finds names and words however they are spelt: with or without accents, hyphens, full stops or a ™.

    苹果 is also found in 苹果公司, but "art" never in "party". The first letters nominate the places at
    which a pattern is tried, so a long list costs little more than a short one.
    """

    def __init__(self, phrases: Sequence[str]) -> None:
        spellings = [(number, form) for number, phrase in enumerate(phrases) for form in _respellings(phrase)]
        folded = fold_all([form for _, form in spellings])
        text, capitals = _plain(folded.codes)[1], folded.capitals.tolist()
        self._by_key: dict[int, list[tuple[int, str]]] = {}
        self._initials = np.zeros(_INITIALS, bool)
        for (number, _), (start, end) in zip(spellings, pairwise(folded.bounds.tolist()), strict=True):
            # A ™ may follow a word, so the key is only the first word, or two Chinese characters.
            is_spelt = folded.kinds[start] != GLYPH
            length = max(3, len(re.split("[ -]", text[start : end - 1])[0])) if is_spelt else 2
            if opening := [ord(letter) for letter in text[start : end - 1] if letter not in _GAPS][:length]:
                key = sum(code << shift for code, shift in zip(opening, _SHIFTS.tolist(), strict=False))
                source = _pattern_of(text[start : end - 1], capitals[start:end])
                self._by_key.setdefault(key, []).append((number, source))
                self._initials[opening[0] % _INITIALS] = True
        self._keys = np.array([*sorted(self._by_key), np.iinfo(np.int64).max])
        self._compiled = cache(re.compile)

    def find(self, folded: Folded) -> list[tuple[int, int, int, int]]:
        """Return the text's number, the phrase's number, the start and the end of each hit, by start."""
        codes, text = _plain(folded.codes)
        places = _tables()[1].take(codes, mode="clip").nonzero()[0]
        firsts = (
            (self._initials.take(codes.astype(np.uint16)) & unit_borders(folded)).take(places).nonzero()[0]
        )
        letters = codes.take(places.take(firsts[:, None] + np.arange(len(_SHIFTS)), mode="clip")).astype(
            np.int64
        )
        keys = (letters << _SHIFTS).cumsum(axis=1)
        rows, columns = (self._keys.take(self._keys.searchsorted(keys)) == keys).nonzero()
        starts, kinds = places[firsts[rows]], folded.kinds.data
        texts = folded.bounds.searchsorted(starts, "right") - 1
        hits = {}
        for owner, start, key in zip(
            texts.tolist(), starts.tolist(), keys[rows, columns].tolist(), strict=True
        ):
            for number, source in self._by_key[key]:
                end = match.end() if (match := self._compiled(source).match(text, start)) else 0
                if end and (kinds[end] < LETTER or kinds[end] != kinds[end - 1]):
                    hits[start, number] = owner, number, start, end
        return list(hits.values())


def _respellings(phrase: str) -> list[str]:
    """Return a phrase with its ampersands, umlauts and ligatures written each way."""
    forms = [" ".join(phrase.translate(table).split()) for table in _RESPELLINGS]
    return [*dict.fromkeys([*forms, forms[0].replace("ae", "æ").replace("oe", "œ").replace("ss", "ß")])]


def _pattern_of(phrase: str, capitals: list[bool]) -> str:
    """Return a regular expression for the spellings of a folded phrase."""
    places = [place for place, letter in enumerate(phrase) if letter not in _GAPS]
    source = f"(?<={re.escape(phrase[: places[0]])}){re.escape(phrase[places[0]])}"
    for last, place in pairwise(places):
        gap = phrase[last + 1 : place]
        opens_part = capitals[place] and phrase[place + 1 : place + 2].isalpha() and not capitals[place + 1]
        if gap or opens_part:  # as in "Marlow-Fenn" and "JPMorgan"
            may_stop, may_pause = capitals[last] or phrase[last] >= "\u3400", _SUFFIX.match(phrase, place)
            marks = re.escape(gap.strip(" -") + "." * may_stop + "," * bool(may_pause))
            source += _MARK + f"[{marks}]*" * bool(marks) + "[ -]{0,3}"
        elif phrase[last] >= "\u3400":
            source += f"{_MARK}-?"
        else:
            source += r"(?:\. ?|-)?" if capitals[last] and capitals[place] else "-?"
        source += re.escape(phrase[place])
    return f"{source}(?:tm)?"


def _plain(codes: Codes) -> tuple[Codes, str]:
    """Return folded characters without accents and with one kind of hyphen, as codes and as text."""
    plain = codes ^ _tables()[0].take(codes, mode="clip")
    return plain, str(plain.data, "utf-32-le")


@cache
def _tables() -> tuple[Codes, Flags]:
    """Return by code point the bits that differ in the plain character, and whether it is no gap."""
    changes, solid = np.zeros(0x3100, np.uint32), np.ones(0x100, bool)
    accented = map(chr, (*range(0xC0, 0x250), *range(0x386, 0x3CF), *range(0x1E00, 0x1F00)))
    for letter, plain in (
        {each: unicodedata.normalize("NFD", each)[0] for each in accented} | _PLAIN
    ).items():
        changes[ord(letter)] = ord(letter) ^ ord(plain)
    solid[list(map(ord, _GAPS))] = False
    return changes, solid


class MustKeepWords:
    def __init__(self, words: Sequence[str]) -> None:
        self._finder = SpellingFinder(words)

    def holders(self, words: Words) -> set[int]:
        """Return the numbers of the texts that mention any."""
        return {text for text, *_ in self._finder.find(words.folded)}

    def first_adds_any(self, pair: Words) -> bool:
        """Whether the first of two texts mentions one that the second does not."""
        found = {hit[:2] for hit in self._finder.find(pair.folded)}
        return any((1, word) not in found for _, word in found)
