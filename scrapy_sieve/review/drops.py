"""The lines of rejects files, and the orders in which they are worth reading."""

import gzip
import hashlib
import json
import logging
import math
import sys
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from ..addresses import host_of
from ..cleaning.view import View
from ..errors import InputError

logger = logging.getLogger("scrapy_sieve")

OPENING = b'{"keep"'  # of every line that the sieve writes
UNIT_SCORES = ("repost", "summary", "relevance")
_SCORE_OF_REASON = {
    "excerpt": "repost",
    "off_topic": "relevance",
    "too_short": "length",
    "few_keywords": "keywords",
}
_SHAPE: dict[str, Any] = {
    "keep": bool,
    "reason": str,
    "scores": dict,
    "item": dict,
    "text_field": str,
    "words": dict | None,
    "cut": list | None,
    **dict.fromkeys(("url", "title", "story", "matched_url", "matched_text"), str | None),
}


@dataclass(frozen=True, slots=True)
class Drop:
    """A dropped article or, among the pairs that `tune` writes, one that another threshold would drop."""

    id: str
    """The same for this article and source in every report, so that marks carry over."""
    keep: bool
    reason: str
    url: str | None
    title: str | None
    text: str
    story: str | None
    matched_url: str | None
    matched_text: str | None
    scores: dict[str, float]
    words: dict[str, float]
    cut: list[str]

    @classmethod
    def of(cls, line: Mapping[str, Any]) -> "Drop":
        url, matched_url = line.get("url"), line.get("matched_url")
        text = _visible(line["item"].get(line["text_field"]))
        identity = f"{url}\0{matched_url}\0{line['reason']}\0{text}".encode("utf-16-le", "surrogatepass")
        return cls(
            hashlib.sha256(identity).hexdigest()[:16],
            line["keep"],
            line["reason"],
            url,
            line.get("title"),
            text,
            line.get("story") or matched_url,
            matched_url,
            line.get("matched_text"),
            numbers_of(line["scores"]),
            numbers_of(line.get("words") or {}),
            [str(piece) for piece in line.get("cut") or ()],
        )

    def margin(self) -> float:
        """How far the deciding score is from its limit, from 0 for the closest call to 1."""
        wanted, margins = _SCORE_OF_REASON.get(self.reason, self.reason), []
        for name, score in self.scores.items():
            limit = self.scores.get(f"{name}_limit")
            # Of a text's several sensitive scores, only those over their limits decided.
            if limit is not None and (name == wanted or (name.startswith(wanted) and score > limit)):
                margins.append(abs(score - limit) / (1 if name in UNIT_SCORES else max(score, limit) or 1))
        return round(max(margins, default=1), 4)

    def band(self) -> tuple[str, int, bool]:
        """Drops in one band teach the same about the thresholds."""
        name = _SCORE_OF_REASON.get(self.reason, self.reason)
        return name, min(9, int(10 * self.scores.get(name, 1))) if name in UNIT_SCORES else 0, self.keep


def spread(drops: Sequence[Drop]) -> list[int]:
    """The positions of the drops, taking one from each band of scores in turn.

    The closest calls alone say which way a threshold should move, but not how far.
    """
    taken: Counter[tuple[str, int, bool]] = Counter()
    turns = {}
    for place in sorted(range(len(drops)), key=lambda place: drops[place].id):
        turns[place] = taken[band := drops[place].band()]
        taken[band] += 1
    return sorted(turns, key=turns.__getitem__)


def site_of(url: str | None) -> str:
    return host_of(url).removeprefix("www.")


def numbers_of(scores: Mapping[str, Any]) -> dict[str, float]:
    return {name: x for name, x in scores.items() if isinstance(x, int | float) and -math.inf < x < math.inf}


def is_reject(line: object) -> bool:
    return isinstance(line, dict) and all(isinstance(line.get(name), kind) for name, kind in _SHAPE.items())


def read_drops(paths: Iterable[str]) -> list[Drop]:
    """Each crawl of a site drops the same copies again; they count once."""
    drops = (Drop.of(line) for path in paths for line in read_rejects(path))
    return list({drop.id: drop for drop in drops}.values())


def read_rejects(path: str) -> Iterator[dict[str, Any]]:
    name = "stdin" if path == "-" else path
    for number, raw in enumerate(chain.from_iterable(map(bytes.splitlines, _lines(path))), 1):
        if not (raw := raw.removeprefix(b"\xef\xbb\xbf").strip()):
            continue
        try:
            line = json.loads(raw.decode())
        except (ValueError, RecursionError) as error:
            if isinstance(error, UnicodeDecodeError) and error.end < len(raw):
                raise InputError(f"{name} is not UTF-8 text; save it as UTF-8") from None
            if OPENING.startswith(raw[: len(OPENING)]) and (raw != b"{" or number > 1):
                logger.warning(
                    "line %d of %s is not whole JSON, as after a killed crawl; skipped", number, name
                )
                continue
            line = None
        if not is_reject(line):
            raise InputError(
                f"{name} is not a rejects file: line {number} does not hold a verdict and its item. "
                "A crawl writes one to .scrapy/sieve-rejects/, and `filter` does with --rejects FILE"
            )
        yield line


def _lines(path: str) -> Iterator[bytes]:
    try:
        if path == "-":
            yield from sys.stdin.buffer
        else:
            with gzip.open(path) if path.lower().endswith(".gz") else open(path, "rb") as file:
                yield from file
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def _visible(text: object) -> str:
    pieces = text if isinstance(text, list) else [] if text is None else [text]
    return View([str(piece) for piece in pieces]).text.strip()
