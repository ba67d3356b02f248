import json

import pytest

from scrapy_sieve.extraction import extract
from tests.extraction.pages import BODY, TITLE, URL, ZH_BODY, ZH_TITLE, links, page, zh_page

TEXT = f"<div>{ZH_BODY}</div>"


def linked_data(value):
    return f'<script type="application/ld+json">{json.dumps(value)}</script>'


@pytest.mark.parametrize(
    "html",
    [
        zh_page(TEXT, '<meta property="article:published_time" content="2024-03-05T08:00:00Z">'),
        zh_page(TEXT, linked_data({"@graph": [{"datePublished": "2024-03-05"}]})),
        zh_page(f"<div>信息发布时间：2024-03-05</div>{TEXT}", '<meta name="pubdate" content="2025-01-01">'),
        zh_page(f"<div>更新时间：2024-04-01</div><div>发布时间：2024-03-05</div>{TEXT}"),
        zh_page(f"<div>2024年3月5日</div>{TEXT}", top="<div>2026年1月9日 星期五</div>"),
        zh_page(TEXT, top="<div>2024-03-05</div>"),
        zh_page(f"<time datetime='2024-03-05'>3小时前</time>{TEXT}"),
        zh_page(f"<abbr class='published' title='2024-03-05'>3小时前</abbr>{TEXT}"),
        zh_page(f"<p>2024年4月1日 9:00</p>{TEXT}<div>发布时间：2024-03-05</div>"),
        zh_page(f"<p>2024年3月5日 9:00</p>{TEXT}<div>发表于 2024-04-01</div>"),
        zh_page(f"{TEXT}<script>var news = {{releaseTime: '2024年3月5日'}}</script>"),
        zh_page(f"<div>05.03.2024</div>{TEXT}"),
        zh_page(f"<div>5. März 2024</div>{TEXT}"),
        zh_page(f"<div>03-05 09:20</div>{TEXT}<script>log('2026-01-09', '2024-03-05')</script>"),
        zh_page(f"<div>05/03/2024</div>{TEXT}<script>log('2024-03-05')</script>"),
        zh_page(f"{TEXT}<script>var ct = '1709569800';</script>"),
        zh_page(f'{TEXT}<script>load({{"publishedAt": "2024-03-05 09:20"}})</script>'),
        zh_page(f"{TEXT}<div>Posted on March 5, 2024</div>{links(5)}"),
        zh_page(f"<div>{ZH_BODY}<p>青岚港务局</p><p>二〇二四年三月五日</p></div>"),
        zh_page(
            f"<div><p>时间：2024年4月1日 14:00</p><p>地点：一号楼</p>{ZH_BODY}</div><div>发布日期：2024-03-05</div>"
        ),
        zh_page(TEXT, top="<h2>Tuesday, March 5, 2024</h2>"),
        zh_page(f"{TEXT}{links(9)}<abbr itemprop='datePublished' title='2024-03-05T09:20:00Z'>9:20</abbr>"),
        zh_page(f"{TEXT}{links(9)}<span itemprop='datePublished'>March 5, 2024</span>"),
        zh_page(f"<div>By Ann Lee | Photo by Bo Li | March 5, 2024</div>{TEXT}"),
        page(f"<div><p>Date: April 1, 2024</p>{BODY}</div><div>Published 5 March 2024</div>"),
        zh_page(f"<div>Updated March 9, 2024 | Published March 5, 2024</div>{TEXT}"),
    ],
)
def test_day_of_publication_is_found(html):
    assert extract(html, URL).date == "2024-03-05"


