"""No fault in the store or a worker holds a crawl for long, loses an item, or ends the checking for good."""

import asyncio
import json
import signal
import threading
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import pytest
from scrapy import Request, signals
from scrapy.utils.defer import deferred_f_from_coro_f as in_reactor

from benchmarks.loopback import delivered
from scrapy_sieve import Reason, Sieve
from scrapy_sieve import _locks as locks
from scrapy_sieve import _workers as workers
from scrapy_sieve._crawl import remote
from scrapy_sieve._stores import open_store
from scrapy_sieve.signals import article_judged
from tests.programs import running, stuck_stranger, stuck_writer


@pytest.fixture
def impatient(monkeypatch):
    """Shortens the time limits. Call it once the worker, whose start is slow, is up."""

    def shorten():
        monkeypatch.setattr(workers, "PATIENCE_SECONDS", 1.0)
        monkeypatch.setattr(locks, "PATIENCE_SECONDS", 0.3)
        monkeypatch.setattr(remote, "RETRY_SECONDS", 0.05)

    return shorten


class Desk:
    """Lets a test hand articles to a running crawl one by one, and see each one's reason."""

    def __init__(self, story):
        self.story, self.numbers = story, count(1000)
        self.items, self.verdicts = asyncio.Queue(), asyncio.Queue()

    def judged(self, verdict):
        self.verdicts.put_nowait(verdict)

    async def reason(self, number=None):
        """Of a copy of this story, or of a new one, each at a new address."""
        turn = next(self.numbers)
        self.items.put_nowait({"url": f"http://a.example/{turn}", "text": self.story(number or turn)})
        return (await asyncio.wait_for(self.verdicts.get(), 60)).reason

    async def await_checking(self):
        for _ in range(1200):
            if await self.reason() is Reason.NEW:
                return
            await asyncio.sleep(0.05)
        raise TimeoutError


@pytest.fixture
def during_crawl(crawl, site, story):
    async def run(steps, **settings):
        desk = Desk(story)
        site.publish("page")

        async def parse(response):
            while item := await desk.items.get():
                yield item

        crawling = asyncio.ensure_future(crawl(parse, connect=[(desk.judged, article_judged)], **settings))
        try:
            await steps(desk)
        finally:
            desk.items.put_nowait(None)
            result = await asyncio.wait_for(crawling, 60)
        return result

    return run


@pytest.mark.parametrize(
    ("holder", "processes"), [(stuck_writer, 0), (stuck_stranger, 0), (stuck_stranger, 1)]
)
@in_reactor
async def test_articles_pass_while_the_store_is_locked(during_crawl, impatient, caplog, holder, processes):
    async def steps(desk):
        assert await desk.reason(1) is Reason.NEW
        await asyncio.sleep(0.1)
        with holder("store"):
            impatient()
            assert [await desk.reason() for _ in range(20)] == [Reason.STORE_FAILED] * 20
        await desk.await_checking()
        assert await desk.reason(1) is Reason.REPOST

    await during_crawl(steps, SIEVE_STORE="store", SIEVE_WORKERS=processes)
    assert caplog.text.count("UNCHECKED") == 1 and "suspended" in caplog.text and "resum" in caplog.text


@pytest.mark.parametrize("holder", [stuck_writer, stuck_stranger])
@in_reactor
async def test_crawl_starts_on_a_locked_store_and_checks_once_it_is_free(during_crawl, impatient, holder):
    async def steps(desk):
        assert await desk.reason() is Reason.STORE_FAILED
        held.close()
        await desk.await_checking()

    open_store("store").close()
    impatient()
    with ExitStack() as held:
        held.enter_context(holder("store"))
        await during_crawl(steps, SIEVE_STORE="store")


@in_reactor
async def test_articles_pass_while_redis_is_suspended(during_crawl, impatient, start_redis, monkeypatch):
    server = start_redis()

    async def steps(desk):
        assert await desk.reason(1) is Reason.NEW
        server.process.send_signal(signal.SIGSTOP)
        try:
            assert [await desk.reason() for _ in range(20)] == [Reason.STORE_FAILED] * 20
        finally:
            server.process.send_signal(signal.SIGCONT)
        await desk.await_checking()
        assert await desk.reason(1) is Reason.REPOST

    monkeypatch.setattr(locks, "PATIENCE_SECONDS", 1.0)
    run = await during_crawl(steps, SIEVE_STORE=server.url)
    assert "sieve/worker_failures" not in run.stats


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
@in_reactor
async def test_next_worker_remembers_what_an_unfinished_feed_holds(
    during_crawl, crawl, story, impatient, children, fault
):
    async def steps(desk):
        assert await desk.reason(1) is Reason.NEW
        children[0].send_signal(fault)
        if fault == signal.SIGSTOP:
            impatient()
            assert await desk.reason() is Reason.STORE_FAILED
            await desk.await_checking()
        assert await desk.reason(1) is Reason.REPOST

    run = await during_crawl(steps, SIEVE_WORKERS=1, FEEDS={"out.json": {"format": "json"}})
    assert run.stats["sieve/worker_failures"] == 1 and "sieve/waited" not in run.stats
    assert json.loads(Path("out.json").read_text()) == run.items
    assert all(child.poll() is not None for child in children)
    assert not (await crawl(start=[{"url": "http://b.example/", "text": story(1)}])).items


