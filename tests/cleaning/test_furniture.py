import pytest

ZH = "青岚港新码头于3月5日启用，首艘货轮当天靠岸，年吞吐量预计增加12.5%。"
EN = "The new pier at Port Alder opened on March 5, and traffic should grow by 12.5% a year."


@pytest.mark.parametrize(
    ("prefix", "body"),
    [
        *(
            (prefix, ZH)
            for prefix in (
                "海风社青岚3月5日电 ",
                "海风社青岚3月5日电",
                "\u3000\u3000海风网青岚3月5日电（记者 张三）",
                "海风网3月5日电(记者李四) ",
                "本报讯 ",
                "本报讯（记者王五 通讯员赵六）",
                "青岚晚报讯",
                "海风网消息：",
                "数码之家 3 月 5 日消息，",
                "海风网记者张三3月5日报道：",
                "【海风网报道 记者 张三】",
                "海風社臺北3月5日電 ",
                "来源：海风网\n",
                "原标题：",
                "海风网｜",
                "青岚（海风社）— ",
                "本报青岚3月5日讯 记者张三报道：",
            )
        ),
        *(
            (prefix, EN)
            for prefix in (
                "PORT ALDER (Seawire) - ",
                "PORT ALDER, March 5 (Seawire) - ",
                "LONDON — ",
                "NEW YORK -- ",
                "ALDER, Calif. (AP) — ",
                "Port Alder (AFP) - ",
                "(Seawire) - ",
                "By Ann Lee\n",
                "Port Alder, April 17 (SWA) ",
                "Port Alder (Kent), Apr. 17 (Seawire): ",
                "PORT ALDER, 17 April 2025 (SWA) ",
                "Port Alder, April 17 (SWA) -- ",
            )
        ),
    ],
)
def test_dateline_is_cut_and_reported(clean, prefix, body):
    cleaned = clean(prefix + body)
    assert cleaned.text == cleaned.plain.partition("\n")[0] == body
    assert "".join("".join(cleaned.cut).split()) == "".join(prefix.split())


@pytest.mark.parametrize(
    ("body", "suffix"),
    [
        *(
            (ZH, suffix)
            for suffix in (
                "（完）",
                "(责任编辑：张三 CN070)",
                "\n责任编辑：张三",
                "\n【编辑:张三】",
                "（记者 张三）",
                "（王小明）",
                "来源：海风网返回海风，查看更多责任编辑：",
                "青岚晚报记者 张三编辑 李四 校对 王五",
                "\n来源 | 海风网\n编辑 | 李四\n审核 | 王五\n",
                "分享到：微信 微博",
                "\n分享到微信朋友圈",
                "点击关注我们！",
                "扫码关注",
                "转发分享",
                "\n本文来源：海风网 责任编辑：李四_NB123\n【打印】【关闭】",
                "未经授权，不得转载。",
                "免责声明：本文仅代表作者观点。如有侵权，请联系删除。",
                "本文不构成投资建议，股市有风险。",
            )
        ),
        *(
            (EN, suffix)
            for suffix in (
                " (Reporting by Ann Lee; Editing by Bo Chan)",
                "\nReporting by Ann Lee in Alder; editing by Bo Chan",
                "\nShare this article",
                " Share on Facebook",
                "\nFollow us on Twitter.",
                "\n© 2024 Seawire Inc. All rights reserved.",
                "\nCopyright 2024 The Seawire. All rights reserved.",
                "\nSource: Seawire",
                "\nAnn Lee in Alder contributed to this report.",
                "\nLike this article? Share it with your friends!",
                "\nClick here to subscribe",
                "\nSign up for our daily newsletter.",
            )
        ),
    ],
)
def test_trailing_credit_is_cut_and_reported(clean, body, suffix):
    cleaned = clean(body + suffix)
    assert cleaned.text == body
    assert "".join("".join(cleaned.cut).split()) == "".join(suffix.split())


