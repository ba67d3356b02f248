from dataclasses import dataclass
from pathlib import Path

import attrs
import pydantic
import pytest
from itemadapter import ItemAdapter
from scrapy import Field, Item
from scrapy.utils.defer import deferred_f_from_coro_f as in_reactor

from benchmarks.loopback import delivered


class ScrapyItem(Item):
    url = Field()
    text = Field()


@dataclass
class Data:
    url: str
    text: str


@dataclass(frozen=True, slots=True)
class FrozenData:
    url: str
    text: str


@attrs.define
class Attrs:
    url: str
    text: str


@attrs.frozen
class FrozenAttrs:
    url: str
    text: str


class Model(pydantic.BaseModel):
    url: str
    text: str


class FrozenModel(Model, frozen=True, extra="forbid"):
    pass


KINDS = [dict, ScrapyItem, Data, FrozenData, Attrs, FrozenAttrs, Model, FrozenModel]


@pytest.fixture
def items(story):
    return [
        kind(url=f"http://{host}.example/{number}", text=story(number) + "\x07")
        for host in "ab"
        for number, kind in enumerate(KINDS)
    ]


@in_reactor
async def test_every_item_type_is_cleaned_and_checked_and_keeps_its_class(crawl, story, items):
    run = await crawl(start=items)
    assert {type(item): ItemAdapter(item)["text"] for item in run.items} == {
        kind: story(number) for number, kind in enumerate(KINDS)
    }
    assert run.stats["sieve/dropped/repost"] == len(KINDS)


@in_reactor
async def test_every_item_type_takes_undeclared_verdict_and_cleaned_fields(crawl, story, items):
    feeds = {"out.jsonl": {"format": "jsonl"}}
    run = await crawl(start=items, SIEVE_MARK_ONLY=True, SIEVE_CLEANED_FIELD="clean", FEEDS=feeds)
    rows = delivered(Path("out.jsonl"))
    assert len(rows) == len(items)
    for item, row in zip(run.items, rows, strict=True):
        number = int(row["url"][-1])
        assert isinstance(item, KINDS[number])
        assert (row["text"], row["clean"]) == (story(number) + "\x07", story(number))
        assert row["sieve"]["keep"] == ("//a." in row["url"])
    assert "sieve" not in ScrapyItem.fields
