"""Reads figures and dates however they are spelt, and tells a respelt or rounded one from another."""

import math
import re
from functools import cache, lru_cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from ..._text.arrays import FewHashes
from ..._text.lexicon import hash_words
from ..._text.wordlists import packaged_lines
from .passage import Passage

_WORDS = {
    word: float(value)
    for value, *words in map(str.split, packaged_lines(__file__, "numbers.txt"))
    for word in words
}
_SCALES = {word: value for word, value in _WORDS.items() if value >= 100 or word == "十"}
MONTHS = {word for word in _WORDS if re.match("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", word)}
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
_SECOND_PART = (
    rf"[0-9]{{1,4}}(?:{_SCALED})|(?:[0-9]{{3,4}}|[1-9])(?![0-9.])"  # of 1亿2000万, 3万5000 and 1万5
)
_IN_DIGITS = rf"{_DIGITS}(?:{_SCALED}(?:{_SECOND_PART})?|[ -]?{_SCALE}\b)?"
_IN_HAN = (
    rf"(?!零下)[{_HAN_DIGITS}十][{_HAN_DIGITS}{_HAN_SCALES}]{{0,15}}"
    rf"(?:点[{_HAN_DIGITS}]{{1,4}}[万亿]?(?![十分]))?"
)
_IN_WORDS = rf"{_COUNT}(?:(?<=ty)[ -]{_COUNT})?(?:(?: {_SCALE}){{1,2}}(?: {_COUNT} {_SCALE})?)?\b"
_WITH_GLYPHS = re.compile(f"(?=[0-9{_HAN_DIGITS}十])(?:{_IN_DIGITS}|{_IN_HAN})")
_WITH_WORDS = re.compile(rf"{_IN_DIGITS}|\b{_IN_WORDS}")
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
FIGURE_WORDS = {"almost", "approximately", "nearly", "roughly", "将近", "大约", "左右", "超过"}
"""Hedges, and words that a symbol may stand for. They are compared with their figure, and not as words."""
FIGURE_WORDS |= {"minus", "percent", "pct", "零下", "百分之", "摄氏度"}
_UNIT_AFTER = re.compile(rf"[多余]?[ -]?({_any_of(list(UNITS))})(?![a-z])")
_CURRENCY = r"(?:(?<![a-z])(?:hk|[ac])\$|[$€£¥₩₽₹])"
_UNIT_BEFORE = re.compile(rf"({_CURRENCY}|(?<![a-z])(?:usd|eur|gbp|rmb|hkd)) ?-?$")
UP, DOWN = "↑↗⇧⬆▲△📈🔺", "↓↘⇩⬇▼▽📉🔻"
# A dash after a letter or another figure joins them, as in COVID-19 and 5℃-9℃.
_RANGE = re.compile(r"(?:[a-z)]|[0-9][^0-9,;:|。 \n]{0,3}|[-–—])[-–][^0-9]?$|[↑↓]{2}$")
_SIGN_BEFORE = re.compile(
    rf"(?:([-–]|负|零下|minus |negative |[{DOWN}] ?)|(\+|[{UP}] ?|plus |正)|([<≤]=? ?)|([>≥]=? ?)"
    rf"|(\bby |[调降涨升增减跌]了)|(\bto |[调降涨升增减跌][至到]))(?:{_CURRENCY})?$"
)
_SIGN_AFTER = re.compile(rf"[^ 0-9]{{0,2}}?(?: [a-z]{{1,10}})? ?(?:([{DOWN}])|([{UP}]))(?! ?[0-9])")
_SIGNS = ("", "-", "+", "<", ">", "by", "to")  # by the group that matches
LOSS = r"\((?=[$€£]?[0-9,]{1,20}\.[0-9]{1,3}\))"  # as accounts write it: (0.42)
_IS_LOSS = re.compile(f"(?<={LOSS})|(?<={LOSS}[$€£])").match
_HOUR = re.compile(r"[时点:]| ?p\.?m")


class Figure(NamedTuple):
    start: int
    end: int
    spelling: str


def figures(text: str, start: int, end: int, *, with_glyphs: bool) -> list[Figure]:
    """The figures of a folded text. Months and weekdays count, so that dates compare."""
    pattern = _WITH_GLYPHS if with_glyphs else _WITH_WORDS
    return [Figure(*match.span(), match[0]) for match in pattern.finditer(text, start, end)]


