"""Reads word lists: the user's files and the package's own."""

import os
import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from pathlib import Path

from ..errors import SettingError

_SEPARATOR = re.compile(r"[,;\t，；、|]")
_SYNTAX = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|[()|]")
_BORDER, _BEYOND_ASCII = r"\b", r"(?![\0-\x7f])"
_OPENS_BEYOND_ASCII = re.compile(
    r"(?:[^\0-\x7f]|\[[^\0-\x7f]+\]|\(\?:[^\0-\x7f]+(?:\|[^\0-\x7f]+)*\))(?![?*{])"
)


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
def packaged_pattern(module_file: str, name: str) -> re.Pattern[str]:
    """A packaged file of regular expressions, one a line, as one pattern that tries them in order.

    `<<name>>` stands for the line `name = ...` of data/terms.txt. Call this where the pattern is
    used, so that start-up does not pay for it.
    """
    source = _expanded("|".join(packaged_lines(module_file, name)))
    branches = list(_alternatives(source))
    if not any(branch.startswith(_BORDER) for branch in branches):
        return re.compile(source)
    # A word border stops `re` from skipping ahead to the branches' first characters, and it tries each
    # branch at each place. So neighbours that start alike share one quick test.
    groups = (
        f"{guard}(?:{'|'.join(branch.removeprefix(guard) for branch in group)})"
        for guard, group in groupby(branches, _guard)
    )
    return re.compile("|".join(groups))


def _alternatives(source: str) -> Iterator[str]:
    """The parts of a regular expression between the bars that stand outside its brackets."""
    start = depth = 0
    for token in _SYNTAX.finditer(source):
        depth += (token[0] == "(") - (token[0] == ")")
        if token[0] == "|" and not depth:
            yield source[start : token.start()]
            start = token.end()
    yield source[start:]


def _guard(branch: str) -> str:
    """A test that holds wherever the branch matches, or else nothing."""
    if branch.startswith(_BORDER):
        return _BORDER
    return _BEYOND_ASCII if _OPENS_BEYOND_ASCII.match(branch) else ""


def _expanded(source: str) -> str:
    return re.sub(r"<<(\w+)>>", lambda term: f"(?:{_expanded(_terms()[term[1]])})", source)


@cache
def _terms() -> dict[str, str]:
    return dict(line.split(" = ", 1) for line in packaged_lines(__file__, "terms.txt"))
