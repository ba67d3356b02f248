"""The article that is given to the sieve."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from .config import Config


class Article(NamedTuple):
    """One crawled text.

    `text` is a string or a list of paragraphs; anything else passes unchecked.
    `response` is any token shared by the articles of one download. They are compared with each
    other, while texts from separate downloads of a URL count as versions of one page.
    """

    text: object
    url: str | None = None
    title: str | None = None
    response: str | None = None
    date: object = None
    """When it was published: a date, a datetime, a struct_time, Unix seconds, or text as pages spell it."""
    source: str | None = None
    """The outlet that its page credits, if that is known apart from the text."""
    author: str | None = None
    canonical: str | None = None
    """Another address that the page gives for itself, such as its canonical link."""
    crawled: float | None = None
    """When it was downloaded, in Unix seconds; None means now. "3 hours ago" counts back from it."""

    @classmethod
    def of(
        cls,
        text: object,
        url: object = None,
        title: object = None,
        response: str | None = None,
        date: object = None,
        source: object = None,
        author: object = None,
    ) -> "Article":
        """Make an article from values that a loader may have left in lists."""
        credits = _first_text(source), _first_text(author)
        return cls(text, _first_text(url), _first_text(title), response, date, *credits)

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any], config: Config) -> "Article":
        """Read the article in an item or a row, under the field names that the settings give."""
        return cls.of(
            fields.get(config.text_field),
            fields.get(config.url_field),
            fields.get(config.title_field),
            None,
            (config.time_field and fields.get(config.time_field)) or fields.get(config.date_field),
            config.source_field and fields.get(config.source_field),
            config.author_field and fields.get(config.author_field),
        )


def _first_text(value: object) -> str | None:
    if isinstance(value, list | tuple):
        value = value[0] if value else None
    return None if value is None else str(value) or None
