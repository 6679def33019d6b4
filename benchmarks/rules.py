"""How long C4.5Rules takes on long, noisy tables. `python -m benchmarks.rules`"""

import time

import numpy as np

from cifeatures import C45RulesClassifier


def main() -> None:
    rng = np.random.default_rng(0)
    C45RulesClassifier().fit([[0], [1]], [0, 1])  # compiles the tree's kernels
    for n_rows in (205, 10_000, 1_000_000):
        X = rng.random((n_rows, 20))
        y = (X[:, :5].sum(axis=1) > 2.5) ^ (rng.random(n_rows) < 0.15)
        start = time.process_time()
        n_rules = C45RulesClassifier().fit(X, y).n_rules_
        print(f"{n_rows:,} noisy rows of 20 numbers: {n_rules} rules in", end=" ")
        print(f"{time.process_time() - start:.2f} s")


if __name__ == "__main__":
    main()
