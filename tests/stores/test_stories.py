"""Who ran it first, what was decided about a page, and getting a dropped page back."""

import time
from contextlib import closing

import pytest

from scrapy_sieve import Article, Config, Sieve
from scrapy_sieve._cli import main
from scrapy_sieve._stores import open_store, stories
from scrapy_sieve._stores.history import History
from tests.articles import FERRY_EN, FIRE_EN, MATCH_ZH, PLANT_ZH, unrelated

ARREST = "On Monday detectives arrested a former employee, who is accused of starting the blaze."
HERALD, WIRE, BLOG, POST = (f"https://www.{site}.example/fire" for site in ("herald", "wire", "blog", "post"))
STORY = [
    Article(FIRE_EN, HERALD, "Warehouse destroyed", date="5 May 2024 10:00"),
    Article(f"LONDON (Reuters) - {FIRE_EN}", WIRE, date="2024-05-05T08:30:00Z"),
    Article(FIRE_EN.split("\n")[1], BLOG, date="2024-05-07"),
    Article(f"{FIRE_EN}\n{ARREST}", POST, date="2024年5月6日 09:00"),
    Article(FERRY_EN, "https://herald.example/ferry"),
]


def run(store, articles, **settings):
    with Sieve(Config(store=store, **settings)) as sieve:
        return list(sieve.check_many(articles))


def test_a_follow_up_is_new_and_says_what_it_adds_in_every_run(store):
    for reason in ("new", "seen"):
        first, *_, follow_up, other = run(store, STORY)
        assert (follow_up.reason, follow_up.follows, follow_up.added) == (reason, HERALD, (ARREST,))
        assert (follow_up.matched_url, follow_up.matched_title) == (None, "Warehouse destroyed")
        assert follow_up.story != first.story
        assert (other.follows, other.added) == (None, ())


def test_a_story_is_told_earliest_first_from_any_of_its_pages_and_after_a_move(store, tmp_path):
    first, *_ = run(store, STORY)
    export, moved = str(tmp_path / "export.jsonl"), str(tmp_path / "moved")
    assert main(["store", "export", "--store", store, "-o", export]) == 0
    assert main(["store", "import", export, "--store", moved]) == 0
    for location in (store, moved):
        with Sieve(Config(store=location)) as sieve:
            for asked in (HERALD, f"{WIRE}?utm_source=x", BLOG, POST, first.story):
                assert [(e.site, e.role, e.title, e.published, e.source) for e in sieve.story(asked)] == [
                    ("wire.example", "repost", None, "2024-05-05T08:30:00+00:00", "Reuters"),
                    ("herald.example", "article", "Warehouse destroyed", "2024-05-05T10:00:00", None),
                    ("post.example", "follow_up", None, "2024-05-06T09:00:00", None),
                    ("blog.example", "excerpt", None, "2024-05-07", None),
                ]
            assert [entry.url for entry in sieve.story(STORY[-1].url)] == [STORY[-1].url]
            assert sieve.story("https://unknown.example/") == []


def test_keep_earlier_delivers_only_a_copy_that_is_surely_the_earliest_so_far():
    times = [
        "2024-05-05 10:00",
        "2024-05-05 11:00",
        None,
        "2024-05-05",
        "2024-05-05 08:00",
        "2024-05-05 09:00",
    ]
    articles = [Article(FIRE_EN, f"https://site{n}.example/1", date=date) for n, date in enumerate(times)]
    assert [verdict.keep for verdict in run(None, articles)] == [True, *[False] * 5]
    verdicts = run(None, articles, keep_earlier=True)
    assert [verdict.keep for verdict in verdicts] == [True, False, False, False, True, False]
    assert (verdicts[4].reason, verdicts[4].matched_url) == ("repost", articles[0].url)


def test_the_record_keeps_each_decision_with_its_first_time(store, monkeypatch):
    now = int(time.time())
    for day, settings in enumerate([{"min_length": 5000}, {}, {}, {"repost_strictness": 0.6}]):
        monkeypatch.setattr(time, "time", lambda day=day: now + day * 86_400)
        run(store, STORY[:2], **settings)
    with Sieve(Config(store=store)) as sieve:
        assert [(e.reason, e.matched_url, e.time - now, e.met - now) for e in sieve.record(WIRE)] == [
            ("too_short", None, 0, 0),
            ("repost", HERALD, 86_400, 3 * 86_400),
        ]


