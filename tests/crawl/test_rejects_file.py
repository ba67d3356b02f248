import asyncio
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from scrapy_sieve.crawl.rejects_file import RejectsFile


@pytest.fixture
def counts():
    return Counter()


@pytest.fixture
def write(tmp_path, counts):
    def write(lines, megabytes=1):
        stats = SimpleNamespace(inc_value=lambda name, count: counts.update({name: count}))
        file = RejectsFile(tmp_path / "news.jsonl", megabytes, stats)
        for line in lines:
            file.add(line.encode() + b"\n")
        with ThreadPoolExecutor(1) as thread:  # the reactor owns this thread's event loop
            thread.submit(asyncio.run, file.flush()).result()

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


def test_unwritten_drops_are_counted_and_logged(write, tmp_path, counts, caplog):
    (tmp_path / "news.jsonl").mkdir()
    write(["one", "two"])
    assert counts == {"sieve/rejects_unwritten": 2}
    assert "2 dropped items were not written" in caplog.text
