"""`scrapy-sieve learn`: a topic file from seed words and articles with no labels."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from .. import streaming
from ..config import Config
from ..errors import InputError
from ..preparing import Preparer, batches
from ..relevance import Profile
from ..relevance.learner import learn_topic
from ..relevance.topic import Topic, WordTables
from .options import add_setting_options, read_config
from .reading import Row, read_rows
from .writing import refuse_overwriting, replacing

_WORDS_SHOWN = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="+", metavar="IN", help="JSON Lines, a JSON array or CSV, or .gz; - is stdin"
    )
    parser.add_argument(
        "-o", "--output", required=True, metavar="TOPIC.json", help="the topic file; - is stdout"
    )
    add_setting_options(parser)


def run(options: argparse.Namespace) -> None:
    config = replace(read_config(options, project_store=False), duplicates_enabled=False, sensitive_words={})
    topic = Topic.of(config)
    refuse_overwriting(options.inputs, [options.output])
    if options.output.lower().endswith(".gz"):
        raise InputError(
            f"cannot write to {options.output}: a topic file is plain JSON, so that you can edit it"
        )
    articles: Counter[str] = Counter()
    cues: Counter[str] = Counter()

    def counted(profiles: Iterable[Profile]) -> Iterator[Profile]:
        for profile in profiles:
            articles[profile.language] += 1
            cues.update([*profile.seeds, *profile.hints])
            yield profile

    with replacing(options.output) as file:
        tables = learn_topic(counted(_profiles(read_rows(options.inputs, config.text_field), config)), config)
        if not articles:
            raise InputError(
                f"no row has words in the field {config.text_field!r}; "
                "name the right one with -s SIEVE_TEXT_FIELD=NAME"
            )
        if not cues:
            raise InputError(f"none of the {articles.total()} articles has a seed word; try commoner ones")
        # A language that these articles taught nothing of keeps the tables that it had.
        file.write(replace(topic, tables=topic.tables | tables).to_json())
    _report(topic, tables, articles, cues)


def _profiles(rows: Iterable[Row], config: Config) -> Iterator[Profile]:
    articles = batches(row.article(config) for row in rows)
    for _, prepared in streaming.prepared(articles, Preparer(config), config):
        yield from (profile for profile in prepared.profiles or () if profile.terms)


def _report(topic: Topic, tables: dict[str, WordTables], articles: Counter[str], cues: Counter[str]) -> None:
    lines = ["articles with each seed: " + ", ".join(f"{seed} {cues[seed]}" for seed in topic.seed_words)]
    for language, count in articles.most_common():
        lines.append(f"{language}: {count} articles")
        if language not in tables:
            lines.append(
                "  nothing learnt: too few are on the topic, or too few off it. "
                + ("Its old tables stay." if language in topic.tables else "A crawl will learn as it goes.")
            )
            continue
        for name, words in (("related", tables[language].related), ("unrelated", tables[language].unrelated)):
            lines.append(f"  {len(words)} {name}: {' '.join(list(words)[:_WORDS_SHOWN])}")
    print(*lines, sep="\n", file=sys.stderr)
