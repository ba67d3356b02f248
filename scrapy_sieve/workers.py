"""Worker processes that start clean, never run the user's script again, and die with their parent."""

import gc
import os
import signal
import threading
import time
from concurrent.futures import Executor

# Batches make many short-lived objects and next to no cycles, so collections can be rare.
YOUNG_OBJECTS = 25_000


def free_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def pool(count: int) -> Executor:
    from loky import ProcessPoolExecutor

    # loky would take a store's file map for a leak, and replace the worker that holds it.
    environment = {"OPENBLAS_NUM_THREADS": "1", "LOKY_MAX_MEMORY_LEAK_SIZE": str(1 << 60)}
    executor: Executor = ProcessPoolExecutor(
        count, initializer=_follow, initargs=(os.getpid(),), env=environment
    )
    return executor


def _follow(parent: int) -> None:
    # Ctrl-C reaches the whole process group, but it is the parent that decides how to stop.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)

    gc.set_threshold(YOUNG_OBJECTS)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def still_working() -> None:
    """Tell the crawl that waits for this job that it is long, and not stuck."""
