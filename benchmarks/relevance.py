"""Measures relevance on the topic sets and the news streams, and the role tagger on the treebank.

relevance-seeds.json has model-written seeds. Those under "set aside" and "companies" took no part in tuning.
relevance-subjects.json has model-labelled narrow subjects, and says which are set aside.
relevance-mentions.tsv has model-labelled mentions of companies, by URL.
"""

import csv
import gzip
import json
import random
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import numpy as np

from scrapy_sieve import Article, Config, Sieve
from scrapy_sieve._relevance import Judge, Profile, Profiler
from scrapy_sieve._relevance.cues import Prominence
from scrapy_sieve._text.analysis import Analyser, Words
from scrapy_sieve._text.roles import OBJECT, OTHER, PREDICATE, SUBJECT, tag_roles
from scrapy_sieve.cleaning import Cleaner
from scrapy_sieve.config._relevance import ROLES, UNNAMED
from scrapy_sieve.config._topics import WordTables

from .common import print_table, rows, run

SETS = ("zh", "en")
SEEDS = json.loads(Path(__file__).with_name("relevance-seeds.json").read_bytes())
CRAWL_SIZE = 12_000
_LEARNT: dict[object, dict[str, WordTables | str]] = {}


class Text(NamedTuple):
    topic: str
    profile: Profile


Picker = Callable[[list[Text], str, random.Random], list[Text]]
TableEdit = Callable[[WordTables], WordTables]
Seeds = dict[str, list[str]]


def main(data: Path) -> None:
    """Relevance: F1 on the topic sets, companies, an ablation, roles and cost."""
    for table in (_subjects, _corpora, _mostly_on_topic, _companies, _mentions, _ablation, _roles, _cost):
        table(data)


def _corpora(data: Path) -> None:
    aside, other, tuned = SEEDS["set aside"], SEEDS["other topics"], _seed_files(data)
    cases: list[tuple[str, dict[str, Seeds], Picker]] = [
        ("set-aside seeds", aside, shuffled()),
        ("set-aside seeds, 5% on topic", aside, with_share(0.05)),
        ("set-aside seeds, 50% on topic", aside, with_share(0.5)),
        ("other topics", other, shuffled()),
        ("other topics, sorted by section", other, by_section),
        ("other topics, 5% on topic", other, with_share(0.05)),
        ("other topics, 50% on topic", other, with_share(0.5)),
        ("seed files (tuned on)", tuned, shuffled()),
        ("seed files (tuned on), 5% on topic", tuned, with_share(0.05)),
    ]
    print_table(
        ["F1 (recall)", "zh, `learn`", "zh, seeds only", "en, `learn`", "en, seeds only"],
        (
            [
                label,
                *(_means(_trials(data, n, seeds[n], pick, learn)) for n in SETS for learn in (True, False)),
            ]
            for label, seeds, pick in cases
        ),
    )


def _mostly_on_topic(data: Path) -> None:
    def cell(kind: str, share: float, learn: bool) -> str:
        trials = [t for n in SETS for t in _trials(data, n, SEEDS[kind][n], with_share(share), learn)]
        recalls = [recall for _, recall in trials]
        return f"{mean(recalls):.1%} ({min(recalls):.1%})"

    kinds = {"set aside": "set-aside seeds", "checks": "seeds tuned on"}
    print_table(
        ["On-topic articles kept: mean (worst)", "`learn`", "seeds only"],
        (
            [f"{label}, {share:.0%} on topic", cell(kind, share, True), cell(kind, share, False)]
            for kind, label in kinds.items()
            for share in (0.7, 0.9, 1.0)
        ),
    )


class Subject(NamedTuple):
    """A labelled narrow subject in one run of 4,000 articles of a stream."""

    stream: str
    part: int
    name: str
    seeds: tuple[str, ...]
    on: set[str]
    unsure: set[str]


