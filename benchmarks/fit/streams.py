"""The labelled streams as the verifier would meet them, and the labels kept beside this file."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import TfidfTransformer

from scrapy_sieve import Config
from scrapy_sieve._addresses import site_of
from scrapy_sieve._dates import parse_time, timestamp
from scrapy_sieve._duplicates.matcher import BOILERPLATE_HOLDERS
from scrapy_sieve._duplicates.verify import Document, Outline
from scrapy_sieve._text.analysis import Analyser
from scrapy_sieve.cleaning import Cleaner

from ..common import COPIES, is_set_aside, period, rows

STREAMS = ("zh-crawl", "zh-outlets", "en-wire", "en-crawl")
FOLDS = 5
LABELS = Path(__file__).with_name("labels")
ANALYSER = Analyser(Config())
_SENTENCE = re.compile(r".+?(?:[。！？]+[”」]?|[a-z0-9)]{2}\.[\"”]?(?= +[A-Z\"])|\n|$)", re.DOTALL)
_TOP_TERMS = 60


class Row(NamedTuple):
    number: int
    url: str
    kind: str | None
    raw: str
    document: Document
    fold: int | None
    """None for a row that is set aside."""


def table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


@cache
def written(name: str) -> list[str]:
    return (LABELS / f"{name}.txt").read_text("utf-8").splitlines()


def sentences_of(text: str) -> list[str]:
    return _SENTENCE.findall(text)


class Stream:
    def __init__(self, data: Path, name: str) -> None:
        self.name, self.language, self.rows = name, name[:2], []
        cleaner = Cleaner(Config())
        for number, row in enumerate(rows(data, name)):
            time = parse_time(row.get("date"))
            text = cleaner.clean(row["text"]).plain
            document = Document(text, row.get("title", ""), time and timestamp(time), site_of(row["url"]))
            fold = None if is_set_aside(row, number) else period(row, number) // 2 % FOLDS
            self.rows.append(Row(number, row["url"], row["kind"], row["text"], document, fold))
        self.fitted = [row for row in self.rows if row.fold is not None]
        self._kept = np.array([row.kind not in COPIES for row in self.rows])
        terms, clauses = _analysed([row.document.text for row in self.rows])
        self._weigh = TfidfTransformer(sublinear_tf=True).fit(terms)
        self._by_term = self._vectors(terms).T.tocsr()
        holders: Counter[int] = Counter()
        self.recurring = []
        """For each row, the keys of its clauses that the store would by then take for boilerplate."""
        for keys, kept in zip(clauses, self._kept, strict=True):
            self.recurring.append(np.array([k for k in keys if holders[k] >= BOILERPLATE_HOLDERS], np.uint32))
            holders.update(keys if kept else ())

    def closest(self, asked: Sequence[tuple[Row, str]], count: int) -> list[list[Row]]:
        """For each text, the kept articles before its row that have most of its words."""
        found = []
        for start in range(0, len(asked), 500):
            part = asked[start : start + 500]
            cosines = (self._vectors(_analysed([text for _, text in part])[0]) @ self._by_term).toarray()
            for (row, _), line in zip(part, cosines * self._kept, strict=True):
                earlier = (line[: row.number] > 0.08).nonzero()[0]
                found.append([self.rows[n] for n in earlier[np.argsort(-line[earlier])[:count]]])
        return found

    def _vectors(self, terms):
        vectors = self._weigh.transform(terms)
        for start, end in pairwise(vectors.indptr):
            weights = vectors.data[start:end]
            weights[np.argsort(-weights)[_TOP_TERMS:]] = 0
        vectors.eliminate_zeros()
        return vectors


def _analysed(texts: Sequence[str]):
    """The texts' counts of words, and the sorted keys of each one's clauses of five words or more."""
    bags, clauses = [], []
    for first in range(0, len(texts), 500):
        words = ANALYSER.words(texts[first : first + 500])
        keys = Outline.of(words).clause_keys
        for start, end in pairwise(words.bounds.tolist()):
            bags.append(list(map(str, words.stems[start:end][words.weights[start:end] > 16].tolist())))
            clauses.append(
                sorted(key for key, uses in Counter(keys[start:end].tolist()).items() if uses >= 5)
            )
    return FeatureHasher(input_type="string", alternate_sign=False).transform(bags), clauses
