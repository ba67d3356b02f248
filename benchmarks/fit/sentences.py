"""Fits the weights that tell story from furniture, a turn from background, and news from the rest."""

import random
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy.sparse
from sklearn.linear_model import LogisticRegression

from scrapy_sieve._duplicates.verify import Document, Evidence
from scrapy_sieve._duplicates.verify.model import FRESH, NEWS, ROWS, SLOT_BITS, STORY, TURN, slots
from scrapy_sieve._duplicates.verify.passage import Passage, passages
from scrapy_sieve._text.arrays import Flags

from .pairs import Pair
from .streams import ANALYSER, FOLDS, LABELS, Stream, sentences_of, table, written

_LOOSENESS = {STORY: 3.0, TURN: 1.0, NEWS: 0.6, FRESH: 0.5}
_BODY_SENTENCES = 16_000  # of each stream
_TAUGHT_BY_ADDED = {
    "news": {NEWS: (True, 1), STORY: (True, 0.5)},
    "detail": {NEWS: (False, 1)},
    "background": {NEWS: (False, 1)},
    "rewording": {NEWS: (False, 1)},
    "furniture": {NEWS: (False, 1), STORY: (False, 1)},
}


class Sample(NamedTuple):
    row: int
    """Of the weights."""
    is_positive: bool
    weight: float
    fold: int
    slots: np.ndarray
    has_full_stop: bool


def _spans(passage: Passage, chosen: Flags | None = None) -> Iterator[tuple[np.ndarray, bool]]:
    """Each sentence's slots over some of its units, and whether those end in a full stop."""
    every = slots(passage)
    for start, end in pairwise(passage.sentences.tolist()):
        own = np.ones(end - start, bool) if chosen is None else chosen[start:end]
        if own.sum() >= max(2, len(own) / 2):
            yield every[:, start:end][:, own], bool(passage.full_stops[end] and own[-1])


def _lone_sentences(streams: Sequence[Stream]) -> Iterator[tuple[str, int, dict[int, tuple[bool, float]]]]:
    """Each text with its fold, and its label and weight for each row of the weights that it teaches."""
    chance, by_name = random.Random(0), {stream.name: stream for stream in streams}
    taught = {
        "furniture": {STORY: (False, 2), TURN: (False, 0.3), NEWS: (False, 0.1)},
        "turn": {STORY: (True, 2), TURN: (True, 1), NEWS: (True, 0.1)},
        "story": {STORY: (True, 1.5)},
        "background": {STORY: (True, 0.5), TURN: (False, 1)},
    }
    for line in table(LABELS / "sentences.tsv"):
        row = by_name[line["stream"]].rows[int(line["row"])]
        yield row.raw[int(line["start"]) : int(line["end"])], row.fold, taught[line["label"]]
    for language in ("zh", "en"):
        for name, label in (("furniture", "furniture"), ("turns", "turn")):
            for number, text in enumerate(written(f"{name}-{language}")):
                yield (
                    text,
                    number % FOLDS,
                    {row: (sign, 2 * weight) for row, (sign, weight) in taught[label].items()},
                )
    # The middle of an article is nearly all story, and a headline with a full stop is a short piece of news.
    for stream in streams:
        originals = [row for row in stream.fitted if row.kind == "original"]
        stop = "。" if stream.language == "zh" else "."
        for row in chance.choices(originals, k=_BODY_SENTENCES):
            parts = sentences_of(row.document.text)
            text = chance.choice(parts[stream.language == "zh" : -2] or parts[:1])
            if text.rstrip('"”」 \n').endswith(stop):
                text = chance.choice(re.split("，|, ", text)) if chance.random() < 0.4 else text
                text = text.rstrip('.。"”」 \n') + stop * (chance.random() < 0.93)
                yield text, row.fold, {STORY: (True, 0.15), TURN: (False, 0.005)}
        for row in originals:
            if headline := re.split(" [-–] ", row.document.title)[0]:
                yield headline + stop, row.fold, {STORY: (True, 0.3), TURN: (True, 0.03)}


