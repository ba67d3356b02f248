"""Which topics an article is delivered for, and which have yet to get it.

Spiders that share a history may use one name for different topics. So a stored topic is known by its name
and its first word, and adding further words keeps its history. Having no topic counts as one more topic.
"""

from collections.abc import Iterable, Mapping

from .._screening import Screening
from .._stores.records import UNNAMED_TOPIC, Entry, key_of
from ..config import Config
from ..config._topics import Topic

_NO_TOPIC = ""
_ANY_TOPIC = "*"  # takes what a spider keeps for none of its topics: unjudged, or for a must-keep word


class Topics:
    """The topics of one sieve. The methods take a topic by the name that it has in a `Screening`."""

    def __init__(self, config: Config, topic_rules: str) -> None:
        self._config, self._topic_rules = config, topic_rules
        self._ids = {name: _stored_id(name, config.all_topics[name]) for name in config.topics}

    def takers(self, screening: Screening) -> tuple[str, ...]:
        """Return the topics that take an article."""
        return (screening.taken_by or (_ANY_TOPIC,)) if self._config.relevance_enabled else (_NO_TOPIC,)

    def stored_ids(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._ids.get(name, name) for name in names))

    def lacking(self, names: Iterable[str], entry: Entry) -> list[str]:
        """Return those of the topics for which an entry was not delivered."""
        return [name for name in names if not self._has_had(name, entry)]

    def is_for_this_spider(self, restore: Entry) -> bool:
        """Return False if a restore names a topic, and this spider has only other named topics."""
        named = set(restore.delivered_for) - {UNNAMED_TOPIC}
        return not (self._ids and named and named.isdisjoint(self._ids))

    def of_restored(self, screening: Screening, restore: Entry) -> Mapping[str, float]:
        """Return the topics of a restored page: those that take it and the one named, or else the nearest."""
        named = [name for name in restore.delivered_for if name in self._ids]
        names = named or ([screening.nearest] if screening.nearest and not screening.topics else [])
        return {
            **{name: screening.scores.get(f"relevance:{name}", 0.0) for name in names},
            **screening.topics,
        }

    def _has_had(self, name: str, entry: Entry) -> bool:
        had = entry.delivered_for
        if name == _ANY_TOPIC:
            is_own = entry.topic_rules == self._topic_rules or UNNAMED_TOPIC in had
            return is_own or any(self._has_had(each, entry) for each in self._ids)
        # Format 2 stored only names, and did not say whether there was an unnamed topic.
        if name in self._ids:
            return self._ids[name] in had or name in had
        return name in had or UNNAMED_TOPIC in had or (name == _NO_TOPIC and not had)


def _stored_id(name: str, topic: Topic) -> str:
    first_word = next(iter(topic.names + topic.seed_words + topic.related_words), "")
    return f"{name}#{key_of(first_word)[:8]}"
