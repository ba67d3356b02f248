import json
import random

import pytest

from scrapy_sieve import Config, Reason, SettingError, Sieve
from tests.relevance.subjects import article, corpus

CLIENTS = {
    "byd": {"names": ["比亚迪", "BYD"]},
    "apple": {"names": ["苹果"], "unrelated_words": ["果农"]},
}
SUBJECTS = {"sport": {"seed_words": ["coach", "referee"]}, "health": {"seed_words": ["doctor", "nurse"]}}
FILLER = "市场人士认为，今年上半年行业整体保持平稳，下半年的走势还要看需求恢复的情况。" * 4
ABOUT = f"比亚迪周一发布了新款轿车。比亚迪表示，新车将在秋季交付。{FILLER}比亚迪还计划扩建工厂。"
PASSING = f"{FILLER}参展企业有长安、比亚迪、吉利等。"


def check(text, title=None, **settings):
    with Sieve(Config(duplicates_enabled=False, **{"topics": CLIENTS, **settings})) as sieve:
        return sieve.check(text, title=title)


def test_name_is_needed_and_is_enough_from_the_first_article():
    assert list(check(PASSING).topics) == list(check(FILLER, "BYD 发布新车").topics) == ["byd"]
    dropped = check(FILLER)
    assert (dropped.reason, dropped.topics, dropped.unjudged) == (Reason.OFF_TOPIC, {}, None)
    assert dropped.scores == {"relevance": 0, "relevance_limit": 0.1}


def test_verdict_scores_every_topic_that_takes_the_article():
    verdict = check(f"{ABOUT}苹果也派人到场。")
    assert verdict.topics["byd"] > 0.5 > verdict.topics["apple"] >= 0.1
    assert verdict.scores["relevance"] == verdict.scores["relevance:byd"] == verdict.topics["byd"]
    assert next(iter(verdict.words)) == "比亚迪"


def test_threshold_of_a_half_drops_passing_mentions():
    topics = {"byd": {"names": ["比亚迪"], "threshold": 0.5}}
    assert check(ABOUT, topics=topics).keep and not check(PASSING, topics=topics).keep
    assert not check(PASSING, relevance_threshold=0.5).keep
    assert check(PASSING, topics={"byd": {"names": "比亚迪", "threshold": 0}}, relevance_threshold=0.5).keep


def test_name_as_the_subject_scores_more_than_as_the_object():
    subject, object_ = (check(f"{FILLER}{end}") for end in ("昨天，比亚迪起诉了厂商。", "厂商起诉了比亚迪。"))
    assert subject.topics["byd"] > object_.topics["byd"]


def test_only_the_users_words_or_samples_drop_the_other_meaning():
    fruit = "今年苹果丰收，果园里一片忙碌，苹果的收购价比去年的水果行情略低。"
    company = "苹果发布了新款手机，苹果的芯片和软件比去年的版本更快。"
    assert check(company).topics["apple"] > check(fruit).topics["apple"]
    assert check(f"{fruit}果农很高兴。").reason is Reason.OFF_TOPIC
    sampled = {"apple": {"names": ["苹果"], "unrelated_samples": ["果园丰收，水果收购价下跌。"]}}
    assert check(company, topics=sampled).keep and not check(fruit, topics=sampled).keep


def test_related_words_outweigh_a_stray_unrelated_one():
    topics = {"apple": {**CLIENTS["apple"], "related_words": ["库克"]}}
    assert check("苹果首席执行官库克走访了果农。", topics=topics).keep


def test_name_in_small_letters_is_kept_with_a_low_score():
    topics = {"shell": {"names": ["Shell"]}}
    company, thing = (
        check(f"{name} broke on Monday, a witness said.", topics=topics) for name in ("Shell", "A shell")
    )
    assert company.topics["shell"] > 0.5 > thing.topics["shell"]


