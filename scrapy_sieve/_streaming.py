"""Cuts a stream of articles into batches, prepares them on several cores, and hands them over in order."""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import closing
from itertools import chain, count, islice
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

_preparers: list[object] = []  # in a worker, its one


def batches(articles: Iterable[Article]) -> Iterator[list[Article]]:
    """Batches start small, so that first verdicts come soon, and grow to spread numpy's costs."""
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
    """The characters in a string or in paragraphs, and 0 for anything else."""
    if isinstance(text, str):
        return len(text)
    return sum(len(part) for part in text if isinstance(part, str)) if isinstance(text, list | tuple) else 0


def prepared(
    batches: Iterable[list[Article]], prepare: Callable[[list[Article]], T], config: Config
) -> Iterator[tuple[list[Article], T, "Crew | None"]]:
    """Each batch with what `prepare` makes of it, and the workers if there are any.

    A worker makes its own as `type(prepare)(config)`.
    """
    batches = iter(batches)
    head = list(islice(batches, 0 if config.workers == 0 else _DONE_WHILE_WORKERS_START + 1))
    is_long = len(head) > _DONE_WHILE_WORKERS_START
    helpers = workers.worker_count(config.workers, most=_MOST_WORKERS, caller_helps=True) if is_long else 0
    if not helpers:
        yield from ((batch, prepare(batch), None) for batch in chain(head, batches))
        return
    with closing(Crew(helpers, type(prepare), config)) as crew:
        # With each batch stands a worker's job, or else the result if this process has it already.
        queue: deque[tuple[list[Article], Future[Path] | None, T | None]] = deque()
        queue.extend((batch, None, None) for batch in head[:-1])
        batches, most = chain(head[-1:], batches), helpers * _QUEUED_PER_WORKER
        while True:
            pending = [job is not None and not job.done() for _, job, _ in queue]
            if sum(pending) < most and len(queue) < 3 * most and (batch := next(batches, None)):
                queue.append((batch, crew.send(batch), None))
            elif not queue:
                return
            elif pending[0] and len(queue) < 2 * most and (batch := next(batches, None)):
                queue.append((batch, None, prepare(batch)))  # better than waiting
            else:
                batch, job, result = queue.popleft()
                yield batch, (crew.receive(job) if job else result) or prepare(batch), crew


class Crew:
    """Results come back in files: through a pipe, each 64 KB would interrupt the process that judges."""

    def __init__(self, helpers: int, kind: type, config: Config) -> None:
        self.count, self._kind, self._config = helpers, kind, config
        self._folder = TemporaryDirectory(prefix="scrapy-sieve-", ignore_cleanup_errors=True)
        self._paths = (Path(self._folder.name, str(number)) for number in count())
        self._workers = workers.Workers(helpers)
        self._held: tuple[Future[Path], list[Article]] | None = None

    def send(self, batch: list[Article]) -> Future[Path]:
        """The latest batch is held back, so that a question, whose answer is wanted sooner, can go first."""
        self._release()
        job: Future[Path] = Future()
        self._held = job, batch
        return job

    def ask(self, questions: object) -> Future[Any]:
        """What the `answer` method of a worker's preparer says, which is little enough for the pipe."""
        job = self._workers.submit(_answer, self._kind, self._config, questions)
        self._release()
        return job

    def receive(self, job: Future[Path]) -> Any:
        """None leaves the batch to this process, as when a worker has died or cannot be sent an article."""
        if self._held and self._held[0] is job:
            self._release()
        if not wait([job], workers.PATIENCE_SECONDS).done:
            self._workers.kill()  # all, since the job may be waiting behind a question that is stuck
            return None
        if job.exception():
            return None
        result = pickle.loads(job.result().read_bytes())
        job.result().unlink()
        return result

    def close(self) -> None:
        self._workers.close()
        self._folder.cleanup()

    def _release(self) -> None:
        if self._held:
            (job, batch), self._held = self._held, None
            self._workers.start(job, _prepare_into, next(self._paths), self._kind, self._config, batch)


def _prepare_into(path: Path, kind: type, config: Config, batch: list[Article]) -> Path:
    path.write_bytes(pickle.dumps(_preparer(kind, config)(batch), pickle.HIGHEST_PROTOCOL))
    return path


def _answer(kind: type, config: Config, questions: object) -> object:
    return _preparer(kind, config).answer(questions)


def _preparer(kind: type, config: Config) -> Any:
    if not _preparers:
        _preparers.append(kind(config))
    return _preparers[0]
