import asyncio
import gc
import json
import logging
import weakref
from datetime import date, datetime
from pathlib import Path

import pytest
from scrapy import Request, Selector
from scrapy.utils.defer import deferred_f_from_coro_f as in_reactor

from benchmarks.loopback import delivered, page
from scrapy_sieve import Reason, SettingError, SieveMiddleware, SievePipeline, StoreError
from scrapy_sieve.signals import article_judged
from tests.articles import FERRY_EN

REJECTS = Path(".scrapy/sieve-rejects/news.jsonl")


@in_reactor
async def test_one_copy_of_each_story_comes_out_and_a_second_run_gives_the_same(crawl, site, story):
    site.publish(*(story(number % 10) for number in range(30)))
    first, second = await crawl(SIEVE_WORKERS=1), await crawl()
    assert first.texts == second.texts == sorted(map(story, range(10)))
    assert first.stats["sieve/kept/new"] == second.stats["sieve/kept/seen"] == 10
    assert first.stats["sieve/dropped/repost"] == first.stats["sieve/dropped"] == 20
    assert {v.url for v in first.verdicts if v.keep} == {v.url for v in second.verdicts if v.keep}


@in_reactor
async def test_incremental_crawl_drops_what_was_delivered(crawl, site, story):
    site.publish(story(1))
    await crawl()
    site.publish(story(1), story(2))
    assert (await crawl(SIEVE_DROP_SEEN=True)).texts == [story(2)]


@in_reactor
async def test_spiders_share_a_history_only_through_a_namespace(crawl, story):
    def item(host):
        return [{"url": f"http://{host}.example/", "text": story(1)}]

    assert (await crawl(name="a", start=item("a"))).items
    assert (await crawl(name="b", start=item("b"))).items
    assert not (await crawl(name="c", start=item("c"), SIEVE_NAMESPACE="a")).items


@in_reactor
async def test_two_items_of_one_response_are_compared(crawl, site, story):
    site.publish("page")
    run = await crawl(
        lambda response: [{"text": story(1)}, {"text": story(2)}, {"text": story(1) + "\nShare this story"}]
    )
    assert run.texts == sorted([story(1), story(2)])
    assert {verdict.url for verdict in run.verdicts} == {site.url + "/0"}


class Rebuild:
    async def process_item(self, item):
        await asyncio.sleep(0.001)
        return dict(item)


@in_reactor
async def test_item_keeps_its_response_when_an_earlier_pipeline_replaces_it(crawl, site, story):
    site.publish(*map(story, range(20)))
    run = await crawl(ITEM_PIPELINES={Rebuild: 1})
    assert {v.url: v.text for v in run.verdicts} == {f"{site.url}/{n}": story(n) for n in range(20)}


@in_reactor
async def test_errback_item_does_not_borrow_the_url_of_the_page_that_led_to_it(crawl, site, story):
    site.publish("page")

    def parse(response):
        yield {"text": story(1)}
        yield Request("unknown://scheme/", errback=lambda failure: [{"text": story(2)}])

    run = await crawl(parse)
    assert {v.text: v.url for v in run.verdicts} == {story(1): site.url + "/0", story(2): None}


@in_reactor
async def test_drop_is_one_short_log_line_and_a_whole_reject(crawl, story, caplog):
    caplog.set_level(logging.DEBUG)
    copy = {"url": "http://b.example/\x1b[2J\nERROR", "text": story(1), "title": "Copy", "tags": {"x"}}
    await crawl(start=[{"url": "http://a.example/", "text": story(1)}, copy])
    (line,) = [message for message in caplog.messages if message.startswith("Dropped") and "b.exa" in message]
    assert line.startswith(r"Dropped repost <http://b.example/\x1b[2J ERROR> of <http://a.example/> (stage1")
    assert line.isprintable() and len(line) < 300
    reject = json.loads(REJECTS.read_text())
    assert reject["item"] == {**copy, "tags": ["x"]}
    assert (reject["reason"], reject["title"]) == ("repost", "Copy")


