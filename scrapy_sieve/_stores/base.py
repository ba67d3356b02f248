"""What a store must provide: tables of bytes, an inverted index, and atomic transactions over both."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Protocol, TypeVar

from .._text.arrays import Codes, Positions
from ..errors import StoreError

FORMAT = 2
MOST_HOLDERS = 32
"""A key that more articles hold tells none of them apart, so postings need not list them all."""
KEPT_HOLDERS = 2 * MOST_HOLDERS  # with room for some to be removed

Result = TypeVar("Result")
Value = bytes | memoryview


class Postings(Protocol):
    """Which articles hold which 32-bit keys."""

    def look_up(self, keys: Codes) -> tuple[Positions, Positions]:
        """For sorted, distinct keys: a position in `keys` and an article id for each holder."""

    def add(self, keys: Codes, ids: Positions) -> None: ...

    def remove(self, ids: Sequence[int]) -> None: ...

    def sweep(self) -> bool:
        """Free some of what removed articles left behind. False once there is no more."""

    def drop(self) -> None: ...


class Transaction(ABC):
    @abstractmethod
    def get(self, table: str, keys: Sequence[bytes]) -> list[Value | None]:
        """The values, which last until this transaction's next write."""

    @abstractmethod
    def put(self, table: str, items: Mapping[bytes, Value]) -> None: ...

    @abstractmethod
    def delete(self, table: str, keys: Iterable[bytes]) -> None: ...

    @abstractmethod
    def drop(self, table: str) -> None: ...

    @abstractmethod
    def postings(self, table: str, ids: range) -> Postings:
        """The index in that table. No article outside `ids` is in it."""


class Store(ABC):
    """`work` may be run more than once, so it must change nothing but the transaction."""

    name: str

    @abstractmethod
    def read(self, work: Callable[[Transaction], Result]) -> Result: ...

    @abstractmethod
    def write(self, work: Callable[[Transaction], Result]) -> Result: ...

    @abstractmethod
    def close(self) -> None: ...

    def problems(self) -> list[str]:
        """Damage below the level of the tables."""
        return []

    def compact(self) -> None:  # noqa: B027
        """Give free space back, if the store does not do so by itself."""

    def size(self) -> int | None:
        """Bytes on disk."""
        return None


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
