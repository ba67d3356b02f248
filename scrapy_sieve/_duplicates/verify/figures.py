"""Reads figures and dates however they are spelt, and tells a respelt or rounded one from another."""

import math
import re
from bisect import bisect_left
from functools import lru_cache
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple

from ..._text.wordlists import packaged_lines

_WORDS = {
    word: float(value)
    for value, *words in map(str.split, packaged_lines(__file__, "numbers.txt"))
    for word in words
}
_SCALES = {word: value for word, value in _WORDS.items() if value >= 100 or word == "十"}
_MONTHS = {word for word in _WORDS if re.match("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", word)}
_HAN_DIGITS = "零〇一二两三四五六七八九"
_HAN_SCALES = "十百千万亿"


def _any_of(words: list[str]) -> str:
    """Grouped by first letter, which makes the search several times faster."""
    groups = (
        re.escape(first) + "(?:" + "|".join(re.escape(word[1:]) for word in group) + ")"
        for first, group in groupby(sorted(words, key=lambda word: (word[0], -len(word))), itemgetter(0))
    )
    return "(?:" + "|".join(groups) + ")"


_SCALE = _any_of([word for word in _SCALES if word.isascii()])
_COUNT = _any_of([word for word in _WORDS if word.isascii() and word not in _SCALES])
_DIGITS = r"[0-9]{1,20}(?:,[0-9]{3}(?![0-9])){0,6}(?:\.[0-9]{1,12})?"
_SCALED = rf"[多余]?[{_HAN_SCALES}]{{1,2}}(?!分|米|克|瓦)"
# The end of 1亿2000万, 3万5000 and 1万5.
_SECOND_PART = rf"[0-9]{{1,4}}(?:{_SCALED})|(?:[0-9]{{3,4}}(?:\.[0-9]{{1,12}})?|[1-9])(?![0-9.])"
_IN_DIGITS = rf"{_DIGITS}(?:{_SCALED}(?:{_SECOND_PART})?|[ -]?{_SCALE}\b)?"
_IN_HAN = (
    rf"(?!零下|(?<=成).(?!\w))[{_HAN_DIGITS}十][{_HAN_DIGITS}{_HAN_SCALES}]{{0,15}}"
    rf"(?:点[{_HAN_DIGITS}]{{1,4}}[万亿]?(?![十分]))?"
)
_IN_WORDS = rf"{_COUNT}(?:(?<=ty)[ -]{_COUNT})?(?:(?: {_SCALE}){{1,2}}(?: {_COUNT} {_SCALE})?)?"
_FIGURE = re.compile(
    rf"(?=[0-9{_HAN_DIGITS}十])(?:{_IN_DIGITS}|{_IN_HAN})" rf"|(?<![a-z]){_IN_WORDS}(?=(?:(?<=day)s)?\b)"
)
_NUMERAL = re.compile(f"[0-9{_HAN_DIGITS}{_HAN_SCALES}]")
_LETTERS = re.compile("[a-z]+(?<=day)(?=s)|[a-z]+")
_PIECE = re.compile(r"[0-9.]+|[a-z]+|[^ 多余-]")
_HEDGE_BEFORE = re.compile(
    r"(?:[约近逾超]|超过|不到|将近|大概|至少|about|around|roughly|nearly|almost|some|over|under|than|approximately"
    r"|close to|at least|estimated)[ $£€¥]*$"
)
_HEDGE_AFTER = re.compile(r"[多余来]|[^ ]{0,3}(?:左右|上下|以上)|\+|-plus| or so")
_UNIT_LINES = [
    {word.replace("_", " ") for word in line.split()} for line in packaged_lines(__file__, "units.txt")
]
UNITS = {
    word: {n for n, each in enumerate(_UNIT_LINES) if word in each} for word in set().union(*_UNIT_LINES)
}
"""The units that each spelling may stand for."""
_UNIT_AFTER = re.compile(rf"[多余]?[ -]?({_any_of(list(UNITS))})(?![a-z])")
_CURRENCY = r"(?:(?<![a-z])(?:hk|nz|[acs])\$|[$€£¥₩₽₹])"
_UNIT_BEFORE = re.compile(rf"({_CURRENCY}|(?<![a-z])(?:usd|eur|gbp|rmb|hkd)) ?-?$")
_UP, _DOWN = "↑↗⇧⬆▲△📈🔺", "↓↘⇩⬇▼▽📉🔻"
SYMBOLS = "-–+<>≤≥$€£¥₩₽₹%‰(" + _UP + _DOWN
"""The characters that are no words, and yet can change what a figure or a grade says."""
SYMBOL_PLACE = re.compile(
    rf"(?P<before>[^%‰](?=[^\w\n]?[0-9]))"
    rf"|(?P<after>(?<=[0-9a-d])[-+%‰](?![a-z])|(?<=[0-9])[^-–(]|(?:(?<=\w)|(?<=\w[ %]))[{_UP}{_DOWN}%])"
).match
"""Whether such a symbol stands before or after the word that it bears on."""
# A dash after a letter or another figure joins them, as in COVID-19 and 5℃-9℃.
_RANGE = re.compile(r"(?:[a-z)]|[0-9][^0-9,;:|。 \n]{0,3}|[-–—])[-–][^0-9]?$|[↑↓]{2}$")
_SIGN_BEFORE = re.compile(
    rf"(?:([-–]|负|零下|minus |negative |[{_DOWN}] ?)|(\+|[{_UP}] ?|plus |正)|([<≤]=? ?)|([>≥]=? ?)"
    rf"|(\bby |[调降涨升增减跌]了)|(\bto |[调降涨升增减跌][至到]))(?:{_CURRENCY})?$"
)
_SIGN_AFTER = re.compile(rf"[^ 0-9]{{0,2}}?(?: [a-z]{{1,10}})? ?(?:([{_DOWN}])|([{_UP}]))(?! ?[0-9])")
_SIGNS = ("", "-", "+", "<", ">", "by", "to")  # by the group that matches
_LOSS = r"\((?=[$€£]?[0-9,]{1,20}\.[0-9]{1,3}\))"  # as accounts write it: (0.42)
_IS_LOSS = re.compile(f"(?<={_LOSS})|(?<={_LOSS}[$€£])").match
_WEEKDAY = re.compile("(?:(?<=周)|(?<=星期))[一二三四五六]").match
_DATE_PART = re.compile("[年月号]|日(?![元圆])| ?[ap]\\.?m|st|[nr]d|th")
_YEAR_OR_TIME = re.compile("[0-2][0-9]{3}")
_PART_OF_FIGURE = re.compile(
    r"\b(?:minus|about|around|roughly|nearly|almost|more than|some|an?|[acs]|us|hk|nz)\b"
    r"|百分之|零下|大?约|将?近|[多余逾年时点分负]|\W"
)
_AFTERNOON = re.compile(
    r"(?:(?<=[晚夜])|(?<=下午|晚上|晚间|夜间|夜里))[^点时:]{1,2}[点时:]|\w+(?::\d\d)? ?p\.?m"
).match
_OPPOSITES = ({"-", "+"}, {"<", ">"}, {"by", "to"})
_SIGN_WORD = re.compile(r"(?:[\W负]|零下|minus|negative)+$")
# An amount, a bracket, and at most some words for "which is about".
_CONVERSION = re.compile(
    r"[0-9][^0-9(),。\n]{0,24}\("
    r"(?:[^0-9()]{0,10}[约合币元,]|(?:about|around|roughly|or) )?[a-z]{0,2}[$€£¥]?$"
)


