"""Declares every setting but those of relevance, which are in _relevance.py."""

from dataclasses import dataclass
from typing import Any

from ._declare import setting

TAGS = tuple(
    "x eng m n nr nrt nrfg ns nt nz ng v vn vd vg vi vq a ad an ag b c d df dg e f g h i j k l mg mq o p q "  # noqa: SIM905
    "r rg rr rz s t tg u ud ug uj ul uv uz y z zg".split()
)
"""jieba's parts of speech. An analysis stores each as its position here."""
DATELINE_SEPARATORS = ("电", "讯", "消息", "报道", "—", "–", "-", "|")


@dataclass(frozen=True, kw_only=True)
class GeneralSettings:
    """Items and the store"""

    text_field: str = setting("text", "The item field that holds the article.")
    url_field: str = setting(
        "url", "The item field that holds its URL. A crawl falls back on the response's."
    )
    title_field: str = setting("title", "The item field that holds its title, if any.")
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
    timezone: str | None = setting(
        None,
        "The zone of publication times that name none, such as `Asia/Shanghai` or `+08:00`. "
        "Set it in each spider's `custom_settings`.",
    )
    source_field: str | None = setting(
        None,
        "An item field for the outlet that the article credits. It is read, and filled where it is empty.",
    )
    author_field: str | None = setting(
        None, "An item field for the article's author. It is read, and filled where it is empty."
    )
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


@dataclass(frozen=True, kw_only=True)
class DuplicateSettings:
    """Duplicates"""

    duplicates_enabled: bool = setting(True, "Look for reposts, excerpts and summaries.")
    summaries_enabled: bool = setting(True, "Run stage 2, which finds summaries.")
    stage1_distance: int = setting(
        100,
        "Most bits between two full-text simhashes for the pair to be verified as a repost or excerpt.",
        minimum=0,
        maximum=256,
    )
    stage2_distance: int = setting(
        125,
        "Most bits between a keyword simhash and a stored full-text one for the pair to be verified "
        "as a summary.",
        minimum=0,
        maximum=256,
    )
    repost_strictness: float = setting(
        0.5,
        "The score that a repost or excerpt needs to be dropped. Higher keeps more.",
        minimum=0,
        maximum=1,
    )
    summary_strictness: float = setting(
        0.5, "The score that a summary needs to be dropped. Higher keeps more.", minimum=0, maximum=1
    )
    protected_domains: tuple[str, ...] = setting(
        (), "Domains, with their subdomains, whose articles are marked but never dropped as copies."
    )
    keep_earlier: bool = setting(
        False, "Also deliver, marked as a copy, one that was published before the article that was kept."
    )
    keyword_count: int = setting(20, "Keywords in the keyword simhash.", minimum=2, maximum=200)
    keyword_pos: tuple[str, ...] = setting(
        ("n", "v", "j", "eng"),
        "Parts of speech of keywords, as the first letters of jieba's tags.",
        choices=TAGS,
        minimum=1,
    )
    min_keywords: int = setting(8, "A text with fewer keywords skips stage 2.", minimum=0, maximum=200)
    drop_few_keywords: bool = setting(False, "Drop a text with too few keywords instead.")


@dataclass(frozen=True, kw_only=True)
class CleaningSettings:
    """Cleaning"""

    punctuation: str = setting(
        "default",
        "`default` cuts datelines, trailing credits and share prompts. `strict` also cuts any prefix up to "
        "a separator, whatever follows the last punctuation mark, and paragraphs that have none.",
        choices=("default", "strict", "off"),
    )
    dateline_separators: tuple[str, ...] = setting(
        DATELINE_SEPARATORS,
        "What ends a dateline. The built-in ones cut only what reads as a dateline; "
        "one that you add cuts whenever it stands before the first punctuation mark.",
    )
    remove_controls: bool = setting(True, "Remove control characters and invisible characters.")
    min_length: int = setting(
        10,
        "Drop a text with fewer characters after cleaning, markup aside. 0 drops none. "
        "Up to the default, a whole sentence always passes.",
        minimum=0,
    )
    sensitive_words: dict[str, Any] = setting(  # noqa: RUF009
        {},
        "Word lists by category. Each is a file, a list of words, or a dict of `words`, `files`, "
        "`weight`, `max_share` and `max_count`.",
    )
    sensitive_max_share: float = setting(
        0.02,
        "Drop a text when the weighted sensitive words of all categories pass this share of its words.",
        minimum=0,
    )
    sensitive_allowed: tuple[str, ...] = setting((), "Phrases inside which a sensitive word does not count.")
    sensitive_allowed_files: tuple[str, ...] = setting((), "Files of such phrases, one a line.")


@dataclass(frozen=True, kw_only=True)
class WordSettings:
    """Words and dictionaries"""

    segmenter: str = setting("rjieba", "What cuts Chinese into words.", choices=("rjieba", "jieba"))
    user_dicts: tuple[str, ...] = setting((), "jieba user dictionaries: lines of `word [frequency] [tag]`.")
    stop_words: tuple[str, ...] = setting((), "Files of words, one a line, that carry no weight.")
    idf_files: tuple[str, ...] = setting((), "Files of `word idf` lines that replace the built-in weights.")
    must_keep_words: tuple[str, ...] = setting(
        (), "Words that override a relevance or length drop. A copy that adds one is news."
    )


@dataclass(frozen=True, kw_only=True)
class CrawlSettings:
    """Crawl"""

    extract: bool = setting(
        False,
        "Fill the text, title and date of an item that has no text from its page. "
        "The request meta key `sieve_extract` overrides this.",
    )
    skip_known: bool = setting(
        False,
        "Do not download article pages again that were delivered, or dropped as copies. "
        "A request opts out with `meta={'sieve_skip_known': False}`.",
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
