"""`scrapy-sieve report`: rejects files as one page to review."""

import argparse
import sys
from contextlib import ExitStack
from pathlib import Path

from .._review.history import open_archive
from .._review.rejections import Rejection
from .._review.report import write_report
from ..errors import InputError, StoreError
from .options import add_encoding_option, add_setting_options, names_store, read_config, rejects_files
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
    rejections = {each.id: each for each in map(Rejection.of, read_rejects(paths, options.encoding))}
    with ExitStack() as stack:
        try:
            archive = stack.enter_context(open_archive(config)) if config.store else None
        except StoreError as error:
            if names_store(options):
                raise
            archive = None
            print(f"The stories will lack their follow-ups: {error}", file=sys.stderr)
        file = stack.enter_context(replacing(options.output))
        write_report(list(rejections.values()), [Path(path).name for path in paths], file, archive)
    print(f"Verdicts in {options.output}: {len(rejections):,}", file=sys.stderr)
