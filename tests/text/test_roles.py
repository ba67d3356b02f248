import numpy as np
import pytest

from scrapy_sieve import Config
from scrapy_sieve._text.analysis import Analyser
from scrapy_sieve._text.roles import tag_roles
from scrapy_sieve.config._relevance import ROLES


def key_words(text):
    words = Analyser(Config()).words([text])
    opens = np.isin(np.arange(len(words.starts)), words.clause_bounds())
    tagged = zip(words.starts, words.ends, tag_roles(words, opens), strict=True)
    return [
        (words.folded.text[start:end], ROLES[role]) for start, end, role in tagged if ROLES[role] != "other"
    ]


@pytest.mark.parametrize(
    ("text", "subject", "predicate", "object_"),
    [
        ("教练批评了裁判。", "教练", "批评", "裁判"),
        ("球队的教练在球场批评了客队的球员。", "教练", "批评", "球员"),
        ("受伤的球员离开了球场。", "球员", "离开", "球场"),
        ("The city council approved the harbour plan in March.", "council", "approved", "plan"),
        ("The bank will cut the rate.", "bank", "cut", "rate"),
    ],
)
def test_heads_take_the_roles_and_modifiers_do_not(text, subject, predicate, object_):
    assert key_words(text) == [(subject, "subject"), (predicate, "predicate"), (object_, "object")]


def test_verb_does_not_reach_into_the_next_clause():
    assert ("球迷", "subject") in key_words("教练离开，球迷离开。")


def test_text_without_words_has_no_roles():
    assert key_words("。") == []
