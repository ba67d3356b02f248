"""Decides from the evidence whether a new text says anything that the old one does not.

The exact checks come first and cannot be overruled. The trees weigh the rest.
"""

import numpy as np

from ...text.wordlists import packaged_pattern
from .changed_words import NAME
from .changes import Change, changes
from .comparison import Comparison
from .headlines import headline_news
from .measures import measures
from .passage import lazy

VERSION = 2
"""Raise it when a pair's score changes, so that stores judge their drops anew."""

LONGEST_SUMMARY = 0.75  # as a share of its source's length
_MUCH_SHORTER = 0.45
_MOSTLY_COPIED = 0.55
_LEAST_OVERLAP, _LEAST_COVERAGE = 0.35, 0.45
_ONE_SENTENCE, _FLASH, _NOTICE = 44, 80, 120  # in size
_FLASH_WEIGHT = 5  # in rare words, however much boilerplate comes with them
_FLASH_NOVELTY = 0.06
_LATEST_SUMMARY = 14 * 24  # hours
_REPEATED_SHARE, _REPEATED_SHARE_OF_OLD, _MOST_CHANGES = 0.25, 0.5, 4


class Evidence(Comparison):
    """All that is known of a pair, for the verdict and for whoever explains it."""

    @lazy
    def changes(self) -> list[Change]:
        return [] if self.is_verbatim else list(dict.fromkeys(change for change, _ in changes(self)))

    @property
    def added(self) -> list[str]:
        """The sentences that the new text adds or changes, as it writes them."""
        if self.is_verbatim:
            return []
        numbers = {*self.own_sentences.nonzero()[0].tolist(), *(number for _, number in changes(self))}
        return self.new.as_written(sorted(numbers))

    @lazy
    def measures(self) -> dict[str, float]:
        return measures(self)

    @lazy
    def likelihood(self) -> float:
        """That the new text is a copy, as the trees see it."""
        trees = self.model.trees(trees_for(self))
        values = np.array(list(self.measures.values()), np.float32)
        return min(0.999, round(trees.score(values, is_chinese=self.new.is_mostly_glyphs), 3))


def trees_for(pair: Evidence) -> str:
    return "summary" if is_reworded(pair) or pair.length_ratio <= _MUCH_SHORTER else "repost"


def is_reworded(pair: Evidence) -> bool:
    """Whether the new text is short and in its own words, so that it can be a summary but no repost."""
    return pair.length_ratio <= LONGEST_SUMMARY and pair.overlap < _MOSTLY_COPIED


def is_worth_weighing(pair: Evidence) -> bool:
    return pair.coverage >= _LEAST_COVERAGE and (pair.overlap >= _LEAST_OVERLAP or is_reworded(pair))


def repost_score(pair: Evidence, least: float = 0) -> float:
    """From 0 to 1. A score under `least` is given as 0, which spares the exact checks."""
    return 0.0 if is_reworded(pair) else _score(pair, least)


def summary_score(pair: Evidence, least: float = 0) -> float:
    return _score(pair, least) if pair.length_ratio <= LONGEST_SUMMARY else 0.0


def repost_objection(pair: Evidence) -> str | None:
    return "most of its wording is its own" if is_reworded(pair) else summary_objection(pair)


def summary_objection(pair: Evidence) -> str | None:
    return objection(pair) if is_worth_weighing(pair) else "most of its words are its own"


def objection(pair: Evidence) -> str | None:
    """What makes the new text news, whatever its score."""
    if pair.adds_must_keep_word:
        return "it adds a must-keep word or a watched name"
    if is_reworded(pair) and (pair.hours_later or 0) > _LATEST_SUMMARY:
        return "it was published weeks later"
    if not pair.is_verbatim:
        for change, _ in changes(pair):
            return f"{change.kind} changed: {change.old or '(nothing)'} → {change.new or '(nothing)'}"
        if _is_flash_with_own_words(pair):
            return "it is a flash with words of its own"
        notes = packaged_pattern(__file__, "corrections.txt")
        if notes.search(pair.new.text) and not notes.search(pair.old.text):
            return "it says that it is a correction"
    # A summary has a headline in its own words, which the trees weigh with the rest.
    return None if is_reworded(pair) else headline_news(pair)


def _is_flash_with_own_words(pair: Evidence) -> bool:
    """In a sentence or two, every word counts."""
    longest = (
        _ONE_SENTENCE if is_reworded(pair) else _FLASH if pair.length_ratio <= LONGEST_SUMMARY else _NOTICE
    )
    if pair.story_size >= longest and pair.story_weight >= _FLASH_WEIGHT:
        return False
    each = pair.sentences
    in_story = (each.story > 0.5) | (each.uncopied < 0.5)
    return bool(each.novelty @ in_story > _FLASH_NOVELTY * (each.weight @ in_story))


def _score(pair: Evidence, least: float) -> float:
    if not pair.new.length or not (pair.is_verbatim or is_worth_weighing(pair)):
        return 0.0
    score = 1.0 if pair.is_verbatim else pair.likelihood
    return score if score >= least and not objection(pair) else 0.0


def is_follow_up(pair: Evidence) -> bool:
    """Whether a kept text goes on with the old one's story. Another instance of a template does not."""
    old_share = pair.overlap * pair.new.length / max(1, pair.old.length)
    if pair.overlap < _REPEATED_SHARE and old_share < _REPEATED_SHARE_OF_OLD:
        return False
    if pair.containment * max(1, pair.length_ratio / 2) < _REPEATED_SHARE:
        return False
    for count, (change, _) in enumerate(changes(pair)):
        if count == _MOST_CHANGES or (change.kind == NAME and not pair.own_sentences.any()):
            return False
    return True
