"""What is stored of each decision, the keys that find it again, and how it is written as bytes."""

import hashlib
import threading
from collections.abc import Sequence
from datetime import datetime, timezone
from typing import Any

import msgspec
import zstandard
from msgspec.structs import replace

from .._addresses import page_address, page_family, site_of
from ..verdict import Reason
from .base import Value

STORY_KEY, RESTORE_KEY, ALWAYS_FETCH_KEY = "story ", "restore ", "fetch "
COPIES = (Reason.REPOST, Reason.EXCERPT, Reason.SUMMARY)
UNNAMED_TOPIC = "#"
"""The start of an unnamed topic's id. Alone, it stands for any such topic."""
_codecs = threading.local()  # zstandard's objects are slow to make and unsafe to share


class Entry(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """The stored record of one decision on one page. The order of the fields is the stored format.

    The article's text is stored beside it if it was kept.
    """

    time: int = 0
    """When it was decided, in Unix seconds."""
    met: int = 0
    """When a run last met the page. Its age counts from here."""
    reason: Reason = Reason.NEW
    keep: bool = False
    url: str | None = None
    page: str = ""
    """The key of the page that the URL surely names."""
    families: tuple[str, ...] = ()
    """The keys of the addresses that may name the same page: by its URL, and by its canonical link."""
    digest: str = ""
    """A hash of the text. It is empty in entries of format 1, whose texts were cleaned otherwise."""
    story: str | None = None
    indexed: bool = False
    last_run: str | None = None
    """The run that last delivered it."""
    run: str | None = None
    """The run whose death would remove it, until that run has made its deliveries durable."""
    title: str | None = None
    published: str | None = None
    source: str | None = None
    author: str | None = None
    stage: str | None = None
    scores: dict[str, int | float] = {}
    words: dict[str, int | float] = {}
    topics: dict[str, int | float] = {}
    delivered_for: tuple[str, ...] = ()
    """The ids of the topics for which it was delivered."""
    topic_rules: str = ""
    """A hash of the topic settings under which it was last judged."""
    matched_url: str | None = None
    matched_id: int | None = None
    """The id of the entry that it copies, follows or repeats."""
    rules: str = ""
    """For a drop, a hash of the settings and the verifier. It stands for as long as they are the same."""
    last_url: str | None = None
    """The URL under which it was last delivered, if that is not `url`."""
    aliases: tuple[str, ...] = ()
    """Further keys, such as those of the page's other addresses."""
    follows: str | None = None
    followed_story: str | None = None
    added: tuple[str, ...] = ()
    latest_time: int = 0
    """The latest `time` of any entry before it, if an import has put that after its own."""

    @property
    def is_article(self) -> bool:
        """Whether it records a kept article. The entry that records a restore has no story."""
        return self.keep and self.story is not None

    @property
    def site(self) -> str:
        return site_of(self.url)

    @property
    def role(self) -> str:
        """Its part in its story."""
        if self.reason in COPIES or self.reason is Reason.VERSION:
            return self.reason.value
        if self.followed_story:
            return "follow_up"
        return Reason.REPOST.value if self.matched_url else "article"

    def lookup_keys(self) -> list[str]:
        """Return the keys under which the store lists it."""
        keys = [*text_keys(self.families, self.digest), *self.aliases]
        if self.page:
            keys.append(self.page)
            if self.keep:
                keys += [family_key(family) for family in self.families if family != self.page]
        if self.story:
            keys.append(STORY_KEY + self.story)
        if self.followed_story and self.followed_story != self.story:
            keys.append(STORY_KEY + self.followed_story)
        return keys

    def to_dict(self) -> dict[str, Any]:
        """Return the documented fields as plain data."""
        return {
            "url": self.url,
            "role": self.role if self.story else None,
            "site": self.site,
            "title": self.title,
            "published": self.published,
            "source": self.source,
            "author": self.author,
            "keep": self.keep,
            "reason": self.reason.value,
            "stage": self.stage,
            "story": self.story,
            "matched_url": self.matched_url,
            "follows": self.follows,
            "added": list(self.added),
            "topics": dict(self.topics),
            "scores": dict(self.scores),
            "words": dict(self.words),
            "time": datetime.fromtimestamp(self.time, timezone.utc).isoformat(),
            "met": datetime.fromtimestamp(self.met, timezone.utc).isoformat(),
        }


_encoder, _decoder = msgspec.msgpack.Encoder(enc_hook=float), msgspec.msgpack.Decoder(Entry)


def key_of(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16]


def story_id(page: str, digest: str, title: str | None) -> str:
    """Return the id of the story that an article starts, which is the same in every run."""
    return key_of(f"{page}{digest}{title or ''}")


def page_keys(url: str | None) -> tuple[str, str]:
    """Return the keys of a URL's page and of its family of addresses. Both are empty without a URL."""
    if not url:
        return "", ""
    address, family = page_address(url), page_family(url)
    page = key_of(address)
    return page, page if family == address else key_of(family)


def text_keys(families: Sequence[str], digest: str) -> list[str]:
    """Return the keys that find a text at a page, under any of its addresses."""
    return [family + digest for family in families] if digest else []


def family_key(family: str) -> str:
    """Return the key of the articles kept in a family, other than at its plain address."""
    return f"{family}*"


def storable(text: str) -> str:
    """Escape lone surrogates, for which UTF-8 has no place."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def pack_entry(entry: Entry, id_: int, first_new_id: int) -> bytes:
    """Encode an entry. A provisional `matched_id` is stored as a negative distance, which a commit keeps."""
    if entry.matched_id is not None and entry.matched_id >= first_new_id:
        entry = replace(entry, matched_id=entry.matched_id - id_)
    return _encoder.encode(entry)


def unpack_entry(value: Value, id_: int) -> Entry:
    entry = _decoder.decode(value)
    if entry.matched_id is not None and entry.matched_id < 0:
        return replace(entry, matched_id=id_ + entry.matched_id)
    return entry


def pack_text(text: str) -> bytes:
    """Compress a text as GB18030, which holds all of Unicode and makes Chinese a fifth smaller than UTF-8."""
    if not hasattr(_codecs, "compressor"):
        _codecs.compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)
    # For ASCII the bytes are the same, and come far sooner.
    packed: bytes = _codecs.compressor.compress(
        text.encode("ascii" if text.isascii() else "gb18030", "ignore")
    )
    return packed


def unpack_text(value: Value) -> str:
    if not hasattr(_codecs, "decompressor"):
        _codecs.decompressor = zstandard.ZstdDecompressor()
    encoded: bytes = _codecs.decompressor.decompress(value)
    return encoded.decode("ascii" if encoded.isascii() else "gb18030")
