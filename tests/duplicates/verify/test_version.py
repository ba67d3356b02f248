"""Guards VERSION. `python -m tests.duplicates.verify.test_version` writes the scores anew."""

import json
from pathlib import Path

import pytest

from scrapy_sieve import Config
from scrapy_sieve._duplicates.verify import VERSION, Document, Pair, Verifier
from scrapy_sieve._text.analysis import Analyser
from tests.duplicates.verify.corpus import STORIES, SUMMARIES, TURNS

SCORES = Path(__file__).with_name("scores.json")


def scores():
    pairs = {}
    for name, story in STORIES.items():
        *opening, _ = paragraphs = story.split("\n")
        texts = {
            "summary": SUMMARIES[name],
            "turn": f"{story}\n{TURNS[story][0]}",
            "turn first": f"{TURNS[story][1]}\n{paragraphs[0]}",
            "credit": "\n".join([*opening, "Photo: Fenwick Pictures"]),
            "reordered": "\n".join(paragraphs[::-1]),
            "changed figure": story.translate(str.maketrans("123", "789")),
        }
        for kind, text in texts.items():
            pairs[f"{name}, {kind}"] = Pair(Document(text, "", 7200, "b"), Document(story, "", 0, "a"))
    compared = Verifier(Config(), Analyser(Config())).compare([*pairs.values()])
    return {
        name: [each.likelihood, each.repost, each.summary] for name, each in zip(pairs, compared, strict=True)
    }


def test_scores_change_only_with_the_version():
    known = json.loads(SCORES.read_text("utf-8"))
    assert known.pop("version") == VERSION, "write the scores anew"
    assert scores() == {name: pytest.approx(each, abs=0.003) for name, each in known.items()}, "raise VERSION"


if __name__ == "__main__":
    lines = (f'"{name}": {each}' for name, each in {"version": VERSION, **scores()}.items())
    SCORES.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
