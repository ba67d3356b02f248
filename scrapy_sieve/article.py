"""What the sieve is asked about."""

from typing import NamedTuple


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
    """When it was published: a date, a datetime, Unix seconds, or text in any usual spelling."""
    source: str | None = None
    """The outlet that its page credits, if that is known apart from the text."""
    author: str | None = None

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
        """An article from item fields, where a loader may have left the URL and title in lists."""
        credits = _first_text(source), _first_text(author)
        return cls(text, _first_text(url), _first_text(title), response, date, *credits)


def _first_text(value: object) -> str | None:
    if isinstance(value, list | tuple):
        value = value[0] if value else None
    return None if value is None else str(value) or None
