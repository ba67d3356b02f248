"""Finds an article that the page carries as data, for a script to draw."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from html import unescape
from typing import Any, NamedTuple

from lxml import etree

from ._layout import lay_out, parse

_BODY_KEY = re.compile(
    r"(?i)(?:(?:article|story|post|news|full|rich|main|sub)_?)?"
    r"(?:body|content|text|html|paragraphs|blocks|sections|abstracts|captions)(?:_?(?:html|text|elements|blocks))?"
)
_OTHER_KEY = re.compile(
    r"(?i)comment|repl(?:y|ies)|relate|recommend|popular|trending|footer|consent|cookie|i18n|translation"
)
_TEXT_KEYS = (
    "text",
    "value",
    "html",
    "rendered",
    "content",
    "children",
    "blocks",
    "paragraphs",
    "data",
    "json",
    "body",
)
_INLINE_TYPES = ("text", "span", "link", "hyperlink", "a", "em", "strong", "b", "i")
_STRING = "|".join(rf"{mark}[^{mark}\\]*(?:\\.[^{mark}\\]*)*{mark}" for mark in "\"'`")
_ASSIGNED_TEXT = re.compile(
    rf"""(?:(?:[bB]ody|[cC]ontent|[hH]tml)["']?\s?[:=]\s?|[,(=]\s?(?=["'`](?:<|\\u003[cC])p\b))({_STRING})"""
)
_ASSIGNED_DATA = re.compile(r"""(?:\A|=)\s*(?=[\[{]\s*["{])|JSON\.parse\((?=")""")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))")
_MOST_VALUES = 20  # tried in one script
_MOST_STORIES = 50
_SHORTEST = 60


class Embedded(NamedTuple):
    title: str
    text: str


def embedded_stories(root: etree._Element) -> list[Embedded]:
    """Each text that may be an article, with the title that stands beside it."""
    found: list[tuple[str, str]] = []
    for element in root.iter("script", "textarea"):
        source = element.text or ""
        if element.tag == "textarea" or "template" in element.get("type", ""):
            # A template with blanks to fill in holds no article.
            if source.count("</p>") > 1 and "{{" not in source and "<%" not in source:
                found.append(("", source))
        elif len(source) >= _SHORTEST:
            with suppress(RecursionError):
                stories = [story for value in _json_values(source) for story in _stories(value)]
                found += stories or [("", _unquoted(text)) for text in _assigned_texts(source)]
    found.sort(key=lambda story: -len(story[1]))
    read = (Embedded(_plain(title), text_of(markup)) for title, markup in found[:_MOST_STORIES])
    return list(dict.fromkeys(story for story in read if story.text))


def text_of(markup: str) -> str:
    """The paragraphs of a piece of HTML or plain text; empty unless they are mostly prose."""
    if "&lt;p" in markup:
        markup = unescape(markup)
    lines = lay_out(parse(markup if "</p>" in markup else markup.replace("\n", "<br>"))).lines
    lines = [line for line in lines if not line.is_link]
    prose = sum(line.size for line in lines if line.is_sentence)
    code = sum(line.text.count("{") for line in lines)
    if 2 * prose <= sum(line.size for line in lines) or 100 * code > prose:
        return ""
    return "\n".join(line.text for line in lines)


def _plain(title: str) -> str:
    return " ".join(unescape(title[:300]).encode(errors="ignore").decode().split())


def _json_values(source: str) -> Iterator[Any]:
    decode = json.JSONDecoder(strict=False).raw_decode
    source = source.replace(":undefined", ":null")
    end = 0
    for start, _ in zip(_ASSIGNED_DATA.finditer(source), range(_MOST_VALUES), strict=False):
        if start.end() >= end:
            with suppress(ValueError):
                value, end = decode(source, start.end())
                yield decode(value)[0] if isinstance(value, str) else value


def _assigned_texts(source: str) -> list[str]:
    """Strings in a script that is not JSON. In one that is, such keys have been passed over with reason."""
    if source.lstrip().startswith(("{", "[")):
        return []
    return [text for text in _ASSIGNED_TEXT.findall(source) if len(text) >= _SHORTEST]


def _stories(value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, list):
        for entry in value:
            yield from _stories(entry)
    elif isinstance(value, dict):
        title = value.get("headline") or value.get("title")
        for key, entry in value.items():
            if (
                _BODY_KEY.fullmatch(key)
                and not _has_title(entry)
                and len(markup := _markup(entry)) >= _SHORTEST
            ):
                yield _markup(title), markup
            elif isinstance(entry, str) and entry.count("</p>") > 1 and not _OTHER_KEY.search(key):
                yield _markup(title), entry
            elif not _OTHER_KEY.search(key):
                yield from _stories(entry)


def _has_title(value: Any) -> bool:
    """Under a key such as `content` may lie a whole story, or a list of them."""
    first = value[0] if isinstance(value, list) and value else value
    return isinstance(first, dict) and bool(first.get("title") or first.get("headline"))


def _markup(value: Any) -> str:
    """A text, or the blocks of a rich-text editor, as one string."""
    if isinstance(value, list):
        return "".join(_markup(entry) + ("" if _is_inline(entry) else "<br>") for entry in value)
    if isinstance(value, dict):
        return next(filter(None, (_markup(value.get(key)) for key in _TEXT_KEYS)), "")
    return value if isinstance(value, str) else ""


def _is_inline(node: Any) -> bool:
    if not isinstance(node, dict):
        return False
    kind = node.get("nodeType") or node.get("_type") or node.get("type")
    text = node.get("text") or node.get("value") or node.get("content")
    # Some editors call a whole paragraph "text".
    return kind in _INLINE_TYPES and not (isinstance(text, str) and text.endswith((".", "。", "”", '"', "?")))


def _unquoted(literal: str) -> str:
    def character(escape: re.Match[str]) -> str:
        if code := escape[1] or escape[2]:
            return chr(int(code, 16))
        return {"n": "\n", "t": " ", "r": ""}.get(escape[3], escape[3])

    return _ESCAPE.sub(character, literal[1:-1])
