"""Everything about a batch of texts that the index and the two stages need.

Fields are packed into one integer wherever they are sorted, which is many times faster than lexsort.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._text.analysis import Analyser, Words
from ..._text.arrays import (
    Bytes,
    Codes,
    Flags,
    Hashes,
    Positions,
    Shares,
    constant,
    mix,
    ranges,
    run_bounds,
    steps,
)
from ..._text.cache import digest
from ..._text.lexicon import TAG_NUMBER, WEIGHT_PER_IDF, tag_mask
from ...config import Config
from . import VERSION, sketch
from .simhash import BITS, simhashes
from .sketch import FIGURE_BYTES, WORD_BYTES, Probes

PRINT = np.dtype(
    [
        ("simhash", np.uint8, BITS // 8),
        ("length", "<u4"),
        ("words", np.uint8, WORD_BYTES),
        ("figures", np.uint8, FIGURE_BYTES),
    ]
)
LONGEST_SUMMARY = 0.75  # as a share of its source's length
_SHORTEST_CLAUSE = constant(5, np.intp)  # in words; shorter ones recur by chance
_INDEXED_KEYWORDS = 9
_INDEXED_KEYWORDS_IF_LONG = 15
_LONG = 450  # in words
_PROBED_KEYWORDS = 24
_LONGEST_PARAPHRASE = 260  # in words; a longer text is found by its clauses or its very top keywords
_LEAST_WEIGHT = constant(2 * WEIGHT_PER_IDF, np.uint8)  # lighter words are in every text
_FIGURE_TAG = constant(TAG_NUMBER["m"], np.uint8)
# Index keys ignore the keyword settings, so that tuning those needs no new index.
_INDEXED_TAGS = tag_mask(("n", "v", "j", "eng", "l", "i", "s", "b"))
# Sixteenths. A word used ten times says more than one used once, but not ten times more.
_DAMPED_USES = np.rint(16 * (1 + np.log(np.arange(4096).clip(1)))).astype(np.uint64)

MOST_TEXTS = 4096  # in a batch
# Counting words: the text's number in 12 bits, 2 spare, the hash in 34, and a byte each of weight and tag.
# Ranking them: the text's number, 12 bits of score counted downwards, the hash, and 6 bits of tag.
_NUMBERS = np.arange(MOST_TEXTS, dtype=np.uint64) << 52
_NUMBER_SHIFT, _NUMBER_MASK = constant(52), constant(0xFFF << 52)
_STEM_SHIFT, _COUNTED_HASH_SHIFT, _RANKED_HASH_SHIFT, _HASH_MASK = map(constant, (14, 16, 6, (1 << 34) - 1))
_SCORE_SHIFT, _SCORE_MASK, _SIXTEENTHS, _TAG_MASK = map(constant, (40, 0xFFF, 4, 0x3F))
# Sorting keys: the key in 32 bits, the text's number in 15, its words in 16, and whether it is stored.
_KEY_MASK = constant(0xFFFFFFFF << 32)
_KEY_NUMBER_SHIFT, _MOST_WORDS, _ONE = (constant(value, np.intp) for value in (17, 0xFFFF, 1))


class Clauses(NamedTuple):
    bounds: Positions
    """In words."""
    keys: Codes

    @classmethod
    def of(cls, words: Words) -> "Clauses":
        bounds = words.clause_bounds()
        return cls(bounds, _upper_halves(mix(steps(_running_sums(words.spellings)[bounds]))))


class Keys(NamedTuple):
    """Index keys, sorted by value and then by text; one value a key."""

    texts: Positions
    keys: Codes
    words: Positions
    """The length of the clause that a key stands for; zero for a pair of keywords."""
    stored: Flags
    """False for keys that are only probed."""


class RankedWords(NamedTuple):
    """Each text's distinct words by falling TF-IDF; one value a word."""

    texts: Positions
    hashes: Hashes
    scores: Positions
    tags: Bytes