def _added_sentences(streams: Sequence[Stream], pairs: Sequence[tuple[Pair, Evidence]]) -> Iterator[Sample]:
    """The uncopied part of each sentence that was labelled beside the earlier article."""
    by_name, labels = {stream.name: stream for stream in streams}, {}
    for line in table(LABELS / "pairs.tsv"):
        row = by_name[line["stream"]].rows[int(line["row"])]
        for start, end, label in (cell.split(":") for cell in line["sentences"].split()):
            labels.setdefault(row.url, {})[row.raw[int(start) : int(end)]] = label
    for pair, evidence in pairs:
        if pair.url in labels and pair.was_read:
            new, every = evidence.new, slots(evidence.new)
            spans = list(pairwise(new.sentences.tolist()))
            for text, (start, end) in zip(new.as_written(range(len(spans))), spans, strict=True):
                own = ~evidence.copied[start:end]
                if (label := labels[pair.url].get(text)) and own.any():
                    chosen, has_full_stop = every[:, start:end][:, own], bool(new.full_stops[end] and own[-1])
                    for row, (sign, weight) in _TAUGHT_BY_ADDED[label].items():
                        yield Sample(row, sign, weight, pair.fold, chosen, has_full_stop)


def samples(streams: Sequence[Stream], pairs: Sequence[tuple[Pair, Evidence]]) -> list[Sample]:
    lone = list(_lone_sentences(streams))
    found = [
        Sample(row, sign, weight, fold, *span)
        for (_, fold, taught), passage in zip(
            lone, passages(ANALYSER, [Document(t) for t, *_ in lone]), strict=True
        )
        for span in _spans(passage)
        for row, (sign, weight) in taught.items()
    ]
    found += _added_sentences(streams, pairs)
    for pair, evidence in pairs:
        if evidence.is_reworded and pair.kind not in ("cut digest", "trimmed"):
            novel = slots(evidence.new)[:, evidence.novel_units]
            found.append(
                Sample(
                    FRESH,
                    not pair.is_copy,
                    1 if pair.kind.endswith(("digest", "summary")) else 0.2,
                    pair.fold,
                    novel,
                    False,
                )
            )
        elif pair.was_read or pair.kind in ("edited-repost", "repost", "update"):
            # All that a copy adds is no news, but of what news adds only some is.
            added = list(_spans(evidence.new, ~evidence.copied))
            weight = 1.5 / max(3, len(added))
            found += [Sample(TURN, not pair.is_copy, weight, pair.fold, *span) for span in added]
    return found


def fit(every: Sequence[Sample]) -> list[dict[str, np.ndarray]]:
    """The weights without each fold, and then with all."""
    fitted = [
        {"weights": np.zeros((len(ROWS), 1 << SLOT_BITS), np.int8), "terms": np.zeros((3, len(ROWS)))}
        for _ in range(FOLDS + 1)
    ]
    for row, looseness in _LOOSENESS.items():
        own = [sample for sample in every if sample.row == row]
        columns = [np.append(sample.slots.ravel(), 1 << SLOT_BITS) for sample in own]
        values = [
            np.append(np.full(sample.slots.size, max(1, sample.slots.shape[1]) ** -0.5), sample.has_full_stop)
            for sample in own
        ]
        bounds = np.cumsum([0, *map(len, columns)])
        matrix = scipy.sparse.csr_matrix((np.concatenate(values), np.concatenate(columns), bounds))
        matrix.sum_duplicates()
        signs, weights, folds = (np.array([sample[field] for sample in own]) for field in (1, 2, 3))
        for fold, arrays in enumerate(fitted):
            used = folds != fold
            model = LogisticRegression(C=looseness, solver="liblinear", tol=1e-3)
            model.fit(matrix[used], signs[used], weights[used])
            learnt = model.coef_[0]
            scale = np.abs(learnt[:-1]).max() / 127
            arrays["weights"][row] = np.rint(learnt[:-1] / scale)
            arrays["terms"][:, row] = scale, model.intercept_[0], learnt[-1]
    return fitted
