import gzip
import json
import shutil
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

import pytest

from scrapy_sieve import Config
from scrapy_sieve._cli.options import repeated_options
from scrapy_sieve._cli.reading import read_rejects
from scrapy_sieve._review.rejections import Rejection, spread
from tests.articles import FERRY_EN, FIRE_EN, PLANT_ZH, unrelated
from tests.review.browser import in_browser, settled
from tests.review.samples import (
    FERRY_FOOTER,
    FERRY_NEWS,
    FERRY_REPOST,
    FERRY_STORY,
    NEWS,
    read_lines,
    write_articles,
    write_lines,
)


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


@pytest.fixture
def save_marks(downloads):
    """Playwright misses Firefox's download events, so this watches the folder."""

    def save(page):
        before = set(downloads.iterdir())
        page.click("#save")
        for _ in range(600):
            page.wait_for_timeout(50)
            for file in set(downloads.iterdir()) - before:
                if file.suffix not in (".part", ".crdownload") and file.stat().st_size:
                    return read_lines(shutil.copy(file, "marks.jsonl"))
        raise TimeoutError("no marks were saved")

    return save


def reject(url, text, reason="repost", **fields):
    scores = {"repost": 0.9, "repost_limit": 0.5}
    line = {"keep": False, "reason": reason, "url": url, "scores": scores, "text_field": "body"}
    return {**line, "item": {"body": text}, **fields}


def urls(page):
    return settled(page).locator(".card .side:first-child .url").all_text_contents()


def card(page, url):
    return page.locator(".card").filter(has=page.locator(".side:first-child .url", has_text=url))


def is_uncovered(locator):
    """Whether a click in the middle of the element, as the window stands, would reach it."""
    return locator.evaluate(
        """element => {
            const { x, y, width, height } = element.getBoundingClientRect();
            return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        }"""
    )


def many_copies(count=40):
    lines = (
        reject(f"https://site{n}.example/a", FIRE_EN, matched_text=FIRE_EN, story=f"s{n}")
        for n in range(count)
    )
    return write_lines("rejects.jsonl", lines)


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
    edited = reject(
        "edited", FERRY_REPOST.replace("ending a", "which puts an end to a"), matched_text=FERRY_EN
    )
    page = show(rejects, write_lines("more.jsonl", [edited]))
    ferry, plant = card(page, "edited"), card(page, "herald.example/plant")
    assert ferry.locator("ins").all_text_contents() == ["which puts an end to", FERRY_FOOTER]
    assert ferry.locator(".additions bdi").all_text_contents() == [
        FERRY_FOOTER,
        "ending → which puts an end to",
    ]
    assert ferry.locator("del").all_text_contents() == ["ending"]
    assert ferry.locator(".text").last.text_content() == FERRY_EN
    assert plant.locator("ins, del, i").count() == 0
    assert plant.locator("s").text_content() == "（责任编辑：王五）"


EDITS = [
    (
        "Prices moved 0.2% in May, and 0.2% in June.",
        "Prices moved -0.2% in May, and 0.2% in June.",
        "0.2% → -0.2%",
    ),
    ("The fine is $5 million, or €4 million.", "The fine is €5 million, or €4 million.", "$5 → €5"),
    ("The rate is 4% this year.", "The rate is 4‰ this year.", "4% → 4‰"),
    ("黄瓜价格↑，白菜价格↓。", "黄瓜价格↓，白菜价格↓。", "↓"),
    ("甲方不同意出售股份。乙方同意出售股份。", "甲方不同意出售股份。乙方不同意出售股份。", "(nothing) → 不"),
    ("甲方不同意出售股份。乙方不同意出售股份。", "甲方不同意出售股份。乙方同意出售股份。", "不 → (nothing)"),
    (
        "Ames will not sell it. Cole will sell it.",
        "Ames will not sell it. Cole will not sell it.",
        "(nothing) → not",
    ),
    (
        "In the final round Ames defeated Cole by a point.",
        "In the final round Cole defeated Ames by a point.",
        "Ames → Cole",
    ),
    ("北京 12 上海 15", "北京 15 上海 12", "12 → 15"),
    ("It weighs 1,5 tonnes.", "It weighs 15 tonnes.", "1,5 → 15"),
]


