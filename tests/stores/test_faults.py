"""What the two backends do when they are locked, silent, full or shared between containers."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing, nullcontext, suppress

import lmdb
import pytest
import redis

from scrapy_sieve import Article, Config, Sieve, StoreError
from scrapy_sieve import _locks as locks
from scrapy_sieve._cli import main
from scrapy_sieve._stores import StoreBusyError, environment, open_store
from scrapy_sieve._stores.base import format_mark
from tests.articles import unrelated
from tests.programs import isolated, running, stuck_writer, until
from tests.stores.tables import get, put


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(locks, "PATIENCE_SECONDS", 0.3)


def works(store):
    try:
        put(store)
    except StoreBusyError:
        return False
    return True


def articles(count, host="a"):
    return [Article(text, f"http://{host}.example/{n}") for n, text in enumerate(unrelated(count))]


def test_writer_gives_up_on_a_held_lock_while_readers_go_on(tmp_path, impatient, monkeypatch):
    store = str(tmp_path)
    with closing(open_store(store)) as opened:
        put(opened)
        with stuck_writer(store) as holder:
            with pytest.raises(StoreBusyError, match="suspended"):
                put(opened)
            monkeypatch.setattr(locks, "PATIENCE_SECONDS", 600)  # only the first wait is long
            assert not works(opened) and get(opened) == b"1"
            holder.communicate("\n")
        until(lambda: works(opened))


def test_long_job_lets_another_writer_in_between_its_steps(tmp_path):
    store, over = str(tmp_path), threading.Event()

    def job():
        with closing(open_store(store)) as opened:
            while not over.is_set():
                opened._environment.write(lambda _: time.sleep(0.1))

    thread = threading.Thread(target=job)
    thread.start()
    try:
        code = (
            "import sys; from scrapy_sieve._stores import open_store; open_store(sys.argv[1]).sweep('p', 0)"
        )
        assert subprocess.run([sys.executable, "-c", code, store], capture_output=True).returncode == 0
    finally:
        over.set()
        thread.join()


def test_killed_writer_frees_a_lock_that_would_outlive_it_once_all_let_go(tmp_path, monkeypatch):
    monkeypatch.setattr(environment, "LOCK_DIES_WITH_WRITER", False)
    opening = (
        "import sys; from scrapy_sieve._stores import environment, open_store\n"
        "environment.LOCK_DIES_WITH_WRITER = False; store = open_store(sys.argv[1])\n"
    )
    with closing(open_store(str(tmp_path))) as opened:
        with running(opening + "print(flush=True); input()", tmp_path):
            with running(
                opening + "store._environment.write(lambda _: print(flush=True) or input())", tmp_path
            ):
                pass
            for _ in range(2):
                with pytest.raises(StoreBusyError, match="killed"):
                    put(opened)
        put(opened, b"2")
        assert get(opened) == b"2"


def test_second_container_with_one_process_id_is_told_the_way_out(tmp_path):
    container = isolated("--pid", "--fork", "--kill-child")
    code = "import sys; from scrapy_sieve._stores import open_store; s = open_store(sys.argv[1]); print(flush=True); input()"
    with running(code, tmp_path, prefix=container):
        second = [*container, sys.executable, "-c", code, tmp_path]
        error = subprocess.run(second, capture_output=True, text=True, input="\n").stderr
    assert "another container" in error and "--pid" in error


def test_store_is_mapped_at_no_less_than_its_size(tmp_path, monkeypatch):
    """Windows would try to cut the file down to the map."""
    with closing(open_store(str(tmp_path))) as opened:
        put(opened, bytes(1 << 20))
    sizes, open_lmdb = [], lmdb.open
    monkeypatch.setattr(environment, "FIRST_MAP_SIZE", 1 << 16)
    monkeypatch.setattr(
        lmdb, "open", lambda path, size, **more: sizes.append(size) or open_lmdb(path, size, **more)
    )
    open_store(str(tmp_path)).close()
    assert sizes == [(tmp_path / "data.mdb").stat().st_size]


def test_older_mark_is_raised_only_by_a_writer(store):
    def mark(new=None):
        if "://" in store:
            with redis.Redis.from_url(store) as client:
                return client.set("scrapy-sieve:format", new) if new else client.get("scrapy-sieve:format")
        with lmdb.open(store) as env, env.begin(write=True) as transaction:
            return transaction.put(b"format", new) if new else transaction.get(b"format")

    mark(b"scrapy-sieve 1")
    open_store(store, dry_run=True).close()
    assert mark() == b"scrapy-sieve 1"
    open_store(store).close()
    assert mark() == format_mark()


def test_silent_redis_is_waited_for_once_and_used_again_when_it_wakes(start_redis, impatient):
    server = start_redis()
    with closing(open_store(server.url)) as opened:
        server.process.send_signal(signal.SIGSTOP)
        try:
            assert not any(works(opened) for _ in range(1000))  # which would take minutes if each waited
        finally:
            server.process.send_signal(signal.SIGCONT)
        until(lambda: works(opened))


def test_a_lock_that_is_busy_but_not_stuck_is_waited_for(tmp_path, impatient):
    file = tmp_path / "file"

    def write_on():
        with locks.FileLock(file):
            holding.set()
            for _ in range(20):
                time.sleep(0.04)
                file.touch()

    holding, thread = threading.Event(), threading.Thread(target=write_on)
    thread.start()
    holding.wait()
    with locks.FileLock(file):
        thread.join()


def test_a_suspended_writer_that_waits_blocks_nobody(tmp_path):
    code = "import sys; from scrapy_sieve._stores import open_store; s = open_store(sys.argv[1]); print(flush=True); input(); s.sweep('p', 0)"
    with closing(open_store(str(tmp_path))) as opened, running(code, tmp_path) as waiter:
        with locks.FileLock(tmp_path / "data.mdb"):
            print(file=waiter.stdin, flush=True)
            time.sleep(0.2)
            waiter.send_signal(signal.SIGSTOP)
            os.waitpid(waiter.pid, os.WUNTRACED)
        assert works(opened)


@pytest.mark.parametrize("ending", ["lock.__exit__()", "os.kill(os.getpid(), 9)"])
def test_a_forked_child_does_not_keep_the_lock(tmp_path, impatient, ending):
    code = (
        "import os, sys; from scrapy_sieve._locks import FileLock\n"
        "lock = FileLock(sys.argv[1]); lock.__enter__()\n"
        "if not os.fork(): print(flush=True); os.read(0, 1); os._exit(0)\n"
        f"{ending}; os.wait()"
    )
    with running(code, tmp_path / "file") as process, locks.FileLock(tmp_path / "file"):
        assert process.first_line


class Endpoint:
    """A loopback address in front of a Redis server. After a failover, new connections reach another one."""

    def __init__(self, server):
        self.server, self.listener = server, socket.create_server(("127.0.0.1", 0))
        self.url = f"redis://127.0.0.1:{self.listener.getsockname()[1]}/0"
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with suppress(OSError):
            while client := self.listener.accept()[0]:
                server = socket.create_connection(("127.0.0.1", self.server.port))
                for ends in ((client, server), (server, client)):
                    threading.Thread(target=self.relay, args=ends, daemon=True).start()

    def relay(self, source, target):
        with source, suppress(OSError):
            while data := source.recv(1 << 16):
                target.sendall(data)


def test_checking_resumes_after_a_failover(start_redis):
    primary = start_redis("--repl-diskless-sync-delay", "0")
    replica = start_redis("--replicaof", "127.0.0.1", str(primary.port), "--dbfilename", "replica.rdb")
    endpoint, (first, second) = Endpoint(primary), articles(2)
    with (
        closing(endpoint.listener),
        Sieve(Config(store=endpoint.url)) as sieve,
        redis.Redis.from_url(primary.url) as old,
        redis.Redis.from_url(replica.url) as new,
    ):
        sieve.check(first.text, first.url)
        until(lambda: new.exists("scrapy-sieve:texts:default"))
        new.replicaof("NO", "ONE")
        old.replicaof("127.0.0.1", replica.port)
        endpoint.server = replica
        until(lambda: sieve.check(second.text, second.url).reason == "new")
        assert sieve.check(first.text, "http://b.example/").reason == "repost"


def test_a_connection_that_was_cut_while_idle_costs_no_check(redis_url):
    with Sieve(Config(store=redis_url)) as sieve, redis.Redis.from_url(redis_url) as client:
        client.client_kill_filter(_type="normal", skipme=True)
        assert next(sieve.check_many(articles(1))).reason == "new"


@pytest.mark.parametrize(
    ("policy", "is_refused"), [("allkeys-lru", True), ("allkeys-random", True), ("volatile-lru", False)]
)
def test_a_policy_that_can_evict_the_history_is_refused(start_redis, policy, is_refused):
    url = start_redis("--maxmemory", "100mb", "--maxmemory-policy", policy).url
    open_store(url, dry_run=True).close()  # what is there can still be exported
    with pytest.raises(StoreError, match=f"{policy}.*noeviction") if is_refused else nullcontext():
        open_store(url).close()


@pytest.mark.parametrize(
    "options",
    ["decode_responses=True", "decode_responses=False", "protocol=3", "protocol=2", "max_connections=1&timeout=1", "encoding=utf-16",
     "retry_on_timeout=true&socket_timeout=600", "health_check_interval=1&client_name=crawl&socket_keepalive=true"],
)  # fmt: skip
def test_options_in_a_redis_url_change_no_verdict(redis_url, options):
    with Sieve(Config(store=f"{redis_url}?{options}")) as sieve:
        found = [
            verdict.reason for batch in (articles(2), articles(2, "b")) for verdict in sieve.check_many(batch)
        ]
    assert found == ["new", "new", "repost", "repost"]


def test_a_history_that_vanishes_during_a_run_is_reported_and_begun_again(redis_url, caplog):
    with Sieve(Config(store=redis_url)) as sieve, redis.Redis.from_url(redis_url) as client:
        list(sieve.check_many(articles(3)))
        client.flushall()
        assert [verdict.reason for verdict in sieve.check_many(articles(1, "b") + articles(1, "c"))] == [
            "new",
            "repost",
        ]
    assert "has lost" in caplog.text


def test_full_redis_takes_no_article_but_can_be_pruned(start_redis):
    server = start_redis()
    with Sieve(Config(store=server.url)) as sieve, redis.Redis.from_url(server.url) as client:
        *stored, late = articles(300)
        list(sieve.check_many(stored))
        before = client.info()["used_memory_dataset"]
        client.config_set("maxmemory", 1)
        assert sieve.check(late.text, late.url).reason == "store_failed"
        time.sleep(1)  # ages are in whole seconds
        assert not main(["store", "prune", "--older-than", "0", "--store", server.url])
        assert client.info()["used_memory_dataset"] < before
        client.config_set("maxmemory", 0)
    with Sieve(Config(store=server.url)) as sieve:
        assert sieve.check(stored[0].text, "http://b.example/").reason == "new"


@pytest.mark.parametrize("during_a_run", [False, True])
def test_any_one_lost_redis_key_is_reported_and_loses_no_new_article(redis_url, caplog, during_a_run):
    config, everything = Config(store=redis_url), articles(30)
    with Sieve(config) as sieve:
        list(sieve.check_many(everything[:20] + articles(3, "copy")))
    with redis.Redis.from_url(redis_url) as client:
        saved = {key: client.dump(key) for key in client.keys()}  # noqa: SIM118
        for lost in saved:
            client.flushdb()
            caplog.clear()
            for key in saved.keys() - {None if during_a_run else lost}:
                client.restore(key, 0, saved[key])
            with Sieve(config) as sieve:
                if during_a_run:
                    client.delete(lost)
                verdicts = list(sieve.check_many(everything + articles(20, "late")))
            assert [verdict.reason for verdict in verdicts[20:30]] == ["new"] * 10, lost
            if b":default" in lost and b"tables/" not in lost:
                assert lost.decode() in caplog.text
            if not any(table in lost for table in (b"entries", b"texts")):
                assert not any(verdict.keep for verdict in verdicts[30:]), lost
