import random
from datetime import date, datetime

import pytest

from scrapy_sieve._dates import parse_time, timestamp


@pytest.mark.parametrize(
    ("value", "time"),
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
        (b"2025-04-17", "2025-04-17T00:00:00"),
    ],
)
def test_usual_spellings_are_read(value, time):
    assert parse_time(value).isoformat() == time


@pytest.mark.parametrize(
    "value",
    [
        *(None, "", [], {}, True, 0, -5, float("nan"), float("inf"), "3 hours ago", "May 2025", "03/05/2025"),
        *("2025-02-30", "2025-13-01", "0001-01-01T00:00:00Z", "Top 10 markets 2024", "99999999"),
    ],
)
def test_no_day_is_guessed(value):
    assert parse_time(value) is None


def test_naive_times_compare_as_utc():
    assert timestamp(parse_time("2025-04-17 09:20")) == timestamp(parse_time("2025-04-17 17:20+08:00"))


def test_any_text_gives_a_usable_time_or_none():
    choose = random.Random(0)
    parts = [*"-/.:+ TZ年月日时\ud800", "2025-04-17 ", "2025", "99", "12", "4", "May", "pm", "GMT", "下午"]
    for _ in range(3000):
        time = parse_time("".join(choose.choices(parts, k=choose.randint(1, 9))))
        assert time is None or abs(timestamp(time)) < 1e10
