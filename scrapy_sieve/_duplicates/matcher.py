"""Takes the articles of a batch from index keys, through the two stages and the verifier, to matches."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from .._stores.history import History
from .._text.arrays import Codes, Positions
from ..config import Config
from .batch import Batch, document
from .index.fingerprints import PRINT
from .index.nomination import Nominator
from .index.simhash import BITS, distances
from .index.stages import Candidate, candidates, stage1_distances
from .match import Match
from .verify import Comparison, Document, Pair, Verifier

_MOST_COMPARED = 2  # candidates per article
_MARGIN = 0.35  # a candidate this much less alike than the best is not compared
_NO_PRINT = bytes(PRINT.itemsize)
_NO_BOILERPLATE = np.zeros(0, np.uint32)


class Comparisons:
    """Remembers what the verifier said, so that an article that is judged again costs little."""

    def __init__(self, verifier: Verifier) -> None:
        self._verifier = verifier
        self._known: dict[tuple[Document, Document, bytes], Comparison] = {}

    def of(self, pairs: Sequence[Pair]) -> list[Comparison]:
        keys = [(pair.new, pair.old, pair.boilerplate.tobytes()) for pair in pairs]
        if new := {key: pair for key, pair in zip(keys, pairs, strict=True) if key not in self._known}:
            self._known.update(zip(new, self._verifier.compare(list(new.values())), strict=True))
        return [self._known[key] for key in keys]

    def of_documents(self, new: Document, old: Document) -> Comparison:
        return self.of([Pair(new, old, _NO_BOILERPLATE)])[0]


class Matcher:
    """Finds matches in one snapshot, in rounds. Article n of the batch has the id `history.next_id + n`.

    A round compares all the undecided articles with those that are indexed so far. If an earlier article of
    the batch is then kept, those that resemble it wait for the next round. So each article
    gets the matches that it would get in a batch of its own.
    """

    def __init__(
        self,
        config: Config,
        index: str,
        comparisons: Comparisons,
        batch: Batch,
        history: History,
        *,
        wide: bool,
    ) -> None:
        """With `wide`, pairs are matched even if the two distance limits would pass over them."""
        self._config, self._index, self._batch, self._history = config, index, batch, history
        self.comparisons = comparisons
        self._gates = _without_distance_limits(config) if wide else config
        self._first_id = history.next_id
        self._undecided = np.zeros(len(batch.articles), bool)
        self.indexed = np.zeros(len(batch.articles), bool)
        self._unindexed: set[int] = set()
        self._candidates: dict[int, list[Candidate]] = {}
        self._depends_on: dict[int, list[int]] = {}
        self._prints: dict[int, bytes] = {}

    def start_round(self, undecided: Sequence[int]) -> None:
        """Find the candidates of these articles, and compare each with its best ones, all at once."""
        self._undecided[undecided] = True
        self._nomination = self._nominator.nominate(self._undecided, self.indexed)
        found = candidates(self._nomination.nominees, self._batch.fingerprints, self._prints_of, self._gates)
        entries = self._history.entries([each.id for listed in found.values() for each in listed])
        self._candidates, self._depends_on = {}, {}
        for number, listed in found.items():
            self._candidates[number] = [each for each in listed if each.id in entries]
            in_batch = [each.id - self._first_id for each in listed if each.id >= self._first_id]
            undecided_ones = [other for other in in_batch if self._undecided[other]]
            self._depends_on[number] = undecided_ones + self._nomination.may_crowd.of(number).tolist()
        self._compare_best()

    def is_current(self, number: int) -> bool:
        """Tell whether this round's matches hold: every article that they left out has stayed unindexed."""
        is_postponed = number in self._nomination.postponed
        return not is_postponed and self._unindexed.issuperset(self._depends_on.get(number, ()))

    def mark_decided(self, number: int, *, indexed: bool) -> None:
        self._undecided[number], self.indexed[number] = False, indexed
        if not indexed:
            self._unindexed.add(number)

    def candidates(self, number: int) -> list[Candidate]:
        """Return the indexed articles that pass a stage, most alike first."""
        return self._candidates.get(number, [])

    def matches(self, number: int, rivals: Sequence[Candidate]) -> Iterator[Match]:
        """Yield an article's matches with the best of these candidates."""
        for candidate in self._best(number, rivals):
            yield self.match(number, candidate)

    def match(self, number: int, candidate: Candidate) -> Match:
        old = self._history.require_entry(candidate.id)
        return Match.of(candidate, old.url if old else None, self.compare(number, candidate.id))

    def compare(self, number: int, id_: int) -> Comparison:
        return self.comparisons.of([self._pair(number, id_)])[0]

    @cached_property
    def _nominator(self) -> Nominator:
        return Nominator(self._batch.fingerprints.keys, self._history.postings(self._index), self._first_id)

    def _compare_best(self) -> None:
        """Compare each article with its best candidate, and then, unless it is a copy, with the next."""
        # One that resembles an undecided article with no candidates will have to wait for the next round.
        queues = {
            number: self._best(number, listed)
            for number, listed in self._candidates.items()
            if listed and all(map(self._candidates.__contains__, self._depends_on[number]))
        }
        while queues:
            self._history.texts([queue[0].id for queue in queues.values()])
            compared = self.comparisons.of(
                [self._pair(number, queue[0].id) for number, queue in queues.items()]
            )
            queues = {
                number: queue[1:]
                for (number, queue), comparison in zip(queues.items(), compared, strict=True)
                if queue[1:] and not Match.of(queue[0], None, comparison).stage(self._config)
            }

    def _best(self, number: int, rivals: Sequence[Candidate]) -> list[Candidate]:
        """Choose the candidates to compare. Of equal ones the earliest is best, or a notice's latest."""
        if len(rivals) < 2:
            return list(rivals)
        close = [rival for rival in rivals if rival.likeness >= rivals[0].likeness - _MARGIN]
        if self._batch.articles[number].is_dated_notice:
            close.sort(key=lambda rival: (-rival.likeness, -rival.id))
        # The index knows no headlines, and notices may differ in nothing else.
        if len(close) > _MOST_COMPARED and (title := self._batch.articles[number].title):
            entries = self._history.entries([rival.id for rival in close])
            close.sort(key=lambda rival: entries[rival.id].title != title)
        return close[:_MOST_COMPARED]

    def _pair(self, number: int, id_: int) -> Pair:
        new, old = self._batch.articles[number], self._history.entries([id_])[id_]
        boilerplate = self._nomination.boilerplate.of(number).view(np.uint32)
        return Pair(document(new.text, new), document(self._history.text(id_), old), boilerplate)

    def _prints_of(self, ids: list[int]) -> list[bytes]:
        first_id, own = self._first_id, self._batch.fingerprints.packed_prints
        unread = [id_ for id_ in ids if id_ < first_id and id_ not in self._prints]
        self._prints.update(zip(unread, self._history.prints(self._index, unread), strict=True))
        return [self._prints[id_] or _NO_PRINT if id_ < first_id else own[id_ - first_id] for id_ in ids]


