import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from scrapy_sieve import Article, Config, Reason, Sieve
from scrapy_sieve import _streaming as streaming
from scrapy_sieve._duplicates import verify
from scrapy_sieve._duplicates.match import Match
from scrapy_sieve._duplicates.session import Session
from scrapy_sieve._screening import Screener, Screening
from scrapy_sieve._stores import history
from tests.articles import FERRY_EN, FIRE_EN, MATCH_ZH, MUSEUM_ZH, PLANT_ZH, stream, unrelated

SUMMARY = (
    "松岭古城墙博物馆修缮三年后将在国庆节重开，展厅扩至8600平方米，一门明代铜炮首度展出。"
    "施工中发现的宋代排水暗渠将透过玻璃地面向游客展示。参观免费但须预约，每日限5000人。"
)


def verdicts(rows, **settings):
    with Sieve(Config(**settings)) as sieve:
        return list(sieve.check_many(Article(text, url) for url, text in rows))


def reasons(rows, **settings):
    return [verdict.reason for verdict in verdicts(rows, **settings)]


def test_a_drop_names_its_stage_source_and_scores_and_shares_the_story():
    first, repost, excerpt, summary = verdicts(
        [("a", MUSEUM_ZH), ("b", MUSEUM_ZH), ("c", MUSEUM_ZH.split("\n")[1]), ("d", SUMMARY)]
    )
    assert [(v.keep, v.reason, v.stage, v.matched_url) for v in (first, repost, excerpt, summary)] == [
        (True, "new", None, None),
        (False, "repost", "stage1", "a"),
        (False, "excerpt", "stage1", "a"),
        (False, "summary", "stage2", "a"),
    ]
    assert first.story == repost.story == excerpt.story == summary.story is not None
    assert summary.scores["summary"] >= summary.scores["summary_limit"]
    assert summary.matched_text == MUSEUM_ZH


def test_full_article_after_its_summary_is_kept():
    assert reasons([("a", SUMMARY), ("b", MUSEUM_ZH)]) == ["new", "new"]


@pytest.mark.parametrize(
    "setting",
    [{"summaries_enabled": False}, {"summary_strictness": 1}, {"stage2_distance": 10}, {"min_keywords": 100},
     {"keyword_pos": ["z"]}, {"duplicates_enabled": False}],
)  # fmt: skip
def test_each_summary_setting_can_keep_a_summary(setting):
    assert reasons([("a", MUSEUM_ZH), ("b", SUMMARY)], **setting) == ["new", "new"]


@pytest.mark.parametrize("setting", [{"repost_strictness": 1}, {"stage1_distance": 2}])
def test_each_repost_setting_can_keep_an_edited_repost_but_not_an_exact_one(setting):
    rows = [("a", FIRE_EN), ("b", FIRE_EN), ("c", "Warehouse gutted overnight\n" + FIRE_EN)]
    assert reasons(rows) == ["new", "repost", "repost"]
    assert reasons(rows, **setting) == ["new", "repost", "new"]


def test_a_text_with_few_keywords_is_dropped_only_on_request():
    rows = [("a", "今天天气很好，大家都很高兴。"), ("b", "Сегодня в городе открылся новый каток.")]
    assert reasons(rows) == ["new", "new"]
    assert reasons(rows, drop_few_keywords=True) == ["few_keywords", "new"]


def test_a_protected_domain_is_marked_but_kept():
    rows = [
        ("https://blog.example/1", FIRE_EN),
        ("https://www.wire.example/1", FIRE_EN),
        ("https://notwire.example/", FIRE_EN),
    ]
    _, wire, other = verdicts(rows, protected_domains=["Wire.example"])
    assert (wire.keep, wire.reason, wire.matched_url) == (True, "repost", "https://blog.example/1")
    assert not other.keep


def test_a_must_keep_word_overrides_length_and_topic_but_not_copies():
    rows = [("a", "星澜停牌"), ("b", "别家停牌"), ("c", "星澜停牌")]
    assert reasons(rows, must_keep_words=["星澜"], min_length=11) == ["new", "too_short", "repost"]
    settings = {"seed_words": ["排球"], "unrelated_words": ["电站"], "relevance_threshold": 0.9}
    rows = [("a", MATCH_ZH), ("b", PLANT_ZH)]
    assert reasons(rows, **settings)[1] == "off_topic"
    assert reasons(rows, must_keep_words=["青禾能源"], **settings)[1] == "new"


