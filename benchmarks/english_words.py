"""Writes the package's English word table from wordfreq: `python -m benchmarks.english_words`."""

import math
import re
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path

from wordfreq import get_frequency_dict

from scrapy_sieve._text import lexicon

TABLE = Path(lexicon.__file__).with_name("data") / "english-words.txt"
WORDS = 60_000
WORDS_PER_ARTICLE = 400
SHORTEST_STEM = 3
ENDING = re.compile(
    r"(?:(?<=([bdgmnprt]))\1(?:ed|ing)|ations?|ating|ated|ates?|ments?|ions?|ings?|ies|ied|ed|es|ly|e|y|(?<![su])s)$"
)
TAGS = (
    (re.compile(r"..(?:ly)$"), "d"),
    (re.compile(r"..(?:ed|ing|ize|ise|ify)$"), "v"),
    (re.compile(r"...(?:ous|ful|less|able|ible|ical|est)$"), "a"),
)
HEADER = f"""\
# English words. Each line is a weight (IDF in sixteenths), a part of speech, the number of letters to cut
# to reach the stem, then words. `python -m benchmarks.english_words` writes this file.
#
# Adapted from the word frequencies of wordfreq {version("wordfreq")}, copyright Robyn Speer
# (https://github.com/rspeer/wordfreq): its commonest English words, with frequencies turned into weights.
# Like that data, this file is under the Creative Commons Attribution-ShareAlike 4.0 licence, without
# warranty (https://creativecommons.org/licenses/by-sa/4.0/). Keep this notice with it.
# wordfreq's sources include Google Books Ngrams, the Leeds Internet Corpus, Wikipedia, ParaCrawl,
# OpenSubtitles, and the SUBTLEX word lists of Marc Brysbaert et al., which are freely available data.
"""


def facts(word: str, frequency: float) -> tuple[int, str, int]:
    share_of_articles = -math.expm1(-frequency * WORDS_PER_ARTICLE)
    idf = min(lexicon.RARE_IDF, 1 - math.log(share_of_articles)) if len(word) > 1 else 1
    tag = next((tag for pattern, tag in TAGS if pattern.search(word)), "n")
    ending = ENDING.search(word, SHORTEST_STEM)
    return round(idf * lexicon.WEIGHT_PER_IDF), tag, len(ending[0]) if ending else 0


def main() -> None:
    alike = defaultdict(list)
    for word, frequency in list(get_frequency_dict("en").items())[:WORDS]:
        if word.isascii() and word.isalpha():
            alike[facts(word, frequency)].append(word)
    lines = (" ".join([*map(str, shared), *sorted(words)]) + "\n" for shared, words in sorted(alike.items()))
    TABLE.write_text(HEADER + "".join(lines), "utf-8")


if __name__ == "__main__":
    main()
