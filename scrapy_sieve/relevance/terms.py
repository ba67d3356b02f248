"""The words of a text that can stand in the related and unrelated tables, with their weights and roles."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..config import Config
from ..config.relevance import ROLES
from ..errors import SettingError
from ..text.analysis import Analyser, Words
from ..text.arrays import Codes, Flags, Hashes, Positions, bounds_of, owners, ranges, run_bounds
from ..text.characters import DIGIT, GLYPH
from ..text.folding import fold
from ..text.hashing import SpanHasher
from ..text.roles import tag_roles
from ..text.tags import TAGS, tag_mask

# `key` is the share of the word's uses that are in a key role, in 255ths.
# `with_seed` says that one of those is in a clause with a seed.
TERM = np.dtype([("id", "<u4"), ("value", "<f2"), ("key", "u1"), ("with_seed", "?")])
TITLE_COUNT = 2
_MOST_TERMS = 96
_LONGEST_WORD = 40
_BY_COUNT = (1 + np.log(np.arange(1, 257))) ** 1.5
_LOW_HALF = np.uint64(0xFFFFFFFF)

Terms = NDArray[np.void]


class Uses(NamedTuple):
    """One value for each use of a word."""

    texts: Positions
    ids: Codes
    weights: NDArray[np.uint8]
    key: Flags
    with_seed: Flags
    starts: Positions
    ends: Positions


class TermBatch(NamedTuple):
    """Text n has terms bounds[n] to bounds[n + 1]. Its values have a Euclidean length of 1."""

    terms: Terms
    bounds: Positions
    spellings: list[str]
    """For each text, its terms as they are spelt, with a space after each."""


class TermFinder:
    def __init__(self, config: Config) -> None:
        for prefix in config.relevance_pos:
            if not tag_mask([prefix]).any():
                raise SettingError(f"SIEVE_RELEVANCE_POS takes {', '.join(TAGS)}; got {prefix!r}")
        self._wanted_tags = tag_mask(config.relevance_pos)
        self._key_roles = np.isin(ROLES, config.key_roles)
        self._clause_marks = _character_set("\n" + config.clause_marks)
        self._blacklist = _character_set(_spell_out(config.character_blacklist))
        self._has_blacklist = bool(config.character_blacklist)
        self._min_clause_length = config.min_clause_length

    def find(self, words: Words, titles: Words, seeds: Positions, title_seeds: Positions) -> TermBatch:
        """The weightiest terms of each text, given the numbers of the words at which seeds stand."""
        body, title = self._uses(words, seeds), self._uses(titles, title_seeds)
        offset = len(words.folded.codes)
        title = title._replace(starts=title.starts + offset, ends=title.ends + offset)
        uses = Uses(*map(np.concatenate, zip(body, *[title] * TITLE_COUNT, strict=True)))
        terms, first = _count(uses, len(words))
        bounds = uses.texts.take(first).searchsorted(np.arange(len(words) + 1))

        codes = np.concatenate([words.folded.codes, titles.folded.codes])
        starts = uses.starts.take(first)
        lengths = uses.ends.take(first) - starts + 1
        letters, edges = codes.take(ranges(starts, lengths)), bounds_of(lengths)
        letters[edges[1:] - 1] = ord(" ")
        spelt, cuts = str(letters.data, "utf-32-le"), edges.take(bounds).tolist()
        return TermBatch(terms, bounds, [spelt[cuts[n] : cuts[n + 1]] for n in range(len(words))])

    def _uses(self, words: Words, seeds: Positions) -> Uses:
        folded, lengths = words.folded, words.ends - words.starts
        marks = (folded.kinds < GLYPH).nonzero()[0]
        marks = marks[self._clause_marks.take(folded.codes.take(marks))]
        opens = np.zeros(len(lengths) + 1, bool)
        opens[0] = opens[words.starts.searchsorted(marks)] = True
        clause_bounds = opens.nonzero()[0]
        clauses = owners(clause_bounds)
        with_seed = np.zeros(len(clause_bounds), bool)
        with_seed[clauses.take(seeds)] = True

        wanted = self._wanted_tags.take(words.tags) & (words.weights > 0)
        wanted &= (lengths > 1) & (lengths <= _LONGEST_WORD) & (folded.kinds.take(words.starts) != DIGIT)
        wanted &= (np.diff(bounds_of(lengths).take(clause_bounds)) >= self._min_clause_length).take(clauses)
        if self._has_blacklist:
            banned = bounds_of(self._blacklist.take(folded.codes))
            wanted &= banned.take(words.ends) == banned.take(words.starts)
        chosen = wanted.nonzero()[0]
        key = self._key_roles.take(tag_roles(words, opens[:-1]).take(chosen))
        return Uses(
            owners(chosen.searchsorted(words.bounds)),
            _ids(words.stems.take(chosen)),
            words.weights.take(chosen),
            key,
            key & with_seed.take(clauses.take(chosen)),
            words.starts.take(chosen),
            words.ends.take(chosen),
        )


def term_ids(spellings: Sequence[str], analyser: Analyser) -> Codes:
    """The id that each of these words has in a text."""
    units = analyser.units(spellings)
    hashes = SpanHasher(units.folded.codes)(units.folded.bounds[:-1], units.folded.bounds[1:] - 1)
    single = np.diff(units.bounds) == 1
    hashes[single] = units.stems[units.bounds[:-1][single]]
    return _ids(hashes)


def _ids(stems: Hashes) -> Codes:
    return (stems >> np.uint64(32)).astype(np.uint32)


def _count(uses: Uses, text_count: int) -> tuple[Terms, Positions]:
    """The terms in order of text, and the first use of each."""
    order = uses.texts.argsort(kind="stable")
    order = order.take(_order_by(uses.ids.take(order)))
    runs = run_bounds(uses.ids.take(order).astype(np.int64) * text_count + uses.texts.take(order))
    first, counts = order.take(runs[:-1]), np.diff(runs)
    texts = uses.texts.take(first)
    values = _BY_COUNT.take(counts - 1, mode="clip") * uses.weights.take(first)

    ranked = _order_by(texts << 13 | 8191 - values.astype(np.intp))
    sizes = np.bincount(texts, minlength=text_count)
    chosen = ranked.take(ranges(bounds_of(sizes)[:-1], np.minimum(sizes, _MOST_TERMS)))
    texts, values = texts.take(chosen), values.take(chosen)

    def total(flags: Flags) -> Positions:
        return np.diff(bounds_of(flags.take(order)).take(runs)).take(chosen)

    terms = np.empty(len(chosen), TERM)
    terms["id"] = uses.ids.take(first.take(chosen))
    terms["value"] = values / np.sqrt(np.bincount(texts, values * values)).take(texts)
    terms["key"] = 255 * total(uses.key) / counts.take(chosen)
    terms["with_seed"] = total(uses.with_seed)
    return terms, first.take(chosen)


def _order_by(keys: NDArray[Any]) -> Positions:
    """A stable argsort. Sorting the keys with their positions packed in is several times faster."""
    if keys.max(initial=0) > _LOW_HALF:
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
