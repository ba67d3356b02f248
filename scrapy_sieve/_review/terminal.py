"""Explanations, records and settings, in words for a terminal."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from .._escaping import inert
from .._stories.wording import shown_time
from ..config import Config
from ..config._declare import PREFIX
from ..verdict import Reason
from .rejections import TOPIC_SCORE, numbers_of, topic_scores

if TYPE_CHECKING:
    from .._duplicates.match import Match
    from .._duplicates.verify import Comparison
    from .explanation import Explanation

Decision = Mapping[str, Any]
"""A verdict, an entry of a store or a line of a rejects file, as plain data. They share their keys."""

_MOST_WORDS, _MOST_TOPICS = 12, 10
_LONGEST_LINE = 2000
_OUTCOMES = {
    Reason.NEW: "as new",
    Reason.SEEN: "as seen: this page was delivered with this text before",
    Reason.VERSION: "as a new version of its page",
    Reason.RESTORED: "because it was restored",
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


def explanation_lines(explanation: "Explanation", config: Config) -> Iterator[str]:
    from .._duplicates.match import SCORE_NAMES

    verdict, earlier, match, _ = explanation
    decision = verdict.to_dict()
    yield f"Verdict: {_outcome(decision)}"
    if earlier and not earlier.keep and config.duplicates_enabled:
        yield f"The earlier text is not remembered, since it is {_outcome(earlier.to_dict())}."
    if config.mark_only and not verdict.keep:
        yield "With SIEVE_MARK_ONLY it is marked and delivered instead."
    screening = [*_listed("cut by cleaning", verdict.cut), *_scores(decision, without=SCORE_NAMES)]
    yield from _section("Before the duplicate check", screening)
    if match and match.comparison:
        other = inert(match.url) or "an article with no URL"
        yield from _section(f"Compared with {other}", _shared(match.comparison))
        yield from _section("Stage 1: reposts and excerpts", _stage1(match, match.comparison, config))
        yield from _section("Stage 2: summaries", _stage2(match, match.comparison, config))
        yield from _section(
            "What it adds", list(_added(match.comparison, is_kept=verdict.keep)) or ["nothing"]
        )
    elif verdict.reason is Reason.NEW and not earlier:
        yield "No stored article resembles it."
    yield from _section("What would change the verdict", _remedies(explanation))


def record_lines(url: str, place: str, decisions: Iterable[Decision]) -> Iterator[str]:
    """Yield what was decided about one page, and when. `place` is where that is recorded."""
    yield f"{inert(url, _LONGEST_LINE)} in {place}"
    restored = None
    for decision in decisions:
        when = shown_time(decision.get("time")) or "At an unknown time"
        if decision["reason"] == Reason.RESTORED and not decision.get("story"):
            # The command records a restore before it stores the article, and again after.
            yield from ("", f"{when}  restored: later crawls keep this page") if when != restored else ()
            restored = when
        else:
            yield from ("", f"{when}  {_outcome(decision)}")
            yield from (f"  {line}" for line in _details(decision, url))


def setting_name(name: str) -> str:
    """Return the setting for a field of the config, or for `relevance:NAME`, a topic's threshold."""
    if not name.startswith(TOPIC_SCORE):
        return PREFIX + name.upper()
    topic = name.removeprefix(TOPIC_SCORE)
    return (
        f'{PREFIX}TOPICS[{_as_python(topic)}]["threshold"]' if topic else setting_name("relevance_threshold")
    )


def custom_settings(values: Mapping[str, object]) -> str:
    """Return a block to paste into a spider."""
    lines = ["custom_settings = {"]
    for name, value in values.items():
        if isinstance(value, Mapping):
            entries = (f"        {_as_python(key)}: {_as_python(each)}," for key, each in value.items())
            lines += [f'    "{setting_name(name)}": {{', *entries, "    },"]
        else:
            default = getattr(Config, name)
            remark = "" if default in (value, None) else f"  # the default is {default}"
            lines.append(f'    "{setting_name(name)}": {_as_python(value)},{remark}')
    return "\n".join([*lines, "}"])


def _as_python(value: object) -> str:
    if not isinstance(value, str | tuple | dict):
        return repr(value)
    written = json.dumps(value, ensure_ascii=False)
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in written)


def _section(heading: str, lines: Iterable[str]) -> list[str]:
    body = [f"  {line}" for line in lines]
    return ["", heading, *body] if body else []


def _outcome(decision: Decision) -> str:
    how = _OUTCOMES.get(decision["reason"]) or inert(decision["reason"])
    stage = decision.get("stage")
    if decision["reason"] == Reason.SEEN and (other := decision.get("matched_url")):
        how = f"as seen: it was taken for the same page as {inert(other, _LONGEST_LINE)}"
    elif follows := decision.get("follows"):
        how += f", a follow-up of {inert(follows, _LONGEST_LINE)}"
    elif stage and (source := decision.get("matched_url")):
        how += f" of {inert(source, _LONGEST_LINE)}"
    if decision["keep"] and stage:
        return f"kept and marked {how} (for a protected domain, an earlier date or a topic that lacked it)"
    return f"{'kept' if decision['keep'] else 'dropped'} {how}" + (f" ({inert(str(stage))})" if stage else "")


