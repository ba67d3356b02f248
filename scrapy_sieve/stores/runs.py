"""Which stored articles a living run has yet to deliver for good."""

import os
import socket
import time
from dataclasses import dataclass, field

LEASE_SECONDS = 120


@dataclass
class Run:
    """If the run dies, its articles from `since` on lapse, and so do those in `earlier`."""

    since: int
    host: str = field(default_factory=socket.gethostname)
    pid: int = field(default_factory=os.getpid)
    renewed: float = field(default_factory=time.time)
    in_flight: list[int] = field(default_factory=list)
    earlier: list[int] = field(default_factory=list)

    def is_dead(self) -> bool:
        if time.time() > self.renewed + LEASE_SECONDS:
            return True
        # On Windows, signal 0 is not a question.
        if os.name != "posix" or self.host != socket.gethostname():
            return False
        try:
            os.kill(self.pid, 0)
        except OSError as error:
            return isinstance(error, ProcessLookupError)
        return False
