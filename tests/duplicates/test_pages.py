"""One page is one page, whatever its address, and different articles never merge."""

import random

import pytest
import redis

from scrapy_sieve import Article, Config, Sieve
from scrapy_sieve import _streaming as streaming
from scrapy_sieve._cli import main
from tests.articles import FERRY_EN, FIRE_EN, PLANT_ZH, stream, unrelated

PAGE = "https://www.herald.example/news/fire"
ADDRESSES = [
    f"{PAGE}?utm_source=feed&spm=1.2",
    f"{PAGE}#comments",
    "http://m.herald.example/news/fire",
    "https://amp.herald.example/news/fire/amp",
    f"{PAGE}?t=2",
]
ARREST = "\nOn Monday detectives arrested a former employee, who is accused of starting the blaze."


def run(articles, **settings):
    with Sieve(Config(**settings)) as sieve:
        return list(
            sieve.check_many(Article(*article) if type(article) is tuple else article for article in articles)
        )


def told(articles, **settings):
    return [(verdict.reason, verdict.keep) for verdict in run(articles, **settings)]


def reasons(articles, **settings):
    return [verdict.reason for verdict in run(articles, **settings)]


@pytest.mark.parametrize("address", ADDRESSES)
def test_a_page_is_delivered_once_a_run_under_the_address_that_it_came_with(address, tmp_path):
    both = [(FIRE_EN, PAGE), (FIRE_EN, address)]
    settings = {"store": tmp_path, "protected_domains": ["herald.example"]}
    assert told(both, **settings) == [("new", True), ("seen", False)]
    again = run(both[::-1], **settings)
    assert [(v.reason, v.keep, v.url) for v in again] == [("seen", True, address), ("seen", False, PAGE)]
    assert told(both[1:], drop_seen=True, **settings) == [("seen", False)]


def test_the_same_url_passes_again_unless_once_is_asked_for():
    assert told([(FIRE_EN, PAGE)] * 2) == [("new", True), ("seen", True)]
    with Sieve() as sieve:
        assert [v.keep for v in sieve.check_many([Article(FIRE_EN, PAGE)] * 2, once=True)] == [True, False]


@pytest.mark.parametrize(
    ("canonical", "reason"),
    [(PAGE, "seen"), ("https://herald.example/", "repost"), (None, "repost")],
)
def test_a_canonical_link_within_the_site_names_the_page(canonical, reason):
    first = Article(FIRE_EN, PAGE, canonical=canonical)
    assert (
        reasons([first, Article(FIRE_EN, "https://herald.example/print/7", canonical=canonical)])[1] == reason
    )


def test_a_canonical_link_to_another_site_does_not_hide_a_repost():
    assert (
        reasons([(FIRE_EN, PAGE), Article(FIRE_EN, "https://blog.example/1", canonical=PAGE)])[1] == "repost"
    )


@pytest.mark.parametrize("address", ["/show?id={}", "/#/article/{}", "/story/{}"])
def test_different_articles_at_like_addresses_never_merge(address):
    texts = [PLANT_ZH, PLANT_ZH.replace("12400", "987000"), FERRY_EN, FIRE_EN]
    site = "https://herald.example"
    verdicts = run(
        Article(text, site + address.format(n), canonical=f"{site}/news") for n, text in enumerate(texts)
    )
    assert [verdict.reason for verdict in verdicts] == ["new"] * 4
    assert len({verdict.story for verdict in verdicts}) == 4


@pytest.mark.parametrize("footer", ["", "\nMore soon."])
def test_a_sites_own_repost_under_another_headline_is_another_page(footer):
    first = (FIRE_EN, "https://herald.example/show?id=1", "Fire destroys warehouse")
    second = (FIRE_EN + footer, "https://herald.example/show?id=2", "Warehouse destroyed by fire")
    assert reasons([first, second]) == ["new", "repost"]


def test_a_live_blog_that_grows_under_a_changing_query_is_a_version():
    texts = [FIRE_EN, FIRE_EN + ARREST, FIRE_EN + ARREST + "\nMore soon."]
    verdicts = run((text, f"{PAGE}?t={n}") for n, text in enumerate(texts))
    assert [verdict.reason for verdict in verdicts] == ["new", "version", "version"]
    assert len({verdict.story for verdict in verdicts}) == 1


@pytest.mark.parametrize("query", ["", "?t={}"])
def test_a_live_blog_that_has_tripled_under_a_new_time_is_a_version(query):
    texts = [f"Updated 10:40\n{FIRE_EN}", "\n".join(["Updated 11:55", *unrelated(4)[::2], FIRE_EN])]
    assert reasons((text, PAGE + query.format(n)) for n, text in enumerate(texts)) == ["new", "version"]


@pytest.mark.parametrize("query", ["", "?t={}"])
@pytest.mark.parametrize(
    ("text", "counter"), [(FIRE_EN, "\nViews: {}\n"), (PLANT_ZH, "\n阅读量：{}\n")], ids=["en", "zh"]
)
def test_a_moving_counter_makes_no_version(text, counter, query):
    visits = [(text.replace("\n", counter.format(n), 1), PAGE + query.format(n)) for n in (312, 998, 1893)]
    assert reasons(visits) == ["new", "seen", "seen"]


