"""The lines of rejects files, and the orders in which they are worth reading."""

import hashlib
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .._dates import published_time, sort_seconds
from ..article import Article
from ..cleaning import View

TOPIC_SCORE = "relevance:"  # and then the topic's name
_UNIT_SCORES = ("repost", "summary", "relevance")
_SCORE_OF_REASON = {
    "excerpt": "repost",
    "off_topic": "relevance",
    "too_short": "length",
    "few_keywords": "keywords",
}
_DETAILS = (
    *("title", "published", "source", "time", "spider"),
    *("matched_url", "matched_text", "matched_title", "matched_published", "matched_source"),
)


@dataclass(frozen=True, slots=True)
class Rejection:
    """A dropped article or, among the pairs that `tune` writes, one that another threshold would drop."""

    id: str
    """The same for this article and source in every report, so that marks carry over."""
    keep: bool
    reason: str
    url: str | None
    text: str
    story: str | None
    scores: dict[str, float]
    words: dict[str, float]
    cut: list[str]
    topics: list[str]
    """The named topics that take it or, if none does, the one that comes nearest."""
    title: str | None
    published: str | None
    source: str | None
    time: str | None
    spider: str | None
    matched_url: str | None
    matched_text: str | None
    matched_title: str | None
    matched_published: str | None
    matched_source: str | None

    @classmethod
    def of(cls, line: Mapping[str, Any]) -> "Rejection":
        url, matched_url, scores = line.get("url"), line.get("matched_url"), numbers_of(line["scores"])
        text = _visible(line["item"].get(line["text_field"]))
        identity = f"{url}\0{matched_url}\0{line['reason']}\0{text}".encode("utf-16-le", "surrogatepass")
        nearest = nearest_topic(scores)
        return cls(
            hashlib.sha256(identity).hexdigest()[:16],
            line["keep"],
            line["reason"],
            url,
            text,
            line.get("story") or matched_url,
            scores,
            numbers_of(line.get("words") or {}),
            [str(piece) for piece in line.get("cut") or ()],
            list(line.get("topics") or ([nearest] if nearest else [])),
            **{name: text_of(line.get(name)) for name in _DETAILS},
        )

    @property
    def seconds(self) -> float:
        """When it was dropped, as a Unix time, or 0 if the line does not say."""
        time = published_time(self.time, None, None)
        return sort_seconds(time) if time else 0

    def margin(self) -> float:
        """Return how far the deciding score is from its limit, from 0 for the closest call to 1."""
        wanted, margins = _SCORE_OF_REASON.get(self.reason, self.reason), []
        for name, score in self.scores.items():
            limit = self.scores.get(f"{name}_limit")
            # Of a text's several sensitive scores, only those over their limits decided.
            if limit is not None and (name == wanted or (name.startswith(f"{wanted}_") and score > limit)):
                margins.append(abs(score - limit) / (1 if name in _UNIT_SCORES else max(score, limit) or 1))
        return round(max(margins, default=1), 4)

    def band(self) -> tuple[str, int, bool, str | None]:
        """Return its band of scores. Marks within one band teach the same about the thresholds."""
        name = _SCORE_OF_REASON.get(self.reason, self.reason)
        tenth = min(9, int(10 * self.scores.get(name, 1))) if name in _UNIT_SCORES else 0
        return name, tenth, self.keep, nearest_topic(self.scores) if name == "relevance" else None


def rejected_article(line: Mapping[str, Any]) -> Article:
    """Return the article as the sieve was given it."""
    url, title, date, source, author = map(line.get, ("url", "title", "published", "source", "author"))
    return Article.of(line["item"].get(line["text_field"]), url, title, None, date, source, author)


def matched_article(line: Mapping[str, Any]) -> Article | None:
    """Return the earlier article of the pair, if the line has its text."""
    text, url, title, date = (
        text_of(line.get(f"matched_{n}")) for n in ("text", "url", "title", "published")
    )
    return Article(text, url, title, date=date) if text else None


def spread(rejections: Sequence[Rejection]) -> list[int]:
    """Return their positions, taking one from each band of scores in turn.

    The closest calls alone say which way a threshold should move, but not how far.
    """
    taken: Counter[object] = Counter()
    turns = {}
    for place in sorted(range(len(rejections)), key=lambda place: rejections[place].id):
        turns[place] = taken[band := rejections[place].band()]
        taken[band] += 1
    return sorted(turns, key=turns.__getitem__)


def topic_scores(scores: Mapping[str, float]) -> dict[str, tuple[float, float | None]]:
    """Return each named topic's score and limit. One that could not judge has no limit."""
    return {
        name.removeprefix(TOPIC_SCORE): (score, scores.get(f"{name}_limit"))
        for name, score in scores.items()
        if name.startswith(TOPIC_SCORE) and not name.endswith("_limit")
    }


def nearest_topic(scores: Mapping[str, float]) -> str | None:
    """Return the topic whose score stands best against its limit."""
    leads = {name: x - limit for name, (x, limit) in topic_scores(scores).items() if limit is not None}
    return max(leads, key=leads.__getitem__, default=None)


def numbers_of(scores: Mapping[str, Any]) -> dict[str, float]:
    return {name: x for name, x in scores.items() if isinstance(x, int | float) and -math.inf < x < math.inf}


def text_of(value: object) -> str | None:
    return value if isinstance(value, str) else None


def _visible(text: object) -> str:
    pieces = text if isinstance(text, list) else [] if text is None else [text]
    return View([str(piece) for piece in pieces]).text.strip()
