"""Writes output files so that a failed run harms neither its input nor an earlier output."""

import gzip
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from ..errors import InputError


def refuse_overwriting(inputs: Iterable[str], outputs: Iterable[str | None]) -> None:
    """Raise if an output is an input, or another output, under any name."""
    taken = {_identity(path, 0): "an input" for path in inputs}
    for path in outputs:
        if path and (path == "-" or not _is_device(Path(path))):
            identity = _identity(path, 1) if path != "-" else "stdout"
            if identity in taken:
                raise InputError(f"cannot write to {path}: it is also {taken[identity]}")
            taken[identity] = "another output"


def _identity(path: str, stream: int) -> object:
    try:
        status = os.stat(stream if path == "-" else path)
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino


def _is_device(path: Path) -> bool:
    return path.exists() and not path.is_file()


@contextmanager
def replacing(path: str) -> Iterator[IO[bytes]]:
    """Open a file that replaces `path` once it is whole. `-` is standard output; `.gz` compresses."""
    if path == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if _is_device(Path(path)):
        with open(path, "wb") as device:
            yield device
        return
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise InputError(f"cannot write to {path}: its folder does not exist")
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        with open(draft, "wb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            if path.lower().endswith(".gz"):
                with gzip.GzipFile(target.name, "wb", 4, file) as packed:
                    yield cast(IO[bytes], packed)
            else:
                yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
