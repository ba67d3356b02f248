import random
import subprocess
import sys
import time
from datetime import date, datetime

import pytest

from scrapy_sieve import Article, Config, SettingError, Sieve
from scrapy_sieve._dates import hours_between, is_earlier, parse_time, published_time, sort_seconds


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("2025-04-17T09:20:00Z", "2025-04-17T09:20:00+00:00"),
        ("2025-04-17T09:20:00.5+0800", "2025-04-17T09:20:00.500000+08:00"),
        (" 2025-04-17 ", "2025-04-17T00:00:00"),
        ("2025/4/7 9:20", "2025-04-07T09:20:00"),
        ("发布时间：2025年04月17日09:20 来源：海风网", "2025-04-17T09:20:00"),
        ("2025年4月17日 星期四 下午3:05", "2025-04-17T15:05:00"),
        ("２０２５年４月１７日 9时5分", "2025-04-17T09:05:00"),
        ("二〇二五年十月二十日", "2025-10-20T00:00:00"),
        ("Thu, 17 Apr 2025 09:20:00 +0800", "2025-04-17T09:20:00+08:00"),
        ("Thu Apr 17 09:20:00 +0000 2025", "2025-04-17T09:20:00+00:00"),
        ("Thu Apr 17 2025 09:20:00 GMT+0800 (China Standard Time)", "2025-04-17T09:20:00+08:00"),
        ("Sept. 3rd, 2025 at 4:05 p.m. EDT", "2025-09-03T16:05:00-04:00"),
        ("Updated 4.05pm BST, Thu 17 April 2025", "2025-04-17T16:05:00+01:00"),
        ("April 17, 2025 10:00 CST", "2025-04-17T10:00:00"),
        ("Thu 17 Apr 2025 21.20 BST", "2025-04-17T21:20:00+01:00"),
        ("Updated April 18, 2025 10:00; Published April 17, 2025 09:20", "2025-04-17T09:20:00"),
        ("更新时间：2025-04-18 10:00 发布时间：2025-04-17 09:20", "2025-04-17T09:20:00"),
        ("2025-04-17 09:20 发布于青岚", "2025-04-17T09:20:00"),
        ("Fri, 3 Nov 23", "2023-11-03T00:00:00"),
        ("November 3, 2023 / 2:23 PM / ET", "2023-11-03T14:23:00-04:00"),
        ("17-APR-2025", "2025-04-17T00:00:00"),
        ("17/04/2025 - 18:12", "2025-04-17T18:12:00"),
        ("04/17/2025", "2025-04-17T00:00:00"),
        ("05.04.2025", "2025-04-05T00:00:00"),
        ("2025-04-17 25:61", "2025-04-17T00:00:00"),
        ("20250417", "2025-04-17T00:00:00"),
        (20250417092000, "2025-04-17T09:20:00"),
        (1744881600, "2025-04-17T09:20:00+00:00"),
        (1744881600.0, "2025-04-17T09:20:00+00:00"),
        ("1744881600000", "2025-04-17T09:20:00+00:00"),
        (date(2025, 4, 17), "2025-04-17T00:00:00"),
        ([datetime(2025, 4, 17, 9, 20)], "2025-04-17T09:20:00"),
        ("2024年5月14日 凌晨12:30 +08:00", "2024-05-14T00:30:00+08:00"),
        ("2024年5月14日 中午12:30", "2024-05-14T12:30:00"),
        ("2024年5月14日 晚上12点半", "2024-05-15T00:30:00"),
        ("2024年5月14日傍晚6点", "2024-05-14T18:00:00"),
        ("May 14, 2024 12:30 AM", "2024-05-14T00:30:00"),
        ("北京时间2024年5月14日 14:23", "2024-05-14T14:23:00+08:00"),
        ("2024-05-14 14:23（北京時間）", "2024-05-14T14:23:00+08:00"),
        ("2024年5月14日 美东时间 下午2:23", "2024-05-14T14:23:00-04:00"),
        ("April 17, 2025 6:20 p.m. ET", "2025-04-17T18:20:00-04:00"),
        ("6:20 PM PT, Jan 17, 2025", "2025-01-17T18:20:00-08:00"),
        ("July 4, 2025 6:20pm (Eastern Time)", "2025-07-04T18:20:00-04:00"),
        ("17 avril 2025 18:20 et mis à jour", "2025-04-17T18:20:00"),
        ("Beijing time May 14, 2024 14:23", "2024-05-14T14:23:00+08:00"),
        ("2025-04-17 09:20 Asia/Shanghai", "2025-04-17T09:20:00+08:00"),
        ("Thu, 17 Apr 25 9:20:00 UT", "2025-04-17T09:20:00+00:00"),
        ("2024/5/14 上午12:30", "2024-05-14T00:30:00"),
        ("17 de abril de 2025", "2025-04-17T00:00:00"),
        ("2025-04-17 09:20 UTC-3", "2025-04-17T09:20:00-03:00"),
        ("Thu, 17 Apr 25 09:20:00 +0100", "2025-04-17T09:20:00+01:00"),
        ("Saturday, 17-Apr-99 09:20:00 GMT", "1999-04-17T09:20:00+00:00"),
        (time.gmtime(1744881600), "2025-04-17T09:20:00+00:00"),
        ([time.struct_time((2025, 4, 17, 9, 20, 0, 3, 107, 0))], "2025-04-17T09:20:00+00:00"),
        ([2025, 4, 17, 9, 20, 0, 3, 107, 0], "2025-04-17T09:20:00+00:00"),
        (time.strptime("2025-04-17 09:20", "%Y-%m-%d %H:%M"), "2025-04-17T09:20:00"),
        (time.strptime("2025-04-17 09:20+0800", "%Y-%m-%d %H:%M%z"), "2025-04-17T09:20:00+08:00"),
        (b"2025-04-17", "2025-04-17T00:00:00"),
    ],
)
def test_usual_spellings_are_read(value, expected):
    assert parse_time(value).isoformat() == expected


