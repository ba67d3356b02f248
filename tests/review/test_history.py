"""`story`, `explain URL` and `restore`."""

import json
import re
import shutil
from datetime import datetime, timezone
from pathlib import Path

import pytest

from scrapy_sieve._cli import main
from scrapy_sieve._review.rejections import Rejection
from tests.articles import FERRY_EN
from tests.review.samples import FERRY_REPOST, FERRY_STORY, NEWS, read_lines, write_articles, write_lines

ARTICLE, FOLLOW_UP, COPY = (row["url"] for row in FERRY_STORY)
PHOTO = {"url": "https://portal.example/photo", "text": "图片新闻", "id": 2**70}
OLD_FILES = Path(__file__).with_name("release-0.1")


@pytest.fixture
def crawl(command):
    """Filters rows into a store, with the rejects where a crawl puts them. Gives the URLs kept."""

    def run(rows=(*FERRY_STORY, PHOTO), store="store", **settings):
        Path("store-rejects").mkdir(exist_ok=True)
        outputs = ["-o", "kept.jsonl", "--rejects", "store-rejects/news.jsonl"]
        command("filter", write_lines("in.jsonl", rows), *outputs, "--store", store, **settings)
        return [row.get("url") for row in read_lines("kept.jsonl")]

    return run


def items(output):
    return [json.loads(line) for line in output.splitlines()]


def test_story_is_the_same_from_any_of_its_pages_and_earliest_first(command, crawl, store):
    crawl(store=store)
    for url in (ARTICLE, FOLLOW_UP, f"{COPY}?utm_source=feed#top"):
        story = json.loads(command("story", url, "--json", "--store", store))
        assert [(page["url"], page["role"], page["site"], page["source"]) for page in story] == [
            (COPY, "repost", "herald.example", "Reuters"),
            (ARTICLE, "article", "wire.example", None),
            (FOLLOW_UP, "follow_up", "late.example", None),
        ]


def test_story_in_words_has_times_headlines_credits_and_what_is_added(command, crawl):
    crawl()
    lines = [" ".join(line.split()) for line in command("story", ARTICLE, "--store", "store").splitlines()]
    assert lines[:6] == [
        "2024-05-14 00:15 UTC original herald.example Ferry plan approved",
        f"{COPY} credits Reuters",
        "2024-05-14 09:30 +08:00 repost wire.example Ferry plan approved",
        ARTICLE,
        "2024-05-16 follow-up late.example Minister suspends ferry grant",
        FOLLOW_UP,
    ]
    assert "ordered an audit" in lines[6]


def test_story_comes_from_every_namespace_unless_one_is_named(command, crawl):
    crawl(FERRY_STORY[:1], namespace="a")
    crawl(namespace="b")
    assert COPY in command("story", ARTICLE, "--store", "store")
    assert COPY not in command("story", ARTICLE, "--store", "store", namespace="a")


def test_record_tells_what_was_decided_and_when_without_the_rejects_file(command, crawl):
    crawl()
    shutil.rmtree("store-rejects")
    output = command("explain", f"{COPY}?utm_medium=x", "--store", "store", repost_strictness=1)
    (when,) = re.findall(rf"(.*) UTC  dropped as a repost of {ARTICLE}", output)
    assert abs(datetime.now(timezone.utc) - datetime.fromisoformat(f"{when}+00:00")).days == 0
    assert "limit 0.5" in output and "scrapy-sieve restore" in output
    assert "dropped as too short" in command("explain", PHOTO["url"], "--store", "store")
    kept = command("explain", FOLLOW_UP, "--store", "store")
    assert f"a follow-up of {ARTICLE}" in kept and "ordered an audit" in kept and "restore" not in kept


def test_record_comes_from_the_rejects_file_once_the_store_has_forgotten_the_page(command, crawl):
    crawl()
    command("store", "forget", COPY, "--store", "store")
    assert "dropped as a repost" in command("explain", COPY, "--store", "store").partition("news.jsonl")[2]


