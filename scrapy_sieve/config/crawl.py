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
    date_field: str = setting("date", "The item field that takes the extracted date.")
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
