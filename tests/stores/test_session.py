"""No fingerprint outlives an article that nobody received."""

import logging
import os
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path

import lmdb
import pytest

from scrapy_sieve import Article, Config, Sieve
from scrapy_sieve import _streaming as streaming
from scrapy_sieve._duplicates import session
from scrapy_sieve._stores import claims, history
from scrapy_sieve._stores.environment import Environment
from tests.articles import FERRY_EN, FIRE_EN, MATCH_ZH, PLANT_ZH, unrelated

FIRST, COPY = Article(FIRE_EN, "first"), Article(FIRE_EN, "copy")


@pytest.fixture
def sieves(store):
    with Sieve(Config(store=store)) as one, Sieve(Config(store=store, claim_wait=0.1)) as other:
        yield one, other


def python(code, *arguments):
    prelude = (
        "import os, sys; from scrapy_sieve import Article, Config, Sieve; from tests.articles import *\n"
    )
    command = [sys.executable, "-c", prelude + code, *arguments]
    return subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, text=True)


def test_a_copy_waits_and_is_dropped_once_the_first_is_delivered(sieves):
    one, other = sieves
    first, same_batch = one.claim([FIRST, COPY])
    assert same_batch.reason == other.claim([COPY])[0].reason == "waiting"
    one.settle(confirmed=[first.claim])
    assert other.claim([COPY])[0].reason == "repost"


def test_a_copy_passes_if_the_first_fails(sieves):
    one, other = sieves
    one.settle(released=[one.claim([FIRST])[0].claim])
    assert other.claim([COPY])[0].reason == "new"


def test_a_copy_that_has_waited_long_enough_passes_with_the_same_story(sieves):
    one, other = sieves
    (first,) = one.claim([FIRST])
    late = other.check(FIRE_EN, url="copy")
    assert (late.keep, late.story) == (True, first.story)


@pytest.mark.parametrize(("taken", "remembered"), [(3, 0), (5, 5), (7, 5), (12, 12)])
def test_settling_in_mid_stream_vouches_for_no_article_that_was_read_ahead(
    store, monkeypatch, taken, remembered
):
    monkeypatch.setattr(streaming, "BATCH_ARTICLES", 5)
    texts = list(unrelated(12))
    with Sieve(Config(store=store)) as sieve:
        verdicts = sieve.check_many(
            (Article(text, f"a{n}") for n, text in enumerate(texts)), provisional=True
        )
        list(islice(verdicts, taken))
        sieve.settle(durable=True)
    with Sieve(Config(store=store)) as sieve:
        kept = [sieve.check(text, f"b{n}").keep for n, text in enumerate(texts)]
    assert kept == [False] * remembered + [True] * (12 - remembered)


def test_closing_forgets_all_that_was_not_durable(store):
    with Sieve(Config(store=store)) as sieve:
        safe, slow = sieve.claim([Article(PLANT_ZH, "safe"), Article(MATCH_ZH, "in flight")])
        sieve.settle(confirmed=[safe.claim], durable=True)
        sieve.settle(confirmed=[slow.claim, sieve.claim([Article(FERRY_EN, "buffered")])[0].claim])
    with Sieve(Config(store=store)) as sieve:
        assert [sieve.check(text, url="later").keep for text in (PLANT_ZH, MATCH_ZH, FERRY_EN)] == [
            False,
            True,
            True,
        ]


def test_a_killed_process_leaves_only_its_durable_articles(store):
    code = """
sieve = Sieve(Config(store=sys.argv[1]))
sieve.settle([sieve.claim([Article(PLANT_ZH, "a")])[0].claim], durable=True)
sieve.settle([sieve.claim([Article(FIRE_EN, "b"), Article(FERRY_EN, "c")])[0].claim])
os._exit(9)"""
    python(code, store).communicate()
    with Sieve(Config(store=store)) as sieve:
        assert [sieve.check(text, url="later").keep for text in (PLANT_ZH, FIRE_EN, FERRY_EN)] == [
            False,
            True,
            True,
        ]


def test_a_long_run_lapses_whole_before_the_next_verdict(sieves, monkeypatch):
    one, other = sieves
    monkeypatch.setattr(history, "CHUNK", 10)
    texts = unrelated(45)
    list(one.check_many((Article(text, f"a{n}") for n, text in enumerate(texts)), provisional=True))
    assert not other.check(texts[-1], url="copy").keep
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + claims.LEASE_SECONDS + 1)
    assert other.check(texts[-1], url="copy").keep


def test_the_claims_of_a_silent_run_lapse(sieves, monkeypatch):
    one, other = sieves
    one.claim([FIRST])
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + claims.LEASE_SECONDS + 1)
    assert other.claim([COPY])[0].reason == "new"


def test_four_processes_keep_each_story_once_through_map_growth(store):
    code = """
from scrapy_sieve._stores import environment
environment.FIRST_MAP_SIZE = 1 << 16
texts = unrelated(300)
with Sieve(Config(store=sys.argv[1])) as sieve:
    for start in range(0, 300, 5):
        batch = [Article(text, f"{os.getpid()}/{n}") for n, text in enumerate(texts[start : start + 5], start)]
        print(*(v.url.split("/")[1] for v in sieve.check_many(batch) if v.keep))"""
    processes = [python(code, store) for _ in range(4)]
    kept = [int(number) for process in processes for number in process.communicate()[0].split()]
    assert sorted(kept) == list(range(300))


