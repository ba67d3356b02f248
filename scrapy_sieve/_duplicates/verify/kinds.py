"""Classifies each gap of an alignment: a changed fact, the same in other words, furniture, or unknown."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ..._text.wordlists import packaged_pattern
from . import vocabulary
from .alignment import Alignment, Parts, Passage, Span
from .figures import (
    Figure,
    FigureIndex,
    arrow_after,
    beside_figures,
    changed_figures,
    figures,
    may_hold_figure,
)
from .headlines import is_in_outlet_name, own_part, reported_turns
from .lists import list_item
from .outcomes import has_come_about
from .vocabulary import abbreviates, are_synonyms, differing, lacking, names

FIGURE, NEGATION, OUTCOME = "a figure", "a negation", "an outcome"
NAME, ROLE, QUALIFIER, WORD, PHRASE = "a name", "a role", "a qualifier", "a word", "a phrase"
FACTS = (FIGURE, NEGATION, OUTCOME, NAME, ROLE, QUALIFIER, WORD, PHRASE)
OTHER_NAME, OTHER_WORD = "another name", "another word"  # facts only where little else is changed
WORDING, SAME, FURNITURE = "wording", "same", "furniture"

_CONTEXT = 7  # words on either side of an edit
_CLOSE_FIT, _LOOSE_FIT = 0.65, 0.5  # the share of that context which is copied
_LONGEST_SWAP, _LONGEST_FIGURE, _LONGEST_NOTICE = 4, 7, 50  # words
_SMALL_PRINT_REACH, _CREDIT_REACH = 48, 4  # characters
_CLAUSE_EDGE = re.compile(r"[。,;!?\n()【】](?<![0-9],)")
_JOINER = re.compile(r"\W*(?:[和与及或跟同暨]|以及|and|or|vs?|with)?\W*")
_CHAIN = re.compile("(?<![0-9-])[0-9]{1,2}(?:-[0-9]{1,2}){2,}(?![0-9])")
_IN_LATIN = re.compile(r"[^\W\da-z]?\(([a-z.'-]{1,20} [a-z .'-]{2,30})\)")
# Words that a reposter spells out: 北京市 for 本市, and a date for "yesterday".
_POINTER = re.compile(r"(?:[我本全][们国省市县区局校院行报馆司台网]|[他她其此这]们?|上述|记者)(?!\w\w)|该")
_DAY = re.compile(r"[0-9]|[今昨近当][日天晚]|日前|周[一二三四五六日]|(?:day|night)\b")
_NAME_PREFIXES = {"north", "south", "east", "west", "new"}  # as in South Sudan
_RANKS = {"副", "原", "原副", "代理", "deputy", "vice", "acting", "former"}


class Edit(NamedTuple):
    """Words of the new article that stand where others stood in the old. Either side may be empty."""

    new: Span
    old: Span
    kind: str
    in_headline: bool

    @property
    def changes_a_fact(self) -> bool:
        return self.kind in FACTS


class Classifier:
    """Gives each edit between two articles its kind."""

    def __init__(self, new: Parts, old: Parts) -> None:
        self._new, self._old = new, old
        self.is_notice = new.body.length <= _LONGEST_NOTICE
        self._are_notices = max(new.body.length, old.body.length) <= _LONGEST_NOTICE

    def classify(self, alignment: Alignment) -> Iterator[Edit]:
        """Yield an edit for each gap."""
        ours, theirs = alignment.new, alignment.old
        spans = [(Span(ours, a, b), Span(theirs, c, d)) for a, b, c, d in alignment.gaps]
        swaps = {
            new: differing(new.text, old.text)
            for new, old in spans
            if 0 < new.length <= _LONGEST_FIGURE >= old.length > 0
        }
        mirrors = {(went, came): new for new, (came, went) in swaps.items() if "" != came != went != ""}
        # Among much other wording an unlisted word is no fact, so where it stands does not matter.
        is_strict = alignment.is_near or self.is_notice or ours is self._new.headline
        may_be_furniture = (FIGURE, NAME, OTHER_NAME, OTHER_WORD) if is_strict else (FIGURE, NAME)
        for new, old in spans:
            kind = WORDING
            if new.length <= _LONGEST_FIGURE >= old.length:
                kind = self._kind(new, old, alignment, mirrors.get(swaps[new]) if new in swaps else None)
            if kind in may_be_furniture and (self._is_furniture(new) or self._is_furniture(old)):
                kind = FURNITURE
            yield Edit(new, old, kind, ours is self._new.headline)

    def _kind(self, new: Span, old: Span, alignment: Alignment, mirror: Span | None) -> str:
        """Return an edit's kind. `mirror` is where the opposite change is made, if anywhere."""
        lead, trail = (new.start, old.start) in alignment.run_ends, (new.end, old.end) in alignment.run_starts
        if not (lead or trail):
            return WORDING
        if (fit := _fit(new, alignment)) >= _LOOSE_FIT:
            fit = min(fit, _fit(old, alignment))
        breaks, old_breaks = new.passage.batch.breaks, old.passage.batch.breaks
        opens, closes = breaks[new.start] and old_breaks[old.start], breaks[new.end] and old_breaks[old.end]
        is_enclosed = bool((lead or opens) and (trail or closes))
        is_close = is_enclosed and fit >= (_LOOSE_FIT if alignment.is_near else _CLOSE_FIT)
        is_short = new.length <= _LONGEST_SWAP >= old.length
        is_exchange = mirror and is_short and new.content_words() and old.content_words()
        if mirror and is_exchange and (is_close or (is_enclosed and new.passage is self._new.headline)):
            between = min(new.high, mirror.high), max(new.low, mirror.low)
            return SAME if _JOINER.fullmatch(new.passage.text, *between) else ROLE
        if fit >= _LOOSE_FIT and (kind := self._of_figures(new, old, lead, trail, is_close)):
            return kind
        if lead and is_short and has_come_about(new, old):
            return OUTCOME
        if is_close and is_short:
            # A text in its own words drops hedges freely.
            if (alignment.is_near or self.is_notice) and vocabulary.is_qualified(new, old):
                return QUALIFIER
            return self._of_words(new, old)
        # Capitals mark a name well enough to tell it in less context.
        if not (is_short and lead and trail and new.length and old.length and new.text.isascii()):
            return WORDING
        return NAME if self._of_names(new, old) == NAME and lacking(names(old), self._new) else WORDING

    def _of_figures(self, new: Span, old: Span, lead: bool, trail: bool, is_close: bool) -> str | None:
        """Return FIGURE or SAME if the figures in or beside an edit decide its kind, or else None.

        A shared figure beside the edit counts, since the edit may be its sign or unit.
        """
        ours = _figures_at(new, lead, trail)
        if not (theirs := ours and _figures_at(old, lead, trail)):
            return None
        rests = {
            beside_figures(span.passage.text, span.low, span.high, found)
            for span, found in ((new, ours), (old, theirs))
        }
        is_plain = len(rests) == 1
        for figure, old_figure in changed_figures(ours, theirs):
            is_definite = figure.is_definite() and old_figure.is_definite()
            if is_close and (is_plain or (is_definite and figure.agrees(old_figure))):
                return FIGURE
            # Among other changes, a figure must be new to the story and count the same thing.
            is_rival = is_plain or (is_close and max(new.length, old.length) <= _LONGEST_SWAP)
            if (
                is_rival
                and is_definite
                and not (figure.has_other_unit(old_figure) or self._old_figures.agreeing(figure))
            ):
                return FIGURE
        return SAME if is_close and is_plain and not vocabulary.are_other_units(new, old) else None

    @cached_property
    def _old_figures(self) -> FigureIndex:
        return FigureIndex(self._old.headline.text + self._old.body.text)

    def _of_words(self, new: Span, old: Span) -> str:
        """Return the kind of a short edit in copied text that changes no figure."""
        if is_swap := new.length and old.length:
            if vocabulary.is_respelt(new.text, old.text):
                if {arrow_after(span.passage.text, span.high) for span in (new, old)} == {"-", "+"}:
                    return OUTCOME
                is_regraded = new.text == old.text and vocabulary.is_label(new)  # AA- for AA
                return NAME if is_regraded else SAME
            if are_synonyms(new.text, old.text):
                return SAME
        if vocabulary.is_negated(new, old):
            # "Not clear" for "unclear" reverses twice.
            return WORDING if " " in new.text + old.text and vocabulary.are_opposites(new, old) else NEGATION
        if "".join(differing(new.text, old.text)) in _RANKS:
            return OTHER_NAME
        if not is_swap:
            inserted, place = (new, old) if new.length else (old, new)
            if not self.is_notice and _is_credit(inserted):
                return FURNITURE
            kind = _of_insertion(inserted, place)
            # 董事长助理 is not 董事长, and a notice has no other sentence to tell which is meant.
            return (
                OTHER_WORD if kind == WORDING and self._are_notices and _modifies(inserted, place) else kind
            )
        if vocabulary.are_opposites(new, old):
            return OUTCOME
        if vocabulary.is_label(new) and vocabulary.is_label(old):
            return NAME
        if vocabulary.are_other_units(new, old):
            return FIGURE
        return self._of_swap(new, old)

    def _of_swap(self, new: Span, old: Span) -> str:
        """Return the kind of an edit that replaces words with ones not listed as their opposites."""
        ours, theirs = new.text, old.text
        if are_synonyms(*differing(ours, theirs)) or sorted(ours) == sorted(theirs):
            return SAME
        if _crosses_a_clause(new) or _crosses_a_clause(old):
            return WORDING
        if self._are_notices and not ours.isascii() and _lengthens(ours, theirs):
            return OTHER_NAME
        if kind := self._of_names(new, old):
            return kind
        if abbreviates(ours, theirs) or abbreviates(theirs, ours):
            return SAME
        is_vague = (
            _POINTER.match(ours) or _POINTER.match(theirs) or (_DAY.search(ours) and _DAY.search(theirs))
        )
        return OTHER_WORD if new.content_words() and old.content_words() and not is_vague else WORDING

    def _of_names(self, new: Span, old: Span) -> str | None:
        """Return NAME if one name plainly replaces another, OTHER_NAME if it may, SAME if they are one."""
        if not (own_names := names(new)):
            return None
        ours, theirs, old_names = new.text, old.text, names(old)
        # Regions write a foreign name each their own way, but give the same Latin spelling after it.
        latin, old_latin = (_IN_LATIN.match(span.passage.text, span.high) for span in (new, old))
        if latin and old_latin and latin[1] == old_latin[1]:
            return SAME
        if abbreviates(ours, theirs) or abbreviates(theirs, ours):
            # 王小磊 is not 王磊, but 市委 is 上海市委.
            is_infixed = ours[0] + ours[-1] == theirs[0] + theirs[-1] and vocabulary.are_of_a_size(new, old)
            return OTHER_NAME if is_infixed and old_names and not ours.isascii() else SAME
        came = lacking(own_names, self._old) and vocabulary.are_of_a_size(new, old)
        if not old_names:
            return OTHER_NAME if came and _POINTER.match(theirs) and not _DAY.search(ours) else None
        if min(_share_of(own_names, new), _share_of(old_names, old)) < 0.45:
            return None
        is_unlike = ours.isascii() == theirs.isascii() and vocabulary.likeness(ours, theirs) < 0.5
        return (
            NAME if came and is_unlike and (ours.isascii() or lacking(old_names, self._new)) else OTHER_NAME
        )

    def _is_furniture(self, span: Span) -> bool:
        """Return whether it is in a credit, a time stamp, a counter, or a site's name beside a headline."""
        if span.passage not in (self._new.headline, self._old.headline):
            return self._is_small_print(span, may_be_counter=True)
        own = own_part(span.passage)
        if figures(span.text):
            return self._is_small_print(span, may_be_counter=not own.start <= span.start < own.end)
        is_aside = bool(span.length) and (span.end <= own.start or span.start >= own.end)
        # Above a short notice it may as well be the place that the notice is for.
        return is_aside and (not self.is_notice or is_in_outlet_name(span))

    def _is_small_print(self, span: Span, *, may_be_counter: bool) -> bool:
        """Return whether its clause is a credit, a time stamp or a counter, and no part of the story."""
        text, start, end = span.passage.text, span.low, span.high
        is_latin = text[max(0, start - 4) : end + 4].isascii()
        low, high = _clause_around(span, _SMALL_PRINT_REACH if is_latin else _SMALL_PRINT_REACH // 2)
        for found in packaged_pattern(__file__, "small-print.txt").finditer(text, low, high):
            if found["counter"]:
                return may_be_counter and not (self.is_notice and _follows_prose(span.passage, found.start()))
            # Chinese may run on from a credit into the story with no mark between them.
            if is_latin or max(found.start() - end, start - found.end()) <= _CREDIT_REACH:
                # In a short notice every line is story, and so is an amount anywhere.
                if self.is_notice or any(map(Figure.is_amount, figures(text, start, end))):
                    return False
                # So is a reporter who is arrested: 记者 opens a sentence just as it opens a credit.
                return is_latin or not (names(span) and any(reported_turns(text[end:high])))
        return False


def _clause_around(span: Span, reach: int) -> tuple[int, int]:
    """Return the bounds of a span's clause in characters, at most `reach` beyond the span."""
    low, high = max(0, span.low - reach), span.high + reach
    for edge in _CLAUSE_EDGE.finditer(span.passage.text, low, high):
        if edge.start() >= span.low + (not span.length):
            return low, edge.end()
        low = edge.end()
    return low, high


def _follows_prose(passage: Passage, place: int) -> bool:
    """Return whether an ordinary word stands just before a place in its clause: "contact 2 hours ago"."""
    batch, word = passage.batch, passage.span(0, place).end - 1
    last = Span(passage, word, word + 1)
    if word < passage.first or batch.breaks[word + 1] or batch.is_capital(word):
        return False
    is_joined = last.text.isascii() or passage.written[last.written()[1] :][:1].isalpha()
    return is_joined and bool(last.content_words()) and not may_hold_figure(last.text)


def _is_credit(span: Span) -> bool:
    """Return whether it is small print with nothing but names, such as "Photo: Jo Ray"."""
    return all(map(span.passage.batch.is_capital, range(span.start, span.end))) and bool(
        packaged_pattern(__file__, "small-print.txt").search(span.passage.text, span.low - 2, span.high)
    )


def _of_insertion(span: Span, place: Span) -> str:
    """Return the kind of an edit whose words only one text has. `place` is where the other lacks them."""
    passage, start, end = span.passage, span.start, span.end
    batch = passage.batch
    if (
        span.text in _NAME_PREFIXES
        and end < passage.last
        and batch.is_capital(start)
        and batch.is_capital(end)
    ):
        return OTHER_NAME
    if item := list_item(span):
        has_moved = item in place.widened(_CONTEXT).text
        return SAME if has_moved else OTHER_NAME if names(span) else OTHER_WORD
    # In a language whose negations are not listed, any word may be one.
    return OTHER_WORD if passage.is_foreign and not batch.breaks[start] else WORDING


def _modifies(span: Span, place: Span) -> bool:
    """Return whether words that only one text has are part of a clause, before the other text ends."""
    breaks = span.passage.batch.breaks
    is_apart = (breaks[span.start] and breaks[span.end]) or _crosses_a_clause(span)
    return bool(span.content_words()) and not is_apart and place.end < place.passage.last


def _lengthens(ours: str, theirs: str) -> bool:
    """Return whether one wording is the other with some glyphs put in at one place, as 李明华 is 李明."""
    return "" in differing(ours, theirs)


def _fit(span: Span, alignment: Alignment) -> float:
    """Return the share of the words around an edit, in its sentence, that are copied."""
    passage, start, end = span.passage, span.start, span.end
    low, high = passage.sentence(start, end, _CONTEXT)
    if high - low == span.length:
        low, high = max(passage.first, start - _CONTEXT), min(passage.last, end + _CONTEXT)
    copied = alignment.copied[passage].count(1, low - passage.first, high - passage.first)
    return copied / (high - low - span.length or 1)


def _figures_at(span: Span, lead: bool, trail: bool) -> list[Figure]:
    """Return the figures in a span, and in the shared word that leads or trails it."""
    passage, start, end = span.passage, span.start - lead, span.end + trail
    low, high = passage.batch.starts[start] - passage.low, passage.batch.ends[end - 1] - passage.low
    if not may_hold_figure(passage.text[low:high]):
        return []
    wide = span.widened(5)
    # A chain of figures is compared whole, or 4-7-1 would pass for 7-1-4.
    for chain in _CHAIN.finditer(passage.text, wide.low, wide.high):
        if chain.end() > low and chain.start() < high:
            low, high = min(low, chain.start()), max(high, chain.end())
    return [
        each for each in figures(passage.text, wide.low, wide.high) if each.end > low and each.start < high
    ]


def _crosses_a_clause(span: Span) -> bool:
    return any(span.passage.batch.breaks[span.start + 1 : span.end])


def _share_of(words: list[str], span: Span) -> float:
    return sum(map(len, words)) / sum(map(len, span.words()))
