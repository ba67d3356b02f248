"""Scores profiles against every topic, and learns from them as they pass."""

import math
from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from .._text.analysis import Analyser
from .._text.cache import digest
from ..config import Config
from ..config._relevance import UNNAMED
from ..config._topics import BORDER, MENTION, Topic, WordTables
from .profiles import Cues, Profile, Profiler, is_learnt
from .sample import SAMPLE_SIZE, VERSION, Sample, dump_samples, load_samples
from .tables import TableMaker, Tables
from .terms import TERM
from .vectors import Floats, WordRows, meaning, word_vectors

TOO_FEW_ARTICLES = "too few articles have been seen to learn the topic from"
NO_SEED = "too few articles in the language have a seed word"

_CORPUS_SAMPLE_SIZE = 6000
_FEWEST_EXAMPLES, _FEWEST_SEEDED = 8, 5
_PATIENCE = 100  # examples for which seeds of unknown meaning are waited for
_NEAR_LIKENESS, _BY_LIKENESS = 0.2, 14
_LIKENESS_BY_EXAMPLE = 0.01  # the more examples, the nearer an article must be to pass unjudged
_RECENT, _STRAY_SHARE = 20, 0.15  # a language of fewer of the last articles is no part of the crawl
_MOST_ODDS = 6.0  # so that the user's own words can always overrule what was learnt
_MOST_FROM_CONTEXT = 2.0  # to the score of a name
_FEWEST_WORDS = 3
_FAINT = -3.0  # log-odds under which a topic that does not take an article is left out of its scores
_WORDS_SHOWN = 6
_SAMPLE_SETTINGS = ("clause_marks", "character_blacklist", "min_clause_length", "relevance_pos", "key_roles")
_LISTS = ("seed_words", "related_words", "unrelated_words", "related_samples", "unrelated_samples")
_NO_CUES = Cues()


class Relevance(NamedTuple):
    """The judge's part of a `Screening`, which explains the fields."""

    keep: bool
    scores: dict[str, float]
    words: dict[str, float]
    topics: dict[str, float]
    unjudged: str | None
    taken_by: tuple[str, ...]
    nearest: str | None


class _Score(NamedTuple):
    topic: str
    value: float
    limit: float
    doubt: str | None = None
    """Why the topic lets the article pass whatever it scores."""

    @property
    def takes(self) -> bool:
        return self.value >= self.limit

    def rank(self) -> tuple[bool, bool, float]:
        return self.takes, self.doubt is not None, self.value - self.limit


class _Panel:
    """One language's tables for all learnt topics side by side, so that one look-up serves them all."""

    def __init__(
        self, tables: list[Tables], doubts: list[str | None], sizes: list[float], directions: Floats
    ) -> None:
        self.tables, self.doubts, self.directions = tables, doubts, directions
        self.likeness_limits = _NEAR_LIKENESS + _LIKENESS_BY_EXAMPLE * np.array(sizes)
        """From which an article passes, since the sample may not have met the topic yet."""
        self.doubtful = np.array(list(map(bool, doubts)))
        self.words = WordRows.of([(each.ids, each.weights) for each in tables])
        self.likeness_weights, self.biases = np.array([(t.likeness_weight, t.bias) for t in tables]).T


class _Lookup(NamedTuple):
    """One article against one panel."""

    panel: _Panel
    vector: Floats
    values: Floats
    rows: Floats
    likeness: Floats
    odds: Floats
    """By topic, from all but the user's own words."""

    def odds_with_seeds(self, topic: int, cues: Cues) -> float:
        return float(self.odds.item(topic) + self.panel.tables[topic].seed_weight * cues.seed_score)


