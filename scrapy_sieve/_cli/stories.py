"""`scrapy-sieve stories`: the stories of a period, the most carried first."""

import argparse
import json
import sys

from .._review.history import open_archive
from .._stories import StoryReader
from .._stories.wording import story_lines
from .options import add_setting_options, add_since_option, read_config, refuse_unknown_topic
from .writing import refuse_overwriting, replacing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_since_option(parser, "all that the store holds")
    parser.add_argument("--topic", metavar="NAME", help="list only the stories of this named topic")
    parser.add_argument("--json", action="store_true", help="write a JSON array")
    parser.add_argument("-o", "--output", default="-", metavar="FILE", help="defaults to stdout")
    add_setting_options(parser)


def run(options: argparse.Namespace) -> None:
    config = read_config(options)
    refuse_overwriting([f"{config.store}/data.mdb"], [options.output])
    with open_archive(config) as archive:
        stories = StoryReader(archive.store, archive.namespaces, config).stories(options.since, options.topic)
    if not stories:
        refuse_unknown_topic(options.topic, config.topics)
    if options.json:  # one story to a line
        text = "[" + ",".join(f"\n{json.dumps(story.to_dict())}" for story in stories) + "\n]\n"
    else:
        text = "\n".join(
            "".join(f"{line}\n" for line in story_lines(each, config.timezone)) for each in stories
        )
    if options.output == "-":
        sys.stdout.write(text)
    else:
        with replacing(options.output) as file:
            file.write(text.encode())
    advice = ". Check the topic's name and the period." if options.topic and not stories else ""
    print(f"Stories: {len(stories):,}{advice}", file=sys.stderr)
