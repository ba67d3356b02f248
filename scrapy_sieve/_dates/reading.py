"""Reads a publication time, however it is spelt.

dateparser reads relative times. It is not asked about full dates: it cannot find one in a byline cheaply,
guesses at 03/05/2024, and reads ET as winter time all year.
"""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from time import struct_time
from typing import Any

from .._text.wordlists import packaged_lines

_LONGEST = 200
_YEARS = range(1900, 2200)
_EPOCH_DAYS = (date(1969, 12, 31), date(1970, 1, 1))
_UNIX_SECONDS = (1e8, 7e9)  # 1973 to 2191
_MONTHS = {
    name: number
    for number, names in enumerate(packaged_lines(__file__, "months.txt"), 1)
    for name in names.split()
}
_ZONES = {
    name.lower(): zone
    for zone, names in (line.split(" = ") for line in packaged_lines(__file__, "zones.txt"))
    for name in names.split(", ")
}
_ZONES_IN_WORDS = [name for name in _ZONES if name.endswith((" time", "时间", "時間"))]
_CHINESE_DIGITS = str.maketrans("〇零○一二两兩三四五六七八九", "00012223456789", "个個")

# The patterns are compiled on first use, since most runs meet only ISO times.
_compiled = cache(re.compile)
_YEAR = r"(?:19|2[01])\d\d"
_MONTH_NAME = rf"(?<![a-z])(?:{'|'.join(_MONTHS)})(?![a-z])"
_MONTH = rf"{_MONTH_NAME}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_WEEKDAY = r"\(?(?:星期|[周週])[一二三四五六日天]\)?|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?"
_OFFSET = r"(?:GMT|UTC) ?[+-]\d\d?(?::?\d\d)?|[+-]\d\d:?\d\d"
_ZONE_NAME = "|".join(map(re.escape, sorted(_ZONES, key=len, reverse=True)))
_ZONE = rf"{_OFFSET}|(?:Africa|America|Asia|Australia|Europe|Pacific)/\w+"
# "et" and "pt" are words, so in lower case they count only after am or pm.
_ZONE += rf"|(?!(?-i:(?<![m.] )[a-z]t\b))(?:{_ZONE_NAME})(?![a-z])"
_CLOCK = (
    r"(?:[上下中]午|[凌清早]晨|早上|傍晚|晚[上间間]?|[深午半]夜|夜[间間里裡])? ?\d\d?"
    r"(?:(?::\d\d){1,2}(?:\.\d+)?|[时時点點](?:半|\d\d?分?(?:\d\d?秒)?)?|(?:\.\d\d)?(?= ?[ap]\.?m\b)"
    r"|\.\d\d(?= (?-i:[A-Z]{1,3}T)\b))"
    rf"(?: ?[ap]\.?m\b\.?)?(?: ?\((?:{_ZONE})\)|,? ?(?:[/|] )?(?:{_ZONE}))?"
)
_FULL_DATE = (
    rf"(?i)(?<!\d)(?:(?P<early>{_CLOCK})(?: [A-Z]{{2,3}})?,? (?:on )?(?:(?:{_WEEKDAY}),? )?)?"
    rf"(?:(?P<year_first>{_YEAR}(?: ?[-/.年년] ?| (?=\d\d ?/))\d\d? ?[-/.月월] ?\d\d?)"
    r"(?: ?[日号號일]|(?!\d)|(?=\d\d:))"
    rf"|(?P<named>{_MONTH} ?{_DAY}[, ] ?{_YEAR}|{_YEAR},? {_MONTH} {_DAY}"
    rf"|(?:^|(?<=[a-z], ))\d\d?[ -]{_MONTH}[ -]\d\d$"
    rf"|{_DAY}(?:\.|er)?[ -]?(?:of |de )?{_MONTH},?[ -]?(?:de )?(?:{_YEAR}|\d\d(?= \d\d?:\d\d)))"
    rf"|(?P<year_last>\d\d?[-/.]\d\d?[-/.](?:{_YEAR}|(?<=/)\d\d(?!/))))"
    rf"(?:(?: ?(?:{_WEEKDAY}))?(?:T|,? at |[ ,|/·•–—-]{{0,3}}(?:\w{{2,4}}(?:时间|時間) ?)?)"
    rf"(?P<late>{_CLOCK})|(?!\d))"
)
_PUBLISHED = r"(?i)\b(?:published|posted)\b|[发發][布佈表]"
_HAS_YEAR = rf"{_YEAR}|年|/\d\d?/|\d\d \d\d?:|[ -]\d\d$"
_CTIME = rf"(?i)({_MONTH} \d\d?) ({_CLOCK})(?: [A-Z]{{3}})? ({_YEAR})"
_CHINESE_DATE = r"[〇零○一二三四五六七八九]{4}年[一二三四五六七八九十]{1,2}月[一二三四五六七八九十]{1,3}日"
# This only finds the phrase in a byline. dateparser reads it.
_RELATIVE = (
    rf"(?i)(?:[今昨前][天日]|\btoday|\byesterday)(?=,? ?(?:at )?{_CLOCK}|$| [^a-z])|just now|刚刚|剛剛"
    r"|(?:(?:[\d.]+ ?|(?<![\w-])[a-z]+ )(?:[smhdwy]|sec|second|min|minute|hr|hour|day|week|month|year)s?,? "
    r"(?:and )?)+ago"
    r"|(?:[\d.半一二两兩三四五六七八九十个個]+ ?(?:秒|分[钟鐘]?|小[时時]|[天周週月年]) ?)+[之以]?前"
)
_IN_WEEKS = r"(?i)week|month|year|\d ?[wy]\b|[周週月年]"
_IN_DAYS = r"(?i)(?:days?|\d ?d) ago|today|yesterday|[天日][之以]?前?$"
_AS_DATEPARSER_SPELLS = str.maketrans("日時鐘剛", "天时钟刚", "之以")
_IN_FULL = {
    "(?i)half an hour": "30 minutes",
    "([今昨前])[晚夜]": r"\1天晚上",
    "([今昨前])[早晨]": r"\1天早上",
}
_ANY_MOMENT = datetime(2000, 1, 1)


