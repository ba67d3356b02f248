"""How a crawl and `scrapy-sieve filter` count verdicts, warn of problems and describe drops."""

from ._escaping import inert
from .article import Article
from .config import Config
from .verdict import Verdict

WARNINGS = {
    "kept/not_text": (
        "Articles are passing unchecked, the first at {url}: the field {config.text_field!r} holds neither "
        "a string nor a list of strings. A selector may have matched nothing, or may lack .get()."
    ),
    "empty_texts": (
        "Articles keep coming with a title and an empty {config.text_field!r}, as at {url}, and pass as "
        "picture stories. A selector may have matched nothing."
    ),
    "unjudged": "Articles are passing unjudged for relevance: {verdict.unjudged}.",
    "unreadable_dates": "Some dates cannot be read and are ignored, the first at {url}: '{date}'.",
}
"""The stats that point to a problem, each with its message."""
_HARMLESS = {"empty_texts": 4}  # a few picture stories are normal


def stat_names(article: Article, verdict: Verdict, config: Config) -> list[str]:
    """Return the stats that count this verdict, without their `sieve/` prefix."""
    outcome = "kept" if verdict.keep else "marked" if config.mark_only else "dropped"
    names = [outcome, f"{outcome}/{verdict.reason.value}"]
    if verdict.stage:
        names.append(f"stage/{verdict.stage}")
    if verdict.cut:
        names.append("cleaned")
    was_checked = verdict.text is not None
    if was_checked and not verdict.published and _date_text(article):
        names.append("unreadable_dates")
    if verdict.keep:
        if verdict.text is not None and not any(map(str.strip, verdict.text)):
            names.append("empty_texts")
        if verdict.topics:
            names += [f"topic/{topic}" for topic in verdict.topics]
        if verdict.follows:
            names.append("follow_ups")
        if verdict.unjudged:
            names.append("unjudged")
    return names


def is_time_to_warn(name: str, count: int) -> bool:
    """Return whether a stat that has just reached this count calls for its one warning."""
    return name in WARNINGS and count == _HARMLESS.get(name, 0) + 1


def warning(name: str, article: Article, verdict: Verdict, config: Config) -> str:
    """Return the message for one of `WARNINGS`, with this article as its example."""
    date = inert(_date_text(article), 60)
    return WARNINGS[name].format(url=quoted_url(verdict.url), date=date, verdict=verdict, config=config)


def describe_drop(verdict: Verdict) -> str:
    """Describe a drop in one line, such as `repost <URL> of <URL> (stage1: distance=12)`."""
    line = f"{verdict.reason} {quoted_url(verdict.url)}"
    if verdict.matched_url:
        line += f" {'as' if verdict.seen else 'of'} {quoted_url(verdict.matched_url)}"
    # A score for each of a hundred topics would not fit on a line.
    names = [name for name in verdict.scores if not name.endswith("_limit") and ":" not in name]
    scores = " ".join(f"{name}={round(verdict.scores[name], 3):g}" for name in names)
    grounds = ": ".join(filter(None, [verdict.stage, scores]))
    return f"{line} ({grounds})" if grounds else line


def quoted_url(url: str | None) -> str:
    return f"<{inert(url or 'no URL')}>"


def _date_text(article: Article) -> str:
    date = next(iter(article.date), None) if isinstance(article.date, list | tuple) else article.date
    return "" if date is None else str(date).strip()
