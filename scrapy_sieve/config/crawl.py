from dataclasses import dataclass

from .declare import setting


@dataclass(frozen=True, kw_only=True)
class CrawlSettings:
    """Crawl"""

    extract: bool = setting(
        False,
        "Fill the text, title and date of an item that has no text from its page. "
        "The request meta key `sieve_extract` overrides this.",
    )
    date_field: str = setting(
        "date",
        "The item field that holds the publication time, in any usual spelling. "
        "Extraction fills it with the day.",
    )
    time_field: str | None = setting(
        None,
        "An item field for the publication time in full, as ISO 8601. It is filled where it is empty, "
        "and read in preference to the date field.",
    )
    source_field: str | None = setting(
        None,
        "An item field for the outlet that the article credits. It is read, and filled where it is empty.",
    )
    author_field: str | None = setting(
        None, "An item field for the article's author. It is read, and filled where it is empty."
    )
    focus: bool = setting(
        False, "Follow links from relevant pages, and with relevant anchor text, first. Needs a topic."
    )
    max_off_topic_pages: int | None = setting(
        None,
        "In a focused crawl, leave a path after this many off-topic articles in a row. Unset, never.",
        minimum=1,
    )
    rejects_file: str | None = setting(
        None,
        "Where a crawl writes the items it drops. Defaults to `<store>-rejects/<spider>.jsonl`, "
        "or with Redis to `.scrapy/sieve-rejects/<spider>.jsonl`.",
    )
    rejects_max_mb: float = setting(
        200.0,
        "Megabytes for the rejects file and its rotated parts together. 0 writes no rejects file.",
        minimum=0,
    )
