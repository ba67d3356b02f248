import pytest

from scrapy_sieve.cleaning import Cleaner
from scrapy_sieve.config import Config


@pytest.fixture
def clean():
    return lambda text, **settings: Cleaner(Config(**settings)).clean(text)
