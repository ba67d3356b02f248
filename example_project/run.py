"""Crawls the demo sites and shows what the sieve kept and dropped."""

import os
from pathlib import Path

from scrapy.crawler import AsyncCrawlerRunner
from scrapy.utils.defer import deferred_from_coro
from scrapy.utils.log import configure_logging
from scrapy.utils.project import get_project_settings
from scrapy.utils.reactor import install_reactor
from scrapy_sieve import Config, Sieve, Verdict
from scrapy_sieve.signals import article_judged
from twisted.internet.task import react

PROJECT = Path(__file__).resolve().parent
SPIDERS = {
    "wire": "the first site",
    "herald": "a second site, which shares the first one's history",
    "markets": "the first site again, on two named topics and with its own history",
    "general": "the first site's feed, with extraction instead of selectors",
}


def show(verdict: Verdict) -> None:
    source = f"  <- {verdict.matched_url}" if verdict.matched_url and not verdict.keep else ""
    topics = f"  [{', '.join(verdict.topics)}]" if verdict.topics else ""
    print(f"  {'kept' if verdict.keep else 'DROPPED':8}{verdict.reason:10} {verdict.title}{topics}{source}")
    if verdict.follows:
        print(f"{'':21}follows {verdict.follows}, and adds:")
        for sentence in verdict.added:
            print(f"{'':23}{sentence}")


def show_morning_list() -> None:
    """Print what `scrapy-sieve stories --spider wire` lists, in a layout of our own."""
    print("\nThe morning list, most carried first")
    with Sieve(Config(store=str(PROJECT / ".scrapy" / "sieve"), namespace="news", dry_run=True)) as sieve:
        for story in sieve.stories():
            first = story.first.site if story.first else "unknown"
            print(f"  {story.headline}  (outlets: {story.outlets}, first: {first})")
            for page in story.pages if len(story.pages) > 1 else ():
                print(f"    {page.published}  {page.role:10} {page.site:15} {page.title}")
                for sentence in page.added:
                    print(f"      + {sentence}")


async def crawl_in_turn(runner: AsyncCrawlerRunner) -> None:
    for name, purpose in SPIDERS.items():
        print(f"\n{name}: {purpose}")
        crawler = runner.create_crawler(name)
        crawler.signals.connect(show, article_judged)
        await runner.crawl(crawler)
    show_morning_list()
    print(f"\nKept articles: {PROJECT / 'output'}")
    print(f"Dropped ones:  {PROJECT / '.scrapy' / 'sieve-rejects'}")
    print(f"Another run marks these articles as seen. Delete {PROJECT / '.scrapy'} to start afresh.")


def main() -> None:
    os.chdir(PROJECT)
    settings = get_project_settings()
    settings.set("LOG_LEVEL", "WARNING")
    # Scrapy 2.20 calls the option "mode", and earlier ones "overwrite".
    overwrite = {"mode": "overwrite"} if "FEED_MODE" in settings else {"overwrite": True}
    settings.set("FEEDS", {"output/%(name)s.jsonl": {"format": "jsonlines", **overwrite}})
    configure_logging(settings)
    install_reactor(settings["TWISTED_REACTOR"])
    react(lambda reactor: deferred_from_coro(crawl_in_turn(AsyncCrawlerRunner(settings))))


if __name__ == "__main__":
    main()
