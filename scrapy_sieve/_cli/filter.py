"""`scrapy-sieve filter`: the sieve over files instead of a crawl."""

import argparse
import logging
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import tee
from typing import TypeVar

from .._escaping import inert
from .._rejects import json_line, reject_line
from .._reporting import describe_drop, is_time_to_warn, stat_names, warning
from ..article import Article
from ..config import Config
from ..sieve import Sieve
from ..verdict import Verdict
from .options import add_encoding_option, add_setting_options, read_config
from .reading import Row, read_rows
from .writing import refuse_overwriting, replacing

T = TypeVar("T")
logger = logging.getLogger("scrapy_sieve")

_NO_TEXT_FIELD = "kept/no_text_field"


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
    counts: Counter[str] = Counter()
    warnings: dict[str, str] = {}
    with Sieve(config) as sieve:
        with ExitStack() as files:
            kept = files.enter_context(replacing(options.output))
            rejects = files.enter_context(replacing(options.rejects)) if options.rejects else None
            rows = read_rows(options.inputs, config, options.encoding)
            for verdict, (row, article) in _with_progress(_judged(sieve, rows)):
                has_text = config.text_field in row.fields
                for name in stat_names(article, verdict, config) if has_text else ("kept", _NO_TEXT_FIELD):
                    counts[name] += 1
                    if is_time_to_warn(name, counts[name]):
                        warnings[name] = warning(name, article, verdict, config)
                if verdict.keep or config.mark_only:
                    kept.write(_kept_line(row, verdict, config))
                    continue
                if verdict.seen and verdict.matched_url:  # two addresses were taken for one page
                    logger.warning("Dropped %s", describe_drop(verdict))
                if rejects:
                    rejects.write(reject_line(verdict, row.fields, config.text_field))
        sieve.settle(durable=True)
    print(*_summary(counts, warnings, config), sep="\n", file=sys.stderr)


def _judged(sieve: Sieve, rows: Iterable[Row]) -> Iterator[tuple[Verdict, tuple[Row, Article]]]:
    ours, theirs = tee((row, row.article(sieve.config)) for row in rows)
    articles = (article for _, article in theirs)
    return zip(sieve.check_many(articles, provisional=True, once=True), ours, strict=True)


def _with_progress(judged: Iterable[T]) -> Iterable[T]:
    if not sys.stderr.isatty():
        return judged
    from tqdm import tqdm

    return tqdm(judged, unit=" articles", leave=False)


def _kept_line(row: Row, verdict: Verdict, config: Config) -> bytes:
    changes = verdict.item_changes(row.fields, config)
    return json_line(row.fields | changes) if changes or row.line is None else row.line + b"\n"


def _summary(counts: Counter[str], warnings: dict[str, str], config: Config) -> Iterator[str]:
    """Yield the lines that end a run: the counts by reason and by topic, then any warnings."""

    def parts(group: str) -> list[str]:
        return [
            f"  {inert(name.removeprefix(group)):<14}{count:>9}"
            for name, count in counts.most_common()
            if name.startswith(group)
        ]

    for outcome in ("kept", "marked" if config.mark_only else "dropped"):
        yield f"{outcome:<16}{counts[outcome]:>9}"
        yield from parts(f"{outcome}/")
    if topics := parts("topic/"):
        yield from ("kept by topic", *topics)
    for name, message in warnings.items():
        yield f"{name.removeprefix('kept/')} {counts[name]}: {message}"
    if 0 < counts[_NO_TEXT_FIELD] == counts["kept"] + counts["dropped"] + counts["marked"]:
        yield f"No row has the field {config.text_field!r}; name the right one with -s SIEVE_TEXT_FIELD=NAME"
