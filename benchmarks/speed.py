"""Whole processes timed side by side, then how time grows with the input. Linux only."""

import argparse
import gzip
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from scrapy_sieve import Article, Config, Sieve
from scrapy_sieve.extraction import extract

from .common import print_table, rows
from .peers import PEERS, IsNew

REPEATS = 2
TABLES = ("start", "check", "filter", "cores", "pages", "growth")
STREAMS = ("zh-crawl", "zh-outlets", "en-wire", "en-web")
RIVALS = ("datasketch", "rensa")
SINGLE_CHECKS, _TURN = 5000, 250
Row = dict[str, Any]
FILTER = [sys.executable, "-m", "scrapy_sieve", "filter"]


def race(commands: dict[str, tuple[list[object], int]], repeats: int = REPEATS) -> dict[str, float]:
    """The best wall-clock seconds of each command, pinned to its number of cores. They take turns."""
    cores, best = sorted(os.sched_getaffinity(0)), dict.fromkeys(commands, float("inf"))
    for _ in range(repeats):
        for name, (command, count) in commands.items():
            with tempfile.TemporaryDirectory() as folder:
                words = [str(word).replace("SCRATCH", folder) for word in command]
                started = time.perf_counter()
                subprocess.run(
                    words,
                    check=True,
                    capture_output=True,
                    preexec_fn=lambda n=count: os.sched_setaffinity(0, cores[:n]),
                )
                best[name] = min(best[name], time.perf_counter() - started)
    return best


def ours(source: Path, *options: object) -> list[object]:
    return [*FILTER, source, "-o", "SCRATCH/kept.jsonl", "--store", "SCRATCH/store", *options]


def peer(name: str, source: Path) -> list[object]:
    return [sys.executable, "-m", "benchmarks.peers", name, source, "SCRATCH/kept.jsonl"]


def everything_on(data: Path, folder: Path, language: str) -> list[object]:
    """A named topic for each set of seed words, and 100,000 sensitive words."""
    chance = random.Random(0)
    glyphs = [chr(code) for code in range(0x4E00, 0x6000)]
    words = ("".join(chance.choices(glyphs, k=chance.randint(2, 4))) for _ in range(100_000))
    (folder / "words.txt").write_text("\n".join(words), "utf-8")
    lists = json.dumps({"listed": str(folder / "words.txt")})
    seeds = json.loads((data / f"{language}-seeds.json").read_text("utf-8"))
    topics = json.dumps({name: {"seed_words": listed} for name, listed in seeds.items()})
    return ["-s", f"SIEVE_TOPICS={topics}", "-s", f"SIEVE_SENSITIVE_WORDS={lists}"]


def filters(data: Path, folder: Path, repeats: int) -> Iterator[list[object]]:
    for stream in STREAMS:
        source = data / f"{stream}.jsonl.gz"
        commands = {
            "scrapy-sieve": (ours(source), 1),
            "scrapy-sieve, topics and sensitive words": (
                ours(source, *everything_on(data, folder, stream[:2])),
                1,
            ),
            **{name: (peer(name, source), 1) for name in RIVALS},
        }
        seconds, count = race(commands, repeats), len(rows(data, stream))
        for name, taken in seconds.items():
            yield [
                stream,
                name,
                f"{taken:.2f}",
                f"{count / taken:,.0f}",
                f"{seconds['datasketch'] / taken:.2f}",
            ]


def single_checks(data: Path, folder: Path) -> Iterator[list[object]]:
    for stream in STREAMS:
        articles = rows(data, stream)[: SINGLE_CHECKS + _TURN]
        with one_core(), Sieve() as temporary, Sieve(Config(store=str(folder / stream))) as durable:
            checks = {
                "scrapy-sieve": partial(check_row, temporary),
                "scrapy-sieve, each synced to disk": partial(check_row, durable),
                **{name: partial(check_text, PEERS[name]()) for name in RIVALS},
            }
            seconds = in_turns(checks, articles)
        for name, taken in seconds.items():
            yield [
                stream,
                name,
                f"{taken / SINGLE_CHECKS * 1000:.2f}",
                f"{seconds['datasketch'] / taken:.2f}",
            ]


def check_row(sieve: Sieve, number: int, row: Row) -> None:
    sieve.check(row["text"], row["url"], row.get("title"), date=row.get("date"))


def check_text(is_new: IsNew, number: int, row: Row) -> None:
    is_new(number, row["text"])


def in_turns(checks: Mapping[str, Callable[[int, Row], None]], articles: list[Row]) -> dict[str, float]:
    """The seconds that each takes. Short turns share out the machine's noise, and the first is not timed."""
    seconds = dict.fromkeys(checks, 0.0)
    for first in range(0, len(articles), _TURN):
        for name, check in checks.items():
            started = time.perf_counter()
            for number, row in enumerate(articles[first : first + _TURN], first):
                check(number, row)
            seconds[name] += time.perf_counter() - started if first else 0
    return seconds


@contextmanager
def one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def two_cores(data: Path, folder: Path, repeats: int) -> Iterator[list[object]]:
    """Time a long run in each language, of two streams one after the other, on one core and on two."""
    for names in (STREAMS[:2], STREAMS[2:]):
        lines = [json.dumps(row, ensure_ascii=False) for name in names for row in rows(data, name)]
        (source := folder / "long.jsonl").write_text("\n".join(lines), "utf-8")
        one, two = race({"one": (ours(source), 1), "two": (ours(source), 2)}, repeats).values()
        yield [" and ".join(names), f"{len(lines):,}", f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}"]


