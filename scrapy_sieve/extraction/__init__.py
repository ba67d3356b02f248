"""Takes the article out of a web page."""

from typing import NamedTuple


class Extracted(NamedTuple):
    title: str | None
    date: str | None
    text: str | None
    problem: str | None


def extract(html: str, url: str) -> Extracted:
    import trafilatura

    text = trafilatura.extract(html, url=url, include_comments=False)
    return Extracted(None, None, text, None if text else "no_article")
