"""All the work on a batch that needs no store, and so can run in any process."""

from collections.abc import Sequence
from typing import NamedTuple

from ._duplicates.batch import PreparedArticle, short_field
from ._duplicates.index.fingerprints import Fingerprinter, Fingerprints
from ._screening import CAPTION, Scan, Scanner
from ._streaming import text_length
from ._text.analysis import Analyser
from .article import Article
from .cleaning import Cleaned, Cleaner
from .config import Config
from .verdict import Reason


class PreparedBatch(NamedTuple):
    """Each list has one value an article."""

    cleaned: list[Cleaned | Reason]
    """The reason where an article cannot be checked."""
    scans: list[Scan]
    articles: list[PreparedArticle]
    fingerprints: Fingerprints | None
    """None if the duplicate check is off."""


class Preparer:
    def __init__(self, config: Config) -> None:
        self._config = config
        self.analyser = Analyser(config)
        self._fingerprint = Fingerprinter(config, self.analyser)
        self._cleaner = Cleaner(config)
        self._scan = Scanner(config, self.analyser)

    def __call__(self, articles: Sequence[Article], *, fingerprint: bool = False) -> PreparedBatch:
        """Clean, analyse and scan articles. `fingerprint` asks for fingerprints even with duplicates off."""
        cleaned = [self._clean(article.text) for article in articles]
        titles = [short_field(article.title) or "" for article in articles]
        prepared = list(map(self._prepared, articles, cleaned, titles))
        if not (fingerprint or self._config.duplicates_enabled):
            return PreparedBatch(cleaned, self._scan(cleaned, titles), prepared, None)
        words = self.analyser.words([each.text for each in prepared])
        return PreparedBatch(cleaned, self._scan(cleaned, titles, words), prepared, self._fingerprint(words))

    def _clean(self, text: object) -> Cleaned | Reason:
        if isinstance(text, list | tuple) and all(isinstance(part, str) for part in text):
            text = list(text)
        elif not isinstance(text, str):
            return Reason.NOT_TEXT
        return Reason.TOO_LONG if text_length(text) > self._config.max_length else self._cleaner.clean(text)

    def _prepared(self, article: Article, cleaned: Cleaned | Reason, title: str) -> PreparedArticle:
        if isinstance(cleaned, Reason):
            return PreparedArticle()
        text = cleaned.plain
        if cleaned.length < CAPTION and title not in text:  # a picture story is told by its headline
            text = f"{title}\n{text}".strip()
        return PreparedArticle.of(article, cleaned, text, self._config.timezone)
