"""Every speed table in one run: `python -m benchmarks DATA`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from . import crawl, million, speed, workers
from .common import run


def main(data: Path) -> None:
    """Time filter, the Python API, crawls, many workers and a million articles. Takes about 40 minutes."""
    speed.main(data)
    with TemporaryDirectory() as folder:
        crawl.speed(data, Path(folder))
    workers.main(data)
    million.main(data)


if __name__ == "__main__":
    run(main)
