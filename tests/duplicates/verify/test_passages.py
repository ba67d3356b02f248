import random

import pytest

from scrapy_sieve import Config
from scrapy_sieve._duplicates.verify import Document, Verifier
from scrapy_sieve._text.analysis import Analyser

PIECES = ["Soon", "U", "Corp", "ferry", "The", "12", "港", ".", ".", "。", ",", " ", " ", "\n"]


def described(passage):
    arrays = (passage.breaks, passage.full_stops[1:], passage.sentences, passage.starts, passage.pairs)
    return [array.tolist() for array in arrays], passage.signatures()


@pytest.mark.parametrize("seed", range(3))
def test_a_text_is_read_alike_whatever_is_read_beside_it(seed):
    chance, verifier = random.Random(seed), Verifier(Config(), Analyser(Config()))
    documents = [Document("".join(chance.choices(PIECES, k=chance.randrange(8)))) for _ in range(300)]
    alone = [described(verifier.read([document])[0]) for document in documents]
    assert list(map(described, verifier.read(documents))) == alone
