"""Fits the network that weighs a topic's tables against its seeds, on crawls replayed from labelled sets.

Nothing that is set aside takes part. It needs SciPy, and about five minutes.
"""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from scrapy_sieve import Config
from scrapy_sieve._relevance import Profile, Profiler
from scrapy_sieve._relevance.sample import SAMPLE_SIZE, Sample
from scrapy_sieve._relevance.tables import LEAST_WEIGHTS, NETWORK, TableMaker, chances
from scrapy_sieve._relevance.terms import TERM
from scrapy_sieve._relevance.vectors import WordRows, meaning

from .common import rows, run
from .relevance import (
    SEEDS,
    SETS,
    Text,
    analysed_batches,
    analyser,
    by_section,
    part_of,
    shuffled,
    subjects,
    with_share,
)

# For each kind of crawl: its weight, and how many times more recall counts than precision.
KINDS = {
    "narrow zh": (6, 3.5),
    "narrow en": (3.5, 6),
    "untitled": (0.6, 3),
    "section zh": (5.5, 3),
    "section en": (6, 3),
    "5%": (3, 5),
    "50%": (0.7, 5),
    "mostly": (5, 30),
    "sorted": (0.5, 4),
    "small": (0.4, 4),
    "no meaning": (0.25, 3),
    "generated": (2, 8),
}
_HIDDEN, _RUNS, _PENALTY, _LOG_LOSS = 5, 6, 2.5e-4, 0.04
_LONGEST = 4000


class Crawl(NamedTuple):
    kind: str
    name: str
    measures: list[dict[str, float]]
    """One for each time that the topic was learnt."""
    stages: Any
    """For each article, the place in `measures` under which it was judged."""
    features: Any
    on_topic: Any


def main(data: Path) -> None:
    """Write scrapy_sieve/_relevance/data/weights.json."""
    write(fit([*subject_crawls(data), *section_crawls(data, sections(data)), *generated_crawls(data)]))


def write(network: dict[str, Any]) -> None:
    lines = [f'  "{name}": {json.dumps(values.round(3).tolist())}' for name, values in network.items()]
    NETWORK.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def subject_crawls(data: Path) -> Iterator[Crawl]:
    for number, subject in enumerate(subjects(data, set_aside=False)):
        chance, name = random.Random(number), f"{subject.stream} {subject.name}"
        texts = _labelled(data, subject, titled=True)
        yield _replay(f"narrow {name[:2]}", name, subject.seeds, texts)
        if number % 2:
            yield _replay("untitled", name, subject.seeds, _labelled(data, subject, titled=False)[::-1])
        elif number % 4:
            yield _replay("no meaning", name, subject.seeds, texts)
        if len(subject.on) >= 30:
            yield _replay(
                "mostly", name, subject.seeds, with_share(chance.choice([0.7, 0.9, 1]))(texts, "on", chance)
            )


def sections(data: Path) -> Iterator[tuple[str, str, int, tuple[str, ...]]]:
    """Yield each section once for each of its sets of seeds."""
    for kind in ("tuning", "other topics", "more English"):
        for language, topics in SEEDS[kind].items():
            for topic, sets in topics.items():
                yield from ((language, topic, n, tuple(seeds.split(","))) for n, seeds in enumerate(sets))


def section_crawls(data: Path, listed: Iterable[tuple[str, str, int, tuple[str, ...]]]) -> Iterator[Crawl]:
    for number, (language, topic, draw, seeds) in enumerate(listed):
        chance, corpus = random.Random(number), f"{language}-topics"
        profiles = _profiles(data, corpus, 0, True, seeds)
        texts = [
            Text(row["topic"], profile) for row, profile in zip(_rows(data, corpus, 0), profiles, strict=True)
        ]
        pickers = [
            (f"section {language}", shuffled()),
            ("mostly", with_share(chance.choice([0.7, 0.9, 0.9, 1]))),
            [("5%", with_share(0.05)), ("50%", with_share(0.5))][number % 2],
            [("sorted", by_section), ("small", shuffled(150)), ("no meaning", shuffled(1000))][number % 3],
        ]
        for kind, pick in pickers:
            picked = [Text("on" * (each.topic == topic), each.profile) for each in pick(texts, topic, chance)]
            yield _replay(
                kind, f"{corpus} {topic} {draw}", seeds, picked[: None if kind == "sorted" else _LONGEST]
            )


