"""Turns labelled pairs into the arrays that the network is fitted on."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scrapy_sieve._duplicates.verify.measures import MOST_PAIRS, Measures, Terms, measure
from scrapy_sieve._duplicates.verify.model import is_hopeless, stacked
from scrapy_sieve._text.arrays import bounds_of, owners, ranges, steps
from scrapy_sieve._text.folding import fold_all

from . import examples
from .examples import Example
from .streams import ANALYSER, Stream
from .variations import Editor, with_less_known

# What each label of a sentence says: that a reader would miss it, and that it is furniture.
_SENTENCE_LABELS = {
    "news": (1, 0),
    "detail": (0.25, 0),
    "background": (0, 0),
    "rewording": (0, 0),
    "furniture": (0, 1),
}
_ALL_STORY = ("digest", "cut digest", "first digest", "trimmed", "lead")


class Table(NamedTuple):
    """The measures of many pairs, laid out as in Measures."""

    pairs: np.ndarray
    sentences: np.ndarray
    sentence_labels: np.ndarray
    """Two columns, with NaN where nothing is known."""
    bounds: np.ndarray
    terms: Terms

    def take(self, pairs: np.ndarray) -> "Table":
        counts = self.bounds[pairs + 1] - self.bounds[pairs]
        own = ranges(self.bounds[pairs], counts)
        rows, bounds = self.terms
        sizes = bounds[own + 1] - bounds[own]
        terms = Terms(rows[ranges(bounds[own], sizes)], bounds_of(sizes))
        return Table(
            self.pairs[pairs], self.sentences[own], self.sentence_labels[own], bounds_of(counts), terms
        )


def examples_of(data: Path, stream: Stream) -> list[Example]:
    chance = random.Random(stream.name)
    read = [*examples.near_pairs(data, stream), *examples.short_reports(data, stream)]
    real = [
        *read,
        *examples.by_overlap(stream, {each.url for each in read}),
        *examples.leads(stream, chance),
        *examples.digests(stream, chance),
    ]
    made_up = Editor(stream, chance).examples(real)
    if stream.name == "zh-crawl":
        # Its rows all have one made-up host, which says nothing.
        return [with_less_known(each, chance) for each in (*real, *made_up)]
    bare = [
        each._replace(kind=f"bare {each.kind}")
        for each in real
        if chance.random() < (0.6 if each.kind in ("near", "short") else 0.25)
    ]
    return [
        *real,
        *(with_less_known(each, chance) for each in bare),
        *(with_less_known(each, chance) if chance.random() < 0.5 else each for each in made_up),
    ]


def tabulate(every: Sequence[Example]) -> tuple[Table, np.ndarray, dict[str, list[str]]]:
    """Return the measures of all the pairs, which are hopeless, and the names of the columns."""
    tables, hopeless = [], []
    for first in range(0, len(every), MOST_PAIRS):
        part = every[first : first + MOST_PAIRS]
        found = measure(ANALYSER, [each.pair for each in part])
        pairs, sentences = (stacked(columns).astype(np.float32) for columns in (found.pairs, found.sentences))
        tables.append(Table(pairs, sentences, _sentence_labels(found, part), found.bounds, found.terms))
        hopeless.append([*map(is_hopeless, found.by_pair())])
    *columns, bounds, terms = zip(*tables, strict=True)
    terms = Terms(np.concatenate([each.rows for each in terms]), _joined([each.bounds for each in terms]))
    names = {"pair_measures": [*found.pairs], "sentence_measures": [*found.sentences]}
    return Table(*map(np.concatenate, columns), _joined(bounds), terms), np.concatenate(hopeless), names


def _joined(bounds: Sequence[np.ndarray]) -> np.ndarray:
    return bounds_of(np.concatenate([steps(each) for each in bounds]))


def _sentence_labels(found: Measures, part: Sequence[Example]) -> np.ndarray:
    labels, words = np.full((len(found.starts), 2), np.nan, np.float32), found.words
    labels[np.array([each.copy == 1 for each in part])[owners(found.bounds)], 0] = 0
    labels[np.array([each.kind in _ALL_STORY for each in part])[owners(found.bounds)], 1] = 0
    starts, ends = words.starts[found.starts], words.ends[found.starts + found.sentences["words"] - 1]
    for number, each in enumerate(part):
        texts = [text.strip(" .。") for text in fold_all([text for text, _ in each.sentences]).texts()]
        for row in range(*found.bounds[number : number + 2]) if texts else ():
            sentence = words.folded.text[starts[row] : ends[row]]
            for text, (_, label) in zip(texts, each.sentences, strict=True):
                is_same = sentence in text and 3 * len(sentence) > len(text)
                if is_same or (text and text in sentence and np.isnan(labels[row, 1])):
                    labels[row] = _SENTENCE_LABELS[label]
    labels[found.sentences["is_headline"], 1] = np.nan
    return labels
