"""Finds when a page was published, among the many dates that it shows."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta, timezone
from itertools import islice, takewhile
from typing import NamedTuple

from lxml import etree

from .._dates import find_time, parse_time, published_time
from ._layout import FULL_STOPS, HEADINGS, Layout, Line, page_pattern
from ._metadata import Declared

# After a slash, a day must fill its part of the path: /2025/04/10-things-to-see has none. Nor is
# a date between the words of a slug the day of publication.
_URL_DAY = re.compile(
    r"(?:^|[/_t=-])(?!(?<=[a-z]-)\d{4}-\d\d-\d\d-[a-z]|\d{4}/\d{4}-[a-z])((?:19|20)\d\d)[-/_]?([01]\d)(?:[-_]|/(?=\d\d(?:[/?#]|$|[-_]\d{4})))?([0-3]\d)(?!\d)"
    r"|/((?:19|20)\d\d)/(?:[A-Za-z]+/){0,2}(\d\d?|[A-Za-z]{3,9})/(\d\d?)/"
)
_CAPTION_NAME = re.compile(
    r"caption|\bfigure|\b(?:pic|photo|img)$|(?:img|image|pic|photo)[-_]?(?:desc|text|info|credit|note|wrap)"
    r"|^blockquote|related|recommend"
)
_CAPTION_WORD = re.compile(
    r"[资資]料[图圖照]|[图圖][为為]|[摄攝](?![影像])|(?i:\b(?:photo(?:graph)?|pictured?|images?)\b)|\b(?:REUTERS|AFP|EPA)/"
)
_SCRIPT_TIME = re.compile(
    r"(?:(?:[pP]ub(?:lish(?:ed)?|lication)?|[cC]reated?|post|release)_?(?:[tT]ime|[dD]ate|[aA]t)"
    r"|[pP]ublished|ctime|var ct)"
    r"""\\?["']?\s{0,3}[:=]\s{0,3}(?:\\?["']([^"'\\\n]{8,40})|(\d{10,13}))"""
)
_URL_MONTH = re.compile(r"/(20\d\d)[-/]?([01]\d)/")
_RELATIVE = re.compile(
    r"\d ?(?:秒|分[钟鐘]|个?小[时時]|天)前|[今昨前]天 ?\d\d?:|^刚刚$|(?i:\b(?:ago|yesterday)\b)"
)
# 04-17 and 4月17日 lack their year, and 03/05/2024 could be two days.
_PART_OF_A_DAY = re.compile(r"(?<![\d.:])(\d\d?)[-/月](\d\d?)(?![\d.])")
_GOES_ON = re.compile(r"^\W{0,2}(?:[至到起前止，]|to\b|until\b)|^ ?[-–—~] ?\d+[年月日/]|^,\S")
_CREDIT = re.compile(r"[来來]源|作者|编辑|浏览|阅读|点击|\b[Bb]y [A-Z]")
_VENUE = re.compile(r"\W{0,2}\w{0,4}地\s?点|(?i:venue|where|location|place):")
_MASTHEAD_NAME = re.compile(
    r"^nav|\btop(?:-?bar)?\b|masthead|today|clock|(?:site|page)-?(?:head|foot)|copyright"
)
_POST_NAME = re.compile(r"post|entry|article|story|publish")
_WEEKDAY = re.compile(r"星期|农历|(?i:(?:mon|tues|wednes|thurs|fri|satur|sun)day)")
_MINUTES = re.compile(r"(?<![\d:])\d\d?:\d\d ?[apAP]")  # a masthead's clock shows seconds, or nothing
_MOST_LINES = 2000
_MOST_DAYS_BEFORE_URL = 7
_LONGEST_SOURCE = 500_000  # characters
_CHINESE = re.compile(r"[一-鿿]")
_CHINA = timezone(timedelta(hours=8))
# Sizes in UTF-8 bytes.
_LONGEST_STAMP = 250
_LONGEST_NAME = 20


class Place(NamedTuple):
    """The lines around an article, in which its date may stand."""

    above: list[Line]
    """Over the headline, nearest first."""
    between: list[Line]
    """From the headline to the first lines of the text."""
    below: list[Line]
    """The last lines of the text and the first after it."""


class _Stamp(NamedTuple):
    time: datetime
    kind: str | None
    """What its label says: `published` or `changed`."""
    is_byline: bool
    """Whether the line holds only the date and credits."""
    line: Line


def place_of(lines: list[Line], headline: Line | None, text: list[Line]) -> Place:
    start = text[0].number if text else headline.number + 8 if headline else 0
    end = text[-1].number + 1 if text else start
    top = headline.number if headline and headline.number < end else max(0, start - 6)
    first = next((line.number for line in text[:8] if line.text.endswith(FULL_STOPS)), start + 2)
    between = lines[top : max(top, first) + 1]
    if len(between) > 24:
        between = between[:14] + between[-10:]
    between = [line for line in between if not (headline and line.text == headline.text)]
    return Place(lines[max(0, top - 4) : top][::-1], between, lines[max(start, end - 3) : end + 8])


def _heads_teaser(line: Line) -> bool:
    return line.is_link and line.box.tag in HEADINGS and line.size > _LONGEST_NAME


def is_dated(place: Place) -> bool:
    """Return whether a date stands under the headline, and above any link to another story."""
    return any(_stamps(list(takewhile(lambda line: not _heads_teaser(line), place.between))))


def date_lines(lines: list[Line]) -> set[int]:
    """The numbers of the lines that only say when, and by whom, the page was published."""
    return {
        stamp.line.number
        for stamp in _stamps(lines)
        if stamp.is_byline and not stamp.line.text.endswith(FULL_STOPS)
    }


def published(
    root: etree._Element, layout: Layout, place: Place, declared: Declared, url: str
) -> tuple[str | None, str | None]:
    """Return the day as YYYY-MM-DD, and the time in ISO 8601 if the page gives the time of day."""
    place = Place(*([line for line in lines if not _is_caption(line)] for lines in place))
    times = filter(None, map(parse_time, _candidates(root, layout, place, declared, url)))
    first = next(times, None)
    if first is None:
        return _second_opinion(root, layout, place, declared), None
    exact: datetime | None = first
    if first.time() == time():
        exact = next(
            (other for other in islice(times, 6) if other.date() == first.date() and other.time() != time()),
            None,
        )
    return first.date().isoformat(), exact.isoformat() if exact else None


def published_ago(place: Place, crawled: float, zone: str | None) -> tuple[str | None, str | None]:
    """Return the same for a byline that says "3 hours ago", counting back from `crawled`."""
    for line in filter(_is_relative, place.between):
        local = zone or ("+08:00" if _CHINESE.search(line.text) else None)
        if not line.is_link and (found := published_time(line.text, local, crawled)):
            day, has_time, _ = found.partition("T")
            return day, found if has_time else None
    return None, None


def _is_relative(line: Line) -> bool:
    is_short = line.size <= _LONGEST_STAMP / 2 and not line.text.endswith(FULL_STOPS)
    return is_short and _RELATIVE.search(line.text) is not None


def _is_caption(line: Line) -> bool:
    """Return whether a line belongs to a picture, a quotation or a link, whose date is not the article's."""
    if line.size > _LONGEST_STAMP:
        return False
    boxed = any(
        _CAPTION_NAME.search(f"{box.tag} {box.names.words}") for box in islice(line.box.outwards(), 3)
    )
    if not (boxed or _CAPTION_WORD.search(line.text)):
        return False
    return not any(stamp.kind or (stamp.is_byline and not boxed) for stamp in _stamps([line]))


