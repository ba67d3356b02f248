"""The pairs that the scorers learn from: real ones, and real articles with a sentence added."""

import random
import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scrapy_sieve._duplicates.verify import Document, Evidence, Outline
from scrapy_sieve._duplicates.verify.decision import is_worth_weighing
from scrapy_sieve._duplicates.verify.passage import passages
from scrapy_sieve._duplicates.verify.senses import SYNONYMS
from scrapy_sieve._text.arrays import Codes

from ..common import COPIES
from .streams import ANALYSER, FOLDS, LABELS, Row, Stream, sentences_of, table, written

_BY_OVERLAP = ("original", "brief", "template", "update")
_DOUBTED = {
    "original": 0.6,
    "brief": 0.6,
    "lead": 0.6,
    "first digest": 0.6,
    "lead of an update": 0.8,
    "template": 0.9,
}
_ORDINARY_WORD = re.compile(r"(?<= )[a-z]{5,}(?=[ ,])")
_SPINNABLE = re.compile(
    "|".join([_ORDINARY_WORD.pattern, *(w for w in SYNONYMS if w[1:] and not w.isascii())])
)
_SUBJECT = re.compile(r"(?:[A-Z][a-z]+ ){1,3}[A-Z][a-z]+|[一-鿿]{4,6}(?:公司|集团|局|政府|部|院|会)")
_LEADS = 6000
_EDITED = 700  # articles of each stream, for each kind of edit


class Pair(NamedTuple):
    stream: str
    kind: str
    is_copy: bool
    fold: int
    new: Document
    olds: tuple[Document, ...]
    """Of several, the one that has most of the new text's words is its source."""
    url: str = ""
    recurring: Codes | None = None

    @property
    def was_read(self) -> bool:
        """Whether it is a real near pair, labelled by reading both texts."""
        return self.kind.startswith(("near", "open"))


def all_pairs(data: Path, stream: Stream) -> list[Pair]:
    chance = random.Random(stream.name)
    read = list(_read(data, stream))
    return [
        *read,
        *_read_by_sentence(stream),
        *_by_overlap(stream),
        *_leads(stream, chance),
        *_digests(stream),
        *_edited(stream, read, chance),
    ]


def _pair(stream: Stream, row: Row, olds: list[Row], kind: str, new: Document | None = None) -> Pair:
    documents, recurring = tuple(old.document for old in olds), stream.recurring[row.number]
    return Pair(
        stream.name, kind, kind in COPIES, row.fold, new or row.document, documents, row.url, recurring
    )


def _read(data: Path, stream: Stream) -> Iterator[Pair]:
    by_url = {row.url: row for row in stream.rows}
    for line in table(data / "pairs.tsv"):
        row = by_url.get(line["url"])
        if row and row.fold is not None and line["label"] != "unsure":
            pair = _pair(stream, row, [by_url[line["earlier_url"]]], f"near-{line['label']}")
            yield pair
            # Where an update has a new headline, its opening alone is the flash that breaks the news.
            if line["type"] in ("update", "template") and pair.new.title != pair.olds[0].title:
                opening = "".join(sentences_of(pair.new.text)[:2])
                yield pair._replace(kind="lead of an update", new=pair.new._replace(text=opening), url="")


def _read_by_sentence(stream: Stream) -> Iterator[Pair]:
    """The pairs of the rows that the labelled sets leave open."""
    for line in table(LABELS / "pairs.tsv"):
        if line["stream"] == stream.name and line["label"] != "unsure":
            row, old = (stream.rows[int(line[name])] for name in ("row", "earlier_row"))
            if row.kind is None:
                pair = _pair(stream, row, [old], f"open {line['label']}")
                yield pair._replace(is_copy=line["label"] == "copy")


def _by_overlap(stream: Stream) -> Iterator[Pair]:
    labelled = [
        row for row in stream.fitted if row.kind in (*_BY_OVERLAP, *COPIES) and row.kind != "near-copy"
    ]
    for row, olds in zip(labelled, stream.closest([(r, r.document.text) for r in labelled], 3), strict=True):
        if olds and row.kind in COPIES:
            yield _pair(stream, row, olds, row.kind)
        else:
            yield from (_pair(stream, row, [old], row.kind) for old in olds[:2])


def _lead(text: str, chance: random.Random, language: str) -> str:
    wanted, lead = chance.randint(20, 140) * (3 if language == "en" else 1), ""
    for sentence in sentences_of(text):
        if len(lead := lead + sentence) >= wanted:
            break
    return lead.strip()