class Figure(NamedTuple):
    """A number, a month or a weekday at some place in a folded text."""

    text: str
    start: int
    end: int
    spelling: str
    value: float

    def is_definite(self) -> bool:
        """Return False for words that are often no figure at all: 一些, "one of", "may"."""
        return self.spelling[0].isdigit() or self.spelling not in ("一", "one", "may", "first", "十", "零")

    def is_amount(self) -> bool:
        """Return whether it has a unit, and is no part of a date."""
        return bool(self.units()) and not _DATE_PART.match(self.text, self.end)

    def is_quantity(self) -> bool:
        """Return whether it is in digits, and is no date, time of day or small count."""
        if not self.spelling[0].isdigit() or _DATE_PART.match(self.text, self.end):
            return False
        return bool(self.units()) or (self.value > 10 and not _YEAR_OR_TIME.fullmatch(self.spelling))

    def units(self) -> set[int]:
        """Return what its currency or unit may be; nothing if it has none that is listed."""
        found = _UNIT_BEFORE.search(self.text, max(0, self.start - 5), self.start)
        found = found or _UNIT_AFTER.match(self.text, self.end)
        return UNITS[found[1]] if found else set()

    def sign(self) -> str:
        """Return its sign or bound, or whether it is a step or a level, as a symbol, word or arrow says."""
        before = self.before(12)
        found = _SIGN_AFTER.match(self.text, self.end) or (
            not _RANGE.search(before) and _SIGN_BEFORE.search(before)
        )
        return _SIGNS[found.lastindex or 0] if found else "-" if _IS_LOSS(self.text, self.start) else ""

    def agrees(self, old: "Figure") -> bool:
        """Return whether it has the old figure's value, respelt or rounded."""
        if (
            self.value == old.value
            or old.value == self._other_reading()
            or self.value == old._other_reading()
        ):
            return True
        if not 0.7 * old.value < self.value < 1.3 * old.value:
            return False
        # "Over 65" needs no rounding, so "over 60" is another limit.
        if self._rounds(old.value, hedged=self._is_hedged() and not (old.value < 100 and old._is_hedged())):
            return True
        # An exact figure after a plain round one is a new count, and so are more digits on the same scale.
        was_rough = old._is_hedged() or old.spelling[-1] not in "0123456789" + self.spelling[-1]
        return was_rough and old._rounds(self.value, hedged=False)

    def contradicts(self, old: "Figure") -> bool:
        """Return whether it has another value, unit or sign. A weekday contradicts no date."""
        if (self.value < 0) != (old.value < 0):
            return False
        if self.has_other_unit(old):
            return not (self.is_conversion() and old.is_conversion())
        return not self.agrees(old) or self.has_other_sign(old)

    def has_other_unit(self, old: "Figure") -> bool:
        units, old_units = self.units(), old.units()
        return bool(units and old_units) and units.isdisjoint(old_units)

    def has_other_sign(self, old: "Figure") -> bool:
        signs = {self.sign(), old.sign()}
        if "-" not in signs or len(signs) == 1 or signs in _OPPOSITES:
            return signs in _OPPOSITES
        # "Fell 5%" may become "-5%", so a minus that comes or goes counts only after the same word.
        leads = self.before(24), old.before(24)
        is_other_dash = all(lead.endswith(tuple("-–—~")) for lead in leads)
        return not is_other_dash and len({_SIGN_WORD.sub("", lead)[-2:] for lead in leads}) == 1

    def is_conversion(self) -> bool:
        """Return whether it stands in brackets after the real amount, in the unit of the outlet's readers."""
        found = _CONVERSION.search(self.before(36))
        main = found and figures(self.text, max(0, self.start - len(found[0]) - 12), self.start)
        return bool(main and self.has_other_unit(main[-1]))

    def before(self, characters: int) -> str:
        return self.text[max(0, self.start - characters) : self.start]

    def _other_reading(self) -> float | None:
        """Return what else it may stand for: 150m may be metres, 三成 is 30%, and 晚上10点 is 22时."""
        if self.spelling[-1] in "mk" and self.spelling[0].isdigit():
            return self.value / _SCALES[self.spelling[-1]]
        if self.text.startswith("成", self.end):
            return 10 * self.value + _WORDS.get(self.text[self.end + 1 : self.end + 2], 0)
        return self.value + 12 if self.value < 12 and _AFTERNOON(self.text, self.start) else None

    def _is_hedged(self) -> bool:
        return "多" in self.spelling or "余" in self.spelling or is_hedged(self.text, self.start, self.end)

    def _rounds(self, exact: float, *, hedged: bool) -> bool:
        """Return whether it is `exact`, rounded. With no word such as "about", it must be plainly so."""
        step, error = _last_place(self.value), abs(self.value - exact)
        if step <= _last_place(exact):
            return False
        if hedged:
            return error < step
        is_scaled = not self.spelling[-1].isdigit() and self.value >= 1000
        is_year = 1900 < self.value < 2100 and self.spelling.isdigit()
        if is_year or not (self.value >= 1000 or step >= 1 > _last_place(exact) or step < 1):
            return False
        return error <= 0.04 * exact and error < (step if is_scaled else step / 2)


