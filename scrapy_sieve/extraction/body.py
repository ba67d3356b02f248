"""Chooses the box that holds the article, and the lines in it that belong."""

import re
from collections import defaultdict
from itertools import accumulate, pairwise
from typing import NamedTuple

from .layout import Box, Layout, Line

PUNCTUATION = re.compile(r"[，。！？；、।،]|[,.!?;](?:[\s\"”’]|$)")
_PARAGRAPHS = frozenset(["p", "li", "ul", "ol", "blockquote", "pre", "td", "tr", "tbody", "h2", "h3", "h4"])
_DECAY = 0.6  # what a box passes on to its parent, so that prose counts most where it stands together
_ASIDE_WEIGHT = 0.15
_NAMED_BONUS = 1.4
_WORTH_WIDENING = 0.3
_HEADLINE_SIZE = 15
_TEASER_SIZE = 700


class Body(NamedTuple):
    lines: list[Line]
    box: Box
    in_aside: bool
    headline_links: list[Line]
    """The page's links to other stories, outside its asides."""


def find_body(layout: Layout, title: Line | None) -> Body | None:
    """None if the page has no prose."""
    lines = layout.lines
    prose = [_prose_in(line) for line in lines]
    links = [n for n, line in enumerate(lines) if line.is_link and line.size >= _HEADLINE_SIZE]
    for number in _teasers(lines, [n for n in links if lines[n] is not title], prose, title):
        prose[number] = 0
    depths = _aside_depths(layout, title)
    values = [value * _ASIDE_WEIGHT**depth for value, depth in zip(prose, depths, strict=True)]
    core = _densest_box(layout, values)
    if core is None:
        return None
    # The article may itself lie in a box that is named like an aside. Only deeper ones are left out.
    by_depth: dict[int, float] = defaultdict(float)
    for number in range(core.first, core.end):
        by_depth[depths[number]] += values[number]
    depth = max(by_depth, key=by_depth.__getitem__)
    gains = (prose[n] - line.linked if depths[n] <= depth else 0 for n, line in enumerate(lines))
    box = _widened(core, [0, *accumulate(gains)])
    chosen = [lines[n] for n in range(box.first, box.end) if depths[n] <= depth and lines[n] is not title]
    return Body(
        [line for line in chosen if not line.is_link], box, depth > 0, [lines[n] for n in links if not depths[n]]
    )


def _prose_in(line: Line) -> float:
    if line.linked > 0.6 * line.size or line.box.tag == "h1":
        return 0
    unlinked = line.size - line.linked
    return unlinked if line.size > 200 or PUNCTUATION.search(line.text) else 0.2 * unlinked


def _teasers(lines: list[Line], links: list[int], prose: list[float], title: Line | None) -> list[int]:
    """The lines of blurbs: three or more in a row, each under a linked headline."""
    found: list[int] = []
    row: list[range] = []
    for link, following in pairwise([*links, len(lines)]):
        span = range(link + 1, following)
        sentences = [n for n in span if prose[n] > 0.5 * lines[n].size]
        if not sentences and len(span) < 3:
            continue
        holds_title = any(lines[n] is title for n in span)
        if len(sentences) <= 2 and sum(prose[n] for n in span) < _TEASER_SIZE and not holds_title:
            row.append(span)
            continue
        if len(row) >= 2 and not holds_title and sentences and prose[sentences[0]] < _TEASER_SIZE:
            row.append(range(link + 1, sentences[0] + 1))  # the last blurb runs on into the page's footer
        found += [n for blurb in row for n in blurb] if len(row) >= 3 else []
        row = []
    return found + ([n for blurb in row for n in blurb] if len(row) >= 3 else [])


def _aside_depths(layout: Layout, title: Line | None) -> list[int]:
    """For each line, how many asides lie around it."""
    box = title.box if title else None
    while box:
        # Whatever its name, a wrapper of the headline may hold the article too.
        if box.tag != "header":
            box.aside = 0
        box = box.parent
    steps = [0] * (len(layout.lines) + 1)
    for box in layout.boxes:
        if box.tag not in ("html", "body") and (box.aside > 1 or not box.named_body):
            steps[box.first] += box.aside
            steps[box.end] -= box.aside
    return list(accumulate(steps[:-1]))


def _densest_box(layout: Layout, values: list[float]) -> Box | None:
    for line, value in zip(layout.lines, values, strict=True):
        line.box.score += value
    best, best_score = None, 0.0
    for box in layout.boxes:
        if box.parent:
            whole = box.tag in _PARAGRAPHS or box.end - box.first == 1
            box.parent.score += box.score * (1 if whole else _DECAY)
        score = box.score * (_NAMED_BONUS if box.named_body else 1)
        if score > best_score:
            best, best_score = box, score
    return best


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
