"""`scrapy-sieve stories`: which pages stand together, in which order, and for which period."""

import json
import random
import time
from datetime import date, datetime, timedelta, timezone
from itertools import permutations

import pytest

from scrapy_sieve import Article, Config, Sieve
from scrapy_sieve._cli import main
from scrapy_sieve._dates import is_earlier
from scrapy_sieve._stories.events import Report, Reports
from scrapy_sieve._text.analysis import Analyser
from tests.articles import FERRY_EN, FIRE_EN, MATCH_ZH, MUSEUM_ZH, PLANT_ZH, stream, unrelated

ARREST = "On Monday detectives arrested a former employee, who is accused of starting the blaze."
CHARGE = "A court charged the suspect with arson on Tuesday and refused him bail until the trial in July."
HERALD, WIRE, POST, BLOG = (f"https://{site}.example/fire" for site in ("herald", "wire", "post", "blog"))
OWN_REPORTS = [
    ("Fire destroys Eastbrook warehouse", FIRE_EN),
    (
        "Eastbrook families flee warehouse blaze",
        "Dozens of Eastbrook residents spent Sunday in a school gym after a blaze tore through a furniture "
        "warehouse. Maria Lopez, who lives opposite, said she woke to exploding windows and carried her "
        "grandmother to the car. The fire service has asked the water company why its hydrants ran so weakly.",
    ),
    (
        "Okafor vows to rebuild after Eastbrook fire",
        "Furniture dealer Daniel Okafor promised to reopen by spring after flames gutted his Eastbrook warehouse. "
        "His insurer puts the loss at 3 million pounds, and a rival has lent him two lorries. A forklift "
        "charger had been reported as sparking last month, one worker told this paper.",
    ),
]
OWN_REPORTS_ZH = [
    ("青禾能源储能电站获批", PLANT_ZH),
    (
        "白鹭镇將建儲能電站 村民憂安全",
        "記者走訪白鷺鎮，多名家長對青禾能源儲能電站選址仍有疑慮，已聯名向臨湖市政府申請聽證。一名校長透露，學校計劃把操場遷往西側，費用尚無着落。",
    ),
]


@pytest.fixture
def folder(tmp_path):
    return str(tmp_path / "store")


def crawl(store, articles, **settings):
    with Sieve(Config(store=store, **settings)) as sieve:
        return list(sieve.check_many(articles))


