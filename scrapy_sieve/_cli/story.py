"""`scrapy-sieve story`: an article with its copies and follow-ups, in order of publication."""

import argparse
import json

from .._escaping import inert
from .._review.history import open_archive
from .._stories import StoryReader
from .._stories.wording import timeline_lines
from ..errors import InputError
from .options import add_setting_options, read_config


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL", help="any address of any page of the story, or the story's id")
    parser.add_argument("--json", action="store_true", help="print a JSON array")
    add_setting_options(parser)


def run(options: argparse.Namespace) -> None:
    url, config = options.url.strip(), read_config(options)
    with open_archive(config) as archive:
        entries = StoryReader(archive.store, archive.namespaces, config).story(url)
        if not entries:
            if archive.records(url):
                raise InputError(f"{inert(url)} is in no story; `scrapy-sieve explain URL` tells why")
            raise InputError(f"the store has no record of {inert(url)}")
    if options.json:
        print(json.dumps([entry.to_dict() for entry in entries], indent=2))
    else:
        print("\n".join(timeline_lines(entries, config.timezone)))