def published_time(value: object, zone: str | None = None, crawled: float | None = None) -> str | None:
    """Return a publication time as ISO 8601 text, or None if it cannot be read. Never raises on a value.

    A time without a zone gets `zone`, and a bare day stays a day. A relative time counts back from `crawled`,
    which is Unix seconds or None for now.
    """
    if value is None or not (found := parse_time(value) or _relative_time(_single(value), zone, crawled)):
        return None
    if found.tzinfo is None:
        if found.time() == time():
            return found.date().isoformat()
        if zone:
            found = found.replace(tzinfo=zone_named(zone))
    return found.isoformat()


def parse_time(value: object) -> datetime | None:
    """Return the time in a date, a datetime, a struct_time, Unix seconds or milliseconds, or a text.

    The result is None unless the day is certain: for "3 hours ago", "May 2024" or 03/05/2024.
    A time without a zone stays naive, and a bare day gives its midnight.
    """
    value, found = _single(value), None
    with suppress(ValueError, OverflowError, TypeError):
        if isinstance(value, str | int | float):
            found = _from_text(str(value).strip()[:_LONGEST])
        elif isinstance(value, date):
            found = value if isinstance(value, datetime) else datetime.combine(value, time())
        elif isinstance(value, struct_time):
            # feedparser's are in UTC and give no offset. Those of strptime say -1 for summer time.
            offset = value.tm_gmtoff if value.tm_gmtoff is not None or value.tm_isdst < 0 else 0
            found = datetime(*value[:6], tzinfo=None if offset is None else timezone(timedelta(0, offset)))
    return found if found and found.year in _YEARS and not is_placeholder(found) else None


