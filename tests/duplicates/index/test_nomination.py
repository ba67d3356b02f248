import random
from collections import Counter, defaultdict

import numpy as np
import pytest

from scrapy_sieve import Config
from scrapy_sieve._duplicates.index.fingerprints import Fingerprinter, Keys
from scrapy_sieve._duplicates.index.nomination import Nominator
from scrapy_sieve._duplicates.index.sketch import exact_figures
from scrapy_sieve._stores.base import MOST_HOLDERS
from scrapy_sieve._text.analysis import Analyser
from scrapy_sieve._text.folding import fold_all
from tests.articles import FERRY_EN, MUSEUM_ZH, PLANT_ZH

FIRST_ID = 100


class ListedPostings(defaultdict):
    def look_up(self, keys):
        pairs = [(place, id_) for place, key in enumerate(keys.tolist()) for id_ in self[key]]
        return tuple(np.array(pairs[::-1], np.intp).reshape(-1, 2).T)


@pytest.mark.parametrize("count", [1, 2, 40])
@pytest.mark.parametrize("seed", range(5))
def test_nominees_are_those_of_a_plain_count_article_by_article(seed, count):
    chance = random.Random(seed)
    holders = ListedPostings(
        list, {key: chance.sample(range(FIRST_ID), chance.randrange(40)) for key in range(30)}
    )
    rows = sorted(
        (key, number, key % 3 * 5, chance.random() < 0.8)
        for number in range(count)
        for key in chance.sample(range(50), chance.randrange(1, 20))
    )
    values, texts, words, stored = map(np.array, zip(*rows, strict=True))
    keys = Keys(texts, values.astype(np.uint32), words, stored)
    indexed = np.array([chance.random() < 0.8 for _ in range(count)])
    nominator = Nominator(keys, holders, FIRST_ID)

    for number in range(count):
        own, clause_words, pairs = [row for row in rows if row[1] == number], Counter(), Counter()
        for key, _, length, _ in own:
            for id_ in holders[key] if len(holders[key]) <= MOST_HOLDERS else ():
                clause_words[id_] += length
                pairs[id_] += not length
        found = nominator.nominate(np.arange(count) == number, indexed)
        assert list(zip(*found.nominees, strict=True)) == [
            (number, id_, clause_words[id_], pairs[id_]) for id_ in sorted(pairs)
        ]
        recurring = [key for key, _, length, _ in own if length and len(holders[key]) >= 3]
        assert found.boilerplate.of(number).tolist() == recurring
        for key, _, _, is_stored in own:
            holders[key] += [FIRST_ID + number] * int(is_stored and indexed[number])


def test_a_text_gets_the_same_fingerprints_in_any_batch():
    analyser = Analyser(Config())
    fingerprint, texts = (
        Fingerprinter(Config(), analyser),
        ["", PLANT_ZH, "1,250", FERRY_EN, "。", MUSEUM_ZH * 9],
    )

    def described(prints, number):
        keys = [column[prints.keys.texts == number].tolist() for column in prints.keys[1:]]
        columns = (prints.keyword_simhashes, prints.keyword_counts, prints.known_shares, prints.is_short)
        rows = [column[number].tolist() for column in (*columns, *prints.word_probes, *prints.figure_probes)]
        return prints.packed_prints[number], keys, rows

    together = fingerprint(analyser.words(texts))
    for number, text in enumerate(texts):
        assert described(together, number) == described(fingerprint(analyser.words([text])), 0)


def test_a_figure_is_known_by_its_significant_digits():
    first, *respelt, other, rounded = exact_figures(
        fold_all(["1,240", "约12400万", "0.0124 of", "1,241", "1,200 or 12"])
    )
    assert len(first) == 1
    assert respelt == [first, first]
    assert len(other - first) == 1
    assert not rounded