@pytest.mark.parametrize(
    ("text", "settings", "reason"),
    [
        (FIRE_EN, {}, "repost"),
        ("Soon.", {}, "too_short"),
        ("Soon.", {"duplicates_enabled": False}, "too_short"),
        ("今天天气很好，大家都很高兴。", {"drop_few_keywords": True}, "few_keywords"),
        (MATCH_ZH, {"sensitive_words": {"sport": {"words": ["排球"], "max_count": 0}}}, "sensitive"),
        (PLANT_ZH, {"seed_words": ["warehouse"], "unrelated_words": ["电站"]}, "off_topic"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_restored_page_is_kept_by_every_later_run(text, settings, reason, store):
    articles = [STORY[0], Article(text, WIRE)]
    assert run(store, articles, **settings)[1].reason == reason
    with Sieve(Config(store=store)) as sieve:
        sieve.restore(f"{WIRE}#top")
    later = [run(store, articles, **settings)[1] for _ in range(2)]
    assert [(verdict.keep, verdict.stage) for verdict in later] == [(True, None)] * 2
    assert later[0].reason == "restored"


def test_a_restore_outlasts_expiry_and_a_move_but_not_forgetting(store, tmp_path):
    with Sieve(Config(store=store)) as sieve:
        sieve.restore([WIRE])
    export, moved = str(tmp_path / "export.jsonl"), str(tmp_path / "moved")
    main(["store", "prune", "--older-than", "0", "--store", store])
    main(["store", "export", "-o", export, "--store", store])
    main(["store", "import", export, "--store", moved])
    assert run(moved, STORY[:2])[1].reason == "restored"
    main(["store", "forget", WIRE, "--store", moved])
    assert run(moved, STORY[:2])[1].reason == "repost"


def test_a_restored_page_is_known_behind_a_redirect_that_changes_its_query(store):
    visits = [STORY[0], *(Article(FIRE_EN, f"{WIRE}?t={n}") for n in range(2))]
    run(store, visits[:2])
    with Sieve(Config(store=store)) as sieve:
        sieve.restore(visits[1].url)
        assert sieve.check(FIRE_EN, visits[2].url).reason == "restored"


def test_a_restored_page_that_was_seen_is_delivered_once_more(store):
    run(store, STORY[:1])
    with Sieve(Config(store=store)) as sieve:
        sieve.restore(HERALD)
    assert [run(store, STORY[:1], drop_seen=True)[0].keep for _ in range(2)] == [True, False]


def test_recent_entries_are_found_without_reading_old_ones_even_behind_an_import(
    store, tmp_path, monkeypatch
):
    now, old, export = time.time(), str(tmp_path / "old"), str(tmp_path / "export.jsonl")
    monkeypatch.setattr(stories, "CHUNK", 4)
    for location, days, site in ((store, 9, "a"), (old, 5, "b"), (store, 0, "c")):
        monkeypatch.setattr(time, "time", lambda days=days: now - days * 86_400)
        run(
            location,
            [Article(text, f"https://{site}.example/{n}") for n, text in enumerate(unrelated(20, days))],
        )
    assert main(["store", "export", "--store", old, "-o", export]) == 0
    assert main(["store", "import", export, "--store", store]) == 0
    entries, read = History.entries, set()
    monkeypatch.setattr(History, "entries", lambda self, ids: read.update(ids) or entries(self, ids))
    with closing(open_store(store)) as opened:
        recent = stories.judged_since(opened, "default", now - 3600)
    assert [entry.site for entry in recent.values()] == ["c.example"] * 20
    assert min(read) == 16


def test_listing_reads_no_more_as_old_stories_gain_pages_every_day(store, monkeypatch):
    now, read = time.time(), []
    monkeypatch.setattr(stories, "CHUNK", 4)
    monkeypatch.setattr(stories, "_MOST_OLD_PAGES", 5)
    values = History.values
    monkeypatch.setattr(History, "values", lambda *args: read.extend(args[2]) or values(*args))

    def reads_after(days):
        for day in days:
            monkeypatch.setattr(time, "time", lambda day=day: now + day * 86_400)
            news = [Article(text, f"{WIRE}/{day}/{n}") for n, text in enumerate(unrelated(4, day))]
            paywalls = [Article(FERRY_EN, f"{POST}/{day}/{n}") for n in range(4)]
            run(store, [STORY[0], *news, *paywalls, Article(f"{PLANT_ZH}已有{day + 2}家企业报名。", BLOG)])
        read.clear()
        with Sieve(Config(store=store)) as sieve:
            listed = {page.url for story in sieve.stories("1h") for page in story.pages}
        assert listed >= {BLOG, f"{POST}/0/0", *(article.url for article in news + paywalls)}
        assert HERALD not in listed
        return len(read)

    assert reads_after(range(10)) >= reads_after(range(10, 30))


@pytest.mark.parametrize("text", [FIRE_EN, "Soon."], ids=["repost", "too short"])
def test_a_restored_page_is_a_story_of_its_own_at_once_and_keeps_that_id(text, store, monkeypatch):
    run(store, [STORY[0], Article(text, WIRE, "Blaze")])
    later = time.time() + 3 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    with Sieve(Config(store=store, topics={"okafor": {"names": ["Okafor"]}})) as sieve:
        sieve.restore([WIRE, HERALD, "https://never.example/met"], topic="okafor")
        (page,) = sieve.story(WIRE)
        assert (page.url, page.role, page.reason, page.keep) == (WIRE, "article", "restored", True)
        assert [(each.headline, each.pages) for each in sieve.stories("1h", "okafor")] == [("Blaze", [page])]
        assert sieve.check(text, WIRE, "Blaze").story == page.story
        assert sorted([entry.url for entry in each.pages] for each in sieve.stories()) == [[HERALD], [WIRE]]
