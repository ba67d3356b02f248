"""What a crawl has learnt, as bytes for the store: a zip of plain numpy arrays."""

import io
import logging
import zipfile
from dataclasses import replace

import numpy as np

from ..config import Config
from ..text.analysis import Analyser
from ..text.arrays import bounds_of
from ..text.cache import digest
from .languages import LANGUAGES
from .learner import SAMPLE_SIZE, Learner
from .sample import Example, Sample
from .tables import Tables
from .topic import Topic

_FORMAT = 1
_SHAPING_SETTINGS = (
    "clause_marks",
    "character_blacklist",
    "min_clause_length",
    "relevance_pos",
    "key_roles",
    "role_weight",
    "cooccurrence_weight",
    "table_size",
)

logger = logging.getLogger(__name__)


def state_key(config: Config, analyser: Analyser) -> str:
    """Names the learnt state. It changes with anything that makes an older state unfit."""
    stated = [sorted(listed) for listed in vars(replace(Topic.of(config), tables={})).values()]
    return digest(_FORMAT, analyser.signature, stated, [getattr(config, name) for name in _SHAPING_SETTINGS])


def dump_learners(learners: dict[str, Learner]) -> bytes:
    arrays = {"format": np.array(_FORMAT)}
    for language, learner in learners.items():
        examples = learner.sample.examples
        parts = {
            "examples": np.array([(e.priority, e.pull, len(e.terms)) for e in examples]).reshape(-1, 3),
            "terms": np.frombuffer(b"".join(example.terms for example in examples), np.uint8),
            "due": np.array([learner.texts_due, learner.pull_due]),
            **(learner.tables._asdict() if learner.tables else {}),
        }
        arrays.update({f"{language}.{name}": array for name, array in parts.items()})
    np.savez(file := io.BytesIO(), **arrays)  # type: ignore[arg-type]
    return file.getvalue()


def load_learners(saved: bytes) -> dict[str, Learner]:
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(saved), allow_pickle=False) as arrays:
            if arrays["format"] != _FORMAT:
                raise ValueError(f"it has format {arrays['format']}")
            return {name: _learner(arrays, name) for name in LANGUAGES if f"{name}.due" in arrays}
    except (ValueError, KeyError, OSError, EOFError, zipfile.BadZipFile) as error:
        logger.warning("The topic in the store is unreadable (%s), so it is learnt afresh", error)
        return {}


def _learner(arrays: np.lib.npyio.NpzFile, language: str) -> Learner:
    rows, terms = arrays[f"{language}.examples"], arrays[f"{language}.terms"].tobytes()
    cuts = bounds_of(rows[:, 2]).tolist()
    examples = [
        Example(priority, pull, terms[cuts[n] : cuts[n + 1]])
        for n, (priority, pull, _) in enumerate(rows.tolist())
    ]
    tables = None
    if f"{language}.ids" in arrays:
        ids, weights, seed_weight = (arrays[f"{language}.{name}"] for name in Tables._fields)
        tables = Tables(ids, weights, float(seed_weight))
    return Learner(Sample(SAMPLE_SIZE, examples), tables, *arrays[f"{language}.due"].tolist())