@pytest.mark.parametrize("layout", ["{en}\n{edit}\n{zh}", "{edit}"])
@in_browser
def test_sign_currency_negation_or_changed_places_head_the_card(show, layout):
    lines = []
    for number, (old, new, _) in enumerate(EDITS):
        old, new = (layout.format(en=FERRY_EN, edit=edit, zh=PLANT_ZH) for edit in (old, new))
        lines.append(reject(f"<{number}>", new, matched_text=old))
    page = show(write_lines("rejects.jsonl", lines))
    for number, (*_, shown) in enumerate(EDITS):
        assert shown in card(page, f"<{number}>").locator(".additions").text_content()
        assert card(page, f"<{number}>").locator("ins, del").count()


@in_browser
def test_added_sentence_is_listed_whole_and_a_rounded_figure_is_not_new(show):
    news = "😀镇政府周三又宣布，将为电站周边的学校加装隔音窗。"
    copy = PLANT_ZH.replace("12400万元", "约1.2亿元") + news
    summary = "青禾能源斥资约1.2亿元的白鹭镇储能电站获批，预计明年6月完工。"
    lines = [reject(url, text, matched_text=PLANT_ZH) for url, text in (("copy", copy), ("summary", summary))]
    page = show(write_lines("rejects.jsonl", lines))
    assert card(page, "copy").locator(".additions bdi").all_text_contents() == [news[1:]]
    assert card(page, "copy").locator("ins").all_text_contents() == [news[1:-1]]
    assert "1.2" not in "".join(card(page, "summary").locator("ins, .additions").all_text_contents())
    assert all(len(text) > 1 for text in page.locator(".additions bdi").all_text_contents())


@in_browser
def test_headlines_are_compared_too(show):
    titles = {"title": "Council rejects ferry plan", "matched_title": "Council approves ferry plan"}
    page = show(write_lines("rejects.jsonl", [reject("u", FERRY_EN, matched_text=FERRY_EN, **titles)]))
    assert page.locator("h3 ins, h3 del").all_text_contents() == ["rejects", "approves"]


@in_browser
def test_source_of_a_summary_is_in_full_ink_with_what_was_taken_marked(show, rejects):
    source = card(show(rejects), "herald.example/fire").locator(".text").last
    inks = source.evaluate(
        """box => [document.body, ...box.querySelectorAll("*")]
            .map(element => getComputedStyle(element))
            .map(style => style.color + style.opacity)"""
    )
    assert len(set(inks)) == 1
    assert "furniture warehouse in" in " ".join(source.locator("u").all_text_contents())


@pytest.mark.parametrize("store", [[], ["--store", "store"]], ids=["rejects alone", "with the store"])
@in_browser
def test_story_shows_times_the_first_outlet_and_follow_ups(show, command, store):
    command(
        "filter", write_lines("in.jsonl", FERRY_STORY), "-o", "kept.jsonl", "--rejects", "r.jsonl", *store
    )
    page = show("r.jsonl", *store)
    page.click("#stories-tab")
    coverage = f"{2 + bool(store)} outlets; first: herald.example, 2024-05-14 00:15 UTC"
    assert settled(page).inner_text(".coverage") == coverage
    assert ("without a store" in page.inner_text("#period")) != bool(store)
    page.click("summary")
    page.wait_for_selector(".timeline")
    first, second, *later = page.locator(".timeline li").all_inner_texts()
    assert "original" in first and "credits Reuters" in first
    assert "2024-05-14 09:30 +08:00" in second and "Ferry plan approved" in second
    assert [("follow-up" in line, FERRY_NEWS in line) for line in later] == [(True, True)] * bool(store)


