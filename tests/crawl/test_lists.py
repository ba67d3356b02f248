"""Pages that yield many articles each."""

import asyncio
import random

import pytest
from scrapy.exceptions import DropItem
from scrapy.utils.defer import deferred_f_from_coro_f as in_reactor

from scrapy_sieve import Sieve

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
async def test_items_of_a_list_are_judged_in_batches_and_come_out_in_order(crawl, listing, monkeypatch):
    claim, calls = Sieve.claim, []
    monkeypatch.setattr(Sieve, "claim", lambda *arguments: calls.append(1) or claim(*arguments))
    run = await crawl(listing(range(300)))
    assert [item["story"] for item in run.items] == list(range(300)) and len(calls) < 30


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
