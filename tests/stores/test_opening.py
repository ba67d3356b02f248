"""A store that is not ours, not whole or too new stops the start and is left as it was."""

import os

import lmdb
import pytest
import redis

from scrapy_sieve import Article, Config, SettingError, Sieve, StoreError
from scrapy_sieve._stores import environment, redact
from scrapy_sieve._stores.base import FORMAT
from tests.articles import unrelated


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != "lock.mdb"}


def assert_refused(folder, message):
    before = contents(folder)
    with pytest.raises(StoreError, match=message):
        Sieve(Config(store=folder))
    assert contents(folder) == before


@pytest.fixture
def filled(tmp_path):
    with Sieve(Config(store=tmp_path)) as sieve:
        list(sieve.check_many(Article(text, f"u{n}") for n, text in enumerate(unrelated(200))))
    return tmp_path


def test_a_file_of_noise_is_refused_and_gets_no_lock_file(tmp_path):
    (tmp_path / "data.mdb").write_bytes(b"noise" * 5000)
    assert_refused(tmp_path, "corrupt or not an LMDB store")
    assert os.listdir(tmp_path) == ["data.mdb"]


def test_another_programs_database_is_refused(tmp_path):
    with lmdb.open(str(tmp_path)) as env, env.begin(write=True) as transaction:
        transaction.put(b"theirs", b"1")
    assert_refused(tmp_path, "other data")


def test_a_newer_format_is_refused(filled):
    with lmdb.open(str(filled)) as env, env.begin(write=True) as transaction:
        transaction.put(b"format", b"scrapy-sieve %d" % (FORMAT + 1))
    assert_refused(filled, f"format {FORMAT + 1}.*upgrade")


def test_a_newer_format_in_redis_is_refused(redis_url):
    with redis.Redis.from_url(redis_url) as client:
        client.set("scrapy-sieve:format", f"scrapy-sieve {FORMAT + 1}")
        with pytest.raises(StoreError, match=f"format {FORMAT + 1}"):
            Sieve(Config(store=redis_url))
        assert client.dbsize() == 1


def test_a_truncated_store_is_refused_however_large(filled, monkeypatch):
    monkeypatch.setattr(environment, "_QUICK_TO_VERIFY", 0)
    os.truncate(filled / "data.mdb", 3 * 4096)
    assert_refused(filled, "corrupt")


def test_a_store_with_overwritten_pages_is_refused(filled):
    with open(filled / "data.mdb", "rb+") as file:
        file.seek(file.seek(0, os.SEEK_END) // 4 // 4096 * 4096)
        file.write(b"\xff" * 40960)
    assert_refused(filled, "corrupt")


def test_a_file_is_no_store(tmp_path):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(StoreError, match="must be a folder"):
        Sieve(Config(store=tmp_path / "file"))


def test_another_kind_of_url_is_refused_without_its_password():
    with pytest.raises(SettingError, match="postgres://db/x") as raised:
        Sieve(Config(store="postgres://me:hunter2@db/x"))
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    "url",
    [
        "redis://:hunter2@h:1/0",
        "rediss://me:hun@ter2@h:1/0",
        "redis://h:1/0?password=hunter2",
        "redis://:hun/ter2@h:1/0",
    ],
)
def test_a_password_is_never_shown(url):
    assert redact(url).endswith("://h:1/0")
    assert "ter2" not in repr(Config(store=url))


def test_a_wrong_password_stops_the_start_without_showing(start_redis):
    server = start_redis("--requirepass", "right")
    with pytest.raises(StoreError) as raised:
        Sieve(Config(store=f"redis://:hunter2@127.0.0.1:{server.port}/0"))
    assert "hunter2" not in str(raised.value)


def test_the_map_grows_by_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(environment, "FIRST_MAP_SIZE", 1 << 16)
    with Sieve(Config(store=tmp_path)) as sieve:
        verdicts = list(sieve.check_many(Article(text, f"u{n}") for n, text in enumerate(unrelated(1500))))
        assert {verdict.reason for verdict in verdicts} == {"new"}
        assert sieve.check(unrelated(1)[0], url="copy").matched_url == "u0"