def test_a_second_run_delivers_the_same_articles(store):
    rows = stream(150, seed=1)
    first, second = verdicts(rows, store=store), verdicts(rows, store=store)
    assert [(v.keep, v.story) for v in first] == [(v.keep, v.story) for v in second]
    assert all(verdict.seen for verdict in second if verdict.keep)
    assert not any(verdict.keep for verdict in verdicts(rows, store=store, drop_seen=True))


def test_a_drop_is_judged_again_under_other_settings(store):
    rows = [("a", MUSEUM_ZH), ("b", SUMMARY)]
    assert reasons(rows, store=store) == ["new", "summary"]
    assert reasons(rows, store=store, summaries_enabled=False) == ["seen", "new"]


def test_a_changed_page_is_a_version_and_a_paywall_stub_erases_nothing():
    rows = [
        ("a", FIRE_EN),
        ("a", FIRE_EN + " More soon."),
        ("a", FIRE_EN[:120] + "... Log in to read on."),
        ("b", FIRE_EN),
    ]
    found = verdicts(rows)
    assert [verdict.reason for verdict in found] == ["new", "version", "version", "repost"]
    assert len({verdict.story for verdict in found}) == 1


def test_a_page_that_changes_at_every_visit_still_catches_its_copies():
    rows = [("a", f"Views: {1000 + n}\n{FIRE_EN}") for n in range(50)] + [("b", FIRE_EN)]
    assert reasons(rows, punctuation="off") == ["new", *["seen"] * 49, "repost"]


def test_items_of_one_response_are_compared_with_each_other_in_every_run(store):
    texts = [FIRE_EN, FERRY_EN, FIRE_EN, FERRY_EN.split("\n")[0]]
    for response in ("first download", "second download"):
        with Sieve(Config(store=store)) as sieve:
            kept = [next(sieve.check_many([Article(text, "list", response=response)])).keep for text in texts]
        assert kept == [True, True, False, False]


def test_the_same_text_twice_without_a_url_is_a_copy():
    assert reasons([(None, FIRE_EN), (None, FIRE_EN)]) == ["new", "repost"]


def test_namespaces_keep_separate_histories(store):
    assert reasons([("a", FIRE_EN)], store=store, namespace="one") == ["new"]
    assert reasons([("b", FIRE_EN)], store=store, namespace="two") == ["new"]
    assert reasons([("c", FIRE_EN)], store=store, namespace="one") == ["repost"]


def test_a_dry_run_judges_against_the_store_and_itself_and_leaves_no_trace(store):
    reasons([("a", FIRE_EN)], store=store)
    data = Path(store, "data.mdb")
    before = data.exists() and data.read_bytes()
    with Sieve(Config(store=store, dry_run=True)) as sieve:
        found = [
            sieve.check(text, url=url).matched_url
            for url, text in [("b", FIRE_EN), ("c", PLANT_ZH), ("d", PLANT_ZH)]
        ]
    assert found == ["a", None, "c"]
    assert before == (data.exists() and data.read_bytes())
    assert reasons([("e", PLANT_ZH)], store=store) == ["new"]


def test_a_dry_run_is_not_confused_by_a_crawl_beside_it(store):
    with Sieve(Config(store=store)) as real, Sieve(Config(store=store, dry_run=True)) as dry:
        real.check(FIRE_EN, url="a")
        dry.check(PLANT_ZH, url="b")
        assert dry.check(FIRE_EN, url="c").matched_url in (None, "a")
        assert dry.check(PLANT_ZH, url="d").matched_url == "b"


def test_a_dry_run_creates_no_store(tmp_path):
    reasons([("a", FIRE_EN)], store=tmp_path / "none", dry_run=True)
    assert not (tmp_path / "none").exists()


@pytest.mark.parametrize("seed", range(3))
def test_batch_size_and_store_change_no_verdict(seed, redis_url, monkeypatch):
    rows = stream(300, seed)
    whole = verdicts(rows)
    assert {"new", "repost", "excerpt", "seen", "version"} <= {verdict.reason for verdict in whole}
    for size, store in ((1, None), (7, redis_url), (64, None)):
        monkeypatch.setattr(streaming, "BATCH_ARTICLES", size)
        assert verdicts(rows, store=store, workers=0) == whole


