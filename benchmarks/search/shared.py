"""Features from several tasks, beside FLIP's: C4.5's error on tasks that were never shown.

python -m benchmarks.search.shared
"""

import argparse

import numpy as np
import pandas as pd

from cifeatures import FLIP, C45Classifier, FeatureConstructor
from cifeatures.data.related_tasks import PAPER_FAMILIES, RelatedCNFs
from cifeatures.evaluation.multitask import PAPER_BEAM_WIDTH

N_SHOWN, N_UNSEEN, N_TRAINING, N_TEST = 10, 6, 500, 2000


def trial(family: RelatedCNFs, rng: np.random.Generator) -> dict[str, float]:
    X, Y = family.draw(N_SHOWN + N_UNSEEN, N_TRAINING + N_TEST, rng)
    shown, unseen = Y.iloc[:N_TRAINING, :N_SHOWN], Y.iloc[:, N_SHOWN:]

    def error(table: pd.DataFrame, y: pd.Series) -> float:
        tree = C45Classifier().fit(table[:N_TRAINING], y[:N_TRAINING])
        return 100 - 100 * tree.score(table[N_TRAINING:], y[N_TRAINING:])

    ours = FeatureConstructor(random_state=int(rng.integers(2**31)))
    methods = {"ours": ours, "FLIP": FLIP(PAPER_BEAM_WIDTH)}
    tables = {name: one.fit(X[:N_TRAINING], shown).transform(X) for name, one in methods.items()}
    return {
        name: np.mean([error(table, y) for _, y in unseen.items()])
        for name, table in {**tables, "C4.5": X}.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=5)
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    errors = {
        title: pd.DataFrame(trial(family, rng) for _ in range(options.trials)).mean()
        for title, family in PAPER_FAMILIES.items()
    }
    print(f"error on unseen tasks, %\n{pd.DataFrame(errors).T.round(2).to_string()}")


if __name__ == "__main__":
    main()
