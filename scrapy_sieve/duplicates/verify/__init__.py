"""The verifier: reads a nominated pair, and says whether the new text adds anything."""

from .decision import (
    VERSION,
    is_follow_up,
    repost_objection,
    repost_score,
    summary_objection,
    summary_score,
)
from .evidence import Change, Evidence
from .passage import Document, Outline, Passage
from .verifier import Verifier

__all__ = [
    "VERSION",
    "Change",
    "Document",
    "Evidence",
    "Outline",
    "Passage",
    "Verifier",
    "is_follow_up",
    "repost_objection",
    "repost_score",
    "summary_objection",
    "summary_score",
]
