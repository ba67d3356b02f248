"""Fits the network that weighs a topic's tables against its seeds, on crawls replayed from labelled sets.

Nothing that is set aside takes part. It needs SciPy, and about seven minutes.
"""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from scrapy_sieve import Config
from scrapy_sieve._relevance import Profile, Profiler
from scrapy_sieve._relevance.sample import SAMPLE_SIZE, Sample
from scrapy_sieve._relevance.tables import LEAST_WEIGHTS, NETWORK, TableMaker, chances
from scrapy_sieve._relevance.terms import MOST_TERMS, TERM
from scrapy_sieve._relevance.vectors import WordRows, unit, word_vectors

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
    "narrow zh": (12, 4),
    "narrow en": (5, 6),
    "untitled": (0.8, 3),
    "section zh": (8, 4),
    "section en": (7, 4),
    "5% zh": (2, 5),
    "5% en": (3, 5),
    "50% zh": (2.5, 4),
    "50% en": (1, 4),
    "70%": (3, 40),
    "90%": (3, 100),
    "100%": (3, 100),
    "corner 70%": (1, 40),
    "corner 90%": (1.5, 100),
    "corner 100%": (1.5, 100),
    "mostly narrow": (1, 30),
    "sorted": (1, 8),
    "small": (3, 6),
    "met late": (2, 10),
    "no meaning": (0.25, 3),
    "no vectors": (0.5, 3),
    "generated": (3, 50),
    "first met": (3, 30),
}
_HIDDEN, _RUNS, _PENALTY, _LOG_LOSS = 8, 6, 2.5e-4, 0.04
_LEARN_SHARE = 0.35  # of a crawl's weight, for `learn` on its articles; one pass has the rest
_SCALES = np.array([1, 1, 1, 3, 1, 3, 1], np.float32)  # so that all outputs are of a like size
_LONGEST = 4000


class Crawl(NamedTuple):
    kind: str
    name: str
    """Of the subject or section."""
    after_learn: bool
    measures: list[dict[str, float]]
    """One for each time that the topic was learnt."""
    stages: Any
    """For each article, the place in `measures` under which it was judged."""
    features: Any
    on_topic: Any


def main(data: Path) -> None:
    """Write scrapy_sieve/_relevance/data/weights.json."""
    write(fit([*subject_crawls(data), *section_crawls(data), *generated_crawls(data)]))


def write(network: dict[str, Any]) -> None:
    lines = [
        f'  "{name}": {json.dumps(values.astype(float).round(4).tolist())}'
        for name, values in network.items()
    ]
    NETWORK.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def subject_crawls(data: Path) -> Iterator[Crawl]:
    for number, subject in enumerate(subjects(data, set_aside=False)):
        chance, name = random.Random(number), f"{subject.stream} {subject.name}"
        texts = _labelled(data, subject, titled=True)
        yield from _replay(f"narrow {name[:2]}", name, subject.seeds, texts)
        if number % 2:
            yield from _replay("untitled", name, subject.seeds, _labelled(data, subject, titled=False)[::-1])
        else:
            yield from _replay("no meaning" if number % 4 else "no vectors", name, subject.seeds, texts)
        if len(subject.on) >= 30:
            picked = with_share(chance.choice([0.7, 0.9, 1]))(texts, "on", chance)
            yield from _replay("mostly narrow", name, subject.seeds, picked)


def sections() -> Iterator[tuple[str, str, bool, tuple[str, ...]]]:
    """Yield each section once for each of its sets of seeds, and whether those name only one corner of it."""
    for kind in ("tuning", "other topics", "more English", "checks", "more", "one corner"):
        for language, topics in SEEDS[kind].items():
            for topic, sets in topics.items():
                yield from ((language, topic, kind == "one corner", tuple(each.split(","))) for each in sets)


