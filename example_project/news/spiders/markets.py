"""A spider on one topic, with thresholds and a history of its own."""

from .outlets import OutletSpider


class MarketsSpider(OutletSpider):
    name = "markets"
    start_urls = ["http://wire.example/"]
    custom_settings = {
        "SIEVE_SEED_WORDS": ["股票", "基金", "shares", "investors"],
        "SIEVE_RELEVANCE_THRESHOLD": 0.55,
        "SIEVE_MIN_LENGTH": 80,
    }
