"""Model-written traps: each text arrives after the article it resembles."""

import pytest

from scrapy_sieve import Config, Sieve
from tests.articles import FERRY_EN, FIRE_EN, MATCH_ZH, MUSEUM_ZH, PLANT_ZH, unrelated


def judge(earlier, text, **settings):
    with Sieve(Config(**settings)) as sieve:
        for number, old in enumerate([earlier] if isinstance(earlier, str) else earlier):
            assert sieve.check(old, url=f"https://first.example/{number}").keep
        return sieve.check(text, url="https://second.example/")


def edited(text, *changes):
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def short(value):
    return value if len(value) < 30 else value[:8]


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (PLANT_ZH, "12400万", "18400万"),
        (PLANT_ZH, "十五亩", "二十亩"),
        (PLANT_ZH, "9月12日", "9月13日"),
        (PLANT_ZH, "9月12日", "12月9日"),
        (PLANT_ZH, "4.2%", "4.3%"),
        (PLANT_ZH, "3万户", "3千户"),
        (PLANT_ZH, "青禾能源", "远川电力"),
        (PLANT_ZH, "青禾能源", "华为"),
        (PLANT_ZH, "临湖市", "宜昌市"),
        (PLANT_ZH, "白鹭镇", "石桥镇"),
        (PLANT_ZH, "周明远", "陈立新"),
        (PLANT_ZH, "周明远", "周明华"),
        (PLANT_ZH, "批准", "驳回"),
        (PLANT_ZH, "批准了", "未批准"),
        (PLANT_ZH, "批准", "冻结"),
        (PLANT_ZH, "上涨", "下跌"),
        (PLANT_ZH, "项目符合", "项目不符合"),
        (PLANT_ZH, "明年", "今年"),
        (MATCH_ZH, "3比1", "3比2"),
        (MATCH_ZH, "战胜", "不敌"),
        (MATCH_ZH, "江苏队以3比1战胜山东队", "山东队以3比1战胜江苏队"),
        (MATCH_ZH, "山东队", "辽宁队"),
        (MATCH_ZH, "排球", "篮球"),
        (MUSEUM_ZH, "周一", "周二"),
        (MUSEUM_ZH, "国庆节", "元旦"),
        (MUSEUM_ZH, "免费", "收费"),
        (FERRY_EN, "12.4 million", "12.4 billion"),
        (FERRY_EN, "three vessels", "five vessels"),
        (FERRY_EN, "1,200", "1,250"),
        (FERRY_EN, "Tuesday", "Friday"),
        (FERRY_EN, "15 March", "15 April"),
        (FERRY_EN, "Northgate", "Bluewater"),
        (FERRY_EN, "Marlow", "Kelby"),
        (FERRY_EN, "Helen Prior", "Tom Askew"),
        (FERRY_EN, "approved", "rejected"),
        (FERRY_EN, "approved", "did not approve"),
        (FERRY_EN, "approved", "criticised"),
        (FERRY_EN, "rose", "fell"),
        (FERRY_EN, "was safe", "was unsafe"),
        (FERRY_EN, "would start", "wouldn't start"),
        (FIRE_EN, "40 families", "42 families"),
        (FIRE_EN, "nobody was hurt", "two people were hurt"),
        (FIRE_EN, "would be paid", "would not be paid"),
        (FIRE_EN, "Eastbrook", "Westbrook"),
        (PLANT_ZH, "批准", "拒绝"),
        (FERRY_EN, "said the boats would start", "stated the boats would not start"),
        (FERRY_EN, "Prior said", "Askew stated"),
        (FERRY_EN, "4.2 percent", "15 pct"),
    ],
    ids=short,
)
def test_one_swapped_fact_is_news(text, old, new):
    assert judge(text, edited(text, old, new)).keep


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (PLANT_ZH, "12400万", "1.24亿"),
        (PLANT_ZH, "12400万", "约1.2亿"),
        (PLANT_ZH, "12400万", "12,400万"),
        (PLANT_ZH, "十五亩", "15亩"),
        (PLANT_ZH, "3万户", "30000户"),
        (PLANT_ZH, "3万户", "三万户"),
        (PLANT_ZH, "9月12日", "九月十二日"),
        (PLANT_ZH, "9月12日", "12日"),
        (PLANT_ZH, "9月12日", "2024-09-12"),
        (PLANT_ZH, "4.2%", "百分之四点二"),
        (PLANT_ZH, "发展改革委", "发改委"),
        (PLANT_ZH, "批准", "同意"),
        (PLANT_ZH, "表示", "说"),
        (PLANT_ZH, "担心", "担忧"),
        (PLANT_ZH, "完工", "竣工"),
        (PLANT_ZH, "上涨", "攀升"),
        (MATCH_ZH, "3比1", "3:1"),
        (MATCH_ZH, "战胜", "击败"),
        (MATCH_ZH, "昨晚", "5日晚"),
        (MUSEUM_ZH, "1200余件", "一千二百余件"),
        (MUSEUM_ZH, "周一", "星期一"),
        (FERRY_EN, "12.4 million pounds", "£12.4m"),
        (FERRY_EN, "12.4 million", "about 12 million"),
        (FERRY_EN, "12.4 million", "12,400,000"),
        (FERRY_EN, "1,200", "1200"),
        (FERRY_EN, "twenty-five", "25"),
        (FERRY_EN, "15 March", "March 15th"),
        (FERRY_EN, "4.2 percent", "4.2%"),
        (FERRY_EN, "Harbour", "Harbor"),
        (FERRY_EN, "Chief executive", "CEO"),
        (FERRY_EN, "approved", "backed"),
        (FERRY_EN, "rose", "climbed"),
        (FERRY_EN, "vessels", "ships"),
        (FIRE_EN, "A fire", "A blaze"),
        (FIRE_EN, "nobody was hurt", "no one was injured"),
        (FIRE_EN, "examining", "inspecting"),
    ],
    ids=short,
)
def test_another_way_to_write_a_fact_is_a_copy(text, old, new):
    assert judge(text, edited(text, old, new)).reason == "repost"


