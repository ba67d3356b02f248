"""A store as plain rows, which move it between LMDB and Redis. Indexes are rebuilt, not moved."""

import base64
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import partial
from itertools import groupby, islice
from typing import Any

from ..errors import InputError
from ..verdict import Reason
from .base import FORMAT, Store
from .history import CHUNK, History, in_history
from .migration import add_format_1, migrate
from .records import Entry, format_1_digest, from_format_1, pack_entry, pack_text, storable
from .upkeep import all_entries, walk

Row = dict[str, Any]
_MARK = "scrapy_sieve_export"
_TOPIC_FIELDS = {"namespace": str, "topic": str, "state": str}
_FORMAT_1_FIELDS = {"namespace": str, "url": str | None, "text": str, "story": str, "time": int}
# The other fields of an entry mean nothing outside their store. Without them, a drop is judged anew.
_ENTRY_FIELDS: dict[str, Any] = {
    **dict.fromkeys(("url", "title", "published", "source", "author", "story"), str | None),
    **dict.fromkeys(("time", "met"), int),
    "reason": str,
    **dict.fromkeys(("keep", "indexed", "linked"), bool),
    **dict.fromkeys(("stage", "matched_url", "follows", "followed_story"), str | None),
    **dict.fromkeys(("scores", "words", "topics"), dict),
    **dict.fromkeys(("page", "digest", "topic_rules"), str),
    **dict.fromkeys(("added", "families", "aliases"), list),
}
_FORMAT_2_FIELDS = {"namespace": str, "text": str | None, **_ENTRY_FIELDS}


def export_rows(store: Store, namespaces: Iterable[str]) -> Iterator[Row]:
    yield {_MARK: FORMAT}
    for namespace in namespaces:
        migrate(store, namespace)
        for rows in walk(store, namespace, _entry_rows):
            yield from ({"namespace": namespace, **row} for row in rows)
        yield from (
            {"namespace": namespace, **row} for row in in_history(store, namespace, _topic_rows, write=False)
        )


def _entry_rows(history: History, ids: range) -> list[Row]:
    """An article that its run may yet fail to deliver stays behind."""
    texts = history.texts(ids)
    return [
        {name: getattr(entry, name) for name in _ENTRY_FIELDS}
        | {"reason": entry.reason.value, "text": texts.get(id_) if entry.keep else None}
        for id_, entry in history.entries(ids).items()
        if not history.may_lapse(id_, entry)
    ]


def _topic_rows(history: History) -> list[Row]:
    return [
        {"topic": key, "state": base64.b64encode(history.topic(key) or b"").decode()}
        for key in history.topics
    ]


def import_rows(store: Store, rows: Iterable[tuple[str, Row]]) -> dict[str, int]:
    """Add what the store lacks, and count the articles by namespace. Each row comes with its place."""
    added: dict[str, int] = {}
    for namespace, group in groupby(_read(rows), key=lambda read: str(read[0]["namespace"])):
        migrate(store, namespace)
        added.setdefault(namespace, 0)
        held = {_identity(entry) for _, entry in all_entries(store, namespace)}
        while chunk := list(islice(group, CHUNK)):
            fresh = []
            for row, entry in chunk:
                if entry and (identity := _identity(entry)) not in held:
                    held.add(identity)
                    fresh.append((row, entry))
            topics = [row for row, entry in chunk if not entry]
            in_history(store, namespace, partial(_add, fresh, topics), write=True)
            added[namespace] += sum(entry.is_article for _, entry in fresh)
    return added


def _identity(entry: Entry) -> int:
    """An entry of format 1 has no digest of its text, and its first alias in place of one."""
    text = entry.digest or tuple(entry.aliases[:1])
    return hash((entry.page, text, entry.digest and entry.title, entry.keep or entry.reason))


def _add(fresh: list[tuple[Row, Entry]], topics: list[Row], history: History) -> None:
    history.read_keys(key for _, entry in fresh for key in entry.all_keys())
    for row, entry in fresh:
        id_, text = history.next_id, row["text"]
        history.next_id += 1
        if "reason" in row:
            history.add(id_, entry)
            history.has_format_1 |= entry.is_article and not entry.digest
            history.has_restores |= entry.reason is Reason.RESTORED
        else:
            add_format_1(history, {id_: entry}, {id_: text})
        if text is not None:
            history.add_text(id_, text, pack_text(text))
    for row in topics:
        history.save_topic(row["topic"], base64.b64decode(row["state"]))


def _read(rows: Iterable[tuple[str, Row]]) -> Iterator[tuple[Row, Entry | None]]:
    """Each row with its entry, or with None if it is a topic."""
    fields = None
    for place, row in rows:
        if _MARK in row:
            if row[_MARK] not in range(1, FORMAT + 1):
                raise InputError(f"{place} is an export of a newer format; upgrade scrapy-sieve")
            fields = _FORMAT_1_FIELDS if row[_MARK] == 1 else _FORMAT_2_FIELDS
            continue
        if fields is None:
            raise InputError(f"{place} is not from `store export`; load other files with `filter --store`")
        wanted = _TOPIC_FIELDS if "topic" in row else fields
        for name, kind in wanted.items():
            if name not in row or not isinstance(row[name], kind):
                raise InputError(f"{place} has no usable {name!r}")
        row = {name: row[name] for name in wanted}
        try:
            entry = _entry(row)
        except (TypeError, ValueError, OverflowError, OSError) as error:
            raise InputError(f"{place} cannot be imported: {error}") from None
        yield row, entry


def _entry(row: Row) -> Entry | None:
    """Raises if the row would leave the store with something that it cannot write or read back."""
    if "topic" in row:
        base64.b64decode(row["state"])
        return None
    if "reason" in row:
        entry = Entry(**{name: row[name] for name in _ENTRY_FIELDS})
        entry = entry._replace(reason=Reason(entry.reason), indexed=entry.indexed and row["text"] is not None)
    else:
        url = row["url"] and storable(row["url"])
        entry = from_format_1(format_1_digest(url, row["text"]), url, row["story"], row["time"])
    if entry.published:
        datetime.fromisoformat(entry.published)
    datetime.fromtimestamp(max(entry.time, entry.met))
    "".join([*entry.families, *entry.aliases, *entry.added])
    pack_entry(entry)
    return entry
