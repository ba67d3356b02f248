from pathlib import Path

import pytest

from scrapy_sieve import cleaning
from scrapy_sieve._text.analysis import Analyser
from scrapy_sieve.cleaning._sensitive import SensitiveWords
from scrapy_sieve.config import Config
from scrapy_sieve.errors import SettingError

FILLER = " calm" * 99


def scan(texts, categories, **settings):
    config = Config(sensitive_words=categories, **settings)
    return SensitiveWords(config).scan(Analyser(config).words(texts))


def test_each_text_of_a_batch_gets_its_own_finding():
    findings = scan(["bet, bet", "", "calm", "他参与赌博"], {"games": ["bet", "赌博"]})
    assert [finding and finding.words for finding in findings] == [{"bet": 2}, None, None, {"赌博": 1}]


def test_no_hit_inside_a_word_or_across_two():
    assert scan(["The alphabet is better.", "他从事研究生物的工作"], {"x": ["bet", "究生"]}) == [None, None]


@pytest.mark.parametrize("text", ["ＢＥＴ now", "b\u200bet now", "參與賭博", "参与赌 博"])
def test_folding_hides_no_word(text):
    assert scan([text], {"games": ["bet", "赌博"]})[0].drop


def test_weighted_share_of_all_categories_is_held_to_its_limit():
    def finding(weight):
        return scan(["bet" + FILLER], {"games": {"words": ["bet"], "weight": weight}})[0]

    assert not finding(2).drop
    assert finding(3).drop
    assert finding(3).scores["sensitive_share"] == 0.03
    assert finding(3).scores["sensitive_share_limit"] == 0.02


@pytest.mark.parametrize(
    ("limit", "drop"),
    [
        ({"max_count": 0}, True),
        ({"max_count": 1}, False),
        ({"max_share": 0.005}, True),
        ({"max_share": 0.01}, False),
    ],
)
def test_each_category_has_limits_of_its_own(limit, drop):
    categories = {"games": {"words": ["bet"], **limit}, "other": {"words": ["storm"], "max_count": 0}}
    assert scan(["bet" + FILLER], categories)[0].drop is drop


def test_word_counts_once_in_a_category_however_it_is_listed():
    (finding,) = scan(["a sure bet"], {"games": ["sure bet", "bet", "Sure Bet"], "risk": ["bet"]})
    assert finding.scores["sensitive_games_count"] == finding.scores["sensitive_risk_count"] == 1


def test_allowed_phrase_excuses_only_the_words_inside_it(tmp_path):
    (allowed := tmp_path / "allowed.txt").write_text("打击赌博\n", "utf-8")
    findings = scan(
        ["a safe bet", "a safe bet, and a bet", "警方打击赌博"],
        {"games": ["bet", "赌博"]},
        sensitive_allowed=["safe bet"],
        sensitive_allowed_files=[allowed],
    )
    assert [finding and finding.words for finding in findings] == [None, {"bet": 1}, None]


@pytest.mark.parametrize(
    "saved", ["bet\n赌博\n", "\ufeffBET\r\n\r\n赌博 \r\n", '"bet";赌博', "# games\nbet，赌博"]
)
def test_word_list_opens_as_people_save_it(tmp_path, saved):
    (path := tmp_path / "games.txt").write_bytes(saved.encode())
    assert scan(["bet 参与赌博"], {"games": path})[0].scores["sensitive_games_count"] == 2


def test_example_list_works():
    path = Path(cleaning.__file__).with_name("data") / "example-sensitive-words.txt"
    assert scan(["Click now for a free prize", "点击免费领取"], {"spam": path})[1].drop


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("missing.txt", "cannot read missing.txt"),
        ([], "has no words"),
        ([3], "must be a list of texts, got 3"),
        ({"word": ["a"]}, "unknown key 'word'"),
        ({"words": ["a"], "weight": "high"}, "'weight'.* must be a number"),
        ({"words": ["a"], "max_share": 5}, "from 0 to 1, got 5"),
    ],
)
def test_bad_category_stops_the_start_and_names_the_cause(given, message):
    with pytest.raises(SettingError, match=f"SIEVE_SENSITIVE_WORDS.'games'.*{message}"):
        SensitiveWords(Config(sensitive_words={"games": given}))


@pytest.mark.parametrize(
    "text",
    [
        *(
            "进群即可免*费*领*取礼品",
            "可免.费.领.取",
            "免、费、领、取",
            "免 ★ 费 ★ 領 ★ 取",
            "快来免费🎁领取",
        ),
        *("免--费--领--取", "免_费领取", "参与赌-博", "a b.e.t here", "a F*R*E*E P*R*I*Z*E!", "free * prize"),
    ],
)
def test_marks_between_its_characters_hide_no_word(text):
    finding = scan(["calm", text], {"x": ["免费领取", "赌博", "bet", "free prize"]})[1]
    assert finding.scores["sensitive_x_count"] == 1


@pytest.mark.parametrize(
    "text",
    [
        "门票免费，领取地点在东门",
        "禁赌/博彩",
        "吃喝嫖赌、博弈",
        "He'll go free. Prize day came.",
        "re-sign",
        "ab.e.ts",
        "赌\n博",
    ],
)
def test_words_that_meet_at_a_mark_are_no_hit(text):
    assert scan([text], {"x": ["免费领取", "赌博", "bet", "free prize", "hell", "resign"]}) == [None]


def test_title_counts_with_its_text():
    config = Config(sensitive_words={"games": ["bet"]})
    words = Analyser(config).words
    findings = SensitiveWords(config).scan(words(["calm", "calm bet calm"]), words(["", "Bet"]))
    assert findings[0] is None
    assert (findings[1].words, findings[1].scores["sensitive_share"]) == ({"bet": 2}, 0.5)
