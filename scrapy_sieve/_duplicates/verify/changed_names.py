"""Whether a small change puts another name, label or actor in the place of one."""

import re
from itertools import product

from ..._text.lexicon import COMMON_WEIGHT, tag_mask
from .passage import SENTENCE_BREAK, Span
from .senses import SYNONYM_SENSES

NAME = "a name"
ROLE = "a role"  # one name for another, where both texts know both
NAME_TAGS = tag_mask(("nr", "ns", "nt", "nz", "eng"))
TELLING_WEIGHT = 72  # a capital at the start of a sentence marks a name only on a word this rare
_LETTER_LABEL = re.compile(r"[a-z]|[ivx]{2,4}")
_GLYPH_LABEL = re.compile(
    r"(?<=[(【\[]).(?=[)】\]])|[甲乙丙丁]|[上中下](?=[集篇册卷部])|.(?=某|姓|先生|女士)"
)
_CONJUNCTION = r"(?:[和与及或跟同暨]|以及|\b(?:and|or|vs?|with)\b)"
_OPENS_LIST, _CLOSES_LIST = re.compile(_CONJUNCTION), re.compile(_CONJUNCTION + "$")
_JOINS_LIST = re.compile("[、和及]| and ")
_IN_LATIN = re.compile(r"([^\W\da-z]{0,6})\(([a-z.'-]{1,20} [a-z .'-]{2,30})\)")
_QUALIFIERS = {"north", "south", "east", "west", "new"}  # as in South Sudan
_LEAST_NAME_FILL, _ALL_NAMES = 0.45, 0.9
_LONGEST_ACTOR = 12  # units


def name_change(new: Span, old: Span, enclosed: bool) -> str | None:
    """A name was swapped if it came and another went. Headlines only shuffle the names of their story."""
    if not (enclosed or _is_alike(new, old)) or new.start == new.end:
        return None
    # A name does not run across a clause's end.
    names = [] if new.passage.clause_end(new.start + 1) < new.end - 1 else names_in(new)
    if not names or _fill(names, new) < _LEAST_NAME_FILL:
        return None
    came = [name for name in names if not old.passage.mentions(name)]
    if not (enclosed or came):
        return None
    old_names = names_in(old)
    went = [name for name in old_names if not new.passage.mentions(name)]
    fill = min(_fill(names, new), _fill(old_names, old))
    if (
        came
        and fill >= (_LEAST_NAME_FILL if went or (enclosed and names[0].isascii()) else _ALL_NAMES)
        and (went or new.size() > 1)
    ):
        return NAME
    return ROLE if enclosed and fill >= _ALL_NAMES and min(new.size(), old.size()) > 1 else None


def is_same_name(new: Span, old: Span) -> bool:
    """Regions spell a foreign name each their own way, but give the same Latin spelling after it."""
    if new.spelling().isascii():
        return False
    ours, theirs = (_IN_LATIN.match(side.text, side.ends[end - 1]) for side, _, end in (new, old))
    if not (ours and theirs and ours[2] == theirs[2]):
        return False
    return any(next(span.words())[1].end == span.end + len(ours[1]) for span in (new, old))


def renames(span: Span) -> bool:
    """Whether units that only one text has add a name to a list, or make another: 王小磊 of 王磊."""
    passage, start, end = span
    if _JOINS_LIST.match(passage.text, passage.ends[start - 1]) and not passage.breaks[start]:
        return bool(names_in(span))
    if passage.glyphs[start]:
        number, word = next(span.words())
        # A longer run is a title left out, as 藏族自治 is of 阿坝州.
        return word.start < start < end < word.end and end - start <= 2 and _is_name(number, word)
    is_before_name = not passage.breaks[end] and passage.capitals[start : end + 1].all()
    return bool(is_before_name) and span.spelling() in _QUALIFIERS


def trades_places(new: Span, old: Span) -> bool:
    """Whether "A sued B" became "B sued A". "B and A", or clauses in another order, say the same."""
    ours, theirs, passage = new.units(), old.units(), new.passage
    for first, last in product(range(1, min(len(ours), _LONGEST_ACTOR + 1)), repeat=2):
        if first + last < len(ours) and theirs == ours[-last:] + ours[first:-last] + ours[:first]:
            start, end = new.start + first, new.end - last
            between = passage.spelling(start, end)
            opens = passage.breaks[start] or _OPENS_LIST.match(between)
            closes = passage.breaks[end] or _CLOSES_LIST.search(between)
            return not (opens and closes) and "、" not in new.widened(1).spelling()
    return False


def is_label(span: Span) -> bool:
    """A capital, a Roman numeral or a glyph in brackets, which tells one gate or part from the next."""
    passage, at = span.passage, span.passage.starts[span.start]
    if span.end - span.start > 1:
        return False
    if passage.glyphs[span.start]:
        return bool(_GLYPH_LABEL.match(passage.text, at))
    is_capital = passage.capitals[span.start] and passage.breaks[span.start] < SENTENCE_BREAK
    return bool(
        (is_capital or passage.text[at - 1 : at].isdigit()) and _LETTER_LABEL.fullmatch(span.spelling())
    )


def ends_name(span: Span) -> bool:
    """Whether a glyph is in a name, or in the word after a surname, which the tagger often cuts off."""
    number, word = next(span.words())
    passage = span.passage
    follows_glyph = (
        number and word.start - passage.word_bounds[number - 1] == 1 and not passage.breaks[word.start]
    )
    return bool(NAME_TAGS[passage.outline.tags[number - bool(follows_glyph) : number + 1]].any())


def names_in(span: Span) -> list[str]:
    names = (word.spelling() for number, word in span.words() if _is_name(number, word))
    return [name for name in names if name not in SYNONYM_SENSES]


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
    return bool(passage.capitals[word.start] and (not opens_sentence or weight >= TELLING_WEIGHT))


def _fill(names: list[str], span: Span) -> float:
    """How much of a span is names."""
    return sum(map(len, names)) / sum(map(str.isalnum, span.spelling()))


def _is_alike(new: Span, old: Span) -> bool:
    return max(new.size(), old.size()) <= 2 * min(new.size(), old.size()) + 2
