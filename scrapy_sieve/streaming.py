"""Prepares a long stream of batches on several cores, and hands them over in order."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from functools import cache
from itertools import chain, islice

from . import workers
from .article import Article
from .config import Config
from .preparing import Prepared, Preparer

_WORTH_A_WORKER = 4  # batches; fewer are done before a worker has started
_QUEUED_PER_WORKER = 3
_MOST_WORKERS = 3  # more would only wait for the one process that judges

Work = tuple[list[Article], Prepared]


def prepared(batches: Iterable[list[Article]], prepare: Preparer, config: Config) -> Iterator[Work]:
    count = min(_MOST_WORKERS, workers.free_cores() - 1) if config.workers is None else config.workers
    batches = iter(batches)
    head = list(islice(batches, _WORTH_A_WORKER if count else 0))
    if count and len(head) == _WORTH_A_WORKER:
        return _in_workers(chain(head, batches), prepare, config, count)
    return ((batch, prepare(batch)) for batch in chain(head, batches))


def _in_workers(
    batches: Iterator[list[Article]], prepare: Preparer, config: Config, count: int
) -> Iterator[Work]:
    """Rather than wait for a worker, this process prepares a later batch itself."""
    most = count * _QUEUED_PER_WORKER
    queue: deque[tuple[list[Article], Future[Prepared] | Prepared]] = deque()
    with workers.pool(count) as executor:
        started = executor.submit(_prepare, config, [])
        while not started.done() and (batch := next(batches, None)):
            yield batch, prepare(batch)
        while True:
            sent = sum(isinstance(result, Future) and not result.done() for _, result in queue)
            if sent < most and len(queue) < 3 * most and (batch := next(batches, None)):
                queue.append((batch, _submit(executor, config, batch) or prepare(batch)))
            elif not queue:
                return
            elif not _is_ready(queue[0][1]) and len(queue) < 2 * most and (batch := next(batches, None)):
                queue.append((batch, prepare(batch)))
            else:
                batch, result = queue.popleft()
                if isinstance(result, Future):
                    # If the worker died, or an article could not be sent to it, nothing is lost.
                    result = prepare(batch) if result.exception() else result.result()
                yield batch, result


def _submit(executor: Executor, config: Config, batch: list[Article]) -> Future[Prepared] | None:
    try:
        return executor.submit(_prepare, config, batch)
    except BrokenExecutor:
        return None


def _is_ready(result: Future[Prepared] | Prepared) -> bool:
    return not isinstance(result, Future) or result.done()


def _prepare(config: Config, batch: list[Article]) -> Prepared:
    return _preparer(config)(batch)


_preparer = cache(Preparer)
