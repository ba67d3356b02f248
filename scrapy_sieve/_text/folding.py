"""Folds texts for matching: width, case, traditional characters, spacing and invisible characters."""

import re
import unicodedata
from codecs import utf_32_le_decode, utf_32_le_encode
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate, pairwise

import numpy as np

from . import VERSION
from .arrays import Bytes, Codes, Flags, Positions, SpanHasher, bounds_of, constant
from .cache import cached, library_version

# A glyph is a character of a script that is written without spaces.
SPACE, SYMBOL, PAUSE, STOP, GLYPH, LETTER, DIGIT = range(7)

# An entry of the character table is the folded code point, under a byte of the kind and these flags.
_CAPITAL = 0x10
_TIGHT = 0x40  # a glyph or a line break: a space beside it says nothing
_IRREGULAR = 0x80  # the table alone cannot fold its text: it is invisible, combining or expanding, say
_CODE_BITS = 24
_CODE_MASK = constant((1 << _CODE_BITS) - 1, np.uint32)
_KIND_MASK, _CAPITAL_MASK, _TIGHT_MASK, _SPACE, _PAUSE, _STOP, _DIGIT = (
    constant(value, np.uint8) for value in (0x0F, _CAPITAL, _TIGHT, SPACE, PAUSE, STOP, DIGIT)
)
_BLOCK = 64  # code points

INVISIBLE = re.compile(
    "[\0-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u034f\u061c\u115f\u1160\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffc\U000e0000-\U000e0fff]"
)
# Thai, Lao, Burmese and Khmer put no space between words, and end a clause with one.
_SPACED_CLAUSES = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_SPACES_ITS_CLAUSES = re.compile(f"[{_SPACED_CLAUSES}]")
_CLAUSE_SPACE = re.compile(rf"[ \t](?<=[{_SPACED_CLAUSES}].)(?<!\d.)[ \t]*(?!\d)(?=[{_SPACED_CLAUSES}])")
_GLYPH = re.compile(f"[{_SPACED_CLAUSES}\u3005-\u9fff\U00020000-\U0003ffff]")
_JOINING_JAMO = re.compile("[\u1161-\u11c2]")
_LINE_BREAKS = "\n\r\v\f\x85\u2028\u2029"
_VARIANTS = {"ё": "е", "’": "'", "‘": "'", "−": "-", "妳": "你", "著": "着", "藉": "借"}
_PIECE = re.compile(r".{1,200}\W{0,4}", re.DOTALL)
_MARK_IN_FIGURE = re.compile(r".(?:\.|,[0-9]{3}(?![0-9]))")


@dataclass
class Folded:
    """Folded texts laid end to end, each closed by a newline. The arrays hold one value a character."""

    text: str
    codes: Codes
    kinds: Bytes
    capitals: Flags
    bounds: Positions

    def __getitem__(self, number: int) -> str:
        return self.text[self.bounds[number] : self.bounds[number + 1] - 1]

    def texts(self) -> list[str]:
        return [self.text[start : end - 1] for start, end in pairwise(self.bounds.tolist())]

    @cached_property
    def hash_spans(self) -> SpanHasher:
        """Made once, for the words and for all the lists of phrases that are looked for."""
        return SpanHasher(self.codes)


def fold(text: str) -> str:
    """One folded text. `fold_all` is much faster for many."""
    return fold_all([text])[0]


def fold_all(texts: Sequence[str]) -> Folded:
    entries, bounds = _look_up(texts)
    flags = _flags(entries)
    if not flags.tobytes().isascii():
        entries, bounds = _refold(texts, entries, bounds, (flags >= _IRREGULAR).nonzero()[0])
        flags = _flags(entries)
    entries, flags, bounds = _drop_idle_spaces(entries, flags, bounds)
    codes, kinds = entries & _CODE_MASK, flags & _KIND_MASK
    text = utf_32_le_decode(codes.data)[0]
    _join_figures(text, kinds)
    return Folded(text, codes, kinds, (flags & _CAPITAL_MASK).astype(bool), bounds)


def code_points(text: str) -> Codes:
    return np.frombuffer(utf_32_le_encode(text, "surrogatepass")[0], np.uint32)


def ends_clause(kinds: Bytes) -> Flags:
    ends: Flags = (kinds == _PAUSE) | (kinds == _STOP)
    return ends


def _look_up(texts: Sequence[str]) -> tuple[Codes, Positions]:
    entries = character_table().take(code_points("\n".join([*texts, ""])))
    return entries, np.array([0, *accumulate([len(text) + 1 for text in texts])], np.intp)


def _flags(entries: Codes) -> Bytes:
    return entries.view(np.uint8)[3::4].copy()


