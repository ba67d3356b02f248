"""Puts stored articles into an index: new ones, imported ones, and all of them after a dictionary changes."""

from collections.abc import Mapping

import numpy as np

from ..stores.history import History
from ..stores.records import Entry
from .batch import entry_keys
from .index.fingerprints import Fingerprints
from .tools import Tools

_MOST_CHARACTERS = 1 << 20  # in one step


def index_entries(
    history: History, index: str, ids: range, entries: Mapping[int, Entry], fingerprints: Fingerprints
) -> None:
    """Extend the index over `ids`, whose nth has the nth fingerprint."""
    kept = np.zeros(len(ids), bool)
    kept[[id_ - ids.start for id_, entry in entries.items() if entry.is_indexed]] = True
    keys = fingerprints.keys
    chosen = keys.stored & kept.take(keys.texts)
    if entries:
        history.postings(index).add(
            np.concatenate((keys.keys[chosen], entry_keys([entry.digest for entry in entries.values()]))),
            np.concatenate((ids.start + keys.texts[chosen], list(entries))),
        )
    prints = fingerprints.packed_prints
    history.extend(index, {ids[number]: prints[number] for number in kept.nonzero()[0].tolist()}, ids.stop)


def catch_up(history: History, tools: Tools) -> int:
    """Index some of the articles that the index lacks, and return how many it still lacks.

    Each step is a transaction of its own, so an interrupted rebuild goes on where it stopped.
    """
    index = tools.index
    ids = next(history.chunks(history.end(index)), None)
    if ids is None:
        return 0
    stored = history.texts(ids)
    texts = [stored.get(id_, "") for id_ in ids]
    ids = ids[: 1 + np.cumsum([len(text) for text in texts]).searchsorted(_MOST_CHARACTERS)]
    index_entries(
        history,
        index,
        ids,
        history.entries(ids),
        tools.fingerprinter(tools.analyser.words(texts[: len(ids)])),
    )
    return history.next_id - ids.stop