@pytest.mark.parametrize(
    "text",
    [
        "王明：" + ZH,
        "青岚港务（600123）：" + ZH,
        "据海风社报道，" + ZH,
        "青岚电网消息灵通人士称，" + ZH,
        "青岚市3月5日电影票房创下新高，观众超过十万人。",
        "【青岚港务】" + ZH,
        "青岚市气象台3月5日发布大风预警，阵风可达十级。",
        "警方通报讯问结果，嫌疑人已被刑事拘留。",
        ZH + "\n一、建设背景\n1. 泊位 3 个\n2. 岸桥 8 台",
        ZH + "二期工程明年开工",
        ZH + "资金来源：财政拨款",
        ZH + "\n一审：驳回起诉",
        ZH + "\n审核：通过",
        ZH + "\n记者：二期何时开工",
        ZH + "\n青岚市港务局\n2024年3月5日",
        ZH + "（单位：万吨）",
        ZH + "（青岚市港务局）",
        ZH + "文章称，这不代表港务局的立场。",
        ZH + "港务局特别声明：码头暂不对外开放。",
        ZH + "免责声明：本文仅供参考。二期工程明年开工，投资三亿元。",
        ZH + "请广大船东注意安全。",
        "本月新书如下。\n书名：海的那边\n作者：张三",
        "作者：张三\n书名：海的那边\n本书已于本月上市。",
        "Smith: " + EN,
        "Acme (ACME) - " + EN,
        "ORWICK PLC - " + EN,
        "Flight SW408 (Alder) - cancelled because of fog on the coast.",
        ZH + "（记者多次致电港务局，均未获答复）",
        ZH + "（记者注：该码头已停用）",
        EN + "\n(Reporting by the Courier has since put the figure in doubt.)",
        "COVID-19 cases fell again, the ministry said.",
        "NASA — and its partners — delayed the launch.",
        "REJECTED — The council has ruled on the pier.",
        "Alder United — top of the league — lost 3–1.",
        EN + "\nWhat comes next\n- A second pier\n- A rail link",
        EN + " Work on a second pier starts next year",
        EN + " Share prices rose",
        EN + " Reporting by the port's auditors found no fault.",
        EN + " Copyright law was not at issue.",
        "This month's book.\nTitle: Far Shore\nAuthor: Ann Lee",
        "  " + EN + "\n\n",
    ],
)
def test_article_text_is_left_exactly_as_it_came(clean, text):
    cleaned = clean(text)
    assert (cleaned.text, cleaned.cut) == (text, ())


def test_dateline_under_a_title_is_cut(clean):
    assert clean("新码头启用\n海风社青岚3月5日电 " + ZH).text == "新码头启用\n" + ZH


def test_repeated_headline_goes_from_an_article_but_stays_in_a_brief_notice(clean):
    assert clean("原标题：新码头启用\n" + ZH * 10).text == ZH * 10
    assert clean("原标题：新码头启用\n" + ZH).text == "新码头启用\n" + ZH


@pytest.mark.parametrize(
    ("template", "one", "other"),
    [
        ("海风社青岚{}电 央行今天开展100亿元逆回购操作，利率不变。", "3月5日", "3月6日"),
        ("海风社{}3月5日电 市气象台3月5日发布高温橙色预警。", "青岚", "白沙"),
        ("我区今天全面停课，请家长留意通知。来源：{}发布", "青岚", "白沙"),
        ("{} (Seawire) - The city closed all schools for the day.", "ALDER", "BIRCH"),
        ("ALDER, {} (Seawire) - The central bank left its rate unchanged.", "March 5", "April 9"),
        ("{} - Schools will be closed tomorrow because of snow.", "ALDER", "BIRCH"),
        ("海风社{}3月5日电 因暴雪，机场今天关闭，所有航班取消。", "青岚", "白沙"),
        ("{} — The company recalled 5,000 cars.", "ZENITH", "VERTEX"),
        ("“我们不会在这个问题上让步。”（{}）", "张三", "李四"),
    ],
)
def test_only_date_or_place_of_a_notice_still_counts_for_matching(clean, template, one, other):
    first, second = clean(template.format(one)), clean(template.format(other))
    assert first.text == second.text
    assert one in first.plain
    assert other in second.plain


def test_dateline_separators_can_be_added_and_taken_away(clean):
    assert clean("Seawire :: " + EN, dateline_separators=["::"]).text == EN
    assert clean("LONDON — " + EN, dateline_separators=["::"]).cut == ()
    assert clean(EN + " A :: B.", dateline_separators=["::"]).cut == ()


def test_punctuation_rule_can_be_switched_off(clean):
    assert clean(f"本报讯 {ZH}（完）\0", punctuation="off").text == f"本报讯 {ZH}（完）"


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (f"港口频道 | {ZH}\n建设背景\n{ZH}二期明年开工", f"{ZH}\n{ZH}"),
        (f"Ports - Seawire - {EN}\n\nVersion 3.5\n", EN),
        (f"{EN} She said, “It works.” More soon", f"{EN} She said, “It works.”"),
        ("COVID-19 cases fell 3–1, she said - at last.", "COVID-19 cases fell 3–1, she said - at last."),
        ("青岚电网投运，供电稳定。", "青岚电网投运，供电稳定。"),
        ("没有标点的一段话", ""),
    ],
)
def test_strict_mode_applies_the_punctuation_rule_in_full(clean, text, wanted):
    assert clean(text, punctuation="strict").text == wanted


@pytest.mark.parametrize(
    "ending",
    [
        " (By Ann Lee) Enditem/kb",
        " Enditem.",
        "\nENDS/AL/kb",
        " (Written by Ann Lee and Bo Li) ENDITEM",
        " PTI AL KB",
    ],
)
def test_a_wires_closing_credit_and_end_mark_are_cut(clean, ending):
    assert clean(EN + ending).text == EN


@pytest.mark.parametrize(
    "text",
    [f"On Monday, April 17 (GMT) {EN}", f"Port Alder, April 17 (a holiday) {EN}", f"{EN} (By March 9)"],
)
def test_words_that_only_look_like_a_wires_marks_stay(clean, text):
    assert clean(text).text == text


def test_a_dateline_without_a_dash_names_its_agency(clean):
    assert clean(f"Port Alder, April 17 (SWA) {EN}").source == "SWA"
