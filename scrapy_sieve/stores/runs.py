"""Which stored articles a living run has yet to deliver for good."""

import os
import socket
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

LEASE_SECONDS = 120


@cache
def _host() -> str:
    """Containers may share a host name without sharing process ids."""
    with suppress(OSError):
        return f"{socket.gethostname()} {os.readlink('/proc/self/ns/pid')}"
    return socket.gethostname()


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
    host: str = field(default_factory=_host)
    pid: int = field(default_factory=os.getpid)
    started: str = field(default_factory=lambda: _start_time(os.getpid()) or "")
    renewed: float = field(default_factory=time.time)
    in_flight: list[int] = field(default_factory=list)
    earlier: list[int] = field(default_factory=list)

    def is_dead(self) -> bool:
        """On its own machine a death shows at once; from elsewhere, when the lease runs out."""
        if time.time() > self.renewed + LEASE_SECONDS:
            return True
        # On Windows, signal 0 is not a question.
        if os.name != "posix" or self.host != _host():
            return False
        try:
            os.kill(self.pid, 0)
        except OSError as error:
            return isinstance(error, ProcessLookupError)
        return bool(self.started) and _start_time(self.pid) != self.started
