"""Each part of Scrapy that crawl/internals.py leans on. A failure here means that Scrapy has changed it."""

import subprocess
import sys
from pathlib import Path

import pytest
from scrapy import signals
from scrapy.extensions.feedexport import FeedExporter
from scrapy.utils.defer import deferred_f_from_coro_f as in_reactor

from benchmarks.loopback import QUIET, delivered
from scrapy_sieve import SievePipeline
from scrapy_sieve._crawl import internals


@in_reactor
async def test_feed_slots_have_what_we_read_and_take_each_item_once(crawl, story):
    run = await crawl(start=[{"text": story(1)}], FEEDS={"out.jsonl": {"format": "jsonl"}})
    exporter = run.crawler.get_extension(FeedExporter)
    (slot,) = exporter.slots
    assert (slot.itemcount, slot.uri, slot.storage.path) == (1, "out.jsonl", "out.jsonl")
    assert slot.file.closed and list(exporter.feeds) == ["out.jsonl"]
    assert internals._is_whole_after_each_item(slot)
    assert len(delivered(Path("out.jsonl"))) == 1


@in_reactor
async def test_engine_shows_a_stop_while_an_item_is_still_in_the_pipelines(crawl, site, story):
    seen = []

    def look(spider):
        seen.append(internals.is_stopping(spider.crawler))

    site.publish(story(1))
    connect = [(look, signals.spider_opened), (look, signals.item_scraped)]
    await crawl(connect=connect, CLOSESPIDER_PAGECOUNT=1)
    assert seen == [False, True]


class Store:
    def process_item(self, item):
        return item


@pytest.mark.parametrize(("priority", "order"), [(1, [Store, SievePipeline]), (300, [SievePipeline, Store])])
@in_reactor
async def test_pipelines_are_listed_in_order(crawl, priority, order):
    crawler = (await crawl(ITEM_PIPELINES={Store: priority})).crawler
    assert list(map(type, internals.item_pipelines(crawler))) == order


@pytest.mark.parametrize("command", [["fetch"], ["shell", "-c", "1"]])
def test_command_that_only_looks_is_recognised(site, command):
    """test_project.py has `parse` and `check`, which need a project."""
    site.publish("page")
    settings = {**QUIET, "ADDONS": '{"scrapy_sieve.Addon": 100}', "SIEVE_WORKERS": 0}
    options = [f"--set={name}={value}" for name, value in settings.items()]
    done = subprocess.run(
        [sys.executable, "-m", "scrapy", *command, site.url + "/0", *options], capture_output=True
    )
    assert done.returncode == 0 and b"Opening history" in done.stderr
    assert not Path(".scrapy").exists()


@in_reactor
async def test_crawl_of_savefixture_leaves_the_store_alone(crawl, site, story):
    site.publish(story(1), story(1))
    assert len((await crawl(_SCRAPY_POET_SAVEFIXTURE=True)).items) == 1
    assert not Path(".scrapy").exists()
