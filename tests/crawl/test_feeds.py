"""Every feed format parses, whatever keys and characters a verdict holds."""

import ast
import csv
import json
import marshal
import pickle
import random
from pathlib import Path
from xml.etree import ElementTree

import pytest
from lxml import etree
from scrapy.exporters import XmlItemExporter
from scrapy.utils.defer import deferred_f_from_coro_f as in_reactor

from benchmarks.loopback import delivered
from scrapy_sieve import SievePipeline
from scrapy_sieve._crawl.xml_feeds import _xml_name

NAMES = ["chips", "3M & Co <uk>", "台积电", "a_x003A_b"]
TOPICS = {name: {"names": ["Northline"], "seed_words": ["ferry"]} for name in NAMES}
MARKING = {"SIEVE_TOPICS": TOPICS, "SIEVE_MARK_ONLY": True}


@pytest.fixture
def parse(site, story):
    site.publish("page")
    item = {"title": "Northline\x08 ferry", "text": f"Northline runs a ferry.\x0b\x00 {story(1)}"}
    return lambda response: [item]


@pytest.mark.parametrize(
    "by_hand", [{}, {"ADDONS": {"scrapy_sieve.Addon": None}, "ITEM_PIPELINES": {SievePipeline: 1}}]
)
@in_reactor
async def test_all_formats_parse_and_only_xml_changes_the_keys(crawl, parse, by_hand):
    feeds = {name: {"format": name} for name in ("json", "jsonl", "csv", "xml", "marshal", "pickle")}
    run = await crawl(parse, FEEDS=feeds, SIEVE_CLEANED_FIELD="clean", **MARKING, **by_hand)
    verdict = run.items[0]["sieve"]
    assert {f"relevance:{name}" for name in NAMES} <= verdict["scores"].keys()
    with open("csv", encoding="utf-8", newline="") as file:
        (row,) = csv.DictReader(line.replace("\0", "") for line in file)
    assert ast.literal_eval(row["sieve"])["scores"] == verdict["scores"]
    assert json.loads(Path("json").read_bytes()) == delivered(Path("jsonl")) == run.items
    assert [marshal.loads(Path("marshal").read_bytes())] == run.items
    assert [pickle.loads(Path("pickle").read_bytes())] == run.items
    for parser in (ElementTree, etree):
        item = parser.parse("xml").find("item")
        assert item.findtext("title") == "Northline\ufffd ferry"
        assert (
            float(item.findtext("sieve/scores/relevance_x003A_chips")) == verdict["scores"]["relevance:chips"]
        )
        assert len({topic.tag for topic in item.find("sieve/topics")}) == len(NAMES)
        assert item.find("sieve/topics/台积电") is not None


class OwnExporter(XmlItemExporter):
    def serialize_field(self, field, name, value):
        return "mine" if name == "title" else super().serialize_field(field, name, value)


@in_reactor
async def test_xml_feed_parses_with_its_own_exporter_encoding_and_field_names(crawl, parse):
    options = {"format": "own", "encoding": "ascii", "fields": {"title": "title", "why": "verdict"}}
    await crawl(
        parse,
        FEEDS={"xml": options},
        FEED_EXPORTERS={"own": OwnExporter},
        SIEVE_VERDICT_FIELD="why",
        **MARKING,
    )
    item = ElementTree.parse("xml").find("item")
    assert item.findtext("title") == "mine" and len(item.find("verdict/topics")) == len(NAMES)


def test_any_key_becomes_an_xml_name_of_its_own():
    chance = random.Random(0)
    parts = ["_", "x003A", "_x003A_", ":", "1", "-", " ", "é", "×", "台", "㐀", "🙂", "\0", "\ud800", "a"]
    keys = {"".join(chance.choices(parts, k=chance.randint(1, 4))) for _ in range(3000)}
    names = {_xml_name(key, "utf-8") for key in keys}
    assert len(names) == len(keys)
    assert all(ElementTree.fromstring(f"<{name}/>").tag == name for name in names)
