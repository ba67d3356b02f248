import random

import numpy as np
import pytest

from scrapy_sieve import SettingError
from scrapy_sieve._relevance import sample
from scrapy_sieve._relevance.terms import TERM
from scrapy_sieve._text.cache import digest
from tests.relevance.subjects import corpus


def terms(profile):
    return dict(zip(profile.spellings.split(), np.frombuffer(profile.terms, TERM), strict=True))


@pytest.mark.parametrize(
    ("seed", "text", "found"),
    [
        ("旅游", "旅遊業正在复苏", True),
        ("面试", "改革进入全面试点阶段", False),
        ("青禾储能", "据悉青禾储能已经投产", True),
        ("electric car", "Sales of Electric  Cars rose", True),
        ("profits", "The profit fell", True),
        ("economy", "Two economies grew", True),
        ("news", "A new road", False),
        ("art", "The party met", False),
        ("5G", "５ｇ基站开通", True),
        ("C++", "Written in C++ today", True),
    ],
)
def test_seeds_are_found_as_people_write_them(reader, seed, text, found):
    assert bool(reader(seed_words=[seed]).profile(text).cues) is found


def test_title_counts_more_than_the_body(reader):
    sport = reader(seed_words="coach")
    titled, plain = sport.profile("The team won.", "Coach quits"), sport.profile("The team won. Coach quits")
    assert titled.cues[""].seed_score > plain.cues[""].seed_score
    assert "stadium" in terms(sport.profile("The team won.", "New stadium"))


def test_key_words_in_a_seeds_clause_are_marked(reader):
    text = "教练批评了裁判，球迷离开了球场"
    marked = terms(reader(seed_words="教练").profile(text))
    assert marked["裁判"]["with_seed"] and not marked["球迷"]["with_seed"]
    assert terms(reader(seed_words="教练", clause_marks="。").profile(text))["球迷"]["with_seed"]


def test_key_roles_can_be_chosen(reader):
    found = terms(reader(seed_words="x", key_roles="subject").profile("教练批评了裁判"))
    assert {word for word, term in found.items() if term["key"]} == {"教练"}


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, {"快讯", "工厂", "生产", "iphone", "电池"}),
        ({"character_blacklist": "A-Z厂"}, {"快讯", "生产", "电池"}),
        ({"min_clause_length": 3}, {"工厂", "生产", "iphone", "电池"}),
        ({"relevance_pos": "v"}, {"生产"}),
    ],
)
def test_settings_choose_the_words_that_count(reader, settings, words):
    assert set(terms(reader(seed_words="x", **settings).profile("快讯：工厂生产iPhone电池。"))) == words


@pytest.mark.parametrize(("name", "value"), [("relevance_pos", "noun"), ("character_blacklist", "z-a")])
def test_bad_setting_is_named(reader, name, value):
    with pytest.raises(SettingError, match=name.upper()):
        reader(seed_words="x", **{name: value})


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Apple said the iPhone sold well in 北京 and across the rest of the country last year", "english"),
        ("苹果发布 iPhone Pro Max and Watch Ultra 新品", "chinese"),
        ("東京都は新しい予算を発表しました", "japanese"),
        ("Die Regierung kündigte höhere Ausgaben für Straßen an", "latin"),
        ("Правительство повысило расходы", "cyrillic"),
    ],
)
def test_language_is_told(reader, text, language):
    assert reader(seed_words="x").profile(text).language == language


def test_batch_borders_change_no_profile(reader, topic_file):
    chance = random.Random(0)
    odd = ["", " ", "😀", "\ud800", "教练" * 500, "a" * 5000, "1,200", "。。。", "coach", "的"]
    texts = [text for _, text in corpus(20) + corpus(20, "chinese")] + odd
    titles = [text[:9] for text in chance.sample(texts, len(texts))]
    chance.shuffle(texts)
    samples = topic_file({"related_samples": [corpus(1)[0][1]], "unrelated_samples": ["", "。"]})
    sport = reader(seed_words="coach,教练,😀", unrelated_words="bank", topic=samples)
    assert sport.profiles(texts, titles) == list(map(sport.profile, texts, titles))
    assert sport.profiles([]) == []
    assert all(0 <= sport.one(text).scores["relevance"] <= 1 for text in texts)


def test_stored_samples_are_made_as_their_version_says(reader):
    """If this fails on purpose, raise `sample.VERSION` and put the new digest here."""
    texts = [text for _, text in corpus(5) + corpus(5, "chinese")]
    profiles = reader(seed_words="coach,教练", unrelated_words="bank").profiles(
        texts, [t[:12] for t in texts]
    )
    made = [(p.language, p.terms, [round(cues.seed_score, 4) for cues in p.cues.values()]) for p in profiles]
    assert (sample.VERSION, digest(made)) == (2, "1af7c3b6a716c29d")
