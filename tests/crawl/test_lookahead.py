"""A low CONCURRENT_ITEMS changes neither the verdicts nor the size of the batches."""

import asyncio
import random

import pytest
from scrapy.exceptions import DropItem
from scrapy.utils.defer import deferred_f_from_coro_f as in_reactor

from scrapy_sieve import Sieve
from scrapy_sieve._crawl import lookahead
from scrapy_sieve.signals import article_judged

ONE_BY_ONE = {"CONCURRENT_ITEMS": 1, "SIEVE_CLAIM_WAIT": 600}


@pytest.fixture
def listing(site, story):
    """Makes a callback that gives each page's stories, by their numbers."""

    def make(*pages):
        site.publish(*["page"] * len(pages))

        def parse(response):
            page = int(response.url.rpartition("/")[2])
            for turn, number in enumerate(pages[page]):
                yield {"url": f"http://s{page}.example/{turn}", "text": story(number), "story": number}

        return parse

    return make


@in_reactor
async def test_items_are_judged_in_batches_and_come_out_in_order(crawl, listing, monkeypatch):
    claim, calls = Sieve.claim, []
    monkeypatch.setattr(Sieve, "claim", lambda *arguments: calls.append(1) or claim(*arguments))
    monkeypatch.setattr(lookahead, "HOLD_SECONDS", 600)
    run = await crawl(listing(range(300)), **ONE_BY_ONE)
    assert [item["story"] for item in run.items] == list(range(300)) and len(calls) < 10


@pytest.mark.parametrize("seed", range(3))
@in_reactor
async def test_each_story_comes_out_once_from_pages_that_share_them(crawl, listing, seed):
    chance, refused = random.Random(seed), set()

    class Fussy:
        def process_item(self, item):
            if item["story"] % 3 == 0 and item["story"] not in refused:
                refused.add(item["story"])
                raise DropItem
            return item

    pages = [chance.sample([*range(15)] * 2, 30) for _ in range(3)]
    run = await asyncio.wait_for(crawl(listing(*pages), ITEM_PIPELINES={Fussy: 300}, **ONE_BY_ONE), 120)
    assert sorted(item["story"] for item in run.items) == list(range(15))


@in_reactor
async def test_item_that_another_middleware_changes_or_drops_leaves_no_claim(crawl, listing, story):
    class Editor:
        async def process_spider_output(self, response, result):
            async for item in result:
                if item["story"] != 1:
                    yield {**item, "text": story(9)} if item["story"] == 2 else item

    run = await crawl(listing(range(4)), SPIDER_MIDDLEWARES={Editor: 1}, **ONE_BY_ONE)
    assert run.texts == sorted(map(story, (0, 9, 3)))
    assert [item["story"] for item in (await crawl(listing([], range(4)))).items] == [1, 2]


@in_reactor
async def test_slow_pipeline_holds_up_no_copy_from_another_page(crawl, listing, monkeypatch):
    passed = asyncio.Event()

    class Slow:
        async def process_item(self, item):
            if item["story"] == 0:
                await asyncio.wait_for(passed.wait(), 60)
            passed.set()
            return item

    monkeypatch.setattr(lookahead, "HOLD_SECONDS", 0.1)
    parse = listing([0, 1], [1])
    run = await crawl(parse, ITEM_PIPELINES={Slow: 300}, CONCURRENT_REQUESTS=1, **ONE_BY_ONE)
    assert [item["story"] for item in run.items] == [1, 0]


@in_reactor
async def test_item_waits_for_no_later_one_and_outlives_an_error_of_its_callback(crawl, site, story):
    site.publish("page")
    judged = asyncio.Event()

    async def parse(response):
        yield {"text": story(1)}
        await asyncio.wait_for(judged.wait(), 60)
        yield {"text": story(2)}
        raise KeyError

    def note():
        judged.set()

    run = await crawl(parse, connect=[(note, article_judged)], **ONE_BY_ONE)
    assert len(run.items) == 2 and run.stats["spider_exceptions/KeyError"] == 1
