"""Chooses the box that holds the article, and the lines in it that belong."""

from collections import Counter, defaultdict
from itertools import accumulate, pairwise
from typing import NamedTuple

from .._text.bylines import pattern
from ._asides import find_asides
from ._layout import FULL_STOPS, Box, Layout, Line, page_pattern
from ._published import date_lines

_SUBHEADINGS = ("h2", "h3", "h4")
_PARAGRAPHS = frozenset(["p", "li", "ul", "ol", "blockquote", "pre", "td", "tr", "tbody", *_SUBHEADINGS])
_ASIDE_WEIGHT = 0.15
_SMALL_PRINT_WEIGHT = 0.05
_NAMED_BONUS = 1.4
_WORTH_WIDENING = 0.3
_PAST_A_LINK = 0.94
_FARTHEST = 0.25
# Sizes in UTF-8 bytes.
_AMPLE_PROSE = 4000
_HEADLINE_SIZE = 15
_BYLINE_SIZE = 40
_LEAD_SIZE = 150
_TEASER_SIZE = 700
_LONGEST_CONTROL = 160


class Body(NamedTuple):
    lines: list[Line]
    box: Box
    in_aside: bool
    headline_links: list[Line]
    """The page's links to other stories, outside its asides."""
    teasers: set[int]
    """The numbers of the lines that are blurbs of those stories."""


def find_body(layout: Layout, title: Line | None) -> Body | None:
    """None if the page has no prose."""
    lines = layout.lines
    prose = [_prose_in(line) for line in lines]
    links = [n for n, line in enumerate(lines) if _is_headline_link(line) and line is not title]
    depths, cards = find_asides(layout, title)
    teasers = {*cards, *_teasers(lines, links, prose, title)}
    for number in teasers:
        prose[number] = 0
    nearness = _nearness(lines, title, depths)
    values = [value and value * nearness[n] * _ASIDE_WEIGHT ** depths[n] for n, value in enumerate(prose)]
    # Small print is sought only where it could outweigh the article, since the search is slow.
    if sum(values) < _AMPLE_PROSE:
        for number, line in enumerate(lines):
            if prose[number] and is_small_print(line):
                values[number] *= _SMALL_PRINT_WEIGHT
                prose[number] *= _SMALL_PRINT_WEIGHT
    core = _densest_box(layout, values)
    if core is None:
        return None
    # The article may itself lie in a box that is named like an aside. Only deeper ones are left out.
    by_depth: dict[int, float] = defaultdict(float)
    for number in range(core.first, core.end):
        by_depth[depths[number]] += values[number]
    depth = max(by_depth, key=by_depth.__getitem__)
    # Widening must not fetch back what lies far from the headline.
    near = max(nearness[core.first : core.end])
    gains = (
        prose[n] * min(1, nearness[n] / near) - line.linked if depths[n] <= depth else 0
        for n, line in enumerate(lines)
    )
    box = _widened(core, [0, *accumulate(gains)])
    leads = [line for line in lines[title.number + 1 : box.first] if _is_lead(line, box)] if title else []
    chosen = [
        line
        for line in (*leads, *lines[box.first : box.end])
        if depths[line.number] <= depth and line is not title and not _is_footer(line, core)
    ]
    others = [lines[n] for n in links if not depths[n] or n in cards]
    return Body(_trimmed(_without_link_lists(chosen), title), box, depth > 0, others, teasers)


def _is_footer(line: Line, core: Box) -> bool:
    return not core.holds(line.number) and line.box.tag != "p" and is_small_print(line)


def _is_lead(line: Line, box: Box) -> bool:
    """A first paragraph that is set apart, just outside the box of the others."""
    beside = line.box.tag == "p" and line.box.parent is box.parent
    return beside and line.size >= _LEAD_SIZE and line.text.endswith(FULL_STOPS) and not is_small_print(line)


def _trimmed(lines: list[Line], title: Line | None) -> list[Line]:
    """Without the page's controls, what stands above the text, and the site's notices below it."""
    lines = [line for line in lines if line.size > _LONGEST_CONTROL or not _is_control(line)]
    if title and not any(line.text.endswith(FULL_STOPS) for line in lines if line.number < title.number):
        below = [line for line in lines if line.number > title.number]
        lines = below if 2 * len(below) > len(lines) else lines
    opening = next((n for n, line in enumerate(lines[:8]) if line.text.endswith(FULL_STOPS)), 3)
    unwanted = date_lines(lines[: opening + 1])
    unwanted |= {line.number for line in lines[1:][-6:] if pattern("platform-notices").match(line.text)}
    return [line for line in lines if line.number not in unwanted] or lines


