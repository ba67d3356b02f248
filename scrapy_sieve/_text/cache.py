"""Keeps tables that are slow to build in the user's cache folder, and names what they are built from."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

_MOST_OF_A_KIND = 12


def digest(*parts: object) -> str:
    """A short name for the given values."""
    return hashlib.blake2b(ascii(parts).encode(), digest_size=8).hexdigest()


@cache
def library_version(name: str) -> str | None:
    """None where the library came without its metadata, as in a frozen program."""
    with suppress(PackageNotFoundError):
        return version(name)
    return None


def cached(kind: str, sources: object, build: Callable[[], NDArray[Any]]) -> NDArray[Any]:
    """The table built from those sources. A missing, broken or read-only cache only costs a rebuild."""
    if not (folder := _folder()):
        return build()
    path = folder / f"{kind}-{digest(sources)}.npy"
    with suppress(OSError, ValueError, EOFError):
        return _mapped(path, path.stat().st_mtime_ns)
    table = build()
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder) as drafts:
            np.save(draft := os.path.join(drafts, path.name), table)
            os.replace(draft, path)
        # Each edit of a user dictionary makes another table.
        for old in sorted(folder.glob(f"{kind}-*.npy"), key=os.path.getmtime)[:-_MOST_OF_A_KIND]:
            old.unlink()
    return table


@lru_cache(maxsize=8)
def _mapped(path: Path, written: int) -> NDArray[Any]:
    """Map one version of a file. Sieves share the map, since each map holds the file open."""
    return np.asarray(np.load(path, mmap_mode="r"))


def _folder() -> Path | None:
    """Without a home folder, platformdirs raises, or in older releases leaves `~` in a relative path."""
    with suppress(RuntimeError, KeyError, OSError):
        if (folder := user_cache_path("scrapy-sieve")).is_absolute():
            return folder
    return None
