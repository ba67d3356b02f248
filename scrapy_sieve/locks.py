"""Waiting for a lock that another process holds, without ever waiting for good."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

PATIENCE_SECONDS = 8.0
_GLANCE_SECONDS = 0.05
_POLL_SECONDS = 0.002


class Turns:
    """Takes turns at one lock. After one wait in vain, waits are brief until the lock is had again."""

    def __init__(self) -> None:
        self._stuck = False
        self._not_before = 0.0

    @contextmanager
    def take(self, try_lock: Callable[[], bool]) -> Iterator[None]:
        """Raises TimeoutError. Unlocking is left to the caller."""
        if (pause := self._not_before - time.monotonic()) > 0:
            time.sleep(pause)
        left = _GLANCE_SECONDS if self._stuck else PATIENCE_SECONDS
        last = time.monotonic()
        while not try_lock():
            if left <= 0:
                self._stuck = True
                raise TimeoutError("another process keeps it locked, and may be suspended")
            time.sleep(_POLL_SECONDS)
            now = time.monotonic()
            left, last = left - min(now - last, 1), now  # our own suspension is not the holder's fault
        self._stuck, began = False, time.monotonic()
        try:
            yield
        finally:
            # A long job stands back between its steps, or those who poll would never get in.
            now = time.monotonic()
            self._not_before = now + min((now - began) / 20, 3 * _POLL_SECONDS)

    @contextmanager
    def at_file(self, path: Path) -> Iterator[None]:
        """Hold the lock of a file, which is made if need be. It dies with its process."""
        descriptor = os.open(path, os.O_RDONLY | os.O_CREAT, 0o644)
        try:
            with self.take(lambda: try_file_lock(descriptor)):
                yield
        finally:
            os.close(descriptor)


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
