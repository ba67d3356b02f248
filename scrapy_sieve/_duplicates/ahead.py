"""Has workers read a batch's last pairs while this process judges its first.

Nothing waits for them. What they find is used only if it comes in time, and only for the very same pair.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from itertools import islice, pairwise
from typing import Any, NamedTuple, Protocol

import numpy as np

from .._text.arrays import Codes
from .detector import Detector
from .index.stages import Candidate
from .match import Match, first_followed
from .verify import Document, Evidence, Outline

Findings = dict[tuple[int, int], dict[str, Any]]
"""By the ids of a pair."""


class Question(NamedTuple):
    """An article and its likely candidates, as they stand before any of the batch is judged."""

    ids: Sequence[int]
    """Its own comes first."""
    documents: Sequence[Document]
    outlines: Sequence[Outline | None]
    recurring_clauses: Codes
    candidates: Sequence[Candidate]


class Helpers(Protocol):
    count: int

    def ask(self, questions: Sequence[Question]) -> Future[Findings]: ...


class ReadingAhead:
    def __init__(self, helpers: Helpers, numbers: Sequence[int], question: Callable[[int], Question]) -> None:
        self._asked: dict[int, tuple[Question, Future[Findings]]] = {}
        shares = helpers.count + 1
        for start, end in pairwise(len(numbers) * share // shares for share in range(1, shares + 1)):
            if questions := list(map(question, numbers[start:end])):
                job = helpers.ask(questions)
                self._asked.update((each.ids[0], (each, job)) for each in questions)

    def complete(self, pair: Evidence, ids: tuple[int, int], recurring_clauses: Callable[[], Codes]) -> None:
        """Give a pair what a worker has found of it, if anything."""
        question, job = self._asked.get(ids[0], (None, None))
        if not (question and job) or job.cancel() or not job.done() or job.exception():
            return
        if (findings := job.result().get(ids)) and (
            (pair.new.document, pair.old.document)
            == (question.documents[0], question.documents[question.ids.index(ids[1])])
            and np.array_equal(recurring_clauses(), question.recurring_clauses)
        ):
            pair.adopt(findings)


def answer(detector: Detector, questions: Sequence[Question]) -> Findings:
    """Read each article's pairs as far as its verdict is likely to ask."""
    verifier, config = detector.verifier, detector.config
    findings: Findings = {}
    documents = [each for question in questions for each in question.documents]
    passages = iter(verifier.read(documents, [each for question in questions for each in question.outlines]))
    for question in questions:
        new, *olds = islice(passages, len(question.ids))
        matches = []
        for candidate, old in zip(question.candidates, olds, strict=True):
            pair = verifier.compare(new, old, question.recurring_clauses.copy)
            matches.append(Match.of(candidate, None, pair, config))
            if matches[-1].stage(config):
                break
        else:
            if (followed := first_followed(matches)) and followed.evidence:
                _ = followed.evidence.added
        findings |= {
            (question.ids[0], each.id): each.evidence.findings() for each in matches if each.evidence
        }
    return findings
