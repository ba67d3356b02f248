"""What a small change of words means: another outcome, another name, or just another way to say it."""

import re
from itertools import islice, product

from ..._text.arrays import Flags
from ..._text.lexicon import COMMON_WEIGHT, tag_mask
from ..._text.wordlists import packaged_pattern
from .changed_names import NAME, ends_name, is_label, is_same_name, name_change, names_in, renames
from .figures import UNITS, are_apart
from .passage import SENTENCE_BREAK, Passage, Span
from .rewording import (
    NOUN_TAGS,
    PRONOUNS,
    abbreviates,
    beyond_equivalents,
    is_misspelling,
    looks_reworded,
    says_the_same,
)
from .senses import CONTRASTS, DECISIVE, senses_of, terms_of

OUTCOME, WORD = "an outcome", "a word"
WORDING = "its wording"  # other words, of which nothing tells whether they mean the same
_NEGATING_PREFIX = re.compile(r"un|in|im|il|ir|dis|non")
_MEASURE = re.compile("(?<=[0-9每周期])[^多余来时点号]")
_CONTENT_TAGS, _ANY_TAGS = tag_mask(("n", "v", "a", "eng", "j", "b", "t")), tag_mask(("",))
_SHORTEST_LEAD, _LONGEST_LEAD = 15, 80  # units
_NEGATION_REACH, _SUBJECT_REACH, _MOST_PLACES = 6, 12, 8
_FLASH = 60  # in size
_LONGEST_FLIP = 6  # in size; in a longer rewording an opposite word is likely to be about something else
_MOST_BESIDE_NEGATION = 4  # in size, as "did" and "approve" are in "did not approve"
_LONGEST_WORDING = 4  # units


def classify(new: Span, old: Span, *, enclosed: bool, is_rare: bool) -> str | None:
    """What it means that `new` stands where `old` stood. None if it is mere rewording.

    Whoever rewords a copy changes many words, so an unlisted word counts only where edits are rare.
    """
    size, old_size = new.size(), old.size()
    is_small = max(size, old_size) <= _LONGEST_FLIP and (
        enclosed or abs(size - old_size) <= _MOST_BESIDE_NEGATION
    )
    if is_small and _reverses(new, old):
        return OUTCOME
    if not (size and old_size):
        span = new if size else old
        if not (enclosed and is_small and span.size()):
            return None
        # In a language whose negations are not listed, any word that comes or goes may be one.
        is_foreign = span.passage.breaks[span.start] < SENTENCE_BREAK and not span.passage.is_understood
        return WORD if is_foreign or (is_rare and (renames(span) or _changes_unit(new, old))) else None
    ours, theirs = new.spelling(), old.spelling()
    if ("某" in ours) != ("某" in theirs):  # which stands for a withheld name
        return None
    # A name in another script may be a translation, and one for a pronoun may only spell it out.
    was_pronoun = theirs.startswith(PRONOUNS) and not names_in(old)
    if is_comparable := ours.isascii() == theirs.isascii() and not was_pronoun:
        if is_label(new) and is_label(old):
            return NAME
        if size == old_size == 1 and _is_measure_swap(new, old):
            return WORD
        if abbreviates(ours, theirs) or abbreviates(theirs, ours) or is_misspelling(new, old):
            return None
    if rest := beyond_equivalents(new, old):
        return classify(*rest, enclosed=enclosed, is_rare=is_rare)
    if is_comparable and (change := name_change(new, old, enclosed)):
        return None if is_same_name(new, old) else change
    is_brief = enclosed and max(new.end - new.start, old.end - old.start) <= _LONGEST_WORDING
    is_brief &= is_comparable or any(map(str.isdigit, ours + theirs))
    if not (is_rare and (is_small or is_brief)) or says_the_same(new, old) or is_same_name(new, old):
        return None
    if was_pronoun:
        return WORD if _has_own_word(new, old, _CONTENT_TAGS) else None
    if is_small and _is_another_word(new, old):
        return WORD
    return WORDING if is_brief and not looks_reworded(new, old) else None


def _reverses(new: Span, old: Span) -> bool:
    negation = _negation(new, old)
    if not (new.size() and old.size()):
        return bool(negation)
    terms, old_terms = terms_of(new), terms_of(old)
    # "Did not approve" for "rejected" reverses twice, but 拒绝 for 同意 only once, and so does 不满 for 满意.
    if negation and any(
        negation in term for term in CONTRASTS.keys() & (terms | old_terms) if not term.isascii()
    ):
        return True
    return _is_opposite(terms - old_terms, old_terms - terms) != bool(negation)


def _is_another_word(new: Span, old: Span) -> bool:
    size, old_size = new.size(), old.size()
    if size == old_size == 1 and (ends_name(new) or ends_name(old)):
        return True
    # Verbs that share a glyph tend to mean the same (担心, 担忧), and nouns not to (排球, 篮球).
    shares_glyph = new.passage.glyphs[new.start] and (
        min(size, old_size) == 1 or bool(set(new.spelling()) & set(old.spelling()))
    )
    tags = (
        _CONTENT_TAGS if not shares_glyph else _ANY_TAGS if names_in(new) and size == old_size else NOUN_TAGS
    )
    return _has_own_word(new, old, tags) and _has_own_word(old, new, tags)


