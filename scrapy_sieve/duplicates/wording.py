"""What a small change of words means: another outcome, another name, or just another way to say it."""

import re
from collections import defaultdict
from enum import Enum
from functools import lru_cache

from ..text.tags import tag_mask
from ..text.wordlists import packaged_lines, packaged_pattern
from .alignment import Edit
from .passage import SENTENCE_BREAK, Passage

_NEGATION = packaged_pattern(__file__, "negations.txt")
_NEGATING_PREFIX = re.compile(r"un|in|im|il|ir|dis|non")
_LATIN_WORD = re.compile(r"[a-z]+")
_ENDINGS = ("s", "es", "d", "ed", "ing")
NAME_TAGS = tag_mask(("nr", "ns", "nt", "nz", "eng"))
_CONTENT_TAGS = tag_mask(("n", "v", "a", "eng", "j", "b"))
_RARE_WEIGHT = 160
_LONGEST_FLIP = 8  # in size; in a longer rewording an opposite word is likely to be about something else


class Change(Enum):
    OUTCOME = "outcome"
    NAME = "name"
    WORD = "word"
    SYNONYM = "synonym"


def _senses(name: str) -> dict[str, set[tuple[int, int]]]:
    """For each word of a list, in all its forms: the lines that have it, and on which side of a bar."""
    senses = defaultdict(set)
    for number, line in enumerate(packaged_lines(__file__, name)):
        for side, words in enumerate(line.split("|")):
            for word in words.split():
                stems = (word, word.removesuffix("e"), word + word[-1]) if word.isascii() else ()
                for form in (word, *(stem + ending for stem in stems for ending in _ENDINGS)):
                    senses[form].add((number, side))
    return dict(senses)


_OUTCOMES, _SYNONYMS = _senses("outcomes.txt"), _senses("synonyms.txt")


def classify(edit: Edit, new: Passage, old: Passage) -> Change | None:
    size = max(
        new.sizes[edit.end] - new.sizes[edit.start], old.sizes[edit.old_end] - old.sizes[edit.old_start]
    )
    ours, theirs = new.spelling(edit.start, edit.end), old.spelling(edit.old_start, edit.old_end)
    terms, old_terms = _terms(new, edit.start, edit.end), _terms(old, edit.old_start, edit.old_end)
    if size <= _LONGEST_FLIP and _reverses(edit, new, old, terms - old_terms, old_terms - terms):
        return Change.OUTCOME
    if not ours or not theirs or _abbreviates(ours, theirs) or _abbreviates(theirs, ours):
        return None
    if _senses_of(terms, _SYNONYMS) & _senses_of(old_terms, _SYNONYMS):
        return Change.SYNONYM
    if _is_new_name(new, edit.start, edit.end, old, theirs) and _holds_name(
        old, edit.old_start, edit.old_end
    ):
        return Change.NAME
    if _senses_of(terms, _OUTCOMES) & _senses_of(old_terms, _OUTCOMES):
        return Change.SYNONYM
    tags, weights = new.outline.tags, new.outline.weights
    has_content = any(
        _CONTENT_TAGS[tags[word]] and weights[word] for word in new.words_touching(edit.start, edit.end)
    )
    return Change.WORD if has_content and size <= _LONGEST_FLIP and not _respells(ours, theirs) else None


def _terms(passage: Passage, start: int, end: int) -> frozenset[str]:
    """The words of some units, and every run of up to three glyphs that overlaps them."""
    if start == end:
        return frozenset()
    first, last = passage.starts[start], passage.ends[end - 1]
    return _terms_of(
        passage.text[max(0, first - 1) : first], passage.text[first:last], passage.text[last : last + 1]
    )


@lru_cache(maxsize=4096)
def _terms_of(before: str, text: str, after: str) -> frozenset[str]:
    if text.isascii():
        return frozenset(_LATIN_WORD.findall(text))
    wide = before + text + after
    return frozenset(
        (*text, *(wide[at : at + length] for length in (2, 3) for at in range(len(wide) - length + 1)))
    )


def _senses_of(terms: frozenset[str], senses: dict[str, set[tuple[int, int]]]) -> set[tuple[int, int]]:
    return {sense for term in terms if term in senses for sense in senses[term]}


def _reverses(
    edit: Edit, new: Passage, old: Passage, terms: frozenset[str], old_terms: frozenset[str]
) -> bool:
    ours, theirs = _senses_of(terms, _OUTCOMES), _senses_of(old_terms, _OUTCOMES)
    opposed = not ours & theirs and bool({line for line, _ in ours} & {line for line, _ in theirs})
    prefixed = any(
        len(short) > 3
        and long.endswith(short)
        and _NEGATING_PREFIX.fullmatch(long, 0, len(long) - len(short))
        for a in terms
        if a.isascii()
        for b in old_terms
        for long, short in ((a, b), (b, a))
    )
    negated = _negations(new, edit.start, edit.end) != _negations(old, edit.old_start, edit.old_end)
    # "Did not approve" for "rejected" reverses twice.
    return (opposed or prefixed) != negated


def _negations(passage: Passage, start: int, end: int) -> bool:
    """Whether the units, with their neighbours, hold an odd number of negations."""
    around = passage.spelling(max(0, start - 1), min(passage.length, end + 1))
    return len(_NEGATION.findall(around)) % 2 == 1


def _abbreviates(short: str, long: str) -> bool:
    """住建部 for 住房城乡建设部, "Corp" for "Corporation", "EU" for "European Union"."""
    if short.isascii():
        letters, initials = (
            "".join(_LATIN_WORD.findall(short)),
            "".join(w[0] for w in _LATIN_WORD.findall(long)),
        )
        if letters == initials:
            return True
        if not (len(short) < len(long) and short[0] == long[0]):
            return set(short.split()) <= set(long.split())
    rest = iter(long)
    return all(character in rest for character in short if character.isalnum())


def _respells(ours: str, theirs: str) -> bool:
    """Another form of the same word: "plans" for "planned", "colour" for "color"."""
    if not ours.isascii():
        return sorted(ours) == sorted(theirs)
    return ours[:4] == theirs[:4] or any(map(str.isdigit, ours + theirs))


def _is_new_name(new: Passage, start: int, end: int, old: Passage, replaced: str) -> bool:
    for word in new.words_touching(start, end):
        first, last = new.word_bounds[word : word + 2].tolist()
        if is_name(new, word) and new.spelling(first, last) not in replaced:
            return True
    return False


def _holds_name(passage: Passage, start: int, end: int) -> bool:
    return any(is_name(passage, word) for word in passage.words_touching(start, end))


def is_name(passage: Passage, word: int) -> bool:
    first, last = passage.word_bounds[word : word + 2].tolist()
    weight = passage.outline.weights[word]
    if first == last or not weight:
        return False
    if passage.glyphs[first]:
        return bool(NAME_TAGS[passage.outline.tags[word]])
    opens_sentence = passage.breaks[first] == SENTENCE_BREAK
    return bool(passage.capitals[first] and (not opens_sentence or weight >= _RARE_WEIGHT / 2))
