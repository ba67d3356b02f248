import gzip
from pathlib import Path

import pytest

from scrapy_sieve.review.drops import Drop, read_drops, spread
from tests.articles import FERRY_EN, unrelated
from tests.review.browser import in_browser, settled
from tests.review.samples import NEWS, read_lines, write_articles, write_lines


@pytest.fixture
def rejects(command):
    command("filter", write_articles(NEWS), "-o", "kept.jsonl", "--rejects", "rejects.jsonl")
    return "rejects.jsonl"


@pytest.fixture
def show(command, browser):
    """Opens the report of some files. The page may raise no error and request nothing."""
    context, faults = in_browser(browser.new_context)(), []

    def opened(*files):
        command("report", *files, "-o", "report.html")
        page, address = context.new_page(), Path("report.html").resolve().as_uri()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url == address or faults.append(request.url))
        page.goto(address)
        return settled(page)

    yield opened
    in_browser(context.close)()
    assert not faults


def reject(url, text, reason="repost", **fields):
    scores = {"repost": 0.9, "repost_limit": 0.5}
    line = {"keep": False, "reason": reason, "url": url, "scores": scores, "text_field": "body"}
    return {**line, "item": {"body": text}, **fields}


def urls(page):
    return settled(page).locator(".card .side:first-child .url").all_text_contents()


def card(page, url):
    return page.locator(".card").filter(has=page.locator(".side:first-child .url", has_text=url))


def bars(page, title):
    texts = page.locator(".panel", has_text=title).locator("button").all_inner_texts()
    return dict(text.split("\n") for text in texts)


@in_browser
def test_drops_are_counted_by_reason_and_site_and_a_bar_filters_them(show, rejects):
    page = show(rejects)
    assert page.inner_text("h1") == "5 dropped articles"
    assert bars(page, "By reason") == {"repost": "2", "excerpt": "1", "summary": "1", "too short": "1"}
    assert bars(page, "By site") == {"herald.example": "3", "portal.example": "2"}
    page.click(".bars >> text=portal.example")
    assert sorted(urls(page)) == ["https://portal.example/photo", "https://portal.example/plant"]
    page.click("#filters button")
    assert len(urls(page)) == 5


@in_browser
def test_differences_are_marked_but_traditional_characters_are_none(show, rejects):
    page = show(rejects)
    ferry, plant = card(page, "herald.example/ferry"), card(page, "herald.example/plant")
    added = ["which puts", "end", "Subscribers can browse our archive of coastal photographs"]
    assert ferry.locator("ins").all_text_contents() == added
    assert ferry.locator(".additions bdi").first.text_content() == added[-1]
    assert ferry.locator("del").all_text_contents() == ["ending"]
    assert ferry.locator(".text").last.text_content() == FERRY_EN
    assert plant.locator("ins, del, i").count() == 0
    assert plant.locator("s").text_content() == "责任编辑：王五"


@in_browser
def test_stories_group_copies_under_the_kept_article_with_most_sites_first(show, rejects):
    page = show(rejects)
    page.click("#stories-tab")
    stories = settled(page).locator(".story")
    assert stories.count() == 3
    for fact in ("Kept: https://wire.example/plant", "1 repost", "1 excerpt", "3 sites"):
        assert fact in stories.first.inner_text()
    stories.first.locator("summary").click()
    page.wait_for_selector(".card")
    assert sorted(urls(page)) == ["https://herald.example/plant", "https://portal.example/plant"]


@in_browser
def test_closest_calls_come_first_and_the_histogram_draws_the_threshold(show):
    lines = [reject(f"{x}", "text", scores={"repost": x, "repost_limit": 0.25}) for x in (0.9, 0.3, 0.6)]
    page = show(write_lines("rejects.jsonl", lines))
    assert urls(page) == ["0.3", "0.6", "0.9"]
    chart, limit = (page.locator(name).bounding_box() for name in (".histogram", ".limit"))
    assert (limit["x"] - chart["x"]) / chart["width"] == pytest.approx(0.25, abs=0.01)
    page.click(".histogram button[title^='Repost score 0.6 to']")
    assert urls(page) == ["0.6"]


@in_browser
def test_search_reads_every_text_while_the_page_holds_few(show):
    texts = unrelated(1500)
    texts[1234] += " 台风 Landfall (a+b)"
    page = show(write_lines("rejects.jsonl", (reject(f"u{n}", text) for n, text in enumerate(texts))))
    assert len(urls(page)) == 20
    page.click(".more")
    page.locator(".card").nth(39).wait_for()
    for query in ("台风 landfall", "(a+b", "U1234"):
        page.fill("#search", query)
        assert urls(page) == ["u1234"]