def test_articles_pass_while_the_disk_is_full_and_checking_resumes(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(session, "_RETRY_SECONDS", 0)

    def full(*arguments, **keywords):
        raise lmdb.DiskError("No space left on device")

    with Sieve(Config(store=tmp_path)) as sieve, caplog.at_level(logging.WARNING):
        sieve.check(FIRE_EN, url="first")
        with monkeypatch.context() as patch:
            patch.setattr(Environment, "write", full)
            unchecked = sieve.check(FIRE_EN, url="copy")
        time.sleep(0.05)
        assert (unchecked.keep, unchecked.reason) == (True, "store_failed")
        assert not sieve.check(FIRE_EN, url="copy").keep
    assert "UNCHECKED" in caplog.text and "No space left" in caplog.text and "resumed" in caplog.text


def test_a_release_that_redis_missed_is_made_up_for(start_redis, monkeypatch):
    monkeypatch.setattr(session, "_RETRY_SECONDS", 0)
    server = start_redis("--appendonly", "yes", "--appendfsync", "always")
    with Sieve(Config(store=server.url)) as sieve:
        (first,) = sieve.claim([FIRST])
        server.stop()
        sieve.settle(released=[first.claim])
        assert sieve.claim([Article(PLANT_ZH, "a")])[0].reason == "store_failed"
        server.start()
        while (verdict := sieve.claim([COPY])[0]).reason == "store_failed":
            time.sleep(0.02)
        assert verdict.reason == "new"


def killed_elsewhere(store):
    """A run under another host name dies with one article confirmed, but not yet durable."""
    code = """
import socket
socket.gethostname = lambda: "old-container"
sieve = Sieve(Config(store=sys.argv[1]))
sieve.settle([sieve.claim([Article(FIRE_EN, "first")])[0].claim])
os._exit(9)"""
    python(code, store).communicate()


def test_seen_never_rests_on_an_entry_that_may_lapse(store, monkeypatch):
    killed_elsewhere(store)
    with Sieve(Config(store=store, drop_seen=True)) as sieve:
        assert [verdict.reason for verdict in sieve.check_many([FIRST, COPY, FIRST])] == [
            "new",
            "repost",
            "seen",
        ]
        now = time.time()
        monkeypatch.setattr(time, "time", lambda: now + claims.LEASE_SECONDS + 1)
        assert not sieve.check(FIRE_EN, url="late").keep


def test_a_copy_is_not_lost_to_a_run_that_may_be_dead(store):
    killed_elsewhere(store)
    with Sieve(Config(store=store, claim_wait=0.05)) as sieve:
        assert sieve.claim([COPY])[0].reason == "waiting"
        assert sieve.check(FIRE_EN, url="copy").keep


def test_a_run_elsewhere_is_believed_once_it_shows_life(sieves, monkeypatch):
    one, other = sieves
    monkeypatch.setattr(claims.Run, "is_local", False)
    one.settle(confirmed=[one.claim([FIRST])[0].claim])
    assert other.claim([COPY])[0].reason == "waiting"
    one.claim([Article(PLANT_ZH, "next")])
    assert other.claim([COPY])[0].reason == "repost"


def test_a_clone_with_the_same_host_name_does_not_erase_a_living_run(store, monkeypatch):
    read_text = Path.read_text
    with Sieve(Config(store=store, claim_wait=0), pid=2**22 + 1) as clone:  # no process here has that id
        with monkeypatch.context() as patch:
            patch.setattr(claims, "_host", claims._host.__wrapped__)
            patch.setattr(
                Path, "read_text", lambda p, *a: "other" if p.name == "boot_id" else read_text(p, *a)
            )
            patch.setattr(claims.uuid, "getnode", lambda: 1)
            clone.claim([FIRST])
        with Sieve(Config(store=store)) as sieve:
            assert sieve.claim([COPY])[0].reason == "waiting"


def test_a_run_outlives_its_worker(store):
    code = """
sieve = Sieve(Config(store=sys.argv[1]), run="crawl", pid=int(sys.argv[2]))
done, held, lost = sieve.claim([Article(FIRE_EN, "a"), Article(FERRY_EN, "b"), Article(PLANT_ZH, "c")])
sieve.settle([done.claim])
print(held.claim, flush=True)
os._exit(9)"""
    held = int(python(code, store, str(os.getpid())).communicate()[0])
    copies = [Article(text, f"copy {n}") for n, text in enumerate((FIRE_EN, FERRY_EN, PLANT_ZH))]
    with Sieve(Config(store=store), run="crawl") as successor:
        successor.settle(pending=[held])
        assert [verdict.reason for verdict in successor.claim(copies)] == ["repost", "waiting", "new"]
        assert successor.claim(copies[1:2], confirmed=[held])[0].reason == "repost"
