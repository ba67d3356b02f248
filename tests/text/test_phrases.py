import pytest

from scrapy_sieve._text.analysis import Analyser
from scrapy_sieve._text.phrases import PhraseFinder
from scrapy_sieve.config import Config


def found(phrases, texts, **options):
    words = Analyser(Config()).words(texts)
    hits = PhraseFinder(phrases, **options).find(words)
    return [
        (text, phrase, words.folded.text[start:end]) for text, phrase, start, end in zip(*hits, strict=True)
    ]


def test_hit_names_its_text_its_phrase_and_its_span():
    hits = found(["", "Modern  Art", "港口"], ["港口😀", "", "See modern art"])
    assert hits == [(0, 2, "港口"), (2, 1, "modern art")]


@pytest.mark.parametrize("inside", [False, True])
def test_phrase_is_never_found_inside_a_latin_word_or_a_figure(inside):
    assert found(["art", "12"], ["party artist 3.12 120"], inside_chinese_words=inside) == []
    assert len(found(["art", "c++"], ["现代art展, (art), C++."], inside_chinese_words=inside)) == 3


def test_phrase_is_found_inside_a_chinese_word_only_on_request():
    assert found(["人民"], ["人民币升值"]) == []
    assert found(["人民"], ["人民币升值"], inside_chinese_words=True) == [(0, 0, "人民")]


def test_phrase_with_a_line_break_never_joins_two_texts():
    assert found(["a\nb"], ["a", "b", "a b"]) == [(2, 0, "a b")]


@pytest.mark.parametrize(("phrases", "texts"), [([], ["a"]), (["\u200b"], ["a"]), (["a"], []), (["a"], [""])])
def test_nothing_is_found_with_no_phrases_or_no_text(phrases, texts):
    assert found(phrases, texts) == []


def test_long_list_finds_what_a_short_one_does():
    assert found(["pier", *(f"word{n}x" for n in range(2000))], ["the pier"]) == [(0, 0, "pier")]


def test_large_batch_finds_what_its_texts_do_alone():
    phrases, text = ["port", "port of call", "port of call and more words than are left"], "A port of call"
    alone = [(0, "port"), (1, "port of call")]
    assert found(phrases, [text]) == [(0, *hit) for hit in alone]
    assert found(phrases, [text] * 3000) == [(number, *hit) for number in range(3000) for hit in alone]
