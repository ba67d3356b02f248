"""A verdict in the stats, in the log and in the rejects file."""

import asyncio
import logging
from typing import Any

from scrapy.crawler import Crawler

from .._escaping import inert
from .._rejects import RejectsFile, reject_line
from ..config import Config
from ..verdict import Verdict
from .project import rejects_path

logger = logging.getLogger(__name__)

_MOST_UNWRITTEN = 10_000  # drops that wait for a rejects file which another process keeps locked


class Reporter:
    def __init__(self, crawler: Crawler, config: Config) -> None:
        assert crawler.stats and crawler.spider
        self._stats, self._spider, self._config = crawler.stats, crawler.spider, config
        self._unwritten: list[bytes] = []
        self._writing: asyncio.Task[None] | None = None
        self._told_of_unjudged = False
        path = rejects_path(config, self._spider.name)
        self._rejects = RejectsFile(path, config.rejects_max_mb) if path else None

    def open(self) -> None:
        if self._rejects:
            self._rejects.create()
            self.log(logging.INFO, "Dropped items go to %s", self._rejects.path)

    def count(self, verdict: Verdict) -> None:
        outcome = "kept" if verdict.keep else "marked" if self._config.mark_only else "dropped"
        names = [outcome, f"{outcome}/{verdict.reason}"]
        names += [f"stage/{verdict.stage}"] if verdict.stage else []
        names += ["cleaned"] if verdict.cut else []
        if verdict.keep:
            names += [f"topic/{topic}" for topic in verdict.topics]
            names += ["follow_ups"] if verdict.follows else []
            names += ["unjudged"] if verdict.unjudged else []
        for name in names:
            self._stats.inc_value(f"sieve/{name}")
        if "unjudged" in names and not self._told_of_unjudged:
            self._told_of_unjudged = True
            self.log(
                logging.WARNING,
                "Articles are passing unjudged for relevance: %s. They are counted in sieve/unjudged.",
                verdict.unjudged,
            )

    def drop(self, verdict: Verdict, item: Any) -> str:
        """Report a drop, and describe it. Seen articles would soon push out the drops that matter."""
        line = _describe(verdict)
        self.log(logging.DEBUG if verdict.seen else logging.INFO, "Dropped %s", line)
        if self._rejects and not verdict.seen:
            try:
                self._unwritten.append(reject_line(verdict, item, self._config.text_field, self._spider.name))
            except Exception as error:
                self._lose(1, error)
        return line

    def flush(self) -> None:
        """In the background, since no article should wait for the rejects file."""
        if self._unwritten and (not self._writing or self._writing.done()):
            self._writing = asyncio.create_task(self._write(may_wait=_MOST_UNWRITTEN))

    async def close(self) -> None:
        if self._writing:
            await self._writing
        await self._write(may_wait=0)

    def log(self, level: int, message: str, *arguments: object) -> None:
        logger.log(level, message, *arguments, extra={"spider": self._spider})

    async def _write(self, may_wait: int) -> None:
        lines, self._unwritten = self._unwritten, []
        try:
            if lines and self._rejects:
                await asyncio.to_thread(self._rejects.append, lines)
        except OSError as error:
            if isinstance(error, TimeoutError) and len(lines) <= may_wait:
                self._unwritten[:0] = lines
            else:
                self._lose(len(lines), error)

    def _lose(self, count: int, error: Exception) -> None:
        self._stats.inc_value("sieve/rejects_unwritten", count)
        self.log(logging.ERROR, "%d dropped items were not written to the rejects file: %s", count, error)


def _describe(verdict: Verdict) -> str:
    """One line, such as `repost <URL> of <URL> (stage1: distance=12)`."""
    line = f"{verdict.reason} {shown(verdict.url)}"
    if verdict.matched_url:
        line += f" of {shown(verdict.matched_url)}"
    # A score for each of a hundred topics would not fit on a line.
    names = [name for name in verdict.scores if not name.endswith("_limit") and ":" not in name]
    scores = " ".join(f"{name}={round(verdict.scores[name], 3):g}" for name in names)
    grounds = ": ".join(filter(None, [verdict.stage, scores]))
    return f"{line} ({grounds})" if grounds else line


def shown(url: str | None) -> str:
    return f"<{inert(url or 'no URL')}>"
