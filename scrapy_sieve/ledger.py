"""One sieve's dealings with its store: claims, upkeep, and carrying on when the store fails."""

import logging
import os
import secrets
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from enum import Enum

from .duplicates.batch import Batch
from .duplicates.finder import Finder, already_kept
from .duplicates.indexing import catch_up
from .duplicates.outcome import Circumstances, Outcome, Terms
from .duplicates.tools import Tools
from .errors import StoreError
from .stores import open_store
from .stores.base import Result
from .stores.history import CHUNK, History, in_history
from .stores.runs import Run

logger = logging.getLogger("scrapy_sieve")

DEFAULT_NAMESPACE = "default"
SECONDS_A_DAY = 86_400
_RETRY_SECONDS = 1.0
_COMPLAIN_SECONDS = 60
_REMEMBERED_RESPONSES = 20_000


class Delivery(Enum):
    """When a kept article counts as received."""

    AT_ONCE = "at once"
    WHEN_DURABLE = "at once, but it lapses unless a later `settle` says durable"
    WHEN_CONFIRMED = "when `settle` confirms it"


class Ledger:
    def __init__(self, tools: Tools) -> None:
        self._tools = tools
        self._config = config = tools.config
        self._store = open_store(config.store, dry_run=config.dry_run)
        self._namespace = config.namespace or DEFAULT_NAMESPACE
        self._run: str | None = None
        self._confirmed: set[int] = set()
        self._released: set[int] = set()
        self._siblings: OrderedDict[str, set[int]] = OrderedDict()
        self._retry_at = self._complain_at = 0.0
        try:
            self._start()
        except BaseException:
            self._store.close()
            raise

    def seen(self, batch: Batch) -> set[int]:
        return self._attempt(lambda history: already_kept(history, self._tools, batch), write=False) or set()

    def judge(
        self,
        batch: Batch,
        circumstances: Sequence[Circumstances],
        delivery: Delivery,
        *,
        thorough: bool = False,
    ) -> list[Outcome | None] | None:
        """The outcomes of a batch, which is never empty, or None if the store has failed."""
        run = None if delivery is Delivery.AT_ONCE else self._run or secrets.token_hex(6)
        claiming = delivery is Delivery.WHEN_CONFIRMED
        siblings = {c.response: self._siblings.get(c.response, ()) for c in circumstances if c.response}
        terms = Terms(siblings, run, claiming, thorough)

        def work(history: History) -> list[Outcome | None]:
            self._report_fates(history)
            if self._tidy(history):
                return []
            own = history.runs.setdefault(run, Run.begin(history.next_id, os.getpid())) if run else None
            outcomes = Finder(history, self._tools, batch, circumstances, terms).judge()
            if own and claiming:
                own.in_flight += [o.id for o in outcomes if o and o.is_new_entry and o.id is not None]
            return outcomes

        self._run = run or self._run
        while (outcomes := self._attempt(work)) == []:
            pass
        for circumstance, outcome in zip(circumstances, outcomes or (), strict=False):
            if circumstance.response and outcome and outcome.id is not None:
                self._siblings.setdefault(circumstance.response, set()).add(outcome.id)
        while len(self._siblings) > _REMEMBERED_RESPONSES:
            self._siblings.popitem(last=False)
        return outcomes

    def settle(self, confirmed: Iterable[int], released: Iterable[int], *, durable: bool) -> None:
        """What a failed store does not take now, it is told with the next write."""
        self._confirmed.update(confirmed)
        self._released.update(released)

        def work(history: History) -> None:
            self._report_fates(history)
            if durable and (own := history.runs.get(self._run or "")):
                own.since, own.earlier = history.next_id, list(own.in_flight)
                if not own.in_flight:
                    del history.runs[self._run or ""]

        if self._run:
            self._retry_at = 0 if durable else self._retry_at
            self._attempt(work)

    def topic(self, key: str) -> bytes | None:
        return self._transact(lambda history: history.topic(key), write=False)

    def save_topic(self, key: str, state: bytes) -> None:
        def work(history: History) -> None:
            self._report_fates(history)
            history.save_topic(key, state)

        self._attempt(work)

    def close(self) -> None:
        try:
            if self._run:
                self._retry_at = 0
                while self._attempt(lambda history: history.lapse(self._run or "")):
                    pass
        finally:
            self._run = None
            self._store.close()

    def _start(self) -> None:
        def step(history: History) -> int:
            if self._tidy(history):
                return max(1, history.next_id - history.end(self._tools.index))
            history.extend(self._tools.index, {}, history.next_id)
            history.drop_idle_indexes()
            return 0

        told = False
        while lacking := self._transact(step, write=True):
            if lacking > CHUNK and not told:
                logger.warning("Indexing about %d stored articles for this dictionary and release", lacking)
                told = True

    def _report_fates(self, history: History) -> None:
        if own := history.runs.get(self._run or ""):
            own.renewed = time.time()
            released = self._released.intersection(own.in_flight)
            history.remove(released)
            own.in_flight = [
                id_ for id_ in own.in_flight if id_ not in self._confirmed and id_ not in released
            ]

    def _tidy(self, history: History) -> bool:
        """A step of what must be done before any verdict. True if more is left."""
        days = self._config.max_age_days
        return (
            history.lapse_dead_runs()
            or (days is not None and history.expire(time.time() - days * SECONDS_A_DAY)[1])
            or catch_up(history, self._tools) > 0
        )

    def _transact(self, work: Callable[[History], Result], *, write: bool) -> Result:
        return in_history(self._store, self._namespace, work, write=write)

    def _attempt(self, work: Callable[[History], Result], *, write: bool = True) -> Result | None:
        started = time.monotonic()
        if started < self._retry_at:
            return None
        try:
            result = self._transact(work, write=write)
        except StoreError as error:
            now = time.monotonic()
            # A store that is slow to fail is left alone for longer, so that the crawl keeps its pace.
            self._retry_at = now + max(_RETRY_SECONDS, 4 * (now - started))
            if now >= self._complain_at:
                logger.error("Articles are passing UNCHECKED: %s", error)
                self._complain_at = now + _COMPLAIN_SECONDS
            return None
        if write:
            self._confirmed, self._released = set(), set()
            if self._complain_at:
                logger.warning("The store works again; checking has resumed")
                self._complain_at = 0
        return result
