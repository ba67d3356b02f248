"""A store as plain rows, which move it between LMDB and Redis. Indexes are rebuilt, not moved."""

import base64
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import partial
from itertools import groupby, islice
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import asdict, fields, replace

from ..errors import InputError
from ..verdict import Reason
from . import migration
from .base import FORMAT, Store
from .claims import is_durable, stored_runs
from .history import CHUNK, RESTORED, History, open_history, revise
from .records import Entry, pack_entry, pack_text
from .upkeep import OLDEST, all_entries, id_chunks

Row = dict[str, Any]
_MARK = "scrapy_sieve_export"
# These mean nothing outside their store. Without them, a drop is judged anew.
_LOCAL_FIELDS = ("last_run", "run", "matched_id", "rules", "last_url", "latest_time")
_EXPORTED = [(field.name, field.type) for field in fields(Entry) if field.name not in _LOCAL_FIELDS]
_EntryRow = msgspec.defstruct("EntryRow", [*_EXPORTED, ("text", str | None)])


class _TopicRow(msgspec.Struct):
    topic: str
    state: bytes


class _Imported(NamedTuple):
    entry: Entry
    text: str | None
    is_format_1: bool = False


def export_rows(store: Store, namespaces: Iterable[str]) -> Iterator[Row]:
    """Yield the rows of an export. An article that its run may yet fail to deliver is left out."""
    yield {_MARK: FORMAT}
    for namespace in namespaces:
        for ids in id_chunks(store, namespace):
            with open_history(store, namespace) as history:
                entries, texts, runs = history.entries(ids), history.texts(ids), stored_runs(history)
            for id_, entry in entries.items():
                if is_durable(id_, entry, runs):
                    values = {name: getattr(entry, name) for name, _ in _EXPORTED}
                    yield {
                        "namespace": namespace,
                        **values,
                        "reason": str(entry.reason),
                        "text": texts.get(id_),
                    }
        with open_history(store, namespace) as history:
            states = {key: history.topic(key) or b"" for key in history.topic_keys()}
        for key, state in states.items():
            yield {"namespace": namespace, "topic": key, "state": base64.b64encode(state).decode()}


def import_rows(store: Store, rows: Iterable[tuple[str, Row]]) -> dict[str, int]:
    """Add what the store lacks, and count the articles by namespace. Each row comes with its place."""
    added: dict[str, int] = {}
    for namespace, group in groupby(_read(rows), key=lambda read: read[0]):
        migration.migrate(store, namespace)
        added.setdefault(namespace, 0)
        held, latest_time = set(), 0
        for _, entry in all_entries(store, namespace):
            held.add(_identity(entry))
            latest_time = max(latest_time, entry.time)
        while chunk := [item for _, item in islice(group, CHUNK)]:
            fresh: list[_Imported | _TopicRow] = []
            for item in chunk:
                if isinstance(item, _TopicRow):
                    fresh.append(item)
                elif (identity := _identity(item.entry)) not in held:
                    held.add(identity)
                    latest_time = max(latest_time, item.entry.time)
                    fresh.append(item._replace(entry=replace(item.entry, latest_time=latest_time)))
                    added[namespace] += item.entry.is_article
            revise(store, namespace, partial(_add, fresh))
    return added


def _identity(entry: Entry) -> int:
    """Return what tells an entry from others in any store. Without a digest, its first alias stands in."""
    text = entry.digest or entry.aliases[:1]
    details = entry.digest and (entry.title, entry.published, entry.keep and entry.delivered_for)
    return hash((entry.page, text, details, entry.keep or entry.reason))


def _add(items: Sequence[_Imported | _TopicRow], history: History) -> None:
    history.set(OLDEST, None)
    for item in items:
        if isinstance(item, _TopicRow):
            history.save_topic(item.topic, item.state)
            continue
        (entry, text, is_format_1), id_ = item, history.unused_id()
        history.put(id_, migration.with_format_1_role(history, entry) if is_format_1 else entry)
        if text is not None:
            history.put_text(id_, text, pack_text(text))
        if entry.is_article and not entry.digest:
            history.set(migration.HAS_FORMAT_1, 1)
        if entry.reason is Reason.RESTORED:
            history.set(RESTORED, id_ + 1)


def _read(rows: Iterable[tuple[str, Row]]) -> Iterator[tuple[str, _Imported | _TopicRow]]:
    """Check each row, and yield its namespace and its contents."""
    version = None
    for place, row in rows:
        if _MARK in row:
            if (version := row[_MARK]) not in range(1, FORMAT + 1):
                raise InputError(f"{place} is an export of a newer format; upgrade scrapy-sieve")
            continue
        if version is None:
            raise InputError(f"{place} is not from `store export`; load other files with `filter --store`")
        if not isinstance(row.get("namespace"), str):
            raise InputError(f"{place} has no usable 'namespace'")
        try:
            item = msgspec.convert(row, _TopicRow) if "topic" in row else _imported(row, version)
        except (msgspec.ValidationError, ValueError, OverflowError, OSError) as error:
            raise InputError(f"{place} cannot be imported: {error}") from None
        yield row["namespace"], item


def _imported(row: Row, version: int) -> _Imported:
    """Convert a row, and raise if the store could not write it or read it back."""
    text: str | None
    if version == 1:
        entry, text = migration.from_format_1_row(msgspec.convert(row, migration.Format1Row))
    else:
        values = asdict(msgspec.convert({"delivered_for": ()} | row, _EntryRow))
        text = values.pop("text")
        values["indexed"] &= text is not None
        entry = Entry(**values)
        if version == 2:
            entry, upgraded_text = migration.upgraded(entry, text or "")
            text = text and upgraded_text
    if entry.published:
        datetime.fromisoformat(entry.published)
    datetime.fromtimestamp(max(entry.time, entry.met))
    pack_entry(entry, 0, 0)
    return _Imported(entry, text, version == 1)
