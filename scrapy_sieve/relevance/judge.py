"""Scores profiles against the topic, and learns from them as they pass."""

import math
from typing import NamedTuple

import numpy as np

from ..config import Config
from ..text.analysis import Analyser
from .learner import SAMPLE_SIZE, Learner
from .profiles import Profile
from .sample import Sample
from .state import dump_learners, load_learners
from .tables import Tables, seed_lift
from .terms import TERM
from .topic import Topic

_BORDER = 0.5
_UNLEARNT_SEED_WEIGHT = 1.5
_MOST_FROM_TABLES = 4.0  # so that the user's own words can always overrule them
_FEWEST_KNOWN_WORDS = 3
_WORDS_SHOWN = 6


class Relevance(NamedTuple):
    keep: bool
    scores: dict[str, float]
    """Holds "relevance", and "relevance_limit" if enough was known to judge the text."""
    words: dict[str, float]


class Judge:
    """Uses the topic file's tables for the languages that it has, and learns tables for the others."""

    def __init__(self, config: Config, analyser: Analyser, saved: bytes | None = None) -> None:
        self._config = config
        self._limit = _BORDER if config.relevance_threshold is None else config.relevance_threshold
        self._given = {
            language: Tables.of(listed, analyser)
            for language, listed in Topic.of(config).tables.items()
            if listed.related or listed.unrelated
        }
        self._learners = load_learners(saved) if saved else {}
        self._changed = False

    def judge(self, profile: Profile) -> Relevance:
        score, informed, words = self._score(profile)
        if profile.language not in self._given:
            if profile.language not in self._learners:
                self._learners[profile.language] = Learner(Sample(SAMPLE_SIZE))
            self._changed |= self._learners[profile.language].watch(profile, self._config)
        if not informed:
            return Relevance(True, {"relevance": score}, words)
        return Relevance(score >= self._limit, {"relevance": score, "relevance_limit": self._limit}, words)

    def rate(self, profile: Profile) -> float:
        """From 0 to 1, where 0.5 is the threshold or means that nothing is known. Learns nothing."""
        score, informed, _ = self._score(profile)
        if not informed:
            return score
        if score < self._limit:
            return _BORDER * score / self._limit
        return _BORDER + _BORDER * (score - self._limit) / (1 - self._limit or 1)

    def dump(self) -> bytes | None:
        """What was learnt, for the store; None if that has not changed since the last dump."""
        changed, self._changed = self._changed, False
        return dump_learners(self._learners) if changed else None

    def _score(self, profile: Profile) -> tuple[float, bool, dict[str, float]]:
        """The relevance, whether enough is known to act on it, and the words that moved it most."""
        learner = self._learners.get(profile.language)
        tables = self._given.get(profile.language) or (learner.tables if learner else None)
        pull = profile.pull
        seed_move = seed_lift(pull) * (tables.seed_weight if tables else _UNLEARNT_SEED_WEIGHT)
        total = seed_move + sum(profile.hints.values())
        seed_density = sum(profile.seeds.values())
        words = {seed: seed_move * density / seed_density for seed, density in profile.seeds.items()}
        words.update(profile.hints)
        if tables:
            moves = tables.moves(np.frombuffer(profile.terms, TERM))
            total += max(-_MOST_FROM_TABLES, min(_MOST_FROM_TABLES, float(moves.sum())))
            informed = pull < 0 or int(np.count_nonzero(moves)) >= _FEWEST_KNOWN_WORDS
            spellings = profile.spellings.split(" ")
            for term in np.abs(moves).argsort()[-_WORDS_SHOWN:].tolist():
                words[spellings[term]] = words.get(spellings[term], 0) + moves.item(term)
        else:
            informed = pull < 0
            total = total if informed else max(total, seed_move)
        strongest = sorted(words.items(), key=lambda entry: -abs(entry[1]))[:_WORDS_SHOWN]
        score = round(0.5 + 0.5 * math.tanh(total / 2), 4)
        return score, informed, {word: round(move, 2) for word, move in strongest if move}