@pytest.mark.parametrize(
    "value",
    [
        *(None, "", [], {}, True, 0, -5, float("nan"), float("inf"), "3 hours ago", "May 2025", "03/05/2025"),
        *("2025-02-30", "2025-13-01", "0001-01-01T00:00:00Z", "Top 10 markets 2024", "99999999"),
        *(
            "1970-01-01 08:00",
            "1969-12-31T19:00:00-05:00",
            "December 31, 1969",
            "Thu, 01 Jan 70 00:00:00 GMT",
        ),
        *(time.gmtime(0), date(1970, 1, 1), "1970年1月1日"),
    ],
)
def test_no_day_is_guessed(value):
    assert parse_time(value) is None


CRAWLED = 1715718600.5  # 2024-05-14 20:30 UTC, which is 04:30 on the 15th in China


@pytest.mark.parametrize(
    ("value", "zone", "published"),
    [
        ("2024-05-14 09:00", None, "2024-05-14T09:00:00"),
        ("2024-05-14 09:00", "Asia/Shanghai", "2024-05-14T09:00:00+08:00"),
        ("2024-01-14 09:00", "America/New_York", "2024-01-14T09:00:00-05:00"),
        ("2024-05-14 09:00 GMT", "UTC+8", "2024-05-14T09:00:00+00:00"),
        ("2024-05-14", "+08:00", "2024-05-14"),
        ("3小时前", None, "2024-05-14T17:30:00+00:00"),
        ("发布于 三个小时前 来源：海风网", "Asia/Shanghai", "2024-05-15T01:30:00+08:00"),
        ("半小時前", None, "2024-05-14T20:00:00+00:00"),
        ("刚刚", None, "2024-05-14T20:30:00+00:00"),
        (["Updated 1 hour 20 mins ago"], None, "2024-05-14T19:10:00+00:00"),
        ("an hour ago", None, "2024-05-14T19:30:00+00:00"),
        ("1 day and 3 hours ago", None, "2024-05-13T17:30:00+00:00"),
        ("1天3小时前", None, "2024-05-13T17:30:00+00:00"),
        ("1.5 hours ago", None, "2024-05-14T19:00:00+00:00"),
        ("一个半小时前", None, "2024-05-14T19:00:00+00:00"),
        ("a second ago", None, "2024-05-14T20:29:59+00:00"),
        ("1 week, 2 days ago", None, None),
        ("half an hour ago", None, "2024-05-14T20:00:00+00:00"),
        ("twenty-five minutes ago", None, None),
        ("昨晚9:15", "+08:00", "2024-05-14T21:15:00+08:00"),
        ("May 14, 2024 — 4:05 pm, ET", None, "2024-05-14T16:05:00-04:00"),
        ("3h ago", None, "2024-05-14T17:30:00+00:00"),
        ("昨天 14:23", None, "2024-05-14T14:23:00"),
        ("今日凌晨12:30", "+08:00", "2024-05-15T00:30:00+08:00"),
        ("Yesterday at 4:05 pm ET", None, "2024-05-13T16:05:00-04:00"),
        ("5分鐘之前", None, "2024-05-14T20:25:00+00:00"),
        ("两天前", None, "2024-05-13"),
        ("3 days ago", None, "2024-05-11"),
        ("today", "Asia/Tokyo", "2024-05-15"),
        *(
            (vague, None, None)
            for vague in ("2 months ago", "1年前", "今日头条", "5 min read", "9" * 30 + "天前")
        ),
    ],
)
def test_a_time_is_completed_from_the_zone_and_the_time_of_the_crawl(value, zone, published):
    assert published_time(value, zone, CRAWLED) == published


