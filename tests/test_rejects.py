import json
import math
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date, datetime, timezone
from decimal import Decimal

import pytest
from scrapy import Field, Item

from scrapy_sieve import Reason, Verdict
from scrapy_sieve._rejects import RejectsFile, reject_line


def saved(item):
    return json.loads(reject_line(Verdict(False, Reason.REPOST), item, "text"))["item"]


@dataclass
class Photo:
    caption: str


class Story(Item):
    photos = Field()


class Unprintable:
    def __str__(self):
        raise RuntimeError


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("新闻".encode(), "新闻"),
        (b"\xff\xd8", {"base64": "/9g="}),
        ({1: "a", "1": "b", b"k": "c", (1, 2): "d", None: "e"}, {"1_": "a", "1": "b", "k": "c", "[1, 2]": "d", "null": "e"}),
        ((math.inf, 2**70, "\ud800"), [math.inf, 2**70, "\ud800"]),
        ([date(2024, 5, 14), datetime(2024, 5, 14, 8, 30), Decimal("0.10")], ["2024-05-14", "2024-05-14T08:30:00", "0.10"]),
        (Story(photos=[Photo("Quay")]), {"photos": [{"caption": "Quay"}]}),
        (Unprintable(), "<unprintable Unprintable>"),
    ],
)  # fmt: skip
def test_any_value_is_saved_readably(value, expected):
    assert saved({"value": value}) == {"value": expected}


def test_item_that_refers_to_itself_is_saved():
    shared = ["twice"]
    item = {"text": "Quay", "one": shared, "two": shared}
    item["self"] = [item]
    assert saved(item) == {**item, "self": ["<circular reference>"]}


def test_endless_nesting_is_cut_and_the_rest_is_saved():
    deep = []
    for _ in range(5000):
        deep = [deep]
    assert saved({"deep": deep, "text": "Quay"})["text"] == "Quay"


def test_no_key_is_ever_lost():
    chance = random.Random(0)
    keys = [0, "0", "0_", b"0", 0.5, "0.5", True, "true", None, "null", (), "[]", b"\xff", frozenset([0])]
    for _ in range(200):
        item = {key: number for number, key in enumerate(chance.sample(keys, chance.randrange(len(keys))))}
        assert list(saved(item).values()) == list(item.values())


def test_line_says_when_and_by_which_spider():
    line = json.loads(reject_line(Verdict(False, Reason.REPOST), {}, "text", "news"))
    assert line["spider"] == "news"
    assert abs((datetime.now(timezone.utc) - datetime.fromisoformat(line["time"])).total_seconds()) < 600


@pytest.fixture
def write(tmp_path):
    def write(lines, megabytes=1):
        RejectsFile(tmp_path / "news.jsonl", megabytes).append([line.encode() + b"\n" for line in lines])

    return write


def oldest_first(folder):
    names = ["news.3.jsonl", "news.2.jsonl", "news.1.jsonl", "news.jsonl"]
    return [
        line for name in names if (folder / name).exists() for line in (folder / name).read_text().split()
    ]


def test_files_stay_under_the_cap_and_hold_the_latest_drops(write, tmp_path):
    lines = [f"{number:09}" for number in range(1000)]
    write(lines, megabytes=0.004)
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) <= 4000
    assert oldest_first(tmp_path) == lines[-400:]


def test_item_larger_than_the_cap_is_still_written(write, tmp_path):
    write(["small", "x" * 5000], megabytes=0.004)
    assert oldest_first(tmp_path) == ["small", "x" * 5000]


def test_writers_that_share_a_file_lose_no_line_through_rotation(write, tmp_path):
    batches = [[f"{batch:04}-{line:04}" for line in range(10)] for batch in range(35)]
    with ThreadPoolExecutor(4) as writers:
        list(writers.map(lambda lines: write(lines, megabytes=0.004), batches))
    assert sorted(oldest_first(tmp_path)) == [line for lines in batches for line in lines]


def test_line_torn_by_a_kill_does_not_spoil_the_next(write, tmp_path):
    (tmp_path / "news.jsonl").write_text("torn")
    write(["whole"])
    assert oldest_first(tmp_path) == ["torn", "whole"]
