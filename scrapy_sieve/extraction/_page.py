"""Extracts the article of a page, or finds that it has none."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice, takewhile
from typing import NamedTuple

from lxml import etree

from .._dates import parse_time
from ._body import Body, find_body, is_small_print
from ._layout import FULL_STOPS, Layout, Line, lay_out, page_pattern, parse
from ._metadata import (
    Declared,
    canonical_of,
    credits_of,
    headline_over,
    letters,
    likely_headline,
    read_declared,
    title_of,
)
from ._published import is_dated, place_of, published, published_ago
from ._scripts import embedded_stories, text_of

MAX_PAGE_LENGTH = 10_000_000
MAX_TAGS = 200_000
_CUT_SHORT = ("…", "...", "…]", "...]")
_FEWEST_BLURBS = 3
_MANY_LINKS = 15
_NEAR = 8  # lines
# Sizes in UTF-8 bytes.
_SHORTEST = 24
_SURELY_ARTICLE = 500
_SECTION_NAME = 22
_LONGER_THAN_A_MOTTO = 120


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


class _Reading(NamedTuple):
    layout: Layout
    headline: Line | None
    lines: list[Line]
    """Those of the article; empty if none is shown."""


def extract(html: str, url: str, crawled: float | None = None, zone: str | None = None) -> Extracted:
    """Return the article of a page. Nothing is fetched: the URL hints at its date and completes its links.

    Given `crawled`, the Unix seconds of the download, it also reads "3 hours ago", as a time in `zone`.
    """
    if len(html) > MAX_PAGE_LENGTH or html.count("<") > MAX_TAGS:
        return Extracted(problem="too_large")
    try:
        return _read_page(parse(html), url, crawled, zone)
    except (etree.LxmlError, ValueError):
        return Extracted(problem="unreadable")


def _read_page(root: etree._Element, url: str, crawled: float | None, zone: str | None) -> Extracted:
    declared = read_declared(root)
    reading = _read_layout(lay_out(root), declared)
    if _size(reading.lines) < _SURELY_ARTICLE and reading.layout.hides_text:
        # A script may be meant to reveal the article.
        revealed = _read_layout(lay_out(root, show_hidden=True), declared)
        reading = revealed if _improves(revealed, reading) else reading
    layout, headline, lines = reading
    title, text = title_of(headline, declared), _joined(lines)
    if len(text) < 2 * _SURELY_ARTICLE:  # or to draw it
        title, text = _from_scripts(root, declared, reading, title, text) or (title, text)
    if not text or _is_gone(title, text):
        return Extracted(title, problem="no_article")
    place = place_of(layout.lines, headline, lines)
    date, time = published(root, layout, place, declared, url)
    if date is None and crawled is not None:
        date, time = published_ago(place, crawled, zone)
    author, source = credits_of(declared, place.between + place.above[:2] + place.below[:6], text)
    return Extracted(title, date, text, None, time, author, source, canonical_of(declared, url))


def _improves(revealed: _Reading, shown: _Reading) -> bool:
    """Return whether hidden text should replace the shown: it is far longer, and nearer the headline."""
    if not (revealed.lines and shown.lines):
        return bool(revealed.lines)
    if _size(revealed.lines) < 3 * _size(shown.lines) or not (revealed.headline and shown.headline):
        return False
    return 0 < _gap(revealed.headline, revealed.lines) <= _NEAR < abs(_gap(shown.headline, shown.lines))


def _gap(headline: Line, text: list[Line]) -> int:
    return next((line for line in text if line.text.endswith(FULL_STOPS)), text[0]).number - headline.number


def _read_layout(layout: Layout, declared: Declared) -> _Reading:
    headline = likely_headline(layout.lines, declared)
    body = find_body(layout, headline)
    if body and body.lines:
        headline = headline_over(body.lines, layout.lines, headline, declared)
        body = body._replace(lines=[line for line in body.lines if line is not headline])
    stamped = any(map(parse_time, declared.published[:10]))
    dated = stamped or is_dated(place_of(layout.lines, headline, body.lines if body else []))
    lines = body.lines if body and _is_article(body, headline, dated, stamped) else []
    if headline and _size(lines) < _SURELY_ARTICLE:
        lines = _picture_story(layout, headline, lines, dated) or lines
    return _Reading(layout, headline, lines)


def _picture_story(layout: Layout, headline: Line, text: list[Line], dated: bool) -> list[Line]:
    """Return the captions under a headline with any short text, or else the headline itself."""
    top, text = headline.number, [line for line in text if not is_small_print(line)]
    below = list(takewhile(lambda line: not _leads_away(line), layout.lines[top + 1 :]))
    pictures = [(number, about) for number, about in layout.pictures if top < number <= top + 1 + len(below)]
    captions = [line for line in below if _is_caption(line) and not line.is_link]
    starts = [number for number, _ in pictures[:1]] + [line.number for line in captions[:1]]
    is_headline = headline.size >= _SECTION_NAME or dated or len(captions) > 1
    if not (is_headline and starts and min(starts) <= top + _NEAR):
        return []
    if not (text or captions):
        described = _descriptions(pictures, headline) or [headline]
        return [] if _are_thumbnails(layout, pictures[0][0]) else described
    # One caption beside a flash only describes its picture.
    if text and len(captions) < 2:
        return []
    return sorted({line.text: line for line in (*captions, *text)}.values(), key=lambda line: line.number)


def _are_thumbnails(layout: Layout, first: int) -> bool:
    """Whether the pictures from this line on each lead to a story, as on an index page."""
    places = sorted({number for number, _ in layout.pictures if number >= first})[:_FEWEST_BLURBS]
    leading = [any(line.linked for line in layout.lines[number : number + 3]) for number in places]
    return len(places) == _FEWEST_BLURBS and all(leading)


def _descriptions(pictures: list[tuple[int, str]], headline: Line) -> list[Line]:
    """Return the pictures' `alt` texts as lines under the headline."""
    texts = dict.fromkeys(" ".join(about.split()) for _, about in pictures)
    lines = (replace(headline, text=text, size=len(text.encode())) for text in texts if text != headline.text)
    return [line for line in lines if line.size >= _SHORTEST]


