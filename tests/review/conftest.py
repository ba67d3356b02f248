import pytest
from playwright.sync_api import sync_playwright

from scrapy_sieve._cli import main
from tests.review.browser import in_browser, launch


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command(capsys):
    """Runs scrapy-sieve. Gives its output or, where it must fail, its complaint."""

    def run(*arguments, fails=False, **settings):
        options = [f"--set=SIEVE_{name.upper()}={value}" for name, value in settings.items()]
        capsys.readouterr()
        status = main([*map(str, arguments), *options])
        printed = capsys.readouterr()
        assert status == fails, printed.err
        return printed.err if fails else printed.out

    return run


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request, downloads):
    playwright = in_browser(sync_playwright().start)()
    try:
        launched = in_browser(launch)(playwright, request.param, downloads_path=downloads)
        yield launched
        in_browser(launched.close)()
    finally:
        in_browser(playwright.stop)()
