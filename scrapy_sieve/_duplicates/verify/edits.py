"""Makes a record of each edit between two articles, and says which of them change a fact."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain, tee

from .alignment import Alignment, Parts
from .headlines import headline_claim, headline_figure, headline_name, own_part
from .kinds import (
    FACTS,
    FIGURE,
    FURNITURE,
    NAME,
    OTHER_NAME,
    OTHER_WORD,
    PHRASE,
    SAME,
    WORD,
    WORDING,
    Classifier,
    Edit,
)
from .leads import lead_news
from .lists import added_row
from .outcomes import dropped_hedge, fulfilled, marked_update
from .phrases import lone_phrase
from .vocabulary import is_plain_swap, lacking

__all__ = ["Differences", "Edit"]

_IF_MEANT = {OTHER_NAME: NAME, OTHER_WORD: WORD}
_FEW_REWORDINGS, _FEW_LOOSE_EDITS = 6, 2
_MOST_MISSING = 0.7  # the share of a headline's words that its own story may lack
_LONGEST_QUOTE = 80  # characters


class Differences:
    """The edits between two articles. Each is worked out only when an answer needs it."""

    def __init__(self, new: Parts, old: Parts) -> None:
        self.new, self.old, self._classifier = new, old, Classifier(new, old)
        self._unread: dict[Alignment, Iterator[Edit]] = {}

    @cached_property
    def edits(self) -> list[Edit]:
        """The headline's edits, then the body's."""
        return [self._settled(edit) for side in (self.headlines, self.bodies) for edit in self._read(side)]

    @property
    def facts(self) -> list[Edit]:
        return [edit for edit in self.edits if edit.changes_a_fact]

    def changed_facts(self, alignment: Alignment) -> Iterator[Edit]:
        """Yield the changed facts of the headlines or the bodies: the sure ones first, then the inferred."""
        yield from (edit for edit in self._read(alignment) if edit.kind in FACTS)
        doubtful = (self._settled(edit) for edit in self._read(alignment) if edit.kind not in FACTS)
        yield from (edit for edit in doubtful if edit.kind in FACTS)

    @cached_property
    def objection(self) -> str | None:
        """What makes the new article news, whatever its score."""
        return next(chain(self._body_news(), self._headline_news(), self._lead_news()), None)

    @property
    def is_harmless(self) -> bool:
        """Whether the new article differs only by cuts, synonyms, respellings and changes in furniture."""
        return (
            own_part(self.new.headline).text in self.old.headline.text
            and sum(gap[1] - gap[0] for gap in self.bodies.gaps) == self.bodies.copied[self.new.body].count(0)
            and all(edit.kind in (SAME, FURNITURE) for edit in self._read(self.bodies))
        )

    def _body_news(self) -> Iterator[str]:
        for edit in self.changed_facts(self.bodies):
            yield f"{edit.kind} changed: {_quoted(edit)}"
        if row := added_row(self.new.body.written, self.old.body.written):
            yield f"a list has a new row: {row}"
        if update := marked_update(self.bodies):
            yield f"it has an update: {update[:_LONGEST_QUOTE]}"

    def _headline_news(self) -> Iterator[str]:
        new, old, is_copied = self.new, self.old, self.bodies.is_near
        if new.headline.length and old.headline.text not in ("\n", new.headline.text):
            for edit in self.changed_facts(self.headlines):
                yield f"its headline changed {edit.kind}: {_quoted(edit)}"
        if figure := headline_figure(new, old, is_copied=is_copied):
            yield f"its headline has a new figure: {figure}"
        if self._classifier.is_notice and self._has_other_story_in_headline():
            yield "its text is a placeholder under another headline"
        if claim := headline_claim(new, old, is_copied=is_copied):
            yield f"its headline makes a new claim: {claim}"
        if is_copied and (name := headline_name(new, old)):
            yield f"its headline has a new name: {name}"

    def _lead_news(self) -> Iterator[str]:
        # A preview has all the words of the flash that follows it.
        if self._classifier.is_notice and (doubt := dropped_hedge(self.bodies)):
            yield f"an outcome changed: it states what was in doubt: {doubt}"
        for outcome in fulfilled(self.new, self.old):
            yield f"an outcome changed: what was expected has happened: {outcome}"
        if not self.bodies.is_near:
            yield from lead_news(self.new, self.old)

    def _has_other_story_in_headline(self) -> bool:
        """Return whether two headlines differ at all, over one body that tells neither's story."""
        ours, theirs = (own_part(each.headline).words() for each in (self.new, self.old))
        return ours != theirs and self.bodies.is_near and all(map(_body_lacks_headline, (self.new, self.old)))

    def _read(self, alignment: Alignment) -> Iterator[Edit]:
        """Return an alignment's edits from the first on. Each is classified once, when it is reached."""
        edits = self._unread.get(alignment) or self._classifier.classify(alignment)
        self._unread[alignment], copy = tee(edits)
        return copy

    def _settled(self, edit: Edit) -> Edit:
        """Return the edit, with a doubtful kind raised to a fact if the other edits suggest so."""
        if edit.kind in _IF_MEANT and self._is_meant(edit):
            return edit._replace(kind=_IF_MEANT[edit.kind])
        return edit._replace(kind=PHRASE) if edit is self._lone_phrase else edit

    def _is_meant(self, edit: Edit) -> bool:
        """Return whether a swap of unlisted words is a changed fact: it is if little else is reworded."""
        new, old, kind, in_headline = edit
        is_notice = self._classifier.is_notice
        if not (is_notice or self.bodies.is_near) or self._rewordings > _FEW_REWORDINGS:
            return False
        came = lacking(new.words(), self.old)
        if in_headline:
            # Editors reword headlines freely, but above a paywall or a form the headline is the whole story.
            is_story = is_notice or _body_lacks_headline(self.new)
            # Without capitals, a first word may well be a name.
            is_subject = kind == OTHER_NAME or (new.start == new.passage.first and not new.text.isascii())
            went = lacking(old.words(), (*self.new, self.old.body))
            return bool((is_story or is_subject) and went and lacking(came, [self.new.body]))
        loose = self._loose_edits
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
    def _lone_phrase(self) -> Edit | None:
        return lone_phrase(self._read(self.bodies), self.new, self.old) if self.bodies.is_near else None

    @cached_property
    def _loose_edits(self) -> int:
        """How many of the body's edits are cuts, additions or free rewordings."""
        return [edit.kind for edit in self._read(self.bodies)].count(WORDING)

    @cached_property
    def _rewordings(self) -> int:
        """How many different wordings of the body are replaced by ones not known to say the same."""
        edits = self._read(self.bodies)
        return sum(
            map(all, {(new.text, old.text) for new, old, kind, _ in edits if kind not in (SAME, FURNITURE)})
        )


def _body_lacks_headline(article: Parts) -> bool:
    """Return whether the body lacks most of its headline's words."""
    terms = [word for word in own_part(article.headline).words() if len(word.encode()) > 3]
    return len(lacking(terms, [article.body])) > _MOST_MISSING * len(terms)


def _quoted(edit: Edit) -> str:
    """Return both sides of an edit. A figure may have changed only in the sign or unit beside it."""
    reach = edit.kind == FIGURE and not (edit.new.length and edit.old.length)
    places = (
        (span.passage.text, *span.widened(reach).characters(with_symbols=True))
        for span in (edit.old, edit.new)
    )
    return " → ".join(text[low:high][:_LONGEST_QUOTE] or "(nothing)" for text, low, high in places)
