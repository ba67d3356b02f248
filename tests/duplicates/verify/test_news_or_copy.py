"""Each text of the corpus arrives after the article that it resembles."""

from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

import pytest

from scrapy_sieve import Article, Config, Sieve, Verdict
from scrapy_sieve._duplicates.verify import Comparison
from tests.articles import FIRE_EN, MATCH_ZH, PLANT_ZH, unrelated
from tests.duplicates.verify.corpus import (
    ABOUT,
    BODIES_EN,
    BODIES_ZH,
    CHANGED,
    COPIES,
    NEWS,
    STORIES,
    SUMMARIES,
    TURNS,
    Pair,
    edited,
    inside,
)
from tests.duplicates.verify.stories import BRIDGE_ZH, DAM_EN, FOOT_EN, FOOT_ZH, HEAD_EN, HEAD_ZH

FIRST_URL = "https://first.example/a"
# Figures, negations, names and listed opposites: an exact check must find every one.
EXACT = [
    *(
        f"{kind} in {place}"
        for kind in CHANGED
        for place in ("a flash", "an article")
        if kind not in ("lone word", "contrast among synonyms")
    ),
    "swapped fact",
    "fact in a summary",
    "must-keep word in the title",
    "late summary",
    "correction",
    "added item",
    "figures in another order",
    "announcement above a footer",
    "plan carried out",
    "other party in a notice",
    "update line",
    "changed phrase",
    "added row",
    "figure in a reworded headline",
]
# Where the model decides, it may miss this share of a kind, or else a tenth.
MOST_MISSED = {
    "added turn": 0.05,
    "flash after a preview": 0.2,
    "same name in an article": 0.15,
    "respelt flash": 0.4,
    "other wording": 0.2,
    "reworded headline": 0.3,
    "label in another script": 0.5,
    "dressed up": 0.25,
    "summary": 0.25,
    "counter": 0,
}


class Outcome(NamedTuple):
    verdict: Verdict
    comparison: Comparison
    """The verifier's reading of the pair, whether or not the index asks for it."""


@cache
def outcome_of(pair):
    start = datetime(2025, 3, 3, 8)
    dates = (None, None) if pair.days is None else (start, start + timedelta(pair.days))
    old = Article.of(pair.old, FIRST_URL, pair.old_title, date=dates[0])
    new = Article.of(pair.new, "https://second.example/b", pair.new_title, date=dates[1])
    with Sieve(Config(must_keep_words=pair.must_keep)) as sieve:
        _, verdict = sieve.check_many([old, new])
        return Outcome(verdict, sieve.compare(new, old).comparison)


def last_of(texts, **settings):
    """The last text's verdict, and its matches with the texts before it."""
    articles = [Article(text, f"https://site{number}.example/") for number, text in enumerate(texts)]
    with Sieve(Config(**settings)) as sieve:
        return list(sieve.inspect(articles))[-1]


@pytest.mark.parametrize("kind", EXACT)
def test_a_changed_fact_is_kept_whatever_the_score(kind):
    for pair in NEWS[kind]:
        verdict, comparison = outcome_of(pair)
        assert verdict.keep and comparison.objection, pair
        assert comparison.repost == comparison.summary == 0, pair


@pytest.mark.parametrize("kind", [kind for kind in NEWS if kind not in EXACT])
def test_other_news_is_seldom_lost(kind):
    lost = [pair for pair in NEWS[kind] if not outcome_of(pair).verdict.keep]
    assert len(lost) <= MOST_MISSED.get(kind, 0.1) * len(NEWS[kind]), lost


@pytest.mark.parametrize("kind", COPIES)
def test_a_copy_is_dropped_for_its_original(kind):
    verdicts = {pair: outcome_of(pair).verdict for pair in COPIES[kind]}
    passed = [pair for pair, verdict in verdicts.items() if verdict.keep or verdict.matched_url != FIRST_URL]
    assert len(passed) <= MOST_MISSED.get(kind, 0.1) * len(verdicts), passed


def test_a_figure_that_says_it_is_rounded_costs_a_summary_nothing():
    summary = edited(SUMMARIES["dam"], "38 million", "roughly 38 million")
    exact, rounded = (outcome_of(Pair(edited(DAM_EN, "38", cost), summary)) for cost in ("38", "38.4"))
    assert exact.comparison.coverage == rounded.comparison.coverage


@pytest.mark.parametrize("name", ["dam", "merger"])
def test_a_summary_published_weeks_later_is_kept_for_its_date(name):
    assert outcome_of(Pair(STORIES[name], SUMMARIES[name], days=13)).comparison.objection is None
    outcome = outcome_of(Pair(STORIES[name], SUMMARIES[name], days=15))
    assert (outcome.verdict.keep, outcome.comparison.objection) == (True, "it was published weeks later")


@pytest.mark.parametrize("name", STORIES)
def test_a_follow_up_shows_its_own_sentences(name):
    story = STORIES[name]
    first, second = TURNS[story][1], TURNS[story][4]
    verdict = outcome_of(Pair(story, f"{first}\n{inside(story, second)}")).verdict
    assert (verdict.reason, verdict.follows, verdict.added) == ("new", FIRST_URL, (first, second))


