import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

DESKTOP, PHONE = {"width": 1180, "height": 820}, {"width": 375, "height": 700}


@pytest.fixture(scope="module")
def chromium():
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    assert executable, "Install Chromium, and put it on PATH."
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")
