"""Writes settings.md from the declarations in scrapy_sieve/config."""

from collections.abc import Iterable
from dataclasses import Field, fields
from pathlib import Path
from typing import Any

from scrapy_sieve import Config
from scrapy_sieve.config._declare import accepted, scrapy_name

PAGE = Path(__file__).with_name("settings.md")
INTRODUCTION = """\
# Settings

Set these in settings.py, in a spider's `custom_settings`, or with `-s SIEVE_NAME=VALUE`. In Python, drop the
prefix and write the name in lower case: `Config(min_length=80)`. On a command line, a list is comma-separated
or JSON, and a dict is JSON. A bad or misspelt setting stops the start.

Each setting stands once on this page: a dozen in the first table, and the others by subject.

Word lists and dictionaries are UTF-8 files. Blank lines, and lines that start with `# `, are skipped.
"""
MOST_NEEDED = (
    *("text_field", "extract", "mark_only", "namespace", "store", "max_age_days", "drop_seen"),
    *("protected_domains", "must_keep_words", "topics", "repost_strictness", "summary_strictness"),
)


def page() -> str:
    declared = {each.name: each for each in fields(Config)}
    sections = [section("The settings that most users need", (declared[name] for name in MOST_NEEDED))]
    for group in Config.__bases__:
        others = [each for each in fields(group) if each.name not in MOST_NEEDED]
        sections.append(section(group.__doc__, others))
    return "\n".join([INTRODUCTION, *sections])


def section(heading: str | None, settings: Iterable[Field[Any]]) -> str:
    lines = [f"## {heading}\n", "| Setting | Default | Takes | Meaning |", "|---|---|---|---|"]
    for declared in settings:
        default = getattr(Config(), declared.name)
        default = list(default) if isinstance(default, tuple) else default
        shown = "unset" if default in (None, [], {}) else f"`{default!r}`"
        cells = (f"`{scrapy_name(declared)}`", shown, accepted(declared), declared.metadata["meaning"])
        lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    return "\n".join([*lines, ""])


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
