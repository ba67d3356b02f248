"""Looking into a store's history without changing it."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace

from .._addresses import page_address
from .._stores import open_store, redact, store_exists, stories
from .._stores.base import Store
from .._stores.history import DEFAULT_NAMESPACE, namespaces
from .._stores.records import Entry
from ..article import Article
from ..config import Config
from ..errors import SettingError, StoreError


@dataclass(frozen=True)
class Archive:
    """An open store, and the namespaces in which to look."""

    store: Store
    namespaces: Sequence[str]

    def records(self, url: str) -> dict[str, list[Entry]]:
        """Return the decisions on this very page, in each namespace that has any."""
        page = page_address(url)
        found = {
            name: [e for e in stories.page_record(self.store, name, url) if page_address(e.url or "") == page]
            for name in self.namespaces
        }
        return {name: entries for name, entries in found.items() if entries}

    def taken_for(self, url: str) -> str | None:
        """Return the URL of another page that the store holds this one to be."""
        entries = (entry for name in self.namespaces for entry in stories.page_record(self.store, name, url))
        return next((e.url for e in entries if page_address(e.url or url) != page_address(url)), None)

    def article(self, url: str) -> Article | None:
        """Return the latest kept version of a page."""
        for name, entries in self.records(url).items():
            if text := stories.stored_text(self.store, name, url):
                entry = next((each for each in reversed(entries) if each.keep and each.story), entries[-1])
                return Article(text, entry.url, entry.title, date=entry.published)
        return None


@contextmanager
def open_archive(config: Config, *, writable: bool = False) -> Iterator[Archive]:
    """Open the store at the config's namespace or, if it names none, all of them.

    An empty history knows nothing, so a mistyped store or namespace is an error.
    """
    if config.store is None:
        raise SettingError("name a store with --store, or run the command in a Scrapy project")
    if not store_exists(config.store):
        raise StoreError(f"there is no store at {redact(config.store)}")
    with closing(open_store(config.store, dry_run=config.dry_run or not writable)) as store:
        known = namespaces(store)
        if config.namespace and config.namespace not in known:
            advice = f"it has: {', '.join(known)}. Choose with --spider NAME or -s SIEVE_NAMESPACE=NAME"
            raise StoreError(
                f"the store at {redact(config.store)} has no namespace {config.namespace!r}; "
                + (advice if known else "it is empty")
            )
        yield Archive(store, [config.namespace] if config.namespace else known)


def with_history(config: Config) -> Config:
    """Return settings under which a sieve judges against the store and leaves it as it was."""
    with open_archive(replace(config, namespace=config.namespace or DEFAULT_NAMESPACE)):
        return replace(config, dry_run=True)


def without_history(config: Config) -> Config:
    return replace(config, store=None, dry_run=False, max_age_days=None)
