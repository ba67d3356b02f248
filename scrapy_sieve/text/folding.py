"""Folds texts for matching: width, case, traditional characters, spacing and invisible characters."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from .arrays import Bytes, Codes, Flags, Positions, bounds_of
from .cache import cached, digest

# A glyph is a character of a script that is written without spaces.
SPACE, SYMBOL, PAUSE, STOP, GLYPH, LETTER, DIGIT = range(7)
KIND_SHIFT = 24
KIND_MASK = 0x0F
CAPITAL = 0x10
IRREGULAR = 0x80  # invisible, combining or expanding: the table alone cannot fold it
CODE_MASK = (1 << KIND_SHIFT) - 1

INVISIBLE = re.compile(
    "[\0-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u034f\u061c\u115f\u1160\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffc\U000e0000-\U000e0fff]"
)
_GLYPH = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u9fff\U00020000-\U0003ffff]")
_LINE_BREAKS = "\n\r\v\f\x85\u2028\u2029"
_VARIANTS = {"ё": "е", "’": "'", "‘": "'", "−": "-", "妳": "你", "著": "着", "藉": "借"}

SIGNATURE = digest(Path(__file__).read_text("utf-8"), unicodedata.unidata_version)


@cache
def character_table() -> Codes:
    """By code point: the folded code point, with kind and flags in the top byte."""
    return cached(f"characters-{SIGNATURE}", _build)


def _build() -> Codes:
    from opencc import OpenCC

    table = np.arange(0x110000, dtype=np.uint32) | np.uint32(SYMBOL << KIND_SHIFT)
    han = [chr(code) for code in range(0x3400, 0xA000)]
    simplified = OpenCC("t2s").convert("\n".join(han)).split("\n")
    variants = dict(zip(han, simplified, strict=True)) | _VARIANTS | dict.fromkeys(_LINE_BREAKS, "\n")
    for block in (range(0x32400), range(0xE0000, 0xE1000)):
        table[block.start : block.stop] = [_entry(chr(code), variants) for code in block]
    return table


def _entry(character: str, variants: dict[str, str]) -> int:
    # An ellipsis is common, and as three dots it would send its text the slow way.
    normal = "." if character == "…" else unicodedata.normalize("NFKC", character)
    if INVISIBLE.match(character) or len(normal) > 1:
        return (IRREGULAR | SYMBOL) << KIND_SHIFT | ord(character)
    lower = normal.lower()[0]
    folded = variants.get(lower, lower)
    folded = variants.get(folded, folded)
    kind = _kind(folded)
    if kind == DIGIT:
        folded = str(int(folded))
    combines = unicodedata.combining(normal) or "\u1161" <= normal <= "\u11c2"
    flags = (CAPITAL if lower != normal else 0) | (IRREGULAR if combines else 0)
    return (flags | kind) << KIND_SHIFT | ord(" " if kind == SPACE else folded)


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


_NEWLINE = STOP << KIND_SHIFT | ord("\n")
_PIECE = re.compile(r".{1,200}\W{0,4}", re.DOTALL)


@dataclass(frozen=True, slots=True)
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
        return [self[number] for number in range(len(self.bounds) - 1)]


def fold(text: str) -> str:
    """One folded text. `fold_all` is much faster for many."""
    return fold_all([text])[0]


def fold_all(texts: Sequence[str]) -> Folded:
    entries, bounds = _look_up(texts)
    irregular = (entries >= IRREGULAR << KIND_SHIFT).nonzero()[0]
    if len(irregular):
        entries, bounds = _refold(texts, entries, bounds, irregular)
    entries, bounds = _drop_idle_spaces(entries, bounds)
    codes = entries & np.uint32(CODE_MASK)
    flags = (entries >> KIND_SHIFT).astype(np.uint8)
    kinds = flags & np.uint8(KIND_MASK)
    _join_figures(codes, kinds)
    return Folded(str(codes.data, "utf-32-le"), codes, kinds, (flags & CAPITAL) > 0, bounds)


def _look_up(texts: Sequence[str]) -> tuple[Codes, Positions]:
    codes = np.frombuffer("\n".join([*texts, ""]).encode("utf-32-le", "surrogatepass"), np.uint32)
    return character_table().take(codes), bounds_of([len(text) + 1 for text in texts])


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
    return "".join([unicodedata.normalize("NFKC", piece) for piece in pieces])


def _drop_idle_spaces(entries: Codes, bounds: Positions) -> tuple[Codes, Positions]:
    """Keep one space between two words or marks, and none beside a glyph or a line break."""
    spaces = (entries == SPACE << KIND_SHIFT | ord(" ")).nonzero()[0]
    first = np.ones(len(spaces), bool)
    first[1:] = spaces[1:] != spaces[:-1] + 1
    run_starts, run_ends = spaces[first], spaces[np.roll(first, -1)]
    sides = entries[[run_starts - 1, run_ends + 1]]
    idle = ((sides >> KIND_SHIFT == GLYPH) | (sides == _NEWLINE)).any(axis=0)
    dropped = ~first
    dropped[first] = idle
    if not dropped.any():
        return entries, bounds
    return np.delete(entries, spaces[dropped]), bounds - spaces[dropped].searchsorted(bounds)


def _join_figures(codes: Codes, kinds: Bytes) -> None:
    """The marks in 3.5 and 1,200 belong to the figure."""
    digit = kinds == DIGIT
    inner = (digit[:-2] & digit[2:] & ~digit[1:-1]).nonzero()[0] + 1
    ahead = [digit.take(inner + step, mode="clip") for step in (2, 3, 4)]
    thousands = (codes[inner] == ord(",")) & ahead[0] & ahead[1] & ~ahead[2]
    kinds[inner[thousands | (codes[inner] == ord("."))]] = DIGIT


def ends_clause(kinds: Bytes) -> Flags:
    ends: Flags = (kinds == PAUSE) | (kinds == STOP)
    return ends
