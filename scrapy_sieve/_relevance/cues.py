"""Finds the words and phrases that the user listed, and tells being about a name from a passing mention."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from .._text.analysis import Analyser
from .._text.bylines import pattern, without_further_reading
from .._text.folding import Folded, fold_all
from .._text.lexicon import WEIGHT_PER_IDF
from .._text.phrases import SpellingFinder
from .._text.roles import OTHER, SUBJECT
from .terms import ClauseBatch

_USUAL_LENGTH = 300  # words
_MOST_LISTS = 20
# The rest of a heading's line or, under a heading that stands alone, the lines that are no sentences.
_LINE = r"[^\n。]{1,160}(?<![.\"”])(?:\n|$)"
_HEADLINES = re.compile(rf"(?:(?<=\n)|[】\]:： ]*\n)(?:{_LINE}){{1,10}}|{_LINE}")
_ENDINGS = ("s", "es", "ed", "er", "ing", "ly")
_EVERYDAY_WEIGHT = 5 * WEIGHT_PER_IDF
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
        forms = [
            (form, number)
            for number, cue in enumerate(fold_all(cues).texts())
            for form in dict.fromkeys([cues[number], *([] if is_name[number] else _other_numbers(cue))])
        ]
        self._finder = SpellingFinder([form for form, _ in forms])
        self._cues = [number for _, number in forms]
        alone = analyser.words(cues)
        self._is_one_known_word = [
            end - start == 1 and alone.known[start] for start, end in pairwise(alone.bounds.tolist())
        ]
        self._is_name = is_name
        self._needs_capitals = [
            name and cue.isupper() and _is_everyday(cue, analyser)
            for cue, name in zip(cues, is_name, strict=True)
        ]

    def find(self, batch: ClauseBatch, bodies: Sequence[str] = ()) -> list[Use]:
        """Return the uses by their starts. `bodies`, as written, show where further reading is listed."""
        words = batch.words
        if not (hits := self._finder.find(words.folded)):
            return []
        ignored = np.zeros(len(words.folded.text), bool)
        for number in {text for text, *_ in hits if text < len(bodies)}:
            for start, end in _further_reading(bodies[number], words.folded, number):
                ignored[start:end] = True
        texts, forms, starts, ends = (np.array(column) for column in zip(*hits, strict=True))
        first, last = words.ends.searchsorted(starts, "right"), words.starts.searchsorted(ends) - 1
        kept = (first <= last) & ~ignored[starts]  # a cue of symbols alone covers no word
        texts, forms, starts, ends, first, last = (c[kept] for c in (texts, forms, starts, ends, first, last))
        borders = first == last, words.starts[first] >= starts, words.ends[last] <= ends
        columns = (column.tolist() for column in (texts, forms, first, starts, ends, *borders))
        uses = [
            Use(text, self._cues[form], word, start, end)
            for text, form, word, start, end, *edges in zip(*columns, strict=True)
            if self._counts(self._cues[form], *edges)
        ]
        return self._without_everyday_words(uses, batch)

    def _counts(self, cue: int, in_one_word: bool, opens_word: bool, closes_word: bool) -> bool:
        if not self._is_one_known_word[cue]:  # the segmenter may have cut it anywhere
            return True
        if self._is_name[cue]:  # if the segmenter knows 华为 and still reads 升华为, it is right
            return opens_word or (in_one_word and closes_word)
        return in_one_word or opens_word or closes_word  # 旅游 counts in 旅游业, but 面试 not in 全面试点

    def _without_everyday_words(self, uses: list[Use], batch: ClauseBatch) -> list[Use]:
        """Leave out "net" for NET. "Net" goes too if the article has "net", and "Who" always does."""
        words, capitals = batch.words, batch.words.folded.capitals
        unsure = {u for u in uses if self._needs_capitals[u.cue] and not capitals[u.start + 1 : u.end].any()}
        small = {(use.text % batch.count, use.cue) for use in unsure if not capitals[use.start]}
        wrong = {
            use
            for use in unsure
            if (use.text % batch.count, use.cue) in small
            or not words.weights[use.word : words.starts.searchsorted(use.end)].any()
        }
        return [use for use in uses if use not in wrong]


def _further_reading(body: str, folded: Folded, number: int) -> Iterator[tuple[int, int]]:
    """Yield the spans of a folded text that list other articles, at its end or between its paragraphs."""
    article = without_further_reading(body)
    heading, lists = pattern("further-reading").match, []
    for start in accumulate((len(line) + 1 for line in article.split("\n")), initial=0):
        if (found := heading(article, start)) and (lines := _HEADLINES.match(article, found.end())):
            lists.append(found[0] + lines[0])
    if lists := [each for each in (*lists[:_MOST_LISTS], body[len(article) :]) if each]:
        for listed in fold_all(lists).texts():
            if (start := folded.text.rfind(listed, *folded.bounds[number : number + 2])) >= 0:
                yield start, start + len(listed)


def _is_everyday(name: str, analyser: Analyser) -> bool:
    """Whether a name spells words that are common or take endings, as "dock" does but not "nasa"."""
    parts = name.replace(".", "").split()
    roots = [(part, re.sub("(?<=.[^S])S$", "", part)) for part in parts]
    forms = (
        analyser.words([root, *(root + ending for ending in _ENDINGS if root + ending.upper() != part)])
        for part, root in roots
    )
    return all(part.isascii() and part.isalpha() for part in parts) and all(
        word.weights[0] <= _EVERYDAY_WEIGHT or word.known[1:].any() for word in forms
    )


def _other_numbers(cue: str) -> list[str]:
    if not re.search(r"[a-z]{2}$", cue):
        return []
    if re.search(r"[a-z]{3}[^suiw]s$", cue):  # not "news", "virus" or "aids"
        return [cue[:-1], re.sub(r"(?<=[hsxz])es$", "", re.sub("ies$", "y", cue))]
    return [re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(ch|sh|[sxz])$", r"\1e", cue)) + "s"]


def density(uses: int, size: int, by_length: float = 0.75) -> float:
    """Return about 1 for one use in an article of usual length."""
    return float(uses**0.5 / (0.25 + 0.75 * size / _USUAL_LENGTH) ** by_length)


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
