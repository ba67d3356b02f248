"""The one line in settings.py that sets everything up."""

from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from .config import Config
from .middleware import SieveMiddleware, SieveRedirectMiddleware
from .pipeline import SievePipeline

# Ahead of the pipelines that store items, which are commonly at 300.
PIPELINE_PRIORITY = 100
# Nearer the engine than HttpErrorMiddleware, to see every response and the final output.
MIDDLEWARE_PRIORITY = 45
# After the offsite filter, and before the HTTP cache and any middleware that downloads.
REDIRECT_PRIORITY = 60


class Addon:
    """Adds the pipeline and the middlewares, unless they or subclasses of them are listed."""

    def update_settings(self, settings: BaseSettings) -> None:
        config = Config.from_settings(settings)  # a bad setting stops the start before anything is opened
        _add(settings, "ITEM_PIPELINES", SievePipeline, PIPELINE_PRIORITY)
        _add(settings, "SPIDER_MIDDLEWARES", SieveMiddleware, MIDDLEWARE_PRIORITY)
        if config.skip_known:
            _add(settings, "DOWNLOADER_MIDDLEWARES", SieveRedirectMiddleware, REDIRECT_PRIORITY)


def _add(settings: BaseSettings, name: str, component: type, priority: int) -> None:
    listed = [load_object(entry) for entry, order in settings.getdict(name).items() if order is not None]
    if not any(isinstance(entry, type) and issubclass(entry, component) for entry in listed):
        settings.setdefault_in_component_priority_dict(name, component, priority)
