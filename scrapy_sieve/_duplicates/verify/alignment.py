"""Lines a new text up with an old one, word by word, in any order of paragraphs and in linear time.

Single values are read through memory views, which is several times faster than numpy's indexing.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..._text.analysis import Words
from ..._text.arrays import Flags, Hashes, bounds_of, members, mix, steps
from ..._text.folding import GLYPH, SYMBOL, Folded, fold_all
from .figures import QUALIFIER, SYMBOLS
from .sentences import sentence_bounds

CLAUSE, SENTENCE = 1, 2  # breaks, by strength
_SEED = 3  # the words that start a match
_LONGEST_GAP = 16  # words; more than this between two matches is other text, not an edit
_LONGEST_PHRASE = 12  # words; a match no longer than this may be borrowed from elsewhere
_NEAR_COPY = 0.85  # the share of a passage that is copied
_TRIED_PLACES = 3
_PLACE = (1 << 22) - 1  # the low bits of a seed's hash hold its position
_QUICK_TO_SEARCH = 20_000  # characters; a longer text is indexed, to keep the time linear
_STRIDE = 256  # bytes
_SIGNS = SYMBOLS.replace("(", "")
_IS_SYMBOL = np.zeros(max(map(ord, SYMBOLS)) + 2, bool)
_IS_SYMBOL[list(map(ord, SYMBOLS))] = True
_OPENING = '“‘「『《【(（"'
_CLOSING = re.compile(r"[^\w\s“‘「『《【(（]*")


class Passages:
    """What alignment needs to know of each word of a batch, in which each headline precedes its body."""

    def __init__(self, words: Words) -> None:
        folded, self.words = words.folded, words
        self.text, self.starts, self.ends = folded.text, words.starts.data, words.ends.data
        self.weights, self.tags, self.capitals = (
            words.weights.data,
            words.tags.data,
            folded.capitals[words.starts].data,
        )
        breaks = np.zeros(len(words.starts) + 1, np.uint8)
        breaks[words.clause_bounds()] = CLAUSE
        breaks[sentence_bounds(words)[0]] = SENTENCE
        self.breaks, self.stops = breaks.data, (breaks == SENTENCE).tobytes()
        keys = words.spellings + _symbols(words)
        self.keys, self.packed = keys.data, keys.tobytes()
        self.seeds = mix(mix(mix(keys[:-2]) + keys[1:-1]) + keys[2:]) & ~np.uint64(_PLACE)

    def article(self, number: int, title: str, text: str) -> "Parts":
        """Return one article's headline and body. `title` and `text` are as it writes them."""
        return Parts(Passage(self, 2 * number, title), Passage(self, 2 * number + 1, text))


def _symbols(words: Words) -> Hashes:
    """Return a hash of the signs, arrows and currencies beside each word, so that those must match too."""
    hashes = np.zeros(len(words.starts), np.uint64)
    for place in _IS_SYMBOL.take(words.folded.codes, mode="clip").nonzero()[0].tolist():
        if found := QUALIFIER(words.folded.text, place):
            number = bisect_left(words.starts.data, place) - (found.lastgroup == "after")
            hashes[number] += ord(found[0]) << (found.lastgroup == "after")
    return hashes