def match_pair(config: Config, verifier: Verifier, batch: Batch) -> Match | None:
    """Match a batch's second article with its first, whether or not the index would find it."""
    (old, new), prints = batch
    simhashes, lengths = np.ascontiguousarray(prints.prints["simhash"]), prints.prints["length"]
    if not lengths.all():
        return None
    first = stage1_distances(distances(simhashes[1:], simhashes[:1]), lengths[1:] / lengths[:1])
    second = distances(prints.keyword_simhashes[1:], simhashes[:1])
    comparison = Comparisons(verifier).of_documents(document(new.text, new), document(old.text, old))
    match = Match.of(Candidate(-1, int(first[0]), int(second[0]), True, True), old.url, comparison)

    is_new = np.array([False, True])
    nominees = Nominator(prints.keys, _EmptyIndex(), 0).nominate(is_new, ~is_new).nominees
    gates = _without_distance_limits(config)
    found = candidates(nominees, prints, lambda ids: prints.packed_prints[:1], gates).get(1, [])
    return replace(
        match,
        for_stage1=any(each.for_stage1 for each in found),
        for_stage2=any(each.for_stage2 for each in found),
    )


def _without_distance_limits(config: Config) -> Config:
    return replace(config, stage1_distance=BITS, stage2_distance=BITS)


class _EmptyIndex:
    def look_up(self, keys: Codes) -> tuple[Positions, Positions]:
        return np.zeros(0, np.intp), np.zeros(0, np.intp)
