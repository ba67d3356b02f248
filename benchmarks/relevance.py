"""Measures relevance on the topic sets, and the role tagger on the treebank."""

import contextlib
import gzip
import io
import json
import random
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import numpy as np

from scrapy_sieve import Article, Config, Sieve, cli
from scrapy_sieve.cleaning import Cleaner
from scrapy_sieve.config.relevance import ROLES
from scrapy_sieve.relevance import Judge, Profile, Profiler
from scrapy_sieve.relevance.learner import learn_topic
from scrapy_sieve.relevance.topic import Topic, WordTables
from scrapy_sieve.text.analysis import Analyser, Words
from scrapy_sieve.text.roles import OBJECT, OTHER, PREDICATE, SUBJECT, tag_roles

from .common import print_table, rows, run

SETS = ("zh", "en")
# Seeds for every topic in the sets, none of which took part in tuning.
HELD_OUT_SEEDS = {
    "zh": {
        "finance": "股价,投资,融资,交易所",
        "health": "保健,医院,减肥,症状",
        "travel": "旅行,景点,出境游,航班",
        "jobs": "简历,就业,人才,薪酬",
        "military": "空军,军事,作战,潜艇",
        "culture": "作家,历史,哲学,诗人",
        "education": "高校,考研,教师,志愿",
        "technology": "电脑,网络,用户,电信",
        "sport": "足球,冠军,球队,赛季",
    },
    "en": {
        "business": "firm,growth,prices,stock",
        "sport": "win,team,league,champion",
        "tech": "technology,PC,online,phone",
        "politics": "minister,Tory,vote,parliament",
        "entertainment": "film,band,actress,festival",
    },
}


class Text(NamedTuple):
    topic: str
    profile: Profile


Picker = Callable[[list[Text], str, random.Random], list[Text]]
TableEdit = Callable[[WordTables], WordTables]


def main(data: Path) -> None:
    """Relevance: F1 on the topic sets, other kinds of corpus, an ablation, roles and cost."""
    seeds = {
        name: {topic: ",".join(words) for topic, words in json.loads(path.read_bytes()).items()}
        for name in SETS
        for path in [data / f"{name}-seeds.json"]
    }
    for table in (_commands, _corpora, _mostly_on_topic, _ablation):
        table(data, seeds)
    _roles(data)
    _cost(data, seeds["zh"]["finance"])


def _commands(data: Path, seeds: dict[str, dict[str, str]]) -> None:
    """The whole product, through the command line."""

    def measure(name: str, topic: str, learn: bool) -> tuple[float, float]:
        source = str(data / f"{name}-topics.jsonl.gz")
        given = f"SIEVE_SEED_WORDS={seeds[name][topic]}"
        with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stderr(io.StringIO()):
            if learn:
                assert cli.main(["learn", source, "-s", given, "-o", f"{folder}/topic.json"]) == 0
                given = f"SIEVE_TOPIC={folder}/topic.json"
            settings = ["-s", given, "-s", "SIEVE_DUPLICATES_ENABLED=false"]
            assert cli.main(["filter", source, "-o", f"{folder}/kept.jsonl", *settings]) == 0
            kept = {json.loads(line)["url"] for line in Path(folder, "kept.jsonl").read_bytes().splitlines()}
        texts = rows(data, f"{name}-topics")
        return _f1_and_recall([row["url"] in kept for row in texts], [row["topic"] == topic for row in texts])

    print_table(
        ["F1 (recall)", "zh-topics", "en-topics"],
        (
            [label, *(_means([measure(name, topic, learn) for topic in seeds[name]]) for name in SETS)]
            for label, learn in (("`learn`, then `filter`", True), ("seeds only, one pass", False))
        ),
    )


def _corpora(data: Path, seeds: dict[str, dict[str, str]]) -> None:
    cases: list[tuple[str, dict[str, dict[str, str]], Picker, int]] = [
        ("held-out seeds, all 9 and 5 topics", HELD_OUT_SEEDS, _shuffled(), 1),
        ("3 other orders", seeds, _shuffled(), 3),
        ("sorted by topic, 3 orders", seeds, _by_section, 3),
        ("300 articles, 3 draws", seeds, _shuffled(300), 3),
        ("5% on topic", seeds, _with_share(0.05), 1),
        ("50% on topic", seeds, _with_share(0.5), 1),
    ]
    print_table(
        ["F1 (recall)", "zh, `learn`", "zh, seeds only", "en, `learn`", "en, seeds only"],
        (
            [
                label,
                *(
                    _means(
                        [_f1_and_recall(*t) for t in _trials(data, name, chosen[name], pick, draws, learn)]
                    )
                    for name in SETS
                    for learn in (True, False)
                ),
            ]
            for label, chosen, pick, draws in cases
        ),
    )


