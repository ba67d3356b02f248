"""What is stored of each article, and how it is written as bytes."""

import hashlib
import threading
from collections.abc import Sequence
from typing import NamedTuple

import orjson
import zstandard

from .base import Value

_codecs = threading.local()  # zstandard's objects are slow to make and unsafe to share


class Drop(NamedTuple):
    """The verdict on a copy, kept so that a second run gives the same one."""

    source: int
    settings: str
    reason: str
    stage: str
    scores: dict[str, float]


class Entry(NamedTuple):
    """A URL and a text together. The text itself is stored if it is indexed, or is a variant."""

    digest: str
    url: str | None
    story: str
    time: int
    run: str | None = None
    is_echo: bool = False
    """A version with nothing new, such as a page whose counter moved. Indexed, they would crowd its keys."""
    variants: Sequence[int] = ()
    """The ids of the latest copies that were dropped although they had some text of their own."""
    drop: Drop | None = None

    @property
    def is_indexed(self) -> bool:
        return not (self.drop or self.is_echo)


def entry_digest(url: str | None, text: str) -> str:
    return hashlib.sha256(f"{url or ''}\0{text}".encode("utf-16-le", "surrogatepass")).hexdigest()[:32]


def pack_entry(entry: Entry) -> bytes:
    return orjson.dumps([*entry[:-1], entry.drop and [*entry.drop]])


def unpack_entry(value: Value) -> Entry:
    fields = orjson.loads(value)
    fields[-1] = fields[-1] and Drop(*fields[-1])
    return Entry(*fields)


def pack_text(text: str) -> bytes:
    """GB18030 holds all of Unicode, and compresses Chinese a fifth smaller than UTF-8 does."""
    if not hasattr(_codecs, "compressor"):
        _codecs.compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)
    packed: bytes = _codecs.compressor.compress(text.encode("gb18030", "ignore"))
    return packed


def unpack_text(value: Value) -> str:
    if not hasattr(_codecs, "decompressor"):
        _codecs.decompressor = zstandard.ZstdDecompressor()
    return str(_codecs.decompressor.decompress(value), "gb18030")
