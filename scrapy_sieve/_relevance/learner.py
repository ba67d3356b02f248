"""Learns one language's tables for every topic from a stream, and keeps the sample between runs."""

import io
import logging
import unicodedata
import zipfile
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from .._text.arrays import bounds_of
from .._text.cache import digest
from ..config import Config
from ..config._topics import LANGUAGES, Topic
from .profiles import Seeds
from .sample import Example, Sample, TermGrid
from .subjects import guess_topics
from .tables import TableMaker, Tables
from .terms import TERM
from .vectors import Floats, meaning

VERSION = 1
"""Raise it when an article gets other terms or pulls. Stored samples are then begun afresh."""
SAMPLE_SIZE = 3000
_FORMAT = 2
_FEWEST_EXAMPLES = 8
_PATIENCE = 100, 500  # examples that seeds of unknown meaning wait for, if few or none have turned up
_LEAST_PULL = 2.0
# The share of the sample that must be new before learning again. A large sample changes little.
_FIRST_RENEWAL, _LAST_RENEWAL = 0.4, 1.0
_SAMPLE_SETTINGS = ("clause_marks", "character_blacklist", "min_clause_length", "relevance_pos", "key_roles")
_TABLE_SETTINGS = ("role_weight", "cooccurrence_weight", "table_size")
_LISTS = ("seed_words", "related_words", "unrelated_words", "related_samples", "unrelated_samples")
# What stood for the built-in dictionaries in the key of a state of format 1, by Python's Unicode version.
_FORMAT_1_DICTIONARIES = {
    "13.0.0": "5d15528d086994bb",
    "14.0.0": "21f9dff99c347536",
    "15.0.0": "783224eb2bd12184",
    "15.1.0": "c04896f73f03ea5b",
    "16.0.0": "2e8b8bd175d4ea1b",
}

TOO_FEW_ARTICLES = "too few articles have been seen to learn the topic from"
NO_SEED = "too few articles in the language have a seed word"
MOSTLY_ON_TOPIC = "most articles are on the topic, so nothing shows what another topic looks like"

logger = logging.getLogger(__name__)


