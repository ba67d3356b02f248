"""Scores how far an article is on a topic that is learnt from a few seed words."""

from typing import NamedTuple

import numpy as np

from ..config import Config
from ..text.analysis import Analyser, Words
from ..text.cache import digest
from ..text.phrases import PhraseFinder

__all__ = ["Judge", "Profile", "Profiler", "Relevance", "state_key"]


class Profile(NamedTuple):
    hits: int


class Relevance(NamedTuple):
    keep: bool
    scores: dict[str, float]
    words: dict[str, float]


def state_key(config: Config, analyser: Analyser) -> str:
    return digest(sorted(config.seed_words))


class Profiler:
    def __init__(self, config: Config, analyser: Analyser) -> None:
        self._finder = PhraseFinder(config.seed_words, inside_chinese_words=True)

    def profiles(self, words: Words, titles: Words) -> list[Profile]:
        texts = np.concatenate([self._finder.find(part).texts for part in (words, titles)])
        return [Profile(hits) for hits in np.bincount(texts, minlength=len(words)).tolist()]


class Judge:
    def __init__(self, config: Config, analyser: Analyser, saved: bytes | None) -> None:
        self._limit = 0.5 if config.relevance_threshold is None else config.relevance_threshold

    def rate(self, profile: Profile) -> float:
        return 1 - 0.6 / (1 + profile.hits)

    def judge(self, profile: Profile) -> Relevance:
        score = self.rate(profile)
        return Relevance(score >= self._limit, {"relevance": score, "relevance_limit": self._limit}, {})

    def dump(self) -> bytes | None:
        return None
