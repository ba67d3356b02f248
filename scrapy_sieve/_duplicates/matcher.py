"""Takes each article of a batch from index keys, through the two stages and the verifier, to its matches."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from .._stores.history import History
from .._stores.records import STORY_KEY, Entry
from .._text.arrays import Codes, Flags
from .ahead import Helpers, Question, ReadingAhead
from .detector import Batch, Detector
from .index.fingerprints import PRINT
from .index.nomination import Nominator
from .index.simhash import BITS
from .index.stages import Candidate, candidates
from .match import Match, document
from .verify import Document, Evidence, Outline, Passage

_MOST_VERIFIED = 2  # candidates an article
_MARGIN = 0.35  # in likeness
BOILERPLATE_HOLDERS = 3
_LEAST_KINSHIP = 0.4  # the overlap with a kept article at which its variants and versions are worth a look
_SAME_VARIANT = 0.8
_FORMAT_1_NOTICE = 299  # bytes
_NO_PRINT = bytes(PRINT.itemsize)
_CLAUSE_END = re.compile(r"[\n。！？；，]|[.!?;,](?:\s|$)")


class Matcher:
    """Lasts for one transaction, in which article n of the batch has id `first_id + n`.

    It nominates for the whole batch at once, as if all those that are `expected` will be indexed.
    `withdraw` corrects that, so that each article gets the matches it would get in a batch of its own.
    """

    def __init__(
        self,
        detector: Detector,
        history: History,
        batch: Batch,
        entries: Sequence[Entry],
        expected: Flags,
        helpers: Helpers | None,
        *,
        thorough: bool,
    ) -> None:
        self._detector, self._history, self._batch, self._entries = detector, history, batch, entries
        self._config = config = detector.config
        self.first_id = history.next_id
        self._gates = replace(config, stage1_distance=BITS, stage2_distance=BITS) if thorough else config
        self._shortcuts = None if thorough else config
        self._indexed, self._any_withdrawn = expected, False
        self._undecided: set[int] | None = None
        self._passages: dict[int, Passage] = {}
        postings = history.postings(detector.index)
        self._nominator = Nominator(
            batch.fingerprints.keys, batch.key_groups, postings, self.first_id, expected
        )
        self._found = self._nominate(range(len(entries)))
        self._ahead: ReadingAhead | None = None
        if self._found:
            self._read_ahead(helpers)

    def withdraw(self, id_: int) -> None:
        if id_ >= self.first_id and self._indexed[id_ - self.first_id]:
            self._any_withdrawn, self._indexed[id_ - self.first_id] = True, False

    def reread(self, id_: int) -> None:
        """Note that an entry has gained a headline or a time."""
        self._passages.pop(id_, None)

    def candidates(self, number: int) -> list[Candidate]:
        """The indexed articles that pass a stage, most alike first."""
        if self._any_withdrawn:
            if self._undecided is None:
                self._undecided = self._nominator.undecided()
            if number in self._undecided and self._nominator.is_freed(number, self._indexed):
                self._found[number] = self._nominate(range(number, number + 1)).get(number, [])
        if not (found := self._found.get(number)):
            return []
        entries = self._history.entries([candidate.id for candidate in found])
        return [each for each in found if each.id in entries and entries[each.id].indexed]

    def matches(self, number: int, rivals: Sequence[Candidate]) -> Iterator[Match]:
        """With the best of the rivals, and with the texts that stand behind those."""
        for candidate in self._contenders(number, rivals):
            yield (match := self.match(number, candidate))
            if candidate.for_stage1 and not match.stage(self._config):
                yield from self._further_matches(number, candidate, match)

    def match(self, number: int, candidate: Candidate) -> Match:
        pair = self.evidence(number, candidate.id)
        return Match.of(candidate, self._entry(candidate.id).url, pair, self._shortcuts)

    def evidence(self, number: int, id_: int) -> Evidence:
        recurring = partial(self._recurring_clauses, number)
        new, old = self.passages([self.first_id + number, id_])
        if new.document.title and not self._entry(id_).digest:
            # Format 1 stored a short notice under its title, where a changed name would not show.
            title, _, text = old.document.text.partition("\n")
            if 0 < len(text.encode(errors="replace")) <= _FORMAT_1_NOTICE and title not in new.document.text:
                (old,) = self._detector.verifier.read([old.document._replace(text=text, title=title)])
        pair = self._detector.verifier.compare(new, old, recurring)
        if self._ahead:
            self._ahead.complete(pair, (self.first_id + number, id_), recurring)
        return pair

    def passages(self, ids: Sequence[int]) -> list[Passage]:
        if unread := [id_ for id_ in dict.fromkeys(ids) if id_ not in self._passages]:
            read = self._detector.verifier.read(*self._to_read(unread))
            self._passages.update(zip(unread, read, strict=True))
        return [self._passages[id_] for id_ in ids]

    def text(self, id_: int) -> str:
        if id_ >= self.first_id:
            return self._batch.texts[id_ - self.first_id]
        return self._history.texts([id_]).get(id_, "")

    def _to_read(self, ids: Sequence[int]) -> tuple[list[Document], list[Outline | None]]:
        first_id = self.first_id
        self._history.texts([id_ for id_ in ids if id_ < first_id])
        return (
            [document(self.text(id_), self._entry(id_)) for id_ in ids],
            [self._batch.outline_of(id_ - first_id) if id_ >= first_id else None for id_ in ids],
        )

    def _recurring_clauses(self, number: int) -> Codes:
        return self._nominator.recurring_clauses(number, self._indexed, BOILERPLATE_HOLDERS)

    def _entry(self, id_: int) -> Entry:
        """An article of the batch has no entry in the history until it is judged."""
        return self._history.entry(id_) or (
            self._entries[id_ - self.first_id] if id_ >= self.first_id else Entry()
        )

    def _contenders(self, number: int, rivals: Sequence[Candidate]) -> list[Candidate]:
        """What is news beside the closest article is rarely a copy of a much less close one."""
        close = [rival for rival in rivals if rival.likeness >= rivals[0].likeness - _MARGIN]
        # The index knows no headlines, and notices may differ in nothing else.
        if len(close) > _MOST_VERIFIED and (title := self._entries[number].title):
            close.sort(key=lambda rival: self._entry(rival.id).title != title)
        return close[:_MOST_VERIFIED]

    def _further_matches(self, number: int, candidate: Candidate, match: Match) -> Iterator[Match]:
        """With the closest other version of the candidate's page, and with the edited reposts dropped for it.

        A repost of one of those may be far from the article that the index found, yet is no more news.
        """
        history, original, pair = self._history, self._history.entry(candidate.id), match.evidence
        if not (original and original.linked and pair and pair.overlap > _LEAST_KINSHIP):
            return
        versions = [
            id_
            for id_, entry in history.find([original.page] if original.page else []).items()
            if entry.keep and entry.story == original.story and original.page != self._entries[number].page
        ]
        closest = self._closest(number, versions) if len(versions) > 1 else None
        if closest is not None and closest != candidate.id:
            yield self.match(number, candidate._replace(id=closest))
        if not pair.adds_must_keep_word:
            for id_, variant in history.entries(original.variants).items():
                if variant.rules == self._detector.rules:
                    pair = self.evidence(number, id_)
                    if min(pair.overlap, pair.length_ratio) >= _SAME_VARIANT:
                        yield Match.of(
                            candidate._replace(for_stage2=False), original.url, pair, self._shortcuts
                        )

    def _closest(self, number: int, ids: Sequence[int]) -> int | None:
        """The text that has the most of this one's clauses, and of those the latest."""
        own = clauses_of(self._batch.texts[number])
        texts = self._history.texts(ids)
        return min(
            texts,
            key=lambda id_: (len(own - clauses_of(texts[id_])), -id_),
            default=None,
        )

    def _read_ahead(self, helpers: Helpers | None) -> None:
        """Read in one go what most verdicts will need."""
        stored = [each.id for found in self._found.values() for each in found if each.id < self.first_id]
        entries = self._history.entries(stored)
        likely = [
            each.id for number, found in self._found.items() for each in self._contenders(number, found)
        ]
        if helpers:
            self._history.texts([id_ for id_ in likely if id_ < self.first_id])
            self._ahead = ReadingAhead(helpers, sorted(self._found), self._question)
        self._history.read_keys(
            key
            for id_ in likely
            if id_ in entries
            for key in (f"{STORY_KEY}{entries[id_].story}", entries[id_].page)
            if key
        )
        self.passages([*(self.first_id + number for number in self._found), *likely])

    def _question(self, number: int) -> Question:
        contenders = self._contenders(number, self._found[number])
        ids = [self.first_id + number, *(each.id for each in contenders)]
        return Question(ids, *self._to_read(ids), self._recurring_clauses(number), contenders)

    def _nominate(self, numbers: range) -> dict[int, list[Candidate]]:
        nominees = self._nominator.nominees(numbers, self._indexed)
        return candidates(nominees, self._batch.fingerprints, self._prints, self._gates)

    def _prints(self, ids: list[int]) -> list[bytes]:
        first_id, own = self.first_id, self._batch.fingerprints.packed_prints
        stored = self._history.prints(self._detector.index, [id_ for id_ in ids if id_ < first_id])
        return [stored.get(id_, _NO_PRINT) if id_ < first_id else own[id_ - first_id] for id_ in ids]


def clauses_of(text: str) -> set[str]:
    """As they are written, which is enough to tell how two versions of a page differ."""
    return set(map(str.strip, _CLAUSE_END.split(text)))
