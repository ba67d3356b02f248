"""`scrapy-sieve report`: rejects files as one page to review."""

import argparse
import glob
import sys
from pathlib import Path

from ..errors import InputError
from ..review.drops import read_drops
from ..review.page import write_page
from .options import add_setting_options, read_config
from .writing import refuse_overwriting, replacing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="*",
        metavar="REJECTS.jsonl",
        help="rejects files or folders of them; - is stdin. In a project, those of its crawls by default",
    )
    parser.add_argument("-o", "--output", default="report.html", metavar="report.html", help="- is stdout")
    add_setting_options(parser)


def run(options: argparse.Namespace) -> None:
    paths = [path for given in options.inputs for path in _files(given)] or _crawl_files(options)
    refuse_overwriting(paths, [options.output])
    drops = read_drops(paths)
    with replacing(options.output) as file:
        write_page(drops, [Path(path).name for path in paths], file)
    print(f"Verdicts in {options.output}: {len(drops):,}", file=sys.stderr)


def _files(path: str) -> list[str]:
    return _oldest_first(Path(path), "*.jsonl") if Path(path).is_dir() else [path]


def _crawl_files(options: argparse.Namespace) -> list[str]:
    config = read_config(options)
    if not (config.store or config.rejects_file):
        raise InputError("name a rejects file, or run the command in a Scrapy project")
    from ..crawl.project import rejects_path

    path = rejects_path(config, options.spider or "any")
    if path is None:
        raise InputError("with these settings a crawl writes no rejects file; name one")
    if not (options.spider or config.rejects_file):
        return _oldest_first(path.parent, "*.jsonl")
    rotated = f"{glob.escape(path.stem)}.[0-9]{glob.escape(path.suffix)}"
    return _oldest_first(path.parent, glob.escape(path.name), rotated)


def _oldest_first(folder: Path, *patterns: str) -> list[str]:
    found = [path for pattern in patterns for path in folder.glob(pattern)]
    if not found:
        raise InputError(f"there is no rejects file at {folder / patterns[0]}")
    return [str(path) for path in sorted(found, key=lambda path: path.stat().st_mtime)]
