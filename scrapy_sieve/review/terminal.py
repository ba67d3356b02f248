"""Settings, written for a terminal."""

import json
from collections.abc import Mapping

from ..config import Config
from ..config.declare import PREFIX
from ..crawled import inert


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