@in_reactor
async def test_claim_whose_answer_came_too_late_holds_up_no_copy(during_crawl, impatient, monkeypatch):
    claim, wake = Sieve.claim, threading.Event()

    def late(*arguments):
        verdicts = claim(*arguments)
        wake.wait(60)
        return verdicts

    async def steps(desk):
        await desk.reason()
        impatient()
        monkeypatch.setattr(Sieve, "claim", late)
        assert await desk.reason(1) is Reason.STORE_FAILED
        wake.set()
        await desk.await_checking()
        assert await desk.reason(1) is Reason.NEW

    assert "sieve/waited" not in (await during_crawl(steps)).stats


@pytest.fixture
def rebuild(monkeypatch):
    """Makes each start a long job, which lasts until the event is set."""
    start, over = Sieve.__init__, threading.Event()

    def slow(*arguments, **options):
        start(*arguments, **options)
        while not over.wait(0.02):
            workers.still_working()

    Sieve().close()  # loads what a first start is slow to load
    monkeypatch.setattr(Sieve, "__init__", slow)
    yield over
    over.set()


@in_reactor
async def test_long_job_that_shows_progress_is_waited_for(during_crawl, impatient, rebuild):
    async def steps(desk):
        asyncio.get_running_loop().call_later(2.5, rebuild.set)
        assert await desk.reason() is Reason.NEW

    impatient()
    await during_crawl(steps)


@in_reactor
async def test_long_job_does_not_keep_a_crawl_from_stopping(crawl, site, story, impatient, rebuild):
    site.publish(story(1))
    impatient()
    run = await asyncio.wait_for(crawl(CLOSESPIDER_TIMEOUT=0.5), 60)
    assert run.stats["finish_reason"] == "closespider_timeout" and run.texts == [story(1)]


@in_reactor
async def test_copy_that_waits_does_not_keep_a_crawl_from_stopping(crawl, site, story, impatient):
    site.publish(story(1))
    other = (
        "import sys; from scrapy_sieve import Article, Config, Sieve\n"
        "sieve = Sieve(Config(store='store', namespace='news'))\n"
        "print(sieve.claim([Article(sys.argv[1], 'http://b.example/')]), flush=True); input()"
    )
    settings = {"SIEVE_STORE": "store", "SIEVE_CLAIM_WAIT": 600, "CLOSESPIDER_PAGECOUNT": 1}
    with running(other, story(1)):
        connect = [(impatient, signals.spider_opened)]
        run = await asyncio.wait_for(crawl(connect=connect, **settings), 60)
    assert run.texts == [story(1)] and run.stats["sieve/waited"] == 1


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
@in_reactor
async def test_page_is_extracted_again_when_its_worker_fails(
    crawl, site, story, children, monkeypatch, fault
):
    site.publish(story(1), story(2))

    async def parse(response):
        yield {}
        if response.url.endswith("/0"):
            monkeypatch.setattr(workers, "PATIENCE_SECONDS", 5.0)
            children[1].send_signal(signal.SIGSTOP)  # the first is the sieve's
            asyncio.get_running_loop().call_later(0.5, children[1].send_signal, fault)
            yield response.follow("/1")

    run = await crawl(parse, start=[Request(site.url + "/0")], SIEVE_EXTRACT=True, SIEVE_WORKERS=1)
    assert run.texts == sorted([story(1), story(2)]) and len(children) == 3


@in_reactor
async def test_locked_rejects_file_holds_up_no_article_and_loses_no_drop(during_crawl, impatient):
    async def steps(desk):
        await desk.reason(1)
        impatient()
        with locks.FileLock(Path(".drops.jsonl.lock")):
            for _ in range(15):
                assert await desk.reason(1) is Reason.REPOST
                await asyncio.sleep(0.1)

    await during_crawl(steps, SIEVE_REJECTS_FILE="drops.jsonl")
    assert len(delivered(Path("drops.jsonl"))) == 15


@in_reactor
async def test_unwritten_drops_are_counted_and_logged(during_crawl, caplog):
    async def steps(desk):
        await desk.reason(1)
        Path("drops.jsonl").unlink()
        Path("drops.jsonl").mkdir()
        await desk.reason(1)

    run = await during_crawl(steps, SIEVE_REJECTS_FILE="drops.jsonl")
    assert run.stats["sieve/rejects_unwritten"] == 1 and "1 dropped items were not written" in caplog.text
