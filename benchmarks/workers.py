"""Many workers on one store: their rate together, and how long a commit keeps the others out.

It starts its own redis-server on loopback, behind a relay that delays each round trip.
"""

import asyncio
import json
import multiprocessing
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any
from unittest.mock import patch

import redis

from scrapy_sieve import Article, Config, Sieve
from scrapy_sieve._stores.environment import Environment

from .common import print_table, rows, run

WORKERS, CHECKS_EACH, FILTERED, ROUND_TRIP_SECONDS = 8, 400, 4000, 0.002
Rows = list[dict[str, Any]]
processes = multiprocessing.get_context("spawn")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(port: int) -> None:
    for _ in range(1000):
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.02)
    raise TimeoutError(f"nothing listens on port {port}")


def relay(port: int, target: int) -> None:
    """Pass connections on to Redis, holding each request back for the time of a round trip."""

    async def pump(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, delay: float) -> None:
        loop = asyncio.get_running_loop()
        while data := await reader.read(1 << 20):
            loop.call_later(delay, writer.write, data) if delay else writer.write(data)
        writer.close()

    async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        answers, requests = await asyncio.open_connection("127.0.0.1", target)
        await asyncio.gather(pump(reader, requests, ROUND_TRIP_SECONDS), pump(answers, writer, 0))

    async def serve() -> None:
        await (await asyncio.start_server(connect, "127.0.0.1", port)).serve_forever()

    asyncio.run(serve())


@contextmanager
def distant_redis(folder: Path) -> Iterator[str]:
    port, relayed = free_port(), free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--dir", str(folder), "--save", ""]
    with ExitStack() as stack:
        stack.callback(stack.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL)).terminate)
        (delaying := processes.Process(target=relay, args=(relayed, port), daemon=True)).start()
        stack.callback(delaying.terminate)
        wait_for(port)
        wait_for(relayed)
        yield f"redis://127.0.0.1:{relayed}/0"


def articles(part: Rows) -> list[Article]:
    return [Article(row["text"], row["url"], row.get("title"), date=row.get("date")) for row in part]


def check_singly(config: Config, part: Rows, start: Any) -> tuple[float, list[str]]:
    with Sieve(config) as sieve:
        sieve.check("用来预热分词器的一句话，不计入时间。")
        start.wait()
        started = time.perf_counter()
        reasons = [str(next(sieve.check_many([article])).reason) for article in articles(part)]
        return time.perf_counter() - started, reasons


def single_checks(store: str, stream: Rows) -> list[object]:
    """Deal a stream out to the workers in turn, so that neighbouring copies race each other."""
    config, parts = Config(store=store, namespace="single", workers=0), stream[: WORKERS * CHECKS_EACH]
    with processes.Manager() as manager, processes.Pool(WORKERS) as pool:
        start = manager.Barrier(WORKERS)
        results = pool.starmap(check_singly, [(config, parts[n::WORKERS], start) for n in range(WORKERS)], 1)
    unchecked = sum(reasons.count("store_failed") for _, reasons in results)
    return [f"{len(parts) / max(seconds for seconds, _ in results):,.0f}", f"{unchecked} of {len(parts):,}"]


def racing_filters(store: str, stream: Rows, folder: Path) -> list[object]:
    """Give every `filter` the same articles on a site of its own, beside two processes that only spin."""
    with ExitStack() as stack:
        for _ in range(2):
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", "while 1: 0"])).kill)
        filters = []
        for worker in range(WORKERS):
            lines = (
                json.dumps(
                    {"text": row["text"], "url": f"https://site{worker}.example/{number}", "n": number}
                )
                for number, row in enumerate(stream)
            )
            (source := folder / f"in{worker}.jsonl").write_text("\n".join(lines), "utf-8")
            options = (
                "-o",
                folder / f"kept{worker}.jsonl",
                "--store",
                store,
                "-s",
                "SIEVE_VERDICT_FIELD=sieve",
            )
            command = [sys.executable, "-m", "scrapy_sieve", "filter", source, *options]
            filters.append(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        assert [process.wait() for process in filters] == [0] * WORKERS
    kept = [
        json.loads(line) for path in folder.glob("kept*.jsonl") for line in path.read_bytes().splitlines()
    ]
    unchecked = sum(row["sieve"]["reason"] == "store_failed" for row in kept)
    twice = sum(count > 1 for count in Counter(row["n"] for row in kept).values())
    return [f"{unchecked} of {WORKERS * len(stream):,}", twice]


def seconds_excluded(store: str, part: Rows, *, singly: bool) -> float:
    """Return the time for which one sieve's commits keep other writers out."""
    write, spent = Environment.write, []

    def timed_write(*arguments: Any) -> Any:
        started = time.perf_counter()
        result = write(*arguments)
        spent.append(time.perf_counter() - started)
        return result

    with Sieve(Config(store=store, namespace="single", workers=0)) as sieve, ExitStack() as stack:
        if "://" in store:
            (client := stack.enter_context(redis.Redis.from_url(store))).config_resetstat()
        stack.enter_context(patch.object(Environment, "write", timed_write))
        for batch in ([article] for article in articles(part)) if singly else [articles(part)]:
            list(sieve.check_many(batch))
        return client.info("commandstats")["cmdstat_evalsha"]["usec"] / 1e6 if "://" in store else sum(spent)


def main(data: Path) -> None:
    """Race eight workers on LMDB and on a Redis 2 ms away, with articles of zh-crawl."""
    stream = rows(data, "zh-crawl")
    later = stream[WORKERS * CHECKS_EACH :]
    with tempfile.TemporaryDirectory() as scratch, distant_redis(folder := Path(scratch)) as url:
        columns = {}
        for name, store in {"LMDB": str(folder / "store"), "Redis, 2 ms away": url}.items():
            cells = single_checks(store, stream)
            for part, singly in ((later[:500], True), (later[500:3500], False)):
                each = seconds_excluded(store, part, singly=singly) / len(part)
                cells.append(f"{each * 1000:.2f} ms ({1 / each:,.0f} a second)")
            columns[name] = cells + racing_filters(store, stream[:FILTERED], folder)
    names = (
        f"Single checks a second, {WORKERS} workers together",
        "Of those, unchecked",
        "A single check's commit excludes others for (and so the cap)",
        "A batch's commit, for each article",
        f"{WORKERS} `filter` processes with the same articles, under load: unchecked",
        "Articles that two of them delivered",
    )
    print_table(["", *columns], zip(names, *columns.values(), strict=True))


if __name__ == "__main__":
    run(main)
