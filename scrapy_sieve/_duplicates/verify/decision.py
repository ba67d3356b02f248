"""Decides from the evidence whether a new text says anything that the old one does not.

The exact checks come first and cannot be overruled. The model weighs the rest.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..._text.wordlists import packaged_pattern
from ..index.fingerprints import LONGEST_SUMMARY
from .additions import flash_news, inserted_claim, inserted_clause, inserted_row, new_subject
from .changed_names import NAME
from .changes import Change, changes
from .comparison import Comparison
from .headlines import headline_news
from .measures import measures
from .passage import lazy

VERSION = 2
"""Raise it when a pair's score changes, so that stores judge their drops anew."""

_MUCH_SHORTER = 0.45  # as a share of the old text's length
_LEAST_OVERLAP, _LEAST_COVERAGE, _LEAST_CONTAINMENT = 0.45, 0.45, 0.3
_MOST_NOVELTY = (10, 18)  # in rare words: in other languages, and in Chinese
_LATEST_SUMMARY = 14 * 24  # hours
_REPEATED_SHARE, _REPEATED_SHARE_OF_OLD, _MOST_CHANGES = 0.25, 0.5, 4
_FINDINGS = {
    "is_verbatim",
    "overlap",
    "coverage",
    "novelty",
    "likelihood",
    "objection",
    "is_follow_up",
    "added",
}


class Evidence(Comparison):
    """All that is known of a pair, for the verdict and for whoever explains it."""

    _all_changes: list[tuple[Change, int]] | None = None

    def each_change(self) -> Iterator[tuple[Change, int]]:
        """With the number of its sentence. Most callers stop early, but a search that ends is remembered."""
        if self._all_changes is not None:
            yield from self._all_changes
            return
        found = []
        for change in changes(self):
            found.append(change)
            yield change
        self._all_changes = found

    @lazy
    def changes(self) -> list[Change]:
        return [] if self.is_verbatim else list(dict.fromkeys(change for change, _ in self.each_change()))

    @lazy
    def added(self) -> list[str]:
        """The sentences that the new text adds or changes, as it writes them."""
        if self.is_verbatim:
            return []
        each = self.sentences
        adds = self.own_sentences | ((each.story > 0.5) & (each.own_story > 0.5) & (each.novelty >= 1))
        adds[[number for _, number in self.each_change()]] = True
        # Where nothing else is new, the text was kept for a word or two.
        numbers = (adds if adds.any() else (each.story > 0.5) & (each.novelty > 0)).nonzero()[0]
        return self.new.as_written(numbers.tolist())

    @lazy
    def measures(self) -> dict[str, float]:
        return measures(self)

    @lazy
    def likelihood(self) -> float:
        """That the new text is a copy, as the model sees it."""
        scorer = self.model.scorers[scorer_for(self)]
        values = np.array(list(self.measures.values()), np.float32)
        return min(0.999, round(scorer.score(values, is_chinese=self.new.is_mostly_glyphs), 3))

    @lazy
    def objection(self) -> str | None:
        """What makes the new text news, whatever its score."""
        return _objection(self)

    @lazy
    def is_follow_up(self) -> bool:
        """Whether a kept text goes on with the old one's story. Another instance of a template does not."""
        if self.overlap < _REPEATED_SHARE and self.old_overlap < _REPEATED_SHARE_OF_OLD:
            return False
        if self.containment * max(1, self.length_ratio / 2) < _REPEATED_SHARE:
            return False
        for count, (change, _) in enumerate(self.each_change()):
            if count == _MOST_CHANGES or (change.kind == NAME and not self.own_sentences.any()):
                return False
        return True

    def findings(self) -> dict[str, Any]:
        """What is known so far of all that a verdict asks, as plain values."""
        return {name: value for name, value in vars(self).items() if name in _FINDINGS}

    def adopt(self, findings: dict[str, Any]) -> None:
        vars(self).update(findings)


def scorer_for(pair: Evidence) -> str:
    return "summary" if pair.is_reworded or pair.length_ratio <= _MUCH_SHORTER else "repost"


def is_worth_weighing(pair: Evidence) -> bool:
    """False where no copy has been seen, so that most pairs need no measures."""
    if pair.is_reworded:
        is_close = pair.novelty < _MOST_NOVELTY[pair.new.is_mostly_glyphs]
    else:
        is_close = pair.overlap >= _LEAST_OVERLAP
    return is_close and pair.coverage >= _LEAST_COVERAGE


def repost_score(pair: Evidence, least: float = 0) -> float:
    """From 0 to 1. A score under `least` is given as 0, which spares the exact checks."""
    return 0.0 if pair.is_reworded else _score(pair, least)


def summary_score(pair: Evidence, least: float = 0) -> float:
    return _score(pair, least) if pair.length_ratio <= LONGEST_SUMMARY else 0.0


def repost_objection(pair: Evidence) -> str | None:
    return "most of its wording is its own" if pair.is_reworded else summary_objection(pair)


def summary_objection(pair: Evidence) -> str | None:
    return pair.objection if is_worth_weighing(pair) else "most of its words are its own"


def _objection(pair: Evidence) -> str | None:
    if pair.adds_must_keep_word:
        return "it adds a must-keep word or a watched name"
    if pair.is_verbatim:
        return headline_news(pair)
    for change, _ in pair.each_change():
        return f"{change.kind} changed: {change.old or '(nothing)'} → {change.new or '(nothing)'}"
    notes = packaged_pattern(__file__, "corrections.txt")
    if notes.search(pair.new.text) and not notes.search(pair.old.text):
        return "it says that it is a correction"
    return flash_news(pair) or (_against_summary(pair) if pair.is_reworded else _against_repost(pair))


def _against_summary(pair: Evidence) -> str | None:
    """Its headline is in its own words too, so the model weighs that with the rest."""
    if (pair.hours_later or 0) > _LATEST_SUMMARY:
        return "it was published weeks later"
    return (name := new_subject(pair)) and f"its lead has a new name: {name}"


def _against_repost(pair: Evidence) -> str | None:
    if pair.containment < _LEAST_CONTAINMENT:
        return "it shares little but furniture and boilerplate"
    if claim := inserted_claim(pair):
        return f"it adds a turn of events: {claim}"
    if part := inserted_row(pair) or inserted_clause(pair):
        return f"it adds a row or a clause: {part}"
    return headline_news(pair)


def _score(pair: Evidence, least: float) -> float:
    if not pair.new.length or not (pair.is_verbatim or is_worth_weighing(pair)):
        return 0.0
    score = 1.0 if pair.is_verbatim else pair.likelihood
    return score if score >= least and not pair.objection else 0.0
