"""What a new text shares with an old one and what it adds. Nothing here decides."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..._text.arrays import (
    Codes,
    Flags,
    Positions,
    Shares,
    bounds_of,
    members,
    steps,
)
from ..._text.lexicon import RARE_WEIGHT, TAG_NUMBER
from ..._text.wordlists import packaged_pattern
from ..index.fingerprints import LONGEST_SUMMARY
from .alignment import Block, Edit, align, edits
from .changed_figures import FigureChanges
from .changed_names import NAME_TAGS
from .figures import FIGURE_WORDS
from .model import FRESH, NEWS, STORY, TURN, Model
from .passage import PARAGRAPH_BREAK, SENTENCE_BREAK, Passage, Span, lazy
from .senses import SYNONYMS

# One set of first characters lets the search skip ahead.
_ASIDE = re.compile(
    r"[(【\[0-9](?:(?<![0-9])(?:[ -'*-Z^-~]{1,24}|[^()【】\[\]]{1,8})[)】\]]"
    r"|(?<=2)0[0-9]{2}-[0-9]{2}-[0-9]{2}[ t][0-9:]{5,8}"
    r"|(?<=[0-9])[0-9]/[0-9]{2}/20[0-9]{2}[ -]{1,3}[0-9:]{5})"
)
_LONGEST_LABEL, _LONGEST_MARKED = 20, 70  # in size
_SHORTEST_INSERTION, _LONGEST_CREDIT, _LONGEST_PHRASE = 3, 7, 14  # units
_LINK = re.compile(r"\.com/\w|https?://")
_LONGEST_POINTER = 40  # units
_MOSTLY_COPIED = 0.55
_MOST_LOOKED_UP = 40  # words; a text with more of its own is no mere rewording
_LEAST_OWN_SHARE = 1 / 8
_USUAL_NEWS = 0.25  # the share of added sentences that are labelled so
_SENTENCE_ROWS = np.array([STORY, STORY, TURN, NEWS])  # for a whole sentence, and then for its uncopied part
SHORTEST_SENTENCE = 5  # in size


class Sentences(NamedTuple):
    """One value for each sentence of the new text."""

    size: Shares
    weight: Shares
    """Of its words, counted in rare words."""
    copied_weight: Shares
    novelty: Shares
    """The weight of its words that the old text lacks."""
    uncopied: Shares
    """The share of it that is in no copied run."""
    story: Shares
    """How likely it is to be part of the story, and not furniture."""
    own_story: Shares
    """The same for its uncopied part alone."""
    turn: Shares
    """How likely its uncopied part is to report a turn of events."""
    news: Shares
    """How likely its uncopied part is to say something that a reader would miss."""
    fresh: Shares
    """The summed evidence that its novel words are more than paraphrase."""
    names: Shares
    """How many names it has that the old text lacks."""


class Comparison:
    """Each measure is taken when first asked for, since most pairs are settled by a few."""

    def __init__(
        self,
        new: Passage,
        old: Passage,
        model: Model,
        recurring_clauses: Callable[[], Codes] | None = None,
        adds_must_keep_word: Callable[[], bool] = bool,
    ) -> None:
        self.new, self.old, self.model = new, old, model
        self._recurring_clauses, self._adds_must_keep_word = recurring_clauses, adds_must_keep_word
        self.length_ratio = new.size / max(1, old.size)

    @lazy
    def adds_must_keep_word(self) -> bool:
        return self._adds_must_keep_word()

    @property
    def hours_later(self) -> float | None:
        new, old = self.new.document.published, self.old.document.published
        return None if new is None or old is None else (new - old) / 3600

    # The wording that is copied

    @lazy
    def blocks(self) -> list[Block]:
        return align(self.new, self.old)

    @lazy
    def edits(self) -> list[Edit]:
        return list(edits(self.blocks, self.new, self.old))

    @lazy
    def copied(self) -> Flags:
        """By unit of the new text."""
        copied = np.zeros(self.new.length, bool)
        for block in self.blocks:
            copied[block.start : block.end] = True
        return copied

    @lazy
    def gaps(self) -> list[tuple[int, int]]:
        """The stretches of units between the copied runs."""
        starts, ends = [0, *(block.end for block in self.blocks)], [block.start for block in self.blocks]
        return [
            (start, end) for start, end in zip(starts, [*ends, self.new.length], strict=True) if start < end
        ]

    @lazy
    def overlap(self) -> float:
        """The share of the new text that is copied."""
        return sum(block.end - block.start for block in self.blocks) / max(1, self.new.length)

    @property
    def old_overlap(self) -> float:
        """What is copied, as a share of the old text."""
        return self.overlap * self.new.length / max(1, self.old.length)

    @lazy
    def is_verbatim(self) -> bool:
        """Whether the new text is one unbroken piece of the old, with no word cut off its ends."""
        text, old_text = self.new.text, self.old.text
        return text == old_text or (self.overlap == 1 and text in old_text and not self.edits)

    @property
    def is_reworded(self) -> bool:
        """Whether the new text is short and in its own words, so that it can be a summary but no repost."""
        return self.length_ratio <= LONGEST_SUMMARY and self.overlap < _MOSTLY_COPIED

    @lazy
    def containment(self) -> float:
        """Like overlap, but by weight, and without furniture and boilerplate."""
        return share(self.sentences.copied_weight @ self.sentences.story, self.story_weight)

    @lazy
    def story_size(self) -> float:
        return float(self.sentences.size @ self.sentences.story)

    @lazy
    def story_weight(self) -> float:
        return float(self.sentences.weight @ self.sentences.story)

    # The words that are shared, in any order

    @lazy
    def found(self) -> Flags:
        """By word. A synonym will do, or half its pairs of glyphs. Figures are compared apart."""
        new, firsts = self.new, self.new.word_bounds[:-1]
        found: Flags = self.found_units.take(firsts, mode="clip")
        if len(firsts) < new.length:
            inner = new.word_lengths - 1
            pairs = bounds_of(members(new.pairs, self.old.pairs))
            found &= 2 * (pairs.take(firsts + inner, mode="clip") - pairs.take(firsts, mode="clip")) >= inner
        found |= new.outline.tags == TAG_NUMBER["m"]
        bounds = new.word_bounds.data
        for number in (~found).nonzero()[0][:_MOST_LOOKED_UP].tolist():
            word = new.spelling(bounds[number], bounds[number + 1])
            if word in FIGURE_WORDS or (
                word in SYNONYMS and any(map(self.old.text.__contains__, SYNONYMS[word]))
            ):
                found[number] = True
        return found

    @lazy
    def found_units(self) -> Flags:
        return members(self.new.stems, self.old.stems)

    @lazy
    def coverage(self) -> float:
        """The share of the new text's words, by weight, that the old text has."""
        weights = self.new.outline.weights.astype(float)
        return share(weights @ self.found, weights.sum())

    @lazy
    def novelty(self) -> float:
        """The weight of the words that the old text lacks, counted in rare words."""
        return int(self.new.outline.weights[~self.found].sum()) / RARE_WEIGHT

    @lazy
    def asides(self) -> Flags:
        """By unit: a time stamp, a link with its label, or a few words in brackets, such as a ticker."""
        new, marked = self.new, np.zeros(self.new.length, bool)
        for found in _ASIDE.finditer(new.text):
            marked[new.unit_at(found.start()) : new.unit_at(found.end())] = True
        for start, end in self.gaps if ".com/" in new.text or "http" in new.text else ():
            if end - start <= _LONGEST_POINTER and _LINK.search(new.spelling(start, end)):
                marked[start:end] |= not new.full_stops[start + 1 : end].any()
        return marked

    @lazy
    def weights(self) -> Shares:
        """By word. Boilerplate is neither news nor evidence of copying, unless there is little else."""
        new = self.new
        weights: Shares = new.outline.weights * ~new.words_in(self.asides) / RARE_WEIGHT
        if self._recurring_clauses and len(recurring := self._recurring_clauses()):
            keys = new.outline.clause_keys
            recurs = recurring.take(recurring.searchsorted(keys), mode="clip") == keys
            # Short clauses have no key, so they go with a sentence that is mostly boilerplate.
            sentences = new.word_bounds.searchsorted(new.sentences)
            lengths = steps(sentences)
            mostly = 2 * steps(bounds_of(recurs)[sentences]) >= lengths
            own: Shares = weights * ~(recurs | (mostly.repeat(lengths) & new.words_in(self.copied)))
            # A story that many carried is all boilerplate, but an opening of its own is not that story.
            has_own_opening = not self.copied[0] and new.stopped_sentences[0] and own @ ~self.found
            if own.sum() > _LEAST_OWN_SHARE * weights.sum() or own @ ~self.found >= 1 or has_own_opening:
                return own
        return weights

    # What is new

    @lazy
    def novel(self) -> Flags:
        novel: Flags = ~self.found & (self.weights > 0)
        return novel

    @lazy
    def novel_units(self) -> Flags:
        return self.novel.repeat(self.new.word_lengths)

    @lazy
    def _novel_names(self) -> Flags:
        new = self.new
        capital = new.words_in(new.capitals & (new.breaks[:-1] < SENTENCE_BREAK))
        names: Flags = (capital | NAME_TAGS.take(new.outline.tags)) & self.novel
        return names

    @property
    def new_words(self) -> list[str]:
        return self.new.distinct_words(self.novel)

    @property
    def new_names(self) -> list[str]:
        return self.new.distinct_words(self._novel_names)

    @lazy
    def sentences(self) -> Sentences:
        new, model, uncopied = self.new, self.model, (~self.copied | self.inserted) & ~self.asides
        learnt = model.weigh(new)
        by_unit = np.zeros((11, new.length + 1))
        by_unit[:4, new.word_bounds[:-1]] = (
            self.weights,
            self.weights * ~new.words_in(uncopied),
            self.weights * self.novel,
            self._novel_names,
        )
        by_unit[4:, :-1] = (
            learnt[STORY],
            *(learnt[:FRESH] * uncopied),
            learnt[FRESH] * self.novel_units,
            uncopied,
            uncopied & (self.weights > 0).repeat(new.word_lengths),
        )
        bounds = new.sentences
        sums = np.add.reduceat(by_unit, bounds[:-1], axis=1)
        weight, copied_weight, novelty, names, *_, fresh, own, weighty = sums
        lengths, stops = new.sentence_lengths, new.stopped_sentences
        own_stops = stops & uncopied.take(bounds[1:] - 1)
        scales, biases, stop_weights = model.terms.take(_SENTENCE_ROWS, axis=1)[:, :, None]
        logits = sums[4:8] * scales / np.sqrt(np.maximum(1, (lengths, own, own, own)))
        logits += biases + stop_weights * (stops, own_stops, own_stops, own_stops)
        story, own_story, turn, news = 0.5 + np.tanh(logits / 2) / 2
        size = steps(np.asarray(new.sizes).take(bounds)).astype(float)
        if not new.is_understood:
            story = np.where(stops | (size * own >= _LONGEST_LABEL * lengths) | (own < lengths / 2), 1.0, 0.1)
            own_story = np.where(own < lengths / 2, np.minimum(1, own / _LONGEST_LABEL), story)
            turn, news, fresh = story.copy(), _USUAL_NEWS * story, np.abs(fresh)
        for first, last in self._marked_furniture():
            story[first:last] = own_story[first:last] = 0.05
        own_story *= (weighty > 0) * np.minimum(1, size * own / lengths / SHORTEST_SENTENCE)
        fresh *= model.terms[0, FRESH]
        return Sentences(
            size, weight, copied_weight, novelty, own / lengths, story, own_story, turn, news, fresh, names
        )

    @lazy
    def inserted(self) -> Flags:
        """By unit: what stands where the old text has nothing, even if it borrows a name or a phrase."""
        new, old, marked = self.new, self.old, np.zeros(self.new.length, bool)
        least = min(_LONGEST_PHRASE, old.length // 2)
        anchors = [block for block in self.blocks if block.end - block.start >= least]
        edges = [Block(0, 0, 0), *anchors, Block(new.length, new.length, old.length - new.length)]
        for before, after in pairwise(edges if anchors else ()):
            start, end = before.end, after.start
            replaced = range(start + before.shift, end + after.shift)
            if end - start < _SHORTEST_INSERTION or abs(replaced.stop - replaced.start) > 1:
                continue
            is_headline = not (start or new.full_stops[end])
            is_respelt_figure = any(old.digits[unit] for unit in replaced)
            if not (is_headline or is_respelt_figure):
                # An added sentence that opens as the next one does seems to start in its middle.
                slip = end - new.clause_start(end, SENTENCE_BREAK)
                if (
                    slip <= start
                    and Span(new, start - slip, start).units() == Span(new, end - slip, end).units()
                ):
                    marked[start - slip : start] = True
                marked[start:end] = True
        return marked & ~self.asides

    @lazy
    def has_insertion(self) -> Flags:
        """By sentence."""
        marked: Flags = np.logical_or.reduceat(self.inserted, self.new.sentences[:-1])
        return marked

    def _marked_furniture(self) -> Iterator[tuple[int, int]]:
        """Ranges of sentences. A credit that stands alone takes the sentence before it on its line."""
        new, pattern = self.new, packaged_pattern(__file__, "furniture.txt")
        bounds = new.sentences.data
        for start, end in self.gaps:
            if end - start < SHORTEST_SENTENCE:
                continue
            for found in pattern.finditer(new.text, new.starts[start], new.ends[end - 1] + 1):
                number = Span(new, new.unit_at(found.start()), end).sentence()
                first, last = bounds[number : number + 2]
                is_alone = last - first <= _LONGEST_CREDIT and new.breaks[first] < PARAGRAPH_BREAK
                first = bounds[number - bool(is_alone)]
                if first >= start and last <= end and Span(new, first, last).size() <= _LONGEST_MARKED:
                    yield number - bool(is_alone), number + 1

    @lazy
    def own_sentences(self) -> Flags:
        """The sentences of the story that are mostly in the new text's own words."""
        each = self.sentences
        own: Flags = (each.uncopied > 0.5) & (each.own_story > 0.5) & (each.novelty > 0)
        return own

    @lazy
    def figures(self) -> FigureChanges:
        return FigureChanges(self.new, self.old, self.blocks)


def share(part: float | Positions | Shares, whole: float | Positions | Shares) -> float:
    return float(part) / float(whole) if whole else 0.0
