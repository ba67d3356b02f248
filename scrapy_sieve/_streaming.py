"""Cuts a stream of articles into batches, prepares them on several cores, and hands them over in order."""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from . import _workers as workers
from .article import Article
from .config import Config

T = TypeVar("T")

BATCH_ARTICLES = 1024
BATCH_CHARACTERS = 700_000
_FIRST_BATCH_CHARACTERS = 200_000
_DONE_WHILE_WORKERS_START = 4  # batches
_QUEUED_PER_WORKER = 3
_MOST_WORKERS = 3  # more would only wait for the one process that judges

_preparers: list[Any] = []  # in a worker, the one that it has made


def batches(articles: Iterable[Article]) -> Iterator[list[Article]]:
    """Cut articles into batches. They start small, for early verdicts, and grow to spread numpy's costs."""
    batch: list[Article] = []
    size, most = 0, _FIRST_BATCH_CHARACTERS
    for article in articles:
        batch.append(article)
        size += text_length(article.text)
        if len(batch) == BATCH_ARTICLES or size >= most:
            yield batch
            batch, size, most = [], 0, min(BATCH_CHARACTERS, most * 4 // 3)
    if batch:
        yield batch


def text_length(text: object) -> int:
    """Count the characters in a string or in paragraphs. Anything else has none."""
    if isinstance(text, str):
        return len(text)
    return sum(len(part) for part in text if isinstance(part, str)) if isinstance(text, list | tuple) else 0


def prepared(
    batches: Iterable[list[Article]], prepare: Callable[[list[Article]], T], config: Config
) -> Iterator[tuple[list[Article], T]]:
    """Yield each batch with what `prepare` makes of it. A long stream is prepared in workers too.

    A worker makes its own preparer, as `type(prepare)(config)`.
    """
    batches = iter(batches)
    head = list(islice(batches, 0 if config.workers == 0 else _DONE_WHILE_WORKERS_START + 1))
    is_long = len(head) > _DONE_WHILE_WORKERS_START
    count = workers.worker_count(config.workers, most=_MOST_WORKERS, caller_helps=True) if is_long else 0
    if not count:
        yield from ((batch, prepare(batch)) for batch in chain(head, batches))
        return
    with closing(_PreparingPool(count, type(prepare), config)) as pool:
        # With each batch stands a worker's job, or else the result if this process has it already.
        queue: deque[tuple[list[Article], Future[Path] | None, T | None]] = deque()
        queue.extend((batch, None, None) for batch in head[:-1])
        batches, most = chain(head[-1:], batches), count * _QUEUED_PER_WORKER
        while True:
            pending = [job is not None and not job.done() for _, job, _ in queue]
            if sum(pending) < most and len(queue) < 3 * most and (batch := next(batches, None)):
                queue.append((batch, pool.send(batch), None))
            elif not queue:
                return
            elif pending[0] and len(queue) < 2 * most and (batch := next(batches, None)):
                queue.append((batch, None, prepare(batch)))  # better than waiting
            else:
                batch, job, result = queue.popleft()
                yield batch, (pool.receive(job) if job else result) or prepare(batch)


class _PreparingPool:
    """Workers that prepare batches. Results come back in files, since a pipe would wake us for each 64 KB."""

    def __init__(self, count: int, kind: type, config: Config) -> None:
        self._kind, self._config, self._sent = kind, config, 0
        self._folder = TemporaryDirectory(prefix="scrapy-sieve-", ignore_cleanup_errors=True)
        self._workers = workers.Workers(count)

    def send(self, batch: list[Article]) -> Future[Path]:
        self._sent += 1
        path = Path(self._folder.name, str(self._sent))
        return self._workers.submit(_prepare_into, path, self._kind, self._config, batch)

    def receive(self, job: Future[Path]) -> Any:
        """Return a job's result, or None if its worker is dead, is stuck or could not be sent an article."""
        if not wait([job], workers.PATIENCE_SECONDS).done:
            self._workers.kill(job)
            return None
        if job.exception():
            return None
        result = pickle.loads(job.result().read_bytes())
        job.result().unlink()
        return result

    def close(self) -> None:
        self._workers.close()
        self._folder.cleanup()


def _prepare_into(path: Path, kind: type, config: Config, batch: list[Article]) -> Path:
    if not _preparers:
        _preparers.append(kind(config))
    path.write_bytes(pickle.dumps(_preparers[0](batch), pickle.HIGHEST_PROTOCOL))
    return path
