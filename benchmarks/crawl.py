"""Real crawls of the labelled sets, served on loopback: what comes out, and how fast."""

import argparse
import json
import os
import random
import re
import socket
import subprocess
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from .common import COPIES, NEWS, print_table, rows
from .loopback import NO_ADDON, crawl, delivered, news_page, numbered, page, serve, start_crawl

STREAMS = ("en-web", "zh-outlets")
SHORT_REPORT_KINDS = {"copy": "real-summary", "news": "short-news"}
RATE_COLUMNS = ("Pages", "Seconds without", "With the add-on", "Share of the rate kept")
TIMED_PAGES = 10_000
EXTRACTED_PAGES = 500
SHARED_PAGES = 6000
LISTED_ITEMS = 1000
ROUNDS = 3
EXTRACT = {"SIEVE_EXTRACT": True}
LINKS_A_PAGE = 8
SAME_SECTION = 0.8
HEADLINE_CHARACTERS = 20


def main() -> None:
    """Crawl the labelled sets on loopback: what comes out, how fast, and in how much memory."""
    tables = {each.__name__: each for each in (streams, speed, memory, start_up, focus, two_workers)}
    parser = argparse.ArgumentParser(description=main.__doc__)
    parser.add_argument("data", type=Path, help="the folder of labelled sets")
    parser.add_argument("--table", action="append", choices=tables, help="print only this; may be repeated")
    options = parser.parse_args()
    for name in options.table or tables:
        with TemporaryDirectory() as folder:
            tables[name](options.data, Path(folder))


def streams(data: Path, folder: Path) -> None:
    """Crawl whole streams with only the add-on set, and print the share dropped by kind and the rate kept.

    Pages are requested in the stream's order, for which the labels hold, and arrive in nearly that order.
    """
    for name in STREAMS:
        stream = _labelled(data, name)
        what = {"count": len(stream), "reader": "news"}
        with serve(numbered(map(news_page, stream))) as site:
            without = _seconds(folder / f"{name}-alone", NO_ADDON, site=site, **what)
            with_ours = _seconds(folder / name, {}, site=site, **what)
        if len(delivered(folder / f"{name}-alone" / "feed.jsonl")) != len(stream):
            raise RuntimeError(f"Scrapy alone did not deliver every page of {name}")
        kept = {item["page"] for item in delivered(folder / name / "feed.jsonl")}
        total = Counter(row["kind"] for row in stream)
        dropped = Counter(row["kind"] for number, row in enumerate(stream) if number not in kept)
        wanted = {**dict.fromkeys(NEWS, "keep"), **dict.fromkeys(COPIES, "drop")}
        lines = [
            [kind or "unlabelled", wanted.get(kind, ""), pages, dropped[kind], f"{dropped[kind] / pages:.2%}"]
            for kind, pages in total.most_common()
        ]
        lines.sort(key=lambda line: line[1], reverse=True)
        print_table([f"Kind in {name}", "Wanted", "Pages", "Dropped", "Share"], lines)
        print_table(["Crawl", *RATE_COLUMNS], [[name, *_rate_cells(len(stream), without, with_ours)]])


def _labelled(data: Path, name: str) -> list[dict[str, Any]]:
    """Return a stream's rows, in which an `original` that was labelled as a short report has that kind."""
    reports = (report for report in rows(data, "short-reports") if report["stream"] == name)
    kinds = {report["new"]["url"]: SHORT_REPORT_KINDS.get(report["label"]) for report in reports}
    return [
        row | {"kind": kinds.get(row["url"], "original")} if row["kind"] == "original" else row
        for row in rows(data, name)
    ]


def speed(data: Path, folder: Path) -> None:
    stream = rows(data, "zh-crawl")
    articles = [page(row["text"]) for row in stream[:TIMED_PAGES]]
    listed = [page("\n".join(" ".join(row["text"].split()) for row in stream[:LISTED_ITEMS]))]
    one_by_one = {"CONCURRENT_ITEMS": 1}
    races = [
        ("own selectors", articles, "selectors", "selectors", {}),
        (
            "extraction, against trafilatura in the callback",
            _real_pages(data),
            "trafilatura",
            "sieve",
            EXTRACT,
        ),
        (f"{LISTED_ITEMS} items from one callback, CONCURRENT_ITEMS=1", listed, "list", "list", one_by_one),
    ]
    print_table(
        ["Crawl", *RATE_COLUMNS],
        ([name, *_compare_rates(folder / str(number), *race)] for number, (name, *race) in enumerate(races)),
    )


