import asyncio
import os
import time
from pathlib import Path

import pytest
from scrapy import Item
from scrapy.exceptions import DropItem
from scrapy.extensions.feedexport import FileFeedStorage, ItemFilter
from scrapy.extensions.postprocessing import GzipPlugin
from scrapy.signals import spider_opened
from scrapy.utils.defer import deferred_f_from_coro_f as in_reactor

from benchmarks.loopback import delivered
from scrapy_sieve import Sieve
from scrapy_sieve._crawl import batcher
from scrapy_sieve.signals import article_judged


def copies(text, hosts):
    return [{"url": f"http://{host}.example/", "text": text} for host in hosts]


def later(process):
    """A pipeline that runs after the sieve."""

    class Later:
        async def process_item(self, item):
            return await process(item)

    return {Later: 300}


async def until(condition):
    """Let the crawl run until the condition holds."""
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        await asyncio.sleep(0.005)


@pytest.mark.parametrize("error", [DropItem, RuntimeError])
@in_reactor
async def test_copy_is_delivered_when_the_first_article_fails_later(crawl, story, error):
    spiders = []

    def opened(spider):
        spiders.append(spider)

    async def fail_first(item):
        await until(lambda: spiders[0].crawler.stats.get_value("sieve/waited") == 3)
        if "//a." in item["url"]:
            raise error("no")
        return item

    run = await crawl(
        start=copies(story(1), "abcd"), connect=[(opened, spider_opened)], ITEM_PIPELINES=later(fail_first)
    )
    assert len(run.items) == 1 and run.items[0]["url"] != "http://a.example/"
    assert (run.stats["sieve/released"], run.stats["sieve/waited"]) == (1, 3)


@in_reactor
async def test_article_is_confirmed_when_a_later_pipeline_replaces_the_item(crawl, story):
    async def replace(item):
        return {"body": item["text"]}

    assert len((await crawl(start=copies(story(1), "ab"), ITEM_PIPELINES=later(replace))).items) == 1
    assert not (await crawl(start=copies(story(1), "c"))).items


@in_reactor
async def test_copy_waits_a_bounded_time_and_then_passes(crawl, story):
    copy_passed = asyncio.Event()

    async def hold_first(item):
        if "//a." in item["url"]:
            await asyncio.wait_for(copy_passed.wait(), 20)
        copy_passed.set()
        return item

    run = await crawl(start=copies(story(1), "ab"), ITEM_PIPELINES=later(hold_first), SIEVE_CLAIM_WAIT=0.2)
    assert len(run.items) == 2


@in_reactor
async def test_copy_is_delivered_when_the_feed_cannot_write_the_first(crawl, story):
    first, copy = copies(story(1), "ab")
    await crawl(start=[{**first, "unwritable": object()}, copy], FEEDS={"out.jsonl": {"format": "jsonl"}})
    assert delivered(Path("out.jsonl")) == [copy]


class EveryOther(ItemFilter):
    asked = 0

    def accepts(self, item):
        self.asked += 1
        return self.asked % 2 == 0


@in_reactor
async def test_copy_is_delivered_when_every_feed_refuses_the_first(crawl, story):
    feeds = {
        "out.jsonl": {"format": "jsonl", "item_filter": EveryOther},
        "none.jsonl": {"format": "jsonl", "item_classes": [Item]},
    }
    run = await crawl(start=copies(story(1), "abc"), FEEDS=feeds)
    assert [item["text"] for item in delivered(Path("out.jsonl"))] == [story(1)]
    assert (run.stats["sieve/released"], run.stats["sieve/dropped"]) == (1, 1)


@in_reactor
async def test_item_that_the_feeds_refuse_is_delivered_if_a_later_pipeline_took_it(crawl, story):
    async def save(item):
        return item

    feeds = {"none.jsonl": {"format": "jsonl", "item_classes": [Item]}}
    run = await crawl(start=copies(story(1), "abc"), FEEDS=feeds, ITEM_PIPELINES=later(save))
    assert len(run.items) == 1 and "sieve/released" not in run.stats