def _leads(stream: Stream, chance: random.Random) -> Iterator[Pair]:
    """An original's lead is a flash of news, and shares its words with the story so far."""
    originals = [row for row in stream.fitted if row.kind == "original"]
    originals = chance.sample(originals, min(len(originals), _LEADS))
    asked = [(row, _lead(row.document.text, chance, stream.language)) for row in originals]
    for (row, lead), olds in zip(asked, stream.closest(asked, 2), strict=True):
        yield from (_pair(stream, row, [old], "lead", row.document._replace(text=lead)) for old in olds)


def _digests(stream: Stream) -> Iterator[Pair]:
    """Each beside its source; and beside what came before that, so that a digest's style proves nothing."""
    chance = random.Random(0)
    lines = [line for line in table(LABELS / "digests.tsv") if line["stream"] == stream.name]
    asked = [(stream.rows[int(line["row"])], line["text"]) for line in lines]
    for line, (row, text), olds in zip(lines, asked, stream.closest(asked, 3), strict=True):
        source = row.document
        time = source.published and source.published + 3600 * chance.expovariate(1 / 14)
        new = Document(text, source.title and line["title"], time, chance.choice((source.site, "", "")))
        yield Pair(stream.name, "digest", True, row.fold, new, (source,))
        # Neither the length of a digest nor that of its source should prove anything.
        shorter = new._replace(text="".join(sentences_of(text)[:2]))
        for digest in (new, shorter):
            yield Pair(
                stream.name,
                "cut digest",
                True,
                row.fold,
                digest,
                (_drawn_on(source, digest.text, chance.randint(3, 7)),),
            )
        yield from (Pair(stream.name, "first digest", False, row.fold, new, (old.document,)) for old in olds)


def _drawn_on(source: Document, digest: str, least: int) -> Document:
    """The source, cut to the sentences that have the most of the digest's words."""

    def terms(text: str) -> set[int]:
        words = ANALYSER.words([text])
        return set(words.stems[words.weights > 16].tolist())

    parts, wanted, chosen = sentences_of(source.text), terms(digest), {0}
    held = [terms(part) for part in parts]
    while len(chosen) < len(parts) and (len(chosen) < least or any(wanted & each for each in held)):
        best = max((n for n in range(len(parts)) if n not in chosen), key=lambda n: len(wanted & held[n]))
        chosen.add(best)
        wanted -= held[best] | held[0]
    return source._replace(text="".join(parts[number] for number in sorted(chosen)))


def _with_clause(text: str, turn: str, chance: random.Random) -> str:
    stops = [found.start() for found in re.finditer(r"。|(?<=[a-z]{3})\.(?: |$)", text)] or [len(text)]
    at, joint = (
        chance.choice(stops),
        chance.choice((", but ", ", and ") if turn.isascii() else ("，", "，但")),
    )
    return text[:at] + joint + turn[0].lower() + turn[1:].rstrip(".。") + text[at:]


def _trimmed(sentence: str, chance: random.Random) -> str:
    """With a word cut here and there, as an editor shortens it."""
    pieces = re.findall(r" *[!-~]+|..?", sentence.rstrip())
    return "".join([*(piece for piece in pieces[:-1] if chance.random() < 0.75), *pieces[-1:]]) + " "


def _spun(text: str, other: str, chance: random.Random) -> str:
    """With many ordinary words replaced one by one, as a spinner does: by synonyms, listed or not."""
    rate, strangers = chance.uniform(0.05, 0.25), _ORDINARY_WORD.findall(other)

    def replaced(word: re.Match[str]) -> str:
        if word[0] in SYNONYMS and chance.random() < 0.7:
            return chance.choice(SYNONYMS[word[0]])
        return (
            chance.choice(strangers)
            if strangers and word[0].isascii() and chance.random() < rate
            else word[0]
        )

    return _SPINNABLE.sub(replaced, text)


def _about(turn: str, text: str, chance: random.Random) -> str:
    """A real turn often names what its article is about, in the article's words."""
    subjects = _SUBJECT.findall(text[:400])
    if not subjects or chance.random() < 0.6:
        return turn
    subject = chance.choice(subjects)
    return re.sub(r"^The \w+", subject, turn) if turn.isascii() else subject + turn


