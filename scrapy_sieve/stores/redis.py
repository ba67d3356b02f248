"""The store in Redis, which any number of machines may share.

Each table is a hash. A writer takes a lock, reads, and sends all its writes in one MULTI, which
Redis refuses if the lock has lapsed meanwhile.
"""

import secrets
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from ..errors import SettingError, StoreError
from ..text.arrays import Codes, Positions, run_bounds
from .base import KEPT_HOLDERS, Postings, Result, Store, Transaction, Value, check_format, format_mark
from .overlay import Overlay

_PREFIX = "scrapy-sieve:"
_LOCK, _FORMAT = _PREFIX + "lock", _PREFIX + "format"
_LOCK_SECONDS = 10
_PATIENCE_SECONDS = 3 * _LOCK_SECONDS
_POLL_SECONDS = 0.003


class RedisStore(Store):
    def __init__(self, url: str, name: str, *, create: bool) -> None:
        self.name = name
        try:
            self._client: Any = redis.Redis.from_url(
                url, socket_connect_timeout=5, socket_timeout=_PATIENCE_SECONDS, retry=Retry(NoBackoff(), 1)
            )
            with self._failures():
                if create:
                    self._client.set(_FORMAT, format_mark(), nx=True)
                mark: Any = self._client.get(_FORMAT)
                check_format(mark or format_mark(), name)
        except (TypeError, ValueError):  # their messages may quote part of the password
            raise SettingError(
                f"SIEVE_STORE is not a usable Redis URL: {name}. Percent-encode / ? # and @ in a password"
            ) from None

    def read(self, work: Callable[[Transaction], Result]) -> Result:
        with self._failures():
            return work(_RedisTransaction(self._client))

    def write(self, work: Callable[[Transaction], Result]) -> Result:
        with self._failures(), self._client.pipeline() as pipe:
            self._take_lock(pipe)
            transaction = _RedisTransaction(self._client)
            try:
                result = work(transaction)
            except BaseException:
                _commit(pipe, _RedisTransaction(self._client))
                raise
            _commit(pipe, transaction)
            return result

    def close(self) -> None:
        self._client.close()

    def _take_lock(self, pipe: Any) -> None:
        token = secrets.token_hex(8).encode()
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            if self._client.set(_LOCK, token, nx=True, ex=_LOCK_SECONDS):
                pipe.watch(_LOCK)
                if pipe.get(_LOCK) == token:
                    return
                pipe.unwatch()
            time.sleep(_POLL_SECONDS)
        raise StoreError(f"the store at {self.name} stayed locked for {_PATIENCE_SECONDS} seconds")

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except redis.RedisError as error:
            raise StoreError(f"cannot use the store at {self.name}: {error}") from None


def _commit(pipe: Any, transaction: "_RedisTransaction") -> None:
    pipe.multi()
    for table in transaction.dropped:
        pipe.unlink(_PREFIX + table)
    for table, written in transaction.written.items():
        if kept := {key: value for key, value in written.items() if value is not None}:
            pipe.hset(_PREFIX + table, mapping=kept)
        if deleted := [key for key, value in written.items() if value is None]:
            pipe.hdel(_PREFIX + table, *deleted)
    pipe.set(_FORMAT, format_mark(), nx=True)  # the server may have come back empty
    pipe.delete(_LOCK)
    pipe.execute()


class _RedisTransaction(Overlay):
    def __init__(self, client: Any) -> None:
        super().__init__(self._read)
        self._client = client
        self._known: defaultdict[str, dict[bytes, Value | None]] = defaultdict(dict)

    def _read(self, table: str, keys: Sequence[bytes]) -> list[Value | None]:
        known = self._known[table]
        if wanted := [key for key in keys if key not in known]:
            known.update(zip(wanted, self._client.hmget(_PREFIX + table, wanted), strict=True))
        return [known[key] for key in keys]

    def postings(self, table: str, ids: range) -> Postings:
        return _HashPostings(self, table)


class _HashPostings:
    """A field for each key, listing its holders; and one for each article, listing its keys."""

    def __init__(self, transaction: Transaction, table: str) -> None:
        self._transaction, self._holders, self._keys = transaction, table, f"{table}/keys"

    def look_up(self, keys: Codes) -> tuple[Positions, Positions]:
        lists = [value or b"" for value in self._transaction.get(self._holders, _fields(keys))]
        places = np.arange(len(keys)).repeat(np.array([len(value) // 4 for value in lists], np.intp))
        return places, np.frombuffer(b"".join(lists), np.uint32).astype(np.intp)

    def add(self, keys: Codes, ids: Positions) -> None:
        self._transaction.put(self._keys, _grouped(ids, keys))
        added = _grouped(keys, ids)
        held = self._transaction.get(self._holders, list(added))
        lists = (b"".join((old or b"", new)) for old, new in zip(held, added.values(), strict=True))
        self._transaction.put(
            self._holders, {key: value[-4 * KEPT_HOLDERS :] for key, value in zip(added, lists, strict=True)}
        )

    def remove(self, ids: Sequence[int]) -> None:
        articles = _fields(np.array(ids))
        packed = b"".join(value or b"" for value in self._transaction.get(self._keys, articles))
        keys = np.unique(np.frombuffer(packed, np.uint32))
        places, holders = self.look_up(keys)
        staying = ~np.isin(holders, ids)
        self._transaction.delete(self._keys, articles)
        self._transaction.delete(self._holders, _fields(keys))
        self._transaction.put(self._holders, _grouped(keys[places[staying]], holders[staying]))

    def sweep(self) -> bool:
        return False

    def drop(self) -> None:
        self._transaction.drop(self._holders)
        self._transaction.drop(self._keys)


def _fields(numbers: Codes | Positions) -> list[bytes]:
    fields: list[bytes] = numbers.astype(np.uint32).view("V4").tolist()
    return fields


def _grouped(names: Codes | Positions, members: Codes | Positions) -> dict[bytes, bytes]:
    order = names.argsort(kind="stable")
    names, packed = names[order], members[order].astype(np.uint32).tobytes()
    bounds = run_bounds(names)
    cuts = (4 * bounds).tolist()
    return {name: packed[cuts[n] : cuts[n + 1]] for n, name in enumerate(_fields(names[bounds[:-1]]))}
