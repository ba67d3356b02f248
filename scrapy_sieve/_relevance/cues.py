"""Finds the words and phrases that the user listed, and tells being about a name from a passing mention."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from .._text.analysis import Analyser, Words
from .._text.folding import fold_all
from .._text.phrases import PhraseFinder
from .._text.roles import OTHER, SUBJECT
from .terms import ClauseBatch

_USUAL_LENGTH = 300  # words
_LONGEST_PHRASE = 4  # words from a name to the head of its phrase, as in "Boeing Commercial Airplanes said"


class Use(NamedTuple):
    """One place at which a listed word stands."""

    text: int
    cue: int
    word: int
    start: int
    end: int


class CueFinder:
    """Finds listed words and names. An English word, but no name, is found in its singular and its plural."""

    def __init__(self, cues: Sequence[str], is_name: Sequence[bool], analyser: Analyser) -> None:
        folded = fold_all(cues).texts()
        forms = [
            (form, number)
            for number, cue in enumerate(folded)
            for form in dict.fromkeys([cue] if is_name[number] else [cue, *_other_numbers(cue)])
        ]
        self._finder = PhraseFinder([form for form, _ in forms], inside_chinese_words=True)
        self._cues = [number for _, number in forms]
        alone = analyser.words(cues)
        self._is_one_known_word = [
            alone.bounds[n + 1] - alone.bounds[n] == 1 and alone.known[alone.bounds[n]]
            for n in range(len(cues))
        ]
        self._is_name = is_name

    def find(self, words: Words) -> list[Use]:
        """The uses, in the order of their starts."""
        hits = self._finder.find(words)
        if not len(hits.texts):
            return []
        first = words.ends.searchsorted(hits.starts, "right")
        last = words.starts.searchsorted(hits.ends) - 1
        covers = (first <= last).nonzero()[0]  # a cue of symbols alone covers no word
        first, last, starts, ends = first[covers], last[covers], hits.starts[covers], hits.ends[covers]
        borders = first == last, words.starts[first] >= starts, words.ends[last] <= ends
        columns = (hits.texts[covers], hits.phrases[covers], first, starts, ends, *borders)
        return [
            Use(text, self._cues[form], word, start, end)
            for text, form, word, start, end, *edges in zip(*(c.tolist() for c in columns), strict=True)
            if self._counts(self._cues[form], *edges)
        ]

    def _counts(self, cue: int, in_one_word: bool, opens_word: bool, closes_word: bool) -> bool:
        if not self._is_one_known_word[cue]:  # the segmenter may have cut it anywhere
            return True
        if self._is_name[cue]:  # if the segmenter knows 华为 and still reads 升华为, it is right
            return opens_word or (in_one_word and closes_word)
        return in_one_word or opens_word or closes_word  # 旅游 counts in 旅游业, but 面试 not in 全面试点


def _other_numbers(cue: str) -> list[str]:
    if not re.search(r"[a-z]{2}$", cue):
        return []
    if re.search(r"[a-z]{3}[^suiw]s$", cue):  # not "news", "virus" or "aids"
        return [cue[:-1], re.sub(r"(?<=[hsxz])es$", "", re.sub("ies$", "y", cue))]
    return [re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(ch|sh|[sxz])$", r"\1e", cue)) + "s"]


def density(uses: int, size: int) -> float:
    """About 1 for one use in an article of usual length."""
    return float(uses**0.5 / (0.25 + 0.75 * size / _USUAL_LENGTH) ** 0.75)


class Prominence(NamedTuple):
    """The measures of how an article uses a topic's names."""

    density: float
    in_title: float
    earliness: float
    subject_uses: float
    """Of how often the name is in the subject of a clause."""
    listed_share: float
    """The share of its uses in which it is one of a list."""

    @classmethod
    def of(cls, uses: list[Use], batch: ClauseBatch, size: int) -> "Prominence":
        words, first = batch.words, uses[0]
        before = first.word - words.bounds.item(first.text)
        text = words.folded.text
        return cls(
            math.log(density(len(uses), size)),
            uses[-1].text >= batch.count,
            -math.log(10 + before) + math.log(30),
            math.log1p(sum(_is_subject(use.word, batch) for use in uses)),
            sum(_is_listed(text, use) for use in uses) / len(uses),
        )

    def odds(self) -> float:
        """The log-odds that the article is about the name."""
        return _ABOUT_BIAS + sum(weight * value for weight, value in zip(_ABOUT, self, strict=True))


# Fitted by `benchmarks.relevance` on its labelled mentions.
_ABOUT, _ABOUT_BIAS = Prominence(3.39, 2.1, 1.86, 0.89, -1.97), -1.87


def _is_subject(word: int, batch: ClauseBatch) -> bool:
    for place in range(word, word + _LONGEST_PHRASE):
        if place > word and batch.opens[place]:
            break
        if (role := batch.roles.item(place)) != OTHER:
            return bool(role == SUBJECT)
    return False


def _is_listed(text: str, use: Use) -> bool:
    before = text[max(use.start - 4, 0) : use.start].rstrip()
    return before.endswith(("、", "和", "及", " and")) or text.startswith(
        ("、", "等", "和", " and "), use.end
    )
