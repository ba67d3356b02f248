"""Decides from a pair's measures, the model's answer and the exact checks whether the new article is news."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from ..._text.analysis import Analyser
from ..._text.phrases import MustKeepWords
from ..._text.wordlists import packaged_pattern
from ..index.fingerprints import LONGEST_SUMMARY
from .alignment import Passage, Passages, Span
from .edits import Differences, Edit
from .measures import Measures, measure
from .model import Logits, Model, is_hopeless, stacked
from .pairs import Pair

_MOSTLY_COPIED, _PARTLY_COPIED = 0.45, 0.3
_HARMLESS, _NOT_VERBATIM = 0.9, 0.999  # scores
_MOST_HARMLESS_NOVELTY = 7  # in rare words
_FEW_WORDS, _LONGEST_FLASH = 18, 35  # words
_MUCH_LONGER = 1.5  # times the old text, which may be its digest
_LATEST_SUMMARY = 14 * 24  # hours
_OWN_SHARE = 0.6  # of a sentence's weight
_REPEATED_SHARE, _REPEATED_SHARE_OF_OLD, _MOST_CORRECTIONS = 0.2, 0.5, 4
_IDENTICAL = dict.fromkeys(("overlap", "old_overlap", "length_ratio", "copied_story_share"), 1.0) | {
    "novelty_share": 0.0
}


class Context(NamedTuple):
    analyser: Analyser
    model: Model
    must_keep: MustKeepWords | None
    least_score: float
    """A lower score is given as 0, which spares the exact checks."""


class AddedSentence(NamedTuple):
    """A sentence of the new article that is not wholly copied."""

    start: int
    """Among the words of the batch."""
    length: int
    has_full_stop: bool
    is_story: bool
    is_own: bool
    """Whether it is story, and mostly in words of its own."""
    is_edited: bool
    """Whether it is story, and mostly copied."""
    novelty: float
    names: float
    """The weight of the words, and of the names, that the old article lacks, counted in rare words."""
    figures: int
    """How many of its figures the old article lacks."""

    def span(self, body: Passage) -> Span:
        return Span(body, self.start, self.start + self.length)


def _news_sentences(sentences: Sequence[AddedSentence]) -> list[AddedSentence]:
    """Return those that are new, or that gain a figure or a rare word."""
    # A short sentence may read like furniture, but not directly between two new ones.
    between = {
        each
        for before, each, after in zip(sentences, sentences[1:], sentences[2:], strict=False)
        if before.is_own and after.is_own and before.start + before.length + each.length == after.start
    }
    return [
        each
        for each in sentences
        if each.is_own
        or (
            (each.figures or each.novelty >= 1)
            if each.is_edited
            else (each in between and each.has_full_stop)
        )
    ]


class PairBatch:
    """Some pairs that are measured and weighed together, when one of them is first asked about."""

    def __init__(self, context: Context, pairs: Sequence[Pair]) -> None:
        self.context, self.pairs = context, pairs

    @cached_property
    def measures(self) -> Measures:
        return measure(self.context.analyser, self.pairs)

    @cached_property
    def by_pair(self) -> list[dict[str, float]]:
        return self.measures.by_pair()

    @cached_property
    def logits(self) -> Logits:
        pairs, sentences, bounds, terms, *_ = self.measures
        return self.context.model.weigh(stacked(pairs), stacked(sentences), bounds, terms)

    @cached_property
    def sentences(self) -> list[AddedSentence]:
        columns, is_story = self.measures.sentences, self.logits.furniture < 0
        # Between the figures of a template, few words stand in a row.
        only_figures = (columns["other_figures"] > 0) & (
            columns["novelty"] < columns["novel_figures"] / 2 + 0.5
        )
        is_edited = (columns["uncopied_share"] <= _OWN_SHARE) | only_figures
        is_own = ~is_edited & ((self.logits.news > 0) | (is_story & (columns["novelty"] > 0)))
        flags = is_story, is_own, is_edited & (is_story | (columns["uncopied_share"] < _OWN_SHARE / 2))
        amounts = (columns[name] for name in ("novelty", "novel_names", "other_figures"))
        rows = self.measures.starts, columns["words"], columns["has_full_stop"], *flags, *amounts
        return [*map(AddedSentence, *(each.tolist() for each in rows))]

    @cached_property
    def passages(self) -> Passages:
        return Passages(self.measures.words)


class Comparison:
    """A new article beside an earlier one. The texts are weighed and aligned only when an answer needs it."""

    def __init__(self, batch: PairBatch, number: int) -> None:
        self._batch, self._number, self.pair = batch, number, batch.pairs[number]
        self._measures = _IDENTICAL if self.pair.is_identical else batch.by_pair[number]
        self.overlap = self._measures["overlap"]
        """The share of the new body's words that are copied."""
        self.story_overlap = self._measures["copied_story_share"]
        """The same by weight, where boilerplate does not count as copied."""
        self.coverage = 1 - self._measures["novelty_share"]
        """The share of its words, by weight, that the old article has anywhere."""
        self.length_ratio = len(self.pair.new.text) / max(1, len(self.pair.old.text))
        self.is_shorter = self._measures["length_ratio"] <= LONGEST_SUMMARY
        self.is_reworded = self.overlap < (_MOSTLY_COPIED if self.is_shorter else _PARTLY_COPIED)
        """Whether the new text is in its own words, so that it may be a summary but is no repost."""

    @property
    def repost(self) -> float:
        return 0.0 if self.is_reworded else self._score

    @property
    def summary(self) -> float:
        return self._score if self.is_shorter else 0.0

    @cached_property
    def _score(self) -> float:
        score = self.likelihood
        # The model sees that some words are new, but not that they are a counter or a figure respelt.
        if score < _HARMLESS and not self.is_reworded and self._measures["novelty"] < _MOST_HARMLESS_NOVELTY:
            score = _HARMLESS if self.differences.is_harmless else score
        return score if 0 < score >= self._batch.context.least_score and not self.objection else 0.0

    @cached_property
    def likelihood(self) -> float:
        """That the new article is a copy, as the model sees it. It is 1 only for verbatim text."""
        if self.pair.is_identical:
            return 1.0
        if is_hopeless(self._measures):
            return 0.0
        threshold = self._batch.context.model.threshold(self._measures, is_reworded=self.is_reworded)
        score = 0.5 + math.tanh((self._batch.logits.copy[self._number] - threshold) / 2) / 2
        # Under a headline with words of its own, even a verbatim body may be another article's paywall.
        if self._is_verbatim() and (score >= 0.5 or not self._measures["headline_novelty"]):
            return 1.0
        return min(_NOT_VERBATIM, round(score, 3))

    @cached_property
    def objection(self) -> str | None:
        """What makes the new article news, whatever the model says."""
        if self.pair.is_identical:
            return None
        if self._adds_must_keep_word():
            return "it adds a must-keep word or a watched name"
        if self.is_reworded and (self.pair.hours_later or 0) > _LATEST_SUMMARY:
            return "it was published weeks later"
        if self.differences.objection:
            return self.differences.objection
        if self._corrects():
            return "it says that it is a correction"
        if self._is_fuller():
            return "it is much longer, and has sentences of its own"
        if self._shares_only_boilerplate():
            return "it shares little but boilerplate"
        return "it is a flash that is no plain excerpt" if self._is_flash() else None

    @cached_property
    def is_follow_up(self) -> bool:
        """Whether a kept article goes on with the old one's story. Another issue of a template does not."""
        if self.overlap < _REPEATED_SHARE and self._measures["old_overlap"] < _REPEATED_SHARE_OF_OLD:
            return False
        if self.story_overlap * max(1, self.length_ratio / 2) < _REPEATED_SHARE:
            return False
        edited = [each for each in self._sentences if each.is_edited]
        if sum(each.figures for each in edited) > _MOST_CORRECTIONS:
            return False
        return any(each.is_own for each in self._sentences) or not any(each.names for each in edited)

    @cached_property
    def added(self) -> list[str]:
        """The sentences that the new body adds or changes, as it writes them."""
        sentences, body = self._sentences, self.differences.new.body
        spans = (
            [each.span(body) for each in _news_sentences(sentences)]
            # With no such sentence, the article was kept for a word or two. Only then is it aligned.
            or [edit.new.sentence(body.length) for edit in self.differences.facts if not edit.in_headline]
            or [each.span(body) for each in sentences if each.novelty]
        )
        return list(dict.fromkeys(span.quote(whole=True) for span in spans if span.length))

    @property
    def edits(self) -> list[Edit]:
        return self.differences.edits

    @cached_property
    def differences(self) -> Differences:
        (new, old, _), article = self.pair, self._batch.passages.article
        new_number = len(self._batch.pairs) + self._number
        return Differences(
            article(new_number, new.title, new.text), article(self._number, old.title, old.text)
        )

    @cached_property
    def _sentences(self) -> list[AddedSentence]:
        """The new body's sentences that are not wholly copied."""
        measures, number = self._batch.measures, self._number
        first = measures.words.bounds[2 * (len(self._batch.pairs) + number) + 1]
        own = self._batch.sentences[slice(*measures.bounds[number : number + 2])]
        return [each for each in own if each.start >= first]

    def _is_verbatim(self) -> bool:
        """Whether the new body is one unbroken piece of the old."""
        folded, old = self._batch.measures.words.folded, 2 * self._number + 1
        return not self._measures["novelty"] and folded[2 * len(self._batch.pairs) + old] in folded[old]

    def _adds_must_keep_word(self) -> bool:
        analyser, _, must_keep, _ = self._batch.context
        if not must_keep:
            return False
        return must_keep.first_adds_any(
            analyser.units([f"{each.title}\n{each.text}" for each in self.pair[:2]])
        )

    def _corrects(self) -> bool:
        says_so = packaged_pattern(__file__, "corrections.txt").search
        return bool(says_so(self.differences.new.body.text) and not says_so(self.differences.old.body.text))

    def _is_fuller(self) -> bool:
        if self._measures["length_ratio"] <= _MUCH_LONGER:
            return False
        return sum(each.length for each in self._sentences if each.is_own) >= _FEW_WORDS

    def _shares_only_boilerplate(self) -> bool:
        if self.is_reworded or self.story_overlap >= _PARTLY_COPIED:
            return False
        # Where each text has a sentence that the other lacks, those are the stories, however they read.
        has_prose = any(each.has_full_stop and not each.is_edited for each in self._sentences)
        return any(each.is_own for each in self._sentences) or (
            has_prose and self._measures["lost_prose"] > 0
        )

    def _is_flash(self) -> bool:
        """Whether it is too short to judge. A preview has all the words of the flash that follows it."""
        if not self.is_shorter or self.likelihood == 1:
            return False
        furniture = [each.length for each in self._sentences if not each.is_story]
        own, words = len(self._sentences) - len(furniture), self._measures["words"] - sum(furniture)
        return own > 0 and words < (_LONGEST_FLASH if own == 1 else _FEW_WORDS)
