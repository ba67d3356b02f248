"""Finds a page's headline, author, source and canonical link."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from html import unescape
from itertools import islice, pairwise
from typing import Any
from urllib.parse import urljoin

from lxml import etree

from .._dates import find_time
from .._text.bylines import author_in, pattern, source_in
from ._layout import FULL_STOPS, HEADINGS, Line, page_pattern

_PUBLISHED_NAME = re.compile(
    r"publi(?!sher)|pub_?-?(?:date|time)|^(?:dc\.|dcterms\.|sailthru\.)?(?:date|issued|created)$|release_?date"
    r"|create_?-?(?:at|time|date)|date\.?(?:issued|created)|displaydate"
)
_DATED_NAME = re.compile(r"(?<!vali)date|time(?!out|zone)|modified")
_TITLE_NAMES = ("og:title", "twitter:title", "articletitle")
_AUTHOR_NAMES = (
    "author",
    "article:author",
    "og:article:author",
    "dc.creator",
    "byl",
    "parsely-author",
    "sailthru.author",
)
_SOURCE_NAMES = ("source", "contentsource", "mediaid", "article:source")
_SITE_SUFFIX = re.compile(r" [-–—·»] |[|_｜]|--|(?<=[一-鿿])-(?=[一-鿿])")
_SITE_NAME = re.compile(
    r"\w{0,14}(?:网|网站|频道|公司|集团|[协学]会|大学|学院|医院|政府|局|中心|博客)$"
    r"|(?:(?:[A-Z]\S*|of|and|for|&) ){1,6}"
    r"(?:Trust|Association|Council|University|Institute|Foundation|Ltd|Inc|Blog)\.?$"
)
_TAG = re.compile(r"</?[a-z]+ ?/?>")
_SEAM = re.compile(r"(?<=\w\w)\0+(?=\w\w)")
_NO_LETTERS = re.compile(r"[\W_]+")
_TITLE_NAME = re.compile(r"tit(?:le)?\b|headline|biaoti|\bbt\b")
_BYLINE_NAME = re.compile(r"author(?:-?name)?(?!\S)|byline")
_NAME = re.compile(
    r"(?:[Bb]y )?((?!admin|null|undefined|未知|佚名|网络|相关|News$|http|www\.)[^\W\d_][^\d:：/@_<>]{1,59})"
)
_LONGEST_TITLE = 300
_NEAR = 25  # lines
_CONVINCING = 3  # marks of a headline
# Sizes in UTF-8 bytes.
_HEADLINE_SIZE = 22
_LONGER_THAN_A_NAME = 33
_LONGEST_CREDIT = 250


@dataclass(slots=True)
class Declared:
    """What a page says of itself in its head, its microdata and its JSON-LD."""

    titles: list[str] = field(default_factory=list)
    published: list[str] = field(default_factory=list)
    other_dates: list[str] = field(default_factory=list)
    authors: list[str] = field(default_factory=list)
    meta_authors: list[str] = field(default_factory=list)
    """Less sure, since many sites put their own name or an editor's here."""
    sources: list[str] = field(default_factory=list)
    article_body: str = ""
    canonical: str = ""
    shared_url: str = ""


def read_declared(root: etree._Element) -> Declared:
    declared, window_titles = Declared(), []
    for element in root.iter("meta", "title", "script", "link"):
        if element.tag == "title":
            window_titles.append(element.text or "")
        elif element.tag == "meta":
            _read_meta(element, declared)
        elif element.tag == "link":
            if element.get("rel", "").lower() == "canonical":
                declared.canonical = declared.canonical or element.get("href", "").strip()
        elif element.get("type") == "application/ld+json":
            for thing in _linked_data(element.text or ""):
                _read_thing(thing, declared)
    for element in root.xpath("(//@itemprop[.='datePublished'])[1]/.."):
        declared.published += filter(
            None, [*map(element.get, ("datetime", "content", "title")), element.text]
        )
    titles = declared.titles[:5] + window_titles[:1]
    declared.titles = [tidy for title in titles if (tidy := _tidy(_TAG.sub("", title[:_LONGEST_TITLE])))]
    return declared


