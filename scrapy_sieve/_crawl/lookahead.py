"""Keeps batches whole where a low CONCURRENT_ITEMS brings a callback's items to the pipeline one by one."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from typing import Any

from ..article import Article
from ..config import Config
from ..verdict import Reason, Verdict
from .batcher import Batcher
from .items import article_of
from .origin import Origin

FEW_ITEMS = 16
"""From this CONCURRENT_ITEMS on, batches gather by themselves."""
WINDOW = 128
HOLD_SECONDS = 2.0
_END = object()


class Lookahead:
    """Asks about the articles of one response before they reach the pipeline, which finds the answers here.

    Other responses' copies wait on the claims that this makes. So it gives them up, and looks ahead no
    more, if an item comes changed, comes late, or has to wait itself.
    """

    def __init__(self, batcher: Batcher, config: Config) -> None:
        self._batcher, self._config = batcher, config
        self._asked: deque[tuple[Article, asyncio.Future[Verdict]]] = deque()
        self._is_on = True

    async def read(self, outputs: AsyncIterator[Any], origin: Origin) -> AsyncIterator[Any]:
        """The same outputs. None is held back for the sake of one that the callback has yet to give."""
        origin.judge = self._judge
        ready: asyncio.Queue[Any] = asyncio.Queue(WINDOW)
        pumping = asyncio.create_task(_pump(outputs, ready))
        try:
            while True:
                window = [await ready.get(), *(ready.get_nowait() for _ in range(ready.qsize()))]
                for output in window if self._is_on else ():
                    if article := article_of(output, self._config):
                        self._ask(origin.complete(article))
                for output in window:
                    if output is _END:
                        await pumping  # raises what the callback raised
                        return
                    yield output
        finally:
            pumping.cancel()

    def _ask(self, article: Article) -> None:
        answer = self._batcher.ask(article, may_wait=False)
        self._asked.append((article, answer))
        loop = asyncio.get_running_loop()
        answer.add_done_callback(lambda _: loop.call_later(HOLD_SECONDS, self._expire, answer))

    async def _judge(self, article: Article) -> Verdict:
        if self._asked and self._asked[0][0] == article:
            verdict = await self._asked.popleft()[1]
            if verdict.reason is Reason.WAITING:  # most likely for an item that has gone through since
                verdict = await self._batcher.ask(article, may_wait=False)
            if verdict.reason is not Reason.WAITING:
                return verdict
        self._give_up()
        return await self._batcher.ask(article)

    def _expire(self, answer: "asyncio.Future[Verdict]") -> None:
        if self._asked and self._asked[0][1] is answer:
            self._give_up()

    def _give_up(self) -> None:
        self._is_on = False
        while self._asked:
            _, answer = self._asked.pop()
            if not answer.cancel() and (claim := answer.result().claim) is not None:
                self._batcher.settle(claim, delivered=False)


async def _pump(outputs: AsyncIterator[Any], ready: "asyncio.Queue[Any]") -> None:
    try:
        async for output in outputs:
            await ready.put(output)
    except Exception:
        await ready.put(_END)
        raise
    await ready.put(_END)
