"""Other tools, as their users set them up: `python -m benchmarks.peers NAME IN.jsonl.gz KEPT.jsonl`."""

import gzip
import json
import sys
from collections import Counter
from collections.abc import Callable

PERMUTATIONS = 128
IsNew = Callable[[int, str], bool]


def is_chinese(text: str) -> bool:
    return len(text[:200].encode()) > 1.5 * len(text[:200])


def shingles(text: str) -> set[str]:
    """Five characters in Chinese, three words in English."""
    if is_chinese(text):
        return {text[at : at + 5] for at in range(len(text) - 4)}
    words = text.lower().split()
    return {" ".join(words[at : at + 3]) for at in range(len(words) - 2)}


def datasketch() -> IsNew:
    from datasketch import MinHash, MinHashLSH

    index, empty = MinHashLSH(0.8, PERMUTATIONS), MinHash(PERMUTATIONS)

    def is_new(number: int, text: str) -> bool:
        sketch = empty.copy()  # much faster than drawing the permutations anew
        sketch.update_batch([shingle.encode() for shingle in shingles(text)])
        if index.query(sketch):
            return False
        index.insert(number, sketch)
        return True

    return is_new


def rensa() -> IsNew:
    from rensa import RMinHash, RMinHashLSH

    index, sketches = RMinHashLSH(0.7, PERMUTATIONS, 16), {}

    def is_new(number: int, text: str) -> bool:
        sketch = RMinHash(PERMUTATIONS, 42)
        sketch.update(list(shingles(text)))
        if any(sketch.jaccard(sketches[other]) >= 0.7 for other in index.query(sketch)):
            return False
        index.insert(number, sketch)
        sketches[number] = sketch
        return True

    return is_new


def simhash() -> IsNew:
    import logging

    import jieba
    from simhash import Simhash, SimhashIndex

    logging.disable(logging.WARNING)
    index = SimhashIndex([], k=3)

    def is_new(number: int, text: str) -> bool:
        # Left in, punctuation and particles would make unrelated texts look alike.
        words, shortest = (jieba.cut(text), 2) if is_chinese(text) else (text.lower().split(), 4)
        fingerprint = Simhash(Counter(word for word in words if len(word) >= shortest))
        if index.get_near_dups(fingerprint):
            return False
        index.add(str(number), fingerprint)
        return True

    return is_new


PEERS = {peer.__name__: peer for peer in (datasketch, rensa, simhash)}

if __name__ == "__main__":
    check = PEERS[sys.argv[1]]()
    with (
        gzip.open(sys.argv[2], "rt", encoding="utf-8") as lines,
        open(sys.argv[3], "w", encoding="utf-8") as kept,
    ):
        kept.writelines(line for number, line in enumerate(lines) if check(number, json.loads(line)["text"]))