def _details(decision: Decision, url: str) -> Iterator[str]:
    met = shown_time(decision.get("met"))
    for label, value in (
        ("address", decision.get("url") != url and decision.get("url")),
        ("headline", decision.get("title")),
        ("published", shown_time(decision.get("published"))),
        ("credits", decision.get("source")),
        ("author", decision.get("author")),
        ("spider", decision.get("spider")),
        ("last crawled", met != shown_time(decision.get("time")) and met),
    ):
        if value:
            yield _row(label, inert(str(value), _LONGEST_LINE))
    yield from _scores(decision)
    yield from _sentences("adds", decision.get("added") or ())


def _scores(decision: Decision, without: Sequence[str] = ()) -> Iterator[str]:
    scores = numbers_of(decision["scores"])
    topics = topic_scores(scores)
    for name, score in scores.items():
        if not (name in without or name.endswith("_limit") or (topics and name.startswith("relevance"))):
            limit = scores.get(f"{name}_limit")
            label = inert(name.replace("_", " "))
            yield _row(label, f"{score:g}" + ("" if limit is None else f", limit {limit:g}"))
    ranked = sorted(topics.items(), key=lambda entry: (entry[1][1] or 0) - entry[1][0])
    for name, (score, limit) in ranked[:_MOST_TOPICS]:
        ruling = "" if limit is None else f", limit {limit:g}: {'taken' if score >= limit else 'not taken'}"
        yield _row(f"topic {inert(name) or '(unnamed)'}", f"{score:g}{ruling}")
    if len(ranked) > _MOST_TOPICS:
        yield _row("", f"and {len(ranked) - _MOST_TOPICS} more topics")
    if why := decision.get("unjudged"):
        yield _row("not judged", inert(str(why)))
    words = numbers_of(decision.get("words") or {})
    yield from _listed("deciding words", [f"{word} {move:+g}" for word, move in words.items()])


def _shared(pair: "Comparison") -> Iterator[str]:
    if pair.pair.old.title:
        yield _row("headlined", inert(pair.pair.old.title, 70))
    yield _row("which begins", inert(pair.pair.old.text, 70))
    yield _row("length", f"{pair.length_ratio:.0%} of the earlier text's")
    yield _row("copied wording", f"{pair.overlap:.0%}")
    yield _row("shared words", f"{pair.coverage:.0%} by weight, in any order")


def _stage1(match: "Match", pair: "Comparison", config: Config) -> Iterator[str]:
    yield _measure("simhash distance", match.stage1_distance, "stage1_distance", config)
    yield _measure("repost score", pair.repost, "repost_strictness", config)
    if not config.duplicates_enabled:
        yield "Not run: SIEVE_DUPLICATES_ENABLED is False."
    elif objection := "most of its wording is its own" if pair.is_reworded else pair.objection:
        yield f"Not a repost at any threshold: {inert(objection)}."
    elif not match.for_stage1:
        yield "The pair does not reach this stage: the texts share too little, or many figures are new."


def _stage2(match: "Match", pair: "Comparison", config: Config) -> Iterator[str]:
    yield _measure("simhash distance", match.stage2_distance, "stage2_distance", config)
    yield _measure("summary score", pair.summary, "summary_strictness", config)
    if not (config.duplicates_enabled and config.summaries_enabled):
        yield f"Not run: SIEVE_{'SUMMARIES' if config.duplicates_enabled else 'DUPLICATES'}_ENABLED is False."
    elif objection := pair.objection:
        yield f"Not a summary at any threshold: {inert(objection)}."
    elif not match.for_stage2:
        yield "The pair does not reach this stage: the text is too long, or shares too few keywords."


def _measure(label: str, value: float, setting: str, config: Config) -> str:
    limit = getattr(config, setting)
    if setting.endswith("distance"):
        relation = "within" if value <= limit else "beyond"
    else:
        relation = "reaches" if 0 < value >= limit else "under"
    return _row(label, f"{value:<7g}{relation} {setting_name(setting)} = {limit:g}")


def _added(comparison: "Comparison", *, is_kept: bool) -> Iterator[str]:
    from .differences import shown_differences

    sentences, changes, words, _ = shown_differences(comparison)
    yield from _sentences("sentence", comparison.added if is_kept and comparison.is_follow_up else sentences)
    yield from _listed("changes", [f"{old or '(nothing)'} → {new or '(nothing)'}" for old, new in changes])
    yield from _listed("new words", words)


def _remedies(explanation: "Explanation") -> Iterator[str]:
    for changes, verdict in explanation.remedies:
        yield " and ".join(f"{setting_name(name)} = {_as_python(value)}" for name, value in changes.items())
        yield f"    {_outcome(verdict.to_dict())}"
    if not explanation.remedies:
        yield "No threshold does."
        if not explanation.verdict.keep and explanation.verdict.matched_text:
            yield "To keep such copies, list their site in SIEVE_PROTECTED_DOMAINS."


def _sentences(label: str, sentences: Sequence[str]) -> Iterator[str]:
    return (_row(label, inert(str(sentence), _LONGEST_LINE)) for sentence in sentences)


def _listed(label: str, texts: Iterable[str]) -> Iterator[str]:
    if distinct := list(dict.fromkeys(texts)):
        more = f" and {len(distinct) - _MOST_WORDS} more" if len(distinct) > _MOST_WORDS else ""
        yield _row(label, ", ".join(inert(text, 60) for text in distinct[:_MOST_WORDS]) + more)


def _row(label: str, value: str) -> str:
    return f"{label:<17} {value}"
