"""Everything about a batch of texts that the index and the two stages need."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...config import Config
from ...text.analysis import Analyser, Words
from ...text.arrays import (
    Bytes,
    Codes,
    Flags,
    Hashes,
    Positions,
    Shares,
    bounds_of,
    mix,
    owners,
    ranges,
    run_bounds,
    steps,
)
from ...text.cache import digest
from ...text.lexicon import TAG_NUMBER, WEIGHT_PER_IDF, tag_mask
from .simhash import BITS, simhashes
from .sketch import FIGURE_BYTES, WORD_BYTES, Probes, sketch_figures, sketch_words

PRINT = np.dtype(
    [
        ("simhash", np.uint8, BITS // 8),
        ("length", "<u4"),
        ("words", np.uint8, WORD_BYTES),
        ("figures", np.uint8, FIGURE_BYTES),
    ]
)
_SHORTEST_CLAUSE = 5  # in words; shorter ones recur by chance
_INDEXED_KEYWORDS = 9
_INDEXED_KEYWORDS_IF_LONG = 15
_LONG = 450  # in words
_PROBED_KEYWORDS = 18
_LONGEST_PARAPHRASE = 200  # in words; a longer text is found by its clauses or its very top keywords
_LEAST_WEIGHT = 2 * WEIGHT_PER_IDF  # lighter words are in every text
_MOST_USES = 4095

_NUMBER_SHIFT = np.uint64(52)  # leaves room for the numbers of 4,096 texts in a batch
_WORD_BITS = 34
# Every pair of ranks, ordered so that the pairs among the top n come first.
_LOWER_RANK, _HIGHER_RANK = np.tril_indices(_PROBED_KEYWORDS, -1)


class Clauses(NamedTuple):
    bounds: Positions
    """In words."""
    keys: Codes

    @classmethod
    def of(cls, words: Words) -> "Clauses":
        bounds = words.clause_bounds()
        sums = np.zeros(len(words.spellings) + 1, np.uint64)
        words.spellings.cumsum(out=sums[1:])
        return cls(bounds, _cut_key(steps(sums.take(bounds))))


class Keys(NamedTuple):
    """Index keys, sorted by text; one value a key."""

    texts: Positions
    keys: Codes
    words: Positions
    """The length of the clause that a key stands for; zero for a pair of keywords."""
    stored: Flags
    """False for keys that are only probed."""


@dataclass(frozen=True)
class Fingerprints:
    prints: NDArray[np.void]
    """What is stored of each text: its full-text simhash, its length in words, and its two sketches."""
    word_probes: Probes
    figure_probes: Probes
    keyword_simhashes: Bytes
    keyword_counts: Positions
    known_shares: Shares
    """How much of each text is Chinese or English that the lexicon knows."""
    keys: Keys

    @cached_property
    def packed_prints(self) -> list[bytes]:
        packed: list[bytes] = self.prints.view(f"V{PRINT.itemsize}").tolist()
        return packed

    @property
    def is_short(self) -> Flags:
        short: Flags = self.prints["length"] <= _LONGEST_PARAPHRASE
        return short


class Fingerprinter:
    def __init__(self, config: Config, analyser: Analyser) -> None:
        self._keyword_count = config.keyword_count
        self._keyword_tags = tag_mask(config.keyword_pos)
        # Index keys ignore the keyword settings, so that tuning those needs no new index.
        self._index_tags = tag_mask(("n", "v", "j", "eng", "l", "i", "s", "b"))
        package = Path(__file__).parents[2]
        sources = (
            "duplicates/index/fingerprints.py",
            "duplicates/index/simhash.py",
            "duplicates/index/sketch.py",
            "text/analysis.py",
            "text/folding.py",
        )
        self.signature = digest(analyser.signature, [(package / name).read_text("utf-8") for name in sources])

    def __call__(self, words: Words, clauses: Clauses | None = None) -> Fingerprints:
        count, lengths = len(words), steps(words.bounds)
        texts, hashes, scores, tags = _ranked_terms(words, owners(words.bounds))
        prints = np.zeros(count, PRINT)
        prints["simhash"], prints["length"] = simhashes(texts, hashes, scores, count), lengths

        spoken = tags != TAG_NUMBER["m"]
        prints["words"], word_probes = sketch_words(texts[spoken], hashes[spoken], scores[spoken], count)
        prints["figures"], figure_probes = sketch_figures(words)

        keywords, keyword_counts = _top(texts, self._keyword_tags.take(tags), count, self._keyword_count)
        keyword_simhashes = simhashes(texts[keywords], hashes[keywords], scores[keywords], count)

        indexed = np.where(lengths < _LONG, _INDEXED_KEYWORDS, _INDEXED_KEYWORDS_IF_LONG)
        probed = np.where(lengths <= _LONGEST_PARAPHRASE, _PROBED_KEYWORDS, indexed)
        top, top_counts = _top(texts, self._index_tags.take(tags), count, probed)
        keys = _distinct(
            _pair_keys(hashes[top], np.minimum(top_counts, probed), indexed),
            _clause_keys(words, clauses or Clauses.of(words)),
        )

        known = steps(bounds_of(words.known | (words.tags == TAG_NUMBER["m"]))[words.bounds])
        return Fingerprints(
            prints,
            word_probes,
            figure_probes,
            keyword_simhashes,
            keyword_counts,
            known / np.maximum(1, lengths),
            keys,
        )


def _ranked_terms(words: Words, texts: Positions) -> tuple[Positions, Hashes, Positions, Bytes]:
    """Each text's distinct words by falling TF-IDF: text number, hash, score and tag.

    Fields are packed into one integer because sorting integers is many times faster than lexsort.
    """
    weighty = (words.weights >= _LEAST_WEIGHT).nonzero()[0]
    packed = texts.take(weighty).view(np.uint64) << _NUMBER_SHIFT
    packed |= words.stems.take(weighty) >> np.uint64(64 - _WORD_BITS) << np.uint64(14)
    packed |= (words.weights.astype(np.uint16) << 6 | words.tags).take(weighty)
    packed.sort()
    bounds = run_bounds(packed >> np.uint64(14))
    terms = packed.take(bounds[:-1]).view(np.intp)
    scores = (_DAMPED_USES.take(steps(bounds), mode="clip") * (terms >> 6 & 255)) >> 4
    hashes = terms >> 14 & (1 << _WORD_BITS) - 1
    ranked = (terms >> 52 << 52 | 4095 - scores << 40 | hashes << 6 | terms & 63).view(np.uint64)
    ranked.sort()
    fields = ranked.view(np.intp)
    return (
        (ranked >> _NUMBER_SHIFT).view(np.intp),
        (fields >> 6 & (1 << _WORD_BITS) - 1).view(np.uint64),
        4095 - (fields >> 40 & 4095),
        (fields & 63).astype(np.uint8),
    )


# Sixteenths. A word used ten times says more than one used once, but not ten times more.
_DAMPED_USES = np.rint(16 * (1 + np.log(np.arange(_MOST_USES + 1).clip(1)))).astype(np.intp)


def _top(texts: Positions, eligible: Flags, count: int, most: int | Positions) -> tuple[Positions, Positions]:
    """The places of each text's first eligible terms, and how many eligible terms each text has."""
    places = eligible.nonzero()[0]
    bounds = texts.take(places).searchsorted(np.arange(count + 1))
    counts = steps(bounds)
    return places.take(ranges(bounds[:-1], np.minimum(counts, most))), counts


