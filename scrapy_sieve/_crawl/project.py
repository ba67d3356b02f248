"""Turns a Scrapy project's settings into a `Config`, for a crawl and for the command line alike."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from scrapy.spiderloader import get_spider_loader
from scrapy.utils.conf import closest_scrapy_cfg
from scrapy.utils.project import data_path, get_project_settings

from ..config import Config
from ..errors import SettingError
from .internals import is_inspecting


def crawl_config(crawler: Crawler) -> Config:
    """Return the settings of a running crawl. A command that only inspects pages makes a dry run."""
    config = _resolved(crawler.settings, (crawler.spider or crawler.spidercls).name)
    return replace(config, dry_run=True) if is_inspecting(crawler) else config


def project_config(spider: str | None, overrides: dict[str, Any]) -> Config:
    """Merge the project's settings, the spider's and the overrides, where SIEVE_STORE may be None."""
    settings = get_project_settings()
    settings.setdict(overrides, priority="cmdline")
    crawler = Crawler(_spider_class(settings, spider) if spider else Spider, settings)
    crawler.addons.load_settings(crawler.settings)
    config = _resolved(crawler.settings, spider)
    temporary = "SIEVE_STORE" in overrides and overrides["SIEVE_STORE"] is None
    return replace(config, store=None) if temporary else config


def rejects_path(config: Config, spider: str) -> Path | None:
    """Return the file to which this spider writes its drops, or None if it writes none."""
    if not config.rejects_max_mb or config.mark_only:
        return None
    if config.rejects_file:
        return Path(config.rejects_file)
    if config.dry_run:
        return None
    beside = config.store if config.store and not _is_url(config.store) else _default_store()
    return Path(f"{beside}-rejects", f"{_file_name(spider)}.jsonl")


def _resolved(settings: BaseSettings, spider: str | None) -> Config:
    config = Config.from_settings(settings)
    return replace(
        config,
        store=_absolute(settings, "SIEVE_STORE", config.store) or _default_store(),
        rejects_file=_absolute(settings, "SIEVE_REJECTS_FILE", config.rejects_file),
        namespace=config.namespace or spider,
    )


def _absolute(settings: BaseSettings, name: str, path: str | None) -> str | None:
    """Make a path absolute: from the working folder if it was given with -s, else from the project's."""
    if path is None or _is_url(path):
        return path
    typed = (settings.getpriority(name) or 0) >= SETTINGS_PRIORITIES["cmdline"]
    start = "" if typed else os.path.dirname(closest_scrapy_cfg())
    return os.path.abspath(os.path.join(start, os.path.expanduser(path)))


def _default_store() -> str:
    try:
        return os.path.abspath(data_path("sieve"))
    except FileExistsError:  # Scrapy makes the folder without allowing for a crawl that starts beside it
        return os.path.abspath(data_path("sieve"))
    except NotConfigured:
        # Settings without a scrapy.cfg, as under scrapyd, which runs all its projects in one folder.
        project = os.environ.get("SCRAPY_PROJECT")
        return os.path.abspath(os.path.join(".scrapy", _file_name(project or ""), "sieve"))


def _spider_class(settings: BaseSettings, name: str) -> type[Spider]:
    loader = get_spider_loader(settings)
    if name not in loader.list():
        raise SettingError(f"the project has no spider {name!r}; it has: {', '.join(sorted(loader.list()))}")
    return loader.load(name)


def _is_url(location: str) -> bool:
    return "://" in location


def _file_name(name: str) -> str:
    return re.sub(r"[^\w-]", "_", name)
