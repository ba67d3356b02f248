"""Decides from the evidence whether a new text says anything that the old one does not.

A small logistic model scores how much is shared; any one objection then overrules it.
"""

import json
import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ...text.lexicon import RARE_WEIGHT
from .evidence import Evidence
from .wording import Change, contradiction

VERSION = 1
"""Raise it when a pair's score changes, so that stores judge their drops anew."""

MODELS_FILE = Path(__file__).with_name("data") / "models.json"
_MODELS: dict[str, dict[str, float]] = json.loads(MODELS_FILE.read_text("utf-8"))

_LEAST_OVERLAP = 0.4
_LEAST_COVERAGE = 0.5
_NEW_LEAD = 1.2  # in rare words
_LATEST = 7  # in rare words, which is more than a headline or a caption has
_MUCH_ADDED = 0.2
_SHORT_ENOUGH = 0.15  # a source is no likelier for being longer still
_ORDINARY_LENGTH = 1000  # in size; a longer source has more words by chance
_FLASH = 60  # in size
_FLASH_WEIGHT = 5 * RARE_WEIGHT  # of a text's own words, however much boilerplate it has
_FLASH_COVERAGE = 0.95
_NOTICE = 130  # in size, with its headline
_NEW_HEADLINE, _OWN_SUBJECT = 0.7, 3  # in rare words
_MOSTLY_COPIED = 0.55
_DIGEST_COVERAGE = 0.92
_MANY_FIGURES = 4
_NEAR_COPY = 0.9
_SHORTENED = 0.75

Features = Iterator[tuple[str, float]]


def repost_features(pair: Evidence) -> Features:
    """Signs of copying come first, and then the signs of news, which cost more to measure."""
    yield "containment", pair.containment
    yield "new_figures", math.log1p(len(pair.figures.added))


def summary_features(pair: Evidence) -> Features:
    yield "coverage", (pair.close_coverage + pair.unit_coverage) / 2
    yield "key_recall", pair.anywhere.key_recall
    yield "novelty", math.log1p(pair.novelty)
    yield "length_ratio", math.log(max(1, pair.length_ratio / _SHORT_ENOUGH))
    yield "source_length", math.log(max(1, pair.old.size / _ORDINARY_LENGTH))
    yield "own_reporting", pair.has_own_reporting
    yield "new_names", math.log1p(len(pair.new_names))
    yield "new_figures", math.log1p(len(pair.figures.added))


def summary_model(pair: Evidence) -> str:
    return "chinese_summary" if pair.new.is_mostly_glyphs else "english_summary"


def repost_objection(pair: Evidence) -> str | None:
    if pair.overlap < _LEAST_OVERLAP:
        return "most of its wording is its own"
    # In a short text, a shared disclaimer or background may outweigh all that it is about.
    is_sibling = pair.new.size < _NOTICE and pair.length_ratio >= _SHORTENED and not pair.has_old_opening
    if is_sibling and pair.novelty >= _OWN_SUBJECT and pair.new_names:
        return "it is a short notice with names of its own"
    return _changed_fact(pair) or _added_news(pair)


def summary_objection(pair: Evidence) -> str | None:
    if pair.coverage < _LEAST_COVERAGE:
        return "most of its words are its own"
    if objection := _changed_fact(pair):
        return objection
    # A digest may well reword its lead. Beside copied background, new words are a follow-up.
    is_follow_up = pair.overlap >= _MOSTLY_COPIED and pair.coverage < _DIGEST_COVERAGE
    return _added_news(pair) if is_follow_up else _development(pair)


def _changed_fact(pair: Evidence) -> str | None:
    if pair.adds_must_keep_word:
        return "it adds a must-keep word"
    if figures := next(pair.figures.swapped(), None):
        return "a figure changed: {} → {}".format(*figures)
    if pair.is_correction:
        return "it says that it is a correction"
    is_flash = pair.new.size < _FLASH or pair.weights.sum() < _FLASH_WEIGHT
    if is_flash and (pair.figures.added or pair.close_coverage < _FLASH_COVERAGE):
        return "it is a flash with words of its own"
    if pair.new.size < _NOTICE and pair.headline_novelty >= _NEW_HEADLINE:
        return "it is a short notice under another headline"
    swaps = Counter(pair.swaps)
    for (kind, old, new), uses in swaps.items():
        # A word that is the only one changed was changed for its meaning.
        is_lone = pair.rewordings <= 1 + (uses > 1)
        if (
            kind in (Change.OUTCOME, Change.NAME)
            or (kind is Change.MENTION and (is_lone or (kind, new, old) in swaps))
            or (kind is Change.WORD and is_lone and pair.overlap >= _NEAR_COPY)
        ):
            return f"{kind.value} changed: {old} → {new}"
    # A shorter text may reverse the outcome in a sentence of its own, where no edit shows it.
    if pair.length_ratio < _SHORTENED and (outcomes := contradiction(pair.new, pair.old)):
        return "an outcome changed: {} → {}".format(*outcomes)
    return None


def _added_news(pair: Evidence) -> str | None:
    if not pair.additions.sentences:
        return None
    # A lead that is new is news; a footer that is new is not.
    if pair.additions.lead_novelty() >= _NEW_LEAD:
        return "it has a new lead"
    if max(pair.additions.share(), pair.additions.paragraph_share()) >= _MUCH_ADDED:
        return "a fifth or more of it is added"
    if len(pair.figures.added) >= _MANY_FIGURES:
        return "it adds sentences and figures"
    if pair.additions.latest_novelty(pair.figures.added) >= _LATEST:
        return "it opens with later news"
    return _development(pair)


def _development(pair: Evidence) -> str | None:
    if development := pair.additions.development(pair.old):
        return f"it reports a development: {development}"
    return None


def is_follow_up(pair: Evidence) -> bool:
    """Whether a kept text repeats much of the old one."""
    return pair.overlap >= _LEAST_OVERLAP


def repost_score(pair: Evidence, least: float = 0) -> float:
    """From 0 to 1. Measuring stops, and the score is 0, once it cannot reach `least`."""
    if pair.is_verbatim:
        return 1.0
    if pair.overlap < _LEAST_OVERLAP:
        return 0.0
    score = _probability(_MODELS["repost"], repost_features(pair), least)
    return score if score and not repost_objection(pair) else 0.0


def summary_score(pair: Evidence, least: float = 0) -> float:
    if pair.rough_coverage < _LEAST_COVERAGE:
        return 0.0
    if pair.is_verbatim:
        return 1.0
    score = _probability(_MODELS[summary_model(pair)], summary_features(pair), least)
    return score if score and not summary_objection(pair) else 0.0


def _probability(weights: dict[str, float], features: Features, least: float) -> float:
    logit, score = weights["bias"], 0.0
    in_favour = {name for name, weight in weights.items() if weight > 0} - {"bias"}
    for name, amount in features:
        logit += weights[name] * amount
        in_favour.discard(name)
        score = min(0.999, round(1 / (1 + math.exp(-logit)), 3))
        if score < least and not in_favour:
            return 0.0
    return score
