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


@pytest.mark.parametrize("copied", [0, 7, 19])
def test_a_near_copy_of_any_of_twenty_versions_is_caught(copied, store):
    texts = [FIRE_EN.replace("40 families", f"{100 + 7 * n} families") for n in range(20)]
    assert reasons([(text, PAGE) for text in texts], store=store) == ["new", *["version"] * 19]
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
        assert all(b"header" in key for key in client.keys("*:default*"))


NOTICE = "All ferries between Port Alder and Orwick are cancelled today because of high winds."
PLACEHOLDER = (
    "本文为视频新闻，请点击上方播放按钮观看。如无法播放，请升级浏览器或者下载客户端收看更多精彩内容。"
)


@pytest.mark.parametrize(
    "other", [{"title": "Warehouse gutted"}, {"date": "2024-05-06"}, {"url": f"{PAGE}?id=2"}]
)
def test_pages_that_share_a_text_and_a_canonical_link_are_two_if_anything_else_differs(other):
    first = Article(FIRE_EN, f"{PAGE}?id=1", "Warehouse destroyed", date="2024-05-05", canonical=PAGE)
    second = first._replace(url="https://herald.example/print/7")
    assert reasons([first, second]) == ["new", "seen"]
    assert reasons([first, second._replace(**other)])[1] != "seen"


def test_a_drop_on_a_guess_names_the_other_page_and_has_a_record_of_its_own(store):
    visits = [Article(FIRE_EN, PAGE), Article(FIRE_EN, f"{PAGE}?t=2"), Article(FIRE_EN, f"{PAGE}#top")]
    _, guessed, sure = run(visits, store=store)
    assert (guessed.reason, guessed.matched_url, guessed.matched_text) == ("seen", PAGE, FIRE_EN)
    assert (sure.reason, sure.keep, sure.matched_url) == ("seen", False, None)
    with Sieve(Config(store=store)) as sieve:
        assert [(entry.url, entry.keep) for entry in sieve.record(guessed.url)] == [(guessed.url, False)]
        assert [entry.url for entry in sieve.story(guessed.url)] == [PAGE]
        sieve.restore(guessed.url)
    assert told(visits[:2], store=store, drop_seen=True) == [("seen", False), ("restored", True)]


@pytest.mark.parametrize("url", ["https://ferries.example/status", "https://ferries.example/notices/2"])
@pytest.mark.parametrize(
    ("date", "keep"), [("2025-01-04 22:00", False), ("2025-01-05 03:00", True), (None, False)]
)
def test_a_short_notice_is_news_again_twenty_hours_later(url, date, keep, store):
    first = Article(NOTICE, "https://ferries.example/status", date="2025-01-04 07:00")
    again = first._replace(url=url, date=date)
    runs = [run([article], store=store, drop_seen=True)[0].keep for article in (first, again, again, first)]
    assert runs == [True, keep, False, False]


def test_each_days_notice_is_delivered_once_whichever_site_gives_it_first():
    sites = ["ferries", "herald"]
    notices = [
        Article(NOTICE, f"https://{site}.example/{day}", date=f"2025-01-{day:02} 07:00")
        for day in range(1, 7)
        for site in (sites if day % 3 else sites[::-1])
    ]
    assert [verdict.keep for verdict in run(notices)] == [True, False] * 6


def test_an_account_on_a_platform_may_issue_its_notice_again():
    address = "https://baijiahao.baidu.com/s?id={}"
    notices = [
        Article(NOTICE, address.format(day), date=f"2025-01-0{day} 07:00", author=author)
        for day, author in enumerate(["Alder Ferries", "Alder Ferries", "Orwick Herald"], 1)
    ]
    assert [verdict.keep for verdict in run(notices)] == [True, True, False]


@pytest.mark.parametrize("address", ["https://mp.weixin.qq.com/s/a{}", ""])
def test_a_notice_may_be_issued_again_where_nothing_tells_the_publisher(address):
    notices = [Article(NOTICE, address.format(day) or None, date=f"2025-01-0{day} 07:00") for day in (1, 2)]
    assert [verdict.keep for verdict in run(notices)] == [True, True]


