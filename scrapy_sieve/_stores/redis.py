"""The store in Redis, which any number of machines may share.

Each table is a hash, and a commit is one Lua script, so there is no lock. An index is two hashes: one lists
the holders of each key, and the other the keys of each article.
"""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import redis
from numpy.typing import NDArray
from redis.backoff import NoBackoff
from redis.connection import parse_url
from redis.exceptions import OutOfMemoryError
from redis.retry import Retry

from .. import _locks as locks
from .._text.arrays import Codes, Positions, run_bounds
from ..errors import SettingError, StoreError
from . import StoreBusyError
from .base import (
    CONFLICT_WEIGHT,
    KEPT_HOLDERS,
    MOST_HOLDERS,
    Change,
    Commit,
    Key,
    Postings,
    Receipt,
    Snapshot,
    Store,
    Value,
    check_format,
    format_mark,
    key_bytes,
)

logger = logging.getLogger("scrapy_sieve")

_PREFIX = "scrapy-sieve:"
_FORMAT, _TABLES = _PREFIX + "format", _PREFIX + "tables/"
_SCRIPT = Path(__file__).with_name("data") / "commit.lua"


class RedisStore(Store):
    def __init__(self, url: str, name: str, *, writing: bool) -> None:
        self.name = name
        self._silent = self._closed = False
        try:
            self._client = _client(url)
            self._script = self._client.register_script(_SCRIPT.read_bytes())
            with self._store_errors():
                self._check_server(writing)
        except (TypeError, ValueError):  # their messages may quote part of the password
            raise SettingError(
                f"SIEVE_STORE is not a usable Redis URL: {name}. Percent-encode / ? # and @ in a password, "
                "and use only options that redis-py knows"
            ) from None
        except BaseException:
            self._closed = True
            raise

    @contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        with self._store_errors():
            yield _RedisSnapshot(self._client)

    def commit(self, commit: Commit) -> Receipt:
        arguments = _ScriptArguments(commit)
        with self._store_errors():
            shift, rejected, lost = self._script(arguments.keys(), arguments.values)
        if lost:
            logger.error(
                "Some copies will pass: %s. The index is being rebuilt from the rest", self._loss(lost)
            )
            rejected = range(len(commit.changes))
        return Receipt(shift, set(rejected))

    def problems(self) -> list[str]:
        with self._store_errors():
            tables = [
                name for key in self._client.scan_iter(f"{_TABLES}*") for name in self._client.hkeys(key)
            ]
            return [self._loss([name]) for name in tables if not self._client.exists(name)]

    def close(self) -> None:
        self._closed = True
        self._client.connection_pool.disconnect()

    def _check_server(self, writing: bool) -> None:
        """Refuse another program's data, a newer format, and a server that may evict what we write."""
        mark = self._client.get(_FORMAT)
        check_format(mark or format_mark(), self.name)
        if not writing:
            return
        policy = ""
        with suppress(redis.ResponseError):  # some hosts withhold INFO
            policy = self._client.info("memory").get("maxmemory_policy", "")
        if policy.startswith("allkeys"):  # the others evict only keys that expire, and ours do not
            raise StoreError(
                f"the server at {self.name} has the maxmemory-policy {policy}, which can evict the "
                "history; set it to noeviction or to a volatile- policy"
            )
        if mark != format_mark():
            with suppress(OutOfMemoryError):  # it must open to be pruned
                self._client.set(_FORMAT, format_mark())

    def _loss(self, tables: list[bytes]) -> str:
        names = ", ".join(sorted(table.decode() for table in tables))
        return f"the store at {self.name} has lost {names}, which something else must have deleted or evicted"

    @contextmanager
    def _store_errors(self) -> Iterator[None]:
        if self._silent:
            raise StoreBusyError(f"the store at {self.name} does not answer")
        try:
            yield
        except redis.TimeoutError:
            self._silent = True
            threading.Thread(target=self._wait_for_server, daemon=True).start()
            raise StoreBusyError(f"the store at {self.name} does not answer") from None
        except redis.BusyLoadingError as error:
            raise StoreBusyError(f"cannot use the store at {self.name}: {error}") from None
        except OutOfMemoryError:
            raise StoreError(
                f"the store at {self.name} is full; raise maxmemory, or run scrapy-sieve store prune"
            ) from None
        except redis.RedisError as error:
            # After a failover the old primary keeps its connections, and only new ones reach its successor.
            self._client.connection_pool.disconnect()
            raise StoreError(f"cannot use the store at {self.name}: {error}") from None

    def _wait_for_server(self) -> None:
        """Ask a silent server until it answers. This runs in the background, so that no article waits."""
        while self._silent and not self._closed:
            try:
                with suppress(redis.ResponseError):  # a refusal is an answer too
                    self._client.exists(_FORMAT)
                self._silent = False
            except (redis.RedisError, OSError, ValueError):  # the last two if it is closed meanwhile
                time.sleep(0.5)


