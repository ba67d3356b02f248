"""Fills an item that has no text from its page, in worker processes."""

import asyncio
import logging
from collections.abc import AsyncIterator
from concurrent.futures import BrokenExecutor, Executor
from typing import Any

from itemadapter import ItemAdapter
from scrapy.http import HtmlResponse, Response
from scrapy.statscollectors import StatsCollector

from ..config import Config
from ..extraction import Extracted, extract
from .executors import start_executor
from .items import takes, with_fields
from .reporting import shown

logger = logging.getLogger(__name__)

QUEUE_PAGES = 128


class Extractor:
    def __init__(self, config: Config, stats: StatsCollector) -> None:
        self._config = config
        self._stats = stats
        self._executor: Executor | None = None
        self._queue = asyncio.Semaphore(QUEUE_PAGES)
        self._retrying = asyncio.Lock()

    def is_on(self, response: Response) -> bool:
        return bool(response.meta.get("sieve_extract", self._config.extract))

    async def fill(self, response: Response, outputs: AsyncIterator[Any]) -> AsyncIterator[Any]:
        page = None
        async for output in outputs:
            if self._lacks_text(output):
                page = page or await self._extract(response)
                output = self._filled(output, page, response.url)
            yield output

    def close(self) -> None:
        executor, self._executor = self._executor, None
        if executor:
            executor.shutdown(wait=False)

    def _lacks_text(self, item: Any) -> bool:
        field = self._config.text_field
        return ItemAdapter.is_item(item) and takes(item, field) and _is_blank(ItemAdapter(item).get(field))

    async def _extract(self, response: Response) -> Extracted:
        if isinstance(response, HtmlResponse):
            page = await self._survived(response)
        else:
            page = Extracted(None, None, None, "not_html")
        self._stats.inc_value(f"sieve/extraction/{page.problem or 'ok'}")
        if page.problem:
            logger.debug("No article extracted from %s: %s", shown(response.url), page.problem)
        return page

    def _filled(self, item: Any, page: Extracted, url: str) -> Any:
        """What the spider found itself is left alone, and so is an item whose page has no article."""
        if not page.text:
            return item
        config, fields = self._config, ItemAdapter(item)
        found = {
            config.url_field: url,
            config.title_field: page.title,
            config.date_field: page.date,
            config.text_field: page.text,
        }
        return with_fields(
            item,
            {
                name: value
                for name, value in found.items()
                if takes(item, name) and _is_blank(fields.get(name))
            },
        )

    async def _survived(self, response: HtmlResponse) -> Extracted:
        try:
            try:
                async with self._queue:
                    return await self._in_worker(response)
            except BrokenExecutor:
                # All pages in hand fail with a dead worker. One at a time, only the cause fails twice.
                async with self._retrying:
                    return await self._in_worker(response)
        except Exception:
            logger.exception("Extraction failed on %s", shown(response.url))
            return Extracted(None, None, None, "failed")

    async def _in_worker(self, response: HtmlResponse) -> Extracted:
        executor = self._executor = self._executor or start_executor(self._config)
        try:
            return await asyncio.wrap_future(executor.submit(extract, response.text, response.url))
        except BrokenExecutor:
            if executor is self._executor:
                self._stats.inc_value("sieve/worker_failures")
                self.close()
            raise


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str | list | tuple) and not value)
