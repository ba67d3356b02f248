"""Waiting for a lock that another process holds, without ever waiting for good."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

PATIENCE_SECONDS = 8.0
_GLANCE_SECONDS = 0.05
_POLL_SECONDS = 0.002


class Turns:
    """Takes turns at one lock. After one wait in vain, waits are brief until the lock is had again."""

    def __init__(self) -> None:
        self._stuck = False
        self._began = self._not_before = 0.0

    def wait(self, try_lock: Callable[[], bool]) -> None:
        """Return with the lock taken, or raise TimeoutError."""
        last = time.monotonic()
        if last < self._not_before:
            time.sleep(self._not_before - last)
        left = _GLANCE_SECONDS if self._stuck else PATIENCE_SECONDS
        while not try_lock():
            if left <= 0:
                self._stuck = True
                raise TimeoutError("another process keeps it locked, and may be suspended")
            time.sleep(_POLL_SECONDS)
            now = time.monotonic()
            left, last = left - min(now - last, 1), now  # our own suspension is not the holder's fault
        self._stuck, self._began = False, time.monotonic()

    def end(self) -> None:
        """A long job stands back between its steps, or those who poll would never get in."""
        now = time.monotonic()
        self._not_before = now + min((now - self._began) / 20, 3 * _POLL_SECONDS)


class FileLock(Turns):
    """The lock of a file, which is made if need be. It dies with its process."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = str(path)

    def __enter__(self) -> None:
        descriptor = os.open(self._path, os.O_RDONLY | os.O_CREAT, 0o644)
        try:
            self.wait(lambda: try_file_lock(descriptor))
        except BaseException:
            os.close(descriptor)
            raise
        self._descriptor = descriptor

    def __exit__(self, *exception: object) -> None:
        os.close(self._descriptor)
        self.end()


def try_file_lock(descriptor: int, *, shared: bool = False) -> bool:
    """The lock lasts until the descriptor is closed. Windows has no shared ones."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