class Passage:
    """A headline or a body: the batch's words from `first` to `last`, and its characters from `low` on."""

    def __init__(self, batch: Passages, number: int, written: str) -> None:
        self.first, self.last = batch.words.bounds.data[number : number + 2]
        self.low, high = batch.words.folded.bounds.data[number : number + 2]
        self.batch, self.written, self.text, self.length = (
            batch,
            written,
            batch.text[self.low : high],
            self.last - self.first,
        )

    def whole(self) -> "Span":
        return Span(self, self.first, self.last)

    def span(self, low: int, high: int) -> "Span":
        """Return the words that start between two characters of the folded text."""
        start, end = (
            bisect_left(self.batch.starts, self.low + at, self.first, self.last) for at in (low, high)
        )
        return Span(self, start, end)

    def mentions(self, word: str) -> bool:
        """Return whether a folded word stands here. Glyphs count however the segmenter has cut them."""
        if len(self.text) >= _QUICK_TO_SEARCH:
            return word in self._words or (word[0] >= "\u0e00" and self._words.issuperset(_couples(word)))
        at = self.text.find(word)
        while at >= 0 and word[0] < "\u0e00" and self.span(at, at + 1).spelling() != word:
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
    def places(self) -> tuple[list[int], list[int]]:
        """For each folded character, where it starts and ends as written.

        Folding changes spaces and punctuation, but keeps the other characters in order, so those are counted.
        """
        marks = "".join(filter(_joins_previous, set(self.written)))
        pieces = re.findall(f"(?s).[{marks}]*", self.written) if marks else list(self.written)
        folded = fold_all(distinct := list(set(pieces)))
        sizes = steps(bounds_of(_is_solid(folded, 0, len(folded.text)))[folded.bounds]).tolist()
        totals = bounds_of(list(map(dict(zip(distinct, sizes, strict=True)).get, pieces)))
        cuts = bounds_of(list(map(len, pieces))) if marks else np.arange(len(totals))
        counts = _is_solid(self.batch.words.folded, self.low, self.low + len(self.text)).cumsum()
        after = totals.searchsorted(counts)
        return cuts.take(after - 1, mode="clip").tolist(), cuts.take(after, mode="clip").tolist()


def _couples(text: str) -> Iterator[str]:
    return map(str.__add__, text, text[1:])


def _joins_previous(character: str) -> bool:
    return unicodedata.combining(character) > 0 or "\u1161" <= character <= "\u11c2"


def _is_solid(folded: Folded, low: int, high: int) -> Flags:
    kinds, codes = folded.kinds[low:high], folded.codes[low:high]
    solid: Flags = ((kinds >= GLYPH) | (kinds == SYMBOL)) & (codes != ord(".")) & (codes != ord(","))
    return solid


class Parts(NamedTuple):
    headline: Passage
    body: Passage


class Span(NamedTuple):
    """Some words of a passage, by their numbers in the batch."""

    passage: Passage
    start: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start

    def characters(self, *, with_symbols: bool = False) -> tuple[int, int]:
        """Return where it starts and ends in the passage's folded text, if asked with a figure's signs."""
        passage, start, end = self
        batch, text = passage.batch, passage.text
        high = batch.ends[end - 1] - passage.low if end > passage.first else 0
        low = batch.starts[start] - passage.low if start < end else high
        for _ in range(2 * (with_symbols and start < end)):
            low, high = low - (text[low - 1] in _SIGNS), high + (text[high] in _SIGNS)
        return low, high

    def spelling(self, *, with_symbols: bool = False) -> str:
        low, high = self.characters(with_symbols=with_symbols)
        return self.passage.text[low:high]

    def words(self) -> list[str]:
        batch = self.passage.batch
        return [batch.text[batch.starts[n] : batch.ends[n]] for n in range(self.start, self.end)]

    def weights(self) -> memoryview:
        return self.passage.batch.weights[self.start : self.end]

    def widened(self, words: int) -> "Span":
        passage, start, end = self
        return Span(passage, max(passage.first, start - words), min(passage.last, end + words))

    def sentence(self, reach: int) -> "Span":
        """Return it with the rest of its sentences, but no more than `reach` words on either side."""
        passage, low, high = self.widened(reach)
        stops = passage.batch.stops
        start, end = stops.rfind(1, low, self.start + 1), stops.find(1, self.end, high)
        return Span(passage, max(start, low), high if end < 0 else end)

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


class Gap(NamedTuple):
    """Words of the new text, and those that stand in their place in the old. Either side may be empty."""

    start: int
    end: int
    old_start: int
    old_end: int


