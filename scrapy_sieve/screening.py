"""The steps before the duplicate check: length, sensitive words and relevance."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from .cleaning import Cleaned
from .config import Config
from .text.analysis import Analyser, Words
from .text.must_keep import MustKeepWords
from .verdict import Reason

if TYPE_CHECKING:
    from .relevance import Profile

_SAVE_TOPIC_EVERY = 2000  # articles
_CAPTION = 10  # characters


class Screening(NamedTuple):
    reason: Reason | None = None
    """None if the article goes on to the duplicate check."""
    stage: str | None = None
    scores: Mapping[str, float] = {}
    words: Mapping[str, float] = {}
    topics: Mapping[str, float] = {}
    unjudged: str | None = None
    """Why the article passed without a ruling on its relevance."""


class Scan(NamedTuple):
    """What screening can tell of an article without knowing any other."""

    screening: Screening
    must_keep: bool = False
    profile: "Profile | None" = None


_PASSED = Screening()


class Scanner:
    """The part of screening that needs no store, and so can run in any process."""

    def __init__(self, config: Config, analyser: Analyser) -> None:
        self._min_length, self._analyser = config.min_length, analyser
        self._must_keep = MustKeepWords(config.must_keep_words) if config.must_keep_words else None
        self._sensitive = self.profiler = None
        if config.sensitive_words:
            from .cleaning.sensitive import SensitiveWords

            self._sensitive = SensitiveWords(config)
        if config.relevance_enabled:
            from .relevance import Profiler

            self.profiler = Profiler(config, analyser)

    def __call__(
        self, cleaned: Sequence[Cleaned | Reason], titles: Sequence[str], words: Words | None = None
    ) -> list[Scan]:
        """`words` are those of the plain texts, if the caller has them already."""
        screenings = list(map(self._by_length, cleaned, titles))
        if not (self._must_keep or self._sensitive or self.profiler):
            return list(map(Scan, screenings))
        if words is None:
            words = self._analyser.words(
                [each.plain if isinstance(each, Cleaned) else "" for each in cleaned]
            )
        title_words = self._analyser.words(titles)
        held = (
            self._must_keep.holders(words) | self._must_keep.holders(title_words) if self._must_keep else ()
        )
        nothing = [None] * len(cleaned)
        sensitive = self._sensitive.scan(words) if self._sensitive else nothing
        profiles = self.profiler.profiles(words, title_words) if self.profiler else nothing
        scans = []
        for number, (screening, found) in enumerate(zip(screenings, sensitive, strict=True)):
            if screening.reason is Reason.TOO_SHORT and number in held:
                screening = _PASSED
            if found and not screening.reason:
                dropped = (Reason.SENSITIVE, "cleaning") if found.drop else (None, None)
                screening = Screening(*dropped, found.scores, found.words)
            scans.append(Scan(screening, number in held, profiles[number]))
        return scans

    def _by_length(self, cleaned: Cleaned | Reason, title: str) -> Screening:
        if isinstance(cleaned, Reason):
            return Screening(cleaned)
        # A picture story has a headline, and no body or a mere caption.
        is_picture_story = cleaned.length < _CAPTION <= len(title) or (title and not cleaned.length)
        if cleaned.too_short and not is_picture_story:
            lengths = {"length": cleaned.length, "length_limit": self._min_length}
            return Screening(Reason.TOO_SHORT, "cleaning", lengths)
        return _PASSED


class Screener:
    """Adds relevance to each scan. What it learns goes to the store, through `load` and `save`."""

    def __init__(
        self,
        config: Config,
        analyser: Analyser,
        load: Callable[[str], bytes | None],
        save: Callable[[str, bytes], object],
    ) -> None:
        self._analyser, self._save = analyser, save
        self._judge = None
        self._unsaved = 0
        if config.relevance_enabled:
            from .relevance import Judge, Profiler, state_key

            self._profiler = Profiler(config, analyser)
            self._key = state_key(config, analyser)
            self._judge = Judge(config, analyser, load(self._key))

    def __call__(self, scans: Sequence[Scan], restored: Collection[int] = ()) -> list[Screening]:
        """`restored` holds the positions of the articles that the user wants kept."""
        screenings = [self._screen(scan, number in restored) for number, scan in enumerate(scans)]
        if self._unsaved >= _SAVE_TOPIC_EVERY:
            self.save()
        return screenings

    def rate(self, texts: Sequence[str]) -> list[float]:
        if not self._judge:
            return [0.5] * len(texts)
        profiles = self._profiler.profiles(
            self._analyser.words(texts), self._analyser.words([""] * len(texts))
        )
        return [self._judge.rate(profile) for profile in profiles]

    def save(self) -> None:
        if self._judge and self._unsaved and (state := self._judge.dump()):
            self._save(self._key, state)
        self._unsaved = 0

    def _screen(self, scan: Scan, restored: bool) -> Screening:
        screening = scan.screening
        if restored and screening.stage:
            screening = screening._replace(reason=None, stage=None)
        if screening.reason or not (self._judge and scan.profile):
            return screening
        self._unsaved += 1
        relevance = self._judge.judge(scan.profile)
        screening = Screening(scores={**screening.scores, **relevance.scores}, words=relevance.words)
        if relevance.keep or scan.must_keep or restored:
            return screening
        return screening._replace(reason=Reason.OFF_TOPIC, stage="relevance")


class Screen:
    def __init__(self, config: Config, preparer: Any, ledger: Any) -> None:
        self._config, self._preparer, self._ledger = config, preparer, ledger
        self._judge = None
        self._unsaved = 0
        if preparer.profiler:
            from .relevance import Judge, state_key

            self._topic = state_key(config, preparer.analyser)
            self._judge = Judge(config, preparer.analyser, ledger.topic(self._topic))

    def __call__(self, prepared: Any) -> list[Screening]:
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

    def _screen(self, prepared: Any, number: int) -> Screening:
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