@dataclass
class Fingerprints:
    """What only a nominated pair needs is worked out when first asked for. Many articles have none."""

    packed_prints: list[bytes]
    """What is stored of each text: its full-text simhash, its length in words, and its two sketches."""
    keys: Keys
    lengths: Positions
    """In words."""
    _terms: RankedWords
    _figures: list[set[int]]
    _word_bounds: Positions
    _known_words: Flags
    _keyword_tags: Flags
    _most_keywords: int

    @cached_property
    def prints(self) -> NDArray[np.void]:
        return np.frombuffer(b"".join(self.packed_prints), PRINT)

    @property
    def is_short(self) -> Flags:
        short: Flags = self.lengths <= _LONGEST_PARAPHRASE
        return short

    @cached_property
    def known_shares(self) -> Shares:
        """How much of each text is Chinese or English that the lexicon knows."""
        known = steps(self._known_words.nonzero()[0].searchsorted(self._word_bounds))
        shares: Shares = known / np.maximum(_ONE, self.lengths)
        return shares

    @cached_property
    def keyword_counts(self) -> Positions:
        return steps(self._keywords[1])

    @cached_property
    def keyword_simhashes(self) -> Bytes:
        (places, bounds), (texts, hashes, scores, _) = self._keywords, self._terms
        top = places[ranges(bounds[:-1], np.minimum(self.keyword_counts, self._most_keywords))]
        return simhashes(texts[top], hashes[top], scores[top], len(self.packed_prints))

    @cached_property
    def word_probes(self) -> Probes:
        texts, hashes, scores, tags = self._terms
        spoken = tags != _FIGURE_TAG
        return sketch.word_probes(texts[spoken], hashes[spoken], scores[spoken], len(self.packed_prints))

    @cached_property
    def figure_probes(self) -> Probes:
        return sketch.figure_probes(self._figures)

    @cached_property
    def _keywords(self) -> tuple[Positions, Positions]:
        return _tagged(self._terms, self._keyword_tags, len(self.packed_prints))


class Fingerprinter:
    def __init__(self, config: Config, analyser: Analyser) -> None:
        self._keyword_count = config.keyword_count
        self._keyword_tags = tag_mask(config.keyword_pos)
        self.signature = digest(VERSION, analyser.signature)
        """Names the index. Two fingerprinters with one signature give the same keys and prints."""

    def __call__(self, words: Words, clauses: Clauses | None = None) -> Fingerprints:
        lengths = steps(words.bounds)
        terms, figures, counts = (
            _ranked_terms(words, lengths),
            sketch.exact_figures(words.folded),
            lengths.tolist(),
        )
        return Fingerprints(
            _prints(terms, figures, counts),
            _sorted_keys(
                _pair_keys(terms, counts), *_clause_keys(words, clauses or Clauses.of(words), lengths)
            ),
            lengths,
            terms,
            figures,
            words.bounds,
            words.known | (words.tags == _FIGURE_TAG),
            self._keyword_tags,
            self._keyword_count,
        )


def _ranked_terms(words: Words, lengths: Positions) -> RankedWords:
    packed = words.stems >> _STEM_SHIFT | _NUMBERS[: len(lengths)].repeat(lengths)
    fields = packed.view(np.uint8)
    fields[0::8], fields[1::8] = words.tags, words.weights
    packed = packed[(words.weights >= _LEAST_WEIGHT).nonzero()[0]]
    packed.sort()
    bounds = run_bounds(packed >> _COUNTED_HASH_SHIFT)
    terms = packed[bounds[:-1]]
    weights = terms.view(np.uint8)[1::8].astype(np.uint64)
    scores = _DAMPED_USES.take(steps(bounds), mode="clip") * weights >> _SIXTEENTHS
    numbers, hashes = terms & _NUMBER_MASK, terms >> _COUNTED_HASH_SHIFT & _HASH_MASK
    tags = terms & _TAG_MASK
    ranked = numbers | (scores ^ _SCORE_MASK) << _SCORE_SHIFT | hashes << _RANKED_HASH_SHIFT | tags
    ranked.sort()
    return RankedWords(
        (numbers >> _NUMBER_SHIFT).view(np.intp),
        ranked >> _RANKED_HASH_SHIFT & _HASH_MASK,
        (ranked >> _SCORE_SHIFT & _SCORE_MASK ^ _SCORE_MASK).view(np.intp),
        (ranked & _TAG_MASK).astype(np.uint8),
    )


