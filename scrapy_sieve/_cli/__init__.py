"""The `scrapy-sieve` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import gc
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from .._workers import YOUNG_OBJECTS
from ..errors import SieveError

COMMANDS = {
    "filter": "clean and filter files of articles",
    "explain": "tell what was decided about a URL, or why a text is or is not a copy",
    "stories": "list the stories of a day or any period, the most carried first",
    "story": "list an article with its copies and follow-ups, in order of publication",
    "restore": "get dropped items back, and have later crawls keep their pages",
    "report": "turn a rejects file into a page to review",
    "tune": "see what each threshold drops, and pick thresholds from your marks",
    "learn": "learn a topic from seed words and unlabelled articles",
    "store": "look after a store",
}


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:  # the process is our own
        arguments = sys.argv[1:]
        gc.set_threshold(YOUNG_OBJECTS)
    # Our matrices are tiny; idle BLAS threads would only take time from the workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    parser = argparse.ArgumentParser(
        prog="scrapy-sieve", description="Clean, score and deduplicate articles."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        if name in arguments[:1]:  # importing the others would slow the start
            module = import_module(f".{name}", __name__)
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    logging.basicConfig(format="scrapy-sieve: %(message)s")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return options.run(options) or 0
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (SieveError, OSError) as error:
        print(f"scrapy-sieve: {error}", file=sys.stderr)
        return 1
