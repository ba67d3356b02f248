import json
import pickle
import random

import pytest

from scrapy_sieve.extraction import MAX_PAGE_LENGTH, extract
from tests.extraction.pages import (
    BLURB,
    BODY,
    PARAGRAPHS,
    TEXT,
    TITLE,
    URL,
    ZH_BLURB,
    ZH_BODY,
    ZH_TEXT,
    links,
    page,
    zh_page,
)


def test_title_date_and_text_are_found():
    found = extract(page(f"<div>March 5, 2024</div><div>{BODY}</div>{links(8)}"), URL)
    assert found[:4] == (TITLE, "2024-03-05", TEXT, None)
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
    tags += ["<article>", "</article>", "<div>", "</div>", "<h3>Comments</h3>", "<img>", "<figure>", "<time>"]
    tags += ["<script>", "</script>", '{"body":', "<div style='display:none'>", "2024-03-05 09:20", "More"]
    parts = [*tags, "&#0;", "&#xD800;", "\ud800", "\x01", BLURB, TITLE]
    choose = random.Random(0)
    for _ in range(1000):
        found = extract("".join(choose.choices(parts, k=12)), URL)
        assert (found.text is None) == (found.problem == "no_article")


@pytest.mark.parametrize(
    "beside",
    [
        f"<div><h3>网友评论</h3>{f'<p>{ZH_BLURB}</p>' * 6}</div>",
        f"<div><div>全部评论（6）</div>{f'<div><p>{ZH_BLURB}</p></div>' * 6}</div>",
        f"<h3>猜你喜欢</h3>{f'<p>{ZH_BLURB}</p>' * 3}",
        f"<div><div><b>24小时热榜</b></div><ul>{f'<li>{ZH_BLURB}</li>' * 6}</ul></div>",
        f"<div><h2>Most read</h2>{f'<p>{BLURB}</p>' * 6}</div>",
        f"<section><h2>Comments</h2>{f'<p>{BLURB}</p>' * 6}</section>",
        f"<div>{f'<div><div>海边人</div><p>{ZH_BLURB}</p><div>3小时前 回复</div></div>' * 6}</div>",
        "<p>特别声明：本篇由入驻作者上传，平台只提供存储服务，所述观点与本网无关，如有侵权请联系我们。</p>",
        "<div><p>免责声明：本文仅代表作者本人观点，不构成投资建议，据此操作，风险自担。</p></div>",
        "<div>共3页 第1页 <a href='?p=2'>2</a> <a href='?p=2'>下一页</a> 尾页</div>",
        "<p>Page 1 of 3 <a href='?p=2'>Next</a></p>",
        "<p>Advertisement</p>",
        "<div>本文共3页，当前第1/3页</div>",
        "<p>以上内容由用户自行发布，本平台仅提供信息存储服务。</p>",
    ],
)
@pytest.mark.parametrize("shape", ["<div>{}</div>{}", "<div>{}{}</div>"])
def test_what_follows_a_short_article_is_left_out(shape, beside):
    assert extract(zh_page(shape.format(ZH_BODY, beside)), URL).text == ZH_TEXT


@pytest.mark.parametrize(
    "html",
    [
        page(f"<div><div>发表评论</div>{BODY}{BODY}</div>"),
        page(f"<div>{BODY}<h3>Related stories</h3>{links(2)}{BODY}</div>"),
        page(f"<div>{BODY}<div class='read-more-text'>{BODY}</div></div>"),
        page(f"<div>{BODY}<a href='#'>Continue reading</a><div style='display:none'>{BODY}</div></div>"),
        page(f"<div>{BODY}<div id='moreText' style='display:none'>{BODY}</div></div>"),
        page(f"<article>{BODY}<div class='subscriber-only'>{BODY}</div></article>"),
        page(f"<article><div>{BODY}</div><div class='grid-sidebar'><div>{BODY}</div></div></article>"),
        page(f"<article>{BODY}<div class='sidebar'><p>{BLURB}</p></div>{BODY}</article>"),
        page(f"<div>{BODY}<embed src='film.swf'>{BODY}</div>"),
    ],
)
def test_article_goes_on_past_an_interruption(html):
    assert extract(html, URL).text == f"{TEXT}\n{TEXT}"