def section_crawls(data: Path) -> Iterator[Crawl]:
    rarer = [
        ("sorted", by_section),
        ("no meaning", shuffled(1000)),
        ("no vectors", shuffled(1000)),
        ("no vectors", with_share(0.9)),
    ]
    for number, (language, topic, is_corner, seeds) in enumerate(sections()):
        chance, corpus = random.Random(number), f"{language}-topics"
        profiles = _profiles(data, corpus, 0, True, seeds)
        texts = [
            Text(row["topic"], profile) for row, profile in zip(_rows(data, corpus, 0), profiles, strict=True)
        ]
        pickers = [(f"{'corner ' * is_corner}{share:.0%}", with_share(share)) for share in (0.7, 0.9, 1)]
        if not is_corner:  # in a mixed crawl, such seeds rightly mean a narrow subject
            pickers += [(f"{share:.0%} {language}", with_share(share)) for share in (0.05, 0.5)]
            pickers += [(f"section {language}", shuffled()), rarer[number % len(rarer)]]
            pickers += [("small", shuffled(150)), ("met late", _met_late)]
        for kind, pick in pickers:
            picked = [Text("on" * (each.topic == topic), each.profile) for each in pick(texts, topic, chance)]
            yield from _replay(
                kind, f"{corpus} {topic}", seeds, picked[: None if kind == "sorted" else _LONGEST]
            )


def _met_late(texts: list[Text], topic: str, chance: random.Random) -> list[Text]:
    """Pick articles of two other sections, and then a topic's first few, which no table knows yet."""
    others = chance.sample(sorted({text.topic for text in texts} - {topic}), 2)
    before = chance.sample([text for text in texts if text.topic in others], chance.choice([10, 20, 60, 200]))
    return before + chance.sample([text for text in texts if text.topic == topic], 8)


