"""Learns one language's tables from a stream, and again whenever enough is new."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from ..config import Config
from .profiles import Profile
from .sample import Sample
from .tables import Tables
from .topic import WordTables

SAMPLE_SIZE = 3000
_CORPUS_SAMPLE_SIZE = 20_000
_FEWEST_TEXTS = 20
_LEAST_PULL = 2.0
# The share of the sample that must be new before learning again. A large sample changes little.
_FIRST_RENEWAL, _LAST_RENEWAL = 0.25, 0.9


@dataclass
class Learner:
    sample: Sample
    tables: Tables | None = None
    texts_due: float = _FEWEST_TEXTS
    pull_due: float = _LEAST_PULL
    """How many more texts, or how much more of their pull, it takes to learn again."""

    def watch(self, profile: Profile, config: Config) -> bool:
        """Whether the text changed anything."""
        if not self.sample.offer(profile):
            return False
        self.texts_due -= 1
        self.pull_due -= abs(profile.pull)
        # The pull rises quickly when a crawl reaches the topic's own section.
        if self.texts_due <= 0 or self.pull_due <= 0:
            self.learn(config)
        return True

    def learn(self, config: Config) -> None:
        count = len(self.sample.examples)
        pull = sum(example.pull for example in self.sample.examples if example.pull > 0)
        renewal = _FIRST_RENEWAL + (_LAST_RENEWAL - _FIRST_RENEWAL) * count / SAMPLE_SIZE
        self.texts_due = max(_FEWEST_TEXTS - count, count * renewal)
        self.pull_due = max(_LEAST_PULL - pull, pull * renewal, 1)
        if count >= _FEWEST_TEXTS and pull >= _LEAST_PULL:
            from .learning import learn_tables  # scipy is slow to import

            self.tables = learn_tables(self.sample, config)


def learn_topic(profiles: Iterable[Profile], config: Config) -> dict[str, WordTables]:
    """Tables for each language in which a whole corpus has enough to learn from."""
    learners: defaultdict[str, Learner] = defaultdict(lambda: Learner(Sample(_CORPUS_SAMPLE_SIZE)))
    for profile in profiles:
        learners[profile.language].sample.offer(profile)
    learnt = {}
    for language, learner in sorted(learners.items()):
        learner.learn(config)
        if learner.tables:
            learnt[language] = learner.tables.spelt(learner.sample.spellings())
    return learnt
