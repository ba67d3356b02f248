import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.loopback import delivered

EXAMPLE = Path(__file__).parents[2] / "example_project"
WIRE = {"bakery-shares", "ferry", "flash", "funds", "library", "observatory", "prices-north", "tea"}
HERALD_NEWS = {"ferry-delayed", "ferry-islanders", "ferry-lawsuit", "photo", "prices-south"}


@pytest.fixture
def example(tmp_path):
    return shutil.copytree(EXAMPLE, tmp_path / "example", ignore=shutil.ignore_patterns(".scrapy", "output"))


def python(*arguments, cwd=None):
    done = subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    return done.stdout


def stories(feed):
    return [item["url"].rpartition("/")[2] for item in delivered(feed)]


def test_demo_keeps_the_news_and_shows_each_drop(example):
    shown = python(example / "run.py")
    kept = {feed.stem: set(stories(feed)) for feed in (example / "output").iterdir()}
    assert kept == {
        "wire": WIRE,
        "herald": HERALD_NEWS,
        "markets": {"bakery-shares", "funds"},
        "general": WIRE,
    }
    for reason in ("repost", "excerpt", "summary", "off_topic", "too_short"):
        assert f"DROPPED {reason}" in shown
    assert "follows http://wire.example/ferry, and adds:" in shown
    assert re.search(r"profit doubles +\[.*millbrook", shown)
    headline, *lines = shown.partition("most carried first\n")[2].splitlines()
    assert "ferry" in headline and "(outlets: 2, first: wire.example)" in headline
    roles = [line.split()[1] for line in lines if line.startswith("    2024")]
    assert roles[:5] == ["article", "repost", "article", "follow_up", "follow_up"]
    assert all(f"  {city}蔬菜价格周报  (outlets: 1" in shown for city in ("北原市", "南浦市"))


@pytest.mark.parametrize("path", ["", "sitemap.xml"])
def test_general_spider_takes_a_start_page_or_a_sitemap(example, path):
    python(
        "-m",
        "scrapy",
        "crawl",
        "general",
        "-a",
        f"url=http://wire.example/{path}",
        "-O",
        "out.jsonl",
        cwd=example,
    )
    assert sorted(stories(example / "out.jsonl")) == sorted(WIRE)


def test_two_redis_workers_deliver_each_story_once(example, redis_url):
    python(example / "run_workers.py", redis_url)
    names = [name for feed in (example / "output").iterdir() for name in stories(feed)]
    assert set(names) == WIRE | HERALD_NEWS
    # A full article is news even after its excerpt or summary, so only true reposts must come once.
    assert names.count("ferry") == names.count("library") == 1
