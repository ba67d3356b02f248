import io
import json
import random
import re
from pathlib import Path

import pytest

from scrapy_sieve import Article, Config, Sieve
from scrapy_sieve._cli import main
from scrapy_sieve._review.explanation import explain
from tests.articles import FERRY_EN, FIRE_EN, MATCH_ZH, PLANT_ZH, stream
from tests.review.samples import (
    FERRY_NEWS,
    FERRY_REPOST,
    FIRE_SUMMARY,
    NEWS,
    read_lines,
    write_articles,
    write_lines,
)


def remedies(output):
    section = output.partition("What would change the verdict")[2]
    found = [re.findall(r"SIEVE_(\w+) = (\S+)", line) for line in section.splitlines()]
    return [{name.lower(): value for name, value in changes} for changes in found if changes]


def test_repost_is_explained_with_both_distances_and_what_it_adds(command):
    output = command("explain", FERRY_EN, FERRY_REPOST)
    assert output.startswith("Verdict: dropped as a repost of A (stage1)")
    assert len(re.findall(r"simhash distance +\d+", output)) == 2
    assert "photographs" in output.partition("What it adds")[2]


def test_changed_figure_is_named_and_no_threshold_overrules_it(command):
    output = command("explain", PLANT_ZH, PLANT_ZH.replace("12400", "38000"))
    assert output.startswith("Verdict: kept as new")
    assert re.search(r"a figure changed: 12400万? → 38000", output)
    assert "No threshold does." in output


def test_rounded_figure_is_not_listed_as_new(command):
    output = command("explain", PLANT_ZH, PLANT_ZH.replace("12400万元", "约1.2亿元"))
    assert output.partition("What it adds")[2].split()[0] == "nothing"


def test_follow_up_is_named_with_what_it_adds(command):
    output = command("explain", FERRY_EN, f"{FERRY_NEWS}\n{FERRY_EN}")
    assert output.startswith("Verdict: kept as new, a follow-up of A")
    assert "ordered an audit" in output.partition("What it adds")[2]


def test_each_topic_is_shown_with_the_threshold_that_would_take_the_article(command):
    topics = json.dumps({"fire": {"names": ["warehouse"], "threshold": 1}})
    output = command("explain", MATCH_ZH, FERRY_EN + "\nIts spares fill a warehouse.", topics=topics)
    assert output.startswith("Verdict: dropped as off topic")
    (score,) = re.findall(r"topic fire +([\d.]+), limit 1: not taken", output)
    (offered,) = re.findall(r'SIEVE_TOPICS\["fire"\]\["threshold"\] = ([\d.]+)\n +kept as new', output)
    assert 0 <= float(score) - float(offered) < 0.01


def test_texts_in_another_encoding_are_read_when_it_is_named(command):
    for name in ("a.txt", "b.txt"):
        Path(name).write_text(PLANT_ZH, "gb18030")
    assert command("explain", "a.txt", "b.txt", "--encoding", "gb18030") == command(
        "explain", PLANT_ZH, PLANT_ZH
    )


@pytest.mark.parametrize("other", [FIRE_EN, MATCH_ZH])
def test_pair_that_the_index_never_nominates_is_still_measured(command, other):
    output = command("explain", FERRY_EN, other)
    assert re.search(r"copied wording +\d%", output)
    assert [80 < int(bits) < 176 for bits in re.findall(r"simhash distance +(\d+)", output)] == [True, True]


@pytest.mark.parametrize(
    ("earlier", "text", "settings"),
    [
        (FERRY_EN, FERRY_REPOST, {}),
        (FIRE_EN, FIRE_SUMMARY, {}),
        (FIRE_EN, FIRE_SUMMARY, {"summaries_enabled": False}),
        (FERRY_EN, FERRY_REPOST, {"repost_strictness": 1, "stage1_distance": 1}),
        (FERRY_EN, FERRY_REPOST, {"duplicates_enabled": False}),
        (FERRY_EN, "图片新闻", {}),
        (FERRY_EN, FIRE_EN, {"sensitive_words": '{"harm": ["fire", "flames", "smoke", "hurt"]}'}),
    ],
    ids=["repost", "summary", "summaries off", "strict", "duplicates off", "short", "sensitive"],
)
def test_each_setting_offered_turns_the_verdict(command, earlier, text, settings):
    output = command("explain", earlier, text, **settings)
    assert remedies(output)
    for changes in remedies(output):
        if "sensitive_allowed" not in changes:
            assert command("explain", earlier, text, **settings | changes).split()[1] != output.split()[1]


