"""`scrapy-sieve tune`: what each threshold drops from a sample, and which fit a reader's marks."""

import argparse
import os
import sys
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ..article import Article
from ..config import Config
from ..crawled import inert
from ..errors import InputError, StoreError
from ..rejects import reject_line
from ..review.cases import Judged, judge_sample
from ..review.drops import OPENING, is_reject, read_rejects
from ..review.looking import with_history, without_history
from ..review.marks import Mark, choose, errors, read_marks
from ..review.sweep import RELEVANCE, Knob, flipping, knobs, sweep
from ..review.terminal import custom_settings, setting_name
from .options import add_setting_options, read_config
from .reading import Row, read_rows
from .writing import refuse_overwriting, replacing


class Item(NamedTuple):
    article: Article
    fields: dict[str, Any]
    text_field: str
    lacks_url: bool = False


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="+", metavar="SAMPLE", help="articles as `filter` takes them, or rejects files"
    )
    parser.add_argument(
        "--marks",
        action="append",
        default=[],
        metavar="FILE",
        help="marks saved from a report; may be repeated",
    )
    parser.add_argument(
        "--pairs", metavar="FILE", help="write every pair that can flip, for `report` to show"
    )
    parser.add_argument("--show", type=int, default=1, metavar="N", help="list N flips a value (default 1)")
    add_setting_options(parser)


def run(options: argparse.Namespace) -> None:
    config = read_config(options)
    if not knobs(config):
        raise InputError("there is nothing to tune: duplicates are off and no topic is set")
    if options.pairs == "-":
        raise InputError("--pairs needs a file, since the tables go to stdout")
    refuse_overwriting([*options.inputs, *options.marks], [options.pairs])
    marked = [(row.fields, row.place) for row in read_rows(options.marks, "mark")]
    read_marks(marked, ())  # a wrong file should fail before the long pass
    items = [item for path in options.inputs for item in _items(path, config)]
    if not any(item.text_field in item.fields for item in items):
        raise InputError(
            f"no row of the sample has the field {config.text_field!r}; "
            "name the right one with -s SIEVE_TEXT_FIELD=NAME"
        )
    config = _looking(config, options, items)
    judged = judge_sample(config, [item.article for item in items])
    if options.pairs:
        with replacing(options.pairs) as file:
            for number, verdict in flipping(judged, config):
                file.write(reject_line(verdict, items[number].fields, items[number].text_field))

    history = "the store and each other" if config.store else "each other"
    print(f"{len(items):,} articles judged against {history}; {_dropped(judged, config):,} are dropped now.")
    if options.marks:
        _print_choice(*read_marks(marked, judged), judged, config)
    else:
        for knob in knobs(config):
            _print_sweep(knob, judged, items, config, max(0, options.show))
    if options.pairs:
        print(f"\nTo read and mark the pairs: scrapy-sieve report {options.pairs}")
    elif not options.marks:
        print("\nTo read and mark every pair that flips, add --pairs FILE and give that file to `report`.")


def _looking(config: Config, options: argparse.Namespace, items: Sequence[Item]) -> Config:
    """A project may be tuned before its first crawl, but a history named on the command line must exist."""
    if config.store is None:
        return without_history(config)
    if options.store or any(s.startswith(("SIEVE_STORE=", "SIEVE_NAMESPACE=")) for s in options.settings):
        return with_history(config)
    why = f"delivered rows without the field {config.url_field!r} would be taken for copies of themselves"
    if not any(item.lacks_url for item in items):
        try:
            return with_history(config)
        except StoreError as error:
            why = str(error)
    print(f"Using no store: {why}", file=sys.stderr)
    return without_history(config)


def _items(path: str, config: Config) -> Iterator[Item]:
    if _opens_as_rejects(path):  # a killed crawl may have torn a line of it
        rows: Iterator[Row] = (Row(line, path) for line in read_rejects(path))
    else:
        rows = read_rows([path], config.text_field)
    for row in rows:
        if is_reject(line := row.fields):
            item, field = line["item"], line["text_field"]
            yield Item(Article.of(item.get(field), line.get("url"), line.get("title")), item, field)
        else:
            lacks_url = config.text_field in row.fields and not row.fields.get(config.url_field)
            yield Item(row.article(config), row.fields, config.text_field, lacks_url)


def _opens_as_rejects(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        line = file.readline()
    return line.startswith(OPENING) and b'"text_field":' in line


def _dropped(judged: Sequence[Judged], config: Config) -> int:
    return sum(case.is_dropped(config) for _, case in judged)


def _print_sweep(
    knob: Knob, judged: Sequence[Judged], items: Sequence[Item], config: Config, show: int
) -> None:
    now = _dropped(judged, config)
    print(
        f"\n{setting_name(knob.name)}\n  value  dropped  change  {'flips here, for instance' if show else ''}"
    )
    for value, dropped, flips in sweep([case for _, case in judged], config, knob):
        change = "now" if value == knob.of(config) else f"{dropped - now:+,}"
        lead = f"  {value:>5g} {dropped:>8,} {change:>7}"
        examples = []
        for number in flips[:show]:
            verdict, case = judged[number]
            match = (
                None if knob is RELEVANCE else case.copied(config) or case.copied(knob.turned(config, value))
            )
            other = (
                f"of {inert(match.url)}"
                if match
                else inert(verdict.title or str(items[number].article.text), 40)
            )
            examples.append(f"  {inert(verdict.url)}  {other}")
        print(lead + ("\n" + " " * len(lead)).join(examples))


def _print_choice(marks: Sequence[Mark], idle: int, judged: Sequence[Judged], config: Config) -> None:
    if not marks:
        raise InputError(
            "no mark is on a repost, excerpt, summary or off-topic verdict, so none moves a threshold"
        )
    chosen = choose(marks, config)
    to_drop = sum(mark.should_drop for mark in marks)
    print(f"{len(marks):,} marks: {to_drop:,} to drop and {len(marks) - to_drop:,} to keep.")
    if idle:
        print(f"Left aside, since these thresholds do not decide length or sensitive words: {idle:,}")
    print(f"\n{'':8}{'wrongly dropped':>17}{'wrongly kept':>14}{'dropped from the sample':>25}")
    for label, each in (("now", config), ("chosen", chosen)):
        lost, missed = errors(marks, each)
        print(f"{label:8}{lost:>17,}{missed:>14,}{_dropped(judged, each):>25,}")
    if all(mark.case.is_dropped(config) for mark in marks):
        print(
            "\nEvery mark is on a drop, so none can show that copies get through. "
            "To check that, mark the pairs that --pairs FILE writes."
        )
    print(
        "\nThese thresholds fit the marks best" + (", and are the present ones:" if chosen == config else ":")
    )
    print("\n" + custom_settings({knob.name: knob.of(chosen) for knob in knobs(config)}))
