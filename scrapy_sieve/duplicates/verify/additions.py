"""The whole sentences that a new text adds to an old one, and where they stand."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from ...text.arrays import Flags, Positions
from ...text.lexicon import RARE_WEIGHT
from .passage import PARAGRAPH_BREAK, SENTENCE_BREAK, Passage
from .patterns import ScriptPatterns

_UPDATE, _EVENT = ScriptPatterns("updates.txt"), ScriptPatterns("events.txt")
_FULL_STOP = re.compile(r"""[%"”)']{0,2}(?:。|\.(?!\.))""")
_BACKGROUND = re.compile("[此早]前报道|前情|事件回顾|新闻回顾")  # what follows is the older story
_BACKGROUND_HEADING = re.compile(f"(?:{_BACKGROUND.pattern})(?!,)")
_SHORTEST = 10  # in size
_NOVEL_SHARE, _NOVEL_SHARE_IN_LEAD = 0.3, 0.2


class Sentence(NamedTuple):
    start: int
    end: int
    novelty: float
    """The weight of its words that the old text lacks, counted in rare words."""


class Additions:
    """Sentences that are mostly new and end in a full stop, which headlines and menus do not."""

    def __init__(self, new: Passage, copied: Flags, novel_weights: Callable[[], Positions]) -> None:
        self._new, self._copied = new, copied
        self.sentences: list[Sentence] = []
        self._first_copied = new.length
        marks, sizes = copied.tobytes(), new.sizes.data
        for start, end in pairwise((new.breaks >= SENTENCE_BREAK).nonzero()[0].tolist()):
            if sizes[end] - sizes[start] < _SHORTEST:
                continue
            if 2 * marks.count(1, start, end) >= end - start:
                self._first_copied = min(self._first_copied, start)
            elif _has_full_stop(new, end):
                words = slice(*new.word_bounds.searchsorted((start, end)))
                novel = int(novel_weights()[words].sum())
                share = _NOVEL_SHARE if start > self._first_copied else _NOVEL_SHARE_IN_LEAD
                if novel > share * int(new.outline.weights[words].sum()):
                    self.sentences.append(Sentence(start, end, novel / RARE_WEIGHT))

    def lead_novelty(self) -> float:
        """What is added ahead of the copied text. In unbroken Chinese that may be a run-in headline."""
        new, body = self._new, self._first_copied
        lead = [sentence for sentence in self.sentences if sentence.start < body]
        if lead and new.is_mostly_glyphs and new.clause_end(lead[0].end, PARAGRAPH_BREAK) > body:
            after_lead = new.spelling(lead[0].end, min(new.length, body + _SHORTEST))
            if not _BACKGROUND.search(after_lead):
                return 0.0
        return sum(sentence.novelty for sentence in lead)

    def latest_novelty(self, new_figures: Sequence[str]) -> float:
        """What is added on top, in any layout, if a new figure or a heading over the older story dates it."""
        new = self._new
        heading = _BACKGROUND_HEADING.search(new.text)
        body = max(self._first_copied, new.unit_at(heading.start()) if heading else 0)
        top = [sentence for sentence in self.sentences if sentence.end <= body]
        texts = [new.spelling(sentence.start, sentence.end) for sentence in top]
        is_dated = heading or any(figure in text for text in texts for figure in new_figures)
        return sum(sentence.novelty for sentence in top) if is_dated else 0.0

    def share(self) -> float:
        """How much of the new text is added sentences."""
        return sum(sentence.end - sentence.start for sentence in self.sentences) / self._new.length

    def paragraph_share(self) -> float:
        """How much of the new text is added paragraphs."""
        new = self._new
        spans, end = [], 0
        for sentence in self.sentences:
            if sentence.start >= end:
                end = new.clause_end(sentence.end, PARAGRAPH_BREAK)
                spans.append((new.clause_start(sentence.start, PARAGRAPH_BREAK), end))
        return (
            sum(end - start for start, end in spans if 2 * self._copied[start:end].sum() < end - start)
            / new.length
        )

    def development(self, old: Passage) -> str | None:
        """An added sentence that calls itself an update, or reports a turn that the old text does not."""
        new = self._new
        for sentence in self.sentences:
            text = new.spelling(sentence.start, sentence.end)
            events = (match[0] for match in _EVENT.of(new).finditer(text))
            verbs = (event.split()[-1] if event.isascii() else event[-2:] for event in events)
            if _UPDATE.of(new).match(text) or not all(map(old.mentions, verbs)):
                return text
        return None


def headline_end(passage: Passage) -> int:
    """The end of a first line that has text below it and no full stop, or else 0."""
    end = passage.clause_end(1, PARAGRAPH_BREAK)
    return end if end < passage.length and not _has_full_stop(passage, end) else 0


def opens_with_own_paragraph(new: Passage, copied: Flags) -> bool:
    end = new.clause_end(1, PARAGRAPH_BREAK)
    return bool(2 * copied[:end].sum() < end and _has_full_stop(new, end))


def _has_full_stop(passage: Passage, end: int) -> bool:
    return bool(_FULL_STOP.match(passage.text, passage.ends.data[end - 1]))
