"""Counts the user's sensitive words by category, and holds the counts to their limits."""

import math
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .._text.analysis import Words
from .._text.arrays import Positions
from .._text.folding import GLYPH, SPACE, Folded
from .._text.phrases import Hits, PhraseFinder
from .._text.wordlists import read_words
from ..config import Config
from ..errors import SettingError

_KEYS = ("words", "files", "weight", "max_share", "max_count")
_LONGEST_MASKED = 24
_PAIR_SLOTS = 1 << 22
_SENTENCE_MARKS = ",;:!?。、\"'“”()《》「」【】\n"
_JOINING_MARKS = "-–—./&"
# How odd a mark is inside a word. One that joins English words is odd only after a Chinese character.
_ODDNESS = np.full(0x10000, 2, np.uint8)
_ODDNESS[list(map(ord, _JOINING_MARKS))] = 1
_ODDNESS[list(map(ord, _SENTENCE_MARKS))] = 0
_NEXT_LETTER = re.compile(r"(?:[^\w\n]|_){0,5}([^\W_])")
# Common in English, and never a hit: u.s. and one-on-one, as against b.e.t.
_ABBREVIATION = re.compile(rf"[a-z\d][{_JOINING_MARKS},](?![\W_]*[a-z\d][\W_]+[a-z\d](?![a-z\d]))")
_SPELT_OUT = re.compile(r"[^\W_](?:[\W_]+[^\W_]){2,}")
_PUNCTUATION = re.compile(rf"[{_SENTENCE_MARKS}]|[a-z\d] ?[{_JOINING_MARKS}]")


class SensitiveHits(NamedTuple):
    drop: bool
    scores: dict[str, float]
    """The limit of a score `x`, if it has one, stands under `x_limit`."""
    words: dict[str, float]
    """Each word found, as it was listed, and how often."""


class SensitiveWords:
    def __init__(self, config: Config) -> None:
        self._categories = [_read_category(name, given) for name, given in config.sensitive_words.items()]
        self._max_share = config.sensitive_max_share
        self._listed = [word for category in self._categories for word in category.words]
        sizes = [len(category.words) for category in self._categories]
        self._category_of = np.arange(len(sizes)).repeat(sizes)
        self._finder = PhraseFinder(self._listed)
        self._masked = _MaskedFinder(self._finder.folded)
        allowed = list(config.sensitive_allowed)
        for path in config.sensitive_allowed_files:
            allowed += read_words(path, "SIEVE_SENSITIVE_ALLOWED_FILES")
        self._allowed = PhraseFinder(allowed, inside_chinese_words=True) if allowed else None

    def scan(self, words: Words, titles: Words | None = None) -> list[SensitiveHits | None]:
        """One answer for each text of the batch, with its title: None where they have no sensitive word."""
        parts = [words] if titles is None else [words, titles]
        counts: dict[int, Counter[tuple[int, int]]] = defaultdict(Counter)
        for part in parts:
            for text, category, phrase in self._hits(part):
                counts[text][category, phrase] += 1
        answers: list[SensitiveHits | None] = [None] * len(words)
        for text, found in counts.items():
            answers[text] = self._judge(
                found, sum(int(part.bounds[text + 1] - part.bounds[text]) for part in parts)
            )
        return answers

    def _hits(self, words: Words) -> list[tuple[int, int, int]]:
        """The text, the category and the phrase of each."""
        hits = self._finder.find(words)
        if masked := list(self._masked.find(words)):
            phrases, starts, ends = np.array(masked).T
            texts = words.folded.bounds.searchsorted(starts, "right") - 1
            hits = Hits(*map(np.concatenate, zip(hits, (texts, phrases, starts, ends), strict=True)))
        if not len(hits.texts):
            return []
        if self._allowed:
            hits = hits.outside(self._allowed.find(words))
        hits = hits.longest(self._category_of[hits.phrases])
        categories = self._category_of[hits.phrases]
        return list(zip(hits.texts.tolist(), categories.tolist(), hits.phrases.tolist(), strict=True))

    def _judge(self, counts: Counter[tuple[int, int]], size: int) -> SensitiveHits:
        totals: Counter[int] = Counter()
        found: dict[str, float] = {}
        for (number, phrase), count in counts.most_common():
            totals[number] += count
            found.setdefault(self._listed[phrase], count)
        size = max(size, 1)
        weighted = sum(self._categories[number].weight * count for number, count in totals.items())
        measured: list[tuple[str, float, float | None]] = [
            ("sensitive_share", weighted / size, self._max_share)
        ]
        for number, count in totals.items():
            category = self._categories[number]
            measured.append((f"sensitive_{category.name}_share", count / size, category.max_share))
            measured.append((f"sensitive_{category.name}_count", count, category.max_count))
        scores: dict[str, float] = {}
        for name, value, limit in measured:
            scores[name] = round(value, 4)
            if limit is not None:
                scores[f"{name}_limit"] = limit
        return SensitiveHits(
            any(limit is not None and value > limit for _, value, limit in measured), scores, found
        )


