import re
from configparser import ConfigParser
from pathlib import Path

ROOT = Path(__file__).parents[1]
NOTICE = (ROOT / "NOTICE").read_text("utf-8")
LARGEST_WRITTEN_FILE = 50_000


def test_notice_names_each_computed_data_file_and_no_missing_one():
    files = [path for path in ROOT.glob("scrapy_sieve/**/data/*") if path.is_file()]
    computed = [path for path in files if path.suffix == ".npz" or path.stat().st_size > LARGEST_WRITTEN_FILE]
    assert set(re.findall(r"(?m)^scrapy_sieve/\S+", NOTICE)) == {
        path.relative_to(ROOT).as_posix() for path in computed
    }


def test_metadata_has_every_licence_of_the_notice_and_ships_it():
    setup = ConfigParser()
    setup.read(ROOT / "setup.cfg")
    terms = " AND ".join(re.findall(r"Terms: (.*)\.", NOTICE))
    assert set(setup["metadata"]["license"].split(" AND ")) == set(terms.split(" AND "))
    assert "NOTICE" in setup["metadata"]["license_files"]
