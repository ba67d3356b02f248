"""The edits between two articles, and which of them change a fact. No score takes part."""

import random
import re
from functools import cache

import pytest

from scrapy_sieve._duplicates.verify.alignment import Passages
from scrapy_sieve._duplicates.verify.edits import Differences
from scrapy_sieve._text.analysis import Analyser
from scrapy_sieve.config import Config
from tests.duplicates.verify.corpus import COPIES, NEWS, STORIES, Pair, both, edited, inside
from tests.duplicates.verify.stories import (
    BRIDGE_ZH,
    DAM_EN,
    FOOT_EN,
    HINDI,
    KOREAN,
    NOTICE_EN,
    NOTICE_ZH,
    THAI,
)


@cache
def analyser():
    return Analyser(Config())


def differences_of(pairs):
    articles = [
        article
        for pair in pairs
        for article in ((pair.new_title or "", pair.new), (pair.old_title or "", pair.old))
    ]
    passages = Passages(analyser().words([text for article in articles for text in article]))
    parts = [passages.article(number, *article) for number, article in enumerate(articles)]
    return list(map(Differences, parts[::2], parts[1::2]))


def differences(*pair):
    return differences_of([Pair(*pair)])[0]


def uncopied(found, side):
    return [span.quote() for span in found.bodies.uncopied(side.body)]


def records(found):
    return [(edit.kind, edit.old.quote(), edit.new.quote()) for edit in found.edits]


@pytest.mark.parametrize(
    ("story", "old", "new", "kind"),
    [
        (DAM_EN, "14", "20", "a figure"),
        (DAM_EN, "months", "years", "a figure"),
        (DAM_EN, "38", "thirty-eight", "same"),
        (DAM_EN, "Oakes", "Lund", "a name"),
        (DAM_EN, "spring", "winter", "an outcome"),
        (DAM_EN, "pipeline", "canal", "a word"),
        (DAM_EN, "repair", "fix", "same"),
        (BRIDGE_ZH, "3860", "3680", "a figure"),
        (BRIDGE_ZH, "介绍", "表示", "same"),
        (BRIDGE_ZH, "柑橘", "荔枝", "a word"),
    ],
)
def test_an_edit_has_its_kind_and_both_wordings(story, old, new, kind):
    found = differences(story, story.replace(old, new, 1))
    assert records(found) == [(kind, old, new)]
    assert bool(found.objection) == (kind != "same")


def test_the_objection_shows_the_change_with_its_sign():
    old, new = (inside(DAM_EN, text) for text in both("The fund's return for the year came to {+|-}3.4%."))
    assert differences(old, new).objection == "a figure changed: +3.4% → -3.4%"


def test_headline_and_body_have_the_same_edits():
    found = differences(DAM_EN, edited(DAM_EN, "14", "20"), *both("Dam repairs to take {14|20} months"))
    assert records(found) == [("a figure", "14", "20")] * 2
    assert [edit.in_headline for edit in found.edits] == [True, False]


@pytest.mark.parametrize("story", STORIES.values(), ids=STORIES)
def test_paragraphs_may_come_in_any_order(story):
    found = differences(story, "\n".join(reversed(story.split("\n"))))
    assert (found.edits, uncopied(found, found.new), found.is_harmless) == ([], [], True)


@pytest.mark.parametrize("story", STORIES.values(), ids=STORIES)
def test_any_changed_figure_is_found_among_shuffled_paragraphs_and_furniture(story):
    chance = random.Random(0)
    for figure in re.finditer("[0-9]+", story):
        lines = f"{story[: figure.start()]}{int(figure[0]) * 2 + 3}{story[figure.end() :]}".split("\n")
        lines.append("Follow us for more." if story.isascii() else "欢迎关注我们。")
        chance.shuffle(lines)
        assert differences(story, "\n".join(lines)).objection.startswith("a figure changed"), figure[0]


def test_an_added_sentence_does_not_hide_the_change_beside_it():
    found = differences(DAM_EN, edited(DAM_EN, "autumn.", "winter.\nSign up for our free daily newsletter."))
    assert ("an outcome", "autumn", "winter") in records(found)