@pytest.mark.parametrize(
    "html",
    [
        zh_page(TEXT, top="<div>今天是2026年1月9日</div>"),
        zh_page(TEXT, top="<div class='top-bar'>2026年1月9日</div>"),
        zh_page(TEXT, top="<div>Friday, January 9, 2026</div>"),
        zh_page(f"<div><p>报名时间：2024年4月1日</p>{ZH_BODY}</div>"),
        zh_page(f"<div><p>2024年4月1日至3日</p>{ZH_BODY}</div>"),
        zh_page(f"<div><p>When: April 1, 2024, 9:00 am</p>{BODY}</div>"),
        zh_page(f"<div><p>The pier was planned on April 1, 1999, and is open at last.</p>{BODY}</div>"),
        zh_page(TEXT, top="<div class='date'>今天是2024-04-21</div>"),
        page(f"<div>{BODY}</div>", title="Pier closes on April 21, 2024"),
        zh_page(f"<div class='date'>03/05/2024</div>{TEXT}"),
        zh_page(f"<div>昨天 10:20</div>{TEXT}", top="<div>2026年1月9日</div>"),
        zh_page(TEXT, top="<div>January 9, 2026</div><nav><a href='/'>Home</a></nav>"),
        zh_page(f"<div>Top 10 markets 2024</div>{TEXT}{links(5)}"),
        zh_page(f"<div>发布时间：1970-01-01 08:00</div>{TEXT}"),
        zh_page(f"<figure><img src='1.jpg'><figcaption><h5>23-09-2022</h5></figcaption></figure>{TEXT}"),
        zh_page(f"<div class='wp-caption'><time datetime='2024-03-04'>4 March 2024</time></div>{TEXT}"),
        zh_page(f"<div class='img_wrapper'><img src='1.jpg'><span>2022年9月23日 青岚港</span></div>{TEXT}"),
        zh_page(
            f"<blockquote><p>We open soon</p>Alder Port <a href='/1'>March 3, 2021</a></blockquote>{TEXT}"
        ),
        zh_page(f"<ul class='related'><li><a href='/1'>Old pier</a> <time>March 3, 2021</time></ul>{TEXT}"),
        zh_page(f"<p><img src='1.jpg'></p><p>资料图 2022年9月23日 张三 摄</p>{TEXT}"),
        zh_page(f"<p><img src='1.jpg'></p><p>The pier, September 23, 2022. REUTERS/Jo Ray</p>{TEXT}"),
        zh_page(TEXT, '<meta name="date" content="03/05/2024">'),
        zh_page(
            TEXT, '<meta name="date" content="2024-13-45"><script type="application/ld+json">[3, {</script>'
        ),
    ],
)
def test_other_days_on_the_page_are_not_taken_for_it(html):
    assert extract(html, URL).date is None
    assert extract(html, "http://news.test/2024/03/05/pier").date == "2024-03-05"


@pytest.mark.parametrize(
    ("path", "day"),
    [
        ("2024/03/10-things-to-see", None),
        ("202403/20th-anniversary.html", None),
        ("2024/03/12.html", None),
        ("2024/03/05", "2024-03-05"),
        ("2024-03/05/content_1.htm", "2024-03-05"),
        ("pier-opens-2024-03-05", "2024-03-05"),
        ("how-the-2011-03-11-quake-struck", None),
        ("2024/1001-nights", None),
        ("2024/WORLD/europe/03/05/pier/index.html", "2024-03-05"),
        ("2024/march/5/pier", "2024-03-05"),
    ],
)
def test_a_url_gives_a_day_only_where_it_has_a_whole_date(path, day):
    url = f"http://news.test/{path}"
    assert extract(zh_page(TEXT, f"<link rel='canonical' href='{url}'>"), url).date == day


def test_a_bare_date_long_before_that_of_the_url_is_not_the_articles():
    assert extract(zh_page(f"<p>2022-09-23</p>{TEXT}"), "http://news.test/2024/03/05/a").date == "2024-03-05"


def test_a_relative_time_counts_from_the_download():
    html = zh_page(f"<div>海风网 3小时前</div>{TEXT}")
    assert extract(html, URL).date is None
    found = extract(html, URL, 1715718600)
    assert (found.date, found.time) == ("2024-05-15", "2024-05-15T01:30:00+08:00")