def generated_crawls(data: Path) -> Iterator[Crawl]:
    """Yield crawls of texts drawn from small vocabularies, far more alike than news, as notices can be."""
    for number in range(120):
        chance, corpus = random.Random(number), f"{SETS[number % 2]}-topics"
        by_topic = _vocabularies(data, corpus)
        size, length = chance.choice([20, 20, 30, 60]), chance.choice([20, 20, 40, 150])
        topics = chance.sample(sorted(by_topic), chance.randint(3, 5))
        own = {topic: chance.sample(by_topic[topic][:100], size) for topic in topics}
        filler = [word for topic in topics for word in chance.sample(by_topic[topic][-300:], 3)]
        seeds = tuple(own[topics[0]][: chance.randint(1, max(2, size // 10))])
        order = chance.choices(topics + topics[:1] * chance.choice([0, 0, 0, 8, 30]), k=400)
        if number % 5 == 0:
            order.sort()
        gap = "的" if corpus.startswith("zh") else " "
        texts = [
            gap.join(chance.choices(own[t], k=length) + chance.choices(filler, k=length // 2)) for t in order
        ]
        if number % 7 == 0:  # a rare name inside one subject
            seeds, named = ("Quorvex",), [t == topics[0] and chance.random() < 0.06 for t in order]
            texts = [text + " Quorvex" * has for text, has in zip(texts, named, strict=True)]
            order = [topics[0] * has for has in named]
        profiles = Profiler(Config(seed_words=seeds), analyser()).profiles(analyser().words(texts))
        labelled = [Text("on" * (t == topics[0]), each) for t, each in zip(order, profiles, strict=True)]
        yield _replay("generated", f"{corpus} {number}", seeds, labelled)


@cache
def _vocabularies(data: Path, corpus: str) -> dict[str, list[str]]:
    """Return the words of each section, the most typical first."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row, profile in zip(_rows(data, corpus, 0), _profiles(data, corpus, 0, True, ("x",)), strict=True):
        counts[row["topic"]].update(profile.spellings.split())
    total = sum(counts.values(), Counter())
    return {
        topic: [
            word for _, word in sorted((-n / (total[word] + 20), word) for word, n in own.most_common(1000))
        ]
        for topic, own in counts.items()
    }


def _labelled(data: Path, subject: Any, titled: bool) -> list[Text]:
    urls = [row["url"] for row in _rows(data, subject.stream, subject.part)]
    labels = dict.fromkeys(subject.on, "on") | dict.fromkeys(subject.unsure, "unsure")
    profiles = _profiles(data, subject.stream, subject.part, titled, subject.seeds)
    return [Text(labels.get(url, ""), profile) for url, profile in zip(urls, profiles, strict=True)]


@cache
def _rows(data: Path, name: str, part: int) -> list[dict[str, Any]]:
    return rows(data, name) if name.endswith("topics") else part_of(data, name, part)


@cache
def _batches(data: Path, name: str, part: int) -> list[Any]:
    return list(analysed_batches(_rows(data, name, part)))


def _profiles(data: Path, name: str, part: int, titled: bool, seeds: tuple[str, ...]) -> list[Profile]:
    profiler = Profiler(Config(seed_words=seeds), analyser())
    return [
        profile
        for words, titles, texts in _batches(data, name, part)
        for profile in profiler.profiles(words, titles if titled else None, texts)
    ]


def _replay(kind: str, name: str, seeds: tuple[str, ...], texts: list[Text]) -> Crawl:
    """Learn as a crawl does, and note what each article is scored by."""
    config, language = Config(seed_words=seeds), "chinese" if name.startswith("zh") else "english"
    stated = Profiler(config, analyser()).seeds("", language)
    direction = stated.direction * (kind != "no meaning")
    sample, measures, noted = Sample(SAMPLE_SIZE), [], []
    for label, profile in (text for text in texts if text.profile.language == language):
        if not measures or sample.is_due:
            maker = TableMaker(sample.examples, config)
            core, field, own = maker.survey(0, stated._replace(direction=direction))
            words = WordRows(maker.ids, np.column_stack([core.weights, field.weights]))
            measures.append(own)
            sample.mark_learnt()
        terms = np.frombuffer(profile.terms, TERM)
        vector, seed_score = meaning(terms, language), sum(c.seed_score for c in profile.cues.values())
        by_words = np.add(np.dot(*words.look_up(terms)), (core.offset, field.offset))
        if label != "unsure":
            noted.append((len(measures) - 1, *by_words, seed_score, vector @ direction, 1, label == "on"))
        sample.offer({0: seed_score}, profile.terms, vector)
    table = np.array(noted)
    return Crawl(kind, name, measures, table[:, 0].astype(int), table[:, 1:-1], table[:, -1] > 0)


def fit(replayed: list[Crawl]) -> dict[str, Any]:
    """Maximise a smooth F-score of each crawl. Several runs stand side by side, and so are averaged."""
    from scipy.optimize import minimize
    from scipy.sparse import csr_matrix

    names, kinds = list(replayed[0].measures[0]), Counter(crawl.kind for crawl in replayed)
    measures = np.array([list(each.values()) for crawl in replayed for each in crawl.measures])
    centre, spread = measures.mean(axis=0), 2 * measures.std(axis=0)
    inputs = np.column_stack([(measures - centre) / spread, np.ones(len(measures))])
    chance, parts, first = np.random.default_rng(0), [], 0
    for number, crawl in enumerate(replayed):
        share = _sampling_shares(crawl)
        drawn = chance.random(len(share)) < share
        columns = np.full(len(share), number), first + crawl.stages, crawl.features, crawl.on_topic, 1 / share
        parts.append([column[drawn] for column in columns])
        first += len(crawl.measures)
    owner, stage, features, on, counts = map(np.concatenate, zip(*parts, strict=True))
    scales = np.array([1, 1, 1, 3, 1])  # so that all outputs are of a like size
    cells = (stage[:, None] * 5 + np.arange(5)).ravel()
    matrix = csr_matrix((features.ravel(), cells, np.arange(len(on) + 1) * 5), shape=(len(on), first * 5))
    weight, beta = np.array([(KINDS[c.kind][0] / kinds[c.kind], KINDS[c.kind][1]) for c in replayed]).T
    weight, wanted = weight / weight.sum(), np.bincount(owner, counts * on) + 1e-6
    log_weights = _LOG_LOSS * counts * (weight / np.maximum(wanted, 5))[owner]
    size = inputs.shape[1] * _HIDDEN
    penalties = _PENALTY * np.r_[np.ones(size), np.full(5 * _HIDDEN, 0.1), np.zeros(5)]

    def unpack(flat: Any) -> tuple[Any, Any]:
        return flat[:size].reshape(-1, _HIDDEN), flat[size:].reshape(-1, 5) * scales

    def loss(flat: Any) -> tuple[float, Any]:
        first_layer, second_layer = unpack(flat)
        hidden = np.column_stack([np.tanh(inputs @ first_layer), inputs[:, -1]])
        raw = hidden @ second_layer
        odds = matrix @ np.column_stack([LEAST_WEIGHTS + np.logaddexp(0, raw[:, :4]), raw[:, 4]]).ravel()
        kept = chances(odds)
        below = np.bincount(owner, counts * kept) + beta * wanted
        scores = (1 + beta) * np.bincount(owner, counts * kept * on) / below
        by_odds = (
            (weight / below)[owner] * counts * (scores[owner] - (1 + beta)[owner] * on) * kept * (1 - kept)
        )
        by_raw = (matrix.T @ (by_odds + log_weights * (kept - on))).reshape(-1, 5)
        by_raw[:, :4] *= chances(raw[:, :4])
        by_hidden = by_raw @ second_layer[:-1].T * (1 - hidden[:, :-1] ** 2)
        slopes = np.r_[(inputs.T @ by_hidden).ravel(), (hidden.T @ by_raw * scales).ravel()]
        total = log_weights @ (np.logaddexp(0, odds) - on * odds) - weight @ scores + penalties * flat @ flat
        return total, slopes + 2 * penalties * flat

    starts = 0.3 * chance.standard_normal((_RUNS, len(penalties)))
    runs = [
        unpack(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 250}).x)
        for start in starts
    ]
    layer = np.hstack([first_layer for first_layer, _ in runs])
    outputs = [*(second[:-1] for _, second in runs), sum(second[-1:] for _, second in runs)]
    return {
        **dict(zip(names, layer[:-1] / spread[:, None], strict=True)),
        "constant": layer[-1] - centre / spread @ layer[:-1],
        "outputs": np.vstack(outputs) / _RUNS,
    }


def _sampling_shares(crawl: Crawl) -> Any:
    """Return each article's chance to be fitted on. Most are far off the topic, and a few stand for those."""
    on, nearness = crawl.on_topic, crawl.features @ [1, 0, 2, 3, 0]
    near = nearness > np.quantile(nearness, 1 - min(1, 3 * on.mean() + 0.02))
    off = 70 / len(on) + near * 90 / (3 * on.sum() + 80) + 0.3 * (np.arange(len(on)) < 40)
    return np.minimum(np.where(on, 120 / max(on.sum(), 1), off), 1)


if __name__ == "__main__":
    run(main)