def _client(url: str) -> Any:
    """Make a client from a URL, overriding the options that would change replies, waits or retries."""
    options = parse_url(url) | {  # type: ignore[no-untyped-call]
        "decode_responses": False,
        "encoding": "utf-8",
        "socket_connect_timeout": locks.PATIENCE_SECONDS,
        "socket_timeout": locks.PATIENCE_SECONDS,
        # A commit that was sent twice would find its own articles, and drop them as copies.
        "retry": Retry(NoBackoff(), 0),
    }
    for name in ("retry_on_timeout", "retry_on_error", "max_connections", "timeout"):
        options.pop(name, None)
    return redis.Redis(connection_pool=redis.ConnectionPool(**options))


class _RedisSnapshot(Snapshot):
    def __init__(self, client: Any) -> None:
        self._client = client

    def get(self, table: str, keys: Sequence[Key]) -> list[Value | None]:
        return _fetch(self._client, table, list(map(key_bytes, keys)))

    def items(self, table: str) -> dict[str, bytes]:
        try:
            fields = self._client.hgetall(_PREFIX + table)
        except redis.ConnectionError:  # a snapshot's first read finds a connection that was cut while idle
            fields = self._client.hgetall(_PREFIX + table)
        return {key.decode(): value for key, value in fields.items()}

    def postings(self, table: str, first_id: int) -> Postings:
        return _HashPostings(self._client, table)


class _HashPostings:
    def __init__(self, client: Any, table: str) -> None:
        self._client, self._table = client, table

    def look_up(self, keys: Codes) -> tuple[Positions, Positions]:
        lists = [value or b"" for value in _fetch(self._client, self._table, keys.view("V4").tolist())]
        places = np.arange(len(keys)).repeat(np.array([len(value) // 4 for value in lists], np.intp))
        return places, np.frombuffer(b"".join(lists), np.uint32).astype(np.intp)


def _fetch(client: Any, table: str, fields: list[bytes]) -> list[Value | None]:
    return client.hmget(_PREFIX + table, fields) if fields else []


class _ScriptArguments:
    """A commit as the flat list that commit.lua reads. A table is given by its place among the keys."""

    def __init__(self, commit: Commit) -> None:
        self._header = commit.header
        self._tables = {commit.header: 3}
        self.values: list[bytes | str | int] = [format_mark(), MOST_HOLDERS, KEPT_HOLDERS, CONFLICT_WEIGHT]
        self.values += commit.first_new_id, commit.new_ids
        self._indexed: dict[int, bytes] = {}
        self._watched: dict[int, bytes] = {}
        self._weights: dict[int, bytes] = {}
        if index := commit.index:
            self.values += *self._index(index.table), index.end_key, index.covers.start, index.covers.stop
            self._indexed = _by_id(index.ids, index.keys)
            if watch := index.watch and index.watch():
                self._watched = _by_id(watch.ids, watch.keys)
                self._weights = _by_id(watch.ids, watch.weights.astype(np.uint8))
        else:
            self.values += 3, 3, "", 0, 0
        self.values.append(len(commit.changes))
        self._changed_ids = {change.id for change in commit.changes}
        for position, change in enumerate(commit.changes):
            self._add_conditions(change)
            # Articles that were stored earlier are indexed with the first change.
            ids = [change.id] if position else sorted(self._indexed.keys() - self._changed_ids)
            writes = self._writes(change, ids)
            self.values += len(writes), *writes

    def keys(self) -> list[str]:
        return [_FORMAT, _TABLES + self._header, *(_PREFIX + table for table in self._tables)]

    def _add_conditions(self, change: Change) -> None:
        self.values += len(change.after), *change.after, len(change.expected)
        for table, key, value in change.expected:
            self.values += self._table(table), key_bytes(key), value
        self.values.append(len(change.required))
        for table, key in change.required:
            self.values += self._table(table), key_bytes(key)
        self.values += self._watched.get(change.id, b""), self._weights.get(change.id, b"")

    def _writes(self, change: Change, indexed_ids: list[int]) -> list[bytes | str | int]:
        writes: list[bytes | str | int] = []
        for table in change.dropped_tables:
            for number in self._index(table):
                writes += "drop", number
        for table, key, value in change.puts:
            writes += "put" if isinstance(key, str) else "put_id", self._table(table), key, value or b""
        for table, key, id_ in change.unlisted:
            writes += "unlist", self._table(table), key, id_
        for table, key, id_, most in change.listed:
            writes += "list", self._table(table), key, id_, most
        for id_ in indexed_ids:
            if id_ in self._indexed:
                writes += "index", id_, self._indexed[id_]
        for table, id_ in change.unindexed:
            writes += "unindex", *self._index(table), id_
        return writes

    def _table(self, table: str) -> int:
        return self._tables.setdefault(table, 3 + len(self._tables))

    def _index(self, table: str) -> tuple[int, int]:
        return self._table(table), self._table(f"{table}/keys")


def _by_id(ids: Positions, values: NDArray[Any]) -> dict[int, bytes]:
    """Group values by the id that each belongs to, as bytes."""
    order = ids.argsort(kind="stable")
    ids, packed = ids[order], values[order].tobytes()
    bounds = run_bounds(ids)
    cuts = (values.itemsize * bounds).tolist()
    return {id_: packed[cuts[n] : cuts[n + 1]] for n, id_ in enumerate(ids[bounds[:-1]].tolist())}
