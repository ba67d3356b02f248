"""A topic as the user states it in the settings, or in a file that `learn` completes."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NoReturn

from ..errors import SettingError

FORMAT = 1
BORDER = 0.5
"""The score of an article on the edge of a topic."""
MENTION = 0.1
"""The least that a mention of a name scores, unless the user's words or samples show another meaning."""
LANGUAGES = (
    *("english", "latin", "greek", "cyrillic", "other", "hebrew"),
    *("arabic", "indic", "thai", "japanese", "chinese", "korean"),
)
_WORD_LISTS = ("names", "seed_words", "related_words", "unrelated_words")
_SAMPLE_LISTS = ("related_samples", "unrelated_samples")
_SEPARATORS = re.compile(r"[,;\t，；、|]")


@dataclass(frozen=True)
class WordTables:
    """What was learnt of one language, in log-odds. Weights in `unrelated` are negative."""

    seed_weight: float = 0.0
    likeness_weight: float = 0.0
    """Of how like the article is to the seeds in meaning."""
    bias: float = 0.0
    related: dict[str, float] = field(default_factory=dict)
    unrelated: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Topic:
    names: tuple[str, ...] = ()
    seed_words: tuple[str, ...] = ()
    related_words: tuple[str, ...] = ()
    unrelated_words: tuple[str, ...] = ()
    related_samples: tuple[str, ...] = ()
    unrelated_samples: tuple[str, ...] = ()
    threshold: float | None = None
    tables: dict[str, WordTables] = field(default_factory=dict)

    @property
    def limit(self) -> float:
        """The score that an article needs."""
        if self.threshold is not None:
            return self.threshold
        return MENTION if self.names else BORDER

    def to_json(self) -> bytes:
        entries = {name: value for name, value in asdict(self).items() if value is not None}
        text = json.dumps({"format": FORMAT, **entries}, ensure_ascii=False, indent=2)
        return f"{text}\n".encode(errors="backslashreplace")


