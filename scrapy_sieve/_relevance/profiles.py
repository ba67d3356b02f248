"""Reduces each article to what relevance needs of it. Nothing here depends on other articles."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .._text.analysis import Analyser, Words
from .._text.arrays import Codes
from .._text.lexicon import RARE_WEIGHT
from ..config import Config
from ..config._topics import Topic
from .cues import CueFinder, Prominence, Use, density
from .languages import languages
from .terms import TERM, TITLE_COUNT, ClauseBatch, TermBatch, TermFinder, Terms, term_ids, word_ids
from .vectors import Floats, WordRows, meaning, unit

_LISTS = ("names", "seed_words", "related_words", "unrelated_words")
_HINT_WEIGHT = 2.5  # a word that the user added to set a topic right outweighs a seed
_SAMPLE_WEIGHT = 40.0
_CHANCE_OVERLAP = 0.04  # what texts on different subjects have in common
_CHANCE_LIKENESS, _LIKENESS_WEIGHT = 0.15, 8.0
_HALF_SURE_DENSITY, _SEEDS_BY_LENGTH = 2.2, 0.6
_SEED_IN_TITLE, _SEED_IN_LEAD, _LEAD_WORDS = 3, 2, 60  # what such a use counts as
_SURE_USES = 4
_OTHER_MEANING = -1.0  # one unrelated word reaches this, unless the article is very long
_SMALL_LETTERS = -6.0
_USUAL_RARITY, _USUAL_LIKENESS = 0.6, 0.3  # of seeds, for a topic that has too few to tell


@dataclass(slots=True)
class Cues:
    """What an article has of the words and samples that the user gave for one topic."""

    seeds: dict[str, float] = field(default_factory=dict)
    """The density of each seed found."""
    hints: dict[str, float] = field(default_factory=dict)
    """The same for related and unrelated words and samples. Those against the topic are negative."""
    is_headline_subject: bool = False
    """Whether a seed is in the title, and seeds stand four times in the text."""
    names: tuple[str, ...] = ()
    prominence: Prominence | None = None
    doubt: float = 0.0
    """Log-odds, at most 0, from signs of a name's other meaning that are too weak to drop the article."""

    @property
    def seed_score(self) -> float:
        """How surely seeds and hints alone put the article on the topic (1) or off it (-1)."""
        total = (sum(self.seeds.values()) + sum(self.hints.values())) / _HALF_SURE_DENSITY
        return total * abs(total) / (1 + total * total)

    @property
    def is_other_meaning(self) -> bool:
        """Whether the user's unrelated words or samples show it."""
        # Seeds beside names stand for the right meaning. Alone, they may be what has two.
        support = _HINT_WEIGHT * sum(self.seeds.values()) if self.names else 0
        return sum(self.hints.values()) + support <= _OTHER_MEANING


class Profile(NamedTuple):
    language: str
    size: int
    cues: dict[str, Cues]
    """By name, for the topics of which it has any."""
    terms: bytes = b""
    """An array of `terms.TERM`. Empty if no topic is learnt."""
    spellings: str = ""


class Seeds(NamedTuple):
    """What a topic's own words tell in one language, before any article is read."""

    direction: Floats
    """The meaning of what the user said for the topic, less that of what they said against it."""
    speak_it: bool
    measures: dict[str, float]
    """How specific the seeds are. Those of a broad section are common words, and often unlike each other."""


def is_learnt(topic: Topic) -> bool:
    """Whether the topic has word tables. One of names and hints alone needs none."""
    return bool(topic.seed_words or topic.tables or not topic.names)


