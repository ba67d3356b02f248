"""Makes the word vectors that relevance ships, from two sentence encoders under the Apache 2.0 licence.

It needs `pip install huggingface_hub safetensors "tokenizers<0.23" wordfreq`, and about five minutes.
The news streams only add to the list of Chinese words. The topic sets take no part.
"""

import re
from collections import Counter
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from scrapy_sieve import Config
from scrapy_sieve._relevance.terms import TermFinder, term_ids
from scrapy_sieve._relevance.vectors import DIMENSIONS, unit
from scrapy_sieve._text.analysis import Analyser

from .common import rows, run

ENCODERS = {
    "english": "sentence-transformers/all-MiniLM-L6-v2",
    "chinese": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
_HEADS = 12
_COMMONEST = 2e-4  # no word counts for more than this share of a text
_LEVELS = 21  # steps from 0 to 1, which makes about three bits a number


def main(data: Path) -> None:
    """Write scrapy_sieve/_relevance/data/*-vectors.npz."""
    analyser = Analyser(Config())
    for language, shares in (("english", english_words()), ("chinese", chinese_words(data, analyser))):
        words = list(shares)
        write(language, shares, encode(words, ENCODERS[language]), analyser)


def english_words() -> dict[str, float]:
    """Each with its share of running text."""
    from wordfreq import top_n_list, word_frequency

    words = [word for word in top_n_list("en", 32_000) if re.fullmatch("[a-z]{2,}", word)]
    return {word: word_frequency(word, "en") for word in words}


def chinese_words(data: Path, analyser: Analyser) -> dict[str, float]:
    from wordfreq import get_frequency_dict, top_n_list

    is_word = re.compile("[\u4e00-\u9fff]{2,}").fullmatch
    entries = map(str.split, (files("jieba") / "dict.txt").read_text("utf-8").splitlines())
    ranked = sorted(entries, key=lambda entry: -int(entry[1]))
    listed = [word for word, _, tag in ranked if is_word(word) and tag[0] in "nvabijls"]
    finder, in_news = TermFinder(Config()), Counter[str]()
    texts = [row["text"] for name in ("zh-crawl", "zh-outlets") for row in rows(data, name)]
    for start in range(0, len(texts), 500):
        batch = finder.find(finder.clauses(analyser.words(texts[start : start + 500])))
        in_news.update("".join(batch.spellings).split())
    known, shares = set(listed), get_frequency_dict("zh")
    common = [word for word in top_n_list("zh", 100_000) if word in known][:28_000]
    recent = [word for word, _ in in_news.most_common(12_000) if is_word(word)]
    return {word: shares.get(word, 1e-7) for word in common + recent + listed[:15_000]}


def encode(words: list[str], encoder: str) -> Any:
    """Each word as a sentence of its own."""
    from huggingface_hub import hf_hub_download
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    weights = load_file(hf_hub_download(encoder, "model.safetensors"))
    tokenizer = Tokenizer.from_file(hf_hub_download(encoder, "tokenizer.json"))
    tokenizer.no_padding()
    tokens = [encoding.ids for encoding in tokenizer.encode_batch(words)]
    vectors = {}
    for length in set(map(len, tokens)):
        alike = [number for number, ids in enumerate(tokens) if len(ids) == length]
        for start in range(0, len(alike), 100):
            batch = alike[start : start + 100]
            vectors.update(zip(batch, _bert(weights, np.array([tokens[n] for n in batch])), strict=True))
    return np.array([vectors[number] for number in range(len(words))])


def _bert(weights: dict[str, Any], tokens: Any) -> Any:
    """The mean of BERT's last layer. These few lines spare the install of PyTorch."""

    def dense(x: Any, name: str) -> Any:
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x: Any, name: str) -> Any:
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-12)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    count, length = tokens.shape
    words, places, kinds = (
        weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
    )
    x = norm(words[tokens] + places[:length] + kinds[0], "embeddings").reshape(count * length, -1)
    for number in range(sum(name.endswith("query.weight") for name in weights)):
        layer = f"encoder.layer.{number}"
        query, key, value = (
            dense(x, f"{layer}.attention.self.{name}").reshape(count, length, _HEADS, -1).swapaxes(1, 2)
            for name in ("query", "key", "value")
        )
        attention = query @ key.swapaxes(2, 3) / key.shape[-1] ** 0.5
        attention = np.exp(attention - attention.max(-1, keepdims=True))
        attended = (attention / attention.sum(-1, keepdims=True) @ value).swapaxes(1, 2).reshape(x.shape)
        x = norm(x + dense(attended, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        inner = dense(x, f"{layer}.intermediate.dense")
        inner *= 0.5 + 0.5 * np.tanh(0.7978846 * inner * (1 + 0.044715 * inner * inner))
        x = norm(x + dense(inner, f"{layer}.output.dense"), f"{layer}.output")
    return x.reshape(count, length, -1).mean(axis=1)


def write(language: str, shares: dict[str, float], encoded: Any, analyser: Analyser) -> None:
    """One vector a stem, cut down to the axes that tell subjects apart, and with running text at zero."""
    words, weights = list(shares), np.minimum(list(shares.values()), _COMMONEST)
    _, first, stems = np.unique(term_ids(words, analyser), return_index=True, return_inverse=True)
    vectors = np.zeros((len(first), encoded.shape[1]), np.float32)
    np.add.at(vectors, stems, unit(encoded) * weights[:, None])
    weights = np.bincount(stems, weights) / weights.sum()
    vectors = unit(vectors) - weights @ unit(vectors)
    spreads, axes = np.linalg.eigh((vectors * weights[:, None]).T @ vectors)
    # The strongest axis tells common words from rare ones, and says nothing of their subject.
    kept = slice(-2, -2 - DIMENSIONS, -1)
    vectors = unit(vectors @ axes[:, kept] / spreads[kept] ** 0.25)
    order = first.argsort()
    np.savez_compressed(
        Path(__file__).parents[1] / "scrapy_sieve" / "_relevance" / "data" / f"{language}-vectors.npz",
        words=np.frombuffer(" ".join(words[n] for n in first[order]).encode(), np.uint8),
        vectors=np.rint(unit(vectors - weights @ vectors)[order] * _LEVELS).astype(np.int8),
    )


if __name__ == "__main__":
    run(main)
