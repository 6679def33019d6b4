"""The paper's protocol: 18 concepts, 205 training rows, 20 runs. `python -m benchmarks.mfe2ga`"""

import argparse
import time

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline

from cifeatures import MFE2GA, C45Classifier
from cifeatures.data.concepts import PAPER_CONCEPTS, Concept
from cifeatures.evaluation.recovery import match_subsets

# Tables 2 and 3 of Shafti and Pérez (2005), in the order of PAPER_CONCEPTS.
PUBLISHED = (100, 100, 96.7, 100, 85.8, 71.7, 93.1, 93.8, 89.3, 89.7, 91.1, 92.5)
PUBLISHED += (99.1, 92.8, 99.8, 99.6, 96.4, 92.2)


def run(concept: Concept, seed: int) -> dict[str, float]:
    rows = concept.all_rows().sample(frac=1, random_state=seed)
    X, y = rows.drop(columns="class"), rows["class"]
    start = time.perf_counter()
    model = make_pipeline(MFE2GA(random_state=seed), C45Classifier()).fit(X[:205], y[:205])
    accuracy = model.score(X[205:], y[205:])
    seconds = time.perf_counter() - start
    return {
        "ours": 100 * accuracy,
        "exact subsets, %": 100
        * all(m.exact for m in match_subsets(concept.subsets, model[0].features_)),
        "generations": model[0].n_steps_,
        "ms a run": 1000 * seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    run(PAPER_CONCEPTS["cp(4,9)"], 0)  # compiles the kernels
    means = {
        name: pd.DataFrame(
            run(concept, seed) for seed in rng.integers(2**31, size=options.runs)
        ).mean()
        for name, concept in PAPER_CONCEPTS.items()
    }
    table = pd.DataFrame(means).T
    table.insert(0, "paper", PUBLISHED)
    table.loc["mean"] = table.mean()
    print(table.round(1).to_string())


if __name__ == "__main__":
    main()
