"""Folds texts for matching: width, case, traditional characters, spacing and invisible characters."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from . import characters
from .arrays import Bytes, Codes, Flags, Positions, bounds_of
from .characters import DIGIT, GLYPH, KIND_SHIFT, PAUSE, SPACE, STOP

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
    irregular = (entries >= characters.IRREGULAR << KIND_SHIFT).nonzero()[0]
    if len(irregular):
        entries, bounds = _refold(texts, entries, bounds, irregular)
    entries, bounds = _drop_idle_spaces(entries, bounds)
    codes = entries & np.uint32(characters.CODE_MASK)
    flags = (entries >> KIND_SHIFT).astype(np.uint8)
    kinds = flags & np.uint8(characters.KIND_MASK)
    _join_figures(codes, kinds)
    return Folded(str(codes.data, "utf-32-le"), codes, kinds, (flags & characters.CAPITAL) > 0, bounds)


def _look_up(texts: Sequence[str]) -> tuple[Codes, Positions]:
    codes = np.frombuffer("\n".join([*texts, ""]).encode("utf-32-le", "surrogatepass"), np.uint32)
    return characters.character_table().take(codes), bounds_of([len(text) + 1 for text in texts])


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
    pieces = _PIECE.findall(characters.INVISIBLE.sub("", text))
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
