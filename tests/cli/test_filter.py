import csv
import gzip
import io
import json
import subprocess
import sys

import pytest

from scrapy_sieve import _streaming as streaming
from scrapy_sieve._cli import main
from tests.articles import FERRY_EN, FIRE_EN, PLANT_ZH, stream, unrelated

ROWS = [
    {"url": "a", "text": FIRE_EN, "section": "local"},
    {"url": "b", "text": FIRE_EN, "section": "copy"},
    {"url": "c", "text": PLANT_ZH, "section": 'with "quotes", and; more'},
]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def as_csv(delimiter):
    text = io.StringIO()
    writer = csv.DictWriter(text, ROWS[0], delimiter=delimiter)
    writer.writeheader()
    writer.writerows(ROWS)
    return text.getvalue()


def write(name, content):
    with (gzip.open if name.endswith(".gz") else open)(name, "wb") as file:
        file.write(content if isinstance(content, bytes) else content.encode())


def read(name):
    with (gzip.open if name.endswith(".gz") else open)(name, "rb") as file:
        return [json.loads(line) for line in file]


def kept(rows, *options):
    write("in.jsonl", lines(rows))
    assert main(["filter", "in.jsonl", "-o", "kept.jsonl", *options]) == 0
    return read("kept.jsonl")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.jsonl", lines(ROWS)),
        ("in.jsonl.gz", lines(ROWS)),
        ("windows.jsonl", "\ufeff\r\n" + lines(ROWS).replace("\n", "\r\n\r\n")),
        ("feed.json", json.dumps(ROWS, indent=1)),
        ("feed.csv", as_csv(",")),
        ("excel.csv", "\ufeff" + as_csv(";") + ";;\r\n"),
        ("appended.csv", "url,text,section\r\n" + as_csv(",")),
    ],
    ids=lambda value: value[:14],
)
def test_each_input_format_gives_the_same_rows(name, content):
    write(name, content)
    assert main(["filter", name, "-o", "kept.jsonl.gz"]) == 0
    assert read("kept.jsonl.gz") == [ROWS[0], ROWS[2]]


def test_standard_input_and_output_with_counts_by_reason():
    code = "from scrapy_sieve._cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", code, "filter", "-", "-o", "-"],
        input=lines(ROWS),
        capture_output=True,
        text=True,
    )
    assert done.stdout == lines([ROWS[0], ROWS[2]])
    assert done.stderr.split() == ["kept", "2", "new", "2", "dropped", "1", "repost", "1"]


@pytest.mark.parametrize("seed", range(3))
def test_kept_and_rejected_rows_add_up_to_the_input_in_order(seed, monkeypatch):
    monkeypatch.setattr(streaming, "BATCH_ARTICLES", 100)
    rows = [{"url": url, "text": text, "n": n} for n, (url, text) in enumerate(stream(200, seed))]
    rows += [
        {"n": 200},
        {"text": None, "n": 201},
        {"text": "\ud800 ok " * 9, "n": 202, "big": 10**30},
        {"text": "", "n": 203},
    ]
    numbers = [row["n"] for row in kept(rows, "--rejects", "rejects.jsonl")]
    rejected = [reject["item"] for reject in read("rejects.jsonl")]
    assert numbers == sorted(numbers)
    assert sorted(numbers + [row["n"] for row in rejected]) == list(range(len(rows)))
    assert all(row == rows[row["n"]] for row in rejected)


@pytest.mark.parametrize(
    "value", [2**70 + 1, [{"id": -(2**63) - 1}], float("inf"), {"a": [-float("inf")]}, 0.1]
)
def test_other_fields_survive_when_the_text_is_cleaned(value):
    row = {"text": "\x07" + FIRE_EN, "other": value}
    assert kept([row]) == [row | {"text": FIRE_EN}]
    assert kept([row], "-s", "SIEVE_CLEANED_FIELD=clean") == [row | {"clean": FIRE_EN}]


def test_mark_only_drops_nothing():
    marked = kept(ROWS, "-s", "SIEVE_MARK_ONLY=1")
    assert [(row["sieve"]["keep"], row["sieve"]["matched_url"]) for row in marked] == [
        (True, None),
        (False, "a"),
        (True, None),
    ]


def test_a_repeated_row_comes_out_once_in_every_run():
    rows = [ROWS[0], ROWS[0], {"text": FERRY_EN}, {"text": FERRY_EN}]
    assert kept(rows, "--store", "store") == kept(rows, "--store", "store") == [rows[0], rows[2]]


