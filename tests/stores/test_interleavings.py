"""Sieves that judge at the same time give the verdicts that one serial judge would."""

import random
import time
from collections import Counter
from contextlib import ExitStack, closing
from dataclasses import replace

import pytest

from scrapy_sieve import Article, Config, Sieve
from scrapy_sieve._duplicates import check
from scrapy_sieve._stores import claims, open_store, upkeep
from tests.articles import FERRY_EN, FIRE_EN, PLANT_ZH, unrelated

FIRST, COPY = Article(FIRE_EN, "https://first.example/1"), Article(FIRE_EN, "https://copy.example/1")


def before_commits(sieve, *actions):
    """Run one action between each of the sieve's next snapshots and its commit."""
    session, waiting = sieve._session, list(actions)

    def commit(history):
        if waiting:
            waiting.pop(0)()
        return type(session).commit(session, history)

    session.commit = commit


@pytest.fixture
def sieves(store):
    with ExitStack() as stack:
        yield [stack.enter_context(Sieve(Config(store=store, workers=0, claim_wait=0))) for _ in range(3)]


def crawl(chance, count):
    """Articles of a few stories: reposts, excerpts, and pages that come again."""
    texts = unrelated(count // 3, chance.randrange(1000))
    for _ in range(count):
        story, site = chance.randrange(len(texts)), chance.randrange(4)
        text = texts[story][: len(texts[story]) // 2] if site == 3 else texts[story]
        yield Article(text, f"https://site{site}.example/{story}")


@pytest.mark.parametrize("seed", range(6))
def test_interleaved_batches_get_the_verdicts_of_a_serial_judge_in_commit_order(sieves, seed, monkeypatch):
    chance, committed = random.Random(seed), []
    queue = list(crawl(chance, 150))
    real_run, real_outcome, running = check.DuplicateCheck.run, check.Outcome, []

    def run(self, batch, *arguments):
        running.append([])
        outcomes = real_run(self, batch, *arguments)
        numbers = {id(outcome): number for number, outcome in outcomes.items()}
        # Articles of one commit stand in the order of their batch.
        for moment, outcome in running.pop():
            number = numbers[id(outcome)]
            committed.append((moment, number, batch.articles[number], outcome.decision))
        return outcomes

    def outcome(*values):
        running[-1].append((moments[-1], made := real_outcome(*values)))
        return made

    def judge(depth):
        batch = [queue.pop() for _ in range(min(len(queue), chance.randint(1, 12)))]
        session, others = sieves[depth]._session, chance.randrange(4) if depth < 2 else 0

        def commit(history):
            nonlocal others
            if others:
                others -= 1
                judge(depth + 1)
            moments.append(len(moments))
            return type(session).commit(session, history)

        session.commit = commit
        list(sieves[depth].check_many(batch))

    moments = []
    with monkeypatch.context() as patch:
        patch.setattr(check.DuplicateCheck, "run", run)
        patch.setattr(check, "Outcome", outcome)
        while queue:
            judge(0)
    committed.sort(key=lambda row: row[:2])
    assert len(committed) == 150
    with Sieve() as serial:
        for _, _, article, decision in committed:
            verdict = serial.check(article.text, article.url)
            assert (decision.keep, decision.reason) == (verdict.keep, verdict.reason)
    assert {"new", "seen", "repost", "excerpt"} <= {row[3].reason for row in committed}
    assert upkeep.problems(sieves[0]._session.store, "default") == []


def test_only_the_articles_affected_are_judged_again(sieves, monkeypatch):
    one, other, _ = sieves
    decide, judged = check._Judge.decide, []
    before_commits(one, lambda: other.check(FIRE_EN, FIRST.url))
    monkeypatch.setattr(check._Judge, "decide", lambda self, ns: judged.append(ns) or decide(self, ns))
    batch = [Article(PLANT_ZH, "a"), COPY, Article(FERRY_EN, "b"), Article(FIRE_EN, "c")]
    assert [verdict.matched_url for verdict in one.check_many(batch)] == [None, FIRST.url, None, FIRST.url]
    assert judged == [[0, 1, 2, 3], [0], [1, 3]]


def test_a_copy_is_kept_if_its_original_is_forgotten_meanwhile(sieves, store):
    one, other, _ = sieves
    other.check(FIRE_EN, FIRST.url)
    with closing(open_store(store)) as opened:
        before_commits(one, lambda: upkeep.forget(opened, "default", {FIRST.url}))
        assert one.check(FIRE_EN, COPY.url).reason == "new"


def test_a_copy_is_kept_if_it_is_restored_meanwhile(sieves):
    one, other, _ = sieves
    other.check(FIRE_EN, FIRST.url)
    before_commits(one, lambda: other.restore(COPY.url))
    assert one.check(FIRE_EN, COPY.url).reason == "restored"


def test_a_copy_does_not_wait_for_a_claim_that_is_released_meanwhile(sieves):
    one, other, _ = sieves
    (first,) = other.claim([FIRST])
    before_commits(one, lambda: other.settle(released=[first.claim]))
    assert one.claim([COPY])[0].reason == "new"


def test_a_copy_is_kept_if_the_run_of_its_original_dies_meanwhile(sieves, monkeypatch):
    one, other, _ = sieves
    other.settle(confirmed=[other.claim([FIRST])[0].claim])
    decide, later = check._Judge.decide, time.time() + claims.LEASE_SECONDS + 1

    def decide_slowly(self, numbers):
        decide(self, numbers)
        monkeypatch.setattr(time, "time", lambda: later)

    monkeypatch.setattr(check._Judge, "decide", decide_slowly)
    assert one.check(FIRE_EN, COPY.url).reason == "new"


def test_claims_made_at_the_same_time_get_their_own_ids(sieves):
    one, other, third = sieves
    theirs = []
    before_commits(one, lambda: theirs.extend(other.claim([Article(PLANT_ZH, "a"), Article(FERRY_EN, "b")])))
    (ours,) = one.claim([FIRST])
    one.settle(released=[ours.claim])
    other.settle(confirmed=[verdict.claim for verdict in theirs])
    late = [Article(text, f"late {n}") for n, text in enumerate((FIRE_EN, PLANT_ZH, FERRY_EN))]
    assert [verdict.reason for verdict in third.claim(late)] == ["new", "repost", "repost"]


def test_an_article_that_is_always_overtaken_is_kept_and_remembered(sieves):
    one, other, _ = sieves
    rivals, counts = iter(unrelated(40)), Counter()

    def change_the_page():
        counts["commits"] += 1
        other.check(next(rivals), FIRST.url)

    before_commits(one, *[change_the_page] * 40)
    assert one.check(FIRE_EN, FIRST.url).reason == "new"
    assert counts["commits"] == check.MOST_ATTEMPTS
    assert other.check(FIRE_EN, COPY.url).reason == "repost"


def test_a_busy_spider_with_another_dictionary_lets_no_copy_through(store, tmp_path):
    (tmp_path / "stop.txt").write_text("meanwhile\n")
    rivals = iter(unrelated(40, seed=1))
    with (
        Sieve(Config(store=store)) as one,
        Sieve(Config(store=store, stop_words=[tmp_path / "stop.txt"])) as other,
    ):
        before_commits(one, *[lambda: other.check(next(rivals))] * 40)
        assert [verdict.reason for verdict in one.check_many([FIRST, COPY])] == ["new", "repost"]


def test_a_version_outlives_the_release_of_the_text_that_it_repeats(sieves):
    one, other, _ = sieves
    first, version = one.claim([FIRST, FIRST._replace(text=FIRE_EN.rpartition("\n")[0])])
    one.settle(confirmed=[version.claim], released=[first.claim], durable=True)
    assert other.check(version.text, COPY.url).reason == "repost"


def test_a_dry_run_that_expires_articles_ends_beside_a_crawl_that_does(store, monkeypatch):
    now, config = time.time(), Config(store=store, max_age_days=1)
    with Sieve(config) as real, Sieve(replace(config, dry_run=True)) as dry:
        dry.check(PLANT_ZH, "a")
        for day, text in enumerate(unrelated(6)):
            monkeypatch.setattr(time, "time", lambda day=day: now + day * 86_400)
            real.check(text, f"day {day}")
        assert dry.check(FERRY_EN, "b").reason == "new"
