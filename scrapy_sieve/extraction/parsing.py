"""Parses HTML into a tree, whatever its depth and whatever is wrong with it."""

import re

from lxml import etree

# The parser's time grows with the square of the number of attributes on a tag.
_ATTRIBUTE_FLOOD = re.compile(
    rb"""(<[a-zA-Z]\w{0,20})(?=[^<]{400})(?:[\s/]+[^\s<>="'/]+(?:=(?:"[^"<]*"|'[^'<]*'|[^\s<>"']+))?){200,}"""
)
# Browsers read on after these, and real pages depend on it.
_EARLY_END = re.compile(rb"</(?:body|html|BODY|HTML)>")
_INLINE_TAG = re.compile(rb"(?i)</?(?:span|font|b|i|u|em|strong)\b[^<>]*>")
_NESTING_TAG = re.compile(rb"(?i)</?(?!(?:p|h1|a|script|style|title|meta)\b)[a-z][^<>]*>")


def parse(html: str) -> etree._Element:
    source = html.encode(errors="ignore").replace(b"\0", b"")
    source = _ATTRIBUTE_FLOOD.sub(rb"\1", _EARLY_END.sub(b"", source))
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(source + b"<br>", parser)
    if parser.error_log.filter_from_fatals():
        # The parser gives up at a depth of some thousands. Paragraphs and links alone never nest so deep.
        root = etree.fromstring(_NESTING_TAG.sub(b"<br>", _INLINE_TAG.sub(b"", source)) + b"<br>", parser)
    return etree.Element("html") if root is None else root
