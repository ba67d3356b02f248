"""Claims, by which the store forgets an article whose delivery failed.

A run claims each article that it keeps, confirms or releases the claim once it knows whether the article was
delivered, and says when its deliveries are durable. If it dies, whatever was not durable is removed.
"""

import os
import secrets
import socket
import time
import uuid
from collections.abc import Collection, Iterable
from contextlib import suppress
from enum import Enum
from functools import cache, lru_cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from .base import id_list, listed_ids
from .history import History
from .records import Entry

LEASE_SECONDS = 120
RUN, CLAIMS = "run ", "claims "
"""With a run's name, keys of the header: its record, and the ids of its open claims."""
_HEARTBEAT_SECONDS, _SILENT_SECONDS = 2, 10
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.02, 1.0


class Delivery(Enum):
    """When a kept article counts as received."""

    AT_ONCE = "at once"
    WHEN_DURABLE = "at once, but it is removed again unless a later `settle` says durable"
    WHEN_CONFIRMED = "when `settle` confirms it"


class Run(msgspec.Struct, frozen=True):
    """The stored record of a run."""

    since: int
    """The id from which its entries are not durable, and go if it dies."""
    host: str
    pid: int
    started: str
    renewed: float
    """When it last showed life, in Unix seconds."""
    earlier: tuple[int, ...] = ()
    """The ids before `since` that were still claimed then, and so are not durable either."""

    @property
    def is_local(self) -> bool:
        """Whether this machine can tell if the run's process lives. On Windows, signal 0 would kill it."""
        return os.name == "posix" and self.host == _host()

    def is_dead(self) -> bool:
        """Tell whether its process has gone, or it has given no heartbeat for LEASE_SECONDS."""
        if time.time() > self.renewed + LEASE_SECONDS:
            return True
        if not self.is_local:
            return False
        try:
            os.kill(self.pid, 0)
        except OSError as error:
            return isinstance(error, ProcessLookupError)
        return bool(self.started) and _start_time(self.pid) != self.started


def stored_runs(history: History) -> dict[str, Run]:
    return {name: _unpack_run(packed) for name, packed in history.named(RUN).items()}


def open_claims(history: History) -> set[int]:
    return {id_ for packed in history.named(CLAIMS).values() for id_ in listed_ids(packed)}


def is_durable(id_: int, entry: Entry, runs: dict[str, Run]) -> bool:
    """Tell whether an entry would stay if its run died now."""
    run = runs.get(entry.run or "")
    return not (run and (id_ >= run.since or id_ in run.earlier))


def put_run(history: History, name: str, run: Run | None) -> None:
    """Write or delete a run's record, unless another process has changed it meanwhile."""
    history.expect(RUN + name)
    history.set(RUN + name, msgspec.msgpack.encode(run) if run else None)


def undo_run(history: History, name: str) -> bool:
    """Remove a chunk of the entries that a run did not make durable, and return whether more are left."""
    if not (run := stored_runs(history).get(name)):
        return False
    ids = next(history.chunks(run.since), range(history.next_id, history.next_id))
    history.remove([*run.earlier, *(id_ for id_, entry in history.entries(ids).items() if entry.run == name)])
    more = ids.stop < history.next_id
    put_run(history, name, replace(run, since=ids.stop, earlier=()) if more else None)
    if not more:
        history.set(CLAIMS + name, None)
    return more


def undo_a_dead_run(history: History, own_name: str | None = None) -> bool:
    """Take one step in undoing a run that has died, and return whether there was one."""
    for name, run in stored_runs(history).items():
        if name != own_name and run.is_dead():
            undo_run(history, name)
            return True
    return False


