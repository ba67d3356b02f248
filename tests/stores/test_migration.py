"""Stores and exports of every format open whole.

Those in saved/ were written from ARTICLES by the release that brought in their format, and never change.
In format 1, `filter` was given the row that has no URL. format-2-redis.json has other histories: one with
named topics, 33 protected copies and a restore; one with seed words; and one whose run was killed.
"""

import base64
import json
import logging
import shutil
from pathlib import Path

import pytest
import redis

from scrapy_sieve import Article, Config, Sieve
from scrapy_sieve._cli import main
from scrapy_sieve._stores import history, migration
from tests.articles import FERRY_EN, FIRE_EN, MATCH_ZH, MUSEUM_ZH, PLANT_ZH

SAVED = Path(__file__).with_name("saved")
NOTICE = "Trading in the company's shares is suspended from today, pending an announcement."
GROWN = FIRE_EN + (
    "\nOn Monday detectives arrested a former employee, who is accused of starting the blaze. "
    "Prosecutors say that cameras filmed him carrying petrol into the yard shortly after midnight."
)
ARTICLES = [
    Article(FERRY_EN, "https://first.example/ferry", "Electric ferries approved"),
    Article(FERRY_EN, "https://second.example/ferry"),
    Article(NOTICE, "https://first.example/notice", "Northgate Ferries"),
    Article(FIRE_EN, "https://first.example/fire"),
    Article(GROWN, "https://first.example/fire"),
    Article(PLANT_ZH, "https://first.example/plant"),
    Article(PLANT_ZH[:120], "https://first.example/plant"),
    Article(MATCH_ZH),
]
REASONS = ["seen", "repost", *["seen"] * 6]


def load_redis(url, version=1):
    with redis.Redis.from_url(url) as client:
        client.set("scrapy-sieve:format", f"scrapy-sieve {version}")
        for name, fields in json.loads((SAVED / f"format-{version}-redis.json").read_text()).items():
            client.hset(name, mapping=dict(map(base64.b64decode, field) for field in fields))
    return url


@pytest.fixture(
    params=[
        "format-1",
        "format-1-redis",
        "format-1.jsonl",
        "format-2",
        "format-2.jsonl",
        "format-3",
        "format-3.jsonl",
    ]
)
def saved(request, tmp_path):
    name, store = request.param, str(tmp_path / "store")
    if name.endswith("redis"):
        return load_redis(request.getfixturevalue("redis_url"))
    if name.endswith(".jsonl"):
        assert main(["store", "import", str(SAVED / name), "--store", store]) == 0
        return store
    return shutil.copytree(SAVED / name, store)


@pytest.fixture
def format_1(store):
    return load_redis(store) if "://" in store else shutil.copytree(SAVED / "format-1", store)


def reasons(store, articles=ARTICLES, **settings):
    with Sieve(Config(store=store, **settings)) as sieve:
        return [verdict.reason for verdict in sieve.check_many(articles, once=True)]


def test_delivered_pages_are_still_seen(saved):
    assert reasons(saved, ARTICLES[:6] + ARTICLES[7:]) == REASONS[:7]


def test_a_version_whose_text_was_not_stored_is_still_seen(format_1):
    assert reasons(format_1) == REASONS


def test_copies_are_still_caught_and_news_still_passes(saved):
    texts = [FERRY_EN, GROWN, PLANT_ZH, MATCH_ZH, MUSEUM_ZH]
    copies = [Article(text, f"https://late.example/{number}") for number, text in enumerate(texts)]
    assert reasons(saved, copies) == [*["repost"] * 4, "new"]


def test_a_page_is_known_under_its_other_addresses(saved):
    moved = [article._replace(url=f"{article.url}?utm_source=feed") for article in ARTICLES[:4]]
    assert reasons(saved, moved) == REASONS[:4]


def test_a_notice_under_a_new_name_is_neither_seen_nor_a_copy(saved):
    copies = [
        Article(NOTICE, f"https://late.example/{name}", name)
        for name in ("Northgate Ferries", "Okafor Steel")
    ]
    assert reasons(saved, copies) == ["repost", "new"]
    assert reasons(saved, [ARTICLES[2]._replace(title="Selby Island Mining")]) == ["version"]


def test_stories_are_told(saved):
    with Sieve(Config(store=saved)) as sieve:
        assert [entry.role for entry in sieve.story("https://first.example/fire")] == ["article", "version"]
        sieve.check(FERRY_EN, "https://second.example/ferry")
        assert [(entry.url, entry.matched_url) for entry in sieve.story("https://second.example/ferry")] == [
            ("https://first.example/ferry", None),
            ("https://second.example/ferry", "https://first.example/ferry"),
        ]


