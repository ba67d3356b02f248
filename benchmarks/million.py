"""Rate, recall, size and memory with a million articles stored, beside the same with 25,000.

Filling the large store takes about ten minutes, and the run needs 10 GB of disk.
"""

import argparse
import json
import multiprocessing
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import rjieba

import scrapy_sieve
from scrapy_sieve import Article, Config, Sieve

from .common import COPIES, print_table, rows

SMALL, LARGE = 25_000, 1_000_000
WORDS_A_TEXT, SUBJECT_WORDS, SUBJECT_USES = 410, 14, 60
SINGLE_CHECKS = 1500
THIS_RELEASE = Path(scrapy_sieve.__file__).parents[1]
Rows = list[dict[str, Any]]


def filler(stream: Rows, seed: int = 0) -> Iterator[str]:
    """Texts with the word frequencies of real news, each dwelling on a few rarer words of its own."""
    counts = Counter(word for row in stream for word in rjieba.cut(row["text"]) if word.strip())
    words, uses = np.array(list(counts), object), np.array(list(counts.values()), float)
    everyday, subjects = (uses / uses.sum()).cumsum(), (np.sqrt(uses) * (uses < 3000)).cumsum()
    chance = np.random.default_rng(seed)
    while True:
        picks = everyday.searchsorted(chance.random(WORDS_A_TEXT) * everyday[-1])
        subject = subjects.searchsorted(chance.random(SUBJECT_WORDS) * subjects[-1])
        places = chance.integers(WORDS_A_TEXT, size=SUBJECT_USES)
        picks[places] = subject[(chance.random(SUBJECT_USES) ** 2 * SUBJECT_WORDS).astype(int)]
        yield "".join(words[picks].tolist())


class PeakMemory(threading.Thread):
    """Megabytes of this process's own memory, without the store's mapped file. Linux only."""

    daemon, peak = True, 0

    def now(self) -> int:
        return int(re.findall(r"RssAnon:\s+(\d+)", Path("/proc/self/status").read_text())[0]) // 1000

    def run(self) -> None:
        while True:
            self.peak = max(self.peak, self.now())
            time.sleep(0.02)


