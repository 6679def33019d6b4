"""Shapes of table and kinds of work that are slow for their size. `python -m benchmarks.speed`

Times are CPU seconds on one thread, the least of three runs.
"""

import time

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from benchmarks.scale_tables import table
from cifeatures import C45Classifier, FeatureConstructor, ScorecardClassifier
from cifeatures.evaluation.comparison import compare_by_fold

SHAPES = {  # arguments for `table`, less the target
    "100,000 x 50 bits": ("bits", 100_000, 50),
    "5,000 x 30 of 40 values": ("40 values", 5000, 30),
    "5,000 x 30 numbers, 20 classes": ("numeric", 5000, 30, 20),
}


def seconds(work, *arguments, n_runs=3):
    times = []
    for _ in range(n_runs):
        start = time.process_time()
        work(*arguments)
        times.append(time.process_time() - start)
    return min(times)


def with_features(learner):
    return make_pipeline(FeatureConstructor(random_state=0), learner)


def shapes():
    fit = with_features(C45Classifier()).fit
    times = {
        target: {
            name: seconds(fit, *table(columns, target, *size))
            for name, (columns, *size) in SHAPES.items()
        }
        for target in ("additive", "interacting", "noise")
    }
    print("Default search and tree, by the kind of class:", pd.DataFrame(times).round(2), sep="\n")


def ten_folds():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(5000, 30))).add_prefix("x")
    y = X @ rng.normal(scale=0.4, size=30) + rng.logistic(size=len(X)) > 0
    taken = seconds(list, compare_by_fold(FeatureConstructor(random_state=0), X, y), n_runs=1)
    print(f"Ten-fold comparison on 5,000 x 30 numbers whose effects add: {taken:.1f} s")


def one_row():
    X, y = table("mixed", "interacting", 5000, 30)
    for learner in (C45Classifier(), ScorecardClassifier()):
        model, row = with_features(learner).fit(X, y), X[:1]
        taken = seconds(model.predict, row, n_runs=200)
        print(f"One row of 30 through features and {type(learner).__name__}: {1000 * taken:.1f} ms")


if __name__ == "__main__":
    threadpool_limits(1)
    shapes()
    ten_folds()
    one_row()