def subjects(data: Path, set_aside: bool) -> Iterator[Subject]:
    """Yield each subject once for each of its sets of seeds."""
    given = json.loads((data / "subjects.json").read_bytes())
    for stream, listed in json.loads(
        Path(__file__).with_name("relevance-subjects.json").read_bytes()
    ).items():
        for name, own in listed.items():
            entry = {"part": 0, **given[stream]["subjects"].get(name, {}), **own}
            if entry["set_aside"] != set_aside:
                continue
            for seeds in [",".join(entry["seeds"]), *entry["more_seeds"]]:
                yield Subject(
                    stream,
                    entry["part"],
                    name,
                    tuple(seeds.split(",")),
                    set(entry["on"]),
                    set(entry["unsure"]),
                )


@cache
def part_of(data: Path, stream: str, part: int) -> list[dict[str, Any]]:
    """Return the real articles that subjects.json covers (part 0), or the 4,000 after them."""
    real = [row for row in rows(data, stream) if row["kind"] not in ("rewritten-summary", "crowd-summary")]
    last = json.loads((data / "subjects.json").read_bytes())[stream]["last_url"]
    end = [row["url"] for row in real].index(last) + 1
    return real[end : end + 4000] if part else real[:end]


def _subjects(data: Path) -> None:
    """Narrow subjects, through a whole sieve. An article that passes unjudged counts as delivered."""
    results: dict[tuple[str, str], list[Any]] = {}
    for label, set_aside in (("set aside", True), ("tuned on", False)):
        for subject in subjects(data, set_aside):
            listed = part_of(data, subject.stream, subject.part)
            with Sieve(Config(seed_words=subject.seeds, duplicates_enabled=False, workers=0)) as sieve:
                verdicts = sieve.check_many(Article(row["text"], title=row.get("title")) for row in listed)
                pairs = zip(verdicts, listed, strict=True)
                sure = [
                    (v.keep, row["url"] in subject.on) for v, row in pairs if row["url"] not in subject.unsure
                ]
            results.setdefault((subject.stream, label), []).append(
                _precision_recall_f1(*zip(*sure, strict=True))
            )
    print_table(
        ["Narrow subjects, one pass", "sets of seeds", "precision", "recall", "F1"],
        ([", ".join(key), len(own), *np.mean(own, axis=0).round(2)] for key, own in results.items()),
    )


def _companies(data: Path) -> None:
    """One company's name as the only seed."""
    lines = []
    for stream, names in SEEDS["companies"].items():
        results = []
        for name in names:
            config = Config(seed_words=(name,))
            judge, texts = Judge(config, analyser()), _texts(data, stream, config)
            rulings = [judge.judge(text.profile) for text in texts]
            own = [ruling.keep for ruling, text in zip(rulings, texts, strict=True) if text.profile.cues]
            unjudged = sum(ruling.unjudged is not None for ruling in rulings)
            results.append((len(own) / len(texts), mean(r.keep for r in rulings), mean(own), unjudged))
        named, kept, own_kept, passed = zip(*results, strict=True)
        shares = f"{mean(kept):.1%} ({max(kept):.1%})", f"{mean(own_kept):.1%} ({min(own_kept):.1%})"
        lines.append([stream, f"{mean(named):.1%}", *shares, max(passed)])
    print_table(
        ["One name as the seed", "name it", "kept (most)", "of those that name it (least)", "unjudged"], lines
    )


def labelled_mentions(data: Path) -> Iterator[tuple[str, bool, Prominence]]:
    """The name, whether the article is about it, and the measures, of each mention that the sieve finds."""
    with Path(__file__).with_name("relevance-mentions.tsv").open(encoding="utf-8") as file:
        labels = list(csv.DictReader(file, delimiter="\t"))
    cleaner, words = Cleaner(Config()), analyser().words
    for stream in dict.fromkeys(label["stream"] for label in labels):
        by_url = {row["url"]: row for row in rows(data, stream)}
        for label in (label for label in labels if label["stream"] == stream):
            row, profiler = by_url[label["url"]], _name_profiler(label["name"])
            (profile,) = profiler.profiles(
                words([cleaner.clean(row["text"]).plain]), words([row.get("title", "")])
            )
            if (cues := profile.cues.get("client")) and cues.prominence:
                yield label["name"], label["label"] == "about", cues.prominence