@pytest.mark.parametrize("figure", ["65", "39"])
def test_a_corrected_figure_makes_a_version_however_little_it_moved(figure):
    assert reasons([(FIRE_EN.replace("40", figure), PAGE), (FIRE_EN, PAGE)]) == ["new", "version"]


@pytest.mark.parametrize(
    ("headline", "reason"),
    [
        ("Eastbrook furniture warehouse destroyed by fire", "seen"),
        (None, "seen"),
        ("Mayor Lindqvist arrested over Eastbrook warehouse fire", "version"),
    ],
)
def test_only_a_headline_with_news_makes_a_version(headline, reason):
    visits = [
        (FIRE_EN, PAGE, "Fire destroys Eastbrook furniture warehouse"),
        *[(FIRE_EN, PAGE, headline)] * 2,
    ]
    assert reasons(visits) == ["new", reason, "seen"]


@pytest.mark.parametrize("copied", [0, 20, 49])
def test_a_near_copy_of_any_of_fifty_versions_is_caught(copied, store):
    texts = [FIRE_EN.replace("40 families", f"{100 + 7 * n} families") for n in range(50)]
    assert reasons([(text, PAGE) for text in texts], store=store) == ["new", *["version"] * 49]
    (verdict,) = run([(texts[copied] + "\nShare this story", "https://blog.example/1")], store=store)
    assert (verdict.reason, verdict.matched_text) == ("repost", texts[copied])


def test_every_part_of_a_rolling_live_blog_stays_findable():
    posts = unrelated(140, sentences=2)[::2]
    versions = [("\n".join(posts[start : start + 12]), PAGE) for start in range(58)]
    excerpts = [("\n".join(posts[n : n + 3]), f"https://blog.example/{n}") for n in range(0, 66, 6)]
    assert set(reasons(versions + excerpts)[58:]) == {"excerpt"}


def test_picture_stories_are_told_apart_by_their_headlines():
    headlines = ["Snow covers the old harbour", "Lanterns over Selby Island", "Snow covers the old harbour"]
    pages = [("", f"https://site{n}.example/1", headline) for n, headline in enumerate(headlines)]
    assert reasons([*pages, ("", PAGE)]) == ["new", "new", "repost", "too_short"]


def test_a_notice_is_matched_with_the_one_under_its_own_headline():
    notice = "Trading in the company's shares is suspended from today, pending an announcement."
    names = ["Northgate Ferries", "Selby Mining", "Okafor Furniture", "Marlow Bank", "Prior Steel"]
    verdicts = run((notice, f"https://site{n}.example/1", name) for n, name in enumerate([*names, names[3]]))
    assert [verdict.matched_url for verdict in verdicts] == [*[None] * 5, "https://site3.example/1"]


@pytest.mark.parametrize(
    "edition",
    [
        Article(f"Open in app\n{FIRE_EN}", "https://m.herald.example/news/fire"),
        Article(FIRE_EN.rpartition("\n")[0], "https://herald.example/print/7", canonical=PAGE),
        Article(FIRE_EN.replace("40", "forty"), f"{PAGE}?t=2", "Warehouse destroyed"),
    ],
    ids=["mobile", "canonical", "headline"],
)
def test_another_edition_with_nothing_new_is_the_same_page(edition):
    assert told([(FIRE_EN, PAGE, "Warehouse destroyed"), edition]) == [("new", True), ("seen", False)]


def visits(count, seed):
    """The articles of `stream`, under changing addresses, headlines, times and responses."""
    chance = random.Random(seed)
    for url, text in stream(count, seed):
        yield Article(
            chance.choice([text, text, text, text, "Soon.", f"{text}\nViews: {chance.randrange(999)}"]),
            chance.choice([url, url, f"{url}?t={chance.randrange(3)}", f"{url}?utm_source=a", None]),
            chance.choice([None, None, text[:12], "Marlow Council denies it all"]),
            chance.choice([None, None, str(chance.randrange(40))]),
            chance.choice([None, f"2024-05-0{chance.randint(1, 9)}"]),
        )


@pytest.mark.parametrize("seed", range(2))
def test_batches_and_stores_agree_on_pages_and_pruning_leaves_no_key(seed, redis_url, monkeypatch):
    articles = [*visits(150, seed), *visits(150, seed)]

    def judged(size, store):
        monkeypatch.setattr(streaming, "BATCH_ARTICLES", size)
        with Sieve(Config(store=store, workers=0, keep_earlier=True)) as sieve:
            return list(sieve.check_many(articles, once=seed % 2))

    assert judged(1024, None) == judged(1, None) == judged(17, redis_url)
    assert main(["store", "check", "--store", redis_url]) == 0
    main(["store", "prune", "--older-than", "0", "--store", redis_url])
    with redis.Redis.from_url(redis_url) as client:
        assert not client.keys("*:default*")
