import random
import subprocess
from dataclasses import dataclass, field

import pytest
from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler, CrawlerRunner
from scrapy.utils.defer import maybe_deferred_to_future

from benchmarks.loopback import QUIET, numbered, page, serve
from scrapy_sieve.signals import article_judged


@pytest.fixture(autouse=True)
def _outside_any_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("SCRAPY_SETTINGS_MODULE", "SCRAPY_PROJECT"):
        monkeypatch.setenv(name, "")  # so that what a test sets is undone
        monkeypatch.delenv(name)


@pytest.fixture
def story():
    """Makes a text of nonsense words that resembles no other number's."""

    def make(number, sentences=8):
        chance = random.Random(number)

        def word():
            return "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(3))

        return " ".join(" ".join(word() for _ in range(9)).capitalize() + "." for _ in range(sentences))

    return make


@pytest.fixture
def children(monkeypatch):
    """The worker processes that crawls start, in order."""
    started = []

    class Recorded(subprocess.Popen):
        def __init__(self, command, **options):
            super().__init__(command, **options)
            if "scrapy_sieve._workers" in str(command):
                started.append(self)

    monkeypatch.setattr(subprocess, "Popen", Recorded)
    return started


@dataclass
class Site:
    url: str
    pages: dict

    def publish(self, *texts):
        self.pages.clear()
        self.pages.update(numbered(map(page, texts)))


@pytest.fixture
def site():
    pages = {}
    with serve(pages) as url:
        yield Site(url, pages)


@dataclass
class Run:
    """What one crawl delivered and judged."""

    crawler: Crawler
    items: list = field(default_factory=list)
    verdicts: list = field(default_factory=list)

    def scraped(self, item):
        self.items.append(item)

    def judged(self, verdict):
        self.verdicts.append(verdict)

    @property
    def stats(self):
        return self.crawler.stats.get_stats()

    @property
    def texts(self):
        return sorted(item["text"] for item in self.items)


def read_article(response):
    yield {"text": "\n".join(response.css("article p::text").getall())}


@pytest.fixture
def crawl(site):
    """Crawls the site in this process. `parse` makes each page's output; `start` replaces the requests.

    The sieve runs in a thread unless a test asks for workers, which take a second to start.
    """

    async def run(parse=read_article, *, name="news", start=None, connect=(), **settings):
        class NewsSpider(Spider):
            custom_settings = settings

            async def start(self):
                for output in start or [Request(site.url + path) for path in site.pages]:
                    yield output

            def parse(self, response):
                return parse(response)

        NewsSpider.name = name
        runner = CrawlerRunner({**QUIET, "ADDONS": {"scrapy_sieve.Addon": 100}, "SIEVE_WORKERS": 0})
        result = Run(runner.create_crawler(NewsSpider))
        for handler, signal in (
            (result.scraped, signals.item_scraped),
            (result.judged, article_judged),
            *connect,
        ):
            result.crawler.signals.connect(handler, signal)
        await maybe_deferred_to_future(runner.crawl(result.crawler))
        return result

    return run
