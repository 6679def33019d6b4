"""Every method with C4.5 on top: held-out accuracy and time. `python -m benchmarks.methods`"""

import argparse
import time

import numpy as np
import pandas as pd

from cifeatures import C45Classifier
from cifeatures.data.concepts import MONKS_1, MONKS_2, PAPER_CONCEPTS, dnf, multiplexer, span
from cifeatures.evaluation.papers.published import ACCURACY, MRP, TABLE_2_CONCEPTS
from cifeatures.methods.registry import METHODS

N_TRAINING = 205
PLAIN = "C4.5 alone"
OTHER_CONCEPTS = {
    "DNF": dnf(span(1, 3), span(4, 6), span(7, 9), n_attributes=12),
    "multiplexer 11": multiplexer(3),
    "MONK's 1": MONKS_1,
    "MONK's 2": MONKS_2,
}


def run(key: str, rows: pd.DataFrame, seed: int) -> tuple[float, float]:
    """Accuracy in % on all but the training rows, and processor seconds for the search."""
    rows = rows.sample(frac=1, random_state=seed)
    X, y, seconds = rows.drop(columns="class"), rows["class"], 0.0
    if key != PLAIN:
        start = time.process_time()
        method = METHODS[key](random_state=seed).fit(X[:N_TRAINING], y[:N_TRAINING])
        seconds = time.process_time() - start
        X = method.transform(X)
    tree = C45Classifier().fit(X[:N_TRAINING], y[:N_TRAINING])
    return 100 * tree.score(X[N_TRAINING:], y[N_TRAINING:]), seconds


def on_concepts(keys: list[str], seeds: range) -> None:
    tables = {name: one.all_rows() for name, one in (PAPER_CONCEPTS | OTHER_CONCEPTS).items()}
    columns = {}
    for key in [PLAIN, *keys]:
        run(key, tables["DNF"], 0)  # compiles any kernels
        runs = np.array([[run(key, rows, seed) for seed in seeds] for rows in tables.values()])
        accuracies = pd.Series(runs[..., 0].mean(axis=1), index=list(tables))
        accuracies["mean of the paper's 18"] = accuracies[list(PAPER_CONCEPTS)].mean()
        accuracies["mean ms"] = 1000 * runs[..., 1].mean()
        accuracies["most ms"] = 1000 * runs[..., 1].max()
        columns[key] = accuracies
    table = pd.DataFrame(columns)
    if "mrp" in keys:
        table["MRP, published"] = pd.Series(
            {name: ACCURACY[name, MRP][0] for name in TABLE_2_CONCEPTS}
        )
    print(table.round(1).to_string(na_rep=""))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", choices=list(METHODS), default=list(METHODS))
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--seed", type=int, default=100)
    options = parser.parse_args()
    on_concepts(options.methods, range(options.seed, options.seed + options.runs))


if __name__ == "__main__":
    main()
