"""A topic as the user states it and as `learn` completes it, and its file."""

import json
from dataclasses import asdict, dataclass, field, fields
from difflib import get_close_matches
from typing import Any, NoReturn

from ..config import Config
from ..errors import SettingError
from ..text.folding import fold_all
from ..text.wordlists import read_text, split_words
from .languages import LANGUAGES

FORMAT = 1
_WORD_LISTS = ("seed_words", "related_words", "unrelated_words")
_SAMPLE_LISTS = ("related_samples", "unrelated_samples")


@dataclass(frozen=True)
class WordTables:
    """What was learnt of one language. Weights in `unrelated` are negative."""

    seed_weight: float = 1.0
    related: dict[str, float] = field(default_factory=dict)
    unrelated: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Topic:
    seed_words: tuple[str, ...] = ()
    related_words: tuple[str, ...] = ()
    unrelated_words: tuple[str, ...] = ()
    related_samples: tuple[str, ...] = ()
    unrelated_samples: tuple[str, ...] = ()
    tables: dict[str, WordTables] = field(default_factory=dict)

    @classmethod
    def of(cls, config: Config) -> "Topic":
        """The topic file, if there is one, with the words of the settings added."""
        parts = _TopicFile(config.topic).read() if config.topic else {}
        for name in _WORD_LISTS:
            listed = [*parts.get(name, ()), *getattr(config, name)]
            parts[name] = tuple(dict.fromkeys(word for entry in listed for word in split_words(entry)))
        topic = cls(**parts)
        if not (topic.seed_words or topic.related_words or topic.related_samples or topic.tables):
            raise SettingError("the topic has no seed words: set SIEVE_SEED_WORDS, or list some in its file")
        wanted = set(fold_all(topic.seed_words + topic.related_words).texts())
        if both := wanted.intersection(fold_all(topic.unrelated_words).texts()):
            raise SettingError(f"{min(both)!r} is listed both for the topic and among its unrelated words")
        return topic

    def to_json(self) -> bytes:
        text = json.dumps({"format": FORMAT, **asdict(self)}, ensure_ascii=False, indent=2)
        return f"{text}\n".encode(errors="backslashreplace")


class _TopicFile:
    def __init__(self, path: str) -> None:
        self._path = path

    def read(self) -> dict[str, Any]:
        try:
            content = json.loads(
                read_text(self._path, "SIEVE_TOPIC"), object_pairs_hook=self._without_repeats
            )
        except json.JSONDecodeError as error:
            self._refuse(f"line {error.lineno} is not valid JSON: {error.msg}: column {error.colno}")
        except RecursionError:
            self._refuse("it is nested too deeply")
        if isinstance(content, dict) and (version := content.pop("format", FORMAT)) != FORMAT:
            self._refuse(f"it has format {version!r}, and this release reads format {FORMAT}")
        parts = self._object(content, "the file", [declared.name for declared in fields(Topic)])
        tables = self._object(parts.get("tables", {}), "`tables`", list(LANGUAGES))
        return {
            **{name: self._texts(parts.get(name, []), name) for name in _WORD_LISTS + _SAMPLE_LISTS},
            "tables": {language: self._tables(value, language) for language, value in tables.items()},
        }

    def _without_repeats(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        for name, value in pairs:
            if name in entries and entries[name] != value:
                self._refuse(f"{name!r} stands twice, with different values")
            entries[name] = value
        return entries

    def _tables(self, value: object, language: str) -> WordTables:
        parts = self._object(value, f"`{language}`", [declared.name for declared in fields(WordTables)])
        sides = [
            {
                word: sign * abs(self._number(weight, word))
                for word, weight in self._object(parts.get(name, {}), f"`{name}`").items()
            }
            for name, sign in (("related", 1), ("unrelated", -1))
        ]
        if both := sides[0].keys() & sides[1].keys():
            self._refuse(f"{min(both)!r} stands in both `related` and `unrelated`")
        return WordTables(self._number(parts.get("seed_weight", 1), "seed_weight"), *sides)

    def _object(self, value: object, name: str, keys: list[str] | None = None) -> dict[str, Any]:
        if not isinstance(value, dict):
            self._refuse(f"{name} must be a JSON object, got {value!r:.60}")
        for key in value:
            if keys and key not in keys:
                closest = get_close_matches(key.lower(), keys, n=1, cutoff=0)[0]
                self._refuse(f"{name} has no entry {key!r}. Did you mean {closest!r}?")
        return value

    def _texts(self, value: object, name: str) -> tuple[str, ...]:
        texts = [value] if isinstance(value, str) else value
        if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
            self._refuse(f"`{name}` must be a list of texts, got {value!r:.60}")
        return tuple(text for text in texts if text.strip())

    def _number(self, value: object, name: str) -> float:
        if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) <= 1e6:
            self._refuse(f"the weight of {name!r} must be a number within a million of 0, got {value!r:.60}")
        return float(value)

    def _refuse(self, problem: str) -> NoReturn:
        raise SettingError(f"SIEVE_TOPIC: in {self._path}, {problem}") from None
