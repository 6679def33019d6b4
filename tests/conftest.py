import os

import pytest

from tests.browser import CHROMIUM, chromium


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI every tool is installed, so a skipped test means that something is broken."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Skipped in CI: {report.longrepr}"
    return report


def pytest_addoption(parser):
    parser.addoption("--installed", help="for installed.py: the folder with the cifeatures command")


@pytest.fixture(scope="module")
def browser():
    """It closes after each file, since `asyncio.run` fails while Playwright's loop is running."""
    if CHROMIUM is None:
        pytest.skip("Chromium is not installed. Put it on PATH, or name it in $CHROMIUM.")
    with chromium() as launched:
        yield launched
