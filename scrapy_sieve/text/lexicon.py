"""The vocabulary as a hash table that numpy can search."""

from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .arrays import Bytes, Flags, Hashes, Positions, SpanHasher
from .cache import cached, digest
from .dictionaries import Dictionaries
from .folding import SIGNATURE, fold_all
from .vocabulary import RARE_IDF, vocabulary

TAGS = tuple(
    "x eng m n nr nrt nrfg ns nt nz ng v vn vd vg vi vq a ad an ag b c d df dg e f g h i j k l mg mq o p q "  # noqa: SIM905
    "r rg rr rz s t tg u ud ug uj ul uv uz y z zg".split()
)
TAG_NUMBER = {tag: number for number, tag in enumerate(TAGS)}


def tag_number(tag: str) -> int:
    """A tag that jieba lacks falls back on its first letter."""
    return TAG_NUMBER.get(tag, TAG_NUMBER.get(tag[:1], 0))


def tag_mask(prefixes: Iterable[str]) -> Flags:
    """By tag number: whether the tag starts with one of the prefixes."""
    wanted = tuple(prefixes)
    return np.array([tag.startswith(wanted) for tag in TAGS])


WEIGHT_PER_IDF = 16  # weights are IDFs in sixteenths, so that all sums are exact
RARE_WEIGHT = round(RARE_IDF * WEIGHT_PER_IDF)
COMMON_WEIGHT = 3 * WEIGHT_PER_IDF  # a word in one article of twenty
_SLOT_BITS = 21
_FACT_BITS = np.uint64(24)  # a slot holds the word's hash above a byte each of ending, tag and weight
_FACT_MASK = np.uint64((1 << 24) - 1)


class Facts(NamedTuple):
    known: Flags
    weights: Bytes
    tags: Bytes
    endings: Bytes


class Lexicon:
    def __init__(self, dictionaries: Dictionaries) -> None:
        self.signature = digest(SIGNATURE, _sources(), dictionaries)
        self._slots: Hashes = cached(f"lexicon-{self.signature}", lambda: _build(dictionaries))

    def look_up(self, hashes: Hashes) -> Facts:
        """Facts for each hashed word, all zero where it is unknown."""
        places = _home(hashes)
        slots = self._slots.take(places)
        open_ = (slots ^ hashes > _FACT_MASK).nonzero()[0]
        open_ = open_[slots.take(open_) != 0]
        step = 0
        while len(open_):
            step += 1
            slots[open_] = found = self._slots.take(places[open_] + step, mode="wrap")
            open_ = open_[(found ^ hashes[open_] > _FACT_MASK) & (found != 0)]
        facts = slots.view(np.uint8)
        return Facts(slots != 0, facts[0::8].copy(), facts[1::8].copy(), facts[2::8])


def _home(hashes: Hashes) -> Positions:
    return (hashes >> np.uint64(64 - _SLOT_BITS)).view(np.intp)


def _sources() -> list[object]:
    """What shapes the table, so that a new release of any of it gets a new table and a new index."""
    here = Path(__file__).parent
    own = ("lexicon.py", "vocabulary.py", "arrays.py", "data/function-words.txt")
    tables = (("jieba", "dict.txt"), ("jieba", "analyse/idf.txt"), ("wordfreq", "data/large_en.msgpack.gz"))
    sizes = [
        (Path(spec.origin).parent / name).stat().st_size
        for package, name in tables
        if (spec := find_spec(package)) and spec.origin
    ]
    return [*((here / name).read_text("utf-8") for name in own), *sizes]


def _build(dictionaries: Dictionaries) -> Hashes:
    words = vocabulary(dictionaries)
    folded = fold_all(list(words))
    hashes = SpanHasher(folded.codes)(folded.bounds[:-1], folded.bounds[1:] - 1)
    facts = np.array(
        [
            entry.ending << 16 | tag_number(entry.tag) << 8 | min(255, round(entry.idf * WEIGHT_PER_IDF))
            for entry in words.values()
        ],
        np.uint64,
    )
    # Words already in folded form go first, then common ones, which are thus found at the first probe.
    refolded = np.array([word != plain for word, plain in zip(words, folded.texts(), strict=True)])
    order = np.lexsort((facts & np.uint64(255), refolded))
    waiting = (hashes >> _FACT_BITS << _FACT_BITS | facts)[order]
    slots = np.zeros(1 << _SLOT_BITS, np.uint64)
    step = 0
    while len(waiting):
        places = (_home(waiting) + step) % len(slots)
        taken, first = np.unique(places, return_index=True)
        free = slots[taken] == 0
        slots[taken[free]] = waiting[first[free]]
        waiting = waiting[(slots[places] ^ waiting) >> _FACT_BITS != 0]
        step += 1
    return slots
