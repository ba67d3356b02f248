"""What is stored of each article, the keys that find it again, and how it is written as bytes."""

import hashlib
import threading
from collections.abc import Mapping, Sequence
from datetime import datetime, timezone
from typing import Any, NamedTuple

import orjson
import zstandard

from .._addresses import page_address, page_family, site_of
from .._dates import timestamp
from ..verdict import Reason
from .base import Value

STORY_KEY, RESTORE_KEY = "story ", "restore "
COPIES = (Reason.REPOST, Reason.EXCERPT, Reason.SUMMARY)
_DAY = len("2024-05-04")
_codecs = threading.local()  # zstandard's objects are slow to make and unsafe to share


class Entry(NamedTuple):
    """The record of one decision on one page. The order of the fields is the stored format.

    The article's text is stored beside it if it was kept, or is another entry's variant.
    """

    time: int = 0
    """When it was decided, in Unix seconds."""
    met: int = 0
    """When a run last met it. Its age counts from here."""
    reason: Reason = Reason.NEW
    keep: bool = False
    url: str | None = None
    page: str = ""
    """The key of the URL's page."""
    families: Sequence[str] = ()
    """The keys of the pages that it may be: by its URL, and by its canonical link."""
    digest: str = ""
    """Of the text."""
    story: str | None = None
    indexed: bool = False
    last_run: str | None = None
    """The run that last delivered it."""
    run: str | None = None
    """The run with which it may lapse."""
    title: str | None = None
    published: str | None = None
    source: str | None = None
    author: str | None = None
    linked: bool = False
    """Whether its story has other members. Most have none, and then need no key."""
    stage: str | None = None
    scores: Mapping[str, float] = {}
    words: Mapping[str, float] = {}
    topics: Mapping[str, float] = {}
    topic_rules: str = ""
    """A digest of the topics under which it was last delivered."""
    matched_url: str | None = None
    matched_id: int | None = None
    """Of the entry that it copies, follows or repeats."""
    rules: str = ""
    """A digest of the settings and the verifier. A drop stands for as long as they are the same."""
    last_url: str | None = None
    """The URL under which it was last delivered, if that is not `url`."""
    aliases: Sequence[str] = ()
    """Further keys, such as those of the page's other addresses."""
    variants: Sequence[int] = ()
    """The ids of the latest copies that were dropped although they had some text of their own."""
    follows: str | None = None
    followed_story: str | None = None
    added: Sequence[str] = ()

    @property
    def is_article(self) -> bool:
        """Whether it was kept. The entry that records a restore has no story."""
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

    @property
    def published_seconds(self) -> float | None:
        return timestamp(datetime.fromisoformat(self.published)) if self.published else None

    def precedes(self, other: "Entry") -> bool:
        """Whether it was surely published earlier. A day alone says nothing of the hour."""
        if not (self.published and other.published):
            return False
        if _DAY in (len(self.published), len(other.published)):
            return self.published[:_DAY] < other.published[:_DAY]
        return (self.published_seconds or 0) < (other.published_seconds or 0)

    def text_keys(self) -> list[str]:
        """The keys that this text has at this page, whatever its address."""
        return [family + self.digest for family in self.families] if self.digest else []

    def family_keys(self) -> list[str]:
        """The keys of the latest kept articles that may be this page."""
        return [f"{family}*" for family in self.families]

    def all_keys(self) -> list[str]:
        keys = [*self.text_keys(), *self.aliases]
        if self.page:
            keys += [self.page, *self.family_keys()] if self.keep else [self.page]
        if self.linked:
            keys.append(f"{STORY_KEY}{self.story}")
        if self.followed_story:
            keys.append(STORY_KEY + self.followed_story)
        return keys

    def to_dict(self) -> dict[str, Any]:
        """What a user may want of it, as plain data."""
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


def key_of(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16]


def page_keys(url: str | None) -> tuple[str, str]:
    """The keys of a URL's page and of its family. Both are empty without a URL."""
    if not url:
        return "", ""
    address, family = page_address(url), page_family(url)
    page = key_of(address)
    return page, page if family == address else key_of(family)


def storable(text: str) -> str:
    """JSON has no place for a lone surrogate."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def pack_entry(entry: Entry) -> bytes:
    fields = list(entry)
    # Every default is false, so false fields at the end can be left off. An id of 0 is no default.
    while not fields[-1] and type(fields[-1]) is not int:
        fields.pop()
    return orjson.dumps(fields, option=orjson.OPT_SERIALIZE_NUMPY)


def unpack_entry(value: Value) -> Entry:
    fields = orjson.loads(value)
    if isinstance(fields[0], str):
        return from_format_1(*fields)
    fields[2] = Reason(fields[2])
    return Entry(*fields)


def pack_text(text: str) -> bytes:
    """GB18030 holds all of Unicode, and compresses Chinese a fifth smaller than UTF-8 does."""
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


def format_1_digest(url: str | None, text: str) -> str:
    """Format 1 knew an article by this, and did not keep every text from which to make other keys."""
    return hashlib.sha256(f"{url or ''}\0{text}".encode("utf-16-le", "surrogatepass")).hexdigest()[:32]


def from_format_1(
    digest: str,
    url: str | None,
    story: str,
    time: int,
    run: str | None = None,
    unindexed: bool = False,
    variants: Sequence[int] = (),
    drop: Sequence[Any] | None = None,
) -> Entry:
    page, family = page_keys(url)
    is_first = story == digest[16:]
    entry = Entry(
        time,
        time,
        Reason.NEW,
        True,
        url,
        page,
        [family],
        story=story,
        indexed=not unindexed,
        run=run,
        linked=not is_first,
        aliases=[digest],
        variants=variants,
    )
    if not drop:
        return entry
    source, _, reason, stage, scores = drop
    return entry._replace(
        reason=Reason(reason), keep=False, indexed=False, stage=stage, scores=scores, matched_id=source
    )
