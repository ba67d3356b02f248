import random
import re

import pytest

from scrapy_sieve._text.wordlists import packaged_pattern, read_words

LINES = [r"\bcat", r"\bat|og", r"\b(?:do|c)[|(]?g\b", r"\bd\|o", "to+", r"\b(a(t|c))o", r"\b[]|]a"]
LINES += ["港口|码?t", "[港码]+o|(?:口|码头)*d", "(?:口|码头)c|[^港]头"]


@pytest.fixture
def load(tmp_path):
    def load(lines):
        (tmp_path / "data").mkdir(exist_ok=True)
        (tmp_path / "data" / "list.txt").write_text("# A comment\n\n" + "\n".join(lines), "utf-8")
        return packaged_pattern.__wrapped__(str(tmp_path / "module.py"), "list.txt")

    return load


@pytest.mark.parametrize("seed", range(10))
def test_a_pattern_file_matches_as_its_lines_do_in_their_order(load, seed):
    chance = random.Random(seed)
    lines = chance.sample(LINES, len(LINES))
    text = "".join(chance.choices(["cat", "dog", "at", "o", " ", "|", "d", "t", *"港口码头"], k=500))
    spans = [
        [found.span() for found in each.finditer(text)] for each in (load(lines), re.compile("|".join(lines)))
    ]
    assert spans[0] == spans[1] != []


def test_a_word_list_may_be_saved_as_a_spreadsheet_saves_it(tmp_path):
    (tmp_path / "words.csv").write_bytes('\ufeff# ours\r\n"free gift",,\r\n\r\n港口；渡轮\t码头 \r'.encode())
    assert read_words(tmp_path / "words.csv", "SIEVE_STOP_WORDS") == ["free gift", "港口", "渡轮", "码头"]
