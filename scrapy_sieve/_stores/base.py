"""What a store must provide: snapshots of tables and of an inverted index, and conditional commits."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from msgspec import Struct

from .._text.arrays import Codes, Positions
from ..errors import StoreError

FORMAT = 3
MOST_HOLDERS = 32
"""An index key that more articles hold tells none of them apart, so the index need not list them all."""
KEPT_HOLDERS = 2 * MOST_HOLDERS  # with room for some to be removed
CONFLICT_WEIGHT = 255
NEXT_ID, FIRST_ID = "next_id", "first_id"
"""Keys of a header table. Ids below the first have expired."""

Key = str | int
"""A name, or the id of an entry."""
Value = bytes | memoryview


class Change(Struct):
    """Writes that are made together, and only if their conditions hold. Each row starts with its table."""

    id: int = -1
    """The provisional id of the article that the change is about, if any."""
    after: set[int] = set()
    """The positions of earlier changes in the commit that must have been accepted."""
    expected: list[tuple[str, Key, bytes]] = []
    """Keys with the values that they must have had before the commit. An absent key has an empty value."""
    required: list[tuple[str, Key]] = []
    """Keys that must exist."""
    puts: list[tuple[str, Key, bytes | None]] = []
    """None deletes the key."""
    listed: list[tuple[str, str, int, int]] = []
    """Ids to append to the list under a key, each with the most ids that the list keeps, or 0 for all."""
    unlisted: list[tuple[str, str, int]] = []
    unindexed: list[tuple[str, int]] = []
    dropped_tables: list[str] = []


class Watch(NamedTuple):
    """Sorted index keys, each with the id of the change that watches it and a weight.

    A change is rejected if one article stored since the snapshot holds so many of its keys that their
    weights add up to CONFLICT_WEIGHT.
    """

    keys: Codes
    ids: Positions
    weights: Positions


class IndexUpdate(NamedTuple):
    """Extends an index over a range of ids. If the index does not end where they start, it is left alone."""

    table: str
    end_key: str
    """The key in the header under which the index's end is stored."""
    covers: range
    keys: Codes
    ids: Positions
    watch: Callable[[], Watch] | None = None
    """It is worked out only if the store needs it."""


class Commit(Struct):
    """Changes to one history, worked out from a snapshot.

    Ids from `first_new_id` on are provisional. The store moves them past any that it has given out since.
    If the first change is rejected, nothing is written.
    """

    header: str
    """The table that holds the history's counters."""
    version: int | None
    """Of the snapshot."""
    first_new_id: int
    changes: list[Change]
    new_ids: int = 0
    index: IndexUpdate | None = None


class Receipt(NamedTuple):
    shift: int
    """What was added to each provisional id."""
    rejected: set[int]
    """The positions of the changes whose conditions failed."""


class Postings(Protocol):
    """Which articles hold which 32-bit keys."""

    def look_up(self, keys: Codes) -> tuple[Positions, Positions]:
        """Return, for each holder of any of the sorted keys, the key's position and the holder's id."""


class Snapshot(ABC):
    """A view of the store that keeps no writer waiting. In Redis it may show later commits."""

    version: int | None = None
    """Tells the store whether anything was written since, if it can know."""

    @abstractmethod
    def get(self, table: str, keys: Sequence[Key]) -> list[Value | None]:
        """Return the values of the keys, which last as long as the snapshot."""

    @abstractmethod
    def items(self, table: str) -> dict[str, bytes]:
        """Return all of a small table whose keys are names, as it was at one moment."""

    @abstractmethod
    def postings(self, table: str, first_id: int) -> Postings:
        """Return the index in a table, in which the ids below `first_id` have expired."""


class Store(ABC):
    name: str
    is_dry_run = False

    @abstractmethod
    def snapshot(self) -> AbstractContextManager[Snapshot]:
        """Open a snapshot. Close it before committing."""

    @abstractmethod
    def commit(self, commit: Commit) -> Receipt:
        """Check the conditions of all the changes, and write those that pass, in one atomic step."""

    @abstractmethod
    def close(self) -> None: ...

    def sweep(self, table: str, first_id: int) -> bool:
        """Free some of what removed articles left in an index, and return whether more is left."""
        return False

    def problems(self) -> list[str]:
        """Describe any damage below the level of the tables."""
        return []

    def compact(self) -> None:  # noqa: B027
        """Give free space back, if the store does not do so by itself."""

    def size(self) -> int | None:
        """Return the bytes on disk."""
        return None


def key_bytes(key: Key) -> bytes:
    return key.encode() if isinstance(key, str) else key.to_bytes(4, "big")


def listed_ids(value: Value) -> list[int]:
    """Decode a list of ids, which has four bytes for each."""
    return memoryview(value).cast("I").tolist()


def id_list(ids: Sequence[int]) -> bytes:
    return b"".join([id_.to_bytes(4, "little") for id_ in ids])


def format_mark() -> bytes:
    return b"scrapy-sieve %d" % FORMAT


def check_format(mark: bytes | None, name: str) -> None:
    product, _, version = (mark or b"").partition(b" ")
    if product != b"scrapy-sieve" or not version.isdigit():
        raise StoreError(
            f"{name} holds other data than a scrapy-sieve store; set SIEVE_STORE to another place"
        )
    if int(version) > FORMAT:
        raise StoreError(
            f"{name} has format {int(version)}, and this release reads up to {FORMAT}; upgrade scrapy-sieve"
        )
