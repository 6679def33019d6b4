"""The tutorial runs in a real kernel, and what it shows is what its text says."""

import re
from html import escape, unescape
from urllib.parse import unquote
from xml.etree import ElementTree

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient

from cifeatures import MFE2GA, Dataset, FeatureConstructor, notebook, read_dataset
from cifeatures.methods.registry import METHODS
from cifeatures.pictures.progress import progress_svg
from tests.browser import ROOT

XOR = read_dataset(ROOT / "sample_data/xor.csv")


@pytest.fixture(scope="module")
def shown():
    """For some words of a cell's code: all that it shows, by media type."""
    tutorial = nbformat.read(ROOT / "docs/tutorial.ipynb", as_version=4)
    nbformat.validate(tutorial)
    NotebookClient(tutorial, timeout=300).execute(cwd=ROOT)
    cells = [cell for cell in tutorial.cells if cell.cell_type == "code"]
    assert [
        output.text for cell in cells for output in cell.outputs if output.get("name") == "stderr"
    ] == []

    def outputs(words):
        (cell,) = (cell for cell in cells if words in cell.source)
        each = (
            output.data if "data" in output else {"printed": output.text} for output in cell.outputs
        )
        return {kind: content for bundle in each for kind, content in bundle.items()}

    return outputs


def words_of(svg):
    texts = ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    return " ".join(text.text or "" for text in texts)


def maps_of(html):
    return [words_of(unquote(svg)) for svg in re.findall(r'src="data:image/svg\+xml,(.*?)"', html)]


def test_the_features_repair_the_tree(shown):
    plain, helped = shown("plain.tree_"), shown("Model.from_pipeline")
    assert "100%" in helped["printed"] and "100%" not in plain["printed"]
    assert "jacket" in words_of(plain["image/svg+xml"])
    assert re.search("3 nodes.*head = body", words_of(helped["image/svg+xml"]))
    assert "if added" in maps_of(shown("show_maps(")["text/html"])[0]


def test_each_search_leaves_its_last_chart(shown):
    default, genetic = shown("watch(search"), shown("watch(genetic")
    assert re.search("head, body.*It ended because", words_of(default["image/svg+xml"]))
    assert all(group in words_of(genetic["image/svg+xml"]) for group in ("a2, a3, a4", "a7, a8"))


def test_the_titanic_interacts_and_coins_do_not(shown):
    assert re.search('sex = "(fe)?male"', words_of(shown(".card_")["image/svg+xml"]))
    page = shown(", titanic)")["text/html"]
    assert "These columns interact" in page
    assert any("sex" in svg and "third" in svg and "if added" in svg for svg in maps_of(page))
    assert "Nothing here predicts" in shown(", coins)")["text/html"]


def test_names_stay_text(monkeypatch):
    name, pages = "<b>\"$x$' & y", []
    monkeypatch.setattr(notebook, "display_html", lambda html, raw: pages.append(html))
    X = XOR.X.rename(columns={"a4": name})
    data, method = Dataset(X, pd.Series(XOR.y, name=name), "t"), FeatureConstructor(random_state=0)
    notebook.show_answer(method, data, n_folds=2)
    notebook.show_maps(method.fit(data.X, data.y).features_, data)
    for page in pages:
        assert escape(name) in page and name not in page and name in unescape(maps_of(page)[0])
    assert len(pages) == 2


def test_an_interrupted_search_keeps_the_best_so_far(monkeypatch):
    def interrupt(method, snapshots, columns):
        monkeypatch.undo()
        raise KeyboardInterrupt

    monkeypatch.setattr(notebook, "progress_svg", interrupt)
    method = MFE2GA(random_state=0)
    notebook.watch(method, XOR)
    assert method.n_steps_ == 0 and method.features_


@pytest.mark.parametrize("kind", METHODS.values())
def test_every_method_has_a_progress_chart(kind):
    method = kind(random_state=0)
    method.set_params(**{method.step_limit: 2})
    snapshots = list(method.search(XOR.X.iloc[:60, :6], XOR.y.iloc[:60]))
    for some in (snapshots[:1], snapshots):
        svg = progress_svg(method, some, XOR.X.columns)
        assert f"{method.step_name} {some[-1].step}" in words_of(svg)
        assert not re.search(r"\b(nan|inf)\b", svg)
