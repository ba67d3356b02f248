"""Where articles and their fingerprints are kept: LMDB or Redis, behind one small interface."""

import re
from typing import TYPE_CHECKING

from ..errors import SettingError, StoreError

if TYPE_CHECKING:
    from .base import Store

_REDIS_SCHEMES = ("redis://", "rediss://", "unix://")


class StoreBusyError(StoreError):
    """The store is sound, but is locked or silent just now."""


class SameProcessIdError(StoreError):
    """A process in another container has the LMDB store open under this process's id."""


def open_store(location: str | None, *, dry_run: bool = False) -> "Store":
    """Open the store at a folder or Redis URL, or a temporary one. A dry run keeps its writes in memory."""
    from .dry_run import DryRunStore
    from .lmdb import LmdbStore

    if location is None:
        return LmdbStore.temporary()
    if location.startswith(_REDIS_SCHEMES):
        store = _open_redis(location, writing=not dry_run)
    elif "://" in location:
        raise SettingError(f"SIEVE_STORE must be a folder or a redis:// URL, got {redact(location)!r}")
    elif dry_run and not LmdbStore.exists(location):
        store = LmdbStore.temporary()
    else:
        store = LmdbStore(location, writing=not dry_run)
    return DryRunStore(store) if dry_run else store


def store_exists(location: str) -> bool:
    """Tell whether the location is a URL, or a folder that holds a store."""
    from .lmdb import LmdbStore

    return "://" in location or LmdbStore.exists(location)


def redact(location: str) -> str:
    """Return a store's location without the user, password and options of a URL."""
    if "://" not in location:
        return location
    scheme, _, rest = location.partition("://")
    rest = re.sub(r"(?is)[?&][a-z_]*password=.*", "", rest)
    return f"{scheme}://{rest.rpartition('@')[2].partition('?')[0]}"


def _open_redis(url: str, *, writing: bool) -> "Store":
    try:
        from .redis import RedisStore
    except ModuleNotFoundError:
        raise SettingError("SIEVE_STORE is a Redis URL, which needs scrapy-sieve's [redis] extra") from None
    return RedisStore(url, redact(url), writing=writing)
