"""Reads word lists: the user's files and the package's own."""

import os
import re
from pathlib import Path

from ..errors import SettingError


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


def read_lines(path: str | os.PathLike[str], setting: str) -> list[tuple[int, str]]:
    """The numbered lines of a file, stripped, without blank lines and `# comments`."""
    lines = enumerate(map(str.strip, read_text(path, setting).split("\n")), 1)
    return [(number, line) for number, line in lines if line and line != "#" and not line.startswith("# ")]


def split_words(line: str) -> list[str]:
    """The entries of one line: usually one, but spreadsheets and people put several on a line."""
    return [word for part in re.split(r"[,;\t，；、|]", line) if (word := part.strip().strip('"').strip())]


def read_words(path: str | os.PathLike[str], setting: str) -> list[str]:
    return [word for _, line in read_lines(path, setting) for word in split_words(line)]


def packaged_lines(module_file: str, name: str) -> list[str]:
    """The lines of a file in the `data` folder beside a module."""
    return [line for _, line in read_lines(Path(module_file).with_name("data") / name, "scrapy-sieve")]


def packaged_pattern(module_file: str, name: str) -> re.Pattern[str]:
    """A packaged file of regular expressions, one a line, as one pattern."""
    return re.compile("|".join(packaged_lines(module_file, name)))
