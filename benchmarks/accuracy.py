"""The share dropped of each kind, on rows that took no part in tuning, beside other tools."""

import json
import random
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial, reduce
from pathlib import Path
from typing import Any

import numpy as np
from parsel import Selector

from scrapy_sieve import Article, Config, Sieve
from scrapy_sieve._duplicates.index.simhash import distances
from scrapy_sieve._preparing import Preparer
from scrapy_sieve._streaming import batches

from .common import COPIES, LABELS, NEWS, is_set_aside, print_table, rows, run, table
from .peers import PEERS

Rows = Sequence[dict[str, Any]]
UNVERIFIED_DISTANCES = (40, 70)  # about the tightest that still find most reposts
SHORT_KINDS = {"copy": "real-summary", "news": "short-news", "unsure": None}
CHANGED_FACTS = Path(__file__).with_name("changed-facts.jsonl")
_DATELINE = re.compile(r"\A[^\n]{0,60}?\(Reuters\) ?-+ ?|\A[A-Z][A-Z ./,]{2,40} ?[-—]+ ")
_CREDIT = re.compile(
    r"\([^()]*(?:reporting|editing|writing|compiled) by[^()]*\)|\n[A-Z ./]{3,40}\Z", re.IGNORECASE
)


def sieved(stream: Rows, **settings: Any) -> list[bool]:
    articles = (Article(row["text"], row["url"], row.get("title"), date=row.get("date")) for row in stream)
    with Sieve(Config(**settings)) as sieve:
        return [verdict.keep for verdict in sieve.check_many(articles)]


def by_peer(stream: Rows, name: str) -> list[bool]:
    is_new = PEERS[name]()
    return [is_new(number, row["text"]) for number, row in enumerate(stream)]


def unverified(stream: Rows) -> list[bool]:
    """Both simhashes against every kept text, with nothing read."""
    prepare, kept = Preparer(Config()), []
    stored, count = np.zeros((len(stream), 32), np.uint8), 0
    for articles in batches(Article(row["text"]) for row in stream):
        prints = prepare(articles).fingerprints
        for pair in zip(prints.prints["simhash"], prints.keyword_simhashes, strict=True):
            limits = zip(pair, UNVERIFIED_DISTANCES, strict=True)
            kept.append(not any((distances(stored[:count], own) <= most).any() for own, most in limits))
            stored[count] = pair[0]
            count += kept[-1]
    return kept


def bare(stream: Rows) -> Rows:
    """Without titles, dates, datelines and credits, and on random hosts."""
    chance = random.Random(0)
    return [
        {
            "url": f"https://host{chance.randrange(8)}.example/{n}",
            "text": _CREDIT.sub("", _DATELINE.sub("", row["text"])),
        }
        for n, row in enumerate(stream)
    ]


def shares(stream: Rows, kept: Sequence[bool], kinds: Sequence[str], numbers: Iterable[int]) -> list[str]:
    counts = Counter((stream[number]["kind"], kept[number]) for number in numbers)
    totals = [(counts[kind, False], counts[kind, False] + counts[kind, True]) for kind in kinds]
    return [f"{dropped / total:.{2 if total > 1000 else 1}%}" if total else "" for dropped, total in totals]


def labelled(data: Path, name: str) -> Rows:
    """Return a stream, with the kinds of those originals that were read as short reports."""
    lines = [each | {"url": each["new"]["url"]} for each in rows(data, "short-reports")]
    lines += table(LABELS / "short-reports.tsv")
    kinds = {line["url"]: SHORT_KINDS[line["label"]] for line in lines if line["stream"] == name}
    return [
        row | {"kind": kinds.get(row["url"], "original")} if row["kind"] == "original" else row
        for row in rows(data, name)
    ]


def short_reports(data: Path) -> None:
    """Give each short report of the Chinese outlets to an empty store, after its longer article."""
    reports = [each for each in rows(data, "short-reports") if each["stream"] in (None, "zh-outlets")]
    reports = [each for each in reports if is_set_aside(each["new"], 0)]
    stream = [{"kind": SHORT_KINDS[each["label"]]} for each in reports]
    kinds, sizes = ("short-news", "real-summary"), Counter(row["kind"] for row in stream)
    tools = {"**scrapy-sieve**": sieved} | {peer: partial(by_peer, name=peer) for peer in PEERS}
    lines = [["rows set aside", *(sizes[kind] for kind in kinds)]]
    for label, tool in tools.items():
        kept = [tool([each["old"], each["new"]])[1] for each in reports]
        lines.append([label, *shares(stream, kept, kinds, range(len(stream)))])
    print_table(["Chinese outlets, short reports", *kinds], lines)


