import json
import pickle
import random

import pytest

from scrapy_sieve.extraction import MAX_PAGE_LENGTH, extract

URL = "http://news.test/story"
TITLE = "Port Alder opens its new pier"
PARAGRAPHS = [
    "The new pier at Port Alder opened on Tuesday, two years after work began on the eastern shore.",
    "Harbour officials expect traffic to grow by a fifth, and say that a rail link will follow in spring.",
    "Fishing crews, who fought the plan at first, have been promised berths of their own.",
]
BODY = "".join(f"<p>{paragraph}</p>" for paragraph in PARAGRAPHS)
TEXT = "\n".join(PARAGRAPHS)
BLURB = "Officials gave their reasons at a meeting, and residents had much to say about them."


def links(count, shape="<li><a href='/{0}'>Council votes on plan number {0}</a> 2024-03-01</li>"):
    return "<div>" + "".join(shape.format(number) for number in range(count)) + "</div>"


def page(content, head="", title=TITLE):
    return (
        f"<html><head><title>{title} - Seawire</title>{head}</head><body>"
        "<nav><a href='/'>Home</a> <a href='/w'>World</a></nav>"
        f"<h1>{title}</h1>{content}<div>Copyright 2024 Seawire, all rights reserved.</div></body></html>"
    )


def test_title_date_and_text_are_found():
    found = extract(page(f"<div>March 5, 2024</div><div>{BODY}</div>{links(8)}"), URL)
    assert found == (TITLE, "2024-03-05", TEXT, None)
    assert pickle.loads(pickle.dumps(found)) == found


def test_chinese_page_is_read_whatever_charset_it_declares():
    html = (
        '<?xml version="1.0" encoding="gbk"?><meta charset="gbk"><title>青岚港新码头正式启用_海风网</title>'
        "<div>青岚港新码头正式启用</div><div>2024年3月5日 09:30</div>"
        "<div><div>新码头今天启用，<b>首艘</b>货轮靠岸。<br>二期工程明年开工，投资三亿元，工期两年，建成后可停靠十万吨级货轮。</div></div>"
    )
    found = extract(html, URL)
    assert found[:2] == ("青岚港新码头正式启用", "2024-03-05")
    assert found.text.startswith("新码头今天启用，首艘货轮靠岸。\n二期")


@pytest.mark.parametrize(
    ("head", "url", "date"),
    [
        ('<meta property="article:published_time" content="2024-03-05T08:00:00Z">', URL, "2024-03-05"),
        (
            '<script type="application/ld+json">{"@graph": [{"datePublished": "2024-03-05"}]}</script>',
            URL,
            "2024-03-05",
        ),
        ("", "http://news.test/2024/03/05/pier", "2024-03-05"),
        ('<meta name="date" content="03/05/2024">', URL, None),
        (
            '<meta name="date" content="2024-13-45"><script type="application/ld+json">[3, {</script>',
            URL,
            None,
        ),
    ],
)
def test_date_is_read_from_metadata_or_url_and_never_guessed(head, url, date):
    assert extract(page(f"<div>{BODY}</div>", head), url).date == date


def test_comments_scripts_and_share_bars_are_left_out():
    comments = f"<div id='comments'>{f'<div><p>{BLURB}</p></div>' * 40}</div>"
    extras = "<script>var a = 'No, not this.';</script><div class='shareBar'>Share it, please.</div>"
    assert extract(page(f"<div>{BODY}{extras}</div>{comments}"), URL).text == TEXT


def test_subheadings_lists_and_table_rows_are_kept():
    extras = "<h2>Berths</h2><ul><li>East</li></ul><table><tr><td>Depth</td><td>14.5</td></tr></table>"
    assert extract(page(f"<div>{BODY}{extras}</div>"), URL).text == f"{TEXT}\nBerths\nEast\nDepth\t14.5"