COPIES = {
    "many synonyms": (
        FIRE_EN,
        edited(FIRE_EN, "destroyed", "gutted", "forcing", "driving", "fought", "battled", "hampered", "hindered",
               "held", "contained", "looks for", "seeks", "faulty", "defective"),
    ),
    "other byline": ("记者 何静 报道\n" + PLANT_ZH + "\n摄影：刘一舟", "记者 马文博 报道\n" + PLANT_ZH + "\n摄影：赵可"),
    "other English byline": ("By Anna Reed\n" + FIRE_EN, "By Marcus Bell, Staff Writer\n" + FIRE_EN),
    "other counter": (MATCH_ZH + "\n阅读量：1032 评论：7", MATCH_ZH + "\n阅读量：88215 评论：341"),
    "counter and credit inside": tuple(
        MATCH_ZH.replace("\n", f"\n浏览量：{views} 来源：{site}\n") for views, site in ((310, "江城晚报"), (9904, "东海在线"))
    ),
    "other timestamp": ("Published 3 May 2024, 09:15\n" + FIRE_EN, "Published 4 May 2024, 17:40\n" + FIRE_EN),
    "caption on top": (MUSEUM_ZH, "图为工作人员在调试展柜灯光。（资料图片）\n" + MUSEUM_ZH),
    "English caption": (FIRE_EN, "Firefighters hose down the smouldering shell. Photo: Lena Marsh\n" + FIRE_EN),
    "headline on top": (FERRY_EN, "Green light at last for battery boats\n" + FERRY_EN),
    "English advert": (
        FIRE_EN,
        edited(FIRE_EN, "hurt.\n", "hurt.\nAdvertisement: Sleep better with DreamCloud mattresses. Save 40% this "
               "weekend, with delivery from $19. Shop now!\n"),
    ),
    "English footer": (
        FERRY_EN,
        FERRY_EN + "\nSign up for our morning newsletter. Follow us on social media.\n"
        "Copyright 2024 Coast Media Group. All rights reserved.",
    ),
    "disclaimer": (PLANT_ZH, PLANT_ZH + "\n免责声明：本文仅代表作者个人观点，与本网无关。股市有风险，投资需谨慎。"),
    "markup": (FIRE_EN, "".join(f"<p class='a'>{line}</p>" for line in FIRE_EN.split("\n"))),
    "hard wrapped": (FIRE_EN, FIRE_EN.replace("the ", "the\n")),
    "upper case": (FIRE_EN, FIRE_EN.upper()),
    "no punctuation": (MUSEUM_ZH, MUSEUM_ZH.replace("，", " ").replace("。", " ")),
    "reversed paragraphs": (MUSEUM_ZH, "\n".join(MUSEUM_ZH.split("\n")[::-1])),
    "soft hyphens": (FERRY_EN, FERRY_EN.replace("e", "e\u00ad")),
    "traditional": (MATCH_ZH, MATCH_ZH.translate(str.maketrans("结国联赛决队战胜东时隔当选价值员场馆", "結國聯賽決隊戰勝東時隔當選價值員場館"))),
    "last paragraph": (FIRE_EN, FIRE_EN.split("\n")[-1]),
    "cut in a word": (FERRY_EN, FERRY_EN[:330] + "... Subscribe to continue reading"),
    "Chinese summary": (
        MUSEUM_ZH,
        "松岭古城墙博物馆修缮三年后将在国庆节重开，展厅扩至8600平方米，一门明代铜炮首度展出。施工中发现的宋代排水暗渠"
        "将透过玻璃地面向游客展示。参观免费但须预约，每日限5000人。",
    ),
    "Chinese summary with a source": (
        PLANT_ZH,
        "据媒体报道，青禾能源获准在临湖市白鹭镇建设储能电站，投资约1.2亿元，明年6月完工后可为3万户居民供电。"
        "针对村民的担心，环保部门认定项目符合安全距离，企业须按季度公开噪声数据。",
    ),
    "English summary": (
        FIRE_EN,
        "Some 40 families had to leave their homes on Sunday when a furniture warehouse in Eastbrook burned "
        "down. No one was hurt, but crews needed nine hours to put out the flames. Investigators suspect a "
        "forklift charger, and the owner will keep paying his staff.",
    ),
    "English digest": (
        FERRY_EN,
        "Northgate Ferries has won council approval for electric boats to Selby Island. Its three vessels, "
        "costing about 12 million pounds, sail from 15 March despite objections from fishermen about the pier.",
    ),
    "Japanese": (
        JAPANESE := "港町の水族館は来月から夜間営業を始めると発表した。クラゲの水槽を青い光で照らし、飼育員による解説も行う。"
        "入館料は昼間より安く設定され、仕事帰りの来館者を見込んでいる。",
        "【地域ニュース】\n" + JAPANESE,
    ),
    "Russian": (
        RUSSIAN := "В субботу на набережной открылся каток площадью две тысячи квадратных метров. Вход будет "
        "бесплатным до конца января, а коньки можно взять напрокат. По вечерам обещают живую музыку.",
        RUSSIAN + "\nЧитайте нас в мессенджере",
    ),
    "flash": (FLASH := "央行宣布下调存款准备金率0.5个百分点，下周一起执行。", "【快讯】" + FLASH),
    "flash from an article": (PLANT_ZH, PLANT_ZH.split("。")[0] + "。"),
}  # fmt: skip

