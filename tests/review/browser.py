"""Real Chromium, kept off the network."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import wraps

_FLAGS = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
_thread = ThreadPoolExecutor(1)


def in_browser(function):
    """Playwright needs an event loop to itself, and Twisted's reactor has the main thread's."""
    return wraps(function)(lambda *args, **fixtures: _thread.submit(function, *args, **fixtures).result())


def launch(playwright):
    program = shutil.which("chromium")
    assert program, "the report is tested in Chromium; install it so that `chromium` is on PATH"
    return playwright.chromium.launch(executable_path=program, args=_FLAGS)


def settled(page):
    page.wait_for_selector("#list[aria-busy=false]")
    return page
