"""Two scrapy-redis workers that share one queue and one store, and deliver each story once.

    python example_project/run_workers.py redis://127.0.0.1:6379/0

Needs scrapy-redis, the `redis` extra, and a Redis server.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from redis import Redis

PROJECT = Path(__file__).resolve().parent
WORKERS = 2


def main(redis_url: str) -> None:
    with Redis.from_url(redis_url) as redis:  # let this run visit the pages that the last one did
        redis.delete("sieve-example:requests", "sieve-example:dupefilter")
    # In the environment, a password in the URL stays out of the process list.
    environment = {**os.environ, "NEWS_REDIS_URL": redis_url}
    feeds = [PROJECT / "output" / f"worker-{number}.jsonl" for number in range(1, WORKERS + 1)]
    command = [sys.executable, "-m", "scrapy", "runspider", "worker.py", "-L", "WARNING", "-O"]
    workers = [subprocess.Popen([*command, feed], cwd=PROJECT, env=environment) for feed in feeds]
    if sum(worker.wait() != 0 for worker in workers):
        sys.exit("A worker failed.")
    for feed in feeds:
        urls = [json.loads(line)["url"] for line in feed.read_bytes().splitlines()]
        print(f"{feed.stem} delivered {len(urls)} articles", *urls, sep="\n  ")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