def _candidates(
    root: etree._Element, layout: Layout, place: Place, declared: Declared, url: str
) -> Iterator[datetime | None]:
    """Yield the page's dates, the surest first. Later ones cost more, so they are sought lazily."""
    between = list(_stamps(place.between))
    labelled = list(_times(between, "published"))
    for stated in filter(None, map(parse_time, declared.published[:10])):
        # Some sites declare the day on which they last built the page.
        if not labelled or abs(labelled[0].date() - stated.date()).days <= 1:
            yield stated
    yield from labelled
    above, below = list(_stamps(place.above)), list(_stamps(place.below))
    bylines = [stamp.time for stamp in between if stamp.is_byline and stamp.kind != "changed"]
    # If these differ, the later is that of an announced event or of a comment.
    yield from sorted([*bylines[:1], *islice(_times(above + below, "published"), 1)], key=datetime.date)
    yield from _marked_times(layout, place.between)
    in_urls = list(filter(None, map(_day_in_url, (url, declared.canonical, declared.shared_url))))
    # A bare date long before the URL's is that of a picture or of an earlier event.
    oldest = in_urls[0].date() - timedelta(days=_MOST_DAYS_BEFORE_URL) if in_urls else date.min
    yield from (when for when in _times(between, None) if when.date() >= oldest)
    yield from in_urls
    yield from _marked_times(layout, [line for line in place.above if not _is_masthead(line)])
    scripts = "\n".join(script.text or "" for script in root.iter("script"))
    yield from _completed(
        place.between, "\n".join([*declared.other_dates, scripts, *root.xpath("//img/@src")])
    )
    if month := _URL_MONTH.search(url[:2000]):
        yield from _completed(place.between, " ".join(f"{month[1]}-{month[2]}-{day}" for day in range(1, 32)))
    chinese = any(
        _CHINESE.search(text) for text in (*declared.titles, *(line.text for line in place.between))
    )
    scripted = list(_script_times(scripts, chinese))
    if len({when.date() for when in scripted}) == 1:  # several days are those of several stories
        yield from scripted
    # Above a menu, or above "3 hours ago", a date is not the article's.
    if not any(map(_is_relative, place.between)):
        own = {
            line.number
            for line in takewhile(lambda line: line.box.tag != "nav", place.above)
            if not _is_masthead(line)
        }
        yield from _times((stamp for stamp in above if stamp.line.number in own), None)
    yield from _times(between + above + below, "changed")
    yield from _times((stamp for stamp in below if not _is_masthead(stamp.line)), None)
    yield from _marked_times(layout, place.below)
    yield from map(parse_time, declared.other_dates[:10])
    yield from scripted
    yield from _times(islice(_stamps(layout.lines[:_MOST_LINES]), 20), "published")


