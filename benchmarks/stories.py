"""How well reports are grouped, and how fast a day lists: `python -m benchmarks.stories DATA`."""

import time
import zlib
from collections import Counter
from datetime import date, datetime, timedelta, timezone
from pathlib import Path
from typing import Any

from scrapy_sieve import Article, Config, Sieve

from .common import print_table, rows, run

STREAMS = ("zh-outlets", "zh-months", "zh-crawl", "en-web", "en-wire")
SAME_EVENT = ("summary", "added-fact")
DAY_ARTICLES = 10_000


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
            start = time.process_time()
            count = len(sieve.stories("24h"))
            lines.append([name, f"{count:,}", f"{time.process_time() - start:.1f}"])
    print_table([f"A day of {DAY_ARTICLES:,} articles from", "Stories", "CPU seconds to list"], lines)


if __name__ == "__main__":
    run(main)
