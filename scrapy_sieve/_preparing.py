"""All the work on a batch that needs no store, and so can run in any process."""

from collections.abc import Sequence
from dataclasses import dataclass

from ._addresses import page_address, site_of
from ._dates import published_time
from ._duplicates.ahead import Findings, Question, answer
from ._duplicates.detector import Batch, Detector
from ._screening import CAPTION, Scan, Scanner
from ._stores.records import Entry, key_of, page_keys, storable
from ._streaming import text_length
from ._text.analysis import Analyser
from .article import Article
from .cleaning import Cleaned, Cleaner
from .config import Config
from .verdict import Reason

_LONGEST_TITLE = 1000


@dataclass(frozen=True, slots=True)
class Prepared:
    """One value an article."""

    cleaned: list[Cleaned | Reason]
    """The reason where an article cannot be checked."""
    scans: list[Scan]
    entries: list[Entry]
    """As they would be stored if they were kept."""
    batch: Batch | None
    """None if the duplicate check is off."""


class Preparer:
    def __init__(self, config: Config) -> None:
        self._config = config
        self.analyser = Analyser(config)
        self.detector = Detector(config, self.analyser)
        self._cleaner = Cleaner(config)
        self._scan = Scanner(config, self.analyser)

    def __call__(self, articles: Sequence[Article], *, fingerprint: bool = False) -> Prepared:
        """With `fingerprint`, there is a batch even if the duplicate check is off."""
        cleaned = [self._clean(article.text) for article in articles]
        titles = [_short(article.title) or "" for article in articles]
        texts = list(map(_compared_text, cleaned, titles))
        entries = list(map(_entry, articles, cleaned, titles, texts, [self._config.timezone] * len(texts)))
        if not (fingerprint or self._config.duplicates_enabled):
            return Prepared(cleaned, self._scan(cleaned, titles), entries, None)
        words = self.analyser.words(texts)
        return Prepared(
            cleaned, self._scan(cleaned, titles, words), entries, self.detector.batch(texts, words)
        )

    def answer(self, questions: Sequence[Question]) -> Findings:
        return answer(self.detector, questions)

    def _clean(self, text: object) -> Cleaned | Reason:
        if isinstance(text, list | tuple) and all(isinstance(part, str) for part in text):
            text = list(text)
        elif not isinstance(text, str):
            return Reason.NOT_TEXT
        return Reason.TOO_LONG if text_length(text) > self._config.max_length else self._cleaner.clean(text)


def _compared_text(cleaned: Cleaned | Reason, title: str) -> str:
    """A picture story has little but its headline to be told by."""
    if isinstance(cleaned, Reason):
        return ""
    if cleaned.length < CAPTION and title not in cleaned.plain:
        return f"{title}\n{cleaned.plain}".strip()
    return cleaned.plain


def _entry(article: Article, cleaned: Cleaned | Reason, title: str, text: str, zone: str | None) -> Entry:
    if isinstance(cleaned, Reason):
        return Entry(reason=cleaned, keep=True)
    url = storable(str(article.url)) if article.url else None
    page, family = page_keys(url)
    families, aliases = [family], []
    if url and article.canonical and _may_name_page(article.canonical, url):
        other_page, other_family = page_keys(article.canonical)
        families += [other_family] * (other_family != family)
        aliases += [other_page] * (other_page != page)
    return Entry(
        keep=True,
        url=url,
        page=page,
        families=families,
        digest=key_of(text),
        title=title or None,
        published=published_time(article.date, zone, article.crawled),
        source=_short(article.source or cleaned.source),
        author=_short(article.author or cleaned.author),
        aliases=aliases,
    )


def _may_name_page(canonical: str, url: str) -> bool:
    """A link to another site names the original of a repost, and one to the home page names nothing."""
    is_home = not page_address(canonical).partition("://")[2].partition("/")[2]
    return not is_home and site_of(canonical) == site_of(url)


def _short(text: str | None) -> str | None:
    return storable(str(text)[:_LONGEST_TITLE].strip()) or None if text else None
