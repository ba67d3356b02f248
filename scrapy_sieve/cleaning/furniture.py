"""Finds the dateline before an article and the credits after it."""

from ..config import Config
from .view import Span


class Furniture:
    def __init__(self, config: Config) -> None:
        self._mode = config.punctuation

    def spans(self, text: str) -> list[Span]:
        return []