def generated_crawls(data: Path) -> Iterator[Crawl]:
    """Yield crawls of texts drawn from small vocabularies, far more alike than news, as notices can be."""
    for number in range(300):
        chance, corpus = random.Random(number), f"{SETS[number % 2]}-topics"
        by_topic = _vocabularies(data, corpus)
        size, length = chance.choice([20, 20, 30, 60]), chance.choice([20, 20, 40, 150])
        topics = chance.sample(sorted(by_topic), chance.randint(3, 5))
        own = {topic: chance.sample(by_topic[topic][:100], size) for topic in topics}
        filler = [word for topic in topics for word in chance.sample(by_topic[topic][-300:], 3)]
        seeds = tuple(own[topics[0]][: chance.randint(1, max(2, size // 10))])
        order = chance.choices(topics + topics[:1] * chance.choice([0, 0, 0, 8, 30]), k=400)
        uses = dict.fromkeys(topics, 0)  # of seeds, beyond those that chance gives
        if number % 3 == 0:
            order.sort()
        elif number % 4 < 2 and number % 7:  # a small subject that repeats its seeds, beside a neighbour
            own[topics[1]] = [
                word for word in by_topic[topics[0]][: 100 + size] if word not in own[topics[0]]
            ][:size]
            order = chance.choices(topics[:1] + topics[1:] * chance.choice([3, 6]), k=400)
            uses[topics[0]] = length // 8 + 4
        strays = chance.choice([0, 0.02])
        gap = "的" if corpus.startswith("zh") else " "
        texts = [
            gap.join(
                chance.choices(own[t], k=length)
                + chance.choices(filler, k=length // 2)
                + chance.choices(seeds, k=uses[t] + (chance.random() < strays))
            )
            for t in order
        ]
        if number % 7 == 0:  # a rare name inside one subject
            seeds, named = ("Quorvex",), [t == topics[0] and chance.random() < 0.06 for t in order]
            texts = [text + " Quorvex" * has for text, has in zip(texts, named, strict=True)]
            order = [topics[0] * has for has in named]
        profiles = Profiler(Config(seed_words=seeds), analyser()).profiles(analyser().words(texts))
        labelled = [Text("on" * (t == topics[0]), each) for t, each in zip(order, profiles, strict=True)]
        yield from _replay("generated", f"{corpus} {number}", seeds, labelled)
        # A topic's first articles are judged before the sample shows it, and weigh little in a crawl.
        firsts = [place for place, text in enumerate(labelled) if text.topic][:8]
        yield from _replay("first met", f"{corpus} {number}", seeds, labelled[: max([20, *firsts]) + 1])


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


def _replay(kind: str, name: str, seeds: tuple[str, ...], texts: list[Text]) -> Iterator[Crawl]:
    """Note what each article is scored by: in one pass, and after `learn` on all of them."""
    config, language = Config(seed_words=seeds), "chinese" if name.startswith("zh") else "english"
    stated = Profiler(config, analyser()).seeds("", language)
    stated = stated._replace(direction=stated.direction * (kind not in ("no meaning", "no vectors")))
    vectors = word_vectors("other" if kind == "no vectors" else language)
    texts = [text for text in texts if text.profile.language == language]
    rows = b"".join(text.profile.terms.ljust(MOST_TERMS * TERM.itemsize, b"\0") for text in texts)
    terms = np.frombuffer(rows, TERM).reshape(-1, MOST_TERMS)
    meanings = unit(_weighted_sums(vectors, terms))
    seed_scores = [sum(cues.seed_score for cues in text.profile.cues.values()) for text in texts]
    labels = np.array([text.topic for text in texts])
    sample, whole, learnt = Sample(SAMPLE_SIZE), Sample(len(texts)), []
    for number, text in enumerate(texts):
        if not number or sample.is_due:
            learnt.append((number, list(sample.examples)))
            sample.mark_learnt()
        for each in (sample, whole):
            each.offer({0: seed_scores[number]}, text.profile.terms, meanings[number])

    for after_learn, stages in ((False, learnt), (True, [(0, whole.examples)])):
        bounds, measures, by_words = [*(start for start, _ in stages), len(texts)], [], []
        for (start, examples), end in zip(stages, bounds[1:], strict=True):
            maker = TableMaker(examples, vectors, config)
            survey = maker.survey(0, stated)
            measures.append(survey.measures)
            by_words.append(
                _weighted_sums(WordRows(maker.ids, survey.weights.T), terms[start:end]) + survey.offsets
            )
        columns = np.vstack(by_words), seed_scores, meanings @ stated.direction, np.ones(len(texts))
        features, sure = np.column_stack(columns).astype(np.float32), labels != "unsure"
        numbers = np.arange(len(stages)).repeat(np.diff(bounds))
        yield Crawl(kind, name, after_learn, measures, numbers[sure], features[sure], labels[sure] == "on")


def _weighted_sums(words: WordRows, terms: Any) -> Any:
    """Add up the rows of each article's words."""
    from scipy.sparse import csr_matrix

    ids = terms["id"].ravel()
    places = words.ids.searchsorted(ids).clip(max=len(words.ids) - 1)
    values = terms["value"].ravel().astype(np.float32) * (words.ids[places] == ids)
    bounds = np.arange(len(terms) + 1) * MOST_TERMS
    return csr_matrix((values, places, bounds), shape=(len(terms), len(words.ids))) @ words.rows


def fit(replayed: list[Crawl]) -> dict[str, Any]:
    """Maximise a smooth F-score of each crawl. Several runs stand side by side, and so are averaged."""
    from scipy.optimize import minimize
    from scipy.sparse import csr_matrix

    names, kinds = list(replayed[0].measures[0]), Counter((c.kind, c.after_learn) for c in replayed)
    measures = np.array([list(each.values()) for crawl in replayed for each in crawl.measures])
    centre, spread = measures.mean(axis=0), 2 * measures.std(axis=0)
    inputs = np.column_stack([(measures - centre) / spread, np.ones(len(measures))]).astype(np.float32)
    chance, parts, first = np.random.default_rng(0), [], 0
    for number, crawl in enumerate(replayed):
        share = _sampling_shares(crawl)
        drawn = chance.random(len(share)) < share
        columns = np.full(len(share), number), first + crawl.stages, crawl.features, crawl.on_topic, 1 / share
        parts.append([column[drawn] for column in columns])
        first += len(crawl.measures)
    owner, stage, features, on, counts = map(np.concatenate, zip(*parts, strict=True))
    width, counts = len(_SCALES), counts.astype(np.float32)
    cells, bounds = (stage[:, None] * width + np.arange(width)).ravel(), np.arange(len(on) + 1) * width
    matrix = csr_matrix((features.ravel(), cells, bounds), shape=(len(on), first * width))
    weight, beta = np.array([KINDS[crawl.kind] for crawl in replayed]).T
    weight *= [
        (_LEARN_SHARE if c.after_learn else 1 - _LEARN_SHARE) / kinds[c.kind, c.after_learn] for c in replayed
    ]
    weight, wanted = weight / weight.sum(), np.bincount(owner, counts * on) + 1e-6
    log_weights = (_LOG_LOSS * counts * (weight / np.maximum(wanted, 5))[owner]).astype(np.float32)
    sizes = np.bincount(owner)
    starts = sizes.cumsum() - sizes
    size = inputs.shape[1] * _HIDDEN
    penalties = _PENALTY * np.r_[np.ones(size), np.full(width * _HIDDEN, 0.1), np.zeros(width)]

    def unpack(flat: Any) -> tuple[Any, Any]:
        flat = flat.astype(np.float32)
        return flat[:size].reshape(-1, _HIDDEN), flat[size:].reshape(-1, width) * _SCALES

    def by_article(values: Any) -> Any:
        return values.astype(np.float32).repeat(sizes)

    def loss(flat: Any) -> tuple[float, Any]:
        first_layer, second_layer = unpack(flat)
        hidden = np.column_stack([np.tanh(inputs @ first_layer), inputs[:, -1]])
        raw = hidden @ second_layer
        outputs = np.column_stack([LEAST_WEIGHTS + np.logaddexp(0, raw[:, :-1]), raw[:, -1]])
        odds = matrix @ outputs.ravel().astype(np.float32)
        kept = chances(odds)
        below = np.add.reduceat(counts * kept, starts) + beta * wanted
        scores = (1 + beta) * np.add.reduceat(counts * kept * on, starts) / below
        by_kept = counts * (
            by_article(weight * scores / below) - by_article(weight * (1 + beta) / below) * on
        )
        by_raw = (matrix.T @ (by_kept * kept * (1 - kept) + log_weights * (kept - on))).reshape(-1, width)
        by_raw[:, :-1] *= chances(raw[:, :-1])
        by_hidden = by_raw @ second_layer[:-1].T * (1 - hidden[:, :-1] ** 2)
        slopes = np.r_[(inputs.T @ by_hidden).ravel(), (hidden.T @ by_raw * _SCALES).ravel()]
        log_losses = np.maximum(odds, 0) - np.log(np.maximum(kept, 1 - kept)) - on * odds
        total = (log_weights * log_losses).sum(dtype=float) - weight @ scores + penalties * flat @ flat
        return total, slopes + 2 * penalties * flat

    runs = [
        unpack(minimize(loss, guess, jac=True, method="L-BFGS-B", options={"maxiter": 250}).x)
        for guess in 0.3 * chance.standard_normal((_RUNS, len(penalties)))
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
    on, nearness = crawl.on_topic, crawl.features @ [1, 0, 0, 0, 2, 3, 0]
    near = nearness > np.quantile(nearness, 1 - min(1, 3 * on.mean() + 0.02))
    off = 70 / len(on) + near * 90 / (3 * on.sum() + 80) + 0.3 * (np.arange(len(on)) < 40)
    return np.minimum(np.where(on, 120 / max(on.sum(), 1), off), 1)


if __name__ == "__main__":
    run(main)
