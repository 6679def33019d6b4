"""C45Classifier against Weka's J48."""

import re
import shlex
from io import StringIO

import numpy as np
import pandas as pd

from cifeatures import C45Classifier
from tests.trees.tables import faint_table, random_table
from tests.weka import EXAMPLES, Job, needs_weka, run_j48

pytestmark = needs_weka

SETTINGS = [
    ((), {}),
    ((), {}),
    (("-U",), {"prune": False}),
    (("-S",), {"subtree_raising": False}),
    (("-C", "0.05", "-M", "1"), {"confidence": 0.05, "min_leaf": 1}),
    (("-C", "0.5", "-M", "5"), {"confidence": 0.5, "min_leaf": 5}),
]


def assert_twins(model, X, y, rows, j48, name):
    errors = (model.predict(X) != y.to_numpy()).sum()
    assert (model.n_nodes_, model.n_leaves_, errors) == j48[:3], name
    ours = pd.DataFrame(model.predict_proba(rows), columns=model.classes_)
    ours = ours.reindex(columns=y.cat.categories, fill_value=0)
    np.testing.assert_allclose(ours, j48.probabilities, atol=1e-9, err_msg=name)


def read_as_declared(path):
    """A dense ARFF file with every column kept and typed as its header says."""
    text = re.sub(r"(?m)^\s*%.*", "", path.read_text())
    header, body = re.split(r"(?im)^@data", text)
    table = pd.read_csv(
        StringIO(body),
        header=None,
        dtype=str,
        quotechar="'",
        skipinitialspace=True,
        keep_default_na=False,
        na_values="?",
    )
    for position, line in enumerate(re.findall(r"(?im)^@attribute.*", header)):
        if declared := re.search(r"\{(.*)\}", line):
            values = shlex.split(declared[1].replace(",", " "))
            table[position] = table[position].str.strip().astype(pd.CategoricalDtype(values))
        else:
            table[position] = table[position].astype(float)
    return table.iloc[:, :-1], table.iloc[:, -1]


def enlarged(X, factor):
    """In units that take its gaps above J48's absolute tolerances. We get the table as it is."""
    return X.apply(lambda column: column * factor if column.dtype.kind == "f" else column)


def test_random_tables():
    seeds = [*range(300), 744, 1033, 1816]  # the last three turn on values very close together
    cases = [(*random_table(seed), *SETTINGS[seed % len(SETTINGS)]) for seed in seeds]
    results = run_j48(
        Job((enlarged(X, 2**20), y), enlarged(rows, 2**20), options)
        for X, y, rows, options, _ in cases
    )
    assert sum(j48.n_nodes > 50 for j48 in results) > 30
    for seed, (X, y, rows, _, parameters), j48 in zip(seeds, cases, results, strict=True):
        assert_twins(C45Classifier(**parameters).fit(X, y), X, y, rows, j48, f"seed {seed}")


def test_cuts_that_barely_pay():
    tables = [faint_table(seed) for seed in range(40)]
    large = [(enlarged(X, 2**26), y) for X, y in tables]
    results = run_j48(Job((X, y), X[:50], ("-U",)) for X, y in large)
    assert sum(j48.n_nodes > 3 for j48 in results) > 20
    for seed, ((X, y), j48) in enumerate(zip(tables, results, strict=True)):
        assert_twins(C45Classifier(prune=False).fit(X, y), X, y, X[:50], j48, f"seed {seed}")


def test_every_example_file_that_j48_accepts():
    paths = sorted(EXAMPLES.glob("*.arff"))
    results = zip(paths, run_j48(map(Job, paths)), strict=True)
    accepted = {path: j48 for path, j48 in results if j48}
    assert len(accepted) == 17
    for path, j48 in accepted.items():
        X, y = read_as_declared(path)
        if path.name == "glass.arff":  # its refractive indices come in steps of 1e-5
            [j48] = run_j48([Job((enlarged(X, 2**20), y), enlarged(X, 2**20))])
        assert_twins(C45Classifier().fit(X, y), X, y, X, j48, path.name)
