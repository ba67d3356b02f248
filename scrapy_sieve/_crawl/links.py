"""Gathers a callback's requests, so that the sieve is asked about them all at once."""

from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from scrapy import Request

HELD_REQUESTS = 1000


async def filter_requests(
    outputs: AsyncIterator[Any], choose: Callable[[list[Request]], Awaitable[list[Request]]]
) -> AsyncIterator[Any]:
    """Yield the items as they come, and then the requests that `choose` returns."""
    held: list[Request] = []
    try:
        async for output in outputs:
            if not isinstance(output, Request):
                yield output
                continue
            held.append(output)
            if len(held) == HELD_REQUESTS:
                for request in await choose(held):
                    yield request
                held = []
    except Exception:  # the links that a callback yielded before it failed still count
        for request in await choose(held) if held else ():
            yield request
        raise
    for request in await choose(held) if held else ():
        yield request
