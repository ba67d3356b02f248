"""The real pairs that the model learns from: those that were read, and those that overlap alone labels."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import COPIES, LABELS, rows, table
from scrapy_sieve._duplicates.verify.pairs import Document, Pair

from .streams import FOLDS, Row, Stream, boilerplate_among, clause_keys, row_of, sentences_of

_LABELS = {"copy": 1.0, "unsure": 0.4, "news": 0.0}
_LONGEST_REPORT = 1800  # bytes
# Of a text's keywords. With fewer in the earlier article, the pair teaches nothing.
_LEAST_SHARE, _LEAST_SHARE_OF_LEAD, _LEAST_SHARE_IF_LONG = 0.5, 0.67, 0.75


class Example(NamedTuple):
    stream: str
    kind: str
    copy: float
    """1 for a copy, 0 for news, and between the two where the reader was unsure."""
    fold: int
    pair: Pair
    url: str = ""
    sentences: tuple[tuple[str, str], ...] = ()
    """Some of the new text's sentences, each with its label."""


def example(stream: Stream, kind: str, copy: float, row: Row, old: Row) -> Example:
    pair = Pair(row.document, old.document, stream.boilerplate[row.number])
    return Example(stream.name, kind, copy, row.fold, pair, row.url)


def near_pairs(data: Path, stream: Stream) -> Iterator[Example]:
    """Yield the near pairs that were read whole, and those that were read sentence by sentence."""
    by_sentence = {}
    for line in table(LABELS / "pairs.tsv"):
        if line["stream"] == stream.name:
            row, old = (stream.rows[int(line[name])] for name in ("row", "earlier_row"))
            cells = (cell.split(":") for cell in line["sentences"].split())
            sentences = tuple((row.raw[int(start) : int(end)], label) for start, end, label in cells)
            by_sentence[row.url, old.url] = sentences
            if row.kind is None:
                yield example(stream, "open", _LABELS[line["label"]], row, old)._replace(sentences=sentences)
    for line in table(LABELS / "web-pairs.tsv"):
        if line["stream"] == stream.name:
            row, old = stream.by_url[line["url"]], stream.by_url[line["earlier_url"]]
            quote = line["new_words_at"] and row.raw[slice(*map(int, line["new_words_at"].split(":")))]
            found = example(stream, "open", _LABELS[line["label"]], row, old)
            yield found._replace(sentences=_quoted(line | {"new_words": quote}))
    for line in table(data / "pairs.tsv"):
        if line["stream"] == stream.name:
            row, old = stream.by_url[line["url"]], stream.by_url[line["earlier_url"]]
            sentences = by_sentence.get((row.url, old.url)) or _quoted(line)
            found = example(stream, "near", _LABELS[line["label"]], row, old)._replace(sentences=sentences)
            yield found
            # Where an update has a new headline, its opening alone is the flash that breaks the news.
            if line["type"] in ("update", "template") and row.document.title != old.document.title:
                flash = row.document._replace(text="".join(sentences_of(row.document.text)[:2]))
                yield found._replace(kind="lead", pair=found.pair._replace(new=flash), sentences=())


def short_reports(data: Path, stream: Stream) -> Iterator[Example]:
    """Yield the short reports in other words that were read beside a longer article."""
    reports = rows(data, "short-reports")
    lines = [each | {"url": each["new"]["url"], "earlier_url": each["old"]["url"]} for each in reports]
    for line in [*lines, *table(LABELS / "short-reports.tsv")]:
        if line["stream"] == stream.name:
            row, old = stream.by_url[line["url"]], stream.by_url[line["earlier_url"]]
            yield example(stream, "short", _LABELS[line["label"]], row, old)._replace(sentences=_quoted(line))
    # These were chosen because an earlier model was unsure of them, so they are no fair test of one.
    for line in table(LABELS / "hard-reports.tsv"):
        if line["stream"] == stream.name:
            row, old = stream.by_url[line["url"]], stream.by_url[line["earlier_url"]]
            yield example(stream, "hard", _LABELS[line["label"]], row, old)
    if stream.name == "zh-outlets":
        further = [each for each in reports if each["stream"] is None]
        news, olds = ([row_of(each[side], 0) for each in further] for side in ("new", "old"))
        keys = clause_keys([row.document.text for row in news])
        for line, row, old, own in zip(further, news, olds, keys, strict=True):
            pair = Pair(row.document, old.document, boilerplate_among(own, stream.clause_holders))
            yield Example(
                stream.name, "short", _LABELS[line["label"]], row.fold, pair, row.url, _quoted(line)
            )


