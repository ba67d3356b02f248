"""Made-up pairs, for what the streams have too little of: a real article beside an edited form of itself."""

import random
import re
from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from scrapy_sieve._duplicates.verify.pairs import Document, Pair

from .examples import Example, furniture, later, lead_of
from .streams import FOLDS, Row, Stream, clause_keys, sentences_of, written

_ARTICLES = 1000  # of each stream
_SUBJECT = re.compile(r"(?:[A-Z][a-z]+ ){1,3}[A-Z][a-z]+|[一-鿿]{4,6}(?:公司|集团|局|政府|部|院|会)")
_EXACT_FIGURE = re.compile(r"\b\d{1,3}(?:,\d{3}|\.\d+)\b", re.ASCII)
_PIECE = re.compile(r" *[!-~]+|..?", re.DOTALL)
_STAMPS = {
    "en": (
        "Published 201#-0#-1# 0#:2#",
        "Updated 1#:3# GMT",
        "#### views",
        "## comments",
        "## mins ago",
        "Newsdesk: 0## ### ####",
    ),
    "zh": (
        "发布时间：202#-0#-1# 1#:2#:3#",
        "更新于 0#-1# 0#:4#",
        "阅读 ####",
        "浏览量：#####次",
        "评论(##)",
        "新闻热线：0###-#######",
    ),
}
_ABOUT_ITSELF = {
    "en": (
        "The post {} appeared first on {}.",
        "{} was originally published by {}.",
        "Read the full story, {}, at {}.",
        "{} - {}",
    ),
    "zh": ("原标题：{}（来源：{}）", "本文《{}》首发于{}。", "{}_{}"),
}
_UNKNOWN_SCRIPT = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "абцдефгхижклмнопщрстувшчызАБЦДЕФГХИЖКЛМНОПЩРСТУВШЧЫЗ",
)


