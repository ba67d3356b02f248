import pickle
import random

import pytest

ZH = "青岚港新码头于3月5日启用，首艘货轮当天靠岸。"
FRAGMENTS = [
    *(
        ZH,
        "The pier opened.",
        "海风社青岚3月5日电",
        "本报讯",
        "（记者 张三）",
        "（完）",
        "责任编辑：",
        "张三",
    ),
    *(
        "原标题：",
        "来源：海风网",
        "LONDON — ",
        "Share this",
        "© 2024 Acme",
        "免责声明：本文",
        "书名：海",
        "By Ann Lee",
    ),
    *(
        "<p>",
        "</p>",
        "<br>",
        "<b>",
        "</b>",
        "<script>",
        "</script>",
        "<!--",
        "-->",
        "<B>",
        "&amp;",
        "&#8203;",
    ),
    *(
        "\0",
        "\ud800",
        "\u200d",
        "\u200f",
        "\f",
        "👩",
        "ب",
        *"\n\n\n  。，.-|<>&;（）”",
        "    ",
        "\r\n",
        "3.5",
    ),
]


@pytest.mark.parametrize("mode", ["default", "strict", "off"])
def test_cleaning_twice_equals_cleaning_once(clean, mode):
    choose = random.Random(mode)
    for _ in range(1500):
        pieces = ["".join(choose.choices(FRAGMENTS, k=choose.randint(0, 6))) for _ in range(3)]
        for text in (pieces, "".join(pieces)):
            once = clean(text, punctuation=mode)
            twice = clean(once.text, punctuation=mode)
            assert (twice.text, twice.cut, twice.length) == (once.text, (), once.length), text
            assert type(once.text) is type(text)
            assert (once.text == text) == (once.cut == ()), text
            assert b"\0" not in once.plain.encode()


def test_credit_that_a_cut_under_the_title_uncovers_goes_too(clean):
    assert clean(f"{ZH[:-1]}\n本报讯 来源：海风网", min_length=0).text == ZH[:-1]


def test_control_characters_go_and_are_named(clean):
    cleaned = clean("\ufeffThe\0 pi\u200ber\x1b op\xadened\ud800.\fIt is\tlong.\u202e\U000e0041\0")
    assert cleaned.text == "The pier opened.\nIt is\tlong."
    assert cleaned.cut[:3] == ("U+FEFF", "U+0000", "U+200B")


@pytest.mark.parametrize(
    "text",
    [
        "👨\u200d👩\u200d👧 👩🏽\u200d💻 ❤️\u200d🔥 🏳️\u200d🌈 1️⃣",
        "🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f",
        "می\u200cخواهم",
        "क्\u200dष",
        "שלום\u200f (abc)",
        "ภาษา\u200bไทย",
    ],
)
def test_joiners_that_a_script_or_emoji_needs_survive(clean, text):
    assert clean(text).text == text


def test_control_rule_can_be_switched_off(clean):
    assert clean("a\0\ud800b", remove_controls=False).text == "a\0\ud800b"


def test_markup_stays_in_the_text_and_leaves_plain(clean):
    text = (
        '<div><p class="a>b">AT&amp;T <b>wins</b>.</p><script>x = "<p>";</script><!-- ad --><P>Next</P></div>'
    )
    cleaned = clean(text)
    assert (cleaned.text, cleaned.plain) == (text, "AT&T wins.\nNext")


@pytest.mark.parametrize(
    "text", ["Mitsu <MITH.T> and <B> rose.", "If a < b and c > d, x<y and y>z.", "R&D; a&b"]
)
def test_angle_brackets_of_news_text_are_not_markup(clean, text):
    assert clean(text).plain == text


def test_furniture_is_cut_through_markup(clean):
    cleaned = clean(f"<p><b>本报讯</b>&nbsp;{ZH}</p><p>责任编辑：<a href='/z'>张三</a></p>")
    assert cleaned.text == f"<p><b></b>{ZH}</p><p><a href='/z'></a></p>"
    assert cleaned.plain == ZH


def test_list_of_paragraphs_stays_a_list(clean):
    paragraphs = [f"本报讯 {ZH}", "建设背景", ZH, "责任编辑：张三"]
    cleaned = clean(paragraphs)
    assert cleaned.text == [ZH, "建设背景", ZH]
    assert cleaned.plain == f"{ZH}\n建设背景\n{ZH}"
    assert len(paragraphs) == 4


@pytest.mark.parametrize(
    "pieces",
    [
        ["The pier at ", "Port Alder", " opened on ", "Tuesday", "."],
        ["记者从", "港务局", "获悉，新码头", "今天", "启用。"],
        ["增长", "，达到", "12.5", "%。"],
    ],
)
def test_inline_fragments_make_one_paragraph(clean, pieces):
    cleaned = clean(pieces, punctuation="strict")
    assert (cleaned.text, cleaned.plain) == (pieces, "".join(pieces))


@pytest.mark.parametrize(
    "flash",
    ["央行宣布下调存款准备金率0.5个百分点。", "海风社青岚3月5日电 央行宣布降准。", "Fed cuts rates again"],
)
def test_flash_passes_the_default_length_rule(clean, flash):
    assert not clean(flash).too_short


def test_length_leaves_out_markup_and_furniture(clean):
    text = f"<p>{ZH}</p><p>责任编辑：张三</p>"
    assert not clean(text, min_length=len(ZH)).too_short
    assert clean(text, min_length=len(ZH) + 1).too_short


@pytest.mark.parametrize("empty", ["", " \n", [], [""], "\0", "<p></p>"])
def test_empty_text_is_too_short_unless_the_rule_is_off(clean, empty):
    assert clean(empty).too_short
    assert not clean(empty, min_length=0).too_short


def test_result_can_be_sent_to_another_process(clean):
    assert pickle.loads(pickle.dumps(clean([ZH]))) == clean([ZH])


@pytest.mark.parametrize(
    "flash",
    [
        "央行宣布降息。",
        "地震了！",
        "GDP增5%。",
        "“油价涨5%。”",
        "Fed cuts.",
        "<p>Ed quits!</p>",
        "美联储加息",
        "A股熔断",
        "PM quits",
        "央行降准0.5%",
        "【央行降息】",
        "2死7伤",
        "CPI涨2%",
        "Six hurt",
        "4 missing",
        "Reds lose",
    ],
)
def test_a_whole_sentence_is_too_short_only_under_a_raised_limit(clean, flash):
    assert not clean(flash).too_short
    assert clean(flash, min_length=11).too_short


@pytest.mark.parametrize(
    "scrap",
    [
        "加载中...",
        "加载中。。。",
        "点击查看",
        "谢谢！",
        "Photo.",
        "404.",
        "Read more",
        "Next page",
        "Log in",
        "12 views",
        "5月14日",
        "第12页",
        "点击查看全文",
        "新闻 体育 财经",
    ],
)
def test_a_scrap_is_too_short(clean, scrap):
    assert clean(scrap).too_short
