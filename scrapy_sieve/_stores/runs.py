"""Which stored articles a living run has yet to deliver for good, and how long their copies wait."""

import os
import socket
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

LEASE_SECONDS = 120
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.02, 1.0


@cache
def _host() -> str:
    """Names one space of process ids. Containers and cloned machines may share a host name."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text("ascii").strip()
        return f"{socket.gethostname()} {boot} {os.readlink('/proc/self/ns/pid')}"
    except OSError:
        return f"{socket.gethostname()} {uuid.getnode():x}"


def _start_time(pid: int) -> str | None:
    """What tells a process from a later one with its id, where the system says. None for a zombie."""
    with suppress(OSError):
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
        return None if fields[0] == b"Z" else fields[19].decode()
    return None


@dataclass
class Run:
    """If the run dies, its articles from `since` on lapse, and so do those in `earlier`."""

    since: int
    host: str
    pid: int
    started: str
    renewed: float
    in_flight: list[int] = field(default_factory=list)
    earlier: list[int] = field(default_factory=list)

    @classmethod
    def begin(cls, since: int, pid: int) -> "Run":
        return cls(since, _host(), pid, _start_time(pid) or "", time.time())

    @property
    def is_local(self) -> bool:
        """Whether this machine can tell if the run's process lives. On Windows, signal 0 is no question."""
        return os.name == "posix" and self.host == _host()

    def is_dead(self) -> bool:
        """On its own machine a death shows at once; from elsewhere, when the lease runs out."""
        if time.time() > self.renewed + LEASE_SECONDS:
            return True
        if not self.is_local:
            return False
        try:
            os.kill(self.pid, 0)
        except OSError as error:
            return isinstance(error, ProcessLookupError)
        return bool(self.started) and _start_time(self.pid) != self.started


class ClaimWait:
    """A copy's wait to learn whether the first article was delivered."""

    def __init__(self, seconds: float) -> None:
        self._since = time.monotonic()
        self._until = self._since + seconds

    def pause(self) -> float:
        """Seconds until the next try. They grow, since each try costs as much as a new article."""
        now = time.monotonic()
        return max(0, min(_SHORTEST_PAUSE + (now - self._since) / 2, _LONGEST_PAUSE, self._until - now))

    @property
    def is_over(self) -> bool:
        return time.monotonic() >= self._until
