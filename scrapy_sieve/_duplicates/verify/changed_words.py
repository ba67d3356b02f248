"""What a small change of words means: another outcome, another name, or just another way to say it."""

import re
from collections import defaultdict
from itertools import islice, product

from ..._text.arrays import Flags
from ..._text.lexicon import COMMON_WEIGHT, RARE_WEIGHT, tag_mask
from ..._text.wordlists import packaged_lines, packaged_pattern
from .figures import UNITS
from .passage import SENTENCE_BREAK, Passage, Span

_NEGATING_PREFIX = re.compile(r"un|in|im|il|ir|dis|non")
_LATIN_WORD = re.compile(r"[a-z]+")
_LETTER_LABEL = re.compile(r"[a-z]|[ivx]{2,4}")
_GLYPH_LABEL = re.compile(
    r"(?<=[(【\[]).(?=[)】\]])|[甲乙丙丁]|[上中下](?=[集篇册卷部])|.(?=某|姓|先生|女士)"
)
_MEASURE = re.compile("(?<=[0-9每周期])[^多余来时点号]")
_CONJUNCTION = r"(?:[和与及或跟同暨]|以及|\b(?:and|or|vs?|with)\b)"
_OPENS_LIST, _CLOSES_LIST = re.compile(_CONJUNCTION), re.compile(_CONJUNCTION + "$")
_NAME_END = re.compile("[队市县区镇村省路街]|公司|集团|股份|科技|银行|先生|女士")
_SPACING = re.compile(r"\W")
# Harbour, haemorrhage, Hoffmann.
_VARIANT = re.compile(r"(?<=\w{3}o)u(?=r)|\Ba(?=e[a-z]{3})|(?<=[a-z]{4})(?:([a-z])(?=\1)|s$)")
_PRONOUNS = tuple("我他她该其")
_IN_LATIN = re.compile(r"([^\W\da-z]{0,6})\(([a-z.'-]{1,20} [a-z .'-]{2,30})\)")
_QUALIFIERS = {"north", "south", "east", "west", "new"}  # as in South Sudan
_NON_WORD_WEIGHT = RARE_WEIGHT * 3 // 4
_ENDINGS = ("s", "es", "d", "ed", "ing")
NAME_TAGS = tag_mask(("nr", "ns", "nt", "nz", "eng"))
_NOUN_TAGS, _ANY_TAGS = tag_mask(("n",)), tag_mask(("",))
_CONTENT_TAGS = tag_mask(("n", "v", "a", "eng", "j", "b", "t"))
TELLING_WEIGHT = 72  # a capital at the start of a sentence marks a name only on a word this rare
_SHORTEST_LEAD, _LONGEST_LEAD = 15, 80  # units
_LEAST_NAME_FILL, _ALL_NAMES = 0.45, 0.9
_NEGATION_REACH, _SUBJECT_REACH, _MOST_PLACES = 6, 12, 8
_FLASH = 60  # in size
_LONGEST_ACTOR = 12  # units
_LONGEST_FLIP = 6  # in size; in a longer rewording an opposite word is likely to be about something else
_MOST_BESIDE_NEGATION = 4  # in size, as "did" and "approve" are in "did not approve"


OUTCOME, NAME, WORD = "an outcome", "a name", "a word"
ROLE = "a role"  # one name for another, where both texts know both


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


def _by_glyph(senses: dict[str, set[tuple[int, int]]]) -> dict[str, list[tuple[str, int, tuple[int, int]]]]:
    """For each glyph: the words that have it, shortest first, with its place in them and their sense."""
    words = defaultdict(list)
    for word in sorted((word for word in senses if not word.isascii()), key=len):
        for (place, glyph), sense in product(enumerate(word), senses[word]):
            words[glyph].append((word, place, sense))
    return dict(words)


_SYNONYM_LINES = [line.split() for line in packaged_lines(__file__, "synonyms.txt")]
_OUTCOMES, _SYNONYMS = _senses("outcomes.txt", "contrasts.txt"), _senses("synonyms.txt")
SYNONYMS = {
    word: [other for number, _ in senses for other in _SYNONYM_LINES[number] if len(other) > 1]
    for word, senses in _SYNONYMS.items()
}
_EQUIVALENTS = _by_glyph(_senses("synonyms.txt", "name-variants.txt"))
_DECISIVE = {word for word in _senses("outcomes.txt") if len(word) > (3 if word.isascii() else 1)}