ABOUT = (
    "\nAbout Northgate: Northgate Ferries operates passenger and freight routes along the northern coast, "
    "employs skilled local crews, and is committed to reliable, affordable and sustainable travel for island "
    "communities. The company is privately managed and has won several national awards for customer service."
)
NEWS = {
    "new lead": (FIRE_EN, "Detectives now believe the Eastbrook blaze was arson and want to trace a white van.\n" + FIRE_EN),
    "new Chinese lead": (PLANT_ZH, "省能源局今天叫停了这一项目，理由是选址压占基本农田。\n" + PLANT_ZH),
    "lead before the background": (MUSEUM_ZH, "文物局质疑玻璃地面会损伤遗迹。据此前报道，" + MUSEUM_ZH),
    "dated lead in unbroken text": (
        MUSEUM_ZH.replace("\n", ""),
        "10月9日凌晨，暴雨导致瓮城外侧墙体坍塌，砸坏两辆轿车，文物局已封锁周边街道并疏散商户。" + MUSEUM_ZH.replace("\n", ""),
    ),
    "news between the old lead and a background heading": (
        PLANT_ZH.replace("\n", "") + MUSEUM_ZH.replace("\n", ""),
        PLANT_ZH.split("。")[0] + "。省能源局随后叫停工程，理由是选址压占基本农田，审批材料涉嫌造假，纪委已经介入。此前报道"
        + PLANT_ZH.split("。", 1)[1].replace("\n", "") + MUSEUM_ZH.replace("\n", ""),
    ),
    "fuller version": (
        MATCH_ZH.replace("\n", ""),
        MATCH_ZH.replace("\n", "队医透露，她带着肩伤坚持了整个系列赛，休假后将接受手术，预计缺席亚洲杯预选赛和秋季集训。"),
    ),
    "figure beside a credit": (CREDITED := MUSEUM_ZH.replace("修缮期间", "（馆方供图）2021年修缮期间"), CREDITED.replace("2021", "2023")),
    "place beside a reporter": (SOURCED := "记者日前从宜昌市获悉，" + MATCH_ZH, SOURCED.replace("宜昌", "昆明")),
    "update at the end": (FIRE_EN, FIRE_EN + "\nUpdate: a former employee is being questioned over the blaze."),
    "correction note": (FIRE_EN, FIRE_EN + " (Corrects owner's first name in third paragraph)"),
    "amended story": (FERRY_EN, FERRY_EN + "\nThis story has been corrected to show that the vote was close"),
    "Chinese correction": (PLANT_ZH, "关于储能电站投资额的更正公告\n" + PLANT_ZH),
    "arrest at the end": (MUSEUM_ZH, MUSEUM_ZH + "施工方负责人因倒卖出土钱币已被刑事拘留。"),
    "new last paragraph": (
        MATCH_ZH,
        MATCH_ZH + "\n赛后，亚军俱乐部向组委会提出申诉，质疑对手一名替补超龄参赛。排协已调取户籍档案，结论将在月底公布。",
    ),
    "round-up": (FIRE_EN, FIRE_EN.split("\n")[0] + "\n" + FERRY_EN),
    "article after its lead": (MUSEUM_ZH.split("\n")[0], MUSEUM_ZH),
    "short follow-up": (
        FIRE_EN,
        "The Eastbrook furniture warehouse that burned on Sunday will be demolished next week, the council "
        "said, after engineers found asbestos in the roof panels. Nearby families must stay away until then.",
    ),
    "short Chinese follow-up": (
        PLANT_ZH,
        "青禾能源白鹭镇储能电站工地昨天发生脚手架倒塌，两名工人受伤。临湖市住建局已责令停工整改，"
        "总经理周明远到医院看望伤者并致歉。",
    ),
    "summary with another figure": (
        FIRE_EN,
        "A fire destroyed a furniture warehouse in Eastbrook on Sunday, forcing 140 families from their "
        "homes. Crews fought the flames for nine hours, and investigators are examining a forklift charger.",
    ),
    "summary with another outcome": (
        FERRY_EN,
        "Marlow Harbour Council has rejected Northgate Ferries' plan for an electric service to Selby Island. "
        "Fishermen had objected to a charging pier for the three vessels.",
    ),
    "Chinese summary with another outcome": (
        PLANT_ZH,
        "青禾能源在白鹭镇建设储能电站的申请被临湖市发展改革委驳回。该项目总投资12400万元，"
        "部分村民此前担心电站离学校太近。",
    ),
    "same footer": (
        "Northgate Ferries today named a new head of engineering, who joins from a rival shipyard." + ABOUT,
        "Northgate Ferries today cancelled weekend sailings because storms have damaged a ramp." + ABOUT,
    ),
    "same disclaimer": (
        "青禾能源股份有限公司关于宜昌仓库发生火灾的公告" + (PLEDGE := "本公司董事会及全体董事保证本公告内容不存在任何虚假记载、误导性陈述或者重大遗漏，并对其内容的真实性、准确性和完整性承担法律责任。"),
        "法兰重工股份有限公司关于聘任首席会计师的公告" + PLEDGE,
    ),
    "flash with another figure": (FLASH, FLASH.replace("0.5", "0.25")),
    "flash reversed": (FLASH, FLASH.replace("下调", "上调")),
    "flash about another rate": (FLASH, FLASH.replace("存款准备金率", "再贷款利率")),
    "flash about another place": ("云南大理州漾濞县发生4.2级地震，震源深度10千米。", "四川宜宾市珙县发生4.2级地震，震源深度10千米。"),
    "flash about another company": ("苹果盘前股价涨超3%，此前公司公布第三季度财报。", "小米盘前股价涨超3%，此前公司公布第三季度财报。"),
    "English flash": ("Gold hits a record high in London trading", "Silver hits a record high in London trading"),
    "flash on the same subject": (PLANT_ZH, "青禾能源：白鹭镇储能电站今日正式开工建设。"),
    "Russian with another figure": (RUSSIAN + " Работает 12 касс.", RUSSIAN + " Работает 30 касс."),
    "Russian with another town": (RUSSIAN.replace("субботу", "Казани"), RUSSIAN.replace("субботу", "Самаре")),
    "only emoji": ("😀" * 30, "🎉" * 30),
}  # fmt: skip


