"""A download is skipped only for a page that has been dealt with for good."""

import time

import pytest

from scrapy_sieve import Article, Config, Sieve
from tests.articles import FERRY_EN, FIRE_EN, MATCH_ZH, MUSEUM_ZH, PLANT_ZH

URLS = [f"https://site{number}.example/1" for number in range(7)]


def test_delivered_pages_and_their_copies_are_known_and_no_others(store):
    texts = [FIRE_EN, FIRE_EN, "Soon.", FERRY_EN, FIRE_EN, MUSEUM_ZH]
    with Sieve(Config(store=store)) as sieve:
        list(sieve.check_many([*map(Article, texts, URLS), Article(PLANT_ZH, URLS[3])]))
        sieve.restore(URLS[4])
        sieve.always_fetch([URLS[5]])
        sieve.claim([Article(MATCH_ZH, URLS[6])])
        assert sieve.known([*URLS, "https://new.example/", ""]) == [True, True, *[False] * 7]
        assert sieve.record(URLS[5])[0].keep


def test_a_page_is_not_known_to_a_spider_with_other_topics(store):
    ferries, prior = ({"client": {"names": [name]}} for name in ("Northgate", "Helen Prior"))
    with Sieve(Config(store=store, topics=ferries)) as one, Sieve(Config(store=store, topics=prior)) as other:
        one.check(FERRY_EN, URLS[0])
        assert (one.known(URLS[:1]), other.known(URLS[:1])) == ([True], [False])


def test_a_page_that_is_skipped_every_day_does_not_expire(store, monkeypatch):
    now = time.time()
    with Sieve(Config(store=store)) as sieve:
        list(sieve.check_many(map(Article, (FIRE_EN, FIRE_EN, FERRY_EN), URLS)))
    for day in range(1, 6):
        monkeypatch.setattr(time, "time", lambda day=day: now + day * 86_400)
        with Sieve(Config(store=store, max_age_days=2)) as sieve:
            assert sieve.known(URLS[1:2]) == [True]
            assert day < 5 or sieve.known(URLS[:3]) == [True, True, False]


def test_a_page_that_gave_only_a_headline_is_fetched_again():
    with Sieve() as sieve:
        assert sieve.check([], URLS[0], "Snow covers the old harbour").keep
        assert sieve.known(URLS[:1]) == [False]


@pytest.mark.parametrize("placeholder", ["Loading...", "正在加载，请稍候..."])
def test_a_page_that_gave_only_a_placeholder_is_fetched_again(placeholder):
    with Sieve() as sieve:
        for url in URLS[:2]:
            sieve.check(placeholder, url)
        assert sieve.known(URLS[:2]) == [False, False]