def compare(data: Path, name: str) -> None:
    stream = labelled(data, name)
    aside = [number for number, row in enumerate(stream) if is_set_aside(row, number)]
    sizes = Counter(stream[number]["kind"] for number in aside)
    kinds = [kind for kind in NEWS + COPIES if sizes[kind]]
    verdicts = {"**scrapy-sieve**": (ours := sieved(stream))}
    if name == "en-wire":
        verdicts["the same, on bare text"] = sieved(bare(stream))
    if name == "zh-crawl":
        verdicts["stage 2 off"] = sieved(stream, summaries_enabled=False)
        verdicts["simhashes alone"] = unverified(stream)
    verdicts |= {peer: by_peer(stream, peer) for peer in PEERS}
    lines = [
        ["wanted", *("keep" if kind in NEWS else "drop" for kind in kinds)],
        ["rows set aside", *(f"{sizes[kind]:,}" for kind in kinds)],
        *([label, *shares(stream, kept, kinds, aside)] for label, kept in verdicts.items()),
        ["scrapy-sieve, fitted rows too", *shares(stream, ours, kinds, range(len(stream)))],
    ]
    print_table([name, *kinds], lines)


def originals(data: Path, name: str) -> list[str]:
    stream = enumerate(rows(data, name))
    return [row["text"] for number, row in stream if row["kind"] == "original" and is_set_aside(row, number)]


def added_sentences(data: Path, name: str) -> list[str]:
    """Real articles again, each with one sentence appended that the model has not seen."""
    texts, dropped = random.Random(0).sample(originals(data, name), 300), []
    for kind in ("turns", "furniture"):
        sentences = (LABELS / f"unseen-{kind}-{name[:2]}.txt").read_text("utf-8").splitlines()
        count = 0
        for number, text in enumerate(texts):
            longer = f"{text}\n{sentences[number % len(sentences)]}"
            count += not sieved([{"text": text, "url": "first"}, {"text": longer, "url": "second"}])[1]
        dropped.append(f"{count / len(texts):.1%}")
    return dropped


def layouts(data: Path, name: str) -> str:
    """Different articles in each real page's layout, as a spider that takes `//body//text()` yields them."""
    texts, lost, total = iter(originals(data, name) * 9), 0, 0
    for page in rows(data, f"{name[:2]}-pages"):
        article = "".join(page["text"].split())
        nodes = [node.strip() for node in Selector(page["html"]).xpath("//body//text()").getall()]
        in_article = [len(node) > 12 and "".join(node.split()) in article for node in nodes]
        place = in_article.index(True) if any(in_article) else len(nodes) // 2
        frame = ["" if own else node for node, own in zip(nodes, in_article, strict=True)]
        for gap in ("\n", " "):
            pages = (gap.join(filter(None, [*frame[:place], next(texts), *frame[place:]])) for _ in range(7))
            kept = sieved(
                [{"text": text, "url": f"https://site.example/{n}"} for n, text in enumerate(pages)]
            )
            lost, total = lost + kept[1:].count(False), total + len(kept) - 1
    return f"{lost} of {total:,}"


def changed_facts() -> None:
    """Made-up articles again, with one fact changed or added, or with harmless changes alone."""
    dropped: dict[tuple[str, str], dict[str, list[bool]]] = {}
    for article in map(json.loads, CHANGED_FACTS.read_text("utf-8").splitlines()):
        for kind, changes, *headline in article["pairs"]:
            text = reduce(lambda text, change: text.replace(*change, 1), changes, article["text"])
            stream = [
                {"text": article["text"], "title": article["title"], "url": "https://site0.example/"},
                {
                    "text": text,
                    "title": "".join(headline) or article["title"],
                    "url": "https://site1.example/",
                },
            ]
            for tool, kept in ("scrapy-sieve", sieved(stream)), ("datasketch", by_peer(stream, "datasketch")):
                dropped.setdefault((article["language"], tool), {}).setdefault(kind, []).append(not kept[1])
    kinds = ("one fact", "one fact, dressed up", "update", "copy", "edited repost")
    print_table(
        ["Dropped", *kinds],
        (
            [", ".join(label), *(f"{sum(own[kind])} of {len(own[kind])}" for kind in kinds)]
            for label, own in dropped.items()
        ),
    )


def traps(data: Path) -> None:
    right = total = 0
    for case in map(json.loads, (data / "cases.jsonl").read_text("utf-8").splitlines()):
        stream = [
            {"text": text, "url": f"case/{n}"} for n, text in enumerate([*case["earlier"], case["text"]])
        ]
        right, total = right + (sieved(stream)[-1] == (case["expect"] == "keep")), total + 1
    lines = [["Traps judged right", f"{right} of {total}"]]
    for name in ("zh-summaries-first", "en-summaries-first"):
        stream = rows(data, name)
        kept = [
            keep
            for row, keep in zip(stream, sieved(stream), strict=True)
            if row["kind"] == "article-after-summary"
        ]
        lines.append([f"Articles lost to their summary, {name[:2]}", f"{kept.count(False)} of {len(kept)}"])
    print_table(["", ""], lines)


def main(data: Path) -> None:
    """Run every tool on the same streams, then the made-up inputs."""
    for name in ("zh-crawl", "zh-outlets", "en-web", "en-wire", "en-crawl"):
        compare(data, name)
    short_reports(data)
    print_table(
        ["Dropped", "with a turn added", "with a prompt or advert added", "different articles in one layout"],
        ([name, *added_sentences(data, name), layouts(data, name)] for name in ("zh-crawl", "en-wire")),
    )
    changed_facts()
    traps(data)


if __name__ == "__main__":
    run(main)