def _real_pages(data: Path) -> list[str]:
    real = [row["html"] for name in ("zh-pages", "en-pages") for row in rows(data, name)]
    return [real[number % len(real)] for number in range(EXTRACTED_PAGES)]


def _compare_rates(
    folder: Path, pages: list[str], their_reader: str, our_reader: str, settings: Mapping[str, Any]
) -> list[object]:
    """Time whole crawls without and with the add-on, in turns. Each of ours begins with an empty store."""
    theirs, ours = [], []
    with serve(numbered(pages)) as site:
        for turn in range(ROUNDS):
            at, what = folder / str(turn), {"site": site, "count": len(pages)}
            theirs.append(_seconds(at, {**settings, **NO_ADDON}, reader=their_reader, **what))
            ours.append(_seconds(at, settings, reader=our_reader, **what))
    return _rate_cells(len(pages), median(theirs), median(ours))


def _rate_cells(pages: int, without: float, with_ours: float) -> list[object]:
    return [pages, f"{without:.1f}", f"{with_ours:.1f}", f"{without / with_ours:.2f}"]


def _seconds(folder: Path, settings: Mapping[str, Any], **arguments: Any) -> float:
    start = time.perf_counter()
    if start_crawl(folder, "feed.jsonl", settings, **arguments).wait():
        raise RuntimeError(f"the crawl in {folder} failed")
    return time.perf_counter() - start


def memory(data: Path, folder: Path) -> None:
    """The peak, over a whole crawl, of the sum for all its processes. It reads Linux's /proc."""
    articles = [page(row["text"]) for row in rows(data, "zh-crawl")[:TIMED_PAGES]]
    lines = []
    for name, pages, reader, settings in (
        ("Scrapy alone", articles, "selectors", NO_ADDON),
        ("with the add-on", articles, "selectors", {}),
        ("with SIEVE_WORKERS=0", articles, "selectors", {"SIEVE_WORKERS": 0}),
        ("with extraction", _real_pages(data), "sieve", EXTRACT),
    ):
        with serve(numbered(pages)) as site:
            at = folder / str(len(lines))
            process = start_crawl(at, "feed.jsonl", settings, site=site, count=len(pages), reader=reader)
            samples = []
            while process.poll() is None:
                samples.append(_footprint(process.pid))
                time.sleep(0.1)
        lines.append([name, len(pages), *map(max, zip(*samples, strict=True))])
    print_table(["Crawl", "Pages", "Processes", "Private memory, MB", "With mapped files, MB"], lines)


