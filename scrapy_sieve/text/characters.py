"""One table that gives each character its folded form and its kind."""

import re
import unicodedata
from functools import cache
from pathlib import Path

import numpy as np

from .arrays import Codes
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
