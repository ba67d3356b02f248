"""Tells which site a URL is on, and which URLs name one page. Nothing is fetched."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any
from urllib.parse import urlsplit

from ._text.wordlists import packaged_lines

_LONGEST_URL = 10_000
_EDITION_LABELS = frozenset(["www", "m", "mobile", "wap", "3g", "amp"])
# Most URLs are already canonical, and the libraries cost more than the rest of a check.
_PLAIN = re.compile(r"https?://([a-z0-9-]+(?:\.[a-z0-9-]+)*)((?:/(?!\.)[A-Za-z0-9_.~-]*)+)")
_AMP_CACHE = re.compile(
    r"^https://(?:[\w-]+\.cdn\.ampproject\.org/[cv]|www\.google\.com/amp)/(?:s/)?(?=[\w-]+\.)"
)
_SESSION = re.compile(r"(?i);jsessionid=[\w.!-]*")
_EDITION_PATH = re.compile(r"^/(?:amp|m|mobile|wap)(?=/)|(?:[/._-]amp|/index)?(?:\.s?html?|\.php)?/?$")


def host_of(url: str | None) -> str:
    """In lower case; empty if there is none."""
    if plain := _PLAIN.fullmatch(url or ""):
        return plain[1]
    try:
        return (urlsplit((url or "").strip()).hostname or "").rstrip(".")
    except ValueError:
        return ""


def site_of(url: str | None) -> str:
    """The registered domain, as in `bbc.co.uk`, or an IP address. Empty if the URL has no host."""
    return _registered(host_of(url))


def page_address(url: str) -> str:
    """One string for the URLs that surely name one page. It is a key, and may not be fetchable.

    The scheme, mobile and AMP hosts, tracking parameters, the order of the query and a fragment that is no
    route make no difference. What is no web address comes back as it is.
    """
    url = _AMP_CACHE.sub("https://", url)
    if plain := _PLAIN.fullmatch(url):
        return f"https://{_main_host(plain[1])}{plain[2]}"
    if len(url) > _LONGEST_URL or not url.lstrip()[:8].lower().startswith(("http://", "https://")):
        return url
    from w3lib.url import canonicalize_url

    try:
        parts = urlsplit(canonicalize_url(url.strip(), keep_fragments=True))
        host, port = (parts.hostname or "").rstrip("."), parts.port
    except ValueError:
        return url
    host = f"[{host}]" if ":" in host else _main_host(host)
    address = f"https://{host}" if port in (None, 80, 443) else f"https://{host}:{port}"
    query, route = _untracked(parts.query), _route(parts.fragment)
    return address + _SESSION.sub("", parts.path) + (query and f"?{query}") + (route and f"#{route}")


def page_family(url: str) -> str:
    """One string for the URLs that may name one page, so that only their texts can tell.

    Beyond `page_address`, it leaves out the query, the route, and the marks of an AMP or mobile path.
    """
    address = page_address(url)
    if len(address) > _LONGEST_URL or not address.startswith("https://"):
        return address
    host, slash, path = address.partition("#")[0].partition("?")[0].removeprefix("https://").partition("/")
    return f"https://{host}{_EDITION_PATH.sub('', slash + path) or '/'}"


@lru_cache(maxsize=4096)
def _registered(host: str) -> str:
    labels = host.split(".")
    if len(labels) <= 2 or labels[-1].isdigit():
        return host
    # A top-level domain that is not on the list is a suffix all the same.
    suffix_labels = _suffix_list()(host).suffix.count(".") + 1
    return ".".join(labels[-suffix_labels - 1 :])


@cache
def _suffix_list() -> Callable[[str], Any]:
    from tldextract import TLDExtract

    # With these arguments it reads the list that it ships with, and writes nothing.
    return TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)


@lru_cache(maxsize=4096)
def _main_host(host: str) -> str:
    if _EDITION_LABELS.isdisjoint(host.split(".")[:-2]):
        return host
    site = _registered(host)
    labels = host.removesuffix(site).split(".")[:-1]
    return ".".join([*(label for label in labels if label not in _EDITION_LABELS), site])


def _untracked(query: str) -> str:
    return "&".join(pair for pair in query.split("&") if pair and not _tracking().fullmatch(pair))


def _route(fragment: str) -> str:
    """`#/article/1`, `#!a1` and `#id=1` tell a script what to show. `#comments` is a place on the page."""
    path, _, query = fragment.partition(":~:")[0].partition("?")
    if "=" in path:
        path = _untracked(path)
    elif not (path.startswith("!") or "/" in path) or not path.strip("!/"):
        path = ""
    query = _untracked(query)
    return path + (query and f"?{query}")


@cache
def _tracking() -> re.Pattern[str]:
    return re.compile(f"(?i)(?:{'|'.join(packaged_lines(__file__, 'tracking.txt'))})(?:=.*)?")