@pytest.mark.parametrize("name", COPIES)
def test_a_copy_is_dropped(name):
    verdict = judge(*COPIES[name])
    assert not verdict.keep
    assert verdict.matched_url == "https://first.example/0"


@pytest.mark.parametrize("name", NEWS)
def test_news_is_kept(name):
    assert judge(*NEWS[name]).keep


DIVIDEND = "Quarterly dividend unchanged at 20 cents, payable April 15 to holders on March 31."
NOTICE_EN = (
    "The company said its board had accepted the resignation of the chief financial officer, who leaves for "
    "personal reasons at the end of the month. The controller will serve until a successor is found."
)
NOTICE_ZH = "公司公告，董事会于今日收到财务总监的书面辞职报告，其因个人原因申请辞去职务，辞职后不再担任公司任何职务，公司将尽快完成聘任工作。"


@pytest.mark.parametrize(
    ("text", "old_title", "new_title", "is_news"),
    [
        (DIVIDEND, "Northgate sets payout", "Bluewater sets payout", True),
        (NOTICE_EN, "Northgate finance chief quits", "Officer steps down at Bluewater", True),
        (NOTICE_ZH, "青禾能源：财务总监辞职", "远川电力：财务总监辞职", True),
        (NOTICE_ZH, "青禾能源：财务总监辞职", "远川电力高管变动\ud800", True),
        (DIVIDEND, "Northgate sets payout", "Northgate sets payout", False),
        (DIVIDEND, "Northgate sets payout", None, False),
        (NOTICE_ZH, "青禾能源：财务总监辞职", "青禾能源：财务总监辞职_临湖财经", False),
        (FIRE_EN, "Warehouse burns", "Inferno guts a local landmark", False),
    ],
    ids=range(8),
)
def test_a_title_is_compared_only_over_a_short_text(text, old_title, new_title, is_news):
    with Sieve() as sieve:
        sieve.check(text, "https://first.example/", old_title)
        verdict = sieve.check(text, "https://second.example/", new_title)
    assert (verdict.keep, verdict.text) == (is_news, text)


