"""Crawled text and settings, written for a terminal."""

import json
from collections.abc import Mapping

from ..config.declare import PREFIX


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
    lines = [f'    "{setting_name(name)}": {as_python(value)},' for name, value in values.items()]
    return "\n".join(["custom_settings = {", *lines, "}"])