def is_placeholder(found: datetime) -> bool:
    """Return whether this is the start of 1970 in some zone, which is how a missing time gets printed."""
    return found.date() in _EPOCH_DAYS


def find_time(text: str) -> tuple[datetime, str, str] | None:
    """Return the first full date in a line, with its time of day if any, and the text before and after it."""
    text = _normalised(text)
    if not _compiled(_HAS_YEAR).search(text):
        return None
    if "年" in text:
        text = _compiled(_CHINESE_DATE).sub(lambda found: _in_digits(found[0]), text)
    if _compiled(rf":\d\d (?:\S+ ){{0,2}}{_YEAR}").search(text):
        text = _compiled(_CTIME).sub(r"\1 \3 \2", text)
    for found in _compiled(_FULL_DATE).finditer(text):
        if day := _day(found):
            clock = found["late"] or found["early"]
            return _at(day, clock, text) if clock else day, text[: found.start()], text[found.end() :]
    return None


@lru_cache(maxsize=256)
def zone_named(name: str) -> tzinfo:
    """Return the zone for an IANA name, an offset such as +08:00 or UTC+8, or a name in zones.txt."""
    name = _ZONES.get(name.lower(), name)
    if offset := re.fullmatch(r"(?i)(?:GMT|UTC)? ?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?", name):
        return timezone(int(f"{offset[1]}1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except (KeyError, OSError, ImportError, TypeError) as error:
        raise ValueError(f"{name!r} is not a time zone") from error


def _single(value: object) -> object:
    """Unwrap what an item loader left in a list, and a struct_time that went through JSON. Decode bytes."""
    if isinstance(value, list | tuple) and not isinstance(value, struct_time):
        if len(value) == 9 and all(isinstance(part, int) for part in value):
            return struct_time(value)
        value = value[0] if value else None
    return value.decode(errors="replace") if isinstance(value, bytes) else value


def _normalised(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split())


def _from_text(text: str) -> datetime | None:
    if "-" not in text and re.fullmatch(r"[0-9]{8,19}(?:\.[0-9]+)?", text):
        return _from_number(text)
    try:
        return datetime.fromisoformat(text.replace("Z", "+00:00"))
    except ValueError:
        # A byline may give the time of the last update first.
        label = _compiled(_PUBLISHED).search(text)
        found = (label and find_time(text[label.end() :])) or find_time(text)
        return found[0] if found else None


def _from_number(digits: str) -> datetime | None:
    if re.fullmatch(r"(?:19|20)\d\d[01]\d[0-3]\d(?:\d{4}|\d{6})?", digits):
        return datetime.strptime(digits.ljust(14, "0"), "%Y%m%d%H%M%S")
    for unit in (1, 1e3, 1e6, 1e9):
        if _UNIX_SECONDS[0] <= (seconds := float(digits) / unit) < _UNIX_SECONDS[1]:
            return datetime.fromtimestamp(seconds, timezone.utc)
    return None


def _in_digits(text: str) -> str:
    return re.sub(r"(\d?)十(\d?)", lambda ten: f"{ten[1] or 1}{ten[2] or 0}", text.translate(_CHINESE_DIGITS))


def _numbers(text: str) -> list[int]:
    return list(map(int, _compiled(r"\d+").findall(text)))


def _day(found: re.Match[str]) -> datetime | None:
    """Return the midnight of a matched date, or None if it could be two days or is none."""
    numbers = _numbers(found["year_first"] or found["named"] or found["year_last"])
    if found["year_first"]:
        year, month, day = numbers
    elif found["named"]:
        day, year = numbers if numbers[0] < 100 else numbers[::-1]
        month = _MONTHS.get(_compiled(f"(?i){_MONTH_NAME}").findall(found["named"])[0].lower(), 0)
    else:
        day, month, year = numbers
        # 04/17/25 is clear, but 25/04/17 could start with its year. With dots the day comes first.
        if day <= 12 < month:
            day, month = month, day
        elif year < 100 or (day != month and day <= 12 and "." not in found["year_last"]):
            return None
    try:
        return datetime(year + (0 if year >= 100 else 2000 if year < 69 else 1900), month, day)
    except ValueError:
        return None


def _at(day: datetime, clock: str, line: str) -> datetime:
    """Add a matched time of day to a day. A zone in words, as 北京时间, may stand anywhere in the line."""
    [(period, digits, half_day, zone)] = _compiled(
        r"(?i)^(\D*)([\d:.时時点點分秒半]+) ?(?:([ap])\.?m\b\.?)?[ ,/|(]*([^)]*)"
    ).findall(clock.strip())
    digits, _, fraction = digits.partition(".") if ":" in digits else (digits, "", "")
    hour, minute, second, *_ = *_numbers(digits.replace("半", "30")), 0, 0
    period = period.strip() or half_day.lower()
    if "晚" in period or "夜" in period:
        hour += 12 * (5 <= hour <= 12)  # 晚上12点 ends the day, and 深夜1点 begins it.
    elif period in ("p", "下午") or (period == "中午" and hour < 3):
        hour += 12 * (hour < 12)
    elif period in ("a", "上午", "凌晨") and hour == 12:
        hour = 0
    if hour > 24 or minute > 59 or second > 59:
        return day
    found = day + timedelta(hours=hour, minutes=minute, seconds=second + float(f"0.{fraction}"))
    if not zone and re.search("时间|時間|[Tt]ime", line):
        zone = next((name for name in _ZONES_IN_WORDS if name in line.lower()), "")
    with suppress(ValueError):
        return found.replace(tzinfo=zone_named(zone)) if zone else found
    return found


def _relative_time(value: object, zone: str | None, crawled: float | None) -> datetime | None:
    """Read "3小时前" or "yesterday at 4 pm". "2 weeks ago" is refused, since it leaves the day open."""
    text = _normalised(value[:_LONGEST]) if isinstance(value, str) else ""
    for short, full in _IN_FULL.items():
        text = re.sub(short, full, text)
    phrase = found[0] if (found := _compiled(_RELATIVE).search(text)) else ""
    if not phrase or re.search(_IN_WEEKS, phrase) or (age := _age(phrase)) is None:
        return None
    now, in_days = parse_time(crawled) or datetime.now(timezone.utc), re.search(_IN_DAYS, phrase)
    # Without a zone, "today" in Chinese most likely means China's.
    local = zone or ("+08:00" if in_days and not phrase.isascii() else "UTC")
    then = (now.astimezone(timezone.utc) - age).astimezone(zone_named(local)).replace(microsecond=0)
    if not in_days:
        return then
    day, clock = datetime.combine(then, time()), _compiled(rf"(?i)(?<!\d){_CLOCK}").search(text)
    return _at(day, clock[0], text) if clock else day


@lru_cache(maxsize=1024)
def _age(phrase: str) -> timedelta | None:
    """Return how long ago a phrase such as "3 hours ago" is."""
    phrase = re.sub(r"(\d*)半", r"0\1.5", _in_digits(phrase)).translate(_AS_DATEPARSER_SPELLS)
    with suppress(ValueError, OverflowError):
        then: datetime | None = _relative_parser().get_date_data(phrase).date_obj
        if then and _ANY_MOMENT - timedelta(days=366) < then <= _ANY_MOMENT:
            return _ANY_MOMENT - then
    return None


@cache
def _relative_parser() -> Any:
    from dateparser.date import DateDataParser

    settings: Any = {"PARSERS": ["relative-time"], "RELATIVE_BASE": _ANY_MOMENT, "TIMEZONE": "UTC"}
    return DateDataParser(languages=["en", "zh"], settings=settings | {"RETURN_AS_TIMEZONE_AWARE": False})
