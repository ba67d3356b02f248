"""From HTML to an article, or to the reason that there is none."""

import re

from lxml import etree

from . import Extracted
from .body import PUNCTUATION, Body, find_body
from .layout import Line, lay_out
from .metadata import date_of, read_declared, title_line, title_of

_MAX_TAGS = 200_000
# The parser compares each attribute of a tag with all before it.
_ATTRIBUTE_FLOOD = re.compile(rb"""<[a-zA-Z][^\s<>]{0,40}(?:\s+[^\s<>="']+(?:=(?:"[^"<]*"|'[^'<]*'|[^\s<>"']*))?){1000}""")
# Browsers read on after these, and real pages depend on it.
_EARLY_END = re.compile(rb"</(?:body|html)\s*>", re.IGNORECASE)
# Sizes in UTF-8 bytes.
_SHORTEST = 24
_SURELY_ARTICLE = 500
_SECTION_NAME = 22


def read_page(html: str, url: str) -> Extracted:
    source = _EARLY_END.sub(b"", html.encode(errors="ignore").replace(b"\0", b""))
    if source.count(b"<") > _MAX_TAGS or _ATTRIBUTE_FLOOD.search(source):
        return Extracted(problem="too_large")
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(source, parser) if source.strip() else None
    if root is None:
        return Extracted(problem="no_article")
    if parser.error_log.filter_from_fatals():
        root = _flattened(source, parser)
    declared = read_declared(root)
    layout = lay_out(root)
    headline = title_line(layout.lines, declared)
    body = find_body(layout, headline)
    text = _joined(body.lines) if body and _is_article(body, headline, bool(declared.dates)) else ""
    if len(text) < _SURELY_ARTICLE and len(declared.article_body) > 2 * len(text):
        text = _from_fragment(declared.article_body, parser)  # the page is drawn by a script
    title = title_of(headline, declared)
    if not text:
        return Extracted(title, problem="no_article")
    start = body.box.first if body else 0
    top = next((number for number, line in enumerate(layout.lines) if line is headline), start)
    near_title = layout.lines[top + 1 : top + 8] + layout.lines[max(0, start - 5) : start + 2]
    return Extracted(title, date_of(root, declared, near_title, url), text)


def _flattened(source: bytes, parser: etree.HTMLParser) -> etree._Element:
    """The parser gives up at a depth of some thousands. Paragraphs and links alone never nest so deep."""
    kept = rb"(?:p|h[1-6]|a|script|style|title|meta|time)\b"
    inline = re.sub(rb"(?i)</?(?:span|font|b|i|u|em|strong)\b[^<>]*>", b"", source)
    flat = re.sub(rb"(?i)</?(?!%s)[a-z][^<>]*>" % kept, b"<br>", inline)
    return etree.fromstring(b"<html>" + flat, parser)


def _from_fragment(fragment: str, parser: etree.HTMLParser) -> str:
    root = etree.fromstring(f"<div>{fragment}".replace("\n", "<br>").encode(), parser)
    return _joined(lay_out(root).lines)


def _is_article(body: Body, headline: Line | None, dated: bool) -> bool:
    """A short text can be a news flash, but also the motto or the footer of an index page."""
    size = sum(line.size for line in body.lines)
    sentences = sum(line.size for line in body.lines if PUNCTUATION.search(line.text))
    among_links = len(body.headline_links) >= 3 and sum(line.size for line in body.headline_links) > sentences
    if sentences >= _SURELY_ARTICLE:
        return True
    if size < _SHORTEST or (body.in_aside and (among_links or not headline)):
        return False
    if not among_links:
        return sentences > 0 or headline is not None or size >= _SURELY_ARTICLE
    headed = headline is not None and headline.size >= _SECTION_NAME
    return sentences >= _SHORTEST and (dated or headed or _is_marked_as_article(body))


def _is_marked_as_article(body: Body) -> bool:
    return any(box and (box.named_body or box.tag == "article") for box in (body.box, body.box.parent))


def _joined(lines: list[Line]) -> str:
    """A line for each paragraph and for each row of a table."""
    parts = []
    row = None
    for line in lines:
        is_cell = line.box.tag in ("td", "th") and line.box.end - line.box.first == 1
        parts += ["\t" if is_cell and line.box.parent is row else "\n", line.text]
        row = line.box.parent if is_cell else None
    return "".join(parts[1:])
