"""A spider on one topic, with thresholds and a history of its own."""

from .outlets import OutletSpider


class MarketsSpider(OutletSpider):
    name = "markets"
    start_urls = ["http://wire.example/"]
    custom_settings = {
        "SIEVE_SEED_WORDS": ["股票", "基金", "shares", "investors"],
        # Seeds are enough on a real site. This one has too few articles to learn the rest from.
        "SIEVE_UNRELATED_WORDS": ["图书馆", "茶园", "蔬菜", "ferry", "observatory"],
        "SIEVE_RELEVANCE_THRESHOLD": 0.55,
        "SIEVE_MIN_LENGTH": 80,
    }