def test_a_changed_link_between_paragraphs_makes_no_version():
    texts = [
        FIRE_EN.replace("\n", f"\nRead more: {link}\n", 1) for link in ("Fares rise", "Choir wins prize")
    ]
    assert reasons((text, PAGE) for text in texts) == ["new", "seen"]


def test_like_headlines_over_one_placeholder_are_two_articles():
    titles = ["青岚港码头开工", "青岚港码头开工仪式现场发生踩踏"]
    assert reasons((PLACEHOLDER, f"{PAGE}/{n}", title) for n, title in enumerate(titles)) == ["new", "new"]


def test_a_long_article_under_a_new_date_is_no_notice():
    text = f"{FIRE_EN}\n{FERRY_EN}"
    visits = [Article(text, url, date=f"2025-01-0{n}") for n, url in enumerate((PAGE, PAGE, f"{PAGE}2"), 1)]
    assert reasons(visits) == ["new", "seen", "repost"]


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        (PLACEHOLDER, ["多地降温注意保暖", "菜价回落供应充足"]),
        (FIRE_EN, ["A quiet weekend in town", "What to watch this morning"]),
    ],
    ids=["zh", "en"],
)
def test_a_wholly_different_headline_at_a_known_url_is_a_version(text, titles):
    assert reasons((text, PAGE, title) for title in titles * 2) == ["new", "version", "seen", "seen"]


@pytest.mark.parametrize(
    "count",
    [
        " ({} comments)",
        " | {} Replies",
        " [Comments: {}]",
        "（{}条评论）",
        " - {} views",
        "_評論({})",
        " • {} comments",
        "（已有{}条评论）",
    ],
)
def test_a_count_of_comments_in_the_title_makes_no_version(count):
    visits = [(FIRE_EN, PAGE, "Fire destroys warehouse" + count.format(n)) for n in (3, 12)]
    assert reasons([*visits, (FIRE_EN, PAGE, "Fire destroys warehouse")]) == ["new", "seen", "seen"]


@pytest.mark.parametrize(
    ("text", "lists"),
    [
        (PLANT_ZH, ["延伸閱讀\n寒流南下 山區降雪", "延伸閱讀\n果農搶收 柑橘價格回落\n夜市改用環保餐具"]),
        (FIRE_EN, ["Related stories\nSchool wins choir prize", "Related stories\nBus fares to rise in May"]),
        (PLANT_ZH, ["点击排行\n寒流南下 山区降雪", "点击排行\n夜市改用环保餐具"]),
        (FIRE_EN, ["Trending now\nSchool wins choir prize", "Trending now\nBus fares to rise in May"]),
    ],
    ids=["zh", "en", "zh ranking", "en ranking"],
)
def test_a_changed_list_of_further_reading_makes_no_version(text, lists):
    assert reasons((f"{text}\n{links}", PAGE) for links in lists) == ["new", "seen"]


@pytest.mark.parametrize(
    ("times", "kept"),
    [
        (["04 07:00", "04 19:00", "05 07:00", "05 19:00"], [True, False] * 2),
        (["01 07:00", "20 07:00", "10 07:00"], [True] * 3),
    ],
    ids=["twice a day", "out of order"],
)
def test_a_notice_is_measured_from_the_one_that_was_delivered(times, kept):
    notices = [
        Article(NOTICE, f"https://ferries.example/{n}", date=f"2025-01-{time}")
        for n, time in enumerate(times)
    ]
    assert [verdict.keep for verdict in run(notices)] == kept


def test_a_copy_stays_dropped_when_its_count_of_comments_moves(store):
    copies = [(PLANT_ZH, "https://blog.example/1", f"储能电站获批（{count}条评论）") for count in (3, 14)]
    run([(PLANT_ZH, PAGE, copies[0][2]), copies[0]], store=store)
    assert reasons(copies[1:], store=store) == ["repost"]
