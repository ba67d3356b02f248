"""What is known of each word, as a hash table that numpy can search.

jieba's tables give the Chinese words, a packaged table the English ones, and the user's files come last.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from .._workers import still_working
from ..config._settings import TAGS as TAGS
from .arrays import Bytes, Codes, Flags, Hashes, Positions, SpanHasher, constant, run_bounds
from .cache import cached, library_version
from .dictionaries import Dictionaries
from .folding import DIGIT, LETTER, character_sources, character_table, code_points, fold_all
from .wordlists import packaged_lines

TAG_NUMBER = {tag: number for number, tag in enumerate(TAGS)}

RARE_IDF = 11.0  # about the median of jieba's table
WEIGHT_PER_IDF = 16  # weights are IDFs in sixteenths, so that all sums are exact
RARE_WEIGHT = round(RARE_IDF * WEIGHT_PER_IDF)
COMMON_WEIGHT = 3 * WEIGHT_PER_IDF  # a word in one article of twenty
_FIGURE_WEIGHT = 3 * WEIGHT_PER_IDF
_CHARACTER_WEIGHT = 2 * WEIGHT_PER_IDF
_WEIGHTLESS_TAGS = tuple("cepruy")

# A slot holds the top of a word's hash above its facts: a byte each of ending, tag and weight.
_WEIGHT_FIELD, _TAG_FIELD, _ALL_FIELDS = 0xFF, 0xFF00, 0xFFFFFF
_HASH_MASK = constant((1 << 64) - 1 - _ALL_FIELDS)
_GUESSED = _ALL_FIELDS + 1
_ONE = constant(1, np.intp)
_SLOTS_PER_WORD = 2.5  # at least; two choices of slot give out as a table gets half full
_MOST_ROUNDS = 500
_WORDS_AT_A_TIME = 100_000


def tag_number(tag: str) -> int:
    """A tag that jieba lacks falls back on its first letter."""
    return TAG_NUMBER.get(tag, TAG_NUMBER.get(tag[:1], 0))


def tag_mask(prefixes: Iterable[str]) -> Flags:
    """By tag number: whether the tag starts with one of the prefixes."""
    wanted = tuple(prefixes)
    return np.array([tag.startswith(wanted) for tag in TAGS])


class Lexicon:
    """A word lies in one of two slots, named by the halves of its hash, so a search needs no loop."""

    def __init__(self, dictionaries: Dictionaries) -> None:
        sources = character_sources(), library_version("jieba"), dictionaries.checksums()
        table = cached("lexicon", sources, lambda: _build(dictionaries))
        self._slots: Hashes = table[:-1]
        self._shift = constant(33 - len(self._slots).bit_length(), np.uint32)
        self.signature = f"{table[-1]:016x}"
        """Names the contents of the lexicon and the character table, whatever they were built from."""

    def look_up(self, hashes: Hashes, kinds: Bytes, lengths: Positions) -> tuple[Flags, Bytes, Bytes, Bytes]:
        """Whether each word is known, and its weight, its tag, and the letters to cut to reach its stem.

        An unknown word is guessed at from its length and the kind of its first character.
        """
        slots, wanted = self._slots[_choices(hashes, self._shift)], hashes & _HASH_MASK
        guesses = _GUESSES[(kinds + kinds + (lengths > _ONE).view(np.uint8)).astype(np.intp)]
        # The right slot leaves only its facts, which are less than any guess. A wrong one leaves far more.
        facts = np.minimum(np.minimum(slots[::2] ^ wanted, slots[1::2] ^ wanted), guesses).view(np.uint8)
        return ~facts[3::8].view(bool), facts[0::8].copy(), facts[1::8].copy(), facts[2::8]


def _choices(hashes: Hashes, shift: Any) -> Positions:
    """The two slots of each word, side by side."""
    choices: Positions = (hashes.view(np.uint32) >> shift).astype(np.intp)
    return choices


def _facts(weight: int, tag: str, ending: int = 0) -> int:
    return ending << 16 | tag_number(tag) << 8 | weight


def _guess(kind: int, *, is_long: bool) -> int:
    if kind == DIGIT:
        return _facts(_FIGURE_WEIGHT, "m")
    return (
        _facts(RARE_WEIGHT, "eng" if kind == LETTER else "nz") if is_long else _facts(_CHARACTER_WEIGHT, "x")
    )


_GUESSES = np.array(
    [_GUESSED | _guess(kind, is_long=is_long) for kind in range(DIGIT + 1) for is_long in (False, True)],
    np.uint64,
)


def _build(dictionaries: Dictionaries) -> Hashes:
    """The slots, and then a checksum."""
    hashes, facts = _last_of_each(*map(np.concatenate, zip(_chinese(), _english(), strict=True)))
    for words, values, fields in _user_changes(dictionaries):
        hashes, facts = _amend(hashes, facts, *_last_of_each(words, values), fields)
        still_working()
    slots = _arrange(hashes, hashes & _HASH_MASK | facts)
    checksum = hashlib.sha256(character_table().data)
    checksum.update((hashes ^ facts).data)
    return np.append(slots, np.frombuffer(checksum.digest(), np.uint64, 1))


def _chinese() -> tuple[Hashes, Hashes]:
    # Found, not imported: importing jieba is slow and prints warnings.
    spec = find_spec("jieba")
    assert spec and spec.origin
    folder = Path(spec.origin).parent
    cells = (folder / "analyse" / "idf.txt").read_text("utf-8").lower().split()
    weighed, idfs = _last_of_each(_hash_lines("\n".join([*cells[::2], ""])), np.array(cells[1::2], float))

    cells = (folder / "dict.txt").read_text("utf-8").lower().split()
    words, counts, tags = cells[::3], cells[1::3], cells[2::3]
    written, folded = _hash_lines("\n".join([*words, ""])), fold_all(words)
    hashes = folded.hash_spans(folded.bounds[:-1], folded.bounds[1:] - 1)
    places, found = _find(weighed, written)
    idfs = np.where(found, idfs[places], RARE_IDF)
    # The IDF table has no single characters, which say little however rare they are.
    single = (np.diff(folded.bounds) == 2).nonzero()[0]
    idfs[single] = np.clip(12 - np.log([int(counts[place]) for place in single.tolist()]), 0.5, 4)
    numbers = np.fromiter(map({tag: tag_number(tag) for tag in set(tags)}.get, tags), np.intp)
    weights = _weights(idfs) * ~tag_mask(_WEIGHTLESS_TAGS)[numbers]
    # Of spellings that fold to one word, the last counts: the one already folded, or else the commonest.
    order = np.lexsort((~weights.astype(np.uint8), hashes == written))
    return hashes[order], (numbers << 8).astype(np.uint64)[order] | weights[order]


def _english() -> tuple[Hashes, Hashes]:
    """With the function words of both languages."""
    lines = map(str.split, packaged_lines(__file__, "english-words.txt"))
    groups = [(_facts(int(weight), tag, int(ending)), words) for weight, tag, ending, *words in lines]
    lines = map(str.split, packaged_lines(__file__, "function-words.txt"))
    groups += [(_facts(0, tag), words) for tag, *words in lines]
    facts = np.array([shared for shared, _ in groups], np.uint64).repeat([len(words) for _, words in groups])
    return hash_words([word for _, words in groups for word in words]), facts


def _user_changes(dictionaries: Dictionaries) -> Iterator[tuple[Hashes, Hashes, int]]:
    """Words, their new facts, and which fields of those count."""
    if entries := dictionaries.entries:
        words = hash_words([entry.word for entry in entries])
        tags = np.array([_facts(0, entry.tag or "") for entry in entries], np.uint64)
        tagged = np.array([bool(entry.tag) for entry in entries])
        yield words, tags, 0
        yield words[tagged], tags[tagged], _TAG_FIELD
    weights, parts = dictionaries.weights(), []
    while part := list(islice(weights, _WORDS_AT_A_TIME)):
        still_working()
        parts.append((hash_words([word for word, _ in part]), _weights([idf for _, idf in part])))
    if parts:
        words, values = map(np.concatenate, zip(*parts, strict=True))
        yield words, values, _WEIGHT_FIELD


def _amend(
    hashes: Hashes, facts: Hashes, words: Hashes, values: Hashes, fields: int
) -> tuple[Hashes, Hashes]:
    """Set some fields of the words' facts. A word that was unknown starts as a rare name."""
    places, found = _find(hashes, words)
    amended = (
        np.where(found, facts[places], _facts(RARE_WEIGHT, "nz")) & _ALL_FIELDS - fields | values & fields
    )
    return _last_of_each(np.concatenate((hashes, words)), np.concatenate((facts, amended)))


