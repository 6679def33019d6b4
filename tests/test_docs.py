"""The examples that a newcomer will paste really run, and the links really lead somewhere."""

import re
import shutil

import pytest

from tests.browser import ROOT

MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [*sorted(ROOT.glob("*.md")), ROOT / "benchmarks/results.md", *MANUAL]


def examples(page):
    return "\n".join(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL))


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture
def beside_samples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, beside_samples, capsys):
    exec(examples(page), {})
    assert re.search(r"head = body|odd\(a\d+, a\d+", capsys.readouterr().out)


def test_the_worked_example_has_the_figures_that_it_says(beside_samples, capsys):
    names = {}
    exec(examples(ROOT / "docs/methods.md"), names)
    assert capsys.readouterr().out.startswith('0.75\nhead = body or jacket = "red"\n')
    assert [round(bits) for bits in names["last"].terms.values()] == [13, 3, 9]
    assert round(names["method"].features_[0].evidence) == 288


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_code_names_only_pages_that_exist():
    folders = ("benchmarks", "cifeatures", "docs", "pages", "tests")
    files = [file for folder in folders for file in (ROOT / folder).rglob("*.py")]
    text = "".join(file.read_text("utf-8") for file in [*files, ROOT / "docs/tutorial.ipynb"])
    named = set(re.findall(r"docs/([\w-]+\.md)", text))
    assert named and named - {page.name for page in MANUAL} == set()
