"""What every store must do. Each test runs on LMDB and on Redis."""

import random
from collections import defaultdict
from contextlib import closing

import numpy as np
import pytest

from scrapy_sieve._stores import open_store, trie
from scrapy_sieve._stores.base import CONFLICT_WEIGHT, MOST_HOLDERS, Change, IndexUpdate, Watch, listed_ids
from tests.stores.tables import commit, get, holders, index, put


@pytest.fixture
def opened(store):
    with closing(open_store(store)) as opened:
        yield opened


def test_writes_are_read_back_by_table_and_last(store):
    puts = [("a", "1", b"one"), ("a", "2", b"two"), ("b", 1, b"uno"), ("a", "2", None), ("a", "3", None)]
    with closing(open_store(store)) as first:
        commit(first, Change(puts=puts))
    with closing(open_store(store)) as second:
        assert [get(second, "a", "1"), get(second, "a", "2"), get(second, "b", 1)] == [b"one", None, b"uno"]
        with second.snapshot() as snapshot:
            assert snapshot.items("a") == {"1": b"one"}


def test_dropping_a_table_leaves_the_others(opened):
    commit(opened, Change(puts=[(table, key, b"y") for table in "abc" for key in "12"]))
    commit(opened, Change(dropped_tables=["b"]))
    assert [get(opened, table, "2") for table in "abc"] == [b"y", None, b"y"]


def test_a_change_is_written_only_if_its_conditions_hold(opened):
    put(opened)
    conditions = [
        {},
        {"expected": [("table", "key", b"1"), ("table", "absent", b"")]},
        {"expected": [("table", "key", b"2")]},
        {"required": [("table", "key")]},
        {"required": [("table", "absent")]},
        {"after": {1, 3}},
        {"after": {1, 2}},
        {"after": {6}},
        {"expected": [("out", "0", b"")]},  # conditions are about what was there before the commit
    ]
    changes = [Change(puts=[("out", str(n), b"x")], **each) for n, each in enumerate(conditions)]
    assert commit(opened, *changes).rejected == {2, 4, 6, 7}
    assert [n for n in range(len(changes)) if not get(opened, "out", str(n))] == [2, 4, 6, 7]


def test_nothing_is_written_if_the_first_change_is_rejected(opened):
    changes = Change(required=[("table", "absent")]), Change(puts=[("table", "key", b"1")])
    assert commit(opened, *changes, new_ids=1).rejected == {0, 1}
    assert get(opened) is get(opened, "header", "next_id") is None


def test_provisional_ids_move_past_those_given_out_since(opened):
    for value, shift in ((b"first", 0), (b"second", 3)):
        change = Change(puts=[("entries", 2, value)], listed=[("keys", "all", 2, 0), ("keys", "last", 2, 1)])
        assert commit(opened, change, new_ids=3).shift == shift
    assert [get(opened, "entries", id_) for id_ in (2, 5)] == [b"first", b"second"]
    assert [listed_ids(get(opened, "keys", key)) for key in ("all", "last")] == [[2, 5], [5]]
    commit(opened, Change(unlisted=[("keys", "all", 2), ("keys", "last", 5)]))
    assert (listed_ids(get(opened, "keys", "all")), get(opened, "keys", "last")) == ([5], None)


def test_a_change_is_rejected_if_one_new_article_has_enough_of_its_watched_keys(opened):
    def add(keys, ids, watch=None):
        update = IndexUpdate("p", "end p", range(3), np.array(keys, np.uint32), np.array(ids), watch)
        return commit(opened, Change(), *map(Change, range(3)), new_ids=3, index=update).rejected

    add([1, 2, 3, 4], [0, 0, 1, 2])
    half = np.full(5, CONFLICT_WEIGHT // 2 + 1)
    watch = Watch(np.array([1, 2, 3, 4, 9], np.uint32), np.array([0, 0, 1, 1, 2]), half)
    assert add([7, 8, 9], [0, 1, 2], lambda: watch) == {1}
    assert holders(opened, [7, 8, 9]) == [(8, 4), (9, 5)]


@pytest.mark.parametrize("seed", range(3))
def test_postings_match_a_plain_dict_through_adds_removals_and_expiry(opened, seed, monkeypatch):
    monkeypatch.setattr(trie, "LEVELS", ((0, 20), (0, 60), (2, 60), (4, 60), (6, 1 << 62)))
    chance = random.Random(seed)
    pool = sorted({0, 2**32 - 1, *(chance.getrandbits(32) for _ in range(300))})
    held, live, first = defaultdict(set), set(), 0
    for step in range(1, 120):
        pairs = [(key, id_) for id_ in range(3 * step - 3, 3 * step) for key in chance.sample(pool, 8)]
        index(opened, *zip(*pairs, strict=True))
        for key, id_ in pairs:
            held[key].add(id_)
            live.add(id_)
        if step % 7 == 0:
            first += 5
            gone = [id_ for id_ in live if id_ < first or chance.random() < 0.1]
            live -= set(gone)
            expiry = [("header", "first_id", b"%d" % first)]
            commit(opened, Change(puts=expiry, unindexed=[("p", id_) for id_ in gone]))
        if step % 20 == 0:
            opened.sweep("p", first)
        assert holders(opened, pool, first) == sorted((key, id_) for key in pool for id_ in held[key] & live)


def test_a_key_that_everyone_holds_stays_short_yet_shows_as_common(opened):
    for start in range(0, 1000, 100):
        index(opened, [7] * 100, range(start, start + 100))
    assert MOST_HOLDERS < len(holders(opened, [7])) < 200