@pytest.mark.parametrize(
    "shape",
    [
        "<article><h1>{}</h1>{}</article>",
        "<div class='story'><h1>{}</h1><div>{}</div></div>",
        "<section><header><h1>{}</h1></header><div class='entry-content'>{}</div></section>",
    ],
)
@pytest.mark.parametrize("heading", ["h1", "h2"])
def test_story_loaded_below_does_not_replace_the_article(shape, heading):
    other = shape.replace("h1", heading).format(
        "Orwick lifeboat turns one hundred today", f"<p>{BLURB}</p>" * 12
    )
    found = extract(f"<title>{TITLE}</title><main>{shape.format(TITLE, BODY)}{other}</main>", URL)
    assert (found.title, found.text) == (TITLE, TEXT)


@pytest.mark.parametrize("heading", ["大家怎么说", "Popular this week", "白沙县的柑橘迎来丰收季节"])
def test_headed_box_apart_from_the_text_is_left_out(heading):
    other = f"<div><h2>{heading}</h2><div class='{'txt' if '柑橘' in heading else 'list'}'>{f'<p>{BLURB}</p>' * 9}</div></div>"
    assert extract(zh_page(f"<div class='txt'>{ZH_BODY}</div>{other}"), URL).text == ZH_TEXT


def test_sections_and_live_entries_of_one_article_are_whole():
    part = f"<h2>What the harbour officials said</h2>{BODY}"
    for tag in ("section", "article"):
        html = f"<article><h1>{TITLE}</h1>{BODY}{f'<{tag}>{part}</{tag}>' * 3}</article>"
        assert extract(html, URL).text.count(TEXT) == 4


def data(value):
    return f'<script type="application/json">{json.dumps(value)}</script>'


@pytest.mark.parametrize(
    "script",
    [
        data(
            {
                "props": {
                    "story": {"title": TITLE, "body": BODY},
                    "related": [{"title": "Other", "body": BLURB * 9}],
                }
            }
        ),
        data({"post": {"content": {"rendered": BODY}}, "comments": [{"text": BLURB * 9}]}),
        data(
            {
                "content": {
                    "headline": TITLE,
                    "blocks": [{"type": "paragraph", "text": text} for text in PARAGRAPHS],
                }
            }
        ),
        data(
            {
                "body": [
                    {"children": [{"_type": "span", "text": text[:9]}, {"_type": "span", "text": text[9:]}]}
                    for text in PARAGRAPHS
                ]
            }
        ),
        f"<script>window.__STATE__ = {json.dumps({'article': {'content': TEXT}})};</script>",
        f"<script>window.state = JSON.parse({json.dumps(json.dumps({'contentHtml': BODY}))})</script>",
        f"<script>var info = {{id: 3, content: '{BODY.replace('<', chr(92) + 'u003c')}'}};</script>",
        f"<textarea>{BODY.replace('<', '&lt;')}</textarea>",
        data({"story": {"detail": BODY}}),
        f"<script>self.__next_f.push([1,{json.dumps(BODY)}])</script>",
        f"<noscript>{BODY}</noscript>",
    ],
)
def test_article_that_a_script_draws_is_found(script):
    found = extract(f"<title>{TITLE}</title><body><div id='app'>Loading...</div>{script}", URL)
    assert (found.title, found.text) == (TITLE, TEXT)


def test_script_completes_a_shown_lead_but_never_replaces_a_flash():
    script = data({"body": BODY})
    assert extract(page(f"<article><p>{PARAGRAPHS[0]}</p></article>{script}"), URL).text == TEXT
    assert extract(page(f"<article><p>{BLURB}</p></article>{script}"), URL).text == BLURB


CAPTIONS = [f"Crews unload ship number {number} at the new pier" for number in range(3)]


@pytest.mark.parametrize(
    "shape",
    [
        "<figure><img src='a.jpg'><figcaption>{}</figcaption></figure>",
        "<div class='slide'><img src='a.jpg'><div class='caption'>{}</div></div>",
        "<div><img src='a.jpg' alt='{}'></div>",
    ],
)
@pytest.mark.parametrize("others", ["", links(30)])
def test_picture_story_yields_its_headline_and_captions(shape, others):
    found = extract(page(f"<div>{''.join(map(shape.format, CAPTIONS))}</div>{others}"), URL)
    assert (found.title, found.text) == (TITLE, "\n".join(CAPTIONS))


def test_picture_story_keeps_its_introduction():
    figures = "".join(
        f"<figure><img src='a.jpg'><figcaption>{text}</figcaption></figure>" for text in CAPTIONS
    )
    assert extract(page(f"<p>{BLURB}</p>{figures}"), URL).text == "\n".join([BLURB, *CAPTIONS])


