"""The worker's side of a crawl: it holds the open sieve. Nothing here imports Scrapy."""

import gc
import logging
from collections.abc import Callable
from logging.handlers import QueueHandler
from os import getpid
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, TypeVar

from ..article import Article
from ..config import Config
from ..verdict import Verdict

if TYPE_CHECKING:
    from ..sieve import Sieve

T = TypeVar("T")

# By key, because worker threads of several crawls share this module.
_sieves: dict[str, "Sieve"] = {}
_records: SimpleQueue[logging.LogRecord] = SimpleQueue()


def start(key: str, config: Config, crawl_pid: int) -> None:
    from ..sieve import Sieve

    own_process = getpid() != crawl_pid
    if own_process:
        logger = logging.getLogger("scrapy_sieve")
        logger.handlers = [QueueHandler(_records)]
        logger.setLevel(logging.DEBUG)
        logger.propagate = False
    _sieves[key] = Sieve(config)
    if own_process:
        gc.freeze()  # loky collects garbage every second, and at exit


def call(key: str, job: Callable[..., T], *arguments: Any) -> tuple[T, list[logging.LogRecord]]:
    """Run `job(sieve, *arguments)`, and hand back what was logged since the last call."""
    result = job(_sieves[key], *arguments)
    return result, [_records.get() for _ in range(_records.qsize())]


def exchange(
    sieve: "Sieve",
    confirmed: list[int],
    released: list[int],
    durable: bool,
    articles: list[Article],
    overdue: list[int],
) -> list[Verdict]:
    """Settle first, so that the new articles meet no claim whose fate is already known."""
    sieve.settle(confirmed, released, durable)
    return sieve.claim(articles, overdue) if articles else []


def rate(sieve: "Sieve", texts: list[str]) -> list[float]:
    return sieve.rate(texts)


def stop(key: str) -> None:
    _sieves.pop(key).close()
