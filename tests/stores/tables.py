"""Short ways to read and write a store's raw tables."""

import numpy as np

from scrapy_sieve._stores.base import Change, Commit, IndexUpdate


def commit(store, *changes, first_new_id=0, **more):
    return store.commit(Commit("header", None, first_new_id, list(changes), **more))


def put(store, value=b"1", table="table", key="key"):
    commit(store, Change(puts=[(table, key, value)]))


def get(store, table="table", key="key"):
    with store.snapshot() as snapshot:
        (value,) = snapshot.get(table, [key])
        return value and bytes(value)


def index(store, keys, ids):
    """Add to the index "p" articles whose ids start where it ends."""
    keys, ids = np.asarray(keys, np.uint32), np.asarray(ids)
    covers = range(int(get(store, "header", "end p") or 0), ids.max() + 1)
    commit(store, Change(), index=IndexUpdate("p", "end p", covers, keys, ids))


def holders(store, keys, first_id=0):
    """Return pairs of a key and its holder in the index "p"."""
    keys = np.asarray(keys, np.uint32)
    with store.snapshot() as snapshot:
        places, ids = snapshot.postings("p", first_id).look_up(keys)
    return sorted(zip(keys[places].tolist(), ids.tolist(), strict=True))