@pytest.mark.parametrize(
    ("story", "line"),
    [
        (DAM_EN, "Fenwick Courier {7|41} mins ago"),
        (DAM_EN, "Photo: {Lena Marsh|Tom Askew}"),
        (DAM_EN, "Photograph: {Tom Wu/PA|Jo Ray/Getty}"),
        (DAM_EN, "(AP Photo/{Lena Marsh|Tom Askew})"),
        (DAM_EN, "Photo courtesy of {Lena Marsh|Tom Askew}"),
        (NOTICE_EN, "Fenwick Courier {7|41} mins ago"),
        (NOTICE_ZH, "海风网 阅读量：{58|671}"),
        (DAM_EN, "Posted {an hour|2 days} ago by Jo Ray"),
        (DAM_EN, "Published {3|4} May 2024"),
        (BRIDGE_ZH, "{2024-05-03 09:15|2024-05-04 17:40}"),
        (BRIDGE_ZH, "阅读量：{58|671}"),
    ],
)
def test_a_change_in_furniture_is_no_fact(story, line):
    found = differences(*(inside(story, text) for text in both(line)))
    assert found.edits and found.is_harmless and found.objection is None


@pytest.mark.parametrize(
    "template",
    [
        "A help line for tenants of the flooded flats is open all week.\nPhone: 0161 496 {0123|0456}",
        "南岸片区将因线路检修暂停供电，请各单位提前做好安排。\n{2025-01-06 08:00|2025-03-11 13:30}",
        "Coastguards are searching for a yacht off Selby Island.\nLast contact {2|9} hours ago",
        "澄川文旅发布的宣传片在网上走红，引来不少游客。\n该视频播放量：{120|980}万",
    ],
)
def test_in_a_short_notice_every_line_is_story(template):
    assert differences(*both(template)).objection.startswith("a figure changed")


@pytest.mark.parametrize(
    "sentence",
    [
        "体育馆屋顶坍塌致{10|23}人被困编辑张明",
        "大桥将于8月{3|9}日起封闭检修请提前绕行编辑张明",
        "记者{李明|张华}被警方带走。",
        "记者王芳报道获奖的是{上海|杭州}的一家小厂",
        "The memo reads: the wall is {|not }safe. © Fenwick Courier",
    ],
)
def test_a_credit_excuses_no_fact_of_the_story_beside_it(sentence):
    story = DAM_EN if "memo" in sentence else BRIDGE_ZH
    assert differences(*(inside(story, text) for text in both(sentence))).objection


@pytest.mark.parametrize(
    "titles",
    [
        "{|Fenwick Courier ¦ }Reservoir drained for dam repairs",
        "Reservoir drained for dam repairs - {Fenwick Courier|Dunmore Gazette}",
    ],
)
@pytest.mark.parametrize("body", [DAM_EN, DAM_EN.partition("\n")[0]], ids=["long", "short"])
def test_a_site_name_beside_the_headline_is_no_fact(titles, body):
    assert differences(body, body, *both(titles)).objection is None


@pytest.mark.parametrize(
    ("notice", "titles"),
    [
        ("A flood warning has been issued. Move valuables upstairs.", "Flood warning issued - {York|Leeds}"),
        ("气象台发布暴雨黄色预警，请市民注意防范。", "【{朝阳区|海淀区}】气象台发布暴雨黄色预警"),
        ("气象台发布暴雨黄色预警，请市民注意防范。", "气象台发布暴雨黄色预警_{北京|上海}_海风网"),
    ],
)
def test_a_place_beside_the_headline_of_a_notice_is_a_fact(notice, titles):
    assert differences(notice, notice, *both(titles)).objection.startswith("its headline changed")


@pytest.mark.parametrize(
    "titles",
    [
        "Reservoir drained for dam repairs{| - company denies report}",
        "{|[Retracted] }Reservoir drained for dam repairs",
        "{|辟谣｜}云渡大桥今天正式通车",
        "{|【更正】}云渡大桥今天正式通车",
    ],
)
def test_a_claim_beside_the_headline_is_a_fact(titles):
    story = DAM_EN if titles.isascii() else BRIDGE_ZH
    assert "new claim" in differences(story, story, *both(titles)).objection


@pytest.mark.parametrize(
    "sentence",
    [
        "市交通局{副|}局长在通车仪式上接受了采访。",
        "专家认为，大桥{|难以}承受重型货车的长期通行。",
        "The town's {deputy |}mayor will chair the review of the repairs.",
        "Engineers said that the wall could {|hardly }survive another winter.",
    ],
)
def test_a_rank_or_a_near_negation_is_a_fact(sentence):
    story = DAM_EN if sentence.isascii() else BRIDGE_ZH
    assert differences(*(inside(story, text) for text in both(sentence))).objection


@pytest.mark.parametrize(
    "sentence", ["黄瓜价格{↑|↓}，白菜价格↓。", "Diesel {▼|▲} and petrol steady this week."]
)
def test_an_arrow_that_turns_beside_a_word_is_a_fact(sentence):
    story = DAM_EN if "Diesel" in sentence else BRIDGE_ZH
    assert differences(*(inside(story, text) for text in both(sentence))).objection.startswith("an outcome")


