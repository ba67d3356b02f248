"""Prepares a long stream of batches on several cores, and hands them over in order."""

import pickle
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from functools import cache
from itertools import chain, count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from . import workers
from .article import Article
from .config import Config
from .preparing import Prepared, Preparer

_DONE_WHILE_WORKERS_START = 4  # batches
_QUEUED_PER_WORKER = 3
_MOST_WORKERS = 3  # more would only wait for the one process that judges

Work = tuple[list[Article], Prepared]
# None leaves a batch to this process, as when a worker has died or an article cannot be sent to it.
_Result = Future[Path] | Prepared | None


def prepared(batches: Iterable[list[Article]], prepare: Preparer, config: Config) -> Iterator[Work]:
    helpers = min(_MOST_WORKERS, workers.free_cores() - 1) if config.workers is None else config.workers
    batches = iter(batches)
    head = list(islice(batches, _DONE_WHILE_WORKERS_START + 1 if helpers else 0))
    if len(head) <= _DONE_WHILE_WORKERS_START:
        yield from ((batch, prepare(batch)) for batch in chain(head, batches))
        return
    with TemporaryDirectory(prefix="scrapy-sieve-") as folder, workers.pool(helpers) as executor:
        crew = _Crew(executor, config, Path(folder))
        queue: deque[tuple[list[Article], _Result]] = deque((batch, None) for batch in head[:-1])
        batches, most = chain(head[-1:], batches), helpers * _QUEUED_PER_WORKER
        while True:
            sent = sum(_is_pending(result) for _, result in queue)
            if sent < most and len(queue) < 3 * most and (batch := next(batches, None)):
                queue.append((batch, crew.send(batch)))
            elif not queue:
                return
            elif _is_pending(queue[0][1]) and len(queue) < 2 * most and (batch := next(batches, None)):
                queue.append((batch, prepare(batch)))  # better than waiting
            else:
                batch, result = queue.popleft()
                yield (
                    batch,
                    (crew.receive(result) if isinstance(result, Future) else result) or prepare(batch),
                )


def _is_pending(result: _Result) -> bool:
    return isinstance(result, Future) and not result.done()


class _Crew:
    """Results come back in files: through a pipe, each 64 KB would interrupt the process that judges."""

    def __init__(self, executor: Executor, config: Config, folder: Path) -> None:
        self._executor, self._config = executor, config
        self._paths = (folder / str(number) for number in count())

    def send(self, batch: list[Article]) -> Future[Path] | None:
        try:
            return self._executor.submit(_prepare_into, next(self._paths), self._config, batch)
        except BrokenExecutor:
            return None

    def receive(self, sent: Future[Path]) -> Prepared | None:
        if sent.exception():
            return None
        result: Prepared = pickle.loads(sent.result().read_bytes())
        sent.result().unlink()
        return result


def _prepare_into(path: Path, config: Config, batch: list[Article]) -> Path:
    path.write_bytes(pickle.dumps(_preparer(config)(batch), pickle.HIGHEST_PROTOCOL))
    return path


_preparer = cache(Preparer)
