import os
import selectors
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest


def installed(name):
    """The path of a program that a test needs. Only outside CI may it be missing."""
    if path := shutil.which(name):
        return path
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


def isolated(*options):
    """The start of a command that runs in namespaces of its own, as in a container, where that is allowed."""
    command = ["unshare", "--map-root-user", *options]
    if not shutil.which("unshare") or subprocess.run([*command, "true"], capture_output=True).returncode:
        pytest.skip("this system does not let the tests make namespaces")
    return command


@contextmanager
def running(code, *arguments, prefix=()):
    """A Python process, from when it prints its first line until the block ends, when it is killed."""
    command = [*prefix, sys.executable, "-c", code, *map(str, arguments)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            with selectors.DefaultSelector() as selector:
                selector.register(process.stdout, selectors.EVENT_READ)
                assert selector.select(120), "the process printed nothing"
            process.first_line = process.stdout.readline()
            assert process.first_line
            yield process
        finally:
            process.kill()


def stuck_writer(store):
    """A process of ours that stays in the middle of a write to LMDB, as a suspended crawl may."""
    code = "import sys; from scrapy_sieve._stores import open_store"
    writing = "open_store(sys.argv[1])._environment.write(lambda _: print(flush=True) or input())"
    return running(f"{code}; {writing}", store)


def stuck_stranger(store):
    """Another program that holds LMDB's own lock, for which no wait can be cut short."""
    code = "import lmdb, sys; env = lmdb.open(sys.argv[1]); held = env.begin(write=True)"
    return running(f"{code}; print(flush=True); input()", store)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
