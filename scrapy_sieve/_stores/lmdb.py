"""The store in one LMDB folder, which any number of processes on a machine may share."""

import hashlib
import os
import shutil
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import lmdb

from ..errors import StoreError
from . import StoreBusyError
from .base import Postings, Result, Store, Transaction, Value
from .environment import DATA_FILE, Environment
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
            self._guarded(lambda: self._environment.open(writing))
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

    def read(self, work: Callable[[Transaction], Result]) -> Result:
        return self._run(work, write=False)

    def write(self, work: Callable[[Transaction], Result]) -> Result:
        return self._run(work, write=True)

    def problems(self) -> list[str]:
        return self._guarded(self._environment.problems)

    def compact(self) -> None:
        self._guarded(self._environment.compact)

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

    def _run(self, work: Callable[[Transaction], Result], write: bool) -> Result:
        environment = self._environment
        return self._guarded(
            lambda: environment.run(lambda opened: work(_LmdbTransaction(opened, environment)), write)
        )

    def _guarded(self, action: Callable[[], Result]) -> Result:
        try:
            return action()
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

    def get(self, table: str, keys: Sequence[bytes]) -> list[Value | None]:
        prefix, tree = self._tables.get(table) or self._locate(table)
        get = self._opened.get
        return [get(prefix + key, None, tree) for key in keys]

    def put(self, table: str, items: Mapping[bytes, Value]) -> None:
        prefix, tree = self._tables.get(table) or self._locate(table)
        rows = [(prefix + key, items[key]) for key in sorted(items)]
        if len(rows) == 1 and tree is None:
            self._opened.put(*rows[0])
        elif rows:
            cursor = self._opened.cursor(tree)
            cursor.putmulti(rows, append=not cursor.set_range(rows[0][0]))

    def delete(self, table: str, keys: Iterable[bytes]) -> None:
        prefix, tree = self._locate(table)
        for key in keys:
            self._opened.delete(prefix + key, db=tree)

    def drop(self, table: str) -> None:
        prefix, tree = self._locate(table)
        cursor = self._opened.cursor(tree)
        while cursor.set_range(prefix) and bytes(cursor.key()).startswith(prefix):
            cursor.delete()

    def postings(self, table: str, ids: range) -> Postings:
        return TriePostings(self, table, ids, self._environment.views)

    def _locate(self, table: str) -> tuple[bytes, Any]:
        """Pages are filled only when rows go at the very end of a tree. For texts that saves a third."""
        prefix, trees = hashlib.blake2b(table.encode(), digest_size=8).digest(), self._environment.side_trees
        self._tables[table] = prefix, trees[prefix[0] % len(trees)] if table.startswith("texts") else None
        return self._tables[table]