@pytest.mark.parametrize("settings", [{}, {"SIEVE_FOCUS": True, "SIEVE_SEED_WORDS": ["comet"]}])
@in_reactor
async def test_no_response_is_left_for_the_garbage_collector(crawl, site, story, settings):
    """Scrapy stops downloading while too many responses are alive."""
    site.publish(*(story(number % 5) for number in range(20)))
    responses = weakref.WeakSet()

    def parse(response):
        responses.add(response)
        yield {"text": response.body.decode()}

    gc.disable()
    try:
        run = await crawl(parse, **settings)
        assert run.stats["sieve/dropped"] == 15 and not responses
    finally:
        gc.enable()


@in_reactor
async def test_mark_only_annotates_and_drops_nothing(crawl, site, story):
    site.publish(story(1), story(1))
    run = await crawl(SIEVE_MARK_ONLY=True)
    marks = [item["sieve"] for item in run.items]
    assert sorted((mark["keep"], mark["reason"]) for mark in marks) == [(False, "repost"), (True, "new")]
    assert marks[0]["story"] == marks[1]["story"]
    assert run.stats["sieve/marked/repost"] == 1 and not REJECTS.exists()


@in_reactor
async def test_cleaned_text_replaces_the_text_or_goes_to_its_own_field(crawl, story):
    dirty = [story(1) + "\x07", story(2)]
    assert (await crawl(start=[{"text": dirty}])).items == [{"text": [story(1), story(2)]}]
    run = await crawl(
        name="other", start=[{"body": dirty}], SIEVE_TEXT_FIELD="body", SIEVE_CLEANED_FIELD="clean"
    )
    assert run.items == [{"body": dirty, "clean": [story(1), story(2)]}]


@in_reactor
async def test_items_without_the_field_pass_and_the_log_names_the_setting(crawl, caplog):
    run = await crawl(start=[{"body": "one"}, {"body": "one"}])
    assert run.items == [{"body": "one"}] * 2
    assert run.stats["sieve/no_text_field"] == 2
    assert "SIEVE_TEXT_FIELD" in caplog.text


@in_reactor
async def test_odd_values_neither_crash_nor_stall_a_crawl(crawl):
    not_text = [None, 7, b"bytes", {"a": 1}, Selector(text="<p>x</p>"), lambda: 0]
    texts = ["", "\ud800" * 50, "\0" * 50, "🙂" * 50, "字" * 10**6, "<b>" * 10**4 + "deep", "x" * (10**6 + 1)]
    run = await crawl(
        start=[{"text": value} for value in not_text + texts], SIEVE_WORKERS=1, SIEVE_MAX_LENGTH=10**6
    )
    assert run.stats["sieve/kept/not_text"] == len(not_text)
    assert run.stats["sieve/kept/too_long"] == 1
    assert len(run.verdicts) == len(not_text + texts)
    assert "sieve/worker_failures" not in run.stats and "log_count/ERROR" not in run.stats


@in_reactor
async def test_dry_run_judges_but_remembers_nothing(crawl, site, story):
    site.publish(story(1), story(1))
    assert len((await crawl(SIEVE_DRY_RUN=True)).items) == 1
    assert not REJECTS.exists()
    assert (await crawl()).stats["sieve/kept/new"] == 1


@in_reactor
async def test_failing_signal_handler_loses_no_item(crawl, site, story):
    def fail(verdict, item, spider):
        raise RuntimeError(spider.name)

    site.publish(story(1))
    assert (await crawl(connect=[(fail, article_judged)])).texts == [story(1)]


class OwnPipeline(SievePipeline):
    pass