@pytest.mark.parametrize("store", [[], ["--store", "store"]], ids=["rejects alone", "with the store"])
@in_browser
def test_article_is_shown_as_the_follow_up_of_an_earlier_excerpt(show, command, store):
    rows = [
        {"url": "https://herald.example/fire", "date": "2024-06-02", "text": FIRE_EN},
        {"url": "https://wire.example/fire", "date": "2024-06-01", "text": FIRE_EN.split("\n")[0]},
    ]
    command("filter", write_lines("in.jsonl", rows), "-o", "kept.jsonl", "--rejects", "r.jsonl", *store)
    page = show("r.jsonl", *store)
    page.click("#stories-tab")
    settled(page).click("summary")
    page.wait_for_selector(".timeline")
    first, second = page.locator(".timeline li").all_inner_texts()
    assert "original" in first and "follow-up" in second
    assert FIRE_EN[-30:] in second


@in_browser
def test_stories_tab_is_the_stores_list_and_the_controls_apply_to_it(show, command):
    rows = [
        *FERRY_STORY[:2],
        *(
            {"url": f"https://{site}.example/fire", "title": "Fire", "date": "2024-06-01", "text": FIRE_EN}
            for site in "abc"
        ),
        {"url": "https://a.example/plant", "title": "储能电站", "date": "2024-07-01", "text": PLANT_ZH},
    ]
    command(
        "filter", write_lines("in.jsonl", rows), "-o", "k.jsonl", "--rejects", "r.jsonl", "--store", "store"
    )
    ferry = "Ferry plan approved"
    page = show("r.jsonl", "--store", "store")
    page.click(".bars >> text=repost")
    page.click("#stories-tab")

    def headlines():
        return settled(page).locator(".story summary b").all_text_contents()

    listed = json.loads(command("stories", "--json", "--store", "store"))
    assert headlines() == [story["headline"] for story in listed] == ["Fire", ferry, "储能电站"]
    for order, first in (("followed", ferry), ("latest", "储能电站")):
        page.select_option("#order", order)
        assert headlines()[0] == first
    page.fill("#search", "brandt audit")
    assert headlines() == [ferry]
    page.wait_for_selector(".timeline mark >> text=Brandt")
    page.fill("#search", "")
    page.click(".bars >> text=a.example")
    assert headlines() == ["储能电站", "Fire"]


@pytest.mark.parametrize("store", [[], ["--store", "store"]], ids=["rejects alone", "with the store"])
@in_browser
def test_copy_with_no_url_is_counted_once(show, command, store):
    rows = [FERRY_STORY[0], {"text": FERRY_STORY[2]["text"]}]
    command("filter", write_lines("in.jsonl", rows), "-o", "kept.jsonl", "--rejects", "r.jsonl", *store)
    page = show("r.jsonl", *store)
    page.click("#stories-tab")
    assert settled(page).inner_text(".story summary .quiet") == "1 article, 1 repost"


@in_browser
def test_drops_are_counted_filtered_and_charted_by_topic(show):
    def off_topic(url, **scores):
        scores = {
            f"relevance:{name}{end}": x
            for name, score in scores.items()
            for end, x in (("", score), ("_limit", 0.5))
        }
        return reject(url, "text", "off_topic", scores={"relevance": 0.4, "relevance_limit": 0.5, **scores})

    lines = [
        off_topic("a", byd=0.4, markets=0.1),
        off_topic("b", markets=0.4),
        reject("c", "text", topics={"byd": 1}),
    ]
    page = show(write_lines("rejects.jsonl", lines))
    assert bars(page, "By topic") == {"byd": "2", "markets": "1"}
    page.click(".bars >> text=byd")
    assert urls(page) == ["a", "c"]
    assert page.locator("h2", has_text="Relevance to byd").count() == 1
    assert page.locator(".scores").first.text_content() == "relevance to byd 0.4 (limit 0.5)"


