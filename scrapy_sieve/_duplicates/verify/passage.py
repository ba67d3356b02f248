"""One text in the form in which it is compared: a row of units, which are glyphs, words and figures.

Single values are read through memory views, which is several times faster than numpy's indexing.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..._text.analysis import Analyser, Words, unit_borders
from ..._text.arrays import Bytes, Codes, Flags, Hashes, Positions, bounds_of, mix, steps
from ..._text.folding import DIGIT, GLYPH, STOP, ends_clause, fold_all
from ..index.fingerprints import Clauses

CLAUSE_BREAK, SENTENCE_BREAK, PARAGRAPH_BREAK = 1, 2, 3
PLACE_MASK = (1 << 22) - 1  # the low bits of an n-gram's hash are left free for its position
_HASH_MASK = np.uint64((1 << 64) - 1 - PLACE_MASK)
_QUICK_TO_SEARCH = 10_000  # units; a longer text is indexed instead, to keep the time linear
_TOKEN = re.compile(r"[a-z]+|[0-9]+(?:[.,][0-9]+)*")
_UP_TO_STOP = re.compile(
    r"(?:[^。｡.．!！?？…\n\r]+|(?<=\d)[.．](?=\d))+(?:[。｡.．!！?？…]+[”’」』)）]*(?:[\"'](?!\w))?)?[\n\r]*|.",
    re.DOTALL,
)
_LONGEST_ABBREVIATION = 4  # letters, as in "Corp."
_LEAST_KNOWN, _UNKNOWN_NAMES = 0.85, 2
_Value = TypeVar("_Value")


class lazy(Generic[_Value]):
    """functools.cached_property, without the lock that makes it slow before Python 3.12."""

    def __init__(self, measure: Callable[[Any], _Value]) -> None:
        self._measure, self._name, self.__doc__ = measure, measure.__name__, measure.__doc__

    def __get__(self, instance: Any, owner: object = None) -> _Value:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self._name] = self._measure(instance)
        return value


class Document(NamedTuple):
    """An article as the verifier sees it. All but the text may be unknown."""

    text: str
    title: str = ""
    published: float | None = None
    """In Unix seconds."""
    site: str = ""


class Outline(NamedTuple):
    """The words of a text or a batch: the little of an analysis that is worth sending between processes."""

    starts: NDArray[np.int32]
    """Counted in characters from the start of the word's own folded text."""
    weights: Bytes
    tags: Bytes
    clause_keys: Codes

    @classmethod
    def of(cls, words: Words, clauses: Clauses | None = None) -> "Outline":
        bounds, keys = clauses or Clauses.of(words)
        starts = words.starts - _offsets(words)
        return cls(starts.astype(np.int32), words.weights, words.tags, keys.repeat(steps(bounds)))

    def part(self, start: int, end: int) -> "Outline":
        own = slice(start, end)
        return Outline(self.starts[own], self.weights[own], self.tags[own], self.clause_keys[own])


