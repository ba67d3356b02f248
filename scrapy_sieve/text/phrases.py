"""Finds listed words and phrases in analysed texts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from ahocorasick_rs import AhoCorasick

from .analysis import Words, unit_borders
from .arrays import Positions
from .folding import fold_all


class Hits(NamedTuple):
    """One value a hit: the text's number, the phrase's number, and the span in the folded batch."""

    texts: Positions
    phrases: Positions
    starts: Positions
    ends: Positions


class PhraseFinder:
    """Matches folded phrases that start and end on word borders.

    With `inside_chinese_words`, 苹果 is also found in 苹果公司; "art" is never found in "party".
    """

    def __init__(self, phrases: Sequence[str], *, inside_chinese_words: bool = False) -> None:
        folded = fold_all(phrases).texts()
        self._numbers = np.array([number for number, phrase in enumerate(folded) if phrase], np.intp)
        self._automaton = AhoCorasick([phrase for phrase in folded if phrase], store_patterns=False)
        self._inside_chinese_words = inside_chinese_words

    def find(self, words: Words) -> Hits:
        found = self._automaton.find_matches_as_indexes(words.folded.text, overlapping=True)
        patterns, starts, ends = np.array(found, np.intp).reshape(-1, 3).T
        borders = np.append(unit_borders(words.folded), True)
        if not self._inside_chinese_words:
            depth = np.zeros(len(borders), np.int8)
            depth[words.starts + 1] += 1
            depth[words.ends] -= 1
            borders &= depth.cumsum(dtype=np.int8) == 0
        whole = borders[starts] & borders[ends]
        texts = words.folded.bounds.searchsorted(starts[whole], "right") - 1
        return Hits(texts, self._numbers[patterns[whole]], starts[whole], ends[whole])
