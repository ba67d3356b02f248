"""Which response an item came from.

Scrapy runs an item's pipelines in a task begun by the one that handles its response, so a context
variable ties the two together even if another component replaces the item. It keeps no response alive.
"""

from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import count

_numbers = count()


@dataclass
class Origin:
    url: str
    token: str = field(default_factory=lambda: str(next(_numbers)))
    items_due: int = 0
    """Items of the response that have yet to reach the sieve."""


current_origin: ContextVar[Origin | None] = ContextVar("sieve_origin", default=None)


def take_origin() -> Origin | None:
    """The origin of the item now in the pipeline."""
    origin = current_origin.get()
    # A download also inherits the variable, from the response that led to it. If it fails, its
    # errback's items must not pass for that response's.
    if origin is None or not origin.items_due:
        return None
    origin.items_due -= 1
    return origin
