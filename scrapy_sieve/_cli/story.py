"""`scrapy-sieve story`: an article with its copies and follow-ups, earliest first."""

import argparse
import json
import sys

from .._escaping import inert
from .._review.history import open_archive
from .._review.terminal import story_lines
from ..errors import InputError
from .options import add_setting_options, read_config


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL", help="any address of any page of the story, or the story's id")
    parser.add_argument("--json", action="store_true", help="print a JSON array")
    add_setting_options(parser)


def run(options: argparse.Namespace) -> None:
    url = options.url.strip()
    with open_archive(read_config(options)) as archive:
        stories = archive.stories(url)
        if not stories:
            if archive.records(url):
                raise InputError(f"{inert(url)} is in no story; `scrapy-sieve explain URL` tells why")
            raise InputError(f"the store has no record of {inert(url)}")
    namespace, entries = next(iter(stories.items()))
    members = [entry.to_dict() for entry in entries]
    print(json.dumps(members, indent=2) if options.json else "\n".join(story_lines(members)))

    urls = {entry.url for entry in entries}
    if others := [name for name, story in stories.items() if not urls.issuperset(e.url for e in story)]:
        print(
            f"This is the story in the namespace {namespace}; it has other pages in {', '.join(others)}. "
            "Choose with --spider NAME or -s SIEVE_NAMESPACE=NAME",
            file=sys.stderr,
        )
