"""`scrapy-sieve restore`: dropped items written back out, and their pages kept from now on."""

import argparse
import sys
from collections.abc import Collection, Iterable, Sequence
from contextlib import nullcontext
from typing import Any

from .._addresses import page_address
from .._escaping import inert
from .._rejects import json_line
from .._review.history import open_archive
from .._review.rejections import Rejection, text_of
from ..errors import InputError
from .options import add_encoding_option, add_rejects_option, add_setting_options, read_config, rejects_files
from .reading import read_marks, read_rejects
from .writing import refuse_overwriting, replacing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("urls", nargs="*", metavar="URL", help="any address of a page that was dropped")
    parser.add_argument(
        "--marks",
        action="append",
        default=[],
        metavar="FILE",
        help="restore the drops that are marked wrong in this file from a report; may be repeated",
    )
    parser.add_argument(
        "-o", "--output", default="-", metavar="FILE", help="the items, as JSON Lines; defaults to stdout"
    )
    add_rejects_option(parser)
    add_encoding_option(parser)
    add_setting_options(parser)


def run(options: argparse.Namespace) -> None:
    if not (options.urls or options.marks):
        raise InputError("give the URLs to restore, or --marks FILE")
    config = read_config(options)
    paths = rejects_files(options.rejects, config, options.spider)
    refuse_overwriting([*paths, *options.marks, f"{config.store}/data.mdb"], [options.output])
    wrong = [mark for mark in read_marks(options.marks) if mark["mark"] == "wrong" and not mark["keep"]]
    if not (options.urls or wrong):
        _say("No drop is marked wrong, so there is nothing to restore.")
        return
    given = [*map(str.strip, options.urls), *(text_of(mark.get("url")) for mark in wrong)]
    urls = list(dict.fromkeys(filter(None, given)))
    ids = {str(mark.get("id")) for mark in wrong if not mark.get("url")}

    with open_archive(config, writable=True) if config.store or not paths else nullcontext() as archive:
        lines = _lines_of(urls, ids, read_rejects(paths, options.encoding))
        if lines:  # or a second try, after the rejects have rotated, would empty the first one's output
            with replacing(options.output) as file:
                file.writelines(json_line(line["item"]) for line in lines)
        _say(f"Items written to {'stdout' if options.output == '-' else options.output}: {len(lines):,}")
        found = {page_address(line["url"]) for line in lines if line.get("url")}
        for url in urls:
            if page_address(url) not in found:
                is_known = archive and archive.records(url)
                unknown = (
                    "" if is_known or not archive else ", and the store has no record of it: check the URL"
                )
                _say(f"No rejects file has {inert(url)}{unknown}")
        if archive is None:
            _say("Later crawls may drop these pages again, since no store was named with --store.")
        elif config.dry_run:
            _say("The store stays as it was, since SIEVE_DRY_RUN is set.")
        else:
            for namespace, count in archive.restore(urls).items():
                _say(f"Pages that later crawls will keep in the namespace {namespace}: {count:,}")
    if ids:
        _say(f"Marked drops that have no URL by which later crawls could know them: {len(ids):,}")


def _lines_of(
    urls: Sequence[str], ids: Collection[str], lines: Iterable[dict[str, Any]]
) -> list[dict[str, Any]]:
    """The latest line for each text that was dropped from these pages. `ids` are of drops with no URL."""
    pages = set(map(page_address, urls))
    latest = {}
    for line in lines:
        page = page_address(line.get("url") or "")
        if not line["keep"] and (page in pages if page else ids and Rejection.of(line).id in ids):
            latest[page, line.get("title"), repr(line["item"].get(line["text_field"]))] = line
    return list(latest.values())


def _say(message: str) -> None:
    print(message, file=sys.stderr)
