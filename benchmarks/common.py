"""Reading the data sets and printing tables."""

import argparse
import gzip
import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

NEWS = ("original", "brief", "template", "update", "article-after-summary")
COPIES = ("repost", "edited-repost", "excerpt", "summary", "rewritten-summary")


def rows(data: Path, name: str) -> list[dict[str, Any]]:
    with gzip.open(data / f"{name}.jsonl.gz", "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def print_table(header: Sequence[object], lines: Iterable[Sequence[object]]) -> None:
    print("| " + " | ".join(map(str, header)) + " |")
    print("|" + "---|" * len(header))
    for line in lines:
        print("| " + " | ".join(map(str, line)) + " |", flush=True)
    print()


def run(main: Callable[[Path], None]) -> None:
    parser = argparse.ArgumentParser(description=main.__doc__)
    parser.add_argument("data", type=Path, help="the folder of labelled sets")
    main(parser.parse_args().data)


def is_held_out(row_number: int) -> bool:
    """The verifier's coefficients are fitted without every third row of a stream."""
    return row_number % 3 == 0
