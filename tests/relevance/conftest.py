import json

import pytest

from scrapy_sieve import Config
from scrapy_sieve._relevance import Judge
from scrapy_sieve._text.analysis import Analyser


@pytest.fixture(scope="session")
def analyser():
    return Analyser(Config())


class Reader:
    """A profiler and a judge under one configuration."""

    def __init__(self, analyser, saved=None, **settings):
        self.config, self.analyser = Config(**settings), analyser
        self.judge = Judge(self.config, analyser, lambda key: saved)

    def profiles(self, texts, titles=None):
        words = self.analyser.words
        return self.judge.profiler.profiles(words(texts), titles and words(titles))

    def profile(self, text, title=""):
        return self.profiles([text], [title])[0]

    def read(self, pairs):
        return [self.judge.judge(profile) for profile in self.profiles([text for _, text in pairs])]

    def one(self, text, title=""):
        return self.judge.judge(self.profile(text, title))

    def rate(self, text):
        return self.judge.rate(self.profile(text))


@pytest.fixture
def reader(analyser):
    return lambda **settings: Reader(analyser, **settings)


@pytest.fixture
def topic_file(tmp_path):
    def write(content):
        path = tmp_path / "topic.json"
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return path

    return write
