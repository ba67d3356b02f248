from dataclasses import dataclass

from .declare import setting
from .words import TAGS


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
