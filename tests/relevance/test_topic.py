import pytest

from scrapy_sieve import Config, SettingError


def unnamed(config):
    return config.all_topics[""]


TABLES = {
    "english": {
        "related": {"Striker": 2, "goals": 2, "league": 2},
        "unrelated": {"bank": -2, "loan": 2, "tax": -2},
    }
}


def test_tables_written_by_hand_judge_from_the_first_article(reader, topic_file):
    sport = reader(topic=topic_file({"tables": TABLES}))
    assert sport.one("The strikers scored a goal in the league.").scores["relevance"] > 0.9
    assert not sport.one("The bank gave a loan to pay the tax.").keep
    assert sport.judge.dump() is None


def test_words_added_to_a_learnt_topic_overrule_its_tables(reader, topic_file):
    hints = {"related_words": ["transfer fee"], "unrelated_words": ["video game"]}
    sport = reader(topic=topic_file({"tables": TABLES, **hints}))
    assert sport.one("The bank gave a loan for the tax on the transfer fee.").keep
    assert not sport.one("In the video game a striker scores goals in a league.").keep


def test_settings_add_to_the_file(topic_file):
    config = Config(topic=topic_file({"seed_words": "股票、基金"}), seed_words="证券,股票")
    assert unnamed(config).seed_words == ("股票", "基金", "证券")


def test_file_saved_on_windows_reads_the_same(topic_file):
    topic = unnamed(Config(topic=topic_file({"seed_words": ["股票"], "tables": TABLES})))
    resaved = "\ufeff" + topic.to_json().decode().replace("\n", "\r\n")
    assert unnamed(Config(topic=topic_file(resaved))) == topic


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{\n"seed_words": ["a",]}', "line 2 is not valid JSON"),
        ("[]", "must be a JSON object"),
        ("{}", "no seed words"),
        ('{"format": 2}', "format 2"),
        ('{"seeds": ["a"]}', "Did you mean 'seed_words'"),
        ('{"seed_words": [1]}', "list of texts"),
        ('{"seed_words": ["a"], "seed_words": []}', "stands twice"),
        ('{"seed_words": ["Apple"], "unrelated_words": ["apple"]}', "both for the topic"),
        ('{"tables": {"Chinese": {}}}', "Did you mean 'chinese'"),
        ('{"tables": {"english": {"related": {"a": NaN}}}}', "weight of 'a'"),
        ('{"tables": {"english": {"related": {"a": 1}, "unrelated": {"a": -1}}}}', "stands in both"),
    ],
)
def test_fault_in_the_file_is_named(topic_file, content, message):
    with pytest.raises(SettingError, match=message):
        unnamed(Config(topic=topic_file(content)))
