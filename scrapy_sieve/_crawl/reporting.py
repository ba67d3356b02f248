"""Writes a crawl's verdicts to the stats, the log and the rejects file."""

import asyncio
import logging
from collections import Counter
from typing import Any

from scrapy.crawler import Crawler

from .._rejects import RejectsFile, reject_line
from .._reporting import describe_drop, is_time_to_warn, stat_names, warning
from ..article import Article
from ..config import Config
from ..verdict import Reason, Verdict
from .project import rejects_path

logger = logging.getLogger(__name__)

_MOST_UNWRITTEN = 10_000  # drops that wait for a rejects file which another process keeps locked


class Reporter:
    def __init__(self, crawler: Crawler, config: Config) -> None:
        assert crawler.stats and crawler.spider
        self._stats, self._spider, self._config = crawler.stats, crawler.spider, config
        self._unwritten: list[bytes] = []
        self._writing: asyncio.Task[None] | None = None
        self._counts: Counter[str] = Counter()
        self._has_counted = False
        path = rejects_path(config, self._spider.name)
        self._rejects = RejectsFile(path, config.rejects_max_mb) if path else None

    def open(self) -> None:
        if self._rejects:
            self._rejects.create()
            self.log(logging.INFO, "Dropped items go to %s", self._rejects.path)

    def count(self, article: Article, verdict: Verdict) -> None:
        """Add a verdict to the stats, and warn once of each kind of problem."""
        self._has_counted = True
        for name in stat_names(article, verdict, self._config):
            self._stats.inc_value(f"sieve/{name}")
            self._counts[name] += 1
            if is_time_to_warn(name, self._counts[name]):
                message = warning(name, article, verdict, self._config)
                self.log(logging.WARNING, "%s Such articles are counted in sieve/%s.", message, name)

    def drop(self, verdict: Verdict, item: Any) -> str:
        """Log a drop, queue it for the rejects file, and return its description."""
        line = describe_drop(verdict)
        # Every recrawl repeats these, and they would push out the drops that can be wrong.
        is_routine = verdict.seen and not verdict.matched_url
        is_quiet = is_routine or verdict.reason is Reason.OFF_TOPIC
        self.log(logging.DEBUG if is_quiet else logging.INFO, "Dropped %s", line)
        if self._rejects and not is_routine:
            try:
                self._unwritten.append(reject_line(verdict, item, self._config.text_field, self._spider.name))
            except Exception as error:
                self._report_unwritten(1, error)
        return line

    def flush(self) -> None:
        """Write the queued drops in the background, so that no article waits for the rejects file."""
        if self._unwritten and (not self._writing or self._writing.done()):
            self._writing = asyncio.create_task(self._write(most_kept=_MOST_UNWRITTEN))

    async def close(self) -> None:
        if self._writing:
            await self._writing
        await self._write(most_kept=0)
        if not self._has_counted and self._stats.get_value("sieve/no_text_field"):
            self.log(
                logging.WARNING,
                "No item had the field %r, so none was checked. Set SIEVE_TEXT_FIELD to the field "
                "that holds the article, or SIEVE_EXTRACT to take it from the page.",
                self._config.text_field,
            )

    def log(self, level: int, message: str, *arguments: object) -> None:
        logger.log(level, message, *arguments, extra={"spider": self._spider})

    async def _write(self, most_kept: int) -> None:
        """Write the queued drops. If the file is locked, up to `most_kept` stay queued for the next try."""
        lines, self._unwritten = self._unwritten, []
        try:
            if lines and self._rejects:
                await asyncio.to_thread(self._rejects.append, lines)
        except OSError as error:
            if isinstance(error, TimeoutError) and len(lines) <= most_kept:
                self._unwritten[:0] = lines
            else:
                self._report_unwritten(len(lines), error)

    def _report_unwritten(self, count: int, error: Exception) -> None:
        self._stats.inc_value("sieve/rejects_unwritten", count)
        self.log(logging.ERROR, "%d dropped items were not written to the rejects file: %s", count, error)
