"""Cleaning, sensitive words and extraction: what they keep, and what they cost."""

import random
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

import htmldate
import trafilatura

from scrapy_sieve._text.analysis import Analyser
from scrapy_sieve.cleaning import Cleaner
from scrapy_sieve.cleaning._sensitive import SensitiveWords
from scrapy_sieve.config import Config
from scrapy_sieve.extraction import extract

from .common import print_table, rows, run

PAGE_SETS = ("zh-pages", "en-pages")
STREAMS = ("zh-crawl", "en-wire")
BATCH = 100
DECLARED_DAY = re.compile(
    r"""(?:published_time|publishdate|datePublished)["'][^<>\d]{1,20}(\d{4}-\d\d-\d\d)"""
)
METADATA = re.compile(r"(?is)<(?:meta|link)\s[^<>]*>|<script[^<>]*ld\+json.*?</script>")


def main(data: Path) -> None:
    """Measure cleaning, sensitive words and extraction. Times are process time on one core."""
    pages = {name: rows(data, name) for name in PAGE_SETS}
    streams = {name: [row["text"] for row in rows(data, name)] for name in STREAMS}
    print_table(
        ("Set", "Punctuation rule", "Letters kept", "In the worst article"),
        ((name, mode, *letters_kept(pages[name], mode)) for name in pages for mode in ("default", "strict")),
    )
    print_table(
        ("Stream", "Texts cut", "µs a text"), ((name, *cleaning_cost(streams[name])) for name in streams)
    )
    print_table(
        ("Stream", "Sensitive words", "Start-up, s", "µs a text"),
        (
            (name, f"{size:,}", *scanning_cost(streams[name][:3000], size))
            for name in streams
            for size in (100, 100_000)
        ),
    )
    print_table(
        ("Set", "Extractor", "F1", "F1 on every third page", "ms a page"),
        ((name, *line) for name in pages for line in extraction(pages[name])),
    )
    print_table(
        ("Set", "Dates by", "Right", "Wrong", "None found"),
        ((name, *line) for name in pages for line in dating(pages[name])),
    )


def letters_kept(pages: list[dict[str, Any]], mode: str) -> tuple[str, str]:
    cleaner = Cleaner(Config(punctuation=mode))
    before = [len(letters(page["text"])) for page in pages]
    after = [len(letters(str(cleaner.clean(page["text"]).text))) for page in pages]
    worst = min(kept / whole for kept, whole in zip(after, before, strict=True))
    return f"{sum(after) / sum(before):.2%}", f"{worst:.1%}"


def cleaning_cost(texts: list[str]) -> tuple[str, str]:
    results, seconds = timed(Cleaner(Config()).clean, texts)
    return f"{mean(bool(cleaned.cut) for cleaned in results):.1%}", f"{seconds / len(texts) * 1e6:.0f}"


def scanning_cost(texts: list[str], size: int) -> tuple[str, str]:
    """Analysis is left out of the time, since the other steps share it."""
    config = Config(sensitive_words={"made-up": made_up_words(texts, size)})
    analyser = Analyser(config)
    batches = [analyser.words(texts[start : start + BATCH]) for start in range(0, len(texts), BATCH)]
    (scanner,), start_up = timed(SensitiveWords, [config])
    _, seconds = timed(scanner.scan, batches)
    return f"{start_up:.2f}", f"{seconds / len(texts) * 1e6:.0f}"


def made_up_words(texts: list[str], size: int) -> list[str]:
    """Drawn from the texts' own letters, so that the search meets many near misses."""
    choose = random.Random(0)
    alphabet = "".join(filter(str.isalpha, "".join(texts[:200])))
    lengths = (5, 10) if alphabet[:100].isascii() else (3, 5)
    return ["".join(choose.choices(alphabet, k=choose.randint(*lengths))) for _ in range(size)]


def extraction(pages: list[dict[str, Any]]) -> Iterable[tuple[str, ...]]:
    cleaner = Cleaner(Config())
    extractors: dict[str, Callable[[str], str | None]] = {
        "ours, with title, date and credits": lambda html: extract(html, "").text,
        "ours, and then cleaning": lambda html: str(cleaner.clean(extract(html, "").text or "").text),
        "trafilatura": trafilatura.extract,
        "trafilatura, comments off": partial(trafilatura.extract, include_comments=False),
    }
    for name, extractor in extractors.items():
        extractor(pages[0]["html"])
        found, seconds = timed(extractor, [page["html"] for page in pages])
        scores = [text_f1(text or "", page["text"]) for text, page in zip(found, pages, strict=True)]
        yield name, f"{mean(scores):.3f}", f"{mean(scores[2::3]):.3f}", f"{seconds / len(pages) * 1e3:.1f}"


def dating(pages: list[dict[str, Any]]) -> Iterable[tuple[str, ...]]:
    """The day that a page declares is sought in the page without its metadata. Zones may move it by one."""
    days = [(found[1], page["html"]) for page in pages if (found := DECLARED_DAY.search(page["html"]))]
    finders: dict[str, Callable[[str], str | None]] = {
        "ours": lambda html: extract(html, "").date,
        "htmldate": partial(htmldate.find_date, original_date=True),
    }
    for name, finder in finders.items():
        found = [(day, other) for day, html in days if (other := finder(METADATA.sub("", html)))]
        right = sum(
            abs(date.fromisoformat(day) - date.fromisoformat(other)).days <= 1 for day, other in found
        )
        yield name, str(right), str(len(found) - right), str(len(days) - len(found))


def text_f1(found: str, wanted: str) -> float:
    """F1 over runs of six letters or digits."""
    ours, theirs = (
        Counter(text[start : start + 6] for start in range(len(text) - 5))
        for text in (letters(found), letters(wanted))
    )
    return 2 * (ours & theirs).total() / max(1, ours.total() + theirs.total())


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def timed(function: Callable[[Any], Any], inputs: list[Any]) -> tuple[list[Any], float]:
    start = time.process_time()
    results = list(map(function, inputs))
    return results, time.process_time() - start


if __name__ == "__main__":
    run(main)
