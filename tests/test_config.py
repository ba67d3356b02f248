import pytest

from scrapy_sieve import Config, SettingError


def test_strings_from_a_command_line_become_typed_values():
    config = Config.from_settings(
        {
            "SIEVE_MIN_LENGTH": "80",
            "SIEVE_MARK_ONLY": "true",
            "SIEVE_SEED_WORDS": "股票，基金, stock market",
            "SIEVE_PROTECTED_DOMAINS": '["a.example"]',
            "SIEVE_MAX_AGE_DAYS": "1.5",
            "SIEVE_NAMESPACE": "",
            "DOWNLOAD_DELAY": "not ours",
        }
    )
    assert config == Config(
        min_length=80,
        mark_only=True,
        seed_words=["股票", "基金", "stock market"],
        protected_domains={"a.example"},
        max_age_days=1.5,
    )


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("SIEVE_MIN_LENGTH", "ten", "SIEVE_MIN_LENGTH must be a whole number.*got 'ten'"),
        ("SIEVE_MIN_LENGTH", True, "whole number"),
        ("SIEVE_REPOST_STRICTNESS", 80, "a number from 0 to 1, got 80"),
        ("SIEVE_CLAIM_WAIT", "nan", "a number, 0 or more"),
        ("SIEVE_MARK_ONLY", "maybe", "True or False"),
        ("SIEVE_SEGMENTER", "hanlp", "one of rjieba, jieba"),
        ("SIEVE_KEYWORD_POS", "noun,verb", "one or more of .*nr.*got 'noun,verb'"),
        ("SIEVE_KEYWORD_POS", [], "one or more of"),
        ("SIEVE_RELEVANCE_POS", "noun", "one or more of"),
        ("SIEVE_KEY_ROLES", "subject,verb", "any of subject"),
        ("SIEVE_SEED_WORDS", [1], "a list of texts"),
        ("SIEVE_TEXT_FIELD", None, "must be text"),
        ("SIEVE_SEED_WORD", ["a"], "Did you mean SIEVE_SEED_WORDS"),
        ("sieve_min_length", 5, "Did you mean SIEVE_MIN_LENGTH"),
    ],
)
def test_a_bad_setting_is_named_with_what_would_be_right(name, value, message):
    with pytest.raises(SettingError, match=message):
        Config.from_settings({name: value})
