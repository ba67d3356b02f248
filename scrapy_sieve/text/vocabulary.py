"""What is known of each word: jieba's tables for Chinese, wordfreq for English, then the user's files."""

import math
import re
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from .dictionaries import Dictionaries
from .wordlists import packaged_lines

RARE_IDF = 11.0  # about the median of jieba's table
_ENGLISH_WORDS = 60_000
_WORDS_PER_ARTICLE = 400
_ENDING = re.compile(
    r"(?:(?<=([bdgmnprt]))\1(?:ed|ing)|ations?|ating|ated|ates?|ments?|ions?|ings?|ies|ied|ed|es|ly|e|y|(?<![su])s)$"
)
_SHORTEST_STEM = 3
_ENGLISH_TAGS = (
    (re.compile(r"..(?:ly)$"), "d"),
    (re.compile(r"..(?:ed|ing|ize|ise|ify)$"), "v"),
    (re.compile(r"...(?:ous|ful|less|able|ible|ical|est)$"), "a"),
)


class Entry(NamedTuple):
    idf: float
    tag: str
    ending: int = 0  # letters to cut to reach the stem


def vocabulary(dictionaries: Dictionaries) -> dict[str, Entry]:
    words = _chinese() | _english()
    for line in packaged_lines(__file__, "function-words.txt"):
        tag, *listed = line.split()
        words.update(dict.fromkeys(listed, Entry(0, tag)))
    rare = Entry(RARE_IDF, "nz")
    for word, _, user_tag in dictionaries.entries:
        known = words.get(word, rare)
        words[word] = known._replace(tag=user_tag or known.tag)
    for word, idf in [*dictionaries.idf, *((word, 0.0) for word in dictionaries.stop_words)]:
        words[word] = words.get(word, rare)._replace(idf=idf)
    return words


def _chinese() -> dict[str, Entry]:
    # Found, not imported: importing jieba is slow and prints warnings.
    spec = find_spec("jieba")
    assert spec and spec.origin
    folder = Path(spec.origin).parent
    weights = (folder / "analyse" / "idf.txt").read_text("utf-8").lower().split()
    idf = dict(zip(weights[::2], map(float, weights[1::2]), strict=True))
    cells = (folder / "dict.txt").read_text("utf-8").lower().split()
    words = {}
    for word, count, tag in zip(cells[::3], cells[1::3], cells[2::3], strict=True):
        # The IDF table has no single characters, which say little however rare they are.
        weight = idf.get(word, RARE_IDF) if len(word) > 1 else min(4.0, max(0.5, 12 - math.log(int(count))))
        words[word] = Entry(0 if tag[0] in "cepruy" else weight, tag)
    return words


def _english() -> dict[str, Entry]:
    from wordfreq import get_frequency_dict

    words = {}
    for word, frequency in list(get_frequency_dict("en").items())[:_ENGLISH_WORDS]:
        if word.isascii() and word.isalpha():
            share_of_articles = -math.expm1(-frequency * _WORDS_PER_ARTICLE)
            tag = next((tag for pattern, tag in _ENGLISH_TAGS if pattern.search(word)), "n")
            ending = _ENDING.search(word, _SHORTEST_STEM)
            idf = min(RARE_IDF, 1 - math.log(share_of_articles))
            words[word] = Entry(idf if len(word) > 1 else 1, tag, len(ending[0]) if ending else 0)
    return words
