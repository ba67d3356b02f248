"""Packs drops into one page.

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

from ..rejects import json_line
from ..text.folding import fold_all
from .drops import Drop, site_of, spread

LONGEST_TEXT = 100_000  # characters shown
_CHUNK = 100_000  # characters
_DATA = Path(__file__).with_name("data")
_SCRIPTS = ("archive.js", "elements.js", "differences.js", "marks.js", "charts.js", "cards.js", "report.js")


def write_page(drops: Sequence[Drop], names: Sequence[str], file: IO[bytes]) -> None:
    # Copies of one story pack well side by side.
    ordered = sorted(drops, key=lambda drop: drop.story or "")
    chunks = list(_chunks(ordered))
    rows = [
        _row(drop, number, place) for number, chunk in enumerate(chunks) for place, drop in enumerate(chunk)
    ]
    for turn, place in enumerate(spread(ordered)):
        rows[place]["turn"] = turn
    index = {"files": list(names), "rows": rows, "simplified": _simplified()}

    script = "\n".join((_DATA / name).read_text("utf-8") for name in _SCRIPTS)
    style = (_DATA / "report.css").read_text("utf-8")
    page = Template((_DATA / "report.html").read_text("utf-8")).substitute(
        script=script, script_hash=_hash(script), style=style, style_hash=_hash(style), index=_packed(index)
    )
    file.write(page.encode())
    # The chunks of the first screen go first, so that it need not wait for the rest.
    closest = sorted(rows, key=lambda row: (row["margin"], row["turn"]))
    for number in dict.fromkeys(row["chunk"] for row in closest):
        chunk = chunks[number]
        file.write(
            f'<script type="text/plain" id="chunk{number}">{_packed(_texts(chunk))}</script>\n'.encode()
        )


def _chunks(drops: Sequence[Drop]) -> Iterator[list[Drop]]:
    chunk: list[Drop] = []
    size = 0
    for drop in drops:
        chunk.append(drop)
        size += len(drop.text) + len(drop.matched_text or "")
        if size >= _CHUNK:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _row(drop: Drop, chunk: int, place: int) -> dict[str, Any]:
    return {
        "id": drop.id,
        "keep": drop.keep,
        "reason": drop.reason,
        "url": drop.url,
        "site": site_of(drop.url),
        "story": drop.story,
        "matchedUrl": drop.matched_url,
        "matchedSite": site_of(drop.matched_url),
        "scores": drop.scores,
        "margin": drop.margin(),
        "chunk": chunk,
        "place": place,
    }


def _texts(chunk: Sequence[Drop]) -> dict[str, Any]:
    texts: dict[str, int] = {}

    def number(text: str | None) -> int | None:
        if text and len(text) > LONGEST_TEXT:
            text = f"{text[:LONGEST_TEXT]}\n[{len(text) - LONGEST_TEXT:,} more characters are not shown]"
        return None if text is None else texts.setdefault(text, len(texts))

    bodies = [
        {
            "source": number(d.matched_text),
            "text": number(d.text),
            "title": d.title,
            "words": d.words,
            "cut": d.cut,
        }
        for d in chunk
    ]
    return {"texts": list(texts), "bodies": bodies}


def _simplified() -> dict[str, str]:
    """The page must not mark as a difference what the sieve takes for the same character."""
    glyphs = [chr(code) for code in range(0x4E00, 0xA000)]
    return {
        glyph: simple
        for glyph, simple in zip(glyphs, fold_all(glyphs).texts(), strict=True)
        if glyph != simple
    }


def _packed(data: dict[str, Any]) -> str:
    return base64.b64encode(gzip.compress(json_line(data), 3, mtime=0)).decode()


def _hash(source: str) -> str:
    return base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
