"""All the work on a batch that needs no store, and so can run in any process."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from .article import Article
from .cleaning import Cleaned, Cleaner
from .cleaning.anchors import is_brief
from .config import Config
from .duplicates.batch import Batch
from .duplicates.tools import Tools
from .text.analysis import Analyser
from .verdict import Reason

if TYPE_CHECKING:
    from .cleaning.sensitive import Finding
    from .relevance import Profile

BATCH_ARTICLES = 1024
BATCH_CHARACTERS = 700_000
_FIRST_BATCH_CHARACTERS = 200_000
_NOTICE_BYTES = 299  # under 100 Chinese characters, or about 50 English words
_LONGEST_TITLE = 1000


@dataclass(frozen=True, slots=True)
class Prepared:
    """One value an article, or None for a step that is off."""

    cleaned: list[Cleaned | Reason]
    """The reason where an article cannot be checked."""
    must_keep: set[int]
    sensitive: "list[Finding | None] | None"
    profiles: "list[Profile] | None"
    batch: Batch | None


class Preparer:
    def __init__(self, config: Config) -> None:
        self._config = config
        self.analyser = Analyser(config)
        self.tools = Tools(config, self.analyser)
        self._cleaner = Cleaner(config)
        self._must_keep = self.tools.must_keep
        self._sensitive = self.profiler = None
        if config.sensitive_words:
            from .cleaning.sensitive import SensitiveWords

            self._sensitive = SensitiveWords(config)
        if config.seed_words or config.topic:
            from .relevance import Profiler

            self.profiler = Profiler(config, self.analyser)

    def __call__(self, articles: Sequence[Article]) -> Prepared:
        cleaned = [self._clean(article.text) for article in articles]
        if not (self._config.duplicates_enabled or self._must_keep or self._sensitive or self.profiler):
            return Prepared(cleaned, set(), None, None, None)
        texts = tuple(each.plain if isinstance(each, Cleaned) else "" for each in cleaned)
        analyse = cache(self.analyser.words)
        must_keep: set[int] = set()
        profiles = batch = None
        if self._must_keep or self.profiler:
            words, titles = analyse(texts), analyse(tuple(map(_title, articles)))
            if self._must_keep:
                must_keep = self._must_keep.holders(words) | self._must_keep.holders(titles)
            if self.profiler:
                profiles = self.profiler.profiles(words, titles)
        if self._config.duplicates_enabled:
            compared = tuple(map(_compared_text, articles, texts))
            urls = [article.url and _storable(article.url) for article in articles]
            batch = Batch.of(compared, urls, analyse(compared), self.tools.fingerprinter)
        sensitive = self._sensitive.scan(analyse(texts)) if self._sensitive else None
        return Prepared(cleaned, must_keep, sensitive, profiles, batch)

    def _clean(self, text: object) -> Cleaned | Reason:
        if isinstance(text, list | tuple) and all(isinstance(part, str) for part in text):
            text = list(text)
        elif not isinstance(text, str):
            return Reason.NOT_TEXT
        return Reason.TOO_LONG if _length(text) > self._config.max_length else self._cleaner.clean(text)


def _compared_text(article: Article, text: str) -> str:
    """A short notice may name its subject in the title alone. Over a longer text, reposts only retitle."""
    if text and is_brief(text, _NOTICE_BYTES) and (title := _title(article)) not in text:
        return f"{title}\n{text}"
    return text


def batches(articles: Iterable[Article]) -> Iterator[list[Article]]:
    """Batches start small, so that first verdicts come soon, and grow to spread numpy's costs."""
    batch: list[Article] = []
    size, most = 0, _FIRST_BATCH_CHARACTERS
    for article in articles:
        batch.append(article)
        size += _length(article.text)
        if len(batch) == BATCH_ARTICLES or size >= most:
            yield batch
            batch, size, most = [], 0, min(BATCH_CHARACTERS, most * 4 // 3)
    if batch:
        yield batch


def _length(text: object) -> int:
    if isinstance(text, str):
        return len(text)
    return sum(len(part) for part in text if isinstance(part, str)) if isinstance(text, list | tuple) else 0


def _title(article: Article) -> str:
    return _storable((article.title or "")[:_LONGEST_TITLE].strip())


def _storable(text: str) -> str:
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()
