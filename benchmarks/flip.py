"""The FLIP paper's Figures 1 to 4 at any beam width. `python -m benchmarks.flip`"""

import argparse
import time

import numpy as np

from cifeatures import FLIP
from cifeatures.data.related_tasks import PAPER_FAMILIES
from cifeatures.evaluation.multitask import PAPER_BEAM_WIDTH, GeneratedTasks, TaskCurves
from cifeatures.evaluation.papers.flip_figures import tree_errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beam-width", type=int, default=PAPER_BEAM_WIDTH)
    parser.add_argument("--trials", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    for name, family in PAPER_FAMILIES.items():
        start = time.process_time()
        method, tasks = FLIP(options.beam_width), GeneratedTasks(family)
        seeds = np.random.default_rng(options.seed).integers(2**31, size=options.trials).tolist()
        curves = TaskCurves(np.array([tree_errors(method, tasks, seed) for seed in seeds]))
        print(f"\n{name}: error in %, in {time.process_time() - start:.0f} s")
        print((100 * curves.means().T).round(1).to_string())
        print(f"largest standard error: {100 * curves.standard_errors().max(axis=None):.1f}")
        print(curves.spearman().round(4).to_string())


if __name__ == "__main__":
    main()