def _mostly_on_topic(data: Path, seeds: dict[str, dict[str, str]]) -> None:
    def cell(share: float, chosen: dict[str, dict[str, str]], learn: bool) -> str:
        trials = [t for name in SETS for t in _trials(data, name, chosen[name], _with_share(share), 3, learn)]
        recalls = [_f1_and_recall(*trial)[1] for trial in trials]
        return f"{mean(recalls):.1%} ({min(recalls):.1%})"

    print_table(
        ["On-topic articles kept: mean (worst)", "`learn`", "seeds only"],
        (
            [f"{share:.0%} on topic, {label}", cell(share, chosen, True), cell(share, chosen, False)]
            for share in (0.9, 1.0)
            for label, chosen in (("seed files", seeds), ("held-out seeds", HELD_OUT_SEEDS))
        ),
    )


def _ablation(data: Path, seeds: dict[str, dict[str, str]]) -> None:
    def any_seed(name: str, topic: str) -> tuple[list[bool], list[bool]]:
        texts = _texts(data, name, Config(seed_words=tuple(seeds[name][topic].split(","))))
        return [bool(text.profile.seeds) for text in texts], [text.topic == topic for text in texts]

    def line(label: str, edit: TableEdit | None = None, **settings: Any) -> list[str]:
        trials = (_trials(data, name, seeds[name], _shuffled(), 1, True, edit, **settings) for name in SETS)
        return [label, *(_means([_f1_and_recall(*trial) for trial in each]) for each in trials)]

    baseline = [_means([_f1_and_recall(*any_seed(name, topic)) for topic in seeds[name]]) for name in SETS]
    print_table(
        ["F1 (recall) after `learn`", "zh-topics", "en-topics"],
        [
            line("defaults"),
            line("no role weights", role_weight=0),
            line("role weights in full", role_weight=1),
            line("no co-occurrence", cooccurrence_weight=0),
            line("nouns only", relevance_pos=("n", "eng")),
            line("clauses of 8 letters or more", min_clause_length=8),
            line("300 words a table", table_size=300),
            line("no unrelated table", lambda tables: replace(tables, unrelated={})),
            ["no tables: keep if a seed occurs", *baseline],
        ],
    )


def _trials(
    data: Path,
    name: str,
    seeds: dict[str, str],
    pick: Picker,
    draws: int,
    learn: bool,
    edit: TableEdit | None = None,
    **settings: Any,
) -> list[tuple[list[bool], list[bool]]]:
    """For each topic and draw: which texts were kept, and which are on the topic."""
    trials = []
    for topic, words in seeds.items():
        config = Config(seed_words=tuple(words.split(",")), **settings)
        for draw in range(draws):
            texts = pick(_texts(data, name, config), topic, random.Random(draw))
            tables = learn_topic((text.profile for text in texts), config) if learn else {}
            tables = {language: edit(each) if edit else each for language, each in tables.items()}
            with tempfile.TemporaryDirectory() as folder:
                (path := Path(folder, "topic.json")).write_bytes(Topic(tables=tables).to_json())
                judge = Judge(replace(config, topic=str(path)), _analyser())
            trials.append(([judge.judge(t.profile).keep for t in texts], [t.topic == topic for t in texts]))
    return trials


def _shuffled(size: int | None = None) -> Picker:
    return lambda texts, topic, chance: chance.sample(texts, size or len(texts))


def _by_section(texts: list[Text], topic: str, chance: random.Random) -> list[Text]:
    places = {section: chance.random() for section in sorted({text.topic for text in texts})}
    return sorted(texts, key=lambda text: places[text.topic])


def _with_share(share: float) -> Picker:
    def pick(texts: list[Text], topic: str, chance: random.Random) -> list[Text]:
        on, off = ([text for text in texts if (text.topic == topic) == wanted] for wanted in (True, False))
        size = min(len(on) / share, len(off) / (1 - share + 1e-9))
        picked = chance.sample(on, int(size * share)) + chance.sample(off, int(size * (1 - share)))
        return chance.sample(picked, len(picked))

    return pick


@cache
def _analyser() -> Analyser:
    return Analyser(Config())