class _MaskedFinder:
    """Finds listed phrases that have marks between their characters, as in 免*费*领*取 and b.e.t."""

    def __init__(self, phrases: Folded) -> None:
        self._phrases = phrases
        letters = phrases.codes[phrases.codes != ord(" ")].astype(np.intp)
        # Tables of the phrases' letters, and of each two in a row, rule out nearly every mark.
        self._letters, self._pairs = np.zeros(0x10000, bool), np.zeros(_PAIR_SLOTS, bool)
        self._pairs[_pair_slot(letters[:-1], letters[1:])] = True
        self._letters[np.minimum(letters[letters != ord("\n")], 0xFFFF)] = True

    @cached_property
    def _numbers(self) -> dict[str, list[int]]:
        """By their letters. Many crawls never come to need them."""
        numbers = defaultdict(list)
        for number, phrase in enumerate(self._phrases.texts()):
            if len(letters := phrase.replace(" ", "")) <= _LONGEST_MASKED:
                numbers[letters].append(number)
        return numbers

    @cached_property
    def _longest(self) -> int:
        return max(map(len, self._numbers), default=0)

    def find(self, words: Words) -> Iterator[tuple[int, int, int]]:
        """The number, start and end of each, found from the first mark in it."""
        text, codes, kinds = words.folded.text, words.folded.codes, words.folded.kinds
        marks = ((kinds != SPACE) & (kinds < GLYPH)).nonzero()[0]
        before = marks - 1
        before -= codes.take(before) == ord(" ")
        if not len(marks := marks[self._letters.take(codes.take(before), mode="clip")]):
            return
        signs = codes.take(marks)
        repeated = signs == codes.take(marks + 2, mode="clip")
        odd = _ODDNESS.take(signs, mode="clip") + (kinds.take(marks - 1) == GLYPH) > 1
        for place in marks[repeated | odd].tolist():
            place -= text[place - 1] == " "
            following = _NEXT_LETTER.match(text, place)
            if (
                following
                and self._pairs[_pair_slot(ord(text[place - 1]), ord(following[1]))]
                and not _ABBREVIATION.match(text, place - 1)
            ):
                yield from self._around(words, place)

    def _around(self, words: Words, place: int) -> Iterator[tuple[int, int, int]]:
        text = words.folded.text
        tails, letters, end = [], "", place
        while len(letters) < self._longest and (following := _NEXT_LETTER.match(text, end)):
            letters, end = letters + following[1], following.end()
            tails.append((letters, end))
        for start in range(place - 1, max(-1, place - 2 * self._longest), -1):
            if text[start].isalnum():
                head = text[start:place].replace(" ", "")
                for letters, end in tails:
                    if head + letters in self._numbers and _is_masked(words, start, end):
                        yield from ((number, start, end) for number in self._numbers[head + letters])
            elif text[start] != " ":
                break


def _pair_slot(first: int | Positions, second: int | Positions) -> int | Positions:
    return (first * 40_503 + second) % _PAIR_SLOTS


def _is_masked(words: Words, start: int, end: int) -> bool:
    """Marks also stand between words that merely meet, as 赌 and 博 do in 禁赌/博彩."""
    text = words.folded.text
    first, last = words.starts.searchsorted(start), words.ends.searchsorted(end)
    whole = words.starts[first] == start and words.ends[last] == end
    if _SPELT_OUT.fullmatch(text, start, end):
        # The segmenter may have joined a lone Chinese character to its neighbour.
        return bool(whole) or not text[start].isascii()
    return bool(whole) and not _PUNCTUATION.search(text, start, end)


class _Category(NamedTuple):
    name: str
    words: list[str]
    weight: float
    max_share: float | None
    max_count: float | None


def _read_category(name: str, given: Any) -> _Category:
    """From a file's path, a list of words, or a dict with any of `_KEYS`."""
    where = f"SIEVE_SENSITIVE_WORDS[{name!r}]"
    if not isinstance(given, Mapping):
        given = {"files" if isinstance(given, str | os.PathLike) else "words": given}
    for key in given:
        if key not in _KEYS:
            raise SettingError(f"{where} has the unknown key {key!r}; the keys are {', '.join(_KEYS)}")
    words = _texts(given.get("words", ()), f"{where}['words']")
    for path in _texts(given.get("files", ()), f"{where}['files']"):
        words += read_words(path, where)
    if not words:
        raise SettingError(f"{where} has no words; give it `words` or `files`")
    weight = _number(given, "weight", where)
    return _Category(
        str(name),
        words,
        1.0 if weight is None else weight,
        _number(given, "max_share", where, maximum=1),
        _number(given, "max_count", where),
    )


def _texts(given: Any, where: str) -> list[str]:
    listed = given if isinstance(given, list | tuple | set | frozenset) else [given]
    for entry in listed:
        if not isinstance(entry, str) and not isinstance(entry, os.PathLike):
            raise SettingError(f"{where} must be a list of texts, got {entry!r}")
    return [text for entry in listed if (text := str(entry).strip())]


def _number(given: Mapping[str, Any], key: str, where: str, maximum: float = math.inf) -> float | None:
    value = given.get(key)
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= maximum:
        wanted = "a number, 0 or more" if maximum == math.inf else f"a number from 0 to {maximum}"
        raise SettingError(f"{where}[{key!r}] must be {wanted}, got {value!r}")
    return value