def test_a_migrated_store_moves_whole(format_1, tmp_path):
    export, moved = str(tmp_path / "export.jsonl"), str(tmp_path / "moved")
    assert main(["store", "export", "--store", format_1, "-o", export]) == 0
    assert main(["store", "import", export, "--store", moved]) == 0
    assert reasons(moved) == REASONS
    assert main(["store", "check", "--store", moved]) == 0


def test_an_export_adds_nothing_to_the_store_that_it_came_from(format_1, capsys):
    assert main(["store", "import", str(SAVED / "format-1.jsonl"), "--store", format_1]) == 0
    assert "added: 0" in capsys.readouterr().out


def test_looking_at_an_old_store_leaves_it_as_it_was(tmp_path):
    store = shutil.copytree(SAVED / "format-1", tmp_path / "store")
    assert reasons(store, dry_run=True) == REASONS
    for action in ("stats", "check", "export"):
        assert main(["store", action, "--store", str(store)]) == 0
    assert (store / "data.mdb").read_bytes() == (SAVED / "format-1" / "data.mdb").read_bytes()


def test_an_interrupted_migration_logs_its_progress_and_goes_on(format_1, monkeypatch, caplog):
    monkeypatch.setattr(history, "CHUNK", 2)
    monkeypatch.setattr(migration, "CHUNK", 2)
    add, steps = migration._migrate_chunk, []

    def interrupted(history):
        steps.append(history.number("unmigrated"))
        left = add(history)
        if len(steps) == 2:
            raise KeyboardInterrupt
        return left

    monkeypatch.setattr(migration, "_migrate_chunk", interrupted)
    with caplog.at_level(logging.WARNING), pytest.raises(KeyboardInterrupt):
        Sieve(Config(store=format_1))
    assert "format 3: about 6 stored articles to go" in caplog.text
    assert reasons(format_1) == REASONS
    assert steps == [0, 2, 2, 4, 6]


def test_each_namespace_is_migrated_when_it_is_first_used(tmp_path):
    store = shutil.copytree(SAVED / "format-1-namespaces", tmp_path / "store")
    assert reasons(store, [Article(PLANT_ZH, "https://first.example/plant")], namespace="news") == ["seen"]
    late = [Article(MUSEUM_ZH, "https://late.example/2")]
    assert [reasons(store, late, namespace=name) for name in ("news", "culture")] == [["new"], ["repost"]]


def test_format_2_keeps_its_topics_restores_and_runs(redis_url):
    store, late = load_redis(redis_url, 2), "https://late.example/1"
    clients = {"namespace": "clients", "topics": {"ferries": {"names": ["Northgate"]}}, "drop_seen": True}
    visits = [
        Article(FERRY_EN, "https://first.example/show?id=1&t=5"),
        Article(FERRY_EN, "https://first.example/show?id=2"),
        Article(FERRY_EN, "https://wire.example/7"),
        Article(FIRE_EN, "https://first.example/fire"),
    ]
    assert reasons(store, visits, **clients) == ["seen", "repost", "seen", "restored"]
    assert reasons(store, [Article(PLANT_ZH, late)], namespace="seeds", seed_words=["储能", "电站"]) == [
        "repost"
    ]
    assert reasons(store, [Article(MATCH_ZH, late)], namespace="killed", claim_wait=0) == ["new"]
    assert main(["store", "check", "--store", store]) == 0


def test_a_migrated_store_leaves_nothing_behind_when_it_is_emptied(redis_url):
    with Sieve(Config(store=load_redis(redis_url, 2), namespace="clients")):
        pass
    assert main(["store", "forget", "https://first.example/fire", "--store", redis_url]) == 0
    assert main(["store", "prune", "--older-than", "0", "--store", redis_url]) == 0
    with redis.Redis.from_url(redis_url) as client:
        assert [key for key in client.keys("*:clients*") if b"header" not in key] == []


@pytest.mark.parametrize("name", ["format-1", "format-2"])
def test_even_a_small_migration_is_logged_unless_it_is_only_in_memory(name, tmp_path, caplog):
    store = shutil.copytree(SAVED / name, tmp_path / "store")
    for dry_run, logged in ((True, 0), (False, 1), (False, 1)):
        reasons(store, dry_run=dry_run)
        assert caplog.text.count("Earlier releases cannot open") == logged
