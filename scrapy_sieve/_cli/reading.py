"""Reads rows from JSON Lines, a JSON array or CSV, plain or gzipped, or from standard input."""

import csv
import gzip
import io
import json
import logging
import os
import re
import sys
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import chain
from typing import IO, Any, NamedTuple, cast

import orjson

from ..article import Article
from ..config import Config
from ..errors import InputError

logger = logging.getLogger("scrapy_sieve")

_BUFFER = 1 << 20
_PLAIN_TYPES = {str, int, bool, type(None)}
_LONG_INTEGER = re.compile(rb"[0-9][0-9]{18}")
_JSON_NAME = re.compile(r"(?i)\.(jsonl?|jl|ndjson)(\.gz)?$")
_SEPARATOR_HINT = re.compile(r'(?i)"?sep=(.)"?')
_REJECT_OPENING = b'{"keep"'  # of every line that the sieve writes
_REJECT_SHAPE: dict[str, Any] = {
    "keep": bool,
    "reason": str,
    "scores": dict,
    "item": dict,
    "text_field": str,
    **dict.fromkeys(("words", "topics"), dict | None),
    "cut": list | None,
    **dict.fromkeys(("url", "title", "story", "matched_url", "matched_text"), str | None),
}


class Row(NamedTuple):
    fields: dict[str, Any]
    place: str
    """The file and line, as `name:number`."""
    line: bytes | None = None
    """The row as it was written, if that was a line of JSON."""

    def article(self, config: Config) -> Article:
        return Article.from_fields(self.fields, config)

    @property
    def is_reject(self) -> bool:
        """Tell whether this is a line of a rejects file: a verdict with its item."""
        return all(isinstance(self.fields.get(name), kind) for name, kind in _REJECT_SHAPE.items())


def read_rows(
    paths: Iterable[str], config: Config | None = None, encoding: str | None = None
) -> Iterator[Row]:
    """Yield the files' rows. CSV needs the config, which names its columns."""
    for path in paths:
        with _opened(path, encoding) as (lines, name):
            yield from _rows(lines, name, config)


def read_rejects(paths: Iterable[str], encoding: str | None = None) -> Iterator[dict[str, Any]]:
    """Yield the lines of rejects files. Warn of one that a killed crawl left unfinished, and skip it."""
    for path in paths:
        with _opened(path, encoding) as (lines, name):
            for number, line in _numbered(lines):
                try:
                    row = _json_row(line, name, number)
                except InputError:
                    if not _is_torn_reject(line, number):
                        line.decode()  # another encoding has a message of its own
                        raise _not_rejects(name, number) from None
                    logger.warning(
                        "line %d of %s is not whole JSON, as after a killed crawl; skipped", number, name
                    )
                    continue
                if not row.is_reject:
                    raise _not_rejects(name, number)
                yield row.fields


def read_marks(paths: Iterable[str]) -> list[dict[str, Any]]:
    """Return the marks that a report saved. Of several on one verdict, the last counts."""
    latest = {}
    for fields, place, _ in read_rows(paths):
        mark = str(fields.get("mark")).strip().lower()
        has_verdict = isinstance(fields.get("keep"), bool) and isinstance(fields.get("scores"), dict)
        if mark not in ("right", "wrong") or not has_verdict:
            raise InputError(
                f'{place} is not a mark: it needs "mark" ("right" or "wrong"), "keep" and "scores", '
                "as the report's Save marks button writes them"
            )
        latest[str(fields.get("id", place))] = fields | {"mark": mark}
    return list(latest.values())


def holds_rejects(path: str) -> bool:
    """Tell whether this is a rejects file. Standard input and pipes cannot be read twice, so never are."""
    if not os.path.isfile(path):
        return False
    with _opened(path, None) as (lines, _):
        _, line = next(_numbered(lines), (0, b""))
    return line.startswith(_REJECT_OPENING) and b'"text_field":' in line


def read_text(path: str, encoding: str | None = None) -> str:
    with _opened(path, encoding) as (lines, _):
        return io.TextIOWrapper(io.BytesIO(b"".join(lines)), "utf-8-sig").read()


@contextmanager
def _opened(path: str, encoding: str | None) -> Iterator[tuple[Iterator[bytes], str]]:
    """Open a file, and give its lines in UTF-8 and its name for messages."""
    name = "stdin" if path == "-" else path
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else _open(path) as file:
            yield map(str.encode, io.TextIOWrapper(file, encoding, newline="")) if encoding else file, name
    except UnicodeError:
        raise InputError(f"{name} {_not_in(encoding)}") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from None


def _open(path: str) -> IO[bytes]:
    if path.lower().endswith(".gz"):
        return io.BufferedReader(cast(io.RawIOBase, gzip.open(path)), _BUFFER)
    return open(path, "rb", _BUFFER)


def _not_in(encoding: str | None) -> str:
    if encoding:
        return f"is not {encoding} text; check --encoding"
    return "is not UTF-8 text; save it as UTF-8, or name its encoding, as in --encoding gb18030"


def _rows(lines: Iterator[bytes], name: str, config: Config | None) -> Iterator[Row]:
    head = []
    for line in lines:
        head.append(line)
        if line.removeprefix(BOM_UTF8).strip():
            break
    opening = b"".join(head).removeprefix(BOM_UTF8).lstrip()[:1]
    lines = chain(head, lines)
    if opening == b"[":
        return _json_array(b"".join(lines).decode("utf-8-sig"), name)
    if opening in (b"{", b"") or config is None or _JSON_NAME.search(name):
        return (_json_row(line, name, number) for number, line in _numbered(lines))
    return _csv((line.removeprefix(BOM_UTF8).decode() for line in _split(lines)), name, config)


