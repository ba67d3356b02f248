"""Parses a page, however broken, and flattens it into its lines of text and the boxes that hold them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from lxml import etree

from .._text.wordlists import packaged_lines, packaged_pattern

_UNSEEN, _HIDING, _BOXES, _ASIDES = (frozenset(line.split()) for line in packaged_lines(__file__, "tags.txt"))
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
FULL_STOPS = ("。", ".")
_LONGEST_LINK = 700  # in bytes; a longer one is a link that was never closed
_SHORTEST_HEADLINE = 20
_DEEPEST = 60
_SMALLEST_PICTURE = 200  # in pixels
_PUNCTUATION = re.compile(r"[，。！？；、।،]|[,.!?;](?:[\s\"”’]|$)")
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_OTHER_PROSE = re.compile(
    r"comment(?!ary)|disqus|\brepl(?:y|ies)|pinglun|liuyan|\bcmt|next-?(?:story|article)|preload"
)
_CAPTIONS = re.compile(r"caption|\bgallery")
_ICON = re.compile(r"logo|icon|avatar|qr-?code|ewm|\.gif|\.svg")
# "tag-social" and "has-comments" describe a box; they do not say what it is.
_DESCRIPTIVE_NAME = re.compile(r"(?<!\S)(?:tag|category|topic)-\S+|\b(?:has|with|no)-\S+")
_NAME_BORDER = re.compile(r"(?<=[a-z])(?=[A-Z])|[_\d]+")
# The parser's time grows with the square of the number of attributes on a tag.
_ATTRIBUTE_FLOOD = re.compile(
    rb"""(<[a-zA-Z]\w{0,20})(?=[^<]{400})(?:[\s/]+[^\s<>="'/]+(?:=(?:"[^"<]*"|'[^'<]*'|[^\s<>"']+))?){200,}"""
)
# Browsers read on after these, and real pages depend on it.
_EARLY_END = re.compile(rb"</(?:body|html|BODY|HTML)>")
_INLINE_TAG = re.compile(rb"(?i)</?(?:span|font|b|i|u|em|strong)\b[^<>]*>")
_NESTING_TAG = re.compile(rb"(?i)</?(?!(?:p|h1|a|script|style|title|meta)\b)[a-z][^<>]*>")


def page_pattern(name: str) -> re.Pattern[str]:
    return packaged_pattern(__file__, f"{name}.txt")


class Names(NamedTuple):
    """What an element's class and id say of it."""

    words: str = ""
    aside: int = 0
    body: bool = False
    caption: bool = False
    doubtful: bool = False
    """Named like an aside, but in a way that parts of articles are too."""


_NAMELESS = Names()


@dataclass(slots=True, eq=False)
class Box:
    """A block element. It holds lines `first` to `end` of the page."""

    tag: str
    parent: "Box | None"
    first: int
    names: Names = _NAMELESS
    aside: int = 0
    """How surely it is not the article: 0, 1 or 2."""
    end: int = 0
    score: float = 0.0

    def holds(self, number: int) -> bool:
        return self.first <= number < self.end

    def outwards(self) -> Iterator["Box"]:
        """Itself and the nearer boxes around it."""
        box: Box | None = self
        for _ in range(_DEEPEST):
            if box is None or box.tag == "page":
                return
            yield box
            box = box.parent


@dataclass(slots=True)
class Line:
    number: int
    text: str
    size: int
    """In UTF-8 bytes, which weigh Chinese and English about fairly."""
    linked: int
    box: Box
    opens_with_headline: bool
    is_sentence: bool
    is_link: bool
    """A link, perhaps with a date or a label beside it."""
    fields: tuple[str, ...] = ()
    """The text in pieces, if links or other inline elements part it."""

    @property
    def is_headline(self) -> bool:
        """An `h1` that was never closed holds the whole article."""
        return self.box.tag == "h1" and self.size < 400 and self.box.end - self.box.first <= 2


@dataclass(slots=True)
class Layout:
    lines: list[Line] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    """Those that hold text, each after all the boxes inside it."""
    times: list[tuple[int, str]] = field(default_factory=list)
    """The value of each `time` or `abbr` element, with the number of its line."""
    pictures: list[tuple[int, str]] = field(default_factory=list)
    """The description of each picture that is no link or icon, with the number of the line after it."""
    hides_text: bool = False


def parse(html: str) -> etree._Element:
    source = html.encode(errors="ignore").replace(b"\0", b"")
    source = _ATTRIBUTE_FLOOD.sub(rb"\1", _EARLY_END.sub(b"", source))
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(source + b"<br>", parser)
    if parser.error_log.filter_from_fatals():
        # The parser gives up at a depth of some thousands. Paragraphs and links alone never nest so deep.
        root = etree.fromstring(_NESTING_TAG.sub(b"<br>", _INLINE_TAG.sub(b"", source)) + b"<br>", parser)
    return etree.Element("html") if root is None else root