@pytest.fixture
def listed(capsys):
    def run(store, *options, command="stories"):
        capsys.readouterr()
        assert main([command, *options, "--store", store, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def urls(stories):
    return [[page["url"] for page in story["pages"]] for story in stories]


def told(pages):
    return [(page["url"], page["role"], page["follows"], page["added"]) for page in pages]


def reports(texts, day="2024-05-05"):
    return [
        Article(text, url, title, date=f"{day}T0{hour}:30:00Z")
        for hour, (url, (title, text)) in enumerate(zip((HERALD, WIRE, POST), texts, strict=False))
    ]


@pytest.mark.parametrize("texts", [OWN_REPORTS, OWN_REPORTS_ZH], ids=["English", "Chinese"])
def test_outlets_own_reports_are_all_kept_and_stand_together(texts, store, listed):
    others = [
        Article(text, f"https://wire.example/{n}", date="2024-05-05T03:00:00Z")
        for n, text in enumerate([FERRY_EN, MATCH_ZH, MUSEUM_ZH])
    ]
    assert all(verdict.keep for verdict in crawl(store, others + reports(texts)))
    first, *rest = listed(store)
    assert urls([first]) == [[HERALD, WIRE, POST][: len(texts)]]
    assert (first["outlets"], first["first"]["site"]) == (len(texts), "herald.example")
    assert first["headline"] in [title for title, _ in texts]
    assert [story["outlets"] for story in rest] == [1, 1, 1]
    assert any(story["headline"].startswith("Marlow Harbour Council") for story in rest)


def test_like_reports_weeks_apart_are_two_stories(folder, listed):
    crawl(folder, [reports(OWN_REPORTS)[0], reports(OWN_REPORTS, "2024-05-25")[1]])
    assert urls(listed(folder)) == [[WIRE], [HERALD]]


@pytest.mark.parametrize(
    ("texts", "days", "count"),
    [
        (OWN_REPORTS, ("May 5: ", "May 5: "), 1),
        (OWN_REPORTS, ("May 5: ", "May 25: "), 2),
        (OWN_REPORTS_ZH, ("12月31日，", "1月1日，"), 1),
        (OWN_REPORTS_ZH, ("5月5日，", "5月25日，"), 2),
    ],
)
def test_undated_reports_are_as_far_apart_as_the_days_that_they_name(texts, days, count, folder, listed):
    crawl(
        folder,
        [
            each._replace(text=day + each.text, date=None)
            for each, day in zip(reports(texts), days, strict=False)
        ],
    )
    assert len(listed(folder)) == count


def test_two_places_issues_of_a_form_report_are_two_stories(folder, listed):
    form = "据{}价格监测中心数据，本周蔬菜批发价每公斤{}元，黄瓜{}元，西红柿{}元，大白菜{}元，日均上市量{}吨，供应总体充足。"
    issues = {WIRE: ("北原市", 4.82, 3.6, 5.2, 1.9, 2150), POST: ("南浦市", 5.47, 4.1, 6.3, 2.2, 1380)}
    crawl(folder, [Article(form.format(*issue), url) for url, issue in issues.items()])
    assert sorted(urls(listed(folder))) == [[POST], [WIRE]]


def test_spiders_with_their_own_namespaces_give_one_list_with_each_page_once(folder, listed):
    crawl(folder, reports(OWN_REPORTS)[:2], namespace="a")
    crawl(folder, reports(OWN_REPORTS)[1:], namespace="b")
    assert urls(listed(folder)) == [[HERALD, WIRE, POST]]
    assert urls(listed(folder, "-s", "SIEVE_NAMESPACE=b")) == [[WIRE, POST]]


GROWING = [
    Article(FIRE_EN, WIRE, date="2024-05-05T08:00:00Z"),
    Article(f"{FIRE_EN}\n{ARREST}", HERALD, date="2024-05-06T08:00:00Z"),
]


def test_originator_is_no_follow_up_of_its_own_cut_copy(folder, listed):
    cut = Article(FIRE_EN, BLOG, date="2024-05-06T12:00:00Z")
    assert crawl(folder, [cut, GROWING[1]])[1].follows == BLOG
    (story,) = listed(folder)
    assert told(story["pages"]) == [(HERALD, "article", None, []), (BLOG, "repost", None, [])]
    assert (story["first"]["url"], story["added"]) == (HERALD, [])
    assert listed(folder, BLOG, command="story") == story["pages"]


@pytest.mark.parametrize("keep_earlier", [False, True])
def test_article_follows_an_excerpt_that_was_published_first(keep_earlier, folder, listed, capsys):
    lead, *rest = FIRE_EN.split("\n")
    articles = [Article(FIRE_EN, HERALD, date="2024-05-06"), Article(lead, WIRE, date="2024-05-05")]
    assert crawl(folder, articles, keep_earlier=keep_earlier)[1].reason == "excerpt"
    (story,) = listed(folder)
    assert [page[:3] for page in told(story["pages"])] == [
        (WIRE, "excerpt", None),
        (HERALD, "follow_up", WIRE),
    ]
    assert " ".join(story["added"]) == " ".join(rest)
    assert listed(folder, WIRE, command="story") == story["pages"]
    main(["stories", "--store", folder])
    shown = capsys.readouterr().out
    assert "original   wire.example" in shown
    assert not main(["store", "check", "--store", folder])


@pytest.mark.parametrize("day", ["2024-05-06", "2024-05-07", None])
def test_excerpt_that_was_not_certainly_first_is_no_original(day, folder, listed, capsys):
    crawl(
        folder, [Article(FIRE_EN, HERALD, date="2024-05-06"), Article(FIRE_EN.split("\n")[0], WIRE, date=day)]
    )
    assert [page["role"] for page in listed(folder)[0]["pages"]] == ["article", "excerpt"]
    main(["stories", "--store", folder])
    assert "original" not in capsys.readouterr().out


def test_articles_that_share_only_a_long_footer_are_two_stories(folder, listed):
    one, other, footer = (" ".join(unrelated(4, seed)) for seed in range(3))
    verdicts = crawl(folder, [Article(f"{one}\n{footer}", WIRE), Article(f"{other}\n{footer}", POST)])
    assert verdicts[1].follows == WIRE
    assert sorted(told(story["pages"]) for story in listed(folder)) == [
        [(url, "article", None, [])] for url in (POST, WIRE)
    ]


def test_headline_is_that_of_a_typical_report_and_not_of_what_it_follows(folder, listed):
    title, news = OWN_REPORTS[1]
    other = (
        "Eastbrook residents spent Sunday in a school gym. Maria Lopez blames weak hydrants, as do the crews."
    )
    verdicts = crawl(
        folder,
        [
            Article(FIRE_EN, WIRE, "Overnight briefing", date="2024-05-05 01:00"),
            Article(f"{news}\n{FIRE_EN}", HERALD, title, date="2024-05-05 02:00"),
            Article(f"{other} {CHARGE}", POST, "Families flee Eastbrook blaze", date="2024-05-05 03:00"),
        ],
    )
    assert verdicts[1].follows == WIRE
    assert [story["headline"] for story in listed(folder)] == [title]


def test_page_crawled_first_and_published_last_becomes_the_follow_up(folder, listed):
    later = Article(f"{FIRE_EN}\n{CHARGE}", POST, date="2024-05-07T08:00:00Z")
    assert crawl(folder, [later, GROWING[1]])[1].follows == POST
    (story,) = listed(folder)
    assert told(story["pages"]) == [(HERALD, "article", None, []), (POST, "follow_up", HERALD, [CHARGE])]


def test_follow_up_follows_a_dropped_copy_that_came_in_time(folder, listed):
    crawl(folder, [Article(FIRE_EN, BLOG, date="2024-05-07T08:00:00Z"), *GROWING])
    assert told(listed(folder)[0]["pages"]) == [
        (WIRE, "repost", None, []),
        (HERALD, "follow_up", WIRE, [ARREST]),
        (BLOG, "article", None, []),
    ]


@pytest.mark.parametrize("seed", range(6))
def test_in_any_crawl_order_a_follow_up_stands_after_what_it_follows(seed, tmp_path, listed):
    chance = random.Random(seed)
    texts = [FIRE_EN, f"{FIRE_EN}\n{ARREST}", f"{FIRE_EN}\n{CHARGE}", f"{FIRE_EN}\n{ARREST}\n{CHARGE}"]
    dates = [None, "2024-05-05", "2024-05-05 03:00", *(f"2024-05-0{day}T20:00:00Z" for day in range(4, 9))]
    for number, order in enumerate(chance.sample(list(permutations(texts)), 4)):
        articles = [
            Article(t, f"https://s{n}.example/", date=chance.choice(dates)) for n, t in enumerate(order)
        ]
        crawl(folder := str(tmp_path / str(number)), articles)
        (story,) = listed(folder)
        assert sorted(urls([story])[0]) == [article.url for article in articles]
        before = {}
        for page in story["pages"]:
            assert (page["role"] == "follow_up") == bool(page["follows"])
            if page["follows"]:
                assert not is_earlier(page["published"], before[page["follows"]])
            before[page["url"]] = page["published"]


@pytest.mark.parametrize(
    ("one", "other", "first"),
    [
        ("2024-05-05T10:00:00Z", "2024-05-05T11:00:00+08:00", "wire.example"),
        ("2024-05-05 10:00", "2024-05-05 11:00", "herald.example"),
        ("2024-05-05 10:00", "2024-05-05T11:00:00Z", None),
        ("2024-05-05", "2024-05-05 11:00", None),
        ("2024-05-05 10:00", "2024-05-05 10:00", None),
        ("2024-05-05 10:00", None, None),
        ("2024-05-05T00:00:00+08:00", "2024-05-05T11:00:00+08:00", None),
        ("2024-05-05T02:00:00+02:00", "2024-05-05T23:00:00Z", None),
        ("2024-05-05T00:00:00Z", "2024-05-06T00:00:00Z", "herald.example"),
    ],
)
def test_first_outlet_is_named_only_when_it_is_certain(one, other, first, folder, listed, capsys):
    crawl(folder, [Article(FIRE_EN, HERALD, date=one), Article(FIRE_EN, WIRE, date=other)])
    assert (listed(folder)[0]["first"] or {}).get("site") == first
    main(["stories", "--store", folder])
    assert (
        f"2 outlets; {f'first: {first}' if first else 'who ran it first is unknown'}"
        in capsys.readouterr().out
    )


def test_chain_of_follow_ups_is_cut_after_a_week_but_copies_stay(folder, listed):
    late = Article(f"{FIRE_EN}\n{ARREST}", HERALD, date="2024-06-05")
    crawl(folder, [GROWING[0], late, Article(FIRE_EN, BLOG, date="2024-07-01")])
    assert urls(stories := listed(folder)) == [[WIRE, BLOG], [HERALD]]
    assert told(stories[1]["pages"]) == [(HERALD, "follow_up", WIRE, [ARREST])]


def test_what_follow_ups_add_is_printed_in_full(folder, tmp_path):
    long = (
        "Witnesses told the inquiry that "
        + " and that ".join(f"door {n} was chained" for n in range(20))
        + "."
    )
    old = f"{FIRE_EN}\n{FERRY_EN}"
    news = [ARREST, CHARGE, long, OWN_REPORTS[1][1]]
    verdict = crawl(folder, [Article(old, WIRE), Article("\n".join([old, *news]), POST)])[1]
    assert main(["stories", "--store", folder, "-o", str(tmp_path / "list.txt")]) == 0
    assert len(verdict.added) > 5
    assert all(f"+ {sentence}\n" in (tmp_path / "list.txt").read_text("utf-8") for sentence in verdict.added)


def test_period_has_late_finds_and_names_the_outlet_that_had_the_story_before_it(store, listed, monkeypatch):
    now = datetime.now(timezone.utc)
    own = reports(OWN_REPORTS)
    for crawled, published, article in [
        (100, 100, Article(MATCH_ZH, "https://a.example/old")),
        (30, 30, Article(MUSEUM_ZH, "https://a.example/yesterday")),
        (26, 26, own[0]),
        (20, 20, own[1]),
        (2, 40, Article(FERRY_EN, "https://a.example/late")),
        (1, 900, Article(PLANT_ZH, "https://a.example/archive")),
    ]:
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda hours=crawled: now.timestamp() - hours * 3600)
            crawl(store, [article._replace(date=now - timedelta(hours=published))])
    recent = [[HERALD, WIRE], ["https://a.example/late"]]
    assert urls(listed(store, "--since", "24h")) == [*recent, ["https://a.example/archive"]]
    assert urls(listed(store, "--since", (now - timedelta(days=1)).isoformat())) == recent
    assert len(listed(store, "--since", "2020-01-01")) == len(listed(store)) == 5
    assert listed(store, "--since", "30m") == []


def test_topic_gives_one_clients_stories(folder, listed, capsys):
    topics = {"okafor": {"names": ["Okafor"]}, "northgate": {"names": ["Northgate"]}}
    crawl(
        folder, [reports(OWN_REPORTS)[2], Article(FERRY_EN, WIRE, "Northgate wins ferry vote")], topics=topics
    )
    (story,) = listed(folder, "--topic", "northgate")
    assert (urls([story]), story["topics"]) == ([[WIRE]], ["northgate"])
    assert (
        main(["stories", "--store", folder, "--topic", "okafr", "-s", f"SIEVE_TOPICS={json.dumps(topics)}"])
        == 1
    )
    assert "the topics are: northgate, okafor" in capsys.readouterr().err


def test_article_that_two_clients_spiders_kept_is_in_both_lists(folder, listed):
    article = Article(FERRY_EN, WIRE, "Northgate wins vote in Marlow")
    crawl(
        folder,
        [article._replace(text=FERRY_EN[:400]), article],
        namespace="a",
        topics={"a": {"names": ["Marlow"]}},
    )
    crawl(folder, [article], namespace="b", topics={"b": {"names": ["Northgate"]}})
    for topic in "ab":
        assert [story["topics"] for story in listed(folder, "--topic", topic)] == [["a", "b"]]


def test_python_gives_the_same_stories(folder, listed):
    crawl(folder, [*GROWING, *reports(OWN_REPORTS_ZH)[1:]])
    with Sieve(Config(store=folder)) as sieve:
        for since in (None, "1h", timedelta(hours=1), date(2024, 5, 1)):
            assert [story.to_dict() for story in sieve.stories(since)] == listed(folder)
        assert sieve.story(HERALD) == sieve.stories()[0].pages


def test_unreadable_period_is_named(folder, capsys):
    crawl(folder, GROWING)
    assert main(["stories", "--store", folder, "--since", "lately"]) == 1
    assert "such as 24h" in capsys.readouterr().err


def test_every_kept_article_is_listed_once(folder, listed):
    verdicts = crawl(folder, [Article(text, url) for url, text in stream(200, seed=5)])
    stories = listed(folder)
    ids = [id_ for story in stories for id_ in {page["story"] for page in story["pages"]}]
    assert sorted(ids) == sorted({verdict.story for verdict in verdicts if verdict.keep})
    assert [story["outlets"] for story in stories] == sorted((s["outlets"] for s in stories), reverse=True)


@pytest.mark.parametrize("text", ["", "the of and", "😀", "a\ud800b", FIRE_EN])
def test_grouping_takes_any_text_any_number_of_times(text):
    for count in (1, 300):
        same = [Report("", text, f"site{n}", 0) for n in range(count)]
        events = Reports(same, Analyser(Config())).events(range(count))
        assert text != FIRE_EN or len(events) == 1
        assert sum(map(len, events)) == count
