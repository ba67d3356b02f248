"""Clean crawled articles, score their relevance, and drop reposts, excerpts and summaries."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._stories import Story
    from .addon import Addon
    from .article import Article
    from .config import Config
    from .errors import InputError, SettingError, SieveError, StoreError
    from .middleware import SieveMiddleware
    from .pipeline import SievePipeline
    from .sieve import Sieve
    from .verdict import Reason, Verdict

__all__ = [
    "Addon",
    "Article",
    "Config",
    "InputError",
    "Reason",
    "SettingError",
    "Sieve",
    "SieveError",
    "SieveMiddleware",
    "SievePipeline",
    "StoreError",
    "Story",
    "Verdict",
]

# Names load on first use, so that the command line need not import Scrapy, nor settings.py numpy.
_MODULES = {
    "Addon": "addon",
    "Article": "article",
    "Config": "config",
    "InputError": "errors",
    "Reason": "verdict",
    "SettingError": "errors",
    "Sieve": "sieve",
    "SieveError": "errors",
    "SieveMiddleware": "middleware",
    "SievePipeline": "pipeline",
    "StoreError": "errors",
    "Story": "_stories",
    "Verdict": "verdict",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)
