"""Sorts texts by language or script, since what is learnt of one says nothing of another."""

import numpy as np

from ..text.analysis import Words
from ..text.arrays import Positions, owners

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
LANGUAGES = ("english", *dict.fromkeys(_SCRIPTS.values()))
_ENGLISH, _LATIN, _CHINESE, _JAPANESE = map(LANGUAGES.index, ("english", "latin", "chinese", "japanese"))
_BLOCK = 16
_BY_BLOCK = np.array([LANGUAGES.index(name) for name in _SCRIPTS.values()]).repeat(
    np.diff([*_SCRIPTS, 0x10000]) // _BLOCK
)
_NON_LATIN_WEIGHT = 10  # texts in every script quote Latin words, but seldom the other way round
_KANA_WEIGHT = 4  # Japanese is often more than half Chinese characters
_UNKNOWN_WEIGHT = 3  # English has few unknown words, while a third of French looks English


def languages(words: Words, titles: Words) -> list[str]:
    """The language that most of the words of each text and its title are in."""
    votes = _votes(words) + _votes(titles)
    english, unknown = votes[:, _ENGLISH].copy(), votes[:, _LATIN].copy()
    foreign = unknown * _UNKNOWN_WEIGHT > english + _UNKNOWN_WEIGHT
    votes[:, _ENGLISH] = (english + unknown) * ~foreign
    votes[:, _LATIN] = (english + unknown) * foreign
    votes[:, _LATIN + 1 :] *= _NON_LATIN_WEIGHT
    votes[:, _JAPANESE] *= _KANA_WEIGHT
    return [LANGUAGES[number] for number in votes.argmax(axis=1).tolist()]


def _votes(words: Words) -> Positions:
    """The count of words by text and language."""
    codes = words.folded.codes.take(words.starts)
    scripts = _BY_BLOCK.take(codes // _BLOCK, mode="clip")
    scripts[(scripts == _LATIN) & words.known] = _ENGLISH
    cells = (owners(words.bounds) * len(LANGUAGES) + scripts)[codes > ord("9")]
    return np.bincount(cells, minlength=len(words) * len(LANGUAGES)).reshape(-1, len(LANGUAGES))
