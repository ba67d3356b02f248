"""Copies that are delivered all the same: for another topic, from a protected site, or after a restore."""

import pytest

from scrapy_sieve import Article, Config, SettingError, Sieve
from tests.articles import FERRY_EN, FIRE_EN, MATCH_ZH, PLANT_ZH

FERRIES, PRIOR = {"ferries": {"names": ["Northgate"]}}, {"prior": {"names": ["Helen Prior"]}}
QUOTE = FERRY_EN.split("\n")[1]


def pages(*texts, site="a"):
    return [Article(text, f"https://{site}{number}.example/1") for number, text in enumerate(texts)]


def run(store, articles, **settings):
    with Sieve(Config(store=store, **settings)) as sieve:
        return list(sieve.check_many(articles))


def delivered(store, articles, **settings):
    return [list(verdict.topics) if verdict.keep else None for verdict in run(store, articles, **settings)]


def test_a_copy_is_delivered_once_for_each_topic_that_has_not_had_its_story(store):
    assert delivered(store, pages(FERRY_EN), topics=FERRIES) == [["ferries"]]
    copies = pages(QUOTE, QUOTE, FERRY_EN, FERRY_EN, site="b")
    # The full text is news to a client who has had only an excerpt.
    assert delivered(store, copies, topics=PRIOR) == [["prior"], None, ["prior"], None]
    assert delivered(store, pages(FERRY_EN, site="c"), topics=FERRIES | PRIOR) == [None]


def test_a_copy_goes_only_to_the_topics_that_lack_it(store):
    run(store, pages(FERRY_EN), topics=FERRIES)
    assert delivered(store, pages(FERRY_EN, site="b"), topics=FERRIES | PRIOR) == [["prior"]]


def test_a_page_is_not_seen_for_a_topic_that_never_had_it(store):
    runs = [
        delivered(store, pages(FERRY_EN), topics=topics, drop_seen=True) for topics in (FERRIES, PRIOR) * 2
    ]
    assert runs == [[["ferries"]], [["prior"]], [None], [None]]


def test_spiders_with_other_seed_words_are_other_topics(store):
    seeds = [["储能", "电站"], ["村民", "学校"], ["储能", "电站"]]
    kept = [
        run(store, pages(PLANT_ZH, site=f"s{n}"), seed_words=each)[0].keep for n, each in enumerate(seeds)
    ]
    assert kept == [True, True, False]


def test_a_spider_gets_a_story_with_its_must_keep_word_once_though_another_has_had_it(store):
    run(store, pages(FERRY_EN), topics=FERRIES)
    settings = {"topics": {"other": {"names": ["Orwick"]}}, "must_keep_words": ["Helen Prior"]}
    runs = [run(store, pages(FERRY_EN, FERRY_EN, site=site), **settings) for site in "bc"]
    assert [verdict.keep for verdicts in runs for verdict in verdicts] == [True, False, False, False]


def test_a_copy_takes_the_place_of_one_that_its_topic_never_received(store):
    run(store, pages(FERRY_EN), topics=FERRIES)
    with Sieve(Config(store=store, topics=PRIOR)) as sieve:
        copies = pages(FERRY_EN, FERRY_EN, site="b")
        first, second = sieve.claim(copies)
        assert (first.keep, second.reason) == (True, "waiting")
        assert sieve.claim(copies[1:], released=[first.claim])[0].claim is not None


@pytest.mark.parametrize("setting", [{"keep_earlier": True}, {"protected_domains": ["wire.example"]}])
def test_any_number_of_kept_copies_leaves_later_ones_dropped(setting):
    kept = [
        Article(FIRE_EN, f"https://wire.example/{n}", date=f"2024-05-05 10:{59 - n:02}") for n in range(50)
    ]
    verdicts = run(
        None, [*kept, Article(FIRE_EN, "https://blog.example/1", date="2024-05-05 12:00")], **setting
    )
    assert [verdict.keep for verdict in verdicts] == [True] * 50 + [False]


def test_a_restored_page_leaves_its_story_and_is_the_original_of_its_own_reposts(store):
    first, wronged, repost = articles = pages(FERRY_EN, QUOTE, QUOTE)
    assert {verdict.matched_url for verdict in run(store, articles)} == {None, first.url}
    with Sieve(Config(store=store)) as sieve:
        sieve.restore(wronged.url)
        assert [entry.url for entry in sieve.story(first.url)] == [first.url, repost.url]
    assert run(store, articles[:2])[1].matched_url is None
    assert run(store, articles)[2].matched_url == wronged.url
    with Sieve(Config(store=store)) as sieve:
        assert [entry.url for entry in sieve.story(first.url)] == [first.url]
        assert [entry.role for entry in sieve.story(wronged.url)] == ["article", "repost"]


@pytest.mark.parametrize("duplicates", [True, False])
@pytest.mark.parametrize(("topic", "wanted"), [("prior", "prior"), (None, "ferries")])
def test_a_restored_page_that_is_off_topic_goes_to_the_named_or_nearest_topic(
    store, duplicates, topic, wanted
):
    settings, (page,) = {"topics": FERRIES | PRIOR, "duplicates_enabled": duplicates}, pages(MATCH_ZH)
    assert delivered(store, [page], **settings) == [None]
    with Sieve(Config(store=store, **settings)) as sieve:
        with pytest.raises(SettingError, match="no topic 'sport'"):
            sieve.restore(page.url, "sport")
        sieve.restore(page.url, topic)
    assert [delivered(store, [page], **settings) for _ in range(2)] == [[[wanted]]] * 2


def test_a_client_who_has_had_most_of_an_article_still_gets_the_whole(store):
    run(store, pages(FERRY_EN), topics=FERRIES)
    copies = pages(FERRY_EN.rpartition("\n")[0], FERRY_EN, site="b")
    assert [(v.keep, v.reason) for v in run(store, copies, topics=PRIOR)] == [(True, "repost")] * 2


def test_a_topic_is_known_by_its_name_and_first_word_and_no_topic_is_one_too(store):
    lists = ["Northgate"], ["Northgate", "NGF"], ["Helen Prior"]
    settings = [*({"topics": {"client": {"names": names}}} for names in lists), {}, {}]
    kept = [run(store, pages(FERRY_EN, site=f"s{n}"), **each)[0].keep for n, each in enumerate(settings)]
    assert kept == [True, False, True, True, False]
