"""One process's handle on an LMDB folder: opening it safely, growing it and compacting it."""

import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path

import lmdb
from lmdb.verify import VerifyError, verify

from ..errors import StoreError
from .base import Result, check_format, format_mark

DATA_FILE = "data.mdb"
FIRST_MAP_SIZE = 1 << 26
_SIDE_TREES = 16
_FORMAT_KEY = b"format"
_ROOM_TO_START = 1 << 20  # LMDB dies of SIGBUS if its lock file does not fit on the disk
_QUICK_TO_VERIFY = 1 << 26


class Environment:
    def __init__(self, path: Path, *, durable: bool) -> None:
        self.users = 0
        self._path, self._durable = path, durable
        self._turn = threading.RLock()  # a resize breaks every open transaction, so threads take turns
        if path.is_file():
            raise StoreError(f"{path} is a file; SIEVE_STORE must be a folder")
        path.mkdir(parents=True, exist_ok=True)
        if not (path / "lock.mdb").exists():
            self._vet_unused()
        self._presence = os.open(path, os.O_RDONLY) if sys.platform != "win32" else None
        try:
            self._announce(alone=False)
            self._open()
            self._vet()
            self._open_side_trees()
        except BaseException:
            self.close()
            raise

    def run(self, work: Callable[[lmdb.Transaction], Result], *, write: bool) -> Result:
        with self._turn:
            while True:
                try:
                    with self._env.begin(write=write, buffers=True) as transaction:
                        return work(transaction)
                except lmdb.MapFullError:
                    self._env.set_mapsize(2 * self._env.info()["map_size"])
                except lmdb.MapResizedError:
                    self._env.set_mapsize(0)

    def problems(self) -> list[str]:
        # An empty write transaction holds the file still.
        return self.run(lambda _: _problems(self._path), write=True)

    def compact(self) -> None:
        with self._turn, tempfile.TemporaryDirectory(dir=self._path) as folder:
            try:
                self._announce(alone=True)
                self._env.copy(folder, compact=True)
                shutil.copymode(self._path / DATA_FILE, copy := Path(folder, DATA_FILE))
                with open(copy, "rb+") as file:
                    os.fsync(file.fileno())
                self._env.close()
                try:
                    copy.replace(self._path / DATA_FILE)
                finally:
                    self._open()
                    self._open_side_trees()
            except BlockingIOError:
                raise StoreError(
                    f"the store at {self._path} is in use; compact it once the crawls end"
                ) from None
            finally:
                self._announce(alone=False)

    def close(self) -> None:
        if hasattr(self, "_env"):
            self._env.close()
        if self._presence is not None:
            os.close(self._presence)

    def _open(self) -> None:
        self._env = lmdb.open(
            str(self._path),
            FIRST_MAP_SIZE,
            sync=self._durable,
            metasync=False,
            max_readers=1024,
            max_dbs=_SIDE_TREES,
        )
        self._env.reader_check()

    def _open_side_trees(self) -> None:
        names = [b"side-%d" % number for number in range(_SIDE_TREES)]
        self.side_trees = self.run(
            lambda opened: [self._env.open_db(name, opened) for name in names], write=True
        )

    def _announce(self, *, alone: bool) -> None:
        """Compacting swaps the data file, which nobody else may have open. Windows sees to that itself."""
        if sys.platform != "win32" and self._presence is not None:
            import fcntl

            fcntl.flock(self._presence, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)

    def _vet_unused(self) -> None:
        """Look before making a lock file in a folder that may not be ours."""
        data = self._path / DATA_FILE
        if data.exists() and data.stat().st_size and not (self._path / "lock.mdb").exists():
            with lmdb.open(str(self._path), readonly=True, lock=False) as env, env.begin() as transaction:
                self._refuse(_problems(self._path) if _needs_verifying(env, data) else [])
                if env.stat()["entries"]:
                    check_format(transaction.get(_FORMAT_KEY), str(self._path))
        if shutil.disk_usage(self._path).free < _ROOM_TO_START:
            raise StoreError(f"cannot start a store at {self._path}: the disk is full")

    def _vet(self) -> None:
        if _needs_verifying(self._env, self._path / DATA_FILE):
            self._refuse(self.problems())

        def mark(transaction: lmdb.Transaction) -> None:
            if not transaction.cursor().first():
                transaction.put(_FORMAT_KEY, format_mark())
            check_format(bytes(transaction.get(_FORMAT_KEY) or b""), str(self._path))

        self.run(mark, write=True)

    def _refuse(self, problems: list[str]) -> None:
        if problems:
            raise StoreError(
                f"the store at {self._path} is corrupt ({problems[0]}); restore it or move it away"
            )


def _needs_verifying(env: lmdb.Environment, data: Path) -> bool:
    """A large store is walked only if it looks cut short, since reading past its end kills the process."""
    size = data.stat().st_size
    return size <= _QUICK_TO_VERIFY or size < (env.info()["last_pgno"] + 1) * env.stat()["psize"]


def _problems(path: Path) -> list[str]:
    try:
        return list(verify(str(path)))  # type: ignore[no-untyped-call]
    except VerifyError as error:
        return [str(error)]
