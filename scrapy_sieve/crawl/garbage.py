"""Keeps Python's garbage collector from slowing a crawl whose items travel in batches."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from ..workers import YOUNG_OBJECTS


@contextmanager
def fewer_collections() -> Iterator[None]:
    """Each batch that gathers looks like growth, and the futile collections cost a tenth of the CPU."""
    young, *older = gc.get_threshold()
    raised = 0 < young < YOUNG_OBJECTS
    if raised:
        gc.set_threshold(YOUNG_OBJECTS, *older)
    try:
        yield
    finally:
        if raised:
            gc.set_threshold(young, *older)
