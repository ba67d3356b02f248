import random

import pytest

from scrapy_sieve._addresses import page_address, page_family, site_of

PAGE = "https://wire.example/news/1.html"


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("https://wire.example/1", "wire.example"),
        ("https://m.news.wire.example/1", "wire.example"),
        ("http://News.Sina.com.cn:8080/a?b", "sina.com.cn"),
        ("https://www.bbc.co.uk./", "bbc.co.uk"),
        ("https://ann.github.io/post", "ann.github.io"),
        ("http://127.0.0.1:8000/a", "127.0.0.1"),
        ("http://[::1]/a", "::1"),
        ("http://localhost/a", "localhost"),
        ("in.jsonl:3", ""),
        ("http://[broken", ""),
        (None, ""),
    ],
)
def test_site_is_the_registered_domain(url, site):
    assert site_of(url) == site


@pytest.mark.parametrize(
    "url",
    [
        PAGE,
        PAGE + "?utm_source=a&UTM_Medium=b&spm=1.2",
        PAGE + "?from=timeline&isappinstalled=0",
        PAGE + "#comments",
        PAGE + "#:~:text=pier",
        PAGE + "#xtor=RSS-1",
        PAGE + ";jsessionid=A1",
        "http://www.wire.example:80/news/1.html",
        "HTTPS://M.Wire.example/news/x/../%31.html",
        "https://amp.wire.example/news/1.html?amp=1",
        "https://wire-example.cdn.ampproject.org/c/s/wire.example/news/1.html",
    ],
)
def test_addresses_of_one_page_are_one(url):
    assert page_address(url) == PAGE


@pytest.mark.parametrize(
    "ending", ["?t=2", "?id=2", "?from=20", "#/article/1", "#!a1", "#id=2", "/amp/", "/"]
)
def test_text_must_decide_where_the_address_cannot(ending):
    page = "https://wire.example/news/1"
    assert page_address(page + ending) != page_address(page)
    assert page_family(page + ending) == page_family(page)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (PAGE, "https://wire.example/news/2.html"),
        (PAGE, "https://sport.wire.example/news/1.html"),
        (PAGE, "https://wire.example:8443/news/1.html"),
        ("https://amp.co.uk/a", "https://m.co.uk/a"),
        ("in.jsonl#1", "in.jsonl#2"),
    ],
)
def test_other_pages_are_of_another_family(one, other):
    assert page_family(one) != page_family(other)


def test_order_and_spelling_of_the_query_do_not_count():
    assert page_address(PAGE + "?b=桥&a=1") == page_address(PAGE + "?a=1&b=%e6%a1%a5")


def test_any_string_has_a_stable_address():
    choose = random.Random(0)
    parts = [*"/?#&=.:@[]%; 桥\ud800\0", "m.", "amp", "utm_a", "a", "1", "wire.example"]
    for _ in range(2000):
        url = "https://" + "".join(choose.choices(parts, k=choose.randint(0, 8)))
        assert isinstance(site_of(url), str)
        assert isinstance(page_family(url), str)
        url = "https://wire.example/" + "".join(choose.choices(["a", "/", ".", "1", "-"], k=6))
        assert page_address(url) == page_address(url + "#top")
