"""The rotated file of a crawl's drops, which several spiders and processes may share."""

import asyncio
import logging
import os
from pathlib import Path

from filelock import FileLock
from scrapy.statscollectors import StatsCollector

from ..errors import SettingError

logger = logging.getLogger(__name__)
# Scrapy logs at DEBUG by default, where each write would add four lines about its lock.
logging.getLogger("filelock").setLevel(logging.INFO)

PARTS = 4
LOCK_SECONDS = 10


class RejectsFile:
    """`news.jsonl` holds the latest drops, and `news.1.jsonl` to `news.3.jsonl` ever older ones."""

    def __init__(self, path: Path, megabytes: float, stats: StatsCollector) -> None:
        self.path = path
        self._part_bytes = megabytes * 1e6 / PARTS
        self._stats = stats
        self._lines: list[bytes] = []
        self._lock = FileLock(path.with_name(f".{path.name}.lock"), timeout=LOCK_SECONDS)

    def create(self) -> None:
        if self.path.exists() and not self.path.is_file():
            raise SettingError(f"SIEVE_REJECTS_FILE must name a regular file, got {str(self.path)!r}")
        try:
            self._append([])
        except OSError as error:
            raise SettingError(f"cannot write the rejects file; set SIEVE_REJECTS_FILE: {error}") from None

    def add(self, line: bytes) -> None:
        self._lines.append(line)

    async def flush(self) -> None:
        lines, self._lines = self._lines, []
        if not lines:
            return
        try:
            await asyncio.to_thread(self._append, lines)
        except OSError as error:
            self._stats.inc_value("sieve/rejects_unwritten", len(lines))
            logger.error("%d dropped items were not written to %s: %s", len(lines), self.path, error)

    def _append(self, lines: list[bytes]) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._lock:
            while lines := self._fill(lines):
                self._rotate()

    def _fill(self, lines: list[bytes]) -> list[bytes]:
        """Write the lines that fit, and return the rest. An empty file takes a line of any size."""
        with open(self.path, "a+b") as file:
            size = file.seek(0, os.SEEK_END)
            if size:
                file.seek(size - 1)
                if file.read(1) != b"\n":  # the last writer was killed in mid-line
                    size += file.write(b"\n")
            for position, line in enumerate(lines):
                if size and size + len(line) > self._part_bytes:
                    return lines[position:]
                size += file.write(line)
        return []

    def _rotate(self) -> None:
        for age in range(PARTS - 1, 0, -1):
            if self._part(age - 1).exists():
                self._part(age - 1).replace(self._part(age))

    def _part(self, age: int) -> Path:
        return self.path.with_suffix(f".{age}{self.path.suffix}") if age else self.path
