"""Finds a page's headline and date."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from html import unescape
from typing import Any, NamedTuple

from lxml import etree

from .layout import Line

_DATE_NAME = re.compile(
    r"publi|pub_?-?(?:date|time)|^(?:dc\.|dcterms\.)?(?:date|issued|created)$|release_date"
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"\b(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_YEAR = r"(?<!\d)(?P<year>(?:19|20)\d\d)"
# 01/02/2024 is left unread: it means two different days.
_DATE_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_YEAR} ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?(?P<day>\d\d?)",
        rf"{_MONTH} (?P<day>\d\d?)(?:st|nd|rd|th)?,? {_YEAR}",
        rf"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th)? {_MONTH},? {_YEAR}",
        rf"(?:^|[/_t-]){_YEAR}[-/]?(?P<month>[01]\d)[-/]?(?P<day>[0-3]\d)(?!\d)",
    )
]
_SITE_SUFFIX = re.compile(r" [-–—·»] |[|_｜]|--|(?<=[一-鿿])-(?=[一-鿿])")
_TAG = re.compile(r"</?[a-z]+ ?/?>")
_FULL_STOPS = ("。", ".")
_HEADINGS = ("h1", "h2", "h3")
_LONGEST_TITLE = 300


class Declared(NamedTuple):
    """What a page says of itself in its head and its JSON-LD."""

    titles: list[str]
    dates: list[str]
    article_body: str
    first_time: str


def read_declared(root: etree._Element) -> Declared:
    titles, dates, window_titles, body = [], [], [], ""
    for element in root.iter("meta", "title", "script"):
        if element.tag == "title":
            window_titles.append(element.text or "")
        elif element.tag == "meta":
            name = (element.get("property") or element.get("name") or element.get("itemprop") or "").lower()
            if name in ("og:title", "twitter:title", "articletitle"):
                titles.append(element.get("content", ""))
            elif _DATE_NAME.search(name):
                dates.append(element.get("content", ""))
        elif element.get("type") == "application/ld+json":
            for thing in _linked_data(element.text or ""):
                dates += _texts(thing, "datePublished")
                titles += map(unescape, _texts(thing, "headline"))
                body = max([body, *_texts(thing, "articleBody")], key=len)
    tidy = (
        " ".join(_TAG.sub("", title[:_LONGEST_TITLE]).split()) for title in titles[:5] + window_titles[:1]
    )
    first_time = next((time.get("datetime", "") for time in root.iter("time")), "")
    return Declared([title for title in tidy if title], dates, body, first_time)


def _linked_data(source: str) -> Iterator[dict[str, Any]]:
    with suppress(ValueError, RecursionError):
        data = json.loads(source, strict=False)
        things = data.get("@graph", data) if isinstance(data, dict) else data
        yield from (
            thing for thing in (things if isinstance(things, list) else [things]) if type(thing) is dict
        )


def _texts(thing: dict[str, Any], key: str) -> list[str]:
    value = thing.get(key)
    # JSON can spell a lone surrogate.
    return [value.encode(errors="ignore").decode()] if isinstance(value, str) else []


def title_line(lines: list[Line], declared: Declared) -> Line | None:
    """The line that shows the headline: one that a declared title holds, or else the first `h1`."""
    titles = "\n".join(declared.titles)
    shortest = 0.7 * min((len(_without_site(title)) for title in declared.titles), default=0)
    echoes = [line for line in lines if len(line.text) >= shortest and line.text in titles]
    headings = [line for line in echoes if line.box.tag in _HEADINGS]
    firsts = [line for line in lines if line.is_headline and not line.is_link]
    # A flash may be its own title, and a line that ends in a full stop is the article.
    plain = [line for line in echoes if not line.is_link and not line.text.endswith(_FULL_STOPS)]
    if headings:
        return min(headings, key=lambda line: (line.is_link, line.box.tag))
    return max(firsts[:3], key=lambda line: line.size) if firsts else next(iter(plain), None)


def title_of(line: Line | None, declared: Declared) -> str | None:
    stated = _without_site(declared.titles[0]) if declared.titles else None
    # An h1 that is much shorter than the declared title is the name of the site or the section.
    return line.text[:_LONGEST_TITLE] if line and 2 * len(line.text) >= len(stated or "") else stated


def _without_site(title: str) -> str:
    parts = [part.strip() for part in _SITE_SUFFIX.split(title)]
    longest = max(parts, key=len)
    return parts[0] if 2 * len(parts[0]) >= len(longest) else longest


def date_of(declared: Declared, near_title: list[Line], url: str) -> str | None:
    """The day of publication, as YYYY-MM-DD. Dates in the article's own sentences are not taken for it."""
    shown = [line.text for line in near_title if line.size < 200 and not line.text.endswith(_FULL_STOPS)]
    return next(filter(None, map(_read_date, [*declared.dates, *shown, url, declared.first_time])), None)


def _read_date(text: str) -> str | None:
    for form in _DATE_FORMS:
        if found := form.search(text[:300]):
            month = found["month"].lower()
            with suppress(ValueError):
                number = int(month) if month.isdigit() else _MONTHS.index(month) + 1
                return date(int(found["year"]), number, int(found["day"])).isoformat()
    return None
