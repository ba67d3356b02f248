"""Crawls in processes of their own, as users start them."""

import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from redis import Redis

from benchmarks.kills import Outcome, kill_crawls, kill_filters
from benchmarks.loopback import crawl, delivered, start_crawl
from scrapy_sieve._stores import open_store
from tests.programs import isolated, running, stuck_stranger, until


@pytest.mark.parametrize("trial", [kill_crawls, kill_filters])
def test_fresh_run_after_a_kill_delivers_every_story(trial, story, tmp_path):
    assert trial([story(number) for number in range(300)], tmp_path, 2) == Outcome(2, 300, 0, 0, 0)


def test_pause_and_resume_deliver_each_story_once(site, story, tmp_path):
    site.publish(*(story(number % 150) for number in range(300)))
    settings = {"JOBDIR": "job", "SIEVE_WORKERS": 1, "DOWNLOAD_DELAY": 0.02}
    paused = start_crawl(tmp_path, "1.jsonl", settings, site=site.url, count=300)
    until(lambda: delivered(tmp_path / "1.jsonl"))
    os.killpg(paused.pid, signal.SIGINT)  # Ctrl-C reaches the workers too
    assert paused.wait() == 0
    before = delivered(tmp_path / "1.jsonl")
    after = crawl(tmp_path, "2.jsonl", {"JOBDIR": "job"}, site=site.url, count=300)
    assert before and after
    assert sorted(item["text"] for item in before + after) == sorted(map(story, range(150)))
    assert "ERROR" not in (tmp_path / "1.jsonl.log").read_text()


def test_four_processes_on_one_store_deliver_each_story_once(site, story, tmp_path):
    site.publish(*[story(number, sentences=40) for number in range(200)] * 4)
    feeds = {first: f"{first}.jsonl" for first in range(0, 800, 200)}
    crawls = [
        start_crawl(tmp_path, feed, site=site.url, first=first, count=200) for first, feed in feeds.items()
    ]
    assert [process.wait() for process in crawls] == [0] * 4
    texts = [item["text"] for feed in feeds.values() for item in delivered(tmp_path / feed)]
    assert len(texts) == len(set(texts)) == 200
    assert len(delivered(tmp_path / ".scrapy/sieve-rejects/pages.jsonl")) == 600


