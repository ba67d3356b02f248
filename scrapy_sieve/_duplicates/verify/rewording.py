"""The ways in which other words say the same: synonyms, abbreviations, slips and pointers."""

import re

from ..._text.lexicon import RARE_WEIGHT, tag_mask
from .changed_names import NAME_TAGS, TELLING_WEIGHT
from .figures import UNITS
from .passage import Span
from .senses import EQUIVALENTS, LATIN_WORD, OUTCOMES, SYNONYM_SENSES, Sense, senses_of, terms_of

PRONOUNS = tuple("我他她该其")
NOUN_TAGS = tag_mask(("n",))
_POINTERS = (*"本此这", "上述", "记者")  # which a reposter spells out, as 北京市 for 本市
_FIGURE_OR_DAY = re.compile(
    r"[0-9零〇一二两三四五六七八九十百千万亿半今昨明当本去周近]|星期"
    r"|(?:day|night|teen|ty|illion)\b"
    r"|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[bm]l?n?)\b"
)
_NAME_END = re.compile("[队市县区镇村省路街]|公司|集团|股份|科技|银行|先生|女士")
_SPACING = re.compile(r"\W")
# Harbour, haemorrhage, Hoffmann.
_VARIANT = re.compile(r"(?<=\w{3}o)u(?=r)|\Ba(?=e[a-z]{3})|(?<=[a-z]{4})(?:([a-z])(?=\1)|s$)")
_NON_WORD_WEIGHT = RARE_WEIGHT * 3 // 4


def says_the_same(new: Span, old: Span) -> bool:
    """Listed synonyms, spellings of one unit, or forms of one word."""
    ours, theirs = new.spelling(), old.spelling()
    terms, old_terms = terms_of(new), terms_of(old)
    is_by_digit = any(any(side.digits.data[max(0, start - 1) : end]) for side, start, end in (new, old))
    return (
        any(senses_of(terms, listed) & senses_of(old_terms, listed) for listed in (SYNONYM_SENSES, OUTCOMES))
        or any(UNITS[a] & UNITS[b] for a in UNITS.keys() & terms for b in UNITS.keys() & old_terms if a != b)
        or (ours.isascii() and ours[:4] == theirs[:4])  # "plans" and "planned"
        # Figures are compared elsewhere, and a date may stand for "today".
        or (is_by_digit and all(map(_FIGURE_OR_DAY.search, (ours, theirs))))
    )


def looks_reworded(new: Span, old: Span) -> bool:
    """Weaker signs, which excuse only words that are not plainly others."""
    ours, theirs = new.spelling(), old.spelling()
    return (
        sorted(filter(str.isalnum, ours)) == sorted(filter(str.isalnum, theirs))
        or ours.startswith(PRONOUNS + _POINTERS)
        or theirs.startswith(_POINTERS)
        or not (new.has_weight() or old.has_weight())
    )


def beyond_equivalents(new: Span, old: Span) -> tuple[Span, Span] | None:
    """What is left of both spans, if they open or close with listed words for one thing: 川普, 特朗普."""
    for at_head in (True, False):
        if ours := _beyond_listed(new, at_head=at_head):
            theirs = _beyond_listed(old, at_head=at_head)
            if shared := ours.keys() & theirs.keys():
                return ours[min(shared)], theirs[min(shared)]
    return None


def _beyond_listed(span: Span, *, at_head: bool) -> dict[Sense, Span]:
    """By sense: the span without the listed word that covers one of its ends."""
    passage, start, end = span
    at = passage.starts[start if at_head else end - 1]
    return {
        sense: Span(passage, min(end, start + len(word) - place), end)
        if at_head
        else Span(passage, start, max(start, end - 1 - place))
        for word, place, sense in EQUIVALENTS.get(passage.text[at], ())
        if passage.text.startswith(word, at - place)
    }


def abbreviates(short: str, long: str) -> bool:
    """住建部 for 住房城乡建设部, "Corp" for "Corporation", "EU" for "European Union"."""
    if short.isascii():
        words, long_words = LATIN_WORD.findall(short), LATIN_WORD.findall(long)
        if "".join(words) == "".join(word[0] for word in long_words) or set(words) <= set(long_words):
            return True
        if short[0] != long[0] or len(words) != len(long_words) or len(long) - len(short) < 3:
            return False
    rest = iter(long)
    return all(character in rest for character in short if character.isalnum())


def is_misspelling(new: Span, old: Span) -> bool:
    """One slip that turns a word into no word. In a name it makes another name: Iran, Iraq."""
    ours, theirs = (
        _VARIANT.sub("", _SPACING.sub("", span.spelling())).replace("z", "s") for span in (new, old)
    )
    if ours == theirs:
        return True
    if new.passage.glyphs[new.start]:
        return new.size() == old.size() == 1 and (_spoils(new, old) or _spoils(old, new))
    if new.size() != 2 or old.size() != 2:
        return False
    short, long = sorted((ours, theirs), key=len)
    at = next((n for n, (a, b) in enumerate(zip(short, long, strict=False)) if a != b), len(short))
    is_slip = long[at + 1 :] in (short[at:], short[at + 1 :]) or sorted(short) == sorted(long)
    weights = sorted(span.passage.unit_weights[span.start] for span in (new, old))
    is_ordinary = not new.passage.capitals[new.start] or weights[0] < TELLING_WEIGHT  # as "September" is
    return is_slip and is_ordinary and len(short) > 3 and weights[0] < weights[1] >= _NON_WORD_WEIGHT


def _spoils(slip: Span, right: Span) -> bool:
    """Whether one glyph, put for the other, turns an ordinary word into one that the dictionary lacks."""
    passage = right.passage
    number, word = next(right.words())
    tags = passage.outline.tags
    # A rare noun among nouns may well be part of a name, as 海风 is of 海风集团.
    beside = [n for n, at in ((number - 1, word.start), (number + 1, word.end)) if not passage.breaks[at]]
    if word.size() < 2 or NAME_TAGS[tags[number]] or any(NAME_TAGS[tags[n]] for n in beside):
        return False
    is_rare_noun = NOUN_TAGS[tags[number]] and passage.outline.weights[number] >= _NON_WORD_WEIGHT
    is_among_nouns = is_rare_noun and any(NOUN_TAGS[tags[n]] for n in beside)
    if is_among_nouns or _NAME_END.match(passage.text, passage.ends[word.end - 1]):
        return False
    before, after = passage.spelling(word.start, right.start), passage.spelling(right.end, word.end)
    spoilt = passage.analyser.words([before + slip.spelling() + after])
    return len(spoilt.known) > 1 or not spoilt.known.all()
