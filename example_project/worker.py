"""One worker of a crawl that is spread over machines. Start it on each; run_workers.py starts two here."""

import os

from news.spiders import outlets

REDIS_URL = os.environ["NEWS_REDIS_URL"]


class WorkerSpider(outlets.OutletSpider):
    name = "sieve-example"
    start_urls = ["http://wire.example/", "http://herald.example/"]
    custom_settings = {
        # scrapy-redis shares the requests...
        "REDIS_URL": REDIS_URL,
        "SCHEDULER": "scrapy_redis.scheduler.Scheduler",
        "DUPEFILTER_CLASS": "scrapy_redis.dupefilter.RFPDupeFilter",
        "SCHEDULER_PERSIST": True,  # or the first worker to finish would empty the queue
        # ...and the sieve shares the articles.
        "SIEVE_STORE": REDIS_URL,
    }
