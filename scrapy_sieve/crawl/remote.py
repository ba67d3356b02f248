"""The reactor's side of the worker that holds the sieve."""

import asyncio
import logging
import os
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor
from typing import Any, TypeVar
from uuid import uuid4

from scrapy.statscollectors import StatsCollector

from ..config import Config
from . import worker
from .executors import start_executor

T = TypeVar("T")
logger = logging.getLogger(__name__)

RESTART_SECONDS = 2.0


class RemoteSieve:
    """A sieve in a worker, which is replaced if it dies. Calls run in the order they are made."""

    def __init__(self, config: Config, stats: StatsCollector) -> None:
        self._config = config
        self._stats = stats
        self._key = uuid4().hex
        self._executor: Executor | None = None
        self._restart_at = 0.0
        self.deaths = 0

    async def open(self) -> None:
        """Raises if the settings or the store are unusable."""
        self._restart_at = float("inf")
        executor = start_executor(self._config, most=1)
        try:
            await asyncio.wrap_future(executor.submit(worker.start, self._key, self._config, os.getpid()))
        except BaseException:
            executor.shutdown(wait=False)
            raise
        self._executor = executor

    async def call(self, job: Callable[..., T], *arguments: Any) -> T | None:
        """The result of `job(sieve, *arguments)`, or None after a failure, which is logged."""
        executor = self._executor
        if executor is None:
            return None
        try:
            result, records = await asyncio.wrap_future(
                executor.submit(worker.call, self._key, job, *arguments)
            )
        except Exception as error:
            self._report("The sieve's worker failed, so articles pass unchecked")
            if isinstance(error, BrokenExecutor) and executor is self._executor:
                self.deaths += 1
                self._executor, self._restart_at = None, 0.0
                executor.shutdown(wait=False)
            return None
        for record in records:
            if (source := logging.getLogger(record.name)).isEnabledFor(record.levelno):
                source.handle(record)
        return result

    async def revive(self) -> None:
        """Replace a dead worker, but not again and again if its successors cannot start."""
        if self._executor or time.monotonic() < self._restart_at:
            return
        try:
            await self.open()
            logger.warning("The sieve's worker was restarted, and checking resumes")
        except Exception:
            self._report("The sieve's worker did not restart, so articles pass unchecked")
            self._restart_at = time.monotonic() + RESTART_SECONDS

    async def close(self) -> None:
        executor, self._executor = self._executor, None
        if executor:
            try:
                await asyncio.wrap_future(executor.submit(worker.stop, self._key))
            except Exception:
                self._report("The sieve's worker failed to close the store")
            executor.shutdown(wait=False)

    def _report(self, message: str) -> None:
        self._stats.inc_value("sieve/worker_failures")
        logger.exception(message)
