from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ..errors import SettingError
from ._declare import setting
from ._settings import TAGS
from ._topics import Topic, TopicReader

ROLES = ("subject", "predicate", "object", "other")
UNNAMED = ""
"""The name of the topic that SIEVE_SEED_WORDS, SIEVE_RELATED_WORDS and SIEVE_TOPIC state."""


@dataclass(frozen=True, kw_only=True)
class RelevanceSettings:
    """Relevance"""

    topics: dict[str, Any] = setting(  # noqa: RUF009
        {},
        "Topics by name; an article is kept if any takes it. Each is a topic file, or a dict of `names`, "
        "`seed_words`, `related_words`, `unrelated_words`, `related_samples`, `unrelated_samples`, "
        "`threshold` and `file`.",
    )
    seed_words: tuple[str, ...] = setting((), "A few words or phrases that mark one unnamed topic.")
    topic: str | None = setting(
        None, "A topic file, from `scrapy-sieve learn` or written by hand. Its seeds join the seed words."
    )
    relevance_threshold: float | None = setting(
        None,
        "The relevance that an article needs, in a topic with no threshold of its own. Lower keeps more. "
        "Unset, it is 0.5, the topic's border, or 0.1 in a topic with names, which keeps passing mentions.",
        minimum=0,
        maximum=1,
    )
    related_words: tuple[str, ...] = setting((), "Words or phrases that count for the topic, beside seeds.")
    unrelated_words: tuple[str, ...] = setting(
        (), "Words or phrases that count against the topic, such as those of a seed's other meaning."
    )
    clause_marks: str = setting(
        "。.!?,;:|", "The marks that end a clause, in either width. A line break always does."
    )
    character_blacklist: str = setting(
        "", "Words with any of these characters count for nothing in relevance. Takes ranges such as `a-z`."
    )
    min_clause_length: int = setting(
        2, "A clause of fewer letters counts for nothing in relevance, but for its seeds.", minimum=0
    )
    relevance_pos: tuple[str, ...] = setting(
        ("n", "v", "a", "b", "i", "j", "l", "s", "eng"),
        "Parts of speech that the related and unrelated tables take, as the first letters of jieba's tags.",
        choices=TAGS,
        minimum=1,
    )
    key_roles: tuple[str, ...] = setting(ROLES[:3], "The syntactic roles that count as key.", choices=ROLES)
    role_weight: float = setting(
        0.3,
        "How far the share of a word's uses in a key role scales its weight: 0 not at all, 1 in full.",
        minimum=0,
        maximum=1,
    )
    cooccurrence_weight: float = setting(
        0.5,
        "Extra count, towards the related table, for a word in a key role in a clause with a seed.",
        minimum=0,
        maximum=10,
    )
    table_size: int = setting(3000, "Most words in the related table, and in the unrelated one.", minimum=10)

    @property
    def relevance_enabled(self) -> bool:
        """Whether any topic is set."""
        return bool(self.topics or self.seed_words or self.related_words or self.topic)

    @cached_property
    def all_topics(self) -> dict[str, Topic]:
        """Every topic by name, with its file read and its threshold filled in."""
        topics = {}
        if self.seed_words or self.related_words or self.topic:
            given = {name: getattr(self, name) for name in ("seed_words", "related_words", "unrelated_words")}
            reader = TopicReader("SIEVE_TOPIC" if self.topic else "SIEVE_SEED_WORDS")
            topics[UNNAMED] = reader.topic(
                {**given, "file": self.topic, "threshold": self.relevance_threshold}
            )
        for name, entries in self.topics.items():
            topic = _reader(name).topic(entries)
            shared = topic.threshold is None
            topics[name] = replace(topic, threshold=self.relevance_threshold) if shared else topic
        return topics

    @cached_property
    def watched_names(self) -> tuple[str, ...]:
        """The names of all topics. A copy that adds one is news."""
        return tuple(dict.fromkeys(name for topic in self.all_topics.values() for name in topic.names))

    def checked_topics(self) -> dict[str, dict[str, Any]]:
        """SIEVE_TOPICS with each topic as a dict of checked entries. No file is read."""
        return {name: _reader(name).entries(given) for name, given in self.topics.items()}

    def threshold_change(self, name: str, threshold: float) -> dict[str, Any]:
        """The fields to replace to give one topic this threshold."""
        if name == UNNAMED:
            return {"relevance_threshold": threshold}
        topics = self.checked_topics()
        return {"topics": {**topics, name: {**topics[name], "threshold": threshold}}}


def _reader(name: object) -> TopicReader:
    if not (isinstance(name, str) and name.strip() and name.isprintable()) or name.endswith("_limit"):
        raise SettingError(
            f"SIEVE_TOPICS: a topic's name must be one line of text that does not end in _limit, got {name!r}"
        )
    return TopicReader(f"SIEVE_TOPICS[{name!r}]")
