"""Everything about formats 1 and 2: reading their entries and exports, and bringing a namespace up to date.

A migration commits a chunk at a time, so it can stop and go on.
"""

import hashlib
import logging
import re
import time
from collections.abc import Sequence
from typing import Any

import msgspec
import orjson
from msgspec.structs import replace

from .. import _workers as workers
from ..verdict import Reason
from .base import FIRST_ID, FORMAT, NEXT_ID, Store, id_list
from .claims import CLAIMS, Run, put_run
from .history import CHUNK, INDEX_END, INDEX_USED, RESTORED, History, open_history, revise
from .records import COPIES, STORY_KEY, UNNAMED_TOPIC, Entry, family_key, pack_text, page_keys, storable

logger = logging.getLogger("scrapy_sieve")

HAS_FORMAT_1 = "has_format_1"
"""A key of the header, present if some entries are found only by `format_1_keys`."""
_UNMIGRATED = "unmigrated"  # a key of the header: the id from which entries still have an old format
_LOG_SECONDS = 5
_FILE_AND_LINE = re.compile(r"(?!\w+://).+:\d+", re.DOTALL)
_HEADLINE_AND_NOTICE = re.compile(r"([^\n]*[^\n.。])\n(.+)", re.DOTALL)
_LONGEST_NOTICE = 299  # bytes
_FORMAT_2_FIELDS = (
    *("time", "met", "reason", "keep", "url", "page", "families", "digest", "story", "indexed", "last_run"),
    *("run", "title", "published", "source", "author", "linked", "stage", "scores", "words", "topics"),
    *("topic_rules", "matched_url", "matched_id", "rules", "last_url", "aliases", "variants", "follows"),
    *("followed_story", "added"),
)


class Format1Row(msgspec.Struct):
    """An article in an export of format 1."""

    url: str | None
    text: str
    story: str
    time: int


class Progress:
    """Tells the log, and a crawl that waits, that a long job goes on."""

    def __init__(self) -> None:
        self._log_at: dict[str, float] = {}

    def step(self, job: str, left: int) -> None:
        workers.still_working()
        if left > CHUNK and time.monotonic() >= self._log_at.get(job, 0):
            logger.warning("%s: about %d stored articles to go", job, left)
            self._log_at[job] = time.monotonic() + _LOG_SECONDS


def migrate(store: Store, namespace: str) -> None:
    """Bring a namespace to the present format, if it has an older one."""
    with open_history(store, namespace) as history:
        if _UNMIGRATED not in history.header and not history.values("headers", [namespace])[0]:
            return
    job, progress = f"Moving the history {namespace!r} to format {FORMAT}", Progress()
    if not store.is_dry_run:
        logger.warning("%s. Earlier releases cannot open the store at %s any more", job, store.name)
    revise(store, namespace, _migrate_header)
    while left := revise(store, namespace, _migrate_chunk):
        progress.step(job, left)


def format_1_keys(url: str | None, title: str | None, text: str) -> list[str]:
    """Return the keys that format 1 had for an article. It put a short text under its title."""
    texts = [text, f"{title}\n{text}"] if title else [text]
    joined = (f"{url or ''}\0{each}".encode("utf-16-le", "surrogatepass") for each in texts)
    return [hashlib.sha256(each).hexdigest()[:32] for each in joined]


def from_format_1_row(row: Format1Row) -> tuple[Entry, str]:
    url = row.url and storable(row.url)
    entry = _from_format_1(format_1_keys(url, None, row.text)[0], url, row.story, row.time)
    return upgraded(entry, row.text)


def upgraded(entry: Entry, text: str) -> tuple[Entry, str]:
    """Return an entry of an older format, and its text, with what this format adds or does otherwise."""
    if entry.url and entry.families:
        entry = replace(entry, families=(page_keys(entry.url)[1], *entry.families[1:]))
    if entry.keep:
        # The unnamed topic of an article was not recorded. Kept copies would crowd their original's keys.
        unnamed = [UNNAMED_TOPIC] * bool(entry.topic_rules or not entry.digest)
        is_indexed = entry.indexed and entry.reason not in COPIES
        entry = replace(entry, delivered_for=(*entry.topics, *unnamed), indexed=is_indexed)
    if entry.digest or not text:
        return entry, text
    # Format 1's `filter` gave a row without a URL its file and line as one. Such a row is known by its text.
    if entry.url and _FILE_AND_LINE.fullmatch(entry.url):
        entry = replace(
            entry, aliases=tuple(dict.fromkeys([*entry.aliases, *format_1_keys(None, None, text)]))
        )
    parts = _HEADLINE_AND_NOTICE.fullmatch(text)
    if (
        parts
        and entry.title in (None, parts[1])
        and len(parts[2].encode(errors="replace")) <= _LONGEST_NOTICE
    ):
        return replace(entry, title=storable(parts[1])), parts[2]
    return entry, text


