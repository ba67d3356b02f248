"""How near 100 marks bring bad thresholds to the defaults, and how quick a large report is."""

import random
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

from scrapy_sieve import Article, Config, Sieve
from scrapy_sieve._cli import main as command
from scrapy_sieve._rejects import reject_line
from scrapy_sieve._review.marks import choose, scored_marks
from scrapy_sieve._review.rejections import Rejection, spread
from scrapy_sieve._review.thresholds import Limits, Trial, flipping, judge_sample, thresholds
from tests.review.browser import launch, settled

from .common import print_table, rows, run

MARKS, DRAWS, REJECTS = 100, 20, 50_000
NEWS = ("original", "near-news", "brief", "template", "update")
COPIES = ("repost", "near-copy", "edited-repost", "excerpt", "summary", "rewritten-summary")
DEFAULTS = Config(workers=0)
BAD = {
    "too loose": replace(
        DEFAULTS, repost_strictness=0.01, summary_strictness=0.01, stage1_distance=256, stage2_distance=256
    ),
    "too strict": replace(
        DEFAULTS, repost_strictness=0.99, summary_strictness=0.99, stage1_distance=20, stage2_distance=80
    ),
}
Stream = Sequence[dict[str, Any]]


def main(data: Path) -> None:
    """Tune from bad settings on zh-crawl, then build and open a report of 50,000 rejects."""
    stream = rows(data, "zh-crawl")
    print_table(["Settings", "Thresholds", *NEWS, *COPIES, "wrong verdicts"], tuning(stream))
    print_table([f"Report of {REJECTS:,} rejects", ""], report(stream))


def tuning(stream: Stream) -> Iterator[list[object]]:
    articles = [Article(row["text"], row["url"]) for row in stream]
    yield line("defaults", stream, articles, DEFAULTS)
    for name, config in BAD.items():
        yield line(name, stream, articles, config)
        trials = judge_sample(config, articles)
        pairs = labelled_pairs(stream, trials)
        yield line(
            f"{name}, then {MARKS} marks", stream, articles, tuned(pairs, trials, config).applied_to(config)
        )
        wrong = []
        for seed in range(DRAWS):
            chance = random.Random(seed)
            shuffled = [(replace(drop, id=str(chance.random())), kind) for drop, kind in pairs]
            chosen = tuned(shuffled, trials, config)
            wrong.append(wrong_verdicts(stream, [case.is_dropped(chosen) for _, case in trials]))
        wrong.sort()
        blanks = [""] * (1 + len(NEWS) + len(COPIES))
        yield [
            f"{DRAWS} other draws, replayed",
            *blanks,
            f"{wrong[0]} to {wrong[-1]}, median {wrong[DRAWS // 2]}",
        ]


def labelled_pairs(stream: Stream, trials: Sequence[Trial]) -> list[tuple[Rejection, str]]:
    """What `tune --pairs` gives the report, less the rows that have no label to mark them by."""
    return [
        (
            Rejection.of({**verdict.to_dict(), "item": stream[number], "text_field": "text"}),
            stream[number]["kind"],
        )
        for number, verdict in flipping(trials)
        if stream[number]["kind"]
    ]


def tuned(pairs: Sequence[tuple[Rejection, str]], trials: Sequence[Trial], config: Config) -> Limits:
    """Marks the first pairs in the report's order by their labels, and lets `tune` choose."""
    saved = []
    for place in spread([drop for drop, _ in pairs])[:MARKS]:
        drop, kind = pairs[place]
        fields = {name: getattr(drop, name) for name in ("url", "matched_url", "keep", "reason", "scores")}
        saved.append({**fields, "mark": "right" if drop.keep == (kind in NEWS) else "wrong"})
    return choose(list(scored_marks(saved, config, trials, find=lambda url: None)), config)


def line(name: str, stream: Stream, articles: Sequence[Article], config: Config) -> list[object]:
    with Sieve(config) as sieve:
        dropped = [not verdict.keep for verdict in sieve.check_many(articles)]
    totals = Counter(row["kind"] for row in stream)
    drops = Counter(row["kind"] for row, is_dropped in zip(stream, dropped, strict=True) if is_dropped)
    shares = [f"{drops[kind] / totals[kind]:.{2 if kind == 'original' else 1}%}" for kind in (*NEWS, *COPIES)]
    values = ", ".join(f"{getattr(config, each.name):g}" for each in thresholds(config))
    return [name, values, *shares, wrong_verdicts(stream, dropped)]


def wrong_verdicts(stream: Stream, dropped: Sequence[bool]) -> int:
    pairs = zip(stream, dropped, strict=True)
    return sum(row["kind"] in (NEWS if is_dropped else COPIES) for row, is_dropped in pairs)


def report(stream: Stream) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        rejects, page_file = Path(folder, "rejects.jsonl"), Path(folder, "report.html")
        write_rejects(stream, rejects)
        started = time.process_time()
        command(["report", str(rejects), "-o", str(page_file)])
        yield ["build", f"{time.process_time() - started:.1f} s"]
        yield ["size", f"{page_file.stat().st_size / 1e6:.0f} MB, from {rejects.stat().st_size / 1e6:.0f} MB"]
        with sync_playwright() as playwright, launch(playwright) as browser:
            page = browser.new_page()
            steps = {
                "open, to the first pairs": lambda: page.goto(page_file.as_uri(), wait_until="commit"),
                "load the rest": page.wait_for_load_state,
                "reorder": lambda: page.select_option("#order", "spread"),
                "first search of all texts": lambda: page.fill("#search", "台风"),
                "next search": lambda: page.fill("#search", "利率"),
            }
            for name, step in steps.items():
                started = time.perf_counter()
                step()
                settled(page)
                yield [name, f"{time.perf_counter() - started:.1f} s"]


def write_rejects(stream: Stream, path: Path) -> None:
    """The stream's real drops, repeated as other stories on 200 sites."""
    with Sieve(DEFAULTS) as sieve:
        verdicts = sieve.check_many(Article(row["text"], row["url"]) for row in stream)
        drops = [(verdict, row) for verdict, row in zip(verdicts, stream, strict=True) if not verdict.keep]
    with open(path, "wb") as file:
        for number, (verdict, row) in enumerate(islice(cycle(drops), REJECTS)):
            url, story = (
                f"https://site{number % 200}.example/{number}",
                f"{number // len(drops)}-{verdict.story}",
            )
            file.write(reject_line(replace(verdict, url=url, story=story), row, "text"))


if __name__ == "__main__":
    run(main)