def classify(new: Span, old: Span, *, enclosed: bool, is_rare: bool) -> str | None:
    """What it means that `new` stands where `old` stood. None if it is mere rewording.

    Whoever rewords a copy changes many words, so an unlisted word counts only where edits are rare.
    """
    size, old_size = new.size(), old.size()
    is_short = max(size, old_size) <= _LONGEST_FLIP
    is_small = is_short and (enclosed or abs(size - old_size) <= _MOST_BESIDE_NEGATION)
    if not (size and old_size):
        if is_small and _negation(new, old):
            return OUTCOME
        # In a language whose negations are not listed, any word that comes or goes may be one.
        passage, start, end = new if size else old
        if not (enclosed and is_small and start < end):
            return None
        is_foreign = passage.breaks[start] < SENTENCE_BREAK and not passage.is_understood
        return WORD if is_foreign or (is_rare and _renames(new if size else old)) else None
    terms, old_terms = (_terms(new), _terms(old)) if is_short else (frozenset(), frozenset())
    if is_small:
        is_opposite, negation = _is_opposite(terms - old_terms, old_terms - terms), _negation(new, old)
        # "Did not approve" for "rejected" reverses twice, but 拒绝 for 同意 only once.
        if is_opposite != bool(negation) or negation in _OUTCOMES:
            return OUTCOME
    ours, theirs = new.spelling(), old.spelling()
    if ("某" in ours) != ("某" in theirs):  # which stands for a withheld name
        return None
    # A name in another script may be a translation, and one for a pronoun may only spell it out.
    if (was_pronoun := _is_pronoun(old)) or ours.isascii() != theirs.isascii():
        if not (is_small and is_rare) or _respells(ours, theirs) or _beyond_equivalents(new, old):
            return None
        has_gone = was_pronoun or _has_own_word(old, new, _CONTENT_TAGS)
        return WORD if has_gone and _has_own_word(new, old, _CONTENT_TAGS) else None
    if _is_label(new) and _is_label(old):
        return NAME
    if size == old_size == 1 and _is_measure_swap(new, old):
        return WORD
    if _abbreviates(ours, theirs) or _abbreviates(theirs, ours) or is_misspelling(new, old):
        return None
    if rest := _beyond_equivalents(new, old):
        return classify(*rest, enclosed=enclosed, is_rare=is_rare)
    if change := _name_change(new, old, enclosed):
        return None if _is_same_name(new, old) else change
    if not (is_small and is_rare) or _respells(ours, theirs) or _is_same_name(new, old):
        return None
    if any(_senses_of(terms, listed) & _senses_of(old_terms, listed) for listed in (_SYNONYMS, _OUTCOMES)):
        return None
    if size == old_size == 1 and (_ends_name(new) or _ends_name(old)):
        return WORD
    # Verbs that share a glyph tend to mean the same (担心, 担忧), and nouns not to (排球, 篮球).
    shares_glyph = new.passage.glyphs[new.start] and (
        min(size, old_size) == 1 or bool(set(ours) & set(theirs))
    )
    tags = (
        _CONTENT_TAGS if not shares_glyph else _ANY_TAGS if names_in(new) and size == old_size else _NOUN_TAGS
    )
    return WORD if _has_own_word(new, old, tags) and _has_own_word(old, new, tags) else None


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