def _refold(
    texts: Sequence[str], entries: Codes, bounds: Positions, irregular: Positions
) -> tuple[Codes, Positions]:
    """Full NFKC is slow, so only the texts that need it get it."""
    numbers = sorted(set((bounds.searchsorted(irregular, "right") - 1).tolist()))
    redone, redone_bounds = _look_up([_normalise(texts[number]) for number in numbers])
    parts = [entries[start:end] for start, end in pairwise(bounds.tolist())]
    for place, number in enumerate(numbers):
        parts[number] = redone[redone_bounds[place] : redone_bounds[place + 1]]
    return np.concatenate(parts), bounds_of([len(part) for part in parts])


def _normalise(text: str) -> str:
    # NFKC sorts a run of combining marks in quadratic time, so it gets a bounded piece at a time.
    pieces = _PIECE.findall(INVISIBLE.sub("", text))
    return _CLAUSE_SPACE.sub(",", "".join([unicodedata.normalize("NFKC", piece) for piece in pieces]))


def _drop_idle_spaces(entries: Codes, flags: Bytes, bounds: Positions) -> tuple[Codes, Bytes, Positions]:
    """Keep one space between two words or marks, and none beside a glyph or a line break."""
    while True:
        spaces, tight = flags == _SPACE, (flags & _TIGHT_MASK).astype(bool)
        # The first character has the start of a line before it, and the last is a line break.
        idle = spaces.copy()
        idle[1:-1] &= (spaces | tight)[:-2] | tight[2:]
        if not len(dropped := idle.nonzero()[0]):
            return entries, flags, bounds
        # The first space of a run may now stand before a glyph, so look once more.
        entries, bounds = entries[~idle], bounds - dropped.searchsorted(bounds)
        flags = _flags(entries)


def _join_figures(text: str, kinds: Bytes) -> None:
    """The marks in 3.5 and 1,200 belong to the figure."""
    digits, marks = kinds == _DIGIT, kinds.data
    for place in (digits[:-2] & digits[2:] > digits[1:-1]).nonzero()[0].tolist():
        if _MARK_IN_FIGURE.match(text, place):
            marks[place + 1] = DIGIT


@cache
def character_table() -> Codes:
    """An entry for each code point."""
    return cached("characters", character_sources(), _build_table)


def character_sources() -> object:
    return VERSION, unicodedata.unidata_version, library_version("opencc")


def _build_table() -> Codes:
    from opencc import OpenCC

    han = [chr(code) for code in range(0x3400, 0xA000)]
    simplified = OpenCC("t2s").convert("\n".join(han)).split("\n")
    variants = {old: new for old, new in zip(han, simplified, strict=True) if old != new}
    variants |= _VARIANTS | dict.fromkeys(_LINE_BREAKS, "\n")
    table = np.arange(0x110000, dtype=np.uint32)
    characters = utf_32_le_decode(table.data, "surrogatepass")[0]
    table |= SYMBOL << _CODE_BITS
    for start in (*range(0, 0x32400, _BLOCK), *range(0xE0000, 0xE1000, _BLOCK)):
        block = characters[start : start + _BLOCK]
        if _is_uniform(block):
            table[start : start + _BLOCK] = _entry(block[0], {}) + np.arange(_BLOCK)
        else:
            table[start : start + _BLOCK] = [_entry(character, variants) for character in block]
    table[list(map(ord, variants))] = [_entry(character, variants) for character in variants]
    return table


def _is_uniform(block: str) -> bool:
    """Whether all are caseless letters, or all unassigned or private, and fold to themselves. Most do."""
    return (
        set(map(unicodedata.category, block)) in ({"Lo"}, {"Cn"}, {"Co"})
        and unicodedata.is_normalized("NFKC", block)
        and not (INVISIBLE.search(block) or _JOINING_JAMO.search(block))
    )


def _entry(character: str, variants: dict[str, str]) -> int:
    # An ellipsis is common, and as three dots it would send its text the slow way.
    normal = "." if character == "…" else unicodedata.normalize("NFKC", character)
    if INVISIBLE.match(character) or len(normal) > 1:
        return (_IRREGULAR | SYMBOL) << _CODE_BITS | ord(character)
    lower = normal.lower()[0]
    folded = variants.get(lower, lower)
    folded = variants.get(folded, folded)
    flags = kind = _kind(folded)
    if kind == DIGIT:
        folded = str(int(folded))
    if lower != normal:
        flags |= _CAPITAL
    if unicodedata.combining(normal) or _JOINING_JAMO.match(normal) or _SPACES_ITS_CLAUSES.match(normal):
        flags |= _IRREGULAR
    if kind == GLYPH or folded == "\n":
        flags |= _TIGHT
    return flags << _CODE_BITS | ord(" " if kind == SPACE else folded)


def _kind(character: str) -> int:
    if character in "。.!?\n।؟":
        return STOP
    if character in ",;:|،":
        return PAUSE
    if character.isspace():
        return SPACE
    if character.isdecimal():
        return DIGIT
    if character == "〇" or unicodedata.category(character)[0] in "LM":
        return GLYPH if _GLYPH.match(character) else LETTER
    return SYMBOL
