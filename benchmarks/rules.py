"""C4.5Rules beside Table 3 of Shafti and Pérez (2005). `python -m benchmarks.rules`"""

import argparse
import time

import numpy as np
import pandas as pd

from cifeatures import C45RulesClassifier
from cifeatures.data.concepts import PAPER_CONCEPTS, Concept

PUBLISHED = {  # with all attributes, and with the relevant ones
    "(P4 and P4)-of-6": (70.9, 94.4),
    "(P6 and P6)-of-8": (69.0, 69.7),
    "(P3 and P3 and P3)-of-6": (85.1, 96.4),
    "(P4 and P4 and P4)-of-6": (84.2, 95.8),
    "(P4 and P4 and P4)-of-8": (84.2, 85.4),
    "(P6 and P6 and P6)-of-8": (83.9, 86.2),
}


def run(concept: Concept, rng: np.random.Generator) -> dict[str, float]:
    rows = concept.all_rows().sample(frac=1, random_state=rng)
    X, y = rows.drop(columns="class"), rows["class"]
    relevant = [name for name in X if any(name in subset for subset in concept.subsets)]
    result = {}
    for name, table in (("relevant", X[relevant]), ("all", X)):
        start = time.process_time()
        rules = C45RulesClassifier().fit(table[:205], y[:205])
        result["ms a fit"] = 1000 * (time.process_time() - start)
        result[name] = 100 * rules.score(table[205:], y[205:])
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    run(PAPER_CONCEPTS["cp(4,9)"], rng)  # compiles the tree's kernels
    table = pd.DataFrame(PUBLISHED, index=["all: paper", "relevant: paper"]).T
    means = {
        name: pd.DataFrame(run(PAPER_CONCEPTS[name], rng) for _ in range(options.runs)).mean()
        for name in PUBLISHED
    }
    print(table.join(pd.DataFrame(means).T).sort_index(axis="columns").round(1).to_string())

    for n_rows in (10_000, 1_000_000):
        X = rng.random((n_rows, 20))
        y = (X[:, :5].sum(axis=1) > 2.5) ^ (rng.random(n_rows) < 0.15)
        start = time.process_time()
        n_rules = C45RulesClassifier().fit(X, y).n_rules_
        print(f"{n_rows:,} noisy rows of 20 numbers: {n_rules} rules in", end=" ")
        print(f"{time.process_time() - start:.1f} s")


if __name__ == "__main__":
    main()
