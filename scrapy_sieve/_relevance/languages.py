"""Sorts texts by language or script, since what is learnt of one says nothing of another."""

import numpy as np

from .._text.analysis import Words
from .._text.arrays import owners
from ..config._topics import LANGUAGES

# Where each run of code points starts. Latin script is English if the dictionary knows its words.
_SCRIPTS = {
    0: "latin",
    0x370: "greek",
    0x400: "cyrillic",
    0x530: "other",
    0x590: "hebrew",
    0x600: "arabic",
    0x900: "indic",
    0xE00: "thai",
    0xE80: "other",
    0x1E00: "latin",
    0x1F00: "other",
    0x3040: "japanese",
    0x3100: "chinese",
    0xA000: "other",
    0xAC00: "korean",
    0xD800: "other",
}
_ENGLISH, _LATIN, _JAPANESE = map(LANGUAGES.index, ("english", "latin", "japanese"))
_BLOCK = 16
_BY_BLOCK = np.array([LANGUAGES.index(name) for name in _SCRIPTS.values()]).repeat(
    np.diff([*_SCRIPTS, 0x10000]) // _BLOCK
)
_NON_LATIN_WEIGHT = 10  # texts in every script quote Latin words, but seldom the other way round
_KANA_WEIGHT = 4  # Japanese is often more than half Chinese characters
_UNKNOWN_WEIGHT = 3  # English has few unknown words, while a third of French looks English
_WEIGHTS = np.full(len(LANGUAGES), _NON_LATIN_WEIGHT)
_WEIGHTS[[_ENGLISH, _LATIN, _JAPANESE]] = 1, 1, _NON_LATIN_WEIGHT * _KANA_WEIGHT


def languages(words: Words, count: int) -> list[str]:
    """The language of most of the words of each article. Texts after the first `count` are their titles."""
    codes = words.folded.codes[words.starts]
    scripts = _BY_BLOCK.take(codes // _BLOCK, mode="clip")
    scripts[(scripts == _LATIN) & words.known] = _ENGLISH
    cells = (owners(words.bounds) % max(count, 1) * len(LANGUAGES) + scripts)[codes > ord("9")]
    votes = np.bincount(cells, minlength=count * len(LANGUAGES)).reshape(-1, len(LANGUAGES)) * _WEIGHTS
    return list(map(_winner, votes.tolist()))


def _winner(votes: list[int]) -> str:
    english, unknown = votes[_ENGLISH], votes[_LATIN]
    votes[_ENGLISH] = votes[_LATIN] = 0
    votes[_LATIN if unknown * _UNKNOWN_WEIGHT > english + _UNKNOWN_WEIGHT else _ENGLISH] = english + unknown
    return LANGUAGES[votes.index(max(votes))]
