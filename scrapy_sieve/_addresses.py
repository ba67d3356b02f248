"""Tells which site a URL is on, and which URLs name one page. Nothing is fetched."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any
from urllib.parse import urlsplit

from ._text.wordlists import packaged_lines

_LONGEST_URL = 10_000
_LONGEST_SITE = 500
_EDITION_LABELS = frozenset(["www", "m", "mobile", "wap", "3g", "amp"])
# Most URLs are already canonical, and the libraries cost more than the rest of a check.
_PLAIN = re.compile(r"https?://([a-z0-9-]+(?:\.[a-z0-9-]+)*)((?:/(?!\.)[A-Za-z0-9_.~-]*)+)")
_AMP_CACHE = re.compile(
    r"^https://(?:[\w-]+\.cdn\.ampproject\.org/[cv]|www\.google\.com/amp)/(?:s/)?(?=[\w-]+\.)"
)
_SESSION = re.compile(r"(?i);jsessionid=[\w.!-]*")
_FORUM_TOPIC = re.compile(r"((?:topic|thread)\.php\?(?:[^#]*&)?)t=")
_EDITION_FOLDERS = ("/amp/", "/m/", "/mobile/", "/wap/")
_EDITION_ENDING = re.compile(
    r"/?(?:l?mths?\.|php\.)?(?:pma[/._-]|xedni/)?"
)  # reversed, to search only the end


def host_of(url: str | None) -> str:
    """Return the host in lower case, or "" if there is none."""
    if plain := _PLAIN.fullmatch(url or ""):
        return plain[1]
    try:
        return (urlsplit((url or "").strip()).hostname or "").rstrip(".")
    except ValueError:
        return ""


@lru_cache(maxsize=4096)
def site_of(url: str | None) -> str:
    """Return the registered domain, as in `bbc.co.uk`, or an IP address, or "" if the URL has no host.

    On a blog platform it is the publisher, as in `ann.substack.com` or `medium.com/@ann`.
    """
    domain = _registered(host_of(url))
    if url and domain in _platforms():
        address = page_address(url)[:_LONGEST_SITE].removeprefix("https://")
        for pattern in _platforms()[domain]:
            if publisher := re.match(pattern, address):
                return "/".join(publisher.groups())
    return domain


def page_address(url: str) -> str:
    """Return one string for all URLs that surely name one page. It is a key, and may not be fetchable.

    The scheme, mobile and AMP hosts, tracking parameters, the order of the query and a fragment that is no
    route make no difference. What is no web address comes back as it is.
    """
    if "amp" in url:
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
    """Return one string for all URLs that may name one page, so that their texts must decide.

    Beyond `page_address`, it leaves out the route, the marks of an AMP or mobile path, and the parameters
    that name no article: `?t=2` goes, and `?id=2` stays.
    """
    address = page_address(url)
    if len(address) > _LONGEST_URL or not address.startswith("https://"):
        return address
    host, slash, path = address.partition("#")[0].partition("?")[0].removeprefix("https://").partition("/")
    path, query = slash + path, "&".join(_article_parameters(address))
    if path.startswith(_EDITION_FOLDERS):
        path = path[path.index("/", 1) :]
    path = _EDITION_ENDING.sub("", path[::-1], count=1)[::-1]
    return f"https://{host}{path or '/'}{query and '?'}{query}"


def name_two_articles(url: str, other: str) -> bool:
    """Return whether the URLs differ in a parameter that names an article, as `?id=1` and `?id=2` do.

    Such pages are two even if they share a canonical link.
    """
    ours, theirs = (set(_article_parameters(page_address(each)[:_LONGEST_URL])) for each in (url, other))
    names = {_name(pair) for pair in ours - theirs}
    return any(_name(pair) in names for pair in theirs - ours)


def _name(pair: str) -> str:
    """Return a parameter's name. The 123 of `?123` is a value without one."""
    name, _, value = pair.partition("=")
    return name if value else ""


def _article_parameters(address: str) -> list[str]:
    """Return the pairs of the query and route known to name an article, or else keys and all with a digit."""
    if "?" not in address and "#" not in address:
        return []
    page, _, route = _FORUM_TOPIC.sub(r"\1topic=", address, count=1).partition("#")
    queries = page.partition("?")[2], route.rpartition("?")[2] if "=" in route else ""
    pairs = [pair for pair in "&".join(queries).split("&") if not _parameters("visit").fullmatch(pair)]
    known = [pair for pair in pairs if _parameters("article").fullmatch(pair)]
    return known or [pair for pair in pairs if pair.startswith("key=") or any(map(str.isdigit, pair))]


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
    tracking = _parameters("tracking").fullmatch
    pairs = filter(None, query.split("&"))
    return "&".join(pair for pair in pairs if not (tracking(pair.partition("=")[0]) or tracking(pair)))


def _route(fragment: str) -> str:
    """Return a fragment that tells a script what to show, such as `#/article/1`, but not `#comments`."""
    path, _, query = fragment.partition(":~:")[0].partition("?")
    if "=" in path:
        path = _untracked(path)
    elif not (path.startswith("!") or "/" in path) or not path.strip("!/"):
        path = ""
    query = _untracked(query)
    return path + (query and f"?{query}")


@cache
def _parameters(kind: str) -> re.Pattern[str]:
    return re.compile("|".join(packaged_lines(__file__, f"{kind}-parameters.txt")), re.IGNORECASE)


@cache
def _platforms() -> dict[str, list[str]]:
    patterns: dict[str, list[str]] = {}
    for domains, pattern in (line.split(" = ") for line in packaged_lines(__file__, "platforms.txt")):
        for domain in domains.split():
            patterns.setdefault(domain, []).append(pattern)
    return patterns