def test_a_verdict_has_the_time_in_the_spiders_zone():
    with Sieve(Config(timezone="Asia/Shanghai")) as sieve:
        [verdict] = sieve.check_many(
            [Article("The ferry sails again today.", date="3小时前", crawled=CRAWLED)]
        )
    assert verdict.published == "2024-05-15T01:30:00+08:00"


@pytest.mark.parametrize("zone", ["Asia/Beijing", "Asia", "CST", "+25:00", "8", "../zone", "a\0b", "x" * 999])
def test_an_unknown_zone_stops_the_start(zone):
    with pytest.raises(SettingError, match="SIEVE_TIMEZONE must be a zone such as"):
        Config(timezone=zone)


@pytest.mark.parametrize(
    ("a", "b", "is_certain"),
    [
        ("2024-05-14T09:00:00", "2024-05-14T09:01:00", True),
        ("2024-05-14T15:00:00+08:00", "2024-05-14T08:00:00+00:00", True),
        ("2024-05-14T15:00:00+08:00", "2024-05-14T09:00:00", False),
        ("2024-05-14T15:00:00+08:00", "2024-05-14T21:01:00", True),
        ("2024-05-14T09:00:00", "2024-05-14T21:00:00+00:00", False),
        ("2024-05-14T09:00:00", "2024-05-14T21:01:00+00:00", True),
        ("2024-05-14", "2024-05-14T23:00:00", False),
        ("2024-05-14", "2024-05-15", True),
        ("2024-05-14", "2024-05-15T09:00:00+08:00", False),
        ("2024-05-14", "2024-05-14", False),
        ("1969-12-31T19:00:00", "2024-05-14", False),
        (None, "2024-05-14", False),
    ],
)
def test_a_page_is_earlier_only_when_that_is_certain(a, b, is_certain):
    assert is_earlier(a, b) == is_certain
    assert not is_earlier(b, a)


def test_a_bare_day_is_in_the_zone_that_is_given():
    assert is_earlier("2024-05-14", "2024-05-15T09:00:00+08:00", "Asia/Shanghai")


@pytest.mark.parametrize(
    ("earlier", "later", "hours"),
    [
        ("2024-05-14", "2024-05-15", 24),
        ("2024-05-14T07:00:00", "2024-05-15T06:30:00", 23.5),
        ("2024-05-14", "2024-05-15T06:00:00", 24),
        ("2024-05-14", "2024-05-14T23:00:00", 0),
        ("2024-05-14T07:00:00+00:00", "2024-05-15T07:00:00", 24),
        ("2024-05-14T07:00:00+00:00", "2024-05-15T07:00:00+08:00", 16),
        ("2024-05-15", "2024-05-14", -24),
    ],
)
def test_a_sites_times_are_from_one_clock_unless_both_have_a_zone(earlier, later, hours):
    assert hours_between(earlier, later) == pytest.approx(hours)


def test_sorting_never_contradicts_a_certain_order():
    choose = random.Random(0)
    endings = ["", *(f"T{hour:02}:00:00{zone}" for hour in range(24) for zone in ("", "+08:00", "-05:00"))]
    for _ in range(3000):
        a, b = (f"2024-05-1{choose.randint(1, 3)}{choose.choice([*endings, *[''] * 20])}" for _ in "ab")
        assert not is_earlier(a, b) or sort_seconds(a) < sort_seconds(b)


def test_only_a_relative_time_loads_dateparser():
    program = (
        "import sys; from scrapy_sieve._dates import published_time as read;"
        "read('2024年5月14日 9:00'); read('Tue, 14 May 24 09:00 ET'); read('n/a'); sys.exit('dateparser' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_any_text_gives_a_usable_time_or_none():
    choose = random.Random(0)
    parts = [
        *"-/.:+ TZ年月日时点半前(\ud800٣ſ",
        "2025-04-17 ",
        "2025",
        "99",
        "12",
        "4",
        "9:20",
        "May",
        "pm",
        "GMT",
        "下午",
    ]
    parts += ["ET", "小时", "昨天", " ago", " days", "北京时间", "ſep"]
    for _ in range(5000):
        published = published_time("".join(choose.choices(parts, k=choose.randint(1, 9))), "Europe/London")
        assert published is None or abs(sort_seconds(published)) < 1e10
