"""`benchmarks.record` writes a benchmark's output into its own section of the results page."""

import re

import pytest

from benchmarks import record

PAGE = """# Results

## toy

The method.

### `python -m benchmarks.toy`

Old figure.

### `python -m benchmarks.toy wide`

Wide figure.

## other

Other figure.
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Records a benchmark that has the given source, and returns the status and the page."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    (tmp_path / "benchmarks").mkdir()
    (tmp_path / "benchmarks/__init__.py").touch()
    page = tmp_path / "results.md"
    page.write_text(PAGE)

    def run(source, name="toy", *arguments):
        (tmp_path / f"benchmarks/{name}.py").write_text(f"import sys\n{source}")
        return record.main([name, *arguments], page), page.read_text("utf-8")

    return run


def test_a_command_replaces_only_its_own_entry(run):
    run("print('## First figure')")
    status, page = run("print('New figure')")
    assert status == 0
    stamped = re.sub(r"Recorded on .* cores of .* Python 3\..*", "STAMP", page)
    assert stamped == PAGE.replace("Old figure.", "STAMP\n\n    New figure")


def test_a_new_command_joins_its_section_without_its_paths(run, tmp_path):
    arguments = [str(tmp_path / "tables"), f"--weka={tmp_path}", "benchmarks"]
    _, page = run("print(*sys.argv[1:])", "toy", *arguments)
    assert str(tmp_path) not in page
    title = "### `python -m benchmarks.toy PATH --weka PATH benchmarks`"
    assert page.index("Wide figure.") < page.index(title) < page.index("## other")


def test_a_missed_target_is_recorded_in_a_new_section(run):
    status, page = run("print('Too slow'); sys.exit(1)", "fresh")
    assert status == 1
    assert page.startswith(PAGE + "\n## fresh\n\n### `python -m benchmarks.fresh`\n")
    assert page.endswith("    Too slow\n")


@pytest.mark.parametrize("source", ["print('Half'); 1 / 0", "print('Usage'); sys.exit(2)", "pass"])
def test_a_failure_changes_nothing(run, tmp_path, source):
    with pytest.raises(SystemExit, match="unchanged"):
        run(source)
    assert (tmp_path / "results.md").read_text() == PAGE