def test_restore_writes_the_items_as_they_came_and_later_runs_keep_their_pages(command, crawl, store):
    assert crawl(store=store) == [ARTICLE, FOLLOW_UP]
    output = command("restore", f"{COPY}#top", PHOTO["url"], "--store", store, "--rejects", "store-rejects")
    assert items(output) == [FERRY_STORY[2], PHOTO]
    for _ in range(2):
        assert crawl(store=store) == [ARTICLE, FOLLOW_UP, COPY, PHOTO["url"]]
    record = command("explain", COPY, "--store", store)
    assert re.search(r"(?s)dropped as a repost.*restored: later crawls.*kept because it was restored", record)


def test_page_is_restored_though_its_item_is_gone_and_an_earlier_output_survives(crawl, capsys):
    crawl()
    shutil.rmtree("store-rejects")
    Path("back.jsonl").write_text("earlier")
    assert main(["restore", COPY, "https://typo.example/", "--store", "store", "-o", "back.jsonl"]) == 1
    said = capsys.readouterr().err
    assert f"No rejects file has {COPY}\n" in said and "typo.example/, and the store has no record" in said
    assert "no item was written" in said
    assert Path("back.jsonl").read_text() == "earlier"
    assert COPY in crawl()


def test_restore_leaves_alone_a_namespace_that_never_dropped_the_page(command, crawl):
    crawl(FERRY_STORY[:1], namespace="other")
    crawl(namespace="news")
    command("restore", COPY, "--store", "store")
    assert COPY in crawl(namespace="news")
    assert COPY not in crawl(namespace="other")


def test_only_drops_that_are_last_marked_wrong_are_restored_each_once(command, crawl):
    crawl()
    shutil.copy("store-rejects/news.jsonl", "store-rejects/news.1.jsonl")
    marks = [
        {"id": url, "url": url, "mark": mark, "keep": keep, "scores": {}}
        for url, mark, keep in [
            (COPY, "wrong", False),
            (PHOTO["url"], "wrong", False),
            (PHOTO["url"], "right", False),
            (ARTICLE, "wrong", True),
        ]
    ]
    output = command("restore", "--marks", write_lines("marks.jsonl", marks), "--store", "store")
    assert items(output) == [FERRY_STORY[2]]
    assert crawl() == [ARTICLE, FOLLOW_UP, COPY]


def test_restored_copy_leaves_its_story_at_once_and_has_its_own_reposts(command, crawl, store):
    wrong = {"url": COPY, "text": FERRY_REPOST}
    crawl([FERRY_STORY[0], wrong], store=store)
    command("restore", COPY, "--store", store, "--rejects", "store-rejects")
    assert crawl([wrong | {"url": "https://blog.example/1"}], store=store) == []
    for visit in range(2):
        listed = json.loads(command("stories", "--json", "--store", store))
        assert [[(page["url"], page["role"]) for page in story["pages"]] for story in listed] == [
            [(COPY, "article"), ("https://blog.example/1", "repost")],
            [(ARTICLE, "article")],
        ]
        assert crawl([wrong], store=store, drop_seen=True) == [COPY] * (not visit)


@pytest.mark.parametrize(("named", "topic"), [([], "ferries"), (["--topic", "fires"], "fires")])
def test_restored_off_topic_page_goes_to_the_named_topic_or_the_nearest(command, crawl, named, topic):
    topics = json.dumps({"ferries": {"names": ["Northgate"], "threshold": 1}, "fires": {"names": ["Okafor"]}})
    assert crawl(FERRY_STORY[:1], topics=topics) == []
    assert "there is no topic 'fries'" in command(
        "restore", ARTICLE, "--topic", "fries", "--store", "store", fails=True, topics=topics
    )
    (item,) = items(command("restore", ARTICLE, *named, "--store", "store"))
    assert (list(item["sieve"]["topics"]), item["sieve"]["reason"]) == ([topic], "restored")
    assert ARTICLE in command("stories", "--topic", topic, "--store", "store")
    crawl(FERRY_STORY[:1], topics=topics, verdict_field="sieve")
    assert list(read_lines("kept.jsonl")[0]["sieve"]["topics"]) == [topic]


