"""The steps before the duplicate check: length, sensitive words and relevance."""

import logging
from collections.abc import Callable, Mapping, Sequence
from html import unescape
from typing import TYPE_CHECKING, NamedTuple

from ._text.analysis import Analyser, Words
from ._text.cache import digest
from ._text.phrases import MustKeepWords
from .cleaning import Cleaned
from .cleaning._markup import View, may_hold_markup
from .config import Config
from .config._relevance import UNNAMED
from .config._topics import BORDER
from .verdict import Reason

if TYPE_CHECKING:
    from ._relevance import Profile

_SAVE_EVERY = 2000  # articles
CAPTION = 10
"""A body of fewer characters, under a headline, makes a picture story."""

logger = logging.getLogger(__name__)


class Screening(NamedTuple):
    reason: Reason | None = None
    """None if the article goes on to the duplicate check."""
    stage: str | None = None
    scores: Mapping[str, float] = {}
    words: Mapping[str, float] = {}
    topics: Mapping[str, float] = {}
    unjudged: str | None = None
    """Why the article passed without a ruling on its relevance."""
    taken_by: tuple[str, ...] = ()
    """A stable id of each topic that takes the article: its name, or "#" and a digest for the unnamed one."""
    nearest: str | None = None
    """The named topic that comes closest; the first listed if none comes near."""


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
        self._sensitive = self._profiler = None
        if config.sensitive_words:
            from .cleaning._sensitive import SensitiveWords

            self._sensitive = SensitiveWords(config)
        if config.relevance_enabled:
            from ._relevance import Profiler

            self._profiler = Profiler(config, analyser)

    def __call__(
        self, cleaned: Sequence[Cleaned | Reason], titles: Sequence[str], words: Words | None = None
    ) -> list[Scan]:
        """`words` are those of the plain texts, if the caller has them already."""
        screenings = list(map(self._by_length, cleaned, titles))
        if not (self._must_keep or self._sensitive or self._profiler):
            return list(map(Scan, screenings))
        plain = [each.plain if isinstance(each, Cleaned) else "" for each in cleaned]
        if words is None:
            words = self._analyser.words(plain)
        title_words = self._analyser.words(list(map(_plain_title, titles))) if any(titles) else None
        held: set[int] = set()
        if self._must_keep:
            held = held.union(*(self._must_keep.holders(part) for part in (words, title_words) if part))
        nothing = [None] * len(cleaned)
        sensitive = self._sensitive.scan(words, title_words) if self._sensitive else nothing
        profiles = self._profiler.profiles(words, title_words, plain) if self._profiler else nothing
        scans = []
        for number, (screening, found) in enumerate(zip(screenings, sensitive, strict=True)):
            if screening.reason is Reason.TOO_SHORT and number in held:
                screening = _PASSED
            if found and not screening.reason:
                reason, stage = (Reason.SENSITIVE, "cleaning") if found.drop else (None, None)
                screening = Screening(reason, stage, found.scores, found.words)
            scans.append(Scan(screening, number in held, profiles[number]))
        return scans

    def _by_length(self, cleaned: Cleaned | Reason, title: str) -> Screening:
        if isinstance(cleaned, Reason):
            return Screening(cleaned)
        # A picture story has a headline, and no body or a mere caption.
        is_picture_story = cleaned.length < CAPTION <= len(title) or (title and not cleaned.length)
        if cleaned.too_short and not is_picture_story:
            lengths = {"length": cleaned.length, "length_limit": self._min_length}
            return Screening(Reason.TOO_SHORT, "cleaning", lengths)
        return _PASSED


def _plain_title(title: str) -> str:
    """Return a title without tags and entities. Feeds escape some titles twice."""
    title = unescape(unescape(title))
    return View([title]).text if may_hold_markup(title) else title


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
        self.signature = ""
        """The same for as long as the topics, their files and their thresholds are."""
        if config.relevance_enabled:
            from ._relevance import Judge

            self._judge = Judge(config, analyser, load)
            self.signature = digest(self._judge.key, sorted(config.all_topics.items()))
        if config.unrelated_words and UNNAMED not in config.all_topics:
            logger.warning(
                "SIEVE_UNRELATED_WORDS does nothing without SIEVE_SEED_WORDS or SIEVE_TOPIC. "
                "A topic in SIEVE_TOPICS has `unrelated_words` of its own."
            )

    def __call__(self, scans: Sequence[Scan]) -> list[Screening]:
        screenings = list(map(self._screen, scans))
        if self._unsaved >= _SAVE_EVERY:
            self.save()
        return screenings

    def rate(self, texts: Sequence[str]) -> list[float]:
        if not self._judge:
            return [BORDER] * len(texts)
        return list(map(self._judge.rate, self._judge.profiler.profiles(self._analyser.words(texts))))

    def save(self) -> None:
        if self._judge and self._unsaved and (state := self._judge.dump()):
            self._save(self._judge.key, state)
        self._unsaved = 0

    def _screen(self, scan: Scan) -> Screening:
        if scan.screening.reason or not (self._judge and scan.profile):
            return scan.screening
        self._unsaved += 1
        keep, scores, words, topics, unjudged, taken_by, nearest = self._judge.judge(scan.profile)
        if scan.must_keep:  # no threshold can drop it, so it is held to no limit
            keep, unjudged = True, None
            scores = {name: score for name, score in scores.items() if not name.endswith("_limit")}
        reason, stage = (None, None) if keep else (Reason.OFF_TOPIC, "relevance")
        scores = {**scan.screening.scores, **scores}
        return Screening(reason, stage, scores, words, topics, unjudged, taken_by, nearest)
