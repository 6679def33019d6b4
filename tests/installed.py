"""The installed package, used outside the checkout. `.ci/try-package` runs these."""

import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import ROOT, button, go_to, listens_on_every_interface, open_page, serve


@pytest.fixture
def scripts(request):
    return Path(request.config.getoption("--installed"))


def test_the_command_line(scripts, tmp_path):
    def run(*command):
        return subprocess.run(
            command, cwd=tmp_path, check=True, capture_output=True, text=True
        ).stdout

    table = ROOT / "sample_data" / "monks_1.csv"
    command = scripts / "cifeatures"
    assert "head = body" in run(command, "construct", table, "--save", "model.json")
    run(command, "compare", table, "--training-share", "0.5", "--report", "report.html")
    assert "head = body" in (tmp_path / "report.html").read_text("utf-8")
    assert "prediction" in run(command, "apply", "model.json", table)
    package = Path(
        run(scripts / "python", "-c", "print(__import__('cifeatures').__file__)").strip()
    ).parent
    assert scripts.parent in package.parents
    assert (package / "py.typed").exists()


def test_the_dashboard(scripts, tmp_path, browser):
    with serve([scripts / "cifeatures"], cwd=tmp_path) as url:
        assert not listens_on_every_interface(url)
        page = open_page(browser, url)
        button(page, "Find features").click()
        expect(page.get_by_text("Finished at generation")).to_be_visible()
        go_to(page, "Compare")
        expect(page.get_by_text("The features help")).to_be_visible()
        page.close()