def _has_own_word(span: Span, other: Span, tags: Flags) -> bool:
    """Whether the span has a word with one of the tags that is nowhere in the other text."""
    outline = span.passage.outline
    words = (word for number, word in span.words() if tags[outline.tags[number]] and outline.weights[number])
    return any(word.size() > 1 and not other.passage.mentions(word.spelling()) for word in words)


def _is_measure_swap(new: Span, old: Span) -> bool:
    """A glyph after a figure, 每 or 周 says what is counted, how often or on which day."""
    units, old_units = (UNITS.get(span.spelling(), set()) for span in (new, old))
    return units.isdisjoint(old_units) and all(
        _MEASURE.match(passage.text, passage.starts[start]) for passage, start, _ in (new, old)
    )


def _changes_unit(new: Span, old: Span) -> bool:
    """Whether a glyph that comes or goes makes another unit of the one after it: 公斤 of 斤."""
    spellings = (side.spelling(start, min(side.length, end + 1)) for side, start, end in (new, old))
    return are_apart(*(UNITS.get(spelling, set()) for spelling in spellings))


def contradiction(new: Passage, old: Passage) -> tuple[str, str] | None:
    """Outcomes of one thing in the two leads that exclude each other, and that stand in one text only."""
    leads = _lead_outcomes(new)
    ours = [word for word in leads if not old.mentions(word)]
    theirs = _lead_outcomes(old) if ours else []
    agreed = senses_of(frozenset(theirs), CONTRASTS) & senses_of(frozenset(leads), CONTRASTS)
    for word, old_word in product(ours, theirs):
        if (
            not (CONTRASTS[word] | CONTRASTS[old_word]) & agreed
            and _is_opposite(frozenset([word]), frozenset([old_word]))
            and not new.mentions(old_word)
            and _neighbours(new, word) & _neighbours(old, old_word)
        ):
            return old_word, word
    return None


def negated(new: Passage, old: Passage) -> tuple[str, str] | None:
    """A word that one text's lead negates, and that the other has only without a negation."""
    for lead, other in ((new, old), (old, new)):
        for found in _negations(lead, 0, _lead_end(lead)):
            after = lead.unit_at(found.end())
            weighty = (unit for unit in range(after, min(lead.length, after + 2)) if lead.unit_weights[unit])
            if (unit := next(weighty, None)) is None or unit + 1 >= lead.length:
                continue
            # Two units, since one word alone is often said of something else.
            places = list(islice(other.places_of_pair(lead.pairs.data[unit]), _MOST_PLACES))
            if any(_negations(other, max(0, at - _NEGATION_REACH), at) for at in places):
                continue
            first = lead.unit_at(found.start())
            # A flash is about one thing. A longer text must say both of the same subject.
            subject = new.size > _FLASH and _telling(lead, first - _SUBJECT_REACH, first)
            if any(not subject or subject & _telling(other, at - _SUBJECT_REACH, at) for at in places):
                plain, denied = lead.spelling(unit, unit + 2), lead.spelling(first, unit + 2)
                return (plain, denied) if lead is new else (denied, plain)
    return None


def _lead_end(passage: Passage) -> int:
    return min(_LONGEST_LEAD, passage.clause_end(min(passage.length, _SHORTEST_LEAD), SENTENCE_BREAK))


def _lead_outcomes(passage: Passage) -> list[str]:
    end = _lead_end(passage)
    return sorted(terms_of(Span(passage, 0, end)) & DECISIVE) if end else []


def _neighbours(passage: Passage, word: str) -> set[int]:
    unit = passage.unit_at(passage.text.find(word))
    return _telling(passage, unit - 3, unit + 4) if word.isascii() else _telling(passage, unit - 8, unit + 9)


def _telling(passage: Passage, start: int, end: int) -> set[int]:
    """The telling words, or the pairs of glyphs, in some units."""
    units = slice(max(0, start), end)
    if passage.is_mostly_glyphs:
        return set(passage.pairs[units][:-1].tolist())
    return set(passage.stems[units][passage.unit_weights[units] > COMMON_WEIGHT].tolist())


def _is_opposite(terms: frozenset[str], old_terms: frozenset[str]) -> bool:
    ours, theirs = senses_of(terms, CONTRASTS), senses_of(old_terms, CONTRASTS)
    shared, agreed = {line for line, _ in ours} & {line for line, _ in theirs}, {n for n, _ in ours & theirs}
    if shared - agreed:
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
    ours, theirs = ([found[0] for found in _negations(*span)] for span in (new, old))
    around = (len(_negations(*span.widened(1))) for span in (new, old))
    if len(ours) % 2 == len(theirs) % 2 or not sum(around) % 2:
        return None
    negation: str
    (negation, *_), negated, plain = (ours, new, old) if len(ours) % 2 else (theirs, old, new)
    others, plain_glyphs = set(negated.spelling()) - set(negation), set(plain.spelling())
    is_alike = negation.isascii() or max(len(others - plain_glyphs), len(plain_glyphs - others)) <= 2
    return negation if is_alike else None


def _negations(passage: Passage, start: int, end: int) -> list[re.Match[str]]:
    """Those that some units have a part of."""
    if start == end:
        return []
    low, high = passage.starts[start], passage.ends[end - 1]
    around = packaged_pattern(__file__, "negations.txt").finditer(passage.text, max(0, low - 12), high + 12)
    return [found for found in around if found.end() > low and found.start() < high]
