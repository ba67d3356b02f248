"""SIEVE_SKIP_KNOWN saves downloads, and never at the cost of an article."""

import pytest
from scrapy import Request, signals
from scrapy.exceptions import DropItem
from scrapy.utils.defer import deferred_f_from_coro_f as in_reactor

from benchmarks.loopback import Redirect, page
from scrapy_sieve import Config, Sieve


def links(*paths):
    return [(path, "More") for path in paths]


def read_everything(response):
    """Each paragraph is an article, and every link is followed."""
    for text in response.css("p::text").getall():
        yield {"text": text}
    yield from response.follow_all(css="a")


@pytest.fixture
def visit(crawl, site):
    """Crawls from the front page. The result has `fetched`, the other paths that were downloaded."""

    async def run(parse=read_everything, start="/", **settings):
        fetched = set()

        def note(request):
            fetched.add(request.url.removeprefix(site.url))

        result = await crawl(
            parse,
            start=[Request(site.url + start)],
            connect=[(note, signals.response_downloaded)],
            **{"SIEVE_SKIP_KNOWN": True, **settings},
        )
        result.fetched = fetched - {"/"}
        return result

    return run


@pytest.fixture
def publish(site, story):
    """Puts up the numbered articles, and a page that links to them and to `more`."""

    def put(*numbers, at="/", text="", more=()):
        site.pages.update({f"/{number}": page(story(number)) for number in numbers})
        site.pages[at] = page(text, links(*(f"/{number}" for number in numbers), *more))

    return put


@pytest.mark.parametrize("first_run", [{}, {"SIEVE_SKIP_KNOWN": False}])
@in_reactor
async def test_delivered_pages_and_their_copies_are_skipped(visit, site, story, publish, store, first_run):
    site.pages.update({"/copy": page(story(1)), "/short": page("Hi.")})
    publish(1, 2, at="/section", more=["/copy", "/short"])
    publish(1, more=["/section"])
    assert "sieve/skipped" not in (await visit(SIEVE_STORE=store, **first_run)).stats
    publish(1, 2, 3, at="/section", more=["/copy", "/short"])
    run = await visit(SIEVE_STORE=store)
    assert (run.fetched, run.texts) == ({"/section", "/3", "/short"}, [story(3)])
    assert run.stats["sieve/skipped"] == 3


@in_reactor
async def test_nothing_is_skipped_by_default_nor_a_start_request(visit, publish):
    publish(1)
    await visit()
    assert (await visit(SIEVE_SKIP_KNOWN=False)).fetched == (await visit(start="/1")).fetched == {"/1"}


@pytest.mark.parametrize("change", [{"meta": {"sieve_skip_known": False}}, {"body": b"", "method": "POST"}])
@in_reactor
async def test_request_that_opts_out_or_posts_is_made(visit, publish, change):
    def parse(response):
        for output in read_everything(response):
            is_first = isinstance(output, Request) and output.url.endswith("/1")
            yield output.replace(**change) if is_first else output

    publish(1, 2)
    await visit()
    assert (await visit(parse)).fetched == {"/1"}


@pytest.mark.parametrize("first_run", [{}, {"SIEVE_SKIP_KNOWN": False}])
@pytest.mark.parametrize("order", [list, lambda outputs: list(outputs)[::-1]])
@in_reactor
async def test_section_page_with_a_text_of_its_own_is_still_fetched(visit, story, publish, first_run, order):
    def parse(response):
        return order(read_everything(response))

    publish(more=["/section"])
    publish(1, at="/section", text=story("blurb"))
    await visit(parse, **first_run)
    assert (await visit(parse)).fetched == {"/section"}
    publish(1, 2, at="/section", text=story("blurb"))
    assert (await visit(parse, SIEVE_DROP_SEEN=True)).texts == [story(2)]


@in_reactor
async def test_section_page_is_known_by_the_addresses_under_it(visit, site, story, publish):
    site.pages.update({"/sport": page(story("blurb"), links("/sport/1")), "/sport/1": page(story(1))})
    publish(more=["/sport/1", "/sport"])
    await visit()
    assert (await visit()).fetched == {"/sport"}


@in_reactor
async def test_section_page_whose_articles_are_all_on_the_front_page_is_still_fetched(visit, story, publish):
    publish(1, 2, more=["/sport"])
    publish(1, 2, at="/sport", text=story("blurb"))
    await visit()
    publish(1, 2, 3, at="/sport", text=story("blurb"))
    assert (await visit(SIEVE_DROP_SEEN=True)).texts == [story(3)]


