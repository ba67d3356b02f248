import random
from pathlib import Path

import pytest

from scrapy_sieve import Article, Config, Reason, Sieve
from scrapy_sieve._relevance import judge
from tests.relevance.subjects import article, corpus

SEEDS = {"english": "coach,referee", "chinese": "教练,裁判"}


@pytest.fixture
def trained(reader):
    sport = reader(seed_words=SEEDS["english"])
    sport.read(corpus(300))
    return sport


def sport_lost(results, pairs):
    return sum(
        not result.keep for result, (subject, _) in zip(results, pairs, strict=False) if subject == "sport"
    )


def fresh(subject, language="english", **options):
    return article(random.Random(99), subject, language, **options)


@pytest.mark.parametrize("language", SEEDS)
def test_seeds_alone_teach_the_topic(reader, language):
    pairs = corpus(400, language)
    results = reader(seed_words=SEEDS[language]).read(pairs)
    assert [result.keep for result in results[150:]] == [subject == "sport" for subject, _ in pairs[150:]]
    assert sport_lost(results, pairs) <= 1


def test_article_on_the_topic_needs_no_seed(trained):
    assert trained.one(fresh("sport", without=("coach", "referee"))).keep


def test_one_stray_seed_does_not_keep_an_article(trained):
    assert not trained.one(
        " ".join(text for _, text in corpus(8, subjects=["money"], seed=5)) + " Coach."
    ).keep


def test_first_articles_pass_unjudged_only_if_they_come_near_the_seeds(reader):
    pairs = corpus(8, subjects=["money", "sport"])
    results = reader(seed_words=SEEDS["english"], relevance_threshold=1).read(pairs)
    assert [result.unjudged for result in results] == [
        judge.TOO_FEW_ARTICLES if subject == "sport" else None for subject, _ in pairs
    ]
    assert all(result.keep == ("relevance_limit" not in result.scores) for result in results)


def test_likeness_lets_articles_pass_only_while_the_sample_is_small(reader):
    pairs = corpus(300, subjects=["money", "sport"])
    results = reader(seed_words=SEEDS["english"], relevance_threshold=1).read(pairs)
    passed = [number for number, result in enumerate(results) if result.unjudged]
    assert 8 < max(passed) < 128
    assert {pairs[number][0] for number in passed} == {"sport"}


def test_seed_that_never_turns_up_is_waited_for_but_not_for_ever(reader):
    results = reader(seed_words="Zorblax").read(corpus(300))
    assert {result.unjudged for result in results[:100]} == {judge.NO_SEED}
    assert not any(result.keep for result in results[128:])


@pytest.mark.parametrize("language", SEEDS)
def test_topic_is_known_by_the_meaning_of_its_seeds_before_it_is_met(reader, language):
    sport = reader(seed_words=SEEDS[language])
    stray = fresh("money", language, extra=SEEDS[language].split(",")[:1])
    sport.read([*corpus(20, language, subjects=["money", "health"]), ("money", stray)])
    assert sport.one(fresh("sport", language, without=SEEDS[language].split(","))).keep
    assert not sport.one(fresh("space", language)).keep


def test_rare_seed_keeps_its_own_articles_and_not_their_whole_section(reader):
    chance = random.Random(3)
    pairs = [
        ("client", article(chance, "money", extra=["Zorblax"])) if number % 80 == 5 else pair
        for number, pair in enumerate(corpus(1200))
    ]
    results = reader(seed_words="Zorblax").read(pairs)
    assert [result.keep for result in results[200:]] == [subject == "client" for subject, _ in pairs[200:]]


def test_seed_in_the_title_and_four_times_in_the_text_is_never_off_topic(reader):
    strict = reader(seed_words=SEEDS["english"], relevance_threshold=1, unrelated_words="bus")
    strict.read(corpus(200))
    text = fresh("money", extra=["coach", "referee"] * 2)
    assert strict.one(text, "Coach quits").keep
    assert not strict.one(text).keep
    assert not strict.one(f"{text} The bus left.", "Coach quits").keep


