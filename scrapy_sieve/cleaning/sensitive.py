"""Counts the user's sensitive words by category, and holds the counts to their limits."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ..config import Config
from ..text.analysis import Words
from ..text.phrases import PhraseFinder
from ..text.wordlists import read_words
from .categories import read_category


class Finding(NamedTuple):
    drop: bool
    scores: dict[str, float]
    """The limit of a score `x`, if it has one, stands under `x_limit`."""
    words: dict[str, float]
    """Each word found, as it was listed, and how often."""


class SensitiveWords:
    def __init__(self, config: Config) -> None:
        self._categories = [read_category(name, given) for name, given in config.sensitive_words.items()]
        self._max_share = config.sensitive_max_share
        self._listed = [word for category in self._categories for word in category.words]
        sizes = [len(category.words) for category in self._categories]
        self._category_of = np.arange(len(sizes)).repeat(sizes)
        self._finder = PhraseFinder(self._listed)
        allowed = list(config.sensitive_allowed)
        for path in config.sensitive_allowed_files:
            allowed += read_words(path, "SIEVE_SENSITIVE_ALLOWED_FILES")
        self._allowed = PhraseFinder(allowed, inside_chinese_words=True) if allowed else None

    def scan(self, words: Words) -> list[Finding | None]:
        """One answer for each text of the batch: None where it has no sensitive word."""
        hits = self._finder.find(words)
        if self._allowed and len(hits.texts):
            hits = hits.outside(self._allowed.find(words))
        hits = hits.longest(self._category_of[hits.phrases])
        counts: dict[int, Counter[tuple[int, int]]] = {}
        categories = self._category_of[hits.phrases].tolist()
        for text, category, phrase in zip(
            hits.texts.tolist(), categories, hits.phrases.tolist(), strict=True
        ):
            counts.setdefault(text, Counter())[category, phrase] += 1
        sizes = np.diff(words.bounds).tolist()
        return [
            self._judge(counts[text], size) if text in counts else None for text, size in enumerate(sizes)
        ]

    def _judge(self, counts: Counter[tuple[int, int]], size: int) -> Finding:
        totals: Counter[int] = Counter()
        found: dict[str, float] = {}
        for (number, phrase), count in counts.most_common():
            totals[number] += count
            found.setdefault(self._listed[phrase], count)
        size = max(size, 1)
        weighted = sum(self._categories[number].weight * count for number, count in totals.items())
        measured: list[tuple[str, float, float | None]] = [
            ("sensitive_share", weighted / size, self._max_share)
        ]
        for number, count in totals.items():
            category = self._categories[number]
            measured.append((f"sensitive_{category.name}_share", count / size, category.max_share))
            measured.append((f"sensitive_{category.name}_count", count, category.max_count))
        scores: dict[str, float] = {}
        for name, value, limit in measured:
            scores[name] = round(value, 4)
            if limit is not None:
                scores[f"{name}_limit"] = limit
        return Finding(
            any(limit is not None and value > limit for _, value, limit in measured), scores, found
        )