def _pair_keys(keywords: Hashes, counts: Positions, indexed: Positions) -> Keys:
    pair_counts = counts * (counts - 1) // 2
    pairs = ranges(np.zeros(len(counts), np.intp), pair_counts)
    firsts = bounds_of(counts)[:-1].repeat(pair_counts)
    lower, spread = _LOWER_RANK.take(pairs), mix(keywords)
    keys = _cut_key(spread.take(firsts + lower) + spread.take(firsts + _HIGHER_RANK.take(pairs)))
    return Keys(
        np.arange(len(counts)).repeat(pair_counts),
        keys,
        np.zeros_like(pairs),
        lower < indexed.repeat(pair_counts),
    )


def _clause_keys(words: Words, clauses: Clauses) -> Keys:
    """A key for each clause that is long enough, and one for the whole text, which may have none."""
    bounds, keys = clauses
    lengths = steps(bounds)
    long = (lengths >= _SHORTEST_CLAUSE).nonzero()[0]
    filled = steps(words.bounds).nonzero()[0]
    wholes = _cut_key(~np.add.reduceat(words.spellings, words.bounds[filled]))
    return Keys(
        np.concatenate((words.bounds.searchsorted(bounds[long], "right") - 1, filled)),
        np.concatenate((keys[long], wholes)),
        np.concatenate((lengths[long], steps(words.bounds)[filled])),
        np.ones(len(long) + len(filled), bool),
    )


def _distinct(*parts: Keys) -> Keys:
    texts, keys, words, stored = map(np.concatenate, zip(*parts, strict=True))
    packed = np.sort(texts << 50 | keys.astype(np.intp) << 18 | words.clip(0, 65535) << 1 | stored)
    packed = packed.take(run_bounds(packed >> 18)[1:] - 1)
    return Keys(
        packed >> 50, (packed >> 18).astype(np.uint32), packed >> 1 & 65535, (packed & 1).astype(bool)
    )


def _cut_key(hashes: Hashes) -> Codes:
    return (mix(hashes) >> np.uint64(32)).astype(np.uint32)
