"""One process's handle on an LMDB folder: opening it safely, sharing it, growing it and compacting it.

LMDB waits for its write lock for ever, and no signal interrupts that. So writers first queue at a lock
on the data file, where they can give up.
"""

import errno
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import lmdb
from lmdb.verify import VerifyError, verify

from .._locks import FileLock, Turns, try_file_lock
from ..errors import StoreError
from . import SameProcessIdError, StoreBusyError
from .base import Result, check_format, format_mark
from .trie import Views

DATA_FILE = "data.mdb"
FIRST_MAP_SIZE = 1 << 26
# Elsewhere it is a semaphore, which stays taken until somebody opens the store alone.
LOCK_DIES_WITH_WRITER = sys.platform in ("linux", "win32")
_LOCK_FILE = "lock.mdb"
_WRITING_FILE = "writing"
_SIDE_TREES = 16
_FORMAT_KEY = b"format"
_ROOM_TO_START = 1 << 20  # LMDB dies of SIGBUS if its lock file does not fit on the disk
_QUICK_TO_VERIFY = 1 << 26
_POSIX = os.name == "posix"


class Environment:
    def __init__(self, path: Path, *, temporary: bool) -> None:
        self.users = 0
        self.side_trees: list[Any] = []
        self.tables: dict[str, tuple[bytes, Any]] = {}
        """The key prefix and the tree of each table in use."""
        self.views: Views = {}
        """They point into the map, so they go whenever it moves."""
        self._path, self._data, self._temporary = path, path / DATA_FILE, temporary
        self._env: Any = None
        self._presence: int | None = None
        self._read_only = False
        self._mutex = threading.RLock()  # a resize breaks every open transaction, so threads take turns
        self._threads, self._gate = Turns(), FileLock(self._data)

    def open(self, writing: bool) -> None:
        """With `writing`, a store of an older format is marked as this release's."""
        if self.run(_mark, write=False) != format_mark() and writing and not self._read_only:
            self.run(lambda opened: opened.put(_FORMAT_KEY, format_mark()), write=True)

    def run(self, work: Callable[[lmdb.Transaction], Result], write: bool) -> Result:
        return self._in_turn(lambda: self._transact(work, write))

    def problems(self) -> list[str]:
        return self._in_turn(self._problems)

    def compact(self) -> None:
        self._in_turn(self._compact)

    def close(self) -> None:
        """Until the next use, which opens it again."""
        self._unmap()
        if self._presence is not None:
            os.close(self._presence)
        self._presence = None

    def _unmap(self) -> None:
        self.views.clear()
        self.tables.clear()
        if self._env is not None:
            self._env.close()
        self._env = None

    def _resize(self, size: int) -> None:
        self.views.clear()
        self._env.set_mapsize(size)

    def _in_turn(self, action: Callable[[], Result]) -> Result:
        if not self._mutex.acquire(blocking=False):
            self._threads.wait(lambda: self._mutex.acquire(timeout=0.01))
        try:
            if self._env is None:
                self._open()
            return action()
        finally:
            self._mutex.release()

    def _transact(self, work: Callable[[lmdb.Transaction], Result], write: bool) -> Result:
        if write and self._read_only:
            raise StoreError(
                f"the store at {self._path} is read-only; make it writable, "
                "or set SIEVE_DRY_RUN to judge against it as it is"
            )
        # A reader that cannot enter itself in LMDB's lock file has to keep the writers out instead.
        if self._temporary or not (_POSIX and (write or self._read_only)):
            return self._begin(work, write)
        with self._gate, nullcontext() if LOCK_DIES_WITH_WRITER or not write else self._leaving_a_trace():
            return self._begin(work, write)

    def _begin(self, work: Callable[[lmdb.Transaction], Result], write: bool) -> Result:
        while True:
            try:
                with self._env.begin(write=write, buffers=True) as transaction:
                    return work(transaction)
            except lmdb.MapFullError:
                self._resize(2 * self._env.info()["map_size"])
            except lmdb.MapResizedError:
                self._resize(0)

    def _compact(self) -> None:
        try:
            if not self._is_alone():
                raise StoreError(f"the store at {self._path} is in use; compact it once the crawls end")
            with tempfile.TemporaryDirectory(dir=self._path) as folder:
                self._env.copy(folder, compact=True)
                shutil.copymode(self._data, copy := Path(folder, DATA_FILE))
                with open(copy, "rb+") as file:
                    os.fsync(file.fileno())
                self._unmap()
                copy.replace(self._data)
        finally:
            self.close()

    @contextmanager
    def _leaving_a_trace(self) -> Iterator[None]:
        """A file that outlasts a writer tells the next one to let go of the store, and not to wait."""
        trace = self._path / _WRITING_FILE
        if trace.exists():
            self.close()
            raise StoreBusyError(
                f"a process was killed while it wrote to the store at {self._path}; "
                "the store works again once every other process has let go of it"
            )
        trace.touch()
        try:
            yield
        finally:
            trace.unlink()

    def _open(self) -> None:
        if self._path.is_file():
            raise StoreError(f"{self._path} is a file; SIEVE_STORE must be a folder")
        self._path.mkdir(parents=True, exist_ok=True)
        self._read_only = self._data.exists() and not all(map(_is_writable, (self._data, self._lock_file)))
        if not (self._read_only or self._lock_file.exists()):
            self._vet_unused()
        try:
            self._announce()
            self._map()
            if _needs_verifying(self._env, self._data):
                self._refuse(self._problems())
            self.side_trees = self._transact(self._open_trees, write=not self._read_only)
        except BaseException:
            self.close()
            raise

    @property
    def _lock_file(self) -> Path:
        return self._path / _LOCK_FILE

    def _map(self) -> None:
        # Windows sets the file's length to the map's, which fails if another process has mapped more.
        size = max(FIRST_MAP_SIZE, self._data.stat().st_size if self._data.exists() else 0)
        try:
            self._env = lmdb.open(
                str(self._path),
                size,
                readonly=self._read_only,
                lock=not self._read_only,
                sync=not self._temporary,
                metasync=False,
                max_readers=1024,
                max_dbs=_SIDE_TREES,
            )
        except lmdb.Error as error:
            if os.strerror(errno.EAGAIN) not in str(error):
                raise
            raise SameProcessIdError(
                f"the store at {self._path} is open in another container, in a process that also has the id "
                f"{os.getpid()}, and LMDB tells its users apart by that id. Let the containers share a "
                "process namespace (docker run --pid, or shareProcessNamespace), or share a Redis store"
            ) from None
        self._env.reader_check()

    def _open_trees(self, transaction: lmdb.Transaction) -> list[Any]:
        if not (self._read_only or transaction.cursor().first()):
            transaction.put(_FORMAT_KEY, format_mark())
        check_format(_mark(transaction), str(self._path))
        within = None if self._read_only else transaction  # a reader's handles would end with it
        return [self._env.open_db(b"side-%d" % number, within) for number in range(_SIDE_TREES)]

    def _announce(self) -> None:
        """Compacting swaps the data file, which nobody else may have open. Windows sees to that itself."""
        if _POSIX:
            self._presence = presence = os.open(self._path, os.O_RDONLY)
            trace = self._path / _WRITING_FILE
            if not self._read_only and trace.exists() and self._is_alone():
                trace.unlink(missing_ok=True)
            self._gate.wait(lambda: try_file_lock(presence, shared=True))

    def _is_alone(self) -> bool:
        return self._presence is None or try_file_lock(self._presence)

    def _vet_unused(self) -> None:
        """Look before making a lock file in a folder that may not be ours."""
        if self._data.exists() and self._data.stat().st_size and not self._lock_file.exists():
            with lmdb.open(str(self._path), readonly=True, lock=False) as env, env.begin() as transaction:
                self._refuse(_damage(self._path) if _needs_verifying(env, self._data) else [])
                if env.stat()["entries"]:
                    check_format(_mark(transaction), str(self._path))
        if shutil.disk_usage(self._path).free < _ROOM_TO_START:
            raise StoreError(f"cannot start a store at {self._path}: the disk is full")

    def _problems(self) -> list[str]:
        """A reader keeps old pages from reuse, and holds up nobody. Only a writer holds all of it still."""
        return self._transact(lambda _: _damage(self._path), write=False) and self._transact(
            lambda _: _damage(self._path), write=not self._read_only
        )

    def _refuse(self, problems: list[str]) -> None:
        if problems:
            raise StoreError(
                f"the store at {self._path} is corrupt ({problems[0]}); restore it or move it away"
            )


def _mark(transaction: lmdb.Transaction) -> bytes:
    return bytes(transaction.get(_FORMAT_KEY) or b"")


def _is_writable(file: Path) -> bool:
    return os.access(file if file.exists() else file.parent, os.W_OK)


def _needs_verifying(env: lmdb.Environment, data: Path) -> bool:
    """A large store is walked only if it looks cut short, since reading past its end kills the process."""
    size = data.stat().st_size
    return size <= _QUICK_TO_VERIFY or size < (env.info()["last_pgno"] + 1) * env.stat()["psize"]


def _damage(path: Path) -> list[str]:
    try:
        return list(verify(str(path)))  # type: ignore[no-untyped-call]
    except VerifyError as error:
        return [str(error)]
