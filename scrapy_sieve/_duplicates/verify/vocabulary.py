"""What the word lists and the tags say of two wordings: opposites, synonyms, negations and names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from ..._text.lexicon import COMMON_WEIGHT, tag_mask
from ..._text.wordlists import packaged_lines, packaged_pattern
from .alignment import SENTENCE, Passage, Span
from .figures import UNITS, figures

_ENDINGS = ("s", "es", "d", "ed", "ing")
_NEGATING_PREFIXES = ("un", "in", "im", "il", "ir", "dis", "non")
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
    return [word for word in words if not any(passage.mentions(word) for passage in passages)]


def names(span: Span) -> list[str]:
    """Return the words that their tag or their capital marks as names."""
    batch, found = span.passage.batch, []
    for number, word in enumerate(span.words(), span.start):
        if word.isalpha() and batch.capitals[number] and len(word) > 1:
            least = _TELLING_WEIGHT if batch.breaks[number] == SENTENCE else 1
        elif word.isalpha() and _NAME_TAGS[batch.tags[number]]:
            least = COMMON_WEIGHT
        else:
            continue
        if batch.weights[number] >= least and not (word.isascii() and figures(word)):
            found.append(word)
    return found


def is_label(span: Span) -> bool:
    """Return whether it is a letter, a grade or the like, which tells one gate or part from the next."""
    batch, start = span.passage.batch, span.start
    if not _LABEL.fullmatch(span.spelling()):
        return False
    is_capital = batch.capitals[start] and batch.breaks[start] != SENTENCE
    return bool(is_capital or _MARKED_LABEL.match(batch.text, batch.starts[start]))


def is_negated(new: Span, old: Span) -> bool:
    """Return whether one span has a negation that the other lacks, and they differ in little else."""
    ours, theirs = _negations(new), _negations(old)
    # A negation that has only moved by a word or two reverses nothing.
    if (
        len(ours) % 2 == len(theirs) % 2
        or not len(_negations(new.widened(2)) + _negations(old.widened(2))) % 2
    ):
        return False
    (negation, *_), negated, plain = (ours, new, old) if len(ours) % 2 else (theirs, old, new)
    if negation.isascii():
        return abs(sum(map(bool, negated.weights())) - sum(map(bool, plain.weights()))) <= 1
    rest, other = set(negated.spelling()) - set(negation), set(plain.spelling())
    return len(rest - other) <= 1 and len(other - rest) <= 2


def are_opposites(new: Span, old: Span) -> bool:
    """Return whether they hold different answers to one question of the list, or "safe" and "unsafe"."""
    terms, old_terms = _terms(new), _terms(old)
    ours, theirs = terms - old_terms, old_terms - terms
    senses, old_senses = (_senses(each, "contrasts.txt", "outcomes.txt") for each in (ours, theirs))
    questions = {line for line, _ in senses} & {line for line, _ in old_senses}
    return bool(questions - {line for line, _ in senses & old_senses}) or any(
        prefix + word in other
        for own, other in ((ours, theirs), (theirs, ours))
        for word in own
        if len(word) > 3
        for prefix in _NEGATING_PREFIXES
    )


def opposed_outcomes(words: list[str], old_words: list[str]) -> list[tuple[str, str]]:
    """Return the pairs of words that give different outcomes, where no other pair gives the same."""
    listed = _word_list("outcomes.txt")
    ours, theirs = (
        {sense: word for word in each if len(word.encode()) > 3 for sense in sorted(listed.get(word, ()))}
        for each in (words, old_words)
    )
    agreed = {line for line, _ in ours.keys() & theirs.keys()}
    return [(ours[a], theirs[b]) for a in ours for b in theirs if a[0] == b[0] and a[0] not in agreed]


def are_other_units(new: Span, old: Span) -> bool:
    """Return whether they are two units, as in "a week" and "a month", or two glyphs that count a figure."""
    ours, theirs = (span.spelling().removeprefix("每") for span in (new, old))
    if ours in UNITS and theirs in UNITS:
        return UNITS[ours].isdisjoint(UNITS[theirs])
    counts = (_COUNTING_GLYPH.match(span.passage.text, span.characters()[1] - 1) for span in (new, old))
    return len(ours) == len(theirs) == 1 and all(counts)


def are_synonyms(ours: str, theirs: str, *, exactly: bool = False) -> bool:
    """Return whether two wordings are listed together; unless `exactly`, but for a glyph at either end."""
    own, other = (
        {text} if exactly or text.isascii() else {text, text[1:], text[:-1]} for text in (ours, theirs)
    )
    is_one_unit = not UNITS.get(ours, set()).isdisjoint(UNITS.get(theirs, ()))
    return is_one_unit or bool(_senses(own - other, "synonyms.txt") & _senses(other - own, "synonyms.txt"))


def without_synonyms(new: Span, old: Span) -> tuple[Span, Span]:
    """Return both spans without the listed synonyms that open or close them."""
    ours, theirs, head, tail = new.words(), old.words(), 0, 0
    while head + tail < min(len(ours), len(theirs)):
        if are_synonyms(ours[head], theirs[head], exactly=True):
            head += 1
        elif are_synonyms(ours[~tail], theirs[~tail], exactly=True):
            tail += 1
        else:
            break
    return Span(new.passage, new.start + head, new.end - tail), Span(
        old.passage, old.start + head, old.end - tail
    )


def is_respelt(ours: str, theirs: str) -> bool:
    """Return whether two wordings differ only in spacing, or as British and American spelling do."""
    plain = (_VARIANT.sub("", "".join(filter(str.isalnum, text))) for text in (ours, theirs))
    return len({text.replace("z", "s").replace("re", "er") for text in plain}) == 1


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
    rest = iter(long)
    return all(character in rest for character in short if character.isalnum())


def is_plain_swap(new: Span, old: Span) -> bool:
    """Return whether one term plainly stands for another, and is no slip or longer form of it."""
    ours, theirs = new.spelling(), old.spelling()
    is_known = all(span.passage.batch.words.known[span.start : span.end].all() for span in (new, old))
    is_even = ours.isascii() or len(ours) == len(theirs) > 1
    most_likeness = 0.7 if is_known else 0.5
    return bool(theirs) and is_even and are_of_a_size(new, old) and likeness(ours, theirs) < most_likeness


def are_of_a_size(new: Span, old: Span) -> bool:
    ours, theirs = new.spelling(), old.spelling()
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
    low, high = span.characters()
    around = packaged_pattern(__file__, "negations.txt").finditer(
        span.passage.text, max(0, low - 12), high + 12
    )
    return [found[0] for found in around if found.end() > low and found.start() < high] if span.length else []


def _terms(span: Span) -> set[str]:
    """Return its words and, since the segmenter may cut otherwise than a list, its runs of a few glyphs."""
    text, (low, high) = span.spelling(), span.characters()
    if text.isascii():
        return set(span.words())
    wide = span.passage.text[max(0, low - 1) : high + 1]
    return {*span.words(), *text, *(wide[at : at + n] for n in (2, 3) for at in range(len(wide) - n + 1))}


def _senses(terms: Iterable[str], *files: str) -> set[tuple[int, int]]:
    listed = _word_list(*files)
    return {sense for term in terms if term in listed for sense in listed[term]}


@cache
def _word_list(*files: str) -> dict[str, set[tuple[int, int]]]:
    """Return, for each form of each word of a list, its lines and its places between their bars."""
    senses = defaultdict(set)
    for number, line in enumerate(line for name in files for line in packaged_lines(__file__, name)):
        for side, words in enumerate(line.split("|")):
            for word in words.split():
                stems = (word, word.removesuffix("e"), word + word[-1]) if word.isascii() else ()
                for form in (word, *(stem + ending for stem in stems for ending in _ENDINGS)):
                    senses[form.replace("_", " ")].add((number, side))
    return senses