def test_restored_page_that_came_near_no_topic_gets_the_one_that_a_crawl_gives(command, crawl):
    topics = json.dumps({"chips": {"names": ["Intel"]}, "fires": {"names": ["Okafor"]}})
    crawl(FERRY_STORY[:1], topics=topics)
    (item,) = items(command("restore", ARTICLE, "--store", "store", topics=topics, dry_run=True))
    assert item["sieve"]["topics"] == {"chips": 0}


def test_mark_on_one_article_of_a_page_restores_that_one(command):
    line = {"keep": False, "reason": "repost", "url": COPY, "scores": {}, "text_field": "text"}
    lines = [line | {"item": {"text": text}} for text in ("one flash", "another")]
    mark = {"id": Rejection.of(lines[0]).id, "url": COPY, "mark": "wrong", "keep": False, "scores": {}}
    options = ["--marks", write_lines("marks.jsonl", [mark]), "--rejects", write_lines("r.jsonl", lines)]
    assert items(command("restore", *options)) == [{"text": "one flash"}]


def test_page_taken_for_another_is_explained_and_restored_by_itself(command, crawl):
    kept, other = (FERRY_STORY[0] | {"url": f"{ARTICLE}?t={n}", "n": n} for n in (1, 2))
    assert crawl([kept, other]) == [kept["url"]]
    explained = command("explain", other["url"], "--store", "store")
    assert f"taken for the same page as {kept['url']}" in explained and "kept as new" not in explained
    assert "dropped" not in command("explain", kept["url"], "--store", "store")
    assert "no item was written" in command("restore", kept["url"], "--store", "store", fails=True)
    assert items(command("restore", other["url"], "--store", "store")) == [other]


def test_dry_run_restores_nothing_in_the_store(command, crawl):
    crawl()
    assert items(command("restore", COPY, "--store", "store", dry_run=True)) == [FERRY_STORY[2]]
    assert COPY not in crawl()


def test_rejects_and_marks_of_release_0_1_are_read(command):
    rejects, marks = OLD_FILES / "rejects.jsonl", OLD_FILES / "marks.jsonl"
    command("report", rejects)
    assert items(command("restore", "--marks", marks, "--rejects", rejects)) == [
        {"url": NEWS[5][0], "text": NEWS[5][1]}
    ]
    assert "At an unknown time  dropped as a summary" in command("explain", NEWS[5][0], "--rejects", rejects)
    tuned = command("tune", write_articles(NEWS[2:4]), rejects, "--marks", marks)
    assert "2 marks: 1 to drop and 1 to keep." in tuned and "saved scores" not in tuned


def test_crawled_text_cannot_drive_the_terminal(command, crawl):
    odd = {"url": "https://a.example/\x1b[2J", "title": "\x1b]0;x\x07\u202e\x9b", "text": FERRY_EN}
    crawl([odd, {**odd, "url": COPY}])
    for arguments in (["story", COPY], ["story", COPY, "--json"], ["stories"], ["explain", COPY]):
        output = command(*arguments, "--store", "store")
        assert "a.example" in output and output.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["story", "https://new.example/", "--store", "store"], "no record of https://new.example/"),
        (["explain", "https://new.example/", "--store", "store"], "no record of https://new.example/"),
        (["story", PHOTO["url"], "--store", "store"], "is in no story"),
        (["story", ARTICLE], "name a store with --store"),
        (["restore", COPY], "name a store with --store"),
        (["restore", "--store", "store"], "give the URLs"),
        (["restore", COPY, "--store", "nowhere"], "there is no store at nowhere"),
        (["restore", COPY, "--store", "store", "-o", "store-rejects/news.jsonl"], "also an input"),
        (["restore", "--marks", "in.jsonl", "--store", "store"], "in.jsonl:1 is not a mark"),
    ],
)
def test_unusable_arguments_are_named(command, crawl, arguments, complaint):
    crawl()
    assert complaint in command(*arguments, fails=True)
    assert not Path("nowhere").exists()
