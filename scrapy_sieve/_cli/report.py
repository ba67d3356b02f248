"""`scrapy-sieve report`: rejects files as one page to review."""

import argparse
import sys
from pathlib import Path

from .._review.rejections import Rejection
from .._review.report import write_report
from .._review.story_list import story_list
from ..errors import InputError
from .options import (
    add_encoding_option,
    add_setting_options,
    add_since_option,
    archive_if_any,
    read_config,
    rejects_files,
    repeated_options,
)
from .reading import read_rejects
from .writing import refuse_overwriting, replacing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="*",
        metavar="REJECTS.jsonl",
        help="rejects files or folders of them; - is stdin. In a project, those of its crawls by default",
    )
    parser.add_argument("-o", "--output", default="report.html", metavar="report.html", help="- is stdout")
    add_since_option(parser, "from a day before the oldest drop")
    add_encoding_option(parser)
    add_setting_options(parser)


def run(options: argparse.Namespace) -> None:
    config = read_config(options)
    paths = rejects_files(options.inputs, config, options.spider)
    if not paths:
        raise InputError(
            "there is no rejects file of a crawl with these settings; name one"
            if config.store or config.rejects_file
            else "name a rejects file, or run the command in a Scrapy project"
        )
    refuse_overwriting(paths, [options.output])
    # Each crawl of a site drops the same copies again; they count once.
    rejections = list(
        {each.id: each for each in map(Rejection.of, read_rejects(paths, options.encoding))}.values()
    )
    with archive_if_any(config, options) as archive:
        stories = story_list(rejections, config, archive, options.since)
    names, restore_options = (
        [Path(path).name for path in paths],
        repeated_options(options, config, options.inputs),
    )
    with replacing(options.output) as file:
        write_report(rejections, stories, {"files": names, "restoreOptions": restore_options}, file, config)
    print(f"Verdicts in {options.output}: {len(rejections):,}", file=sys.stderr)