def with_format_1_role(history: History, entry: Entry) -> Entry:
    """Add what format 1 left unsaid: the URL that a drop copies, and that an article is a version."""
    if entry.matched_id is not None:
        original = history.require_entry(entry.matched_id)
        return replace(entry, matched_url=original and original.url)
    earlier = history.find([entry.page]).values() if entry.page else ()
    is_version = any(each.is_article and each.story == entry.story for each in earlier)
    return replace(entry, reason=Reason.VERSION) if is_version else entry


def _migrate_header(history: History) -> None:
    """Spread the old header, which was one JSON value, over the header table."""
    if not (saved := history.value_to_revise("headers", history.namespace)):
        return
    history.change.puts.append(("headers", history.namespace, None))
    old: dict[str, Any] = orjson.loads(saved)
    history.set(FIRST_ID, old.get("first_id", 0))
    history.set(NEXT_ID, old.get("next_id", 0))
    history.set(_UNMIGRATED, old.get("first_id", 0))
    history.set("topics", orjson.dumps(old.get("topics", [])))
    history.set(RESTORED, 1 if old.get("has_restores") else None)
    history.set(HAS_FORMAT_1, 1 if old.get("has_format_1", "format" not in old) else None)
    for name, run in old.get("runs", {}).items():
        put_run(history, name, msgspec.convert(run, Run))
        history.set(CLAIMS + name, id_list(run.get("in_flight", [])))
    for index, state in old.get("indexes", {}).items():
        if "format" not in old or old.get("unmigrated") is not None:
            history.drop_index(index)
        else:
            history.set(INDEX_END + index, state["end"])
            history.set(INDEX_USED + index, state["used"])


def _migrate_chunk(history: History) -> int:
    """Rewrite the next chunk of entries, and return how many ids are left."""
    if _UNMIGRATED not in history.header:
        return 0
    history.expect(_UNMIGRATED)
    ids = next(history.chunks(history.number(_UNMIGRATED)), range(history.next_id, history.next_id))
    values = zip(ids, history.values(history.table("entries"), ids), strict=True)
    # An entry that does not start as JSON does has just been migrated by another process.
    old = {id_: _read_entry(orjson.loads(value)) for id_, value in values if value.startswith(b"[")}
    undigested = {id_: entry for id_, (entry, _) in old.items() if not entry.digest}
    texts, latest_time = history.texts(undigested), history.number("latest_time")
    history.read_keys(entry.page for entry in undigested.values())
    for id_, (before, old_keys) in old.items():
        entry, text = upgraded(before, texts.get(id_, ""))
        if old_keys is None:
            entry = with_format_1_role(history, entry)
        if entry.time < (latest_time := max(latest_time, entry.time)):
            entry = replace(entry, latest_time=latest_time)
        history.put(id_, entry, old_keys or ())
        if not entry.keep:  # an edited copy's text was stored too
            history.change.puts.append((history.table("texts"), id_, None))
        elif text != texts.get(id_, ""):
            history.put_text(id_, text, pack_text(text))
        if before.indexed and not entry.indexed:
            history.unindex(id_)
    left = history.next_id - ids.stop
    history.set(_UNMIGRATED, ids.stop if left else None)
    history.set("latest_time", latest_time if left else None)
    return left


def _read_entry(fields: list[Any]) -> tuple[Entry, set[str] | None]:
    """Return an old entry, and the keys that it is listed under. Format 1 had no such lists."""
    if isinstance(fields[0], str):
        return _from_format_1(*fields), None
    named = dict(zip(_FORMAT_2_FIELDS, fields, strict=False))
    is_linked, _ = named.pop("linked", False), named.pop("variants", None)
    named = {name: tuple(value) if isinstance(value, list) else value for name, value in named.items()}
    named["reason"] = Reason(named["reason"])
    entry = Entry(**named)
    keys = set(entry.lookup_keys()) - (set() if is_linked else {f"{STORY_KEY}{entry.story}"})
    return entry, keys.union(map(family_key, entry.families if entry.keep and entry.page else ()))


def _from_format_1(
    digest: str,
    url: str | None,
    story: str,
    time: int,
    run: str | None = None,
    unindexed: bool = False,
    variants: Sequence[int] = (),
    drop: Sequence[Any] | None = None,
) -> Entry:
    page, family = page_keys(url)
    entry = Entry(time, time, url=url, page=page, families=(family,), story=story, run=run, aliases=(digest,))
    if not drop:
        return replace(entry, keep=True, indexed=not unindexed)
    source, _, reason, stage, scores = drop
    return replace(entry, reason=Reason(reason), stage=stage, scores=scores, matched_id=source)
