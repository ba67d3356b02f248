import pytest
from scrapy import Field, Item, Request
from scrapy.utils.defer import deferred_f_from_coro_f as in_reactor

from benchmarks.loopback import page
from scrapy_sieve import Sieve


def news_page(text):
    head = '<title>Headline</title><meta property="article:published_time" content="2024-05-14">'
    return f"<html><head>{head}</head><body><article><h1>Headline</h1><p>{text}</p></article></body></html>"


@pytest.mark.parametrize("workers", [0, 2])
@in_reactor
async def test_extraction_fills_what_the_spider_left_empty(crawl, site, story, workers):
    site.pages["/a"] = news_page(story(1))
    run = await crawl(lambda response: [{"title": "Mine"}], SIEVE_EXTRACT=True, SIEVE_WORKERS=workers)
    (item,) = run.items
    assert story(1) in item.pop("text")
    assert item == {"url": site.url + "/a", "title": "Mine", "date": "2024-05-14"}
    assert run.stats["sieve/extraction/ok"] == 1


class TextOnly(Item):
    text = Field()


class Section(Item):
    name = Field()


@in_reactor
async def test_extraction_respects_item_classes_and_the_request(crawl, site, story):
    site.pages.update({"/a": news_page(story(1)), "/b": news_page(story(2))})
    start = [Request(site.url + "/a", meta={"sieve_extract": True}), Request(site.url + "/b")]
    run = await crawl(lambda response: [TextOnly(), Section(), {"text": story(response.url)}], start=start)
    assert sorted(len(item) for item in run.items if isinstance(item, Item)) == [0, 0, 0, 1]
    assert {item["text"] for item in run.items if isinstance(item, dict)} == {story(r.url) for r in start}


@in_reactor
async def test_page_without_an_article_is_counted_and_its_item_passes(crawl, site):
    site.pages.update({"/pdf": b"%PDF-1.4\0\1\2", "/empty": "<html></html>", "/deep": "<div>" * 10_000})
    run = await crawl(lambda response: [{"id": 1}], SIEVE_EXTRACT=True)
    assert run.items == [{"id": 1}] * 3
    problems = {name: count for name, count in run.stats.items() if name.startswith("sieve/extraction/")}
    assert problems.pop("sieve/extraction/not_html") == 1
    assert sum(problems.values()) == 2 and "sieve/extraction/ok" not in problems


@pytest.fixture
def focused(crawl, site, monkeypatch):
    """Crawls from the front page, with texts rated by a word in them, and gives each path's priority."""

    def rate(self, texts):
        return [0.9 if "Comet" in text else 0.1 if "Cake" in text else 0.5 for text in texts]

    monkeypatch.setattr(Sieve, "rate", rate)

    async def run(fail=False, **settings):
        priorities = {}

        def parse(response):
            priorities[response.url.removeprefix(site.url)] = response.request.priority
            yield from response.follow_all(css="a")
            if text := response.css("p::text").get():
                yield {"text": text}
            if fail:
                raise RuntimeError("after the links")

        await crawl(
            parse, start=[Request(site.url + "/")], SIEVE_FOCUS=True, SIEVE_SEED_WORDS=["comet"], **settings
        )
        return priorities

    return run


@in_reactor
async def test_links_rank_by_their_page_and_their_anchor(focused, site):
    site.pages.update(
        {
            "/": page(links=[("/on#top", "Comet"), ("/off", "Cake"), ("/plain", "More")]),
            "/on": page("Comet seen over the hills at dawn.", [("/from-on", "Next")]),
            "/off": page("Cake wins a prize at the fair.", [("/from-off", "Next")]),
            **dict.fromkeys(["/plain", "/from-on", "/from-off"], page()),
        }
    )
    rank = await focused()
    assert rank["/on"] > rank["/plain"] == 0 > rank["/off"]
    assert rank["/from-on"] > 0 > rank["/from-off"]


def chain(site, *texts):
    for number, text in enumerate(texts):
        site.pages[f"/{number or ''}"] = page(text, [(f"/{number + 1}", "Next")])


@in_reactor
async def test_path_ends_after_so_many_off_topic_articles_in_a_row(focused, site):
    chain(site, "", "Cake.", "Comet.", "Cake.", "Cake.", "Comet.")
    assert list(await focused(SIEVE_MAX_OFF_TOPIC_PAGES=2)) == ["/", "/1", "/2", "/3", "/4"]


@in_reactor
async def test_index_pages_and_relevant_anchors_do_not_strand_the_crawl(focused, site):
    chain(site, "Cake.", "", "")
    site.pages["/3"] = page("Cake recipes for spring", [("/4", "Cake recipes for spring")])
    site.pages["/4"] = page("Cake.", [("/5", "Comet"), ("/6", "Next")])
    site.pages["/5"] = site.pages["/6"] = page()
    assert list(await focused(SIEVE_MAX_OFF_TOPIC_PAGES=1)) == ["/", "/1", "/2", "/3", "/4", "/5"]


@in_reactor
async def test_links_given_before_a_callback_fails_are_followed(focused, site):
    chain(site, "", "Comet.")
    assert list(await focused(fail=True)) == ["/", "/1"]


@in_reactor
async def test_links_in_json_that_is_served_as_html_are_followed(crawl, site, story):
    site.pages.update({"/list": '{"next": "/0"}', "/0": page(story(1))})

    def parse(response):
        if response.url.endswith("/list"):
            yield response.follow(response.json()["next"])
        else:
            yield {"text": response.css("p::text").get()}

    topics = {"any": {"names": [story(1).split()[0]]}}
    run = await crawl(parse, start=[Request(site.url + "/list")], SIEVE_FOCUS=True, SIEVE_TOPICS=topics)
    assert run.texts == [story(1)]