def contradiction(new: Passage, old: Passage) -> tuple[str, str] | None:
    """Outcomes of one thing in the two leads that exclude each other, and that stand in one text only."""
    leads = _lead_outcomes(new)
    ours = [word for word in leads if not old.mentions(word)]
    theirs = _lead_outcomes(old) if ours else []
    agreed = _senses_of(frozenset(theirs), _OUTCOMES) & _senses_of(frozenset(leads), _OUTCOMES)
    for word, old_word in product(ours, theirs):
        if (
            not (_OUTCOMES[word] | _OUTCOMES[old_word]) & agreed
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
    return sorted(_terms(Span(passage, 0, end)) & _DECISIVE) if end else []


def _neighbours(passage: Passage, word: str) -> set[int]:
    unit = passage.unit_at(passage.text.find(word))
    return _telling(passage, unit - 3, unit + 4) if word.isascii() else _telling(passage, unit - 8, unit + 9)


def _telling(passage: Passage, start: int, end: int) -> set[int]:
    """The telling words, or the pairs of glyphs, in some units."""
    units = slice(max(0, start), end)
    if passage.is_mostly_glyphs:
        return set(passage.pairs[units][:-1].tolist())
    return set(passage.stems[units][passage.unit_weights[units] > COMMON_WEIGHT].tolist())


def _terms(span: Span) -> frozenset[str]:
    """The words of a span, and every run of up to three glyphs that overlaps it."""
    text = span.spelling()
    if text.isascii():
        return frozenset(_LATIN_WORD.findall(text))
    first = span.passage.starts[span.start]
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


def _is_label(span: Span) -> bool:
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


def _is_measure_swap(new: Span, old: Span) -> bool:
    """A glyph after a figure, 每 or 周 says what is counted, how often or on which day."""
    units, old_units = (UNITS.get(span.spelling(), set()) for span in (new, old))
    return units.isdisjoint(old_units) and all(
        _MEASURE.match(passage.text, passage.starts[start]) for passage, start, _ in (new, old)
    )


def _ends_name(span: Span) -> bool:
    """Whether a glyph is in a name, or in the word after a surname, which the tagger often cuts off."""
    number, word = next(span.words())
    passage = span.passage
    follows_glyph = (
        number and word.start - passage.word_bounds[number - 1] == 1 and not passage.breaks[word.start]
    )
    return bool(NAME_TAGS[passage.outline.tags[number - bool(follows_glyph) : number + 1]].any())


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
    # A noun among nouns may well be part of a name, as 海风 is of 海风集团.
    beside = [n for n, at in ((number - 1, word.start), (number + 1, word.end)) if not passage.breaks[at]]
    if word.size() < 2 or NAME_TAGS[tags[number]] or any(NAME_TAGS[tags[n]] for n in beside):
        return False
    if (_NOUN_TAGS[tags[number]] and any(_NOUN_TAGS[tags[n]] for n in beside)) or _NAME_END.match(
        passage.text, passage.ends[word.end - 1]
    ):
        return False
    before, after = passage.spelling(word.start, right.start), passage.spelling(right.end, word.end)
    spoilt = passage.analyser.words([before + slip.spelling() + after])
    return len(spoilt.known) > 1 or not spoilt.known.all()


def _respells(ours: str, theirs: str) -> bool:
    """Another form of the same word, as "plans" is of "planned"; or a figure, which is compared elsewhere."""
    if any(map(str.isdigit, ours + theirs)):
        return True
    return ours.isascii() and ours[:4] == theirs[:4]


def _name_change(new: Span, old: Span, enclosed: bool) -> str | None:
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


def _fill(names: list[str], span: Span) -> float:
    """How much of a span is names."""
    return sum(map(len, names)) / sum(map(str.isalnum, span.spelling()))


def _beyond_equivalents(new: Span, old: Span) -> tuple[Span, Span] | None:
    """What is left of both spans, if they open or close with listed words for one thing: 川普, 特朗普."""
    for at_head in (True, False):
        if ours := _beyond_listed(new, at_head=at_head):
            theirs = _beyond_listed(old, at_head=at_head)
            if shared := ours.keys() & theirs.keys():
                return ours[min(shared)], theirs[min(shared)]
    return None


def _beyond_listed(span: Span, *, at_head: bool) -> dict[tuple[int, int], Span]:
    """By sense: the span without the listed word that covers one of its ends."""
    passage, start, end = span
    at = passage.starts[start if at_head else end - 1]
    return {
        sense: Span(passage, min(end, start + len(word) - place), end)
        if at_head
        else Span(passage, start, max(start, end - 1 - place))
        for word, place, sense in _EQUIVALENTS.get(passage.text[at], ())
        if passage.text.startswith(word, at - place)
    }


def _is_same_name(new: Span, old: Span) -> bool:
    """Regions spell a foreign name each their own way, but give the same Latin spelling after it."""
    if new.spelling().isascii():
        return False
    ours, theirs = (_IN_LATIN.match(side.text, side.ends[end - 1]) for side, _, end in (new, old))
    if not (ours and theirs and ours[2] == theirs[2]):
        return False
    return any(next(span.words())[1].end == span.end + len(ours[1]) for span in (new, old))


def _is_pronoun(span: Span) -> bool:
    return span.spelling().startswith(_PRONOUNS) and not names_in(span)


def _renames(span: Span) -> bool:
    """Whether units that only one text has make another name: 王小磊 of 王磊, South Sudan of Sudan."""
    passage, start, end = span
    if passage.glyphs[start]:
        number, word = next(span.words())
        # A longer run is a title left out, as 藏族自治 is of 阿坝州.
        return word.start < start < end < word.end and end - start <= 2 and _is_name(number, word)
    is_before_name = not passage.breaks[end] and passage.capitals[start : end + 1].all()
    return bool(is_before_name) and span.spelling() in _QUALIFIERS


def _is_alike(new: Span, old: Span) -> bool:
    return max(new.size(), old.size()) <= 2 * min(new.size(), old.size()) + 2


def names_in(span: Span) -> list[str]:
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
    return bool(passage.capitals[word.start] and (not opens_sentence or weight >= TELLING_WEIGHT))


def _has_own_word(span: Span, other: Span, tags: Flags) -> bool:
    """Whether the span has a word with one of the tags that is nowhere in the other text."""
    outline = span.passage.outline
    words = (word for number, word in span.words() if tags[outline.tags[number]] and outline.weights[number])
    return any(word.size() > 1 and not other.passage.mentions(word.spelling()) for word in words)