@cache
def _name_profiler(name: str) -> Profiler:
    return Profiler(Config(topics={"client": {"names": [name]}}), analyser())


def _mentions(data: Path) -> None:
    """Each name is scored by a model that was fitted on the other names."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import log_loss, roc_auc_score
    from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

    names, about, measures = map(np.array, zip(*labelled_mentions(data), strict=True))
    model, every = LogisticRegression(C=3), Prominence._fields
    choices = {
        "all measures": every,
        "all but the role": [name for name in every if name != "subject_uses"],
        "density of mentions alone": ["density"],
        "the role alone": ["subject_uses"],
    }
    lines = []
    for label, chosen in choices.items():
        columns = measures[:, [every.index(name) for name in chosen]]
        chances = cross_val_predict(
            model, columns, about, groups=names, cv=LeaveOneGroupOut(), method="predict_proba"
        )[:, 1]
        figures = *_precision_recall_f1(chances >= 0.5, about), roc_auc_score(about, chances)
        lines.append([label, *(f"{figure:.3f}" for figure in (*figures, log_loss(about, chances)))])
    title = f"About the name: {about.sum()} of {len(about)}"
    print_table([title, "precision", "recall", "F1", "AUC", "log loss"], lines)
    model.fit(measures, about)
    print("Fitted on all:", Prominence(*model.coef_[0].round(2).tolist()), model.intercept_.round(2), "\n")


def _ablation(data: Path) -> None:
    seeds = _seed_files(data)

    def line(label: str, edit: TableEdit | None = None, **settings: Any) -> list[str]:
        return [
            label,
            *(_means(_trials(data, n, seeds[n], shuffled(), True, edit, **settings)) for n in SETS),
        ]

    def any_seed(name: str, topic: str) -> tuple[float, float]:
        texts = _texts(data, f"{name}-topics", Config(seed_words=tuple(seeds[name][topic][0].split(","))))
        return _f1_and_recall([bool(t.profile.cues) for t in texts], [t.topic == topic for t in texts])

    print_table(
        ["F1 (recall) after `learn`, seed files", "zh-topics", "en-topics"],
        [
            line("defaults"),
            line("no role weights", role_weight=0),
            line("no co-occurrence", cooccurrence_weight=0),
            line("no unrelated table", lambda tables: replace(tables, unrelated={})),
            ["no tables: keep if a seed occurs", *(_means([any_seed(n, t) for t in seeds[n]]) for n in SETS)],
        ],
    )


def _seed_files(data: Path) -> dict[str, Seeds]:
    listed = {name: json.loads((data / f"{name}-seeds.json").read_bytes()) for name in SETS}
    return {name: {topic: [",".join(words)] for topic, words in listed[name].items()} for name in SETS}


def _trials(
    data: Path,
    name: str,
    seeds: Seeds,
    pick: Picker,
    learn: bool,
    edit: TableEdit | None = None,
    **settings: Any,
) -> list[tuple[float, float]]:
    """F1 and recall for each topic and set of seeds."""
    trials = []
    for topic, sets in seeds.items():
        for draw, words in enumerate(sets):
            config = Config(seed_words=tuple(words.split(",")), **settings)
            texts = pick(_texts(data, f"{name}-topics", config), topic, random.Random(draw))
            judge = _taught(config, texts, edit) if learn else Judge(config, analyser())
            kept = [judge.judge(text.profile).keep for text in texts]
            trials.append(_f1_and_recall(kept, [text.topic == topic for text in texts]))
    return trials


def _taught(config: Config, texts: list[Text], edit: TableEdit | None) -> Judge:
    """A judge with the topic file that `learn` would write."""
    corpus = config, frozenset(map(id, texts))  # their order does not matter
    if corpus not in _LEARNT:
        _LEARNT[corpus] = Judge(config, analyser()).learn_corpus(text.profile for text in texts)[UNNAMED]
    learnt = _LEARNT[corpus]
    tables = {
        name: edit(each) if edit else each for name, each in learnt.items() if not isinstance(each, str)
    }
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "topic.json")).write_bytes(
            replace(config.all_topics[UNNAMED], tables=tables).to_json()
        )
        return Judge(replace(config, topic=str(path)), analyser())


def shuffled(size: int | None = None) -> Picker:
    return lambda texts, topic, chance: chance.sample(texts, size or len(texts))


def by_section(texts: list[Text], topic: str, chance: random.Random) -> list[Text]:
    places = {section: chance.random() for section in sorted({text.topic for text in texts})}
    return sorted(texts, key=lambda text: places[text.topic])


def with_share(share: float) -> Picker:
    def pick(texts: list[Text], topic: str, chance: random.Random) -> list[Text]:
        on, off = ([text for text in texts if (text.topic == topic) == wanted] for wanted in (True, False))
        size = min(len(on) / share, len(off) / (1 - share + 1e-9))
        picked = chance.sample(on, int(size * share)) + chance.sample(off, int(size * (1 - share)))
        return chance.sample(picked, len(picked))

    return pick


@cache
def analyser() -> Analyser:
    return Analyser(Config())


def analysed_batches(listed: Sequence[dict[str, Any]]) -> Iterator[tuple[Words, Words, list[str]]]:
    """Yield for each batch of rows the words of its bodies and of its titles, and the cleaned bodies."""
    cleaner, words = Cleaner(Config()), analyser().words
    for batch in (listed[start : start + 200] for start in range(0, len(listed), 200)):
        texts = [cleaner.clean(row["text"]).plain for row in batch]
        yield words(texts), words([row.get("title") or "" for row in batch]), texts


@cache
def _analysed(data: Path, name: str) -> tuple[list[str], list[tuple[Words, Words]]]:
    texts = rows(data, name)[:CRAWL_SIZE]
    return [row.get("topic", "") for row in texts], [batch[:2] for batch in analysed_batches(texts)]


@cache
def _texts(data: Path, name: str, config: Config) -> list[Text]:
    topics, batches = _analysed(data, name)
    profiler = Profiler(config, analyser())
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
    words = analyser().words(["".join(token[1] for token in sentence) for sentence in sentences])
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


def _cost(data: Path) -> None:
    """Print the CPU time to check an article, by the number and kind of topics.

    A very common must-keep word stops off-topic drops from skipping the duplicate check.
    """
    articles = [Article(row["text"], row["url"], row["title"]) for row in rows(data, "zh-outlets")]
    profiles = _texts(data, "zh-outlets", Config(seed_words=("新闻",)))
    counts = Counter(word for text in profiles for word in text.profile.spellings.split())
    # Each word is in some tenths of a percent of the articles, as a client's name is.
    words = random.Random(0).sample([word for word, _ in counts.most_common(6000)[2000:]], 400)
    seeded = [{"seed_words": words[n::100]} for n in range(100)]
    named = [{"names": words[n:200:100]} for n in range(100)]

    def microseconds(topics: list[dict[str, list[str]]], singly: bool) -> str:
        chosen = articles[:2000] if singly else articles
        start = time.process_time()
        with Sieve(
            Config(
                workers=0, must_keep_words=("的",), topics={f"t{n}": topic for n, topic in enumerate(topics)}
            )
        ) as sieve:
            list((sieve.check(*article[:3]) for article in chosen) if singly else sieve.check_many(chosen))
        return f"{(time.process_time() - start) / len(chosen) * 1e6:.0f}"

    microseconds(seeded[:1], True)  # loads the dictionaries
    cases = {
        "no topic": [],
        "1 topic of names": named[:1],
        "100 topics of names": named,
        "1 topic of seeds": seeded[:1],
        "100 topics of seeds": seeded,
    }
    print_table(
        ["µs an article on zh-outlets", "in batches", "one at a time"],
        ([label, microseconds(topics, False), microseconds(topics, True)] for label, topics in cases.items()),
    )


if __name__ == "__main__":
    run(main)
