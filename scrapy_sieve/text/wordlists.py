"""Reads word lists: the user's files and the package's own."""

import os
import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby
from pathlib import Path

from ..errors import SettingError

_SEPARATOR = re.compile(r"[,;\t，；、|]")


def read_text(path: str | os.PathLike[str], setting: str) -> str:
    """The contents of a file that a setting names."""
    try:
        text = Path(path).read_text("utf-8-sig")
    except OSError as error:
        raise SettingError(f"{setting}: cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise SettingError(f"{setting}: {path} is not UTF-8 text; save it as UTF-8")
    return text


def read_lines(path: str | os.PathLike[str], setting: str) -> Iterator[tuple[int, str]]:
    """The numbered lines of a file, stripped, without blank lines and `# comments`."""
    lines = enumerate(map(str.strip, read_text(path, setting).split("\n")), 1)
    return ((number, line) for number, line in lines if line and line != "#" and not line.startswith("# "))


def split_words(line: str) -> list[str]:
    """The entries of one line: usually one, but spreadsheets and people put several on a line."""
    return [word for part in _SEPARATOR.split(line) if (word := part.strip().strip('"').strip())]


def read_words(path: str | os.PathLike[str], setting: str) -> list[str]:
    return split_words(",".join([line for _, line in read_lines(path, setting)]))


def packaged_lines(module_file: str, name: str) -> list[str]:
    """The lines of a file in the `data` folder beside a module."""
    return [line for _, line in read_lines(Path(module_file).with_name("data") / name, "scrapy-sieve")]


@cache
def packaged_pattern(
    module_file: str, name: str, wanted: Callable[[str], object] | None = None, flags: int = 0
) -> re.Pattern[str]:
    """A packaged file of regular expressions, one a line, as one pattern that tries them in order.

    `<<name>>` stands for the line `name = ...` of text/data/terms.txt. `wanted` picks lines, such as
    those of one script. Call this where the pattern is used, so that start-up does not pay for it.
    """
    lines = [_expanded(line) for line in filter(wanted, packaged_lines(module_file, name))]
    branches = []
    # `re` tests a word border once for a whole group, but once a branch otherwise.
    for at_border, group in groupby(lines, _starts_at_border):
        joined = "|".join(line.removeprefix(r"\b") if at_border else line for line in group)
        branches.append(rf"\b(?:{joined})" if at_border else joined)
    return re.compile("|".join(branches) or "(?!)", flags)


def _starts_at_border(line: str) -> bool:
    """Whether every alternative of the line must start at a word border."""
    if not line.startswith(r"\b"):
        return False
    rest, groups = re.sub(r"\\.|\[(?:\\.|[^\]\\])*\]", "", line), 1
    while groups:
        rest, groups = re.subn(r"\([^()]*\)", "", rest)
    return "|" not in rest


def _expanded(source: str) -> str:
    return re.sub(r"<<(\w+)>>", lambda term: f"(?:{_expanded(_terms()[term[1]])})", source)


@cache
def _terms() -> dict[str, str]:
    return dict(line.split(" = ", 1) for line in packaged_lines(__file__, "terms.txt"))
