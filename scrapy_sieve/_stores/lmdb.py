"""The store in one LMDB folder, which any number of processes on a machine may share."""

import hashlib
import os
import shutil
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import lmdb

from ..errors import StoreError
from . import StoreBusyError
from .base import Commit, Key, Receipt, Snapshot, Store, Value, key_bytes
from .environment import DATA_FILE, Environment
from .transaction import Transaction, carry_out
from .trie import TriePostings

# LMDB breaks if one process opens a path twice.
_environments: dict[Path, Environment] = {}
_opening = threading.Lock()


class LmdbStore(Store):
    def __init__(self, location: str, *, temporary: bool = False, writing: bool = True) -> None:
        self.name = location
        self._path = Path(os.path.expanduser(location)).resolve()
        with _opening:
            if self._path not in _environments:
                _environments[self._path] = Environment(self._path, temporary=temporary)
            self._environment = _environments[self._path]
            self._environment.users += 1
        self._closed = False
        self._delete: Callable[[], object] = lambda: None
        try:
            with self._store_errors():
                self._environment.open(writing)
        except BaseException:
            self.close()
            raise

    @classmethod
    def temporary(cls) -> "LmdbStore":
        folder = tempfile.mkdtemp(prefix="scrapy-sieve-")
        store = cls(folder, temporary=True)
        store._delete = weakref.finalize(store, shutil.rmtree, folder, ignore_errors=True)
        return store

    @staticmethod
    def exists(location: str) -> bool:
        return Path(os.path.expanduser(location), DATA_FILE).exists()

    @contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        with self._store_errors(), self._environment.reading() as opened:
            yield _LmdbTransaction(opened, self._environment)

    def commit(self, commit: Commit) -> Receipt:
        def write(opened: lmdb.Transaction) -> Receipt:
            # LMDB numbers its writes. If this is the first since the snapshot, every condition holds.
            is_next = opened.id() - 1 == commit.version
            return carry_out(commit, _LmdbTransaction(opened, self._environment), check=not is_next)

        with self._store_errors():
            return self._environment.write(write)

    def sweep(self, table: str, first_id: int) -> bool:
        with self._store_errors():
            return self._environment.write(
                lambda opened: _LmdbTransaction(opened, self._environment).postings(table, first_id).sweep()
            )

    def problems(self) -> list[str]:
        with self._store_errors():
            return self._environment.problems()

    def compact(self) -> None:
        with self._store_errors():
            self._environment.compact()

    def size(self) -> int:
        return (self._path / DATA_FILE).stat().st_size

    def close(self) -> None:
        with _opening:
            if not self._closed:
                self._closed = True
                self._environment.users -= 1
                if not self._environment.users:
                    _environments.pop(self._path).close()
                self._delete()

    @contextmanager
    def _store_errors(self) -> Iterator[None]:
        try:
            yield
        except (lmdb.InvalidError, lmdb.CorruptedError, lmdb.PageNotFoundError) as error:
            raise StoreError(f"the store at {self.name} is corrupt or not an LMDB store: {error}") from error
        except TimeoutError as error:
            raise StoreBusyError(f"cannot use the store at {self.name}: {error}") from None
        except (lmdb.Error, OSError) as error:
            raise StoreError(f"cannot use the store at {self.name}: {error}") from error


class _LmdbTransaction(Transaction):
    """Tables are key prefixes, since LMDB fixes the number of its own trees when it opens."""

    def __init__(self, opened: lmdb.Transaction, environment: Environment) -> None:
        self._opened, self._environment, self._tables = opened, environment, environment.tables
        self.version = opened.id()

    def get(self, table: str, keys: Sequence[Key]) -> list[Value | None]:
        prefix, tree = self._tables.get(table) or self._locate(table)
        get = self._opened.get
        return [get(prefix + key_bytes(key), None, tree) for key in keys]

    def items(self, table: str) -> dict[str, bytes]:
        prefix, tree = self._tables.get(table) or self._locate(table)
        cursor, found = self._opened.cursor(tree), {}
        for key, value in cursor if cursor.set_range(prefix) else ():
            if key[: len(prefix)] != prefix:
                break
            found[str(key[len(prefix) :], "utf-8")] = bytes(value)
        return found

    def put(self, table: str, items: Mapping[Key, Value | None]) -> None:
        prefix, tree = self._tables.get(table) or self._locate(table)
        rows = sorted([(prefix + key_bytes(key), value) for key, value in items.items() if value is not None])
        if len(rows) == 1 and tree is None:
            self._opened.put(*rows[0])
        elif rows:
            cursor = self._opened.cursor(tree)
            cursor.putmulti(rows, append=not cursor.set_range(rows[0][0]))
        if len(rows) < len(items):
            for key in (key for key, value in items.items() if value is None):
                self._opened.delete(prefix + key_bytes(key), db=tree)

    def drop(self, table: str) -> None:
        prefix, tree = self._locate(table)
        cursor = self._opened.cursor(tree)
        while cursor.set_range(prefix) and bytes(cursor.key()).startswith(prefix):
            cursor.delete()

    def postings(self, table: str, first_id: int) -> TriePostings:
        return TriePostings(self, table, first_id, self._environment.views)

    def _locate(self, table: str) -> tuple[bytes, Any]:
        """Return a table's key prefix and tree.

        Texts have trees of their own, since LMDB fills its pages only with rows at the very end of a tree.
        """
        prefix, trees = hashlib.blake2b(table.encode(), digest_size=8).digest(), self._environment.side_trees
        self._tables[table] = prefix, trees[prefix[0] % len(trees)] if table.startswith("texts") else None
        return self._tables[table]
