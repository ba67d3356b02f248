"""Decides from the evidence whether a new text says anything that the old one does not.

The exact checks come first and cannot be overruled. The trees weigh the rest.
"""

from collections.abc import Iterator

import numpy as np

from ...text.folding import DIGIT
from ...text.wordlists import packaged_pattern
from .changed_words import NAME, _is_misspelling
from .changes import Change, changes
from .comparison import Comparison
from .headlines import headline_news
from .measures import measures
from .passage import Passage, Span, lazy

VERSION = 2
"""Raise it when a pair's score changes, so that stores judge their drops anew."""

LONGEST_SUMMARY = 0.75  # as a share of its source's length
_MUCH_SHORTER = 0.45
_MOSTLY_COPIED = 0.55
_LEAST_OVERLAP, _LEAST_COVERAGE, _LEAST_CONTAINMENT = 0.45, 0.45, 0.3
_MOST_NOVELTY = (10, 18)  # in rare words: in other languages, and in Chinese
_ONE_SENTENCE, _FLASH, _NOTICE = 44, 80, 120  # in size
_FLASH_WEIGHT = 5  # in rare words, however much boilerplate comes with them
_FLASH_NOVELTY, _ONE_RUN = 0.06, 0.7
_RARE_NAME = 100  # in weight
_LONGEST_RESPELLING = 6  # in size
_LATEST_SUMMARY = 14 * 24  # hours
_REPEATED_SHARE, _REPEATED_SHARE_OF_OLD, _MOST_CHANGES = 0.25, 0.5, 4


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

    @property
    def added(self) -> list[str]:
        """The sentences that the new text adds or changes, as it writes them."""
        if self.is_verbatim:
            return []
        numbers = {*self.own_sentences.nonzero()[0].tolist(), *(number for _, number in self.each_change())}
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
    """False where no copy has been seen, so that most pairs need no measures."""
    if pair.coverage < _LEAST_COVERAGE:
        return False
    if is_reworded(pair):
        return pair.novelty < _MOST_NOVELTY[pair.new.is_mostly_glyphs]
    return pair.overlap >= _LEAST_OVERLAP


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
    if is_reworded(pair) and (name := _new_subject(pair)):
        return f"its lead has a new name: {name}"
    if not pair.is_verbatim:
        for change, _ in pair.each_change():
            return f"{change.kind} changed: {change.old or '(nothing)'} → {change.new or '(nothing)'}"
        if not is_reworded(pair) and pair.containment < _LEAST_CONTAINMENT:
            return "it shares little but furniture and boilerplate"
        if flash := _flash_news(pair):
            return flash
        notes = packaged_pattern(__file__, "corrections.txt")
        if notes.search(pair.new.text) and not notes.search(pair.old.text):
            return "it says that it is a correction"
    # A summary has a headline in its own words, which the trees weigh with the rest.
    return None if is_reworded(pair) else headline_news(pair)


def _new_subject(pair: Evidence) -> str | None:
    """A rare name that opens the new text where another opened the old. Chinese tags are too rough for it."""

    def own_names(side: Passage, other: Passage) -> list[str]:
        lead = slice(0, side.sentences[1])
        is_name = side.capitals[lead] & (side.unit_weights[lead] >= _RARE_NAME) & (side.breaks[lead] == 0)
        names = (side.spelling(unit, unit + 1) for unit in is_name.nonzero()[0].tolist())
        return [name for name in names if len(name) > 4 and name[:4] not in other.text]

    came = own_names(pair.new, pair.old)
    return came[0] if came and own_names(pair.old, pair.new) else None


def _flash_news(pair: Evidence) -> str | None:
    """In a sentence or two, every word counts."""
    is_short = pair.length_ratio <= LONGEST_SUMMARY
    is_sentence = pair.story_size < _ONE_SENTENCE
    longest = _ONE_SENTENCE if is_reworded(pair) else _FLASH if is_short else _NOTICE
    if pair.story_size >= longest and pair.story_weight >= _FLASH_WEIGHT:
        return None
    # A preview has all the words of the flash that follows it: "may appeal", then "appealed".
    if (
        is_sentence
        and is_short
        and max((end - start for start, end, _ in pair.blocks), default=0) < _ONE_RUN * pair.new.length
    ):
        return "it is a flash that is no plain excerpt"
    each = pair.sentences
    in_story = ((each.story > 0.5) | (each.uncopied < 0.5)).repeat(np.diff(pair.new.sentences))
    # What an exact check has let pass, such as a respelt unit or a slip, is no word of its own.
    for start, end, old_start, old_end, _ in pair.edits:
        if _is_respelling(Span(pair.new, start, end), Span(pair.old, old_start, old_end)):
            in_story[start:end] = False
    weights = pair.weights * pair.new.words_in(in_story)
    return (
        "it is a flash with words of its own"
        if weights @ pair.novel > _FLASH_NOVELTY * weights.sum()
        else None
    )


def _is_respelling(new: Span, old: Span) -> bool:
    if not (0 < new.size() <= _LONGEST_RESPELLING and old.end - old.start <= _LONGEST_RESPELLING):
        return False
    is_figure = DIGIT in old.passage.kinds[max(0, old.start - 2) : old.end].tolist()
    return is_figure or (old.start < old.end and _is_misspelling(new, old))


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
    for count, (change, _) in enumerate(pair.each_change()):
        if count == _MOST_CHANGES or (change.kind == NAME and not pair.own_sentences.any()):
            return False
    return True
