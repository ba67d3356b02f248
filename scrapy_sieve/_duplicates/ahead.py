"""Has workers read a batch's last pairs while this process judges its first.

Nothing waits for them. What they find is used only if it comes in time, and only for the very same pair.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from itertools import pairwise
from typing import Any, NamedTuple, Protocol

import numpy as np

from .._text.arrays import Codes
from .index.stages import Candidate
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