class _Batch:
    """Per-unit arrays of several texts, made together because numpy calls cost more than their work."""

    def __init__(self, units: Words, analyser: Analyser) -> None:
        self.units, self.analyser, folded = units, analyser, units.folded
        self.bounds: list[int] = units.bounds.tolist()
        offsets = _offsets(units)
        self.starts, self.ends = (units.starts - offsets).data, (units.ends - offsets).data
        kinds = folded.kinds.take(units.starts)
        self.glyphs, self.digits = kinds == GLYPH, kinds == DIGIT
        self.capitals = folded.capitals.take(units.starts)
        self._find_breaks()
        self.break_marks = [(self.breaks >= strength).tobytes() for strength in range(PARAGRAPH_BREAK + 1)]
        # About as much is said in two glyphs as in one word.
        self.sizes = bounds_of(2 - self.glyphs.view(np.uint8)).data
        self.pairs = mix(units.stems[:-1]) + units.stems[1:]

    def _find_breaks(self) -> None:
        units, folded = self.units, self.units.folded
        marks = ends_clause(folded.kinds).nonzero()[0]
        after, texts = units.starts.searchsorted(marks), folded.bounds[1:].searchsorted(marks, "right")
        # A mark before a text's first unit, or after its last, must not be read with the neighbouring text.
        inside = (after > units.bounds[texts]).nonzero()[0]
        marks, after, is_last = marks[inside], after[inside], (after == units.bounds[texts + 1])[inside]
        codes, following, before = folded.codes[marks], folded.codes.take(marks + 1, mode="clip"), after - 1
        is_line, is_dot = codes == ord("\n"), codes == ord(".")
        strengths = (folded.kinds[marks] == STOP).view(np.uint8) + is_line + np.uint8(CLAUSE_BREAK)
        is_lower = (following - ord("a") < 26) & ~folded.capitals.take(marks + 1, mode="clip")
        is_wrap = is_line & is_lower & ~self.digits[before]
        length = marks - units.starts[before]
        is_shortened = self.capitals[before] & (length <= _LONGEST_ABBREVIATION) & ~is_last
        is_shortened &= (length == 1) | ~folded.capitals[marks - 1]
        is_shortened &= (length <= 2) | ~self.capitals.take(after, mode="clip")
        is_dot &= ~is_shortened & (following - ord("a") >= 26)
        strengths[is_wrap | ((codes == ord(".")) & ~is_dot)] = 0
        self.breaks = np.zeros(len(units.starts) + 1, np.uint8)
        np.maximum.at(self.breaks, after, strengths)
        self.breaks[units.bounds] = PARAGRAPH_BREAK
        self.full_stops = np.zeros(len(self.breaks), bool)
        self.full_stops[after[is_dot | (codes == ord("。"))]] = True

    @lazy
    def signatures(self) -> tuple[memoryview, Hashes, Hashes]:
        """Where each sentence starts, and its two hashes."""
        spellings, goes_on = self.units.spellings, self.breaks < SENTENCE_BREAK
        ordered, starts = mix(spellings), (~goes_on[:-1]).nonzero()[0]
        ordered[:-1] *= spellings[1:] * goes_on[1:-1] | np.uint64(1)
        return (
            starts.data,
            np.add.reduceat(spellings * ~self.digits, starts),
            np.add.reduceat(ordered, starts),
        )