def _read_meta(element: etree._Element, declared: Declared) -> None:
    name = (element.get("property") or element.get("name") or element.get("itemprop") or "").lower()
    content = element.get("content", "")
    if name in _TITLE_NAMES:
        declared.titles.append(content)
    elif name in _AUTHOR_NAMES:
        declared.meta_authors.append(content)
    elif name in _SOURCE_NAMES:
        declared.sources.append(content)
    elif name == "og:url":
        declared.shared_url = content
    elif _PUBLISHED_NAME.search(name):
        declared.published.append(content)
    elif _DATED_NAME.search(name) and "expir" not in name:
        declared.other_dates.append(content)


def _read_thing(thing: dict[str, Any], declared: Declared) -> None:
    declared.published += _texts(thing, "datePublished") or _texts(thing, "pubDate")
    declared.other_dates += _texts(thing, "dateCreated") + _texts(thing, "dateModified")
    declared.titles += map(unescape, _texts(thing, "headline"))
    declared.article_body = declared.article_body or "".join(_texts(thing, "articleBody"))
    authors = thing.get("author")
    for author in authors if isinstance(authors, list) else [authors]:
        declared.authors += _texts(author if isinstance(author, dict) else {"name": author}, "name")


def _linked_data(source: str) -> Iterator[dict[str, Any]]:
    with suppress(ValueError, RecursionError):
        data = json.loads(source, strict=False)
        things = data.get("@graph", data) if isinstance(data, dict) else data
        yield from (
            thing for thing in (things if isinstance(things, list) else [things]) if type(thing) is dict
        )


def _texts(thing: dict[str, Any], key: str) -> list[str]:
    value = thing.get(key)
    return [value] if isinstance(value, str) else []


def _tidy(text: str) -> str:
    # JSON can spell a lone surrogate.
    return " ".join(text.encode(errors="ignore").decode().split())


def letters(text: str) -> str:
    return _NO_LETTERS.sub("", text).lower()


def likely_headline(lines: list[Line], declared: Declared) -> Line | None:
    """Guess the headline before the text is known: a line that a declared title holds, or else an `h1`."""
    titles = "\n".join(declared.titles)
    spelt = letters(titles)
    shortest = 0.7 * min((len(_without_site(title)) for title in declared.titles), default=0)
    echoes = [
        line
        for line in lines
        if shortest <= len(line.text) <= _LONGEST_TITLE
        and (line.text in titles or (line.box.tag in HEADINGS[:2] and _echoes(letters(line.text), spelt)))
    ]
    headings = [line for line in echoes if line.box.tag in HEADINGS[:3]]
    firsts = [line for line in lines if line.is_headline and not line.is_link]
    # A flash may be its own title, and a line that ends in a full stop is the article.
    plain = [line for line in echoes if not line.is_link and not line.text.endswith(FULL_STOPS)]
    if headings:
        return min(headings, key=lambda line: (line.size < _HEADLINE_SIZE, line.is_link, line.box.tag))
    if plain and plain[0].size >= _HEADLINE_SIZE and all(line.size < _HEADLINE_SIZE for line in firsts):
        return plain[0]
    return max(firsts[:3], key=lambda line: line.size) if firsts else next(iter(plain), None)


def _echoes(heading: str, titles: str) -> bool:
    """Return whether a declared title holds the heading, less any badge such as 原创."""
    return bool(heading) and (heading[2:] if len(heading) > 10 else heading) in titles


def headline_over(
    text: list[Line], lines: list[Line], likely: Line | None, declared: Declared
) -> Line | None:
    """Choose the headline once the text is known. The first guess may be the name of a site or section."""
    titles = letters("\n".join(declared.titles))
    is_heading = likely and likely.box.tag in HEADINGS and likely.size > _LONGER_THAN_A_NAME
    if likely and is_heading and _echoes(letters(likely.text), titles) and not _SITE_NAME.match(likely.text):
        return likely
    start = next((line for line in text[:5] if line.text.endswith(FULL_STOPS)), text[0]).number
    opening = letters("".join(line.text for line in text[:20] if line.number >= start)[:3000])

    def merit(line: Line) -> float:
        spelt, long = letters(line.text), line.size >= _HEADLINE_SIZE
        echo = (
            0 if not (spelt and spelt in titles) else -2 if _SITE_NAME.match(line.text) else 3 if long else 1
        )
        is_heading = line.box.tag in HEADINGS or _TITLE_NAME.search(line.box.names.words) is not None
        over_byline = line.number + 1 < start and _is_byline(lines[line.number + 1])
        looks = is_heading + (line.box.tag == "h1") + long + (line is likely)
        return echo + looks + 1.5 * (share_in(spelt, opening) + over_byline - line.is_link)

    near = [
        line for line in lines[max(0, start - _NEAR) : start] if line is not likely and _may_be_headline(line)
    ]
    best = max([likely, *near] if likely else near, key=merit, default=None)
    return best if best and merit(best) >= _CONVINCING else likely


