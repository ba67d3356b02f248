from dataclasses import dataclass
from typing import Any

from .declare import setting

DATELINE_SEPARATORS = ("电", "讯", "消息", "报道", "—", "–", "-", "|")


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
        10, "Drop a text with fewer characters after cleaning, markup aside. 0 drops none.", minimum=0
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