@in_browser
def test_every_site_can_be_seen(show):
    page = show(many_copies(300))
    page.click("text=Show all 300")
    assert len(bars(page, "By site")) == 300
    assert page.locator(".bars").last.evaluate("bars => bars.scrollHeight <= bars.clientHeight")


@pytest.mark.parametrize("width", [400, 700])
@in_browser
def test_card_being_marked_is_uncovered_and_whole_in_a_narrow_window(show, width):
    page = show(many_copies())
    page.set_viewport_size({"width": width, "height": 700})
    for key in "jjrwkk":
        page.keyboard.press(key)
        assert all(map(is_uncovered, page.locator(".card:focus .verdict :is(.badge, button)").all()))
    assert page.inner_text("#marked") == "1 right, 1 wrong"
    assert page.locator(".card:focus .scores").bounding_box()["width"] >= 200
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@in_browser
def test_keys_never_mark_a_card_that_is_out_of_sight(show):
    page = show(many_copies())
    page.keyboard.press("j")
    page.evaluate("scrollTo(0, 3000)")
    page.keyboard.press("w")
    assert page.inner_text("#marked") == "0 right, 0 wrong"
    assert is_uncovered(page.locator(".card:focus .wrong"))
    page.keyboard.press("w")
    assert page.inner_text("#marked") == "0 right, 1 wrong"


@in_browser
def test_search_is_a_few_tabs_or_one_key_away(show):
    page = show(many_copies())
    for _ in range(4):
        page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.id") == "search"
    page.locator(".card").last.focus()
    page.keyboard.press("/")
    assert page.evaluate("[document.activeElement.id, document.activeElement.value]") == ["search", ""]


@in_browser
def test_new_search_order_or_tab_starts_at_the_top(show):
    page = show(many_copies())
    for change in (
        lambda: page.fill("#search", "warehouse"),
        lambda: page.select_option("#order", "surest"),
        lambda: page.click("#stories-tab"),
    ):
        page.evaluate("scrollTo(0, 2000)")
        change()
        assert settled(page).evaluate("scrollY") == 0


@in_browser
def test_search_finds_either_script_and_shows_its_hits(show):
    far = "\n".join([FIRE_EN] * 5)
    lines = [
        reject("a", f"{far}超强台风", matched_text=f"{far}超强台"),
        reject("b", "颱風ＡＢＣ"),
        reject("c", "台北"),
    ]
    page = show(write_lines("rejects.jsonl", lines))
    for query in ("颱風", "台风"):
        page.fill("#search", query)
        assert sorted(urls(page)) == ["a", "b"]
        assert "".join(card(page, "a").locator("mark").all_text_contents()) == "台风"
        assert card(page, "a").locator(".text").first.evaluate("box => box.scrollTop") > 0
    page.fill("#search", "颱風abc")
    assert settled(page).locator("mark").all_text_contents() == ["颱風ＡＢＣ"]


@in_browser
def test_two_open_tabs_save_each_others_marks(show, save_marks, rejects):
    first, second = show(rejects), show(rejects)
    card(second, "herald.example/ferry").locator(".right").click()
    first.bring_to_front()
    card(first, "herald.example/fire").locator(".wrong").click()
    second.bring_to_front()
    second.wait_for_selector("text=1 right, 1 wrong")
    assert sorted(line["mark"] for line in save_marks(second)) == ["right", "wrong"]


@in_browser
def test_loaded_marks_of_another_report_outlive_a_reload_and_are_saved_again(show, save_marks, rejects):
    page, other = show(rejects), {"mark": "wrong", "id": "elsewhere", "keep": False, "scores": {}}
    page.set_input_files("#marks-file", write_lines("old.jsonl", [other]))
    page.wait_for_selector("text=0 of the 1 mark")
    page.reload()
    settled(page).locator(".right").first.click()
    assert other in save_marks(page)


