"""Sends articles to the sieve in batches, together with the outcome of earlier articles' claims."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler

from .. import _workers as workers
from .._stores.claims import ClaimWait
from .._streaming import batches
from ..article import Article
from ..config import Config
from ..verdict import Reason, Verdict
from . import remote
from .internals import is_stopping

QUEUE_ARTICLES = 1024
# A batch costs far less per article than single calls. The pause in which one gathers grows with the
# traffic, so that an article on its own hardly waits.
PAUSE_PER_ARTICLE = 0.003
LONGEST_PAUSE = 0.02
FULL_BATCH = 64
FLUSH_SECONDS = 1.0


@dataclass(slots=True)
class _QueuedArticle:
    article: Article
    verdict: "asyncio.Future[Verdict]"
    wait: ClaimWait | None = None
    """Set once it has to wait for the delivery of an article that it copies."""


class Batcher:
    """Queues articles for one background task, which has them judged in order of arrival."""

    def __init__(self, crawler: Crawler, config: Config) -> None:
        assert crawler.stats
        self._stats = crawler.stats
        self._is_stopping = partial(is_stopping, crawler)
        self._sieve = remote.RemoteSieve(config, crawler.stats, self._is_stopping)
        self._claim_wait = config.claim_wait
        self._queue: deque[_QueuedArticle] = deque()
        self._unjudged = 0
        self._open_claims: set[int] = set()
        self._confirmed: list[int] = []
        self._released: list[int] = []
        self._index_pages: list[str] = []
        self._failures_handled = 0
        self._last_responses: set[str | None] = set()
        self._has_work = asyncio.Event()
        self._batch_ready = asyncio.Event()
        self._progress = asyncio.Event()
        self._closing = False
        self._waits_end_at = float("inf")

    async def open(self, flush: Callable[[], Awaitable[bool]]) -> None:
        """Start the sieve. `flush` must write out the feeds, and say if all delivered items are now safe."""
        self._flush = flush
        await self._sieve.open()
        self._task = asyncio.create_task(self._run())

    async def judge(self, article: Article) -> Verdict:
        """Return the article's verdict, which is never WAITING. The caller must settle its `claim`."""
        queued = _QueuedArticle(article, asyncio.get_running_loop().create_future())
        self._enqueue(queued)
        self._unjudged += 1
        try:
            return await queued.verdict
        finally:
            self._unjudged -= 1
            self._progress.set()

    def settle(self, claim: int, delivered: bool) -> None:
        """Note whether a claimed article was delivered. The sieve is told with the next batch."""
        self._open_claims.discard(claim)
        (self._confirmed if delivered else self._released).append(claim)
        self._has_work.set()

    def always_fetch(self, url: str) -> None:
        """Note that SIEVE_SKIP_KNOWN must never skip this page. The sieve is told with the next batch."""
        self._index_pages.append(url)

    async def rate(self, texts: list[str]) -> list[float]:
        """Return each text's relevance from 0 to 1, or an empty list if the sieve fails."""
        return (texts and await self._sieve.call(remote.rate, texts)) or []

    async def known(self, urls: list[str]) -> list[bool]:
        """Tell for each URL whether its page may be skipped. Return an empty list if the sieve fails."""
        return (urls and await self._sieve.call(remote.known, urls)) or []

    async def throttle(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        """Yield a spider's start output, with its items no faster than they are judged.

        Scrapy limits the items in flight for each response, but not those from `start`.
        """
        has_items = False
        async for output in start:
            if not isinstance(output, Request):
                has_items = True
                await self._wait_for_backlog(QUEUE_ARTICLES)
            yield output
        if has_items:  # or Scrapy would notice only seconds later that the crawl is over
            await self.drain()

    async def drain(self) -> None:
        """Wait until every article has its verdict."""
        await _let_scrapy_run()
        while self._unjudged:
            await self._wait_for_backlog(0)
            await _let_scrapy_run()

    async def close(self) -> None:
        self._closing = True
        self._batch_ready.set()
        self._has_work.set()
        try:
            await self._task
        finally:
            await self._sieve.close()

    async def _wait_for_backlog(self, most: int) -> None:
        while self._unjudged > most:
            self._progress.clear()
            await self._progress.wait()

    def _enqueue(self, queued: _QueuedArticle) -> None:
        self._queue.append(queued)
        # If the last batch came from the same response, CONCURRENT_ITEMS is holding back that response's
        # other items, and a pause would gather nothing.
        is_limited = not queued.wait and queued.article.response in self._last_responses
        if is_limited or len(self._queue) >= FULL_BATCH:
            self._batch_ready.set()
        self._has_work.set()

    async def _run(self) -> None:
        flush_at = 0.0
        while not self._closing:
            await _wait(self._has_work, FLUSH_SECONDS)  # even an empty batch shows that this run is alive
            if flush := time.monotonic() >= flush_at:
                flush_at = time.monotonic() + FLUSH_SECONDS
            await self._send_batch(flush)
        await self._send_batch(flush=True)

    async def _send_batch(self, flush: bool) -> None:
        """Send the next batch, hand out its verdicts, and pause for another batch to gather."""
        # Copied before the flush, which does not cover items that are confirmed while it runs.
        confirmed, released, open_claims = self._confirmed[:], self._released[:], set(self._open_claims)
        self._has_work.clear()
        durable = flush and await self._flush()
        batch, index_pages = self._take_batch(), self._index_pages[:]
        articles = [queued.article for queued in batch]
        overdue = [number for number, queued in enumerate(batch) if self._is_overdue(queued)]
        for _ in range(2):  # if the worker dies, its replacement gets the batch
            failures = self._sieve.failures
            # After a failure the sieve may hold claims that we never heard of. It releases all but ours.
            ours = open_claims if failures != self._failures_handled else None
            verdicts = await self._sieve.call(
                remote.settle_and_judge, index_pages, confirmed, released, ours, durable, articles, overdue
            )
            if verdicts is not None:
                self._failures_handled = failures
                del self._confirmed[: len(confirmed)], self._released[: len(released)]
                del self._index_pages[: len(index_pages)]
                break
        resume_at = time.monotonic() + min(len(verdicts or ()) * PAUSE_PER_ARTICLE, LONGEST_PAUSE)
        for queued, verdict in zip(batch, verdicts or map(_unchecked, articles), strict=True):
            self._hand_out(queued, verdict)
            # If old responses are freed as new ones come, Python collects garbage half as often.
            if time.monotonic() < resume_at:
                await asyncio.sleep(0)
        await _wait(self._batch_ready, resume_at - time.monotonic())

    def _take_batch(self) -> list[_QueuedArticle]:
        articles = next(batches(queued.article for queued in self._queue), [])
        batch = [self._queue.popleft() for _ in articles]
        self._last_responses = {article.response for article in articles} - {None}
        if len(self._queue) < FULL_BATCH:
            self._batch_ready.clear()
        if self._queue:
            self._has_work.set()
        return batch

    def _is_overdue(self, queued: _QueuedArticle) -> bool:
        """Tell whether a copy has waited long enough. A stop cuts the wait short, as it blocks Scrapy."""
        if queued.wait and self._is_stopping():
            self._waits_end_at = min(self._waits_end_at, time.monotonic() + workers.PATIENCE_SECONDS)
        return queued.wait is not None and (queued.wait.is_over or time.monotonic() >= self._waits_end_at)

    def _hand_out(self, queued: _QueuedArticle, verdict: Verdict) -> None:
        """Give an article its verdict or, if it has to wait, queue it again after a pause."""
        if queued.verdict.cancelled():
            if verdict.claim is not None:
                self.settle(verdict.claim, delivered=False)
        elif verdict.reason is Reason.WAITING:
            if not queued.wait:
                queued.wait = ClaimWait(self._claim_wait)
                self._stats.inc_value("sieve/waited")
            asyncio.get_running_loop().call_later(queued.wait.pause(), self._enqueue, queued)
        else:
            if verdict.claim is not None:
                self._open_claims.add(verdict.claim)
            queued.verdict.set_result(verdict)


async def _let_scrapy_run() -> None:
    """Give Scrapy a few turns of the event loop, to bring us an item or to deliver one that has passed."""
    for _ in range(10):
        await asyncio.sleep(0.001)


async def _wait(event: asyncio.Event, seconds: float) -> None:
    if seconds > 0 and not event.is_set():
        with suppress(asyncio.TimeoutError):
            await asyncio.wait_for(event.wait(), seconds)


def _unchecked(article: Article) -> Verdict:
    return Verdict(keep=True, reason=Reason.STORE_FAILED, url=article.url, title=article.title)
