import ast
import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

from tests.articles import FERRY_EN, FIRE_EN
from tests.relevance.subjects import corpus
from tests.review.samples import FERRY_REPOST, NEWS, read_lines, write_articles, write_lines, write_project


def table(output, setting):
    """The number dropped at each value."""
    lines = output.partition(f"SIEVE_{setting.upper()}\n")[2].partition("\n\n")[0].splitlines()[1:]
    return {line.split()[0]: int(line.split()[1]) for line in lines}


def chosen(output):
    return ast.literal_eval(output[output.index("{") : output.rindex("}") + 1])


def mark(score, is_copy, *, keep=False, reason="repost", distance=30):
    name = "relevance" if reason == "off_topic" else reason
    scores = {name: score, "stage1_distance": distance, "stage2_distance": 90}
    return {"mark": "wrong" if is_copy == keep else "right", "keep": keep, "reason": reason, "scores": scores}


@pytest.fixture
def tuned(command):
    def run(marks, **settings):
        marks_file = write_lines("marks.jsonl", marks)
        return chosen(command("tune", write_articles(NEWS), "--marks", marks_file, **settings))

    return run


@pytest.mark.parametrize("settings", [{}, {"protected_domains": "herald.example"}])
@pytest.mark.parametrize(
    "knob", ["repost_strictness", "summary_strictness", "stage1_distance", "stage2_distance"]
)
def test_sweep_counts_are_those_of_filter_at_each_value(command, knob, settings):
    counts = table(command("tune", write_articles(NEWS), "--distances", **settings), knob)
    assert len(counts) > 5
    for value in [*counts][::3] + [*counts][-1:]:
        command("filter", "in.jsonl", "-o", "kept.jsonl", **settings, **{knob: value})
        assert counts[value] == len(NEWS) - len(read_lines("kept.jsonl"))


def test_distances_are_shown_only_on_request(command):
    assert "DISTANCE" not in command("tune", write_articles(NEWS))
    marks = write_lines("marks.jsonl", [mark(0.9, True)])
    assert len(chosen(command("tune", "in.jsonl", "--marks", marks, "--distances"))) == 4


def test_sweep_names_the_pairs_that_flip(command):
    output = command("tune", write_articles(NEWS), "--show", "5")
    assert "https://herald.example/fire  of https://wire.example/fire" in output


def test_relevance_is_swept_when_a_topic_is_set_and_spares_must_keep_words(command):
    write_articles((f"u{n}", text) for n, (_, text) in enumerate(corpus(200)))
    command("learn", "in.jsonl", "-o", "topic.json", seed_words="coach,referee")
    settings = {"topic": "topic.json", "duplicates_enabled": False, "must_keep_words": "striker,vaccine"}
    counts = table(command("tune", "in.jsonl", "--pairs", "pairs.jsonl", **settings), "relevance_threshold")
    for value in ("0.1", "0.5", "0.9"):
        command("filter", "in.jsonl", "-o", "kept.jsonl", relevance_threshold=value, **settings)
        assert counts[value] == 200 - len(read_lines("kept.jsonl")) > 0
    assert {line["keep"] for line in read_lines("pairs.jsonl")} == {True, False}


def test_marks_on_pairs_loosen_settings_that_are_too_strict(command):
    strict = {"repost_strictness": 1, "summary_strictness": 1, "stage1_distance": 0, "stage2_distance": 0}
    command("tune", write_articles(NEWS), "--pairs", "pairs.jsonl", **strict)
    marks = [{**line, "mark": "wrong" if line["keep"] else "right"} for line in read_lines("pairs.jsonl")]
    output = command("tune", "in.jsonl", "--marks", write_lines("marks.jsonl", marks), **strict)
    settings = {name.removeprefix("SIEVE_"): value for name, value in chosen(output).items()}
    command("filter", "in.jsonl", "-o", "kept.jsonl", **settings)
    assert [row["url"] for row in read_lines("kept.jsonl")] == [url for url, _ in NEWS[:4]]