class Passage:
    def __init__(self, batch: _Batch, number: int, document: Document, headline: int | None = None) -> None:
        start, end = batch.bounds[number : number + 2]
        own = self._own = slice(start, end)
        self._batch, self._headline = batch, headline
        self.analyser, self.document = batch.analyser, document
        self.text = batch.units.folded[number]
        self.length = end - start
        self.spellings, self.stems = batch.units.spellings[own], batch.units.stems[own]
        self.starts, self.ends = batch.starts[own], batch.ends[own]
        self.digits, self.glyphs, self.capitals = batch.digits[own], batch.glyphs[own], batch.capitals[own]
        self.unit_weights = batch.units.weights[own]
        self.pairs = batch.pairs[start : max(start, end - 1)]
        self.breaks = batch.breaks[start : end + 1]
        """The strongest break before each unit, and then after the last."""
        self.full_stops = batch.full_stops[start : end + 1]
        self.sizes = batch.sizes[start : end + 1]
        """A running total: units a to b have size `sizes[b] - sizes[a]`."""
        self.size = self.sizes[-1] - self.sizes[0]
        self.is_mostly_glyphs = 2 * self.size < 3 * self.length

    @lazy
    def headline(self) -> "Passage | None":
        if self._headline is None:
            return None
        headline = Passage(self._batch, self._headline, Document(self.document.title))
        return headline if headline.length else None

    @lazy
    def packed(self) -> bytes:
        """The spellings, in the form that is quickest to compare."""
        return self.spellings.tobytes()

    @lazy
    def sentences(self) -> Positions:
        """Sentence n is made of units result[n] to result[n + 1]."""
        return (self.breaks >= SENTENCE_BREAK).nonzero()[0]

    @lazy
    def sentence_lengths(self) -> Positions:
        return steps(self.sentences)

    @lazy
    def stopped_sentences(self) -> Flags:
        """By sentence: whether it ends in a full stop."""
        return self.full_stops.take(self.sentences[1:])

    @lazy
    def is_understood(self) -> bool:
        """Whether it is Chinese or English, which are the languages that the model has learnt."""
        known = np.count_nonzero(self._batch.units.known[self._own] | self.digits)
        return bool(known >= _LEAST_KNOWN * self.length - _UNKNOWN_NAMES)

    def signatures(self) -> tuple[list[int], list[int]]:
        """For each sentence, a hash of its words in any order, and one of its words and figures in order."""
        starts, unordered, ordered = self._batch.signatures
        own = slice(bisect_left(starts, self._own.start), bisect_left(starts, self._own.stop))
        return unordered[own].tolist(), ordered[own].tolist()

    def followers(self) -> Codes:
        """The character after each unit."""
        units = self._batch.units
        return units.folded.codes.take(units.ends[self._own])

    def lengths(self) -> Positions:
        """Of each unit, in characters."""
        units = self._batch.units
        return units.ends[self._own] - units.starts[self._own]

    def as_written(self, numbers: Sequence[int]) -> list[str]:
        """Some of the sentences, in the spelling of the article."""
        pieces = _UP_TO_STOP.findall(self.document.text) if numbers else []
        folded, bounds = fold_all(pieces), self.sentences.data
        units = (unit_borders(folded) & (folded.kinds >= GLYPH)).nonzero()[0]
        ends = units.searchsorted(folded.bounds[1:]).tolist()
        spans = (
            pieces[bisect_right(ends, bounds[n]) : bisect_left(ends, bounds[n + 1]) + 1] for n in numbers
        )
        return ["".join(span).strip() for span in spans]

    def grams(self, length: int) -> Hashes:
        """Hashes of each three or four units in a row, with the bits of PLACE_MASK clear."""
        shift = length - 2
        grams: Hashes = mix(self.pairs[:-shift]) + self.pairs[shift:] & _HASH_MASK
        return grams

    def spelling(self, start: int, end: int) -> str:
        """The folded text of some units."""
        return self.text[self.starts[start] : self.ends[end - 1]] if start < end else ""

    def mentions(self, word: str) -> bool:
        """Whether the folded word stands anywhere in the text."""
        if word.isascii():
            return self.has_token(word)
        if self.length < _QUICK_TO_SEARCH:
            return word in self.text
        return all(word[at : at + 2] in self._character_pairs for at in range(len(word) - 1))

    def has_token(self, token: str) -> bool:
        """Whether these letters or digits stand in the text, and not just inside a longer run of them."""
        if self.length >= _QUICK_TO_SEARCH:
            return token in self._tokens
        at = -1
        while (at := self.text.find(token, at + 1)) >= 0:
            first, last = self.unit_at(at), self.unit_at(at + len(token))
            if first < last and self.starts[first] == at and self.ends[last - 1] == at + len(token):
                return True
        return False

    def places_of_pair(self, pair: int) -> Iterator[int]:
        index, wanted = self._pair_index.data, pair & ~PLACE_MASK
        for entry in index[bisect_left(index, wanted) :]:
            if (place := entry ^ wanted) > PLACE_MASK:
                return
            yield place

    def unit_at(self, character: int) -> int:
        """The first unit at or after a character."""
        return bisect_left(self.starts, character)

    def clause_start(self, unit: int, strength: int = CLAUSE_BREAK) -> int:
        first = self._own.start
        return int(self._batch.break_marks[strength].rfind(1, first, first + unit + 1) - first)

    def clause_end(self, unit: int, strength: int = CLAUSE_BREAK) -> int:
        """The first break at or after a position between units."""
        first = self._own.start
        return int(self._batch.break_marks[strength].find(1, first + min(unit, self.length)) - first)

    @lazy
    def outline(self) -> Outline:
        """Set beforehand for a new article, whose words are already known."""
        return Outline.of(self.analyser.words([self.document.text]))

    @lazy
    def word_bounds(self) -> Positions:
        """Word n is made of units result[n] to result[n + 1]."""
        starts = self.outline.starts
        if len(starts) == self.length:
            return np.arange(self.length + 1)
        in_text, in_units = np.zeros(len(self.text) + 1, bool), np.ones(self.length + 1, bool)
        in_text[starts.astype(np.intp)] = True
        in_units[:-1] = in_text.take(np.asarray(self.starts))
        return in_units.nonzero()[0]

    @lazy
    def word_lengths(self) -> Positions:
        """In units."""
        return steps(self.word_bounds)

    def words_in(self, units: Flags) -> Flags:
        return units.take(self.word_bounds[:-1], mode="clip")

    def distinct_words(self, words: Flags) -> list[str]:
        bounds = self.word_bounds.data
        spellings = (self.spelling(bounds[n], bounds[n + 1]) for n in words.nonzero()[0].tolist())
        return list(dict.fromkeys(spellings))

    @lazy
    def _pair_index(self) -> Hashes:
        return placed(self.pairs & _HASH_MASK)

    @lazy
    def _tokens(self) -> set[str]:
        return set(_TOKEN.findall(self.text))

    @lazy
    def _character_pairs(self) -> set[str]:
        return set(map(str.__add__, self.text, self.text[1:]))


