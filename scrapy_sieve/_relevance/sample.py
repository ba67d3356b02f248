"""A bounded sample of the articles seen so far, which is all that tables are learnt from."""

import heapq
import zlib
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._text.arrays import Codes, Positions
from .terms import MOST_TERMS, TERM
from .vectors import Floats

_FEWEST_TERMS = 4
_PULL_BOOST = 15  # a rare topic keeps its few examples


class Example(NamedTuple):
    priority: float
    pulls: dict[int, float]
    """By the topic's number, for the topics that pull it at all."""
    terms: bytes
    meaning: Floats
    spellings: str = ""


class Sample:
    """Keeps the articles that draw the highest lots.

    An article's lot comes from its words. So order does not matter, a crawl that goes section by section
    forgets no section, and an article met again on every run counts once.
    """

    def __init__(self, size: int, examples: Iterable[Example] = ()) -> None:
        self._size = size
        self.examples = sorted(examples)
        self._priorities = {example.priority for example in self.examples}

    def offer(self, pulls: dict[int, float], terms: bytes, meaning: Floats, spellings: str = "") -> bool:
        """Whether the article was taken."""
        if len(terms) < _FEWEST_TERMS * TERM.itemsize:
            return False
        priority = _boost(pulls) * 2**32 / (1 + zlib.crc32(terms))
        full = len(self.examples) >= self._size
        if priority in self._priorities or (full and priority < self.examples[0].priority):
            return False
        self._priorities.add(priority)
        heapq.heappush(self.examples, Example(priority, pulls, terms, meaning, spellings))
        if full:
            self._priorities.remove(heapq.heappop(self.examples).priority)
        return True

    def weighted(self) -> tuple[list[Example], Floats]:
        """The examples in a fixed order, and how many articles each stands for, relative to the others."""
        examples = sorted(self.examples)
        lowest = examples[0].priority if len(examples) >= self._size else 1
        weights = np.array([max(1, lowest / _boost(example.pulls)) for example in examples], np.float32)
        return examples, weights / weights.mean()

    def spellings(self) -> dict[int, str]:
        """The commonest spelling of each word, by its id."""
        uses: Counter[tuple[int, str]] = Counter()
        for example in sorted(self.examples):
            ids = np.frombuffer(example.terms, TERM)["id"].tolist()
            uses.update(zip(ids, example.spellings.split(" "), strict=False))
        return dict(word for word, _ in reversed(uses.most_common()))


def _boost(pulls: dict[int, float]) -> float:
    return 1 + _PULL_BOOST * max(map(abs, pulls.values()), default=0)


class TermGrid(NamedTuple):
    """The terms of some examples, a row each. Word 0 fills the rows, and stands for words of one example."""

    ids: Codes
    words: Positions
    """The place of each term's word in `ids`."""
    values: Floats
    """Zero for word 0."""
    key_shares: Floats
    with_seed: NDArray[np.bool_]

    @classmethod
    def of(cls, examples: list[Example]) -> "TermGrid":
        rows = b"".join(example.terms.ljust(MOST_TERMS * TERM.itemsize, b"\0") for example in examples)
        terms = np.frombuffer(rows, TERM)
        ids, words, spread = np.unique(terms["id"], return_inverse=True, return_counts=True)
        shared = (spread > 1) & (ids > 0)
        words = (shared.cumsum() * shared)[words]
        parts = words, terms["value"].astype(np.float32) * (words > 0), terms["key"] / np.float32(255)
        shaped: list[Any] = [part.reshape(-1, MOST_TERMS) for part in (*parts, terms["with_seed"])]
        return cls(np.insert(ids[shared], 0, 0), *shaped)

    def by_word(self, values: Floats | None = None, rows: Positions | slice = slice(None)) -> Floats:
        """For each word, the sum of one value for each term of these rows."""
        weights = None if values is None else values.ravel()
        return np.bincount(self.words[rows].ravel(), weights, len(self.ids)).astype(np.float32)
