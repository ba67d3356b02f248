"""Runs a crawl's sieve in a worker. The worker imports this module too, so it must not import Scrapy."""

import asyncio
import gc
import logging
import os
import secrets
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from .. import _workers as workers
from .._stores import SameProcessIdError, StoreBusyError
from .._workers import WorkerDiedError, Workers
from ..article import Article
from ..config import Config
from ..verdict import Verdict

if TYPE_CHECKING:
    from scrapy.statscollectors import StatsCollector

    from ..sieve import Sieve

T = TypeVar("T")
logger = logging.getLogger(__name__)

RETRY_SECONDS = 1.0
_TICK_SECONDS = 0.2
_PROCESS_IDS_TRIED = 8

# By run, because the worker threads of several crawls share this module.
_sieves: dict[str, "Sieve"] = {}


class RemoteSieve:
    """Makes calls, in order, to a sieve in a worker.

    If the worker dies, hangs or cannot open the store, calls fail soon rather than wait. It is replaced
    in the background, and the new worker continues the same run.
    """

    def __init__(self, config: Config, stats: "StatsCollector", is_stopping: Callable[[], bool]) -> None:
        self._config, self._stats, self._is_stopping = config, stats, is_stopping
        self._run = secrets.token_hex(6)
        self._started = self._stopped = False
        self._callers = 0
        self._silent_seconds = 0.0
        self.failures = 0
        """How often a call or its answer may have been lost."""

    async def open(self) -> None:
        """Start the worker. Bad settings or a broken store raise, and a slow or busy store opens later."""
        self._workers = Workers(min(1, workers.worker_count(self._config.workers, most=1)))
        self._unavailable: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._opening = asyncio.create_task(self._open())
        self._watchdog = asyncio.create_task(self._watch())
        try:
            await self._wait_for(self._opening, workers.PATIENCE_SECONDS)
            if self._opening.done():
                self._opening.result()
        except BaseException:
            self._stop_worker()
            raise
        self._started = True

    async def call(self, job: Callable[..., T], *arguments: Any) -> T | None:
        """Run `job(sieve, *arguments)` in the worker and return its result. Log a failure and return None."""
        opening = self._opening
        if self._stopped or not await self._wait_for(opening):
            return None
        answer = asyncio.wrap_future(self._workers.submit(_call, self._run, job, *arguments))
        if not await self._wait_for(answer):
            answer.cancel()
            return None
        try:
            result: T = answer.result()
        except WorkerDiedError:
            if opening is self._opening:
                self._log_failure("The sieve's worker died, and is being replaced")
                self._reopen()
            return None
        except Exception as error:
            self._log_failure("The sieve failed, so articles pass unchecked", error)
            return None
        self._silent_seconds = 0
        return result

    async def close(self) -> None:
        try:
            await self.call(_close, self._run)
        finally:
            self._stop_worker()

    def _stop_worker(self) -> None:
        self._stopped = True
        self._opening.cancel()
        self._watchdog.cancel()
        if self._workers.in_processes:
            self._workers.close()
        else:  # a thread that is stuck now must let go of the store when it wakes
            self._workers.submit(_call, self._run, _close, self._run).add_done_callback(
                lambda _: self._workers.close()
            )

    async def _wait_for(self, awaited: "asyncio.Future[Any]", seconds: float | None = None) -> bool:
        """Wait until the future is done or the sieve is unavailable. Return whether it is done."""
        if not (awaited.done() or self._unavailable.done()):
            self._callers += 1
            try:
                await asyncio.wait(
                    [awaited, self._unavailable], timeout=seconds, return_when="FIRST_COMPLETED"
                )
            finally:
                self._callers -= 1
        return awaited.done()

    async def _open(self) -> None:
        """Open the sieve in the worker, and keep trying if the store is busy or the crawl has begun."""
        while True:
            try:
                await self._open_once()
                break
            except Exception as error:
                if not (self._started or isinstance(error, StoreBusyError)):
                    raise
                self._set_unavailable(str(error))
                self._silent_seconds = 0
                await asyncio.sleep(RETRY_SECONDS)
        if self._unavailable.done() or not self._started:
            self._silent_seconds = 0
        if self._unavailable.done():
            self._unavailable = asyncio.get_running_loop().create_future()
        if self.failures:
            logger.warning("The sieve works again, and checking resumes")

    async def _open_once(self) -> None:
        """Open the sieve, in another process if a worker in another container has this one's process id."""
        for left in reversed(range(_PROCESS_IDS_TRIED)):
            try:
                job = self._workers.submit(_open_sieve, self._run, self._config, os.getpid())
                return await asyncio.wrap_future(job)
            except SameProcessIdError:
                if not (left and workers.worker_count(int(self._config.workers != 0), most=1)):
                    raise
                self._workers.close()
                self._workers = Workers(1)

    def _reopen(self) -> None:
        self._workers.kill()
        self._opening = asyncio.create_task(self._open())

    async def _watch(self) -> None:
        """Replace a worker that is silent for too long. Once the crawl is stopping, progress is ignored."""
        signs, longest_opening = 0, 2 * workers.PATIENCE_SECONDS
        while True:
            seconds = await tick()
            if signs != self._workers.signs_of_life and not self._is_stopping():
                signs, self._silent_seconds = self._workers.signs_of_life, 0
            elif self._callers or not self._opening.done():
                self._silent_seconds += seconds
            if self._silent_seconds < workers.PATIENCE_SECONDS:
                continue
            self._set_unavailable(
                f"the sieve has not answered for {workers.PATIENCE_SECONDS:g} seconds; "
                "its worker, or a process that holds the store's lock, may be suspended"
            )
            if self._opening.done():
                self._silent_seconds = 0
                self._reopen()
            elif self._silent_seconds >= longest_opening:  # it may only be slow, so the next gets longer
                self._silent_seconds, longest_opening = 0, 2 * longest_opening
                self._workers.kill()

    def _set_unavailable(self, why: str) -> None:
        if not self._unavailable.done():
            self._unavailable.set_result(None)
            self._log_failure(f"Articles are passing UNCHECKED: {why}")

    def _log_failure(self, message: str, error: Exception | None = None) -> None:
        self.failures += 1
        self._stats.inc_value("sieve/worker_failures")
        logger.error("%s", message, exc_info=error)