@pytest.mark.parametrize(
    "settings",
    [
        {"ITEM_PIPELINES": {OwnPipeline: 500}},
        {"ITEM_PIPELINES": {"scrapy_sieve.SievePipeline": 500}},
        {"ADDONS": {"scrapy_sieve.Addon": None}, "ITEM_PIPELINES": {SievePipeline: 1}},
        {
            "ADDONS": {"scrapy_sieve.Addon": None},
            "ITEM_PIPELINES": {SievePipeline: 1},
            "SPIDER_MIDDLEWARES": {SieveMiddleware: 950},
        },
    ],
)
@in_reactor
async def test_components_listed_by_hand_or_subclassed_judge_each_item_once(crawl, site, story, settings):
    site.publish(story(1), story(1))
    run = await crawl(**settings)
    assert sorted(verdict.reason for verdict in run.verdicts) == [Reason.NEW, Reason.REPOST]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"SIEVE_MIN_LENGHT": 5}, "Did you mean SIEVE_MIN_LENGTH"),
        ({"SIEVE_CLAIM_WAIT": "long"}, "SIEVE_CLAIM_WAIT must be a number"),
        ({"SIEVE_FOCUS": True}, "SIEVE_SEED_WORDS"),
        ({"SIEVE_MAX_OFF_TOPIC_PAGES": 2}, "SIEVE_FOCUS"),
        ({"SIEVE_EXTRACT": True, "SPIDER_MIDDLEWARES": {SieveMiddleware: None}}, "SPIDER_MIDDLEWARES"),
        ({"SIEVE_SKIP_KNOWN": True, "SPIDER_MIDDLEWARES": {SieveMiddleware: None}}, "SPIDER_MIDDLEWARES"),
        ({"SIEVE_REJECTS_FILE": "."}, "SIEVE_REJECTS_FILE"),
        ({"SIEVE_USER_DICTS": ["missing.txt"], "SIEVE_WORKERS": 1}, "missing.txt"),
    ],
)
@in_reactor
async def test_bad_setting_stops_the_start(crawl, settings, message):
    with pytest.raises(SettingError, match=message):
        await crawl(**settings)


@in_reactor
async def test_corrupt_store_stops_the_start_and_is_left_alone(crawl):
    data = Path("store/data.mdb")
    data.parent.mkdir()
    data.write_bytes(b"not a store" * 1000)
    with pytest.raises(StoreError, match="store"):
        await crawl(SIEVE_STORE="store")
    assert data.read_bytes() == b"not a store" * 1000


@in_reactor
async def test_seen_articles_stay_out_of_the_rejects_file_and_the_info_log(crawl, site, story, caplog):
    caplog.set_level(logging.INFO)
    site.publish(story(1), story(1))
    await crawl(SIEVE_DROP_SEEN=True)
    assert (await crawl(SIEVE_DROP_SEEN=True)).stats["sieve/dropped/seen"] == 1
    assert [(line["reason"], line["spider"]) for line in delivered(REJECTS)] == [("repost", "news")] * 2
    assert "Dropped seen" not in caplog.text


@in_reactor
async def test_seen_drop_that_rests_on_a_guess_is_logged_and_saved(crawl, site, story, caplog):
    caplog.set_level(logging.INFO)
    site.pages.update(dict.fromkeys(["/a", "/a?t=2"], page(story(1))))
    await crawl(start=[Request(f"{site.url}/a")])
    await crawl(start=[Request(f"{site.url}/a?t=2")], SIEVE_DROP_SEEN=True)
    assert f"Dropped seen <{site.url}/a?t=2> as <{site.url}/a>" in caplog.text
    (reject,) = delivered(REJECTS)
    assert (reject["item"], reject["matched_text"]) == ({"text": story(1)}, story(1))


@in_reactor
async def test_each_client_of_a_shared_history_gets_its_story_once(crawl, site, story):
    part = f"TSMC opened a plant. TSMC said so. {story(1)}"
    site.publish(f"Intel cut its prices. Intel said so. {story(2)}\n{part}", part, part)

    async def deliveries(client, *numbers):
        start = [Request(f"{site.url}/{number}") for number in numbers]
        topics = {client: {"names": [client]}}
        return (await crawl(name=client, start=start, SIEVE_NAMESPACE="desk", SIEVE_TOPICS=topics)).texts

    assert len(await deliveries("Intel", 0)) == 1
    assert await deliveries("TSMC", 1, 2) == [part]


@in_reactor
async def test_off_topic_drops_are_saved_but_stay_out_of_the_info_log(crawl, site, story, caplog):
    caplog.set_level(logging.INFO)
    site.publish(story(1), story(2))
    await crawl(SIEVE_TOPICS={"ferries": {"names": ["Northline"]}})
    assert [line["reason"] for line in delivered(REJECTS)] == ["off_topic"] * 2
    assert "Dropped off_topic" not in caplog.text