class Learner:
    """One language's sample, and when enough of it is new to learn from it again."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self._examples_due = self._pull_due = 0.0

    @property
    def is_due(self) -> bool:
        # The pull rises quickly when a crawl reaches a topic's own section.
        return self._examples_due <= 0 or self._pull_due <= 0

    def watch(self, pulls: dict[int, float], terms: bytes, vector: Floats, spellings: str = "") -> bool:
        """Whether the article changed the sample."""
        if taken := self.sample.offer(pulls, terms, vector, spellings):
            self._examples_due -= 1
            self._pull_due -= sum(map(abs, pulls.values()))
        return taken

    def learn(self, topics: dict[int, Seeds], config: Config, passes: int = 1) -> list[Tables | str]:
        """The tables of each of these topics, by its number, or why it cannot judge yet."""
        count = len(self.sample.examples)
        if count < _FEWEST_EXAMPLES:
            self._examples_due, self._pull_due = _FEWEST_EXAMPLES - count, np.inf
            return [TOO_FEW_ARTICLES] * len(topics)
        examples, weights = self.sample.weighted()
        pulls = _pull_columns(examples, list(topics))
        renewal = min(_LAST_RENEWAL, _FIRST_RENEWAL + count / 1000)
        self._examples_due = min([count * renewal, *(at - count for at in _PATIENCE if at > count)])
        self._pull_due = max(float(np.abs(pulls).sum()) * renewal, 1)

        grid, meanings = TermGrid.of(examples), np.array([example.meaning for example in examples])
        guess = guess_topics(grid, meanings, weights, pulls, list(topics.values()), passes)
        maker = TableMaker(grid, weights, config)
        learnt: list[Tables | str] = []
        for column, seeds in enumerate(topics.values()):
            if not _is_ready(seeds, count, float(np.maximum(pulls[:, column], 0).sum())):
                learnt.append(NO_SEED)
            elif guess.everywhere[column]:
                learnt.append(MOSTLY_ON_TOPIC)
            else:
                learnt.append(
                    maker.tables(guess.odds[:, column], pulls[:, column], guess.rarity.item(column))
                )
        return learnt


def _is_ready(seeds: Seeds, count: int, pull: float) -> bool:
    """Whether a topic can judge, after so many examples with so much pull."""
    if seeds.direction.any() or (seeds.speak_it and count >= _PATIENCE[0 if pull else 1]):
        return True
    return pull >= _LEAST_PULL * (1 if count >= _PATIENCE[0] else 2)


def _pull_columns(examples: list[Example], topics: list[int]) -> Floats:
    columns = {topic: column for column, topic in enumerate(topics)}
    pulls = np.zeros((len(examples), len(topics)), np.float32)
    for row, example in enumerate(examples):
        for topic, pull in example.pulls.items():
            if topic in columns:
                pulls[row, columns[topic]] = pull
    return pulls


def stated(topic: Topic) -> list[list[str]]:
    """All that decides how a topic pulls an article."""
    return [sorted(getattr(topic, name)) for name in _LISTS]


def sample_key(topics: list[Topic], config: Config, analysis: str) -> str:
    """Names the stored samples. It changes with anything that makes older ones unfit."""
    settings = [getattr(config, name) for name in _SAMPLE_SETTINGS]
    return digest(VERSION, analysis, list(map(stated, topics)), settings)


def _format_1_key(topic: Topic, config: Config) -> str:
    analysis = digest(config.segmenter, _FORMAT_1_DICTIONARIES.get(unicodedata.unidata_version))
    settings = [getattr(config, name) for name in _SAMPLE_SETTINGS + _TABLE_SETTINGS]
    return digest(1, analysis, [*stated(topic), []], settings)


def dump_samples(learners: Mapping[str, Learner]) -> bytes:
    """A zip of plain numpy arrays."""
    arrays: dict[str, Any] = {"format": np.array(_FORMAT)}
    for language, learner in learners.items():
        examples = learner.sample.examples
        pulls = [(row, *pull) for row, example in enumerate(examples) for pull in example.pulls.items()]
        arrays[f"{language}.examples"] = np.array([(e.priority, len(e.terms)) for e in examples]).reshape(
            -1, 2
        )
        arrays[f"{language}.pulls"] = np.array(pulls, float).reshape(-1, 3)
        arrays[f"{language}.terms"] = np.frombuffer(b"".join(e.terms for e in examples), np.uint8)
    np.savez(file := io.BytesIO(), **arrays)
    return file.getvalue()


def load_samples(
    load: Callable[[str], bytes | None], key: str, topics: list[Topic], config: Config
) -> dict[str, Learner]:
    """What earlier runs stored for these topics, by language."""
    saved = load(key)
    if not saved and len(topics) == 1 and not (config.user_dicts or config.stop_words or config.idf_files):
        saved = load(_format_1_key(topics[0], config))
    if not saved:
        return {}
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(saved), allow_pickle=False) as arrays:
            if arrays["format"] not in (1, _FORMAT):
                raise ValueError(f"it has format {arrays['format']}")
            stored = [language for language in LANGUAGES if f"{language}.examples" in arrays]
            return {name: Learner(Sample(SAMPLE_SIZE, _examples(arrays, name))) for name in stored}
    except (ValueError, LookupError, OSError, EOFError, zipfile.BadZipFile) as error:
        logger.warning("The topic in the store is unreadable (%s), so it is learnt afresh", error)
        return {}


def _examples(arrays: np.lib.npyio.NpzFile, language: str) -> list[Example]:
    rows, packed = arrays[f"{language}.examples"], arrays[f"{language}.terms"].tobytes()
    cuts = bounds_of(rows[:, -1]).tolist()
    examples = []
    for row, priority in enumerate(rows[:, 0].tolist()):
        terms = packed[cuts[row] : cuts[row + 1]]
        examples.append(Example(priority, {}, terms, meaning(np.frombuffer(terms, TERM), language)))
    if arrays["format"] == 1:
        pulls = [(row, 0, pull) for row, pull in enumerate(rows[:, 1].tolist()) if pull]
    else:
        pulls = arrays[f"{language}.pulls"].tolist()
    for row, topic, pull in pulls:
        examples[int(row)].pulls[int(topic)] = pull
    return examples
