"""The present verifier behind the interface that compares many pairs at once."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from .._text.analysis import Analyser
from .._text.arrays import Codes
from ..config import Config
from . import verify


class Pair(NamedTuple):
    new: verify.Document
    old: verify.Document
    boilerplate: Codes


class Comparison:
    def __init__(self, pair: Pair, evidence: verify.Evidence) -> None:
        self.pair, self.evidence = pair, evidence
        self.overlap, self.length_ratio = evidence.overlap, evidence.length_ratio

    repost = cached_property(lambda self: verify.repost_score(self.evidence))
    summary = cached_property(lambda self: verify.summary_score(self.evidence))
    objection = property(lambda self: self.evidence.objection)
    is_follow_up = property(lambda self: self.evidence.is_follow_up)
    added = property(lambda self: self.evidence.added)


class Verifier:
    def __init__(self, config: Config, analyser: Analyser) -> None:
        self._verifier = verify.Verifier(config, analyser)

    def compare(self, pairs: Sequence[Pair]) -> list[Comparison]:
        documents = list({document for pair in pairs for document in pair[:2]})
        read = dict(zip(documents, self._verifier.read(documents), strict=True))
        return [
            Comparison(pair, self._verifier.compare(read[pair.new], read[pair.old], pair.boilerplate.copy))
            for pair in pairs
        ]
