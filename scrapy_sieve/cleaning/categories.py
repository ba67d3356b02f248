"""Reads the categories of `SIEVE_SENSITIVE_WORDS`."""

import math
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..errors import SettingError
from ..text.wordlists import read_words

_KEYS = ("words", "files", "weight", "max_share", "max_count")


class Category(NamedTuple):
    name: str
    words: list[str]
    weight: float
    max_share: float | None
    max_count: float | None


def read_category(name: str, given: Any) -> Category:
    """From a file's path, a list of words, or a dict with any of `_KEYS`."""
    where = f"SIEVE_SENSITIVE_WORDS[{name!r}]"
    if not isinstance(given, Mapping):
        given = {"files" if isinstance(given, str | os.PathLike) else "words": given}
    for key in given:
        if key not in _KEYS:
            raise SettingError(f"{where} has the unknown key {key!r}; the keys are {', '.join(_KEYS)}")
    words = _texts(given.get("words", ()), f"{where}['words']")
    for path in _texts(given.get("files", ()), f"{where}['files']"):
        words += read_words(path, where)
    if not words:
        raise SettingError(f"{where} has no words; give it `words` or `files`")
    weight = _number(given, "weight", where)
    return Category(
        str(name),
        words,
        1.0 if weight is None else weight,
        _number(given, "max_share", where, maximum=1),
        _number(given, "max_count", where),
    )


def _texts(given: Any, where: str) -> list[str]:
    listed = given if isinstance(given, list | tuple | set | frozenset) else [given]
    for entry in listed:
        if not isinstance(entry, str) and not isinstance(entry, os.PathLike):
            raise SettingError(f"{where} must be a list of texts, got {entry!r}")
    return [text for entry in listed if (text := str(entry).strip())]


def _number(given: Mapping[str, Any], key: str, where: str, maximum: float = math.inf) -> float | None:
    value = given.get(key)
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= maximum:
        wanted = "a number, 0 or more" if maximum == math.inf else f"a number from 0 to {maximum}"
        raise SettingError(f"{where}[{key!r}] must be {wanted}, got {value!r}")
    return value
