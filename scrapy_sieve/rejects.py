"""The rejects format: a line of JSON for each drop, with the verdict, the matched text and the whole item."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timezone
from typing import Any

import orjson

from .verdict import Verdict


def reject_line(verdict: Verdict, item: Any, text_field: str, spider: str | None = None) -> bytes:
    when = datetime.now(timezone.utc).isoformat(timespec="seconds")
    details = {"matched_text": verdict.matched_text, "text_field": text_field, "item": item}
    return json_line({**verdict.to_dict(), "time": when, "spider": spider, **details})


def json_line(fields: Mapping[str, Any]) -> bytes:
    """Only Python's own encoder can write lone surrogates, huge integers, NaN and infinity."""
    if not _has_odd_float(fields):
        with suppress(orjson.JSONEncodeError):
            return orjson.dumps(
                fields, default=_plain, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_NON_STR_KEYS
            )
    return json.dumps(fields, default=_plain, skipkeys=True).encode() + b"\n"


def _has_odd_float(value: object) -> bool:
    if isinstance(value, float):
        return not math.isfinite(value)
    if isinstance(value, dict):
        return any(map(_has_odd_float, value.values()))
    return isinstance(value, list) and any(map(_has_odd_float, value))


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    return list(value) if isinstance(value, set | frozenset | tuple) else str(value)
