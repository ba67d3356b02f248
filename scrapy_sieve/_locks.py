"""Waiting for a lock that another process holds, without ever waiting for good."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

PATIENCE_SECONDS = 8.0
_GLANCE_SECONDS = 0.05
_POLL_SECONDS = 0.001

_held: set[int] = set()  # the descriptors of the file locks that this process has or waits for


class Turns:
    """Polls for one lock. After one wait in vain, waits are brief until the lock is had again."""

    def __init__(self) -> None:
        self._stuck = False
        self._began = self._not_before = 0.0

    def wait(self, try_lock: Callable[[], bool], progress: Callable[[], object] = lambda: None) -> None:
        """Return with the lock taken, or raise TimeoutError once its holder seems stuck.

        The time allowed starts again whenever the value of `progress` changes: a busy lock is no fault.
        """
        last = time.monotonic()
        if last < self._not_before:
            time.sleep(self._not_before - last)
        left, seen = _GLANCE_SECONDS if self._stuck else PATIENCE_SECONDS, None
        while not try_lock():
            if (state := progress()) != seen:
                left, seen = left if seen is None else PATIENCE_SECONDS, state
            if left <= 0:
                self._stuck = True
                raise TimeoutError("another process keeps it locked, and may be suspended")
            time.sleep(_POLL_SECONDS)
            now = time.monotonic()
            left, last = left - min(now - last, 1), now  # our own suspension is not the holder's fault
        self._stuck, self._began = False, time.monotonic()

    def end(self) -> None:
        """Note the end of a turn. After a long one the next wait starts late, so that others get in."""
        now = time.monotonic()
        self._not_before = now + min((now - self._began) / 10, 6 * _POLL_SECONDS)


class FileLock(Turns):
    """The lock of a file, which is made if need be. It dies with its process, and no fork keeps it."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = str(path)

    def __enter__(self) -> None:
        descriptor = os.open(self._path, os.O_RDONLY | os.O_CREAT, 0o644)
        _held.add(descriptor)
        try:
            self.wait(lambda: try_file_lock(descriptor), lambda: os.fstat(descriptor).st_mtime_ns)
        except BaseException:
            unlock_and_close(descriptor)
            raise
        self._descriptor = descriptor

    def __exit__(self, *exception: object) -> None:
        unlock_and_close(self._descriptor)
        self.end()


def unlock_and_close(descriptor: int) -> None:
    """Release a file lock. Closing alone would leave it with any process that was forked meanwhile."""
    _held.discard(descriptor)
    try:
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_UN)
    finally:
        os.close(descriptor)


def _close_inherited_locks() -> None:
    """Close the lock descriptors in a forked child, which would keep the locks if its parent were killed."""
    while _held:
        os.close(_held.pop())


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_close_inherited_locks)


def try_file_lock(descriptor: int, *, shared: bool = False) -> bool:
    """Take a file's lock if it is free, and return whether it was. Windows has no shared locks."""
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