class FigureIndex:
    """All the figures of a folded text, by value."""

    def __init__(self, text: str) -> None:
        self._figures = sorted(figures(text), key=attrgetter("value"))

    def agreeing(self, figure: Figure) -> list[Figure]:
        """Return those that a figure agrees with, or the closest few if there are many."""
        middle = bisect_left(self._figures, figure.value, key=attrgetter("value"))
        return list(filter(figure.agrees, self._figures[max(0, middle - 2) : middle + 8]))


def figures(text: str, start: int = 0, end: int | None = None) -> list[Figure]:
    """Return the figures in part of a folded text. Months and weekdays count, so that dates compare."""
    found = _FIGURE.finditer(text, start, len(text) if end is None else end)
    return [
        Figure(text, *match.span(), match[0], _value(match[0]) * (-1 if _WEEKDAY(text, match.start()) else 1))
        for match in found
    ]


def may_hold_figure(text: str) -> bool:
    """Return False if some folded words are surely no part of a figure. It is much faster than `figures`."""
    return bool(_NUMERAL.search(text)) or not _WORDS.keys().isdisjoint(_LETTERS.findall(text))


def is_hedged(text: str, start: int, end: int) -> bool:
    """Return whether a word such as "about" or 左右 marks a figure of a folded text as rough."""
    return bool(_HEDGE_BEFORE.search(text, max(0, start - 16), start) or _HEDGE_AFTER.match(text, end))


