"""Measures several pairs at once, for the model: a row for each pair, and for each sentence it may add.

No measure depends on the other pairs. Words are matched within their pair, and sums are of whole numbers.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._text.analysis import Analyser, Words
from ..._text.arrays import (
    Flags,
    Hashes,
    Positions,
    bounds_of,
    constant,
    mix,
    owners,
    ranges,
    run_bounds,
    steps,
)
from ..._text.bylines import without_further_reading
from ..._text.folding import DIGIT, GLYPH, LETTER
from ..._text.lexicon import RARE_WEIGHT, TAG_NUMBER
from ..index.fingerprints import Clauses
from .figures import is_hedged
from .pairs import Pair
from .sentences import sentence_bounds

MOST_PAIRS = 32  # at a time
TERM_BITS = 17
# A key is the pair's number in 5 bits, a hash in 32, and a place in 27.
_PAIR_SHIFT, _HASH_SHIFT, _PLACE_BITS, _PLACE_MASK = map(constant, (59, 32, 27, (1 << 27) - 1))
_TERM_SHIFT, _SALT = constant(64 - TERM_BITS), constant(0x9E3779B97F4A7C15)
_NAME_TAGS = np.isin(np.arange(256), [TAG_NUMBER[tag] for tag in ("nr", "nrt", "nrfg", "ns", "nt", "nz")])
_WHOLE = 4 * RARE_WEIGHT  # the weight of a rare word, which can be missing by quarters
_LEAD = 50  # words
_ROOT = 5  # letters
_MOST_USES = 6  # of a word in the old text, when looking for a sentence's counterpart
_ROUNDING = 0.04  # the most by which it moves a figure
_USUAL_HOURS = 6
_RAREST_TERM = 120  # in weight

Columns = dict[str, NDArray[Any]]


class Terms(NamedTuple):
    """Rows of the model's word table. Sentence n has rows[bounds[n] : bounds[n + 1]]."""

    rows: Positions
    bounds: Positions


class Measures(NamedTuple):
    pairs: Columns
    sentences: Columns
    """Of the new texts' sentences and headlines that are not wholly copied."""
    bounds: Positions
    """Pair n has sentences bounds[n] to bounds[n + 1]."""
    terms: Terms
    """For the words that each sentence does not copy."""
    starts: Positions
    """Each sentence's first word."""
    words: Words
    """The headline and body of each old article, then of each new one."""

    def by_pair(self) -> list[dict[str, float]]:
        rows = np.array([*self.pairs.values()], float).T.tolist()
        return [dict(zip(self.pairs, row, strict=True)) for row in rows]


class _Groups(NamedTuple):
    """Places sorted by pair and hash. Those of a group are in order, so the old article's come first."""

    places: Positions
    bounds: Positions

    @classmethod
    def of(cls, hashes: Hashes, pairs: Positions, places: Positions) -> "_Groups":
        keys = (
            pairs.view(np.uint64) << _PAIR_SHIFT
            | hashes >> _HASH_SHIFT << _PLACE_BITS
            | places.view(np.uint64)
        )
        keys.sort()
        return cls((keys & _PLACE_MASK).view(np.intp), run_bounds(keys >> _PLACE_BITS))

    def shared(self, first_new: int, size: int) -> Flags:
        """By place: whether its group has places on both sides."""
        places, bounds = self
        both = (places[bounds[:-1]] < first_new) & (places[bounds[1:] - 1] >= first_new)
        flags = np.zeros(size, bool)
        flags[places] = both.repeat(steps(bounds))
        return flags


