"""Finds what the user said of the topic in a text: seeds, related and unrelated words, and samples."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..text.analysis import Words
from ..text.arrays import Codes, Positions, owners
from ..text.folding import fold_all
from ..text.phrases import PhraseFinder
from .terms import TermBatch

_CHANCE_LIKENESS = 0.04  # what texts on different subjects have in common


class CueFinder:
    """Finds listed words and phrases. An English one is found in its singular and its plural."""

    def __init__(self, cues: Sequence[str]) -> None:
        folded = fold_all(cues).texts()
        forms = {form: number for number, cue in enumerate(folded) for form in _other_numbers(cue)}
        forms.update({cue: number for number, cue in enumerate(folded)})
        self._finder = PhraseFinder(list(forms), inside_chinese_words=True)
        self._cues = np.array(list(forms.values()), np.intp)

    def find(self, words: Words) -> tuple[Positions, Positions, Positions]:
        """For each hit: the number of its text, of its cue, and of its first word."""
        hits = self._finder.find(words)
        first = words.ends.searchsorted(hits.starts, "right")
        last = words.starts.searchsorted(hits.ends) - 1
        found = (first <= last).nonzero()[0]  # a cue of symbols alone covers no word
        # 旅游 counts in 旅游业, but 面试 does not in 全面试点.
        found = found[
            (first[found] == last[found])
            | (words.starts[first[found]] >= hits.starts[found])
            | (words.ends[last[found]] <= hits.ends[found])
        ]
        return hits.texts[found], self._cues[hits.phrases[found]], first[found]


def _other_numbers(cue: str) -> list[str]:
    if not re.search(r"[a-z]{2}$", cue):
        return []
    if re.search(r"[a-z]{3}[^suiw]s$", cue):  # not "news", "virus" or "aids"
        return [cue[:-1], re.sub(r"(?<=[hsxz])es$", "", re.sub("ies$", "y", cue))]
    return [re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(ch|sh|[sxz])$", r"\1e", cue)) + "s"]


class SampleLikeness:
    """How much more a text resembles the related samples than the unrelated ones, from -1 to 1."""

    def __init__(self, related: TermBatch, unrelated: TermBatch, seeds: Codes) -> None:
        # A seed with two meanings is in the samples of both.
        sides = [batch.terms[~np.isin(batch.terms["id"], seeds)] for batch in (related, unrelated)]
        self._ids = np.unique(np.concatenate([side["id"] for side in sides] + [np.zeros(1, np.uint32)]))
        self._weights = np.zeros(len(self._ids))
        for side, sign in zip(sides, (1, -1), strict=True):
            centre = np.bincount(self._ids.searchsorted(side["id"]), side["value"], len(self._ids))
            self._weights += sign * centre / (np.sqrt(np.square(centre).sum()) or 1)

    def __call__(self, batch: TermBatch) -> NDArray[np.float64]:
        places = self._ids.searchsorted(batch.terms["id"]) % len(self._ids)
        shared = batch.terms["value"] * self._weights[places] * (self._ids[places] == batch.terms["id"])
        likeness = np.bincount(owners(batch.bounds), shared, len(batch.bounds) - 1).astype(np.float64)
        likeness -= likeness.clip(-_CHANCE_LIKENESS, _CHANCE_LIKENESS)
        return likeness
