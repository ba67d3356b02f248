"""Only the first few candidates are read, so their order decides whether a copy is found."""

import random

import pytest

from scrapy_sieve import Article, Config, Sieve
from tests.articles import FERRY_EN, FIRE_EN
from tests.duplicates.verify.corpus import STORIES, SUMMARIES, TURNS


def lookalikes(story):
    """Follow-ups that keep less and less of the story, so that each is news beside all the others."""
    paragraphs, turns = story.split("\n"), TURNS[story]
    return [
        "\n".join([*turns[3 * n : 3 * n + 3], *paragraphs[: len(paragraphs) - (n + 1) // 2]])
        for n in range(5)
    ]


def inspected(texts, **settings):
    with Sieve(Config(**settings)) as sieve:
        return list(sieve.inspect(Article(text, f"https://site{n}.example/") for n, text in enumerate(texts)))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", STORIES)
def test_a_copy_is_read_first_against_the_closest_of_many_lookalikes(name, seed):
    earlier = lookalikes(STORIES[name])
    random.Random(seed).shuffle(earlier)
    results = inspected([*earlier, *earlier])
    assert all(verdict.keep for verdict, _ in results[: len(earlier)])
    for number, (verdict, matches) in enumerate(results[len(earlier) :]):
        assert verdict.matched_url == matches[0].url == f"https://site{number}.example/"


def test_of_equal_candidates_the_earliest_comes_first():
    story = STORIES["dam"]
    with Sieve() as sieve:
        # The second is kept too, since it does not wait for the first to be delivered.
        claimed = sieve.claim([Article(story, f"https://site{n}.example/") for n in range(2)], overdue=[1])
        sieve.settle([each.claim for each in claimed])
        [(verdict, matches)] = sieve.inspect([Article(story, "https://site2.example/")])
    assert [match.url for match in matches] == ["https://site0.example/", "https://site1.example/"]
    assert verdict.matched_url == "https://site0.example/"


@pytest.mark.parametrize("name", ["dam", "merger"])
def test_a_summary_is_read_against_its_source_before_long_texts_that_have_its_words(name):
    chance, words = random.Random(0), SUMMARIES[name].split()
    others = [STORIES["merger" if name == "dam" else "dam"], FERRY_EN, FIRE_EN]
    roundups = []
    for _ in range(3):
        mixed = words * 8 + " ".join(others).split() * 3
        roundups.append(" ".join(chance.sample(mixed, len(mixed))) + ".")
    results = inspected([*roundups, STORIES[name], SUMMARIES[name]])
    assert [verdict.reason for verdict, _ in results] == ["new"] * 4 + ["summary"]
    assert results[-1][0].matched_url == "https://site3.example/"


def test_unrelated_articles_are_not_read():
    assert not any(matches for _, matches in inspected(STORIES.values()))


@pytest.mark.parametrize("name", ["dam", "merger"])
def test_a_summary_passes_stage_2_up_to_the_distance_that_is_set(name):
    texts = [STORIES[name], SUMMARIES[name]]
    _, (match,) = inspected(texts)[-1]
    assert reason(texts, stage2_distance=match.stage2_distance) == "summary"
    assert reason(texts, stage2_distance=match.stage2_distance - 1) == "new"
    assert reason(texts, summaries_enabled=False) == "new"
    assert reason(texts[::-1]) == "new"


def test_a_repost_passes_stage_1_up_to_the_distance_that_is_set():
    texts = [STORIES["dam"], STORIES["dam"] + "\nSupport independent journalism by becoming a member."]
    _, (match,) = inspected(texts)[-1]
    assert reason(texts, stage1_distance=match.stage1_distance) == "repost"
    assert reason(texts, stage1_distance=match.stage1_distance - 1) == "new"


def reason(texts, **settings):
    with Sieve(Config(**settings)) as sieve:
        return [sieve.check(text, f"https://site{n}.example/").reason for n, text in enumerate(texts)][-1]
