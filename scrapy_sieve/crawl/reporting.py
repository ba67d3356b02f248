"""A verdict in the stats and in the log."""

from scrapy.statscollectors import StatsCollector

from ..crawled import inert
from ..verdict import Verdict


def count(stats: StatsCollector, verdict: Verdict, mark_only: bool) -> None:
    outcome = "kept" if verdict.keep else "marked" if mark_only else "dropped"
    stats.inc_value(f"sieve/{outcome}")
    stats.inc_value(f"sieve/{outcome}/{verdict.reason}")
    if verdict.stage:
        stats.inc_value(f"sieve/stage/{verdict.stage}")
    if verdict.cut:
        stats.inc_value("sieve/cleaned")


def describe(verdict: Verdict) -> str:
    """One line, such as `repost <URL> of <URL> (stage1: distance=12)`."""
    line = f"{verdict.reason} {shown(verdict.url)}"
    if verdict.matched_url:
        line += f" of {shown(verdict.matched_url)}"
    measured = {name: value for name, value in verdict.scores.items() if not name.endswith("_limit")}
    scores = " ".join(f"{name}={round(value, 3):g}" for name, value in measured.items())
    grounds = ": ".join(filter(None, [verdict.stage, scores]))
    return f"{line} ({grounds})" if grounds else line


def shown(url: str | None) -> str:
    return f"<{inert(url or 'no URL')}>"
