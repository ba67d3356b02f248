"""Kills a crawl, and `filter`, at random moments, and checks that a fresh run delivers every story."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from .common import print_table, rows, run
from .loopback import delivered, numbered, page, serve, start_crawl

KILLS = 20
STORIES = 1000
COMMAND = [sys.executable, "-c", "import sys, scrapy_sieve._cli as cli; sys.exit(cli.main())"]

Start = Callable[[Path, str], "subprocess.Popen[bytes]"]
"""Starts a run in a folder, with the store `store`, that writes to the named file."""


class Outcome(NamedTuple):
    kills: int
    stories: int
    lost: int
    twice_in_one_run: int
    broken_stores: int


def main(data: Path) -> None:
    """Kill a crawl and `filter` 20 times each, and count the stories lost."""
    texts = [row["text"] for row in rows(data, "zh-crawl") if row["kind"] == "original"][:STORIES]
    with TemporaryDirectory() as folder:
        print_table(
            ["Run", "Kills", "Stories a run", "Lost", "Twice in one run", "Broken stores"],
            (
                [name, *trial(texts, Path(folder, name), KILLS)]
                for name, trial in (("crawl", kill_crawls), ("filter", kill_filters))
            ),
        )


def kill_crawls(texts: Sequence[str], folder: Path, kills: int) -> Outcome:
    # Dropping seen articles is the hard case: nothing that the store wrongly holds can come out again.
    settings = {"SIEVE_STORE": "store", "SIEVE_DROP_SEEN": True, "SIEVE_CLAIM_WAIT": 600}
    pages = numbered(map(page, _with_reposts(texts)))
    with serve(pages) as site:
        return _trial(
            lambda at, feed: start_crawl(at, feed, settings, site=site, count=len(pages)), folder, kills
        )


def kill_filters(texts: Sequence[str], folder: Path, kills: int) -> Outcome:
    folder.mkdir(parents=True, exist_ok=True)
    source = folder / "in.jsonl"
    lines = [
        json.dumps({"url": f"http://news.example/{n}", "text": text})
        for n, text in enumerate(_with_reposts(texts))
    ]
    source.write_text("\n".join(lines))

    def start(at: Path, output: str) -> "subprocess.Popen[bytes]":
        at.mkdir(exist_ok=True)
        command = [
            *COMMAND,
            "filter",
            str(source),
            "-o",
            output,
            "--store",
            "store",
            "-s",
            "SIEVE_DROP_SEEN=1",
        ]
        return subprocess.Popen(command, cwd=at, stderr=subprocess.DEVNULL, start_new_session=True)

    return _trial(start, folder, kills)


def _with_reposts(texts: Sequence[str]) -> list[str]:
    """Each text twice, in a random order, so that a kill often falls between the two."""
    return random.Random(0).sample([*texts, *texts], 2 * len(texts))


def _trial(start: Start, folder: Path, kills: int) -> Outcome:
    began = time.perf_counter()
    start(folder / "whole", "out.jsonl").wait()
    seconds = time.perf_counter() - began
    stories = set(_texts(folder / "whole" / "out.jsonl"))
    chance = random.Random(0)
    done = lost = twice = broken = 0
    while done < kills:
        with TemporaryDirectory(dir=folder) as name:
            at = Path(name)
            # The first part of a run is spent on imports, where a kill would show nothing.
            if not _killed(start(at, "killed.jsonl"), seconds * chance.uniform(0.3, 1), alone=done % 2 == 0):
                seconds *= 0.9
                continue
            done += 1
            failed = start(at, "fresh.jsonl").wait()
            checked = subprocess.run(
                [*COMMAND, "store", "check", "--store", "store"], cwd=at, capture_output=True
            )
            before, after = _texts(at / "killed.jsonl"), _texts(at / "fresh.jsonl")
            lost += len(stories - {*before, *after})
            twice += len(before) - len(set(before)) + len(after) - len(set(after))
            broken += bool(failed or checked.returncode)
    return Outcome(kills, len(stories), lost, twice, broken)


def _killed(process: "subprocess.Popen[bytes]", seconds: float, alone: bool) -> bool:
    """Kill the process, alone or with its workers. False if it had finished."""
    with suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
        return False
    (os.kill if alone else os.killpg)(process.pid, signal.SIGKILL)
    return process.wait() != 0


def _texts(output: Path) -> list[str]:
    return [item["text"] for item in delivered(output)]


if __name__ == "__main__":
    run(main)