def _second_opinion(root: etree._Element, layout: Layout, place: Place, declared: Declared) -> str | None:
    """Ask htmldate, which knows the markup of more sites, but refuse a date that we saw and passed over."""
    from htmldate import find_date
    from lxml import html

    source = etree.tostring(root, method="html", encoding="unicode")[:_LONGEST_SOURCE]
    # It must be given a tree: it would download a string that looks like a URL.
    tree = html.document_fromstring(source)
    for address in tree.xpath("//link[@rel='canonical'] | //meta[@property='og:url']"):
        address.drop_tree()  # It would take a number in the slug for the day.
    day = parse_time(find_date(tree, extensive_search=False, original_date=True))
    if day is None:
        return None
    either_way = (
        rf"(?<![\d/])(?:0?{day.day}[-/]0?{day.month}|0?{day.month}[-/]0?{day.day})[-/](?:\d\d)?{day:%y}"
    )
    if day.day <= 12 and re.search(either_way, source):
        return None
    lines = layout.lines[:_MOST_LINES]
    texts = (*declared.titles, *(line.text for line in lines if line.size <= _LONGEST_STAMP))
    is_shown = any(found[0].date() == day.date() for found in map(find_time, texts) if found)
    stamps = _stamps(lines[: place.below[-1].number + 1] if place.below else lines)
    bylines = (stamp for stamp in stamps if stamp.is_byline and not _is_caption(stamp.line))
    in_byline = (stamp.time.date() for stamp in bylines if not _is_masthead(stamp.line))
    return day.date().isoformat() if not is_shown or day.date() in in_byline else None