def _tagged(terms: RankedWords, wanted: Flags, count: int) -> tuple[Positions, Positions]:
    """The places of the terms that have a wanted tag, and the bounds of each text's among those."""
    places = wanted[terms.tags.astype(np.intp)].nonzero()[0]
    return places, terms.texts[places].searchsorted(np.arange(count + 1))


def _prints(terms: RankedWords, figures: Sequence[set[int]], lengths: Sequence[int]) -> list[bytes]:
    texts, hashes, scores, tags = terms
    whole, spoken = simhashes(texts, hashes, scores, len(lengths)).tobytes(), tags != _FIGURE_TAG
    sketches = sketch.word_sketches(texts[spoken], hashes[spoken], len(lengths))
    return [
        whole[number * BITS // 8 : (number + 1) * BITS // 8]
        + length.to_bytes(4, "little")
        + sketches[number * WORD_BYTES : (number + 1) * WORD_BYTES]
        + sketch.figure_sketch(figures[number])
        for number, length in enumerate(lengths)
    ]


def _pair_keys(terms: RankedWords, lengths: Sequence[int]) -> Hashes:
    """A packed key for each pair of a text's top keywords."""
    places, bounds = _tagged(terms, _INDEXED_TAGS, len(lengths))
    pairs = []
    for length, available in zip(lengths, steps(bounds).tolist(), strict=True):
        indexed = _INDEXED_KEYWORDS if length < _LONG else _INDEXED_KEYWORDS_IF_LONG
        probed = _PROBED_KEYWORDS if length <= _LONGEST_PARAPHRASE else indexed
        pairs.append(_pairs_of_ranks(min(available, probed), indexed))
    ranks = np.concatenate(pairs or [_pairs_of_ranks(0, 0)], axis=1)
    texts = np.arange(len(lengths)).repeat([own.shape[1] for own in pairs])
    spread, firsts = mix(terms.hashes[places]), bounds[texts]
    keys = mix(spread[firsts + ranks[0]] + spread[firsts + ranks[1]])
    packed: Hashes = keys & _KEY_MASK | (texts << _KEY_NUMBER_SHIFT | ranks[2]).view(np.uint64)
    return packed


@cache
def _pairs_of_ranks(probed: int, indexed: int) -> Positions:
    """A column for each pair: the two ranks, and whether the pair is stored."""
    lower, higher = np.tril_indices(probed, -1)
    return np.array([lower, higher, lower < indexed], np.intp)


def _clause_keys(words: Words, clauses: Clauses, lengths: Positions) -> tuple[Codes, Positions, Positions]:
    """Key, text and length of each long clause, and of each whole text, since it may have none."""
    bounds, keys = clauses
    sizes = steps(bounds)
    long, filled = (sizes >= _SHORTEST_CLAUSE).nonzero()[0], lengths.nonzero()[0]
    wholes = _upper_halves(mix(~np.add.reduceat(words.spellings, words.bounds[filled])))
    return (
        np.concatenate((keys[long], wholes)),
        np.concatenate((words.bounds[1:].searchsorted(bounds[long], "right"), filled)),
        np.concatenate((sizes[long], lengths[filled])),
    )


def _sorted_keys(pairs: Hashes, clauses: Codes, texts: Positions, sizes: Positions) -> Keys:
    labels = (texts << _KEY_NUMBER_SHIFT | np.minimum(sizes, _MOST_WORDS) << _ONE | _ONE).view(np.uint64)
    labels.view(np.uint32)[1::2] = clauses
    packed = np.concatenate((pairs, labels))
    packed.sort()
    # A text that has a key twice keeps the last.
    packed = packed[run_bounds(packed.view(np.intp) >> _KEY_NUMBER_SHIFT)[1:] - _ONE]
    fields = packed.view(np.uint32)[::2].astype(np.intp)
    return Keys(
        fields >> _KEY_NUMBER_SHIFT,
        _upper_halves(packed),
        fields >> _ONE & _MOST_WORDS,
        (fields & _ONE).astype(bool),
    )


def _running_sums(values: Hashes) -> Hashes:
    padded = np.zeros(len(values) + 1, np.uint64)
    padded[1:] = values
    return np.add.accumulate(padded)


def _upper_halves(hashes: Hashes) -> Codes:
    return hashes.view(np.uint32)[1::2].copy()
