"""Settings under which a sieve can look at a store, or at none, and change nothing."""

from contextlib import closing
from dataclasses import replace

from ..config import Config
from ..errors import StoreError
from ..ledger import DEFAULT_NAMESPACE
from ..stores import open_store, redact, store_exists
from ..stores.history import namespaces


def with_history(config: Config) -> Config:
    """Against an empty history everything is new, so a mistyped store or namespace is an error."""
    if config.store is None or not store_exists(config.store):
        raise StoreError(f"there is no store at {config.store}")
    with closing(open_store(config.store, dry_run=True)) as store:
        known = namespaces(store)
    if (namespace := config.namespace or DEFAULT_NAMESPACE) not in known:
        advice = f"it has: {', '.join(known)}. Choose with --spider NAME or -s SIEVE_NAMESPACE=NAME"
        raise StoreError(
            f"the store at {redact(config.store)} has no namespace {namespace!r}; "
            + (advice if known else "it is empty")
        )
    return replace(config, dry_run=True)


def without_history(config: Config) -> Config:
    return replace(config, store=None, dry_run=False, max_age_days=None)
