"""Crawled text and settings, written for a terminal."""

import io
import json
import sys
from collections.abc import Mapping

from ..config import Config
from ..config.declare import PREFIX


def escape_what_stdout_cannot_encode() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def inert(text: str | None, longest: int = 200) -> str:
    """One short line, with nothing that a terminal would act on."""
    line = " ".join((text or "").split())
    if len(line) > longest:
        line = line[:longest] + "..."
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)


def setting_name(name: str) -> str:
    return PREFIX + name.upper()


def as_python(value: object) -> str:
    return inert(json.dumps(value, ensure_ascii=False), 2000) if isinstance(value, tuple) else repr(value)


def custom_settings(values: Mapping[str, object]) -> str:
    lines = ["custom_settings = {"]
    for name, value in values.items():
        default = getattr(Config, name)
        remark = "" if default in (value, None) else f"  # the default is {default}"
        lines.append(f'    "{setting_name(name)}": {as_python(value)},{remark}')
    return "\n".join([*lines, "}"])