async def tick() -> float:
    """Sleep briefly and return the seconds passed, without any for which this process was suspended."""
    began = time.monotonic()
    await asyncio.sleep(_TICK_SECONDS)
    return min(time.monotonic() - began, 5 * _TICK_SECONDS)


def settle_and_judge(
    sieve: "Sieve",
    index_pages: list[str],
    confirmed: list[int],
    released: list[int],
    pending: set[int] | None,
    durable: bool,
    articles: list[Article],
    overdue: list[int],
) -> list[Verdict]:
    """Settle earlier claims, then judge a batch. In this order, no copy waits for a settled claim."""
    if index_pages:
        sieve.always_fetch(index_pages)
    if durable or pending is not None or not articles:
        sieve.settle(confirmed, released, durable, pending)
        confirmed = released = []
    return sieve.claim(articles, overdue, confirmed, released) if articles else []


def rate(sieve: "Sieve", texts: list[str]) -> list[float]:
    return sieve.rate(texts)


def known(sieve: "Sieve", urls: list[str]) -> list[bool]:
    return sieve.known(urls)


def _open_sieve(run: str, config: Config, crawl_pid: int) -> None:
    from ..sieve import Sieve

    if run not in _sieves:
        _sieves[run] = Sieve(config, run=run, pid=crawl_pid)
    if os.getpid() != crawl_pid:
        gc.freeze()  # the word tables stay for good, so collections need not visit them


def _call(run: str, job: Callable[..., T], *arguments: Any) -> T:
    if run not in _sieves:
        raise WorkerDiedError("the worker that held the sieve is gone")
    return job(_sieves[run], *arguments)


def _close(sieve: "Sieve", run: str) -> None:
    del _sieves[run]
    sieve.close()
