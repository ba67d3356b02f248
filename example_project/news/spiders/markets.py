"""A spider that follows a client and a subject, with thresholds and a history of its own."""

from .outlets import OutletSpider


class MarketsSpider(OutletSpider):
    name = "markets"
    start_urls = ["http://wire.example/"]
    custom_settings = {
        "SIEVE_TOPICS": {
            "millbrook": {"names": ["Millbrook Bakeries"]},
            "stocks": {
                "seed_words": ["股票", "基金", "shares", "investors"],
                # Seeds are enough on a real site. This one has too few articles to learn the rest from.
                "unrelated_words": ["图书馆", "茶园", "蔬菜", "ferry", "observatory"],
                "threshold": 0.55,
            },
        },
        "SIEVE_MIN_LENGTH": 80,
    }
