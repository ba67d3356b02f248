"""`scrapy-sieve tune`: what each threshold drops from a sample, and which fit a reader's marks."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from functools import cache
from typing import Any, NamedTuple

from .._addresses import page_address
from .._escaping import inert
from .._rejects import reject_line
from .._review.history import open_archive, with_history, without_history
from .._review.marks import Line, Mark, choose, mistakes, scored_marks
from .._review.rejections import matched_article, rejected_article
from .._review.terminal import custom_settings, setting_name
from .._review.thresholds import (
    DISTANCES,
    Limits,
    SweepStep,
    Threshold,
    Trial,
    flipping,
    judge_sample,
    sweep,
    thresholds,
)
from ..article import Article
from ..config import Config
from ..config._relevance import UNNAMED
from ..errors import InputError, StoreError
from .options import add_encoding_option, add_setting_options, names_store, read_config, rejects_files
from .reading import Row, holds_rejects, read_marks, read_rejects, read_rows
from .writing import refuse_overwriting, replacing


class _SampleItem(NamedTuple):
    article: Article
    fields: dict[str, Any]
    text_field: str
    matched: Article | None = None
    """For a line of a rejects file, the article that it was dropped for."""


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
    parser.add_argument(
        "--distances",
        action="store_true",
        help="show the two simhash distances, which seldom change a verdict",
    )
    add_encoding_option(parser)
    add_setting_options(parser)


def run(options: argparse.Namespace) -> None:
    config = read_config(options)
    if not thresholds(config):
        raise InputError("there is nothing to tune: duplicates are off and no topic is set")
    if options.pairs == "-":
        raise InputError("--pairs needs a file, since the tables go to stdout")
    refuse_overwriting([*options.inputs, *options.marks], [options.pairs])
    marked = read_marks(options.marks)
    items = [item for path in options.inputs for item in _items(path, config, options.encoding)]
    if not any(item.text_field in item.fields for item in items):
        raise InputError(
            f"no row of the sample has the field {config.text_field!r}; "
            "name the right one with -s SIEVE_TEXT_FIELD=NAME"
        )
    judging = _judging_config(config, options, items)
    trials = judge_sample(judging, [item.article for item in items])
    if options.pairs:
        with replacing(options.pairs) as file:
            for number, verdict in flipping(trials):
                file.write(reject_line(verdict, items[number].fields, items[number].text_field))

    history = "the store and each other" if judging.store else "each other"
    dropped = _dropped(trials, Limits.of(config))
    print(f"{len(items):,} articles judged against {history}; {dropped:,} are dropped now.")
    if options.marks:
        marks = _scored(marked, items, trials, judging, rejects=rejects_files((), config, options.spider))
        _print_choice(marks, len(marked) - len(marks), trials, config, options.distances)
    else:
        _print_sweeps(trials, items, config, options)
    if options.pairs:
        print(f"\nTo read and mark the pairs: scrapy-sieve report {options.pairs}")
    elif not options.marks:
        print("\nTo read and mark every pair that flips, add --pairs FILE and give that file to `report`.")


def _judging_config(config: Config, options: argparse.Namespace, items: Sequence[_SampleItem]) -> Config:
    if config.store is None:
        return without_history(config)
    if names_store(options):
        return with_history(config)
    why = f"delivered rows without the field {config.url_field!r} would be taken for copies of themselves"
    if all(item.article.url or item.text_field not in item.fields for item in items):
        try:
            return with_history(config)
        except StoreError as error:
            why = str(error)
    print(f"Using no store: {why}", file=sys.stderr)
    return without_history(config)


def _items(path: str, config: Config, encoding: str | None) -> Iterator[_SampleItem]:
    if holds_rejects(path):  # which is UTF-8, and of which a killed crawl may have torn a line
        rows: Iterator[Row] = (Row(line, path) for line in read_rejects([path]))
    else:
        rows = read_rows([path], config, encoding)
    for row in rows:
        if row.is_reject:
            line = row.fields
            yield _SampleItem(rejected_article(line), line["item"], line["text_field"], matched_article(line))
        else:
            yield _SampleItem(row.article(config), row.fields, config.text_field)


def _scored(
    marked: Sequence[Line],
    items: Sequence[_SampleItem],
    trials: Sequence[Trial],
    config: Config,
    rejects: Sequence[str],
) -> list[Mark]:
    """A marked article is looked for in the sample, then in the store, then in the crawls' rejects."""
    wanted = {page_address(str(mark.get(name))) for mark in marked for name in ("url", "matched_url")}

    def by_page(articles: Iterator[Article | None]) -> dict[str, Article]:
        return {page: a for a in articles if a and a.url and (page := page_address(a.url)) in wanted}

    sampled = by_page(item.matched for item in items) | by_page(item.article for item in items)
    rejected = cache(
        lambda: by_page(
            side(line) for line in read_rejects(rejects) for side in (matched_article, rejected_article)
        )
    )
    with open_archive(config) if config.store else nullcontext() as archive:

        def find(url: str) -> Article | None:
            page = page_address(url)
            return sampled.get(page) or (archive.article(url) if archive else None) or rejected().get(page)

        return list(scored_marks(marked, config, trials, find))


