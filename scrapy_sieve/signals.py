"""Scrapy signals that the sieve sends."""

article_judged = object()
"""Sent with `verdict`, `item` and `spider` for each verdict, before the item is passed on or dropped.

The item is as it reached the sieve. Handlers may be asynchronous.
"""
