"""A bounded sample of the texts seen so far, which is all that tables are learnt from."""

import heapq
import zlib
from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .profiles import Profile
from .terms import TERM

_FEWEST_TERMS = 4
_PULL_BOOST = 15  # a rare topic keeps its few examples


class Example(NamedTuple):
    priority: float
    pull: float
    terms: bytes
    spellings: str = ""


class Sample:
    """Keeps the texts that draw the highest lots.

    A text's lot comes from its words. So order does not matter, a crawl that goes section by section
    forgets no section, and a text met again on every run counts once.
    """

    def __init__(self, size: int, examples: list[Example] | None = None) -> None:
        self._size = size
        self.examples = sorted(examples or [])
        self._priorities = {example.priority for example in self.examples}

    def offer(self, profile: Profile) -> bool:
        """Whether the text was taken."""
        if len(profile.terms) < _FEWEST_TERMS * TERM.itemsize:
            return False
        pull = profile.pull
        priority = (1 + _PULL_BOOST * abs(pull)) * 2**32 / (1 + zlib.crc32(profile.terms))
        full = len(self.examples) >= self._size
        if priority in self._priorities or (full and priority < self.examples[0].priority):
            return False
        self._priorities.add(priority)
        heapq.heappush(self.examples, Example(priority, pull, profile.terms, profile.spellings))
        if full:
            self._priorities.remove(heapq.heappop(self.examples).priority)
        return True

    def weighted(self) -> tuple[list[Example], NDArray[np.float64]]:
        """The examples in a fixed order, and how many texts each stands for, relative to the others."""
        examples = sorted(self.examples)
        boosts = 1 + _PULL_BOOST * np.abs([example.pull for example in examples])
        lowest = examples[0].priority if len(examples) >= self._size else 1
        weights = np.maximum(1, lowest / boosts)
        return examples, weights / weights.mean()

    def spellings(self) -> dict[int, str]:
        """The commonest spelling of each word, by its id."""
        uses: Counter[tuple[int, str]] = Counter()
        for example in sorted(self.examples):
            ids = np.frombuffer(example.terms, TERM)["id"].tolist()
            uses.update(zip(ids, example.spellings.split(" "), strict=False))
        return dict(word for word, _ in reversed(uses.most_common()))