def _dropped(trials: Sequence[Trial], limits: Limits) -> int:
    return sum(case.is_dropped(limits) for _, case in trials)


def _print_sweeps(
    trials: Sequence[Trial], items: Sequence[_SampleItem], config: Config, options: argparse.Namespace
) -> None:
    cases, limits = [case for _, case in trials], Limits.of(config)
    shown = [each for each in thresholds(config) if options.distances or each not in DISTANCES]
    sweeps = [(each, sweep(cases, limits, each)) for each in shown]
    idle = [each for each, steps in sweeps if not any(step.flips for step in steps)]
    for each, steps in sorted(sweeps, key=lambda entry: entry[0] in idle):
        if not (each.topic and each in idle):
            _print_sweep(each, steps, trials, items, limits, max(0, options.show))
    if topics := [each.topic for each in idle if each.topic]:
        print(f"\nTopics whose threshold changes no verdict in this sample: {', '.join(topics)}")


def _print_sweep(
    threshold: Threshold,
    steps: Sequence[SweepStep],
    trials: Sequence[Trial],
    items: Sequence[_SampleItem],
    limits: Limits,
    show: int,
) -> None:
    now = next(step for step in steps if step.value == limits[threshold])
    print(f"\n{setting_name(threshold.name)}")
    print("  value  dropped  change" + ("  flips here, for instance" if show else ""))
    for value, dropped, flips in steps:
        change = "now" if value == now.value else f"{dropped - now.dropped:+,}"
        lead = f"  {value:>5g} {dropped:>8,} {change:>7}"
        examples = []
        for number in flips[:show]:
            verdict, case = trials[number]
            other = inert(verdict.title or str(items[number].article.text), 40)
            match = threshold.topic is None and (
                case.copied(limits) or case.copied(limits.moved(threshold, value))
            )
            if match and match.url:
                other = f"of {inert(match.url)}"
            examples.append(f"  {inert(verdict.url) or f'article {number + 1}'}  {other}")
        print(lead + ("\n" + " " * len(lead)).join(examples))


def _print_choice(
    marks: Sequence[Mark], idle: int, trials: Sequence[Trial], config: Config, distances: bool
) -> None:
    if not marks:
        raise InputError(
            "no mark is on a repost, excerpt, summary or off-topic verdict, so none moves a threshold"
        )
    now, chosen = Limits.of(config), choose(marks, config)
    to_drop = sum(mark.should_drop for mark in marks)
    print(f"{len(marks):,} marks: {to_drop:,} to drop and {len(marks) - to_drop:,} to keep.")
    if stale := sum(not mark.is_fresh for mark in marks):
        print(f"Counted by their saved scores, since their articles are not at hand: {stale:,}")
    if idle:
        print(f"Left aside, since none of these thresholds decides them: {idle:,}")
    print(f"\n{'':8}{'wrongly dropped':>17}{'wrongly kept':>14}{'dropped from the sample':>25}")
    for label, each in (("now", now), ("chosen", chosen)):
        lost, missed = mistakes(marks, each)
        print(f"{label:8}{lost:>17,}{missed:>14,}{_dropped(trials, each):>25,}")
    if all(mark.case.is_dropped(now) for mark in marks):
        print(
            "\nEvery mark is on a drop, so none can show that copies get through. "
            "To check that, mark the pairs that --pairs FILE writes."
        )
    print("\nThese thresholds fit the marks best" + (", and are the present ones:" if chosen == now else ":"))
    print("\n" + custom_settings(_settings(chosen, config, distances)))


def _settings(chosen: Limits, config: Config, distances: bool) -> dict[str, object]:
    now, tuned = Limits.of(config), chosen.applied_to(config)
    values: dict[str, object] = {}
    for each in thresholds(config):
        if each.topic is None and (distances or chosen[each] != now[each] or each not in DISTANCES):
            values[each.name] = chosen[each]
        elif each.topic == UNNAMED and (chosen[each] != now[each] or not config.topics):
            values["relevance_threshold"] = chosen[each]
    return values if tuned.topics == config.topics else values | {"topics": tuned.topics}