@pytest.mark.parametrize(
    ("name", "text", "found"),
    [
        ("华为", "让习惯升华为理念，推动形成绿色生活。", False),
        ("京东", "地铁将停靠南京东路站和海伦路站。", False),
        ("茅台", "贵州茅台发布了今年的半年报。", True),
        ("台积电", "台積電今天早盤創下歷史新高。", True),
        ("比亚迪", "王传福是比亚迪汽车的创始人。", True),
        ("BYD", "这家车企（ｂｙｄ）发布了一款新车。", True),
        ("Ford", "The mayor of Oxford crossed two fords.", False),
        ("Ford", "Analysts praised Ford's new truck.", True),
        ("AT&T", "Shares of AT&T rose on Monday.", True),
        ("Nike, Inc.", "Shares of Nike, Inc. rose on Monday.", True),
        ("NET", "The ball hit the net in the last minute.", False),
        ("NET", "Shares of NET rose on Monday.", True),
        ("NET", "Net makers say that a net lasts ten years.", False),
        ("WHO", "Who was it who rang the bell on Monday?", False),
        ("WHO", "The W.H.O. warned of measles on Monday.", True),
        ("BEST BUY", "It was the best buy of the summer sales.", False),
        ("EBAY", "Shares of eBay rose on Monday.", True),
        ("AIDS", "The shop sells hearing aids by post.", False),
        ("APPLE", "Apple showed a new phone on Monday.", True),
        ("NASA", "A probe that nasa built has landed on Mars.", True),
        ("NBA", "昨晚的nba比赛吸引了大批观众。", True),
    ],
)
def test_names_are_found_as_people_write_them(name, text, found):
    assert check(text, topics={"client": {"names": [name]}}).keep is found


def test_name_is_found_through_entities_and_tags_in_the_title():
    topics = {"client": {"names": ["L'Étang & Fils"]}}
    for title in (
        "L&#39;&Eacute;tang &amp; Fils to close",
        "L&amp;#8217;Etang &amp;amp; Fils to close",
        "L'<em>Étang</em> & Fils",
    ):
        assert check("The bakery will close by the summer, it said.", title, topics=topics).keep


def test_name_in_the_headline_outweighs_one_use_of_one_unrelated_word():
    text = "苹果公司向山区学校捐赠平板电脑，受助学生多来自果农家庭。"
    assert check(text, "苹果捐赠平板电脑").keep
    assert not check(text, "企业捐赠平板电脑").keep
    assert not check(f"{text}果农很高兴。", "苹果捐赠平板电脑").keep


def test_unrelated_word_inside_another_is_one_use():
    topics = {"apple": {"names": ["Apple"], "unrelated_words": ["orchard", "cherry orchard"]}}
    assert check("Apple will build offices beside a cherry orchard.", "Apple expands", topics=topics).keep


def test_restore_for_a_named_topic_waits_for_that_topics_spider(tmp_path):
    def opened(name):
        return Sieve(Config(store=tmp_path / "store", namespace="shared", topics={name: CLIENTS[name]}))

    url = "https://example.org/a"
    with opened("byd") as sieve:
        assert not sieve.check(FILLER, url).keep
        sieve.restore(url, topic="byd")
    for name, reason in (("apple", Reason.OFF_TOPIC), ("byd", Reason.RESTORED)):
        with opened(name) as sieve:
            assert sieve.check(FILLER, url).reason is reason


def test_unrelated_phrase_hides_only_its_own_use_of_the_name():
    topics = {"apple": {"names": ["苹果"], "unrelated_words": ["苹果日报"]}}
    assert not check("苹果日报今天停刊，读者排队购买。", "苹果日报停刊", topics=topics).keep
    assert check("据苹果日报报道，苹果将发布新手机。苹果日报未说明来源。", topics=topics).keep


def test_unrelated_word_inside_the_name_counts_for_nothing():
    topics = {"bank": {"names": ["River Bank"], "unrelated_words": ["river"]}}
    assert check("River Bank raised its rates on Monday.", topics=topics).keep


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        (FILLER, "\n延伸閱讀比亞迪發布新車 車市回暖"),
        (FILLER, "\n相关阅读：\n车市回暖\n比亚迪发布新车"),
        (FILLER, "\n相关新闻\n比亚迪发布新车\n车市回暖"),
        ("The council approved the new bridge on Monday.", "\nRelated articles\nBYD opens a plant\nRain due"),
        ("The council approved the new bridge on Monday.", "\nRelated stories:\n- Will BYD open a plant?"),
        (
            "The council approved the new bridge on Monday.",
            "\nRead more: BYD opens a plant\nWork starts in May.",
        ),
    ],
)
def test_name_only_in_further_reading_does_not_count(text, ending):
    assert not check(text + ending).keep
    assert check(f"BYD: {text}{ending}", "BYD").keep


def test_topics_of_seeds_are_learnt_side_by_side(reader):
    pairs = corpus(400)
    results = reader(topics=SUBJECTS, seed_words="rocket,orbit").read(pairs)
    for result, (subject, _) in zip(results[150:], pairs[150:], strict=True):
        assert list(result.topics) == [subject] * (subject in SUBJECTS)
        assert result.keep == (subject != "money")


