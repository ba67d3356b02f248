"""What the word lists and the tags say of two wordings: opposites, synonyms, negations and names."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import filterfalse
from operator import add

from ..._text.lexicon import COMMON_WEIGHT, tag_mask
from ..._text.wordlists import packaged_lines, packaged_pattern
from .alignment import SENTENCE, Passage, Span
from .figures import UNITS, figures

Sense = tuple[int, int]
"""A line of a word list, and a place between its bars."""

_NEGATED = re.compile(r"\b(?:un|i[nmlr]|dis|non)([a-z]{4,})")
_JOINED = re.compile("^\n.*[和与及或、]|[和与及或、].*\n$")
_SYNONYMS, _OUTCOMES, _CONTRASTS = "synonyms.txt", "outcomes.txt", "contrasts.txt outcomes.txt"
_NAME_TAGS = tag_mask(("nr", "ns", "nt", "nz")).tolist()
_LONGEST_TERM = 20  # glyphs
_TELLING_WEIGHT = 72  # a capital that opens a sentence marks a name only on a word this rare
_LABEL = re.compile(r"[a-z]|[ivx]{2,4}|([abc])\1\1?|[甲乙丙丁上中下][型级类等方部集篇册卷]?|[一二三四五]")
_MARKED_LABEL = re.compile(r"(?<=[^\0-/:-\x7f])[a-z]|(?<=[(【\[]).[)】\]]|[甲乙丙丁]|[上中下][集篇册卷部]")
_COUNTING_GLYPH = re.compile("(?<=[0-9每])[^多余来时点号0-9a-z]")
# Harbour, haemorrhage, travelled.
_VARIANT = re.compile(r"(?<=\w{2}o)u(?=r)|\Ba(?=e[a-z]{3})|(?<=[a-z]{4})(?:([a-z])(?=\1)|s$)")


def lacking(words: list[str], passages: Sequence[Passage]) -> list[str]:
    """Return the words that none of the passages has."""
    for passage in passages:
        words = list(filterfalse(passage.mentions, words))
    return words


def names(span: Span) -> list[str]:
    """Return the words that their tag or their capital marks as names."""
    batch, found = span.passage.batch, []
    for number, word in enumerate(span.words(), span.start):
        if len(word) > 1 and batch.is_capital(number):
            least = _TELLING_WEIGHT if batch.breaks[number] == SENTENCE else 1
        elif _NAME_TAGS[batch.tags[number]]:
            least = COMMON_WEIGHT
        else:
            continue
        if batch.weights[number] >= least and word.isalpha() and not (word.isascii() and figures(word)):
            found.append(word)
    return found


def is_label(span: Span) -> bool:
    """Return whether it is a letter, a grade or the like, which tells one gate or part from the next."""
    batch, start = span.passage.batch, span.start
    if not _LABEL.fullmatch(span.text):
        return False
    is_capital = batch.is_capital(start) and batch.breaks[start] != SENTENCE
    return bool(is_capital or _MARKED_LABEL.match(batch.text, batch.starts[start]))


def is_negated(new: Span, old: Span) -> bool:
    """Return whether one span has a negation that the other lacks, and they differ in little else."""
    ours, theirs = _negations(new), _negations(old)
    if len(ours) % 2 == len(theirs) % 2:
        return False
    (negation, *_), negated, plain = (ours, new, old) if len(ours) % 2 else (theirs, old, new)
    if negation.isascii():
        return abs(negated.content_words() - plain.content_words()) <= 1
    rest, other = set(negated.text) - set(negation), set(plain.text)
    return len(rest - other) <= 1 and len(other - rest) <= 2


def is_qualified(new: Span, old: Span) -> bool:
    """Return whether just a limit or a hedge, such as "up to" or "alleged", comes, goes or turns around."""
    ours = _qualifier(new)
    return ours is not None and _qualifier(old) not in (None, ours)


def are_opposites(new: Span, old: Span) -> bool:
    """Return whether they hold words that are listed as opposites, or a pair like "safe" and "unsafe"."""
    terms, old_terms = _terms(new), _terms(old)
    ours, theirs = terms - old_terms, old_terms - terms
    if (senses := _senses(ours, _CONTRASTS)) and (old_senses := _senses(theirs, _CONTRASTS)):
        questions = {line for line, _ in senses} & {line for line, _ in old_senses}
        if questions - {line for line, _ in senses & old_senses}:
            return True
    return not theirs.isdisjoint(_NEGATED.findall(new.text)) or not ours.isdisjoint(
        _NEGATED.findall(old.text)
    )


def opposed_outcomes(words: list[str], old_words: list[str]) -> list[tuple[str, str]]:
    """Return the pairs of words that give different outcomes, where no other pair gives the same."""
    listed = _word_list(_OUTCOMES)
    ours, theirs = (
        {sense: word for word in each if word in listed and len(word.encode()) > 3 for sense in listed[word]}
        for each in (words, old_words)
    )
    agreed = {line for line, _ in ours.keys() & theirs.keys()}
    return [(ours[a], theirs[b]) for a in ours for b in theirs if a[0] == b[0] and a[0] not in agreed]


def are_other_units(new: Span, old: Span) -> bool:
    """Return whether they are two units, as in "a week" and "a month", or two glyphs that count a figure."""
    ours, theirs = (span.text.removeprefix("每") for span in (new, old))
    if ours in UNITS and theirs in UNITS:
        return UNITS[ours].isdisjoint(UNITS[theirs])
    counts = (_COUNTING_GLYPH.match(span.passage.text, span.high - 1) for span in (new, old))
    return len(ours) == len(theirs) == 1 and all(counts)


def are_synonyms(ours: str, theirs: str) -> bool:
    """Return whether two wordings are listed together, or spell one unit."""
    for listed in (_word_list(_SYNONYMS), UNITS):
        if ours in listed and theirs in listed and not set(listed[ours]).isdisjoint(listed[theirs]):
            return True
    return False


def is_respelt(ours: str, theirs: str) -> bool:
    """Return whether two wordings differ only in spacing, or as British and American spelling do."""
    return _plainly_spelt(ours) == _plainly_spelt(theirs)


@lru_cache(maxsize=1 << 13)
def _plainly_spelt(text: str) -> str:
    return _VARIANT.sub("", "".join(filter(str.isalnum, text))).replace("z", "s").replace("re", "er")


def abbreviates(short: str, long: str) -> bool:
    """Return True for 住建部 and 住房城乡建设部, "corp" and "corporation", "eu" and "european union"."""
    if short.isascii():
        words, long_words = re.findall("[a-z]+", short), re.findall("[a-z]+", long)
        initials = "".join(word[0] for word in long_words if word not in ("of", "and"))
        is_clipped = len(short) <= min(5, len(long) - 3) and (
            long.startswith(short) or not set(short[2:]) & set("aeiour")
        )
        if not (is_clipped and short[0] == long[0] and len(words) == len(long_words)):
            return bool(words) and "".join(words) == initials
    if _JOINED.search(long.replace(short, "\n")):  # 现金 is no short form of 股份及现金
        return False
    rest = iter(long)
    return all(character in rest for character in short if character.isalnum())


def is_plain_swap(new: Span, old: Span) -> bool:
    """Return whether one term plainly stands for another, and is no slip or longer form of it."""
    ours, theirs = new.text, old.text
    is_even = ours.isascii() or len(ours) == len(theirs) > 1
    is_known = all(span.passage.batch.words.known[span.start : span.end].all() for span in (new, old))
    is_unlike = likeness(ours, theirs) < (0.7 if is_known else 0.5)
    return bool(theirs) and is_even and are_of_a_size(new, old) and is_unlike


def are_of_a_size(new: Span, old: Span) -> bool:
    """Return whether both are short enough, and alike enough in length, to be one term each."""
    ours, theirs = new.text, old.text
    if (ours + theirs).isascii():
        return max(new.length, old.length) <= 3
    return abs(len(ours) - len(theirs)) <= 2 and max(len(ours), len(theirs)) <= 6


def likeness(ours: str, theirs: str) -> float:
    """Return the share of their glyphs, or of their pairs of letters, that both have."""
    own, other = (
        {*map(str.__add__, text, text[1:])} if text.isascii() else {*text} for text in (ours, theirs)
    )
    return 2 * len(own & other) / max(1, len(own) + len(other))


def differing(ours: str, theirs: str) -> tuple[str, str]:
    """Return two runs of glyphs without the head and tail that they share. Words of letters stay whole."""
    if ours.isascii() or len(ours) > _LONGEST_TERM:
        return ours, theirs
    while ours and theirs and (ours[0] == theirs[0] or ours[-1] == theirs[-1]):
        ours, theirs = (ours[1:], theirs[1:]) if ours[0] == theirs[0] else (ours[:-1], theirs[:-1])
    return ours, theirs


def _negations(span: Span) -> list[str]:
    if not span.length:
        return []
    pattern, low, high = packaged_pattern(__file__, "negations.txt"), span.low, span.high
    around = pattern.finditer(span.passage.text, low - 12, high + 12)
    return [found[0] for found in around if found.end() > low and found.start() < high]


def _qualifier(span: Span) -> int | None:
    """Return the line of the list that a whole span matches, from 1 on. An empty span gives 0."""
    if not span.length:
        return 0
    found = _qualifier_pattern().match(span.passage.text, span.low)
    return found.lastindex if found and found.end() >= span.high else None


@cache
def _qualifier_pattern() -> re.Pattern[str]:
    return re.compile("|".join(f"({line})" for line in packaged_lines(__file__, "qualifiers.txt")))


def _terms(span: Span) -> set[str]:
    """Return its words and, since the segmenter may cut otherwise than a list, its runs of a few glyphs."""
    if span.text.isascii():
        return set(span.words())
    wide = span.passage.text[max(0, span.low - 1) : span.high + 1]
    couples = list(map(add, wide, wide[1:]))
    return {*span.words(), *span.text, *couples, *map(add, couples, wide[2:])}


def _senses(terms: set[str], files: str) -> set[Sense]:
    listed = _word_list(files)
    return {sense for term in listed.keys() & terms for sense in listed[term]}


@cache
def _word_list(files: str) -> dict[str, list[Sense]]:
    """Return the senses of each form of each word in some lists."""
    senses = defaultdict(list)
    for number, line in enumerate(line for name in files.split() for line in packaged_lines(__file__, name)):
        for side, words in enumerate(line.split("|")):
            for word in words.split():
                for form in _forms(word.replace("_", " ")):
                    senses[form].append((number, side))
    return dict(senses)


def _forms(word: str) -> list[str]:
    if not word.isascii():
        return [word]
    stems = word.removesuffix("e"), word + word[-1]
    return [word, word + "s", word + "ing", *(stem + end for stem in stems for end in ("es", "ed", "ing"))]
