"""How well reports are grouped, and how fast a day lists: `python -m benchmarks.stories DATA`."""

import time
import zlib
from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime, timedelta, timezone
from itertools import islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

from scrapy_sieve import Article, Config, Sieve

from .common import print_table, rows, run
from .million import filler

STREAMS = ("zh-outlets", "zh-months", "zh-crawl", "en-web", "en-wire")
SAME_EVENT = ("summary", "added-fact")
DAY_ARTICLES = 10_000
STORED_DAYS = (2, 30)
SITES, NOTICES_A_SITE, OLD_PAGES = 100, 5, 500


def stream_rows(data: Path, name: str) -> list[dict[str, Any]]:
    """`zh-months` is the labelled pairs of six months for which there is no whole stream."""
    if name != "zh-months":
        return rows(data, name)
    pairs = [pair for pair in rows(data, "short-reports") if pair["stream"] is None]
    by_url = {pair[side]["url"]: pair[side] for pair in pairs for side in ("old", "new")}
    return sorted(by_url.values(), key=lambda row: row["date"])


def is_set_aside(pair: dict[str, Any]) -> bool:
    """Every other day, or half of a stream with no dates, took no part in any choice about the grouping."""
    if pair["stream"] == "zh-crawl":
        return zlib.crc32(pair["new"]["url"].encode()) % 2 == 1
    day = pair["new"].get("date")
    return not day or date.fromisoformat(day[:10]).toordinal() % 2 == 1


def filled(stream: list[dict[str, Any]]) -> Sieve:
    sieve = Sieve(Config(workers=0))
    for _ in sieve.check_many(
        Article(r["text"], r["url"], r.get("title"), date=r.get("date")) for r in stream
    ):
        pass
    return sieve


def shares(data: Path, name: str, story_of: dict[str | None, int]) -> list[str]:
    """Return the shares of same-event and other pairs that stand together: set aside, then tuned on."""
    total: Counter[tuple[bool, bool]] = Counter()
    together = total.copy()
    for pair in rows(data, "short-reports"):
        is_counted = pair["label"] != "unsure" and pair["type"] in (*SAME_EVENT, "other")
        if is_counted and (pair["stream"] or "zh-months") == name:
            key = is_set_aside(pair), pair["type"] in SAME_EVENT
            total[key] += 1
            together[key] += story_of.get(pair["new"]["url"], -1) == story_of.get(pair["old"]["url"])
    keys = [(aside, same) for aside in (True, False) for same in (True, False)]
    return [f"{together[key] / total[key]:.0%} of {total[key]}" for key in keys]


def in_one_day(stream: list[dict[str, Any]]) -> list[dict[str, Any]]:
    start, step = datetime(2024, 5, 14, tzinfo=timezone.utc), timedelta(days=1) / DAY_ARTICLES
    return [row | {"date": start + n * step} for n, row in enumerate(stream[:DAY_ARTICLES])]


def daily_crawls(stream: list[dict[str, Any]], days: int) -> Iterator[list[tuple[str, str]]]:
    """Yield each day's texts and URLs. The last two days have real articles, and the others filler.

    Every day, each site also shows one paywall text at new URLs and changes one standing page. Some pages
    of the first day are met again, and some are reposted.
    """
    texts = filler(stream)
    notices, standing, old = (list(islice(texts, count)) for count in (SITES, SITES, OLD_PAGES))
    real = ((row["text"], row["url"]) for row in stream)
    for day in range(days):
        pages = [(text, f"https://old.example/{n}") for n, text in enumerate(old)]
        for n in range(SITES):
            site = f"https://site{n}.example"
            pages += [(notices[n], f"{site}/{day}/{each}") for each in range(NOTICES_A_SITE)]
            pages += [(f"{next(texts)[:60]}。{standing[n]}", f"{site}/live")]
            pages += [(old[(day * SITES + n) % OLD_PAGES], f"{site}/{day}/repost")]
        made = ((text, f"https://site{n % SITES}.example/{day}/news/{n}") for n, text in enumerate(texts))
        yield pages + list(islice(real if day >= days - 2 else made, DAY_ARTICLES + OLD_PAGES - len(pages)))


def crawl_daily(sieve: Sieve, stream: list[dict[str, Any]], days: int) -> None:
    """Fill a store with a crawl for each day, of which the last is an hour old."""
    last = time.time() - 3600
    for day, pages in enumerate(daily_crawls(stream, days), 1):
        then = last - (days - day) * 86_400
        with patch("time.time", lambda then=then: then):
            dated = (Article(*page, date=int(then) - 8 * (len(pages) - n)) for n, page in enumerate(pages))
            for _ in sieve.check_many(dated):
                pass


def timed_list(sieve: Sieve) -> list[str]:
    start = time.process_time()
    stories = sieve.stories("24h")
    seconds = time.process_time() - start
    return [f"{len(stories):,}", f"{sum(len(story.pages) for story in stories):,}", f"{seconds:.1f}"]


def main(data: Path) -> None:
    """Feed each stream to an empty store, list its stories, and look for the labelled short reports."""
    lines = []
    for name in STREAMS:
        with filled(stream_rows(data, name)) as sieve:
            story_of = {page.url: n for n, story in enumerate(sieve.stories()) for page in story.pages}
        lines.append([name, *shares(data, name, story_of)])
    print_table(
        ["Stream", "Same event, set aside", "Other, set aside", "Same event, tuned on", "Other, tuned on"],
        lines,
    )

    lines = []
    for name in ("zh-crawl", "en-web"):
        with filled(in_one_day(rows(data, name))) as sieve:
            lines.append([name, 1, *timed_list(sieve)])
    for days in STORED_DAYS:
        with Sieve(Config(workers=0)) as sieve:
            crawl_daily(sieve, rows(data, "zh-crawl"), days)
            lines.append(["zh-crawl", days, *timed_list(sieve)])
    print_table(
        [f"{DAY_ARTICLES:,} articles a day from", "Days stored", "Stories", "Pages", "CPU seconds to list"],
        lines,
    )


if __name__ == "__main__":
    run(main)
