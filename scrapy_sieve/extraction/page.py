"""From a page's tree to its article, or to the finding that it has none."""

from lxml import etree

from . import Extracted
from .body import Body, find_body, is_small_print
from .layout import Layout, Line, lay_out
from .metadata import Declared, date_of, read_declared, title_line, title_of
from .parsing import parse

_MANY_LINKS = 15
# Sizes in UTF-8 bytes.
_SHORTEST = 24
_SURELY_ARTICLE = 500
_SECTION_NAME = 22
_LONGER_THAN_A_MOTTO = 120


def read_page(root: etree._Element, url: str) -> Extracted:
    declared = read_declared(root)
    found = _read_layout(lay_out(root), declared, url)
    if found.text is None:  # a script may be meant to reveal the article
        found = _read_layout(lay_out(root, show_hidden=True), declared, url)
    length = len(found.text or "")
    if length < _SURELY_ARTICLE and len(declared.article_body) > 2 * length:  # or to draw it
        lines = lay_out(parse(declared.article_body.replace("\n", "<br>"))).lines
        found = found._replace(text=_joined(lines) or found.text)
    return found if found.text else Extracted(found.title, problem="no_article")


def _read_layout(layout: Layout, declared: Declared, url: str) -> Extracted:
    lines = layout.lines
    headline = title_line(lines, declared)
    body = find_body(layout, headline)
    start = body.box.first if body else 0
    top = next((number for number, line in enumerate(lines) if line is headline), start)
    date = date_of(declared, lines[top + 1 : top + 8] + lines[max(0, start - 5) : start + 2], url)
    text = (
        _joined(body.lines)
        if body and _is_article(body, headline, date is not None, bool(declared.dates))
        else None
    )
    return Extracted(title_of(headline, declared), date, text)


def _is_article(body: Body, headline: Line | None, dated: bool, stamped: bool) -> bool:
    """A short text can be a news flash, but also the motto or the footer of an index page.

    `dated` says that a date stands anywhere on the page, and `stamped` that its metadata gives one.
    """
    headed = headline is not None and headline.size >= _SECTION_NAME
    marked = any(box and (box.named_body or box.tag == "article") for box in (body.box, body.box.parent))
    lines = body.lines
    if sum(line.opens_with_headline for line in lines) >= max(3, 0.7 * len(lines)):
        return headed and dated  # a round-up has both; a list of headlines with their blurbs has not
    if sum(line.size for line in lines) < 4 * _SURELY_ARTICLE:
        lines = [line for line in lines if not is_small_print(line)]
    size = sum(line.size for line in lines)
    prose = sum(line.size for line in lines if line.is_sentence)
    if size < _SHORTEST:
        return False
    if prose >= _SURELY_ARTICLE and not body.in_aside:
        return True
    links = body.headline_links
    if len(links) < 3 or sum(line.size for line in links) < prose:
        if body.in_aside:
            return headed or prose >= _SURELY_ARTICLE
        return prose > 0 or headed or marked or size >= _SURELY_ARTICLE
    if body.in_aside:
        return prose >= 4 * _SURELY_ARTICLE or (prose > 0 and headed and dated)
    if marked or stamped or (headed and dated):
        return headed or prose >= _SHORTEST
    if headline and not headed:  # the name of a section
        return False
    return len(links) < _MANY_LINKS and prose >= (_SHORTEST if headed else _LONGER_THAN_A_MOTTO)


def _joined(lines: list[Line]) -> str:
    """A line for each paragraph and for each row of a table."""
    parts = []
    row = None
    for line in lines:
        is_cell = line.box.tag in ("td", "th") and line.box.end - line.box.first == 1
        parts += ["\t" if is_cell and line.box.parent is row else "\n", line.text]
        row = line.box.parent if is_cell else None
    return "".join(parts[1:])
