"""Gathers articles into batches for the sieve, and tells it what became of earlier ones."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from scrapy.crawler import Crawler

from .. import _workers as workers
from .._stores.runs import ClaimWait
from .._streaming import batches
from ..article import Article
from ..config import Config
from ..verdict import Reason, Verdict
from . import remote
from .internals import is_stopping

QUEUE_ARTICLES = 1024
# A batch costs far less per article than single calls. The pause that lets one gather grows with the
# traffic, so that an article on its own hardly waits.
PAUSE_PER_ARTICLE = 0.003
LONGEST_PAUSE = 0.08
ENOUGH_ARTICLES = 64
FLUSH_SECONDS = 1.0


class BatchingPipeline:
    """What the middleware knows of the pipeline."""

    batcher: "Batcher"


@dataclass
class _Question:
    article: Article
    answer: "asyncio.Future[Verdict]"
    may_wait: bool
    wait: ClaimWait | None = None


class Batcher:
    """The one task that talks to the sieve about articles, so that they are judged in order."""

    def __init__(self, crawler: Crawler, config: Config) -> None:
        assert crawler.stats
        self._stats = crawler.stats
        self._is_stopping = partial(is_stopping, crawler)
        self._sieve = remote.RemoteSieve(config, crawler.stats, self._is_stopping)
        self._claim_wait = config.claim_wait
        self._queue: deque[_Question] = deque()
        self._unanswered = 0
        self._pending: set[int] = set()
        self._confirmed: list[int] = []
        self._released: list[int] = []
        self._failures_mended = 0
        self._last_responses: set[str | None] = set()
        self._work = asyncio.Event()
        self._enough = asyncio.Event()
        self._progress = asyncio.Event()
        self._closing = False
        self._waits_end_at = float("inf")

    async def open(self, flush: Callable[[], Awaitable[bool]]) -> None:
        """`flush` writes out what it can, and says if everything delivered so far is now safe."""
        self._flush = flush
        await self._sieve.open()
        self._task = asyncio.create_task(self._run())

    def ask(self, article: Article, *, may_wait: bool = True) -> "asyncio.Future[Verdict]":
        """The verdict, whose `claim` must be settled. Only without `may_wait` can it be WAITING."""
        question = _Question(article, asyncio.get_running_loop().create_future(), may_wait)
        question.answer.add_done_callback(self._count_answer)
        self._unanswered += 1
        self._queue_up(question)
        return question.answer

    async def rate(self, texts: list[str]) -> list[float] | None:
        """The relevance of each text, from 0 to 1, without learning from it. None on a failure."""
        return await self._sieve.call(remote.rate, texts)

    async def room(self, most: int = QUEUE_ARTICLES) -> None:
        """Return once no more than this many articles await a verdict."""
        while self._unanswered > most:
            self._progress.clear()
            await self._progress.wait()

    async def drain(self) -> None:
        await _hand_over()
        while self._unanswered:
            await self.room(most=0)
            await _hand_over()

    def settle(self, claim: int, delivered: bool) -> None:
        self._pending.discard(claim)
        (self._confirmed if delivered else self._released).append(claim)
        self._work.set()

    async def close(self) -> None:
        self._closing = True
        self._enough.set()
        self._work.set()
        try:
            await self._task
        finally:
            await self._sieve.close()

    def _count_answer(self, answer: "asyncio.Future[Verdict]") -> None:
        self._unanswered -= 1
        self._progress.set()

    def _queue_up(self, question: _Question) -> None:
        self._queue.append(question)
        # A response that comes back for more is held by CONCURRENT_ITEMS, and a pause would gather nothing.
        is_held = not question.wait and question.article.response in self._last_responses
        if is_held or len(self._queue) >= ENOUGH_ARTICLES:
            self._enough.set()
        self._work.set()

    async def _run(self) -> None:
        flush_at = 0.0
        while not self._closing:
            await _wait(self._work, FLUSH_SECONDS)  # an idle exchange renews the lease on our claims
            if flush := time.monotonic() >= flush_at:
                flush_at = time.monotonic() + FLUSH_SECONDS
            if judged := await self._exchange(flush):
                await _wait(self._enough, min(judged * PAUSE_PER_ARTICLE, LONGEST_PAUSE))
        await self._exchange(flush=True)

    async def _exchange(self, flush: bool) -> int:
        """Returns how many articles the sieve judged."""
        # Taken before the flush, which vouches for nothing confirmed after it began.
        confirmed, released, pending = self._confirmed[:], self._released[:], set(self._pending)
        self._work.clear()
        durable = flush and await self._flush()
        batch = self._next_batch()
        articles = [question.article for question in batch]
        overdue = [number for number, question in enumerate(batch) if self._is_overdue(question)]
        for _ in range(2):  # a dead worker's successor gets the batch
            failures = self._sieve.failures
            in_doubt = pending if failures != self._failures_mended else None
            verdicts = await self._sieve.call(
                remote.exchange, confirmed, released, in_doubt, durable, articles, overdue
            )
            if verdicts is not None:
                self._failures_mended = failures
                del self._confirmed[: len(confirmed)], self._released[: len(released)]
                break
        for question, verdict in zip(batch, verdicts or map(_unchecked, articles), strict=True):
            self._answer(question, verdict)
        return len(verdicts or ())

    def _next_batch(self) -> list[_Question]:
        articles = next(batches(question.article for question in self._queue), [])
        batch = [self._queue.popleft() for _ in articles]
        self._last_responses = {article.response for article in articles} - {None}
        if len(self._queue) < ENOUGH_ARTICLES:
            self._enough.clear()
        if self._queue:
            self._work.set()
        return batch

    def _is_overdue(self, question: _Question) -> bool:
        """Scrapy cannot stop while an item waits, so then the wait is cut short."""
        if question.wait and self._is_stopping():
            self._waits_end_at = min(self._waits_end_at, time.monotonic() + workers.PATIENCE_SECONDS)
        return question.wait is not None and (question.wait.is_over or time.monotonic() >= self._waits_end_at)

    def _answer(self, question: _Question, verdict: Verdict) -> None:
        if question.answer.cancelled():
            if verdict.claim is not None:
                self.settle(verdict.claim, delivered=False)
        elif verdict.reason is Reason.WAITING and question.may_wait:
            if not question.wait:
                question.wait = ClaimWait(self._claim_wait)
                self._stats.inc_value("sieve/waited")
            asyncio.get_running_loop().call_later(question.wait.pause(), self._queue_up, question)
        else:
            if verdict.claim is not None:
                self._pending.add(verdict.claim)
            question.answer.set_result(verdict)


async def _hand_over() -> None:
    """Some turns of the event loop, for Scrapy to bring an item that it took, or deliver one that passed."""
    for _ in range(10):
        await asyncio.sleep(0.001)


async def _wait(event: asyncio.Event, seconds: float) -> None:
    if not event.is_set():
        with suppress(asyncio.TimeoutError):
            await asyncio.wait_for(event.wait(), seconds)


def _unchecked(article: Article) -> Verdict:
    return Verdict(keep=True, reason=Reason.STORE_FAILED, url=article.url, title=article.title)
