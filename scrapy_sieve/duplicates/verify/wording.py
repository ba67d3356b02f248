"""What a small change of words means: another outcome, another name, or just another way to say it."""

import re
from collections import defaultdict
from enum import Enum

from ...text.arrays import Flags
from ...text.lexicon import COMMON_WEIGHT
from ...text.tags import tag_mask
from ...text.wordlists import packaged_lines, packaged_pattern
from .passage import SENTENCE_BREAK, Passage, Span

_NEGATION = packaged_pattern(__file__, "negations.txt")
_NEGATING_PREFIX = re.compile(r"un|in|im|il|ir|dis|non")
_LATIN_WORD = re.compile(r"[a-z]+")
_ENDINGS = ("s", "es", "d", "ed", "ing")
NAME_TAGS = tag_mask(("nr", "ns", "nt", "nz", "eng"))
_NOUN_TAGS, _ANY_TAGS = tag_mask(("n",)), tag_mask(("",))
_CONTENT_TAGS = tag_mask(("n", "v", "a", "eng", "j", "b", "t"))
_TELLING_WEIGHT = 72  # a capital at the start of a sentence marks a name only on a word this rare
_SHORTEST_LEAD, _LONGEST_LEAD = 15, 80  # units
_LEAST_NAME_FILL, _ALL_NAMES = 0.45, 0.9
_LONGEST_FLIP = 6  # in size; in a longer rewording an opposite word is likely to be about something else
_MOST_BESIDE_NEGATION = 4  # in size, as "did" and "approve" are in "did not approve"


class Change(Enum):
    OUTCOME = "an outcome"
    NAME = "a name"
    MENTION = "a role"  # one name for another, where both texts know both
    WORD = "a word"


def _senses(*names: str) -> dict[str, set[tuple[int, int]]]:
    """For each word of a list, in all its forms: the lines that have it, and on which side of a bar."""
    senses = defaultdict(set)
    for number, line in enumerate(line for name in names for line in packaged_lines(__file__, name)):
        for side, words in enumerate(line.split("|")):
            for word in words.split():
                stems = (word, word.removesuffix("e"), word + word[-1]) if word.isascii() else ()
                for form in (word, *(stem + ending for stem in stems for ending in _ENDINGS)):
                    senses[form].add((number, side))
    return dict(senses)


_OUTCOMES, _SYNONYMS = _senses("outcomes.txt", "contrasts.txt"), _senses("synonyms.txt")
_DECISIVE = {word for word in _senses("outcomes.txt") if len(word) > (3 if word.isascii() else 1)}


def classify(new: Span, old: Span, *, enclosed: bool, is_rare: bool) -> Change | None:
    """What it means that `new` stands where `old` stood. None if it is mere rewording.

    Whoever rewords a copy changes many words, so an unlisted word counts only where edits are rare.
    """
    size, old_size = new.size(), old.size()
    is_short = max(size, old_size) <= _LONGEST_FLIP
    is_small = is_short and (enclosed or abs(size - old_size) <= _MOST_BESIDE_NEGATION)
    if not (size and old_size):
        return Change.OUTCOME if is_small and _negation(new, old) else None
    terms, old_terms = (_terms(new), _terms(old)) if is_short else (frozenset(), frozenset())
    if is_small:
        is_opposite, negation = _is_opposite(terms - old_terms, old_terms - terms), _negation(new, old)
        # "Did not approve" for "rejected" reverses twice, but 拒绝 for 同意 only once.
        if is_opposite != bool(negation) or negation in _OUTCOMES:
            return Change.OUTCOME
    ours, theirs = new.spelling(), old.spelling()
    # A name in another script is a translation, and 某 stands for a withheld one.
    if ours.isascii() != theirs.isascii() or "某" in ours + theirs:
        return None
    if _abbreviates(ours, theirs) or _abbreviates(theirs, ours) or _is_misspelling(ours, theirs):
        return None
    is_synonym = bool(_senses_of(terms, _SYNONYMS) & _senses_of(old_terms, _SYNONYMS))
    # Capitals mark English names well enough to trust beside a synonym; Chinese tags do not.
    if (ours.isascii() or not is_synonym) and (change := _name_change(new, old, enclosed)):
        return change
    if is_synonym or not (is_small and is_rare) or _respells(ours, theirs):
        return None
    if _senses_of(terms, _OUTCOMES) & _senses_of(old_terms, _OUTCOMES):
        return None
    # Verbs that share a glyph tend to mean the same (担心, 担忧), and nouns not to (排球, 篮球).
    shares_glyph = not ours.isascii() and (min(size, old_size) == 1 or bool(set(ours) & set(theirs)))
    tags = (
        _CONTENT_TAGS if not shares_glyph else _ANY_TAGS if _names(new) and size == old_size else _NOUN_TAGS
    )
    return Change.WORD if _has_own_word(new, old, tags) and _has_own_word(old, new, tags) else None


