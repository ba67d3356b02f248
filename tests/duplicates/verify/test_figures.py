import random
import re

import pytest

from scrapy_sieve._duplicates.verify.figures import figures


def only_figure(text):
    (figure,) = figures(text)
    return figure


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("1,200", 1200),
        ("1.2万", 12_000),
        ("12400万", 124_000_000),
        ("1亿2000万", 120_000_000),
        ("3万5000人", 35_000),
        ("十五", 15),
        ("五百三十万", 5_300_000),
        ("一千零二十", 1020),
        ("两万亿", 2e12),
        ("二〇二三", 2023),
        ("四点二", 4.2),
        ("5千米", 5),
        ("2.5 billion", 2.5e9),
        ("$350m", 3.5e8),
        ("一万五", 15_000),
        ("1万5", 15_000),
        ("1万2743.88点", 12_743.88),
        ("两千三", 2300),
        ("零下6度", 6),
        ("two thousand five hundred", 2500),
        ("twenty-five", 25),
        ("three hundred thousand", 300_000),
    ],
)
def test_a_figure_is_read_however_it_is_spelt(text, amount):
    assert only_figure(text).value == amount


@pytest.mark.parametrize(
    ("new", "old", "same"),
    [
        ("about 8,000", "7,962", True),
        ("54万", "540703", True),
        ("近150", "148.7", True),
        ("150 metres", "150m", True),
        ("三成", "30%", True),
        ("晚上10点", "22时", True),
        ("9时", "21时", False),
        ("四成五", "45%", True),
        ("20 dead", "18 dead", False),
        ("3%", "3.25%", False),
        ("400余人", "300余人", False),
        ("54万", "548000", True),
        ("3,100", "3,180", False),
        ("2020", "2023", False),
        ("1.25 billion", "1.2 billion", False),
        ("1,234 dead", "1,200 dead", False),
    ],
)
def test_rounding_is_told_from_change(new, old, same):
    assert only_figure(new).agrees(only_figure(old)) is same


def test_any_run_of_numerals_has_a_value_that_agrees_with_itself():
    chance = random.Random(0)
    pieces = [*"0159.,点零一两十百千万亿多 -m", "twenty", "one", " million", "monday", "dozen"]
    text = "".join(chance.choices(pieces, k=30_000))
    found = figures(text)
    assert len(found) > 1000
    assert all(figure.agrees(figure) for figure in found)
    assert sum(a.agrees(b) for a in found[:150] for b in found[:150]) < 150 * 150 / 2


@pytest.mark.parametrize(
    ("sign", "texts"),
    [
        ("-", ["-5", "负5", "零下5度", "minus 5", "-$5", "↓5", "▼ 5", "5%↓", "5 points ↘", "(0.42)"]),
        ("+", ["+5", "↑5", "⬆5%", "📈 5", "5%▲"]),
        ("<", ["<5", "≤ 5"]),
        (">", [">5", ">=5"]),
        ("by", ["cut by 5", "下调了5"]),
        ("to", ["cut to $5", "下调至5"]),
        ("", ["5", "covid-19", "(2024)", "(3.5%)", "达到了5"]),
    ],
)
def test_a_sign_is_read_from_a_symbol_a_word_or_an_arrow(sign, texts):
    assert [only_figure(text).sign() for text in texts] == [sign] * len(texts)


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("$5", "5 dollars", True),
        ("¥5", "5元", True),
        ("¥5", "5日元", True),
        ("5公斤", "5 kg", True),
        ("5元", "5日元", False),
        ("hk$5", "$5", False),
        ("5%", "5个百分点", False),
    ],
)
def test_spellings_of_one_unit_agree(first, second, same):
    ours, theirs = (only_figure(text).units() for text in (first, second))
    assert ours and theirs
    assert bool(ours & theirs) is same


def in_glyphs(number):
    digits = [int(digit) for digit in f"{number:04}"]
    places = (
        "零一二三四五六七八九"[d] + (scale if d else "")
        for d, scale in zip(digits, ["千", "百", "十", ""], strict=True)
    )
    return re.sub("零+", "零", "".join(places)).strip("零")


def test_a_number_has_one_value_in_all_its_spellings():
    chance = random.Random(0)
    for _ in range(300):
        high, low = chance.randint(1, 9999), chance.randint(1000, 9999)
        number = 10_000 * high + low
        spellings = [
            f"{number}",
            f"{number:,}",
            f"{high}万{low}",
            f"{high}.{low}万",
            f"{in_glyphs(high)}万{in_glyphs(low)}",
        ]
        assert [only_figure(text).value for text in spellings] == [number] * 5, spellings
