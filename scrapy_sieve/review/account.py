"""An explanation in words."""

from collections.abc import Iterable, Iterator

from ..config import Config
from ..crawled import inert
from ..duplicates.verify import Evidence, repost_objection, repost_score, summary_objection, summary_score
from ..verdict import Reason, Verdict
from .explanation import Explanation, Pair
from .terminal import as_python, setting_name

_MOST_WORDS, _MOST_SENTENCES = 12, 5
_OUTCOMES = {
    Reason.NEW: "as new",
    Reason.SEEN: "as seen: this URL was delivered with this text before",
    Reason.VERSION: "as a new version of its page",
    Reason.REPOST: "as a repost",
    Reason.EXCERPT: "as an excerpt",
    Reason.SUMMARY: "as a summary",
    Reason.FEW_KEYWORDS: "for having too few keywords",
    Reason.OFF_TOPIC: "as off topic",
    Reason.TOO_SHORT: "as too short",
    Reason.SENSITIVE: "for sensitive words",
    Reason.NOT_TEXT: "unchecked: it is not text",
    Reason.TOO_LONG: "unchecked: it is longer than SIEVE_MAX_LENGTH",
    Reason.STORE_FAILED: "unchecked: the store failed",
}
_PAIR_SCORES = ("repost", "summary", "overlap", "stage1_distance", "stage2_distance")


def account(explanation: Explanation, config: Config) -> Iterator[str]:
    verdict, earlier, pair, _ = explanation
    yield f"Verdict: {_outcome(verdict)}"
    if earlier and not earlier.story and config.duplicates_enabled:
        yield f"The earlier text is not remembered, since it is {_outcome(earlier)}."
    if config.mark_only and not verdict.keep:
        yield "With SIEVE_MARK_ONLY it is marked and delivered instead."
    yield from _section("Before the duplicate check", _screening(verdict))
    if pair:
        yield from _section(
            f"Compared with {inert(pair.url) or 'an article with no URL'}", _shared(pair.evidence)
        )
        yield from _section("Stage 1: reposts and excerpts", _stage1(pair, config))
        yield from _section("Stage 2: summaries", _stage2(pair, config))
        yield from _section("What it adds", list(_added(pair.evidence)) or ["nothing"])
    elif verdict.reason is Reason.NEW and not earlier:
        yield "No stored article resembles it."
    yield from _section("What would change the verdict", _remedies(explanation))


def _section(heading: str, lines: Iterable[str]) -> list[str]:
    body = [f"  {line}" for line in lines]
    return ["", heading, *body] if body else []


def _outcome(verdict: Verdict) -> str:
    how = _OUTCOMES.get(verdict.reason, verdict.reason.value)
    if verdict.matched_url:
        how += f" of {inert(verdict.matched_url)}"
    if verdict.keep and verdict.stage:
        return f"kept for its protected domain, and marked {how}"
    return f"{'kept' if verdict.keep else 'dropped'} {how}" + (f" ({verdict.stage})" if verdict.stage else "")


def _screening(verdict: Verdict) -> Iterator[str]:
    yield from _listed("cut by cleaning", verdict.cut)
    for name, score in verdict.scores.items():
        if name not in _PAIR_SCORES and not name.endswith("_limit"):
            limit = verdict.scores.get(f"{name}_limit")
            yield _row(name.replace("_", " "), f"{score:g}" + ("" if limit is None else f", limit {limit:g}"))
    yield from _listed("deciding words", [f"{word} {move:+g}" for word, move in verdict.words.items()])


def _shared(pair: Evidence) -> Iterator[str]:
    yield _row("which begins", inert(pair.old.document.text, 70))
    yield _row("length", f"{pair.length_ratio:.0%} of the earlier text's")
    yield _row("copied wording", f"{pair.overlap:.0%}")
    yield _row("shared words", f"{pair.coverage:.0%} by weight, in any order")


def _stage1(pair: Pair, config: Config) -> Iterator[str]:
    yield _measure("simhash distance", pair.stage1_distance, "stage1_distance", config)
    yield _measure("repost score", repost_score(pair.evidence), "repost_strictness", config)
    if not config.duplicates_enabled:
        yield "Not run: SIEVE_DUPLICATES_ENABLED is False."
    elif objection := repost_objection(pair.evidence):
        yield f"Not a repost at any threshold: {inert(objection)}."
    elif not pair.for_stage1:
        yield "The pair does not reach this stage: too few shared clauses, or many new figures."


def _stage2(pair: Pair, config: Config) -> Iterator[str]:
    yield _measure("simhash distance", pair.stage2_distance, "stage2_distance", config)
    yield _measure("summary score", summary_score(pair.evidence), "summary_strictness", config)
    if not (config.duplicates_enabled and config.summaries_enabled):
        yield f"Not run: SIEVE_{'SUMMARIES' if config.duplicates_enabled else 'DUPLICATES'}_ENABLED is False."
    elif objection := summary_objection(pair.evidence):
        yield f"Not a summary at any threshold: {inert(objection)}."
    elif not pair.for_stage2:
        yield "The pair does not reach this stage: too few shared keywords, or under SIEVE_MIN_KEYWORDS."


def _measure(label: str, value: float, setting: str, config: Config) -> str:
    limit = getattr(config, setting)
    if setting.endswith("distance"):
        relation = "within" if value <= limit else "beyond"
    else:
        relation = "reaches" if 0 < value >= limit else "under"
    return _row(label, f"{value:<7g}{relation} {setting_name(setting)} = {limit:g}")


def _added(pair: Evidence) -> Iterator[str]:
    changes = [f"{old or '(nothing)'} → {new or '(nothing)'}" for _, old, new in pair.changes]
    yield from _listed("changes", changes)
    yield from _listed("names", pair.new_names)
    yield from _listed("words", pair.new_words)
    sentences = pair.added
    for sentence in sentences[:_MOST_SENTENCES]:
        yield _row("sentence", inert(sentence))
    if len(sentences) > _MOST_SENTENCES:
        yield _row("", f"and {len(sentences) - _MOST_SENTENCES} more")


def _remedies(explanation: Explanation) -> Iterator[str]:
    for changes, verdict in explanation.remedies:
        yield " and ".join(f"{setting_name(name)} = {as_python(value)}" for name, value in changes.items())
        yield f"    {_outcome(verdict)}"
    if not explanation.remedies:
        yield "No threshold does."
        if not explanation.verdict.keep and explanation.verdict.matched_text:
            yield "To keep such copies, list their site in SIEVE_PROTECTED_DOMAINS."


def _listed(label: str, texts: Iterable[str]) -> Iterator[str]:
    if distinct := list(dict.fromkeys(texts)):
        more = f" and {len(distinct) - _MOST_WORDS} more" if len(distinct) > _MOST_WORDS else ""
        yield _row(label, ", ".join(inert(text, 60) for text in distinct[:_MOST_WORDS]) + more)


def _row(label: str, value: str) -> str:
    return f"{label:<17} {value}"