def by_overlap(stream: Stream, read: set[str]) -> Iterator[Example]:
    """Yield each other labelled row beside the earlier articles most like it."""
    unread = ("near-copy", "near-news", "crowd-summary", None)
    labelled = [row for row in stream.rows if row.kind not in unread and row.url not in read]
    for row, olds in zip(labelled, stream.closest([(r, r.document.text) for r in labelled], 2), strict=True):
        if row.kind in COPIES:
            if olds:
                yield example(stream, row.kind, 1, row, max(olds, key=lambda old: old[1])[0])
        else:
            is_short = len(row.document.text.encode()) < _LONGEST_REPORT
            least = _LEAST_SHARE if is_short else _LEAST_SHARE_IF_LONG
            yield from (example(stream, row.kind, 0, row, old) for old, share in olds if share > least)


def leads(stream: Stream, chance: random.Random) -> Iterator[Example]:
    """Yield the opening of an original beside what its own site had before: a flash that moves a story on."""
    originals = [row for row in stream.rows if row.kind == "original" and row.document.title]
    asked = [(row, lead_of(row.document.text, chance)) for row in originals]
    for (row, lead), olds in zip(asked, stream.closest(asked, 2), strict=True):
        for old, share in olds:
            if old.document.site == row.document.site and share > _LEAST_SHARE_OF_LEAD:
                yield example(stream, "lead", 0, row._replace(document=row.document._replace(text=lead)), old)


def digests(stream: Stream, chance: random.Random) -> Iterator[Example]:
    """Yield each written digest beside its source, and beside older articles: style proves nothing."""
    lines = [line for line in table(LABELS / "digests.tsv") if line["stream"] == stream.name]
    asked = [(stream.rows[int(line["row"])], line["text"]) for line in lines]
    for line, (row, text), olds in zip(lines, asked, stream.closest(asked, 2), strict=True):
        source = row.document
        new = later(source, chance)._replace(text=text, title=source.title and line["title"])
        yield Example(stream.name, "digest", 1, row.fold, Pair(new, source))
        shorter = new._replace(text="".join(sentences_of(text)[:2]))
        if len(rest := "".join(sentences_of(text)[1:]).strip()) > len(text) / 2:
            yield Example(
                stream.name, "cut digest", 1, row.fold, Pair(new._replace(text=rest, title=""), source)
            )
        opening = source._replace(text="".join(sentences_of(source.text)[: chance.randint(8, 16)]))
        yield Example(stream.name, "cut digest", 1, row.fold, Pair(shorter, opening))
        yield from (
            Example(stream.name, "first digest", 0, row.fold, Pair(new, old.document)) for old, _ in olds
        )


def furniture(stream: Stream) -> list[list[str]]:
    """Return for each fold the real sentences that were labelled furniture, or that a site repeats."""
    found, pages = [[] for _ in range(FOLDS + 1)], defaultdict(Counter)
    for line in table(LABELS / "sentences.tsv"):
        if line["stream"] == stream.name and line["label"] == "furniture":
            row = stream.rows[int(line["row"])]
            found[row.fold].append(row.raw[int(line["start"]) : int(line["end"])])
    for row in stream.rows:
        if row.kind == "original" and row.fold < FOLDS and stream.name == "en-web":
            pages[row.document.site].update(dict.fromkeys(map(str.strip, sentences_of(row.document.text)), 1))
    for number, counts in enumerate(pages.values()):
        found[number % FOLDS] += [
            text for text, count in counts.most_common(8) if count > 3 and len(text) > 8
        ]
    return found


def lead_of(text: str, chance: random.Random) -> str:
    wanted, lead = chance.randint(20, 140) * (3 if len(text.encode()) < 1.5 * len(text) else 1), ""
    for sentence in sentences_of(text):
        if len(lead := lead + sentence) >= wanted:
            break
    return lead.strip()


def later(document: Document, chance: random.Random) -> Document:
    """Return the article as it might come again: some hours on, and mostly from another site."""
    published = document.published and document.published + 3600 * chance.expovariate(1 / 10)
    return document._replace(published=published, site=chance.choice((document.site, "other", "other", "")))


def _quoted(line: dict[str, str]) -> tuple[tuple[str, str], ...]:
    return ((line["new_words"], "news"),) if line.get("new_words") and line["label"] == "news" else ()