class TopicReader:
    """Checks what was given for one topic. `origin` opens each error message."""

    def __init__(self, origin: str) -> None:
        self._origin = origin

    def entries(self, given: object) -> dict[str, Any]:
        """The checked entries of a topic in the settings, where a path stands for `{"file": path}`."""
        if isinstance(given, str | os.PathLike):
            given = {"file": given}
        if not isinstance(given, Mapping):
            self._refuse(
                'a topic must be a dict such as {"names": ["BYD"]} or {"seed_words": ["shares"]}, '
                f"or the path of a topic file, got {given!r:.60}"
            )
        self._object(given, "the topic", ["file", *_WORD_LISTS, *_SAMPLE_LISTS, "threshold"])
        entries = self._stated(given)
        if (path := given.get("file")) is None:
            self._check(Topic(**entries))
        elif isinstance(path, str | os.PathLike) and os.fspath(path):
            entries["file"] = os.fspath(path)
        else:
            self._refuse(f"`file` must be the path of a topic file, got {path!r:.60}")
        return entries

    def topic(self, given: object) -> Topic:
        """The topic's file, if it has one, with the other entries added."""
        entries = self.entries(given)
        path = entries.pop("file", None)
        topic = TopicReader(f"{self._origin}: in {path}")._file(path) if path else Topic()
        for name in entries.keys() - {"threshold"}:
            entries[name] = tuple(dict.fromkeys(getattr(topic, name) + entries[name]))
        return self._check(replace(topic, **entries))

    def _check(self, topic: Topic) -> Topic:
        wanted = topic.names + topic.seed_words + topic.related_words
        if not (wanted or topic.related_samples or topic.tables):
            self._refuse("the topic has no seed words and no names, so it would take no article")
        if both := set(map(str.lower, wanted)).intersection(map(str.lower, topic.unrelated_words)):
            self._refuse(f"{min(both)!r} is listed both for the topic and among its unrelated words")
        return topic

    def _stated(self, given: Mapping[str, Any]) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        for name in _WORD_LISTS + _SAMPLE_LISTS:
            if texts := self._texts(given.get(name, ()), name):
                entries[name] = texts
        if (threshold := given.get("threshold")) is not None:
            if not (_is_number(threshold) and 0 <= threshold <= 1):
                self._refuse(f"`threshold` must be a number from 0 to 1, got {threshold!r:.60}")
            entries["threshold"] = float(threshold)
        return entries

    def _texts(self, value: object, name: str) -> tuple[str, ...]:
        texts = [value] if isinstance(value, str) else value
        if not isinstance(texts, list | tuple | set | frozenset) or not all(
            isinstance(t, str) for t in texts
        ):
            self._refuse(f"`{name}` must be a list of texts, got {value!r:.60}")
        listed = sorted(texts) if isinstance(texts, set | frozenset) else texts
        # A name in a list may have a comma of its own, as in "Nike, Inc."
        if name in _WORD_LISTS and (name != "names" or isinstance(value, str)):
            listed = [word.strip().strip('"') for entry in listed for word in _SEPARATORS.split(entry)]
        return tuple(dict.fromkeys(filter(None, map(str.strip, listed))))

    def _file(self, path: str) -> Topic:
        try:
            content = json.loads(Path(path).read_text("utf-8-sig"), object_pairs_hook=self._without_repeats)
        except OSError as error:
            self._refuse(f"cannot read the file: {error.strerror}")
        except UnicodeDecodeError:
            self._refuse("the file is not UTF-8 text; save it as UTF-8")
        except json.JSONDecodeError as error:
            self._refuse(f"line {error.lineno} is not valid JSON: {error.msg}: column {error.colno}")
        except RecursionError:
            self._refuse("the file is nested too deeply")
        if isinstance(content, dict) and (version := content.pop("format", FORMAT)) != FORMAT:
            self._refuse(f"the file has format {version!r}, and this release reads format {FORMAT}")
        parts = self._object(content, "the file", [declared.name for declared in fields(Topic)])
        tables = self._object(parts.get("tables", {}), "`tables`", list(LANGUAGES))
        return Topic(
            **self._stated(parts),
            tables={language: self._tables(value, language) for language, value in tables.items()},
        )

    def _without_repeats(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        for name, value in pairs:
            if name in entries and entries[name] != value:
                self._refuse(f"{name!r} stands twice, with different values")
            entries[name] = value
        return entries

    def _tables(self, value: object, language: str) -> WordTables:
        parts = self._object(value, f"`{language}`", [*(each.name for each in fields(WordTables)), "rarity"])
        related, unrelated = (
            {
                word: sign * abs(self._weight(weight, word))
                for word, weight in self._object(parts.get(name, {}), f"`{name}`").items()
            }
            for name, sign in (("related", 1), ("unrelated", -1))
        )
        if both := related.keys() & unrelated.keys():
            self._refuse(f"{min(both)!r} stands in both `related` and `unrelated`")
        weights = {name: self._weight(parts[name], name) for name in parts.keys() - {"related", "unrelated"}}
        rarity = weights.pop("rarity", 0.0)
        if "bias" not in weights:  # releases 0.1 and 0.2 wrote these weights as shares
            seeds, likeness = weights.get("seed_weight", 1.0), weights.get("likeness_weight", 0.0)
            weights = {
                "seed_weight": 1.5 * seeds + 4.2 * likeness + 30 * rarity,
                "likeness_weight": 14 * likeness,
                "bias": -14 * likeness * (0.21 + 0.15 * rarity),
            }
        return WordTables(related=related, unrelated=unrelated, **weights)

    def _object(self, value: object, name: str, keys: list[str] | None = None) -> Mapping[str, Any]:
        if not isinstance(value, Mapping):
            self._refuse(f"{name} must be a JSON object, got {value!r:.60}")
        for key in value:
            if keys and key not in keys:
                closest = get_close_matches(str(key).lower(), keys, n=1, cutoff=0)[0]
                self._refuse(f"{name} has no entry {key!r}. Did you mean {closest!r}?")
        return value

    def _weight(self, value: Any, name: str) -> float:
        if not (_is_number(value) and abs(value) <= 1e6):
            self._refuse(f"the weight of {name!r} must be a number within a million of 0, got {value!r:.60}")
        return float(value)

    def _refuse(self, problem: str) -> NoReturn:
        raise SettingError(f"{self._origin}: {problem}") from None


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)
