"""What holds for any pair of texts."""

import random
from itertools import pairwise, product

import numpy as np
import pytest

from scrapy_sieve import Config
from scrapy_sieve._duplicates.verify import Document, Pair, Verifier
from scrapy_sieve._duplicates.verify.measures import MOST_PAIRS, measure
from scrapy_sieve._duplicates.verify.model import shipped_model, stacked
from scrapy_sieve._text.analysis import Analyser
from tests.articles import unrelated
from tests.duplicates.verify.corpus import STORIES, SUMMARIES, TURNS
from tests.duplicates.verify.stories import BRIDGE_ZH, DAM_EN

ODD = ["", " ", "。！？...", "😀😀", "word", "桥", "7", "-", "零", "\0", "\ud800", "a\udfffb 桥\ud800。", "ﷺ ㍿ ½", "[x]"]  # fmt: skip
PIECES = [*ODD, *"0159.,点一两十千万亿多m%$£¥↑▼()（）:\n。，不某每", "not ", "twenty", " million", "Oakes ", "a", "hk", "AA"]  # fmt: skip


@pytest.fixture(scope="module")
def analyser():
    return Analyser(Config())


@pytest.fixture(scope="module")
def compare(analyser):
    verifier = Verifier(Config(), analyser)

    def compare(new, old, new_title="", old_title=""):
        return verifier.compare([Pair(Document(new, new_title), Document(old, old_title))])[0]

    return compare


def scrambled(text, chance):
    for _ in range(chance.randint(1, 4)):
        at = chance.randint(0, len(text))
        insertion = "".join(chance.choices(PIECES, k=chance.randint(0, 3)))
        text = text[:at] + insertion + text[at + chance.randint(0, 6) :]
    return text


def scrambled_pairs(seed, count):
    chance = random.Random(seed)
    for _ in range(count):
        noise, title = ("".join(chance.choices(PIECES, k=size)) for size in (30, 5))
        text = chance.choice([noise, "", DAM_EN[:300], BRIDGE_ZH[:120], *STORIES.values()])
        new = chance.choice([text, text[: len(text) // 3], *SUMMARIES.values()])
        boilerplate = np.array(sorted(chance.sample(range(1 << 32), chance.randrange(2))), np.uint32)
        yield Pair(
            Document(scrambled(new, chance), scrambled(title, chance)), Document(text, title), boilerplate
        )


def assert_sound(found):
    scores = found.repost, found.summary
    assert all(0 <= share <= 1 for share in (*scores, found.overlap, found.coverage))
    assert not (found.objection and any(scores))
    assert found.objection or not any(edit.changes_a_fact for edit in found.edits)
    assert found.is_follow_up in (True, False)
    assert all(sentence and sentence in found.pair.new.text for sentence in found.added)


def test_odd_texts_and_titles_never_raise(compare):
    for first, second in product([*ODD, DAM_EN[:80]], repeat=2):
        assert_sound(compare(first, second))
        assert_sound(compare("", "", first, second))
        assert_sound(compare(BRIDGE_ZH[:60], BRIDGE_ZH[:60], first, second))


@pytest.mark.parametrize("seed", range(3))
def test_a_pair_gets_the_same_answers_in_any_batch(analyser, seed):
    def answers(found):
        assert_sound(found)
        return found.likelihood, found.repost, found.summary, found.objection, found.is_follow_up, found.added

    verifier, pairs = Verifier(Config(), analyser), list(scrambled_pairs(seed, 100))
    assert [*map(answers, verifier.compare(pairs))] == [
        answers(verifier.compare([pair])[0]) for pair in pairs
    ]


def test_logits_do_not_vary_with_the_batch_in_their_last_bit(analyser):
    def logits(pairs):
        found = measure(analyser, pairs)
        weighed = shipped_model().weigh(
            stacked(found.pairs), stacked(found.sentences), found.bounds, found.terms
        )
        return weighed.copy.tolist()

    pairs = list(scrambled_pairs(9, MOST_PAIRS))
    assert logits(pairs) == [logits([pair])[0] for pair in pairs]


def test_the_model_was_fitted_on_these_measures(analyser):
    found, arrays = measure(analyser, [Pair(Document(DAM_EN), Document(BRIDGE_ZH))]), shipped_model().arrays
    assert arrays["pair_measures"].tolist() == [*found.pairs]
    assert arrays["sentence_measures"].tolist() == [*found.sentences]


def test_a_run_of_words_does_not_cross_from_the_headline_into_the_body(compare):
    assert compare("delta gamma", "alpha beta delta gamma", "alpha beta").overlap == 0


@pytest.mark.parametrize("name", STORIES)
def test_only_verbatim_text_scores_1(compare, name):
    story = STORIES[name]
    assert compare(story, story).repost == compare(story.rpartition("\n")[0], story).repost == 1
    assert 0.5 < compare("\n".join(story.split("\n")[::-1]), story).repost < 1


@pytest.mark.parametrize("name", STORIES)
def test_paragraphs_in_any_order_are_all_copied(compare, name):
    chance, paragraphs = random.Random(0), STORIES[name].split("\n")
    for _ in range(10):
        chosen = chance.sample(paragraphs, chance.randint(2, len(paragraphs)))
        found = compare("\n".join(chosen), STORIES[name])
        assert found.overlap > 0.98
        assert (found.objection, found.added) == (None, [])


def test_unrelated_texts_score_0(compare):
    texts = unrelated(20)
    for new, old in zip(texts, texts[2:], strict=False):
        found = compare(new, old)
        assert (found.repost, found.summary, found.is_follow_up) == (0, 0, False)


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


@pytest.mark.parametrize(
    ("body", "first"),
    [
        ("This article is for subscribers only. Sign in to read on, or take out a trial today.", 0),
        ("本文为付费内容，订阅后可阅读全文。已经是会员？请登录您的账号继续阅读。", 1),
    ],
    ids=["en", "zh"],
)
def test_one_paywall_under_different_headlines_is_no_copy(compare, body, first):
    headlines = [text[: 20 if first else 60] for text in unrelated(40)[first::2]]
    assert all(compare(body, body, new, old).repost < 0.5 for new, old in pairwise(headlines))


@pytest.mark.parametrize("name", STORIES)
def test_an_article_is_no_copy_of_its_own_first_half(compare, name):
    paragraphs = STORIES[name].split("\n")
    assert compare(STORIES[name], "\n".join(paragraphs[: len(paragraphs) // 2])).objection
