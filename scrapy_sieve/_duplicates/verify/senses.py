"""The lists of words that exclude each other or mean the same, and which of them a span touches."""

import re
from collections import defaultdict
from itertools import product

from ..._text.wordlists import packaged_lines
from .passage import Span

Sense = tuple[int, int]
"""A line of a list, and a side of its bars."""
LATIN_WORD = re.compile(r"[a-z]+")
_ENDINGS = ("s", "es", "d", "ed", "ing")


def _senses(lines: list[str]) -> dict[str, set[Sense]]:
    """For each word of some lines, in all its forms."""
    senses = defaultdict(set)
    for number, line in enumerate(lines):
        for side, words in enumerate(line.split("|")):
            for word in words.split():
                stems = (word, word.removesuffix("e"), word + word[-1]) if word.isascii() else ()
                for form in (word, *(stem + ending for stem in stems for ending in _ENDINGS)):
                    senses[form].add((number, side))
    return dict(senses)


def _by_glyph(lines: list[str]) -> dict[str, list[tuple[str, int, Sense]]]:
    """For each glyph: the words that have it, shortest first, with its place in them and their sense."""
    words, senses = defaultdict(list), _senses([line for line in lines if not line.isascii()])
    for word in sorted(senses, key=len):
        for (place, glyph), sense in product(enumerate(word), senses[word]):
            words[glyph].append((word, place, sense))
    return dict(words)


_OUTCOME_LINES, _SYNONYM_LINES = (packaged_lines(__file__, name) for name in ("outcomes.txt", "synonyms.txt"))
OUTCOMES, SYNONYM_SENSES = _senses(_OUTCOME_LINES), _senses(_SYNONYM_LINES)
CONTRASTS = _senses(_OUTCOME_LINES + packaged_lines(__file__, "contrasts.txt"))
SYNONYMS = {
    word: [other for number, _ in senses for other in _SYNONYM_LINES[number].split() if len(other) > 1]
    for word, senses in SYNONYM_SENSES.items()
}
EQUIVALENTS = _by_glyph(_SYNONYM_LINES + packaged_lines(__file__, "name-variants.txt"))
DECISIVE = {word for word in OUTCOMES if len(word) > (3 if word.isascii() else 1)}


def terms_of(span: Span) -> frozenset[str]:
    """The words of a span, and every run of up to three glyphs that overlaps it."""
    text = span.spelling()
    if text.isascii():
        return frozenset(LATIN_WORD.findall(text))
    first = span.passage.starts[span.start]
    wide = span.passage.text[max(0, first - 1) : first + len(text) + 1]
    return frozenset(
        (*text, *(wide[at : at + length] for length in (2, 3) for at in range(len(wide) - length + 1)))
    )


def senses_of(terms: frozenset[str], senses: dict[str, set[Sense]]) -> set[Sense]:
    return {sense for term in senses.keys() & terms for sense in senses[term]}