def split(stream: Rows) -> tuple[Rows, Rows]:
    """The news of the first half, which is buried among the filler, and the rest, which is timed."""
    first, second = stream[: len(stream) // 2], stream[len(stream) // 2 :]
    return [r for r in first if r["kind"] not in COPIES], [r for r in first if r["kind"] in COPIES] + second


def command(release: Path, *words: object) -> dict[str, Any]:
    """The arguments that make subprocess run a release's `scrapy-sieve`."""
    return {"args": [sys.executable, "-m", "scrapy_sieve", *map(str, words)], "cwd": release}


def fill(store: Path, stream: Rows, size: int, release: Path) -> None:
    buried, texts = split(stream)[0][:size], filler(stream)
    every, draft = size // len(buried), store.with_name("draft")
    shutil.rmtree(draft, ignore_errors=True)
    options = ("-o", "-", "--store", draft)
    with subprocess.Popen(
        **command(release, "filter", "-", *options), stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
    ) as process:
        assert process.stdin
        for number in range(size):
            if number % every == 0 and number // every < len(buried):
                row = buried[number // every]
            else:
                row = {"text": next(texts), "url": f"https://filler.example/news/2024/01/{number}.html"}
            process.stdin.write(json.dumps(row, ensure_ascii=False).encode() + b"\n")
    if process.returncode:
        raise SystemExit(f"could not fill {draft}")
    draft.rename(store)


def migrate(old: Path, store: Path) -> None:
    """Open a copy of the old store, and note beside it how long the first verdict took."""
    shutil.rmtree(draft := store.with_name("draft"), ignore_errors=True)
    shutil.copytree(old, draft)
    started, used = time.perf_counter(), time.process_time()
    with Sieve(Config(store=str(draft))) as sieve:
        sieve.check("The first article to be checked after the upgrade.", "https://upgrade.example/")
    taken = f"{time.perf_counter() - started:.0f} ({time.process_time() - used:.0f} of CPU)"
    store.with_suffix(".seconds").write_text(taken)
    draft.rename(store)


def filled_store(folder: Path, stream: Rows, size: int, old_release: Path | None) -> Path:
    """What the folder already has is not made again."""
    store, old = folder / f"current-{size}", folder / f"old-{size}"
    if old_release and not old.exists():
        fill(old, stream, size, old_release)
    if not store.exists():
        migrate(old, store) if old_release else fill(store, stream, size, THIS_RELEASE)
    return store


def seconds_to_answer(*words: object) -> str:
    taken = []
    for _ in range(3):
        started = time.perf_counter()
        subprocess.run(**command(THIS_RELEASE, *words), check=True, capture_output=True)
        taken.append(time.perf_counter() - started)
    return f"{min(taken):.2f}"


def measure(filled: Path, data: Path, size: int) -> dict[str, object]:
    stream = rows(data, "zh-crawl")
    timed, noted = split(stream)[1], filled.with_suffix(".seconds")
    alone, together = timed[-SINGLE_CHECKS:], timed[:-SINGLE_CHECKS]
    with tempfile.TemporaryDirectory(dir=filled.parent) as store:
        shutil.copytree(filled, store, dirs_exist_ok=True)
        os.sync()
        memory = PeakMemory()
        memory.peak = own = memory.now()
        memory.start()
        with Sieve(Config(store=store, workers=0)) as sieve:
            started = time.perf_counter()
            kept = [v.keep for v in sieve.check_many(Article(row["text"], row["url"]) for row in together)]
            rate, started = len(together) / (time.perf_counter() - started), time.perf_counter()
            kept += [sieve.check(row["text"], row["url"]).keep for row in alone]
            single = (time.perf_counter() - started) / len(alone)
        copies = {
            row["url"]: not keep for row, keep in zip(timed, kept, strict=True) if row["kind"] in COPIES
        }
        copy = next(url for url, is_dropped in copies.items() if is_dropped)
        return {
            "Articles stored": f"{size:,}",
            "Texts a second, in batches": f"{rate:,.0f}",
            "A single `check`, ms": f"{single * 1000:.2f}",
            "Copies dropped": f"{sum(copies.values()) / len(copies):.1%}",
            "KB an article": f"{(filled / 'data.mdb').stat().st_size / size / 1000:.2f}",
            "Peak memory, MB": memory.peak - own,
            "`story URL`, seconds": seconds_to_answer("story", copy, "--store", store),
            "`explain URL`, seconds": seconds_to_answer("explain", copy, "--store", store),
            "Migration, seconds": noted.read_text() if noted.exists() else "not run",
        }


def main(data: Path, size: int = LARGE, folder: Path | None = None, old_release: Path | None = None) -> None:
    """Print the same measurements at two sizes of store."""
    stream = rows(data, "zh-crawl")
    with tempfile.TemporaryDirectory() as scratch:
        (folder := (folder or Path(scratch)).resolve()).mkdir(parents=True, exist_ok=True)
        stores = {each: filled_store(folder, stream, each, old_release) for each in (SMALL, size)}
        # A new process for each, or the second would use the memory that the first had freed.
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            columns = [pool.apply(measure, (store, data, each)) for each, store in stores.items()]
    header, *lines = ([name, *(column[name] for column in columns)] for name in columns[0])
    print_table(header, lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of labelled sets")
    parser.add_argument("--size", type=int, default=LARGE, help="articles in the large store")
    parser.add_argument("--folder", type=Path, help="keep the filled stores here, and use them again")
    parser.add_argument(
        "--old-release",
        type=Path,
        help="an unpacked earlier release: it fills the stores, which are then migrated",
    )
    main(**vars(parser.parse_args()))
