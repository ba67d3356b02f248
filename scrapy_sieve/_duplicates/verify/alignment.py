"""Lines a new text up with an old one, word by word, in any order of paragraphs and in linear time.

Single values are read through memory views, which is several times faster than numpy's indexing.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._text.analysis import Words
from ..._text.arrays import Flags, Hashes, members, mix
from ..._text.folding import GLYPH, SYMBOL, character_table, code_points, fold_all
from .figures import SYMBOL_PLACE, SYMBOLS
from .sentences import sentence_bounds

CLAUSE, SENTENCE = 1, 2  # breaks, by strength
_SEED = 3  # the words that start a match
_LONGEST_GAP = 16  # words; more than this between two matches is other text, not an edit
_LONGEST_PHRASE = 12  # words; a match no longer than this may be borrowed from elsewhere
_NEAR_COPY = 0.85  # the share of a passage that is copied
_TRIED_PLACES = 3
_PLACE = (1 << 22) - 1  # the low bits of a seed's hash hold its position
_QUICK_TO_SEARCH = 20_000  # characters; a longer text is indexed, to keep the time linear
_STRIDES = (96, 12)  # words compared at a time, of 8 bytes each
_SIGNS = SYMBOLS.replace("(", "")
_IS_SYMBOL = np.zeros(max(map(ord, SYMBOLS)) + 2, bool)
_IS_SYMBOL[list(map(ord, SYMBOLS))] = True
_OPENING = '“‘「『《【(（"'
_CLOSING = re.compile(r"[^\w\s“‘「『《【(（]*")


class Passages:
    """What alignment needs to know of each word of a batch, in which each headline precedes its body."""

    def __init__(self, words: Words) -> None:
        self.words, self.text = words, words.folded.text
        self.starts, self.ends = words.starts.data, words.ends.data
        self.weights, self.tags = words.weights.tobytes(), words.tags.data
        breaks = np.zeros(len(words.starts) + 1, np.uint8)
        breaks[words.clause_bounds()] = CLAUSE
        breaks[sentence_bounds(words)[0]] = SENTENCE
        self.breaks = breaks.tobytes()
        keys = words.spellings + _symbols(words)
        self.keys, self.packed = keys.data, keys.tobytes()
        self.seeds = mix(mix(mix(keys[:-2]) + keys[1:-1]) + keys[2:]) & ~np.uint64(_PLACE)

    def is_capital(self, word: int) -> bool:
        return bool(self.words.folded.capitals.item(self.starts[word]))

    def article(self, number: int, title: str, text: str) -> "Parts":
        """Return one article's headline and body. `title` and `text` are as it writes them."""
        return Parts(Passage(self, 2 * number, title), Passage(self, 2 * number + 1, text))


def _symbols(words: Words) -> Hashes:
    """Return a hash of the signs, arrows and currencies beside each word, so that those must match too."""
    hashes = np.zeros(len(words.starts), np.uint64)
    for place in _IS_SYMBOL.take(words.folded.codes, mode="clip").nonzero()[0].tolist():
        if found := SYMBOL_PLACE(words.folded.text, place):
            number = bisect_left(words.starts.data, place) - (found.lastgroup == "after")
            hashes[number] += ord(found[0]) << (found.lastgroup == "after")
    return hashes


