"""`scrapy-sieve filter`: the sieve over files instead of a crawl."""

import argparse
import gc
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import tee

from ..config import Config
from ..duplicates.finding import same_text
from ..rejects import json_line, reject_line
from ..sieve import Sieve
from ..verdict import Verdict
from ..workers import YOUNG_OBJECTS
from .options import add_setting_options, read_config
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
    add_setting_options(parser)


def run(options: argparse.Namespace) -> None:
    # A project's store is filled only on request: that would make its next crawl drop these articles' copies.
    config = read_config(options, project_store=False)
    refuse_overwriting(options.inputs, [options.output, options.rejects])
    counts: Counter[tuple[bool, str]] = Counter()
    with Sieve(config) as sieve:
        gc.freeze()
        gc.set_threshold(YOUNG_OBJECTS)
        with ExitStack() as files:
            kept = files.enter_context(replacing(options.output))
            rejects = files.enter_context(replacing(options.rejects)) if options.rejects else None
            for row, verdict in _with_progress(_judged(sieve, read_rows(options.inputs, config.text_field))):
                has_text = config.text_field in row.fields
                counts[verdict.keep, verdict.reason.value if has_text else "no_text_field"] += 1
                if verdict.keep or config.mark_only:
                    kept.write(_kept_line(row, verdict, config))
                elif rejects:
                    rejects.write(reject_line(verdict, row.fields, config.text_field))
        sieve.settle(durable=True)
    _print_counts(counts, config)


def _judged(sieve: Sieve, rows: Iterable[Row]) -> Iterator[tuple[Row, Verdict]]:
    """A row that was delivered by an earlier run passes again, but only once in this one."""
    ours, theirs = tee(rows)
    verdicts = sieve.check_many((row.article(sieve.config) for row in theirs), provisional=True)
    written: set[int] = set()
    for verdict, row in zip(verdicts, ours, strict=True):
        if verdict.keep and verdict.story:
            entry = hash((verdict.url, verdict.text if isinstance(verdict.text, str) else repr(verdict.text)))
            if verdict.seen and entry in written:
                verdict = replace(
                    verdict, keep=False, matched_url=verdict.url, **same_text(sieve.config)._asdict()
                )
            written.add(entry)
        yield row, verdict


def _with_progress(judged: Iterable[tuple[Row, Verdict]]) -> Iterable[tuple[Row, Verdict]]:
    if not sys.stderr.isatty():
        return judged
    from tqdm import tqdm

    return tqdm(judged, unit=" articles", leave=False)


def _kept_line(row: Row, verdict: Verdict, config: Config) -> bytes:
    changes = verdict.item_changes(row.fields.get(config.text_field), config)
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