def _footprint(group: int) -> tuple[int, int, int]:
    """Processes, and megabytes without and with the files that they map. A shared page counts once."""
    sizes = []
    for rollup in Path("/proc").glob("[0-9]*/smaps_rollup"):
        with suppress(OSError):
            if os.getpgid(int(rollup.parent.name)) == group:
                sizes.append(dict(re.findall(r"(\w+): +(\d+) kB", rollup.read_text())))
    private, total = (sum(int(size.get(name, 0)) for size in sizes) // 1024 for name in ("Pss_Anon", "Pss"))
    return len(sizes), private, total


def start_up(data: Path, folder: Path) -> None:
    """A whole crawl of one page. A fresh container has neither a store nor the cache of word tables."""
    lines = []
    for stream in ("zh-crawl", "en-wire"):
        times: list[list[float]] = [[], [], []]
        with serve(numbered([page(rows(data, stream)[0]["text"])])) as site:
            for turn in range(ROUNDS):
                at = folder / f"{stream}{turn}"
                with patch.dict(os.environ, XDG_CACHE_HOME=str(at / "cache")):
                    for seconds, settings in zip(times, (NO_ADDON, {}, {}), strict=True):
                        seconds.append(_seconds(at, settings, site=site, count=1))
        lines.append([stream, *(f"{median(seconds):.1f}" for seconds in times)])
    print_table(["One page of", "Seconds, Scrapy alone", "Empty cache", "Next run"], lines)


def focus(data: Path, folder: Path) -> None:
    """The on-topic articles that the first fifth of the requests deliver."""
    articles = rows(data, "zh-topics")
    pages = _linked_site(articles)
    budget = len(pages) // 5
    lines = []
    with serve(pages) as site:
        for topic, seeds in json.loads((data / "zh-seeds.json").read_text(encoding="utf-8")).items():
            found = []
            for focused in (False, True):
                # Marking delivers every article, so that the feed shows what was fetched.
                settings = {
                    "SIEVE_SEED_WORDS": ",".join(seeds),
                    "SIEVE_FOCUS": focused,
                    "SIEVE_MARK_ONLY": True,
                }
                feed = crawl(
                    folder / f"{topic}{focused}",
                    "feed.jsonl",
                    {**settings, "CLOSESPIDER_PAGECOUNT": budget},
                    site=site,
                )
                first = sorted(feed, key=lambda item: item["fetched"])[:budget]
                on_topic = [item for item in first if articles[_number(item)]["topic"] == topic]
                found.append((len(on_topic), sum(item["sieve"]["keep"] for item in on_topic)))
            total = sum(article["topic"] == topic for article in articles)
            (plain, plain_kept), (steered, steered_kept) = found
            lines.append(
                [
                    topic,
                    total,
                    f"{plain} ({plain_kept})",
                    f"{steered} ({steered_kept})",
                    f"{steered / max(plain, 1):.1f}",
                ]
            )
    print_table(
        [f"Topic, in {budget} requests", "On the site", "Unfocused: fetched (kept)", "Focused", "Ratio"],
        lines,
    )


def _linked_site(articles: Sequence[Mapping[str, Any]]) -> dict[str, str]:
    """A front page, an index of each section, and articles whose links mostly stay in their section."""
    chance = random.Random(0)
    sections: dict[str, list[int]] = {}
    for number, article in enumerate(articles):
        sections.setdefault(article["topic"], []).append(number)

    def link(pool: Sequence[int]) -> tuple[str, str]:
        number = chance.choice(pool)
        return f"/{number}", articles[number]["text"].strip()[:HEADLINE_CHARACTERS]

    def links(topic: str) -> list[tuple[str, str]]:
        pools = (sections[topic], range(len(articles)))
        return [link(pools[chance.random() >= SAME_SECTION]) for _ in range(LINKS_A_PAGE)]

    pages = numbered(page(article["text"], links(article["topic"])) for article in articles)
    indexes = {f"/section{number}": page(links=links(topic)) for number, topic in enumerate(sections)}
    return {**pages, **indexes, "/": page(links=[(path, "更多") for path in indexes])}


def two_workers(data: Path, folder: Path) -> None:
    """Two processes that take their requests from one scrapy-redis queue, with each kind of store."""
    pages = numbered(page(row["text"]) for row in rows(data, "zh-crawl")[:SHARED_PAGES])
    half = len(pages) // 2
    lines = []
    with serve(pages) as site:
        for store in ("LMDB", "Redis"):
            with _redis_server(folder) as url:
                settings = {
                    "REDIS_URL": url,
                    "SCHEDULER": "scrapy_redis.scheduler.Scheduler",
                    "DUPEFILTER_CLASS": "scrapy_redis.dupefilter.RFPDupeFilter",
                    "SCHEDULER_PERSIST": True,
                    "SIEVE_STORE": url if store == "Redis" else "store",
                }
                feeds = {first: f"{store}{first}.jsonl" for first in (0, half)}
                start = time.perf_counter()
                for worker in [
                    start_crawl(folder, feed, settings, site=site, first=first, count=half)
                    for first, feed in feeds.items()
                ]:
                    worker.wait()
                rate = round(len(pages) / (time.perf_counter() - start))
            texts = [item["text"] for feed in feeds.values() for item in delivered(folder / feed)]
            lines.append([store, len(pages), len(texts), len(texts) - len(set(texts)), rate])
    print_table(["Two workers' store", "Pages", "Delivered", "Delivered twice", "Pages/s"], lines)


@contextmanager
def _redis_server(folder: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            if not any("Ready to accept" in line for line in server.stdout or ()):
                raise RuntimeError("redis-server did not start")
            yield f"redis://127.0.0.1:{port}/0"
        finally:
            server.terminate()


def _number(item: Mapping[str, Any]) -> int:
    return int(item["url"].rpartition("/")[2])


if __name__ == "__main__":
    main()
