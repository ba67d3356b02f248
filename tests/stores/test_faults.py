"""What the two backends do when they are locked, silent, full or shared between containers."""

import signal
import subprocess
import sys
import threading
import time
from contextlib import closing

import lmdb
import pytest
import redis

from scrapy_sieve import Article, Config, Sieve, StoreError
from scrapy_sieve import _locks as locks
from scrapy_sieve._cli import main
from scrapy_sieve._stores import StoreBusyError, environment, open_store
from scrapy_sieve._stores import redis as redis_store
from scrapy_sieve._stores.base import format_mark
from tests.articles import unrelated
from tests.programs import isolated, running, stuck_writer, until


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(locks, "PATIENCE_SECONDS", 0.3)


def put(store, value=b"1"):
    store.write(lambda transaction: transaction.put("table", {b"key": value}))


def get(store):
    return store.read(lambda transaction: bytes(transaction.get("table", [b"key"])[0]))


def works(store):
    try:
        put(store)
    except StoreBusyError:
        return False
    return True


def articles(count, host="a"):
    return [Article(text, f"http://{host}.example/{n}") for n, text in enumerate(unrelated(count))]


def test_writer_gives_up_on_a_held_lock_while_readers_go_on(store, impatient, monkeypatch):
    with closing(open_store(store)) as opened:
        put(opened)
        with stuck_writer(store) as holder:
            with pytest.raises(StoreBusyError, match="suspended"):
                put(opened)
            monkeypatch.setattr(locks, "PATIENCE_SECONDS", 600)  # only the first wait is long
            assert not works(opened) and get(opened) == b"1"
            holder.communicate("\n")
        until(lambda: works(opened))


def test_long_job_lets_another_writer_in_between_its_steps(store):
    over = threading.Event()

    def job():
        with closing(open_store(store)) as opened:
            while not over.is_set():
                opened.write(lambda _: time.sleep(0.1))

    thread = threading.Thread(target=job)
    thread.start()
    try:
        code = "import sys; from scrapy_sieve._stores import open_store; open_store(sys.argv[1]).write(print)"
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
            with running(opening + "store.write(lambda _: print(flush=True) or input())", tmp_path):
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


def test_silent_redis_is_waited_for_once_and_used_again_when_it_wakes(start_redis, impatient, monkeypatch):
    monkeypatch.setattr(redis_store, "LOCK_SECONDS", 0.2)
    server = start_redis()
    with closing(open_store(server.url)) as opened:
        server.process.send_signal(signal.SIGSTOP)
        try:
            assert not any(works(opened) for _ in range(1000))  # which would take minutes if each waited
        finally:
            server.process.send_signal(signal.SIGCONT)
        until(lambda: works(opened))


def test_redis_lock_lasts_as_long_as_the_write(redis_url, monkeypatch):
    def slow(transaction):
        time.sleep(1.5)
        transaction.put("table", {b"key": b"slow"})

    monkeypatch.setattr(redis_store, "LOCK_SECONDS", 1.0)
    with closing(open_store(redis_url)) as opened:
        opened.write(slow)
        assert get(opened) == b"slow"


def test_writer_that_lost_its_redis_lock_writes_nothing(redis_url):
    def overtaken(transaction):
        transaction.put("table", {b"key": b"stale"})
        client.set("scrapy-sieve:lock", "another's")

    with closing(open_store(redis_url)) as opened, redis.Redis.from_url(redis_url) as client:
        put(opened)
        with pytest.raises(StoreError, match="lost its lock"):
            opened.write(overtaken)
        assert get(opened) == b"1" and client.get("scrapy-sieve:lock") == b"another's"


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


def test_any_one_lost_redis_key_loses_no_new_article_and_raises_nothing(redis_url):
    config, everything = Config(store=redis_url), articles(30)
    with Sieve(config) as sieve:
        list(sieve.check_many(everything[:20] + articles(3, "copy")))
    with redis.Redis.from_url(redis_url) as client:
        saved = {key: client.dump(key) for key in client.keys()}  # noqa: SIM118
        for lost in saved:
            client.flushdb()
            for key in saved.keys() - {lost}:
                client.restore(key, 0, saved[key])
            with Sieve(config) as sieve:
                verdicts = list(sieve.check_many(everything + articles(20, "copy")))
            assert all(verdict.keep for verdict in verdicts[20:30]), lost
