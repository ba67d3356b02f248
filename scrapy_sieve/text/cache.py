"""Keeps tables that are slow to build in the user's cache folder."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

_MOST_LEXICONS = 12


def digest(*parts: object) -> str:
    """A short name for the given values."""
    return hashlib.blake2b(ascii(parts).encode(), digest_size=8).hexdigest()


def cached(name: str, build: Callable[[], NDArray[Any]]) -> NDArray[Any]:
    """The table of that name. It is only a cache: a missing, broken or read-only one costs a rebuild."""
    path = user_cache_path("scrapy-sieve") / f"{name}.npy"
    with suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(path, mmap_mode="r"))
    table = build()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            np.save(draft := os.path.join(folder, path.name), table)
            os.replace(draft, path)
        # Each edit of a user dictionary makes another table.
        for old in sorted(path.parent.glob("lexicon-*.npy"), key=os.path.getmtime)[:-_MOST_LEXICONS]:
            old.unlink()
    return table
