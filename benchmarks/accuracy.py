"""The share dropped of each kind, beside other tools and with parts of the method taken away."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from scrapy_sieve import Article, Config, Sieve
from scrapy_sieve.duplicates.index.simhash import distances
from scrapy_sieve.preparing import Preparer, batches

from .common import COPIES, NEWS, is_held_out, print_table, rows, run
from .peers import PEERS

Rows = Sequence[dict[str, Any]]
UNVERIFIED_DISTANCES = (40, 70)  # about the tightest that still find most reposts


def sieved(stream: Rows, **settings: Any) -> list[bool]:
    with Sieve(Config(**settings)) as sieve:
        return [v.keep for v in sieve.check_many(Article(row["text"], row["url"]) for row in stream)]


def by_peer(stream: Rows, name: str) -> list[bool]:
    is_new = PEERS[name]()
    return [is_new(number, row["text"]) for number, row in enumerate(stream)]


def unverified(stream: Rows) -> list[bool]:
    """Both simhashes against every kept text, with nothing read."""
    prepare, kept = Preparer(Config()), []
    stored, count = np.zeros((len(stream), 32), np.uint8), 0
    for articles in batches(Article(row["text"]) for row in stream):
        batch = prepare(articles).batch
        assert batch
        for pair in zip(
            batch.fingerprints.prints["simhash"], batch.fingerprints.keyword_simhashes, strict=True
        ):
            near = (
                distances(stored[:count], own) <= most
                for own, most in zip(pair, UNVERIFIED_DISTANCES, strict=True)
            )
            kept.append(not any(found.any() for found in near))
            stored[count] = pair[0]
            count += kept[-1]
    return kept


def shares(judged: Iterable[tuple[dict[str, Any], bool]], kinds: Sequence[str]) -> list[str]:
    counts = Counter((row["kind"], keep) for row, keep in judged)
    return [
        f"{counts[k, False] / (counts[k, False] + counts[k, True]):.2%}".replace(".00%", "%") for k in kinds
    ]


def compare(data: Path, name: str) -> None:
    stream = rows(data, name)
    sizes = Counter(row["kind"] for row in stream)
    kinds = [kind for kind in NEWS + COPIES if sizes[kind]]
    ours = list(zip(stream, sieved(stream), strict=True))
    lines = [
        ["rows", *(f"{sizes[kind]:,}" for kind in kinds)],
        ["wanted", *("keep" if kind in NEWS else "drop" for kind in kinds)],
        ["**scrapy-sieve**", *shares(ours, kinds)],
    ]
    if name.endswith("crawl"):
        lines.append(
            ["on the third not fitted", *shares((p for n, p in enumerate(ours) if is_held_out(n)), kinds)]
        )
        others = {peer: by_peer(stream, peer) for peer in ("simhash", "datasketch", "rensa")} | {
            "stage 1 off": sieved(stream, stage1_distance=0),
            "stage 2 off": sieved(stream, summaries_enabled=False),
            "no verification": unverified(stream),
        }
        lines += [[label, *shares(zip(stream, kept, strict=True), kinds)] for label, kept in others.items()]
    print_table([name, *kinds], lines)


def main(data: Path) -> None:
    """Run every tool on the same streams, then the traps."""
    for name in ("zh-crawl", "en-crawl", "zh-summaries-first", "en-summaries-first"):
        compare(data, name)
    results: Counter[tuple[str, bool]] = Counter()
    for case in map(json.loads, (data / "cases.jsonl").read_text("utf-8").splitlines()):
        stream = [
            {"text": text, "url": f"case/{n}"} for n, text in enumerate([*case["earlier"], case["text"]])
        ]
        results[case["expect"], sieved(stream)[-1] == (case["expect"] == "keep")] += 1
    print_table(
        ["cases", "right", "wrong"], ([k, results[k, True], results[k, False]] for k in ("keep", "drop"))
    )


if __name__ == "__main__":
    run(main)