class Editor:
    """Edits the articles of one stream. Each fold has its own share of the sentences that are put in."""

    def __init__(self, stream: Stream, chance: random.Random) -> None:
        self._stream, self._chance, self._furniture = stream, chance, furniture(stream)
        self._originals = [
            row
            for row in stream.rows
            if row.kind == "original" and row.fold < FOLDS and len(row.document.text) > 80
        ]

    def examples(self, real: Sequence[Example]) -> Iterator[Example]:
        chance = self._chance
        for row in chance.sample(self._originals, _ARTICLES):
            for kind, copy, new, old, *sentences in self._edits(row):
                yield Example(self._stream.name, kind, copy, row.fold, Pair(new, old), "", tuple(sentences))
            yield from self._layouts(row)
            if len(sentences_of(row.document.text)) > 8 and chance.random() < 0.5:
                notes = later(row.document, chance)._replace(text=self._notes(row.document.text), title="")
                yield Example(self._stream.name, "trimmed", 1, row.fold, Pair(notes, row.document))
            if chance.random() < 0.1:
                # Whatever it says, a footer that many articles carry is no news.
                footer, old = lead_of(chance.choice(self._originals).document.text, chance), row.document
                new = later(old, chance)._replace(text=f"{old.text}\n{footer}")
                yield Example(
                    self._stream.name, "known footer", 1, row.fold, Pair(new, old, _keys_of(footer))
                )
        for each in real:
            pair, new = each.pair, each.pair.new
            is_usable = each.copy == 1 and each.fold < FOLDS and each.kind in ("near", "short", "digest")
            if is_usable and chance.random() < (0.3 if each.kind == "near" else 0.15):
                turn = self._turn(each.fold, new.text)
                turned = pair._replace(new=new._replace(text=self._with(new.text, turn)))
                yield Example(each.stream, "added turn", 0, each.fold, turned, "", ((turn, "news"),))

    def _edits(self, row: Row) -> Iterator[tuple]:
        """Yield a kind, whether it is a copy, the two articles, and labels for some sentences."""
        chance, old, other = self._chance, row.document, self._chance.choice(self._originals).document
        old = old._replace(text="".join(sentences_of(old.text)[: chance.choice((4, 8, 15, 40))]).strip())
        copied = old.text
        if chance.random() < 0.35:
            copied = lead_of(old.text, chance)
            old = old._replace(text=chance.choice((copied, old.text)))
        new = later(old, chance)._replace(title=self._retitled(old.title, other))
        extras = [self._extra(row.fold) for _ in range(chance.choice((1, 1, 1, 1, 2, 3)))]
        if old.title and chance.random() < 0.12:
            extras[0] = chance.choice(_ABOUT_ITSELF[self._stream.language]).format(
                old.title, _outlet(other, chance)
            )
        furnished = reduce(self._with, extras, copied)
        if chance.random() < 0.3:
            old = old._replace(text=self._with(old.text, self._extra(row.fold)))
        labels, turn = [(extra, "furniture") for extra in extras], self._turn(row.fold, copied)
        turned = self._with(chance.choice((copied, copied, furnished)), turn)
        yield "added furniture", 1, new._replace(text=furnished), old, *labels
        yield "added turn", 0, new._replace(text=turned), old, (turn, "news"), *labels

        parts, lead, choice = sentences_of(old.text), lead_of(old.text, chance), chance.random()
        if choice < 0.25:
            yield "spliced turn", 0, new._replace(text=self._spliced(lead, turn)), old
        elif choice < 0.55:
            yield "spliced turn", 0, new._replace(text=self._with_clause(copied, turn)), old
        elif choice < 0.65 and len(parts) > 4:
            kept = [self._trimmed(part) for n, part in enumerate(parts[:8]) if not n or chance.random() < 0.6]
            yield "trimmed", 1, new._replace(text="".join(kept)), old
        elif choice < 0.8:
            cut = old.text[: chance.randint(len(old.text) // 3, len(old.text))] + chance.choice(
                ("", "...", "…", " [...]", "… Read more", f"… [+{len(old.text)} chars]")
            )
            yield "cut", 1, new._replace(text=cut), old
            if old.title and lead != old.text:
                # Another site's headline for its excerpt may share few words with either.
                pieces = _PIECE.findall(old.title)[:2] + _PIECE.findall(f" {other.title}")[:4]
                title = "".join(chance.sample(pieces, min(4, len(pieces)))).strip()
                yield "cut", 1, new._replace(text=lead, title=title, site="other"), old
        elif choice < 0.9:
            kept = chance.sample(parts, chance.randint((len(parts) + 1) // 2, len(parts)))
            yield "cut", 1, new._replace(text="\n".join(kept)), old
        else:
            yield (
                "added furniture",
                1,
                new._replace(text=self._with(copied, stamp := self._stamp())),
                old,
                (stamp, "furniture"),
            )
        if self._stream.language == "en" and chance.random() < 0.25:
            story, turn = (text.translate(_UNKNOWN_SCRIPT) for text in (old.text, turn))
            extras = chance.sample(written("furniture-other"), chance.randint(1, 3))
            furnished, labels = reduce(self._with, extras, story), [(extra, "furniture") for extra in extras]
            turned = self._with(chance.choice((story, furnished)), turn)
            yield "added furniture", 1, Document(furnished), Document(story), *labels
            yield "added turn", 0, Document(turned), Document(story), (turn, "news"), *labels
        if chance.random() < 0.1:
            *rows, last = self._table(old.text)
            before = old._replace(text="\n".join([lead, *rows]))
            yield "added row", 0, new._replace(text=f"{before.text}\n{last}"), before, (last, "news")

    def _layouts(self, row: Row) -> Iterator[Example]:
        """Yield two articles in one layout, as a spider that takes the whole page gives them."""
        chance, old = self._chance, row.document
        other, third, *linked = (
            each.document for each in chance.sample(self._originals, chance.randint(2, 20))
        )
        lines = [self._extra(row.fold) for _ in range(chance.randint(2, 20))]
        lines += [each.title or each.text[:25] for each in linked]
        chance.shuffle(lines)
        about = "".join(sentences_of(third.text)[: chance.randint(2, 8)])
        frame, choice = chance.choice(("\n".join(lines), " ".join(lines), about)), chance.random()
        if choice < 0.45:
            bodies = [lead_of(each.text, chance) for each in (other, old)]
            bodies = chance.choice(
                (bodies, bodies, [self._turn(row.fold, each.text) for each in (other, old)])
            )
            place = chance.choice((0, chance.randint(0, len(parts := sentences_of(frame)))))
            texts = ["".join([*parts[:place], "\n", body, "\n", *parts[place:]]).strip() for body in bodies]
        elif other.title and choice < 0.6:
            # Extraction found only a paywall, a menu or some other article.
            texts = [chance.choice((frame, " ".join(lines[:3])))] * 2
        elif other.title and choice < 0.7:
            texts = [" ".join(lines[:2]), self._with(lead_of(old.text, chance), " ".join(lines[1:4]))]
        else:
            return
        new = later(old, chance)._replace(text=texts[0], title=other.title)
        new = new._replace(site=old.site) if choice < 0.6 else new
        pair = Pair(new, old._replace(text=texts[1]), _keys_of(frame))
        yield Example(
            self._stream.name, "same layout", 0, row.fold, pair if chance.random() < 0.5 else Pair(*pair[:2])
        )

    def _notes(self, text: str) -> str:
        """Return a few sentences from anywhere in a text, shortened and with some words in other places."""
        chance, parts = self._chance, [each for each in sentences_of(text) if len(each.encode()) > 50]
        others = _PIECE.findall(text + chance.choice(self._originals).document.text)
        common = [
            piece for piece in others if not piece.isascii() or (piece.strip().isalpha() and piece.islower())
        ]
        rate, notes = chance.uniform(0.05, 0.25), []
        for part in chance.sample(parts, min(len(parts), chance.randint(2, 4))):
            *pieces, last = _PIECE.findall(self._trimmed(part).rstrip()) or [""]
            notes += [
                chance.choice(common or pieces) if chance.random() < rate else each for each in pieces
            ] + [last, " "]
        return _EXACT_FIGURE.sub(self._rounded, "".join(notes).strip())

    def _rounded(self, figure: re.Match[str]) -> str:
        if self._chance.random() < 0.5:
            return figure[0]
        words = (
            ("about ", "nearly ", "roughly ", "some ", "around ", "almost ")
            if self._stream.language == "en"
            else "约近"
        )
        return f"{self._chance.choice(words)}{float(format(float(figure[0].replace(',', '')), '.2g')):,g}"

    def _stamp(self) -> str:
        chance = self._chance
        parts = chance.sample(_STAMPS[self._stream.language], chance.randint(1, 3))
        return re.sub("#", lambda _: str(chance.randint(1, 9)), chance.choice((" ", " | ", "\n")).join(parts))

    def _extra(self, fold: int) -> str:
        made_up = written(f"furniture-{self._stream.language}")[fold::FOLDS]
        return self._chance.choice(self._chance.choice((made_up, self._furniture[fold] or made_up))).strip()

    def _turn(self, fold: int, text: str) -> str:
        """Return a turn of events. A real one often names the article's subject, in the article's words."""
        turn = self._chance.choice(written(f"turns-{self._stream.language}")[fold::FOLDS])
        headline = re.split(r" [-–|] ", self._chance.choice(self._originals).document.title)[0]
        if self._stream.name in ("zh-outlets", "en-wire") and headline and self._chance.random() < 0.15:
            return headline + ("." if self._stream.language == "en" else "。")
        subjects = _SUBJECT.findall(text[:400])
        if not subjects or self._chance.random() < 0.6:
            return turn
        subject = self._chance.choice(subjects)
        return re.sub(r"^The \w+", subject, turn) if turn.isascii() else subject + turn

    def _retitled(self, title: str, other: Document) -> str:
        outlet = _outlet(other, self._chance)
        return title and self._chance.choice(
            (title, title, title, "", f"{outlet} | {title}", f"{title} - {outlet}")
        )

    def _with(self, text: str, sentence: str) -> str:
        parts, chance = sentences_of(text), self._chance
        place = chance.choice((len(parts), len(parts), len(parts), 0, chance.randint(0, len(parts))))
        gap = chance.choice("\n\n ")
        end = gap if sentence[-1:] in ".。!！" or chance.random() < 0.2 else "\n"
        return "".join([*parts[:place], gap, sentence, end, *parts[place:]]).strip()

    def _with_clause(self, text: str, turn: str) -> str:
        stops = [found.start() for found in re.finditer(r"。|(?<=[a-z]{3})\.(?: |$)", text)] or [len(text)]
        at = self._chance.choice(stops)
        joint = self._chance.choice((", but ", ", and ") if turn.isascii() else ("，", "，但"))
        return text[:at] + joint + turn[0].lower() + turn[1:].rstrip(".。") + text[at:]

    def _spliced(self, text: str, turn: str) -> str:
        """Return a later turn, told in an earlier article's words."""
        pieces = _PIECE.findall(text)
        start = self._chance.randint(len(pieces) // 8, len(pieces) // 2)
        inserted = " " * turn.isascii() + turn[0].lower() + turn[1:].rstrip(".。")
        return "".join([*pieces[:start], inserted, *pieces[start + self._chance.randint(2, 10) :]])

    def _trimmed(self, sentence: str) -> str:
        pieces = _PIECE.findall(sentence.rstrip())
        return "".join([*(piece for piece in pieces[:-1] if self._chance.random() < 0.8), *pieces[-1:]]) + " "

    def _table(self, text: str) -> list[str]:
        chance, names = self._chance, re.findall(r"[A-Za-z]{4,}|[一-鿿]{2}", text) or ["a"]
        gap, cells = chance.choice(("|", "\t", " ", " | ", ": ")), chance.randint(1, 4)
        return [
            gap.join(
                [
                    chance.choice(names),
                    *(str(chance.randint(1, 10 ** chance.randint(1, 3))) for _ in range(cells)),
                ]
            )
            for _ in range(chance.randint(4, 9))
        ]


def _outlet(article: Document, chance: random.Random) -> str:
    return article.site.partition(".")[0].title() + chance.choice(("", "", " News", " Herald", " Daily"))


def _keys_of(text: str) -> np.ndarray:
    return np.array(next(clause_keys([text])), np.uint32)


def with_less_known(each: Example, chance: random.Random) -> Example:
    """Return the pair as a spider might give it that finds no headlines or dates, on a new store."""
    new, old, boilerplate = each.pair
    unknown = {name: value for name, value in (("title", ""), ("published", None)) if chance.random() < 0.75}
    # Only a headline shows that two pages with one body are different articles.
    if new.text == old.text:
        unknown.pop("title", None)
    if each.kind != "known footer" and chance.random() < 0.4:
        boilerplate = boilerplate[:0]
    new = new._replace(**unknown, site=chance.choice((new.site, "", "other")))
    pair = Pair(new, old._replace(**unknown), boilerplate)
    return each._replace(pair=pair)
