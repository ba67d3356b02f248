"""What a response tells the sieve about its items, and what of that reaches them."""

import time
from datetime import datetime
from email.utils import formatdate

import pytest
from scrapy import Request
from scrapy.extensions.httpcache import FilesystemCacheStorage
from scrapy.http import HtmlResponse
from scrapy.utils.defer import deferred_f_from_coro_f as in_reactor

from benchmarks.loopback import Redirect, page
from scrapy_sieve._crawl.origin import _canonical_link


@pytest.mark.parametrize(
    ("head", "link"),
    [
        ('<link rel="canonical" href="/a?x=1&amp;y=2">', "http://news.example/a?x=1&y=2"),
        ("<LINK HREF=' //news.example/a' data-href='/no'\nREL='canonical'/>", "http://news.example/a"),
        ('<link rel=icon href="/no"><link rel=canonical href=/新闻>', "http://news.example/新闻"),
        ('<link rel="canonical" href="http://[broken">', None),
        ('<link rel="canonical">', None),
        ('</head><body><link rel="canonical" href="/from-a-comment">', None),
    ],
)
def test_canonical_link_is_read_from_the_head(head, link):
    assert _canonical_link(HtmlResponse("http://news.example/m/a", body=head, encoding="gb18030")) == link


def test_canonical_link_is_read_from_a_header():
    headers = {"Link": '</style>; rel=preload, </a>; rel="canonical"'}
    assert _canonical_link(HtmlResponse("http://news.example/b", headers=headers)) == "http://news.example/a"


def with_canonical(html, link):
    return html.replace("<body>", f'<head><link rel="canonical" href="{link}"></head><body>')


def with_url(response):
    yield {"url": response.url, "text": response.css("p::text").get()}


@in_reactor
async def test_page_is_known_by_its_canonical_link_and_its_item_keeps_its_url(crawl, site, story):
    site.pages.update({"/ferry": page(story(1)), "/print/7": with_canonical(page(story(1)), "/ferry")})
    await crawl(with_url, start=[Request(site.url + "/ferry")])
    run = await crawl(with_url, start=[Request(site.url + "/print/7")])
    assert run.items == [{"url": site.url + "/print/7", "text": story(1)}]
    assert run.stats["sieve/kept/seen"] == 1


@in_reactor
async def test_page_is_known_through_a_redirect_that_changes(crawl, site, story):
    for session, reason in (("/s1/ferry", "new"), ("/s2/ferry", "seen")):
        site.pages.update({"/ferry": Redirect(session), session: page(story(1))})
        run = await crawl(with_url, start=[Request(site.url + "/ferry")])
        assert (run.items[0]["url"], run.verdicts[0].reason) == (site.url + session, reason)


@in_reactor
async def test_articles_whose_canonical_links_all_point_home_stay_apart(crawl, site, story):
    site.pages.update({f"/{number}": with_canonical(page(story(number)), "/") for number in range(5)})
    assert (await crawl(with_url)).stats["sieve/kept/new"] == 5


def credited(text):
    facts = '{"@type": "NewsArticle", "datePublished": "2024-05-14T08:30:00+08:00", "author": {"name": "Lin Yue"}}'
    head = f'<head><script type="application/ld+json">{facts}</script></head>'
    return page(text).replace("<body>", head + "<body>")


@in_reactor
async def test_time_and_author_reach_the_verdict_but_only_the_fields_that_are_named(crawl, site, story):
    site.pages["/a"] = credited(story(1))
    run = await crawl(lambda response: [{}], SIEVE_EXTRACT=True)
    assert (run.verdicts[0].published, run.verdicts[0].author) == ("2024-05-14T08:30:00+08:00", "Lin Yue")
    assert run.items[0].keys() == {"url", "title", "date", "text"} and run.items[0]["date"] == "2024-05-14"
    named = {"SIEVE_TIME_FIELD": "at", "SIEVE_AUTHOR_FIELD": "by"}
    (item,) = (await crawl(lambda response: [{"by": "Mine"}], SIEVE_EXTRACT=True, **named)).items
    assert (item["at"], item["by"]) == ("2024-05-14T08:30:00+08:00", "Mine")


@in_reactor
async def test_picture_story_is_kept_but_a_page_without_an_article_is_too_short(crawl, site):
    site.pages["/empty"] = "<html><body></body></html>"
    story = {"title": "Night falls on the old harbour of Vela", "text": ""}
    assert (await crawl(lambda response: [dict(story)], name="pictures")).items == [story]
    (verdict,) = (await crawl(lambda response: [dict(story)], SIEVE_EXTRACT=True)).verdicts
    assert (verdict.reason, verdict.title) == ("too_short", story["title"])


class CacheWithoutTimes(FilesystemCacheStorage):
    def retrieve_response(self, spider, request):
        response = super().retrieve_response(spider, request)
        request.meta.pop("cache_timestamp", None)
        return response


@pytest.mark.parametrize("storage", [FilesystemCacheStorage, CacheWithoutTimes])
@in_reactor
async def test_relative_time_counts_from_the_download_even_of_a_cached_page(
    crawl, site, story, monkeypatch, tmp_path, storage
):
    async def hours_ago(name, **settings):
        run = await crawl(lambda response: [{"text": story(1), "date": "3小时前"}], name=name, **settings)
        return round((time.time() - datetime.fromisoformat(run.verdicts[0].published).timestamp()) / 3600)

    site.publish("page")
    cache = {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": str(tmp_path), "HTTPCACHE_STORAGE": storage}
    with monkeypatch.context() as past:
        then = time.time() - 48 * 3600
        past.setattr("scrapy.extensions.httpcache.time", lambda: then)
        past.setattr("scrapy.downloadermiddlewares.httpcache.formatdate", lambda **_: formatdate(then))
        assert await hours_ago("news", SIEVE_NAMESPACE="first", **cache) == 3
    assert await hours_ago("news", **cache) == 51