def whole_job(data: Path) -> Iterator[list[object]]:
    """Time the way from HTML to a verdict, page by page, beside trafilatura with each peer."""
    import trafilatura

    def with_sieve(sieve: Sieve, page: Row) -> None:
        found = extract(page["html"], page["url"])
        sieve.check(found.text, page["url"], found.title, found.date)

    def with_peer(is_new: IsNew, number: int, page: Row) -> None:
        found = trafilatura.bare_extraction(page["html"], url=page["url"], with_metadata=True)
        is_new(number, found.text if found else "")

    for language in ("zh", "en"):
        pages, best = rows(data, f"{language}-pages"), dict.fromkeys(("scrapy-sieve", *RIVALS), float("inf"))
        for _ in range(1 + REPEATS):  # the first turn loads the libraries
            with one_core(), Sieve() as sieve:
                tools = {name: partial(with_peer, PEERS[name]()) for name in RIVALS}
                for name, check in {"scrapy-sieve": lambda _, page: with_sieve(sieve, page), **tools}.items():
                    started = time.perf_counter()
                    for number, page in enumerate(pages):
                        check(number, page)
                    best[name] = min(best[name], time.perf_counter() - started)
        for name, taken in best.items():
            tool = name if name == "scrapy-sieve" else f"trafilatura and {name}"
            yield [
                f"{language}-pages",
                tool,
                f"{taken / len(pages) * 1000:.1f}",
                f"{best['datasketch'] / taken:.2f}",
            ]


def start_up(data: Path, folder: Path) -> Iterator[list[object]]:
    with gzip.open(source := folder / "one.jsonl.gz", "wt") as file:
        json.dump(rows(data, "zh-crawl")[0], file)
    jieba = [sys.executable, "-c", "import jieba; jieba.initialize()"]
    cold = ["env", "XDG_CACHE_HOME=SCRATCH", *ours(source)]
    commands = {
        "jieba.initialize()": (jieba, 1),
        "first verdict": (ours(source), 1),
        "first verdict, with an empty cache": (cold, 1),
    }
    yield from ([name, f"{taken:.2f}"] for name, taken in race(commands).items())


def template_reports(count: int) -> Iterator[Article]:
    chance = random.Random(0)
    for number in range(count):
        name = "".join(chance.choices("华安南方富国宝盈景顺长城东兴嘉实博时招商广发", k=4))
        a, b, c, d = (round(chance.uniform(0.1, 30), 2) for _ in range(4))
        text = (
            f"{number % 12 + 1}月{number % 28 + 1}日，{name}成长混合每份净值{a}元，比昨天高{b}%。"
            f"过去一个月它回落了{c}%，而一年来仍有{d}%的涨幅。最新季报表明，"
            "它的资产以股票为主，另有少量债券和现金。经理上任以来多次调整持仓。"
        )
        yield Article(text, f"https://funds.example/{number}")


def growth(data: Path) -> Iterator[list[object]]:
    with Sieve(Config(workers=0)) as sieve:
        reports = list(template_reports(50_000))
        for start in range(0, len(reports), 10_000):
            started = time.perf_counter()
            dropped = sum(not verdict.keep for verdict in sieve.check_many(reports[start : start + 10_000]))
            each = (time.perf_counter() - started) / 10
            yield [
                f"template reports {start + 1:,} to {start + 10_000:,}, {dropped} dropped",
                f"{each:.2f}",
                "",
            ]

    for language in ("zh", "en"):
        stream = rows(data, f"{language}-crawl")
        whole = "\n".join(row["text"] for row in stream if row["kind"] == "original").encode()
        for size in (100_000, 1_000_000):
            text = whole[:size].decode(errors="ignore")
            copy = text.replace("的", "之").replace(" the ", " this ")
            yield [f"{language}, {size // 1000:,} KB, then an edited copy", *time_and_memory([text, copy])]


def time_and_memory(texts: list[str]) -> list[str]:
    def check_all() -> float:
        with Sieve() as sieve:
            started = time.perf_counter()
            for number, text in enumerate(texts):
                sieve.check(text, url=str(number))
            return time.perf_counter() - started

    seconds = check_all()
    tracemalloc.start()
    check_all()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [f"{seconds * 1000:.0f}", f"{peak / 1e6:.0f}"]


def main(data: Path, tables: Collection[str] = TABLES, repeats: int = REPEATS) -> None:
    """Print the speed tables."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        contents = {
            "start": (["Start-up", "Seconds"], start_up(data, folder)),
            "check": (["Stream", "Tool", "ms an article", "Against datasketch"], single_checks(data, folder)),
            "filter": (
                ["Stream", "Tool", "Seconds", "Texts a second", "Against datasketch"],
                filters(data, folder, repeats),
            ),
            "cores": (
                ["Streams", "Articles", "One core, seconds", "Two", "Gain"],
                two_cores(data, folder, repeats),
            ),
            "pages": (["Pages", "Tool", "ms a page", "Against datasketch"], whole_job(data)),
            "growth": (["Python API", "ms", "Peak MB"], growth(data)),
        }
        for name in tables:
            print_table(*contents[name])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of labelled sets")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    parser.add_argument("--repeats", type=int, default=REPEATS, help="runs of each process; the best counts")
    main(**vars(parser.parse_args()))