def _spliced(text: str, turn: str, chance: random.Random) -> str:
    """A later turn told in an earlier article's words."""
    pieces = re.findall(r" *[!-~]+|.", text)
    start = chance.randint(len(pieces) // 8, len(pieces) // 2)
    inserted = " " * turn.isascii() + turn[0].lower() + turn[1:].rstrip(".。")
    return "".join([*pieces[:start], inserted, *pieces[start + chance.randint(2, 12) :]])


def _edited(stream: Stream, read: list[Pair], chance: random.Random) -> Iterator[Pair]:
    originals = [row for row in stream.fitted if row.kind == "original"]
    copies = [pair for pair in read if pair.is_copy]

    def draw(name: str, fold: int) -> str:
        """From the sentences that the weights of this fold have not seen."""
        return chance.choice(written(f"{name}-{stream.language}")[fold::FOLDS])

    def with_sentence(text: str, sentence: str) -> str:
        parts = sentences_of(text)
        place = chance.choice((len(parts), len(parts), len(parts), 0, chance.randint(0, len(parts))))
        gap = chance.choice(("\n", "\n", " "))
        return "".join(
            [*parts[:place], gap, sentence, gap if sentence[-1] in ".。!！" else "\n", *parts[place:]]
        )

    for row in chance.sample(originals, _EDITED):
        old, fold = row.document, row.fold
        copied = old.text
        if chance.random() < 0.35:
            copied = _lead(old.text, chance, stream.language)
            old = old._replace(text=chance.choice((copied, old.text)))
        later = old._replace(published=old.published and old.published + 3600 * chance.expovariate(1 / 8))
        later = later._replace(site=chance.choice((old.site, "")))
        furnished = copied
        for _ in range(chance.choice((1, 1, 1, 1, 2, 3))):
            furnished = with_sentence(furnished, draw("furniture", fold))
        turned = with_sentence(
            chance.choice((copied, copied, furnished)), _about(draw("turns", fold), copied, chance)
        )
        yield Pair(stream.name, "added furniture", True, fold, later._replace(text=furnished), (old,))
        yield Pair(stream.name, "added turn", False, fold, later._replace(text=turned), (old,))
        other = chance.choice(originals).document.text
        if len(sentences_of(copied)) > 2 and chance.random() < 0.4:
            spun = _spun(copied, other, chance)
            yield Pair(stream.name, "spun", True, fold, later._replace(text=spun), (old,))
        if len(parts := sentences_of(old.text)[: chance.randint(5, 10)]) > 4 and chance.random() < 0.4:
            kept = [_trimmed(part, chance) for n, part in enumerate(parts) if not n or chance.random() < 0.6]
            trimmed = later._replace(text=_spun("".join(kept), old.text + other, chance), title="")
            yield Pair(stream.name, "trimmed", True, fold, trimmed, (old._replace(text="".join(parts)),))
        if chance.random() < 0.3:
            lead = _lead(old.text, chance, stream.language)
            spliced = _spliced(lead, draw("turns", fold), chance)
            yield Pair(
                stream.name, "spliced turn", False, fold, later._replace(text=spliced, title=""), (old,)
            )
        if chance.random() < 0.3:
            extended = _with_clause(copied, draw("turns", fold), chance)
            yield Pair(stream.name, "spliced turn", False, fold, later._replace(text=extended), (old,))
        # Two short articles in one long layout, as a spider that takes the whole page gives them.
        ours, theirs = (
            _lead(each.document.text, chance, stream.language) for each in chance.sample(originals, 2)
        )
        new, other = (old._replace(text=with_sentence(furnished, text), title="") for text in (ours, theirs))
        if chance.random() < 0.3 and ours and theirs:
            yield Pair(stream.name, "same layout", False, fold, new, (other,))
    for pair in chance.sample(copies, len(copies) // 3):
        turned = pair.new._replace(text=with_sentence(pair.new.text, draw("turns", pair.fold)))
        yield pair._replace(kind="copy with a turn", is_copy=False, new=turned)


def weighed(pairs: list[Pair]) -> Iterator[tuple[Pair, Evidence]]:
    """The pairs that reach the scorers. The evidence has no model yet."""
    for first in range(0, len(pairs), 300):
        part = pairs[first : first + 300]
        news = passages(ANALYSER, [pair.new for pair in part])
        olds = iter(passages(ANALYSER, [old for pair in part for old in pair.olds]))
        words = ANALYSER.words([pair.new.text for pair in part])
        outline = Outline.of(words)
        for pair, new, bounds in zip(part, news, pairwise(words.bounds.tolist()), strict=True):
            new.outline = outline.part(*bounds)
            recurring = None if pair.recurring is None else partial(np.asarray, pair.recurring)
            options = [Evidence(new, next(olds), None, recurring) for _ in pair.olds]
            best = max(options, key=lambda option: option.coverage)
            if not (new.length and is_worth_weighing(best)) or best.is_verbatim:
                continue
            # A label made by overlap cannot be trusted against so much of it.
            if pair.kind not in _DOUBTED or best.overlap < _DOUBTED[pair.kind]:
                yield pair, best
