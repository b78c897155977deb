"""The installed Chromium, for the tests and for benchmarks/pages.py."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium")
_OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_OFFLINE)


def sign_in(page, url, token):
    page.goto(url)
    page.get_by_label("Your token").fill(token)
    with page.expect_navigation():
        page.keyboard.press("Enter")
