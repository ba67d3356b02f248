"""The words of a text that can stand in the related and unrelated tables, with their weights and roles."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._text.analysis import Analyser, Words, joined
from .._text.arrays import (
    Bytes,
    Codes,
    Flags,
    Hashes,
    Positions,
    bounds_of,
    owners,
    ranges,
    run_bounds,
    steps,
)
from .._text.folding import DIGIT, GLYPH, fold
from .._text.lexicon import tag_mask
from .._text.roles import tag_roles
from ..config import Config
from ..config._relevance import ROLES
from ..errors import SettingError

# `key` is the share of the word's uses that are in a key role, in 255ths.
# `with_seed` says that one of those is in a clause with a seed.
TERM = np.dtype([("id", "<u4"), ("value", "<f2"), ("key", "u1"), ("with_seed", "?")])
TITLE_COUNT = 2
MOST_TERMS = 96
_LONGEST_WORD = 40
_BY_COUNT = (1 + np.log(np.arange(1, 257))) ** 1.5
_LOW_HALF = np.uint64(0xFFFFFFFF)

Terms = NDArray[np.void]


class ClauseBatch:
    """The words of a batch of articles, split into clauses. Any titles follow the bodies as further texts."""

    def __init__(self, bodies: Words, titles: Words | None, marks: Flags) -> None:
        self.count = len(bodies)
        self.words = joined([bodies, titles]) if titles and len(titles.starts) else bodies
        self._marks = marks

    @cached_property
    def opens(self) -> Flags:
        """Whether each word is the first of a clause, and then True for the end."""
        folded = self.words.folded
        marks = (folded.kinds < GLYPH).nonzero()[0]
        opens = np.zeros(len(self.words.starts) + 1, bool)
        opens[0] = opens[self.words.starts.searchsorted(marks[self._marks[folded.codes[marks]]])] = True
        return opens

    @cached_property
    def roles(self) -> Bytes:
        return tag_roles(self.words, self.opens[:-1])

    def sizes(self) -> list[int]:
        """The words of each article, with its title."""
        sizes: list[int] = steps(self.words.bounds).tolist()
        return [sum(sizes[number :: self.count]) for number in range(self.count)]


class TermBatch(NamedTuple):
    """Article n has terms bounds[n] to bounds[n + 1]. Its values have a Euclidean length of 1."""

    terms: Terms
    bounds: Positions
    spellings: list[str]
    """For each article, its terms as they are spelt, with a space after each."""


class TermFinder:
    def __init__(self, config: Config) -> None:
        self._wanted_tags = tag_mask(config.relevance_pos)
        self._key_roles = np.isin(ROLES, config.key_roles)
        self._clause_marks = _character_set("\n" + config.clause_marks)
        blacklist = _spell_out(config.character_blacklist)
        self._blacklist = _character_set(blacklist) if blacklist else None
        self._min_clause_length = config.min_clause_length

    def clauses(self, bodies: Words, titles: Words | None = None) -> ClauseBatch:
        return ClauseBatch(bodies, titles, self._clause_marks)

    def find(self, batch: ClauseBatch, seeds: Sequence[int] = ()) -> TermBatch:
        """The weightiest terms of each article, given the numbers of the words at which seeds stand."""
        words, clause_bounds = batch.words, batch.opens.nonzero()[0]
        clauses = owners(clause_bounds)
        uses = self._wanted(words, clause_bounds, clauses).nonzero()[0]
        if len(words) > batch.count:
            in_titles = uses[uses.searchsorted(words.bounds[batch.count]) :]
            uses = np.concatenate([uses] + [in_titles] * (TITLE_COUNT - 1))
        has_seed = np.zeros(len(clause_bounds), bool)
        has_seed[clauses[list(seeds)]] = True
        key = self._key_roles[batch.roles[uses]]
        articles = owners(words.bounds)[uses] % max(batch.count, 1)
        terms, first = _count(
            articles, word_ids(words.stems[uses]), words.weights[uses], key, key & has_seed[clauses[uses]]
        )
        bounds = articles[first].searchsorted(np.arange(batch.count + 1))
        return TermBatch(terms, bounds, _spelt(words, uses[first], bounds))

    def _wanted(self, words: Words, clause_bounds: Positions, clauses: Positions) -> Flags:
        folded, lengths = words.folded, words.ends - words.starts
        wanted: Flags = self._wanted_tags[words.tags] & (words.weights > 0)
        wanted &= (lengths > 1) & (lengths <= _LONGEST_WORD) & (folded.kinds[words.starts] != DIGIT)
        if self._min_clause_length > 2:  # no term is shorter
            wanted &= (steps(bounds_of(lengths)[clause_bounds]) >= self._min_clause_length)[clauses]
        if self._blacklist is not None:
            banned = bounds_of(self._blacklist[folded.codes])
            wanted &= banned[words.ends] == banned[words.starts]
        return wanted


def _spelt(words: Words, chosen: Positions, bounds: Positions) -> list[str]:
    starts = words.starts[chosen]
    lengths = words.ends[chosen] - starts + 1
    letters, edges = words.folded.codes[ranges(starts, lengths)], bounds_of(lengths)
    letters[edges[1:] - 1] = ord(" ")
    text = str(letters.data, "utf-32-le")
    return [text[start:end] for start, end in pairwise(edges[bounds].tolist())]


def term_ids(spellings: Sequence[str], analyser: Analyser) -> Codes:
    """The id that each of these words has in a text."""
    units = analyser.units(spellings)
    hashes = units.folded.hash_spans(units.folded.bounds[:-1], units.folded.bounds[1:] - 1)
    single = steps(units.bounds) == 1
    hashes[single] = units.stems[units.bounds[:-1][single]]
    return word_ids(hashes)


def word_ids(stems: Hashes) -> Codes:
    return (stems >> np.uint64(32)).astype(np.uint32)


def _count(
    articles: Positions, ids: Codes, weights: Bytes, key: Flags, with_seed: Flags
) -> tuple[Terms, Positions]:
    """From one value for each use of a word: the terms in order of article, and the first use of each."""
    order = articles.argsort(kind="stable")  # a few sorted runs, which this only merges
    order = order[order_by(ids[order])]
    runs = run_bounds(articles[order] << 32 | ids[order])
    first, counts = order[runs[:-1]], steps(runs)
    owner = articles[first]
    values = _BY_COUNT.take(counts - 1, mode="clip") * weights[first]

    ranked = order_by(owner << 13 | 8191 - values.astype(np.intp))
    sizes = np.bincount(owner)
    chosen = ranked[ranges(bounds_of(sizes)[:-1], np.minimum(sizes, MOST_TERMS))]
    owner, values, first = owner[chosen], values[chosen], first[chosen]

    def total(flags: Flags) -> Positions:
        return steps(bounds_of(flags[order])[runs])[chosen]

    terms = np.empty(len(chosen), TERM)
    terms["id"] = ids[first]
    terms["value"] = values / np.sqrt(np.bincount(owner, values * values))[owner]
    terms["key"] = 255 * total(key) / counts[chosen]
    terms["with_seed"] = total(with_seed)
    return terms, first


def order_by(keys: NDArray[Any]) -> Positions:
    """A stable argsort. Sorting many keys with their positions packed in is several times faster."""
    if len(keys) < 500 or keys.max() > _LOW_HALF:
        return keys.argsort(kind="stable")
    packed = keys.astype(np.uint64) << np.uint64(32) | np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    return (packed & _LOW_HALF).astype(np.intp)


def _spell_out(characters: str) -> str:
    """Replace each range such as `a-z` by its characters."""

    def members(match: re.Match[str]) -> str:
        if match[1] > match[2]:
            raise SettingError(f"SIEVE_CHARACTER_BLACKLIST has a range that runs backwards: {match[0]!r}")
        return "".join(map(chr, range(ord(match[1]), ord(match[2]) + 1)))

    return re.sub(r"(\w)-(\w)", members, characters)


def _character_set(characters: str) -> Flags:
    """By code point: whether it is one of the characters, as given or folded."""
    members = np.zeros(0x110000, bool)
    members[list(map(ord, characters + fold(characters)))] = True
    return members
