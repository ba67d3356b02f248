"""The options that commands share, and the settings and files that they lead to."""

import argparse
import glob
import os
import shlex
import subprocess
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._escaping import inert
from .._stores import store_exists
from ..config import Config
from ..errors import InputError, SettingError, StoreError

if TYPE_CHECKING:
    from .._review.history import Archive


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


def add_since_option(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--since",
        metavar="WHEN",
        help=f"list the stories of a span such as 24h or 7d, or since a date or time; by default, {default}",
    )


def refuse_unknown_topic(topic: str | None, known: Collection[str]) -> None:
    """Raise if some topics are known by name and this is none of them."""
    if topic is not None and known and topic not in known:
        raise InputError(
            f"there is no topic {topic!r}; the topics are: {inert(', '.join(sorted(known)), 1000)}"
        )


def read_config(options: argparse.Namespace, *, project_store: bool = True) -> Config:
    """Read the Scrapy project's settings if there is one, then the spider's, then the command line's.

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


@contextmanager
def archive_if_any(
    config: Config, options: argparse.Namespace, *, writable: bool = False
) -> Iterator["Archive | None"]:
    """Open the store, or give None and say why if it is a project's that cannot be opened."""
    from .._review.history import open_archive

    with ExitStack() as stack:
        archive = None
        try:
            if config.store:
                archive = stack.enter_context(open_archive(config, writable=writable))
        except StoreError as error:
            if names_store(options) or (writable and store_exists(str(config.store))):
                raise
            print(f"Using no store: {error}", file=sys.stderr)
        yield archive


def names_store(options: argparse.Namespace) -> bool:
    """Tell whether the command line names a store, which must then exist. A project may have none yet."""
    return bool(_given(options).keys() & {"SIEVE_STORE", "SIEVE_NAMESPACE"})


def rejects_files(given: Sequence[str], config: Config, spider: str | None) -> list[str]:
    """Return the files given or, with none, the files that crawls have written, oldest first."""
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


def repeated_options(options: argparse.Namespace, config: Config, inputs: Sequence[str]) -> str:
    """Return the options, quoted for a shell, that lead another command to this store and these files."""
    given, words = _given(options), []
    for path in inputs:
        words += ["--rejects", "REJECTS.jsonl" if path == "-" else os.path.abspath(path)]
    if store := given.get("SIEVE_STORE") and config.store:
        # A password must not be written into a report.
        is_secret = "@" in store or "password" in store.lower()
        words += [
            "--store",
            os.path.abspath(store) if "://" not in store else "STORE_URL" if is_secret else store,
        ]
    for name in ("spider", "encoding"):
        words += [f"--{name}", getattr(options, name)] if getattr(options, name) else []
    for name in ("SIEVE_NAMESPACE", "SIEVE_REJECTS_FILE", "SIEVE_VERDICT_FIELD"):
        words += ["-s", f"{name}={given[name]}"] if name in given else []
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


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
    """Tell whether the command runs in a Scrapy project, without the slow import of Scrapy."""
    folders = (Path.cwd(), *Path.cwd().parents)
    return "SCRAPY_SETTINGS_MODULE" in os.environ or any((f / "scrapy.cfg").exists() for f in folders)