class Span(NamedTuple):
    """Some units of a passage."""

    passage: Passage
    start: int
    end: int

    def spelling(self) -> str:
        passage, start, end = self
        return passage.spelling(start, end)

    def size(self) -> int:
        passage, start, end = self
        return passage.sizes[end] - passage.sizes[start]

    def has_weight(self) -> bool:
        """Whether it has more than function words."""
        return any(self.passage.unit_weights.data[self.start : self.end])

    def characters(self) -> tuple[int, int]:
        """Where it starts and ends in the folded text. It must not be empty."""
        passage, start, end = self
        return passage.starts[start], passage.ends[end - 1]

    def sentence(self) -> int:
        """The number of the sentence in which it starts."""
        return bisect_right(self.passage.sentences.data, min(self.start, self.passage.length - 1)) - 1

    def units(self) -> list[int]:
        units: list[int] = self.passage.spellings[self.start : self.end].tolist()
        return units

    def differing_from(self, other: "Span") -> tuple["Span", "Span"]:
        """Both spans, without the head and the tail that they share."""
        ours, theirs = self.units(), other.units()
        most = min(len(ours), len(theirs))
        head = next((n for n in range(most) if ours[n] != theirs[n]), most)
        tail = next((n for n in range(most - head) if ours[~n] != theirs[~n]), most - head)
        return (
            Span(self.passage, self.start + head, self.end - tail),
            Span(other.passage, other.start + head, other.end - tail),
        )

    def widened(self, units: int) -> "Span":
        return Span(self.passage, max(0, self.start - units), min(self.passage.length, self.end + units))

    def words(self) -> Iterator[tuple[int, "Span"]]:
        """The numbers and spans of the words that this span touches."""
        bounds = self.passage.word_bounds.data
        for number in range(max(0, bisect_right(bounds, self.start) - 1), bisect_left(bounds, self.end)):
            yield number, Span(self.passage, bounds[number], bounds[number + 1])


def passages(analyser: Analyser, documents: Sequence[Document]) -> list[Passage]:
    titled = {number: each.title for number, each in enumerate(documents) if each.title}
    batch = _Batch(analyser.units([*(each.text for each in documents), *titled.values()]), analyser)
    headlines = {number: place for place, number in enumerate(titled, len(documents))}
    return [Passage(batch, number, each, headlines.get(number)) for number, each in enumerate(documents)]


def placed(grams: Hashes) -> Hashes:
    """The hashes sorted, each with its position in the low bits."""
    index = grams | np.arange(len(grams), dtype=np.uint64)
    index.sort()
    return index


def _offsets(words: Words) -> Positions:
    return words.folded.bounds[:-1].repeat(steps(words.bounds))