class Profiler:
    def __init__(self, config: Config, analyser: Analyser) -> None:
        self._topics, self._analyser = config.all_topics, analyser
        self._cues = [
            (name, kind, cue)
            for name, topic in self._topics.items()
            for kind in _LISTS
            for cue in getattr(topic, kind)
        ]
        is_name = [kind == "names" for _, kind, _ in self._cues]
        self._cue_finder = CueFinder([cue for *_, cue in self._cues], is_name, analyser)
        self._term_finder = TermFinder(config)
        self._learns = any(map(is_learnt, self._topics.values()))
        self._sampled = [n for n, t in self._topics.items() if t.related_samples or t.unrelated_samples]
        self._samples = WordRows.of([self._sample_weights(self._topics[name]) for name in self._sampled])
        self._ambiguous = {
            name: term_ids(topic.names, analyser)
            for name, topic in self._topics.items()
            if topic.names and (topic.unrelated_words or topic.unrelated_samples)
        }
        self.seeds = cache(self._seeds)

    def profiles(
        self, words: Words, titles: Words | None = None, bodies: Sequence[str] = ()
    ) -> list[Profile]:
        """Profile a batch. `bodies` are the texts as written, by which further reading is left out."""
        batch = self._term_finder.clauses(words, titles)
        sizes, uses = batch.sizes(), self._cue_finder.find(batch, bodies)
        by_topic: defaultdict[tuple[int, str], list[Use]] = defaultdict(list)
        for use in uses:
            by_topic[use.text % batch.count, self._cues[use.cue][0]].append(use)
        cues: list[dict[str, Cues]] = [{} for _ in sizes]
        for (article, name), own in by_topic.items():
            cues[article][name] = self._cues_of(own, batch, sizes[article])
        if not (
            self._learns or any(name in self._ambiguous or name in self._sampled for _, name in by_topic)
        ):
            return [Profile("", *parts) for parts in zip(sizes, cues, strict=True)]

        seeds = [use.word for use in uses if self._cues[use.cue][1] in ("seed_words", "related_words")]
        found = self._term_finder.find(batch, seeds)
        terms = [found.terms[start:end] for start, end in pairwise(found.bounds.tolist())]
        spoken = languages(batch.words, batch.count)
        if self._sampled or self._ambiguous:
            for parts in zip(cues, terms, spoken, strict=True):
                self._compare(*parts)
        if not self._learns:
            return [Profile("", *parts) for parts in zip(sizes, cues, strict=True)]
        return list(map(Profile, spoken, sizes, cues, (each.tobytes() for each in terms), found.spellings))

    def _cues_of(self, uses: list[Use], batch: ClauseBatch, size: int) -> Cues:
        by_kind: dict[str, list[Use]] = {kind: [] for kind in _LISTS}
        for use in uses:
            by_kind[self._cues[use.cue][1]].append(use)
        names, seeds, related, unrelated = by_kind.values()
        related, unrelated = _outermost(related), _outermost(unrelated)
        if names and unrelated:
            names, unrelated = _without_overlaps(names, unrelated)
        cues, bounds = Cues(), batch.words.bounds
        counts: Counter[int] = Counter()
        for use in seeds:
            in_lead = use.word - bounds.item(use.text) < _LEAD_WORDS
            counts[use.cue] += _SEED_IN_TITLE if use.text >= batch.count else _SEED_IN_LEAD if in_lead else 1
        cues.seeds = {self._cues[n][2]: density(c, size, _SEEDS_BY_LENGTH) for n, c in sorted(counts.items())}
        cues.is_headline_subject = _SURE_USES <= sum(use.text < batch.count for use in seeds) < len(seeds)
        if names and names[-1].text >= batch.count and len({use.start for use in unrelated}) == 1:
            cues.doubt, unrelated = _OTHER_MEANING, []  # one stray word does not outweigh the headline
        for sign, hints in ((1, related), (-1, unrelated)):
            counts = Counter(
                use.cue for use in hints for _ in range(TITLE_COUNT if use.text >= batch.count else 1)
            )
            cues.hints |= {
                self._cues[n][2]: sign * _HINT_WEIGHT * density(c, size) for n, c in counts.items()
            }
        cues.names = tuple(self._cues[number][2] for number in sorted({use.cue for use in names}))
        mentions = {use.start: use for use in names}  # 比亚迪 and 比亚迪汽车 are one mention
        if mentions:
            capitals = batch.words.folded.capitals
            # "Shell" is the company, and "shell" seldom.
            proper = [
                u for u in mentions.values() if capitals[u.start] or not self._cues[u.cue][2][0].isupper()
            ]
            cues.prominence = Prominence.of(proper or list(mentions.values()), batch, size)
            cues.doubt += 0 if proper else _SMALL_LETTERS
        return cues

    def _compare(self, cues: dict[str, Cues], terms: Terms, language: str) -> None:
        """Add how far the article resembles each topic's samples, and the other meaning of its names."""
        values, rows = self._samples.look_up(terms)
        for name, overlap in zip(self._sampled, (values @ rows).tolist(), strict=True):
            if beyond := _beyond(overlap, _CHANCE_OVERLAP):
                cues.setdefault(name, Cues()).hints["(samples)"] = _SAMPLE_WEIGHT * beyond
        for name, own in cues.items():
            if own.names and name in self._ambiguous:
                context = meaning(terms[~np.isin(terms["id"], self._ambiguous[name])], language)
                likeness = _beyond(float(context @ self.seeds(name, language).direction), _CHANCE_LIKENESS)
                own.doubt += _LIKENESS_WEIGHT * min(likeness, 0)

    def _seeds(self, name: str, language: str) -> Seeds:
        topic = self._topics[name]
        texts = topic.seed_words + topic.related_words + topic.related_samples
        spoken = languages(self._analyser.words(texts), len(texts))
        seeds = [seed for seed, own in zip(topic.seed_words, spoken, strict=False) if own == language]
        return Seeds(self._direction(topic, language), language in spoken, self._measures(seeds, language))

    def _measures(self, seeds: list[str], language: str) -> dict[str, float]:
        words = [self._analyser.words([seed]) for seed in seeds]
        rarities = [min(1, int(each.weights.sum()) / RARE_WEIGHT) for each in words] or [_USUAL_RARITY]
        meanings = [vector for each in words if (vector := meaning(_every_word(each), language)).any()]
        total, count = np.sum(meanings, axis=0), len(meanings)
        return {
            "seed_rarity": sum(rarities) / len(rarities),
            "least_seed_rarity": min(rarities),
            "seed_likeness": (float(np.sum(total**2)) - count + _USUAL_LIKENESS) / (count**2 - count + 1),
        }

    def _direction(self, topic: Topic, language: str) -> Floats:
        names = term_ids(topic.names, self._analyser)

        def side(listed: tuple[str, ...], samples: tuple[str, ...]) -> Floats:
            parts = [_every_word(self._analyser.words(listed)), self._terms_of(samples).terms]
            return unit(
                np.sum([meaning(part[~np.isin(part["id"], names)], language) for part in parts], axis=0)
            )

        wanted = side(topic.seed_words + topic.related_words, topic.related_samples)
        return unit(wanted - side(topic.unrelated_words, topic.unrelated_samples) * np.float32(0.7))

    def _sample_weights(self, topic: Topic) -> tuple[Codes, Floats]:
        """By word, the centre of the related samples less that of the unrelated ones."""
        # A seed or a name with two meanings is in the samples of both.
        shared = term_ids(topic.seed_words + topic.names, self._analyser)
        sides = [self._terms_of(texts).terms for texts in (topic.related_samples, topic.unrelated_samples)]
        sides = [side[~np.isin(side["id"], shared)] for side in sides]
        ids = np.unique(np.concatenate([side["id"] for side in sides]))
        related, unrelated = (
            unit(np.bincount(ids.searchsorted(side["id"]), side["value"], len(ids)).astype(np.float32))
            for side in sides
        )
        return ids, related - unrelated

    def _terms_of(self, texts: tuple[str, ...]) -> TermBatch:
        return self._term_finder.find(self._term_finder.clauses(self._analyser.words(texts)))