def share_in(headline: str, text: str) -> float:
    """Return the share of a headline's n-grams that the text holds."""
    step = 5 if headline.isascii() else 2
    pieces = [headline[at : at + step] for at in range(len(headline) - step + 1)]
    return sum(piece in text for piece in pieces) / max(1, len(pieces))


def _is_byline(line: Line) -> bool:
    if line.is_link or line.size > _LONGEST_CREDIT:
        return False
    return bool(find_time(line.text) or source_in([line.text]) or author_in([line.text]))


def _may_be_headline(line: Line) -> bool:
    if not 9 <= line.size <= _LONGEST_TITLE or line.text.endswith(FULL_STOPS):
        return False
    if page_pattern("controls").fullmatch(line.text) or ">" in line.text:
        return False
    return line.box.tag in HEADINGS[:2] or not _is_byline(line)


def title_of(line: Line | None, declared: Declared) -> str | None:
    stated = _without_site(declared.titles[0]) if declared.titles else ""
    if line is None:
        return stated or None
    shown, whole = letters(line.text), letters(stated)
    is_first_half = line.box.tag not in HEADINGS and shown != whole and shown in whole
    has_badge = line.size >= _HEADLINE_SIZE and shown[2:] == whole
    names_section = 2 * len(line.text) < len(stated) and line.size < _LONGER_THAN_A_NAME
    if has_badge or ((is_first_half or names_section) and not _SITE_NAME.match(stated)):
        return stated
    return line.text[:_LONGEST_TITLE]


def _without_site(title: str) -> str:
    parts = [part.strip() for part in _SITE_SUFFIX.split(title)]
    longest = max(parts, key=len)
    return parts[0] if 2 * len(parts[0]) >= len(longest) else longest


def credits_of(declared: Declared, around: list[Line], text: str) -> tuple[str | None, str | None]:
    """Return the author and the source, from the lines around the headline and the end of the text."""
    shown = [_spaced(line) for line in around if _may_be_credit(line)]
    # A label and its value often stand in boxes of their own.
    shown += [label + value for label, value in pairwise(shown) if label.endswith((":", "："))]
    if dateline := pattern("datelines").match(text):
        shown.append(dateline[0].strip())
    if byline := pattern("bylines").match(text[dateline.end() if dateline else 0 :][:100].lstrip()):
        shown.append(byline[0])
    named = [
        line.text
        for line in around
        if _BYLINE_NAME.search(line.box.names.words) and len(line.text.split()) < 5
    ]
    source = source_in(shown) or next(_names(declared.sources), None)
    # Many sites give their own name as the author's.
    outlets = "\n".join([*declared.titles[-1:], source or ""])
    stated = dict.fromkeys(name for name in _names(declared.authors[:5]) if name not in outlets)
    others = (name for name in _names(declared.meta_authors + named) if name not in outlets)
    return ", ".join(stated) or author_in(shown) or next(others, None), source


def _spaced(line: Line) -> str:
    """Return the line with a space wherever two of its fields run together, as a name and a link may."""
    fields = (
        each for each in line.fields if not (each.isascii() and page_pattern("controls").fullmatch(each))
    )
    return _tidy(_SEAM.sub(" ", "\0".join(fields)).replace("\0", "")) or line.text


def _may_be_credit(line: Line) -> bool:
    """Return whether a line is short, and is neither a sentence nor the credit of a picture."""
    in_prose = line.text.endswith(FULL_STOPS) or ("，" in line.text and not line.text.endswith(("）", ")")))
    pictured = any(box.names.caption or box.tag == "figure" for box in islice(line.box.outwards(), 3))
    return line.size <= _LONGEST_CREDIT and not (in_prose or pictured)


def _names(values: list[str]) -> Iterator[str]:
    return (name[1] for value in values if (name := _NAME.fullmatch(_tidy(unescape(value)))))


def canonical_of(declared: Declared, url: str) -> str | None:
    with suppress(ValueError):
        if declared.canonical and (link := urljoin(url, declared.canonical)).startswith(
            ("http://", "https://")
        ):
            return link
    return None
