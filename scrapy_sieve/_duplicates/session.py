"""One sieve's use of its store: opening it, upkeep before verdicts, and carrying on when it fails."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import numpy as np

from .. import _workers as workers
from .._stores import open_store, skipping, upkeep
from .._stores.base import Receipt
from .._stores.claims import RUN, Claims, Delivery, OwnRun, undo_a_dead_run, undo_run
from .._stores.history import DEFAULT_NAMESPACE, INDEX_END, INDEX_USED, History, Result, open_history, revise
from .._stores.migration import Progress, migrate
from .._text.analysis import Analyser
from ..config import Config
from ..errors import StoreError
from .index.fingerprints import Fingerprinter
from .index.nomination import stored_keys

logger = logging.getLogger("scrapy_sieve")

_RETRY_SECONDS = 1.0
_COMPLAIN_SECONDS = 60
_MOST_CHARACTERS = 1 << 20  # indexed in one step of a rebuild


class _RestingError(StoreError):
    """The store failed a moment ago, and is not asked again yet."""


class Session:
    """An open store, with the namespace, the index and the run that one sieve has in it."""

    def __init__(self, config: Config, analyser: Analyser, run: str | None, pid: int | None) -> None:
        self._max_age_days, self._analyser = config.max_age_days, analyser
        self._fingerprinter = Fingerprinter(config, analyser)
        self.index = self._fingerprinter.signature
        self.namespace = config.namespace or DEFAULT_NAMESPACE
        self.run = OwnRun(run, pid)
        self._always_fetched: set[str] = set()
        self._retry_at = self._complain_at = 0.0
        self.next_id = 0
        self._progress = Progress()
        self.store = open_store(config.store, dry_run=config.dry_run)
        try:
            migrate(self.store, self.namespace)
            revise(self.store, self.namespace, self._open_index)
            with self.snapshot(Delivery.AT_ONCE):
                pass  # so that a long rebuild is over before the first article comes
        except BaseException:
            self.store.close()
            raise

    @contextmanager
    def snapshot(self, delivery: Delivery) -> Iterator[tuple[History, Claims]]:
        """Open the history for judging. Any upkeep that is due is committed first."""
        self._begin()
        index_goal = None
        while True:
            with open_history(self.store, self.namespace) as history:
                self._notice_loss(history)
                # Spiders with another dictionary may add articles faster than we could ever catch up.
                index_goal = history.next_id if index_goal is None else min(index_goal, history.next_id)
                if not self._keep_up(history, index_goal):
                    history.mark_index_used(self.index)
                    self.run.report(history, begin=delivery is not Delivery.AT_ONCE)
                    yield history, Claims(history, self.run, delivery)
                    return
            history.commit()
            workers.still_working()

    def commit(self, history: History) -> Receipt:
        """Commit a history that holds the run's report."""
        receipt = history.commit()
        if 0 not in receipt.rejected:  # the report is the first change
            self._note_success(history)
        return receipt

    def settle(self, *, durable: bool) -> None:
        """Tell the store what became of the run's claims, if there is anything to tell."""

        def report(history: History) -> History:
            self.run.report(history, durable=durable)
            return history

        if self._always_fetched or (self.run.may_be_stored and (durable or self.run.has_news)):
            self._retry_at = 0 if durable else self._retry_at
            with self.surviving_faults():
                self._begin()
                self._note_success(revise(self.store, self.namespace, report))

    def always_fetch(self, urls: Iterable[str]) -> None:
        self._always_fetched.update(urls)

    def revise_or_none(self, work: Callable[[History], Result]) -> Result | None:
        """Run `work` on the history and commit what it writes. Return None if the store fails."""
        with self.surviving_faults():
            self._begin()
            return revise(self.store, self.namespace, work)
        return None

    @contextmanager
    def surviving_faults(self) -> Iterator[None]:
        """Log a fault of the store instead of raising it, and leave the store alone for a moment."""
        try:
            yield
        except _RestingError:
            pass
        except StoreError as error:
            now = time.monotonic()
            self._retry_at = now + _RETRY_SECONDS
            if now >= self._complain_at:
                logger.error("Articles are passing UNCHECKED: %s", error)
                self._complain_at = now + _COMPLAIN_SECONDS

    def topic(self, key: str) -> bytes | None:
        with open_history(self.store, self.namespace) as history:
            return history.topic(key)

    def save_topic(self, key: str, state: bytes) -> None:
        self.revise_or_none(lambda history: history.save_topic(key, state))

    def close(self) -> None:
        """Remove what the run has not made durable, and close the store."""
        try:
            self._retry_at = 0
            while self.run.may_be_stored and self.revise_or_none(
                lambda history: undo_run(history, self.run.name)
            ):
                workers.still_working()
        finally:
            self.run.may_be_stored = False
            self.store.close()

    def _keep_up(self, history: History, index_goal: int) -> bool:
        """Take one step of the upkeep that must come before verdicts, and return whether there was any."""
        if history.index_end(self.index) < index_goal:
            self._progress.step("Indexing for this dictionary and release", self._index_some(history))
            return True
        if undo_a_dead_run(history, self.run.name):
            return True
        if (days := self._max_age_days) is None:
            return False
        return upkeep.expire_some(history, int(time.time() - days * upkeep.SECONDS_A_DAY)) is not None

    def _index_some(self, history: History) -> int:
        """Index some of the stored articles that the index lacks, and return how many it still lacks.

        They were imported, or judged under another dictionary or release.
        """
        history.expect(INDEX_END + self.index)
        if not (end := history.index_end(self.index)):
            history.drop_index(self.index)  # in case Redis lost only part of it
        ids = next(history.chunks(end), range(history.next_id, history.next_id))
        stored = history.texts([id_ for id_, entry in history.entries(ids).items() if entry.indexed])
        texts = [stored.get(id_, "") for id_ in ids]
        ids = ids[: 1 + np.cumsum([len(text) for text in texts]).searchsorted(_MOST_CHARACTERS)]
        prints = self._fingerprinter(self._analyser.words(texts[: len(ids)] or [""]))
        chosen = np.array([id_ in stored and bool(history.require_entry(id_)) for id_ in ids] or [False])
        for number in chosen.nonzero()[0].tolist():
            history.put_print(self.index, ids[number], prints.packed_prints[number])
        history.extend_index(self.index, *stored_keys(prints.keys, chosen, ids.start), stop=ids.stop)
        history.mark_index_used(self.index)
        return history.next_id - ids.stop

    def _open_index(self, history: History) -> None:
        """Drop idle indexes. It always writes, so that a read-only store stops the start."""
        history.set(INDEX_USED + self.index, int(time.time()))
        upkeep.drop_idle_indexes(history)

    def _begin(self) -> None:
        """Begin a use of the store, unless it rests after a fault. Pages to always fetch are stored first."""
        if time.monotonic() < self._retry_at:
            raise _RestingError
        if self._always_fetched:
            revise(self.store, self.namespace, lambda h: skipping.mark(h, self._always_fetched, self.index))
            self._always_fetched = set()

    def _notice_loss(self, history: History) -> None:
        if history.next_id < self.next_id:
            logger.error(
                "The store at %s has lost its latest articles or all of them, so their copies will pass",
                self.store.name,
            )
        self.next_id = history.next_id

    def _note_success(self, history: History) -> None:
        self.run.mark_reported(is_stored=RUN + self.run.name in history.header)
        self.next_id = history.unused_id()
        if self._complain_at:
            logger.warning("The store works again; checking has resumed")
            self._complain_at = 0