def test_verdict_is_always_that_of_a_real_sieve():
    chance, texts = random.Random(0), [text for _, text in stream(8, seed=3)] + [text for _, text in NEWS]
    for earlier in chance.sample(texts, 8):
        text = chance.choice(
            [earlier, earlier[: len(earlier) // 2], earlier + FIRE_SUMMARY, chance.choice(texts)]
        )
        config = Config(stage1_distance=chance.choice([5, 100]), repost_strictness=chance.choice([0.2, 1]))
        with Sieve(config) as sieve:
            sieve.check(earlier, "a")
            assert explain(config, Article(text, "b"), Article(earlier, "a")).verdict == sieve.check(
                text, "b"
            )


@pytest.mark.parametrize("odd", ["", "😀" * 30, " ", "(" * 5000, "a\ud800b" * 9])
def test_texts_without_words_get_a_verdict(command, odd):
    for pair in ((odd, FERRY_EN), (FERRY_EN, odd), (odd, odd)):
        assert command("explain", *pair).startswith("Verdict: ")


def test_earlier_text_that_is_itself_dropped_is_said_to_be(command):
    assert "not remembered, since it is dropped as too short" in command("explain", "图片", PLANT_ZH)


def test_files_saved_on_windows_read_as_the_texts_do(command):
    for name, text in (("a.txt", FERRY_EN), ("b.txt", FERRY_REPOST)):
        Path(name).write_text(text, "utf-8-sig", newline="\r\n")
    assert command("explain", "a.txt", "b.txt") == command("explain", FERRY_EN, FERRY_REPOST)


def test_one_text_is_judged_against_a_store_that_stays_as_it_was(command, store):
    command("filter", write_articles(NEWS[:2]), "-o", "kept.jsonl", "--store", store)
    command("store", "export", "-o", "before.jsonl", "--store", store)
    output = command("explain", FERRY_REPOST, "--store", store, "--url", "https://herald.example/1")
    assert "dropped as a repost of https://wire.example/ferry" in output
    assert 'SIEVE_PROTECTED_DOMAINS = ["herald.example"]' in output
    for _ in range(2):
        assert "No stored article resembles it" in command("explain", PLANT_ZH, "--store", store)
    command("store", "export", "-o", "after.jsonl", "--store", store)
    assert read_lines("before.jsonl") == read_lines("after.jsonl")


def test_line_of_a_rejects_file_can_be_piped_in(command, monkeypatch):
    command(
        "filter", write_articles(NEWS), "-o", "kept.jsonl", "--rejects", "rejects.jsonl", "--store", "store"
    )
    line = Path("rejects.jsonl").read_bytes().splitlines()[0]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(line)))
    assert "a repost of https://wire.example/ferry" in command("explain", "-", "--store", "store")


def test_missing_store_or_namespace_is_an_error_and_is_not_created(command):
    assert "there is no store at nowhere" in command("explain", FERRY_EN, "--store", "nowhere", fails=True)
    assert not Path("nowhere").exists()
    command("filter", write_articles(NEWS), "-o", "kept.jsonl", "--store", "store", namespace="news")
    complaint = command("explain", FERRY_EN, "--store", "store", namespace="nwes", fails=True)
    assert "no namespace 'nwes'; it has: news" in complaint


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([FERRY_EN], "give two texts"),
        (["typo.txt", FERRY_EN], "there is no file typo.txt"),
        (["https://wire.example/ferry", FERRY_EN], "downloads nothing"),
        (["in.jsonl", FERRY_EN], "exactly one JSON object"),
        (["gbk.txt", FERRY_EN], "not UTF-8"),
    ],
)
def test_unusable_arguments_are_named(command, arguments, complaint):
    write_articles(NEWS)
    Path("gbk.txt").write_text(PLANT_ZH, "gbk")
    assert complaint in command("explain", *arguments, fails=True)


def test_crawled_text_cannot_drive_the_terminal(command):
    write_lines("a.json", [{"url": "https://a.example/\x1b[2J\u202e", "text": "\x1b]0;x\x07" + FERRY_EN}])
    output = command("explain", "a.json", FERRY_REPOST + "\x1b[31m", remove_controls=False)
    assert "https://a.example/\\x1b[2J" in output
    assert output.replace("\n", "").isprintable()


def test_output_that_cannot_hold_chinese_gets_escapes(monkeypatch):
    monkeypatch.setattr("sys.stdout", stdout := io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True))
    assert main(["explain", PLANT_ZH, MATCH_ZH]) == 0
    assert "临湖市".encode("unicode_escape") in stdout.buffer.getvalue()
