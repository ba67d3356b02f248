"""The user's jieba dictionaries, stop words and IDF files, and the segmenters that take the dictionaries."""

import hashlib
import math
import re
import warnings
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from ..config import Config
from ..errors import SettingError
from .folding import fold_all
from .wordlists import read_lines, read_text, read_words

_GAP = r"[\s,;，；]+"
_ENTRY = re.compile(rf"(.+?)(?:{_GAP}(\d+))?(?:{_GAP}([a-zA-Z]{{1,4}}))?[,;]*")
_WEIGHT = re.compile(rf"(.+?){_GAP}(\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)[,;]*")
_COMMA_IN_NUMBER = re.compile(r"[\s,;]\d+,\d")  # `word 2,5` would be read as 5 for `word 2`
_MOST_FREQUENT = 1e12  # far more than any built-in word, and safe to sum in 64 bits
_JIEBA_PIECE = 2000  # jieba's time grows faster than the length of a run without punctuation

Segmenter = Callable[[str], list[str]]


class UserWord(NamedTuple):
    word: str
    frequency: int | None
    tag: str | None


class Dictionaries:
    """The files are parsed only when needed: with a cached lexicon, a large IDF file is merely read."""

    def __init__(self, config: Config) -> None:
        self._config = config

    def checksums(self) -> object:
        config = self._config
        named = {
            "SIEVE_USER_DICTS": config.user_dicts,
            "SIEVE_IDF_FILES": config.idf_files,
            "SIEVE_STOP_WORDS": config.stop_words,
        }
        return [
            (setting, hashlib.sha256(read_text(path, setting).encode()).hexdigest())
            for setting, paths in named.items()
            for path in paths
        ]

    @cached_property
    def entries(self) -> list[UserWord]:
        rows = list(_parse(self._config.user_dicts, "SIEVE_USER_DICTS", _ENTRY, "word [frequency] [tag]"))
        words = fold_all([row[0] for row in rows]).texts() if rows else []
        return [
            UserWord(word, int(min(float(count), _MOST_FREQUENT)) if count else None, tag and tag.lower())
            for word, (_, count, tag) in zip(words, rows, strict=True)
        ]

    def weights(self) -> Iterator[tuple[str, float]]:
        """Words as written, with their IDFs. The last for a word counts."""
        for word, number in _parse(self._config.idf_files, "SIEVE_IDF_FILES", _WEIGHT, "word idf"):
            if math.isfinite(idf := float(number)):
                yield word, idf
        for path in self._config.stop_words:
            yield from ((word, 0) for word in read_words(path, "SIEVE_STOP_WORDS"))

    def segmenter(self) -> Segmenter:
        """A segmenter of its own where there are entries, so that they reach no other user of the library."""
        return _jieba(self.entries) if self._config.segmenter == "jieba" else _rjieba(self.entries)


def _parse(
    paths: tuple[str, ...], setting: str, shape: re.Pattern[str], wanted: str
) -> Iterator[tuple[str, ...]]:
    for path in paths:
        for number, line in read_lines(path, setting):
            if not (line := line.replace('"', "").strip(",;")):
                continue
            if not (match := shape.fullmatch(line)) or ("," in line and _COMMA_IN_NUMBER.search(line)):
                raise SettingError(f"{setting}: line {number} of {path} must be `{wanted}`, got {line!r}")
            yield match.groups()


def _rjieba(entries: list[UserWord]) -> Segmenter:
    import rjieba

    if not entries:
        return rjieba.cut
    own = rjieba.Jieba()
    for word, frequency, tag in entries:
        own.add_word(word, frequency, tag)
    return own.cut


def _jieba(entries: list[UserWord]) -> Segmenter:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import jieba

    own = jieba.Tokenizer()
    # Tokenizer.initialize() would log to stderr and trust a cache file in the shared temp folder.
    own.FREQ, own.total = own.gen_pfdict(own.get_dict_file())
    own.initialized = True
    for word, frequency, tag in entries:
        # A frequency of 0 would put the word on a list that all of jieba's tokenizers share.
        own.add_word(word, 1 if frequency == 0 else frequency, tag)

    def cut(text: str) -> list[str]:
        starts = range(0, len(text), _JIEBA_PIECE)
        return [word for start in starts for word in own.cut(text[start : start + _JIEBA_PIECE])]

    return cut