class Passage:
    """A headline or a body: the batch's words from `first` to `last`, and its characters from `low` on."""

    def __init__(self, batch: Passages, number: int, written: str) -> None:
        self.first, self.last = batch.words.bounds.data[number : number + 2]
        self.low, high = batch.words.folded.bounds.data[number : number + 2]
        self.batch, self.written = batch, written
        self.text, self.length = batch.text[self.low : high], self.last - self.first

    def whole(self) -> "Span":
        return Span(self, self.first, self.last)

    def span(self, low: int, high: int) -> "Span":
        """Return the words that start between two characters of the folded text."""
        start = bisect_left(self.batch.starts, self.low + low, self.first, self.last)
        return Span(self, start, bisect_left(self.batch.starts, self.low + high, start, self.last))

    def sentence(self, start: int, end: int, reach: int) -> tuple[int, int]:
        """Return the bounds of the sentences around some words, but at most `reach` words further out."""
        low = start - reach if start - reach > self.first else self.first
        high = end + reach if end + reach < self.last else self.last
        start = self.batch.breaks.rfind(SENTENCE, low, start + 1)
        end = self.batch.breaks.find(SENTENCE, end, high)
        return low if start < 0 else start, high if end < 0 else end

    def mentions(self, word: str) -> bool:
        """Return whether it holds a folded word. A Chinese word counts wherever its characters stand."""
        if len(self.text) >= _QUICK_TO_SEARCH:
            return word in self._words or (word[0] >= "\u0e00" and self._words.issuperset(_couples(word)))
        at = self.text.find(word)
        while at >= 0 and word[0] < "\u0e00" and self.span(at, at + 1).text != word:
            at = self.text.find(word, at + 1)
        return at >= 0

    @cached_property
    def is_foreign(self) -> bool:
        """Whether it is neither Chinese nor English."""
        return bool(np.count_nonzero(self.batch.words.known[self.first : self.last]) < 0.6 * self.length)

    @cached_property
    def _words(self) -> set[str]:
        return {*self.whole().words(), *self.text, *_couples(self.text)}

    @cached_property
    def places(self) -> tuple[memoryview, memoryview]:
        """For each folded character, where it starts and ends as written.

        Folding changes spaces and punctuation, but keeps the other characters in order, so those are counted.
        """
        codes = code_points(self.written)
        entries = character_table().take(codes)
        flags = entries >> 24  # the kind, and 0x80 if irregular
        ends = np.arange(1, len(codes) + 2)
        sizes = _is_solid(flags & 0x0F, entries & 0xFFFFFF).astype(np.intp)
        # A character that is invisible, combines or expands must be folded to be counted.
        if irregular := "".join(map(chr, set(codes[flags >= 0x80].tolist()))):
            marks = "".join(filter(_joins_previous, irregular))
            for piece in re.finditer(
                f"(?s).[{marks}]+|[{irregular}]" if marks else f"[{irregular}]", self.written
            ):
                start, end = piece.span()
                sizes[start:end], sizes[start], ends[start] = 0, _folded_size(piece[0]), end
        folded, own = self.batch.words.folded, slice(self.low, self.low + len(self.text))
        starts = sizes.cumsum().searchsorted(_is_solid(folded.kinds[own], folded.codes[own]).cumsum())
        return starts.data, np.minimum(ends[starts], len(codes)).data


def _couples(text: str) -> Iterator[str]:
    return map(str.__add__, text, text[1:])


def _joins_previous(character: str) -> bool:
    return unicodedata.combining(character) > 0 or "\u1161" <= character <= "\u11c2"


@lru_cache(maxsize=1 << 12)
def _folded_size(piece: str) -> int:
    folded = fold_all([piece])
    return int(_is_solid(folded.kinds, folded.codes).sum())


def _is_solid(kinds: NDArray[Any], codes: NDArray[Any]) -> Flags:
    """Return which folded characters are neither spaces nor stops nor pauses."""
    solid: Flags = ((kinds >= GLYPH) | (kinds == SYMBOL)) & (codes != ord(".")) & (codes != ord(","))
    return solid


class Parts(NamedTuple):
    headline: Passage
    body: Passage


class Span:
    """Words `start` to `end` of a batch, which are characters `low` to `high` of a passage's folded text."""

    __slots__ = ("end", "high", "length", "low", "passage", "start", "text")

    def __init__(self, passage: Passage, start: int, end: int) -> None:
        self.passage, self.start, self.end = passage, start, end
        self.length = end - start
        self.high = high = passage.batch.ends[end - 1] - passage.low if end > passage.first else 0
        self.low = low = passage.batch.starts[start] - passage.low if start < end else high
        self.text = passage.text[low:high]

    def characters(self, *, with_symbols: bool = False) -> tuple[int, int]:
        """Return where it starts and ends in the passage's folded text, if asked with a figure's signs."""
        low, high, text = self.low, self.high, self.passage.text
        for _ in range(2 * (with_symbols and low < high)):
            low, high = low - (text[low - 1] in _SIGNS), high + (text[high] in _SIGNS)
        return low, high

    def words(self) -> list[str]:
        if self.length == 1:
            return [self.text]
        batch = self.passage.batch
        return [batch.text[batch.starts[n] : batch.ends[n]] for n in range(self.start, self.end)]

    def content_words(self) -> int:
        """Return how many of its words are no stop words."""
        return self.length - self.passage.batch.weights.count(0, self.start, self.end)

    def widened(self, words: int) -> "Span":
        passage = self.passage
        return Span(passage, max(passage.first, self.start - words), min(passage.last, self.end + words))

    def sentence(self, reach: int) -> "Span":
        """Return it with the rest of its sentences, but no more than `reach` words on either side."""
        return Span(self.passage, *self.passage.sentence(self.start, self.end, reach))

    def written(self) -> tuple[int, int]:
        """Return where it starts and ends in the text as written, with a figure's signs."""
        (low, high), (starts, ends) = self.characters(with_symbols=True), self.passage.places
        end = ends[high - 1] if high else 0
        return starts[low] if low < high else end, end

    def quote(self, *, whole: bool = False) -> str:
        """Return its text as written; if `whole`, with the punctuation that opens and closes it."""
        (start, end), written = self.written(), self.passage.written
        if whole:
            start -= len(before := written[max(0, start - 3) : start]) - len(before.rstrip(_OPENING))
            end += len(_CLOSING.findall(written[end : end + 8])[0])
        return written[start:end]


