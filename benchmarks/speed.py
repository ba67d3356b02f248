"""Whole processes timed side by side, then how time grows with the input. Linux only."""

import gzip
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

from scrapy_sieve import Article, Config, Sieve

from .common import print_table, rows, run

REPEATS = 3
FILTER = [sys.executable, "-m", "scrapy_sieve", "filter"]


def race(commands: dict[str, tuple[list[object], int]], repeats: int = REPEATS) -> dict[str, float]:
    """The best wall-clock seconds of each command, pinned to its number of cores. They take turns."""
    cores, best = sorted(os.sched_getaffinity(0)), dict.fromkeys(commands, float("inf"))
    for repeat in range(repeats):
        for name, (command, count) in commands.items():
            with tempfile.TemporaryDirectory() as folder:
                if repeat and best[name] > 30:
                    continue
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


def everything_on(folder: Path, seeds: list[str]) -> list[object]:
    chance = random.Random(0)
    glyphs = [chr(code) for code in range(0x4E00, 0x6000)]
    words = ("".join(chance.choices(glyphs, k=chance.randint(2, 4))) for _ in range(100_000))
    (folder / "words.txt").write_text("\n".join(words), "utf-8")
    lists = json.dumps({"listed": str(folder / "words.txt")})
    return ["-s", f"SIEVE_SEED_WORDS={','.join(seeds)}", "-s", f"SIEVE_SENSITIVE_WORDS={lists}"]


def streams(data: Path, folder: Path) -> Iterator[list[object]]:
    for language, topic in (("zh", "finance"), ("en", "business")):
        source = data / f"{language}-crawl.jsonl.gz"
        seeds = json.loads((data / f"{language}-seeds.json").read_text("utf-8"))[topic]
        commands = {
            "scrapy-sieve": (ours(source), 1),
            "scrapy-sieve, two cores": (ours(source), 2),
            "scrapy-sieve, relevance and 100,000 sensitive words": (
                ours(source, *everything_on(folder, seeds)),
                1,
            ),
            **{name: (peer(name, source), 1) for name in ("datasketch", "simhash", "rensa", "segmentation")},
        }
        seconds, count = race(commands), len(rows(data, f"{language}-crawl"))
        for name, taken in seconds.items():
            yield [
                f"{language}-crawl",
                name,
                f"{taken:.2f}",
                f"{count / taken:,.0f}",
                f"{seconds['scrapy-sieve'] / taken:.2f}",
            ]


def start_up(data: Path, folder: Path) -> Iterator[list[object]]:
    with gzip.open(source := folder / "one.jsonl.gz", "wt") as file:
        json.dump(rows(data, "zh-crawl")[0], file)
    jieba = [sys.executable, "-c", "import jieba; jieba.initialize()"]
    cold = ["env", "XDG_CACHE_HOME=SCRATCH", *ours(source)]
    commands = {
        "jieba.initialize()": (jieba, 1),
        "first verdict": (ours(source), 1),
        "first verdict ever": (cold, 1),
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
        with Sieve() as sieve:
            started = time.perf_counter()
            for row in stream[:3000]:
                sieve.check(row["text"], url=row["url"])
            yield [
                f"{language}-crawl through `check`, one at a time",
                f"{(time.perf_counter() - started) / 3:.2f}",
                "",
            ]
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


def main(data: Path) -> None:
    """Print the speed tables."""
    with tempfile.TemporaryDirectory() as folder:
        print_table(["Start-up", "Seconds"], start_up(data, Path(folder)))
        print_table(
            ["Stream", "Tool", "Seconds", "Texts a second", "Rate against ours"], streams(data, Path(folder))
        )
    print_table(["Python API", "ms", "Peak MB"], growth(data))


if __name__ == "__main__":
    run(main)
