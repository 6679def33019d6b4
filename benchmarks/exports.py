"""Time each export on long, wide and awkward tables: python -m benchmarks.exports [FILTER]

Figures are seconds of CPU time. No search is run: the features are tables over chosen columns.
"""

import argparse
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from cifeatures import C45Classifier, DataError, Model
from cifeatures.data.reading import make_dataset, read_table
from cifeatures.evaluation.comparison import Evaluation, compare_learners
from cifeatures.exports.columns import with_predictions
from cifeatures.exports.function import pandas_function
from cifeatures.exports.report import report_html
from cifeatures.exports.saved import model_from_json, model_to_json
from cifeatures.exports.spreadsheets import csv_bytes, truth_table_csv, xlsx_bytes
from cifeatures.features.representation import Representation
from cifeatures.features.tabulating import filled_table
from cifeatures.methods.no_search import NoSearch
from cifeatures.trees.dot import tree_dot
from cifeatures.trees.drawing import tree_svg


class Case(NamedTuple):
    n_rows: int
    n_columns: int = 50
    n_values: int = 3  # of a nominal column; every third column is numeric
    n_classes: int = 2
    feature_width: int = 3
    tree_rows: int = 300  # the classes are random, so an unpruned tree grows with these


CASES = {
    "100,000 x 50": Case(100_000),
    "1,000,000 x 50": Case(1_000_000),
    "2,000 x 10,000": Case(2000, 10_000),
    "large tree": Case(20_000, tree_rows=5000),
    "50 classes": Case(100_000, n_classes=50),
    "5,000 values": Case(100_000, 12, n_values=5000, feature_width=2),
    "30-column feature": Case(100_000, feature_width=30),
}
STEPS = "read apply CSV xlsx save load function call truth pictures report".split()  # noqa: SIM905


def file_of(case: Case) -> bytes:
    """Orange's prefixes declare the nominal columns, which may then have any number of values."""
    rng, n = np.random.default_rng(0), case.n_rows
    words = pa.array([f"v{i}" for i in range(max(case.n_values, case.n_classes))])
    columns = {}
    for i in range(case.n_columns):
        if i % 3 == 2:
            columns[f"C#a{i}"] = rng.normal(50, 20, n).round(2)
        else:
            columns[f"D#a{i}"] = words.take(rng.integers(case.n_values, size=n))
    columns["cD#class"] = words.take(rng.integers(case.n_classes, size=n))
    file, options = pa.BufferOutputStream(), {"quoting_style": "none", "quoting_header": "none"}
    arrow_csv.write_csv(pa.table(columns), file, arrow_csv.WriteOptions(**options))
    return file.getvalue().to_pybytes()


def run(case: Case) -> tuple[list[str], int]:
    shown = []

    def timed(work: Callable[..., Any], *arguments: Any) -> Any:
        start = time.process_time()
        try:
            result = work(*arguments)
        except DataError:
            shown.append("refused")
            return None
        shown.append(f"{time.process_time() - start:.2f}")
        return result

    def read(content: bytes) -> Any:
        table = read_table(content, name="table.tab")
        return table, make_dataset(table)

    table, data = timed(read, file_of(case))
    nominal = [name for name, kind in table.types.items() if kind == "nominal"]
    subsets = (nominal[i : i + case.feature_width] for i in range(3))
    features = tuple(filled_table(f"F{i}", one, data.X, data.y) for i, one in enumerate(subsets))
    representation, rows = Representation(tuple(data.X), features), np.arange(case.tree_rows)
    fold = compare_learners(representation, data.X, data.y, rows[:300], rows[:300] + 300)
    tree = C45Classifier(prune=False).fit(representation.apply(data.X.iloc[rows]), data.y[rows])
    model = Model.from_parts(representation, [tree, fold.cards.after.classifier], NoSearch())

    result = timed(with_predictions, table, model)
    timed(csv_bytes, result)
    timed(xlsx_bytes, result.iloc[: 1_000_000 // result.shape[1]])  # it grows in proportion
    saved = timed(model_to_json, model)
    timed(model_from_json, saved or b"")
    module: dict[str, Any] = {}
    timed(lambda: exec(pandas_function(features), module))
    timed(module["add_features"], data.X)
    timed(truth_table_csv, features[0])
    timed(lambda: [draw(model.tree, model.formulas) for draw in (tree_dot, tree_svg)])
    timed(report_html, model, data, Evaluation([fold]))
    return shown, model.tree.n_nodes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="only cases with this in their name")
    wanted = parser.parse_args().filter
    run(Case(1000))  # loads the compiled kernels
    print(f"{'case':18}{'nodes':>7}", *(f"{step:>8}" for step in STEPS))
    for name in filter(lambda name: wanted in name, CASES):
        shown, n_nodes = run(CASES[name])
        print(f"{name:18}{n_nodes:7,}", *(f"{one:>8}" for one in shown), flush=True)


if __name__ == "__main__":
    main()
