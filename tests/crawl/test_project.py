import json
import subprocess
import sys
from pathlib import Path

import pytest

from scrapy_sieve import Config, SettingError
from scrapy_sieve._crawl.project import project_config, rejects_path

SETTINGS = """
ADDONS = {"scrapy_sieve.Addon": 100}
SPIDER_MODULES = ["sieve_test_spiders"]
TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False
SIEVE_CLAIM_WAIT = 1
SIEVE_TEXT_FIELD = "body"
"""
SPIDERS = '''
from scrapy import Spider

class News(Spider):
    name = "news"
    custom_settings = {"SIEVE_CLAIM_WAIT": 2}
    start_urls = ["SITE/0"]

    def parse(self, response):
        """
        @url SITE/0
        @returns items 1
        """
        yield {"body": response.css("p::text").get()}

class Shared(Spider):
    name = "shared"
    custom_settings = {"SIEVE_NAMESPACE": "all", "SIEVE_STORE": "data/store"}
'''


@pytest.fixture
def project(tmp_path, site, monkeypatch):
    Path("scrapy.cfg").write_text("[settings]\ndefault = sieve_test_settings\n")
    Path("sieve_test_settings.py").write_text(SETTINGS)
    Path("sieve_test_spiders.py").write_text(SPIDERS.replace("SITE", site.url))
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path
    for name in ("sieve_test_settings", "sieve_test_spiders"):
        sys.modules.pop(name, None)


def test_overrides_beat_the_spider_which_beats_the_project(project):
    assert project_config(None, {}).claim_wait == 1
    assert project_config("news", {}).claim_wait == 2
    config = project_config("news", {"SIEVE_CLAIM_WAIT": "3"})
    assert (config.claim_wait, config.text_field) == (3, "body")


def test_namespace_follows_the_spider(project):
    assert [project_config(name, {}).namespace for name in (None, "news", "shared")] == [None, "news", "all"]


def test_store_is_the_same_from_any_subfolder_unless_typed(project, monkeypatch):
    (project / "deep").mkdir()
    monkeypatch.chdir("deep")
    assert project_config(None, {}).store == str(project / ".scrapy/sieve")
    assert project_config("shared", {}).store == str(project / "data/store")
    assert project_config("shared", {"SIEVE_STORE": "mine"}).store == str(project / "deep/mine")
    assert project_config("shared", {"SIEVE_STORE": None}).store is None


def test_projects_under_scrapyd_have_a_store_each(project, monkeypatch):
    Path("scrapy.cfg").unlink()
    monkeypatch.setenv("SCRAPY_SETTINGS_MODULE", "sieve_test_settings")
    monkeypatch.setenv("SCRAPY_PROJECT", "daily")
    assert project_config("news", {}).store == str(project / ".scrapy/daily/sieve")


def test_unknown_spider_is_named_with_the_known_ones(project):
    with pytest.raises(SettingError, match="no spider 'nwes'; it has: news, shared"):
        project_config("nwes", {})


def test_rejects_lie_beside_the_store_under_a_safe_name(tmp_path):
    assert rejects_path(Config(store="/data/store"), "../新闻") == Path("/data/store-rejects/___新闻.jsonl")
    assert rejects_path(Config(store="redis://:pw@host"), "a") == tmp_path / ".scrapy/sieve-rejects/a.jsonl"
    assert rejects_path(Config(store="store", rejects_max_mb=0), "a") is None


def scrapy(*arguments):
    done = subprocess.run([sys.executable, "-m", "scrapy", *arguments], capture_output=True, text=True)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    return done.stdout + done.stderr


def test_parse_and_check_leave_the_store_as_it_was(project, site, story):
    site.publish(story(1))
    assert "'sieve/kept/new': 1" in scrapy("parse", "--spider=news", "--pipelines", site.url + "/0")
    assert "Ran 1 contract" in scrapy("check", "news")
    assert not Path(".scrapy/sieve-rejects").exists()
    scrapy("crawl", "news", "-O", "out.json", "-s", "SIEVE_VERDICT_FIELD=why")
    assert json.loads(Path("out.json").read_text())[0]["why"]["reason"] == "new"
    assert "'sieve/kept/seen': 1" in scrapy("parse", "--spider=news", "--pipelines", site.url + "/0")
