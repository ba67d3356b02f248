"""The user's jieba dictionaries, stop words and IDF files, parsed and folded."""

import math
import re
from dataclasses import dataclass

from ..config import Config
from ..errors import SettingError
from .folding import fold_all
from .wordlists import read_lines, read_words

_GAP = r"[\s,;，；]+"
_ENTRY = re.compile(rf"(.+?)(?:{_GAP}(\d+))?(?:{_GAP}([a-zA-Z]{{1,4}}))?[,;]*")
_WEIGHT = re.compile(rf"(.+?){_GAP}(\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)[,;]*")


@dataclass(frozen=True)
class Dictionaries:
    entries: tuple[tuple[str, int | None, str | None], ...]  # word, frequency, tag
    stop_words: tuple[str, ...]
    idf: tuple[tuple[str, float], ...]

    @classmethod
    def read(cls, config: Config) -> "Dictionaries":
        entries = _parse(config.user_dicts, "SIEVE_USER_DICTS", _ENTRY, "word [frequency] [tag]")
        weights = _parse(config.idf_files, "SIEVE_IDF_FILES", _WEIGHT, "word idf")
        stop_words = [word for path in config.stop_words for word in read_words(path, "SIEVE_STOP_WORDS")]
        return cls(
            tuple((word, int(count) if count else None, tag and tag.lower()) for word, count, tag in entries),
            tuple(fold_all(stop_words).texts()),
            tuple((word, idf) for word, number in weights if math.isfinite(idf := float(number))),
        )


def _parse(
    paths: tuple[str, ...], setting: str, shape: re.Pattern[str], wanted: str
) -> list[tuple[str, ...]]:
    rows = []
    for path in paths:
        for number, line in read_lines(path, setting):
            if not (line := line.replace('"', "").strip(",;")):
                continue
            if not (match := shape.fullmatch(line)):
                raise SettingError(f"{setting}: line {number} of {path} must be `{wanted}`, got {line!r}")
            rows.append(match.groups())
    words = fold_all([row[0] for row in rows]).texts()
    return [(word, *row[1:]) for word, row in zip(words, rows, strict=True)]
