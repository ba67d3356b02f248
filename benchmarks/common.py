"""Reading the data sets and printing tables."""

import argparse
import csv
import gzip
import json
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from pathlib import Path
from typing import Any

LABELS = Path(__file__).parents[1] / "training" / "labels"
NEWS = ("original", "brief", "template", "update", "near-news", "short-news", "article-after-summary")
COPIES = (
    *("repost", "edited-repost", "near-copy", "excerpt"),
    *("real-summary", "summary", "rewritten-summary", "crowd-summary"),
)


def rows(data: Path, name: str) -> list[dict[str, Any]]:
    with gzip.open(data / f"{name}.jsonl.gz", "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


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


def period(row: dict[str, Any], number: int) -> int:
    """The day of a row or, in a stream without dates, its block of 250 rows."""
    return date.fromisoformat(row["date"][:10]).toordinal() if row.get("date") else number // 250


def is_set_aside(row: dict[str, Any], number: int) -> bool:
    """Every fourth period takes no part in fitting the verifier, or in any choice about it."""
    return period(row, number) % 4 == 3
