"""Where work runs so that the reactor does not wait for it."""

import multiprocessing
from concurrent.futures import Executor, ThreadPoolExecutor

from .. import workers
from ..config import Config


def start_executor(config: Config, most: int | None = None) -> Executor:
    """Up to `most` processes, or one thread where processes are unwanted, impossible or of no use."""
    count = config.workers
    if count is None:
        cores = workers.free_cores()
        count = cores if cores > 1 else 0
    # A daemonic process, such as a Celery worker, may have no children.
    if count == 0 or multiprocessing.current_process().daemon:
        return ThreadPoolExecutor(1, thread_name_prefix="sieve")
    return workers.pool(min(count, most or count))
