"""A reader's marks, and the thresholds that fit them best."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..config import Config
from ..duplicates.finding import Scores
from ..errors import InputError
from ..verdict import Reason
from .cases import Case, Judged, Match
from .drops import numbers_of
from .sweep import STAGE1, STAGE2, Knob, knobs

LOST_ARTICLE = 2  # what a wrong drop costs, counted in copies let through
_DEFAULTS = Config()


class Mark(NamedTuple):
    case: Case
    """Only the side that the reader judged: the pair, or the relevance."""
    should_drop: bool


class Errors(NamedTuple):
    wrongly_dropped: int
    wrongly_kept: int

    @property
    def cost(self) -> int:
        return LOST_ARTICLE * self.wrongly_dropped + self.wrongly_kept


def read_marks(
    lines: Iterable[tuple[Mapping[str, Any], str]], sample: Sequence[Judged]
) -> tuple[list[Mark], int]:
    """From saved lines and their places: the marks that bear on a threshold, and the number that do not.

    A mark carries its pair's scores, so it counts even if the sample lacks that pair.
    """
    cases = {(each.verdict.url, match.url): each.case for each in sample for match in each.case.matches}
    latest: dict[str, Mark | None] = {}
    for line, place in lines:
        mark = str(line.get("mark")).strip().lower()
        has_verdict = isinstance(line.get("keep"), bool) and isinstance(line.get("scores"), dict)
        if mark not in ("right", "wrong") or not has_verdict:
            raise InputError(
                f'{place} is not a mark: it needs "mark" ("right" or "wrong"), "keep" and "scores", '
                "as the report's Save marks button writes them"
            )
        case = _case(line, cases.get((str(line.get("url")), str(line.get("matched_url")))))
        latest[str(line.get("id", place))] = Mark(case, (mark == "right") != line["keep"]) if case else None
    marks = [mark for mark in latest.values() if mark]
    return marks, len(latest) - len(marks)


def _case(line: Mapping[str, Any], in_sample: Case | None) -> Case | None:
    scores = numbers_of(line["scores"])
    if line.get("reason") == Reason.OFF_TOPIC.value and "relevance" in scores:
        return Case(relevance=scores["relevance"])
    if in_sample:  # which knows the other stage's score too
        return Case(in_sample.matches)
    if "repost" in scores or "summary" in scores:
        first, second = (int(scores.get(knob.name, 0)) for knob in (STAGE1, STAGE2))
        measured = Scores(first, second, scores.get("repost", 0), scores.get("summary", 0))
        return Case((Match(None, "", measured, Reason.REPOST),))
    return None


def errors(marks: Sequence[Mark], config: Config) -> Errors:
    wrong = [should_drop for case, should_drop in marks if case.is_dropped(config) != should_drop]
    return Errors(wrong.count(False), wrong.count(True))


def choose(marks: Sequence[Mark], config: Config) -> Config:
    """The thresholds with the least cost. Where the marks cannot tell values apart, the default's side wins.

    A threshold moves only if that fits the marks better.
    """
    used = knobs(config)
    defaults = config
    for knob in used:
        defaults = knob.turned(defaults, knob.of(_DEFAULTS))
    # A pair beyond both a distance and a strictness is won by neither alone, so one start has the gates open.
    opened = defaults
    for knob in {STAGE1, STAGE2} & set(used):
        opened = knob.turned(opened, knob.tried[-1])
    fits = [_descend(marks, start, used) for start in (defaults, config, opened)]
    best = min(fits, key=lambda fit: errors(marks, fit).cost)

    # Marks that contradict each other are noisy: costs within a standard error of the least count as equal.
    least = errors(marks, best).cost
    for knob in reversed(used):
        costs = _costs(marks, best, knob)
        best = knob.turned(best, next(v for v in costs if costs[v] <= least + math.sqrt(least)))
    # The user's own value stays if it fits as well and loses no more news.
    for knob in reversed(used):
        unmoved = knob.turned(best, knob.of(config))
        own, found = errors(marks, unmoved), errors(marks, best)
        if own.cost <= found.cost and own.wrongly_dropped <= found.wrongly_dropped:
            best = unmoved
    return best if errors(marks, best).cost < errors(marks, config).cost else config


def _descend(marks: Sequence[Mark], config: Config, used: Sequence[Knob]) -> Config:
    cost, before = errors(marks, config).cost, math.inf
    while cost < before:
        before = cost
        for knob in used:
            value, least = min(_costs(marks, config, knob).items(), key=lambda entry: entry[1])
            if least < cost:
                config, cost = knob.turned(config, value), least
    return config


def _costs(marks: Sequence[Mark], config: Config, knob: Knob) -> dict[float, int]:
    """The cost of each value, nearest to the default first."""
    default = knob.of(_DEFAULTS)
    values = sorted({*knob.tried, default, knob.of(config)}, key=lambda value: (abs(value - default), value))
    return {value: errors(marks, knob.turned(config, value)).cost for value in values}