def _arrange(hashes: Hashes, contents: Hashes) -> Hashes:
    """Cuckoo hashing, all words at once: each takes a slot, and those that are pushed out try their other."""
    bits = int(len(hashes) * _SLOTS_PER_WORD).bit_length()
    while True:
        choices = _choices(hashes, 32 - bits)
        tenants = np.full(1 << bits, -1, np.int32)
        moving = np.arange(0, len(choices), 2, dtype=np.int32)  # each is a place in `choices`
        for _ in range(_MOST_ROUNDS):
            wanted = choices[moving]
            earlier = tenants[wanted]
            tenants[wanted] = moving
            settled = tenants[wanted] == moving
            moving = np.concatenate((moving[~settled], earlier[settled & (earlier >= 0)])) ^ 1
            if not len(moving):
                slots: Hashes = np.append(contents, _HASH_MASK)[tenants >> 1]
                return slots
        bits += 1


def hash_words(words: Sequence[str]) -> Hashes:
    """The hash that each word has in a text."""
    folded = fold_all(words)
    return folded.hash_spans(folded.bounds[:-1], folded.bounds[1:] - 1)


def _hash_lines(text: str) -> Hashes:
    codes: Codes = code_points(text)
    ends = (codes == ord("\n")).nonzero()[0]
    return SpanHasher(codes)(np.append(0, ends[:-1] + 1), ends)


def _weights(idfs: Any) -> Hashes:
    weights: Hashes = np.rint(np.minimum(idfs, 255 / WEIGHT_PER_IDF) * WEIGHT_PER_IDF).astype(np.uint64)
    return weights


def _last_of_each(hashes: Hashes, values: Any) -> tuple[Hashes, Any]:
    """The distinct hashes in order, each with the last of its values."""
    order = hashes.argsort()
    bounds = run_bounds(hashes[order])
    last = np.maximum.reduceat(order, bounds[:-1])
    return hashes[last], values[last]


def _find(ordered: Hashes, hashes: Hashes) -> tuple[Positions, Flags]:
    places = ordered.searchsorted(hashes).clip(max=len(ordered) - 1)
    return places, ordered[places] == hashes
