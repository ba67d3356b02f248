"""Every speed table in one run: `python -m benchmarks DATA`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from . import crawl, million, speed
from .common import run


def main(data: Path) -> None:
    """Time filter, the Python API, crawls and a store of a million articles. Takes about 20 minutes."""
    speed.main(data)
    with TemporaryDirectory() as folder:
        crawl.speed(data, Path(folder))
    million.main(data)


if __name__ == "__main__":
    run(main)
