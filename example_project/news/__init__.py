"""A Scrapy project that uses the sieve."""