@in_reactor
async def test_article_whose_links_add_nothing_to_the_crawl_is_skipped(visit, site, story, publish):
    publish(1, 2, 3)
    site.pages["/1"] = page(story(1), links("/", "/2", "#comments"))
    site.pages["/3"] = page(story(3), links("/4"))
    site.pages["/4"] = page(story(4), links("/1"))
    await visit()
    assert (await visit()).fetched == {"/3"}


@in_reactor
async def test_page_of_several_flashes_is_still_fetched(visit, site, story, publish):
    publish(more=["/flashes"])
    site.pages["/flashes"] = page(f"{story(1)}\n{story(2)}")
    await visit()
    site.pages["/flashes"] = page(f"{story(3)}\n{story(1)}")
    assert (await visit(SIEVE_DROP_SEEN=True)).texts == [story(3)]


@in_reactor
async def test_teaser_in_a_list_does_not_stand_for_its_page(visit, site, story, publish):
    def teasers(response):
        return [{"url": f"{site.url}/{number}", "text": story(number, sentences=1)} for number in (1, 2)]

    publish(1, 2)
    await visit(teasers)
    assert (await visit()).texts == sorted([story(1), story(2)])


@in_reactor
async def test_article_that_is_put_together_from_two_pages_is_skipped(visit, site, story, publish):
    def parse(response):
        if response.url.endswith("/1"):
            return [response.follow("/rest", lambda _: [{"url": f"{site.url}/1", "text": story(1)}])]
        return read_everything(response)

    publish(1)
    site.pages["/rest"] = page()
    assert (await visit(parse)).texts == [story(1)]
    assert not (await visit(parse)).fetched


@in_reactor
async def test_redirect_is_requested_but_not_followed_to_a_known_page(visit, site, story, publish):
    failures = []

    def parse(response):
        for output in read_everything(response):
            yield output.replace(errback=failures.append) if isinstance(output, Request) else output

    publish(more=["/latest"])
    site.pages.update({"/latest": Redirect("/1"), "/1": page(story(1)), "/2": page(story(2))})
    await visit(parse)
    run = await visit(parse)
    assert (run.fetched, run.stats["sieve/skipped"], failures) == ({"/latest"}, 1, [])
    site.pages["/latest"] = Redirect("/2")
    assert (await visit(parse)).texts == [story(2)]


@in_reactor
async def test_page_that_is_named_by_a_canonical_link_is_still_fetched(visit, site, story, publish):
    publish(more=["/section"])
    publish(1, at="/section")
    site.pages["/1"] = site.pages["/1"].replace("<body>", '<link rel="canonical" href="/section"><body>')
    await visit()
    assert (await visit()).fetched == {"/section"}


@in_reactor
async def test_undelivered_restored_and_half_read_pages_are_fetched_again(visit, site, story, publish):
    class Refusing:
        def process_item(self, item):
            if item["text"] == story(2):
                raise DropItem
            return item

    def parse(response):
        yield from read_everything(response)
        if response.url.endswith("/3"):
            raise KeyError

    publish(1)
    await visit(SIEVE_STORE="store")
    site.pages["/copy"] = page(story(1))
    publish(1, 2, 3, more=["/copy"])
    await visit(parse, SIEVE_STORE="store", ITEM_PIPELINES={Refusing: 300})
    with Sieve(Config(store="store", namespace="news")) as sieve:
        sieve.restore(f"{site.url}/copy")
    assert (await visit(SIEVE_STORE="store")).fetched == {"/2", "/3", "/copy"}


@in_reactor
async def test_page_is_fetched_for_a_client_that_has_not_had_it(visit, site, story, publish):
    publish(1)
    site.pages["/1"] = page(f"Northline and Eastbank rose. {story(1)}")
    for name in ("Northline", "Eastbank"):
        run = await visit(name=name, SIEVE_NAMESPACE="desk", SIEVE_TOPICS={name: {"names": [name]}})
        assert len(run.items) == 1


@in_reactor
async def test_fault_in_the_store_skips_nothing(visit, publish, start_redis):
    server = start_redis()

    def parse(response):
        server.stop()
        return read_everything(response)

    publish(1, 2)
    await visit(SIEVE_STORE=server.url)
    run = await visit(parse, SIEVE_STORE=server.url)
    assert run.fetched == {"/1", "/2"} and "sieve/skipped" not in run.stats


@in_reactor
async def test_skipping_works_beside_extraction_and_focus(visit, publish, story):
    def parse(response):
        return [{}, *response.follow_all(css="a")]

    topics = {"any": {"names": [story(1).split()[0]]}}
    publish(1)
    for fetched in ({"/1"}, set()):
        assert (
            await visit(parse, SIEVE_EXTRACT=True, SIEVE_FOCUS=True, SIEVE_TOPICS=topics)
        ).fetched == fetched
