"""The sieve's verdict on an article, and its possible reasons."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from .config import Config


class Reason(str, Enum):
    """Why an article was kept or dropped."""

    NEW = "new"
    SEEN = "seen"
    VERSION = "version"
    RESTORED = "restored"
    REPOST = "repost"
    EXCERPT = "excerpt"
    SUMMARY = "summary"
    FEW_KEYWORDS = "few_keywords"
    OFF_TOPIC = "off_topic"
    TOO_SHORT = "too_short"
    SENSITIVE = "sensitive"
    NOT_TEXT = "not_text"
    TOO_LONG = "too_long"
    STORE_FAILED = "store_failed"
    WAITING = "waiting"

    def __str__(self) -> str:
        return self.value


@dataclass(frozen=True, slots=True)
class Verdict:
    """The decision on one article, with its grounds."""

    keep: bool
    reason: Reason
    stage: str | None = None
    """The step that drops or marks the article: cleaning, relevance, stage1 or stage2."""
    url: str | None = None
    title: str | None = None
    text: str | list[str] | None = field(default=None, repr=False)
    """The cleaned text, in the shape it came in. None if the article passed unchecked."""
    cut: tuple[str, ...] = ()
    """What cleaning removed."""
    story: str | None = None
    """An id that an article shares with its copies."""
    matched_url: str | None = None
    """The article that this one copies. With `seen`, another address that was taken for the same page."""
    matched_text: str | None = field(default=None, repr=False)
    scores: dict[str, float] = field(default_factory=dict)
    """Measurements. The limit that a score `x` was held to, if any, stands under `x_limit`."""
    words: dict[str, float] = field(default_factory=dict)
    """The words that moved the relevance score most, or the sensitive words found."""
    claim: int | None = field(default=None, repr=False, compare=False)
    """In a crawl, the handle by which the article is confirmed or released."""
    follows: str | None = None
    """The URL of an earlier article that this kept one repeats much of."""
    added: tuple[str, ...] = field(default=(), repr=False)
    """The sentences that a follow-up adds to that article."""
    topics: dict[str, float] = field(default_factory=dict)
    """The score of each named topic that takes the article."""
    published: str | None = None
    """The publication time, in ISO 8601."""
    source: str | None = None
    """The outlet that the article credits."""
    author: str | None = None
    matched_title: str | None = None
    """This and the next two describe the article that this one copies or follows."""
    matched_published: str | None = None
    matched_source: str | None = None
    unjudged: str | None = None
    """Why the article passed without a check of its relevance."""

    @property
    def seen(self) -> bool:
        """Whether this page was delivered with this text before."""
        return self.reason is Reason.SEEN

    def to_dict(self) -> dict[str, Any]:
        """Return the verdict as plain data, without the article texts."""
        return {
            "keep": self.keep,
            "reason": self.reason.value,
            "stage": self.stage,
            "url": self.url,
            "title": self.title,
            "story": self.story,
            "seen": self.seen,
            "matched_url": self.matched_url,
            "scores": self.scores,
            "words": self.words,
            "cut": list(self.cut),
            "follows": self.follows,
            "added": list(self.added),
            "topics": self.topics,
            "published": self.published,
            "source": self.source,
            "author": self.author,
            "matched_title": self.matched_title,
            "matched_published": self.matched_published,
            "matched_source": self.matched_source,
            "unjudged": self.unjudged,
        }

    def item_changes(self, fields: Mapping[str, Any], config: Config) -> dict[str, Any]:
        """Return the fields to set on a passing item: its cleaned text, and others that settings name."""
        changes: dict[str, Any] = {}
        if self.text is not None and (config.cleaned_field or self.text != fields.get(config.text_field)):
            changes[config.cleaned_field or config.text_field] = self.text
        for name, value in (
            (config.time_field, self.published),
            (config.source_field, self.source),
            (config.author_field, self.author),
        ):
            if name and value and not fields.get(name):
                changes[name] = value
        is_kept_copy = self.keep and self.stage is not None
        if config.verdict_field or config.mark_only or is_kept_copy:
            changes[config.verdict_field or "sieve"] = self.to_dict()
        return changes
