import json

import pytest

from scrapy_sieve import Config, Sieve
from scrapy_sieve._cli import main
from tests.relevance.subjects import corpus


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(pairs, name="in.jsonl"):
    with open(name, "w", encoding="utf-8") as file:
        file.writelines(json.dumps({"subject": subject, "text": text}) + "\n" for subject, text in pairs)


def learn(*settings, source="in.jsonl", output="topic.json"):
    return main(["learn", source, "-o", output, *(f"--set=SIEVE_{setting}" for setting in settings)])


def test_learnt_topic_filters_both_languages_from_the_first_article(tmp_path):
    write(corpus(200) + corpus(200, "chinese"))
    assert learn("SEED_WORDS=coach,referee,教练,裁判") == 0
    text = (tmp_path / "topic.json").read_text("utf-8")
    tables = json.loads(text)["tables"]
    assert tables["english"]["related"]["striker"] > 0 > tables["chinese"]["unrelated"]["疫苗"]
    assert "疫苗" in text

    write(pairs := corpus(30, seed=1) + corpus(30, "chinese", seed=1), "new.jsonl")
    settings = ["-s", "SIEVE_TOPIC=topic.json", "-s", "SIEVE_DUPLICATES_ENABLED=false"]
    assert main(["filter", "new.jsonl", "-o", "kept.jsonl", *settings]) == 0
    kept = [json.loads(line)["subject"] for line in (tmp_path / "kept.jsonl").read_bytes().splitlines()]
    assert kept == [subject for subject, _ in pairs if subject == "sport"]


def test_order_of_the_corpus_changes_nothing(tmp_path):
    write(corpus(200))
    write(sorted(corpus(200)), "sorted.jsonl")
    learn("SEED_WORDS=coach")
    learn("SEED_WORDS=coach", source="sorted.jsonl", output="other.json")
    assert (tmp_path / "topic.json").read_bytes() == (tmp_path / "other.json").read_bytes()


def test_learning_again_keeps_what_the_user_wrote(tmp_path):
    written = {"seed_words": ["coach"], "unrelated_words": ["bus"], "related_samples": ["A striker scored."]}
    (tmp_path / "topic.json").write_text(json.dumps(written))
    write(corpus(200))
    assert learn("TOPIC=topic.json") == 0
    topic = json.loads((tmp_path / "topic.json").read_bytes())
    assert topic["tables"]["english"] and written.items() <= topic.items()


def test_language_with_no_seed_is_reported(capsys):
    write(corpus(100) + corpus(20, "chinese"))
    assert learn("SEED_WORDS=coach,volcano") == 0
    report = capsys.readouterr().err
    assert "nothing learnt" in report and "volcano 0" in report


def test_topic_learnt_from_its_own_articles_alone_keeps_them():
    write(corpus(100, subjects=["sport"]))
    assert learn("SEED_WORDS=coach,referee") == 0
    with Sieve(Config(topic="topic.json", duplicates_enabled=False)) as sieve:
        assert all(sieve.check(text).keep for _, text in corpus(50, subjects=["sport"], seed=1))


@pytest.mark.parametrize(
    ("settings", "output", "message"),
    [
        ([], "topic.json", "SIEVE_SEED_WORDS"),
        (["SEED_WORDS=volcano"], "topic.json", "none of the 50 articles has a seed word"),
        (["SEED_WORDS=coach", "TEXT_FIELD=body"], "topic.json", "SIEVE_TEXT_FIELD"),
        (["SEED_WORDS=coach"], "in.jsonl", "also an input"),
    ],
)
def test_failure_names_its_cause_and_harms_no_file(tmp_path, capsys, settings, output, message):
    write(corpus(50))
    (tmp_path / "topic.json").write_text("earlier")
    assert learn(*settings, output=output) == 1
    assert message in capsys.readouterr().err
    assert (tmp_path / "topic.json").read_text() == "earlier"


def test_one_of_several_named_topics_is_learnt_by_its_name(tmp_path, capsys):
    write(corpus(200))
    topics = {
        "sport": {"seed_words": ["coach"]},
        "health": {"seed_words": ["nurse"]},
        "byd": {"names": ["BYD"]},
    }
    command = ["learn", "in.jsonl", "-o", "topic.json", "-s", f"SIEVE_TOPICS={json.dumps(topics)}"]
    assert main(command) == main([*command, "--topic", "byd"]) == 1
    errors = capsys.readouterr().err
    assert "--topic takes sport, health" in errors and "needs no learning" in errors
    assert main([*command, "--topic", "health"]) == 0
    assert json.loads((tmp_path / "topic.json").read_bytes())["tables"]["english"]["related"]["vaccine"] > 0
