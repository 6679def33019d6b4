"""How well and how fast numeric columns are binned.

python -m benchmarks.binning [concepts] [noise] [speed]
"""

import sys
import time

import numpy as np
from sklearn.pipeline import make_pipeline

from cifeatures import C45Classifier, FeatureConstructor
from cifeatures.data.binning import discretise
from tests.data.thresholds import CONCEPTS, ceiling, sample


def concepts(n_seeds=10):
    print("| Concept | Best table over the bins | C4.5 alone | FeatureConstructor and C4.5 |")
    for concept in CONCEPTS:
        scores = []
        for seed in range(n_seeds):
            train, test = sample(concept, 500, seed, noise=0.1), sample(concept, 5000, 1000 + seed)
            constructed = make_pipeline(FeatureConstructor(random_state=seed), C45Classifier())
            models = [model.fit(*train).score(*test) for model in (C45Classifier(), constructed)]
            scores.append([ceiling(discretise(*train), concept), *models])
        print(f"| {concept} |", *(f"{100 * mean:.1f} |" for mean in np.mean(scores, axis=0)))


def noise(n_tables=300):
    for n_rows in (50, 500):
        tables = (sample("centred XOR", n_rows, seed, noise=0.5) for seed in range(n_tables))
        moved = sum(discretise(X, y) != discretise(X, 0 * y) for X, y in tables)
        print(f"Random labels, {n_rows} x 20: a threshold moved in {moved} of {n_tables} tables")


def speed():
    print("| Table | XOR of three, s | Sum of half the columns, s |")
    for n_rows, n_columns in ((500, 20), (100_000, 50), (1_000_000, 10), (500, 2000)):
        X, xor = sample("XOR of three", n_rows, 0, n_columns, noise=0.1)
        total = X.iloc[:, :-1:2].sum(axis=1)
        print(f"| {n_rows:,} x {n_columns:,} |", end="")
        for y in (xor, (total > total.median()).to_numpy(np.int32)):
            start = time.process_time()
            discretise(X, y)
            print(f" {time.process_time() - start:.3f} |", end="")
        print()


if __name__ == "__main__":
    parts = {"concepts": concepts, "noise": noise, "speed": speed}
    for part in sys.argv[1:] or parts:
        parts[part]()
