"""Cuts Chinese into words. Each segmenter has a dictionary of its own."""

import warnings
from collections.abc import Callable

from .dictionaries import Dictionaries

Segmenter = Callable[[str], list[str]]
_JIEBA_PIECE = 2000  # jieba's time grows faster than the length of a run without punctuation


def load_segmenter(name: str, dictionaries: Dictionaries) -> Segmenter:
    return _jieba(dictionaries) if name == "jieba" else _rjieba(dictionaries)


def _rjieba(dictionaries: Dictionaries) -> Segmenter:
    import rjieba

    if not dictionaries.entries:
        return rjieba.cut
    own = rjieba.Jieba()
    for word, frequency, tag in dictionaries.entries:
        own.add_word(word, frequency, tag)
    return own.cut


def _jieba(dictionaries: Dictionaries) -> Segmenter:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import jieba

    own = jieba.Tokenizer()
    # Tokenizer.initialize() would log to stderr and trust a cache file in the shared temp folder.
    own.FREQ, own.total = own.gen_pfdict(own.get_dict_file())
    own.initialized = True
    for word, frequency, tag in dictionaries.entries:
        # A frequency of 0 would put the word on a list that all of jieba's tokenizers share.
        own.add_word(word, 1 if frequency == 0 else frequency, tag)

    def cut(text: str) -> list[str]:
        starts = range(0, len(text), _JIEBA_PIECE)
        return [word for start in starts for word in own.cut(text[start : start + _JIEBA_PIECE])]

    return cut
