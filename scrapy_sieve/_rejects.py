"""The rejects file: a line of JSON for each drop, with the verdict, the matched text and the whole item."""

import base64
import json
import math
import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import date, datetime, time, timezone
from enum import Enum
from pathlib import Path
from typing import Any

import orjson

from ._locks import FileLock
from .errors import SettingError
from .verdict import Verdict

PARTS = 4
_DEEPEST = 200


def reject_line(verdict: Verdict, item: Any, text_field: str, spider: str | None = None) -> bytes:
    when = datetime.now(timezone.utc).isoformat(timespec="seconds")
    details = {"matched_text": verdict.matched_text, "text_field": text_field, "item": _as_json(item)}
    return json_line({**verdict.to_dict(), "time": when, "spider": spider, **details})


def json_line(fields: Mapping[str, Any]) -> bytes:
    """Encode one line of JSON. Lone surrogates, huge integers, NaN and infinity need the slower encoder."""
    with suppress(orjson.JSONEncodeError):
        line = orjson.dumps(fields, default=_as_json, option=orjson.OPT_APPEND_NEWLINE)
        if not _has_nan_or_infinity(fields):
            return line
    return json.dumps(fields, default=_as_json).encode() + b"\n"


def _has_nan_or_infinity(value: object) -> bool:
    if isinstance(value, float):
        return not math.isfinite(value)
    if isinstance(value, dict):
        return any(map(_has_nan_or_infinity, value.values()))
    return isinstance(value, list) and any(map(_has_nan_or_infinity, value))


def _as_json(value: Any, within: tuple[int, ...] = ()) -> Any:
    """Convert any value to one that JSON can hold. `within` has the ids of the containers around it."""
    if value is None or type(value) in (str, int, float, bool):
        return value
    if id(value) in within or len(within) > _DEEPEST:
        return "<circular reference>" if id(value) in within else "<nested too deeply>"
    within = (*within, id(value))
    if (fields := _fields(value)) is not None:
        return {name: _as_json(fields[key], within) for key, name in zip(fields, _names(fields), strict=True)}
    if isinstance(value, list | tuple | set | frozenset):
        return [_as_json(part, within) for part in value]
    if isinstance(value, Enum):
        return _as_json(value.value, within)
    if isinstance(value, bytes | bytearray | memoryview):
        try:
            return bytes(value).decode()
        except UnicodeDecodeError:
            return {"base64": base64.b64encode(value).decode()}
    if isinstance(value, int | float):
        return int(value) if isinstance(value, int) else float(value)
    try:
        return value.isoformat() if isinstance(value, date | time) else str(value)
    except Exception:
        return f"<unprintable {type(value).__name__}>"


def _fields(value: object) -> Mapping[Any, Any] | None:
    if isinstance(value, Mapping):
        return value
    if isinstance(value, list):
        return None
    from itemadapter import ItemAdapter

    return ItemAdapter(value) if ItemAdapter.is_item(value) else None


def _names(keys: Collection[object]) -> list[str]:
    """Convert keys to text. One that would hide another, as 1 would hide "1", gets underscores."""
    taken = {key for key in keys if type(key) is str}
    names = []
    for key in keys:
        if type(key) is str:
            name = key
        else:
            name = plain if isinstance(plain := _as_json(key), str) else json.dumps(plain, ensure_ascii=False)
            while name in taken:
                name += "_"
            taken.add(name)
        names.append(name)
    return names


class RejectsFile:
    """`news.jsonl` holds the latest drops, and `news.1.jsonl` to `news.3.jsonl` ever older ones.

    Several spiders and processes may share it.
    """

    def __init__(self, path: Path, megabytes: float) -> None:
        self.path = path
        self._part_bytes = megabytes * 1e6 / PARTS
        self._lock = FileLock(path.with_name(f".{path.name}.lock"))

    def create(self) -> None:
        if self.path.exists() and not self.path.is_file():
            raise SettingError(f"SIEVE_REJECTS_FILE must name a regular file, got {str(self.path)!r}")
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.open("ab").close()
        except OSError as error:
            raise SettingError(f"cannot write the rejects file; set SIEVE_REJECTS_FILE: {error}") from None

    def append(self, lines: list[bytes]) -> None:
        """Add lines to the file. If another process keeps it locked, write none and raise TimeoutError."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._lock:
            while lines := self._fill(lines):
                self._rotate()

    def _fill(self, lines: list[bytes]) -> list[bytes]:
        """Write the lines that fit, and return the rest. An empty file takes a line of any size."""
        with open(self.path, "a+b") as file:
            size = file.seek(0, os.SEEK_END)
            if size:
                file.seek(size - 1)
                if file.read(1) != b"\n":  # the last writer was killed in mid-line
                    size += file.write(b"\n")
            for position, line in enumerate(lines):
                if size and size + len(line) > self._part_bytes:
                    return lines[position:]
                size += file.write(line)
        return []

    def _rotate(self) -> None:
        for age in range(PARTS - 1, 0, -1):
            if self._part(age - 1).exists():
                self._part(age - 1).replace(self._part(age))

    def _part(self, age: int) -> Path:
        return self.path.with_suffix(f".{age}{self.path.suffix}") if age else self.path
