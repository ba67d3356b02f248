"""The measures of a pair that the model weighs."""

import math
import re
from typing import Any

import numpy as np

from ..._text.arrays import members
from .comparison import SHORTEST_SENTENCE, Comparison, share
from .passage import SENTENCE_BREAK, Passage

UNKNOWN = {"title_novelty": -1.0, "hours": 6.0, "own_byline": 0.0}
"""What stands in for a measure that cannot be taken: a value outside its range, or the usual one."""
_QUOTATION = re.compile(r'[“「][^”」]{10,300}|"(?=\w)[^"]{10,600}')
_BYLINE = re.compile(r"reporting by \w+|writing by \w+")
_OWN = 0.6  # the uncopied share at which a sentence is the new text's own
_LEAST_ADDED = 0.4  # the uncopied share at which a sentence may bring news
_OPENING = 150  # in size
_MOST_VALUED = 12  # figures; where more are new, a respelt one among them changes nothing


def measures(pair: Comparison) -> dict[str, float]:
    return {**_shared(pair), **_added(pair), **_imprint(pair)}


def _shared(pair: Comparison) -> dict[str, float]:
    new, old = pair.new, pair.old
    opening = _OPENING if new.is_mostly_glyphs else _OPENING // 2
    theirs = _terms(old, new)
    old_weights = old.unit_weights[: len(theirs)].astype(float)
    recalled = old_weights * members(theirs, _terms(new, new))
    weights = new.unit_weights.astype(float)
    return {
        "glyphs": new.is_mostly_glyphs,
        "size": pair.story_size,
        "weight": pair.story_weight,
        "old_size": old.size,
        "length_ratio": pair.length_ratio,
        "overlap": pair.overlap,
        "containment": pair.containment,
        "old_overlap": pair.old_overlap,
        "run_length": pair.overlap * new.size / max(1, len(pair.blocks)),
        "unit_coverage": share(weights @ pair.found_units, weights.sum()),
        "recall": share(recalled.sum(), old_weights.sum()),
        "opening_recall": share(recalled[:opening].sum(), old_weights[:opening].sum()),
        "lead_recall": share(recalled[: opening // 3].sum(), old_weights[: opening // 3].sum()),
    }


def _added(pair: Comparison) -> dict[str, Any]:
    """Each sentence counts as far as it is likely to be story."""
    new, each = pair.new, pair.sentences
    gain, novel_share = each.novelty * each.own_story, each.novelty / np.maximum(each.weight, 0.1)
    is_own = each.uncopied > _OWN
    own = each.own_story * is_own
    turns, turn_gain = own * each.turn, gain * each.turn
    news = each.news * (each.uncopied >= _LEAST_ADDED) * np.minimum(1, 2 * each.own_story)
    inline = each.story * ~is_own
    lead = int(((each.story > 0.5) & (each.size >= 2 * SHORTEST_SENTENCE)).argmax())
    inserted = pair.has_insertion
    copied = (inline > 0.5).nonzero()[0].tolist() or [len(gain)]
    words = _terms(new, new).take(new.word_bounds[:-1][pair.novel], mode="clip").tolist()
    figures = _new_figures(pair)
    places = new.sentences.searchsorted(figures, "right") - 1
    credence = np.maximum(each.own_story, inline).take(places)
    return {
        "novelty": (novelty := gain.sum()),
        "plain_novelty": each.novelty @ new.stopped_sentences,
        "novel_share": share(novelty, pair.story_weight),
        "most_novelty": gain.max(),
        "unsupported": gain @ (novel_share > 0.35),
        "foreign": gain @ (novel_share > 0.55),
        "uncopied": each.size * each.uncopied @ each.own_story,
        "surest_story": (own * np.minimum(1, 0.5 + each.novelty)).max(),
        "surest_turn": turns.max(),
        "turns": turns.sum(),
        "turn_novelty": turn_gain.sum(),
        "most_turn_novelty": turn_gain.max(),
        "surest_news": news.max(),
        "news": news.sum(),
        "sure_news": news @ news,
        "news_novelty": news @ each.novelty,
        "most_news_novelty": (news * each.novelty).max(),
        "inserted_turn": (inserted * each.own_story * each.turn).max(),
        "inserted_story": (inserted * own * new.stopped_sentences).max(),
        "inline_turn": (inline * each.own_story * each.turn).max(),
        "fresh": each.fresh @ each.own_story / math.sqrt(1 + np.count_nonzero(pair.novel_units)),
        "names": each.names @ each.own_story,
        "lead_novelty": gain[lead],
        "lead_novel_share": novel_share[lead],
        "lead_uncopied": each.uncopied[lead],
        "lead_turn": each.turn[lead] * each.own_story[lead],
        "longest_insertion": max(
            (end - start for start, end in pair.gaps if _is_inline(new, start, end)), default=0
        ),
        "novelty_before": gain[: copied[0]].sum(),
        "novelty_after": gain[copied[-1] :].sum(),
        "quoted": _quoted(pair),
        "repeated_words": len(words) - len(set(words)),
        "figures": credence.sum(),
        "known_figures": min(_MOST_VALUED, int(np.count_nonzero(new.digits))) * (not figures),
        "plain_figures": len(figures),
        "opening_figures": credence @ (places <= lead + 1),
    }


def _is_inline(new: Passage, start: int, end: int) -> bool:
    return bool(max(new.breaks.data[start : end + 1]) < SENTENCE_BREAK)


def _quoted(pair: Comparison) -> int:
    """The most uncopied units in one quotation. Only someone's own reporting brings a new one."""
    new = pair.new
    spans = (
        (new.unit_at(found.start()), new.unit_at(found.end())) for found in _QUOTATION.finditer(new.text)
    )
    marks = pair.copied.tobytes()
    return max((marks.count(0, *span) for span in spans), default=0)


def _new_figures(pair: Comparison) -> list[int]:
    """The units of the figures in digits that the old text lacks, however it spells them."""
    units: list[int] = (pair.new.digits & ~(pair.found_units | pair.asides)).nonzero()[0].tolist()
    return units if len(units) > _MOST_VALUED else [unit for unit in units if not pair.figures.is_known(unit)]


def _imprint(pair: Comparison) -> dict[str, float]:
    new, old = pair.new, pair.old
    site = new.document.site
    found = {**UNKNOWN, "same_site": bool(site) and site == old.document.site}
    if byline := _BYLINE.search(new.text, max(0, len(new.text) - 300)):
        found["own_byline"] = byline[0] not in old.text
    if pair.hours_later is not None:
        found["hours"] = max(0, pair.hours_later)
    if new.document.title == old.document.title != "":
        found["title_novelty"] = 0
    elif new.headline and old.headline:
        words = _terms(new.headline, new)
        weights = new.headline.unit_weights[: len(words)].astype(float)
        known = members(words, np.concatenate((_terms(old.headline, new), _terms(old, new))))
        found["title_novelty"] = share(weights @ ~known, weights.sum())
    return found


def _terms(passage: Passage, like: Passage) -> np.ndarray:
    """What stands for words without cutting a text: pairs of glyphs, or stems."""
    return passage.pairs if like.is_mostly_glyphs and passage.length > 1 else passage.stems