def test_worker_count_changes_no_verdict(monkeypatch):
    monkeypatch.setattr(streaming, "BATCH_ARTICLES", 5)

    def slowly():
        for number, row in enumerate(rows):
            time.sleep(0.01 * (number < 200))  # so that the workers are up in time to take part
            yield row

    rows = stream(500, seed=4)
    assert verdicts(slowly(), workers=2) == verdicts(rows, workers=0)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (None, "not_text"),
        (12.5, "not_text"),
        (b"some bytes that are long enough", "not_text"),
        (["text", None], "not_text"),
        ("", "too_short"),
        ("\0" * 50, "too_short"),
        ("a lone \ud800 surrogate in a sentence.", "new"),
        ("😀" * 50, "new"),
        ("字" * 1_000_000, "new"),
        ("1" * 1_000_000, "new"),
        ("1, " * 300_000, "new"),
        ("a" + "\u0301\u0316" * 300_000, "new"),
        ("x" * 2_000_001, "too_long"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_odd_input_gets_a_verdict_and_so_does_its_near_copy(text, reason):
    with Sieve() as sieve:
        assert sieve.check(text, url="https://a.example/\udc80").reason == reason
        if reason == "new":
            assert sieve.check(text[:-1] + "2", url="b").reason in ("new", "repost")


def test_paragraphs_in_a_list_match_the_same_text_in_a_string():
    with Sieve() as sieve:
        assert sieve.check(FIRE_EN.split("\n"), url="a").text == FIRE_EN.split("\n")
        assert sieve.check(FIRE_EN, url="b").matched_url == "a"


def test_old_articles_expire(store, monkeypatch):
    reasons([("a", FIRE_EN)], store=store)
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 2 * 86_400)
    assert reasons([("b", PLANT_ZH), ("c", FIRE_EN)], store=store, max_age_days=3) == ["new", "repost"]
    assert reasons([("c", FIRE_EN), ("d", PLANT_ZH)], store=store, max_age_days=1) == ["new", "repost"]


def test_a_store_under_steady_load_stops_growing(tmp_path, monkeypatch):
    now, sizes = time.time(), []
    with Sieve(Config(store=tmp_path, max_age_days=2)) as sieve:
        for day in range(40):
            monkeypatch.setattr(time, "time", lambda day=day: now + day * 86_400)
            list(sieve.check_many(Article(text, f"{day}/{n}") for n, text in enumerate(unrelated(150, day))))
            sizes.append((tmp_path / "data.mdb").stat().st_size)
    assert sizes[-1] < 1.2 * sizes[19]


@pytest.fixture
def dictionary(tmp_path):
    (tmp_path / "words.txt").write_text("储能电站 1000 nz\n青禾能源 nt\n", "utf-8")
    return [tmp_path / "words.txt"]


def test_another_dictionary_or_segmenter_rebuilds_the_index(store, dictionary):
    reasons([("a", PLANT_ZH)], store=store)
    assert reasons([("a", PLANT_ZH), ("b", PLANT_ZH)], store=store, user_dicts=dictionary) == [
        "seen",
        "repost",
    ]
    assert reasons([("c", PLANT_ZH[:130])], store=store, segmenter="jieba") == ["excerpt"]


def test_an_interrupted_rebuild_goes_on_where_it_stopped(store, dictionary, monkeypatch):
    texts = unrelated(30)
    reasons([(f"a{n}", text) for n, text in enumerate(texts)], store=store)
    monkeypatch.setattr(history, "CHUNK", 10)
    index_some, steps = Session._index_some, []

    def interrupted(session, history):
        steps.append(history.index_end(session.index))
        left = index_some(session, history)
        if len(steps) == 2:
            raise KeyboardInterrupt
        return left

    monkeypatch.setattr(Session, "_index_some", interrupted)
    with pytest.raises(KeyboardInterrupt):
        Sieve(Config(store=store, user_dicts=dictionary))
    assert set(
        reasons([(f"b{n}", text) for n, text in enumerate(texts)], store=store, user_dicts=dictionary)
    ) == {"repost"}
    assert steps == [0, 10, 10, 20]


def test_sieves_with_different_dictionaries_share_one_history(store, dictionary):
    with Sieve(Config(store=store)) as plain, Sieve(Config(store=store, user_dicts=dictionary)) as custom:
        plain.check(PLANT_ZH, url="a")
        custom.check(MATCH_ZH, url="b")
        assert custom.check(PLANT_ZH, url="c").matched_url == "a"
        assert plain.check(MATCH_ZH, url="d").matched_url == "b"


