"""Reads the labelled streams as the verifier would meet them, and finds the articles like a text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse

from benchmarks.common import COPIES, LABELS, is_set_aside, period, rows
from scrapy_sieve import Config
from scrapy_sieve._addresses import site_of
from scrapy_sieve._dates import published_time, sort_seconds
from scrapy_sieve._duplicates.index.fingerprints import Clauses
from scrapy_sieve._duplicates.verify.pairs import Document
from scrapy_sieve._text.analysis import Analyser
from scrapy_sieve.cleaning import Cleaner

STREAMS = ("zh-crawl", "zh-outlets", "en-wire", "en-web")
FOLDS = 3
ANALYSER = Analyser(Config())
_CLEANER = Cleaner(Config())
_SENTENCE = re.compile(r".+?(?:[。！？]+[”」]?|[a-z0-9)]{2}\.[\"”]?(?= +[A-Z\"])|\n|$)", re.DOTALL)
_TERM_BITS, _TOP_TERMS = 22, 32
_BOILERPLATE_HOLDERS, _SHORTEST_CLAUSE = 3, 5


class Row(NamedTuple):
    number: int
    url: str
    kind: str | None
    raw: str
    document: Document
    fold: int
    """FOLDS for a row that is set aside."""


@cache
def written(name: str) -> list[str]:
    return (LABELS / f"{name}.txt").read_text("utf-8").splitlines()


def sentences_of(text: str) -> list[str]:
    return _SENTENCE.findall(text)


def row_of(record: dict[str, Any], number: int) -> Row:
    time = published_time(record.get("date"), None, None)
    published = sort_seconds(time) if time else None
    text, title = _CLEANER.clean(record["text"]).plain, record.get("title") or ""
    fold = FOLDS if is_set_aside(record, number) else period(record, number) % 4
    document = Document(text, title, published, site_of(record["url"]))
    return Row(number, record["url"], record.get("kind"), record["text"], document, fold)


class Stream:
    def __init__(self, data: Path, name: str) -> None:
        self.name, self.language = name, name[:2]
        self.rows = [row_of(record, number) for number, record in enumerate(rows(data, name))]
        self.by_url = {row.url: row for row in self.rows}
        # The licence of the crowd's summaries does not allow fitting, so they are not even candidates.
        self._kept = np.array([row.kind not in COPIES for row in self.rows])
        texts = [row.document.text for row in self.rows]
        terms = _terms(texts)
        self._lengths, self._holders = terms.getnnz(1), terms.sign().T.tocsr()
        self.clause_holders: Counter[int] = Counter()
        self.boilerplate = []
        """For each row, the keys of its clauses that the store would by then take for boilerplate."""
        for keys, kept in zip(clause_keys(texts), self._kept, strict=True):
            self.boilerplate.append(boilerplate_among(keys, self.clause_holders))
            self.clause_holders.update(keys if kept else ())

    def closest(self, asked: Sequence[tuple[Row, str]], count: int) -> Iterator[list[tuple[Row, float]]]:
        """Yield for each text the kept articles before its row with the largest share of its keywords."""
        if not asked:
            return
        terms = _terms([text for _, text in asked])
        lengths = terms.getnnz(1)
        for start, end in pairwise(terms.indptr):
            weights = terms.data[start:end]
            weights[np.argsort(-weights, kind="stable")[_TOP_TERMS:]] = 0
            weights /= weights.sum()
        terms.eliminate_zeros()
        for first in range(0, len(asked), 500):
            shares = terms[first : first + 500] @ self._holders
            for number, (start, end) in enumerate(pairwise(shares.indptr), first):
                olds, share = shares.indices[start:end], shares.data[start:end]
                usable = (share > 0.3) & (olds < asked[number][0].number) & self._kept[olds]
                olds, share = olds[usable], share[usable]
                # A long article has many of a short one's words by chance.
                likeness = share - 0.1 * np.log(np.maximum(1, self._lengths[olds] / max(1, lengths[number])))
                yield [(self.rows[olds[n]], share[n]) for n in np.lexsort((olds, -likeness))[:count]]


def clause_keys(texts: Sequence[str]) -> Iterator[list[int]]:
    """Yield the sorted keys under which the index would hold each text's clauses."""
    for first in range(0, len(texts), 500):
        words = ANALYSER.words(texts[first : first + 500])
        bounds, keys = Clauses.of(words)
        long = np.diff(bounds) >= _SHORTEST_CLAUSE
        for start, end in pairwise(bounds[:-1][long].searchsorted(words.bounds)):
            yield sorted(set(keys[long][start:end].tolist()))


def boilerplate_among(keys: list[int], holders: Counter[int]) -> np.ndarray:
    return np.array([key for key in keys if holders[key] >= _BOILERPLATE_HOLDERS], np.uint32)


def _terms(texts: Sequence[str]) -> scipy.sparse.csr_matrix:
    """A row for each text, with the weights of its words."""
    parts = []
    for first in range(0, len(texts), 500):
        words = ANALYSER.words(texts[first : first + 500])
        columns = (words.stems >> np.uint64(64 - _TERM_BITS)).astype(np.int32)
        weights = (words.weights * (words.weights >= 48)).astype(np.float32)
        part = scipy.sparse.csr_matrix((weights**2, columns, words.bounds), (len(words), 1 << _TERM_BITS))
        part.sum_duplicates()
        part.eliminate_zeros()
        parts.append(part.sqrt())
    return scipy.sparse.vstack(parts, "csr")