def _times(stamps: Iterable[_Stamp], kind: str | None) -> Iterator[datetime]:
    return (stamp.time for stamp in stamps if stamp.kind == kind)


def _stamps(lines: list[Line]) -> Iterator[_Stamp]:
    """The dates that stand outside sentences, links to other stories, and the fields of a notice."""
    texts = ["", *(line.text if line.size <= _LONGEST_STAMP else "" for line in lines), ""]
    for line, previous, text, following in zip(lines, texts, texts[1:], texts[2:], strict=False):
        if not (text and (found := find_time(text))):
            continue
        when, before, after = found
        kind, rest = _label(before or previous[: 20 * (len(previous) < 20)]), len((before + after).encode())
        if kind == "changed" and (second := find_time(after)) and _label(second[1]) == "published":
            when, kind = second[0], "published"
        timed, credited = when.time() != time(), _CREDIT.search(text) is not None
        in_prose = _GOES_ON.search(after) or (text.endswith(FULL_STOPS) and rest > 20)
        is_event = kind == "other" or (not credited and any(map(_VENUE.match, (previous, following))))
        if kind == "published" or not (is_event or in_prose or (line.is_link and rest > 30 and not timed)):
            yield _Stamp(when, kind, bool(kind) or credited or (timed and rest < 4), line)


def _label(before: str) -> str | None:
    """Return what the words before a date say of it: `published`, `changed` or `other`."""
    label = page_pattern("date-labels").match(before[-40:])
    return label.lastgroup if label else None


def _is_masthead(line: Line) -> bool:
    """Return whether a line is in the masthead or footer, where a date is that of the download."""
    if any(_MASTHEAD_NAME.search(f"{box.tag} {box.names.words}") for box in islice(line.box.outwards(), 3)):
        return True
    # A blog heads each day's posts with the day.
    is_of_post = line.box.tag in HEADINGS or _POST_NAME.search(line.box.names.words)
    return bool(_WEEKDAY.search(line.text)) and not (is_of_post or _MINUTES.search(line.text))


def _marked_times(layout: Layout, lines: list[Line]) -> Iterator[datetime | None]:
    numbers = {line.number for line in lines}
    return (parse_time(value) for number, value in layout.times if number in numbers)


def _day_in_url(url: str) -> datetime | None:
    found = _URL_DAY.search(url[:2000])
    parts = list(filter(None, found.groups())) if found else [""] * 3
    return parse_time(" ".join(parts) if parts[1].isalpha() else "-".join(parts))


def _script_times(scripts: str, chinese: bool) -> Iterator[datetime]:
    for found in islice(_SCRIPT_TIME.finditer(scripts), 10):
        if stamp := parse_time(found[1] or found[2]):
            # Unix seconds have no zone, and the day is the one that the page's readers see.
            yield stamp.astimezone(_CHINA) if chinese and stamp.tzinfo else stamp


def _completed(lines: list[Line], source: str) -> Iterator[datetime | None]:
    """Yield the days that are shown only in part, as 04-17, and that `source` has in full."""
    for line in lines:
        in_prose = line.size > _LONGEST_STAMP / 2 or line.text.endswith(FULL_STOPS) or "，" in line.text
        if not in_prose and (shown := _PART_OF_A_DAY.search(line.text)) and not find_time(line.text):
            for month, day in (map(int, shown.groups()), map(int, shown.groups()[::-1])):
                in_full = rf"(20\d\d)(?:[-/]0?{month}[-/]0?{day}(?!\d)|/?{month:02}{day:02})"
                if found := re.search(in_full, source):
                    yield parse_time(f"{found[1]}-{month}-{day}")
