"""Rate, recall, size and memory with a million articles stored. Takes about ten minutes and 4 GB of disk."""

import re
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import rjieba

from scrapy_sieve import Article, Config, Sieve

from .common import COPIES, print_table, rows, run

SIZES = (25_000, 1_000_000)
WORDS_A_TEXT, SUBJECT_WORDS, SUBJECT_USES = 410, 14, 60


def filler(stream: list[dict[str, Any]], seed: int = 0) -> Iterator[str]:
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
    """Megabytes of this process that no file backs. Linux only."""

    daemon, peak = True, 0

    def now(self) -> int:
        return int(re.findall(r"RssAnon:\s+(\d+)", Path("/proc/self/status").read_text())[0]) // 1000

    def run(self) -> None:
        while True:
            self.peak = max(self.peak, self.now())
            time.sleep(0.02)


def measure(stream: list[dict[str, Any]], size: int, memory: PeakMemory) -> list[object]:
    """The sources in the first half are buried among the filler; their copies come with the second half."""
    middle = len(stream) // 2
    buried = [row for row in stream[:middle] if row["kind"] not in COPIES]
    timed = [row for row in stream[:middle] if row["kind"] in COPIES] + stream[middle:]
    texts, every = filler(stream), size // len(buried)

    def history() -> Iterator[Article]:
        for number in range(size):
            if number % every == 0 and number // every < len(buried):
                yield Article(buried[number // every]["text"], buried[number // every]["url"])
            else:
                yield Article(next(texts), f"https://filler.example/news/2024/01/{number}.html")

    next(texts)
    memory.peak = own = memory.now()
    with tempfile.TemporaryDirectory() as folder:
        with Sieve(Config(store=folder)) as sieve:
            stored = sum(verdict.keep for verdict in sieve.check_many(history()))
        size_each = Path(folder, "data.mdb").stat().st_size / stored
        with Sieve(Config(store=folder, workers=0)) as sieve:
            started = time.perf_counter()
            kept = [v.keep for v in sieve.check_many(Article(row["text"], row["url"]) for row in timed)]
            rate, started = len(timed) / (time.perf_counter() - started), time.perf_counter()
            for number in range(300):
                sieve.check(next(texts), url=f"https://single.example/{number}")
            single = (time.perf_counter() - started) / 300
    caught = [not keep for row, keep in zip(timed, kept, strict=True) if row["kind"] in COPIES]
    return [
        f"{stored:,}",
        f"{rate:,.0f}",
        f"{single * 1000:.1f}",
        f"{np.mean(caught):.1%}",
        f"{size_each / 1000:.2f}",
        memory.peak - own,
    ]


def main(data: Path) -> None:
    """Print the same measurements at two sizes of store."""
    stream, memory = rows(data, "zh-crawl"), PeakMemory()
    memory.start()
    header = [
        "Articles stored",
        "Texts a second",
        "ms a single check",
        "Copies dropped",
        "KB an article",
        "Peak MB",
    ]
    print_table(header, (measure(stream, size, memory) for size in SIZES))


if __name__ == "__main__":
    run(main)
