"""`scrapy-sieve explain`: why a text is, or is not, a copy."""

import argparse
import io
import json
import os
import re
import sys
from pathlib import Path

from ..article import Article
from ..config import Config
from ..crawled import inert
from ..errors import InputError
from ..review.account import account
from ..review.drops import is_reject
from ..review.explanation import explain
from .options import add_setting_options, read_config

_FILE_NAME = re.compile(r"[!-~]*[/\\][!-~]*|\S*\.(?:txt|html?|md|jsonl?|jl|csv|gz)", re.IGNORECASE)
_LONGEST_PATH = 1024


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "first",
        metavar="A",
        help="a text, or a file of text or one JSON row; - is stdin. Alone, it is judged against the store",
    )
    parser.add_argument(
        "second", nargs="?", metavar="B", help="the new text, judged as if only A came before"
    )
    parser.add_argument("--url", help="the new text's URL, for versions of a page and protected domains")
    add_setting_options(parser)


def run(options: argparse.Namespace) -> None:
    config = read_config(options)
    if options.second is None:
        if config.store is None:
            raise InputError("give two texts to compare, or one text and --store PATH")
        earlier, article = None, _article(options.first, "the text", config)
    else:
        if options.store:
            raise InputError("two texts are compared with each other alone; with --store, give one text")
        if options.first == options.second == "-":
            raise InputError("only one of the two texts can come from stdin")
        earlier, article = _article(options.first, "A", config), _article(options.second, "B", config)
        earlier = earlier._replace(url=earlier.url or "A")
    article = article._replace(url=options.url or article.url)
    print("\n".join(account(explain(config, article, earlier), config)))


def _article(given: str, label: str, config: Config) -> Article:
    if given == "-" or (os.path.exists(given) and not os.path.isdir(given)):
        name = "stdin" if given == "-" else given
        text = _read(given, name)
        return _row(text, name, config) if re.match(r'\s*(?:\[\s*)?\{\s*"', text) else Article(text)
    if re.fullmatch(r"https?://\S+", given):
        raise InputError(f"{label} is a URL, and explain downloads nothing; give the text or a file")
    # Judging a mistyped file name as if it were the article would mislead.
    if os.path.isdir(given) or (len(given) < _LONGEST_PATH and _FILE_NAME.fullmatch(given)):
        raise InputError(f"there is no file {inert(given)}")
    return Article(given)


def _read(path: str, name: str) -> str:
    content = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    try:
        return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8 text; save it as UTF-8") from None


def _row(text: str, name: str, config: Config) -> Article:
    try:
        row = json.loads(text)
    except (ValueError, RecursionError):
        row = None
    if not isinstance(row, dict):
        raise InputError(f"{name} must hold plain text or exactly one JSON object; pick one row with grep")
    if is_reject(row):
        return Article.of(row["item"].get(row["text_field"]), row.get("url"), row.get("title"))
    if config.text_field not in row:
        raise InputError(
            f"{name} has no field {config.text_field!r}; name the right one with -s SIEVE_TEXT_FIELD=NAME"
        )
    return Article.of(row[config.text_field], row.get(config.url_field), row.get(config.title_field))