@pytest.mark.parametrize("border", [0.2, 0.8])
def test_marks_overrule_the_default_despite_a_few_slips(tuned, border):
    chance = random.Random(1)
    scores = [chance.random() for _ in range(100)]
    marks = [mark(x, (x >= border) != (n % 25 == 0), keep=x < 0.5) for n, x in enumerate(scores)]
    settings = tuned(marks)
    assert settings["SIEVE_REPOST_STRICTNESS"] == pytest.approx(border, abs=0.051)
    assert "SIEVE_STAGE1_DISTANCE" not in settings


def test_threshold_that_no_mark_bears_on_stays_as_the_user_set_it(tuned):
    settings = tuned([mark(0.62, False), mark(0.9, True)], summary_strictness=0.93)
    assert (settings["SIEVE_REPOST_STRICTNESS"], settings["SIEVE_SUMMARY_STRICTNESS"]) == (0.65, 0.93)


def test_keeping_news_wins_where_marks_pull_apart(tuned):
    assert tuned([mark(0.7, False), mark(0.7, True)] * 5)["SIEVE_REPOST_STRICTNESS"] > 0.7


def test_pair_beyond_both_limits_moves_both(tuned):
    settings = tuned([mark(0.3, True, keep=True, distance=110)])
    assert (settings["SIEVE_REPOST_STRICTNESS"], settings["SIEVE_STAGE1_DISTANCE"]) == (0.3, 110)


def test_marks_on_off_topic_drops_move_the_relevance_threshold(tuned):
    marks = [mark(0.42, False, reason="off_topic"), mark(0.2, True, reason="off_topic")]
    assert tuned(marks, seed_words="ferry")["SIEVE_RELEVANCE_THRESHOLD"] == 0.4


TOPICS = {"ferry": {"names": ["ferry"], "threshold": 0.9}, "fire": {"names": ["warehouse"], "threshold": 0.9}}


def test_each_topic_has_its_own_sweep_and_one_that_decides_nothing_is_only_named(command):
    passing = FIRE_EN + "\nSmoke delayed the ferry."
    topics = {"ferry": {"names": ["ferry"]}, "mars": {"names": ["Mars"]}}
    settings = {"topics": json.dumps(topics), "duplicates_enabled": False}
    output = command("tune", write_articles([*NEWS[:3], ("u", passing)]), **settings)
    assert "changes no verdict in this sample: mars" in output
    counts = table(output.replace('TOPICS["ferry"]["threshold"]', "FERRY"), "ferry")
    assert counts["0.1"] < counts["0.9"]
    for value in ("0.1", "0.9"):
        topics["ferry"]["threshold"] = float(value)
        command("filter", "in.jsonl", "-o", "kept.jsonl", **settings | {"topics": json.dumps(topics)})
        assert counts[value] == 4 - len(read_lines("kept.jsonl"))


def test_mark_moves_the_threshold_of_its_nearest_topic_alone(tuned):
    scores = {"relevance": 0.42, "relevance:fire": 0.42, "relevance:ferry": 0.2}
    scores |= {f"{name}_limit": 0.9 for name in scores}
    line = {"mark": "wrong", "keep": False, "reason": "off_topic", "scores": scores}
    topics = tuned([line], topics=json.dumps(TOPICS))["SIEVE_TOPICS"]
    assert topics["ferry"] == TOPICS["ferry"]
    assert topics["fire"]["names"] == ["warehouse"] and topics["fire"]["threshold"] <= 0.42


def test_named_topic_does_not_move_with_the_unnamed_one(tuned):
    marks = [mark(0.42, False, reason="off_topic")]
    settings = tuned(marks, seed_words="ferry", topics='{"fire": {"seed_words": ["fire"]}}')
    assert settings["SIEVE_RELEVANCE_THRESHOLD"] == 0.4
    assert settings["SIEVE_TOPICS"] == {"fire": {"seed_words": ["fire"], "threshold": 0.5}}


