"""What goes into the duplicate check beside the texts, and what comes out."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ..verdict import Reason
from .finding import Finding


class Circumstances(NamedTuple):
    """What the caller knows of one article."""

    eligible: bool
    """False if an earlier step dropped it, so that it can only be found seen."""
    protected: bool = False
    overdue: bool = False
    response: str | None = None


class Terms(NamedTuple):
    """How a batch is to be judged."""

    siblings: Mapping[str, Collection[int]]
    """The ids already met in each response."""
    run: str | None = None
    claiming: bool = False
    """Whether kept articles stay in flight, so that their copies must wait."""
    thorough: bool = False
    """Whether to score, and report, the pairs that the thresholds pass over."""


class Outcome(NamedTuple):
    reason: Reason
    story: str | None = None
    id: int | None = None
    """Of the article's own entry, if it is in the store."""
    is_new_entry: bool = False
    stage: str | None = None
    scores: Mapping[str, float] = {}
    matched_url: str | None = None
    matched_text: str | None = None
    findings: Sequence[Finding] = ()