def test_article_split_over_boxes_is_whole():
    parts = f"<div><div>{BODY}</div></div><div class='ad'>Buy boats, now.</div><div><div>{BODY}</div></div>"
    assert extract(page(f"<div>{parts}</div>"), URL).text == f"{TEXT}\n{TEXT}"


@pytest.mark.parametrize("flash", ["The central bank cut its rate.", "央行宣布下调存款准备金率0.5个百分点"])
@pytest.mark.parametrize(
    "wrapper", ["<article><p>{}</p></article>", "<div>2024-03-05</div><div><p>{}</p></div>"]
)
@pytest.mark.parametrize(
    "others", ["", links(30), links(5, f"<h3><a href='/{{0}}'>Plan {{0}}</a></h3><p>{BLURB}</p>")]
)
def test_news_flash_is_not_lost(flash, wrapper, others):
    assert extract(page(wrapper.format(flash) + others), URL).text == flash


@pytest.mark.parametrize(
    "content",
    [
        "",
        links(3),
        links(40),
        "<p>All the news from the coast, every day.</p>" + links(12),
        links(
            12, f"<article><h2><a href='/{{0}}'>Council votes on plan {{0}}</a></h2><p>{BLURB}</p></article>"
        ),
        links(12, f"<h2><a href='/{{0}}'>Council votes on plan {{0}}</a></h2><p>{BLURB}</p>"),
        links(12, f"<a href='/{{0}}'><h2>Council votes on plan {{0}}</h2><p>{BLURB}</p></a>"),
        links(12, f"<li><a href='/{{0}}'>Council votes on plan {{0}}</a> {BLURB}</li>"),
    ],
)
def test_index_page_has_no_article(content):
    found = extract(page(content, title="World"), URL)
    assert (found.text, found.problem) == (None, "no_article")


def test_list_article_with_linked_subheadings_is_whole():
    entries = links(6, f"<h2><a href='/{{0}}'>The best harbour, number {{0}}</a></h2><p>{BLURB}</p>")
    text = extract(page(f"<article>{BODY}{entries}</article>"), URL).text
    assert text.count(BLURB) == text.count("The best harbour") == 6


@pytest.mark.parametrize(
    "html",
    [
        page(f"<div style='display: none'>{BODY}</div>"),
        page("", f'<script type="application/ld+json">{json.dumps({"articleBody": TEXT})}</script>'),
        page(f"</body></html><div>{BODY}</div>"),
        page(f"<div class='sidebar-layout'>{BODY}</div>"),
        page("<div>" * 10_000 + BODY + "</div>" * 10_000),
        page("<b>" * 10_000 + BODY),
        page(f"<div {' '.join(f'a{n}=1' for n in range(5000))}>\0\ud800{BODY}</div>"),
    ],
    ids=["hidden", "json-ld", "early-end", "misnamed", "deep", "deep-inline", "hostile"],
)
def test_article_is_found_on_an_odd_page(html):
    assert extract(html, URL).text.startswith(TEXT)


@pytest.mark.parametrize("html", ["", " ", "\0", "<", "<!-- -->", "<html></html>"])
def test_empty_page_has_no_article(html):
    assert extract(html, URL).problem == "no_article"


def test_huge_page_is_refused():
    assert extract("a" * (MAX_PAGE_LENGTH + 1), URL).problem == "too_large"
    assert extract("<p>" * 300_000, URL).problem == "too_large"


def test_tag_soup_gives_a_text_or_a_problem():
    tags = ["<p>", "</p>", "<a href=/>", "</a>", "<h1>", "<td>", "<pre>", "<title>", "<o:p>", "<!--", "<br>"]
    parts = [*tags, "&#0;", "&#xD800;", "\ud800", "\x01", BLURB, TITLE]
    choose = random.Random(0)
    for _ in range(500):
        found = extract("".join(choose.choices(parts, k=12)), URL)
        assert (found.text is None) == (found.problem == "no_article")
