"""`scrapy-sieve explain`: what was decided about a page, or why a text is or is not a copy."""

import argparse
import json
import os
import re

from .._addresses import page_address
from .._escaping import inert
from .._review.history import open_archive
from .._review.rejections import rejected_article
from .._review.terminal import Decision, explanation_lines, record_lines
from ..article import Article
from ..config import Config
from ..errors import InputError
from .options import add_encoding_option, add_rejects_option, add_setting_options, read_config, rejects_files
from .reading import Row, read_rejects, read_text

_URL = re.compile(r"\s*https?://\S+\s*", re.IGNORECASE)
_FILE_NAME = re.compile(r"[!-~]*[/\\][!-~]*|\S*\.(?:txt|html?|md|jsonl?|jl|csv|gz)", re.IGNORECASE)
_LONGEST_PATH = 1024


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "first",
        metavar="A",
        help="a URL, to see its record. Or a text, or a file of text or one JSON row, where - is stdin; "
        "alone, a text is judged against the store",
    )
    parser.add_argument(
        "second", nargs="?", metavar="B", help="the new text, judged as if only A came before"
    )
    parser.add_argument("--url", help="the new text's URL, for versions of a page and protected domains")
    add_rejects_option(parser)
    add_encoding_option(parser)
    add_setting_options(parser)


def run(options: argparse.Namespace) -> None:
    config = read_config(options)
    if options.second is None and _URL.fullmatch(options.first):
        _explain_page(options.first.strip(), config, options)
    else:
        _explain_text(config, options)


def _explain_page(url: str, config: Config, options: argparse.Namespace) -> None:
    records: dict[str, list[Decision]] = {}
    other = None
    if config.store or not options.rejects:
        with open_archive(config) as archive:
            for namespace, entries in archive.records(url).items():
                records[f"the namespace {namespace}"] = [entry.to_dict() for entry in entries]
            other = archive.taken_for(url)
    if not records:  # a rejects file may still tell of a page that the store has forgotten
        page = page_address(url)
        for path in rejects_files(options.rejects, config, options.spider):
            for line in read_rejects([path], options.encoding):
                if page_address(line.get("url") or "") == page:
                    records.setdefault(path, []).append(line)
    if other and not records:
        print(f"{inert(url, 2000)} has no record of its own.")
        print(f"It was taken for the same page as {inert(other, 2000)}")
        print("\nIf they are two pages, `scrapy-sieve restore URL` has the next crawl deliver this one.")
        return
    if not records:
        raise InputError(
            f"there is no record of {inert(url)}: it never reached the sieve, or it has been forgotten. "
            "explain downloads nothing; to judge the page now, give its text"
        )
    shown = ("\n".join(record_lines(url, place, each)) for place, each in records.items())
    print("\n\n".join(shown))
    if any(not decisions[-1]["keep"] for decisions in records.values()):
        print("\nIf the drop was wrong, `scrapy-sieve restore URL` undoes it.")


def _explain_text(config: Config, options: argparse.Namespace) -> None:
    from .._review.explanation import explain  # a record is read without the sieve, which loads slowly

    if options.second is None:
        if config.store is None:
            raise InputError("give two texts to compare, or one text and --store PATH")
        earlier, article = None, _article(options.first, "the text", config, options.encoding)
    else:
        if options.store:
            raise InputError("two texts are compared with each other alone; with --store, give one text")
        if options.first == options.second == "-":
            raise InputError("only one of the two texts can come from stdin")
        earlier = _article(options.first, "A", config, options.encoding)
        earlier = earlier._replace(url=earlier.url or "A")
        article = _article(options.second, "B", config, options.encoding)
    article = article._replace(url=options.url or article.url)
    print("\n".join(explanation_lines(explain(config, article, earlier), config)))


def _article(given: str, label: str, config: Config, encoding: str | None) -> Article:
    if given == "-" or (os.path.exists(given) and not os.path.isdir(given)):
        text = read_text(given, encoding)
        is_json = re.match(r'\s*(?:\[\s*)?\{\s*"', text)
        return _row(text, "stdin" if given == "-" else given, config) if is_json else Article(text)
    if _URL.fullmatch(given):
        raise InputError(
            f"{label} is a URL, and explain downloads nothing; give the text or a file, "
            "or give the URL alone to see its record"
        )
    # Judging a mistyped file name as if it were the article would mislead.
    if os.path.isdir(given) or (len(given) < _LONGEST_PATH and _FILE_NAME.fullmatch(given)):
        raise InputError(f"there is no file {inert(given)}")
    return Article(given)


def _row(text: str, name: str, config: Config) -> Article:
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise InputError(f"{name} must hold plain text or exactly one JSON object; pick one row with grep")
    if (row := Row(fields, name)).is_reject:
        return rejected_article(fields)
    if config.text_field not in fields:
        raise InputError(
            f"{name} has no field {config.text_field!r}; name the right one with -s SIEVE_TEXT_FIELD=NAME"
        )
    return row.article(config)