def arrow_after(text: str, end: int) -> str:
    """Return "+" or "-" if an arrow that points up or down follows a word, or else nothing."""
    mark = text[end : end + 2].lstrip(" ")[0]
    return "+" if mark in _UP else "-" if mark in _DOWN else ""


def beside_figures(text: str, start: int, end: int, found: list[Figure]) -> str:
    """Return the words in part of a text that are no part of its figures, their units or their hedges."""
    pieces = []
    for figure in found:
        unit = _UNIT_AFTER.match(text, figure.end)
        pieces.append(text[start : min(end, figure.start)])
        start = max(start, unit.end() if unit else figure.end)
    return _PART_OF_FIGURE.sub("", " ".join([*pieces, text[start:end]]))


def changed_figures(ours: list[Figure], theirs: list[Figure]) -> list[tuple[Figure, Figure]]:
    """Return each figure with the one it contradicts, among those that stand at one place in two texts."""
    if len(ours) == len(theirs):
        # A month's name may stand before or after its day.
        ours, theirs = (
            sorted(each, key=lambda figure: figure.spelling not in _MONTHS) for each in (ours, theirs)
        )
        pairs = list(zip(ours, theirs, strict=True))
    else:
        # One text gives more of a date or a list, so only what the other lacks can be a change.
        came = [new for new in ours if not any(new.agrees(old) for old in theirs)]
        went = [old for old in theirs if not any(new.agrees(old) for new in ours)]
        pairs = list(zip(came, went, strict=False))
    return [(new, old) for new, old in pairs if new.contradicts(old)]


@lru_cache(maxsize=1 << 16)
def _value(spelling: str) -> float:
    whole, _, decimals = spelling.replace(",", "").partition("点")
    if decimals:
        digits = "".join(str(int(_WORDS[digit])) for digit in decimals if digit in _HAN_DIGITS)
        return round((_value(whole) + float(f"0.{digits}")) * _SCALES.get(decimals[-1], 1), 9)
    if len(whole) > 2 and not whole.strip(_HAN_DIGITS):  # 二〇二三
        return float("".join(str(int(_WORDS[digit])) for digit in whole))
    terms: list[float] = []
    follows_number = False
    for piece in (pieces := _PIECE.findall(whole)):
        if scale := _SCALES.get(piece):
            smaller = terms.pop() if follows_number else 0.0
            while terms and terms[-1] < scale:
                smaller += terms.pop()
            # A float's last digit is noise: 664.5242 * 10,000 falls just short of 6,645,242.
            terms.append(float(f"{(smaller or float(piece == '十')) * scale:.15g}"))
        else:
            terms.append(_WORDS[piece] if piece in _WORDS else float(piece))
        follows_number = not scale
    # In speech a last digit takes the next place down: 一万五 is 15,000.
    if len(pieces) > 2 and pieces[-2] in "百千万亿" and 0 < terms[-1] < 10:
        terms[-1] *= _SCALES[pieces[-2]] / 10
    return round(sum(terms), 9)


@lru_cache(maxsize=1 << 16)
def _last_place(amount: float) -> float:
    """The place of the last digit that is not zero: 100 for 1,200."""
    digits, _, exponent = f"{amount:.12e}".partition("e")
    return math.pow(10, int(exponent) - len(digits.rstrip("0")) + 2)
