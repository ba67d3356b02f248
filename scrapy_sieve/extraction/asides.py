"""Marks what lies beside the article: menus, comments, lists of teasers and other stories."""

import re
from collections import defaultdict
from itertools import accumulate, islice
from typing import NamedTuple

from .layout import FULL_STOPS, HEADINGS, Box, Layout, Line, page_pattern
from .metadata import letters, share_in

_STORY_NAME = re.compile(r"story|article|post|news|entry")
_BARE_HEADING = re.compile(r"(?i)\W?(?:comments|related|recommended|trending|popular|评论|評論|留言|推荐)\W?")
_REPLY = re.compile(r"(?:^|[\s\d|·)）前])(?:回[复覆]|Reply)(?:$|[\s\d|·(（])")
_FEWEST_CARDS = 3
_MOST_CARD_LINES = 12
_LONGEST_SECTION = 200  # lines
_SAME_SUBJECT = 0.1  # of a headline
# Sizes in UTF-8 bytes.
_LONGEST_HEADING = 60
_SHORTEST_HEADLINE = 20
_SHORTEST_STORY = 60
_LONGEST_BLURB = 700
_AMPLE_STORY = 600


class Asides(NamedTuple):
    depths: list[int]
    """For each line, how many asides lie around it."""
    teasers: set[int]
    """The lines that only advertise another page."""


def find_asides(layout: Layout, title: Line | None) -> Asides:
    page = _Surroundings(layout, title)
    for box in title.box.outwards() if title else ():
        # Whatever its name, a wrapper of the headline may hold the article too.
        if box.tag != "header":
            box.aside = 0
    for box in layout.boxes:
        if box.aside and (box.names.body or page.is_misnamed(box)):
            box.aside = 0
    cards = page.cards()
    spans = [(box.first, box.end, box.aside) for box in layout.boxes if box.tag not in ("html", "body")]
    spans += [(box.first, box.end, 1) for box in cards]
    spans += [
        (first, end, 2) for first, end in (*page.labelled_sections(), *page.comments(), *page.other_stories())
    ]
    steps = [0] * (len(layout.lines) + 1)
    for first, end, weight in spans:
        steps[first] += weight
        steps[end] -= weight
    teasers = {number for box in cards for number in range(box.first, box.end)}
    return Asides(list(accumulate(steps[:-1])), teasers)


