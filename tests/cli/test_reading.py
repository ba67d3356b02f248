import csv
import gzip
import io
import json
import random
from pathlib import Path

import pytest

from scrapy_sieve import Config, InputError
from scrapy_sieve._cli.reading import read_rows
from tests.articles import FIRE_EN, PLANT_ZH

ROWS = [
    {"url": "a", "title": "Fire", "date": "2024-05-14", "text": FIRE_EN},
    {"url": "b", "title": '储能, "电站"; 𠮷', "date": "", "text": PLANT_ZH},
]


def as_csv(rows=ROWS, header=tuple(ROWS[0]), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *(row.values() for row in rows)])
    return text.getvalue()


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def rows(name, content, encoding=None, **settings):
        content = content if isinstance(content, bytes) else content.encode(encoding or "utf-8")
        Path(name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return list(read_rows([name], Config(**settings), encoding))

    return rows


def fields(rows):
    return [row.fields for row in rows]


@pytest.mark.parametrize(
    "content",
    [
        as_csv(header=["URL", " Title", "DATE", "TEXT"]),
        "\ufeffsep=;\r\n" + as_csv(delimiter=";"),
        as_csv(lineterminator="\r", quoting=csv.QUOTE_ALL),
        as_csv(ROWS[:1], header=["URL", "TITLE", "DATE", "TEXT"])
        + "\ufeff"
        + as_csv(ROWS[1:], header=["URL", "TITLE", "DATE", "TEXT"]),
    ],
    ids=["header in capitals", "separator hint", "old Mac", "two files joined"],
)
def test_csv_as_spreadsheets_save_it_gives_the_clean_rows(read, content):
    assert fields(read("in.csv", content)) == ROWS


def test_space_after_each_comma_is_no_part_of_the_cell(read):
    assert fields(read("in.csv", 'url, text\na, "one, two"\n')) == [{"url": "a", "text": "one, two"}]
    assert fields(read("in.csv", "url,text\na, one\n")) == [{"url": "a", "text": " one"}]


def test_column_spelt_as_the_field_wins_over_one_in_another_case(read):
    assert fields(read("in.csv", "TEXT,text\nraw,clean\n")) == [{"TEXT": "raw", "text": "clean"}]
    with pytest.raises(InputError, match="names a column twice"):
        read("in.csv", "TEXT,Text\nraw,clean\n")


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.csv", as_csv()),
        ("in.txt.gz", "\ufeff" + as_csv(delimiter="\t")),
        ("in.jsonl", "".join(json.dumps(row, ensure_ascii=False) + "\r\n" for row in ROWS)),
        ("in.json", json.dumps(ROWS, ensure_ascii=False, indent=1)),
    ],
    ids=["csv", "tabs", "lines", "array"],
)
def test_other_encoding_is_read_when_named_and_refused_when_not(read, name, content, encoding):
    rows = read(name, content, encoding)
    assert fields(rows) == ROWS
    assert all(row.line is None or json.loads(row.line.decode()) == row.fields for row in rows)
    with pytest.raises(InputError, match=r"not UTF-8.*--encoding"):
        read(name, content.encode(encoding))


def test_wrong_encoding_is_named(read):
    with pytest.raises(InputError, match="is not ascii text"):
        read("in.csv", as_csv().encode(), "ascii")


@pytest.mark.parametrize("first", ['[\n{"text": "a"}\n]', "[\n\n]", '[\n{"text": "a"}'])
@pytest.mark.parametrize("between", ["", "\n"])
def test_json_feed_that_scrapy_appended_to_is_named_as_such(read, first, between):
    with pytest.raises(InputError, match=r"Scrapy appends a crawl to a \.json feed"):
        read("feed.json", first + between + '[\n{"text": "b"}\n]')


def test_row_passes_its_date_to_the_article(read):
    config = Config(date_field="when")
    (row,) = read("in.csv", "Text,When\nnews,14 May 2024\n", date_field="when")
    assert row.article(config).date == "14 May 2024"


@pytest.mark.parametrize("seed", range(20))
def test_any_cell_survives_any_separator_and_encoding(read, seed):
    chance = random.Random(seed)
    rows = [
        {name: "x" + "".join(chance.choices(',;|\t"\r\n 台𠮷\u2028\x85', k=9)) for name in ("url", "text")}
        for _ in range(5)
    ]
    content = as_csv(rows, ["url", "text"], delimiter=chance.choice(",;\t|"))
    assert fields(read("in.csv", content, chance.choice([None, "gb18030", "utf-16"]))) == rows
