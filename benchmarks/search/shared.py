"""Features from several tasks, beside FLIP's: C4.5's error on a task that was never shown.

python -m benchmarks.search.shared
"""

import argparse

import pandas as pd

from cifeatures import FLIP, FeatureConstructor
from cifeatures.data.related_tasks import PAPER_FAMILIES
from cifeatures.evaluation.multitask import PAPER_BEAM_WIDTH, GeneratedTasks, task_curves


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=5)
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    for title, family in PAPER_FAMILIES.items():
        errors = {}
        for name, method in (("ours", FeatureConstructor()), ("FLIP", FLIP(PAPER_BEAM_WIDTH))):
            *_, curves = task_curves(method, GeneratedTasks(family), options.trials, options.seed)
            errors[name] = 100 * curves.means()
        print(f"\n{title}: error, %\n{pd.concat(errors, axis='columns').round(2)}", flush=True)


if __name__ == "__main__":
    main()