def test_seeds_beside_a_name_raise_its_score_but_drop_no_mention(reader):
    client = reader(topics={"club": {"names": ["Rovers"], "seed_words": ["coach", "referee"]}})
    assert not any(result.keep for result in client.read(corpus(200)))
    on, off = (client.one(f"{article(random.Random(1), s)} It was Rovers.") for s in ("sport", "money"))
    assert on.topics["club"] > off.topics["club"]


def test_new_client_or_threshold_keeps_what_was_learnt(reader):
    renamed = {"b": {**SUBJECTS["health"], "threshold": 0.3}, "a": SUBJECTS["sport"], **CLIENTS}
    assert reader(topics=renamed).judge.key == reader(topics=SUBJECTS).judge.key


def test_topic_may_be_a_file_with_entries_added(topic_file):
    path = topic_file({"names": ["BYD"], "threshold": 0.3})
    config = Config(topics={"plain": path, "more": {"file": path, "names": ["比亚迪"], "threshold": 0.6}})
    assert [(t.names, t.limit) for t in config.all_topics.values()] == [
        (("BYD",), 0.3),
        (("BYD", "比亚迪"), 0.6),
    ]
    assert config.watched_names == ("BYD", "比亚迪")


def test_topics_may_be_json_from_a_command_line():
    assert Config.from_settings({"SIEVE_TOPICS": json.dumps(CLIENTS)}) == Config(topics=CLIENTS)


@pytest.mark.parametrize(
    ("topics", "message"),
    [
        ({"byd": ["BYD"]}, r"SIEVE_TOPICS\['byd'\]: a topic must be a dict"),
        ({"byd": {"name": ["BYD"]}}, "Did you mean 'names'"),
        ({"byd": {"names": [" "]}}, "no seed words and no names"),
        ({"byd": {"names": [7]}}, "list of texts"),
        ({"byd": {"names": ["BYD"], "threshold": 40}}, "from 0 to 1, got 40"),
        ({"byd": {"names": ["BYD"], "unrelated_words": ["byd"]}}, "both for the topic"),
        ({"byd": "missing.json"}, "missing.json: cannot read"),
        ({"": {"names": ["BYD"]}}, "a topic's name"),
        (["byd"], "must be a dict"),
    ],
)
def test_fault_in_a_topic_is_named(topics, message):
    with pytest.raises(SettingError, match=message):
        Sieve(Config(topics=topics))


def test_page_that_another_spider_delivered_is_judged_by_this_ones_topics(tmp_path):
    def crawl(**settings):
        with Sieve(Config(store=tmp_path / "store", namespace="shared", **settings)) as sieve:
            return sieve.check(ABOUT, "https://example.org/a")

    assert crawl().reason is Reason.NEW
    assert crawl(topics={"apple": CLIENTS["apple"]}).reason is Reason.OFF_TOPIC
    again = crawl(topics=CLIENTS)
    assert (again.reason, list(again.topics)) == (Reason.SEEN, ["byd"])


def test_copy_that_adds_a_watched_name_is_news():
    def second(ending, **settings):
        with Sieve(Config(**settings)) as sieve:
            sieve.check(ABOUT, "https://one.example/a")
            return sieve.check(ABOUT + ending, "https://two.example/a")

    assert not second("", topics=CLIENTS).keep
    assert not second("欢迎下载苹果版客户端。", topics={"byd": CLIENTS["byd"]}).keep
    assert second("欢迎下载苹果版客户端。", topics=CLIENTS).keep


def test_each_topic_that_takes_an_article_has_a_stable_id(reader):
    def ids(**settings):
        return reader(topics=CLIENTS, **settings).one(ABOUT, "比亚迪发布轿车").taken_by

    assert ids() == ("byd",)
    assert ids(seed_words="轿车,工厂") == ids(seed_words="工厂,轿车", relevance_threshold=0.3)
    assert len({*ids(seed_words="轿车,工厂"), *ids(seed_words="轿车")}) == 3


def test_dropped_article_names_the_nearest_topic(reader):
    clients = reader(topics=CLIENTS)
    assert clients.one("今年苹果丰收，果农很高兴。").nearest == "apple"
    assert clients.one(FILLER).nearest == "byd"
    assert reader(seed_words="轿车").one(FILLER).nearest is None