def test_a_footer_that_recurs_in_the_store_is_not_news():
    footer = (
        "\n临湖融媒立足本地服务百姓生活，每天清晨为您送上新鲜资讯，这里有最地道的乡音乡情，也有最贴心的便民指南。"
        * 1
    )
    footer += "我们的团队走遍大街小巷寻找好故事，期待与您一同见证这座城市的点滴变化。"
    others = [text + footer for text in unrelated(8)[1::2]]
    assert judge([MATCH_ZH], MATCH_ZH + footer).keep
    assert not judge([MATCH_ZH, *others], MATCH_ZH + footer).keep


def test_a_footer_that_recurs_in_the_store_is_no_evidence_of_copying():
    others = [text + ABOUT * 2 for text in unrelated(8)[::2]]
    old, new = "Freight rates stay frozen through winter.", "Pets may travel free on island routes."
    assert judge([*others, old + ABOUT * 2], new + ABOUT * 2).keep


def test_a_long_article_does_not_swallow_a_short_text_that_uses_its_words():
    clauses = [
        "储能电站",
        "白鹭镇",
        "居民",
        "电池",
        "工人",
        "消防演练",
        "学校",
        "停电",
        "志愿者",
        "应急预案",
        "社区",
    ]
    filler = unrelated(2 * len(clauses), sentences=60)[1::2]
    long = "\n".join(f"{text}这里再次说到了{words}。" for text, words in zip(filler, clauses, strict=True))
    brief = "白鹭镇储能电站举行消防演练，工人、学校和社区志愿者参加，检验电池起火和停电时疏散居民的应急预案。"
    assert judge(long, brief).keep


def test_a_copy_that_adds_a_must_keep_word_is_news():
    copy = PLANT_ZH + "\n电池由星澜科技供应"
    assert not judge(PLANT_ZH, copy).keep
    assert judge(PLANT_ZH, copy, must_keep_words=["星澜科技"]).keep
    assert not judge(PLANT_ZH, copy, must_keep_words=["青禾能源"]).keep
