import itertools
import random
import re
from pathlib import Path

import numpy as np
import pytest

from scrapy_sieve import Config, SettingError
from scrapy_sieve._text import analysis, cache
from scrapy_sieve._text.analysis import Analyser
from scrapy_sieve._text.folding import fold
from scrapy_sieve._text.lexicon import TAGS
from tests.articles import FERRY_EN, MUSEUM_ZH, PLANT_ZH


def described(words, number=0):
    own = slice(*words.bounds[number : number + 2])
    columns = (words.starts[own], words.ends[own], words.weights[own], words.tags[own], words.stems[own])
    return [
        (words.folded.text[a:b], weight, TAGS[tag], stem)
        for a, b, weight, tag, stem in zip(*columns, strict=True)
    ]


def spellings(text, **settings):
    return [word[0] for word in described(Analyser(Config(**settings)).words([text]))]


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("臺灣ＡＢＣ１２３，裡面", "台湾abc123,里面"),
        ("警\u200b方 近\u3000日 7 月", "警方近日7月"),
        ("Two   words \n next", "two words\nnext"),
        ("cafe\u0301 ﬁne ㎡ 𝐁old", "café fine m2 bold"),
        ("วันนี้ \xa0ฝนตก ๑ ๒๐๐ คน ກຂ ຄ", "วันนี้,ฝนตก1 200คน,ກຂ,ຄ"),
        ("ёлка ٣\ud800", "елка 3"),
    ],
)
def test_folding_hides_differences_of_form(text, folded):
    assert fold(text) == folded


def test_mixed_text_is_cut_into_words_and_whole_figures():
    assert spellings("公司发布GPT-4，售价1,200.50美元, 3,5") == [
        "公司",
        "发布",
        "gpt",
        "4",
        "售价",
        "1,200.50",
        "美元",
        "3",
        "5",
    ]


def test_english_forms_share_a_stem_and_function_words_weigh_nothing():
    the, planned, plans, ferry = described(Analyser(Config()).words(["The planned plans ferry"]))
    assert planned[3] == plans[3] != ferry[3]
    assert the[1] == 0 < plans[1] < ferry[1]


@pytest.mark.parametrize("seed", range(5))
def test_a_text_gets_the_same_words_in_any_batch(seed, monkeypatch):
    monkeypatch.setattr(analysis, "_BLOCK_CHARACTERS", 10**seed)
    chance, analyser = random.Random(seed), Analyser(Config())
    pieces = [*PLANT_ZH, *FERRY_EN.split(), *" \n\t\u200b\ud800℃.,1é\u0301😀" * 9]
    texts = ["".join(chance.choices(pieces, k=chance.randrange(30))) for _ in range(60)]
    together = analyser.words(texts)
    assert [described(together, n) for n in range(60)] == [
        described(analyser.words([text])) for text in texts
    ]


def test_the_two_segmenters_mostly_agree():
    fast, slow = set(spellings(MUSEUM_ZH)), set(spellings(MUSEUM_ZH, segmenter="jieba"))
    assert len(fast & slow) > 0.9 * len(fast | slow)


@pytest.mark.parametrize("segmenter", ["rjieba", "jieba"])
def test_a_user_dictionary_reaches_only_its_own_analyser(tmp_path, segmenter):
    (tmp_path / "dict.txt").write_bytes(
        "\ufeff# ours\r\n\r\n青禾能源 NT\r\n儲能電站,10000000000000000000000,n\r\n".encode()
    )
    custom = Analyser(Config(user_dicts=[tmp_path / "dict.txt"], segmenter=segmenter))
    found = [(word, tag) for word, _, tag, _ in described(custom.words(["青禾能源建设储能电站"]))]
    assert found == [("青禾能源", "nt"), ("建设", "vn"), ("储能电站", "n")]
    assert "青禾能源" not in spellings("青禾能源建设储能电站", segmenter=segmenter)


def test_stop_words_and_idf_files_set_weights(tmp_path):
    (tmp_path / "stop.txt").write_text("建设\nFerry\n", "utf-8")
    (tmp_path / "idf.txt").write_text("电站 2.5\n", "utf-8")
    analyser = Analyser(Config(stop_words=[tmp_path / "stop.txt"], idf_files=[tmp_path / "idf.txt"]))
    assert [word[1] for word in described(analyser.words(["建设，电站 ferry"]))] == [0, 40, 0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"ok 1\nword many\n", "line 2 of .* must be `word idf`"),
        (b"word 2,5\n", "line 1 of .* must be `word idf`"),
        ("电站 2".encode("gbk"), "not UTF-8"),
        (None, "cannot read"),
    ],
)
def test_an_unusable_file_is_named_with_the_cause(tmp_path, content, message):
    if content:
        (tmp_path / "idf.txt").write_bytes(content)
    with pytest.raises(SettingError, match=f"SIEVE_IDF_FILES: .*{message}"):
        Analyser(Config(idf_files=[tmp_path / "idf.txt"]))


def test_an_idf_file_of_millions_of_words_loads_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "user_cache_path", lambda name: tmp_path)
    halves = ["".join(letters) for letters in itertools.product("bcdfghjklmnp", repeat=3)][:1450]
    lines = (f"q{first}" + f" 2\nq{first}".join(halves) + " 2\n" for first in halves)
    (tmp_path / "idf.txt").write_text("".join(lines), "utf-8")
    analyser = Analyser(Config(idf_files=[tmp_path / "idf.txt"]))
    sample = [f"q{first}{second}" for first in halves[::7] for second in halves[::11]]
    assert set(analyser.words([" ".join(sample)]).weights.tolist()) == {32}
    assert described(analyser.words([FERRY_EN])) == described(Analyser(Config()).words([FERRY_EN]))


def test_a_user_dictionary_changes_only_what_it_states(tmp_path):
    (tmp_path / "dict.txt").write_text("建设 nt\n电站\n青禾能源\n", "utf-8")
    plain = described(Analyser(Config()).words(["建设，电站"]))
    custom = described(Analyser(Config(user_dicts=[tmp_path / "dict.txt"])).words(["建设，电站，青禾能源"]))
    assert [word[1:3] for word in custom] == [(plain[0][1], "nt"), plain[1][1:3], (176, "nz")]


@pytest.mark.parametrize("seed", range(3))
def test_spaces_fold_as_a_plain_reading_of_the_rule_has_it(seed):
    chance = random.Random(seed)
    for _ in range(300):
        text = "".join(chance.choices("    \n港a,1", k=chance.randrange(12)))
        assert fold(text) == re.sub(r" ?(^|$|[港\n]) ?", r"\1", re.sub(" +", " ", text))


def no_home(name):
    raise RuntimeError("Could not determine home directory.")


@pytest.mark.parametrize(
    "folder", [no_home, lambda name: Path("~/.cache"), lambda name: Path(__file__, name)]
)
def test_tables_are_built_without_a_usable_cache_folder(monkeypatch, tmp_path, folder):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cache, "user_cache_path", folder)
    assert cache.cached("numbers", (), lambda: np.arange(3)).tolist() == [0, 1, 2]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("kept_bytes", [0, 20, 500])
def test_a_cached_table_that_was_cut_short_is_built_again(monkeypatch, tmp_path, kept_bytes):
    monkeypatch.setattr(cache, "user_cache_path", lambda name: tmp_path)
    cache.cached("numbers", (), lambda: np.arange(100))
    (path,) = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:kept_bytes])
    assert cache.cached("numbers", (), lambda: np.arange(100)).tolist() == list(range(100))
    assert cache.cached("numbers", (), pytest.fail).tolist() == list(range(100))
