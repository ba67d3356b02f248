"""A reader's marks, and the thresholds that fit them best."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

from .._addresses import page_address
from .._duplicates.match import Match
from ..article import Article
from ..config import Config
from ..config._relevance import UNNAMED
from ..sieve import Sieve
from ..verdict import Reason
from .history import without_history
from .rejections import nearest_topic, numbers_of, text_of
from .thresholds import DISTANCES, LOOSEST, Case, Limits, Threshold, Trial, changed, relevance_of, thresholds

LOST_ARTICLE = 2  # what a wrong drop costs, counted in copies let through
Line = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Mark:
    case: Case
    """Only the side that the reader judged: the pair, or the relevance to one topic."""
    should_drop: bool
    is_fresh: bool
    """Whether today's sieve gave the scores. If not, they are those that were saved with the mark."""


class Mistakes(NamedTuple):
    wrongly_dropped: int
    wrongly_kept: int

    @property
    def cost(self) -> int:
        return LOST_ARTICLE * self.wrongly_dropped + self.wrongly_kept


def scored_marks(
    lines: Iterable[Line], config: Config, sample: Sequence[Trial], find: Callable[[str], Article | None]
) -> Iterator[Mark]:
    """Yield the marks that bear on a threshold. `find` gives the article at a URL, if it is still at hand.

    Saved scores are those of another day's sieve and settings, so they are the last resort.
    """
    cases = {page_address(each.verdict.url): each.case for each in sample if each.verdict.url}
    ungated = changed(without_history(config), {each.name: getattr(LOOSEST, each.name) for each in DISTANCES})
    with ExitStack() as stack:
        sieve = cache(lambda: stack.enter_context(Sieve(ungated)))
        for line in lines:
            scores, url = numbers_of(line["scores"]), text_of(line.get("url"))
            in_sample = cases.get(page_address(url or ""), Case())
            fresh = saved = None
            if line.get("reason") == Reason.OFF_TOPIC.value:
                topic = nearest_topic(scores) or UNNAMED
                fresh = _on_topic(topic, in_sample.relevance)
                saved = _on_topic(topic, relevance_of({"relevance_limit": 0, **scores}, config))
            elif "repost" in scores or "summary" in scores:
                fresh = _sampled_pair(line, in_sample) or _compared_pair(line, find, sieve)
                first, second = (int(scores.get(each.name, 0)) for each in DISTANCES)
                saved = Case((Match(first, second, scores.get("repost", 0), scores.get("summary", 0)),))
            if case := fresh or saved:
                yield Mark(case, (line["mark"] == "right") != line["keep"], fresh is not None)


def _on_topic(topic: str, relevance: Mapping[str, float] | None) -> Case | None:
    return Case(relevance={topic: relevance[topic]}) if relevance and topic in relevance else None


def _sampled_pair(line: Line, case: Case) -> Case | None:
    """Return the pair's scores in the sample, if it is there. Only those allow for the sites' boilerplate."""
    earlier = page_address(text_of(line.get("matched_url")) or "")
    has_pair = any(match.url and page_address(match.url) == earlier for match in case.matches)
    return Case(case.matches) if has_pair else None


def _compared_pair(
    line: Line, find: Callable[[str], Article | None], sieve: Callable[[], Sieve]
) -> Case | None:
    def side(prefix: str) -> Article | None:
        text, url, title, date = (
            text_of(line.get(prefix + n)) for n in ("text", "url", "title", "published")
        )
        return Article(text, url, title, date=date) if text else find(url) if url else None

    if not ((article := side("")) and (earlier := side("matched_"))):
        return None
    if (match := sieve().compare(article, earlier)) is None:
        return Case()
    # No threshold drops a pair that the index would not hand to that stage.
    repost, summary = match.repost * match.for_stage1, match.summary * match.for_stage2
    return Case((replace(match, repost=repost, summary=summary, comparison=None),))


def mistakes(marks: Sequence[Mark], limits: Limits) -> Mistakes:
    wrong = [mark.should_drop for mark in marks if mark.case.is_dropped(limits) != mark.should_drop]
    return Mistakes(wrong.count(False), wrong.count(True))


def choose(marks: Sequence[Mark], config: Config) -> Limits:
    """Return the thresholds with the least cost, as near to the defaults as the marks allow.

    A threshold moves only if that fits the marks better.
    """
    limits = Limits.of(config)
    used = [each for each in thresholds(config) if any(mark.case.bears_on(each) for mark in marks)]
    # A mark is on a pair or on one topic, so the duplicate check and each topic are fitted apart.
    for topic in dict.fromkeys(each.topic for each in used):
        group = [each for each in used if each.topic == topic]
        limits = _fitted([mark for mark in marks if mark.case.bears_on(group[0])], limits, group)
    return limits


def _fitted(marks: Sequence[Mark], now: Limits, used: Sequence[Threshold]) -> Limits:
    defaults = opened = now
    for each in used:
        defaults = defaults.moved(each, each.default)
        # A pair beyond both a distance and a strictness is won by neither alone, so one start has open gates.
        opened = opened.moved(each, each.tried[-1] if each in DISTANCES else each.default)
    fits = [_descend(marks, start, used) for start in (defaults, now, opened)]
    best = min(fits, key=lambda fit: mistakes(marks, fit).cost)

    # Marks that contradict each other are noisy: costs within a standard error of the least count as equal.
    least = mistakes(marks, best).cost
    for each in reversed(used):
        costs = _costs(marks, best, each)
        best = best.moved(each, next(value for value in costs if costs[value] <= least + math.sqrt(least)))
    # The user's own value stays if it fits as well and loses no more news.
    for each in reversed(used):
        unmoved = best.moved(each, now[each])
        own, found = mistakes(marks, unmoved), mistakes(marks, best)
        if own.cost <= found.cost and own.wrongly_dropped <= found.wrongly_dropped:
            best = unmoved
    return best if mistakes(marks, best).cost < mistakes(marks, now).cost else now


def _descend(marks: Sequence[Mark], limits: Limits, used: Sequence[Threshold]) -> Limits:
    cost, before = mistakes(marks, limits).cost, math.inf
    while cost < before:
        before = cost
        for each in used:
            value, least = min(_costs(marks, limits, each).items(), key=lambda entry: entry[1])
            if least < cost:
                limits, cost = limits.moved(each, value), least
    return limits


def _costs(marks: Sequence[Mark], limits: Limits, threshold: Threshold) -> dict[float, int]:
    """Return the cost of each value, nearest to the default first."""
    values = {*threshold.tried, threshold.default, limits[threshold]}
    nearest = sorted(values, key=lambda value: (abs(value - threshold.default), value))
    return {value: mistakes(marks, limits.moved(threshold, value)).cost for value in nearest}
