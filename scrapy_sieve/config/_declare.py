"""Declares a setting, and checks a value against its declaration."""

import json
import math
import os
from collections.abc import Mapping
from dataclasses import Field, field
from types import UnionType
from typing import Any, get_args, get_origin

from ..errors import SettingError

PREFIX = "SIEVE_"
_TRUTH = {"true": True, "1": True, "false": False, "0": False}
_TYPE_NAMES: dict[Any, str] = {
    bool: "True or False",
    int: "a whole number",
    float: "a number",
    str: "text",
    tuple: "a list of texts",
    dict: "a dict",
}


def setting(
    default: Any,
    meaning: str,
    *,
    minimum: float | None = None,
    maximum: float | None = None,
    choices: tuple[str, ...] = (),
    secret: bool = False,
) -> Any:
    """Return a dataclass field typed bool, int, float, str, tuple[str, ...] or dict, or one of them | None.

    With `choices`, `minimum` is how many of them a tuple must hold.
    """
    metadata = {"meaning": meaning, "minimum": minimum, "maximum": maximum, "choices": choices}
    if isinstance(default, dict):
        return field(default_factory=default.copy, metadata=metadata, hash=False)
    return field(default=default, metadata=metadata, repr=not secret)


def scrapy_name(declared: Field[Any]) -> str:
    return PREFIX + declared.name.upper()


def accepted(declared: Field[Any]) -> str:
    """Describe the values that a setting takes."""
    choices, low, high = (declared.metadata[key] for key in ("choices", "minimum", "maximum"))
    if choices:
        some = "one" if _base_type(declared) is not tuple else "one or more" if low else "any"
        return f"{some} of {', '.join(choices)}"
    name = _TYPE_NAMES[_base_type(declared)]
    if high is not None:
        return f"{name} from {low} to {high}"
    return name if low is None else f"{name}, {low} or more"


def checked(declared: Field[Any], value: Any) -> Any:
    """Return the value in its declared type. Strings are parsed, since `-s NAME=VALUE` gives only those."""
    if isinstance(declared.type, UnionType) and value in (None, "", "None"):
        return None
    try:
        result = _convert(_base_type(declared), value)
        if _in_range(declared, result):
            return result
    except (KeyError, TypeError, ValueError):
        pass
    shown = repr(value) if declared.repr else type(value).__name__
    raise SettingError(f"{scrapy_name(declared)} must be {accepted(declared)}, got {shown}")


def _base_type(declared: Field[Any]) -> Any:
    kind = get_args(declared.type)[0] if isinstance(declared.type, UnionType) else declared.type
    return get_origin(kind) or kind


def _convert(kind: Any, value: Any) -> Any:
    if kind is bool:
        return _TRUTH[str(value).lower()]
    if kind in (int, float):
        return kind(str(value))
    if kind is str:
        return _text(value)
    if kind is dict:
        return {**(json.loads(value) if isinstance(value, str) else value)}
    if isinstance(value, os.PathLike):
        return (_text(value),)
    if isinstance(value, str):
        listed = json.loads(value) if value.startswith('["') or value == "[]" else None
        value = value.replace("，", ",").split(",") if listed is None else listed
        return tuple(part for part in map(str.strip, value) if part)
    if isinstance(value, Mapping):
        raise TypeError
    parts = [_text(part) for part in value]
    return tuple(sorted(parts) if isinstance(value, set | frozenset) else parts)


def _text(value: Any) -> str:
    text = os.fspath(value)
    if not isinstance(text, str):
        raise TypeError
    return text


def _in_range(declared: Field[Any], value: Any) -> bool:
    choices, low, high = (declared.metadata[key] for key in ("choices", "minimum", "maximum"))
    if choices:
        chosen = value if isinstance(value, tuple) else [value]
        return len(chosen) >= (low or 0) and set(chosen) <= set(choices)
    if isinstance(value, float) and not math.isfinite(value):
        return False
    return (low is None or value >= low) and (high is None or value <= high)
