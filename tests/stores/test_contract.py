"""What every store must do. Each test runs on LMDB and on Redis."""

import random
from collections import defaultdict
from contextlib import closing

import numpy as np
import pytest

from scrapy_sieve._stores import open_store, trie
from scrapy_sieve._stores.base import MOST_HOLDERS


@pytest.fixture
def opened(store):
    with closing(open_store(store)) as opened:
        yield opened


def values(transaction, table, keys):
    return [value and bytes(value) for value in transaction.get(table, keys)]


def test_writes_are_read_back_by_table_and_last(store):
    def write(transaction):
        transaction.put("a", {b"1": b"one", b"2": b"two"})
        transaction.put("b", {b"1": b"uno"})
        transaction.delete("a", [b"2", b"3"])
        return values(transaction, "a", [b"1", b"2"])

    with closing(open_store(store)) as first:
        assert first.write(write) == [b"one", None]
    with closing(open_store(store)) as second:
        assert second.read(lambda t: values(t, "a", [b"1", b"2"]) + values(t, "b", [b"1"])) == [
            b"one",
            None,
            b"uno",
        ]


def test_a_transaction_that_fails_writes_nothing_and_blocks_nobody(opened):
    def fail(transaction):
        transaction.put("a", {b"1": b"one"})
        raise KeyError

    with pytest.raises(KeyError):
        opened.write(fail)
    assert opened.write(lambda t: values(t, "a", [b"1"])) == [None]


def test_dropping_a_table_leaves_the_others(opened):
    opened.write(lambda t: [t.put(table, {b"1": b"x", b"2": b"y"}) for table in "abc"])
    opened.write(lambda t: t.drop("b"))
    assert opened.read(lambda t: [values(t, table, [b"2"])[0] for table in "abc"]) == [b"y", None, b"y"]


@pytest.mark.parametrize("seed", range(3))
def test_postings_match_a_plain_dict_through_adds_removals_and_expiry(opened, seed, monkeypatch):
    monkeypatch.setattr(trie, "LEVELS", ((0, 20), (0, 60), (2, 60), (4, 60), (6, 1 << 62)))
    chance = random.Random(seed)
    pool = sorted({0, 2**32 - 1, *(chance.getrandbits(32) for _ in range(300))})
    holders, live, first = defaultdict(set), set(), 0
    for step in range(1, 120):
        ids = range(first, 3 * step)
        pairs = [(key, id_) for id_ in ids[-3:] for key in chance.sample(pool, 8)]
        keys, owners = np.array(pairs).T
        opened.write(lambda t, k=keys, o=owners, ids=ids: t.postings("p", ids).add(k.astype(np.uint32), o))
        for key, id_ in pairs:
            holders[key].add(id_)
            live.add(id_)
        if step % 7 == 0:
            first += 5
            gone = [id_ for id_ in live if id_ < first or chance.random() < 0.1]
            live -= set(gone)
            opened.write(lambda t, g=gone, ids=range(first, ids.stop): t.postings("p", ids).remove(g))
        if step % 20 == 0:
            opened.write(lambda t, ids=range(first, ids.stop): t.postings("p", ids).sweep())
        probe = np.array(pool, np.uint32)
        places, found = opened.read(
            lambda t, p=probe, ids=range(first, ids.stop): t.postings("p", ids).look_up(p)
        )
        assert sorted(zip(probe[places].tolist(), found.tolist(), strict=True)) == sorted(
            (key, id_) for key in pool for id_ in holders[key] & live
        )


def test_a_key_that_everyone_holds_stays_short_yet_shows_as_common(opened):
    for start in range(0, 1000, 100):
        ids = np.arange(start, start + 100)
        opened.write(lambda t, ids=ids: t.postings("p", range(1000)).add(np.full(100, 7, np.uint32), ids))
    _, found = opened.read(lambda t: t.postings("p", range(1000)).look_up(np.array([7], np.uint32)))
    assert MOST_HOLDERS < len(found) < 200
