"""Parts of speech: jieba's tags, stored as their position in TAGS."""

from collections.abc import Iterable

import numpy as np

from .arrays import Flags

TAGS = tuple(
    "x eng m n nr nrt nrfg ns nt nz ng v vn vd vg vi vq a ad an ag b c d df dg e f g h i j k l mg mq o p q "  # noqa: SIM905
    "r rg rr rz s t tg u ud ug uj ul uv uz y z zg".split()
)
TAG_NUMBER = {tag: number for number, tag in enumerate(TAGS)}


def tag_number(tag: str) -> int:
    """A tag that jieba lacks falls back on its first letter."""
    return TAG_NUMBER.get(tag, TAG_NUMBER.get(tag[:1], 0))


def tag_mask(prefixes: Iterable[str]) -> Flags:
    """By tag number: whether the tag starts with one of the prefixes."""
    wanted = tuple(prefixes)
    return np.array([tag.startswith(wanted) for tag in TAGS])