def _is_control(line: Line) -> bool:
    if line.box.tag in ("td", "th", "pre") and line.size < _HEADLINE_SIZE:
        return False
    return any(page_pattern(name).fullmatch(line.text) for name in ("controls", "read-more"))


def _prose_in(line: Line) -> float:
    if line.linked > 0.6 * line.size or line.is_headline:
        return 0
    unlinked = line.size - line.linked
    if line.is_sentence:
        return unlinked
    return unlinked * (0.5 if line.box.tag == "p" or line.size > 200 else 0.2)


def _is_headline_link(line: Line) -> bool:
    return line.is_link and (line.size >= _HEADLINE_SIZE or line.box.tag in _SUBHEADINGS)


def _without_link_lists(lines: list[Line]) -> list[Line]:
    """A link on a line of its own stays if it spells out an address, or is a subheading over prose."""
    return [
        line
        for line, following in zip(lines, [*lines[1:], None], strict=False)
        if not line.is_link
        or line.text.startswith(("http://", "https://"))
        or (line.box.tag in _SUBHEADINGS and following and not following.is_link and following.is_sentence)
    ]


def is_small_print(line: Line) -> bool:
    return line.size < _TEASER_SIZE and bool(
        pattern("small-print").search(line.text) or pattern("platform-notices").match(line.text)
    )


def _nearness(lines: list[Line], title: Line | None, depths: list[int]) -> list[float]:
    """An article follows its headline: each list of links on the way makes a line less likely to be it."""
    if title is None:
        return [1.0] * len(lines)
    weights, weight, below = [], _FARTHEST, False
    for line, depth in zip(lines, depths, strict=True):
        if line is title:
            weight, below = 1.0, True
        elif below and line.is_link and not depth:
            weight = max(_FARTHEST, weight * _PAST_A_LINK)
        weights.append(weight)
    return weights


def _teasers(lines: list[Line], links: list[int], prose: list[float], title: Line | None) -> list[int]:
    """The lines of blurbs: three or more, each under a linked headline, and all laid out alike."""
    alike: dict[tuple[object, ...], list[int]] = defaultdict(list)
    crowded: Counter[tuple[object, ...]] = Counter()
    for link, following in pairwise([*links, len(lines)]):
        sentences = [
            n for n in range(link + 1, following) if prose[n] > max(0.5 * lines[n].size, _BYLINE_SIZE)
        ]
        if not sentences or sentences[0] > link + 3 or any(line is title for line in lines[link : link + 4]):
            continue
        look = (_path(lines[link].box), _path(lines[sentences[0]].box))
        if prose[sentences[0]] < _TEASER_SIZE:
            alike[look].append(sentences[0])
        crowded[look] += len(sentences) > 1
    # Only the last blurb runs on, into the footer. Links among an article's paragraphs have more after them.
    return [n for look, blurbs in alike.items() if len(blurbs) >= 3 and crowded[look] <= 1 for n in blurbs]


def _path(box: Box) -> tuple[str, ...]:
    parent = box.parent or box
    return box.tag, parent.tag, (parent.parent or parent).tag


def _densest_box(layout: Layout, values: list[float]) -> Box | None:
    for line, value in zip(layout.lines, values, strict=True):
        line.box.score += value
    best, best_score = None, 0.0
    for box in layout.boxes:
        if box.parent:
            box.parent.score += box.score * _share_passed_on(box)
        score = box.score * (_NAMED_BONUS if box.names.body else 1)
        if score > best_score:
            best, best_score = box, score
    return best


def _share_passed_on(box: Box) -> float:
    """Less than all, so that prose counts most where it stands together."""
    if box.tag in _PARAGRAPHS:
        return 1.0
    serves_as_paragraph = box.end - box.first == 1 and box.tag != "article" and not box.names.body
    return 0.8 if serves_as_paragraph else 0.6


def _widened(box: Box, sums: list[float]) -> Box:
    """An article split over several boxes is held by an ancestor that adds much prose and few links."""
    outer = box.parent
    while outer and outer.parent and box.tag != "article":
        held = sums[box.end] - sums[box.first]
        if sums[outer.end] - sums[outer.first] - held > _WORTH_WIDENING * abs(held):
            box = outer
        if outer.tag in ("article", "main"):
            break
        outer = outer.parent
    return box
