"""The trie keeps arrays that point into LMDB's map. They must never outlive what they point at."""

import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from scrapy_sieve._stores import open_store
from scrapy_sieve._stores.trie import TriePostings
from tests.stores.tables import holders, index, put

STEP = 9000  # entries, which is enough for a node to have pages of its own


def keys_of(step):
    """Article n holds one key, and no other article holds it."""
    return (np.arange(step * STEP, (step + 1) * STEP) * 2654435761).astype(np.uint32)


def add(store, step):
    index(store, keys_of(step), np.arange(step * STEP, (step + 1) * STEP))


def steps_found(store):
    """The steps whose articles are found, each under its own key."""
    keys, ids = np.array(holders(store, np.sort(np.concatenate([keys_of(n)[::100] for n in range(20)])))).T
    assert (keys == (ids * 2654435761).astype(np.uint32)).all()
    steps, counts = np.unique(ids // STEP, return_counts=True)
    assert set(counts) <= {STEP // 100}
    return steps.tolist()


@pytest.fixture
def opened(tmp_path):
    with closing(open_store(str(tmp_path))) as opened:
        add(opened, 0)
        assert steps_found(opened) == [0]
        yield opened


def test_what_a_commit_wrote_is_found_after_it(opened):
    for step in range(1, 12):
        add(opened, step)
        assert steps_found(opened) == list(range(step + 1))


def test_what_a_failed_commit_wrote_is_not_found(opened, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(TriePostings, "_save_shape", lambda self: self.look_up(np.sort(keys_of(1))) and 1 / 0)
        add(opened, 1)
    assert steps_found(opened) == [0]


def test_postings_are_found_after_the_map_has_grown_and_the_file_was_compacted(opened):
    put(opened, bytes(70 << 20))
    assert steps_found(opened) == [0]
    put(opened, None)
    opened.compact()
    assert steps_found(opened) == [0]


def test_another_process_may_rewrite_a_node_and_reuse_its_pages(opened, tmp_path):
    program = f"""
from tests.stores.test_trie import add, open_store
store = open_store({str(tmp_path)!r})
for step in range(1, 9):
    add(store, step)
store.close()
"""
    subprocess.run([sys.executable, "-c", program], check=True, cwd=Path(__file__).parents[2])
    assert steps_found(opened) == list(range(9))