def lay_out(root: etree._Element, show_hidden: bool = False) -> Layout:
    layout = Layout()
    lines = layout.lines
    box = Box("page", None, 0)
    parts: list[str] = []
    linked: list[str] = []
    seams: list[int] = []  # places in `parts`
    links = preformatted = 0

    def end_line() -> None:
        raw = "".join(parts)
        if text := raw.strip() if preformatted else " ".join(raw.split()):
            in_links = len(" ".join("".join(linked).split()).encode()) if linked else 0
            in_links *= in_links < _LONGEST_LINK
            opens = in_links >= _SHORTEST_HEADLINE and text.startswith(linked[0].strip())
            size, sentence = len(text.encode()), _PUNCTUATION.search(text) is not None
            link = in_links > (0.8 if sentence else 0.6) * size
            fields = tuple("".join(parts[a:b]) for a, b in pairwise([0, *seams, len(parts)])) if seams else ()
            lines.append(Line(len(lines), text, size, in_links, box, opens, sentence, link, fields))
        parts.clear()
        seams.clear()
        linked.clear()

    opened: list[str] = []  # for each open element, its tag if its end matters
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if event == "start":
            tag, text = element.tag, element.text
            # A word processor's styled spans can start in mid-word.
            if parts and (
                tag == "a" or (tag == "span" and not (element.get("style") or element.get("lang")))
            ):
                seams.append(len(parts))
            if tag in _UNSEEN or (not show_hidden and (tag in _HIDING or _is_hidden(element, parts, lines))):
                walk.skip_subtree()
                layout.hides_text |= tag not in _UNSEEN
                tag, text = "", None
            elif tag in _BOXES:
                if parts:
                    end_line()
                box = Box(tag, box, len(lines))
                preformatted += tag == "pre"
            elif tag == "br":
                end_line()
            elif tag == "a" and element.get("href") is not None:
                links += 1
            else:
                if tag in ("time", "abbr"):
                    layout.times.append((len(lines), element.get("datetime") or element.get("title", "")))
                elif tag == "img" and not links and not _is_icon(element):
                    layout.pictures.append((len(lines), element.get("alt", "")))
                tag = ""
            opened.append(tag)
        else:
            tag, text = opened.pop(), element.tail
            if tag == "a":
                links -= 1
                if text:
                    seams.append(len(parts))
            elif tag in _BOXES:
                if parts:
                    end_line()
                preformatted -= tag == "pre"
                box.end = len(lines)
                if box.end > box.first:
                    box.names = _names_of(element)
                    box.aside = box.names.aside or int(tag in _ASIDES)
                    layout.boxes.append(box)
                box = box.parent or box
        if text and (parts or not text.isspace()):
            parts.append(text)
            if links:
                linked.append(text)
    return layout


def _is_hidden(element: etree._Element, pending: list[str], above: list[Line]) -> bool:
    """The rest of an article, which a click on "read more" reveals, is not taken for hidden."""
    style = element.get("style")
    if style is None or not _HIDDEN.search(style):
        return False
    if page_pattern("rest-names").search(_names_of(element).words):
        return False
    before = "".join(pending[-3:]).strip() or (above[-1].text if above else "")
    return not page_pattern("read-more").fullmatch(before)


def _is_icon(image: etree._Element) -> bool:
    width = image.get("width", "")[:5]
    small = width.isdecimal() and int(width) < _SMALLEST_PICTURE
    return small or _ICON.search(f"{image.get('src', '')[:300]} {image.get('class', '')}") is not None


def _names_of(element: etree._Element) -> Names:
    itemprop = " article-body" if element.get("itemprop") == "articleBody" else ""
    return _read_names(f"{element.get('class', '')} {element.get('id', '')}{itemprop}")


@lru_cache(maxsize=4096)
def _read_names(names: str) -> Names:
    each = [_read_name(name) for name in names[:300].split()]
    if len(each) < 2:
        return each[0] if each else _NAMELESS
    words, aside, body, caption, doubtful = zip(*each, strict=True)
    if any(body) and max(aside) < 2:
        return Names(" ".join(words), 0, True)
    return Names(" ".join(words), max(aside), False, any(caption), any(doubtful))


@lru_cache(maxsize=8192)
def _read_name(name: str) -> Names:
    words = _NAME_BORDER.sub("-", _DESCRIPTIVE_NAME.sub("", name)).lower()
    # Readers' comments and the next story are prose too, and can be far longer than the article.
    if _OTHER_PROSE.search(words):
        return Names(words, 2)
    if page_pattern("body-names").search(words):
        return Names(words, 0, True)
    caption = _CAPTIONS.search(words) is not None
    if caption or page_pattern("aside-names").search(words):
        return Names(words, 1, False, caption, page_pattern("rest-names").search(words) is not None)
    return Names(words)