def test_importing_prints_nothing_and_loads_no_dictionary():
    code = "import sys; from scrapy_sieve import *; sys.exit(bool({'jieba', 'rjieba', 'wordfreq'} & set(sys.modules)))"
    done = subprocess.run([sys.executable, "-W", "default", "-c", code], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_a_lone_surrogate_that_cleaning_leaves_in_a_flash_gets_a_verdict():
    with Sieve(Config(remove_controls=False)) as sieve:
        assert sieve.check("a lone \ud800 surrogate in a sentence.", title="Flash").reason == "new"


def test_a_new_verifier_judges_stored_drops_anew(store, monkeypatch):
    rows = [("a", FIRE_EN), ("b", FIRE_EN)]
    reasons(rows, store=store)
    monkeypatch.setattr(Match, "stage", lambda self, config: None)
    assert reasons(rows, store=store) == ["seen", "repost"]
    monkeypatch.setattr(verify, "VERSION", verify.VERSION + 1)
    assert reasons(rows, store=store) == ["seen", "new"]


def test_what_is_met_every_day_does_not_expire(store, monkeypatch):
    now, daily = time.time(), [("a", FIRE_EN), ("copy", PLANT_ZH)]
    reasons([("b", PLANT_ZH), ("c", FERRY_EN), *daily], store=store)
    for day in range(1, 6):
        monkeypatch.setattr(time, "time", lambda day=day: now + day * 86_400)
        assert reasons(daily, store=store, max_age_days=2) == ["seen", "repost"]
    assert reasons([("d", FERRY_EN)], store=store) == ["new"]


def test_a_version_that_is_met_every_day_still_catches_its_copies(monkeypatch, tmp_path):
    now, daily = time.time(), [("a", FIRE_EN.replace("40", "forty"))]
    assert reasons([("a", FIRE_EN), *daily], store=tmp_path) == ["new", "version"]
    for day in range(1, 5):
        monkeypatch.setattr(time, "time", lambda day=day: now + day * 86_400)
        assert reasons(daily, store=tmp_path, max_age_days=2) == ["seen"]
    assert reasons([("b", FIRE_EN)], store=tmp_path) == ["repost"]


def test_relevance_belongs_to_the_spider_and_duplicates_to_the_namespace(store):
    rows = [("a", PLANT_ZH), ("b", MATCH_ZH), ("c", PLANT_ZH)]
    energy, sport = {"energy": {"names": ["青禾能源"]}}, {"sport": {"names": ["江苏队"]}}
    assert reasons(rows, store=store, topics=energy) == ["new", "off_topic", "repost"]
    assert reasons(rows, store=store, topics=sport) == ["off_topic", "new", "off_topic"]
    again = verdicts(rows, store=store, topics=energy)
    assert [(v.reason, list(v.topics)) for v in again[:2]] == [("seen", ["energy"]), ("off_topic", [])]


def test_a_second_run_delivers_what_passed_while_the_topic_was_being_learnt(store, monkeypatch):
    rows, settings = [("a", MATCH_ZH)], {"store": store, "seed_words": ["Zorblax"]}
    assert reasons(rows, **settings) == ["new"]
    learnt = Screening(Reason.OFF_TOPIC, "relevance")
    monkeypatch.setattr(Screener, "__call__", lambda self, scans: [learnt] * len(scans))
    assert reasons(rows, **settings) == ["seen"]
    assert reasons(rows, store=store, seed_words=["储能"]) == ["off_topic"]


def test_any_pair_can_be_compared():
    with Sieve() as sieve:
        excerpt = sieve.compare(Article(FIRE_EN.split("\n")[1]), Article(FIRE_EN, "a"))
        unrelated_pair = sieve.compare(Article(FERRY_EN), Article(FIRE_EN))
        assert (excerpt.url, excerpt.reason(sieve.config), excerpt.for_stage1) == ("a", "excerpt", True)
        assert (unrelated_pair.reason(sieve.config), unrelated_pair.for_stage1) == (None, False)
        assert sieve.compare(Article("!!!"), Article(FIRE_EN)) is None


def test_closed_sieves_hold_no_more_open_files_than_one():
    def used():
        with Sieve() as sieve:
            sieve.check(FIRE_EN)
        return sieve

    sieves = [used(), used()]
    before = len(os.listdir("/dev/fd"))
    sieves += [used() for _ in range(10)]
    assert len(os.listdir("/dev/fd")) <= before
