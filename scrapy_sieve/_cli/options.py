"""The options that commands share, and the settings and files that they lead to."""

import argparse
import glob
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..config import Config
from ..errors import InputError, SettingError


def add_setting_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-s",
        "--set",
        action="append",
        default=[],
        dest="settings",
        metavar="SIEVE_NAME=VALUE",
        help="set a setting; may be repeated",
    )
    parser.add_argument("--store", metavar="PATH", help="a store folder or redis:// URL")
    parser.add_argument("--spider", metavar="NAME", help="use this spider's settings and history")


def add_encoding_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoding",
        type=_encoding,
        metavar="NAME",
        help="the encoding of the input, such as gb18030 or utf-16; UTF-8 by default",
    )


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise argparse.ArgumentTypeError(f"{name!r} is not a text encoding; try gb18030 or utf-16") from None
    return name


def add_rejects_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rejects",
        action="append",
        default=[],
        metavar="FILE",
        help="a rejects file, or a folder of them; may be repeated. Defaults to those of the store's crawls",
    )


def read_config(options: argparse.Namespace, *, project_store: bool = True) -> Config:
    """The Scrapy project's settings if there is one, then the spider's, then the command line's.

    Without `project_store`, only the command line can name a store.
    """
    given = _given(options)
    if not _in_project():
        if options.spider:
            raise SettingError("--spider needs a Scrapy project: run the command beside scrapy.cfg")
        return Config.from_settings(given)
    from .._crawl.project import project_config

    if not project_store:
        given.setdefault("SIEVE_STORE", None)
    return project_config(options.spider, given)


def names_store(options: argparse.Namespace) -> bool:
    """A project may have no store yet, but one that the command line names must exist."""
    return bool(_given(options).keys() & {"SIEVE_STORE", "SIEVE_NAMESPACE"})


def rejects_files(given: Sequence[str], config: Config, spider: str | None) -> list[str]:
    """The files and folders given or, with none, the files that crawls have written. Oldest first."""
    if given:
        return [path for each in given for path in _rejects_at(each)]
    if not (config.store or config.rejects_file):
        return []
    from .._crawl.project import rejects_path

    # Earlier crawls may have written drops, even if these settings write none.
    path = rejects_path(replace(config, dry_run=False, mark_only=False), spider or "any")
    if path is None:
        return []
    if not (spider or config.rejects_file):
        return _oldest_first(path.parent, "*.jsonl")
    rotated = f"{glob.escape(path.stem)}.[0-9]{glob.escape(path.suffix)}"
    return _oldest_first(path.parent, glob.escape(path.name), rotated)


def _rejects_at(path: str) -> list[str]:
    if not os.path.isdir(path):
        return [path]
    if found := _oldest_first(Path(path), "*.jsonl"):
        return found
    raise InputError(f"there is no rejects file at {Path(path, '*.jsonl')}")


def _oldest_first(folder: Path, *patterns: str) -> list[str]:
    found = [path for pattern in patterns for path in folder.glob(pattern)]
    return [str(path) for path in sorted(found, key=lambda path: path.stat().st_mtime)]


def _given(options: argparse.Namespace) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for pair in options.settings:
        name, equals, value = pair.partition("=")
        if not equals:
            raise SettingError(f"-s takes SIEVE_NAME=VALUE, got {name!r}")
        if not name.upper().startswith("SIEVE_"):
            raise SettingError(f"{name} is not a setting: their names start with SIEVE_")
        given[name] = value
    if options.store:
        given["SIEVE_STORE"] = options.store
    return given


def _in_project() -> bool:
    """Scrapy knows this too, but takes longer to import than a small file takes to filter."""
    folders = (Path.cwd(), *Path.cwd().parents)
    return "SCRAPY_SETTINGS_MODULE" in os.environ or any((f / "scrapy.cfg").exists() for f in folders)
