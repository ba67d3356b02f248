"""`scrapy-sieve filter`: the sieve over files instead of a crawl."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import tee

from .._escaping import inert
from .._rejects import json_line, reject_line
from ..article import Article
from ..config import Config
from ..sieve import Sieve
from ..verdict import Verdict
from .options import add_encoding_option, add_setting_options, read_config
from .reading import Row, read_rows
from .writing import refuse_overwriting, replacing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="+", metavar="IN", help="JSON Lines, a JSON array or CSV, or .gz; - is stdin"
    )
    parser.add_argument(
        "-o", "--output", required=True, metavar="KEPT.jsonl", help="the kept rows; - is stdout"
    )
    parser.add_argument("--rejects", metavar="FILE", help="the dropped rows, with their verdicts")
    add_encoding_option(parser)
    add_setting_options(parser)


def run(options: argparse.Namespace) -> None:
    # A project's store is filled only on request: that would make its next crawl drop these articles' copies.
    config = read_config(options, project_store=False)
    refuse_overwriting(options.inputs, [options.output, options.rejects])
    counts: Counter[tuple[bool, str]] = Counter()
    topics: Counter[str] = Counter()
    unjudged: Counter[str] = Counter()
    with Sieve(config) as sieve:
        with ExitStack() as files:
            kept = files.enter_context(replacing(options.output))
            rejects = files.enter_context(replacing(options.rejects)) if options.rejects else None
            rows = read_rows(options.inputs, config, options.encoding)
            for verdict, row in _with_progress(_judged(sieve, rows)):
                has_text = config.text_field in row.fields
                counts[verdict.keep, verdict.reason.value if has_text else "no_text_field"] += 1
                if verdict.keep and verdict.topics:
                    topics.update(verdict.topics.keys())
                if verdict.keep and verdict.unjudged:
                    unjudged[verdict.unjudged] += 1
                if verdict.keep or config.mark_only:
                    kept.write(_kept_line(row, verdict, config))
                elif rejects:
                    rejects.write(reject_line(verdict, row.fields, config.text_field))
        sieve.settle(durable=True)
    _print_counts(counts, config)
    _print_relevance(topics, unjudged)


def _judged(sieve: Sieve, rows: Iterable[Row]) -> Iterator[tuple[Verdict, Row]]:
    ours, theirs = tee(rows)
    articles = (Article.from_fields(row.fields, sieve.config) for row in theirs)
    return zip(sieve.check_many(articles, provisional=True, once=True), ours, strict=True)


def _with_progress(judged: Iterable[tuple[Verdict, Row]]) -> Iterable[tuple[Verdict, Row]]:
    if not sys.stderr.isatty():
        return judged
    from tqdm import tqdm

    return tqdm(judged, unit=" articles", leave=False)


def _kept_line(row: Row, verdict: Verdict, config: Config) -> bytes:
    changes = verdict.item_changes(row.fields, config)
    return json_line(row.fields | changes) if changes or row.line is None else row.line + b"\n"


def _print_counts(counts: Counter[tuple[bool, str]], config: Config) -> None:
    for keep, label in ((True, "kept"), (False, "marked" if config.mark_only else "dropped")):
        reasons = {reason: count for (was_kept, reason), count in counts.most_common() if was_kept == keep}
        print(f"{label:<16}{sum(reasons.values()):>9}", file=sys.stderr)
        for reason, count in reasons.items():
            print(f"  {reason:<14}{count:>9}", file=sys.stderr)
    if counts and counts[True, "no_text_field"] == counts.total():
        print(
            f"No row has the field {config.text_field!r}; name the right one with -s SIEVE_TEXT_FIELD=NAME",
            file=sys.stderr,
        )


def _print_relevance(topics: Counter[str], unjudged: Counter[str]) -> None:
    if topics:
        print("kept by topic", file=sys.stderr)
    for name, count in topics.most_common():
        print(f"  {inert(name):<14}{count:>9}", file=sys.stderr)
    for cause, count in unjudged.most_common():
        print(f"{count} passed without a check of their relevance: {cause}", file=sys.stderr)