def contradiction(new: Passage, old: Passage) -> tuple[str, str] | None:
    """Outcomes of the two leads that exclude each other, where neither text has the other's at all."""
    ours = [word for word in _lead_outcomes(new) if not old.mentions(word)]
    if not ours:
        return None
    theirs = _lead_outcomes(old)
    agreed = _senses_of(frozenset(theirs), _OUTCOMES) & _senses_of(frozenset(_lead_outcomes(new)), _OUTCOMES)
    for word in ours:
        for old_word in theirs:
            is_open = not (_OUTCOMES[word] | _OUTCOMES[old_word]) & agreed
            if (
                is_open
                and _is_opposite(frozenset([word]), frozenset([old_word]))
                and not new.mentions(old_word)
            ):
                return old_word, word
    return None


def _lead_outcomes(passage: Passage) -> list[str]:
    end = min(_LONGEST_LEAD, passage.clause_end(min(passage.length, _SHORTEST_LEAD), SENTENCE_BREAK))
    return sorted(_terms(Span(passage, 0, end)) & _DECISIVE)


def _terms(span: Span) -> frozenset[str]:
    """The words of a span, and every run of up to three glyphs that overlaps it."""
    text = span.spelling()
    if text.isascii():
        return frozenset(_LATIN_WORD.findall(text))
    first = int(span.passage.starts[span.start])
    wide = span.passage.text[max(0, first - 1) : first + len(text) + 1]
    return frozenset(
        (*text, *(wide[at : at + length] for length in (2, 3) for at in range(len(wide) - length + 1)))
    )


def _senses_of(terms: frozenset[str], senses: dict[str, set[tuple[int, int]]]) -> set[tuple[int, int]]:
    return {sense for term in senses.keys() & terms for sense in senses[term]}


def _is_opposite(terms: frozenset[str], old_terms: frozenset[str]) -> bool:
    ours, theirs = _senses_of(terms, _OUTCOMES), _senses_of(old_terms, _OUTCOMES)
    if not ours & theirs and {line for line, _ in ours} & {line for line, _ in theirs}:
        return True
    return any(
        long.endswith(short) and _NEGATING_PREFIX.fullmatch(long, 0, len(long) - len(short))
        for word in terms
        if len(word) > 3
        for old_word in old_terms
        if len(old_word) > 3
        for long, short in ((word, old_word), (old_word, word))
    )


def _negation(new: Span, old: Span) -> str | None:
    """The negation that one span has and the other lacks, if they differ in little else."""
    ours, theirs = (_NEGATION.findall(span.widened(1).spelling()) for span in (new, old))
    if len(ours) % 2 == len(theirs) % 2:
        return None
    negation: str
    (negation, *_), negated, plain = (ours, new, old) if len(ours) % 2 else (theirs, old, new)
    others, plain_glyphs = set(negated.spelling()) - set(negation), set(plain.spelling())
    is_alike = negation.isascii() or max(len(others - plain_glyphs), len(plain_glyphs - others)) <= 2
    return negation if is_alike else None


