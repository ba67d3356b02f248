import logging
import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from scrapy_sieve import Article, Config
from scrapy_sieve import _streaming as streaming
from scrapy_sieve import _workers as workers
from scrapy_sieve._workers import WorkerDiedError, Workers, worker_count
from tests.programs import isolated, running, until


@pytest.fixture
def crew():
    with closing(Workers(1)) as started:
        yield started


def test_death_fails_one_job_and_the_next_gets_a_new_process(crew):
    before, fatal, after = crew.submit(os.getpid), crew.submit(os._exit, 3), crew.submit(os.getpid)
    with pytest.raises(WorkerDiedError, match="status 3"):
        fatal.result(60)
    assert len({os.getpid(), before.result(), after.result(60)}) == 3


def test_errors_and_printing_leave_the_worker_usable(crew):
    pid = crew.submit(os.getpid).result(60)
    assert "ZeroDivisionError" in str(crew.submit(divmod, 1, 0).exception(60))
    assert crew.submit(len, lambda: "cannot be sent").exception(60)
    assert crew.submit(open, os.devnull).exception(60)
    assert crew.submit(os.write, 1, b"noise").result(60) == 5
    assert crew.submit(os.getpid).result(60) == pid


def test_log_lines_and_signs_of_life_reach_the_parent(crew, caplog):
    crew.submit(logging.getLogger("scrapy_sieve.job").warning, "%d to go", 7)
    crew.submit(workers.still_working).result(60)
    assert caplog.messages == ["7 to go"] and crew.signs_of_life == 1


def test_worker_leaves_ctrl_c_to_its_parent(crew):
    pid = crew.submit(os.getpid).result(60)
    os.kill(pid, signal.SIGINT)
    os.kill(pid, signal.SIGTERM)
    assert crew.submit(os.getpid).result(60) == pid


def test_busy_worker_dies_with_its_parent():
    parent = (
        "import os, time; from scrapy_sieve._workers import Workers; crew = Workers(1)\n"
        "pid = crew.submit(os.getpid).result(); crew.submit(time.sleep, 600); print(pid, flush=True); input()"
    )
    with running(parent) as process:
        status = Path(f"/proc/{int(process.first_line)}/status")
        if not status.exists():
            pytest.skip("this system has no /proc")

    def is_gone():
        try:
            return "zombie" in status.read_text()
        except OSError:
            return True

    until(is_gone)


@pytest.mark.parametrize(("cores", "alone", "helped"), [(1, 0, 0), (2, 2, 1), (64, 3, 3)])
def test_count_follows_the_cores_unless_it_is_set(monkeypatch, cores, alone, helped):
    monkeypatch.setattr(workers, "_usable_cores", lambda: cores)
    assert (worker_count(None, most=3), worker_count(None, most=3, caller_helps=True)) == (alone, helped)
    assert (worker_count(0, most=3), worker_count(5, most=3)) == (0, 5)


def test_quota_of_one_core_starts_no_worker():
    quota = "mount -t tmpfs none /sys/fs/cgroup && echo 100000 100000 >/sys/fs/cgroup/cpu.max"
    code = "from scrapy_sieve._workers import worker_count; print(worker_count(None, most=8))"
    command = [*isolated("--mount"), "sh", "-c", f'{quota} && exec "$@"', "sh", sys.executable, "-c", code]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "0\n"


class Measure:
    """Stands in for the preparer. In a worker, it dies or sticks where an article says so."""

    def __init__(self, config):
        self.pid = int(config.namespace)

    def __call__(self, batch):
        if os.getpid() != self.pid and batch[0].title:
            os._exit(1) if batch[0].title == "die" else time.sleep(600)
        return len(batch[0].text), os.getpid()


@pytest.mark.parametrize("fault", [None, "die", "stick"])
def test_stream_comes_out_whole_and_in_order_whatever_befalls_a_worker(monkeypatch, fault):
    if fault == "stick":
        monkeypatch.setattr(workers, "PATIENCE_SECONDS", 0.5)
    config = Config(workers=2, namespace=str(os.getpid()))
    batches = [[Article("x" * size, title=fault if size == 5 else None)] for size in range(1, 40)]
    results = list(streaming.prepared(batches, Measure(config), config))
    assert [(batch, size) for batch, (size, _) in results] == list(zip(batches, range(1, 40), strict=True))
    assert fault or len({pid for _, (_, pid) in results}) > 1
