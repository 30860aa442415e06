"""The system's Chromium, headless."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright
from support import needs


@contextmanager
def chromium():
    needs("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def save_chart(page, figure, folder):
    with page.expect_download() as download:
        figure.get_by_role("button").click()
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path
