"""Writes settings.md from the declarations in scrapy_sieve/config."""

from dataclasses import fields
from pathlib import Path

from scrapy_sieve import Config
from scrapy_sieve.config.declare import accepted, scrapy_name

PAGE = Path(__file__).with_name("settings.md")
INTRODUCTION = """\
# Settings

Set these in settings.py, in a spider's `custom_settings`, or with `-s SIEVE_NAME=VALUE`. In Python, drop the
prefix and write the name in lower case: `Config(min_length=80)`. On a command line, a list is comma-separated
or JSON, and a dict is JSON. A bad or misspelt setting stops the start.

Word lists and dictionaries are UTF-8 files. Blank lines, and lines that start with `# `, are skipped.
"""


def page() -> str:
    lines, defaults = [INTRODUCTION], Config()
    for group in Config.__bases__:
        lines += [f"## {group.__doc__}\n", "| Setting | Default | Takes | Meaning |", "|---|---|---|---|"]
        for declared in fields(group):
            default = getattr(defaults, declared.name)
            shown = (
                "unset"
                if default in (None, (), {})
                else f"`{list(default) if isinstance(default, tuple) else default!r}`"
            )
            cells = (f"`{scrapy_name(declared)}`", shown, accepted(declared), declared.metadata["meaning"])
            lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
