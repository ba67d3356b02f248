"""Worker processes that start clean, never run the user's script again, and die with their parent.

A process pool will not do for a crawl. It needs /dev/shm, it breaks as a whole with one worker, a stuck
job keeps the program from ending, and nothing is heard from a job until it is over. Here each process
has two pipes of its own, and a thread in the parent that feeds it jobs.
"""

import gc
import logging
import math
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar, copy_context
from logging.handlers import QueueHandler
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any, TypeVar

from .errors import SieveError

T = TypeVar("T")

PATIENCE_SECONDS = 12.0
"""How long a worker may give no sign of life before work goes on without it."""
# Batches make many short-lived objects and next to no cycles, so in our own processes collections are rare.
YOUNG_OBJECTS = 25_000

_CGROUP = "/sys/fs/cgroup"
_QUOTA_FILES = ("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")  # in cgroups 2 and 1
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_sign_of_life: ContextVar[Callable[[], None]] = ContextVar("sign_of_life", default=lambda: None)


class WorkerDiedError(SieveError):
    """The process that ran a job ended before it answered."""


def worker_count(wanted: int | None, *, most: int, caller_helps: bool = False) -> int:
    """Return SIEVE_WORKERS, or else one for each core within the CPU quota, up to `most`."""
    if not sys.executable or getattr(sys, "frozen", False):  # there is no Python to start
        return 0
    if wanted is not None:
        return wanted
    cores = _usable_cores()
    return min(most, cores - caller_helps) if cores > 1 else 0


def _usable_cores() -> int:
    """Count the cores that this process may run on, or fewer if a container's CPU quota allows fewer."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for files in _QUOTA_FILES:
        with suppress(OSError, ValueError):  # no such cgroup, or its quota is "max"
            quota, period = map(
                int, " ".join(Path(_CGROUP, name).read_text("ascii") for name in files).split()
            )
            return min(cores, math.ceil(quota / period)) if quota > 0 else cores
    return cores


def still_working() -> None:
    """Tell whoever waits for this job that it is long, and not stuck."""
    _sign_of_life.get()()


class Workers:
    """Runs jobs in order of arrival, in `count` processes, or with 0 in one thread.

    A process starts with its first job. If it dies only that job fails, and the next one starts another.
    """

    def __init__(self, count: int) -> None:
        self.in_processes = count > 0
        self.signs_of_life = 0
        self._jobs: SimpleQueue[tuple[Future[Any], Any] | None] = SimpleQueue()
        self._processes: set[subprocess.Popen[bytes]] = set()
        self._running: dict[Future[Any], subprocess.Popen[bytes]] = {}
        self._closed = False
        for _ in range(count or 1):
            threading.Thread(
                target=copy_context().run, args=[self._run_jobs], name="sieve", daemon=True
            ).start()

    def submit(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        job: Future[T] = Future()
        if self._closed:
            job.set_exception(WorkerDiedError("the workers were closed"))
        else:
            self._jobs.put((job, (function, arguments)))
        return job

    def kill(self, job: Future[Any] | None = None) -> None:
        """End the process that runs this job, or all of them. A thread cannot be ended."""
        for process in [self._running.get(job)] if job else list(self._processes):
            if process:
                process.kill()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(1)

    def close(self) -> None:
        """Stop the workers. Jobs that are not done by now fail."""
        self._closed = True
        self._jobs.put(None)
        self.kill()

    def _run_jobs(self) -> None:
        _sign_of_life.set(self._count_sign)
        process = None
        while queued := self._jobs.get():
            job, (function, arguments) = queued
            if not job.set_running_or_notify_cancel():
                continue
            try:
                if self._closed:
                    raise WorkerDiedError("the workers were closed")
                if self.in_processes:
                    process = self._running[job] = self._restarted_if_dead(process)
                    job.set_result(self._ask(process, (function, arguments)))
                else:
                    job.set_result(function(*arguments))
            except BaseException as error:
                job.set_exception(error)
            self._running.pop(job, None)
        self._jobs.put(None)  # for the next thread
        self._reap(process)

    def _restarted_if_dead(self, process: "subprocess.Popen[bytes] | None") -> "subprocess.Popen[bytes]":
        if process and process.poll() is None:
            return process
        self._reap(process)
        process = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
        )
        self._processes.add(process)
        return process

    def _reap(self, process: "subprocess.Popen[bytes] | None") -> None:
        if process:
            self._processes.discard(process)
            with suppress(OSError), process:
                process.kill()

    def _ask(self, process: "subprocess.Popen[bytes]", question: object) -> Any:
        assert process.stdin and process.stdout
        try:
            _send(process.stdin, question)
            while (reply := pickle.loads(pickle.load(process.stdout)))[0] == "progress":
                self._handle_progress(reply[1])
        except (EOFError, OSError, pickle.UnpicklingError):
            process.kill()
            raise WorkerDiedError(f"a worker process ended with status {process.wait()}") from None
        if reply[0] == "error":
            raise reply[1]
        return reply[1]

    def _handle_progress(self, record: logging.LogRecord | None) -> None:
        if record is None:
            self._count_sign()
        elif (logger := logging.getLogger(record.name)).isEnabledFor(record.levelno):
            logger.handle(record)

    def _count_sign(self) -> None:
        self.signs_of_life += 1


def _send(pipe: IO[bytes], message: object) -> None:
    """Write a message, pickled twice so that one that cannot be loaded leaves the pipe in step."""
    pickle.dump(pickle.dumps(message, pickle.HIGHEST_PROTOCOL), pipe)
    pipe.flush()


def serve() -> None:
    """Run jobs from standard input until the parent closes it. This is a worker process's main function."""
    # Ctrl-C reaches the whole process group, but it is the parent that decides how to stop.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    gc.set_threshold(YOUNG_OBJECTS)
    incoming, outgoing = _private_pipes()
    sending = threading.Lock()
    questions: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                questions.put(pickle.load(incoming))
        finally:
            os._exit(0)  # the pipe ends with the parent, on any system, even if a job is stuck

    def say(kind: str, content: object) -> None:
        with sending, suppress(BrokenPipeError):
            _send(outgoing, (kind, content))

    class Relay(QueueHandler):
        def enqueue(self, record: logging.LogRecord) -> None:
            say("progress", record)

    logger = logging.getLogger("scrapy_sieve")
    logger.handlers, logger.propagate = [Relay(SimpleQueue())], False
    logger.setLevel(logging.DEBUG)
    _sign_of_life.set(lambda: say("progress", None))
    threading.Thread(target=listen, daemon=True).start()
    while True:
        try:
            function, arguments = pickle.loads(questions.get())
            say("result", function(*arguments))
        except SieveError as error:
            say("error", error)
        except Exception:
            say("error", RuntimeError(f"a job failed in a worker:\n{traceback.format_exc()}"))


def _private_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Return standard input and output, moved to where no library reads or prints."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    return pipes
