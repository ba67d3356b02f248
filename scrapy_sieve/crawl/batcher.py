"""Gathers articles into batches for the worker, and tells it what became of earlier ones."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from scrapy.statscollectors import StatsCollector

from ..article import Article
from ..config import Config
from ..verdict import Reason, Verdict
from . import worker
from .garbage import fewer_collections
from .items import text_of
from .remote import RemoteSieve

BATCH_ARTICLES = 256
BATCH_CHARACTERS = 1_000_000
QUEUE_ARTICLES = 4 * BATCH_ARTICLES
# A batch costs far less per article than single calls. The pause that lets one gather grows with the
# traffic, so that an article on its own hardly waits.
PAUSE_PER_ARTICLE = 0.003
LONGEST_PAUSE = 0.08
ENOUGH_ARTICLES = 64
SHORTEST_RETRY = 0.02
LONGEST_RETRY = 1.0
FLUSH_SECONDS = 1.0
# Time for Scrapy to bring us an item that it has just taken, or to deliver one that we have just passed.
HANDOVER_SECONDS = 0.01


class Claim(NamedTuple):
    number: int
    worker: int
    """Which worker made it. The claims of a dead one lapse, and mean nothing to its successor."""


Answer = tuple[Verdict, Claim | None]


@dataclass
class _Question:
    article: Article
    answer: "asyncio.Future[Answer]"
    waiting_since: float | None = None


class Batcher:
    """The one task that talks to the sieve about articles, so that they are judged in order."""

    def __init__(
        self, sieve: RemoteSieve, config: Config, stats: StatsCollector, flush: Callable[[], Awaitable[bool]]
    ) -> None:
        """`flush` writes out what it can, and says if everything delivered so far is now safe."""
        self._flush = flush
        self._sieve = sieve
        self._claim_wait = config.claim_wait
        self._stats = stats
        self._queue: deque[_Question] = deque()
        self._unanswered = 0
        self._confirmed: list[Claim] = []
        self._released: list[Claim] = []
        self._work = asyncio.Event()
        self._enough = asyncio.Event()
        self._progress = asyncio.Event()
        self._closing = False
        self._task = asyncio.create_task(self._run())

    async def judge(self, article: Article) -> Answer:
        question = _Question(article, asyncio.get_running_loop().create_future())
        self._ask(question)
        self._unanswered += 1
        try:
            return await question.answer
        finally:
            self._unanswered -= 1
            self._progress.set()

    async def room(self, most: int = QUEUE_ARTICLES) -> None:
        """Return once no more than this many articles await a verdict."""
        while self._unanswered > most:
            self._progress.clear()
            await self._progress.wait()

    async def drain(self) -> None:
        await asyncio.sleep(HANDOVER_SECONDS)
        while self._unanswered:
            await self.room(most=0)
            await asyncio.sleep(HANDOVER_SECONDS)

    def settle(self, claim: Claim, delivered: bool) -> None:
        (self._confirmed if delivered else self._released).append(claim)
        self._work.set()

    async def close(self) -> None:
        self._closing = True
        self._enough.set()
        self._work.set()
        await self._task

    def _ask(self, question: _Question) -> None:
        self._queue.append(question)
        if len(self._queue) >= ENOUGH_ARTICLES:
            self._enough.set()
        self._work.set()

    async def _run(self) -> None:
        flush_at = 0.0
        with fewer_collections():
            while not self._closing:
                await _wait(self._work, FLUSH_SECONDS)  # an idle exchange renews the lease on our claims
                if flush := time.monotonic() >= flush_at:
                    flush_at = time.monotonic() + FLUSH_SECONDS
                judged = await self._exchange(flush)
                if judged:
                    await _wait(self._enough, min(judged * PAUSE_PER_ARTICLE, LONGEST_PAUSE))
        await self._exchange(flush=True)

    async def _exchange(self, flush: bool) -> int:
        await self._sieve.revive()
        # Taken before the flush, which vouches for nothing confirmed after it began.
        confirmed, self._confirmed = self._confirmed, []
        released, self._released = self._released, []
        self._work.clear()
        durable = flush and await self._flush()
        batch = self._next_batch()
        current = self._sieve.deaths
        verdicts = await self._sieve.call(
            worker.exchange,
            [claim.number for claim in confirmed if claim.worker == current],
            [claim.number for claim in released if claim.worker == current],
            durable,
            [question.article for question in batch],
            [position for position, question in enumerate(batch) if self._is_overdue(question)],
        )
        verdicts = verdicts or [_unchecked(question.article) for question in batch]
        for question, verdict in zip(batch, verdicts, strict=True):
            self._answer(question, verdict, None if verdict.claim is None else Claim(verdict.claim, current))
        return len(batch)

    def _next_batch(self) -> list[_Question]:
        batch: list[_Question] = []
        characters = 0
        while self._queue and len(batch) < BATCH_ARTICLES and characters < BATCH_CHARACTERS:
            batch.append(self._queue.popleft())
            characters += len(text_of(batch[-1].article.text))
        if len(self._queue) < ENOUGH_ARTICLES:
            self._enough.clear()
        if self._queue:
            self._work.set()
        return batch

    def _is_overdue(self, question: _Question) -> bool:
        since = question.waiting_since
        return since is not None and time.monotonic() - since >= self._claim_wait

    def _answer(self, question: _Question, verdict: Verdict, claim: Claim | None) -> None:
        if question.answer.cancelled():
            if claim:
                self.settle(claim, delivered=False)
        elif verdict.reason is Reason.WAITING:
            self._ask_later(question)
        else:
            question.answer.set_result((verdict, claim))

    def _ask_later(self, question: _Question) -> None:
        """Ask less and less often, since each time costs as much as a new article."""
        if question.waiting_since is None:
            question.waiting_since = time.monotonic()
            self._stats.inc_value("sieve/waited")
        delay = min(SHORTEST_RETRY + (time.monotonic() - question.waiting_since) / 2, LONGEST_RETRY)
        asyncio.get_running_loop().call_later(delay, self._ask, question)


async def _wait(event: asyncio.Event, seconds: float) -> None:
    if not event.is_set():
        with suppress(asyncio.TimeoutError):
            await asyncio.wait_for(event.wait(), seconds)


def _unchecked(article: Article) -> Verdict:
    return Verdict(keep=True, reason=Reason.STORE_FAILED, url=article.url, title=article.title)