@pytest.mark.parametrize("place", ["sample", "mark", "store", "rejects", "nowhere"])
def test_old_mark_is_scored_afresh_wherever_its_pair_is(command, place):
    """The saved score says that no threshold but the loosest drops this plain repost."""
    (old_url, old), (url, new) = pair = [NEWS[0], NEWS[4]]
    line = mark(0.12, True) | {"url": url, "matched_url": old_url}
    sample, options = NEWS[1:3], []
    if place == "sample":
        sample += pair
    elif place == "mark":
        line |= {"text": new, "matched_text": old}
    elif place != "nowhere":
        Path("store-rejects").mkdir()
        rejects = ["--rejects", "store-rejects/news.jsonl"] if place == "rejects" else []
        command("filter", write_articles(pair), "-o", "kept.jsonl", "--store", "store", *rejects)
        options = ["--store", "store"]
        sample += [] if rejects else [(url, new)]
    output = command("tune", write_articles(sample), "--marks", write_lines("marks.jsonl", [line]), *options)
    assert ("by their saved scores" in output) == (place == "nowhere")
    assert chosen(output)["SIEVE_REPOST_STRICTNESS"] == (0.1 if place == "nowhere" else 0.5)


def test_marks_on_drops_alone_come_with_a_warning(command):
    marks = write_lines("marks.jsonl", [mark(0.9, True)])
    assert "Every mark is on a drop" in command("tune", write_articles(NEWS), "--marks", marks)


def test_feed_and_rejects_of_a_crawl_are_a_sample_though_the_store_has_seen_them(command):
    fresh = command("tune", write_articles(NEWS), summary_strictness=1)
    crawl = ["-o", "kept.jsonl", "--rejects", "rejects.jsonl", "--store", "store"]
    command("filter", "in.jsonl", *crawl, summary_strictness=1)
    before = Path("store/data.mdb").read_bytes()
    output = command("tune", "kept.jsonl", "rejects.jsonl", "--store", "store", summary_strictness=1)
    assert table(output, "summary_strictness") == table(fresh, "summary_strictness")
    assert Path("store/data.mdb").read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--marks", "in.jsonl"], "in.jsonl:1 is not a mark"),
        (["--store", "nowhere"], "there is no store at nowhere"),
        (["--pairs", "in.jsonl"], "also an input"),
        (["-s", "SIEVE_TEXT_FIELD=body"], "no row of the sample has the field 'body'"),
        (["-s", "SIEVE_DUPLICATES_ENABLED=False"], "nothing to tune"),
    ],
)
def test_unusable_arguments_are_named(command, arguments, complaint):
    assert complaint in command("tune", write_articles(NEWS), *arguments, fails=True)


def test_commands_use_the_settings_store_and_rejects_of_the_spider(command):
    Path(".scrapy/sieve-rejects").mkdir(parents=True)
    crawl = [
        "-o",
        "kept.jsonl",
        "--store",
        ".scrapy/sieve",
        "--rejects",
        ".scrapy/sieve-rejects/news.1.jsonl",
    ]
    command("filter", write_articles([("u1", FERRY_EN), ("u2", FERRY_EN)]), *crawl, namespace="news")
    write_project({"SIEVE_REPOST_STRICTNESS": 0.33})

    def in_project(*arguments):
        program = [sys.executable, "-c", "from scrapy_sieve._cli import main; main()"]
        done = subprocess.run([*program, *arguments, "--spider", "news"], capture_output=True, text=True)
        return done.stdout + done.stderr

    explained = in_project("explain", FERRY_REPOST)
    assert "repost of u1" in explained
    assert "SIEVE_REPOST_STRICTNESS = 0.33" in explained
    sample = write_articles([("u3", FERRY_REPOST)])
    assert table(in_project("tune", sample), "repost_strictness")["0.33"] == 1
    feed = write_lines("feed.jsonl", [{"text": FERRY_EN}])
    assert "against each other; 0 are dropped" in in_project("tune", feed)
    assert "Verdicts in report.html: 1" in in_project("report")