@pytest.mark.parametrize("read", [lambda found: found.css(".gone::text").get(), lambda found: found.css("p")])
@in_reactor
async def test_broken_selector_is_warned_of_once(crawl, site, story, caplog, read):
    site.publish(story(1), story(2))
    run = await crawl(lambda response: [{"text": read(response)}])
    (record,) = [record for record in caplog.records if "selector" in record.getMessage()]
    assert record.levelno == logging.WARNING and site.url in record.getMessage()
    assert run.stats["sieve/kept/not_text"] == 2


@in_reactor
async def test_dates_that_cannot_be_read_are_counted(crawl, site, story, caplog):
    dates = ["some\x1b day", ["{never}"], "14 May 2024", [2024, 5, 14, 8, 0, 0, 1, 135, 0], None, " ", []]
    site.publish("page")
    run = await crawl(lambda response: [{"text": story(n), "date": value} for n, value in enumerate(dates)])
    assert run.stats["sieve/unreadable_dates"] == 2
    (line,) = [message for message in caplog.messages if "cannot be read" in message]
    assert r"'some\x1b day'" in line


@in_reactor
async def test_item_that_refers_to_itself_reaches_the_rejects_file(crawl, story):
    copy = {"url": "http://b.example/", "text": story(1)}
    copy["self"] = copy
    await crawl(start=[{"url": "http://a.example/", "text": story(1)}, copy])
    assert delivered(REJECTS)[0]["item"]["text"] == story(1)


@in_reactor
async def test_date_in_any_form_reaches_the_verdict(crawl, story):
    class Local(datetime):
        """It cannot be pickled."""

    dates = ["14 May 2024", ["2024年5月14日"], date(2024, 5, 14), Local(2024, 5, 14, 8), 1715688000]
    items = [{"text": story(number), "posted": value} for number, value in enumerate([*dates, lambda: 0])]
    run = await crawl(start=items, SIEVE_DATE_FIELD="posted", SIEVE_WORKERS=1)
    assert [(verdict.published or "")[:10] for verdict in run.verdicts] == ["2024-05-14"] * len(dates) + [""]
    assert run.stats["sieve/kept/new"] == len(items)


@in_reactor
async def test_follow_ups_are_counted(crawl, story):
    denial = " The ministry later denied the report and said that 40 inspectors had been dismissed."
    await crawl(start=[{"url": "http://a.example/", "text": FERRY_EN}])
    run = await crawl(start=[{"url": "http://b.example/", "text": FERRY_EN + denial}])
    assert run.stats["sieve/follow_ups"] == run.stats["sieve/kept/new"] == 1


@in_reactor
async def test_kept_articles_are_counted_by_topic(crawl, story):
    topics = {"ferries": {"names": ["Northline"]}, "banks": {"names": ["Eastbank"]}}
    texts = [f"{names} rose. {story(names)}" for names in ("Northline", "Northline and Eastbank", "Tea")]
    run = await crawl(start=[{"text": text} for text in texts], SIEVE_TOPICS=topics)
    assert (run.stats["sieve/topic/ferries"], run.stats["sieve/topic/banks"]) == (2, 1)
    assert run.stats["sieve/dropped/off_topic"] == 1


@in_reactor
async def test_articles_that_pass_unjudged_are_counted_and_explained_once(crawl, story, caplog):
    run = await crawl(start=[{"text": story(number)} for number in range(3)], SIEVE_SEED_WORDS=["Zorblax"])
    assert run.stats["sieve/unjudged"] == 3
    (line,) = [message for message in caplog.messages if "passing unjudged" in message]
    assert run.verdicts[0].unjudged in line


@in_reactor
async def test_crawl_leaves_the_garbage_collector_alone(crawl, story):
    seen = []

    def look():
        seen.append((gc.get_threshold(), gc.get_freeze_count()))

    look()
    await crawl(start=[{"text": story(1)}], connect=[(look, article_judged)])
    assert seen[0] == seen[1]