def test_headline_over_a_bare_picture_is_the_story():
    assert extract(page("<img src='a.jpg'>" + links(30)), URL).text == TITLE


@pytest.mark.parametrize(
    "teaser",
    [
        f"<div><h3>Council votes on plan {{0}}</h3><p>{BLURB}</p><a href='/{{0}}'>Read more</a></div>",
        f"<div><h2><a href='/{{0}}'>Plan {{0}}</a></h2><div>March 5, 2024</div><p>{BLURB}</p><p>By Ann Lee, reporter</p></div>",
        f"<h2><a href='/{{0}}'>Council votes on plan {{0}}</a></h2><div>March 5, 2024</div><p>{BLURB}</p>",
        f"<li><p>{ZH_BLURB}</p><a href='/{{0}}'>青岚港第{{0}}号泊位开工建设</a><span>2024-03-05</span></li>",
        f"<div><h4>青岚港第{{0}}号泊位开工</h4><p>{ZH_BLURB}<a href='/{{0}}'>[详细]</a></p></div>",
        f"<div><img src='a.jpg' alt='The council chamber on day {{0}}'><h2><a href='/{{0}}'>Council votes on plan {{0}}</a></h2><p>{BLURB}</p></div>",
        f"<div><img src='a.jpg'><h3>Council votes on plan {{0}}</h3><p>{BLURB}</p><a href='/{{0}}'>More</a></div>",
        f"<p>{ZH_BLURB}…</p><a href='/{{0}}'>阅读全文</a>",
    ],
)
@pytest.mark.parametrize("title", ["World", "All the latest news from the coast"])
def test_list_of_teasers_has_no_article(teaser, title):
    assert extract(page(links(8, teaser), title=title), URL).problem == "no_article"


@pytest.mark.parametrize(
    "notice",
    [
        *(
            "该内容已被发布者删除",
            "很抱歉，您访问的页面不存在或已被删除，请返回首页。",
            "此内容因违规无法查看",
            "抱歉，文章已下线。",
        ),
        *("This article has been deleted.", "Sorry, the page you are looking for could not be found."),
        *("This story is no longer available. Try our home page.", "Please enable JavaScript to continue."),
    ],
)
def test_deletion_notice_is_no_article(notice):
    assert extract(page(f"<article><p>{notice}</p></article>"), URL).problem == "no_article"


@pytest.mark.parametrize(
    "flash",
    [
        "平台回应称，该文章已被删除，作者账号被封禁。",
        "The minister said that the post has been deleted.",
        "The post was deleted an hour later, the minister's office said.",
    ],
)
def test_news_of_a_deletion_is_an_article(flash):
    assert extract(page(f"<article><p>{flash}</p></article>"), URL).text == flash


def test_hidden_article_wins_over_distant_prose_but_not_over_a_flash():
    hidden = f"<div style='display:none'>{BODY}{BODY}</div>"
    far = f"<div>March 5, 2024 9:20</div>{hidden}{links(12)}<div><p>{BLURB}</p></div>"
    assert extract(page(far), URL).text == f"{TEXT}\n{TEXT}"
    assert extract(page(f"<article><p>{BLURB}</p></article>{hidden}"), URL).text == BLURB


def test_sections_in_frames_like_the_first_are_kept_if_they_keep_to_the_subject():
    first = f"<div class='story-part'><h1>{TITLE}</h1>{BODY}</div>"
    second = f"<div class='story-part'><h2>What the harbour officials said</h2>{BODY}</div>"
    assert extract(f"<div>{first}{second}</div>", URL).text.count(TEXT) == 2


def test_body_under_a_standfirst_may_open_with_any_subheading():
    html = page(f"<div><p>{BLURB}</p></div><div><h2>More ships, more jobs</h2>{BODY}{BODY}</div>")
    assert extract(html, URL).text.count(TEXT) == 2


def test_round_up_keeps_sections_on_other_subjects():
    section = "<div class='part'><h2>{}</h2><div class='txt'>{}</div></div>"
    parts = section.format("Ships arrive at the pier", BODY) + section.format(
        "Councillors hold their meeting", f"<p>{BLURB}</p>" * 3
    )
    assert extract(page(f"<div>{parts}</div>"), URL).text.count(BLURB) == 3