def test_a_missing_text_field_is_named(capsys):
    assert kept([{"body": FIRE_EN}] * 2) == [{"body": FIRE_EN}] * 2
    assert "SIEVE_TEXT_FIELD" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.jsonl", lines(ROWS) + '{"text": "cut', "line 4 of in.jsonl is not valid JSON"),
        ("in.jsonl", lines(ROWS) + "7\n", "line 4 of in.jsonl must be a JSON object"),
        ("in.jsonl", lines(ROWS).encode("utf-16"), "not UTF-8"),
        ("in.json", '[\n{"text": "a"},\n', "line 3 of in.json"),
        ("in.csv", "url,body\na,b\n", "no column 'text'"),
        ("in.csv", "url,text\na,b,c\n", "line 2 of in.csv has more cells"),
        ("in.csv", 'url,text\na,"b\n', "not valid CSV"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_broken_input_is_named_and_leaves_the_earlier_output(name, content, message, capsys, tmp_path):
    write(name, content)
    write("kept.jsonl", lines(ROWS[:1]))
    assert main(["filter", name, "-o", "kept.jsonl"]) == 1
    assert message in capsys.readouterr().err
    assert read("kept.jsonl") == ROWS[:1]
    assert len(list(tmp_path.iterdir())) == 2


def test_a_failed_run_leaves_no_fingerprints(monkeypatch):
    monkeypatch.setattr(streaming, "BATCH_ARTICLES", 1)
    write("broken.jsonl", lines(ROWS) + "{")
    assert (
        main(["filter", "broken.jsonl", "-o", "kept.jsonl", "--store", "store", "-s", "SIEVE_WORKERS=0"]) == 1
    )
    assert kept(ROWS[1:], "--store", "store") == ROWS[1:]


@pytest.mark.parametrize("outputs", [["-o", "in.jsonl"], ["-o", "link"], ["-o", "x", "--rejects", "./x"]])
def test_it_never_overwrites_its_input_or_its_other_output(outputs, tmp_path, capsys):
    write("in.jsonl", lines(ROWS))
    (tmp_path / "link").symlink_to("in.jsonl")
    assert main(["filter", "in.jsonl", *outputs]) == 1
    assert "cannot write to" in capsys.readouterr().err
    assert read("in.jsonl") == ROWS


def test_a_misspelt_setting_stops_the_start(capsys):
    assert main(["filter", "in.jsonl", "-o", "x", "-s", "SIEVE_MIN_LENGHT=5"]) == 1
    assert "Did you mean SIEVE_MIN_LENGTH" in capsys.readouterr().err


def test_a_row_without_a_url_is_known_by_its_content_alone():
    rows = [{"text": text} for text in unrelated(20)]
    assert kept(rows, "--store", "store") == rows
    longer = [{"text": FIRE_EN}, *rows]
    write("renamed.jsonl", lines(longer))
    assert main(["filter", "./renamed.jsonl", "-o", "kept.jsonl", "--store", "store"]) == 0
    assert read("kept.jsonl") == longer
    assert kept([{"text": FIRE_EN.replace("40", "forty")}], "--store", "store") == []
    assert kept(longer, "--store", "store", "-s", "SIEVE_DROP_SEEN=1") == []


def test_the_date_and_the_credit_reach_the_verdict_and_the_named_fields():
    row = {"url": "a", "text": f"LONDON (Reuters) - {FIRE_EN}", "when": "5 May 2024 10:30"}
    settings = ["SIEVE_DATE_FIELD=when", "SIEVE_TIME_FIELD=time", "SIEVE_SOURCE_FIELD=agency"]
    assert kept([row], *(f"-s{setting}" for setting in settings)) == [
        row | {"text": FIRE_EN, "time": "2024-05-05T10:30:00", "agency": "Reuters"}
    ]


def test_kept_rows_are_counted_by_topic(capsys):
    kept(ROWS, "-s", 'SIEVE_TOPICS={"energy": {"names": ["青禾能源"]}}')
    assert capsys.readouterr().err.split()[-5:] == ["kept", "by", "topic", "energy", "1"]


def test_unreadable_dates_and_rows_without_a_text_are_counted_and_explained(capsys):
    kept([ROWS[0] | {"date": "some day"}, ROWS[2] | {"date": ""}, {"text": None}, {"text": 7}])
    dates, texts = capsys.readouterr().err.splitlines()[-2:]
    assert dates.startswith("unreadable_dates 1:") and "'some day'" in dates
    assert texts.startswith("not_text 2:") and "selector" in texts


@pytest.mark.parametrize(("count", "empty"), [(4, ""), (5, ""), (7, [])])
def test_empty_texts_that_keep_coming_are_warned_of_once(capsys, count, empty):
    kept([{"url": f"http://a.example/{n}", "title": f"Pier {n} opens", "text": empty} for n in range(count)])
    assert capsys.readouterr().err.count("A selector may have matched nothing") == (count >= 5)


def test_a_seen_drop_that_rests_on_a_guess_is_logged_and_saved(caplog):
    rows = [{"url": f"http://a.example/fire{query}", "text": FIRE_EN} for query in ("", "", "?t=2")]
    assert kept(rows, "--rejects", "rejects.jsonl") == rows[:1]
    assert [reject["matched_url"] for reject in read("rejects.jsonl")] == [None, rows[0]["url"]]
    (line,) = caplog.messages
    assert line.startswith("Dropped seen <http://a.example/fire?t=2> as <http://a.example/fire>")
