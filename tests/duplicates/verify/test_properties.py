"""What holds for any pair of texts."""

import random
import re
from itertools import pairwise, product

import pytest

from scrapy_sieve import Config
from scrapy_sieve._duplicates import verify
from scrapy_sieve._text.analysis import Analyser
from tests.articles import unrelated
from tests.duplicates.verify.corpus import STORIES, TURNS, both
from tests.duplicates.verify.stories import BRIDGE_ZH, DAM_EN

ODD = ["", " ", "。！？...", "😀😀", "word", "桥", "7", "-", "零", "\0", "\ud800", "a\udfffb 桥\ud800。", "ﷺ ㍿ ½", "[x]"]  # fmt: skip
PIECES = [*ODD, *"0159.,点一两十千万亿多m%$£¥↑▼()（）:\n。，不某每", "not ", "twenty", " million", "Oakes ", "a", "hk", "AA"]  # fmt: skip


@pytest.fixture(scope="module")
def compare():
    verifier = verify.Verifier(Config(), Analyser(Config()))

    def compare(new, old, new_title="", old_title=""):
        return verifier.compare(
            *verifier.read([verify.Document(new, new_title), verify.Document(old, old_title)])
        )

    return compare


def scrambled(text, chance):
    for _ in range(chance.randint(1, 4)):
        at = chance.randint(0, len(text))
        insertion = "".join(chance.choices(PIECES, k=chance.randint(0, 3)))
        text = text[:at] + insertion + text[at + chance.randint(0, 6) :]
    return text


def assert_sound(pair):
    scores = verify.repost_score(pair), verify.summary_score(pair)
    assert all(0 <= share <= 1 for share in (*scores, pair.overlap, pair.coverage))
    assert not (scores[0] and verify.repost_objection(pair))
    assert not (pair.changes and any(scores))
    assert pair.is_follow_up in (True, False)
    assert set(pair.new_names) <= set(pair.new_words)
    assert all(sentence and sentence in pair.new.document.text for sentence in pair.added)
    assert all(first.end <= second.start for first, second in pairwise(pair.blocks))
    for start, end, shift in pair.blocks:
        assert 0 <= start < end <= pair.new.length and start + shift >= 0
        assert (
            pair.new.spellings[start:end].tolist() == pair.old.spellings[start + shift : end + shift].tolist()
        )
    for start, end, old_start, old_end, _ in pair.edits:
        assert 0 <= start <= end <= pair.new.length and 0 <= old_start <= old_end <= pair.old.length


def test_odd_texts_and_titles_never_raise(compare):
    for first, second in product([*ODD, DAM_EN[:80]], repeat=2):
        assert_sound(compare(first, second))
        assert_sound(compare("", "", first, second))
        assert_sound(compare(BRIDGE_ZH[:60], BRIDGE_ZH[:60], first, second))


@pytest.mark.parametrize("seed", range(3))
def test_scrambled_texts_and_titles_never_raise(compare, seed):
    chance = random.Random(seed)
    for _ in range(150):
        noise, title = ("".join(chance.choices(PIECES, k=count)) for count in (30, 5))
        text = chance.choice([noise, DAM_EN[:300], BRIDGE_ZH[:120]])
        assert_sound(compare(scrambled(text, chance), text, scrambled(title, chance), title))


@pytest.mark.parametrize("currency", ["a£", "HK€", "C¥", "A$"])
def test_letters_may_stand_before_any_currency_sign(compare, currency):
    text = f"Tickets for the open day cost {currency}5 a head, and children under ten go free."
    assert compare(text.replace("5 a", "5 per"), text).changes == []


@pytest.mark.parametrize("name", STORIES)
def test_paragraphs_in_any_order_are_all_copied(compare, name):
    chance, paragraphs = random.Random(0), STORIES[name].split("\n")
    for _ in range(10):
        chosen = chance.sample(paragraphs, chance.randint(2, len(paragraphs)))
        pair = compare("\n".join(chosen), STORIES[name])
        assert pair.overlap > 0.98
        assert (pair.changes, pair.added, pair.new_words) == ([], [], [])


def test_unrelated_texts_share_no_block(compare):
    texts = unrelated(20)
    assert not any(compare(new, old).blocks for new, old in zip(texts, texts[2:], strict=False))


@pytest.mark.parametrize("name", STORIES)
def test_only_the_sentences_that_were_put_in_are_added(compare, name):
    chance, story = random.Random(0), STORIES[name]
    shown = 0
    for _ in range(20):
        paragraphs, own = story.split("\n"), chance.sample(TURNS[story], 2)
        for sentence in own:
            paragraphs.insert(chance.randint(0, len(paragraphs)), sentence)
        added = compare("\n".join(paragraphs), story).added
        assert added == [paragraph for paragraph in paragraphs if paragraph in own and paragraph in added]
        shown += len(added)
    assert shown >= 30


@pytest.mark.parametrize("between_cells", ["\t", " | ", "  "])
@pytest.mark.parametrize("between_rows", ["\n", " "])
@pytest.mark.parametrize(
    "names", ["Wheat Barley Oats Rye Beans Maize", "小麦 大麦 燕麦 黑麦 蚕豆 玉米"], ids=["en", "zh"]
)
def test_any_changed_cell_of_a_table_is_a_changed_figure(compare, names, between_cells, between_rows):
    chance = random.Random(0)
    for _ in range(15):
        rows = [[name, *(str(chance.randint(11, 99)) for _ in range(3))] for name in names.split()]
        old = between_rows.join(map(between_cells.join, rows))
        row, column = chance.choice(rows), chance.randint(1, 3)
        row[column] = str(int(row[column]) + chance.randint(1, 9))
        new = between_rows.join(map(between_cells.join, rows))
        assert "a figure" in [change.kind for change in compare(new, old).changes], (old, new)


@pytest.mark.parametrize("name", STORIES)
def test_any_figure_of_an_article_that_doubles_is_seen(compare, name):
    story = STORIES[name]
    for found in re.finditer("[0-9]+", story):
        text = story[: found.start()] + str(2 * int(found[0])) + story[found.end() :]
        assert [change.kind for change in compare(text, story).changes][:1] == ["a figure"], found[0]


@pytest.mark.parametrize(
    ("template", "enclosed"),
    [
        ("The board of the water company will meet in {Leeds|Bristol} on {Monday|Friday}.", [True, False]),
        (
            "{Monday|Friday} in {Leeds|Bristol} is when the board of the water company will meet.",
            [False, True],
        ),
    ],
)
def test_two_close_changes_are_two_edits_and_the_inner_one_is_enclosed(compare, template, enclosed):
    old, new = both(template)
    assert [edit.enclosed for edit in compare(new, old).edits] == enclosed


@pytest.mark.parametrize(
    "new",
    [
        "Critics say the total cost of the new sea wall is 45 million and will go on climbing for as long as ministers keep changing their minds about it.",
        "Ministers keep changing their minds about the scheme and have only now found the 45 million for stone from the Thornby quarry.",
    ],
    ids=["before", "after"],
)
def test_the_words_on_one_side_of_a_figure_find_its_rival(compare, new):
    old = "Papers show the total cost of the new sea wall is 38 million for stone from the Thornby quarry."
    assert ("a figure", "38 million", "45 million") in compare(new, old).changes


def test_a_word_that_is_swapped_throughout_is_a_change(compare):
    assert compare(DAM_EN.replace("crack", "tunnel"), DAM_EN).changes == [("a word", "crack", "tunnel")]