@pytest.mark.parametrize(
    "credit",
    [
        "来源：海风网<a href='#talk'>参与讨论</a>",
        "来源：<a href='/'>海风网</a>我要评论",
        "<span>来源：海风网</span><span>手机看新闻</span>",
        "来源：<span style='color:red'>海风</span><span style='color:red'>网</span>",
    ],
)
def test_a_label_next_to_the_source_is_no_part_of_its_name(credit):
    assert extract(zh_page(f"<div>2024年3月5日 09:20 {credit}</div>{TEXT}"), URL).source == "海风网"


def test_url_gives_the_year_of_a_day_that_is_shown_without_one():
    assert (
        extract(zh_page(f"<div>3月5日 09:20</div>{TEXT}"), "http://news.test/2024/03/9.html").date
        == "2024-03-05"
    )


def test_time_of_an_event_stays_in_the_text_and_that_of_publication_goes():
    event = "时间：2024年4月1日 14:00"
    text = extract(
        zh_page(f"<div><p>2024-03-05 09:20 来源：海风网</p><p>{event}</p>{ZH_BODY}</div>"), URL
    ).text
    assert text.startswith(event)


def test_time_author_source_and_canonical_link_are_found():
    byline = "<div>2024-03-05 09:20 来源：青岚日报 作者：张三 责任编辑：李四</div>"
    head = "<link rel='canonical' href='/a/1'><meta name='pubdate' content='2024-03-05'>"
    found = extract(zh_page(byline + TEXT, head), URL)
    assert found[4:] == ("2024-03-05T09:20:00", "张三", "青岚日报", "http://news.test/a/1")


def test_credits_come_from_metadata_and_the_dateline():
    head = linked_data({"datePublished": "2024-03-05T09:20:00+01:00", "author": [{"name": "Ann Lee"}]})
    found = extract(page(f"<div>{BODY.replace('<p>', '<p>LEEDS (AP) - ', 1)}</div>", head), URL)
    assert found[4:] == ("2024-03-05T09:20:00+01:00", "Ann Lee", "AP", None)


def test_nothing_is_made_up():
    head = "<meta name='author' content='Seawire'><link rel='canonical' href='javascript:go()'>"
    assert (
        extract(
            page(f"<div>March 5, 2024</div><div>安装海风财经客户端接收资讯</div><div>{BODY}</div>", head), URL
        )[4:]
        == (None,) * 4
    )


@pytest.mark.parametrize(
    "top", ["<div>青岚港务集团</div>", "<h1>青岚港务集团</h1>", "<h1>青岚港务集团有限公司</h1>"]
)
@pytest.mark.parametrize(
    "shape", ["<h4>{}</h4>", "<div class='tit'>{}</div>", "<div><b>{}</b></div><div>2024-03-05</div>"]
)
def test_headline_is_found_where_the_window_title_names_the_site(top, shape):
    html = f"<title>新闻中心-青岚港务集团有限公司</title>{top}{links(3)}<div>{shape.format(ZH_TITLE)}{TEXT}</div>"
    assert extract(html, URL).title == ZH_TITLE


def test_subheading_or_standfirst_is_not_taken_for_the_headline():
    html = page(
        f"<h2>The new pier at Port Alder opened on Tuesday</h2><div>March 5, 2024</div><div>{BODY}</div>"
    )
    assert extract(html, URL).title == TITLE


def test_a_posts_date_above_the_article_and_a_source_before_a_link_are_found():
    credit = '<div>Source: Harwick Post<a href="#c">Comments</a></div>'
    day = "<div class=post-date>Friday, 3 November 2023</div>"
    found = extract(f"{day}<article><h1>{TITLE}</h1>{credit}{BODY}</article>", URL)
    assert (found.date, found.source) == ("2023-11-03", "Harwick Post")