def _leads_away(line: Line) -> bool:
    return line.is_link and line.size >= _SHORTEST and not _is_caption(line)


def _is_caption(line: Line) -> bool:
    boxes = list(line.box.outwards())[:4]
    if any(box.aside and not (box.names.caption or box.tag == "figcaption") for box in boxes):
        return False
    return line.size >= _SHORTEST / 2 and any(box.names.caption or box.tag == "figure" for box in boxes)


def _from_scripts(
    root: etree._Element, declared: Declared, reading: _Reading, title: str | None, shown: str
) -> tuple[str | None, str] | None:
    """Return the title and text held as data for a script, if that text is far longer than the shown one."""
    if len(body := text_of(declared.article_body)) > 2 * len(shown):
        return title, body
    titles, opening = letters("\n".join([title or "", *declared.titles])), letters(shown)[5:25]
    stories = embedded_stories(root)
    own = [
        story
        for story in stories
        if (len(named := letters(story.title)) > 5 and named in titles)
        or (opening and opening in letters(story.text))
    ]
    # With nothing to tie it to the page, a story must be the only one: an index page carries many.
    if not own and not shown and sum(2 * len(story.text) > len(stories[0].text) for story in stories) == 1:
        is_index = sum(map(_leads_away, reading.layout.lines)) >= _MANY_LINKS
        least = 2 * _SURELY_ARTICLE if is_index else 2 * _LONGER_THAN_A_MOTTO
        own = stories[:1] if len(stories[0].text.encode()) >= least else []
    best = max(own, key=lambda story: len(story.text), default=None)
    if not best or len(best.text) <= 1.5 * len(shown):
        return None
    return title if reading.lines or not best.title else best.title, best.text


def _is_gone(title: str | None, text: str) -> bool:
    """Whether the text is only a notice that the article was deleted, or is not shown."""
    if len(text.encode()) > _SURELY_ARTICLE:
        return False
    return any(page_pattern("gone").match(line) for line in (title or "", *text.split("\n")[:2]))


def _is_article(body: Body, headline: Line | None, dated: bool, stamped: bool) -> bool:
    """Tell an article, even a flash, from the teasers, motto or footer of an index page.

    `dated` says that a date stands by the headline or in the metadata, and `stamped` that it is the latter.
    """
    lines = body.lines
    if _size(lines) < 4 * _SURELY_ARTICLE:
        lines = [line for line in lines if not is_small_print(line)]
    blurbs = {line.number for line in lines if _is_blurb(line) or line.number in body.teasers}
    size = _size(lines)
    prose = _size(line for line in lines if line.is_sentence and line.number not in blurbs)
    headed = headline is not None and headline.size >= _SECTION_NAME
    marked = any(box.names.body or box.tag == "article" for box in islice(body.box.outwards(), 2))
    if size < _SHORTEST:
        return False
    if len(blurbs) >= _FEWEST_BLURBS and _size(line for line in lines if line.number in blurbs) > 2 * prose:
        # A round-up has a headline and a date, or much to say of its own. A list of teasers has not.
        return (headed and (dated or (marked and prose > 0))) or prose >= _SURELY_ARTICLE
    prose += _size(line for line in lines if line.number in blurbs - body.teasers)
    if prose >= _SURELY_ARTICLE and not body.in_aside:
        return True
    links = body.headline_links
    if len(links) < 3 or _size(links) < prose:
        if body.in_aside:
            return headed or prose >= _SURELY_ARTICLE
        return prose > 0 or headed or marked or size >= _SURELY_ARTICLE
    if body.in_aside:
        return prose >= 4 * _SURELY_ARTICLE or (prose > 0 and headed and dated)
    opens_page = headline is not None and headed and lines[0].number <= headline.number + _NEAR // 2
    if marked or stamped or (headed and dated) or (opens_page and prose >= _LONGER_THAN_A_MOTTO):
        return headed or prose >= _SHORTEST
    if headline and not headed:  # the name of a section
        return False
    if dated and prose >= _LONGER_THAN_A_MOTTO:
        return True
    return len(links) < _MANY_LINKS and prose >= (_SHORTEST if headed else _LONGER_THAN_A_MOTTO)


def _is_blurb(line: Line) -> bool:
    return line.opens_with_headline or line.text.endswith(_CUT_SHORT)


def _size(lines: Iterable[Line]) -> int:
    return sum(line.size for line in lines)


def _joined(lines: list[Line]) -> str:
    """A line for each paragraph and for each row of a table."""
    parts = []
    row = None
    for line in lines:
        is_cell = line.box.tag in ("td", "th") and line.box.end - line.box.first == 1
        parts += ["\t" if is_cell and line.box.parent is row else "\n", line.text]
        row = line.box.parent if is_cell else None
    return "".join(parts[1:])
