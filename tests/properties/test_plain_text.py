"""Whatever a user's names and values hold, each export's own kind of reader gives them back."""

import ast
import base64
import csv
import io
import json
import re
from dataclasses import replace
from html import unescape
from html.parser import HTMLParser
from xml.etree import ElementTree

import openpyxl
import pandas as pd
import pytest
from openpyxl.utils.escape import unescape as xlsx_unescape

from cifeatures import FLIP, C45Classifier, Model
from cifeatures.data.dataset import Reading
from cifeatures.data.reading import make_dataset, read_table
from cifeatures.exports.columns import with_predictions
from cifeatures.exports.function import pandas_function
from cifeatures.exports.link import Columns, Concept, Link, read_link, write_link
from cifeatures.exports.report import report_html
from cifeatures.exports.saved import model_from_json, model_to_json
from cifeatures.exports.script import run_script
from cifeatures.exports.spreadsheets import csv_bytes, truth_table_csv, xlsx_bytes
from cifeatures.trees.dot import tree_dot
from cifeatures.trees.drawing import tree_svg

TEXTS = {
    "harmless": "plain",
    "markdown": "![a](x.png) **b** `c`",
    "html": '</text></svg><img src="x.png"><script>1</script>&lt;{{ 7*7 }}]]>',
    "dot": '\\"]; z -> y [label=<b>\\N\\',
    "python": '\'"""\nraise SystemExit # {0}\n    # BODY\n# READING\n\\',
    "formula": '=HYPERLINK("x.png",1)',
    "controls": "@a\x01\x1b[0m\x0c\t\u2028_x0041_\uffff,b",
}


@pytest.fixture(scope="module", params=TEXTS)
def run(request):
    """The text begins every column name, value and class, and the file's name."""
    return TEXTS[request.param], *fitted(TEXTS[request.param])


def fitted(text):
    rows = [(a, b, a and b) for a in (0, 1) for b in (0, 1)] * 8
    frame = pd.DataFrame(
        [[f"{text}{'uv'[cell]}" for cell in row] for row in rows],
        columns=[text + name for name in "aby"],
    )
    table = read_table(frame.to_csv(index=False).encode(), name=text + ".csv", separator=",")
    data = make_dataset(table)
    assert data.X.astype(str).equals(frame.iloc[:, :2])
    method = FLIP(1).fit(data.X, data.y)
    tree = C45Classifier().fit(method.transform(data.X), data.y)
    return table, data, Model.from_parts(method.representation_, tree, method).trained_on(data)


@pytest.fixture(scope="module")
def harmless():
    return fitted("plain")


def test_csv(run):
    text, table, _, model = run
    for content in (
        csv_bytes(with_predictions(table, model, True)),
        truth_table_csv(*model.features),
    ):
        header, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))
        guard = "'" * (text[0] in "=@")
        assert (header[0], rows[0][0]) == (f"{guard}{text}a", f"{guard}{text}u")
        assert {len(row) for row in rows} == {len(header)}
        assert not any(cell[:1] in "=@+-" for row in [header, *rows] for cell in row)


def test_xlsx(run):
    _, table, _, model = run
    frame = with_predictions(table, model, True)
    sheet = openpyxl.load_workbook(io.BytesIO(xlsx_bytes(frame))).active
    found = [[xlsx_unescape(v) if isinstance(v, str) else v for v in row] for row in sheet.values]
    assert found == [list(frame), *frame.to_numpy().tolist()]
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}
    assert read_table(xlsx_bytes(frame)).to_frame().iloc[:, :3].equals(frame.iloc[:, :3])


def shape_of_code(source):
    return [type(node) for node in ast.walk(ast.parse(source))]


def test_function(run, harmless):
    def source(text, model):
        reading = Reading((text,), None, {}, (text, "y"))
        return pandas_function([replace(model.features[0], name=text)], reading, text)

    text, _, data, model = run
    calls = (
        [ast.unparse(node.func) for node in ast.walk(ast.parse(code)) if type(node) is ast.Call]
        for code in (source(text, model), source("plain", harmless[2]))
    )
    assert next(calls) == next(calls)
    exec(source(text, model), module := {})
    assert module["add_features"](data.X)[text].tolist() == model.transform(data.X)["F1"].tolist()


def test_script(run):
    def source(text):
        options = {"reading": {"sheet": text}, "choices": {"target": text, "types": {text: text}}}
        return run_script(FLIP(), file=text, **options, training_share=0.5, split_seed=0)

    assert shape_of_code(source(run[0])) == shape_of_code(source("plain"))
    constants = [getattr(node, "value", None) for node in ast.walk(ast.parse(source(run[0])))]
    assert constants.count(run[0]) == 5


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add((tag, *(name for name, _ in attributes)))

    def handle_data(self, data):
        self.text += data


def test_report_and_notebook(run, harmless):
    text, _, data, model = run
    page = Page(report_html(model, data))
    assert page.tags == Page(report_html(harmless[2], harmless[1])).tags
    assert all(text + end in page.text for end in (".csv", "a", "y", "u"))
    notebook = (Page(one.features[0]._repr_html_()) for one in (model, harmless[2]))
    assert next(notebook).tags == next(notebook).tags


def both_trees(data, model):
    return (C45Classifier().fit(data.X, data.y).tree_, None), (model.tree, model.formulas)


def test_svg(run, harmless):
    text, _, data, model = run
    for ours, plain in zip(both_trees(data, model), both_trees(*harmless[1:]), strict=True):
        picture, other = (ElementTree.fromstring(tree_svg(*one)) for one in (ours, plain))
        assert {one.tag for one in picture.iter()} == {one.tag for one in other.iter()}
        assert not text.isprintable() or f"predicts {text}u" in "".join(picture.itertext())


QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"')


def test_dot(run, harmless):
    text, _, data, model = run
    for ours, plain in zip(both_trees(data, model), both_trees(*harmless[1:]), strict=True):
        assert QUOTED.sub("", tree_dot(*ours)) == QUOTED.sub("", tree_dot(*plain))
        labels = "".join(QUOTED.findall(tree_dot(*ours)))
        shown = unescape(re.sub(r"\\(.)", lambda m: {"\\": "\\", '"': '"', "n": ""}[m[1]], labels))
        assert not text.isprintable() or text.replace(" ", "") + "u" in shown.replace(" ", "")


def test_saved_model(run):
    text, _, data, model = run
    saved = json.loads(content := model_to_json(model))
    assert (saved["data"]["name"], saved["data"]["target"]) == (text + ".csv", text + "y")
    assert saved["features"][0]["attributes"][0]["values"] == [text + "u", text + "v"]
    assert model_from_json(content).predict(data.X).tolist() == data.y.tolist()


def test_link(run):
    text = run[0]
    link = Link(Concept(text, 2, 100, 0), 30, 0, "flip", {}, 0, Columns(text, positive=text))
    written = write_link(link)
    assert re.fullmatch(r"[\w.-]+", written, re.ASCII)
    assert json.loads(base64.urlsafe_b64decode(written[2:] + "=="))["columns"]["target"] == text
    assert read_link(written) == link