def test_one_use_of_a_lone_seed_is_enough(reader):
    sport = reader(seed_words="coach")
    sport.read(corpus(200))
    assert sport.one(" ".join(text for _, text in corpus(8, subjects=["money"])) + " Coach.").keep


def test_related_words_work_without_seeds():
    with Sieve(Config(related_words=SEEDS["english"], duplicates_enabled=False)) as sieve:
        for _, text in corpus(200):
            sieve.check(text)
        assert sieve.check(fresh("sport")).keep
        assert sieve.check(fresh("money")).reason is Reason.OFF_TOPIC


@pytest.mark.parametrize("subjects", [["sport"], ["sport"] * 9 + ["money"]])
def test_crawl_that_is_mostly_on_topic_keeps_its_seedless_half(reader, subjects):
    pairs = corpus(400, subjects=subjects)
    results = reader(seed_words="coach").read(pairs)
    assert all(result.keep for result, (subject, _) in zip(results, pairs, strict=True) if subject == "sport")


def long_articles(subjects, seed_uses):
    """Only those on "sport" have a seed."""
    chance, seeds = random.Random(0), SEEDS["english"].split(",")
    for subject in chance.choices(subjects, k=500):
        own = [chance.choice(seeds)] * seed_uses * (subject == "sport")
        parts = [article(chance, subject, without=seeds, extra=extra) for extra in [[]] * 8 + [own]]
        yield subject, " ".join(parts)


def test_subject_that_repeats_its_seeds_does_not_take_in_its_neighbour():
    pairs = list(long_articles(["sport"] + ["rugby", "money", "health", "space", "fruit"] * 6, 6))
    with Sieve(Config(seed_words=SEEDS["english"], duplicates_enabled=False)) as sieve:
        kept = [sieve.check(text).keep for _, text in pairs]
    assert kept[100:] == [subject == "sport" for subject, _ in pairs[100:]]


def test_crawl_that_goes_section_by_section_learns_the_topic_when_it_comes(reader):
    pairs = sorted(corpus(600))
    results = reader(seed_words=SEEDS["english"]).read([*pairs, ("money", fresh("money"))])
    assert sport_lost(results, pairs) == 0
    assert not results[-1].keep


def test_language_that_the_seeds_do_not_speak_is_kept_unless_it_is_a_stray(trained):
    results = trained.read(corpus(200, "chinese"))
    assert {result.unjudged for result in results[2:]} == {judge.NO_SEED}
    assert not trained.one("Сборная выиграла матч после серии пенальти, и тренер похвалил вратаря.").keep


def test_result_names_the_words_that_moved_it(trained):
    result = trained.one("The striker took a penalty while the bank raised its dividend.")
    assert result.words["striker"] > 0 > result.words["dividend"]
    assert result.scores["relevance_limit"] == 0.5


def test_threshold_can_be_set(reader):
    lax = reader(seed_words=SEEDS["english"], relevance_threshold=0)
    assert all(result.keep for result in lax.read(corpus(200)))
    assert lax.one(fresh("money")).scores["relevance_limit"] == 0


def test_anchor_texts_are_rated_without_learning(reader, trained):
    new = reader(seed_words=SEEDS["english"])
    assert new.rate("New coach named") > new.rate("Contact us") == new.rate("") == 0.5
    assert new.judge.dump() is None
    assert trained.rate("Striker lifts trophy") > trained.rate("Contact us") > trained.rate("Bond dividend")


def test_saved_state_carries_on_with_the_same_sample(reader):
    pairs = corpus(400)
    whole, first = reader(seed_words=SEEDS["english"]), reader(seed_words=SEEDS["english"])
    start = first.read(pairs[:170])
    second = reader(seed_words=SEEDS["english"], saved=first.judge.dump())
    assert [r.keep for r in start + second.read(pairs[170:])] == [r.keep for r in whole.read(pairs)]
    ends = [reader(seed_words=SEEDS["english"], saved=each.judge.dump()) for each in (second, whole)]
    assert ends[0].one(fresh("money")) == ends[1].one(fresh("money"))