@cache
def _analysed(data: Path, name: str) -> tuple[list[str], list[tuple[Words, Words]]]:
    texts, cleaner = rows(data, f"{name}-topics"), Cleaner(Config())
    bodies = [cleaner.clean(row["text"]).plain for row in texts]
    batches = [bodies[start : start + 200] for start in range(0, len(bodies), 200)]
    words = [(_analyser().words(batch), _analyser().words([""] * len(batch))) for batch in batches]
    return [row["topic"] for row in texts], words


@cache
def _texts(data: Path, name: str, config: Config) -> list[Text]:
    topics, batches = _analysed(data, name)
    profiler = Profiler(config, _analyser())
    return list(map(Text, topics, (profile for batch in batches for profile in profiler.profiles(*batch))))


def _precision_recall_f1(guessed: Any, right: Any) -> tuple[float, float, float]:
    hits, guesses, wanted = np.logical_and(guessed, right).sum(), np.sum(guessed), np.sum(right)
    return hits / max(guesses, 1), hits / wanted, 2 * hits / (guesses + wanted)


def _f1_and_recall(kept: Sequence[bool], on_topic: Sequence[bool]) -> tuple[float, float]:
    _, recall, f1 = _precision_recall_f1(kept, on_topic)
    return f1, recall


def _means(results: Sequence[tuple[float, float]]) -> str:
    f1, recall = np.mean(results, axis=0)
    return f"{f1:.3f} ({recall:.2f})"


def _roles(data: Path) -> None:
    """The rival guesses a role for every word of some tags: those that score best on the dev part."""
    dev_words, dev_roles = _treebank(data, "dev")
    words, roles = _treebank(data, "test")
    opens = np.zeros(len(roles) + 1, bool)
    opens[words.clause_bounds()] = True
    tagged = tag_roles(words, opens[:-1])
    lines = []
    for label, wanted in [*((ROLES[n], [n]) for n in range(OTHER)), ("any of the three", range(OTHER))]:
        in_dev, right = np.isin(dev_roles, wanted), np.isin(roles, wanted)
        shares = np.bincount(dev_words.tags, in_dev, 256) / np.bincount(dev_words.tags, None, 256).clip(1)
        least = max((_precision_recall_f1(shares[dev_words.tags] >= s, in_dev)[2], s) for s in set(shares))[1]
        results = [
            _precision_recall_f1(g, right) for g in (np.isin(tagged, wanted), shares[words.tags] >= least)
        ]
        lines.append([label, *(" / ".join(f"{figure:.2f}" for figure in result) for result in results)])
    print_table(["Precision / recall / F1", "role tagger", "part of speech alone"], lines)


def _treebank(data: Path, part: str) -> tuple[Words, Any]:
    """Our own words and tags for its sentences, and the role of the treebank's words that each covers."""
    with gzip.open(data / f"zh_gsdsimp-ud-{part}.conllu.gz", "rt", encoding="utf-8") as file:
        blocks = file.read().strip().split("\n\n")
    sentences = [[line.split("\t") for line in block.split("\n") if line[0] != "#"] for block in blocks]
    words = _analyser().words(["".join(token[1] for token in sentence) for sentence in sentences])
    by_character = np.full(len(words.folded.text), OTHER)
    for start, sentence in zip(words.folded.bounds.tolist(), sentences, strict=False):
        for token in sentence:
            by_character[start : (start := start + len(token[1]))] = _role(token[3], token[7].split(":")[0])
    return words, np.array([by_character[a:b].min() for a, b in zip(words.starts, words.ends, strict=True)])


def _role(part_of_speech: str, relation: str) -> int:
    heads_clause = relation in ("root", "advcl", "ccomp", "xcomp", "csubj", "parataxis", "conj")
    if relation == "cop" or (heads_clause and part_of_speech in ("VERB", "ADJ")):
        return PREDICATE
    return {"nsubj": SUBJECT, "obj": OBJECT, "iobj": OBJECT}.get(relation, OTHER)


def _cost(data: Path, seeds: str) -> None:
    articles = [Article(row["text"], row["url"]) for row in rows(data, "zh-crawl")]

    def microseconds(**settings: Any) -> float:
        start = time.process_time()
        with Sieve(Config(duplicates_enabled=False, workers=0, **settings)) as sieve:
            for _ in sieve.check_many(articles):
                pass
        return (time.process_time() - start) / len(articles) * 1e6

    # A must-keep word makes the sieve cut texts into words, as the duplicate check does anyway.
    added = microseconds(seed_words=seeds) - microseconds(must_keep_words=seeds)
    print_table(["Cost on zh-crawl", "µs an article"], [["seeds only, learning included", f"{added:.0f}"]])


if __name__ == "__main__":
    run(main)
