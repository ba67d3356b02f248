import random

import pytest

from scrapy_sieve._text.analysis import Analyser
from scrapy_sieve._text.folding import fold_all
from scrapy_sieve._text.phrases import MustKeepWords, PhraseFinder, SpellingFinder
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


@pytest.mark.parametrize(
    "spellings",
    [
        ["Société Générale", "Societe Generale", "SOCIÉTÉ GÉNÉRALE", "Socie\u0301te\u0301-Générale"],
        ["Ørsted", "Orsted", "Orsted™", "Ørsted®"],
        ["Rolls-Royce", "Rolls Royce", "Rolls\u2011Royce", "Rolls\u2010Royce", "Rolls \u2013 Royce"],
        ["J.P. Morgan", "JP Morgan", "J. P. Morgan", "JPMorgan"],
        ["U.S. Steel", "US Steel"],
        ["Kestrel™ Pro", "Kestrel Pro", "Kestrel® Pro™"],
        ["岚峰™制药", "岚峰制药", "岚峰®制药"],
        ["Mærsk", "Maersk"],
        ["AT&T", "AT & T"],
        ["Wal-Mart", "Walmart"],
        ["McDonald's", "McDonald\u2019s", "McDonald\u02bcs"],
        ["Orwick Inc", "Orwick, Inc"],
        ["埃隆·马斯克", "埃隆・馬斯克", "埃隆•马斯克"],
    ],
)
def test_each_spelling_of_a_name_finds_the_others(spellings):
    hits = SpellingFinder(spellings).find(fold_all([f"Then {each} spoke." for each in spellings]))
    assert sorted(hit[:2] for hit in hits) == [
        (t, n) for t in range(len(spellings)) for n in range(len(spellings))
    ]


@pytest.mark.parametrize(
    ("name", "text", "is_found"),
    [
        ("埃隆·马斯克", "据埃隆.马斯克说", True),
        ("Müller", "Mr Mueller said", True),
        ("Fenn & Orwick", "Fenn and Orwick said", True),
        (".NET", "built on .NET today", True),
        (".NET", "the NET result", False),
        ("★", "rated ★ today", True),
        ("Marlow-Fenn", "to Marlow. Fenn said", False),
        ("Marlow-Fenn", "to Marlow, Fenn said", False),
        ("Marlow-Fenn", "Marlow\nFenn", False),
        ("Notable", "not able", False),
        ("Ford", "Oxford Fordham", False),
        ("3M", "3.3m", False),
    ],
)
def test_spelling_has_its_limits(name, text, is_found):
    assert bool(SpellingFinder([name]).find(fold_all([text]))) is is_found


def test_any_phrase_finds_itself_alike_alone_and_in_a_batch():
    chance = random.Random(0)
    phrases = ["".join(chance.choices("aBé港1 -.,'&()[]*?^\\", k=chance.randint(0, 6))) for _ in range(300)]
    finder = SpellingFinder(phrases)
    hits = {hit[:2] for hit in finder.find(fold_all(phrases))}
    assert hits == {(n, hit[1]) for n, each in enumerate(phrases) for hit in finder.find(fold_all([each]))}
    assert [each for n, each in enumerate(phrases) if (n, n) not in hits and each.strip(" -.,'")] == []


def test_another_spelling_adds_no_must_keep_word():
    words, units = MustKeepWords(["Nestlé"]), Analyser(Config()).units
    assert words.first_adds_any(units(["Nestle rose", "Shares rose"]))
    assert not words.first_adds_any(units(["Nestlé rose", "Nestle rose"]))
    assert not words.first_adds_any(units(["Shares rose", "Nestle rose"]))
