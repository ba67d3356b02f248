"""SIEVE_EXTRACT: fills in an item that has no text from its page, in worker processes."""

import asyncio
import logging
from collections.abc import AsyncIterator
from concurrent.futures import Future
from typing import Any

from itemadapter import ItemAdapter
from scrapy.http import HtmlResponse, Response
from scrapy.statscollectors import StatsCollector

from .. import _workers as workers
from .._reporting import quoted_url
from ..config import Config
from ..extraction import Extracted, extract
from .items import allows_field, with_fields
from .origin import current_origin
from .remote import tick

logger = logging.getLogger(__name__)

QUEUE_PAGES = 128
_MOST_WORKERS = 8  # more would wait for the one process that downloads


class Extractor:
    def __init__(self, config: Config, stats: StatsCollector) -> None:
        self._config = config
        self._stats = stats
        self._workers: workers.Workers | None = None
        self._queue = asyncio.Semaphore(QUEUE_PAGES)

    def is_on(self, response: Response) -> bool:
        return bool(response.meta.get("sieve_extract", self._config.extract))

    async def fill(self, response: Response, outputs: AsyncIterator[Any]) -> AsyncIterator[Any]:
        """Yield a callback's output, with the page's article in each item that lacks a text."""
        page = None
        async for output in outputs:
            if self._lacks_text(output):
                page = page or await self._extract(response)
                output = self._filled(output, page, response.url)
            yield output

    def close(self) -> None:
        if self._workers:
            self._workers.close()
        self._workers = None

    def _lacks_text(self, item: Any) -> bool:
        field = self._config.text_field
        return (
            ItemAdapter.is_item(item)
            and allows_field(item, field)
            and _is_blank(ItemAdapter(item).get(field))
        )

    async def _extract(self, response: Response) -> Extracted:
        if isinstance(response, HtmlResponse):
            page = await self._extract_with_retry(response)
        else:
            page = Extracted(problem="not_html")
        self._stats.inc_value(f"sieve/extraction/{page.problem or 'ok'}")
        if page.problem:
            logger.debug("No article extracted from %s: %s", quoted_url(response.url), page.problem)
        if origin := current_origin.get():
            origin.page = page
        return page

    def _filled(self, item: Any, page: Extracted, url: str) -> Any:
        """Return the item with its empty fields filled in from the page, if the page has an article."""
        if page.problem:
            return item
        config, fields = self._config, ItemAdapter(item)
        found = {
            config.url_field: url,
            config.title_field: page.title,
            config.date_field: page.date,
            config.time_field: page.time,
            config.source_field: page.source,
            config.author_field: page.author,
            config.text_field: page.text or "",
        }
        return with_fields(
            item,
            {
                name: value
                for name, value in found.items()
                if name and allows_field(item, name) and _is_blank(fields.get(name))
            },
        )

    async def _extract_with_retry(self, response: HtmlResponse) -> Extracted:
        """Extract in a worker, and once more if that dies or hangs, since the page may not be the cause."""
        try:
            async with self._queue:
                try:
                    return await self._in_worker(response)
                except workers.WorkerDiedError as error:
                    self._stats.inc_value("sieve/worker_failures")
                    logger.error("Extracting %s again: %s", quoted_url(response.url), error)
                    return await self._in_worker(response)
        except Exception:
            logger.exception("Extraction failed on %s", quoted_url(response.url))
            return Extracted(problem="failed")

    async def _in_worker(self, response: HtmlResponse) -> Extracted:
        if not self._workers:
            self._workers = workers.Workers(workers.worker_count(self._config.workers, most=_MOST_WORKERS))
        origin = current_origin.get()
        crawled = origin and origin.crawled
        job = self._workers.submit(extract, response.text, response.url, crawled, self._config.timezone)
        watchdog = asyncio.create_task(_kill_if_stuck(self._workers, job))
        try:
            return await asyncio.wrap_future(job)
        finally:
            watchdog.cancel()


async def _kill_if_stuck(pool: workers.Workers, job: Future[Extracted]) -> None:
    """Kill the job's worker once the job has run for too long. Time in the queue does not count."""
    seconds = 0.0
    while seconds < workers.PATIENCE_SECONDS:
        passed = await tick()
        seconds += passed if job.running() else 0
    pool.kill(job)


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str | list | tuple) and not value)
