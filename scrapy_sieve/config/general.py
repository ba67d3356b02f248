from dataclasses import dataclass

from .declare import setting


@dataclass(frozen=True, kw_only=True)
class GeneralSettings:
    """Items and the store"""

    text_field: str = setting("text", "The item field that holds the article.")
    url_field: str = setting(
        "url", "The item field that holds its URL. A crawl falls back on the response's."
    )
    title_field: str = setting("title", "The item field that holds its title, if any.")
    cleaned_field: str | None = setting(
        None, "Write the cleaned text to this field, and leave the text field as it came."
    )
    verdict_field: str | None = setting(
        None, "Write the verdict to this field of each item. Marked items use `sieve` if this is unset."
    )
    mark_only: bool = setting(False, "Drop nothing, and write the verdict to each item instead.")
    drop_seen: bool = setting(False, "Drop a page that was delivered before with the same text.")
    max_length: int = setting(2_000_000, "A text of more characters passes unchecked.", minimum=1)
    store: str | None = setting(
        None,
        "A folder for the LMDB store, or a `redis://` URL. A crawl defaults to `.scrapy/sieve`; "
        "`filter` and the Python API to a temporary store.",
        secret=True,
    )
    namespace: str | None = setting(
        None, "Which history in the store to use. Defaults to the spider's name, or to `default`."
    )
    dry_run: bool = setting(False, "Judge against the store, but leave it as it was.")
    max_age_days: float | None = setting(
        None,
        "Forget articles that no crawl has met for this many days. Unset, they stay for good.",
        minimum=0,
    )
    claim_wait: float = setting(
        30.0, "Seconds that a copy waits to learn if the first article was delivered.", minimum=0
    )
    workers: int | None = setting(
        None,
        "Worker processes. Unset, the number follows the free cores; 0 starts none.",
        minimum=0,
        maximum=64,
    )
