"""Reads rows from JSON Lines, a JSON array or CSV, plain or gzipped, or from standard input."""

import csv
import gzip
import io
import json
import re
import sys
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, Any, NamedTuple, cast

import orjson

from ..article import Article
from ..config import Config
from ..errors import InputError

_BUFFER = 1 << 20
_PLAIN_TYPES = {str, int, bool, type(None)}
_LONG_INTEGER = re.compile(rb"[0-9][0-9]{18}")


class Row(NamedTuple):
    fields: dict[str, Any]
    place: str
    """The file and line, as `name:number`."""
    line: bytes | None = None
    """The row as it was written, if that was a line of JSON."""

    def article(self, config: Config) -> Article:
        """A row with no URL is known by its place, so that a second run finds it seen, not copied."""
        url, title = self.fields.get(config.url_field), self.fields.get(config.title_field)
        return Article.of(self.fields.get(config.text_field), url or self.place, title)


def read_rows(paths: Iterable[str], text_field: str) -> Iterator[Row]:
    for path in paths:
        name = "stdin" if path == "-" else path
        try:
            with _open(path) as file:
                yield from _rows(file, name, text_field)
        except UnicodeDecodeError:
            raise InputError(f"{name} is not UTF-8 text; save it as UTF-8") from None
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from None


def _open(path: str) -> IO[bytes]:
    if path.lower().endswith(".gz"):
        return io.BufferedReader(cast(io.RawIOBase, gzip.open(path)), _BUFFER)
    return open(sys.stdin.fileno() if path == "-" else path, "rb", _BUFFER, closefd=path != "-")


def _rows(file: IO[bytes], name: str, text_field: str) -> Iterator[Row]:
    head = []
    for line in file:
        head.append(line)
        if line.removeprefix(BOM_UTF8).strip():
            break
    start = b"".join(head).decode("utf-8-sig")
    opening = start.lstrip()[:1]
    if opening == "[":
        return _json_array(start + file.read().decode(), name)
    if opening in ("{", "") or re.search(r"(?i)\.(jsonl?|jl|ndjson)(\.gz)?$", name):
        return _json_lines(chain(head, file), name)
    lines = chain(io.StringIO(start, newline=""), io.TextIOWrapper(file, "utf-8", newline=""))
    return _csv(lines, start.lstrip().splitlines()[0], name, text_field)


def _json_lines(lines: Iterable[bytes], name: str) -> Iterator[Row]:
    """Lines stay bytes, since most are written out again as they are."""
    for number, line in enumerate(lines, 1):
        # Files joined with `cat` keep a byte order mark each.
        if line := line.removeprefix(BOM_UTF8).strip():
            try:
                fields = orjson.loads(line)
            except orjson.JSONDecodeError:  # stricter than Python, which writes NaN and lone surrogates
                fields = None
            if fields is None or _may_have_lost_digits(fields, line):
                fields = _parse(_decoded(line, name, number), name, number)
            yield Row(_an_object(fields, name, "line", number), f"{name}:{number}", line)


def _may_have_lost_digits(fields: object, line: bytes) -> bool:
    """orjson reads an integer of over 64 bits as a float."""
    is_plain = isinstance(fields, dict) and _PLAIN_TYPES.issuperset(map(type, fields.values()))
    return not is_plain and bool(_LONG_INTEGER.search(line))


def _json_array(text: str, name: str) -> Iterator[Row]:
    for number, fields in enumerate(_parse(text, name, 1), 1):
        yield Row(_an_object(fields, name, "item", number), f"{name}:{number}")


def _decoded(line: bytes, name: str, number: int) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:
        raise InputError(f"line {number} of {name} is not UTF-8 text; save it as UTF-8") from None


def _parse(text: str, name: str, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(
            f"line {line} of {name} is not valid JSON: {error.msg}: column {error.colno}"
        ) from None
    except (RecursionError, ValueError) as error:
        raise InputError(f"line {first_line} of {name} is not usable JSON: {error}") from None


def _an_object(fields: object, name: str, unit: str, number: int) -> dict[str, Any]:
    if not isinstance(fields, dict):
        raise InputError(f"{unit} {number} of {name} must be a JSON object, got {type(fields).__name__}")
    return fields


def _csv(lines: Iterable[str], header: str, name: str, text_field: str) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)
    reader = csv.reader(lines, delimiter=max(",;\t|", key=header.count), strict=True)
    filled = (cells for cells in reader if any(map(str.strip, cells)))
    try:
        columns = [column.strip() for column in next(filled, [])]
        if text_field not in columns:
            raise InputError(
                f"{name} has no column {text_field!r} in its first row, only {columns[:20]!r:.300}; "
                "name the right one with -s SIEVE_TEXT_FIELD=NAME"
            )
        if len(set(named := [column for column in columns if column])) < len(named):
            raise InputError(f"{name} names a column twice in its first row")
        for cells in filled:
            if any(cells[len(columns) :]):
                raise InputError(f"line {reader.line_num} of {name} has more cells than its header")
            if [cell.strip() for cell in cells] != columns:  # a feed that Scrapy appended to repeats them
                pairs = enumerate(zip(columns, cells, strict=False), 1)
                fields = {column or f"column{n}": cell for n, (column, cell) in pairs if column or cell}
                yield Row(fields, f"{name}:{reader.line_num}")
    except csv.Error as error:
        raise InputError(f"line {reader.line_num} of {name} is not valid CSV: {error}") from None
