"""A bounded sample of the articles seen so far, which is all that tables are learnt from."""

import heapq
import io
import logging
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from .._text.arrays import bounds_of
from ..config._topics import LANGUAGES
from .terms import TERM
from .vectors import Floats, meaning

VERSION = 2
"""Raise it when an article gets other terms or seed scores. Stored samples are then begun afresh."""
SAMPLE_SIZE = 3000
_FEWEST_TERMS = 4
_SEED_GROWTH, _FEWEST_NEW = 0.4, 4

logger = logging.getLogger(__name__)


class Example(NamedTuple):
    priority: int
    seed_scores: dict[int, float]
    """By the topic's number, for the topics of whose words the article has any."""
    terms: bytes
    meaning: Floats
    spellings: str = ""


class Sample:
    """Keeps the articles whose words have the highest checksums.

    So order does not matter, a crawl that goes section by section forgets no section, and an article met
    again on every run counts once.
    """

    def __init__(self, size: int, examples: Iterable[Example] = ()) -> None:
        self._size = size
        self.examples = sorted(examples)
        self._priorities = {example.priority for example in self.examples}
        self.mark_learnt()

    def offer(self, seed_scores: dict[int, float], terms: bytes, vector: Floats, spellings: str = "") -> bool:
        """Add an article if it belongs in the sample, and return whether it did."""
        priority, full = zlib.crc32(terms), len(self.examples) >= self._size
        if len(terms) < _FEWEST_TERMS * TERM.itemsize or priority in self._priorities:
            return False
        if full and priority < self.examples[0].priority:
            return False
        self._priorities.add(priority)
        heapq.heappush(self.examples, Example(priority, seed_scores, terms, vector, spellings))
        if full:
            self._priorities.remove(heapq.heappop(self.examples).priority)
        self._new += 1
        self._seeds_due -= sum(map(abs, seed_scores.values()))
        return True

    @property
    def is_due(self) -> bool:
        """Whether to learn again. Seeds outgrow the sample when a crawl reaches a topic's section."""
        return self._new >= self._examples_due or (self._new >= _FEWEST_NEW and self._seeds_due <= 0)

    def mark_learnt(self, topics: int = 1) -> None:
        """Start counting towards the next time, which comes later if many topics make it costly."""
        seeds = sum(abs(score) for example in self.examples for score in example.seed_scores.values())
        self._new, self._examples_due = 0, max(len(self.examples), _FEWEST_NEW)
        self._seeds_due = max(min(_SEED_GROWTH * topics**0.5, 2) * seeds, topics**0.5)

    def spellings(self) -> dict[int, str]:
        """Return the commonest spelling of each word, by its id."""
        uses: Counter[tuple[int, str]] = Counter()
        for example in sorted(self.examples):
            ids = np.frombuffer(example.terms, TERM)["id"].tolist()
            uses.update(zip(ids, example.spellings.split(" "), strict=False))
        return dict(word for word, _ in reversed(uses.most_common()))


def dump_samples(samples: Mapping[str, Sample]) -> bytes:
    """Pack each language's sample into a zip of plain numpy arrays."""
    arrays: dict[str, Any] = {}
    for language, sample in samples.items():
        examples = sample.examples
        scores = [(row, *score) for row, each in enumerate(examples) for score in each.seed_scores.items()]
        arrays[f"{language}.bounds"] = bounds_of([len(each.terms) for each in examples])
        arrays[f"{language}.seed_scores"] = np.array(scores, float).reshape(-1, 3)
        arrays[f"{language}.terms"] = np.frombuffer(b"".join(each.terms for each in examples), np.uint8)
    np.savez(file := io.BytesIO(), **arrays)
    return file.getvalue()


def load_samples(saved: bytes | None) -> dict[str, Sample]:
    """Unpack what `dump_samples` made. Damaged samples are reported and begun afresh."""
    if not saved:
        return {}
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(saved), allow_pickle=False) as arrays:
            stored = [language for language in LANGUAGES if f"{language}.terms" in arrays]
            return {language: Sample(SAMPLE_SIZE, _examples(arrays, language)) for language in stored}
    except (ValueError, LookupError, OSError, EOFError, zipfile.BadZipFile) as error:
        logger.warning("The topic in the store is unreadable (%s), so it is learnt afresh", error)
        return {}


def _examples(arrays: np.lib.npyio.NpzFile, language: str) -> list[Example]:
    packed = arrays[f"{language}.terms"].tobytes()
    parts = [packed[start:end] for start, end in pairwise(arrays[f"{language}.bounds"].tolist())]
    examples = [
        Example(zlib.crc32(part), {}, part, meaning(np.frombuffer(part, TERM), language)) for part in parts
    ]
    for row, topic, score in arrays[f"{language}.seed_scores"].tolist():
        examples[int(row)].seed_scores[int(topic)] = score
    return examples
