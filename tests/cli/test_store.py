import json
import time
from contextlib import closing

import pytest
import redis

from scrapy_sieve import Article, Config, Sieve
from scrapy_sieve._cli import main
from scrapy_sieve._stores import open_store
from tests.articles import FERRY_EN, FIRE_EN, PLANT_ZH, unrelated
from tests.stores.tables import put


@pytest.fixture
def command(capsys):
    def command(store, *arguments, status=0):
        assert main(["store", *map(str, arguments), "--store", str(store)]) == status
        return "".join(capsys.readouterr())

    return command


def fill(store, texts=(FIRE_EN, FIRE_EN, PLANT_ZH), **settings):
    with Sieve(Config(store=store, **settings)) as sieve:
        return list(sieve.check_many(Article(text, f"u{n}") for n, text in enumerate(texts)))


def match(store, text, **settings):
    with Sieve(Config(store=store, dry_run=True, **settings)) as sieve:
        return sieve.check(text, url="probe").matched_url


def test_stats_count_each_namespace(store, command):
    fill(store)
    fill(store, [FERRY_EN], namespace="other")
    assert [line.split()[:3] for line in command(store, "stats").splitlines()[2:]] == [
        ["default", "2", "1"],
        ["other", "1", "0"],
    ]
    assert "no namespace 'typo'" in command(store, "stats", "-s", "SIEVE_NAMESPACE=typo", status=1)


def test_check_finds_a_damaged_text(store, command):
    fill(store)
    assert "is whole" in command(store, "check")
    with closing(open_store(store)) as opened:
        put(opened, b"noise", "texts:default", 0)
    assert "corrupt" in command(store, "check", status=1)


def test_copies_of_a_forgotten_page_pass(store, command):
    fill(store)
    command(store, "forget", "u0")
    assert [match(store, FIRE_EN), match(store, PLANT_ZH)] == [None, "u2"]
    assert "nothing is stored" in command(store, "forget", "u0", status=1)


def test_prune_removes_only_old_articles(store, command, monkeypatch):
    fill(store, [FIRE_EN])
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 10 * 86_400)
    fill(store, [PLANT_ZH])
    assert "removed: 1" in command(store, "prune", "--older-than", 7)
    assert [match(store, FIRE_EN), match(store, PLANT_ZH)] == [None, "u0"]


def test_pruning_everything_empties_redis(redis_url, command):
    fill(redis_url, unrelated(50))
    command(redis_url, "prune", "--older-than", 0)
    with redis.Redis.from_url(redis_url) as client:
        assert sorted(client.keys()) == [
            b"scrapy-sieve:format",
            b"scrapy-sieve:header:default",
            b"scrapy-sieve:store",
            b"scrapy-sieve:tables/header:default",
        ]


def test_compact_gives_space_back(tmp_path, command):
    fill(tmp_path, unrelated(500))
    command(tmp_path, "prune", "--older-than", 0)
    fill(tmp_path)
    before = (tmp_path / "data.mdb").stat().st_size
    command(tmp_path, "compact")
    assert (tmp_path / "data.mdb").stat().st_size < before / 5
    assert match(tmp_path, FIRE_EN) == "u0"


def test_export_and_import_move_a_store_to_redis_and_back(tmp_path, redis_url, command):
    first = fill(tmp_path / "a", [*unrelated(60), FIRE_EN], seed_words=["fire"], namespace="新闻")
    command(tmp_path / "a", "export", "-o", tmp_path / "a.jsonl.gz")
    assert "added: 0" not in command(redis_url, "import", tmp_path / "a.jsonl.gz")
    assert "added: 0" in command(redis_url, "import", tmp_path / "a.jsonl.gz")
    command(redis_url, "export", "-o", tmp_path / "b.jsonl")
    command(tmp_path / "b", "import", tmp_path / "b.jsonl")
    assert command(tmp_path / "a", "export") == command(tmp_path / "b", "export")
    with Sieve(Config(store=tmp_path / "b", namespace="新闻")) as sieve:
        assert sieve.check(FIRE_EN, url="copy").story == first[-1].story


def test_an_undelivered_article_is_not_exported(store, command):
    with Sieve(Config(store=store)) as sieve:
        sieve.claim([Article(FIRE_EN, "in flight")])
        assert "in flight" not in command(store, "export")


def test_import_refuses_a_file_that_is_no_export(tmp_path, command):
    (tmp_path / "rows.jsonl").write_text('{"url": "a", "text": "b"}\n')
    assert "filter --store" in command(tmp_path / "store", "import", tmp_path / "rows.jsonl", status=1)


def test_looking_at_a_missing_store_creates_none(tmp_path, command):
    assert "there is no store" in command(tmp_path / "none", "stats", status=1)
    assert not (tmp_path / "none").exists()


def test_old_articles_that_were_imported_into_a_live_store_are_pruned(store, tmp_path, command, monkeypatch):
    now = time.time()
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: now - 10 * 86_400)
        fill(tmp_path / "old", [FERRY_EN])
    command(tmp_path / "old", "export", "-o", tmp_path / "old.jsonl")
    fill(store, [FIRE_EN], max_age_days=7)
    command(store, "import", tmp_path / "old.jsonl")
    assert match(store, FERRY_EN, max_age_days=7) is None
    assert "removed: 1" in command(store, "prune", "--older-than", 7)
    assert [match(store, FIRE_EN), match(store, FERRY_EN)] == ["u0", None]


def test_a_page_is_forgotten_by_any_of_its_addresses(store, command):
    with Sieve(Config(store=store)) as sieve:
        sieve.check(FIRE_EN, url="https://www.herald.example/fire?utm_source=feed")
    command(store, "forget", "https://herald.example/fire")
    assert match(store, FIRE_EN) is None


@pytest.mark.parametrize(
    "damage", [{"reason": "lost"}, {"published": "soon"}, {"aliases": [1]}, {"time": 10**30}, {"keep": None}]
)
def test_import_names_a_damaged_row(damage, tmp_path, command):
    fill(tmp_path / "a")
    mark, row, *_ = command(tmp_path / "a", "export").splitlines()
    (tmp_path / "rows.jsonl").write_text(f"{mark}\n{json.dumps(json.loads(row) | damage)}\n")
    assert "rows.jsonl:2" in command(tmp_path / "b", "import", tmp_path / "rows.jsonl", status=1)