class OwnRun:
    """This sieve's run, with what it has yet to tell the store about its claims."""

    def __init__(self, name: str | None, pid: int | None) -> None:
        self.name, self._pid = name or secrets.token_hex(6), pid or os.getpid()
        self._started = _start_time(self._pid) or ""
        self.may_be_stored = name is not None
        self._confirmed: set[int] = set()
        self._released: set[int] = set()
        self._pending: set[int] | None = None
        self.read_ahead: list[int] = []
        """The least id that each batch may have, for as long as the caller lacks some of its verdicts."""
        self._heartbeat_at = 0.0
        self._first_heartbeats: dict[str, float] = {}

    def note(
        self, confirmed: Iterable[int], released: Iterable[int], pending: Collection[int] | None
    ) -> None:
        """Remember outcomes for the next commit. With `pending`, all other open claims are released."""
        self._confirmed.update(confirmed)
        self._released.update(released)
        if pending is not None:
            self._pending = set(pending)

    @property
    def has_news(self) -> bool:
        """Whether there are outcomes to report, or a heartbeat is due."""
        has_outcomes = bool(self._confirmed or self._released) or self._pending is not None
        return has_outcomes or time.monotonic() >= self._heartbeat_at

    def report(self, history: History, *, begin: bool = False, durable: bool = False) -> None:
        """Write the run's heartbeat and its claims' outcomes. `begin` gives it a record if it has none."""
        if packed := history.header.get(RUN + self.name):
            run = replace(_unpack_run(packed), host=_host(), pid=self._pid, started=self._started)
        elif begin:
            self.may_be_stored = True  # even a commit that seems to fail may have been made
            run = Run(history.next_id, _host(), self._pid, self._started, 0)
        else:
            return
        claims = set(listed_ids(history.header.get(CLAIMS + self.name, b"")))
        released = claims & self._released
        if self._pending is not None:
            released |= claims - self._pending - self._confirmed
        history.remove(released)
        still_open = sorted(claims - released - self._confirmed)
        history.set(CLAIMS + self.name, id_list(still_open))
        if durable:
            since = max(run.since, min(self.read_ahead, default=history.next_id))
            run = replace(run, since=since, earlier=tuple(id_ for id_ in still_open if id_ < since))
        is_over = durable and not (still_open or self.read_ahead)
        put_run(history, self.name, None if is_over else replace(run, renewed=time.time()))

    def mark_reported(self, *, is_stored: bool) -> None:
        """Forget the outcomes, once the commit that carried them has been accepted."""
        self._confirmed, self._released, self._pending = set(), set(), None
        self._heartbeat_at, self.may_be_stored = time.monotonic() + _HEARTBEAT_SECONDS, is_stored

    def silent_remote_runs(self, runs: dict[str, Run]) -> set[str]:
        """Return the runs on other hosts with no recent heartbeat. One may be this crawl before a restart.

        A run counts as silent until we have seen its heartbeat change.
        """
        return {
            name
            for name, run in runs.items()
            if not run.is_local
            and (
                self._first_heartbeats.setdefault(name, run.renewed) == run.renewed
                or time.time() > run.renewed + _SILENT_SECONDS
            )
        }


class Claims:
    """Which entries of one snapshot a verdict may rest on, and the claims that its verdicts add."""

    def __init__(self, history: History, own: OwnRun, delivery: Delivery) -> None:
        self._history, self._delivery, self.run_name = history, delivery, own.name
        self._runs, self._open = stored_runs(history), open_claims(history)
        self._silent = own.silent_remote_runs(self._runs)
        self._relied_on: set[str] = set()
        self.owner = None if delivery is Delivery.AT_ONCE else own.name
        """The run whose death would remove the new entries."""

    def claim(self, id_: int) -> None:
        """Claim a kept article, if its delivery has to be confirmed."""
        if self._delivery is Delivery.WHEN_CONFIRMED:
            self._history.append_to_header(CLAIMS + self.run_name, id_)
            self._open.add(id_)

    def is_open(self, id_: int) -> bool:
        return id_ in self._open

    def counts_as_delivered(self, id_: int, entry: Entry) -> bool:
        """Tell whether an article was delivered, either by this run or durably by another."""
        return id_ not in self._open and (entry.run == self.run_name or is_durable(id_, entry, self._runs))

    def must_wait_for(self, id_: int, entry: Entry) -> bool:
        """Tell whether a copy of an article must wait, because the article may never be delivered."""
        if self.counts_as_delivered(id_, entry):
            return False
        if id_ in self._open or entry.run in self._silent:
            return True
        self._relied_on.add(entry.run or "")
        return False

    def any_run_died(self) -> bool:
        """Tell whether a run has died since a verdict relied on one of its deliveries."""
        return any(self._runs[name].is_dead() for name in self._relied_on)


class ClaimWait:
    """A copy's wait to learn whether the first article was delivered."""

    def __init__(self, seconds: float) -> None:
        self._since = time.monotonic()
        self._until = self._since + seconds

    def pause(self) -> float:
        """Return the seconds until the next try. They grow, since each try costs as much as a new article."""
        now = time.monotonic()
        return max(0, min(_SHORTEST_PAUSE + (now - self._since) / 2, _LONGEST_PAUSE, self._until - now))

    @property
    def is_over(self) -> bool:
        return time.monotonic() >= self._until


@lru_cache(maxsize=64)
def _unpack_run(packed: bytes) -> Run:
    return msgspec.msgpack.decode(packed, type=Run)


@cache
def _host() -> str:
    """Return a name for this space of process ids. Containers and cloned machines may share a host name."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text("ascii").strip()
        return f"{socket.gethostname()} {boot} {os.readlink('/proc/self/ns/pid')}"
    except OSError:
        return f"{socket.gethostname()} {uuid.getnode():x}"


def _start_time(pid: int) -> str | None:
    """Return when a process started, which tells it from a later one with its id. None for a zombie."""
    with suppress(OSError):
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
        return None if fields[0] == b"Z" else fields[19].decode()
    return None