class Alignment:
    """The runs of words that two passages share, and the short gaps between and beside them."""

    def __init__(self, new: Passage, old: Passage) -> None:
        self.new, self.old = new, old
        self.gaps: list[Gap] = []
        self.copied = {new: bytearray(new.length), old: bytearray(old.length)}
        """For each passage, a flag for each word that the other has too."""
        self.run_ends: set[tuple[int, int]] = set()
        self.run_starts: set[tuple[int, int]] = set()
        runs = self._without_borrowed(list(self._runs()))
        for run in runs:
            self._share(*run)
        for gap in self._around(runs):
            self._split(*gap)
        self.is_near = self.copied_share(new.whole()) >= _NEAR_COPY

    def uncopied(self, side: Passage) -> list[Span]:
        """Return the stretches of one passage that the other lacks."""
        runs = re.finditer(b"\0+", self.copied[side])
        return [Span(side, side.first + run.start(), side.first + run.end()) for run in runs]

    def copied_share(self, span: Span) -> float:
        """Return the share of a span's words that are copied."""
        passage, start, end = span
        return self.copied[passage].count(1, start - passage.first, end - passage.first) / max(1, end - start)

    def _share(self, start: int, end: int, old_start: int, old_end: int) -> None:
        if start < end:
            self.run_starts.add((start, old_start))
            self.run_ends.add((end, old_end))
            for side, at in ((self.new, start), (self.old, old_start)):
                self.copied[side][at - side.first : at - side.first + end - start] = b"\1" * (end - start)

    def _runs(self) -> Iterator[Gap]:
        """Yield the longest match at each place, trying only a few places near where the last one ended."""
        new, old = self.new, self.old
        if min(new.length, old.length) < _SEED:
            return
        seeds, old_seeds = (side.batch.seeds[side.first : side.last - _SEED + 1] for side in (new, old))
        is_shared = members(seeds, old_seeds).tobytes()
        index = np.sort(old_seeds | np.arange(len(old_seeds), dtype=np.uint64))
        hashes, entries, at, expected = seeds.data, index.data, 0, 0
        while (at := is_shared.find(1, at)) >= 0:
            best = (0, 0, 0)
            middle = bisect_left(entries, (seed := hashes[at]) | expected)
            for entry in entries[max(0, middle - _TRIED_PLACES) : middle + _TRIED_PLACES]:
                if (place := entry ^ seed) <= _PLACE:
                    length = self._common_length(new.first + at, old.first + place)
                    goes_on = 0 <= place - expected <= _LONGEST_GAP
                    best = max(best, (length + _SEED * goes_on, -place, length))
            if length := best[2]:
                expected = length - best[1]
                yield Gap(new.first + at, new.first + at + length, old.first - best[1], old.first + expected)
            at += length or 1

    def _common_length(self, start: int, old_start: int) -> int:
        ours, theirs = self.new.batch.packed, self.old.batch.packed
        most, shift = min(self.new.last - start, self.old.last - old_start), 8 * (old_start - start)
        for at in range(8 * start, 8 * (start + most), _STRIDE):
            own, other = ours[at : at + _STRIDE], theirs[at + shift : at + shift + _STRIDE]
            if own != other:
                bits = int.from_bytes(own, "little") ^ int.from_bytes(other, "little")
                return min(most, at // 8 - start + ((bits & -bits).bit_length() - 1) // 64)
        return most

    def _without_borrowed(self, runs: list[Gap]) -> list[Gap]:
        """Drop each phrase that comes from elsewhere into a passage that goes on. It would hide an edit."""
        ours, theirs = self.new.batch.keys, self.old.batch.keys
        kept = [Gap(self.new.first, self.new.first, self.old.first, self.old.first)]
        for run in [*runs, Gap(self.new.last, self.new.last, self.old.last, self.old.last)]:
            for back in range(2, min(len(kept), 4) + 1):
                before, last = kept[-back], kept[1 - back]
                if last.end - last.start > _LONGEST_PHRASE:
                    break
                start, _, old_start, _ = run
                most = max(0, min(start - before.end, old_start - before.old_end))
                more = next(
                    (n for n in range(most) if ours[start - n - 1] != theirs[old_start - n - 1]), most
                )
                longer = run._replace(start=start - more, old_start=old_start - more)
                first, middle, final = (each.old_start - each.start for each in (before, last, run))
                if _goes_on(before, longer) and not min(first, final) - 1 <= middle <= max(first, final) + 1:
                    del kept[1 - back :]
                    run = longer
                    break
            kept.append(run)
        return kept

    def _around(self, runs: list[Gap]) -> Iterator[Gap]:
        """Yield what lies between two runs of one passage, or else between a run and its sentence's edge."""
        for before, after in pairwise(runs):
            if _goes_on(before, after):
                yield Gap(before.end, after.start, before.old_end, after.old_start)
                continue
            tail = Span(self.new, before.end, before.end).sentence(_LONGEST_GAP).end
            head = Span(self.new, after.start, after.start).sentence(_LONGEST_GAP).start
            # Where both reach for the same words, the longer run is the likelier to be that sentence.
            if before.end - before.start >= after.end - after.start:
                head = max(head, tail := min(tail, after.start))
            else:
                tail = min(tail, head := max(head, before.end))
            if tail > before.end:
                old_tail = Span(self.old, before.old_end, before.old_end).sentence(_LONGEST_GAP).end
                yield Gap(before.end, tail, before.old_end, old_tail)
            if head < after.start:
                old_head = Span(self.old, after.old_start, after.old_start).sentence(_LONGEST_GAP).start
                yield Gap(head, after.start, old_head, after.old_start)

    def _split(self, start: int, end: int, old_start: int, old_end: int) -> None:
        """Part a gap at the shared word that has moved least, and so on, until only changes are left."""
        ours = self.new.batch.keys[start:end].tolist()
        theirs = self.old.batch.keys[old_start:old_end].tolist()
        common, slack = set(ours).intersection(theirs), len(theirs) - len(ours)
        if not common:
            self._add_gap(start, end, old_start, old_end)
            return
        moved, at, old_at = min(
            (abs(m - n) + abs(m - n - slack), start + n, old_start + m)
            for n, key in enumerate(ours)
            if key in common
            for m, other in enumerate(theirs)
            if key == other
        )
        if moved and len(ours) <= _SEED and sorted(ours) == sorted(theirs):  # 03/04 for 04/03 is one edit
            self.gaps.append(Gap(start, end, old_start, old_end))
            return
        length = min(self._common_length(at, old_at), end - at, old_end - old_at)
        self._split(start, at, old_start, old_at)
        self._share(at, at + length, old_at, old_at + length)
        self._split(at + length, end, old_at + length, old_end)

    def _add_gap(self, start: int, end: int, old_start: int, old_end: int) -> None:
        """Keep a change at the edge of a sentence apart from whole sentences that come or go beside it."""
        edges = _sentence_edges(self.new, start, end), _sentence_edges(self.old, old_start, old_end)
        cuts = [(start, old_start), *zip(*edges, strict=False), (end, old_end)]
        self.gaps += [Gap(a[0], b[0], a[1], b[1]) for a, b in pairwise(cuts) if a != b]


def _sentence_edges(passage: Passage, start: int, end: int) -> tuple[int, ...]:
    """Return the first and the last sentence break among some words, if there is any."""
    first = passage.batch.stops.find(1, start, end + 1)
    return (first, passage.batch.stops.rfind(1, start, end + 1)) if first >= 0 else ()


def _goes_on(before: Gap, after: Gap) -> bool:
    return after.start - before.end <= _LONGEST_GAP >= after.old_start - before.old_end >= 0
