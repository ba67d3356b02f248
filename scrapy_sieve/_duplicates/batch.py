"""Articles as the duplicate check sees them: cleaned, keyed and fingerprinted. None of it needs a store."""

from typing import NamedTuple

from msgspec import Struct

from .._addresses import page_address, site_of
from .._dates import published_time, sort_seconds
from .._stores.records import Entry, key_of, pack_text, page_keys, storable
from ..article import Article
from ..cleaning import Cleaned
from .index.fingerprints import Fingerprints
from .verify import Document

_LONGEST_TITLE = 1000
_LONGEST_NOTICE = 750  # bytes: 250 Chinese characters, or about 125 English words


class PreparedArticle(Struct, frozen=True, gc=False):
    """An article with the keys of its page and text. The fields that an Entry also has mean the same."""

    text: str = ""
    """The plain text that is compared."""
    packed_text: bytes = b""
    digest: str = ""
    """Empty if the article cannot be checked."""
    url: str | None = None
    page: str = ""
    families: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    title: str | None = None
    published: str | None = None
    source: str | None = None
    author: str | None = None
    response: str | None = None

    @classmethod
    def of(cls, article: Article, cleaned: Cleaned, text: str, zone: str | None) -> "PreparedArticle":
        url = storable(str(article.url)) if article.url else None
        page, family = page_keys(url)
        families: tuple[str, ...] = (family,)
        aliases: tuple[str, ...] = ()
        if url and article.canonical and _may_name_page(article.canonical, url):
            other_page, other_family = page_keys(article.canonical)
            families += (other_family,) * (other_family != family)
            aliases += (other_page,) * (other_page != page)
        return cls(
            text,
            pack_text(text),
            key_of(text),
            url,
            page,
            families,
            aliases,
            short_field(article.title),
            published_time(article.date, zone, article.crawled),
            short_field(article.source or cleaned.source),
            short_field(article.author or cleaned.author),
            article.response,
        )

    @property
    def site(self) -> str:
        return site_of(self.url)

    @property
    def is_dated_notice(self) -> bool:
        """Whether it has a publication time, and is short enough to be issued again on another day."""
        opening = self.text[: _LONGEST_NOTICE + 1]
        return bool(self.published) and len(opening.encode(errors="replace")) <= _LONGEST_NOTICE


class Batch(NamedTuple):
    """Articles that are judged together. An article's number is its place here."""

    articles: list[PreparedArticle]
    fingerprints: Fingerprints


def document(text: str, about: PreparedArticle | Entry) -> Document:
    """Return a text as the verifier takes it, with the headline, time and site of its page."""
    seconds = sort_seconds(about.published) if about.published else None
    return Document(text, about.title or "", seconds, about.site)


def short_field(text: str | None) -> str | None:
    """Return a headline or a credit as it is stored, or None if it is empty."""
    return storable(str(text)[:_LONGEST_TITLE].strip()) or None if text else None


def _may_name_page(canonical: str, url: str) -> bool:
    """Tell whether a canonical link may be this page. One to another site or to the home page is not."""
    is_home = not page_address(canonical).partition("://")[2].partition("/")[2]
    return not is_home and site_of(canonical) == site_of(url)