class _Texts:
    """The old articles and then the new ones, end to end. The arrays hold one value a word."""

    def __init__(self, words: Words) -> None:
        self.words, self.count = words, len(words) // 4
        self.size, self.first_new = len(words.starts), int(words.bounds[2 * self.count])
        self.old, self.new = slice(self.first_new), slice(self.first_new, None)
        self.places, self.text = np.arange(self.size), owners(words.bounds)
        self.pair = (np.arange(len(words)) // 2 % self.count).repeat(steps(words.bounds))
        self.kinds = words.folded.kinds[words.starts]
        self.is_figure = self.kinds == DIGIT
        self.quarter = np.minimum(words.weights, RARE_WEIGHT).astype(np.int32)
        self.quarter[self.is_figure] = RARE_WEIGHT // 2
        self.weight = 4 * self.quarter
        self.in_headline = self.text & 1 == 0
        self.in_lead = (self.places - words.bounds[self.text] < _LEAD) & ~self.in_headline

        self.sentences, self.has_full_stop = sentence_bounds(words)
        self.sentence = owners(self.sentences)
        capitals = words.folded.capitals[words.starts] & ~self.in_headline
        capitals[self.sentences[:-1]] = False
        self.is_name = capitals | _NAME_TAGS[words.tags]

        self._match_words()
        self._match_figures()
        self.in_phrase = self._in_shared_run(self.found, 2)
        self.copied = self._in_shared_run(self.in_phrase, 4)

    def _in_shared_run(self, among: Flags, length: int) -> Flags:
        """Whether each word is among so many in a row that the other article has too."""
        count = max(0, self.size - length + 1)
        is_possible = self.text[:count] == self.text[length - 1 :]
        for offset in range(length):
            is_possible &= among[offset : offset + count]
        firsts = is_possible.nonzero()[0]
        hashes = self.words.stems[firsts]
        for offset in range(1, length):
            hashes = mix(hashes * _SALT + self.words.stems[offset:][firsts])
        starts = _Groups.of(hashes, self.pair[firsts], firsts).shared(self.first_new, self.size)
        flags = starts.copy()
        for offset in range(1, length):
            flags[offset:] |= starts[:-offset]
        return flags

    def _match_words(self) -> None:
        self.uses, bounds = _Groups.of(self.words.stems, self.pair, self.places)
        group = np.empty(self.size, np.intp)
        group[self.uses] = owners(bounds)
        old_uses, sizes = steps(bounds_of(self.uses < self.first_new)[bounds]), steps(bounds)
        self.first_use, self.old_uses, self.new_uses = (
            bounds[group],
            old_uses[group],
            (sizes - old_uses)[group],
        )
        self.found = (self.old_uses > 0) & (self.new_uses > 0)
        self.first_new_use = self.uses.take(self.first_use + self.old_uses, mode="clip")

    def missing_quarters(self) -> NDArray[np.int32]:
        """How much of each new word the old article lacks. It may be cut otherwise, derived or rounded."""
        words, folded = self.words, self.words.folded
        asked = self.first_new + (~(self.found | self.is_figure)[self.new]).nonzero()[0]
        # Two characters at either end stand for a Chinese word, and the first five for any other.
        couples = (folded.kinds[: folded.bounds[2 * self.count]] == GLYPH).nonzero()[0]
        roots = ((self.kinds == LETTER) & (words.ends - words.starts >= _ROOT))[self.old].nonzero()[0]
        starts, ends, is_spelt = words.starts[asked], words.ends[asked], self.kinds[asked] == LETTER
        lengths = np.where(is_spelt, np.minimum(ends - starts, _ROOT), 2)
        tails = np.where(is_spelt, starts, np.maximum(starts, ends - 2))
        firsts = np.concatenate((couples, words.starts[roots], starts, tails))
        lasts = np.concatenate((couples + 2, words.starts[roots] + _ROOT, starts + lengths, tails + lengths))
        couple_pairs = (folded.bounds[2 : 2 * self.count + 1 : 2]).searchsorted(couples, "right")
        pairs = np.concatenate((couple_pairs, self.pair[roots], self.pair[asked], self.pair[asked]))
        known = len(couples) + len(roots)
        groups = _Groups.of(folded.hash_spans(firsts, lasts), pairs, np.arange(len(pairs)))
        head, tail = groups.shared(known, len(pairs))[known:].reshape(2, -1)
        missing: NDArray[np.int32] = 4 * (~self.found).astype(np.int32)
        missing[asked] -= 2 * (head | tail) + (head & tail)
        missing[self._rounded] = 1
        return missing[self.new]

    def _match_figures(self) -> None:
        """Find the new figures that have an old one's leading digits. With "about", the two count as one."""
        places, text = (self.is_figure & ~self.found).nonzero()[0], self.words.folded.text
        columns = places, self.pair[places], self.words.starts[places], self.words.ends[places]
        known: list[dict[str, int]] = [{} for _ in range(self.count)]
        self._rounded = []
        for place, pair, start, end in zip(*(column.tolist() for column in columns), strict=True):
            forms = _significant_digits(text[start:end])
            if place < self.first_new:
                known[pair].update(dict.fromkeys(forms, place))
            elif forms[0] in known[pair] and is_hedged(text, start, end):
                self.found[[place, known[pair][forms[0]]]] = True
            elif forms[0] in known[pair]:
                self._rounded.append(place)

    def counterparts(self, sentences: Positions) -> tuple[Positions, Positions]:
        """For some new sentences: the old one that has most of its weight, or else -1, and that weight."""
        lengths = steps(self.sentences)[sentences]
        words, asker = ranges(self.sentences[sentences], lengths), np.arange(len(sentences)).repeat(lengths)
        counts = np.minimum(self.old_uses[words], _MOST_USES) * (self.weight[words] > 0)
        holders = self.sentence[self.uses[ranges(self.first_use[words], counts)]]
        once = run_bounds(words.repeat(counts) << 27 | holders)[:-1]
        votes = (asker.repeat(counts) << 35 | holders << 8 | self.quarter[words].repeat(counts))[once]
        votes.sort()
        firsts = run_bounds(votes >> 8)
        sums, votes = steps(bounds_of(votes & 255)[firsts]), votes[firsts[:-1]]
        best = np.zeros(len(sentences), np.intp)
        np.maximum.at(best, votes >> 35, sums << 27 | ~votes >> 8 & (1 << 27) - 1)
        return np.where(best, ~best & (1 << 27) - 1, -1), 4 * (best >> 27)

    def terms(self, starts: Positions, lengths: Positions) -> Terms:
        """Four for each uncopied word of some sentences: its stem, its form, its phrase and its shape."""
        words, folded, places = self.words, self.words.folded, ranges(starts, lengths)
        uncopied = (~self.copied[places]).nonzero()[0]
        places = places[uncopied]
        # Which figure or name it is says nothing about the kind of sentence. A rare Chinese word is
        # seldom met twice, so its first character stands for its stem.
        is_masked = self.is_figure | (self.is_name & (words.weights > _RAREST_TERM))
        initials = np.where(is_masked, self.kinds, folded.codes[words.starts])
        is_plain = ~is_masked & ((words.weights <= _RAREST_TERM) | (self.kinds == LETTER))
        stems = np.append(np.where(is_plain, words.stems, initials), np.uint64(0))
        goes_on, ends = places + 1 < self.sentences[self.sentence[places] + 1], words.ends[places]
        mark = folded.codes[ends] * (folded.kinds[ends] < GLYPH)
        keys = np.empty((len(places), 4), np.uint64)
        keys[:, 0] = own = stems[places]
        keys[:, 1] = np.where(is_masked[places], own, words.spellings[places]) + self.found[places] + 8
        keys[:, 2] = own * _SALT + stems[places + 1] * goes_on
        keys[:, 3] = mark << 16 | words.tags[places].astype(np.uint32) + 1 << 8 | self.is_name[places]
        rows = (mix(keys.ravel() * _SALT) >> _TERM_SHIFT).view(np.intp)
        return Terms(rows, 4 * uncopied.searchsorted(bounds_of(lengths)))

    def is_boilerplate(self, pairs: Sequence[Pair]) -> Flags:
        """By word of the new articles."""
        if not any(len(pair.boilerplate) for pair in pairs):
            return np.zeros(self.size - self.first_new, bool)
        bounds, keys = Clauses.of(self.words)
        listed = np.concatenate([pair.boilerplate.astype(np.intp) | n << 32 for n, pair in enumerate(pairs)])
        asked = self.pair.take(bounds[:-1], mode="clip") << 32 | keys
        flags: Flags = listed.take(listed.searchsorted(asked), mode="clip") == asked
        return flags.repeat(steps(bounds))[self.new]


@lru_cache(4096)
def _significant_digits(figure: str) -> tuple[str, ...]:
    """Return a figure's digits, and then those that it may be rounded to."""
    digits = figure.replace(",", "").replace(".", "").strip("0")
    if not digits.isdecimal():
        return (figure,)
    leading = int(digits[:3].ljust(3, "0"))
    nearest = (round(leading, -1), round(leading, -2))
    return digits, *(str(each).rstrip("0") for each in nearest if abs(each / leading - 1) < _ROUNDING)


def measure(analyser: Analyser, pairs: Sequence[Pair]) -> Measures:
    """Measure from one to MOST_PAIRS pairs."""
    documents = [*(pair.old for pair in pairs), *(pair.new for pair in pairs)]
    parts = [part for each in documents for part in (each.title, without_further_reading(each.text))]
    texts = _Texts(analyser.words(parts))
    words, count = texts.words, len(pairs)
    firsts = texts.sentences.searchsorted(words.bounds)
    old_firsts, first_new = firsts[: 2 * count + 1], firsts[2 * count]
    new_firsts = firsts[2 * count :] - first_new

    old = _sums(_old_words(texts), texts.sentences[: first_new + 1])
    new = _sums(_new_words(texts, pairs), texts.sentences[first_new:] - texts.first_new)
    by_pair = _pair_columns(_totals(new, new_firsts), _totals(old, old_firsts)) | _imprints(pairs)

    own = (new["copied"] < new["words"]).nonzero()[0]
    numbers = first_new + own
    starts, ends = texts.sentences[numbers], texts.sentences[numbers + 1]
    counterparts, shared = texts.counterparts(numbers)
    text, pair = texts.text[starts], texts.pair[starts]
    body, end = new_firsts[2 * pair + 1], new_firsts[2 * pair + 2]
    copied_before = bounds_of(new["copied"])
    theirs = {
        name: np.append(old[name], 0)[counterparts] for name in ("words", "weight", "copied", "unphrased")
    }
    by_sentence = _sentence_columns({name: column[own] for name, column in new.items()}, theirs, shared) | {
        "is_headline": text & 1 == 0,
        "has_full_stop": texts.has_full_stop[numbers],
        "sentences_before": np.maximum(0, own - body),
        "sentences_after": end - own - 1,
        "copied_before": np.maximum(0, copied_before[own] - copied_before[body]),
        "copied_after": copied_before[end] - copied_before[own + 1],
        "counterpart_place": np.maximum(0, counterparts + 1 - old_firsts[2 * pair + 1]),
        "pair_overlap": by_pair["overlap"][pair],
        "pair_words": by_pair["words"][pair],
    }
    bounds = own.searchsorted(new_firsts[::2])
    return Measures(by_pair, by_sentence, bounds, texts.terms(starts, ends - starts), starts, words)


def _new_words(texts: _Texts, pairs: Sequence[Pair]) -> Columns:
    """What is added up over each new sentence."""
    new = texts.new
    weight, found, copied, is_figure = (
        texts.weight[new],
        texts.found[new],
        texts.copied[new],
        texts.is_figure[new],
    )
    missing, boilerplate = texts.missing_quarters(), texts.is_boilerplate(pairs)
    novelty = texts.quarter[new] * missing
    is_repeated = texts.new_uses[new] > 1
    in_headline = texts.in_headline[texts.first_new_use[new]] & is_repeated
    # A word or two between copied ones have taken the place of others, or were slipped in.
    beside = np.zeros(texts.size + 4, bool)
    beside[2:-2] = texts.in_phrase
    sentence = np.concatenate(([-1, -1], texts.sentence, [-1, -1]))
    left, right = (
        (beside[near] & (sentence[near] == texts.sentence))
        | (beside[far] & (sentence[far] == texts.sentence))
        for near, far in ((slice(1, -3), slice(-4)), (slice(3, -1), slice(4, None)))
    )
    is_inserted = (left & right & ~texts.in_phrase)[new]
    return {
        "weight": weight,
        "novelty": novelty,
        "novel_names": novelty * texts.is_name[new],
        "novel_verbs": novelty * (texts.words.tags[new] == TAG_NUMBER["v"]),
        "novel_repeated": novelty * is_repeated,
        "novel_in_headline": novelty * in_headline,
        "novel_in_lead": novelty * texts.in_lead[new],
        "novel_figures": missing * is_figure * RARE_WEIGHT,
        "inserted": weight * is_inserted,
        "novel_inserted": novelty * is_inserted,
        "in_phrase": weight * texts.in_phrase[new],
        "uncopied": weight * ~copied,
        "in_headline": weight * in_headline,
        "in_lead": weight * texts.in_lead[new],
        "in_old_opening": weight
        * (found & (texts.in_lead | texts.in_headline)[texts.uses[texts.first_use[new]]]),
        "copied_story": weight * (copied & ~boilerplate),
        "copied": copied,
        "boilerplate": boilerplate,
        "figures": is_figure,
        "other_figures": is_figure & (missing == 4),
        "names": texts.is_name[new],
        "stop_words": weight == 0,
        "glyphs": texts.kinds[new] == GLYPH,
        "unknown": ~(texts.words.known[new] | is_figure),
    }


def _old_words(texts: _Texts) -> Columns:
    """What is added up over each old sentence."""
    old = texts.old
    weight, found, in_lead = texts.weight[old], texts.found[old], texts.in_lead[old]
    retold = weight * found
    return {
        "weight": weight,
        "retold": retold,
        "unphrased": weight * ~texts.in_phrase[old],
        "in_lead": weight * in_lead,
        "retold_in_lead": retold * in_lead,
        "lost_names": (weight - retold) * (texts.is_name[old] & (in_lead | texts.in_headline[old])),
        "lost_repeated": (weight - retold) * (texts.old_uses[old] > 1),
        "lost_prose": (weight - retold) * texts.has_full_stop[texts.sentence[old]],
        "copied": texts.copied[old],
        "figures": texts.is_figure[old],
        "retold_figures": texts.is_figure[old] & found,
    }


def _sentence_columns(own: Columns, counterpart: Columns, shared: Positions) -> Columns:
    weight, words = own["weight"] + 1, own["words"]
    amounts = ("weight", "novelty", "novel_names", "novel_verbs", "novel_repeated", "novel_in_headline")
    amounts += ("novel_figures", "inserted", "novel_inserted", "uncopied")  # type: ignore[assignment]
    by_weight = ("novelty", "in_phrase", "uncopied", "in_headline", "in_old_opening")
    by_words = ("copied", "boilerplate", "figures", "names", "stop_words", "glyphs", "unknown")
    return {
        **{name: own[name] / _WHOLE for name in amounts},
        **{f"{name}_share": own[name] / weight for name in by_weight},
        **{f"{name}_share": own[name] / words for name in by_words},
        "words": words,
        "other_figures": own["other_figures"],
        "counterpart_share": shared / weight,
        "counterpart_retold": shared / (counterpart["weight"] + 1),
        "counterpart_copied": counterpart["copied"] / (counterpart["words"] + 0.1),
        "counterpart_unphrased": counterpart["unphrased"] / _WHOLE,
    }


def _pair_columns(new: Columns, old: Columns) -> Columns:
    """From the sums over each headline and body, which take turns."""
    headline, body, old_headline, old_body = (
        {name: column[first::2] for name, column in side.items()} for side in (new, old) for first in (0, 1)
    )
    weight, words, old_words = (
        body["weight"] + 1,
        np.maximum(1, body["words"]),
        np.maximum(1, old_body["words"]),
    )
    amounts = (
        "novelty",
        "novel_names",
        "novel_repeated",
        "novel_in_headline",
        "novel_in_lead",
        "novel_figures",
    )
    amounts += ("novel_inserted", "copied_story", "weight")  # type: ignore[assignment]
    by_weight = ("novelty", "in_phrase", "in_old_opening", "in_headline", "copied_story")
    return {
        **{name: body[name] / _WHOLE for name in amounts},
        **{f"{name}_share": body[name] / weight for name in by_weight},
        **{f"{name}_share": body[name] / words for name in ("boilerplate", "glyphs", "unknown", "figures")},
        "words": body["words"],
        "overlap": body["copied"] / words,
        "old_overlap": old_body["copied"] / old_words,
        "length_ratio": body["words"] / old_words,
        "lead_novelty_share": body["novel_in_lead"] / (body["in_lead"] + 1),
        "other_figures_share": body["other_figures"] / (body["figures"] + 0.5),
        "has_headline": headline["words"] > 0,
        "headline_novelty": headline["novelty"] / _WHOLE,
        "headline_novelty_share": headline["novelty"] / (headline["weight"] + 1),
        "headline_in_phrase": headline["in_phrase"] / (headline["weight"] + 1),
        "headline_in_body": headline["in_headline"] / (headline["weight"] + 1),
        "old_headline_lost": (old_headline["weight"] - old_headline["retold"]) / (old_headline["weight"] + 1),
        "old_lead_retold": old_body["retold_in_lead"] / (old_body["in_lead"] + 1),
        "old_retold": old_body["retold"] / (old_body["weight"] + 1),
        "old_figures_retold": (old_body["retold_figures"] + 0.5) / (old_body["figures"] + 0.5),
        "lost_names": (old_headline["lost_names"] + old_body["lost_names"]) / _WHOLE,
        "lost_prose": old_body["lost_prose"] / _WHOLE,
        "lost_repeated": old_body["lost_repeated"] / (old_body["weight"] + 1),
    }


def _imprints(pairs: Sequence[Pair]) -> Columns:
    """What the sites and the times of publication say, where they are given."""
    hours = [pair.hours_later for pair in pairs]
    sites = [(new.site == old.site) - 0.5 if new.site and old.site else 0 for new, old, _ in pairs]
    return {
        "same_site": np.array(sites, float),
        "has_times": np.array([each is not None for each in hours]),
        "hours_later": np.array([_USUAL_HOURS if each is None else max(0, each) for each in hours], float),
    }


def _sums(columns: Columns, bounds: Positions) -> Columns:
    """Add up each column over sentences, none of which is empty."""
    sums = np.add.reduceat(np.array([*columns.values()], np.int32), bounds[:-1], 1).astype(np.intp)
    return dict(zip(columns, sums, strict=True), words=steps(bounds))


def _totals(columns: Columns, bounds: Positions) -> Columns:
    """Add up each column over texts, which may be empty."""
    running = np.zeros((len(columns), bounds[-1] + 1), np.intp)
    np.add.accumulate([*columns.values()], 1, out=running[:, 1:])
    return dict(zip(columns, running[:, bounds[1:]] - running[:, bounds[:-1]], strict=True))
