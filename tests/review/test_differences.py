import random

from scrapy_sieve import Config
from scrapy_sieve._duplicates.verify import Document, Pair, Verifier
from scrapy_sieve._review.differences import shown_differences
from scrapy_sieve._text.analysis import Analyser
from tests.articles import FERRY_EN, PLANT_ZH

ODD = ["", "😀", "e\u0301", "ﬁ", "\u200b", "\n\n", "㈱", "½", " 1,200 ", "。", "\ud800", "-"]


def test_whatever_is_listed_or_marked_stands_in_the_texts():
    chance, verifier = random.Random(0), Verifier(Config(), Analyser(Config()))

    def edited(text):
        for _ in range(chance.randrange(5)):
            at = chance.randrange(len(text) + 1)
            text = text[:at] + chance.choice(ODD) + text[at + chance.choice([0, 1, 9, 200]) :]
        return text

    sources = chance.choices([FERRY_EN, PLANT_ZH, "", "!"], k=150)
    pairs = [Pair(*(Document(edited(text), edited(text[:20])) for _ in range(2))) for text in sources]
    for comparison in verifier.compare(pairs):
        new, old, _ = comparison.pair
        sentences, changes, words, marks = shown_differences(comparison)
        assert all(piece in new.text for piece in (*sentences, *words))
        assert all(a in old.text + old.title and b in new.text + new.title for a, b in changes)
        for text, own in zip((new.text, old.text, new.title, old.title), marks, strict=True):
            assert all(0 <= start <= end <= len(text) for start, end, _ in own)
