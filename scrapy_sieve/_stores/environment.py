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
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, TypeVar

import lmdb
from lmdb.verify import VerifyError, verify

from .._locks import FileLock, Turns, try_file_lock, unlock_and_close
from ..errors import StoreError
from . import SameProcessIdError, StoreBusyError
from .base import check_format, format_mark
from .trie import Views

Result = TypeVar("Result")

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
        self._turns_taken = 0

    def open(self, writing: bool) -> None:
        """Open the store. With `writing`, one of an older format is marked as this release's."""
        with self.reading() as transaction:
            mark = _mark(transaction)
        if mark != format_mark() and writing and not self._read_only:
            self.write(lambda transaction: transaction.put(_FORMAT_KEY, format_mark()))

    @contextmanager
    def reading(self) -> Iterator[lmdb.Transaction]:
        with self._in_turn(), self._transaction(write=False) as transaction:
            yield transaction

    def write(self, work: Callable[[lmdb.Transaction], Result]) -> Result:
        """Run `work` in a write transaction, and again in a larger map if it does not fit."""
        with self._in_turn():
            return self._write(work)

    def problems(self) -> list[str]:
        with self._in_turn():
            return self._problems()

    def compact(self) -> None:
        with self._in_turn():
            self._compact()

    def close(self) -> None:
        """Close the folder. The next use opens it again."""
        self._unmap()
        if self._presence is not None:
            unlock_and_close(self._presence)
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

    @contextmanager
    def _in_turn(self) -> Iterator[None]:
        """Keep this process's other threads out, and open the folder if it is closed."""
        if not self._mutex.acquire(blocking=False):
            self._threads.wait(lambda: self._mutex.acquire(timeout=0.01), lambda: self._turns_taken)
        try:
            self._turns_taken += 1
            if self._env is None:
                self._open()
            yield
        finally:
            self._mutex.release()

    def _write(self, work: Callable[[lmdb.Transaction], Result]) -> Result:
        if self._read_only:
            raise StoreError(
                f"the store at {self._path} is read-only; make it writable, "
                "or set SIEVE_DRY_RUN to judge against it as it is"
            )
        while True:
            try:
                with self._transaction(write=True) as transaction:
                    return work(transaction)
            except lmdb.MapFullError:
                self._resize(2 * self._env.info()["map_size"])

    def _transaction(self, *, write: bool) -> AbstractContextManager[lmdb.Transaction]:
        # A reader that cannot enter itself in LMDB's lock file has to keep the writers out instead.
        needs_gate = _POSIX and not self._temporary and (write or self._read_only)
        return self._behind_gate(write) if needs_gate else self._begin(write)

    @contextmanager
    def _behind_gate(self, write: bool) -> Iterator[lmdb.Transaction]:
        trace = self._leaving_a_trace() if write and not LOCK_DIES_WITH_WRITER else nullcontext()
        with self._gate, trace, self._begin(write) as transaction:
            yield transaction

    def _begin(self, write: bool) -> lmdb.Transaction:
        while True:
            try:
                transaction: lmdb.Transaction = self._env.begin(write=write, buffers=True)
                return transaction
            except lmdb.MapResizedError:  # another process has grown the map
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
        """Keep a file in place while writing. If it outlasts a writer, the next one closes the store."""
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
            if self._read_only:
                with self._transaction(write=False) as transaction:
                    self.side_trees = self._open_trees(transaction)
            else:
                self.side_trees = self._write(self._open_trees)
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
        """Take a shared lock on the folder, so that nobody compacts it meanwhile. Windows needs none."""
        if _POSIX:
            self._presence = presence = os.open(self._path, os.O_RDONLY)
            trace = self._path / _WRITING_FILE
            if not self._read_only and trace.exists() and self._is_alone():
                trace.unlink(missing_ok=True)
            self._gate.wait(lambda: try_file_lock(presence, shared=True))

    def _is_alone(self) -> bool:
        return self._presence is None or try_file_lock(self._presence)

    def _vet_unused(self) -> None:
        """Check a folder that has no lock file yet, before making one where it may not belong."""
        if self._data.exists() and self._data.stat().st_size and not self._lock_file.exists():
            with lmdb.open(str(self._path), readonly=True, lock=False) as env, env.begin() as transaction:
                self._refuse(_damage(self._path) if _needs_verifying(env, self._data) else [])
                if env.stat()["entries"]:
                    check_format(_mark(transaction), str(self._path))
        if shutil.disk_usage(self._path).free < _ROOM_TO_START:
            raise StoreError(f"cannot start a store at {self._path}: the disk is full")

    def _problems(self) -> list[str]:
        """Walk the file as a reader, which holds up nobody. Confirm damage with the writers kept out."""
        with self._transaction(write=False):
            if not _damage(self._path):
                return []
        with self._transaction(write=not self._read_only):
            return _damage(self._path)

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
    """Tell whether a store is small, or looks cut short. Reading past its end would kill the process."""
    size = data.stat().st_size
    return size <= _QUICK_TO_VERIFY or size < (env.info()["last_pgno"] + 1) * env.stat()["psize"]


def _damage(path: Path) -> list[str]:
    try:
        return list(verify(str(path)))  # type: ignore[no-untyped-call]
    except VerifyError as error:
        return [str(error)]