def test_another_dash_in_each_range_is_no_fact():
    old, new = (
        inside(BRIDGE_ZH, text)
        for text in both("台风将以每小时10{-|~}15公里的速度移动，带来10{~|-}15毫米降雨。")
    )
    assert differences(old, new).objection is None


def test_the_capital_that_opens_a_headline_makes_no_name_of_a_plain_word():
    assert (
        differences(DAM_EN, DAM_EN, *both("{Mountain lake to be drained|Masonry needs mending}")).objection
        is None
    )
    assert differences(
        NOTICE_EN, NOTICE_EN, *both("{Boeing declares dividend|Airbus sets its payout}")
    ).objection


@pytest.mark.parametrize(
    ("words", "is_harmless"),
    [
        ("Picture: Jo Ray", True),
        ("© Harwick Pictures", True),
        ("Source: dam may burst", False),
        ("Mayor Resigns", False),
    ],
)
def test_only_a_credit_may_be_slipped_in_between_two_sentences(words, is_harmless):
    assert differences(DAM_EN, DAM_EN.replace("\n", f" {words} ", 1)).is_harmless == is_harmless


@pytest.mark.parametrize("titles", ["Mayor {survives|loses} recall vote", "Plan draws {300|9,000} comments"])
@pytest.mark.parametrize(
    "body", ["This article is for subscribers only. Sign in to keep reading.", FOOT_EN], ids=["short", "long"]
)
def test_above_a_paywall_a_changed_word_in_the_headline_is_a_fact(titles, body):
    assert differences(body, body, *both(titles)).objection.startswith("its headline changed")


def test_another_firm_of_one_group_above_the_same_form_is_a_fact():
    titles = both("{岚峰制药：股价异动|岚峰置业：经自查生产经营正常}")
    assert differences(NOTICE_ZH, NOTICE_ZH, *titles).objection == "its headline has a new name: 岚峰置业"


@pytest.mark.parametrize(
    ("preview", "report"),
    [
        (
            "The regulator is likely to fine Calder Valley Water today.",
            "Regulator fines Calder Valley Water.",
        ),
        ("市议会预计将于本周批准渡轮停航方案。", "渡轮停航方案有了结果，市议会正式批准。"),
    ],
)
def test_what_was_expected_and_has_happened_is_a_fact(preview, report):
    assert differences(preview, report).objection.startswith("an outcome changed")
    assert differences(f"{preview} {report}", report).objection is None


def test_a_flash_that_states_what_was_in_doubt_is_a_fact():
    preview = "Councillors will decide today whether to close the Thornby ferry for the winter."
    assert "in doubt" in differences(preview, "Councillors vote to close the Thornby ferry.").objection
    assert (
        differences(preview, "Councillors will decide whether to close the Thornby ferry.").objection is None
    )


@pytest.mark.parametrize(
    "text",
    [DAM_EN.replace(" ", "  ").replace("fi", "ﬁ"), BRIDGE_ZH.replace("桥", "橋\u200b"), THAI, KOREAN, HINDI],
    ids=["en", "zh", "th", "ko", "hi"],
)
def test_spans_point_into_the_text_as_written(text):
    old, new = f"{text}\nTel ４０ km\n{text}", f"{text}\nTel 75 km\n{text}\nAn extra line"
    found = differences(old, new)
    assert uncopied(found, found.new) == ["75", "An extra line"]
    assert uncopied(found, found.old) == ["４０"]


def test_edits_are_the_same_in_any_batch():
    pairs = [pair for kinds in (NEWS, COPIES) for each in kinds.values() for pair in each[:3]]
    random.Random(0).shuffle(pairs)
    for pair, found in zip(pairs, differences_of(pairs), strict=True):
        alone = differences(*pair)
        assert (records(found), found.objection) == (records(alone), alone.objection)


def test_any_two_texts_give_edits_that_lie_within_them():
    chance = random.Random(0)
    pieces = [
        *"05.,。\n -+$%(↑不一万年某、é\u0301\u200b…|㎡",
        "not ",
        "Lund ",
        "May ",
        "the ",
        "记者",
        "ไม่",
        "한",
    ]
    for _ in range(600):
        old = chance.choices(pieces, k=chance.randrange(40))
        new = [chance.choice(pieces) if chance.random() < 0.1 else piece for piece in old]
        texts = ["".join(each) for each in (old, new, old[:9], new[:9])]
        found = differences(*(text.replace("\n", " ") if n > 1 else text for n, text in enumerate(texts)))
        assert bool(found.objection) >= bool(found.facts)
        for span in (span for edit in found.edits for span in edit[:2]):
            start, end = span.written()
            assert 0 <= start <= end <= len(span.passage.written)
