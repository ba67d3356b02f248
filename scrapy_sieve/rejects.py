"""The rejects format: a line of JSON for each drop, with the verdict, the matched text and the whole item."""

import json
from collections.abc import Mapping
from typing import Any

import orjson

from .verdict import Verdict


def reject_line(verdict: Verdict, item: Mapping[str, Any], text_field: str) -> bytes:
    return json_line(
        {**verdict.to_dict(), "matched_text": verdict.matched_text, "text_field": text_field, "item": item}
    )


def json_line(fields: Mapping[str, Any]) -> bytes:
    try:
        return orjson.dumps(
            fields, default=_plain, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_NON_STR_KEYS
        )
    except orjson.JSONEncodeError:  # lone surrogates and huge integers, which only Python can write
        return json.dumps(fields, default=_plain, skipkeys=True).encode() + b"\n"


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    return list(value) if isinstance(value, set | frozenset | tuple) else str(value)
