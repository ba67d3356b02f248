"""`scrapy-sieve learn`: a topic file from seed words and articles with no labels."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from .. import _streaming as streaming
from .._preparing import Preparer
from .._relevance import Judge, Profile
from .._relevance.profiles import is_learnt
from ..config import Config
from ..config._relevance import UNNAMED
from ..config._topics import Topic, WordTables
from ..errors import InputError, SettingError
from .options import add_encoding_option, add_setting_options, read_config
from .reading import read_rows
from .writing import refuse_overwriting, replacing

_WORDS_SHOWN = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="+", metavar="IN", help="JSON Lines, a JSON array or CSV, or .gz; - is stdin"
    )
    parser.add_argument(
        "-o", "--output", required=True, metavar="TOPIC.json", help="the topic file; - is stdout"
    )
    parser.add_argument(
        "--topic", metavar="NAME", help="which of SIEVE_TOPICS to learn, if there are several"
    )
    add_encoding_option(parser)
    add_setting_options(parser)


def run(options: argparse.Namespace) -> None:
    config = _for_one_topic(read_config(options, project_store=False), options.topic)
    ((name, topic),) = config.all_topics.items()
    refuse_overwriting(options.inputs, [options.output])
    if options.output.lower().endswith(".gz"):
        raise InputError(
            f"cannot write to {options.output}: a topic file is plain JSON, so that you can edit it"
        )
    prepare = Preparer(config)
    articles: Counter[str] = Counter()
    cues: Counter[str] = Counter()

    def profiles() -> Iterator[Profile]:
        rows = read_rows(options.inputs, config, options.encoding)
        batches = streaming.batches(row.article(config) for row in rows)
        for _, prepared in streaming.prepared(batches, prepare, config):
            for profile in (scan.profile for scan in prepared.scans if scan.profile and scan.profile.terms):
                articles[profile.language] += 1
                cues.update(cue for found in profile.cues.values() for cue in (*found.seeds, *found.hints))
                yield profile

    with replacing(options.output) as file:
        learnt = Judge(config, prepare.analyser).learn_corpus(profiles())[name]
        if not articles:
            raise InputError(
                f"no row has words in the field {config.text_field!r}; "
                "name the right one with -s SIEVE_TEXT_FIELD=NAME"
            )
        if not cues:
            raise InputError(f"none of the {articles.total()} articles has a seed word; try commoner ones")
        # A language that these articles taught nothing of keeps the tables that it had.
        tables = {language: each for language, each in learnt.items() if isinstance(each, WordTables)}
        file.write(replace(topic, tables=topic.tables | tables).to_json())
    _report(topic, learnt, articles, cues)


def _for_one_topic(config: Config, name: str | None) -> Config:
    """The settings with all else switched off."""
    config = replace(config, duplicates_enabled=False, sensitive_words={}, relevance_threshold=None)
    learnt = [each for each, topic in config.all_topics.items() if is_learnt(topic)]
    if name in config.all_topics and name not in learnt:
        raise SettingError(f"the topic {name!r} has names but no seed words, so it needs no learning")
    if not learnt:
        raise SettingError(
            "there is no topic to learn: set SIEVE_SEED_WORDS, or `seed_words` in SIEVE_TOPICS"
        )
    if name is None and (UNNAMED in learnt or len(learnt) == 1):
        name = learnt[0]
    if name not in learnt:
        raise SettingError(
            f"say which topic to learn: --topic takes {', '.join(filter(None, learnt)) or 'none'}"
        )
    if name == UNNAMED:
        return replace(config, topics={})
    return replace(config, topics={name: config.topics[name]}, seed_words=(), related_words=(), topic=None)


def _report(
    topic: Topic, learnt: dict[str, WordTables | str], articles: Counter[str], cues: Counter[str]
) -> None:
    seeds = topic.seed_words or topic.related_words
    lines = ["articles with each seed: " + ", ".join(f"{seed} {cues[seed]}" for seed in seeds)]
    for language, count in articles.most_common():
        lines.append(f"{language}: {count} articles")
        if isinstance(tables := learnt[language], str):
            then = "Its old tables stay." if language in topic.tables else "A crawl will learn as it goes."
            lines.append(f"  nothing learnt: {tables}. {then}")
            continue
        for name, words in (("related", tables.related), ("unrelated", tables.unrelated)):
            lines.append(f"  {len(words)} {name}: {' '.join(list(words)[:_WORDS_SHOWN])}")
    print(*lines, sep="\n", file=sys.stderr)
