"""The examples that a newcomer will paste really run, and the links really lead somewhere."""

import re

import pytest

from tests.browser import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "name",
    [
        "README.md",
        "docs/library.md",
        "docs/mfe2ga.md",
        "docs/scorecard.md",
        "docs/default-search.md",
        "docs/architecture.md",
        "docs/evolve.md",
    ],
)
def test_examples_run(name, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / name).read_text("utf-8"), re.DOTALL)
    exec("\n".join(blocks), {})
    assert re.search(r"head = body|odd\(a4, a5\)", capsys.readouterr().out)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
