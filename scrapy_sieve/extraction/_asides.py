"""Marks what lies beside the article: menus, comments, lists of teasers and other stories."""

import re
from collections import defaultdict
from itertools import accumulate, islice
from typing import NamedTuple

from ._layout import FULL_STOPS, HEADINGS, Box, Layout, Line, page_pattern
from ._metadata import letters, share_in

_STORY_NAME = re.compile(r"story|article|post|news|entry")
_BARE_HEADING = re.compile(r"(?i)\W?(?:comments|related|recommended|trending|popular|评论|評論|留言|推荐)\W?")
_REPLY = re.compile(r"(?:^|[\s\d|·)）前])(?:回[复覆]|Reply)(?:$|[\s\d|·(（])")
_FEWEST_CARDS = 3
_MOST_CARD_LINES = 12
_LONGEST_SECTION = 200  # lines
_SAME_SUBJECT = 0.1  # of a headline
# Sizes in UTF-8 bytes.
_LONGEST_HEADING = 60
_LONGEST_LABEL = 21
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
    """What a page's boxes hold, and where they stand to its headline and first paragraph."""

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
        self._opening = self._opening_box()
        self._opening_name = self._opening.names.words if self._opening else ""
        namesakes = (
            box for box in self._boxes if self._opening_name and box.names.words == self._opening_name
        )
        self._like_opening = {outer for box in namesakes for outer in islice(box.outwards(), 4)}

    def _opening_box(self) -> Box | None:
        """The box of the first paragraph under the headline."""
        for line in self._lines[self._top + 1 :] if self._title else ():
            if line.size >= _SHORTEST_STORY and line.text.endswith(FULL_STOPS) and not line.is_link:
                return line.box.parent if line.box.tag == "p" else line.box
        return None

    def _is_apart(self, box: Box) -> bool:
        """Whether a box follows that of the first paragraph, outside anything that is named as the body."""
        in_body = any(outer.names.body for outer in islice(box.outwards(), 4))
        return self._opening is not None and box.first >= self._opening.end and not in_body

    def _prose(self, first: int, end: int) -> int:
        return self._sentences[end] - self._sentences[first]

    def is_misnamed(self, box: Box) -> bool:
        """Whether a box that is named like an aside holds the article, or a further part of it."""
        prose = self._prose(box.first, box.end)
        if not box.names.aside or prose < 0.8 * (self._sizes[box.end] - self._sizes[box.first]):
            return False
        continues = self._opening and self._opening.names.body and box in self._like_opening
        if box.aside == 1 and box.tag != "aside" and (box.names.doubtful or continues):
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
            if (
                line.size <= _LONGEST_HEADING
                and not line.is_link
                and (_heads_others(line) or self._opens_others(line))
            ):
                sections.append((line.number, self._section_end(line)))
        return sections

    def _opens_others(self, line: Line) -> bool:
        """A heading that only hints at comments or other stories counts if its box is clearly apart."""
        box, opening = line.box.parent, self._opening
        if not (box and opening and box.first == line.number and line.box.tag in HEADINGS):
            return False
        if line.size > _LONGEST_LABEL or not page_pattern("other-words").search(line.text):
            return False
        is_section = box in self._like_opening or (box.tag == "section" and not box.names.words)
        follows_standfirst = self._paragraphs(self._top, opening.end) < 2
        return self._is_apart(box) and not (is_section or follows_standfirst)

    def _paragraphs(self, first: int, end: int) -> int:
        return sum(line.text.endswith(FULL_STOPS) for line in self._lines[first : min(end, first + 30)])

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
        sections = self._section_frames()
        stories = []
        for box in self._boxes:
            outside = box.first >= (article or own).end
            inside = not article and box in self._like_opening and self._is_apart(box)
            if not ((outside or inside) and (heading := self._heading_of(box, title))):
                continue
            surely = (article and box.tag == "article") or heading.box.tag == title.box.tag == "h1"
            has_body = own in self._with_body and box in self._with_body and not box.names.body
            alike = (outside and (has_body or box.names.words in frames)) or (
                inside and box.names.words not in sections
            )
            # The sections of one article are laid out alike too, but they keep to its subject.
            if (outside and surely) or (alike and not self._repeats(title, box)):
                stories.append((box.first, box.end))
        return stories

    def _section_frames(self) -> set[str]:
        """The names of the boxes that hold the first paragraph without the headline."""
        around = self._opening.outwards() if self._opening else ()
        return {box.names.words for box in around if not box.holds(self._top)}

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
        return box.tag == "article" or box in self._with_body or self._paragraphs(self._top, box.end) > 1


def _heads_others(line: Line) -> bool:
    if line.box.tag in HEADINGS and _BARE_HEADING.fullmatch(line.text):
        return True
    return page_pattern("other-headings").fullmatch(line.text) is not None