class _Surroundings:
    def __init__(self, layout: Layout, title: Line | None) -> None:
        self._lines, self._boxes, self._title = layout.lines, layout.boxes, title
        self._top = title.number if title else -1
        sentences = [
            line.size * (line.is_sentence and not line.is_link and line is not title) for line in self._lines
        ]
        self._sentences = [0, *accumulate(sentences)]
        self._sizes = [0, *accumulate(line.size for line in self._lines)]
        self._with_paragraphs = {
            line.box.parent if line.box.tag == "p" else line.box
            for line in self._lines
            if sentences[line.number] >= _SHORTEST_STORY
        }
        self._with_body = {outer for box in self._boxes if box.names.body for outer in box.outwards()}
        self._alike = self._laid_out_alike()

    def _prose(self, first: int, end: int) -> int:
        return self._sentences[end] - self._sentences[first]

    def is_misnamed(self, box: Box) -> bool:
        """Whether a box that is named like an aside holds the article, or a further part of it."""
        prose = self._prose(box.first, box.end)
        if not box.names.aside or prose < 0.8 * (self._sizes[box.end] - self._sizes[box.first]):
            return False
        if box.names.doubtful and box.tag != "aside":
            around = list(box.outwards())[1:4]
            in_story = any(outer.tag == "article" or outer.names.body for outer in around)
            if in_story or box in self._with_body or box.parent in self._with_paragraphs:
                return True
        if box.aside > 1 and box not in self._with_body:
            return False
        follows_title = 0 <= self._top < box.first and self._prose(self._top, box.first) < _SHORTEST_STORY
        most = 2 * prose > self._prose(self._top + 1, len(self._lines))
        return follows_title and most and prose >= _AMPLE_STORY

    def _laid_out_alike(self) -> list[list[Box]]:
        alike: dict[tuple[object, ...], list[Box]] = defaultdict(list)
        for box in self._boxes:
            if 2 <= box.end - box.first <= _MOST_CARD_LINES and not box.holds(self._top):
                alike[box.parent, box.tag, box.names.words.partition(" ")[0]].append(box)
        return [boxes for boxes in alike.values() if len(boxes) > 1]

    def comments(self) -> list[tuple[int, int]]:
        """Below some text, boxes that are laid out alike and each offer a reply."""
        return [
            (boxes[0].first, boxes[-1].end)
            for boxes in self._alike
            if self._prose(self._top + 1, boxes[0].first) >= _SHORTEST_STORY
            and all(
                any(_REPLY.search(line.text[-30:]) for line in self._lines[box.first : box.end])
                for box in boxes[:5]
            )
        ]

    def cards(self) -> list[Box]:
        """Boxes that are laid out alike, each with a blurb and a link to its story."""
        found = []
        for boxes in self._alike:
            if len(boxes) >= _FEWEST_CARDS and not self._are_entries(boxes):
                cards = [box for box in boxes if self._is_card(box)]
                found += cards if len(cards) >= max(_FEWEST_CARDS, 0.6 * len(boxes)) else []
        return found

    def _are_entries(self, boxes: list[Box]) -> bool:
        """Among an article's own paragraphs, such boxes are the entries of its list."""
        if not (self._title and self._title.size > _SHORTEST_HEADLINE):
            return False
        return any(
            outer.names.body
            or outer.tag == "article"
            or (outer in self._with_paragraphs and outer.tag not in ("body", "main"))
            for outer in islice(boxes[0].outwards(), 1, 3)
        )

    def _is_card(self, box: Box) -> bool:
        lines = self._lines[box.first : box.end]
        return 0 < self._prose(box.first, box.end) < _LONGEST_BLURB and (
            any(
                line.is_link and (line.size >= _SHORTEST_HEADLINE or line.box.tag in HEADINGS)
                for line in lines[:4]
            )
            or any(line.linked and page_pattern("read-more").search(line.text[-20:]) for line in lines[-2:])
        )

    def labelled_sections(self) -> list[tuple[int, int]]:
        """What stands under a heading such as "Comments" or "Most read"."""
        sections = []
        for line in self._lines[self._top + 1 :]:
            if line.size <= _LONGEST_HEADING and not line.is_link and _heads_others(line):
                sections.append((line.number, self._section_end(line)))
        return sections

    def _section_end(self, heading: Line) -> int:
        start = heading.number
        # Above the text, such a label is a button. The box that it opens may be the article's own.
        if self._prose(self._top + 1, start) < _SHORTEST_STORY or start + 1 == len(self._lines):
            return start + 1
        box = next((box for box in heading.box.outwards() if box.end > start + 1), heading.box)
        if box.first == start:
            return start + 1 if box in self._with_body else box.end
        # Between paragraphs, the label heads a few links or is a subheading, and the article goes on.
        if self._lines[start + 1].is_link or heading.box.tag == "p" or heading.box is box:
            return start + 1
        rest = self._lines[start + 1 : min(box.end, start + _LONGEST_SECTION)]
        if heading.box.tag in HEADINGS:
            return next((line.number for line in rest if line.box.tag == heading.box.tag), box.end)
        return start + 1 if box.names.body else box.end

    def other_stories(self) -> list[tuple[int, int]]:
        """Whole articles under headlines of their own, which the page has loaded below its own."""
        title = self._title
        own = title and next((box for box in title.box.outwards() if self._holds_story(box)), None)
        if not (title and own):
            return []
        frames = {box.names.words for box in own.outwards() if _STORY_NAME.search(box.names.words)}
        article = next((box for box in own.outwards() if box.tag == "article"), None)
        stories = []
        for box in self._boxes:
            if box.first < (article or own).end or not (heading := self._heading_of(box, title)):
                continue
            surely = (article and box.tag == "article") or heading.box.tag == title.box.tag == "h1"
            same_body = own in self._with_body and box in self._with_body and not box.names.body
            # The sections of one article are laid out alike too, but they keep to its subject.
            if surely or ((same_body or box.names.words in frames) and not self._repeats(title, box)):
                stories.append((box.first, box.end))
        return stories

    def _heading_of(self, box: Box, title: Line) -> Line | None:
        for line in self._lines[box.first : min(box.end - 1, box.first + 3)]:
            if line.box.tag in HEADINGS[:3] and line.size >= _SHORTEST_HEADLINE and line.text != title.text:
                return None if any(outer.names.body for outer in islice(line.box.outwards(), 3)) else line
        return None

    def _repeats(self, title: Line, box: Box) -> bool:
        text = "".join(line.text[:500] for line in self._lines[box.first : min(box.end, box.first + 20)])
        return share_in(letters(title.text), letters(text)) >= _SAME_SUBJECT

    def _holds_story(self, box: Box) -> bool:
        """More than a headline and its standfirst."""
        if self._prose(self._top, box.end) < _SHORTEST_STORY or box.tag == "header":
            return False
        if box.tag == "article" or box in self._with_body:
            return True
        return (
            sum(
                line.text.endswith(FULL_STOPS)
                for line in self._lines[self._top : min(box.end, self._top + 30)]
            )
            > 1
        )


def _heads_others(line: Line) -> bool:
    if line.box.tag in HEADINGS and _BARE_HEADING.fullmatch(line.text):
        return True
    return page_pattern("other-headings").fullmatch(line.text) is not None