def _without_overlaps(names: list[Use], unrelated: list[Use]) -> tuple[list[Use], list[Use]]:
    """Leave out each name inside an unrelated phrase, and each unrelated word that overlaps a name.

    So 苹果日报 hides that use of 苹果 and says nothing of the others, and 中国银行 is no use of 银行.
    """
    in_names = {place for use in names for place in range(use.start, use.end)}
    phrases = [use for use in unrelated if not in_names.issuperset(range(use.start, use.end))]
    hidden = {place for use in phrases for place in range(use.start, use.end)}
    return (
        [use for use in names if not hidden.issuperset(range(use.start, use.end))],
        [use for use in phrases if in_names.isdisjoint(range(use.start, use.end))],
    )


def _outermost(uses: list[Use]) -> list[Use]:
    """Leave out each use that lies inside another, as "orchard" does in "cherry orchard"."""
    kept: list[Use] = []
    for use in sorted(uses, key=lambda use: (use.start, -use.end)):
        if not kept or use.end > kept[-1].end:
            kept.append(use)
    return kept


def _every_word(words: Words) -> Terms:
    """Return all the words as terms of one value, with 0 for a stop word."""
    terms = np.zeros(len(words.stems), TERM)
    terms["id"], terms["value"] = word_ids(words.stems), words.weights > 0
    return terms


def _beyond(value: float, chance: float) -> float:
    return value - max(-chance, min(chance, value))
