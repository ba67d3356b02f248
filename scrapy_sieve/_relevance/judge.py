"""Scores profiles against every topic, and learns from them as they pass."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from .._text.analysis import Analyser
from .._text.cache import digest
from ..config import Config
from ..config._relevance import UNNAMED
from ..config._topics import BORDER, MENTION, Topic, WordTables
from .learner import NO_SEED, SAMPLE_SIZE, Learner, dump_samples, load_samples, sample_key, stated
from .profiles import Cues, Profile, Profiler, Seeds, is_learnt
from .sample import Sample
from .tables import Tables, seed_lift
from .terms import TERM
from .vectors import Floats, WordRows, meaning

_CORPUS_SAMPLE_SIZE, _CORPUS_PASSES = 20_000, 4
_UNLEARNT_SEED_WEIGHT = 1.5
_MOST_FROM_TABLES = 4.0  # so that the user's own words can always overrule them
_BY_LIKENESS, _LEAST_LIKENESS, _PULL_AS_LIKENESS = 14, 0.21, 0.3  # how to judge before tables are learnt
_RARE_LIKENESS, _RARE_SEED = 0.15, 8  # with rare seeds, more likeness is asked for, and any seed will do
_MOST_FROM_CONTEXT = 2.0  # to the score of a name
_FEWEST_WORDS = 3
_FAINT = -3.0  # log-odds under which a topic that does not take an article is left out of its scores
_WORDS_SHOWN = 6
_UNKNOWN_WORDS = "too few of their words are known"


class Relevance(NamedTuple):
    keep: bool
    scores: dict[str, float]
    """Holds "relevance", and "relevance_limit" if enough was known to judge the article."""
    words: dict[str, float]
    topics: dict[str, float]
    """The score of each named topic that takes it."""
    unjudged: str | None
    """Why it is kept although no topic could rule on it."""
    taken_by: tuple[str, ...]
    nearest: str | None


class _Score(NamedTuple):
    topic: str
    value: float
    limit: float
    doubt: str | None = None
    """Why the topic cannot judge the article, and so lets it pass."""

    @property
    def takes(self) -> bool:
        return self.value > max(self.limit, BORDER) if self.doubt else self.value >= self.limit

    def rank(self) -> tuple[bool, bool, float]:
        return self.takes, self.doubt is not None, self.value - self.limit


class _Panel:
    """One language's tables for all learnt topics side by side, so that one look-up serves them all."""

    def __init__(self, learnt: list[Tables | str], directions: Floats, limits: list[float]) -> None:
        self.doubts = [each if isinstance(each, str) else None for each in learnt]
        self.tables = [Tables(likeness_weight=0) if isinstance(each, str) else each for each in learnt]
        self.words = WordRows.of([(each.ids, each.weights) for each in self.tables])
        trust, rarity = np.array([(t.likeness_weight, t.rarity) for t in self.tables], np.float32).T
        self.directions = directions * (_BY_LIKENESS * trust)
        self.offsets = -_BY_LIKENESS * trust * (_LEAST_LIKENESS + _RARE_LIKENESS * rarity)
        # The odds from which a topic must have its say even on an article that has none of its cues.
        self.floors = np.array([min(_FAINT, _odds(limit) - 0.1) for limit in limits], np.float32)
        self.floors[[doubt is not None for doubt in self.doubts]] = -np.inf


class _Lookup(NamedTuple):
    """One article against one panel."""

    panel: _Panel
    values: Floats
    rows: Floats
    odds: Floats
    """By topic, from the article's words and meaning alone."""
    is_known: bool


