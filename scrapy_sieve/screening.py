"""The steps before the duplicate check: length, sensitive words and relevance."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .config import Config
from .ledger import Ledger
from .preparing import Prepared, Preparer
from .verdict import Reason

_SAVE_TOPIC_EVERY = 2000  # articles


class Screening(NamedTuple):
    reason: Reason | None = None
    """None if the article goes on to the duplicate check."""
    stage: str | None = None
    scores: Mapping[str, float] = {}
    words: Mapping[str, float] = {}


_PASSED = Screening()


class Screen:
    def __init__(self, config: Config, preparer: Preparer, ledger: Ledger) -> None:
        self._config, self._preparer, self._ledger = config, preparer, ledger
        self._judge = None
        self._unsaved = 0
        if preparer.profiler:
            from .relevance import Judge, state_key

            self._topic = state_key(config, preparer.analyser)
            self._judge = Judge(config, preparer.analyser, ledger.topic(self._topic))

    def __call__(self, prepared: Prepared) -> list[Screening]:
        # A delivered article is not judged anew, nor learnt from twice.
        seen = self._ledger.seen(prepared.batch) if self._judge and prepared.batch else ()
        screenings = [
            _PASSED if n in seen else self._screen(prepared, n) for n in range(len(prepared.cleaned))
        ]
        if self._unsaved >= _SAVE_TOPIC_EVERY:
            self.save()
        return screenings

    def rate(self, texts: Sequence[str]) -> list[float]:
        analyser, profiler = self._preparer.analyser, self._preparer.profiler
        if not (self._judge and profiler):
            return [0.5] * len(texts)
        profiles = profiler.profiles(analyser.words(texts), analyser.words([""] * len(texts)))
        return [self._judge.rate(profile) for profile in profiles]

    def save(self) -> None:
        if self._judge and self._unsaved and (state := self._judge.dump()):
            self._ledger.save_topic(self._topic, state)
        self._unsaved = 0

    def _screen(self, prepared: Prepared, number: int) -> Screening:
        cleaned, must_keep = prepared.cleaned[number], number in prepared.must_keep
        if isinstance(cleaned, Reason):
            return Screening(cleaned)
        if cleaned.too_short and not must_keep:
            lengths = {"length": cleaned.length, "length_limit": self._config.min_length}
            return Screening(Reason.TOO_SHORT, "cleaning", lengths)
        screening = _PASSED
        if prepared.sensitive and (found := prepared.sensitive[number]):
            if found.drop:
                return Screening(Reason.SENSITIVE, "cleaning", found.scores, found.words)
            screening = Screening(scores=found.scores, words=found.words)
        if self._judge and prepared.profiles:
            self._unsaved += 1
            relevance = self._judge.judge(prepared.profiles[number])
            screening = Screening(scores={**screening.scores, **relevance.scores}, words=relevance.words)
            if not (relevance.keep or must_keep):
                return screening._replace(reason=Reason.OFF_TOPIC, stage="relevance")
        return screening
