"""Reduces each text to what relevance needs of it. Nothing here depends on other texts."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ..config import Config
from ..text.analysis import Analyser, Words
from .cues import CueFinder, SampleLikeness
from .languages import languages
from .terms import TITLE_COUNT, TermBatch, TermFinder, term_ids
from .topic import Topic

_HINT_WEIGHT = 2.5  # a word that the user added to set a topic right outweighs a seed
_SAMPLE_WEIGHT = 40.0
_USUAL_LENGTH = 300  # words
_HALF_SURE_DENSITY = 2.0


class Profile(NamedTuple):
    language: str
    terms: bytes
    """An array of `terms.TERM`."""
    spellings: str
    seeds: dict[str, float]
    """The density of each seed found: about 1 for one use in an article of usual length."""
    hints: dict[str, float]
    """The same for related and unrelated words and samples. Those against the topic are negative."""

    @property
    def pull(self) -> float:
        """How surely seeds and hints alone put the text on the topic (1) or off it (-1)."""
        density = (sum(self.seeds.values()) + sum(self.hints.values())) / _HALF_SURE_DENSITY
        return density * abs(density) / (1 + density * density)


class Profiler:
    def __init__(self, config: Config, analyser: Analyser) -> None:
        topic = Topic.of(config)
        self._cues = topic.seed_words + topic.related_words + topic.unrelated_words
        self._seed_count = len(topic.seed_words)
        self._related_count = self._seed_count + len(topic.related_words)
        self._cue_finder = CueFinder(self._cues)
        self._term_finder = TermFinder(config)
        self._likeness = None
        if topic.related_samples or topic.unrelated_samples:
            self._likeness = SampleLikeness(
                self._sample_terms(topic.related_samples, analyser),
                self._sample_terms(topic.unrelated_samples, analyser),
                term_ids(topic.seed_words, analyser),
            )

    def profiles(self, words: Words, titles: Words) -> list[Profile]:
        uses: Counter[tuple[int, int]] = Counter()
        places = []
        for part, times in ((words, 1), (titles, TITLE_COUNT)):
            texts, cues, firsts = self._cue_finder.find(part)
            uses.update(list(zip(texts.tolist(), cues.tolist(), strict=True)) * times)
            places.append(firsts[cues < self._related_count])
        batch = self._term_finder.find(words, titles, *places)
        cuts = batch.bounds.tolist()
        profiles = [
            Profile(language, batch.terms[cuts[n] : cuts[n + 1]].tobytes(), batch.spellings[n], {}, {})
            for n, language in enumerate(languages(words, titles))
        ]

        lengths = (np.diff(words.bounds) + np.diff(titles.bounds)).tolist()
        for (text, cue), count in sorted(uses.items()):
            density = count**0.5 / (0.25 + 0.75 * lengths[text] / _USUAL_LENGTH) ** 0.75
            if cue < self._seed_count:
                profiles[text].seeds[self._cues[cue]] = density
            else:
                sign = 1 if cue < self._related_count else -1
                profiles[text].hints[self._cues[cue]] = sign * _HINT_WEIGHT * density
        if self._likeness:
            for profile, likeness in zip(profiles, self._likeness(batch).tolist(), strict=True):
                if likeness:
                    profile.hints["(samples)"] = _SAMPLE_WEIGHT * likeness
        return profiles

    def _sample_terms(self, samples: tuple[str, ...], analyser: Analyser) -> TermBatch:
        nowhere = np.zeros(0, np.intp)
        titles = analyser.words([""] * len(samples))
        return self._term_finder.find(analyser.words(samples), titles, nowhere, nowhere)