class Numerals:
    """Which units of a passage are digits or words for numbers. Only there need a figure be looked for."""

    def __init__(self, passage: Passage, *, with_glyphs: bool) -> None:
        self._text, self._starts, self._ends = passage.text, passage.starts, passage.ends
        self._match = (_WITH_GLYPHS if with_glyphs else _WITH_WORDS).match
        is_listed = _numerals(with_glyphs).holds(passage.spellings)
        self._marks = (is_listed | passage.digits).tobytes()

    def any_in(self, start: int, end: int) -> bool:
        return bool(self._marks.find(1, max(0, start), end) >= 0)

    def figures(self, start: int, end: int) -> list[Figure]:
        """The figures in some units."""
        text, starts, ends, find = self._text, self._starts, self._ends, self._marks.find
        found, at, unit = [], 0, start - 1
        while (unit := find(1, unit + 1, end)) >= 0:
            at = max(at, starts[unit])
            # A run of digits such as 2024.5.1 holds several.
            while at < ends[unit] and (match := self._match(text, at + (text[at] in ",."), ends[end - 1])):
                first, at = match.span()
                found.append(Figure(first, at, match[0]))
        return found


@cache
def _numerals(with_glyphs: bool) -> FewHashes:
    return FewHashes(hash_words([word for word in _WORDS if word.isascii() != with_glyphs]))


@lru_cache(maxsize=1 << 16)
def value(spelling: str) -> float:
    whole, _, decimals = spelling.replace(",", "").partition("点")
    if decimals:
        digits = "".join(str(int(_WORDS[digit])) for digit in decimals if digit in _HAN_DIGITS)
        return round((value(whole) + float(f"0.{digits}")) * _SCALES.get(decimals[-1], 1), 9)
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


def units_of(figure: Figure, text: str) -> set[int]:
    """What its currency or unit may be. Empty if it has none that is known."""
    found = _UNIT_BEFORE.search(text, max(0, figure.start - 5), figure.start)
    found = found or _UNIT_AFTER.match(text, figure.end)
    return UNITS[found[1]] if found else set()


def are_apart(units: set[int], old_units: set[int]) -> bool:
    return bool(units and old_units) and units.isdisjoint(old_units)


def sign_of(figure: Figure, text: str) -> str:
    """Its sign or bound, or whether it is a step or a level, as a symbol, a word or an arrow says."""
    before = text[max(0, figure.start - 12) : figure.start]
    found = _SIGN_AFTER.match(text, figure.end) or (not _RANGE.search(before) and _SIGN_BEFORE.search(before))
    return _SIGNS[found.lastindex or 0] if found else "-" if _IS_LOSS(text, figure.start) else ""


def readings(figure: Figure, text: str) -> list[float]:
    """The figure's value, then others that it may stand for: 150m may be metres, and 10点 may be 22时."""
    amount = value(figure.spelling)
    if figure.spelling[-1] in "mk" and figure.spelling[0].isdigit():
        return [amount, amount / _SCALES[figure.spelling[-1]]]
    if text.startswith("成", figure.end):
        return [amount, 10 * amount]
    if amount <= 24 and _HOUR.match(text, figure.end):
        return [amount, amount + 12 if amount < 12 else amount - 12]
    return [amount]


def agrees(new: Figure, new_text: str, old: Figure, old_text: str) -> bool:
    """Whether the new figure is the old one, respelt or rounded."""
    amount, old_amount = value(new.spelling), value(old.spelling)
    if (
        amount == old_amount
        or value(old.spelling) in readings(new, new_text)
        or amount in readings(old, old_text)
    ):
        return True
    if not 0.7 * old_amount < amount < 1.3 * old_amount:
        return False
    # "Over 65" needs no rounding, so "over 60" is another limit.
    is_rough = _is_hedged(new, new_text) and not (old_amount < 100 and _is_hedged(old, old_text))
    if _rounds(new, new_text, old_amount, is_rough):
        return True
    # An exact figure after a plain round one is a new count, and so are more digits on the same scale.
    was_rough = _is_hedged(old, old_text) or old.spelling[-1] not in "0123456789" + new.spelling[-1]
    return was_rough and _rounds(old, old_text, amount, False)


def _rounds(figure: Figure, text: str, exact: float, hedged: bool) -> bool:
    """Without a word such as "about", only a close figure with an obvious last place counts as rounded."""
    amount = value(figure.spelling)
    step, error = _last_place(amount), abs(amount - exact)
    if step <= _last_place(exact):
        return False
    if hedged:
        return error < step
    is_scaled = not figure.spelling[-1].isdigit() and amount >= 1000
    is_year = 1900 < amount < 2100 and figure.spelling.isdigit()
    if is_year or not (is_scaled or amount >= 1000 or step >= 1 > _last_place(exact) or step < 1):
        return False
    return error <= 0.04 * exact and error < (step if is_scaled else step / 2)


@lru_cache(maxsize=1 << 16)
def _last_place(amount: float) -> float:
    """The place of the last digit that is not zero: 100 for 1,200."""
    digits, _, exponent = f"{amount:.12e}".partition("e")
    return math.pow(10, int(exponent) - len(digits.rstrip("0")) + 2)


def _is_hedged(figure: Figure, text: str) -> bool:
    before = _HEDGE_BEFORE.search(text, max(0, figure.start - 16), figure.start)
    return bool(
        before or _HEDGE_AFTER.match(text, figure.end) or "多" in figure.spelling or "余" in figure.spelling
    )
