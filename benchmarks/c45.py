"""C45Classifier beside J48, and its growth up to a million rows.

python -m benchmarks.c45 [speed] [scale] [missing] [small] [compile]
"""

import os
import subprocess
import sys
import tempfile
import time

import numpy as np
import pandas as pd

from cifeatures import C45Classifier
from tests.weka import time_j48

KINDS = {  # name: (column types in rotation, classes, share of missing cells)
    "text": (["text"], 2, 0),
    "category": (["category"], 2, 0),
    "0/1 integers": (["bits"], 2, 0),
    "numeric": (["float"], 2, 0),
    "mixed, 10% missing": (["float", "text", "category"], 2, 0.1),
    "mixed, 50 classes": (["float", "text", "category"], 50, 0),
    "2,000 values a column": (["wide", "category", "category", "float"], 5, 0),
}


def make_table(kind, n_rows, n_columns=20, missing=None):
    """The class depends on five columns, and is random in a fifth of the rows."""
    types, n_classes, usually_missing = KINDS[kind]
    missing = usually_missing if missing is None else missing
    rng = np.random.default_rng(0)
    columns, score = {}, np.zeros(n_rows)
    for position in range(n_columns):
        numbers = rng.random(n_rows)
        column_type = types[position % len(types)]
        n_values = {"bits": 2, "wide": 2000}.get(column_type, 4)
        codes = (numbers * n_values).astype(int)
        named = pd.Series(pd.Categorical.from_codes(codes, [f"v{i}" for i in range(n_values)]))
        if column_type in ("float", "bits"):
            column = pd.Series(numbers if column_type == "float" else codes)
        else:
            column = named if column_type == "category" else named.astype(str)
        columns[f"a{position}"] = column.mask(rng.random(n_rows) < missing)
        score += numbers * (position < 5)
    y = np.argsort(np.argsort(score)) * n_classes // n_rows
    y = np.where(rng.random(n_rows) < 0.2, rng.integers(n_classes, size=n_rows), y)
    return pd.DataFrame(columns), pd.Series(y)


def timed_fit(X, y):
    start = time.process_time()
    model = C45Classifier().fit(X, y)
    return time.process_time() - start, model


def speed():
    print("| Table | Rows | J48, s | Ours, s | Ratio | Nodes, J48 | Nodes, ours |")
    for n_rows in (10_000, 50_000):
        for kind in KINDS:
            X, y = make_table(kind, n_rows)
            theirs, n_nodes = time_j48(X, y)
            ours, model = timed_fit(X, y)
            print(
                f"| {kind} | {n_rows:,} | {theirs:.2f} | {ours:.3f} | {ours / theirs:.2f} "
                f"| {n_nodes:,} | {model.n_nodes_:,} |"
            )


def scale():
    import resource  # not on Windows

    print("| Table | Rows | Fit, s | Depth | Nodes | Process peak so far, MB |")
    for n_rows in (10_000, 100_000, 1_000_000):
        for kind in ("text", "numeric", "mixed, 10% missing"):
            seconds, model = timed_fit(*make_table(kind, n_rows))
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(
                f"| {kind} | {n_rows:,} | {seconds:.2f} | {model.depth_} "
                f"| {model.n_nodes_:,} | {peak:.0f} |"
            )


def much_missing():
    print("| 100,000 x 50, 40% of cells missing | Fit, s |")
    for name, kind in (("text", "text"), ("numeric", "numeric"), ("mixed", "mixed, 10% missing")):
        print(f"| {name} | {timed_fit(*make_table(kind, 100_000, 50, missing=0.4))[0]:.1f} |")


def small():
    for kind in ("0/1 integers", "category", "text"):
        X, y = make_table(kind, 205, 12)
        start = time.process_time()
        for _ in range(100):
            C45Classifier().fit(X, y).predict(X)
        print(f"Fit and predict, 205 x 12, {kind}: {(time.process_time() - start) * 10:.1f} ms")


def compile_time():
    script = (
        "import time; from cifeatures import C45Classifier; start = time.process_time();"
        "C45Classifier().fit([[0], [1]], [0, 1]).predict([[0]]);"
        "print(f'First fit and predict, nothing cached: {time.process_time() - start:.1f} s')"
    )
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        subprocess.run([sys.executable, "-c", script], env=environment, check=True)


if __name__ == "__main__":
    parts = {
        "speed": speed,
        "scale": scale,
        "missing": much_missing,
        "small": small,
        "compile": compile_time,
    }
    timed_fit(*make_table("text", 100))[1].predict(make_table("text", 100)[0])  # load the kernels
    for part in sys.argv[1:] or parts:
        parts[part]()
