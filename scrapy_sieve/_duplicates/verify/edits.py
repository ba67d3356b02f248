"""Makes a record of each edit between two articles, and says which of them change a fact."""

from functools import cached_property
from typing import NamedTuple

from .alignment import Alignment, Parts, Span
from .kinds import FACTS, FIGURE, FURNITURE, NAME, OTHER_NAME, OTHER_WORD, SAME, WORD, WORDING, Classifier
from .leads import dropped_hedge, headline_news, lead_news, own_part
from .vocabulary import is_plain_swap, lacking

_FEW_REWORDINGS, _FEW_LOOSE_EDITS = 6, 2
_LONGEST_QUOTE = 80  # characters


class Edit(NamedTuple):
    """Words of the new article that stand where others stood in the old. Either side may be empty."""

    new: Span
    old: Span
    kind: str
    in_headline: bool

    @property
    def changes_a_fact(self) -> bool:
        return self.kind in FACTS


class Differences:
    """The edits between two articles. Nothing is worked out until it is asked for."""

    def __init__(self, new: Parts, old: Parts) -> None:
        self.new, self.old, self._classifier = new, old, Classifier(new, old)

    @cached_property
    def edits(self) -> list[Edit]:
        """The headline's edits, then the body's."""
        facts = {OTHER_NAME: NAME, OTHER_WORD: WORD}
        return [
            edit._replace(kind=facts[edit.kind]) if edit.kind in facts and self._is_meant(edit) else edit
            for edit in self._classified
        ]

    @property
    def facts(self) -> list[Edit]:
        return [edit for edit in self.edits if edit.changes_a_fact]

    @cached_property
    def objection(self) -> str | None:
        """What makes the new article news, whatever its score."""
        for new, old, kind, in_headline in self.facts:
            # A figure may have changed only in the sign or unit beside it.
            spans = (span.widened(kind == FIGURE and not (new.length and old.length)) for span in (old, new))
            change = " → ".join(
                span.spelling(with_symbols=True)[:_LONGEST_QUOTE] or "(nothing)" for span in spans
            )
            return f"its headline changed {kind}: {change}" if in_headline else f"{kind} changed: {change}"
        # A preview has all the words of the flash that follows it.
        if self._classifier.is_notice and (doubt := dropped_hedge(self.bodies)):
            return doubt
        if self.bodies.is_near:
            return headline_news(self.new, self.old)
        return next(lead_news(self.new, self.old), None)

    @property
    def is_harmless(self) -> bool:
        """Whether the new article differs only by cuts, synonyms, respellings and changes in furniture."""
        edits = [edit for edit in self.edits if not edit.in_headline]
        return (
            own_part(self.new.headline).spelling() in self.old.headline.text
            and all(edit.kind in (SAME, FURNITURE) for edit in edits)
            and sum(edit.new.length for edit in edits) == self.bodies.copied[self.new.body].count(0)
        )

    def _is_meant(self, edit: Edit) -> bool:
        """Return whether an unlisted word was changed for its meaning: whoever rewords, rewords much."""
        new, old, kind, in_headline = edit
        is_notice, loose = self._classifier.is_notice, self._loose_edits
        if self._rewordings > _FEW_REWORDINGS or not (is_notice or self.bodies.is_near):
            return False
        came = lacking(new.words(), self.old)
        if in_headline:
            # Editors reword headlines freely. But without capitals, a first word may well be a name.
            is_first = new.start == new.passage.first
            is_subject = kind == OTHER_NAME or ((is_notice or is_first) and not new.spelling().isascii())
            went = lacking(old.words(), (*self.new, self.old.body))
            return bool(is_subject and went and lacking(came, [self.new.body]))
        if self._rewordings <= 1 and not loose:
            return True
        return loose <= _FEW_LOOSE_EDITS and (kind == OTHER_NAME or bool(came and is_plain_swap(new, old)))

    @cached_property
    def headlines(self) -> Alignment:
        return Alignment(self.new.headline, self.old.headline)

    @cached_property
    def bodies(self) -> Alignment:
        return Alignment(self.new.body, self.old.body)

    @cached_property
    def _classified(self) -> list[Edit]:
        return [
            Edit(new, old, kind, alignment is self.headlines)
            for alignment in (self.headlines, self.bodies)
            for new, old, kind in self._classifier.classify(alignment)
        ]

    @cached_property
    def _loose_edits(self) -> int:
        """How many of the body's edits are cuts, additions or free rewordings."""
        return sum(edit.kind == WORDING and not edit.in_headline for edit in self._classified)

    @cached_property
    def _rewordings(self) -> int:
        """How many different wordings of the body are replaced by ones not known to say the same."""
        edits = (
            edit for edit in self._classified if not (edit.kind in (SAME, FURNITURE) or edit.in_headline)
        )
        return sum(map(all, {(edit.new.spelling(), edit.old.spelling()) for edit in edits}))