def test_articles_pass_while_redis_refuses_and_its_password_is_never_logged(site, story, tmp_path, redis_url):
    site.publish(*(story(number // 2) for number in range(400)))
    admin, log = Redis.from_url(redis_url), tmp_path / "out.jsonl.log"
    admin.execute_command("ACL SETUSER crawler on >hunter2 ~* &* +@all")
    store = redis_url.replace("//", "//crawler:hunter2@")
    settings = {"SIEVE_STORE": store, "LOG_LEVEL": "DEBUG", "DOWNLOAD_DELAY": 0.02, "SIEVE_WORKERS": 1}
    process = start_crawl(tmp_path, "out.jsonl", settings, site=site.url, count=400)
    try:
        until(lambda: delivered(tmp_path / "out.jsonl"))
        admin.execute_command("ACL SETUSER crawler -@all")
        until(lambda: "ERROR" in log.read_text())
        admin.execute_command("ACL SETUSER crawler +@all")
        assert process.wait() == 0
    finally:
        process.kill()
        admin.execute_command("ACL DELUSER crawler")
    assert {item["text"] for item in delivered(tmp_path / "out.jsonl")} == set(map(story, range(200)))
    before, _, after = log.read_text().partition("ERROR")
    assert "sieve/kept/store_failed" in after and "Dropped repost <" + site.url + "/39" in after
    assert "hunter2" not in before + after


def test_unreachable_redis_stops_the_start_without_showing_its_password(site, tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        store = f"redis://:hunter2@127.0.0.1:{unused.getsockname()[1]}/0"
        start_crawl(tmp_path, "out.jsonl", {"SIEVE_STORE": store}, site=site.url).wait()
    log = (tmp_path / "out.jsonl.log").read_text()
    assert "StoreError" in log and "downloader/request_count" not in log and "hunter2" not in log


SCRIPT = """
import json, multiprocessing, sys
from scrapy import Spider
from scrapy.crawler import CrawlerProcess

class Bare(Spider):
    name = "bare"
    start_urls = [sys.argv[1] + "/0", sys.argv[1] + "/1"]

    def parse(self, response):
        yield {"text": response.css("p::text").get()}

print("started")
exec(sys.argv[3])
process = CrawlerProcess({
    "ADDONS": {"scrapy_sieve.Addon": 100}, "FEEDS": {"out.jsonl": {"format": "jsonl"}}, "SIEVE_WORKERS": 1,
    "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False, "LOG_LEVEL": "ERROR",
    **json.loads(sys.argv[2]),
})
process.crawl(Bare)
process.start()
"""
IMPATIENT = "from scrapy_sieve import _workers as workers; workers.PATIENCE_SECONDS = 1"


@pytest.fixture
def script(site, story):
    """The command of a script that crawls a story and its copy, after running `prelude`."""
    site.publish(story(1), story(1))
    Path("script.py").write_text(SCRIPT)
    return lambda prelude="", **settings: [
        sys.executable,
        "script.py",
        site.url,
        json.dumps(settings),
        prelude,
    ]


def after_mounting(mounts):
    return [*isolated("--mount"), "sh", "-c", f'{mounts} && exec "$@"', "sh"]


def assert_checks_quietly(command, story):
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout, done.stderr) == (0, "started\n", "")
    assert delivered(Path("out.jsonl")) == [{"text": story(1)}]


@pytest.mark.parametrize("prelude", ["", "multiprocessing.current_process().daemon = True"])
def test_bare_script_needs_no_project_and_no_main_guard(script, story, prelude):
    assert_checks_quietly(script(prelude), story)
    assert Path(".scrapy/sieve").is_dir()


def test_crawl_needs_no_shared_memory(script, story):
    assert_checks_quietly([*after_mounting("mount -t tmpfs -o ro none /dev/shm"), *script()], story)


def test_crawl_needs_no_home_folder(script, story):
    nameless = [*isolated("--map-user=54321"), "env", "-u", "HOME", "-u", "XDG_CACHE_HOME"]
    assert_checks_quietly([*nameless, *script()], story)


def test_read_only_store_serves_a_dry_run_and_stops_any_other_start(script, story):
    subprocess.run(script(SIEVE_STORE="store"), check=True, capture_output=True)
    Path("out.jsonl").unlink()
    read_only = after_mounting("mount --bind store store && mount -o remount,bind,ro store")
    log = subprocess.run([*read_only, *script(SIEVE_STORE="store")], capture_output=True, text=True).stderr
    assert "read-only" in log.splitlines()[0] and "SIEVE_DRY_RUN" in log
    assert "scrapy_sieve/_stores" not in log  # the message, and not the way to it
    assert_checks_quietly([*read_only, *script(SIEVE_STORE="store", SIEVE_DRY_RUN=True)], story)


def test_containers_whose_workers_get_one_process_id_share_a_store(script, story):
    container = isolated("--pid", "--fork", "--kill-child", "--mount-proc")
    # Among them, these processes have every id that the crawl's first worker could get.
    # Threads take ids too, so none may start before the last fork.
    crowd = """
import os
opened, report = os.pipe()
is_first = all(os.fork() for _ in range(5))
from scrapy_sieve._stores import open_store
store = open_store("store")
os.write(report, b"1")
if is_first:
    print([os.read(opened, 1) for _ in range(6)], flush=True)
os.read(0, 1)"""
    with running(crowd, prefix=container):
        assert_checks_quietly([*container, *script(SIEVE_STORE="store")], story)


@pytest.mark.parametrize("workers", [0, 1])
@pytest.mark.parametrize("stop", [None, signal.SIGINT, signal.SIGTERM])
def test_crawl_ends_although_its_store_is_locked_from_the_start(script, stop, workers):
    open_store("store").close()
    settings = {"SIEVE_STORE": "store", "SIEVE_WORKERS": workers, "LOG_LEVEL": "INFO", "LOG_FILE": "log"}
    with stuck_stranger("store"), subprocess.Popen(script(IMPATIENT, **settings)) as process:
        try:
            if stop:
                until(lambda: Path("log").exists() and "Opening history" in Path("log").read_text())
                process.send_signal(stop)
            assert process.wait(60) in (0, stop and -stop)
        finally:
            process.kill()
    assert stop or len(delivered(Path("out.jsonl"))) == 2