@in_browser
def test_marks_outlive_a_reload_load_again_and_move_the_threshold(show, rejects, command):
    page = show(rejects)
    card(page, "herald.example/fire").locator(".wrong").click()
    card(page, "herald.example/ferry").focus()
    page.keyboard.press("r")
    page.reload()
    assert settled(page).inner_text("#marked") == "1 right, 1 wrong"
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as("marks.jsonl")
    saved = {line["url"]: line["mark"] for line in read_lines("marks.jsonl")}
    assert saved == {"https://herald.example/fire": "wrong", "https://www.herald.example/ferry": "right"}

    page.evaluate("localStorage.clear()")
    page.reload()
    settled(page).set_input_files("#marks-file", "marks.jsonl")
    page.wait_for_selector("text=2 of the 2 marks")
    page.select_option("#marking", "wrong")
    assert urls(page) == ["https://herald.example/fire"]
    assert ["chosen", "0", "0", "4"] in map(
        str.split, command("tune", "in.jsonl", "--marks", "marks.jsonl").splitlines()
    )


@in_browser
def test_pairs_from_tune_show_copies_that_were_kept(show, command):
    command("tune", write_articles(NEWS), "--pairs", "pairs.jsonl", summary_strictness=1)
    kept = card(show("pairs.jsonl"), "herald.example/fire")
    assert kept.locator(".badge").text_content() == "kept: summary?"
    assert kept.locator(".wrong").text_content() == "Wrong: drop it"


@in_browser
def test_crawled_text_and_urls_stay_inert(show):
    bait = "</script><!--<img src=x onerror=\"document.title='ran'\">$script\ud800\0"
    fields = dict.fromkeys(("title", "matched_url", "matched_text", "story"), bait)
    scores = {bait: 1, f"{bait}_limit": 2, "__proto__": 1, "repost": float("nan")}
    line = reject("javascript:alert(1)\u202e", [bait, "&lt;b&gt;", 7], words={bait: 1}, cut=[bait], **fields)
    page = show(write_lines("<b>.jsonl", [line, {**line, "reason": bait, "scores": scores}]))
    assert urls(page) == ["javascript:alert(1)%E2%80%AE"] * 2
    assert "<img src=x" in page.locator(".card h3").first.text_content()
    page.click("#stories-tab")
    assert settled(page).locator("img, a, iframe").count() == 0
    assert page.title() == "scrapy-sieve report"


@in_browser
def test_huge_text_is_shown_in_part(show):
    page = show(write_lines("rejects.jsonl", [reject("u", "字" * 1_000_000, matched_text="( " * 500_000)]))
    assert "900,000 more characters are not shown" in page.locator(".text").first.text_content()


@in_browser
def test_empty_rejects_file_gives_a_page_that_says_so(show):
    assert show(write_lines("rejects.jsonl", [])).inner_text("#list") == "Nothing was dropped."


@in_browser
def test_rotated_files_are_joined_and_a_repeated_drop_counts_once(show, rejects):
    Path("crawl").mkdir()
    write_lines("crawl/news.1.jsonl", read_lines(rejects)[:4])
    write_lines("crawl/news.jsonl", read_lines(rejects)[2:])
    assert len(urls(show("crawl"))) == 5


def test_file_saved_on_windows_or_gzipped_gives_the_same_drops(rejects):
    Path("saved.jsonl.gz").write_bytes(
        gzip.compress(b"\xef\xbb\xbf" + Path(rejects).read_bytes().replace(b"\n", b"\r\n\r\n"))
    )
    assert read_drops(["saved.jsonl.gz"]) == read_drops([rejects])


def test_line_torn_at_any_byte_is_skipped_with_a_warning(rejects, caplog):
    whole = Path(rejects).read_bytes().splitlines(keepends=True)[-1]
    Path("torn.jsonl").write_bytes(
        b"".join([whole, *(whole[:end] + b"\n" for end in range(1, len(whole) - 1))])
    )
    assert [drop.reason for drop in read_drops(["torn.jsonl"])] == ["too_short"]
    assert "line 2 of torn.jsonl is not whole" in caplog.text


@pytest.mark.parametrize(
    "content", ['{"url": "u", "text": "kept"}', "url,text\nu,kept", '{\n "a": 1\n}', "[]"]
)
def test_other_file_is_refused_and_an_earlier_report_survives(command, content):
    Path("other.jsonl").write_text(content)
    Path("report.html").write_text("earlier")
    assert "other.jsonl is not a rejects file: line 1" in command("report", "other.jsonl", fails=True)
    assert Path("report.html").read_text() == "earlier"


def test_report_never_overwrites_its_input(command, rejects):
    assert "also an input" in command("report", rejects, "-o", rejects, fails=True)


def test_spread_order_reaches_every_score_before_it_repeats_one():
    scores = [0.99] * 50 + [0.55, 0.65, 0.75]
    drops = [Drop.of(reject(str(n), "text", scores={"repost": x})) for n, x in enumerate(scores)]
    assert {scores[place] for place in spread(drops)[:4]} == set(scores)