def _abbreviates(short: str, long: str) -> bool:
    """住建部 for 住房城乡建设部, "Corp" for "Corporation", "EU" for "European Union"."""
    if short.isascii():
        words, long_words = _LATIN_WORD.findall(short), _LATIN_WORD.findall(long)
        if "".join(words) == "".join(word[0] for word in long_words) or set(words) <= set(long_words):
            return True
        if short[0] != long[0] or len(words) != len(long_words) or len(long) - len(short) < 3:
            return False
    rest = iter(long)
    return all(character in rest for character in short if character.isalnum())


def _is_misspelling(ours: str, theirs: str) -> bool:
    """A letter or a space more, less or misplaced. Another letter is too often another name: Iran, Iraq."""
    short, long = sorted(("".join(filter(str.isalnum, text)) for text in (ours, theirs)), key=len)
    rest = iter(long)
    is_shuffled = len(short) >= 6 and sorted(short) == sorted(long)
    return (
        short == long
        or is_shuffled
        or (len(short) == len(long) - 1 >= 6 and all(letter in rest for letter in short))
    )


def _respells(ours: str, theirs: str) -> bool:
    """Another form of the same word, as "plans" is of "planned"; or a figure, which is compared elsewhere."""
    if any(map(str.isdigit, ours + theirs)):
        return True
    return ours.isascii() and ours[:4] == theirs[:4]


def _name_change(new: Span, old: Span, enclosed: bool) -> Change | None:
    """A name was swapped if it came and another went. Headlines only shuffle the names of their story."""
    if not (enclosed or _is_alike(new, old)):
        return None
    # A name does not run across a clause's end.
    names = [] if new.passage.clause_end(new.start + 1) < new.end - 1 else _names(new)
    if not names or _fill(names, new) < _LEAST_NAME_FILL:
        return None
    came = [name for name in names if not old.passage.mentions(name)]
    if not (enclosed or came):
        return None
    old_names = _names(old)
    went = [name for name in old_names if not new.passage.mentions(name)]
    fill = min(_fill(names, new), _fill(old_names, old))
    if (
        came
        and fill >= (_LEAST_NAME_FILL if went or (enclosed and names[0].isascii()) else _ALL_NAMES)
        and (went or new.size() > 1)
    ):
        return Change.NAME
    return Change.MENTION if enclosed and fill >= _ALL_NAMES and min(new.size(), old.size()) > 1 else None


def _fill(names: list[str], span: Span) -> float:
    """How much of a span is names."""
    return sum(map(len, names)) / sum(map(str.isalnum, span.spelling()))


def _is_alike(new: Span, old: Span) -> bool:
    return max(new.size(), old.size()) <= 2 * min(new.size(), old.size()) + 2


def _names(span: Span) -> list[str]:
    names = (word.spelling() for number, word in span.words() if _is_name(number, word))
    return [name for name in names if name not in _SYNONYMS]


def _is_name(number: int, word: Span) -> bool:
    passage = word.passage
    weight = passage.outline.weights[number]
    if word.start == word.end or not weight:
        return False
    if passage.glyphs[word.start]:
        return (
            bool(NAME_TAGS[passage.outline.tags[number]])
            and word.end - word.start > 1
            and weight >= COMMON_WEIGHT
        )
    opens_sentence = passage.breaks[word.start] >= SENTENCE_BREAK
    return bool(passage.capitals[word.start] and (not opens_sentence or weight >= _TELLING_WEIGHT))


def _has_own_word(span: Span, other: Span, tags: Flags) -> bool:
    """Whether the span has a word with one of the tags that is nowhere in the other text."""
    outline = span.passage.outline
    words = (word for number, word in span.words() if tags[outline.tags[number]] and outline.weights[number])
    return any(word.size() > 1 and not other.passage.mentions(word.spelling()) for word in words)
