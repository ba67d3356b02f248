"""A store as plain rows, which move it between LMDB and Redis. Indexes are rebuilt, not moved."""

import base64
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby, islice
from typing import Any

from ..errors import InputError
from .base import FORMAT, Store
from .history import CHUNK, History, in_history
from .records import Entry, entry_digest, pack_text
from .upkeep import all_entries, walk

Row = dict[str, Any]
_ARTICLE_FIELDS = {"namespace": str, "url": str | None, "text": str, "story": str, "time": int}
_TOPIC_FIELDS = {"namespace": str, "topic": str, "state": str}


def export_rows(store: Store, namespaces: Iterable[str]) -> Iterator[Row]:
    yield {"scrapy_sieve_export": FORMAT}
    for namespace in namespaces:
        for rows in walk(store, namespace, _article_rows):
            yield from ({"namespace": namespace, **row} for row in rows)
        yield from (
            {"namespace": namespace, **row} for row in in_history(store, namespace, _topic_rows, write=False)
        )


def _article_rows(history: History, ids: range) -> list[Row]:
    """An article that its run may yet fail to deliver stays behind."""
    texts = history.texts(ids)
    return [
        {"url": entry.url, "text": texts[id_], "story": entry.story, "time": entry.time}
        for id_, entry in history.entries(ids).items()
        if id_ in texts and not entry.drop and not history.may_lapse(id_, entry)
    ]


def _topic_rows(history: History) -> list[Row]:
    return [
        {"topic": key, "state": base64.b64encode(history.topic(key) or b"").decode()}
        for key in history.topics
    ]


def import_rows(store: Store, rows: Iterable[tuple[str, Row]]) -> dict[str, int]:
    """Add the articles that the store lacks, and count them by namespace. Each row comes with its place."""
    added: dict[str, int] = {}
    for namespace, group in groupby(_checked(iter(rows)), key=lambda row: str(row["namespace"])):
        added.setdefault(namespace, 0)
        held = {entry.digest for _, entry in all_entries(store, namespace) if not entry.drop}
        while chunk := list(islice(group, CHUNK)):
            articles = {entry_digest(row["url"], row["text"]): row for row in chunk if "text" in row}
            fresh = {digest: row for digest, row in articles.items() if digest not in held}
            topics = [row for row in chunk if "text" not in row]
            in_history(store, namespace, partial(_add, fresh, topics), write=True)
            held.update(fresh)
            added[namespace] += len(fresh)
    return added


def _add(articles: dict[str, Row], topics: list[Row], history: History) -> None:
    numbered = list(enumerate(articles.items(), history.next_id))
    entries = {id_: Entry(digest, row["url"], row["story"], row["time"]) for id_, (digest, row) in numbered}
    history.add(
        entries, {id_: pack_text(row["text"]) for id_, (_, row) in numbered}, history.next_id + len(numbered)
    )
    for row in topics:
        history.save_topic(row["topic"], base64.b64decode(row["state"]))


def _checked(rows: Iterator[tuple[str, Row]]) -> Iterator[Row]:
    for number, (place, row) in enumerate(rows):
        if "scrapy_sieve_export" in row:
            if row["scrapy_sieve_export"] not in range(1, FORMAT + 1):
                raise InputError(f"{place} is an export of a newer format; upgrade scrapy-sieve")
        elif not number:
            raise InputError(f"{place} is not from `store export`; load other files with `filter --store`")
        else:
            for name, kind in (_TOPIC_FIELDS if "topic" in row else _ARTICLE_FIELDS).items():
                if name not in row or not isinstance(row[name], kind):
                    raise InputError(f"{place} has no usable {name!r}")
            yield row
