"""Takes the article out of a web page."""

from typing import NamedTuple

MAX_PAGE_LENGTH = 10_000_000
MAX_TAGS = 200_000


class Extracted(NamedTuple):
    title: str | None = None
    date: str | None = None
    """The day of publication, as YYYY-MM-DD."""
    text: str | None = None
    """A line for each paragraph."""
    problem: str | None = None
    """Why there is no text: `no_article`, `too_large` or `unreadable`."""
    time: str | None = None
    """The time of publication in ISO 8601, if the page gives the time of day. Its zone is the page's."""
    author: str | None = None
    source: str | None = None
    """The outlet that the page credits."""
    canonical: str | None = None
    """The page's canonical link, made absolute."""


def extract(html: str, url: str) -> Extracted:
    """The article of a page. The URL serves only as a hint to its date; nothing is fetched."""
    from lxml.etree import LxmlError

    from .page import read_page
    from .parsing import parse

    if len(html) > MAX_PAGE_LENGTH or html.count("<") > MAX_TAGS:
        return Extracted(problem="too_large")
    try:
        return read_page(parse(html), url)
    except (LxmlError, ValueError):
        return Extracted(problem="unreadable")