@pytest.mark.parametrize(
    "short", ["No reason was given.", "Calls went unanswered.", "More details are expected."]
)
def test_a_follow_up_shows_a_short_sentence_between_two_of_its_own(short):
    added = (TURNS[DAM_EN][1], short, TURNS[DAM_EN][4])
    assert outcome_of(Pair(DAM_EN, inside(DAM_EN, " ".join(added)))).verdict.added == added


def test_a_follow_up_shows_the_sentence_whose_figure_changed():
    verdict = outcome_of(Pair(DAM_EN, edited(DAM_EN, "14 months", "20 months"))).verdict
    assert verdict.added == ("The work is expected to take 20 months and cost 38 million pounds.",)


def test_a_follow_up_shows_the_sentence_that_gained_a_clause():
    was = "The work is expected to take 14 months and cost 38 million pounds"
    now = f"{was}, although an auditor doubts the contractor's solvency"
    verdict = outcome_of(Pair(DAM_EN, edited(DAM_EN, was, now))).verdict
    assert (verdict.keep, verdict.added) == (True, (f"{now}.",))


def test_a_flash_kept_for_a_word_shows_its_sentence():
    for kind in ("name beside a harmless change in a flash", "name that looks like a rewording in a flash"):
        verdicts = [outcome.verdict for outcome in map(outcome_of, NEWS[kind]) if outcome.verdict.follows]
        assert verdicts and all(verdict.added for verdict in verdicts)


def test_another_instance_of_a_template_is_no_follow_up():
    outcome = outcome_of(Pair(PLANT_ZH, edited(PLANT_ZH, "青禾能源", "远川电力")))
    assert outcome.comparison.objection.startswith("a name changed")
    assert (outcome.verdict.keep, outcome.verdict.follows) == (True, None)


@pytest.mark.parametrize(
    ("head", "foot", "bodies"),
    [(HEAD_ZH, FOOT_ZH, BODIES_ZH), (HEAD_EN, FOOT_EN, BODIES_EN)],
    ids=["zh", "en"],
)
def test_a_site_loses_no_article_to_its_layout(head, foot, bodies):
    pages = [f"{head}\n{body}\n{foot}" for pair in bodies for body in pair]
    with Sieve() as sieve:
        verdicts = [sieve.check(page, f"https://one.example/{number}") for number, page in enumerate(pages)]
        assert [number for number, verdict in enumerate(verdicts) if not verdict.keep] == []
        assert sieve.check(pages[-1], "https://other.example/").matched_url == verdicts[-1].url


def test_a_footer_that_recurs_in_the_store_is_not_news():
    footer = "\n镇上的老磨坊已经改成了书店，店主每天清晨烧水泡茶，招待从各地赶来的读者。"
    verdict, (match,) = last_of([MATCH_ZH, MATCH_ZH + footer])
    assert verdict.keep and match.comparison.likelihood < 0.5
    others = [text + footer for text in unrelated(8)[1::2]]
    assert not last_of([MATCH_ZH, *others, MATCH_ZH + footer])[0].keep


def test_a_footer_that_recurs_in_the_store_is_no_evidence_of_copying():
    others = [text + ABOUT * 2 for text in unrelated(8)[::2]]
    old, new = "Freight rates stay frozen through winter.", "Pets may travel free on island routes."
    verdict, matches = last_of([*others, old + ABOUT * 2, new + ABOUT * 2])
    assert verdict.keep and matches
    assert all(match.comparison.story_overlap < 0.3 for match in matches)


@pytest.mark.parametrize("note", ["corrected the day", "fixes a name", "removes a reference to the mayor"])
def test_a_note_that_the_story_was_put_right_is_news(note):
    verdict, (match,) = last_of([FIRE_EN, f"{FIRE_EN} (This story {note})"])
    assert verdict.keep
    assert match.comparison.objection == "it says that it is a correction"


def test_a_long_article_does_not_swallow_a_short_text_that_uses_its_words():
    words = ["储能电站", "白鹭镇", "居民", "电池", "工人", "消防演练", "学校", "停电", "志愿者", "应急预案", "社区"]  # fmt: skip
    filler = unrelated(2 * len(words), sentences=60)[1::2]
    long = "\n".join(f"{text}这里再次说到了{word}。" for text, word in zip(filler, words, strict=True))
    brief = "白鹭镇储能电站举行消防演练，工人、学校和社区志愿者参加，检验电池起火和停电时疏散居民的应急预案。"
    outcome = outcome_of(Pair(long, brief))
    assert outcome.verdict.keep
    assert outcome.comparison.objection or outcome.comparison.likelihood < 0.5


def test_a_copy_that_adds_a_must_keep_word_is_news():
    texts = [BRIDGE_ZH, BRIDGE_ZH + "\n下载星澜新闻客户端"]
    assert not last_of(texts)[0].keep
    assert not last_of(texts, must_keep_words=["云渡大桥"])[0].keep
    verdict, (match,) = last_of(texts, must_keep_words=["星澜新闻"])
    assert verdict.keep and "must-keep word" in match.comparison.objection


def test_higher_strictness_keeps_more():
    texts = [DAM_EN, DAM_EN + "\nSupport independent journalism by becoming a member."]
    verdict, (match,) = last_of(texts)
    assert not verdict.keep
    assert not last_of(texts, repost_strictness=match.repost)[0].keep
    assert last_of(texts, repost_strictness=match.repost + 0.001)[0].keep
