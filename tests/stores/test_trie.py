"""The trie keeps arrays that point into LMDB's map. They must never outlive what they point at."""

import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pytest

from scrapy_sieve._stores import open_store

STEP = 9000  # entries, which is enough for a node to have pages of its own


def keys_of(step):
    """Article n holds one key, and no other article holds it."""
    return (np.arange(step * STEP, (step + 1) * STEP) * 2654435761).astype(np.uint32)


def add(transaction, step):
    transaction.postings("p", range(1 << 30)).add(keys_of(step), np.arange(step * STEP, (step + 1) * STEP))


def steps_found(transaction):
    """The steps whose articles are found, each under its own key."""
    keys = np.sort(np.concatenate([keys_of(step)[::100] for step in range(20)]))
    places, ids = transaction.postings("p", range(1 << 30)).look_up(keys)
    assert (keys[places] == (ids * 2654435761).astype(np.uint32)).all()
    steps, counts = np.unique(ids // STEP, return_counts=True)
    assert set(counts) <= {STEP // 100}
    return steps.tolist()


@pytest.fixture
def opened(tmp_path):
    with closing(open_store(str(tmp_path))) as opened:
        opened.write(lambda transaction: add(transaction, 0))
        assert opened.read(steps_found) == [0]
        yield opened


def test_what_a_transaction_wrote_is_found_in_it_and_after_it(opened):
    for step in range(1, 12):
        wanted = list(range(step + 1))
        assert opened.write(lambda t, step=step: add(t, step) or steps_found(t)) == wanted
        assert opened.read(steps_found) == wanted


def test_what_a_failed_transaction_wrote_is_not_found(opened):
    def fail(transaction):
        add(transaction, 1)
        raise LookupError(steps_found(transaction))

    with suppress(LookupError):
        opened.write(fail)
    assert opened.read(steps_found) == [0]


def test_postings_are_found_after_the_map_has_grown_and_the_file_was_compacted(opened):
    opened.write(lambda transaction: transaction.put("filler", {b"": bytes(70 << 20)}))
    assert opened.read(steps_found) == [0]
    opened.write(lambda transaction: transaction.drop("filler"))
    opened.compact()
    assert opened.read(steps_found) == [0]


def test_another_process_may_rewrite_a_node_and_reuse_its_pages(opened, tmp_path):
    program = f"""
from tests.stores.test_trie import add, open_store
store = open_store({str(tmp_path)!r})
for step in range(1, 9):
    store.write(lambda transaction: add(transaction, step))
store.close()
"""
    subprocess.run([sys.executable, "-c", program], check=True, cwd=Path(__file__).parents[2])
    assert opened.read(steps_found) == list(range(9))