def test_state_stored_by_an_earlier_release_is_learnt_afresh(reader, caplog):
    (path,) = Path(__file__).with_name("format-1").glob("*.npz")
    sport = reader(seed_words=SEEDS["english"])
    assert sport.judge.key != path.stem
    forced = reader(seed_words=SEEDS["english"], saved=path.read_bytes())
    assert forced.read(corpus(50)) == sport.read(corpus(50))


def test_topic_file_learnt_by_release_0_1_gives_the_same_score(reader):
    sport = reader(topic=Path(__file__).with_name("format-1") / "topic.json")
    assert sport.one(fresh("money")).scores["relevance"] == pytest.approx(0.0576, abs=0.001)
    pairs = corpus(100, seed=7)
    assert [result.keep for result in sport.read(pairs)] == [subject == "sport" for subject, _ in pairs]


def test_size_of_the_batches_changes_no_verdict():
    articles = [Article(text, title=text[:20]) for _, text in corpus(120) + corpus(40, "chinese")]
    config = Config(topics={"sport": {"seed_words": ",".join(SEEDS.values())}}, duplicates_enabled=False)
    with Sieve(config) as together, Sieve(config) as singly:
        scores = [singly.check(each.text, title=each.title).scores for each in articles]
        assert [verdict.scores for verdict in together.check_many(articles)] == scores


def test_texts_met_again_teach_nothing(trained):
    assert trained.judge.dump()
    trained.read(corpus(300))
    assert trained.judge.dump() is None


def test_state_stops_growing(reader, monkeypatch):
    monkeypatch.setattr(judge, "SAMPLE_SIZE", 100)
    sport = reader(seed_words=SEEDS["english"])
    sport.read(corpus(200))
    early = len(sport.judge.dump())
    sport.read(corpus(1500, seed=1))
    assert len(sport.judge.dump()) < 1.1 * early
    assert sport.one(fresh("sport")).keep and not sport.one(fresh("money")).keep


def test_unreadable_state_is_reported_and_learnt_afresh(reader, trained, caplog):
    damaged = reader(seed_words=SEEDS["english"], saved=trained.judge.dump()[:-100])
    assert damaged.one(fresh("sport")).keep
    assert "learnt afresh" in caplog.text


def test_state_belongs_to_its_seeds_in_any_order(reader):
    def key(seeds, **settings):
        return reader(seed_words=seeds, **settings).judge.key

    assert key("a,b") == key("b,a") == key("a,b", relevance_threshold=0.2)
    assert len({key("a,b"), key("a,c"), key("a,b", unrelated_words="d"), key("a,b", relevance_pos="n")}) == 4


def test_next_run_starts_with_the_tables_in_the_store(tmp_path):
    config = Config(seed_words=SEEDS["english"], store=tmp_path / "store", workers=0)
    with Sieve(config) as sieve:
        for number, (_, text) in enumerate(corpus(150)):
            sieve.check(text, f"https://example.org/{number}")
    with Sieve(config) as sieve:
        assert sieve.check(fresh("money"), "https://example.org/new").reason is Reason.OFF_TOPIC


@pytest.mark.parametrize(
    "hints",
    [
        {"unrelated_words": ["orchard", "cider"]},
        {"unrelated_samples": ["The apple harvest in the orchard was ripe, and each grower pressed cider."]},
    ],
)
def test_hints_tell_a_seeds_two_meanings_apart(reader, topic_file, hints):
    chance = random.Random(1)
    subjects = chance.choices(["phones", "fruit"], k=300)
    company = reader(topic=topic_file({"seed_words": ["apple"], **hints}))
    results = company.read([(subject, article(chance, subject, extra=["apple"] * 2)) for subject in subjects])
    assert [result.keep for result in results[100:]] == [subject == "phones" for subject in subjects[100:]]


def test_unrelated_words_work_from_the_first_article(reader):
    company = reader(seed_words="苹果", unrelated_words="果农,果园")
    assert not company.one("今年苹果丰收，果农在果园里忙着采摘。").keep
    assert company.one("苹果发布了新款手机，售价与去年持平。").keep
