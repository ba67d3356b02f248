import pytest

from scrapy_sieve._text.bylines import without_further_reading
from scrapy_sieve.cleaning import Cleaner
from scrapy_sieve.config import Config

ZH = "青岚港新码头今天启用，首艘货轮靠岸。"
EN = "The new pier opened on Tuesday."


@pytest.mark.parametrize(
    ("text", "source", "author"),
    [
        (f"海风社青岚3月5日电（记者 张三、李小四）{ZH}", "海风社", "张三、李小四"),
        (f"青岚新闻网2024年3月5日讯（记者王五 通讯员 赵六）{ZH}", "青岚新闻网", "王五"),
        (f"（海風社記者葉小青台北28日電）{ZH}", "海風社", "葉小青"),
        (f"（海風社台北28日電）{ZH}", "海風社", None),
        (f"海风社青岚3月5日电 {ZH}\n来源：青岚日报 作者：张三 责任编辑：李四", "青岚日报", "张三"),
        (f"来源：海风网\n{ZH}", "海风网", None),
        (f"{ZH}（来源：海风网）", "海风网", None),
        (f"本报讯 {ZH}\n图片来源：海风图库\n责任编辑：李四", None, None),
        (f"据海风社报道，{ZH}", None, None),
        (
            f"LONDON, March 5 (Seawire) - {EN} (Reporting by Ann Lee and Bo Wu; Editing by Cy Orr)",
            "Seawire",
            "Ann Lee and Bo Wu",
        ),
        (f"By Ann Lee\nLEEDS (AP) — {EN}", "AP", "Ann Lee"),
        (f"{EN}\nSource: Port Alder Herald", "Port Alder Herald", None),
        (f"LONDON - {EN}\nImage source: Seawire", None, None),
    ],
)
def test_cut_credits_name_the_source_and_the_author(text, source, author):
    cleaned = Cleaner(Config()).clean(text)
    assert (cleaned.source, cleaned.author) == (source, author)


@pytest.mark.parametrize("counter", ["阅读量：1893", "浏览次数：12次", "Views: 1,312"])
def test_view_counter_at_either_end_is_cut(counter):
    assert Cleaner(Config()).clean(f"{counter}\n{ZH}\n{counter}").text == ZH


@pytest.mark.parametrize(
    ("article", "others"),
    [
        ("大桥昨天通车。", "\n延伸閱讀\n寒流南下 山區降雪\n機場捷運明起加開班次？"),
        ("大桥昨天通车。（編輯：王明）1100101", "延伸閱讀寒流南下機場捷運加班"),
        ("大桥昨天通车。", "【相关新闻】《寒潮南下》《地铁加班》"),
        ("The pier opened.", "\nRelated stories\nU.S. ferries resume\nMr. Lee steps down"),
        ("The pier opened.\nREAD MORE: Ferries resume\nIt cost 3 million.", " Read more: Fares rise"),
        ("The pier opened.\nREAD MORE: Ferries resume\nPolice later closed it.", ""),
        ("大桥昨天通车。多家媒体作了相关报道：桥长两千米", ""),
        ("The pier opened. Two faults were related: a crack and a leak", ""),
        ("相关阅读：寒潮南下", ""),
        ("大桥昨天通车。\n延伸阅读：寒潮南下\n交警表示，桥面已经封闭!", ""),
        ("The pier opened.\nRead more: Ferries resume\nPolice have closed it!", ""),
        ("The pier opened.\nRelated stories\nFerries resume\n“We have closed it!”", ""),
        ("The pier opened.\nRead more: Fares rise\nIt faces Rome.", " Read more: Ferries resume"),
        ("The pier opened.", "\nMost read\nGa. man wins\nFire Dept. gets a boat"),
        ("The pier opened.", "\nRecommended for you\nFares rise\nWe won!"),
        ("大桥昨天通车。教育局公布了推荐阅读书目共一百种", ""),
        ("The pier opened.\nRead more: Ferries resume\nUpdate: pier closed", ""),
        ("The pier opened.", "\nTop stories\n1. Fares rise\n2. Ferries resume"),
        ("大桥昨天通车。", "\n相关内容\n寒潮南下"),
        ("大桥昨天通车。", "\n看更多\n寒潮南下"),
    ],
)
def test_only_a_closing_list_of_other_articles_is_further_reading(article, others):
    assert without_further_reading(article + others) == article


@pytest.mark.parametrize(
    ("before", "article", "after"),
    [
        ("", EN[:-3], "… [+270 chars]"),
        ("", EN[:-1], "... Continue reading →"),
        ("", EN[:-1], " […]\nThe post Ga. pier opens. Is it safe? appeared first on Seawire.com."),
        ("", ZH, "\n新码头启用！货轮靠岸最先出现在海风网。"),
        ("", ZH, "\n這篇文章 新碼頭啟用。貨輪靠岸 最早出現於 海風日報。"),
        ("", f"{EN} The post by the mayor first appeared on Facebook.", ""),
        ("", f"{EN} Children should read more", ""),
        ("", f"{ZH}\n码头停工的传言最先出现在海风网。", ""),
        ("", f"{ZH}\n入侵港区的水母最先出现在东湾。", ""),
        ("Harwick (dpa) ", EN, ""),
        ("Harwick [UK], March 3 (ANI): ", EN, ""),
        ("Accra, Feb. 12, GNA - ", EN, ""),
    ],
)
def test_what_a_feed_or_a_wire_adds_is_cut(before, article, after):
    assert Cleaner(Config()).clean(before + article + after).text == article
