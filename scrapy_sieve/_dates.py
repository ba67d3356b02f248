"""Reads a publication time, however it is spelt."""

import re
import unicodedata
from datetime import date, datetime, timedelta, timezone

from ._text.wordlists import packaged_lines

_LONGEST = 200
_YEARS = range(1900, 2200)
_EPOCH = date(1970, 1, 1)  # what a missing time is printed as
_UNIX_SECONDS = (1e8, 7e9)  # 1973 to 2191; a zero is a placeholder
_NUMBER = re.compile(r"[0-9]{8,19}(?:\.[0-9]+)?")
_COMPACT = re.compile(r"(?:19|20)\d\d[01]\d[0-3]\d(?:\d{4}|\d{6})?")
# CST and IST each name several zones, so such times stay naive.
_ZONE_HOURS = {
    **{"UTC": 0, "GMT": 0, "Z": 0, "BST": 1, "CET": 1, "CEST": 2, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9},
    **{"EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8, "AEST": 10, "AEDT": 11},
}

# Pages in the larger European languages are common enough in a crawl of English news.
_FOREIGN_MONTHS = {
    name: english
    for english, names in (line.split(" = ") for line in packaged_lines(__file__, "months.txt"))
    for name in names.split()
}
_FOREIGN_DATE = re.compile(r"(?<!\d)(\d\d?)(?:\.|er)? (?:de )?([^\W\d]{3,10}),? (?:de )?(?=\d{4})")
_MONTH = (
    r"(?<![a-z])(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)(?![a-z])\.?"
)
_YEAR = r"(?:19|2[01])\d\d"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_CLOCK = (
    r"(?:[上下中]午|凌晨|晚上?|早上)? ?\d\d?(?:(?::\d\d){1,2}(?:\.\d+)?|[时時点點](?:\d\d?分?(?:\d\d?秒)?)?"
    r"|(?:\.\d\d)?(?= ?[ap]\.?m\b))(?: ?[ap]\.?m\b\.?)?"
)
_ZONE = rf"(?: ?(?:GMT|UTC) ?[+-]\d\d?(?::?\d\d)?| ?[+-]\d\d:?\d\d| ?(?:{'|'.join(_ZONE_HOURS)})\b)?"
_WEEKDAY = r"\(?(?:星期|[周週])[一二三四五六日天]\)?|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?"
# The long patterns are compiled on first use, since most runs meet only ISO times.
_WRITTEN = (
    rf"(?i)(?<!\d)(?:(?P<early>{_CLOCK}{_ZONE})(?: [A-Z]{{2,3}})?,? (?:on )?(?:(?:{_WEEKDAY}),? )?)?"
    rf"(?:(?P<year_first>{_YEAR}(?: ?[-/.年년] ?| (?=\d\d ?/))\d\d? ?[-/.月월] ?\d\d?)"
    r"(?: ?[日号號일]|(?!\d)|(?=\d\d:))"
    rf"|(?P<named>(?:{_MONTH} ?{_DAY}[, ] ?|{_DAY}[ -]?(?:of )?{_MONTH},?[ -]?){_YEAR}"
    rf"|{_YEAR},? {_MONTH} {_DAY})"
    rf"|(?P<year_last>\d\d?[-/.]\d\d?[-/.](?:{_YEAR}|(?<=/)\d\d(?!/))))"
    rf"(?:(?: ?(?:{_WEEKDAY}))?(?:T|,? at |[ ,|/·•–-]{{0,3}})(?P<late>{_CLOCK}{_ZONE})|(?!\d))"
)
_CTIME = rf"(?i)({_MONTH} \d\d?) ({_CLOCK}{_ZONE})(?: [A-Z]{{3}})? ({_YEAR})"
_CHINESE_DATE = re.compile(
    r"[〇零○一二三四五六七八九]{4}年[一二三四五六七八九十]{1,2}月[一二三四五六七八九十]{1,3}日"
)
_CHINESE_DIGITS = str.maketrans("〇零○一二三四五六七八九", "000123456789")
_HAS_YEAR = re.compile(rf"{_YEAR}|年|/\d\d?/")


def parse_time(value: object) -> datetime | None:
    """The time that a date, a datetime, Unix seconds or milliseconds, or a text gives. Never raises.

    None where no day is certain: "3 hours ago", "May 2024", or 03/05/2024, which could be two days.
    A time without a zone stays naive, and a day alone gives its midnight.
    """
    if isinstance(value, list | tuple):  # as an item loader leaves it
        value = value[0] if value else None
    try:
        if isinstance(value, datetime):
            time: datetime | None = value
        elif isinstance(value, date):
            time = datetime(value.year, value.month, value.day)
        elif isinstance(value, bytes):
            time = _read(value.decode(errors="replace"))
        else:
            time = _read(str(value)) if isinstance(value, str | int | float) else None
        return time if time and time.year in _YEARS and time.date() != _EPOCH else None
    except (ValueError, OverflowError):
        return None


def timestamp(time: datetime) -> float:
    """Unix seconds, by which any two times compare. A naive time is taken as UTC."""
    return (time if time.tzinfo else time.replace(tzinfo=timezone.utc)).timestamp()


def _read(text: str) -> datetime | None:
    text = text.strip()[:_LONGEST]
    if _NUMBER.fullmatch(text):
        return _from_number(text)
    try:
        return datetime.fromisoformat(text.replace("Z", "+00:00"))
    except ValueError:
        found = find_time(text)
        return found[0] if found else None


def _from_number(digits: str) -> datetime | None:
    if _COMPACT.fullmatch(digits):
        return datetime.strptime(digits.ljust(14, "0"), "%Y%m%d%H%M%S")
    for unit in (1, 1e3, 1e6, 1e9):
        if _UNIX_SECONDS[0] <= (seconds := float(digits) / unit) < _UNIX_SECONDS[1]:
            return datetime.fromtimestamp(seconds, timezone.utc)
    return None


def find_time(text: str) -> tuple[datetime, str, str] | None:
    """The first full date in a line, with its time of day if it has one, and the text before and after it."""
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    if not _HAS_YEAR.search(text):
        return None
    text = re.sub(_CTIME, r"\1 \3 \2", _CHINESE_DATE.sub(_in_digits, text))
    text = _FOREIGN_DATE.sub(_in_english, text)
    for found in re.finditer(_WRITTEN, text):
        day, clock = _day(found), found["late"] or found["early"]
        if day and (time := (clock and _parsed(f"{day} {_plain_clock(clock)}")) or _parsed(day)):
            return time, text[: found.start()], text[found.end() :]
    return None


def _in_digits(found: re.Match[str]) -> str:
    text = found[0].translate(_CHINESE_DIGITS)
    return re.sub(r"(\d?)十(\d?)", lambda tens: f"{tens[1] or 1}{tens[2] or 0}", text)


def _in_english(found: re.Match[str]) -> str:
    month = _FOREIGN_MONTHS.get(found[2].lower())
    return f"{found[1]} {month} " if month else found[0]


def _day(found: re.Match[str]) -> str | None:
    if found["named"]:
        return re.sub(r"[.,]", " ", found["named"])
    numbers = [int(number) for number in re.findall(r"\d+", found["year_first"] or found["year_last"])]
    if found["year_last"]:
        first, second, year = numbers
        # 04/17/25 is clear, but 25/04/17 could start with its year.
        if year < 100 and not first <= 12 < second:
            return None
        year += 2000 * (year < 70) + 1900 * (70 <= year < 100)
        # With dots the day always comes first.
        if first != second and max(first, second) <= 12 and "." not in found["year_last"]:
            return None
        numbers = [year, first, second] if second > 12 else [year, second, first]
    return "{}-{:02}-{:02}".format(*numbers) if numbers[1] <= 12 else None


def _plain_clock(clock: str) -> str:
    """As dateutil reads it, to which GMT+8 is eight hours west."""
    clock = re.sub(r"(?i)(?:GMT|UTC) ?(?=[+-])", " ", clock).upper().replace(".M.", "M").replace(".M", "M")
    clock = re.sub(r"^ ?(\d\d?)\.(?=\d)", r"\1:", clock)
    clock = re.sub(r"[时時点點](\d*)分?(\d*)秒?", lambda parts: f":{parts[1]:0>2}:{parts[2]:0>2}", clock)
    if late := re.match(r"(下午|晚上?|中午(?= ?0?[12]:))? ?\D*(\d\d?)(.*)", clock):
        return f"{int(late[2]) % 12 + 12 if late[1] else late[2]}{late[3]}"
    return clock


def _parsed(text: str) -> datetime | None:
    from dateutil.parser import parse

    try:
        time: datetime = parse(text, tzinfos=_zone)
        return time
    except (ValueError, OverflowError):
        return None


def _zone(name: str | None, offset: int | None) -> timezone | None:
    if offset is None and name in _ZONE_HOURS:
        offset = 3600 * _ZONE_HOURS[name]
    return None if offset is None else timezone(timedelta(seconds=offset))
