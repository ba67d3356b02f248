"""What the verifier is asked about: a new article beside an earlier one."""

from typing import NamedTuple

import numpy as np

from ..._text.arrays import Codes


class Document(NamedTuple):
    """An article as the verifier sees it. All but the text may be unknown."""

    text: str
    title: str = ""
    published: float | None = None
    """In Unix seconds."""
    site: str = ""


class Pair(NamedTuple):
    new: Document
    old: Document
    boilerplate: Codes = np.zeros(0, np.uint32)
    """The sorted keys of the new body's clauses that several earlier articles hold."""

    @property
    def hours_later(self) -> float | None:
        new, old = self.new.published, self.old.published
        return None if new is None or old is None else (new - old) / 3600

    @property
    def is_identical(self) -> bool:
        """Whether the new article is the old one again, perhaps without its headline."""
        return self.new.text == self.old.text != "" and self.new.title in ("", self.old.title)
