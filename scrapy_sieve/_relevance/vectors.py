"""What words mean before anything is learnt: a small table of word vectors for Chinese and for English."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._text.analysis import Analyser
from .._text.arrays import Codes, Flags
from ..config import Config
from .terms import Terms, term_ids

DIMENSIONS = 96

Floats = NDArray[np.floating[Any]]


class WordRows(NamedTuple):
    """A row of numbers for each of some words, by their sorted ids. Any other word has a row of zeros."""

    ids: Codes
    rows: Floats | NDArray[np.int8]

    @classmethod
    def of(cls, columns: list[tuple[Codes, Floats]]) -> "WordRows":
        """From the ids and values of the words that each column has."""
        ids = np.unique(np.concatenate([np.zeros(1, np.uint32), *(ids for ids, _ in columns)]))
        rows = np.zeros((len(ids), len(columns)), np.float32)
        for column, (own, values) in enumerate(columns):
            rows[ids.searchsorted(own), column] = values
        return cls(ids, rows)

    def find(self, ids: Codes) -> tuple[Flags, Floats]:
        """Return whether each word has a row, and that row or else any other."""
        places = self.ids.searchsorted(ids)
        rows = self.rows.take(places, axis=0, mode="clip").astype(np.float32, copy=False)
        return self.ids.take(places, mode="clip") == ids, rows

    def look_up(self, terms: Terms) -> tuple[Floats, Floats]:
        """The value of each term, which is zero if it has no row, and its row. Multiply them to add up."""
        known, rows = self.find(terms["id"])
        return terms["value"].astype(np.float32) * known, rows


def meaning(terms: Terms, language: str) -> Floats:
    """A vector of length 1, or of zeros if no term has one. Texts on one subject point the same way."""
    values, rows = word_vectors(language).look_up(terms)
    return unit(values @ rows)


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / (np.sqrt(np.vecdot(vectors, vectors))[..., None] + np.float32(1e-9))
    return scaled


@cache
def word_vectors(language: str) -> WordRows:
    path = Path(__file__).with_name("data") / f"{language}-vectors.npz"
    if not path.exists():
        return WordRows(np.zeros(1, np.uint32), np.zeros((1, DIMENSIONS), np.int8))
    with np.load(path) as arrays:
        spellings = arrays["words"].tobytes().decode().split()
        ids, first = np.unique(term_ids(spellings, Analyser(Config())), return_index=True)
        return WordRows(ids, arrays["vectors"][first])
