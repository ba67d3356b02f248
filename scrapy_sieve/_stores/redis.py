"""The store in Redis, which any number of machines may share.

Each table is a hash. A writer takes a lock, reads, and sends all its writes in one MULTI, which
Redis refuses if the lock has lapsed meanwhile.
"""

import secrets
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from typing import Any

import numpy as np
import redis
from redis.backoff import NoBackoff
from redis.exceptions import OutOfMemoryError
from redis.retry import Retry

from .. import _locks as locks
from .._text.arrays import Codes, Positions, run_bounds
from ..errors import SettingError, StoreError
from . import StoreBusyError
from .base import KEPT_HOLDERS, Postings, Result, Store, Transaction, Value, check_format, format_mark
from .overlay import Overlay

_PREFIX = "scrapy-sieve:"
_LOCK, _FORMAT = _PREFIX + "lock", _PREFIX + "format"
# Less than the others' patience, so that a dead or suspended writer costs them no article's check.
LOCK_SECONDS = 5.0
_ARGUMENTS_A_COMMAND = 4000  # Lua unpacks fewer than 8,000

# A full server refuses what may take memory, but lets a script finish once it has begun with a deletion.
_LOCK_WHEN_FULL = """
if redis.call('EXISTS', KEYS[1]) == 1 then return nil end
redis.call('DEL', KEYS[1])
return redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
"""
# Its arguments are the lock's token, then each command as its length and its words.
_COMMIT_WHEN_FULL = """
if redis.call('GET', KEYS[1]) ~= ARGV[1] then return nil end
redis.call('DEL', KEYS[1])
local at = 2
while at <= #ARGV do
    local last = at + tonumber(ARGV[at])
    redis.call(unpack(ARGV, at + 1, last))
    at = last + 1
end
return 1
"""


class RedisStore(Store):
    def __init__(self, url: str, name: str, *, writing: bool) -> None:
        self.name = name
        self._turns = locks.Turns()
        self._silent = self._closed = False
        try:
            self._client: Any = redis.Redis.from_url(
                url,
                socket_connect_timeout=locks.PATIENCE_SECONDS,
                socket_timeout=locks.PATIENCE_SECONDS,
                retry=Retry(NoBackoff(), 1, (redis.ConnectionError,)),
            )
            self._check_mark(writing)
        except (TypeError, ValueError):  # their messages may quote part of the password
            raise SettingError(
                f"SIEVE_STORE is not a usable Redis URL: {name}. Percent-encode / ? # and @ in a password"
            ) from None
        except BaseException:
            self._closed = True
            raise

    def read(self, work: Callable[[Transaction], Result]) -> Result:
        with self._failures():
            return work(_RedisTransaction(self._client))

    def write(self, work: Callable[[Transaction], Result]) -> Result:
        token = secrets.token_hex(8).encode()
        with self._failures():
            self._turns.wait(lambda: self._try_lock(token))
            transaction = _RedisTransaction(self._client)
            try:
                with self._renewing(token):
                    result = work(transaction)
                self._commit(token, transaction)
            except redis.TimeoutError:
                raise  # the lock lapses sooner than a silent server would take it back
            except BaseException:
                with suppress(redis.RedisError):
                    if self._client.get(_LOCK) == token:
                        self._client.delete(_LOCK)
                raise
            self._turns.end()
            return result

    def close(self) -> None:
        self._closed = True
        self._client.close()

    def _check_mark(self, writing: bool) -> None:
        with self._failures():
            mark = self._client.get(_FORMAT)
            check_format(mark or format_mark(), self.name)
            if writing and mark != format_mark():
                with suppress(OutOfMemoryError):  # it must open to be pruned
                    self._client.set(_FORMAT, format_mark())

    def _try_lock(self, token: bytes) -> bool:
        try:
            return bool(self._client.set(_LOCK, token, nx=True, px=_lock_milliseconds()))
        except OutOfMemoryError:
            return bool(self._client.eval(_LOCK_WHEN_FULL, 1, _LOCK, token, _lock_milliseconds()))

    @contextmanager
    def _renewing(self, token: bytes) -> Iterator[None]:
        done, touching = threading.Event(), threading.Lock()

        def renew() -> None:
            with suppress(redis.RedisError):
                while not done.wait(LOCK_SECONDS / 5) and self._client.get(_LOCK) == token:
                    with touching:
                        if not done.is_set():
                            self._client.pexpire(_LOCK, _lock_milliseconds())

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield
        finally:
            done.set()
        with touching:  # a renewal under way would count as a change of the lock, and undo the commit
            pass

    def _commit(self, token: bytes, transaction: "_RedisTransaction") -> None:
        try:
            committed = self._commit_at_once(token, transaction)
        except OutOfMemoryError:
            if transaction.adds_keys():
                raise
            words = chain.from_iterable((len(command), *command) for command in transaction.commands())
            committed = self._client.eval(_COMMIT_WHEN_FULL, 1, _LOCK, token, *words)
        if not committed:
            raise StoreBusyError(f"this process was held up, and lost its lock on the store at {self.name}")

    def _commit_at_once(self, token: bytes, transaction: "_RedisTransaction") -> bool:
        with self._client.pipeline() as pipe, suppress(redis.WatchError):
            pipe.watch(_LOCK)
            if pipe.get(_LOCK) == token:
                pipe.multi()
                for command in transaction.commands():
                    pipe.execute_command(*command)
                pipe.set(_FORMAT, format_mark(), nx=True)  # the server may have come back empty
                pipe.delete(_LOCK)
                return bool(pipe.execute())
        return False

    @contextmanager
    def _failures(self) -> Iterator[None]:
        if self._silent:
            raise StoreBusyError(f"the store at {self.name} does not answer")
        try:
            yield
        except redis.TimeoutError:
            self._silent = True
            threading.Thread(target=self._listen, daemon=True).start()
            raise StoreBusyError(f"the store at {self.name} does not answer") from None
        except (TimeoutError, redis.BusyLoadingError) as error:
            raise StoreBusyError(f"cannot use the store at {self.name}: {error}") from None
        except OutOfMemoryError:
            raise StoreError(
                f"the store at {self.name} is full; raise maxmemory, or run scrapy-sieve store prune"
            ) from None
        except redis.RedisError as error:
            raise StoreError(f"cannot use the store at {self.name}: {error}") from None

    def _listen(self) -> None:
        """Wait for a silent server in the background, so that no article has to."""
        while self._silent and not self._closed:
            try:
                with suppress(redis.ResponseError):  # a refusal is an answer too
                    self._client.exists(_FORMAT)
                self._silent = False
            except (redis.RedisError, OSError, ValueError):  # the last two if it is closed meanwhile
                time.sleep(0.5)


def _lock_milliseconds() -> int:
    return round(LOCK_SECONDS * 1000)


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

    def commands(self) -> Iterator[tuple[Any, ...]]:
        for table in self.dropped:
            yield "UNLINK", _PREFIX + table
        for table, written in self.written.items():
            kept = [word for key, value in written.items() if value is not None for word in (key, value)]
            deleted = [key for key, value in written.items() if value is None]
            for name, words in (("HSET", kept), ("HDEL", deleted)):
                for first in range(0, len(words), _ARGUMENTS_A_COMMAND):
                    yield name, _PREFIX + table, *words[first : first + _ARGUMENTS_A_COMMAND]

    def adds_keys(self) -> bool:
        """Whether it leaves more keys than it found, taking those that it never read to be new."""
        added = sum(
            -1 if value is None else self._known[table].get(key) is None
            for table, written in self.written.items()
            for key, value in written.items()
        )
        return added > 0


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
