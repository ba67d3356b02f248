"""One sieve's dealings with its store: its claims, upkeep, and carrying on when the store fails."""

import logging
import os
import secrets
import time
from collections.abc import Callable, Collection, Iterable
from enum import Enum

from ..config import Config
from ..errors import StoreError
from . import open_store
from .base import Result
from .history import DEFAULT_NAMESPACE, History, in_history
from .migration import Progress, migrate
from .records import Entry
from .runs import Run

logger = logging.getLogger("scrapy_sieve")

SECONDS_A_DAY = 86_400
_RETRY_SECONDS = 1.0
_COMPLAIN_SECONDS = 60
_RENEW_SECONDS = 2
_SILENT_SECONDS = 10


class Delivery(Enum):
    """When a kept article counts as received."""

    AT_ONCE = "at once"
    WHEN_DURABLE = "at once, but it lapses unless a later `settle` says durable"
    WHEN_CONFIRMED = "when `settle` confirms it"


class Claims:
    """Which entries a verdict may rest on, as one run sees them in one transaction."""

    def __init__(self, history: History, name: str, pid: int, delivery: Delivery, doubted: set[str]) -> None:
        self._history, self.name, self._pid, self._doubted = history, name, pid, doubted
        self.run = None if delivery is Delivery.AT_ONCE else name
        self.is_claiming = delivery is Delivery.WHEN_CONFIRMED
        self._in_flight = history.in_flight()

    def is_in_flight(self, id_: int) -> bool:
        return id_ in self._in_flight

    def may_lapse(self, id_: int, entry: Entry) -> bool:
        """Whether another run has yet to deliver it for good."""
        return entry.run != self.name and self._history.may_lapse(id_, entry)

    def is_awaited(self, id_: int, entry: Entry) -> bool:
        """Whether a copy of it must wait, since it may never be delivered."""
        return id_ in self._in_flight or (entry.run in self._doubted and self.may_lapse(id_, entry))

    def add(self, id_: int, *, kept: bool) -> None:
        if self.run:
            if self.run not in self._history.runs:
                self._history.runs[self.run] = Run.begin(id_, self._pid)
            if kept and self.is_claiming:
                self._history.runs[self.run].in_flight.append(id_)
                self._in_flight.add(id_)


class Session:
    """`catch_up` indexes some of the entries that the sieve's index lacks, and says how many are left."""

    def __init__(
        self, config: Config, catch_up: Callable[[History], int], run: str | None, pid: int | None
    ) -> None:
        self._max_age_days, self._catch_up = config.max_age_days, catch_up
        self._name, self._pid = run or secrets.token_hex(6), pid or os.getpid()
        self.namespace = config.namespace or DEFAULT_NAMESPACE
        self._confirmed: set[int] = set()
        self._released: set[int] = set()
        self._pending: set[int] | None = None
        self._has_run = run is not None
        self._first_heard: dict[str, float] = {}
        self._retry_at = self._complain_at = self._renew_at = 0.0
        self._progress = Progress()
        self.store = open_store(config.store, dry_run=config.dry_run)
        try:
            migrate(self.store, self.namespace)
            self._tidy_then(History.drop_idle_indexes)
        except BaseException:
            self.store.close()
            raise

    def judge(self, work: Callable[[History, Claims], Result], delivery: Delivery) -> Result | None:
        """The result of work on an up-to-date history, or None if the store has failed."""

        def with_claims(history: History) -> Result:
            return work(history, Claims(history, self._name, self._pid, delivery, self._doubted(history)))

        # A write that seems to fail may have been made all the same.
        self._has_run |= delivery is not Delivery.AT_ONCE
        return self._attempt(lambda: self._tidy_then(with_claims))

    def read(self, work: Callable[[History], Result]) -> Result | None:
        return self._attempt(lambda: in_history(self.store, self.namespace, work, write=False))

    def note(
        self, confirmed: Iterable[int], released: Iterable[int], pending: Collection[int] | None = None
    ) -> None:
        """The store is told with the next write that it takes."""
        self._confirmed.update(confirmed)
        self._released.update(released)
        if pending is not None:
            self._pending = set(pending)

    def settle(self, *, durable: bool) -> None:
        def work(history: History) -> None:
            if durable and (own := history.runs.get(self._name)):
                own.since, own.earlier = history.next_id, list(own.in_flight)
                if not own.in_flight:
                    del history.runs[self._name]

        is_due = self._confirmed or self._released or self._pending is not None
        if self._has_run and (durable or is_due or time.monotonic() >= self._renew_at):
            self._retry_at = 0 if durable else self._retry_at
            self._attempt(lambda: self._write(work))

    def topic(self, key: str) -> bytes | None:
        return in_history(self.store, self.namespace, lambda history: history.topic(key), write=False)

    def save_topic(self, key: str, state: bytes) -> None:
        self._attempt(lambda: self._write(lambda history: history.save_topic(key, state)))

    def close(self) -> None:
        try:
            self._retry_at = 0
            while self._has_run and self._attempt(lambda: self._write(lambda h: h.lapse(self._name))):
                self._progress.step("Forgetting what was not delivered", 0)
        finally:
            self._has_run = False
            self.store.close()

    def _tidy_then(self, work: Callable[[History], Result]) -> Result:
        """Upkeep comes before any verdict. Most often there is none, and all is one transaction."""

        def step(history: History) -> tuple[int, list[Result]]:
            days = self._max_age_days
            if history.lapse_dead_runs(self._name):
                return 0, []
            if days is not None and history.expire(time.time() - days * SECONDS_A_DAY)[1]:
                return 0, []
            left = self._catch_up(history)
            return left, [] if left else [work(history)]

        while True:
            left, results = self._write(step)
            if results:
                return results[0]
            self._progress.step("Indexing for this dictionary and release", left)

    def _write(self, work: Callable[[History], Result]) -> Result:
        def with_fates(history: History) -> tuple[Result, bool]:
            if own := history.runs.get(self._name):
                own.renewed = time.time()
                self._report_fates(history, own)
            return work(history), self._name in history.runs

        result, self._has_run = in_history(self.store, self.namespace, with_fates, write=True)
        self._confirmed, self._released, self._pending = set(), set(), None
        self._renew_at = time.monotonic() + _RENEW_SECONDS
        if self._complain_at:
            logger.warning("The store works again; checking has resumed")
            self._complain_at = 0
        return result

    def _report_fates(self, history: History, own: Run) -> None:
        released = self._released.intersection(own.in_flight)
        if self._pending is not None:
            released |= set(own.in_flight) - self._pending - self._confirmed
        if released:
            history.remove(released)
        own.in_flight = [id_ for id_ in own.in_flight if id_ not in self._confirmed and id_ not in released]

    def _doubted(self, history: History) -> set[str]:
        """The runs elsewhere that may be dead. This very run may be the successor of one."""
        return {
            name
            for name, run in history.runs.items()
            if not run.is_local
            and (
                self._first_heard.setdefault(name, run.renewed) == run.renewed
                or time.time() > run.renewed + _SILENT_SECONDS
            )
        }

    def _attempt(self, transact: Callable[[], Result]) -> Result | None:
        if time.monotonic() < self._retry_at:
            return None
        try:
            return transact()
        except StoreError as error:
            now = time.monotonic()
            self._retry_at = now + _RETRY_SECONDS
            if now >= self._complain_at:
                logger.error("Articles are passing UNCHECKED: %s", error)
                self._complain_at = now + _COMPLAIN_SECONDS
            return None