def _split(lines: Iterable[bytes]) -> Iterator[bytes]:
    """Split lines at a lone CR too, with which old Mac programs end them."""
    for line in lines:
        yield from line.splitlines(keepends=True) if b"\r" in line else (line,)


def _numbered(lines: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    for number, line in enumerate(_split(lines), 1):
        # Files joined with `cat` keep a byte order mark each.
        if line := line.removeprefix(BOM_UTF8).strip():
            yield number, line


def _json_row(line: bytes, name: str, number: int) -> Row:
    """Parse a line of JSON. The row keeps the line, since most are written out again unchanged."""
    try:
        fields = orjson.loads(line)
    except orjson.JSONDecodeError:  # stricter than Python, which writes NaN and lone surrogates
        fields = None
    if fields is None or _may_have_lost_digits(fields, line):
        try:
            fields = _parse(line.decode(), name, number)
        except UnicodeDecodeError:
            raise InputError(f"line {number} of {name} {_not_in(None)}") from None
    return Row(_an_object(fields, name, "line", number), f"{name}:{number}", line)


def _may_have_lost_digits(fields: object, line: bytes) -> bool:
    """Tell whether the line may hold an integer of over 64 bits, which orjson reads as a float."""
    is_plain = isinstance(fields, dict) and _PLAIN_TYPES.issuperset(map(type, fields.values()))
    return not is_plain and bool(_LONG_INTEGER.search(line))


def _json_array(text: str, name: str) -> Iterator[Row]:
    for number, fields in enumerate(_parse(text, name, 1), 1):
        yield Row(_an_object(fields, name, "item", number), f"{name}:{number}")


def _parse(text: str, name: str, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {first_line + error.lineno - 1} of {name}"
        raise InputError(f"{place} is not valid JSON: {_cause(error)}") from None
    except (RecursionError, ValueError) as error:
        raise InputError(f"line {first_line} of {name} is not usable JSON: {error}") from None


def _cause(error: json.JSONDecodeError) -> str:
    is_array, rest = error.doc.lstrip().startswith("["), error.doc[error.pos :].lstrip()
    if is_array and rest.startswith("["):
        return (
            "a second array starts there, as when Scrapy appends a crawl to a .json feed with -o. "
            "Crawl with -O to overwrite it, or to a .jsonl feed, which can be appended to. "
            "To mend this one: jq -c '.[]' FILE > feed.jsonl"
        )
    if is_array and not rest:
        return "the array is never closed, as when a crawl is killed or is still running"
    return f"{error.msg}: column {error.colno}"


def _an_object(fields: object, name: str, unit: str, number: int) -> dict[str, Any]:
    if not isinstance(fields, dict):
        raise InputError(f"{unit} {number} of {name} must be a JSON object, got {type(fields).__name__}")
    return fields


def _is_torn_reject(line: bytes, number: int) -> bool:
    try:
        line.decode()
    except UnicodeDecodeError as error:
        if error.end < len(line):  # a tear breaks only the last character
            return False
    is_indented_json = line == b"{" and number == 1
    return _REJECT_OPENING.startswith(line[: len(_REJECT_OPENING)]) and not is_indented_json


def _not_rejects(name: str, number: int) -> InputError:
    return InputError(
        f"{name} is not a rejects file: line {number} does not hold a verdict and its item. "
        "A crawl writes one to .scrapy/sieve-rejects/, and `filter` does with --rejects FILE"
    )


def _csv(lines: Iterator[str], name: str, config: Config) -> Iterator[Row]:
    head = []
    for line in lines:
        head.append(line)
        if line.strip():
            break
    delimiter = max(",;\t|", key=head[-1].count)
    if hint := _SEPARATOR_HINT.fullmatch(head[-1].rstrip("\r\n")):  # Excel reads such a first line
        delimiter, head[-1] = hint[1], "\n"
    csv.field_size_limit(2**31 - 1)
    is_spaced = f"{delimiter} " in head[-1]  # as people type it; elsewhere a leading space is the cell's own
    reader = csv.reader(chain(head, lines), delimiter=delimiter, skipinitialspace=is_spaced, strict=True)
    filled = (cells for cells in reader if any(map(str.strip, cells)))
    try:
        header = [cell.strip() for cell in next(filled, [])]
        columns = _columns(header, name, config)
        for cells in filled:
            if any(cells[len(columns) :]):
                raise InputError(f"line {reader.line_num} of {name} has more cells than its header")
            if [cell.strip() for cell in cells] != header:  # a feed that Scrapy appended to repeats it
                pairs = enumerate(zip(columns, cells, strict=False), 1)
                fields = {column or f"column{n}": cell for n, (column, cell) in pairs if column or cell}
                yield Row(fields, f"{name}:{reader.line_num}")
    except csv.Error as error:
        raise InputError(f"line {reader.line_num} of {name} is not valid CSV: {error}") from None


def _columns(header: Sequence[str], name: str, config: Config) -> list[str]:
    """Return each column's field name. `TEXT` stands for `text`, unless another column has that name."""
    fields = [config.text_field, config.url_field, config.title_field, config.date_field]
    fields += filter(None, (config.time_field, config.source_field, config.author_field))
    missing = {field.casefold(): field for field in fields if field not in header}
    columns = [missing.get(cell.casefold(), cell) for cell in header]
    if config.text_field not in columns:
        raise InputError(
            f"{name} has no column {config.text_field!r} in its first row, only {columns[:20]!r:.300}; "
            "put the header first, or name the right column with -s SIEVE_TEXT_FIELD=NAME"
        )
    if len(set(named := [column for column in columns if column])) < len(named):
        raise InputError(f"{name} names a column twice in its first row")
    return columns