class Judge:
    """Uses a topic file's tables for the languages that it has, and learns tables for the others."""

    def __init__(
        self, config: Config, analyser: Analyser, load: Callable[[str], bytes | None] = lambda key: None
    ) -> None:
        self._config, self._analyser, self._topics = config, analyser, config.all_topics
        self.profiler = Profiler(config, analyser)
        # Numbered by what they state, so that a new name or order keeps what was learnt.
        learnt = [name for name, topic in self._topics.items() if is_learnt(topic)]
        self._names = sorted(learnt, key=lambda name: stated(self._topics[name]))
        self._numbers = {name: number for number, name in enumerate(self._names)}
        self._learnt = [self._topics[name] for name in self._names]
        self.key = sample_key(self._learnt, config, analyser.signature)
        """Where the store keeps what `dump` gives."""
        self._learners = load_samples(load, self.key, self._learnt, config) if learnt else {}
        self._panels: dict[str, _Panel] = {}
        self._changed = False
        unnamed = self._topics.get(UNNAMED, Topic())
        self._unnamed_id = "#" + digest(
            sorted(unnamed.names + unnamed.seed_words) or config.topic or sorted(unnamed.related_words)
        )

    def judge(self, profile: Profile) -> Relevance:
        vector = self._meaning(profile)
        lookup = self._look_up(profile, vector)
        scores = self._scores(profile, lookup)
        if lookup and vector is not None and self._learns(profile.language):
            self._changed |= self._learners[profile.language].watch(
                self._pulls(profile), profile.terms, vector
            )
        nearest = self._nearest(scores)
        if not scores:
            limit = min(topic.limit for topic in self._topics.values())
            figures = {"relevance": 0.0, "relevance_limit": limit or MENTION}
            return Relevance(False, figures, {}, {}, None, (), nearest)
        best = max(scores, key=_Score.rank)
        figures = _figures("relevance", best)
        if self._config.topics:
            for score in scores:
                figures |= _figures(f"relevance:{score.topic}", score)
        return Relevance(
            best.takes or best.doubt is not None,
            figures,
            self._words(best.topic, profile, lookup),
            {score.topic: score.value for score in scores if score.takes and score.topic != UNNAMED},
            None if best.takes else best.doubt,
            tuple(s.topic or self._unnamed_id for s in scores if s.takes or (s.doubt and not s.topic)),
            nearest,
        )

    def _nearest(self, scores: list[_Score]) -> str | None:
        named = [score for score in scores if score.topic != UNNAMED and score.value]
        if named:
            return max(named, key=lambda score: score.value - score.limit).topic
        return next(iter(self._config.topics), None)

    def rate(self, profile: Profile) -> float:
        """From 0 to 1, where 0.5 is the threshold or means that nothing is known. Learns nothing."""
        scores = self._scores(profile, self._look_up(profile, self._meaning(profile)))
        return max(map(_rating, scores), default=0.0 if profile.size > _FEWEST_WORDS else BORDER)

    def dump(self) -> bytes | None:
        """What was learnt, for the store; None if that has not changed since the last dump."""
        changed, self._changed = self._changed, False
        return dump_samples(self._learners) if changed else None

    def learn_corpus(self, profiles: Iterable[Profile]) -> dict[str, dict[str, WordTables | str]]:
        """By topic and language: the tables from a whole corpus, or why there are none."""
        learners: dict[str, Learner] = {}
        for profile in profiles:
            if (vector := self._meaning(profile)) is not None:
                if profile.language not in learners:
                    learners[profile.language] = Learner(Sample(_CORPUS_SAMPLE_SIZE))
                learners[profile.language].watch(
                    self._pulls(profile), profile.terms, vector, profile.spellings
                )
        result: dict[str, dict[str, WordTables | str]] = {name: {} for name in self._names}
        for language, own in sorted(learners.items()):
            spellings = own.sample.spellings()
            learnt = own.learn(self._seeds(language), self._config, _CORPUS_PASSES)
            for name, tables in zip(self._names, learnt, strict=True):
                if not isinstance(tables, str) and not len(tables.ids):
                    tables = NO_SEED
                result[name][language] = tables if isinstance(tables, str) else tables.spelt(spellings)
        return result

    def _meaning(self, profile: Profile) -> Floats | None:
        return meaning(np.frombuffer(profile.terms, TERM), profile.language) if self._names else None

    def _pulls(self, profile: Profile) -> dict[int, float]:
        numbers = self._numbers
        return {
            numbers[name]: cues.pull for name, cues in profile.cues.items() if name in numbers and cues.pull
        }

    def _learns(self, language: str) -> bool:
        return language in self._learners

    def _look_up(self, profile: Profile, vector: Floats | None) -> _Lookup | None:
        if vector is None:
            return None
        language = profile.language
        if language not in self._panels or (self._learns(language) and self._learners[language].is_due):
            self._panels[language] = self._panel(language)
        panel = self._panels[language]
        values, rows = panel.words.look_up(np.frombuffer(profile.terms, TERM))
        odds = np.minimum(np.maximum(values @ rows, -_MOST_FROM_TABLES), _MOST_FROM_TABLES)
        is_known = np.count_nonzero(values) >= _FEWEST_WORDS or (
            len(values) >= _FEWEST_WORDS and vector.any()
        )
        if is_known:
            odds += vector @ panel.directions + panel.offsets
        return _Lookup(panel, values, rows, odds, bool(is_known))

    def _panel(self, language: str) -> _Panel:
        given = {
            number: Tables.of(listed, self._analyser)
            for number, topic in enumerate(self._learnt)
            if (listed := topic.tables.get(language)) and (listed.related or listed.unrelated)
        }
        seeds = self._seeds(language)
        tables: dict[int, Tables | str] = dict(given)
        if lacking := {number: each for number, each in seeds.items() if number not in given}:
            learner = self._learners.setdefault(language, Learner(Sample(SAMPLE_SIZE)))
            tables.update(zip(lacking, learner.learn(lacking, self._config), strict=True))
        else:
            self._learners.pop(language, None)
        directions = np.column_stack([each.direction for each in seeds.values()])
        limits = [math.inf if topic.names else topic.limit for topic in self._learnt]
        return _Panel([tables[number] for number in seeds], directions, limits)

    def _seeds(self, language: str) -> dict[int, Seeds]:
        return {number: self.profiler.seeds(name, language) for number, name in enumerate(self._names)}

    def _scores(self, profile: Profile, lookup: _Lookup | None) -> list[_Score]:
        """Those of the topics that come anywhere near the article, and at least of the nearest learnt one."""
        names = list(profile.cues)
        if lookup:
            near = (lookup.odds >= lookup.panel.floors) | (not lookup.is_known)
            numbers = near.nonzero()[0].tolist() or [int(lookup.odds.argmax())]
            names += [name for number in numbers if (name := self._names[number]) not in profile.cues]
        scores = []
        for name in names:
            topic, cues = self._topics[name], profile.cues.get(name, _NO_CUES)
            if not topic.names:
                assert lookup
                scores.append(self._by_subject(name, cues, lookup))
            elif cues.prominence:
                scores.append(_Score(name, self._by_name(name, cues, lookup), topic.limit))
        return scores

    def _by_subject(self, name: str, cues: Cues, lookup: _Lookup) -> _Score:
        number, limit = self._numbers[name], self._topics[name].limit
        if cues.insists and not cues.is_other_meaning:
            return _Score(name, 1.0, limit)
        doubt = lookup.panel.doubts[number] or (None if lookup.is_known else _UNKNOWN_WORDS)
        odds = _seed_move(cues, lookup.panel.tables[number], doubt) + sum(cues.hints.values())
        if cues.pull < 0 and doubt:  # the user's own words can drop an article at any time
            return _Score(name, _score(odds), limit)
        return _Score(name, _score(odds + lookup.odds.item(number)), limit, doubt)

    def _by_name(self, name: str, cues: Cues, lookup: _Lookup | None) -> float:
        assert cues.prominence
        hints = sum(cues.hints.values())
        if cues.is_other_meaning:
            return round(MENTION * _score(hints), 4)
        context = hints + sum(cues.seeds.values())
        if lookup and (number := self._numbers.get(name)) is not None and not lookup.panel.doubts[number]:
            context += lookup.odds.item(number)
        context = max(-_MOST_FROM_CONTEXT, min(_MOST_FROM_CONTEXT, context))
        # A mention scores from MENTION to 1, and BORDER stands for even odds that it is about the name.
        chance = _score(cues.prominence.odds() + cues.doubt + context)
        return max(chance, round(MENTION + chance * (BORDER - MENTION) / BORDER, 4))

    def _words(self, name: str, profile: Profile, lookup: _Lookup | None) -> dict[str, float]:
        """The words that moved a topic's score most."""
        cues = profile.cues.get(name, _NO_CUES)
        words = dict(cues.hints)
        if lookup and (number := self._numbers.get(name)) is not None:
            move = _seed_move(cues, lookup.panel.tables[number], lookup.panel.doubts[number])
            words |= {seed: move * share / sum(cues.seeds.values()) for seed, share in cues.seeds.items()}
            moves, spellings = lookup.values * lookup.rows[:, number], profile.spellings.split(" ")
            for term in np.abs(moves).argsort()[-_WORDS_SHOWN:].tolist():
                words[spellings[term]] = words.get(spellings[term], 0) + moves.item(term)
        strongest = sorted(words.items(), key=lambda entry: -abs(entry[1]))
        if cues.prominence:
            strongest[:0] = [(found, max(cues.prominence.odds(), 0.01)) for found in cues.names]
        return {word: round(move, 2) for word, move in strongest[:_WORDS_SHOWN] if move}


_NO_CUES = Cues()


def _seed_move(cues: Cues, tables: Tables, doubt: str | None) -> float:
    if (pull := cues.pull) <= 0:
        return 0.0
    if doubt:
        return float(_UNLEARNT_SEED_WEIGHT * seed_lift(pull))
    by_likeness = tables.likeness_weight * _BY_LIKENESS * _PULL_AS_LIKENESS * pull
    return float(tables.seed_weight * seed_lift(pull) + by_likeness + _RARE_SEED * tables.rarity)


def _figures(name: str, score: _Score) -> dict[str, float]:
    return {name: score.value} if score.doubt else {name: score.value, f"{name}_limit": score.limit}


def _rating(score: _Score) -> float:
    if score.doubt:
        return score.value
    if score.value < score.limit:
        return BORDER * score.value / score.limit
    return BORDER + BORDER * (score.value - score.limit) / (1 - score.limit or 1)


def _score(odds: float) -> float:
    return round(0.5 + 0.5 * math.tanh(odds / 2), 4)


def _odds(score: float) -> float:
    return -math.inf if score <= 0 else math.inf if score >= 1 else math.log(score / (1 - score))
