"""Where articles and their fingerprints are kept: LMDB or Redis, behind one small interface."""

import re
from typing import TYPE_CHECKING

from ..errors import SettingError

if TYPE_CHECKING:
    from .base import Store

_REDIS_SCHEMES = ("redis://", "rediss://", "unix://")


def open_store(location: str | None, *, dry_run: bool = False) -> "Store":
    """The store at a folder or Redis URL, or a temporary one. A dry run keeps its writes in memory."""
    from .lmdb import LmdbStore
    from .overlay import DryRunStore

    if location is None:
        return LmdbStore.temporary()
    if location.startswith(_REDIS_SCHEMES):
        store = _open_redis(location, create=not dry_run)
    elif "://" in location:
        raise SettingError(f"SIEVE_STORE must be a folder or a redis:// URL, got {redact(location)!r}")
    else:
        store = LmdbStore(location) if not dry_run or LmdbStore.exists(location) else LmdbStore.temporary()
    return DryRunStore(store) if dry_run else store


def store_exists(location: str) -> bool:
    """False for a folder that holds no store yet."""
    from .lmdb import LmdbStore

    return "://" in location or LmdbStore.exists(location)


def redact(location: str) -> str:
    """A store's location without the user, password and options of a URL."""
    if "://" not in location:
        return location
    scheme, _, rest = location.partition("://")
    rest = re.sub(r"(?is)[?&][a-z_]*password=.*", "", rest)
    return f"{scheme}://{rest.rpartition('@')[2].partition('?')[0]}"


def _open_redis(url: str, *, create: bool) -> "Store":
    try:
        from .redis import RedisStore
    except ModuleNotFoundError:
        raise SettingError("SIEVE_STORE is a Redis URL, which needs scrapy-sieve's [redis] extra") from None
    return RedisStore(url, redact(url), create=create)