class Judge:
    """Uses a topic file's tables for the languages that it has, and learns tables for the others."""

    def __init__(
        self, config: Config, analyser: Analyser, load: Callable[[str], bytes | None] = lambda key: None
    ) -> None:
        self._config, self._analyser, self._topics = config, analyser, config.all_topics
        self.profiler = Profiler(config, analyser)
        # Numbered by what they state, so that a new name or order keeps what was learnt.
        learnt = sorted((_stated(topic), name) for name, topic in self._topics.items() if is_learnt(topic))
        self._names = [name for _, name in learnt]
        self._numbers = {name: number for number, name in enumerate(self._names)}
        self._one_word_topics = {name for stated, name in learnt if sum(map(len, stated)) == 1}
        self._floors = np.array([min(_FAINT, _odds(self._topics[name].limit) - 0.1) for name in self._names])
        settings = [getattr(config, name) for name in _SAMPLE_SETTINGS]
        self.key = digest(VERSION, analyser.signature, [stated for stated, _ in learnt], settings)
        """Where the store keeps what `dump` gives."""
        self._samples = load_samples(load(self.key)) if learnt else {}
        self._panels: dict[str, _Panel] = {}
        self._recent: deque[str] = deque(maxlen=_RECENT)
        self._changed = False
        self._least_limit = min(topic.limit for topic in self._topics.values()) or MENTION
        unnamed = self._topics.get(UNNAMED, Topic())
        marks = sorted(unnamed.names + unnamed.seed_words) or config.topic or sorted(unnamed.related_words)
        self._unnamed_id = f"#{digest(marks)}"

    def judge(self, profile: Profile) -> Relevance:
        """Score an article, and then add it to the sample."""
        self._recent.append(profile.language)
        lookup = self._look_up(profile)
        scores = self._scores(profile, lookup)
        if lookup and (sample := self._samples.get(profile.language)):
            self._changed |= sample.offer(self._seed_scores(profile), profile.terms, lookup.vector)
        named = [score for score in scores if score.topic != UNNAMED]
        closest = max(named, key=lambda score: score.value - score.limit, default=None)
        nearest = closest.topic if closest else next(iter(self._config.topics), None)
        if not scores:
            figures = {"relevance": 0.0, "relevance_limit": self._least_limit}
            return Relevance(False, figures, {}, {}, None, (), nearest)
        best = max(scores, key=_Score.rank)
        figures = _figures("relevance", best)
        for score in scores if self._config.topics else ():
            figures |= _figures(f"relevance:{score.topic}", score)
        return Relevance(
            best.takes or best.doubt is not None,
            figures,
            self._words(best.topic, profile, lookup),
            {score.topic: score.value for score in named if score.takes},
            best.doubt,
            tuple(s.topic or self._unnamed_id for s in scores if s.takes or (s.doubt and not s.topic)),
            nearest,
        )

    def rate(self, profile: Profile) -> float:
        """Rate a link's text from 0 to 1, where 0.5 is the threshold or means that nothing is known."""
        lookup = self._look_up(profile)
        says_little = len(lookup.values) < 2 if lookup else profile.size <= _FEWEST_WORDS
        if says_little and not profile.cues:
            return BORDER
        # A few words cannot be dense in seeds, so their meaning is enough.
        alike = _score(_BY_LIKENESS * (float(lookup.likeness.max()) - _NEAR_LIKENESS)) if lookup else 0.0
        return max([alike, *map(_rating, self._scores(profile, lookup))])

    def dump(self) -> bytes | None:
        """Return what was learnt, for the store, or None if that has not changed since the last dump."""
        changed, self._changed = self._changed, False
        return dump_samples(self._samples) if changed else None

    def learn_corpus(self, profiles: Iterable[Profile]) -> dict[str, dict[str, WordTables | str]]:
        """Return by topic and language the tables from a whole corpus, or why there are none."""
        samples: dict[str, Sample] = {}
        for profile in profiles:
            if profile.language not in samples:
                samples[profile.language] = Sample(_CORPUS_SAMPLE_SIZE)
            vector = meaning(np.frombuffer(profile.terms, TERM), profile.language)
            samples[profile.language].offer(
                self._seed_scores(profile), profile.terms, vector, profile.spellings
            )
        result: dict[str, dict[str, WordTables | str]] = {name: {} for name in self._names}
        for language, sample in sorted(samples.items()):
            maker = TableMaker(sample.examples, word_vectors(language), self._config)
            spellings = sample.spellings()
            for number, name in enumerate(self._names):
                tables = maker.tables(number, self.profiler.seeds(name, language))
                doubt = self._doubt(number, language, sample) or (not _seeded(number, sample) and NO_SEED)
                result[name][language] = doubt or tables.spelt(spellings)
        return result

    def _seed_scores(self, profile: Profile) -> dict[int, float]:
        return {self._numbers[n]: cues.seed_score for n, cues in profile.cues.items() if n in self._numbers}

    def _look_up(self, profile: Profile) -> _Lookup | None:
        if not self._names:
            return None
        language, terms = profile.language, np.frombuffer(profile.terms, TERM)
        if language not in self._panels or (language in self._samples and self._samples[language].is_due):
            self._panels[language] = self._panel(language)
        panel, vector = self._panels[language], meaning(terms, language)
        values, rows = panel.words.look_up(terms)
        likeness = vector @ panel.directions
        odds = values @ rows + likeness * panel.likeness_weights + panel.biases
        return _Lookup(panel, vector, values, rows, likeness, odds)

    def _panel(self, language: str) -> _Panel:
        seeds = [self.profiler.seeds(name, language) for name in self._names]
        tables, doubts, sizes, maker = [], list[str | None](), [], None
        for number, name in enumerate(self._names):
            listed = self._topics[name].tables.get(language)
            if listed and (listed.related or listed.unrelated):
                tables.append(Tables.of(listed, self._analyser))
                doubts.append(None)
                sizes.append(math.inf)
                continue
            sample = self._samples.setdefault(language, Sample(SAMPLE_SIZE))
            maker = maker or TableMaker(sample.examples, word_vectors(language), self._config)
            tables.append(maker.tables(number, seeds[number]))
            doubts.append(self._doubt(number, language, sample))
            sizes.append(len(sample.examples))
        if language in self._samples:
            self._samples[language].mark_learnt(len(self._names))
        return _Panel(tables, doubts, sizes, np.column_stack([each.direction for each in seeds]))

    def _doubt(self, topic: int, language: str, sample: Sample) -> str | None:
        """Return why the sample is not enough to drop articles by, if it is not."""
        seeds, count = self.profiler.seeds(self._names[topic], language), len(sample.examples)
        if seeds.speak_it and seeds.direction.any():
            return TOO_FEW_ARTICLES if count < _FEWEST_EXAMPLES else None
        is_ready = (seeds.speak_it and count >= _PATIENCE) or _seeded(topic, sample) >= _FEWEST_SEEDED
        return None if is_ready else NO_SEED

    def _scores(self, profile: Profile, lookup: _Lookup | None) -> list[_Score]:
        """Score the topics that come anywhere near the article, and at least the nearest learnt one."""
        names = list(profile.cues)
        if lookup:
            may_pass = lookup.panel.doubtful | (lookup.likeness >= lookup.panel.likeness_limits)
            near = (may_pass | (lookup.odds >= self._floors)).nonzero()[0].tolist()
            numbers = near or [int(lookup.odds.argmax())]
            names += [name for number in numbers if (name := self._names[number]) not in profile.cues]
        scores = []
        for name in names:
            topic, cues = self._topics[name], profile.cues.get(name, _NO_CUES)
            if not topic.names:
                assert lookup
                scores.append(self._by_subject(name, cues, lookup, profile.language))
            elif cues.prominence:
                scores.append(_Score(name, self._by_name(name, cues, lookup), topic.limit))
        return scores

    def _by_subject(self, name: str, cues: Cues, lookup: _Lookup, language: str) -> _Score:
        number, topic = self._numbers[name], self._topics[name]
        odds = lookup.odds_with_seeds(number, cues)
        odds = max(-_MOST_ODDS, min(_MOST_ODDS, odds)) + sum(cues.hints.values())
        if cues.is_other_meaning:
            return _Score(name, _score(odds), topic.limit)
        if cues.seeds and name in self._one_word_topics:  # no other word could confirm a lone seed
            odds = max(odds, 0)
        score = _Score(name, 1.0 if cues.is_headline_subject else _score(odds), topic.limit)
        doubt = lookup.panel.doubts[number]
        if doubt == NO_SEED:
            passes = self._recent.count(language) >= _STRAY_SHARE * len(self._recent)
        else:
            passes = lookup.likeness[number] >= lookup.panel.likeness_limits[number]
        if (passes or (doubt and cues.seeds)) and not score.takes:
            return score._replace(doubt=doubt or TOO_FEW_ARTICLES)
        return score

    def _by_name(self, name: str, cues: Cues, lookup: _Lookup | None) -> float:
        assert cues.prominence
        hints = sum(cues.hints.values())
        if cues.is_other_meaning:
            return round(MENTION * _score(hints), 4)
        context = hints + sum(cues.seeds.values())
        if lookup and (number := self._numbers.get(name)) is not None and not lookup.panel.doubts[number]:
            context += lookup.odds_with_seeds(number, cues)
        context = max(-_MOST_FROM_CONTEXT, min(_MOST_FROM_CONTEXT, context))
        # A mention scores from MENTION to 1, and BORDER stands for even odds that it is about the name.
        chance = _score(cues.prominence.odds() + cues.doubt + context)
        return max(chance, round(MENTION + chance * (BORDER - MENTION) / BORDER, 4))

    def _words(self, name: str, profile: Profile, lookup: _Lookup | None) -> dict[str, float]:
        """Return the words that moved a topic's score most."""
        cues = profile.cues.get(name, _NO_CUES)
        words = dict(cues.hints)
        if lookup and (number := self._numbers.get(name)) is not None:
            move = lookup.panel.tables[number].seed_weight * max(cues.seed_score, 0)
            words |= {seed: move * share / sum(cues.seeds.values()) for seed, share in cues.seeds.items()}
            moves, spellings = lookup.values * lookup.rows[:, number], profile.spellings.split(" ")
            for term in np.abs(moves).argsort()[-_WORDS_SHOWN:].tolist():
                words[spellings[term]] = words.get(spellings[term], 0) + moves.item(term)
        strongest = sorted(words.items(), key=lambda entry: -abs(entry[1]))
        if cues.prominence:
            strongest[:0] = [(found, max(cues.prominence.odds(), 0.01)) for found in cues.names]
        return {word: round(move, 2) for word, move in strongest[:_WORDS_SHOWN] if move}


def _stated(topic: Topic) -> list[list[str]]:
    """Return all that decides an article's seed score."""
    return [sorted(getattr(topic, name)) for name in _LISTS]


def _seeded(topic: int, sample: Sample) -> int:
    return sum(example.seed_scores.get(topic, 0) > 0 for example in sample.examples)


def _figures(name: str, score: _Score) -> dict[str, float]:
    return {name: score.value} if score.doubt else {name: score.value, f"{name}_limit": score.limit}


def _rating(score: _Score) -> float:
    if score.doubt:
        return BORDER
    if score.value < score.limit:
        return BORDER * score.value / score.limit
    return BORDER + BORDER * (score.value - score.limit) / (1 - score.limit or 1)


def _score(odds: float) -> float:
    return round(0.5 + 0.5 * math.tanh(odds / 2), 4)


def _odds(score: float) -> float:
    return -math.inf if score <= 0 else math.inf if score >= 1 else math.log(score / (1 - score))
