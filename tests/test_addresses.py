import random

import pytest

from scrapy_sieve._addresses import name_two_articles, page_address, page_family, site_of

PAGE = "https://wire.example/news/1.html"


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("https://wire.example/1", "wire.example"),
        ("https://m.news.wire.example/1", "wire.example"),
        ("http://News.Sina.com.cn:8080/a?b", "sina.com.cn"),
        ("https://www.bbc.co.uk./", "bbc.co.uk"),
        ("https://ann.github.io/post", "ann.github.io"),
        ("https://ann.substack.com/p/pier", "ann.substack.com"),
        ("https://www.ann.wordpress.com", "ann.wordpress.com"),
        ("https://www.wordpress.com/about", "wordpress.com"),
        ("https://medium.com/@ann/pier-1a2b?source=rss", "medium.com/@ann"),
        ("https://ann.medium.com/pier-1a2b", "ann.medium.com"),
        ("https://blog.csdn.net/ann/article/details/1", "blog.csdn.net/ann"),
        ("https://m.sohu.com/a/123_456?spm=1", "sohu.com/456"),
        ("https://news.sohu.com/1.html", "sohu.com"),
        ("https://mp.weixin.qq.com/s?mid=1&__biz=MzA1==&idx=1", "mp.weixin.qq.com/MzA1"),
        ("https://baijiahao.baidu.com/s?id=179&wfr=spider&for=pc", "baijiahao.baidu.com/179"),
        ("https://open.substack.com/pub/harbour/p/pier", "substack.com/pub/harbour"),
        ("https://new.qq.com/rain/a/20240514A01BCD00", "new.qq.com/20240514A01BCD00"),
        ("https://weibo.com/ttarticle/p/show?id=2309", "weibo.com/2309"),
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
    "ending",
    [
        "?t=2",
        "?_=171",
        "?v=3",
        "?from=20",
        "?cid=rss",
        "?edition=uk",
        "?user_id=7",
        "#/article/1",
        "#!a1",
        "/amp/",
        "/",
    ],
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


@pytest.mark.parametrize(
    "ending",
    [
        "?id={}",
        "?t=5&NewsID={}",
        "?__biz=Mz&mid={}",
        "?p={}",
        "?story=pier-{}",
        "?zbgg={}",
        "/viewtopic.php?f=3&t={}",
        "?{}",
        "#id={}",
        "#/show?aid={}",
    ],
)
def test_a_parameter_that_names_an_article_makes_two_pages(ending):
    one, other = (PAGE + ending.format(number) for number in (1, 2))
    assert len({page_family(one), page_family(other), page_family(PAGE)}) == 3
    assert name_two_articles(one, other)
    assert not name_two_articles(one, PAGE)


def test_an_article_is_of_one_family_however_it_was_shared():
    page = "https://mp.weixin.qq.com/s?__biz=MzA1&mid=22&idx=1&sn=9f"
    shared = page + "&chksm=8b1&scene=21&srcid=0514&key=77a&ascene=1&sharer_shareid=5"
    assert page_family(shared) == page_family(page)
    assert not name_two_articles(page, shared)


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


def test_a_key_names_an_article_unless_another_parameter_does():
    assert name_two_articles(f"{PAGE}?key=abc", f"{PAGE}?key=def")
    assert page_family(f"{PAGE}?mid=1&key=abc") == page_family(f"{PAGE}?mid=1&key=def")
