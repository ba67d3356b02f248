"""Packs rejections into one page.

Everything crawled travels as gzipped base64, which no browser can take for markup. The texts come in
chunks that the page unpacks only when it shows or searches them, so it opens quickly however many there are.
"""

import base64
import gzip
import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from string import Template
from typing import IO, Any

from tqdm import tqdm

from .._addresses import site_of
from .._duplicates.verify import Document, Pair, Verifier
from .._rejects import json_line
from .._stories.wording import shown_time
from .._text.analysis import Analyser
from .._text.folding import fold_all
from ..config import Config
from .differences import Mark, shown_differences
from .rejections import TOPIC_SCORE, Rejection, spread

LONGEST_TEXT = 100_000  # characters shown
_LONGEST_LINE = 300  # characters shown of a title or a credit
_MOST_CUTS = 50  # shown in one text
_CHUNK = 100_000  # characters
_DATA = Path(__file__).with_name("data")
_SCRIPTS = ("archive", "elements", "search", "marks", "charts", "cards", "stories", "report")


def write_report(
    rejections: Sequence[Rejection],
    stories: dict[str, Any],
    heading: dict[str, Any],
    file: IO[bytes],
    config: Config,
) -> None:
    """Write the page. `heading` has the names of the `files` read, and `restoreOptions` to find them."""
    # Copies of one story pack well side by side.
    ordered = sorted(rejections, key=lambda each: each.story or "")
    chunks = list(_chunks(ordered))
    rows: list[dict[str, Any]] = [
        _row(each) | {"chunk": number, "place": place}
        for number, chunk in enumerate(chunks)
        for place, each in enumerate(chunk)
    ]
    for turn, place in enumerate(spread(ordered)):
        rows[place]["turn"] = turn
    index = {
        **heading,
        "digest": _hash("".join(sorted(each.id for each in ordered))),
        "rows": rows,
        "simplified": _simplified(),
    }

    script = "\n".join((_DATA / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    style = (_DATA / "report.css").read_text("utf-8")
    page = Template((_DATA / "report.html").read_text("utf-8")).substitute(
        script=script, script_hash=_hash(script), style=style, style_hash=_hash(style), index=_packed(index)
    )
    file.write(page.encode())
    # The chunks of the first screen go first, so that it need not wait for the rest.
    verifier = Verifier(config, Analyser(config))
    closest = sorted(rows, key=lambda row: (row["margin"], row["turn"]))
    numbers = dict.fromkeys(row["chunk"] for row in closest)
    for number in tqdm(numbers, "Comparing the texts", delay=3, leave=False, disable=None):
        file.write(_block(f"chunk{number}", _texts(chunks[number], verifier)))
    file.write(_block("stories", stories))


def _chunks(rejections: Sequence[Rejection]) -> Iterator[list[Rejection]]:
    chunk: list[Rejection] = []
    size = 0
    for each in rejections:
        chunk.append(each)
        size += len(each.text) + len(each.matched_text or "")
        if size >= _CHUNK:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _row(rejection: Rejection) -> dict[str, Any]:
    """Return what the page needs to count, filter and sort."""
    own = {f"{TOPIC_SCORE}{topic}{end}" for topic in rejection.topics for end in ("", "_limit")}
    return {
        "id": rejection.id,
        "keep": rejection.keep,
        "reason": rejection.reason,
        "url": rejection.url,
        "site": site_of(rejection.url),
        "matchedUrl": rejection.matched_url,
        "spider": rejection.spider,
        "time": rejection.seconds,
        "story": rejection.story,
        "topics": rejection.topics,
        "scores": {n: x for n, x in rejection.scores.items() if n in own or not n.startswith(TOPIC_SCORE)},
        "margin": rejection.margin(),
    }


def _texts(chunk: Sequence[Rejection], verifier: Verifier) -> dict[str, Any]:
    texts: dict[str, int] = {}

    def number(text: str | None) -> int | None:
        if text and len(text) > LONGEST_TEXT:
            text = f"{text[:LONGEST_TEXT]}\n[{len(text) - LONGEST_TEXT:,} more characters are not shown]"
        return None if text is None else texts.setdefault(text, len(texts))

    comparisons = iter(verifier.compare([_pair(each) for each in chunk if each.matched_text]))
    bodies = [
        {
            "text": number(each.text),
            "title": _line(each.title),
            "published": shown_time(each.published),
            "credit": _line(each.source),
            "source": number(each.matched_text),
            "matchedTitle": _line(each.matched_title),
            "matchedPublished": shown_time(each.matched_published),
            "matchedCredit": _line(each.matched_source),
            "isWhole": max(len(each.text), len(each.matched_text or "")) <= LONGEST_TEXT,
            "time": shown_time(each.time),
            "words": each.words,
            "cuts": _cuts(each),
            "differences": shown_differences(next(comparisons))._asdict() if each.matched_text else None,
        }
        for each in chunk
    ]
    return {"texts": list(texts), "bodies": bodies}


def _cuts(rejection: Rejection) -> list[Mark]:
    """Return where the pieces that cleaning cut stand in the text: at its very start, or else last."""
    text, marks = rejection.text[:LONGEST_TEXT], []
    for cut in rejection.cut[:_MOST_CUTS]:
        start = text.find(cut)
        if start >= 0:
            start = start if start < min(100, len(text) / 4) else text.rfind(cut)
            marks.append((start, start + len(cut), "s"))
    return marks


def _pair(rejection: Rejection) -> Pair:
    """Return the texts as the verifier saw them. Cuts become spaces, so that no character moves."""
    text = rejection.text[:LONGEST_TEXT]
    for start, end, _ in _cuts(rejection):
        text = text[:start] + " " * (end - start) + text[end:]
    earlier = (rejection.matched_text or "")[:LONGEST_TEXT]
    return Pair(
        Document(text, _line(rejection.title) or ""), Document(earlier, _line(rejection.matched_title) or "")
    )


def _line(text: str | None) -> str | None:
    return f"{text[:_LONGEST_LINE]}…" if text and len(text) > _LONGEST_LINE else text


def _simplified() -> dict[str, str]:
    """Return the simplified form of each traditional character, so that a search finds both."""
    glyphs = [chr(code) for code in range(0x4E00, 0xA000)]
    return {
        glyph: simple
        for glyph, simple in zip(glyphs, fold_all(glyphs).texts(), strict=True)
        if glyph != simple
    }


def _block(name: str, data: dict[str, Any]) -> bytes:
    return f'<script type="text/plain" id="{name}">{_packed(data)}</script>\n'.encode()


def _packed(data: dict[str, Any]) -> str:
    return base64.b64encode(gzip.compress(json_line(data), 3, mtime=0)).decode()


def _hash(source: str) -> str:
    return base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