@pytest.mark.parametrize("store", [[], ["--store", "my store"]], ids=["rejects alone", "with the store"])
@in_browser
def test_restore_commands_work_as_they_are_shown(show, save_marks, command, store):
    run = ["filter", write_articles(NEWS), "-o", "kept.jsonl", "--rejects", "today's drops.jsonl", *store]
    command(*run)
    page = show("today's drops.jsonl", *store)
    fire = card(page, "herald.example/fire")
    assert not fire.locator("code").is_visible()
    fire.locator(".wrong").click()
    (mark,) = save_marks(page)
    assert mark["matched_text"] == FIRE_EN
    Path("elsewhere").mkdir()
    shutil.copy("marks.jsonl", "elsewhere")
    for shown in (fire.locator("code"), page.locator("#notice code").first):
        line = shown.inner_text().replace("scrapy-sieve", f'"{sys.executable}" -m scrapy_sieve', 1)
        done = subprocess.run(line, shell=True, cwd="elsewhere", capture_output=True, check=True)
        assert json.loads(done.stdout)["url"] == mark["url"]
    command(*run)
    assert (mark["url"] in [row["url"] for row in read_lines("kept.jsonl")]) == bool(store)


def test_password_of_a_store_stays_out_of_the_restore_command():
    url = "redis://ann:secret@127.0.0.1/0"
    options = Namespace(settings=[], store=url, spider=None, encoding=None)
    assert repeated_options(options, Config(store=url), []) == "--store STORE_URL"


@in_browser
def test_key_on_a_card_that_has_its_mark_leaves_the_mark(show):
    page = show(many_copies())
    for key in "jrkr":
        page.keyboard.press(key)
    assert page.inner_text("#marked") == "1 right, 0 wrong"


@in_browser
def test_url_that_a_shell_would_act_on_stays_out_of_the_command(show):
    odd = ['https://a.example/"x', "https://a.example/$x", "https://a.example/`x`", "-o", "a\nb", None]
    page = show(write_lines("rejects.jsonl", (reject(url, "text") for url in odd)))
    shown = [line.partition(" --rejects")[0] for line in page.locator("code").all_text_contents()]
    assert shown == ["scrapy-sieve restore --marks marks.jsonl"] * len(odd)


@in_browser
def test_stories_group_copies_under_the_kept_article_with_most_sites_first(show, rejects):
    page = show(rejects)
    page.click("#stories-tab")
    stories = settled(page).locator(".story")
    assert stories.count() == 3
    for fact in ("临湖市", "1 repost", "1 excerpt", "3 outlets; who ran it first is unknown"):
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
def test_marks_outlive_a_reload_load_again_and_move_the_threshold(show, save_marks, rejects, command):
    page = show(rejects)
    card(page, "herald.example/fire").locator(".wrong").click()
    card(page, "herald.example/ferry").locator(".badge").click()
    page.keyboard.press("r")
    page.reload()
    assert settled(page).inner_text("#marked") == "1 right, 1 wrong"
    saved = {line["url"]: line["mark"] for line in save_marks(page)}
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
    assert "dropped" not in kept.inner_text().lower()


@in_browser
def test_crawled_text_and_urls_stay_inert(show):
    bait = "</script><!--<img src=x onerror=\"document.title='ran'\">$script\ud800\0"
    fields = dict.fromkeys(
        ("title", "matched_url", "matched_text", "story", "matched_title", "source", "spider", "published"),
        bait,
    )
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
    assert list(read_rejects(["saved.jsonl.gz"])) == read_lines(rejects)


def test_line_torn_at_any_byte_is_skipped_with_a_warning(rejects, caplog):
    whole = Path(rejects).read_bytes().splitlines(keepends=True)[-1]
    Path("torn.jsonl").write_bytes(
        b"".join([whole, *(whole[:end] + b"\n" for end in range(1, len(whole) - 1))])
    )
    assert [line["reason"] for line in read_rejects(["torn.jsonl"])] == ["too_short"]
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
    drops = [Rejection.of(reject(str(n), "text", scores={"repost": x})) for n, x in enumerate(scores)]
    assert {scores[place] for place in spread(drops)[:4]} == set(scores)
