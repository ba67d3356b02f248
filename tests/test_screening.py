import pytest

from scrapy_sieve import Config, Reason, Sieve


def check(text, title=None, **settings):
    with Sieve(Config(**settings)) as sieve:
        return sieve.check(text, "https://example.org/a", title)


@pytest.mark.parametrize(
    ("text", "title", "reason"),
    [
        ("", "雪后故宫", Reason.NEW),
        ("（组图）", "今冬初雪后的故宫迎来首批游客", Reason.NEW),
        ("", None, Reason.TOO_SHORT),
        ("", " ", Reason.TOO_SHORT),
        ("Photo.", "Photo", Reason.TOO_SHORT),
        ("The first snow fell on Monday.", "Snow covers the old palace", Reason.TOO_SHORT),
    ],
)
def test_picture_story_is_not_too_short(text, title, reason):
    assert check(text, title, min_length=50).reason is reason


def test_sensitive_word_counts_in_the_title():
    words = {"spam": {"words": ["free prize"], "max_count": 0}}
    verdict = check("The bridge opened to traffic on Monday.", "Claim a free prize", sensitive_words=words)
    assert verdict.reason is Reason.SENSITIVE


def test_must_keep_word_holds_an_article_to_no_limit():
    verdict = check("The ferry sank on Monday.", topics={"byd": {"names": ["BYD"]}}, must_keep_words="ferry")
    assert (verdict.keep, verdict.scores, verdict.topics) == (True, {"relevance": 0}, {})


@pytest.mark.parametrize("text", ["Short.", "The ferry sank on Monday."])
def test_restored_page_passes(tmp_path, text):
    with Sieve(Config(store=tmp_path / "store", topics={"byd": {"names": ["BYD"]}})) as sieve:
        assert not sieve.check(text, "https://example.org/a").keep
        sieve.restore("https://example.org/a")
        assert sieve.check(text, "https://example.org/a").keep


def test_unrelated_words_without_a_topic_are_reported(caplog):
    assert check("The ferry sank on Monday.", unrelated_words="ferry").keep
    assert "SIEVE_UNRELATED_WORDS does nothing" in caplog.text