Stretch = tuple[int, int, int, int]
"""Where some words start and end in the new text, and where their counterpart does in the old."""


class Alignment:
    """The runs of words that two passages share, and the short gaps between and beside them."""

    def __init__(self, new: Passage, old: Passage) -> None:
        self.new, self.old = new, old
        self.gaps: list[Stretch] = []
        self.copied = {new: bytearray(new.length), old: bytearray(old.length)}
        """For each passage, a flag for each word that the other has too."""
        self.run_ends: set[tuple[int, int]] = set()
        self.run_starts: set[tuple[int, int]] = set()
        runs = [(new.first, new.first, old.first, old.first)]
        for run in (*self._runs(), (new.last, new.last, old.last, old.last)):
            self._append(run, runs)
        for start, end, old_start, _ in runs[1:]:
            self._mark_copied(start, old_start, end - start)
        for before, after in pairwise(runs):
            self._compare_between(before, after)
        self.is_near = self.copied[new].count(1) >= _NEAR_COPY * max(1, new.length)

    def uncopied(self, side: Passage) -> list[Span]:
        """Return the stretches of one passage that the other lacks."""
        runs = re.finditer(b"\0+", self.copied[side])
        return [Span(side, side.first + run.start(), side.first + run.end()) for run in runs]

    def _mark_copied(self, start: int, old_start: int, length: int) -> None:
        if length:
            self.run_starts.add((start, old_start))
            self.run_ends.add((start + length, old_start + length))
            at, old_at = start - self.new.first, old_start - self.old.first
            self.copied[self.new][at : at + length] = flags = b"\1" * length
            self.copied[self.old][old_at : old_at + length] = flags

    def _runs(self) -> Iterator[Stretch]:
        """Yield the longest match at each place, trying only a few places near where the last one ended."""
        new, old = self.new, self.old
        if new.length < _SEED or old.length < _SEED:
            return
        if (length := self._common_length(new.first, old.first)) == new.length:
            yield new.first, new.last, old.first, old.first + length
            return
        seeds = new.batch.seeds[new.first : new.last - _SEED + 1]
        old_seeds = old.batch.seeds[old.first : old.last - _SEED + 1]
        index = old_seeds | np.arange(len(old_seeds), dtype=np.uint64)
        index.sort()
        is_shared = members(seeds, old_seeds).tobytes()
        hashes, entries, at, expected = seeds.data, index.data, 0, 0
        while (at := is_shared.find(1, at)) >= 0:
            start, seed = new.first + at, hashes[at]
            best = length = best_place = 0
            nearby = max(0, bisect_left(entries, seed | expected) - _TRIED_PLACES)
            for entry in entries[nearby : nearby + 2 * _TRIED_PLACES]:
                if seed <= entry and (place := entry - seed) <= _PLACE:
                    common = self._common_length(start, old.first + place)
                    if (merit := common + _SEED * (0 <= place - expected <= _LONGEST_GAP)) > best:
                        best, length, best_place = merit, common, place
            if length:
                expected = best_place + length
                yield start, start + length, old.first + best_place, old.first + expected
            at += length or 1

    def _common_length(self, start: int, old_start: int) -> int:
        """Return how many words are the same from two places on."""
        new, old, shift = self.new.batch, self.old.batch, old_start - start
        at, end = start, min(self.new.last, self.old.last - shift)
        for stride in _STRIDES:
            while at + stride <= end and old.packed.startswith(
                new.packed[8 * at : 8 * (at + stride)], 8 * (at + shift)
            ):
                at += stride
        ours, theirs = new.keys, old.keys
        while at < end and ours[at] == theirs[at + shift]:
            at += 1
        return at - start

    def _append(self, run: Stretch, runs: list[Stretch]) -> None:
        """Add a run. Drop the phrases before it that come from elsewhere, since they would hide an edit."""
        start, end, old_start, old_end = run
        for back in range(2, min(len(runs), 4) + 1):
            before, phrase = runs[-back], runs[1 - back]
            if phrase[1] - phrase[0] > _LONGEST_PHRASE:
                break
            first, middle, final = before[2] - before[0], phrase[2] - phrase[0], old_start - start
            if first - 1 <= middle <= final + 1 or final - 1 <= middle <= first + 1:
                continue
            ours, theirs, at = self.new.batch.keys, self.old.batch.keys, start
            while at > before[1] and at + final > before[3] and ours[at - 1] == theirs[at + final - 1]:
                at -= 1
            if _goes_on(before, longer := (at, end, at + final, old_end)):
                runs[1 - back :] = [longer]
                return
        runs.append(run)

    def _compare_between(self, before: Stretch, after: Stretch) -> None:
        """Find the gaps between two runs or, if those lie far apart, in the rest of their sentences."""
        start, end, old_start, old_end = before[1], after[0], before[3], after[2]
        if _goes_on(before, after):
            self._split(start, end, old_start, old_end)
        elif start < end:
            tail = min(end, self.new.sentence(start, start, _LONGEST_GAP)[1])
            head = max(start, self.new.sentence(end, end, _LONGEST_GAP)[0])
            # Where both reach for the same words, the longer run is the likelier to be that sentence.
            if tail > head:
                tail = head = tail if start - before[0] >= after[1] - end else head
            if tail > start:
                self._split(start, tail, old_start, self.old.sentence(old_start, old_start, _LONGEST_GAP)[1])
            if head < end:
                self._split(head, end, self.old.sentence(old_end, old_end, _LONGEST_GAP)[0], old_end)

    def _split(self, start: int, end: int, old_start: int, old_end: int) -> None:
        """Split a gap at the shared word that has moved least, and so on, until only changes are left."""
        ours = self.new.batch.keys[start:end].tolist()
        theirs = self.old.batch.keys[old_start:old_end].tolist() if ours else []
        if not (common := theirs and set(ours).intersection(theirs)):
            self._add_gap(start, end, old_start, old_end)
            return
        slack, places = len(theirs) - len(ours), [(m, key) for m, key in enumerate(theirs) if key in common]
        moved, n, m = min(
            [
                (abs(m - n) + abs(m - n - slack), n, m)
                for n, key in enumerate(ours)
                if key in common
                for m, other in places
                if key == other
            ]
        )
        if moved and len(ours) <= _SEED and sorted(ours) == sorted(theirs):  # 03/04 for 04/03 is one edit
            self.gaps.append((start, end, old_start, old_end))
            return
        length, most = 1, min(len(ours) - n, len(theirs) - m)
        while length < most and ours[n + length] == theirs[m + length]:
            length += 1
        self._split(start, start + n, old_start, old_start + m)
        self._mark_copied(start + n, old_start + m, length)
        self._split(start + n + length, end, old_start + m + length, old_end)

    def _add_gap(self, start: int, end: int, old_start: int, old_end: int) -> None:
        """Record a gap. A change at a sentence's edge is kept apart from whole sentences that come or go."""
        ours, theirs = self.new.batch.breaks, self.old.batch.breaks
        first = ours.find(SENTENCE, start, end + 1)
        if first >= 0 and (old_first := theirs.find(SENTENCE, old_start, old_end + 1)) >= 0:
            last = ours.rfind(SENTENCE, start, end + 1), theirs.rfind(SENTENCE, old_start, old_end + 1)
            cuts = (start, old_start), (first, old_first), last, (end, old_end)
            self.gaps += [(a[0], b[0], a[1], b[1]) for a, b in pairwise(cuts) if a != b]
        elif start < end or old_start < old_end:
            self.gaps.append((start, end, old_start, old_end))


def _goes_on(before: Stretch, after: Stretch) -> bool:
    """Return whether one run follows another closely in both texts."""
    return after[0] - before[1] <= _LONGEST_GAP >= after[2] - before[3] >= 0
