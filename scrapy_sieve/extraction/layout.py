"""Flattens a page into its lines of text and the boxes that hold them."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from lxml import etree

from ..text.wordlists import packaged_lines, packaged_pattern

_UNSEEN, _BOXES, _ASIDES = (frozenset(line.split()) for line in packaged_lines(__file__, "tags.txt"))
_ASIDE_NAME = packaged_pattern(__file__, "aside-names.txt")
_BODY_NAME = packaged_pattern(__file__, "body-names.txt")
_LONGEST_LINK = 700  # in bytes; a longer one is a link that was never closed
_SHORTEST_HEADLINE = 20
_PUNCTUATION = re.compile(r"[，。！？；、।،]|[,.!?;](?:[\s\"”’]|$)")
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
# Readers' comments are prose too, and can be far longer than the article.
_COMMENTS = re.compile(r"comment(?!ary)|disqus|\brepl(?:y|ies)|pinglun|\bcmt")
# "tag-social" and "has-comments" describe a box; they do not say what it is.
_DESCRIPTIVE_NAME = re.compile(r"(?<!\S)(?:tag|category|topic)-\S+|\b(?:has|with|no)-\S+")
_NAME_BORDER = re.compile(r"(?<=[a-z])(?=[A-Z])|[_\d]+")


@dataclass(slots=True)
class Box:
    """A block element. It holds lines `first` to `end` of the page."""

    tag: str
    parent: "Box | None"
    first: int
    aside: int = 0
    """How surely its tag or its name says that it is not the article: 0, 1 or 2."""
    named_body: bool = False
    end: int = 0
    score: float = 0.0


@dataclass(slots=True)
class Line:
    text: str
    size: int
    """In UTF-8 bytes, which weigh Chinese and English about fairly."""
    linked: int
    box: Box
    opens_with_headline: bool

    @property
    def is_sentence(self) -> bool:
        return _PUNCTUATION.search(self.text) is not None

    @property
    def is_link(self) -> bool:
        """A link, perhaps with a date or a label beside it."""
        return self.linked > 0.6 * self.size and (self.linked > 0.8 * self.size or not self.is_sentence)

    @property
    def is_headline(self) -> bool:
        """An `h1` that was never closed holds the whole article."""
        return self.box.tag == "h1" and self.size < 400 and self.box.end - self.box.first <= 2


@dataclass(slots=True)
class Layout:
    lines: list[Line] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    """Those that hold text, each after all the boxes inside it."""


def lay_out(root: etree._Element, show_hidden: bool = False) -> Layout:
    layout = Layout()
    lines = layout.lines
    box = Box("page", None, 0)
    parts: list[str] = []
    linked: list[str] = []
    links = preformatted = 0

    def end_line() -> None:
        raw = "".join(parts)
        if text := raw.strip() if preformatted else " ".join(raw.split()):
            in_links = len(" ".join("".join(linked).split()).encode()) if linked else 0
            in_links *= in_links < _LONGEST_LINK
            opens = in_links >= _SHORTEST_HEADLINE and text.startswith(linked[0].strip())
            lines.append(Line(text, len(text.encode()), in_links, box, opens))
        parts.clear()
        linked.clear()

    opened: list[str] = []  # for each open element, its tag if its end matters
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if event == "start":
            tag, text = element.tag, element.text
            if tag in _UNSEEN or (not show_hidden and _is_hidden(element)):
                walk.skip_subtree()
                tag, text = "", None
            elif tag in _BOXES:
                if parts:
                    end_line()
                aside, named_body = _read_names(f"{element.get('class', '')} {element.get('id', '')}")
                named_body = named_body or element.get("itemprop") == "articleBody"
                box = Box(tag, box, len(lines), aside or int(tag in _ASIDES), named_body)
                preformatted += tag == "pre"
            elif tag == "br":
                end_line()
            elif tag == "a" and element.get("href") is not None:
                links += 1
            else:
                tag = ""
            opened.append(tag)
        else:
            tag, text = opened.pop(), element.tail
            if tag == "a":
                links -= 1
            elif tag in _BOXES:
                if parts:
                    end_line()
                preformatted -= tag == "pre"
                box.end = len(lines)
                if box.end > box.first:
                    layout.boxes.append(box)
                box = box.parent or box
        if text and (parts or not text.isspace()):
            parts.append(text)
            if links:
                linked.append(text)
    return layout


def _is_hidden(element: etree._Element) -> bool:
    style = element.get("style")
    return style is not None and _HIDDEN.search(style) is not None


@lru_cache(maxsize=4096)
def _read_names(names: str) -> tuple[int, bool]:
    """Whether an element's class and id mark it as an aside, and as the article's body."""
    words = _NAME_BORDER.sub("-", _DESCRIPTIVE_NAME.sub("", names[:300])).lower()
    aside = 2 if _COMMENTS.search(words) else int(_ASIDE_NAME.search(words) is not None)
    return aside, _BODY_NAME.search(words) is not None
