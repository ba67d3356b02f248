"""Stores and topics trust the declared versions, so a change of output must come with a new number."""

import hashlib

from scrapy_sieve import Config
from scrapy_sieve import _text as text
from scrapy_sieve._duplicates import index
from scrapy_sieve._duplicates.index.fingerprints import Fingerprinter
from scrapy_sieve._text import analysis, cache, folding, lexicon
from scrapy_sieve._text.analysis import Analyser
from scrapy_sieve._text.cache import digest
from scrapy_sieve._text.wordlists import packaged_lines

SHORT = [
    "青禾能源７月１２日宣佈，位於臺灣的儲能電站已投入運行，總投資1,240万元，T恤和GPT-4与此无关。",
    "  The ferry company planned 3.75 new crossings, but Zorblat’s café   said it wasn't ready!\n",
    "Паром вышел ёлка ٣ ﬁne\u200b ข่าววันนี้ 뉴스 😀",
    "",
]
# Long texts are indexed under more keywords, and probe for fewer.
PLACES = "港口 码头 医院 学校 银行 工厂 农场 机场 车站 公园 剧院 商场 仓库 法院 电站 水库 隧道 桥梁 矿山 森林"
LONG = [
    "".join(f"{place}今年新建了{n}0{n}座大楼，" for n, place in enumerate(PLACES.split() * k)) for k in (2, 5)
]


def checksum(*arrays):
    return hashlib.sha256(repr([array.tolist() for array in arrays]).encode()).hexdigest()[:12]


def test_the_analysis_gives_the_known_output_of_its_version(monkeypatch, tmp_path):
    monkeypatch.setattr(cache, "user_cache_path", lambda name: tmp_path)
    folding.character_table.cache_clear()
    words = Analyser(Config()).words(SHORT + LONG)
    folded = words.folded
    found = checksum(
        *(folded.codes, folded.kinds, folded.capitals, words.bounds, words.starts, words.ends),
        *(words.spellings, words.stems, words.weights, words.tags, words.known, words.clause_bounds()),
    )
    assert (text.VERSION, found) == (2, "135df15b95af"), "raise text.VERSION, and put the new pair here"


def test_the_packaged_word_tables_are_those_of_the_version():
    """A cached lexicon is found by the version, and would outlive an edit of these files."""
    lines = [packaged_lines(text.__file__, name) for name in ("english-words.txt", "function-words.txt")]
    assert (text.VERSION, digest(lines)) == (2, "2f8c40652181c55a"), (
        "raise text.VERSION, and put the new pair here"
    )


def test_the_index_gives_the_known_output_of_its_version():
    analyser = Analyser(Config())
    prints = Fingerprinter(Config(), analyser)(analyser.words(SHORT + LONG))
    found = checksum(prints.prints.view("u1"), *prints.keys)
    known = (2, 1, "5bda4326b7ce")
    assert (text.VERSION, index.VERSION, found) == known, (
        "raise the version of what you changed, and put it here"
    )


def test_another_release_of_the_segmenter_makes_another_signature(monkeypatch):
    before = Analyser(Config()).signature
    monkeypatch.setattr(analysis, "library_version", lambda name: "99")
    assert Analyser(Config()).signature != before


def test_a_library_that_folds_differently_makes_another_signature(monkeypatch, tmp_path):
    before, table = Analyser(Config()).signature, folding.character_table().copy()
    monkeypatch.setattr(cache, "user_cache_path", lambda name: tmp_path)
    table[ord("裏")] = table[ord("外")]
    monkeypatch.setattr(lexicon, "character_table", lambda: table)
    assert Analyser(Config()).signature != before


def test_only_the_words_of_a_file_count_in_the_signature(tmp_path):
    def signature(content):
        (tmp_path / "stop.txt").write_bytes(content.encode())
        return Analyser(Config(stop_words=[tmp_path / "stop.txt"])).signature

    assert (
        signature("ferry\n港口\n")
        == signature("\ufeff# ours\r\n港口\r\n\r\nFerry")
        != Analyser(Config()).signature
    )
