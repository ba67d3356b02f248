"""Real Chromium and Firefox, kept off the network."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import wraps

from tests.programs import installed

_CHROMIUM_FLAGS = (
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


def launch(playwright, name="chromium", **options):
    if name == "firefox":  # this channel drives a stock Firefox, over WebDriver BiDi
        program = shutil.which("firefox") or installed("firefox-esr")
        return playwright.firefox.launch(channel="moz-firefox", executable_path=program, **options)
    return playwright.chromium.launch(executable_path=installed("chromium"), args=_CHROMIUM_FLAGS, **options)


def settled(page):
    page.wait_for_selector("#list[aria-busy=false]")
    return page