@pytest.mark.parametrize("disk_works", [True, False])
@pytest.mark.parametrize(
    "options",
    [{"format": "json"}, {"format": "jsonl", "postprocessing": [GzipPlugin]}, {"format": "csv"}],
)
@in_reactor
async def test_closed_feed_counts_only_once_it_is_synced(crawl, story, monkeypatch, options, disk_works):
    sizes = []

    def sync(file):
        if not disk_works:
            raise OSError("input/output error")
        if not isinstance(file, int):
            sizes.append(os.fstat(file.fileno()).st_size)

    monkeypatch.setattr(os, "fsync", sync)
    await crawl(start=copies(story(1), "a"), FEEDS={"out": options})
    assert sizes[-1:] == [Path("out").stat().st_size] * disk_works
    assert bool((await crawl(start=copies(story(1), "b"))).items) != disk_works


class FailingUpload(FileFeedStorage):
    def store(self, file):
        file.close()
        raise OSError("the upload failed")


@pytest.mark.parametrize(("storage", "remembered"), [(FailingUpload, False), (FileFeedStorage, True)])
@pytest.mark.parametrize("options", [{"format": "jsonl"}, {"format": "json", "batch_item_count": 1}])
@in_reactor
async def test_articles_are_remembered_only_if_their_feed_was_stored(
    crawl, story, storage, remembered, options
):
    feeds = {"out-%(batch_id)d": options}
    await crawl(start=copies(story(1), "a"), FEEDS=feeds, FEED_STORAGES={"": storage})
    assert bool((await crawl(start=copies(story(1), "b"))).items) != remembered


@pytest.mark.parametrize(("format", "safe_early"), [("jsonl", True), ("csv", True), ("json", False)])
@in_reactor
async def test_nothing_is_durable_before_it_is_in_the_feed(
    crawl, site, story, monkeypatch, format, safe_early
):
    monkeypatch.setattr(batcher, "FLUSH_SECONDS", 0.02)
    settle, confirmations, sightings, calls = Sieve.settle, [], [], []

    def watched(self, confirmed=(), released=(), durable=False, *more):
        confirmations.extend(confirmed)
        if durable and confirmations:
            sightings.append((len(confirmations), Path("out").read_text().count("http://")))
        settle(self, confirmed, released, durable, *more)
        calls.append(len(confirmations))

    async def spread(item):
        # A call without news comes only when a flush is due.
        await until(lambda: calls.count(item["turn"]) >= 3)
        return item

    monkeypatch.setattr(Sieve, "settle", watched)
    items = [{"url": f"http://a.example/{turn}", "text": story(turn), "turn": turn} for turn in range(5)]
    site.publish("page")
    await crawl(lambda response: items, ITEM_PIPELINES=later(spread), FEEDS={"out": {"format": format}})
    assert all(written >= confirmed for confirmed, written in sightings)
    assert (sightings[0][0] < 5) == safe_early and sightings[-1] == (5, 5)


@in_reactor
async def test_two_spiders_in_one_process_deliver_each_story_once(crawl, site, story):
    site.publish(*map(story, range(40)))

    def outlet(name, **settings):
        def parse(response):
            yield {
                "url": response.url.replace("127.0.0.1", f"{name}.example"),
                "text": response.css("p::text").get(),
            }

        return crawl(parse, name=name, SIEVE_NAMESPACE="shared", **settings)

    one, two = await asyncio.gather(
        outlet("one", SIEVE_VERDICT_FIELD="why"), outlet("two", SIEVE_MIN_LENGTH=50)
    )
    assert sorted(one.texts + two.texts) == sorted(map(story, range(40)))
    assert all("why" in item for item in one.items) and not any("why" in item for item in two.items)


@in_reactor
async def test_fault_in_the_sieve_passes_articles_unchecked(crawl, story, monkeypatch):
    monkeypatch.setattr(Sieve, "claim", lambda *arguments: 1 / 0)
    run = await crawl(start=copies(story(1), "ab"))
    assert len(run.items) == run.stats["sieve/kept/store_failed"] == 2
    assert run.stats["log_count/ERROR"]


@in_reactor
async def test_start_items_are_taken_no_faster_than_they_are_judged(crawl, story):
    judged, backlog = [], []

    def count():
        judged.append(1)

    def archive():
        for number in range(3 * batcher.QUEUE_ARTICLES):
            backlog.append(number - len(judged))
            yield {"text": story(number, sentences=1)}

    await crawl(start=archive(), connect=[(count, article_judged)])
    assert len(judged) == len(backlog) and max(backlog) < 1.5 * batcher.QUEUE_ARTICLES
