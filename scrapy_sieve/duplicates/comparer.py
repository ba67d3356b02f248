"""Takes each article of a batch from index keys, through the two stages, to findings."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial

from ..config import Config
from ..text.arrays import Codes, Flags
from .finding import Finding
from .index.nomination import Nominator
from .index.simhash import BITS
from .index.stages import Candidate, candidates
from .shelf import Shelf
from .verify.evidence import Evidence

_MOST_VERIFIED = 2  # candidates an article
_MARGIN = 0.35  # in likeness
_BOILERPLATE_HOLDERS = 3
_LEAST_KINSHIP = 0.4  # the overlap with a kept article at which its variants are worth a look
_SAME_VARIANT = 0.8


class Comparer:
    """Nominates for the whole batch at once, as if all its `hopefuls` will be indexed.

    `withdraw` corrects that, so that each article gets the findings it would get in a batch of its own.
    """

    def __init__(self, shelf: Shelf, config: Config, hopefuls: Flags, *, thorough: bool) -> None:
        self._shelf, self._config, self._indexed = shelf, config, hopefuls.copy()
        self._gates = replace(config, stage1_distance=BITS, stage2_distance=BITS) if thorough else config
        self._shortcuts = None if thorough else config
        keys, groups = shelf.batch.fingerprints.keys, shelf.batch.key_groups
        self._nominator = Nominator(keys, groups, shelf.postings(), shelf.first_id, hopefuls)
        self._found = self._nominate(range(len(hopefuls)))
        self._undecided, self._any_withdrawn = self._nominator.undecided(), False
        likely = [
            candidate.id
            for listed in self._found.values()
            for candidate in listed[:_MOST_VERIFIED]
            if _is_contender(candidate, listed[0])
        ]
        shelf.fetch_entries(likely)
        shelf.fetch_passages([*(shelf.first_id + number for number in self._found), *likely])

    def withdraw(self, number: int) -> None:
        self._any_withdrawn |= bool(self._indexed[number])
        self._indexed[number] = False

    def rivals(self, number: int, siblings: Collection[int]) -> tuple[Candidate | None, list[Candidate]]:
        """The page's own closest earlier version, and the best candidates that are other pages."""
        if (
            self._any_withdrawn
            and number in self._undecided
            and self._nominator.is_freed(number, self._indexed)
        ):
            self._found[number] = self._nominate(range(number, number + 1)).get(number, [])
        shelf, url, version = self._shelf, self._shelf.batch.urls[number], None
        rivals: list[Candidate] = []
        for candidate in self._found.get(number, ()):
            entry = shelf.entry(candidate.id)
            if entry is None or not entry.is_indexed:
                continue
            if url and entry.url == url and candidate.id not in siblings:
                version = version or candidate
            elif len(rivals) == _MOST_VERIFIED or (rivals and not _is_contender(candidate, rivals[0])):
                break
            else:
                rivals.append(candidate)
        return version, rivals

    def findings(self, number: int, candidate: Candidate) -> Iterator[Finding]:
        """Against the candidate, and then against the edited reposts that were dropped for it.

        A repost of one of those may be far from the article that was kept, yet is no more news.
        """
        shelf, source = self._shelf, self._shelf.entries[candidate.id]
        recurring = partial(self._nominator.recurring_clauses, number, self._indexed, _BOILERPLATE_HOLDERS)
        pair = self._evidence(number, candidate.id, recurring)
        yield (finding := Finding.of(candidate, source.url, pair, self._shortcuts))
        if not (source.variants and candidate.for_stage1) or finding.scores.stage(self._config):
            return
        if pair.overlap > _LEAST_KINSHIP and not pair.adds_must_keep_word:
            for id_ in filter(shelf.has_standing_drop, source.variants):
                pair = self._evidence(number, id_, recurring)
                if min(pair.overlap, pair.length_ratio) >= _SAME_VARIANT:
                    yield Finding.of(candidate._replace(for_stage2=False), source.url, pair, self._shortcuts)

    def _evidence(self, number: int, id_: int, recurring: Callable[[], Codes]) -> Evidence:
        shelf = self._shelf
        new, old = shelf.passage(shelf.first_id + number), shelf.passage(id_)
        return Evidence(new, old, recurring, adds_must_keep_word=shelf.tools.adds_must_keep_word(new, old))

    def _nominate(self, numbers: range) -> dict[int, list[Candidate]]:
        nominees = self._nominator.nominees(numbers, self._indexed)
        return candidates(nominees, self._shelf.batch.fingerprints, self._shelf.prints, self._gates)


def _is_contender(candidate: Candidate, best: Candidate) -> bool:
    """What is news beside the closest article is rarely a copy of a much less close one."""
    return candidate.likeness >= best.likeness - _MARGIN
